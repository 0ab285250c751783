"""What can go wrong. A design that breaks the rules is no error: it gets a verdict."""

from pathlib import Path
from typing import Any


class Error(Exception):
    """The base of all Ringwright's errors. An argument of the wrong type or name is a plain TypeError."""


class UsageError(Error, ValueError):
    """An argument's value makes no sense."""


class InputError(Error, ValueError):
    """The content of a file, a layer or a graph is unusable. Only a file has a `path`, and perhaps a `line`."""

    path: Path | None = None
    line: int | None = None


class FileError(Error, OSError):
    """The file at `path` could not be read or written."""

    path: Path | None = None


class MissingFileError(FileError, FileNotFoundError):
    """There is no file at `path`."""


class NoDesignError(Error):
    """The limits admit no design or, unless `is_proven`, none was found.

    If only the outage limit was missed, `nearest` is the Design that came nearest.
    """

    is_proven: bool = False
    nearest: Any = None


class InvalidStartError(Error, ValueError):
    """A design in `start` is not valid for the instance."""


class HeuristicError(Error):
    """The function under attack gave an answer that cannot be true."""


class InternalError(Error):
    """A fault in Ringwright; please report it."""


class RingwrightWarning(UserWarning):
    """Something is doubtful, but the work goes on."""
