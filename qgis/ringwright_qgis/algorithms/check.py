"""ringwright:check"""

from __future__ import annotations

from typing import Any

from qgis.core import QgsProcessingOutputDefinition, QgsProcessingOutputString, QgsProcessingParameterDefinition

from ..scenario import read
from . import parameters, verdict
from .base import Algorithm
from .parameters import advanced, keys
from .run import Run


class Check(Algorithm):
    """Judges and prices a design as it is drawn, with any edits, saved or not. The log names each broken rule.

    What is left blank is as the design was made. To redraw a cable, turn on snapping and tracing against the streets.
    """

    title = "Check a design"

    def inputs(self) -> list[QgsProcessingParameterDefinition]:
        return [
            parameters.required(parameters.design("DESIGN", "The design's cables")),
            *keys("PRICES", "MAX_OUTAGE"),
            *advanced(
                *keys("SITES", "HUB_FILE", "STREETS", "DUCTS"), parameters.earlier_scenario(), parameters.options()
            ),
        ]

    def outputs(self) -> list[QgsProcessingOutputDefinition]:
        return [*verdict.outputs(), QgsProcessingOutputString("VIOLATIONS", "The broken rules, one a line")]

    def perform(self, run: Run) -> dict[str, Any]:
        inputs = run.temporary_inputs()
        scenario = run.scenario(inputs, read(run.earlier_scenario()))
        design = run.command("check", inputs.add_scenario(scenario), run.design("DESIGN", inputs))
        violations = "\n".join(violation["message"] for violation in design["violations"])
        return {**verdict.report(run, design), "VIOLATIONS": violations}
