"""The search for a design, be it the first or a revision."""

from __future__ import annotations

from pathlib import Path
from typing import Any

from qgis.core import QgsProcessingOutputDefinition, QgsProcessingOutputFile, QgsProcessingOutputHtml

from .. import summary
from ..inputs import Inputs
from ..results import Result
from ..scenario import Scenario
from . import verdict
from .run import Run


def outputs() -> list[QgsProcessingOutputDefinition]:
    return [
        QgsProcessingOutputFile("GEOPACKAGE", "The design"),
        QgsProcessingOutputHtml("PAGE", "The design's page"),
        *verdict.outputs(),
    ]


def search(run: Run, scenario: Scenario, inputs: Inputs, folder: Path) -> dict[str, Any]:
    seconds = run.number("TIME")
    # The command copies what was not exported, such as the price book, so that the folder stands alone.
    asked = inputs.add_scenario({**scenario, "time": seconds, "out": folder, "copy_inputs": True})
    design = run.command("design", asked, seconds=seconds)["instances"][0]
    if run.feedback.isCanceled():
        run.say(["Stopped early. The best design so far is kept."])
    figures = verdict.report(run, design)
    if not design["valid"]:
        run.say(["Allow another street there, raise the limit, or add --accept LON,LAT to the further options."])
    run.show(Result(Path(design["geopackage"]), Path(design["page"]), summary.of_design(design), design["valid"]))
    return {"OUTPUT": str(folder), "GEOPACKAGE": design["geopackage"], "PAGE": design["page"], **figures}
