"""What the tests share: layers as a planner has them, and runs as Processing makes them."""

import json
import subprocess
from itertools import pairwise
from pathlib import Path
from types import SimpleNamespace

import tomllib
from qgis.core import (
    QgsApplication,
    QgsFeature,
    QgsFeatureRequest,
    QgsGeometry,
    QgsProcessingContext,
    QgsProcessingFeatureSourceDefinition,
    QgsProcessingFeedback,
    QgsProject,
    QgsVectorLayer,
)
from qgis.PyQt.QtCore import QEventLoop

ROOT = Path(__file__).resolve().parents[2]
TOWN = ROOT / "examples" / "town"
# Work in place of a time, so that a slow machine gets the same design.
QUICK = "--iterations 50 --threads 1"


class Log(QgsProcessingFeedback):
    def __init__(self):
        super().__init__()
        self.lines, self.warnings, self.errors = [], [], []

    def pushInfo(self, line):
        self.lines.append(line)

    def pushWarning(self, line):
        self.warnings.append(line)

    def reportError(self, line, fatalError=False):
        self.errors.append(line)


def algorithm(name):
    return QgsApplication.processingRegistry().algorithmById(f"ringwright:{name}")


def new_context():
    context = QgsProcessingContext()
    context.setProject(QgsProject.instance())
    return context


def attempt(name, **parameters):
    log, context = Log(), new_context()
    is_complete, fault = algorithm(name).checkParameterValues(parameters, context)
    assert is_complete, fault
    outputs, is_done = algorithm(name).run(parameters, context, log)
    return SimpleNamespace(is_done=is_done, log=log, **outputs)


def run(name, **parameters):
    outcome = attempt(name, **parameters)
    assert outcome.is_done, outcome.log.errors
    return outcome


def refusal(name, **parameters):
    outcome = attempt(name, **parameters)
    assert not outcome.is_done
    (error,) = outcome.log.errors
    assert "Traceback" not in error
    return error


def design(folder, **parameters):
    usual = {"SITES": sites(), "STREETS": streets(), "OPTIONS": QUICK, "OUTPUT": str(folder)}
    return run("design", **usual | parameters)


def revise(geopackage, **parameters):
    outcome = run("revise", **{"DESIGN": table(geopackage, "cables"), "OPTIONS": QUICK} | parameters)
    assert outcome.VALID, outcome.log.errors
    return Path(outcome.GEOPACKAGE)


def wait_for(signal):
    loop = QEventLoop()
    signal.connect(loop.quit)
    loop.exec()


def added(layer):
    assert layer.isValid()
    return QgsProject.instance().addMapLayer(layer)


def sites():
    uri = f"{(TOWN / 'town.csv').as_uri()}?xField=lon&yField=lat&crs=EPSG:4326"
    return added(QgsVectorLayer(uri, "town", "delimitedtext"))


def streets():
    return added(QgsVectorLayer(str(TOWN / "streets.geojson"), "streets"))


def blocks():
    """The streets with a feature from each corner to the next, so that forbidding one leaves a way round."""
    lines = [(street.geometry().asPolyline(), street["duct"]) for street in streets().getFeatures()]
    pieces = [(QgsGeometry.fromPolylineXY(ends).asWkt(), duct) for line, duct in lines for ends in pairwise(line)]
    return scratch("LineString?crs=EPSG:4326&field=duct:string", pieces, "blocks")


def table(geopackage, name):
    return added(QgsVectorLayer(f"{geopackage}|layername={name}", name))


def scratch(uri, rows, name="scratch"):
    """A layer in memory. Each row is well-known text, and then its attributes."""
    layer = QgsVectorLayer(uri, name, "memory")
    for wkt, *attributes in rows:
        feature = QgsFeature(layer.fields())
        feature.setGeometry(QgsGeometry.fromWkt(wkt))
        feature.setAttributes(attributes)
        assert layer.dataProvider().addFeature(feature)
    return added(layer)


def selected(layer, expression):
    layer.selectByExpression(expression)
    assert layer.selectedFeatureCount()
    return QgsProcessingFeatureSourceDefinition(layer.id(), selectedFeaturesOnly=True)


def rows(geopackage, name, key):
    return {feature[key]: feature for feature in QgsVectorLayer(f"{geopackage}|layername={name}").getFeatures()}


def scenario_of(geopackage):
    return tomllib.loads(Path(geopackage).with_suffix(".scenario.toml").read_text())


def command(*arguments):
    return json.loads(subprocess.run(["ringwright", "--json", *arguments], capture_output=True, check=False).stdout)


def share_dug(geopackage, street):
    """How much of a street has trench in it, from 0 to 1."""
    line = street.geometry()
    near = QgsFeatureRequest(line.boundingBox().buffered(1e-5))
    ducts = QgsVectorLayer(f"{geopackage}|layername=ducts").getFeatures(near)
    strip = QgsGeometry.unaryUnion([duct.geometry().buffer(1e-6, 2) for duct in ducts if duct["kind"] == "duct"])
    return 0 if strip.isEmpty() else round(line.intersection(strip).length() / line.length(), 1)


def dug(geopackage, layer):
    """The streets that have new trench all along."""
    return (street for street in layer.getFeatures("duct = 'no'") if share_dug(geopackage, street) == 1)
