"""A result as a group of layers in the project."""

from __future__ import annotations

from dataclasses import dataclass
from pathlib import Path

from qgis.core import QgsLayerTreeGroup, QgsProject, QgsProviderRegistry, QgsVectorLayer

# From the top of the legend down. Any other layer of a result comes last.
ORDER = ["digs", "joints", "crossings", "sites", "fixes", "cables", "ducts"]
# The property that marks a group as a result, and holds the path of its page.
PAGE = "ringwright/page"
# The property of a result's layer that says which it is, such as `sites`, whatever it is renamed to.
TABLE = "ringwright/table"


@dataclass(frozen=True)
class Result:
    geopackage: Path
    page: Path
    summary: list[str]
    is_valid: bool = True


def groups(project: QgsProject) -> list[QgsLayerTreeGroup]:
    """Those of results, from the top down."""
    return [group for group in project.layerTreeRoot().findGroups(True) if group.customProperty(PAGE)]


def load(result: Result, project: QgsProject) -> QgsLayerTreeGroup:
    """Earlier results are switched off, since two networks on the same streets cannot be told apart."""
    for earlier in groups(project):
        if earlier.customProperty(PAGE) == str(result.page):
            # Its file has just been replaced. Unsaved edits are the planner's to keep or drop.
            layers = [node.layer() for node in earlier.findLayers() if node.layer()]
            replaced = [layer for layer in layers if layer.source().startswith(f"{result.geopackage}|")]
            project.removeMapLayers([layer.id() for layer in replaced if not layer.isModified()])
            if not earlier.children():
                earlier.parent().removeChildNode(earlier)
                continue
        earlier.setItemVisibilityChecked(False)
        earlier.setExpanded(False)

    folder = result.geopackage.parent.name
    title = f"{result.geopackage.stem} ({folder})"
    group = project.layerTreeRoot().insertGroup(0, title if result.is_valid else f"{title}, NOT VALID")
    group.setCustomProperty(PAGE, str(result.page))
    tables = QgsProviderRegistry.instance().providerMetadata("ogr").querySublayers(str(result.geopackage))
    tables.sort(key=lambda table: ORDER.index(table.name()) if table.name() in ORDER else len(ORDER))
    for table in tables:
        # The styles are in the GeoPackage, and come with each layer.
        layer = QgsVectorLayer(table.uri(), table.name(), "ogr")
        if layer.isSpatial():
            # Dialogs list layers without their groups.
            layer.setName(f"{table.name()} ({folder})")
            layer.setCustomProperty(TABLE, table.name())
            project.addMapLayer(layer, False)
            group.addLayer(layer).setExpanded(False)
    return group
