"""One run of an algorithm: what was filled in, and the way to the command."""

from __future__ import annotations

import re
import shlex
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from qgis.core import (
    NULL,
    QgsFeature,
    QgsFields,
    QgsProcessingAlgorithm,
    QgsProcessingContext,
    QgsProcessingException,
    QgsProcessingFeatureSource,
    QgsProcessingFeedback,
    QgsProcessingUtils,
)

from .. import command
from ..features import in_degrees, with_fields
from ..inputs import Inputs
from ..results import Result
from ..saved import SavedDesign
from ..scenario import Scenario
from .parameters import KEYS

# The keys that say how to read an input's file, and do not hold for a layer that takes its place.
OF_A_FILE = {
    "sites": ["sites_layer", "lon_column", "lat_column", "example"],
    "hub_file": ["hub_layer"],
    "streets": ["streets_layer"],
    "ducts": ["ducts_layer"],
}


@dataclass
class Run:
    algorithm: QgsProcessingAlgorithm
    parameters: dict[str, Any]
    context: QgsProcessingContext
    feedback: QgsProcessingFeedback
    program: str
    designs: dict[str, SavedDesign]

    def has(self, name: str) -> bool:
        return self.parameters.get(name) not in (None, NULL, "")

    def text(self, name: str) -> str:
        return str(self.algorithm.parameterAsString(self.parameters, name, self.context))

    def number(self, name: str) -> float:
        return float(self.algorithm.parameterAsDouble(self.parameters, name, self.context))

    def is_on(self, name: str) -> bool:
        return bool(self.algorithm.parameterAsBoolean(self.parameters, name, self.context))

    def destination(self, name: str) -> Path:
        return Path(self.algorithm.parameterAsFileOutput(self.parameters, name, self.context)).absolute()

    def source(self, name: str) -> QgsProcessingFeatureSource:
        source = self.algorithm.parameterAsSource(self.parameters, name, self.context)
        if source is None:
            raise QgsProcessingException(self.algorithm.invalidSourceError(self.parameters, name))
        return source

    def features(self, name: str) -> list[QgsFeature]:
        features = list(in_degrees(self.source(name), self.context))
        if not features:
            label = self.algorithm.parameterDefinition(name).description()
            raise QgsProcessingException(f"{label}: the layer has no features, or none is selected.")
        return features

    def name(self) -> str:
        """Of the result's files. A layer's name may have signs that a file's may not."""
        given = self.text("NAME") or self.source("SITES").sourceName()
        return re.sub(r'[\x00-\x1f<>:"/\\|?*]', "_", given).strip(". ") or "sites"

    def inputs_beside(self, folder: Path, name: str) -> Inputs:
        if Path(QgsProcessingUtils.tempFolder()) in folder.parents:
            self.feedback.pushWarning("The result is in a temporary folder, which QGIS deletes when it closes.")
        return Inputs(folder / f"{name}.inputs", self.context)

    def temporary_inputs(self) -> Inputs:
        return Inputs(Path(QgsProcessingUtils.generateTempFilename("inputs")), self.context)

    def design(self, name: str, inputs: Inputs) -> Path:
        """Its own file if it can be, which has all of the design whatever the layer shows."""
        saved = self.designs[name]
        if not saved.file:
            return inputs.add_layer(name.lower(), self.source(name))
        if not saved.has_unsaved_cables:
            return saved.file
        # A comparison reads nothing but the designs, so the cables need their sites with them.
        sites = saved.sites()
        sources = [self.source(name), QgsProcessingFeatureSource(sites, self.context)]
        fields = QgsFields()
        for source in sources:
            fields.extend(source.fields())
        features = (feature for source in sources for feature in in_degrees(source, self.context))
        return inputs.add_features(name.lower(), fields, (with_fields(feature, fields) for feature in features))

    def earlier_scenario(self) -> Path:
        file = Path(self.text("SCENARIO")).absolute() if self.has("SCENARIO") else self.designs["DESIGN"].scenario
        if not file:
            raise QgsProcessingException(
                "No NAME.scenario.toml lies beside this layer's file. Choose the cables of a design, or give its "
                "scenario under the advanced parameters. To judge lines that Ringwright did not design, audit them."
            )
        return file

    def scenario(self, inputs: Inputs, earlier: Scenario | None = None) -> Scenario:
        """The keys that were filled in, laid over any earlier ones."""
        keys = dict(earlier or {})
        for parameter in self.algorithm.parameterDefinitions():
            name, key = parameter.name(), parameter.name().lower()
            if name in KEYS and self.has(name):
                for stale in OF_A_FILE.get(key, []):
                    keys.pop(stale, None)
                keys[key] = self._value(name, parameter.type(), inputs)
        # A switch that is off is no setting at all.
        return {key: value for key, value in keys.items() if value is not False}

    def _value(self, name: str, kind: str, inputs: Inputs) -> object:
        if kind == "source":
            self.feedback.setProgressText(f"Exporting {self.source(name).sourceName()}")
            return inputs.add_layer(name.lower(), self.source(name))
        if kind == "vector":
            return self.design(name, inputs)
        if kind == "file":
            return Path(self.text(name)).absolute()
        if kind == "boolean":
            return self.is_on(name)
        if kind == "number":
            return int(self.number(name))
        return self.text(name)

    def command(self, *arguments: str | Path, seconds: float = 0) -> dict[str, Any]:
        if self.feedback.isCanceled():
            raise QgsProcessingException(command.CANCELLED)
        words = [*map(str, arguments), *self._options()]
        self.feedback.setProgressText("Running Ringwright")
        self.feedback.pushCommandInfo(shlex.join([self.program, *words]))
        return command.run(self.program, words, self.feedback, seconds)

    def _options(self) -> list[str]:
        if not self.has("OPTIONS"):
            return []
        # Only quotes are special: a backslash is part of a path on Windows, and # of an id.
        words = shlex.shlex(self.text("OPTIONS"), posix=True)
        words.whitespace_split, words.escape, words.commenters = True, "", ""
        try:
            return list(words)
        except ValueError as cause:
            raise QgsProcessingException("A quote in the further options is not closed.") from cause

    def say(self, lines: list[str]) -> None:
        for line in lines:
            self.feedback.pushInfo(line)

    def show(self, result: Result) -> None:
        if self.is_on("LOAD"):
            self.algorithm.provider().saved.emit(result)
