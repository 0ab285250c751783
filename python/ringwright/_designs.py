"""A design: what a search returns, and what a check or another search takes."""

import json
import os
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from . import _native
from ._jobs import wait
from ._layers import Input, PathLike, Shapes, data, is_path, layer_input
from ._notebook import framed
from ._options import Site


@dataclass(frozen=True)
class Chain:
    """Towers in a row, from their anchor outwards."""

    anchor: Site
    towers: list[Site]


@dataclass(frozen=True)
class Loop:
    """A cable from a hub through its towers, and back or on to `end_hub`, with the chains that hang from it.

    Its `name`, such as L3, outlasts a revision. The trunk of a new hub is a loop whose only stop is that hub.
    """

    hub: Site
    towers: list[Site]
    chains: list[Chain] = field(default_factory=list)
    end_hub: Site | None = None
    name: str | None = field(default=None, compare=False)


def cables(loops: Sequence[Loop]) -> Iterator[tuple[str, list[Site]]]:
    for loop in loops:
        yield "loop", [loop.hub, *loop.towers]
        yield from (("chain", [chain.anchor, *chain.towers]) for chain in loop.chains)


def feature(shape: str, coordinates: object, **properties: object) -> dict[str, Any]:
    geometry = {"type": shape, "coordinates": coordinates} if coordinates else None
    return {"type": "Feature", "geometry": geometry, "properties": properties}


def labels(instance: _native.Instance, index: Sequence[int] | None) -> list[Site]:
    """What Python calls each site: its label in a frame's `index`, its id on a map, or else its number."""
    ids, by_text = instance.ids(), {str(label): label for label in index or []}
    if ids is None:
        return list(range(instance.site_count))
    is_indexed = index is not None and set(by_text) <= set(ids)
    return [by_text.get(id, id) if is_indexed else id for id in ids]


@dataclass(frozen=True)
class SweepPoint:
    """What a sweep found for one outage limit, which is None for no limit. Without a `design`, `no_design` says why."""

    max_outage: int | None
    cost: int | None
    worst_avoidable_cut: int | None
    no_design: str | None
    design: "Design | None" = field(repr=False)
    worst_dig: int | None = None


@dataclass(frozen=True)
class Phase:
    """The network once a phase of a rollout is built.

    Attributes:
        phase: Its number, from 1.
        cost: Of this phase and the earlier ones, with cables of their final sizes.
        added: Of this phase alone.
        value: Of the towers that are served by then. Where none has a value, each is worth 1.
        sites: How many those are.
        worst_dig: The most of them that any one dig disconnects.
        towers: Those that this phase adds, in build order.
    """

    phase: int
    cost: int
    added: int
    value: float
    sites: int
    worst_dig: int
    towers: list[Site] = field(repr=False)


@dataclass(frozen=True)
class Revision:
    """What a revision has changed: its towers, its loops by name, and the trench that the revised design lacked."""

    dropped: list[Site]
    added: list[Site]
    moved: list[Site]
    loops_changed: list[str]
    new_trench_metres: float | None


class Design:
    """The best design that a search found. An independent checker has passed it.

    Attributes:
        name: The instance's name, which its files take.
        cost: Cable, or money where the objective is build cost. It includes the instance's `scale`.
        loops: Each with its chains.
        lower_bound: What a certificate proves that no design can beat, or None.
        gap: The share of the cost that a better design could save at most, or None.
        optimal: Whether the bound meets the cost.
        quantities: For a map, its metres, bill and worst digs, as the command's JSON has them.
        sweep: After a sweep, what it found for each limit, the tightest first.
        unserved: The towers that are left out.
        value_served: Where towers have values, the sum over those that are served, or else None.
        value_lost: Likewise for those that are left out.
        value_bound: Under a budget, a proven limit on the value that any design serves, or else None.
        hubs_opened: The candidate hubs that it opens.
        revision: With `revise`, what has changed.
        rollout: With `rollout`, its phases.
    """

    def __init__(self, designed: _native.Designed, index: Sequence[int] | None) -> None:
        self._designed, self._instance = designed, designed.instance
        self._sites = ids = labels(self._instance, index)
        summary = json.loads(designed.summary())
        self._fault: str | None = summary["fault"]
        self.name: str = self._instance.name
        self.sweep: list[SweepPoint] = []
        self.cost: int = summary["cost"]
        self.lower_bound: int | None = summary["lower_bound"]
        self.gap: float | None = summary["gap"]
        self.optimal: bool = summary["optimal"]
        self.quantities: dict[str, Any] | None = summary["quantities"]

        def named(sites: list[int]) -> list[Site]:
            return [ids[site] for site in sites]

        self.loops: list[Loop] = [
            Loop(
                ids[hub],
                named(towers),
                [Chain(ids[anchor], named(chained)) for anchor, chained in chains],
                None if end is None else ids[end],
                name,
            )
            for hub, towers, chains, end, name in summary["loops"]
        ]
        self.rollout: list[Phase] = [
            Phase(**{**phase, "towers": named(phase["towers"])}) for phase in summary.get("rollout", [])
        ]
        by_text = {str(id): id for id in ids}

        def labelled(texts: list[str]) -> list[Site]:
            # A tower that is gone has only its id.
            return [by_text.get(text, text) for text in texts]

        self.unserved: list[Site] = labelled(summary["unserved"])
        self.value_served: float | None = summary["value_served"]
        self.value_lost: float | None = summary["value_lost"]
        self.value_bound: float | None = summary.get("value_bound")
        self.hubs_opened: list[Site] = labelled(summary["hubs_opened"])
        self.revision: Revision | None = None
        if revised := summary.get("revision"):
            towers = {key: labelled(revised[key]) for key in ["dropped", "added", "moved"]}
            self.revision = Revision(**{**revised, **towers})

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
        ids = self._sites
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


def design_input(argument: str, design: DesignLike, has_ids: bool = False) -> Input:
    """A design as the library reads it. With `has_ids`, whole numbers in Loops are ids and not positions."""
    if isinstance(design, Design):
        ending = design._designed.endings()[0]
        return data(argument, ending, design._file(ending))
    if isinstance(design, str) and "\n" in design:
        return data(argument, "txt", design)
    if is_path(design):
        return design
    loops = [loop for loop in design if isinstance(loop, Loop)] if isinstance(design, Sequence) else []
    if not loops:
        return layer_input(argument, design)
    if has_ids or isinstance(loops[0].hub, str):
        # Only a layer names sites by id.
        features = [
            feature("LineString", None, kind=kind, sites=sites, end_hub=loop.end_hub if kind == "loop" else None)
            for loop in loops
            for kind, sites in cables([loop])
        ]
        return layer_input(argument, features)
    lines = (["b" if kind == "loop" else "c", *map(str, sites)] for kind, sites in cables(loops))
    return data(argument, "txt", "".join(" ".join(line) + "\n" for line in lines))
