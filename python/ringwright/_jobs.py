"""Waits for a call into the library, and meanwhile serves signals, callbacks and the heuristic under attack."""

import contextlib
import json
import sys
import time
import warnings
from collections.abc import Callable
from functools import cached_property
from typing import Any, Protocol, TypeVar

from ._errors import Error, RingwrightWarning
from ._native import Job, Question

T = TypeVar("T")

# How long Python may go without looking at signals.
POLL_SECONDS = 0.05
# After Ctrl-C, the last saves are waited for this long. Any that remain go on in the background.
LAST_WAIT_SECONDS = 0.8


class Interrupted(KeyboardInterrupt):
    """Ctrl-C stopped a search. At a prompt or in a notebook, its best result is `sys.last_value.result`."""

    _finish: Callable[[], Any]

    @cached_property
    def result(self) -> Any:
        """The best Design or Attack so far, or None if there was none yet."""
        with contextlib.suppress(Error):
            return self._finish()
        return None


class Side(Protocol):
    """One of the user's functions, which answers the library's questions."""

    name: str

    def __call__(self, question: Question) -> None: ...


class Sides:
    """The heuristic and what it is measured against, where they are the user's functions."""

    def __init__(self, *sides: Side | None) -> None:
        self.sides = sides
        self.names = [side.name if side else None for side in sides]

    def __call__(self, question: Question) -> None:
        if side := self.sides[question.side]:
            side(question)


def name_of(function: object) -> str:
    return getattr(function, "__name__", type(function).__name__)


def warn(message: str) -> None:
    """Warns at the caller's own line."""
    level, frame = 1, sys._getframe()
    while frame.f_back and frame.f_globals.get("__package__") == __package__:
        level, frame = level + 1, frame.f_back
    warnings.warn(message, RingwrightWarning, stacklevel=level)


def wait(
    job: Job,
    on_progress: Callable[[dict[str, Any]], object] | None = None,
    on_question: Callable[[Question], None] | None = None,
) -> Any:
    """The job's product. Any exception on the way stops the job."""
    try:
        has_ended = False
        while not has_ended:
            has_ended, latest = job.has_ended(), None
            for news in job.news(0 if has_ended else POLL_SECONDS):
                match news:
                    case ("warning", str(text)):
                        warn(text)
                    case ("progress", str(text)):
                        latest = text
                    case Question() if on_question:
                        on_question(news)
            # A slow callback misses some reports, and does not hold up the end.
            if on_progress and latest:
                on_progress(json.loads(latest))
    finally:
        job.stop()
    return job.product()


def search(
    job: Job,
    result: Callable[[Any], T],
    on_progress: Callable[[dict[str, Any]], object] | None,
    on_question: Callable[[Question], None] | None = None,
) -> T:
    """`wait` for a job that has a best result whenever it is stopped."""
    try:
        return result(wait(job, on_progress, on_question))
    except BaseException as cause:
        deadline = time.monotonic() + LAST_WAIT_SECONDS
        while not job.has_ended() and time.monotonic() < deadline:
            time.sleep(POLL_SECONDS / 10)
        if not isinstance(cause, KeyboardInterrupt):
            raise
    interrupted = Interrupted("the best so far is this exception's `result`; at a prompt, `sys.last_value.result`")
    interrupted._finish = lambda: result(wait(job))
    raise interrupted


def reporter(
    job: Job, progress: Callable[[T], object] | None, report: Callable[..., T]
) -> Callable[[dict[str, Any]], object] | None:
    """Hands the job's figures to the user's callback, as a `report`."""
    if progress is None:
        return None
    if not callable(progress):
        job.stop()
        raise TypeError(f"`progress` must be a function, not {type(progress).__name__}")
    return lambda figures: progress(report(**figures, stop=job.stop))
