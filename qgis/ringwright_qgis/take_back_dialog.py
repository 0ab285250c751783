"""Choosing which of a reviewer's words to take back."""

from __future__ import annotations

import re

from qgis.core import QgsGeometry, QgsPointXY
from qgis.gui import QgsMapCanvas
from qgis.PyQt.QtWidgets import QDialog, QDialogButtonBox, QLabel, QListWidget, QVBoxLayout

from .features import WGS_84


def _flash(canvas: QgsMapCanvas, word: str) -> None:
    """Shows where it is, since nobody knows a street by its degrees."""
    places = re.findall(r"(-?\d+\.\d+),(-?\d+\.\d+)", word)
    canvas.flashGeometries([QgsGeometry.fromPointXY(QgsPointXY(*map(float, place))) for place in places], WGS_84)


def choose_words(canvas: QgsMapCanvas, words: list[str]) -> list[str]:
    """Empty if the dialog is cancelled."""
    dialog = QDialog(canvas)
    dialog.setWindowTitle("Take Back")
    choices = QListWidget()
    choices.setSelectionMode(QListWidget.SelectionMode.ExtendedSelection)
    choices.addItems(words)
    choices.currentTextChanged.connect(lambda word: _flash(canvas, word))
    buttons = QDialogButtonBox(QDialogButtonBox.StandardButton.Ok | QDialogButtonBox.StandardButton.Cancel)
    buttons.accepted.connect(dialog.accept)
    buttons.rejected.connect(dialog.reject)
    layout = QVBoxLayout(dialog)
    for widget in (QLabel("Select what no longer holds. A street flashes on the map."), choices, buttons):
        layout.addWidget(widget)
    chosen = [item.text() for item in choices.selectedItems()] if dialog.exec() else []
    dialog.deleteLater()
    return chosen
