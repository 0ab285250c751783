"""ringwright:revise"""

from __future__ import annotations

import re
from itertools import count
from pathlib import Path
from typing import Any

from qgis.core import (
    QgsCoordinateReferenceSystem,
    QgsFields,
    QgsProcessingException,
    QgsProcessingFeatureSource,
    QgsProcessingOutputDefinition,
    QgsProcessingParameterDefinition,
    QgsProcessingParameterFolderDestination,
    QgsProcessingParameterString,
    QgsProviderRegistry,
    QgsVectorLayer,
    QgsWkbTypes,
)

from .. import words
from ..features import in_degrees, with_fields
from ..inputs import Inputs
from ..scenario import Scenario, read
from . import parameters, search
from .base import Algorithm
from .parameters import advanced, keys, lines, points
from .run import Run

# The words that need nothing but their features.
PLAIN_WORDS = {
    "FORBID": words.forbid,
    "DIG": words.dig,
    "ON_LOOP": words.on_loop,
    "APART": words.apart,
    "FREEZE": words.freeze,
}


class Revise(Algorithm):
    """Repairs a design after a review, and keeps the rest of it. Cables keep their names.

    Every feature of a layer counts, so tick "Selected features only". Take towers and cables from the design's own
    layers. The Ringwright toolbar does the same with the current selection, in one click.

    What is left blank stays as it was, and so do the words of earlier revisions. The log lists them. To take one
    back, copy its line from there, or write only its first word, such as freeze, for all of that kind.

    If sites or streets have changed, give them again under the advanced parameters. Unless you choose a folder, the
    revision goes into a new one beside the design's.
    """

    title = "Revise a design"

    def inputs(self) -> list[QgsProcessingParameterDefinition]:
        return [
            parameters.required(parameters.design("DESIGN", "The design's cables")),
            lines("FORBID", "Streets not to dig"),
            lines("DIG", "Streets to lay a cable along"),
            points("PUT", "Towers to put on another loop"),
            parameters.text("PUT_LOOP", "That loop, as in L3, or a tower on it"),
            points("ON_LOOP", "Towers to take off chains"),
            points("APART", "Towers to keep apart"),
            lines("FREEZE", "Cables to keep as they are"),
            lines("CROSSING", "New crossings, as straight lines"),
            parameters.amount("CROSSING_PRICE", "The price of each crossing"),
            parameters.areas("NEW_AVOID", "More areas not to dig in"),
            parameters.seconds(),
            *advanced(
                parameters.field("CROSSING_PRICE_FIELD", "Field of the crossings' prices", "CROSSING"),
                QgsProcessingParameterString("TAKE_BACK", "Words to take back, one a line", None, True, True),
                *keys("SITES", "HUB_FILE", "STREETS", "DUCTS", "PRICES", "MAX_OUTAGE", "BUDGET"),
                parameters.earlier_scenario(),
                parameters.options(),
                parameters.load(),
            ),
            QgsProcessingParameterFolderDestination(
                "OUTPUT", "Another folder for the revision", optional=True, createByDefault=False
            ),
        ]

    def outputs(self) -> list[QgsProcessingOutputDefinition]:
        return search.outputs()

    def perform(self, run: Run) -> dict[str, Any]:
        file = run.earlier_scenario()
        earlier = read(file)
        folder = run.destination("OUTPUT") if run.has("OUTPUT") else _next_folder(file.parent)
        if folder.resolve() == file.parent.resolve():
            raise QgsProcessingException(f"{folder} holds the design to revise. Choose another folder, or none.")
        _add_words(run, earlier)
        inputs = run.inputs_beside(folder, earlier.setdefault("name", file.name.partition(".")[0]))
        if run.has("NEW_AVOID"):
            _add_areas(run, earlier, inputs)
        scenario = {**run.scenario(inputs, earlier), "revise": run.design("DESIGN", inputs)}
        run.say(["The reviewer's words:", *(words.in_force(scenario) or ["none"])])
        return search.search(run, scenario, inputs, folder)


def _next_folder(earlier: Path) -> Path:
    """After `town` come `town-rev1`, `town-rev2` and so on. One that a refused revision left is used again."""
    stem = re.sub(r"-rev\d+$", "", earlier.name)
    folders = (earlier.with_name(f"{stem}-rev{number}") for number in count(1))
    return next(folder for folder in folders if all(entry.suffix == ".inputs" for entry in folder.glob("*")))


def _add_words(run: Run, scenario: Scenario) -> None:
    for line in filter(str.strip, run.text("TAKE_BACK").splitlines()):
        words.take_back(scenario, line.strip())
    for name, add in PLAIN_WORDS.items():
        if run.has(name):
            add(scenario, run.features(name))
    if run.has("PUT") != run.has("PUT_LOOP"):
        raise QgsProcessingException("Give both the towers to put on another loop, and that loop, as in L3.")
    if run.has("PUT"):
        words.put(scenario, run.features("PUT"), run.text("PUT_LOOP").strip())
    if run.has("CROSSING"):
        price = run.number("CROSSING_PRICE") if run.has("CROSSING_PRICE") else None
        words.crossing(scenario, run.features("CROSSING"), run.text("CROSSING_PRICE_FIELD"), price)


def _add_areas(run: Run, scenario: Scenario, inputs: Inputs) -> None:
    """A scenario has one file of areas, so the earlier ones go into it too."""
    areas = run.features("NEW_AVOID")
    table = scenario.pop("avoid_layer", None)
    if "avoid" in scenario:
        uri = QgsProviderRegistry.instance().encodeUri("ogr", {"path": str(scenario["avoid"]), "layerName": table})
        layer = QgsVectorLayer(uri, scenario["avoid"].name, "ogr")
        if not layer.crs().isValid():
            layer.setCrs(QgsCoordinateReferenceSystem(scenario.get("crs", "EPSG:4326")))
        earlier = in_degrees(QgsProcessingFeatureSource(layer, run.context), run.context)
        polygons = [area for area in earlier if area.geometry().type() == QgsWkbTypes.GeometryType.PolygonGeometry]
        if not polygons:
            raise QgsProcessingException(
                f"QGIS finds no areas in {scenario['avoid']}. Take back avoid, and give all of the areas as one layer."
            )
        areas = polygons + areas
    outlines = [with_fields(area, QgsFields()) for area in areas]
    scenario["avoid"] = inputs.add_features("avoid", QgsFields(), outlines)
