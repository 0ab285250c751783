"""Attack routing heuristics, and replay the results."""

from __future__ import annotations

import json
from collections.abc import Callable, Iterable, Mapping
from dataclasses import dataclass, field
from pathlib import Path
from typing import TYPE_CHECKING, Any, Literal

from . import _native
from ._designs import feature
from ._jobs import Sides, reporter, search, wait
from ._layers import PathLike, data, is_path
from ._networks import Function, Network, Route, rows
from ._notebook import framed
from ._options import Demands, Settings, Time

if TYPE_CHECKING:
    from typing_extensions import Unpack

Heuristic = Literal["pinning", "pop", "best-of", "ecmp"] | Route


@dataclass(frozen=True)
class AttackProgress:
    """Where an attack stands. `done` goes from 0 to 1, and `stop()` makes the attack return its worst traffic."""

    gap: float
    upper_bound: float | None
    done: float
    stop: Callable[[], None] = field(repr=False, compare=False)


@dataclass(frozen=True)
class Replay:
    """What the independent judge makes of some traffic. It is true if it is valid.

    Traffic that breaks a rule has no figures. `unchecked` lists what a result claims that could not be verified.
    """

    valid: bool
    violations: list[str]
    unchecked: list[str]
    gap: float | None
    optimal_flow: float | None
    heuristic_flow: float | None
    optimal_utilisation: float | None
    heuristic_utilisation: float | None

    def __bool__(self) -> bool:
        return self.valid


class Attack:
    """The worst traffic that an attack found. An independent judge has replayed it.

    Attributes:
        gap: The optimal flow less the heuristic's; for utilisation, the heuristic's over the optimal one.
        optimal_flow, heuristic_flow: What each routing carries.
        optimal_utilisation, heuristic_utilisation: The fullest link's load over its capacity, if that is what counts.
        upper_bound: No allowed traffic has a larger gap; None until a bound is known.
        proven: Whether the bound meets the gap.
        demands: By (source, target). Nodes are the graph's own, or a file's ids as text.
        failed_links: The two-way links that are down.
        by_failure: The worst gap found with each two-way link down, the largest first.
        upgrades: The worst gap found with each of the upgraded links, the smallest first.
    """

    def __init__(self, attacked: _native.Attacked, network: Network, sides: Sides) -> None:
        self._attacked, self._node, self._sides = attacked, network.node, sides
        summary, node = json.loads(attacked.summary()), network.node
        self.gap: float = summary["gap"]
        self.optimal_flow: float = summary["optimal_flow"]
        self.heuristic_flow: float = summary["heuristic_flow"]
        self.optimal_utilisation: float | None = summary["optimal_utilisation"]
        self.heuristic_utilisation: float | None = summary["heuristic_utilisation"]
        self.upper_bound: float | None = summary["upper_bound"]
        self.proven: bool = summary["proven"]
        self.demands: dict[tuple[Any, Any], float] = {(node(a), node(b)): size for (a, b), size in summary["demands"]}
        self.failed_links: list[tuple[Any, Any]] = [(node(a), node(b)) for a, b in summary["failed_links"]]
        self.by_failure, self.upgrades = (
            {(node(a), node(b)): float(gap) for (a, b), gap in summary[key]} for key in ["by_failure", "upgrades"]
        )

    def __repr__(self) -> str:
        return f"<Attack: gap {self.gap:g}{', proven the worst' if self.proven else ''}, demands {len(self.demands)}>"

    def to_dict(self) -> dict[str, Any]:
        """All that a result file holds, such as the causes, the paths and any sweep."""
        document: dict[str, Any] = json.loads(wait(self._attacked.text()))
        return document

    def to_html(self) -> str:
        """The page, which needs no other file."""
        page: str = wait(self._attacked.page())
        return page

    def _repr_html_(self) -> str:
        return framed(self.to_html())

    @property
    def __geo_interface__(self) -> dict[str, Any]:
        """Each one-way link with its loads. It has a line if both its nodes have a longitude and a latitude."""
        links = json.loads(self._attacked.links())
        for link in links:
            link.update(source=self._node(link["source"]), target=self._node(link["target"]))
        lines = [feature("LineString", link.pop("line"), **link) for link in links]
        return {"type": "FeatureCollection", "features": lines}

    def save(self, path: PathLike) -> list[Path]:
        """Writes the result as JSON, with its page beside it, and returns their paths.

        Nothing is lost: worse traffic in that file stays, and any other file that is in the way moves to FILE.N.old,
        each with a warning.
        """
        paths: list[Path] = wait(self._attacked.save(path), on_question=self._sides)
        return paths


def problem(
    network: Any, heuristic: Heuristic | None, against: Heuristic | None, settings: Mapping[str, Any]
) -> tuple[Network, Sides, dict[str, Any]]:
    given = dict(settings)
    graph = Network(network, given)
    sides = {"heuristic": heuristic, "against": against}
    given |= {key: side for key, side in sides.items() if not callable(side)}
    return graph, Sides(*(Function(side, graph) if callable(side) else None for side in sides.values())), given


def attack(
    network: Any,
    *,
    heuristic: Heuristic | None = None,
    against: Heuristic | None = None,
    time: Time | None = None,
    iterations: int | None = None,
    seed: int = 0,
    threads: int | None = None,
    out: PathLike | None = None,
    prove: bool = False,
    target: float | None = None,
    sweep: Iterable[float | str] = (),
    vary: Iterable[str] = (),
    upgrades: int = 0,
    upgrade_factor: float = 2,
    progress: Callable[[AttackProgress], object] | None = None,
    **settings: Unpack[Settings],
) -> Attack:
    """Finds the traffic on which a routing heuristic falls furthest behind optimal routing.

    Args:
        network: A NetworkX graph whose edges have a `capacity`, node-link data, or any input of the command.
        heuristic: A built-in one, "pinning" by default; or a function `route(network, demands)`, which gets the data
            of the protocol for programs and returns a list of (pair, path, amount), or None for traffic that it does
            not allow. It is called on this thread, and must give the same traffic the same answer.
        against: A second heuristic of either kind, which takes the place of optimal routing in every figure.
        time: For the whole call, in seconds or as "5m"; 10 s by default.
        iterations: In place of `time`. The same `seed` and `threads` then give the same traffic.
        out: A file to which every improvement is saved. Without one, nothing is written.
        prove: Also bound the gap from above, and stop when the bound meets it.
        target: Stop once the gap is at least this.
        sweep: Further thresholds to attack.
        vary: Variants to attack too, such as "groups=4".
        upgrades: Attack the network again with each of so many links `upgrade_factor` times as large.
        progress: Called about twenty times a second.
        settings: The command's flags, with underscores. For a graph, `capacity` may also name an edge attribute.

    Raises:
        Interrupted: On Ctrl-C, with the worst traffic so far.
    """
    effort = _native.Effort({"time": time, "iterations": iterations, "seed": seed, "threads": threads})
    graph, sides, given = problem(network, heuristic, against, settings)
    given |= {"out": out, "prove": prove, "target": target, "sweep": sweep, "vary": vary}
    given |= {"upgrades": upgrades, "upgrade_factor": upgrade_factor}
    job = _native.attack(graph.input, sides.names, effort, given)
    on_progress = reporter(job, progress, AttackProgress)
    return search(job, lambda found: Attack(found, graph, sides), on_progress, sides)


def replay(
    network: Any,
    traffic: Attack | PathLike | Demands,
    *,
    heuristic: Heuristic | None = None,
    against: Heuristic | None = None,
    **settings: Unpack[Settings],
) -> Replay:
    """Judges a result, whoever made it, or plain demands by (source, target).

    A result brings its own heuristic and settings, which the arguments override.
    """
    graph, sides, given = problem(network, heuristic, against, settings)
    judged: _native.ResultFile | list[tuple[str, str, float]]
    if isinstance(traffic, Attack):
        judged = wait(_native.read_result(data("traffic", "json", wait(traffic._attacked.text()))))
    elif is_path(traffic):
        judged = wait(_native.read_result(traffic))
    elif isinstance(traffic, Mapping):
        judged = rows(traffic, "traffic")
    else:
        raise TypeError(f"`traffic` must be an Attack, a path or a dict of demands, not {type(traffic).__name__}")
    job = _native.replay(graph.input, sides.names, judged, given)
    return Replay(**json.loads(wait(job, on_question=sides)))
