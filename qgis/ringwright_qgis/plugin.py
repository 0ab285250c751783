"""What QGIS loads and unloads."""

from __future__ import annotations

from qgis.core import QgsApplication
from qgis.gui import QgisInterface

from .provider import Provider
from .toolbar import Toolbar


class Plugin:
    def __init__(self, iface: QgisInterface | None) -> None:
        self.iface = iface

    def initProcessing(self) -> None:
        """All that `qgis_process` calls."""
        self.provider = Provider()
        QgsApplication.processingRegistry().addProvider(self.provider)

    def initGui(self) -> None:
        self.initProcessing()
        self.toolbar = Toolbar(self.iface)
        self.provider.saved.connect(self.toolbar.show_result)

    def unload(self) -> None:
        if hasattr(self, "toolbar"):
            self.toolbar.remove()
        QgsApplication.processingRegistry().removeProvider("ringwright")
