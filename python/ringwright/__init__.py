"""Design fibre networks with proven gaps, and find the traffic on which a routing heuristic does worst.

>>> import ringwright
>>> city = ringwright.Instance.example()
>>> ringwright.check(city, ringwright.design(city, time=0.1)).valid
True
"""

from ._designs import Chain, Design, Loop
from ._errors import (
    Error,
    FileError,
    HeuristicError,
    InputError,
    InternalError,
    InvalidStartError,
    MissingFileError,
    NoDesignError,
    RingwrightWarning,
    UsageError,
)
from ._fibre import DesignProgress, Verdict, check, design, prove
from ._instances import Instance
from ._jobs import Interrupted
from ._native import VERSION
from ._traffic import Attack, AttackProgress, Replay, attack, replay

__version__ = VERSION

__all__ = [
    "Attack",
    "AttackProgress",
    "Chain",
    "Design",
    "DesignProgress",
    "Error",
    "FileError",
    "HeuristicError",
    "InputError",
    "Instance",
    "InternalError",
    "Interrupted",
    "InvalidStartError",
    "Loop",
    "MissingFileError",
    "NoDesignError",
    "Replay",
    "RingwrightWarning",
    "UsageError",
    "Verdict",
    "attack",
    "check",
    "design",
    "prove",
    "replay",
]

# Tracebacks and help() then name each thing as users import it.
for _name in __all__:
    globals()[_name].__module__ = __name__
