"""The design that a layer belongs to."""

from __future__ import annotations

import re
from dataclasses import dataclass
from pathlib import Path

from qgis.core import QgsMapLayer, QgsProviderRegistry, QgsVectorLayer


@dataclass(frozen=True)
class SavedDesign:
    # The GeoPackage or GeoJSON that the layer is read from, if it is.
    file: Path | None
    # The one that its run left beside that file.
    scenario: Path | None
    has_unsaved_cables: bool

    @staticmethod
    def of(layer: QgsMapLayer) -> SavedDesign:
        """Call this in the layer's own thread."""
        if layer.providerType() != "ogr":
            return SavedDesign(None, None, False)
        file = Path(QgsProviderRegistry.instance().decodeUri("ogr", layer.source())["path"]).absolute()
        if file.suffix.lower() not in (".gpkg", ".geojson"):
            return SavedDesign(None, None, False)
        # A result that would be named like an input is NAME.design.ENDING.
        names = [file.stem, re.sub(r"\.design$", "", file.stem)]
        scenarios = (file.with_name(f"{name}.scenario.toml") for name in names)
        scenario = next((scenario for scenario in scenarios if scenario.is_file()), None)
        return SavedDesign(file, scenario, layer.isModified() and "sites" in layer.fields().names())

    def sites(self) -> QgsVectorLayer:
        assert self.file
        part = "layername=sites" if self.file.suffix.lower() == ".gpkg" else "geometrytype=Point"
        return QgsVectorLayer(f"{self.file}|{part}", "sites", "ogr")
