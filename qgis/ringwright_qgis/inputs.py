"""The folder in which a run's inputs are kept."""

from __future__ import annotations

import hashlib
import tempfile
from pathlib import Path
from typing import Iterable

from qgis.core import (
    QgsFeature,
    QgsFields,
    QgsProcessingContext,
    QgsProcessingException,
    QgsProcessingFeatureSource,
    QgsVectorFileWriter,
    QgsWkbTypes,
)

from .features import WGS_84, in_degrees
from .scenario import Scenario, text_of


class Inputs:
    """Each file is named by its content, so a second run in a folder changes nothing that the first one read."""

    def __init__(self, folder: Path, context: QgsProcessingContext) -> None:
        self.folder = folder
        self.context = context

    def add_scenario(self, scenario: Scenario) -> Path:
        return self._add("asked", "toml", text_of(scenario).encode())

    def add_layer(self, name: str, source: QgsProcessingFeatureSource) -> Path:
        return self.add_features(name, source.fields(), in_degrees(source, self.context))

    def add_features(self, name: str, fields: QgsFields, features: Iterable[QgsFeature]) -> Path:
        """As GeoJSON, which keeps any field's name and has the same bytes for the same features."""
        options = QgsVectorFileWriter.SaveVectorOptions()
        options.driverName, options.layerName, options.fileEncoding = "GeoJSON", name, "UTF-8"
        # A tenth of a millimetre.
        options.layerOptions = ["COORDINATE_PRECISION=9"]
        with tempfile.TemporaryDirectory() as scratch:
            file = Path(scratch, "layer.geojson")
            writer = QgsVectorFileWriter.create(
                str(file), fields, QgsWkbTypes.Type.Unknown, WGS_84, self.context.transformContext(), options
            )
            try:
                if not all(writer.addFeature(feature) for feature in features):
                    raise QgsProcessingException(f"The {name} could not be exported: {writer.errorMessage()}")
            finally:
                # Only this closes the file.
                del writer
            return self._add(name, "geojson", file.read_bytes())

    def _add(self, name: str, ending: str, content: bytes) -> Path:
        file = self.folder / f"{name}-{hashlib.sha256(content).hexdigest()[:8]}.{ending}"
        try:
            self.folder.mkdir(parents=True, exist_ok=True)
            file.write_bytes(content)
        except OSError as cause:
            raise QgsProcessingException(f"{file} cannot be written: {cause.strerror}") from cause
        return file
