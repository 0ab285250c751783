"""Attack any heuristic: on a space of your own, in bin packing, or in packet scheduling."""

from __future__ import annotations

import json
from collections.abc import Callable, Iterable, Mapping
from typing import TYPE_CHECKING, Any, Literal, TypedDict

from . import _native
from ._errors import HeuristicError
from ._jobs import Sides, name_of, reporter, search
from ._layers import PathLike, data
from ._notebook import framed
from ._options import Time
from ._traffic import AttackProgress

if TYPE_CHECKING:
    from typing_extensions import Unpack

Scheduler = Literal["pifo", "sp-pifo", "aifo"]


class Effort(TypedDict, total=False):
    """What an attack spends, and where it saves, as for `attack`."""

    time: Time | None
    iterations: int | None
    seed: int
    threads: int | None
    out: PathLike | None
    target: float | None
    progress: Callable[[AttackProgress], object] | None


class WorstInput:
    """The worst input that an attack found, shrunk and judged.

    Attributes:
        gap: How much worse the heuristic's score is than the reference's.
        heuristic, reference: Their scores.
        input: The lists by name; for packing the balls as they are packed, and for scheduling the ranks as they arrive.
        proven: Whether no input is worse.
    """

    def __init__(self, made: tuple[str, str]) -> None:
        self._text, self._page = made
        result = self.to_dict()
        self.gap: float = result["gap"]
        self.heuristic: float = result["heuristic"]
        self.reference: float = result["reference"]
        self.input: Any = result["input"]
        self.proven: bool = result["proven"]

    def __repr__(self) -> str:
        return f"<WorstInput: gap {self.gap:g}, heuristic {self.heuristic:g}, reference {self.reference:g}>"

    def to_dict(self) -> dict[str, Any]:
        """All that a result file holds."""
        document: dict[str, Any] = json.loads(self._text)
        return document

    def to_html(self) -> str:
        """The page, which needs no other file."""
        return self._page

    def _repr_html_(self) -> str:
        return framed(self._page)


class Function:
    """A Python function, which gets the keys of a program's line as its arguments."""

    def __init__(self, function: Callable[..., Any], key: str | None) -> None:
        """With a `key`, it returns the list of whole numbers that a program puts under that. Otherwise, a score."""
        self.function, self.key, self.name = function, key, name_of(function)

    def __call__(self, question: _native.Question) -> None:
        answer = self.function(**json.loads(question.line))
        # A generator runs here, so that its own exceptions pass as they are.
        listed: Any = list(answer) if self.key and isinstance(answer, Iterable) else answer
        try:
            if self.key:
                question.answer(json.dumps({self.key: [number.__index__() for number in listed]}))
            else:
                question.answer(json.dumps(None if listed is None else listed.__float__(), allow_nan=False))
        except (AttributeError, TypeError, ValueError, OverflowError):
            expected = "a list of whole numbers" if self.key else "a finite number or None"
            cause = f"must return {expected}, not {listed!r:.80}"
            raise HeuristicError(f"{self.name} {cause}\n  the input: {question.line.strip()}") from None


def run(name: str, functions: list[Any], key: str | None, given: dict[str, Any], effort: Effort) -> WorstInput:
    for function in functions:
        if function is not None and not callable(function):
            raise TypeError(f"a heuristic or a reference must be a function, not {type(function).__name__}")
    given = {**given, **effort}
    spent = _native.Effort({own: given.pop(own, None) for own in ["time", "iterations", "seed", "threads"]})
    sides = Sides(*(None if function is None else Function(function, key) for function in functions))
    progress = given.pop("progress", None)
    job = _native.attack_problem(name, sides.names, spent, given)
    return search(job, WorstInput, reporter(job, progress, AttackProgress), sides)


def attack_space(
    space: PathLike | Mapping[str, Any],
    heuristic: Callable[..., float | None] | None = None,
    reference: Callable[..., float | None] | None = None,
    **effort: Unpack[Effort],
) -> WorstInput:
    """Finds the input on which a heuristic falls furthest behind a reference.

    Args:
        space: A space's TOML file, or a dict with the same keys.
        heuristic, reference: Functions in place of the file's programs. Each gets the lists as keyword arguments, and
            returns its score, or None for an input that it does not allow. They are called on this thread.
    """
    source = data("space", "json", json.dumps(dict(space))) if isinstance(space, Mapping) else space
    return run("space", [heuristic, reference], None, {"space": source}, effort)


def attack_packing(
    *,
    dimensions: int,
    bins: int,
    balls: int,
    order: Literal["sum", "product", "ratio", "given"] | None = None,
    step: float = 0.01,
    heuristic: Callable[..., Iterable[int]] | None = None,
    **effort: Unpack[Effort],
) -> WorstInput:
    """Finds up to so many `balls` that fit in so many `bins`, and for which first fit decreasing needs most.

    Args:
        order: In which the balls are packed; by "sum", or for a function "given".
        heuristic: A function `pack(balls)` in its place, which returns each ball's bin.
    """
    order = order or ("given" if heuristic else "sum")
    given = {"dimensions": dimensions, "bins": bins, "balls": balls, "order": order, "step": step}
    return run("packing", [heuristic, None], "bins", given, effort)


def attack_scheduling(
    *,
    packets: int,
    max_rank: int,
    queues: int,
    heuristic: Scheduler | Callable[..., Iterable[int]] = "sp-pifo",
    against: Scheduler = "pifo",
    buffer: int | None = None,
    window: int | None = None,
    burst: float = 0.1,
    **effort: Unpack[Effort],
) -> WorstInput:
    """Finds the ranks on which one packet scheduler falls furthest behind another.

    Args:
        heuristic: A built-in one, or a function `schedule(ranks, max_rank, queues, buffer)`, which returns the packets
            as they leave, each by its place among the arrivals.
    """
    given: dict[str, Any] = {"packets": packets, "max_rank": max_rank, "queues": queues, "against": against}
    given |= {"buffer": buffer, "window": window, "burst": burst}
    if not callable(heuristic):
        given["heuristic"] = heuristic
    return run("scheduling", [heuristic if callable(heuristic) else None, None], "order", given, effort)
