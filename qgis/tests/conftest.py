"""QGIS without a screen, with the plugin's provider and a profile of its own. The command comes from the path."""

import os
import shutil
import sys
import tempfile
from pathlib import Path

import pytest
from qgis.core import QgsApplication, QgsProject

os.environ["QT_QPA_PLATFORM"] = "offscreen"
PROFILE = tempfile.TemporaryDirectory()
os.environ["QGIS_CUSTOM_CONFIG_PATH"] = os.environ["XDG_CONFIG_HOME"] = os.environ["XDG_RUNTIME_DIR"] = PROFILE.name
# Processing can only be imported once there is an application, and the tests import it as they are collected.
APPLICATION = QgsApplication([], True)
APPLICATION.initQgis()
sys.path += [str(Path(__file__).parent.parent), str(Path(QgsApplication.pkgDataPath(), "python", "plugins"))]


@pytest.fixture(scope="session", autouse=True)
def plugin():
    from ringwright_qgis import classFactory

    assert shutil.which("ringwright"), "put the command on the path"
    plugin = classFactory(None)
    plugin.initProcessing()
    yield plugin
    plugin.unload()
    APPLICATION.exitQgis()


@pytest.fixture(autouse=True)
def project(plugin):
    yield QgsProject.instance()
    QgsProject.instance().clear()


@pytest.fixture(scope="session")
def designed(plugin, tmp_path_factory):
    from driving import blocks, design

    return Path(design(tmp_path_factory.mktemp("designed") / "first", STREETS=blocks()).GEOPACKAGE)


@pytest.fixture
def first(designed, tmp_path):
    """The GeoPackage of a design of the town, in a folder that has been moved since."""
    return shutil.copytree(designed.parent, tmp_path / "first") / designed.name
