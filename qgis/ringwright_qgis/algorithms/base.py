"""What every algorithm tells Processing."""

from __future__ import annotations

import inspect
from typing import Any

from qgis.core import (
    QgsProcessingAlgorithm,
    QgsProcessingContext,
    QgsProcessingFeedback,
    QgsProcessingOutputDefinition,
    QgsProcessingParameterDefinition,
)
from qgis.PyQt.QtGui import QIcon

from .. import command
from ..icon import icon
from ..saved import SavedDesign
from .run import Run


class Algorithm(QgsProcessingAlgorithm):
    """A subclass's name is its id, and its docstring is the help beside its dialog."""

    title: str

    def inputs(self) -> list[QgsProcessingParameterDefinition]:
        raise NotImplementedError

    def outputs(self) -> list[QgsProcessingOutputDefinition]:
        raise NotImplementedError

    def perform(self, run: Run) -> dict[str, Any]:
        raise NotImplementedError

    def name(self) -> str:
        return type(self).__name__.lower()

    def displayName(self) -> str:
        return self.title

    def shortHelpString(self) -> str:
        # QGIS makes a paragraph of each line.
        paragraphs = inspect.cleandoc(self.__doc__ or "").split("\n\n")
        return "\n".join(paragraph.replace("\n", " ") for paragraph in paragraphs)

    def tags(self) -> list[str]:
        return ["ringwright", "fibre", "fiber", "telecom"]

    def icon(self) -> QIcon:
        return icon()

    def createInstance(self) -> Algorithm:
        return type(self)()

    def initAlgorithm(self, configuration: dict[str, Any] | None = None) -> None:
        for parameter in self.inputs():
            self.addParameter(parameter)
        for output in self.outputs():
            self.addOutput(output)

    def prepareAlgorithm(
        self, parameters: dict[str, Any], context: QgsProcessingContext, feedback: QgsProcessingFeedback
    ) -> bool:
        # This runs in the layers' own thread, and the rest does not.
        names = [parameter.name() for parameter in self.parameterDefinitions() if parameter.type() == "vector"]
        layers = {name: self.parameterAsVectorLayer(parameters, name, context) for name in names}
        self.designs = {name: SavedDesign.of(layer) for name, layer in layers.items() if layer is not None}
        return True

    def processAlgorithm(
        self, parameters: dict[str, Any], context: QgsProcessingContext, feedback: QgsProcessingFeedback
    ) -> dict[str, Any]:
        return self.perform(Run(self, parameters, context, feedback, command.find(), self.designs))
