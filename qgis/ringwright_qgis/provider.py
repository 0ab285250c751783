"""The algorithms in the Processing Toolbox, and their setting."""

from processing.core.ProcessingConfig import ProcessingConfig, Setting
from qgis.core import QgsProcessingProvider
from qgis.PyQt.QtCore import pyqtSignal
from qgis.PyQt.QtGui import QIcon

from .algorithms.audit import Audit
from .algorithms.check import Check
from .algorithms.compare import Compare
from .algorithms.design import Design
from .algorithms.revise import Revise
from .command import SETTING
from .icon import icon


class Provider(QgsProcessingProvider):
    # Takes a Result to the main thread. Processing's own way loads nothing after a cancel, and no groups in QGIS 3.22.
    saved = pyqtSignal(object)

    def id(self) -> str:
        return "ringwright"

    def name(self) -> str:
        return "Ringwright"

    def icon(self) -> QIcon:
        return icon()

    def load(self) -> bool:
        ProcessingConfig.settingIcons[self.name()] = icon()
        label = "The ringwright command (blank to find it on the path)"
        ProcessingConfig.addSetting(Setting(self.name(), SETTING, label, "", valuetype=Setting.FILE))
        ProcessingConfig.readSettings()
        self.refreshAlgorithms()
        return True

    def unload(self) -> None:
        ProcessingConfig.removeSetting(SETTING)

    def loadAlgorithms(self) -> None:
        for algorithm in (Design, Revise, Check, Audit, Compare):
            self.addAlgorithm(algorithm())
