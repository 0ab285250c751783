"""The audit of a network that exists."""

from __future__ import annotations

import json
from pathlib import Path
from typing import TYPE_CHECKING, Any

from . import _native
from ._designs import Design, design_input
from ._instances import arguments, sites_input
from ._jobs import wait, warn
from ._layers import Layer, PathLike, layer_input
from ._notebook import framed
from ._options import Reading

if TYPE_CHECKING:
    from typing_extensions import Unpack


class Audit:
    """What one dig or the loss of one hub can do to a network of lines. The attributes are keys of the command's JSON.

    Attributes:
        worst_dig, worst_hub_loss: The most towers that one dig disconnects, and the loss of one hub.
        towers, towers_served: How many there are, and how many have a way to a hub. The figures are about the latter.
        downtime: The worst and the mean minutes a year, and the rates behind them.
        digs, hub_losses: The worst places and every hub, worst first, each with the towers that it loses.
        sites: Each site's status and minutes a year, in input order.
        unreached_sites, unjoined_lines, open_ends: What could not be joined, with its places.
        fixes: With streets, the new stretches that protect most for their cost, each on top of those before it.
        findings: All of the JSON.
    """

    def __init__(self, audited: _native.Audited) -> None:
        self._audited = audited
        self.findings: dict[str, Any] = json.loads(audited.summary())
        self.worst_dig: int = self.findings["worst_dig"]
        self.worst_hub_loss: int = self.findings["worst_hub_loss"]
        self.towers: int = self.findings["towers"]
        self.towers_served: int = self.findings["towers_served"]
        self.downtime: dict[str, Any] = self.findings["downtime"]
        self.digs: list[dict[str, Any]] = self.findings["digs"]
        self.hub_losses: list[dict[str, Any]] = self.findings["hub_losses"]
        self.sites: list[dict[str, Any]] = self.findings["sites"]
        self.unreached_sites: list[dict[str, Any]] = self.findings["unreached_sites"]
        self.unjoined_lines: list[dict[str, Any]] = self.findings["unjoined_lines"]
        self.open_ends: list[list[float]] = self.findings["open_ends"]
        self.fixes: list[dict[str, Any]] = self.findings["fixes"]

    def __repr__(self) -> str:
        return f"<Audit: {self.towers_served} of {self.towers} towers served, worst dig {self.worst_dig}>"

    @property
    def __geo_interface__(self) -> dict[str, Any]:
        """What exists, the fixes, the sites and the worst digs, told apart by their `kind`."""
        collection: dict[str, Any] = json.loads(self._audited.geojson())
        return collection

    def to_html(self) -> str:
        """The page, which needs no other file."""
        return self._audited.page()

    def _repr_html_(self) -> str:
        return framed(self.to_html())

    def save(self, folder: PathLike = "ringwright-out") -> dict[str, Path]:
        """Writes the page, the layers and the table of sites, and returns their paths."""
        return dict(wait(self._audited.save(folder)))


def audit(
    sites: Layer,
    cables: Layer | Design,
    *,
    fixes: int | None = None,
    cables_layer: str | None = None,
    **options: Unpack[Reading],
) -> Audit:
    """Judges anybody's lines. They join where they meet, and a site is served while any way leads from it to a hub.

    Args:
        sites: A sites file, a scenario, a table or a layer.
        cables: A file or a layer of lines, which need no attributes, or a Design.
        fixes: With `streets`, how many new stretches to rank. The default is 10.
        cables_layer: The layer that holds the lines, in a file with several.
        options: `streets`, `prices`, `separation`, and those that say how files are read.
    """
    lines = design_input("cables", cables) if isinstance(cables, Design) else layer_input("cables", cables)
    own = {"fixes": fixes, "cables_layer": cables_layer}
    result = Audit(wait(_native.audit(sites_input(sites), lines, own, arguments(options))))
    if result.unreached_sites or result.unjoined_lines:
        counts = f"{len(result.unreached_sites)} `unreached_sites` and {len(result.unjoined_lines)} `unjoined_lines`"
        warn(f"the figures leave out {counts}")
    return result
