"""Finding the command, and the packed plugin as `qgis_process` runs it."""

import configparser
import json
import os
import shutil
import subprocess
import sys

import pytest
import tomllib
from driving import QUICK, ROOT, TOWN, command, design, refusal, sites, streets
from processing.core.ProcessingConfig import ProcessingConfig

from ringwright_qgis.command import SETTING


@pytest.fixture
def program(monkeypatch, tmp_path):
    """Where the command is, once it can no longer be found."""
    found = shutil.which("ringwright")
    monkeypatch.setenv("PATH", str(tmp_path))
    monkeypatch.setenv("HOME", str(tmp_path))
    yield found
    ProcessingConfig.setSettingValue(SETTING, "")


def test_a_missing_command_is_explained(program, tmp_path):
    error = refusal("design", SITES=sites(), OUTPUT=str(tmp_path / "out"))
    assert "cargo install" in error and "Providers > Ringwright" in error
    assert not (tmp_path / "out").exists()


def test_the_setting_names_the_command(program, tmp_path):
    ProcessingConfig.setSettingValue(SETTING, program)
    assert design(tmp_path / "out").VALID
    ProcessingConfig.setSettingValue(SETTING, str(TOWN / "town.csv"))
    assert "town.csv is no program" in refusal("design", SITES=sites(), OUTPUT=str(tmp_path))


def test_it_is_found_where_cargo_installs_it(program, tmp_path):
    (tmp_path / ".cargo" / "bin").mkdir(parents=True)
    (tmp_path / ".cargo" / "bin" / "ringwright").symlink_to(program)
    assert design(tmp_path / "out").VALID


def test_a_command_that_dies_is_reported(program, tmp_path):
    ProcessingConfig.setSettingValue(SETTING, "/bin/false")
    assert "ended with status 1" in refusal("design", SITES=sites(), STREETS=streets(), OUTPUT=str(tmp_path))


def test_the_packed_plugin_runs_in_qgis_process(tmp_path):
    subprocess.run([sys.executable, ROOT / "qgis" / "pack.py", tmp_path / "plugin.zip"], check=True)
    shutil.unpack_archive(tmp_path / "plugin.zip", tmp_path / "plugins")
    metadata = configparser.ConfigParser()
    metadata.read(tmp_path / "plugins" / "ringwright_qgis" / "metadata.txt")
    workspace = tomllib.loads((ROOT / "Cargo.toml").read_text())["workspace"]
    assert metadata["general"]["version"] == workspace["package"]["version"]

    def qgis_process(*arguments):
        # QGIS takes the first Python on the path for its own.
        path = os.pathsep.join([os.path.dirname(shutil.which("ringwright")), "/usr/bin"])
        settings = os.environ | {"QGIS_PLUGINPATH": str(tmp_path / "plugins"), "PATH": path}
        return subprocess.run(["qgis_process.bin", *arguments], env=settings, stdout=subprocess.PIPE, check=True).stdout

    qgis_process("plugins", "enable", "ringwright_qgis")
    given = {
        "SITES": sites().source(),
        "STREETS": TOWN / "streets.geojson",
        "OPTIONS": QUICK,
        "OUTPUT": tmp_path / "out",
    }
    given["SITES"] = f"delimitedtext://{given['SITES']}"
    report = qgis_process("run", "ringwright:design", "--json", "--", *(f"{key}={given[key]}" for key in given))
    assert json.loads(report)["results"]["COST"] == command("check", tmp_path / "out")["cost"]
