"""The inputs of the dialogs. One that sets a key of the scenario has that key's name, in capitals."""

from __future__ import annotations

from typing import Callable

from qgis.core import (
    QgsProcessing,
    QgsProcessingParameterBoolean,
    QgsProcessingParameterFeatureSource,
    QgsProcessingParameterField,
    QgsProcessingParameterFile,
    QgsProcessingParameterNumber,
    QgsProcessingParameterString,
    QgsProcessingParameterVectorLayer,
)
from qgis.core import QgsProcessingParameterDefinition as Parameter

POINTS = QgsProcessing.SourceType.TypeVectorPoint
LINES = QgsProcessing.SourceType.TypeVectorLine
POLYGONS = QgsProcessing.SourceType.TypeVectorPolygon
# The command's own default.
SECONDS = 10


def places(name: str, label: str) -> Parameter:
    return QgsProcessingParameterFeatureSource(name, label, [POINTS, POLYGONS], optional=True)


def points(name: str, label: str) -> Parameter:
    return QgsProcessingParameterFeatureSource(name, label, [POINTS], optional=True)


def lines(name: str, label: str) -> Parameter:
    return QgsProcessingParameterFeatureSource(name, label, [LINES], optional=True)


def areas(name: str, label: str) -> Parameter:
    return QgsProcessingParameterFeatureSource(name, label, [POLYGONS], optional=True)


def design(name: str, label: str) -> Parameter:
    return QgsProcessingParameterVectorLayer(name, label, [LINES], optional=True)


def field(name: str, label: str, layer: str = "SITES") -> Parameter:
    return QgsProcessingParameterField(name, label, parentLayerParameterName=layer, optional=True)


def text(name: str, label: str) -> Parameter:
    return QgsProcessingParameterString(name, label, optional=True)


def count(name: str, label: str) -> Parameter:
    return QgsProcessingParameterNumber(name, label, optional=True, minValue=0)


def amount(name: str, label: str) -> Parameter:
    parameter = QgsProcessingParameterNumber(name, label, QgsProcessingParameterNumber.Type.Double, None, True, 0)
    parameter.setMetadata({"widget_wrapper": {"decimals": 2}})
    return parameter


def switch(name: str, label: str) -> Parameter:
    return QgsProcessingParameterBoolean(name, label, False)


def toml(name: str, label: str) -> Parameter:
    return QgsProcessingParameterFile(name, label, optional=True, fileFilter="TOML files (*.toml)")


def required(parameter: Parameter) -> Parameter:
    parameter.setFlags(parameter.flags() & ~Parameter.Flag.FlagOptional)
    return parameter


def advanced(*parameters: Parameter) -> list[Parameter]:
    for parameter in parameters:
        parameter.setFlags(parameter.flags() | Parameter.Flag.FlagAdvanced)
    return list(parameters)


def hinted(parameter: Parameter, hint: str) -> Parameter:
    """The hint is a tooltip. A label of over 45 letters would push the buttons of every row out of the dialog."""
    parameter.setHelp(hint)
    return parameter


# For each: what makes its input, its label and its hint.
KEYS: dict[str, tuple[Callable[[str, str], Parameter], str, str]] = {
    "SITES": (places, "Sites", "Towers and hubs. An outline counts as the mean of its corners."),
    "STREETS": (lines, "Streets", "Where trench may be dug. Lines join where they share a vertex."),
    "ID_COLUMN": (field, "Field of ids", "If blank: id, site_id, code, ref or name."),
    "TYPE_COLUMN": (field, "Field that marks the hubs", "If blank: type, kind, role or category."),
    "HUB_TYPE": (text, "Its value for a hub", "If blank: hub, exchange, distribution, pop, depot or central office."),
    "HUB_FILE": (places, "Hubs, if no field marks them", "Another layer, or the sites' own with the hubs selected."),
    "DUCTS": (lines, "Existing ducts", "They are joined to the streets within 10 m."),
    "AVOID": (areas, "Areas not to dig in", "Existing ducts may pass through."),
    "LOCK": (design, "A design that is built already", "Its cables that are marked locked stay, or else all do."),
    "PRICES": (toml, "Price book", "`ringwright prices --out prices.toml` writes the examples, to edit."),
    "MAX_OUTAGE": (text, "Most towers lost to one dig", "A number, or none. A new design has 5."),
    "SEPARATION": (text, "Reach of a dig", "It breaks every cable within this distance. If blank: 5m."),
    "SAME_HUB": (switch, "End each loop at its first hub", "For equipment that needs closed rings."),
    "SURVIVE_HUB_LOSS": (switch, "Survive the loss of a hub", "Puts it under the same limit as a dig."),
    "MAX_REACH": (text, "Longest fibre, as in 20km", "From a hub to a tower, also the long way round its loop."),
    "DEMAND_COLUMN": (field, "Field of demands", "The places that a tower takes on its cable. If blank: demand."),
    "BUDGET": (text, "Budget, as in 800k", "The design serves the most value, or the most towers, within it."),
    "VALUE_COLUMN": (field, "Field of the towers' values", "A tower with no value must be served."),
    "HUB_COST_COLUMN": (field, "Field of the hubs' prices", "A hub with a price is opened only if that pays."),
    "MAX_NEW_HUBS": (count, "Most hubs to open", "Of those that have a price."),
    "ROLLOUT": (count, "Phases of the rollout", "How many phases to build the design in."),
    "SNAP": (text, "Widest gap between lines", "A line's end joins a line that is this near. If blank: 1m."),
    "MAX_JOIN": (text, "Longest drop", "How far a site may be from its line. If blank: 100m."),
}


def key(name: str) -> Parameter:
    make, label, hint = KEYS[name]
    return hinted(make(name, label), hint)


def keys(*names: str) -> list[Parameter]:
    return [key(name) for name in names]


def sites_and_streets() -> list[Parameter]:
    """For a run that starts from no design."""
    return [required(key("SITES")), *keys("STREETS", "ID_COLUMN", "TYPE_COLUMN", "HUB_TYPE", "HUB_FILE")]


def earlier_scenario() -> Parameter:
    return hinted(toml("SCENARIO", "Scenario"), "If blank: the NAME.scenario.toml beside the design's file.")


def name() -> Parameter:
    return hinted(text("NAME", "Name of the files"), "If blank: that of the sites' layer.")


def seconds() -> Parameter:
    kind = QgsProcessingParameterNumber.Type.Double
    parameter = QgsProcessingParameterNumber("TIME", "Seconds to search", kind, SECONDS, minValue=0.1)
    parameter.setMetadata({"widget_wrapper": {"decimals": 1}})
    return parameter


def options() -> Parameter:
    return hinted(text("OPTIONS", "Further options"), "Any flags of the command, as in --max-loop 20.")


def load() -> Parameter:
    return QgsProcessingParameterBoolean("LOAD", "Load the result into the project", True)
