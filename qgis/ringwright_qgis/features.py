"""The features of any layer, in longitude and latitude."""

from __future__ import annotations

from typing import Iterator

from qgis.core import (
    QgsCoordinateReferenceSystem,
    QgsCoordinateTransform,
    QgsCsException,
    QgsFeature,
    QgsFeatureRequest,
    QgsFields,
    QgsProcessingContext,
    QgsProcessingException,
    QgsProcessingFeatureSource,
)

WGS_84 = QgsCoordinateReferenceSystem("EPSG:4326")


def in_degrees(source: QgsProcessingFeatureSource, context: QgsProcessingContext) -> Iterator[QgsFeature]:
    """QGIS transforms them, since it has the datum grids and the project's choice among them."""
    name, crs = source.sourceName(), source.sourceCrs()
    if not crs.isValid():
        raise QgsProcessingException(f"The layer {name} has no coordinate system. Set one with Layer > Set CRS.")
    transform = QgsCoordinateTransform(crs, WGS_84, context.transformContext())
    # The command has its own rules for a line of no length, or an outline that touches itself.
    unchecked = QgsProcessingFeatureSource.Flag.FlagSkipGeometryValidityChecks
    for feature in source.getFeatures(QgsFeatureRequest(), unchecked):
        geometry = feature.geometry()
        # Arcs become lines first, since they are no arcs in another system.
        geometry.convertToStraightSegment()
        try:
            geometry.transform(transform)
        except QgsCsException as cause:
            raise QgsProcessingException(
                f"Feature {feature.id()} of {name} lies outside {crs.userFriendlyIdentifier()}. Check the layer's CRS."
            ) from cause
        feature.setGeometry(geometry)
        yield feature


def with_fields(feature: QgsFeature, fields: QgsFields) -> QgsFeature:
    """A copy that has these fields, blank where the feature has none of the name."""
    copy, own = QgsFeature(fields), feature.fields().names()
    copy.setGeometry(feature.geometry())
    copy.setAttributes([feature[name] if name in own else None for name in fields.names()])
    return copy
