"""These tests run against the installed wheel, each in an empty folder."""

import json
import signal
import subprocess
import sys
from pathlib import Path

import networkx
import pytest

ROOT = Path(__file__).resolve().parents[2]
COMMAND = Path(sys.executable).with_name("ringwright")

# A job that a shell starts in the background ignores Ctrl-C.
signal.signal(signal.SIGINT, signal.default_int_handler)


@pytest.fixture(autouse=True)
def desk(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "examples").symlink_to(ROOT / "examples")


@pytest.fixture
def root():
    return ROOT


@pytest.fixture
def command():
    def run(line, status=0):
        done = subprocess.run([COMMAND, *line.split(), "--json"], capture_output=True, text=True, check=False)
        assert done.returncode == status, done.stderr
        return json.loads(done.stdout)

    return run


@pytest.fixture
def town(command):
    command("generate --towers 40 --hubs 2 --seed 3 --out town.csv --streets streets.geojson")
    return "town.csv"


@pytest.fixture
def diamond():
    graph = networkx.DiGraph()
    graph.add_edges_from(["ab", "ac", "bd", "cd"], capacity=10)
    return graph
