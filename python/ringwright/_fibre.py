"""Design, prove and check fibre networks."""

from __future__ import annotations

import json
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field
from typing import TYPE_CHECKING, Any

from . import _native
from ._designs import Design, DesignLike, Loop, staged
from ._instances import Instance, instance_of
from ._jobs import reporter, search, wait
from ._options import Reading, Time
from ._staging import Layer, PathLike, Stage, is_path

if TYPE_CHECKING:
    from numpy.typing import ArrayLike
    from typing_extensions import Unpack


@dataclass(frozen=True)
class DesignProgress:
    """Where a search stands. `done` goes from 0 to 1, and `stop()` makes the search return its best."""

    cost: int
    lower_bound: int | None
    done: float
    stop: Callable[[], None] = field(repr=False, compare=False)


@dataclass(frozen=True)
class Verdict:
    """What the independent checker makes of a design. It is true if the design and any certificate both hold."""

    valid: bool
    cost: int | None
    violations: list[str]
    quantities: dict[str, Any] | None = field(repr=False)
    lower_bound: int | None
    gap: float | None
    optimal: bool
    certificate_refusal: str | None

    def __bool__(self) -> bool:
        return self.valid and self.certificate_refusal is None


def design(
    instance: Instance | Layer | ArrayLike,
    *,
    time: Time | None = None,
    iterations: int | None = None,
    seed: int = 0,
    threads: int | None = None,
    out: PathLike | None = None,
    start: DesignLike | Sequence[DesignLike] | None = None,
    target: float | None = None,
    gap: float | str | None = None,
    diverse: bool = False,
    progress: Callable[[DesignProgress], object] | None = None,
    **options: Unpack[Reading],
) -> Design:
    """Finds the network with the least cable or, with `prices` or `max_outage`, the least build cost.

    Args:
        instance: An Instance, or what `Instance.read` or `Instance.from_matrix` takes.
        time: For the whole call, in seconds or as "5m"; 10 s by default.
        iterations: In place of `time`. The same `seed` and `threads` then give the same design.
        out: A folder to which every improvement is saved. Without one, nothing is written.
        start: Designs to continue from.
        target: Stop once the cost is at most this.
        gap: Stop once the design is proven this close to optimal, as in 0.01 or "1%".
        diverse: Route the two sides of each loop apart.
        progress: Called about twenty times a second.
        options: As for `Instance.read`, or `Instance.replace`.

    Raises:
        Interrupted: On Ctrl-C, with the best design so far.
    """
    effort = _native.Effort({"time": time, "iterations": iterations, "seed": seed, "threads": threads})
    aims = {"out": out, "start": start, "target": target, "gap": gap, "diverse": diverse}
    return run(instance_of(instance, options), effort, False, aims, progress)


def prove(
    instance: Instance | Layer | ArrayLike,
    *,
    time: Time | None = None,
    iterations: int | None = None,
    seed: int = 0,
    threads: int | None = None,
    out: PathLike | None = None,
    start: DesignLike | Sequence[DesignLike] | None = None,
    gap: float | str | None = None,
    diverse: bool = False,
    progress: Callable[[DesignProgress], object] | None = None,
    **options: Unpack[Reading],
) -> Design:
    """As `design`, but most of the time goes on a lower bound, with a certificate that `check` can verify."""
    effort = _native.Effort({"time": time, "iterations": iterations, "seed": seed, "threads": threads})
    aims = {"out": out, "start": start, "gap": gap, "diverse": diverse}
    return run(instance_of(instance, options), effort, True, aims, progress)


def run(
    instance: _native.Instance,
    effort: _native.Effort,
    proves: bool,
    aims: Mapping[str, Any],
    progress: Callable[[DesignProgress], object] | None,
) -> Design:
    starts = [] if aims["start"] is None else aims["start"]
    if not isinstance(starts, list | tuple) or any(isinstance(loop, Loop) for loop in starts):
        starts = [starts]
    with Stage() as stage:
        files = [staged(stage, "start", start) for start in starts]
        job = _native.design(instance, effort, proves, {**aims, "start": files})
        return search(job, lambda found: Design(found, instance), stage.warn, reporter(job, progress, DesignProgress))


def check(
    instance: Instance | Layer | ArrayLike,
    design: DesignLike,
    *,
    certificate: PathLike | Design | None = None,
    **options: Unpack[Reading],
) -> Verdict:
    """Judges and scores a design, whoever made it.

    Args:
        instance: As for `design`, and with the same `options`.
        design: A Design, a file, the contest's text, a list of Loops, or an edited layer such as a GeoDataFrame.
        certificate: A file, or the Design that `prove` returned. Its bound is derived again, in exact arithmetic.
    """
    compiled = instance_of(instance, options)
    with Stage() as stage:
        if isinstance(certificate, Design):
            certificate = stage.file("certificate", "json", certificate._file("certificate.json"))
        elif certificate is not None and not is_path(certificate):
            raise TypeError(f"`certificate` must be a path or a Design, not {type(certificate).__name__}")
        job = _native.check(compiled, staged(stage, "design", design), certificate)
        return Verdict(**json.loads(wait(job, stage.warn)))
