"""The plugin's icon."""

from pathlib import Path

from qgis.PyQt.QtGui import QIcon


def icon() -> QIcon:
    return QIcon(str(Path(__file__).with_name("icon.svg")))
