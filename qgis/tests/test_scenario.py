from pathlib import Path

import pytest
import tomllib
from qgis.core import QgsProcessingException

from ringwright_qgis import scenario

TEXTS = ["", 'a "b" \\n', "it's", "'''", "two\nlines\t\x00\x7f", "ü 𝄞", "# [x] = {y},", "]", "true"]


def test_any_text_is_written_as_toml_and_read_back():
    keys = {"forbid": TEXTS, "same_hub": True, "name": "C:\\x"}
    assert tomllib.loads(scenario.text_of(keys)) == keys
    assert scenario.parse(scenario.text_of(keys)) == keys


def test_each_kind_of_string_is_read_as_toml_has_it():
    text = (
        "a = 'C:\\new' # 'a comment'\n"
        'b = """\nsay "it\'s"\\\\ \\u00fc""""\n'
        "c = '''it's \"so\"'''\n"
        'd = [\n  "x", # one\n  [\'y\', "z"],\n]'
    )
    assert scenario.parse(text) == tomllib.loads(text)


def test_a_scenario_keeps_its_problem_and_loses_its_run(tmp_path):
    file = tmp_path / "town.scenario.toml"
    file.write_text(
        "version = 1\nsites = 'in\\town.csv'\nMax-Outage = 3\nports = { north = 8 }\napart = [['a', 'b'], 'c,d']\n"
        "out = '.'\niterations = 5\ndigests.sites = 'ff'\n[digests]\nstreets = 'ee'\n"
    )
    keys = scenario.read(file)
    assert scenario.listed(keys, "apart") == ["a,b", "c,d"]
    del keys["apart"]
    assert keys == {"sites": Path(tmp_path, "in", "town.csv"), "max_outage": "3", "ports": ["north=8"]}


@pytest.mark.parametrize("text", ["sites", "sites = ", "hub = ['a'", "sites = 'a", 'name = "\\x"', "sites = [1]"])
def test_a_mistake_is_reported(tmp_path, text):
    (tmp_path / "bad.toml").write_text(text)
    with pytest.raises(QgsProcessingException, match="bad.toml has a mistake"):
        scenario.read(tmp_path / "bad.toml")
