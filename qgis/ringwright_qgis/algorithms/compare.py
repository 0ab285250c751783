"""ringwright:compare"""

from __future__ import annotations

from typing import Any

from qgis.core import (
    QgsProcessingOutputDefinition,
    QgsProcessingOutputNumber,
    QgsProcessingParameterDefinition,
    QgsProcessingParameterFileDestination,
)

from .. import summary
from .base import Algorithm
from .parameters import design, required
from .run import Run


class Compare(Algorithm):
    """Says what changed between two designs of one map, and what each change costs. The page overlays the two."""

    title = "Compare two designs"

    def inputs(self) -> list[QgsProcessingParameterDefinition]:
        return [
            required(design("A", "A: the first design's cables")),
            required(design("B", "B: the second design's cables")),
            QgsProcessingParameterFileDestination("PAGE", "The comparison's page", "HTML files (*.html)"),
        ]

    def outputs(self) -> list[QgsProcessingOutputDefinition]:
        return [QgsProcessingOutputNumber("DIFFERENCE", "The cost of B less that of A")]

    def perform(self, run: Run) -> dict[str, Any]:
        inputs = run.temporary_inputs()
        designs = [run.design(name, inputs) for name in ("A", "B")]
        comparison = run.command("compare", *designs, "--out", run.destination("PAGE"))
        run.say(summary.of_comparison(comparison))
        return {"PAGE": comparison["page"], "DIFFERENCE": comparison["difference"].get("cost")}
