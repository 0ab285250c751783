"""A revision that runs in the background, with no dialog."""

from __future__ import annotations

from typing import Any

from qgis.core import (
    QgsApplication,
    QgsProcessingAlgRunnerTask,
    QgsProcessingContext,
    QgsProcessingFeedback,
    QgsProject,
)


class Remarks(QgsProcessingFeedback):
    """Keeps what a dialog's log would show in colour."""

    def __init__(self) -> None:
        super().__init__()
        self.warnings: list[str] = []
        self.errors: list[str] = []

    def pushWarning(self, warning: str) -> None:
        self.warnings.append(warning)

    def reportError(self, error: str, fatalError: bool = False) -> None:
        self.errors.append(error)


class RevisionTask:
    """Keep it until its task has ended: the task owns neither its context, nor its feedback, nor a scratch layer."""

    def __init__(self, parameters: dict[str, Any]) -> None:
        self.parameters = parameters
        self.remarks = Remarks()
        self.context = QgsProcessingContext()
        self.context.setProject(QgsProject.instance())
        algorithm = QgsApplication.processingRegistry().algorithmById("ringwright:revise")
        self.task = QgsProcessingAlgRunnerTask(algorithm, parameters, self.context, self.remarks)
