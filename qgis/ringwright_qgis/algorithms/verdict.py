"""What design, revise and check all say of a design."""

from __future__ import annotations

from typing import Any

from qgis.core import QgsProcessingOutputBoolean, QgsProcessingOutputDefinition, QgsProcessingOutputNumber

from .. import summary
from .run import Run


def outputs() -> list[QgsProcessingOutputDefinition]:
    return [
        QgsProcessingOutputBoolean("VALID", "Whether the design keeps every rule"),
        QgsProcessingOutputNumber("COST", "Cost"),
        QgsProcessingOutputNumber("WORST_DIG", "Most towers that one dig cuts off"),
    ]


def report(run: Run, design: dict[str, Any]) -> dict[str, Any]:
    """An invalid design is a result too: the planner needs to see where it fails."""
    run.say(summary.of_design(design))
    if design["valid"]:
        run.say(["The design is valid."])
    else:
        faults = [violation["message"] for violation in design["violations"]]
        run.feedback.reportError("\n".join(["The design is not valid:", *faults]))
    worst_dig = (design.get("quantities") or {}).get("worst_dig")
    return {"VALID": design["valid"], "COST": design.get("cost"), "WORST_DIG": worst_dig}
