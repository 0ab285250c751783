"""Ringwright in QGIS: a thin layer that writes a scenario, runs the command and loads the result."""

from __future__ import annotations

from qgis.gui import QgisInterface

from .plugin import Plugin


def classFactory(iface: QgisInterface | None) -> Plugin:
    return Plugin(iface)
