"""Review on the map: each action makes a reviewer's word of the selection, and revises the design that is shown."""

from __future__ import annotations

from typing import Any, Callable

import processing
from qgis.core import (
    Qgis,
    QgsApplication,
    QgsFeature,
    QgsGeometry,
    QgsProcessingException,
    QgsProcessingFeatureSourceDefinition,
    QgsProject,
    QgsVectorLayer,
    QgsWkbTypes,
)
from qgis.gui import QgisInterface
from qgis.PyQt.QtCore import QObject, Qt, QUrl, pyqtSlot
from qgis.PyQt.QtGui import QDesktopServices
from qgis.PyQt.QtWidgets import QInputDialog, QMenu, QToolButton

from . import messages, results, scenario, words
from .crossing_tool import CrossingTool
from .icon import icon
from .messages import TITLE
from .results import Result
from .revision_task import RevisionTask
from .saved import SavedDesign
from .take_back_dialog import choose_words

Level = Qgis.MessageLevel
SHAPES = {
    "streets": QgsWkbTypes.GeometryType.LineGeometry,
    "cables": QgsWkbTypes.GeometryType.LineGeometry,
    "towers": QgsWkbTypes.GeometryType.PointGeometry,
    "areas": QgsWkbTypes.GeometryType.PolygonGeometry,
}
MAX_PRICE = 1e12


class Toolbar(QObject):
    def __init__(self, iface: QgisInterface) -> None:
        super().__init__()
        self.iface = iface
        self.revision: RevisionTask | None = None
        self.is_revising = False
        self.summary = ""
        self.crossing_tool = CrossingTool(iface.mapCanvas())
        self.crossing_tool.drawn.connect(lambda line: self._attempt(lambda: self._add_crossing(line)))

        self.menu = QMenu(TITLE)
        self.menu.setIcon(icon())
        self._add("Design a Network…", lambda: processing.execAlgorithmDialog("ringwright:design"))
        self.menu.addSeparator()
        self._add("Do Not Dig Selected Streets", lambda: self._revise(FORBID=self._selected("streets")))
        self._add("Dig Selected Streets", lambda: self._revise(DIG=self._selected("streets")))
        self._add("Put Selected Towers on a Loop…", self._put)
        self._add("Keep Selected Towers Apart", lambda: self._revise(APART=self._selected("towers")))
        self._add("Freeze Selected Cables", lambda: self._revise(FREEZE=self._selected("cables")))
        self._add("Avoid Selected Areas", lambda: self._revise(NEW_AVOID=self._selected("areas")))
        self._add("Draw a Crossing…", self._draw_crossing)
        self._add("Take Back…", self._take_back)
        self.menu.addSeparator()
        self._add("Revise…", lambda: processing.execAlgorithmDialog("ringwright:revise", {"DESIGN": self._design()}))
        self._add("Check…", lambda: processing.execAlgorithmDialog("ringwright:check", {"DESIGN": self._design()}))
        self._add("Open the Page", self._open_page)

        button = QToolButton()
        button.setIcon(icon())
        button.setToolTip("Ringwright: design and review")
        button.setMenu(self.menu)
        button.setPopupMode(QToolButton.ToolButtonPopupMode.InstantPopup)
        self.bar = iface.addToolBar(TITLE)
        self.bar.setObjectName(TITLE)
        self.bar.addWidget(button)
        iface.pluginMenu().addMenu(self.menu)

    def remove(self) -> None:
        if self.revision and self.is_revising:
            self.revision.task.cancel()
            self.revision.task.waitForFinished(0)
        self.iface.mapCanvas().unsetMapTool(self.crossing_tool)
        self.iface.pluginMenu().removeAction(self.menu.menuAction())
        self.bar.deleteLater()

    @pyqtSlot(object)
    def show_result(self, result: Result) -> None:
        # The next selection must not be made in a layer that is switched off.
        active = self.iface.activeLayer()
        table = active.customProperty(results.TABLE) if active is not None else None
        for node in results.load(result, QgsProject.instance()).findLayers():
            if node.layer().customProperty(results.TABLE) == table:
                self.iface.setActiveLayer(node.layer())
        self.summary = "\n".join(result.summary)
        if result.is_valid and not self.is_revising:
            self._say(self.summary, Level.Success)

    def _add(self, label: str, action: Callable[[], object]) -> None:
        self.menu.addAction(label).triggered.connect(lambda: self._attempt(action))

    def _attempt(self, action: Callable[[], object]) -> None:
        try:
            action()
        except QgsProcessingException as refusal:
            self._say(str(refusal), Level.Warning)

    def _say(self, text: str, level: Qgis.MessageLevel) -> None:
        messages.say(self.iface.messageBar(), text, level)

    def _design(self) -> QgsVectorLayer:
        """The cables of the topmost design that is switched on."""
        for layer in QgsProject.instance().layerTreeRoot().checkedLayers():
            if layer.isValid() and SavedDesign.of(layer).scenario and "sites" in layer.fields().names():
                return layer
        raise QgsProcessingException("No design is shown. Design a network, or switch on the cables of one.")

    def _selected(self, what: str) -> QgsProcessingFeatureSourceDefinition:
        layer = self.iface.activeLayer()
        if not (isinstance(layer, QgsVectorLayer) and layer.geometryType() == SHAPES[what]):
            raise QgsProcessingException(f"Click the layer of the {what} in the Layers panel, and select some of them.")
        if not layer.selectedFeatureCount():
            raise QgsProcessingException(f"No {what} are selected in the layer {layer.name()}.")
        if what == "streets" and "sites" in layer.fields().names() and SavedDesign.of(layer).scenario:
            raise QgsProcessingException("A cable runs along many streets. Select in your streets, or in ducts.")
        return QgsProcessingFeatureSourceDefinition(layer.id(), selectedFeaturesOnly=True)

    def _put(self) -> None:
        towers, design = self._selected("towers"), self._design()
        numbers = design.uniqueValues(design.fields().lookupField("loop"))
        loops = [f"L{number}" for number in sorted(number for number in numbers if number)]
        any_loop = "Any loop, but not a chain"
        choice, is_chosen = QInputDialog.getItem(
            self.iface.mainWindow(), TITLE, "Serve the selected towers from:", [*loops, any_loop], editable=False
        )
        if is_chosen and choice == any_loop:
            self._revise(ON_LOOP=towers)
        elif is_chosen:
            self._revise(PUT=towers, PUT_LOOP=choice)

    def _draw_crossing(self) -> None:
        self._design()
        self.iface.mapCanvas().setMapTool(self.crossing_tool)
        self._say("Click on one street, and then on the other. A right click starts again.", Level.Info)

    def _add_crossing(self, line: QgsGeometry) -> None:
        price, is_given = QInputDialog.getDouble(
            self.iface.mainWindow(), TITLE, "The price of the whole crossing:", 0, 0, MAX_PRICE, 0
        )
        if is_given:
            layer = QgsVectorLayer("LineString?crs=EPSG:4326", "crossing", "memory")
            layer.setCrs(self.iface.mapCanvas().mapSettings().destinationCrs())
            feature = QgsFeature()
            feature.setGeometry(line)
            layer.dataProvider().addFeature(feature)
            self.iface.actionPan().trigger()
            self._revise(CROSSING=layer, CROSSING_PRICE=price)

    def _take_back(self) -> None:
        file = SavedDesign.of(self._design()).scenario
        in_force = words.in_force(scenario.read(file)) if file else []
        if not in_force:
            raise QgsProcessingException("The design that is shown has no reviewer's words.")
        chosen = choose_words(self.iface.mapCanvas(), in_force)
        if chosen:
            self._revise(TAKE_BACK="\n".join(chosen))

    def _open_page(self) -> None:
        shown = [group for group in results.groups(QgsProject.instance()) if group.isVisible()]
        if not shown:
            raise QgsProcessingException("No result is shown. Switch on its group in the Layers panel.")
        QDesktopServices.openUrl(QUrl.fromLocalFile(shown[0].customProperty(results.PAGE)))

    def _revise(self, **parameters: Any) -> None:
        # Two at once would start from the same design, and each lack the other's words.
        if self.is_revising:
            raise QgsProcessingException("A revision is running. Wait for it, or cancel it in the status bar.")
        self.revision = RevisionTask({"DESIGN": self._design(), **parameters})
        # Queued, so that the outcome lies on top of QGIS's own "Task complete".
        self.revision.task.executed.connect(self._finish, Qt.ConnectionType.QueuedConnection)
        self.is_revising, self.summary = True, ""
        messages.clear(self.iface.messageBar())
        self._say("Revising the design. Cancelling it in the status bar keeps the best so far.", Level.Info)
        QgsApplication.taskManager().addTask(self.revision.task)

    @pyqtSlot()
    def _finish(self) -> None:
        assert self.revision
        self.is_revising = False
        messages.clear(self.iface.messageBar())
        remarks = self.revision.remarks
        if remarks.warnings:
            self._say("\n".join(remarks.warnings), Level.Warning)
        if remarks.errors:
            self._say("\n".join(remarks.errors), Level.Critical)
        elif self.summary:
            self._say(self.summary, Level.Success)
