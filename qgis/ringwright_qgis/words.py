"""Features on the map as a reviewer's words: values of the scenario's keys, which later revisions keep."""

from __future__ import annotations

from itertools import combinations
from typing import Iterable

from qgis.core import NULL, QgsFeature, QgsGeometry, QgsPointXY, QgsProcessingException

from .scenario import Scenario, listed

KEYS = ("forbid", "dig", "put", "on_loop", "apart", "freeze", "crossing")
# The areas are one file, so they are taken back as one.
AVOID = "avoid"


def in_force(scenario: Scenario) -> list[str]:
    """As in `freeze L3`."""
    words = [f"{key} {value}" for key in KEYS for value in listed(scenario, key)]
    return [*words, AVOID] if AVOID in scenario else words


def take_back(scenario: Scenario, word: str) -> None:
    """`word` is one of those in force, or a key alone for all of its values."""
    key, _, value = word.partition(" ")
    if word in (*KEYS, AVOID):
        scenario.pop(key, None)
    elif word in in_force(scenario):
        _remove(scenario, key, [value])
    else:
        known = "; ".join(in_force(scenario)) or "none"
        raise QgsProcessingException(f"'{word}' cannot be taken back. The design's words are: {known}")


def forbid(scenario: Scenario, streets: list[QgsFeature]) -> None:
    for places in _places(streets):
        _remove(scenario, "dig", places)
        _add(scenario, "forbid", places)


def dig(scenario: Scenario, streets: list[QgsFeature]) -> None:
    for places in _places(streets):
        _remove(scenario, "forbid", places)
        _add(scenario, "dig", places)


def put(scenario: Scenario, sites: list[QgsFeature], loop: str) -> None:
    towers = _towers(scenario, sites)
    _remove(scenario, "put", [word for word in listed(scenario, "put") if word.rpartition("=")[0] in towers])
    _add(scenario, "put", [f"{tower}={loop}" for tower in towers if tower != loop])


def on_loop(scenario: Scenario, sites: list[QgsFeature]) -> None:
    _add(scenario, "on_loop", _towers(scenario, sites))


def apart(scenario: Scenario, sites: list[QgsFeature]) -> None:
    towers = _towers(scenario, sites)
    if len(towers) < 2:
        raise QgsProcessingException("Select two or more towers to keep apart.")
    # Only in a pair may an id have a comma.
    _add(scenario, "apart", [",".join(pair) for pair in combinations(sorted(towers), 2)])


def freeze(scenario: Scenario, cables: list[QgsFeature]) -> None:
    names = [_cell(cable, "cable") for cable in cables]
    if not all(names):
        raise QgsProcessingException("Select the cables to freeze in the design's layer cables, which names them.")
    _add(scenario, "freeze", names)


def crossing(scenario: Scenario, lines: list[QgsFeature], price_field: str, usual_price: float | None) -> None:
    for line in lines:
        price = _cell(line, price_field) or usual_price
        if price is None:
            raise QgsProcessingException(f"Crossing {line.id()} has no price. Give one, or a field that holds it.")
        points = [QgsPointXY(vertex) for vertex in line.geometry().vertices()]
        if len(points) != 2:
            raise QgsProcessingException(f"Crossing {line.id()} is no straight line. Draw it with two vertices.")
        ends = f"{_place(points[0])} {_place(points[1])}:"
        _remove(scenario, "crossing", [word for word in listed(scenario, "crossing") if _ends(word) == _ends(ends)])
        _add(scenario, "crossing", [f"{ends}{price}"])


def _ends(crossing: str) -> list[float]:
    """As numbers, since the command writes them without their last zeros."""
    return [float(degrees) for end in crossing.partition(":")[0].split() for degrees in end.split(",")]


def _add(scenario: Scenario, key: str, values: Iterable[str]) -> None:
    scenario[key] = list(dict.fromkeys([*listed(scenario, key), *values]))


def _remove(scenario: Scenario, key: str, values: list[str]) -> None:
    kept = [value for value in listed(scenario, key) if value not in values]
    scenario.pop(key, None)
    if kept:
        scenario[key] = kept


def _cell(feature: QgsFeature, column: str) -> str:
    """Empty if it is blank, or if there is no such column."""
    index = feature.fields().lookupField(column)
    return "" if index < 0 or feature[index] in (None, NULL) else str(feature[index])


def _towers(scenario: Scenario, sites: list[QgsFeature]) -> list[str]:
    # A box that is dragged round some towers takes any hub among them too.
    towers = [site for site in sites if _cell(site, "served_by") not in ("hub", "unopened")]
    ids = [_cell(tower, scenario.get("id_column", "id")) or _cell(tower, "id") for tower in towers]
    if not ids or not all(ids):
        raise QgsProcessingException("Select towers in the design's layer sites, which has their ids.")
    return ids


def _place(point: QgsPointXY) -> str:
    return f"{point.x():.7f},{point.y():.7f}"


def _places(lines: list[QgsFeature]) -> list[list[str]]:
    """For each street, the middle of each segment, since a place stands only for the stretch between two junctions.

    A place means the same street whichever layer it was picked from, which an id does not.
    """
    streets = []
    for line in lines:
        # A drop, in a design's layer ducts, would name the street that it ends on.
        if _cell(line, "kind") != "drop":
            parts = [[QgsPointXY(vertex) for vertex in part.vertices()] for part in line.geometry().constParts()]
            segments = [QgsGeometry.fromPolylineXY(list(ends)) for part in parts for ends in zip(part, part[1:])]
            streets.append([_place(segment.centroid().asPoint()) for segment in segments if segment.length() > 0])
    if not any(streets):
        raise QgsProcessingException("Select streets; a drop is none.")
    return streets
