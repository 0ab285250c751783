"""What a result's own styles lack: all of an audit's, and the names by which a reviewer calls the loops."""

from qgis.core import (
    QgsPalLayerSettings,
    QgsRuleBasedRenderer,
    QgsSymbol,
    QgsTextFormat,
    QgsVectorLayer,
    QgsVectorLayerSimpleLabeling,
    QgsWkbTypes,
)
from qgis.PyQt.QtGui import QColor

# For each layer of an audit, its legend: a label, a filter, a colour, and a width or size in millimetres.
RULES = {
    "cables": [
        ("No dig loses a tower", "worst_dig = 0", "#1f6fb2", 0.6),
        ("A dig loses up to 5 towers", "worst_dig > 0 AND worst_dig <= 5", "#e69f00", 0.6),
        ("A dig loses more", "worst_dig > 5", "#c1272d", 1.0),
        ("No way to a hub", "worst_dig IS NULL", "#999999", 0.6),
    ],
    "fixes": [("New stretch", "", "#009e73", 1.4)],
    "sites": [
        ("Hub", "status = 'hub'", "#1f6fb2", 4.0),
        ("Tower", "status = 'served'", "#222222", 1.6),
        ("Not reached", "status NOT IN ('hub', 'served')", "#cc33cc", 3.0),
    ],
    "digs": [("The worst digs", "towers_cut = {most}", "#c1272d", 3.5)],
}


def label_loops(cables: QgsVectorLayer) -> None:
    text = QgsTextFormat()
    text.buffer().setEnabled(True)
    labels = QgsPalLayerSettings()
    labels.fieldName, labels.isExpression = "if(kind = 'loop', 'L' || loop, NULL)", True
    labels.placement = QgsPalLayerSettings.Placement.Line
    labels.setFormat(text)
    cables.setLabeling(QgsVectorLayerSimpleLabeling(labels))
    cables.setLabelsEnabled(True)


def style_audit(layer: QgsVectorLayer) -> None:
    if layer.name() not in RULES:
        return
    most = layer.maximumValue(layer.fields().lookupField("towers_cut")) or 0
    root = QgsRuleBasedRenderer.Rule(None)
    for label, expression, colour, millimetres in RULES[layer.name()]:
        symbol = QgsSymbol.defaultSymbol(layer.geometryType())
        symbol.setColor(QColor(colour))
        if layer.geometryType() == QgsWkbTypes.GeometryType.PointGeometry:
            symbol.setSize(millimetres)
        else:
            symbol.setWidth(millimetres)
        root.appendChild(QgsRuleBasedRenderer.Rule(symbol, filterExp=expression.format(most=most), label=label))
    layer.setRenderer(QgsRuleBasedRenderer(root))
