"""The keyword arguments that several functions share. Each means what the command's flag of that name does."""

from collections.abc import Hashable, Iterable, Mapping, Sequence
from datetime import timedelta
from typing import TYPE_CHECKING, Any, Literal, TypedDict

from ._layers import Layer, PathLike

if TYPE_CHECKING:
    from ._designs import DesignLike

# A site's id in a map, and otherwise its number.
Site = int | str
# Longitude and latitude.
Place = tuple[float, float]
# A street's name or id, or a place on it.
Street = str | int | Place
Time = float | str | timedelta
Demands = Mapping[tuple[Any, Any], float]


class Rules(TypedDict, total=False):
    """What a design must obey. Lengths are in metres on a map, and otherwise in the distances' unit."""

    name: str
    rules: Literal["strict", "2018"]
    max_loop: int
    max_chain: int
    loops_per_hub: int | None
    max_outage: int | Literal["none"] | None
    separation: float | None
    same_hub: bool
    survive_hub_loss: bool
    accept: Iterable[Site]
    on_loop: Iterable[Site]
    ports: int | dict[Site, int] | None
    max_loop_length: float | None
    max_reach: float | None
    lock: "DesignLike | None"
    lock_all: bool
    revise: "DesignLike | None"
    put: Mapping[Site, Site] | Iterable[str]
    apart: Iterable[Sequence[Site]]
    freeze: Iterable[str | int]
    dig: Iterable[Street]
    budget: float | str | None
    max_new_hubs: int | None


class Reading(Rules, total=False):
    """How an input becomes an instance."""

    streets: Layer | None
    ducts: Layer | None
    avoid: Layer | None
    prices: PathLike | None
    objective: Literal["build", "cable"] | None
    forbid: Iterable[Street]
    crossing: Iterable[str | tuple[Place, Place, float]]
    value_column: str | None
    hub_cost_column: str | None
    snap: float | None
    costs: Iterable[str]
    cost_column: str | None
    max_join: float
    crs: Any
    hubs: Iterable[Hashable]
    hub_types: Iterable[str]
    hub_file: Layer | None
    id_column: str | int | None
    type_column: str | int | None
    lon_column: str | int | None
    lat_column: str | int | None
    demand_column: str | None
    demands: Iterable[int] | None
    two_entries: Iterable[Site]
    skip_unplaced: bool
    trust_positions: bool
    encoding: str | None
    sites_layer: str | None
    hub_layer: str | None
    streets_layer: str | None
    ducts_layer: str | None
    avoid_layer: str | None
    scale: float | None
    defaults: Literal[2, 3] | None


class Proving(Reading, total=False):
    """How a run goes."""

    time: Time | None
    iterations: int | None
    seed: int | None
    threads: int | None
    out: PathLike | None
    start: "DesignLike | Sequence[DesignLike] | None"
    gap: float | str | None
    copy_inputs: bool


class Searching(Proving, total=False):
    """What only a design takes."""

    target: float | None
    rollout: int | bool | None
    sweep: Iterable[int | Literal["none"]] | bool | None


class Settings(TypedDict, total=False):
    """How a network becomes a traffic problem. An amount is a number, or a share of the mean capacity such as "5%"."""

    objective: Literal["flow", "utilisation"] | None
    threshold: float | str
    paths: int
    paths_file: PathLike | None
    capacity: float | str | None
    directed: bool | None
    encoding: str | None
    pin_hops: int | None
    groups: int
    splits: int
    split_seed: int
    splits_file: PathLike | None
    failures: int
    keep_paths: bool
    max_demand: float | str | None
    max_nonzero: int | None
    near_hops: int | None
    measured: PathLike | Demands | Iterable[PathLike | Demands] | None
    within: float | str | None
