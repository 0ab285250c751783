"""Design, prove and check fibre networks."""

from __future__ import annotations

import json
from collections.abc import Callable, Iterable, Mapping
from dataclasses import dataclass, field, fields
from time import monotonic
from typing import TYPE_CHECKING, Any

from . import _native
from ._designs import Design, DesignLike, SweepPoint, design_input
from ._errors import NoDesignError, UsageError
from ._instances import Instance, arguments, instance_of, is_matrix, sites_input
from ._jobs import reporter, search, wait
from ._layers import Input, Layer, PathLike, data, is_path
from ._options import Proving, Reading, Searching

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
    name: str

    def __bool__(self) -> bool:
        return self.valid and self.certificate_refusal is None


def design(
    instance: Instance | Layer | ArrayLike,
    *,
    progress: Callable[[DesignProgress], object] | None = None,
    **options: Unpack[Searching],
) -> Design:
    """Finds the network with the least cable or, with `prices` or `max_outage`, the least build cost.

    Args:
        instance: An Instance, or what `Instance.read` or `Instance.from_matrix` takes.
        progress: Called about twenty times a second.
        options: The keys of a scenario: those of `Instance.read`, and the following.
        time: For the whole call, in seconds or as "5m"; 10 s by default.
        iterations: In place of `time`. The same `seed` and `threads` then give the same design.
        out: A folder to which every improvement is saved. Without one, nothing is written.
        start: Designs to continue from.
        target: Stop once the cost is at most this.
        gap: Stop once the design is proven this close to optimal, as in 0.01 or "1%".
        sweep: Other outage limits to design for, or True for the usual ones. They are in the result's `sweep`.

    Raises:
        Interrupted: On Ctrl-C, with the best design so far.
    """
    best: Design = run([instance], options, progress, lambda designs: designs[0])
    return best


def design_all(
    instances: Iterable[Instance | Layer | ArrayLike],
    *,
    progress: Callable[[DesignProgress], object] | None = None,
    **options: Unpack[Searching],
) -> list[Design]:
    """As `design`, for several instances that share the time according to need."""
    designs: list[Design] = run(instances, options, progress, lambda designs: designs)
    return designs


def prove(
    instance: Instance | Layer | ArrayLike,
    *,
    progress: Callable[[DesignProgress], object] | None = None,
    **options: Unpack[Proving],
) -> Design:
    """As `design`, but most of the time goes on a lower bound, with a certificate that `check` can verify."""
    if unexpected := options.keys() & (Searching.__annotations__.keys() - Proving.__annotations__.keys()):
        raise TypeError(f"unexpected keyword argument '{min(unexpected)}'")
    best: Design = run([instance], options, progress, lambda designs: designs[0], proves=True)
    return best


def run(
    sources: Iterable[Any],
    options: Mapping[str, Any],
    progress: Callable[[DesignProgress], object] | None,
    result: Callable[[list[Design]], Any],
    proves: bool = False,
) -> Any:
    started = monotonic()
    instances = [instance_of(source, options, searches=True) for source in sources]
    job = _native.design([instance._compiled for instance in instances], monotonic() - started, proves)

    def designs(found: tuple[list[_native.Designed], list[tuple[str, _native.Designed | None]]]) -> Any:
        best = [Design(designed, instance._index) for designed, instance in zip(found[0], instances, strict=True)]
        for design in best:
            if design._fault:
                error = NoDesignError(design._fault)
                error.nearest = design
                raise error
        for text, designed in found[1]:
            row = {key: value for key, value in json.loads(text).items() if key != "page"}
            best[0].sweep.append(SweepPoint(**row, design=Design(designed, instances[0]._index) if designed else None))
        return result(best)

    return search(job, designs, reporter(job, progress, DesignProgress))


def certificate_input(certificate: PathLike | Design | None) -> Input | None:
    if isinstance(certificate, Design):
        return data("certificate", "json", certificate._file("certificate.json"))
    if certificate is None or is_path(certificate):
        return certificate
    raise TypeError(f"`certificate` must be a path or a Design, not {type(certificate).__name__}")


def verdicts(job: _native.Job) -> list[Verdict]:
    documents = map(json.loads, wait(job))
    return [Verdict(**{key.name: document[key.name] for key in fields(Verdict)}) for document in documents]


def check(
    instance: Instance | Layer | ArrayLike | Design,
    design: DesignLike | None = None,
    *,
    certificate: PathLike | Design | None = None,
    **options: Unpack[Reading],
) -> Verdict:
    """Judges and scores a design, whoever made it. A Design, a run's folder or a saved design may also come alone.

    Args:
        instance: As for `design`, and with the same `options`. An Instance or a scenario file has all its settings.
            Otherwise, those that are not given come from a saved design.
        design: A Design, a file or its folder, the contest's text, a list of Loops, or a layer such as a GeoDataFrame.
        certificate: A file, or the Design that `prove` returned. Its bound is derived again, in exact arithmetic.
    """
    source: Any = instance
    if design is None:
        source, design = Instance(source._instance) if isinstance(source, Design) else None, source
    evidence, saved = certificate_input(certificate), design_input("design", design) if is_path(design) else None
    if is_path(saved) and not isinstance(source, Instance) and not is_matrix(source):
        job = _native.check_saved(None if source is None else sites_input(source), saved, evidence, arguments(options))
    elif source is None:
        raise TypeError("give the instance and then the design, or else a Design or the path of a saved one")
    else:
        judge = instance_of(source, options, searches=False)
        job = _native.check(judge._compiled, design_input("design", design, judge._index is not None), evidence)
    first, *others = verdicts(job)
    if others:
        raise UsageError(f"{design} holds several designs; name the file of one, or use check_all")
    return first


def check_all(folder: PathLike, **options: Unpack[Reading]) -> list[Verdict]:
    """Judges every design in a run's folder, by the settings that it was made with."""
    return verdicts(_native.check_saved(None, folder, None, arguments(options)))
