"""Two designs of one map, side by side."""

import json
from pathlib import Path
from typing import Any

from . import _native
from ._designs import Design, design_input
from ._jobs import wait
from ._layers import PathLike, Shapes
from ._notebook import framed


class Comparison:
    """How design `b` differs from design `a`. The attributes are the keys of the command's JSON.

    Printed, it is the command's text.

    Attributes:
        a, b: The cost, trench, cable and cuts of each.
        difference: Those of `b` less those of `a`.
        changes: What changed, each with its `kind`, a sentence as `what`, and its `cost`. The costs add up to the
            difference.
        settings: Each setting that differs, with its value in `a` and in `b`.
        moved: The towers that both serve, but from another hub, loop or anchor.
        added, removed: The ids of the towers that only `b` serves, and only `a`.
        shared_trench_metres: What both have.
        notes: What to bear in mind, such as other settings.
    """

    def __init__(self, compared: _native.Compared) -> None:
        self._compared, summary = compared, json.loads(compared.summary())
        self.a: dict[str, Any] = summary["a"]
        self.b: dict[str, Any] = summary["b"]
        self.difference: dict[str, Any] = summary["difference"]
        self.changes: list[dict[str, Any]] = summary["changes"]
        self.settings: dict[str, list[Any]] = summary["settings"]
        self.moved: list[dict[str, Any]] = summary["moved"]
        self.added: list[str] = summary["added"]
        self.removed: list[str] = summary["removed"]
        self.shared_trench_metres: float = summary["shared_trench_metres"]
        self.notes: list[str] = summary["notes"]

    def __repr__(self) -> str:
        return f"<Comparison: cost {self.a['cost']} and {self.b['cost']}, towers moved {len(self.moved)}>"

    def __str__(self) -> str:
        return self._compared.text()

    def to_html(self) -> str:
        """The page that overlays both, which needs no other file."""
        return self._compared.page()

    def _repr_html_(self) -> str:
        return framed(self.to_html())

    def save(self, path: PathLike = "ringwright-out") -> Path:
        """Writes the page to a file that ends in .html, or into a folder as comparison.html, and returns its path."""
        saved: Path = wait(self._compared.save(path))
        return saved


def compare(a: Design | PathLike | Shapes, b: Design | PathLike | Shapes) -> Comparison:
    """Compares two designs of one map. Each is a Design, a GeoJSON or GeoPackage, its folder, or a layer."""
    sides = [
        side._designed if isinstance(side, Design) else design_input(name, side) for name, side in [("a", a), ("b", b)]
    ]
    return Comparison(wait(_native.compare(*sides)))
