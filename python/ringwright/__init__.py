"""Design fibre networks with proven gaps, and find the traffic on which a routing heuristic does worst.

>>> import ringwright
>>> city = ringwright.Instance.example()
>>> ringwright.check(city, ringwright.design(city, time=0.1)).valid
True
"""

from ._any import WorstInput, attack_packing, attack_scheduling, attack_space
from ._audit import Audit, audit
from ._comparison import Comparison, compare
from ._designs import Chain, Design, Loop, Phase, Revision, SweepPoint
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
from ._fibre import DesignProgress, Verdict, check, check_all, design, design_all, prove
from ._instances import Instance, generate
from ._jobs import Interrupted
from ._native import EXAMPLE_PRICES, VERSION
from ._traffic import Attack, AttackProgress, Replay, attack, replay

__version__ = VERSION

__all__ = [
    "EXAMPLE_PRICES",
    "Attack",
    "AttackProgress",
    "Audit",
    "Chain",
    "Comparison",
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
    "Phase",
    "Replay",
    "Revision",
    "RingwrightWarning",
    "SweepPoint",
    "UsageError",
    "Verdict",
    "WorstInput",
    "attack",
    "attack_packing",
    "attack_scheduling",
    "attack_space",
    "audit",
    "check",
    "check_all",
    "compare",
    "design",
    "design_all",
    "generate",
    "prove",
    "replay",
]

# Tracebacks and help() then name each thing as users import it.
for _name in set(__all__) - {"EXAMPLE_PRICES"}:
    globals()[_name].__module__ = __name__
