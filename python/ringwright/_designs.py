"""A design: what a search returns, and what a check or another search takes."""

import json
import os
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any, cast

from . import _native
from ._jobs import wait
from ._notebook import framed
from ._options import Site
from ._staging import PathLike, Shapes, Stage, is_path


@dataclass(frozen=True)
class Chain:
    """Towers in a row, from their anchor outwards."""

    anchor: Site
    towers: list[Site]


@dataclass(frozen=True)
class Loop:
    """A cable from a hub through its towers and back, with the chains that hang from it."""

    hub: Site
    towers: list[Site]
    chains: list[Chain] = field(default_factory=list)


def cables(loops: Sequence[Loop]) -> Iterator[tuple[str, list[Site]]]:
    for loop in loops:
        yield "loop", [loop.hub, *loop.towers]
        yield from (("chain", [chain.anchor, *chain.towers]) for chain in loop.chains)


def feature(shape: str, coordinates: object, **properties: object) -> dict[str, Any]:
    geometry = {"type": shape, "coordinates": coordinates} if coordinates else None
    return {"type": "Feature", "geometry": geometry, "properties": properties}


class Design:
    """The best design that a search found. An independent checker has passed it.

    Attributes:
        name: The instance's name, which its files take.
        cost: Cable, or money where the objective is build cost. It includes the instance's `scale`.
        loops: Each with its chains.
        lower_bound: What a certificate proves that no design can beat, or None.
        gap: The share of the cost that a better design could save at most, or None.
        optimal: Whether the bound meets the cost.
        quantities: For a map, its metres, bill and worst cuts, as the command's JSON has them.
    """

    def __init__(self, designed: _native.Designed, instance: _native.Instance) -> None:
        self._designed, self._instance = designed, instance
        summary, ids = json.loads(designed.summary()), instance.ids() or range(instance.site_count)
        self.name: str = instance.name
        self.cost: int = summary["cost"]
        self.lower_bound: int | None = summary["lower_bound"]
        self.gap: float | None = summary["gap"]
        self.optimal: bool = summary["optimal"]
        self.quantities: dict[str, Any] | None = summary["quantities"]

        def named(sites: list[int]) -> list[Site]:
            return [ids[site] for site in sites]

        self.loops: list[Loop] = [
            Loop(ids[hub], named(towers), [Chain(ids[anchor], named(chained)) for anchor, chained in chains])
            for hub, towers, chains in summary["loops"]
        ]

    def __repr__(self) -> str:
        bound = "" if self.lower_bound is None else f", lower bound {self.lower_bound}"
        return f"<Design of {self.name}: cost {self.cost}{bound}, loops {len(self.loops)}>"

    def _file(self, ending: str) -> bytes:
        content: bytes = wait(self._designed.file(ending))
        return content

    def to_text(self) -> str:
        """The contest's format, which numbers sites from 0 in input order."""
        return self._file("txt").decode()

    def to_html(self) -> str:
        """The page, which needs no other file."""
        return self._file("html").decode()

    def _repr_html_(self) -> str:
        return framed(self.to_html())

    @property
    def __geo_interface__(self) -> dict[str, Any]:
        """The cables and sites. A map's are in longitude and latitude, and others' in the input's own coordinates."""
        if "geojson" in self._designed.endings():
            layer: dict[str, Any] = json.loads(self._file("geojson"))
            return layer
        ids = self._instance.ids() or range(self._instance.site_count)
        at, hubs = dict(zip(ids, self._instance.positions() or [], strict=False)), set(self._instance.hubs())
        lines = [
            feature("LineString", at and [at[site] for site in stops], kind=kind, sites=sites)
            for kind, sites in cables(self.loops)
            for stops in [sites + sites[:1] if kind == "loop" else sites]
        ]
        points = [feature("Point", at.get(id), id=id, type="hub" if n in hubs else "tower") for n, id in enumerate(ids)]
        return {"type": "FeatureCollection", "features": lines + points}

    def save(self, path: PathLike = "ringwright-out") -> list[Path]:
        """Writes all the command's files into a folder, or the one file whose ending `path` has, such as .gpkg.

        Returns their paths. Nothing is lost: a better design in the folder stays, and any other file that is in the
        way moves to FILE.N.old, each with a warning.
        """
        is_folder = os.path.isdir(path) or os.fspath(path).endswith(("/", os.sep)) or not Path(path).suffix
        paths: list[Path] = wait(self._designed.save(path) if is_folder else self._designed.save_file(path))
        return paths


DesignLike = Design | PathLike | Sequence[Loop] | Shapes


def staged(stage: Stage, argument: str, design: DesignLike) -> PathLike:
    """The file that holds a design."""
    if isinstance(design, Design):
        ending = design._designed.endings()[0]
        return stage.file(argument, ending, design._file(ending))
    if isinstance(design, str) and "\n" in design:
        return stage.file(argument, "txt", design)
    if is_path(design):
        return design
    loops = [loop for loop in design if isinstance(loop, Loop)] if isinstance(design, Sequence) else []
    if not loops:
        return stage.layer(argument, cast(Shapes, design))
    if isinstance(loops[0].hub, str):
        # Only a layer names sites by id.
        layer = [feature("LineString", None, kind=kind, sites=sites) for kind, sites in cables(loops)]
        return stage.layer(argument, layer)
    lines = (["b" if kind == "loop" else "c", *map(str, sites)] for kind, sites in cables(loops))
    return stage.file(argument, "txt", "".join(" ".join(line) + "\n" for line in lines))
