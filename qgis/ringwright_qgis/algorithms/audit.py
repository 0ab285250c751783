"""ringwright:audit"""

from __future__ import annotations

from pathlib import Path
from typing import Any

from qgis.core import (
    QgsProcessingOutputDefinition,
    QgsProcessingOutputFile,
    QgsProcessingOutputHtml,
    QgsProcessingOutputNumber,
    QgsProcessingParameterDefinition,
    QgsProcessingParameterFolderDestination,
)

from .. import summary
from ..results import Result
from . import parameters
from .base import Algorithm
from .parameters import advanced, keys
from .run import Run


class Audit(Algorithm):
    """Judges anybody's cables from their lines alone: the worst digs, the loss of each hub, and each site's downtime.

    The lines need no attributes. With streets, it also ranks the new stretches that protect most for their cost.
    """

    title = "Audit an existing network"

    def inputs(self) -> list[QgsProcessingParameterDefinition]:
        return [
            parameters.required(parameters.lines("CABLES", "Cables")),
            *parameters.sites_and_streets(),
            parameters.key("PRICES"),
            *advanced(
                parameters.count("FIXES", "Stretches to rank, if not 10"),
                *keys("DUCTS", "AVOID", "SEPARATION", "SNAP", "MAX_JOIN"),
                parameters.name(),
                parameters.options(),
                parameters.load(),
            ),
            QgsProcessingParameterFolderDestination("OUTPUT", "Folder for the audit"),
        ]

    def outputs(self) -> list[QgsProcessingOutputDefinition]:
        return [
            QgsProcessingOutputFile("GEOPACKAGE", "The audit"),
            QgsProcessingOutputHtml("PAGE", "The audit's page"),
            QgsProcessingOutputNumber("WORST_DIG", "Most towers that one dig cuts off"),
            QgsProcessingOutputNumber("WORST_HUB_LOSS", "Most towers that the loss of a hub cuts off"),
        ]

    def perform(self, run: Run) -> dict[str, Any]:
        folder, name = run.destination("OUTPUT"), run.name()
        inputs = run.inputs_beside(folder, name)
        asked = inputs.add_scenario({**run.scenario(inputs), "name": name, "out": folder})
        fixes = [f"--fixes={run.number('FIXES'):.0f}"] if run.has("FIXES") else []
        audit = run.command("audit", asked, "--cables", inputs.add_layer("cables", run.source("CABLES")), *fixes)
        lines = summary.of_audit(audit)
        run.say(lines)
        for warning in summary.left_out_of_audit(audit):
            run.feedback.pushWarning(warning)
        run.show(Result(Path(audit["geopackage"]), Path(audit["page"]), lines))
        wanted = ("geopackage", "page", "worst_dig", "worst_hub_loss")
        return {"OUTPUT": str(folder), **{key.upper(): audit[key] for key in wanted}}
