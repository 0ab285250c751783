"""Drawing a straight line on the map with two clicks."""

from __future__ import annotations

from qgis.core import QgsGeometry, QgsPointXY
from qgis.gui import QgsMapCanvas, QgsMapMouseEvent, QgsMapTool, QgsRubberBand
from qgis.PyQt.QtCore import Qt, pyqtSignal
from qgis.PyQt.QtGui import QColor


class CrossingTool(QgsMapTool):
    # The line, in the map's coordinate system.
    drawn = pyqtSignal(QgsGeometry)

    def __init__(self, canvas: QgsMapCanvas) -> None:
        super().__init__(canvas)
        self.start: QgsPointXY | None = None
        self.band = QgsRubberBand(canvas)
        self.band.setColor(QColor("#c1272d"))
        self.band.setWidth(3)

    def canvasMoveEvent(self, event: QgsMapMouseEvent) -> None:
        if self.start is not None:
            self.band.setToGeometry(QgsGeometry.fromPolylineXY([self.start, event.snapPoint()]), None)

    def canvasReleaseEvent(self, event: QgsMapMouseEvent) -> None:
        if event.button() != Qt.MouseButton.LeftButton:
            self._forget()
        elif self.start is None:
            self.start = event.snapPoint()
        else:
            self.drawn.emit(QgsGeometry.fromPolylineXY([self.start, event.snapPoint()]))
            self._forget()

    def deactivate(self) -> None:
        self._forget()
        super().deactivate()

    def _forget(self) -> None:
        self.start = None
        self.band.reset()
