"""check, audit and compare."""

from pathlib import Path

import pytest
from driving import added, command, design, rows, run, scratch, sites, streets, table
from qgis.core import QgsFeatureRequest, QgsVectorLayer


def test_a_design_is_checked_whole_whatever_its_layer_shows(first):
    cables = table(first, "cables")
    cables.setSubsetString("loop = 1")
    verdict = run("check", DESIGN=cables)
    assert (verdict.VALID, verdict.COST, verdict.VIOLATIONS) == (True, command("check", first)["cost"], "")


def test_a_check_sees_unsaved_edits(first):
    cables = table(first, "cables")
    chain = next(cables.getFeatures("kind = 'chain' AND towers = 1"))
    cables.startEditing()
    cables.deleteFeature(chain.id())
    verdict = run("check", DESIGN=cables)
    cables.rollBack()
    assert not verdict.VALID
    assert "tower-" in verdict.VIOLATIONS and verdict.VIOLATIONS.count("\n") == 0
    assert verdict.VIOLATIONS in verdict.log.errors[0]


def test_a_copy_in_memory_is_checked_by_a_scenario_and_a_tighter_limit(first):
    copy = added(table(first, "cables").materialize(QgsFeatureRequest()))
    scenario = str(first.with_suffix(".scenario.toml"))
    assert run("check", DESIGN=copy, SCENARIO=scenario).COST == command("check", first)["cost"]
    assert "the outage limit is 1" in run("check", DESIGN=copy, SCENARIO=scenario, MAX_OUTAGE="1").VIOLATIONS


def test_an_audit_finds_the_worst_dig_and_the_stretch_that_closes_the_ring(tmp_path):
    corners = [("Point (3 47)", "H", "hub"), ("Point (3.01 47)", "A", ""), ("Point (3.01 47.01)", "B", "")]
    found = run(
        "audit",
        SITES=scratch(
            "Point?crs=EPSG:4326&field=id:string&field=type:string", [*corners, ("Point (3.1 47)", "far", "")]
        ),
        CABLES=scratch("LineString?crs=EPSG:4326", [("LineString (3 47, 3.01 47, 3.01 47.01)",)]),
        STREETS=scratch("LineString?crs=EPSG:4326", [("LineString (3.01 47.01, 3 47.01, 3 47)",)]),
        FIXES=1,
        OUTPUT=str(tmp_path),
    )
    assert (found.WORST_DIG, found.WORST_HUB_LOSS) == (2, 2)
    assert round(rows(found.GEOPACKAGE, "fixes", "rank")[1]["length_m"], -1) == 1870
    assert "Left out of the figures, since no line joins them to a hub: far" in found.log.warnings
    assert "<html" in Path(found.PAGE).read_text()


def test_an_audit_takes_a_designs_cables(first, tmp_path):
    found = run("audit", SITES=sites(), CABLES=table(first, "cables"), STREETS=streets(), FIXES=0, OUTPUT=str(tmp_path))
    assert found.log.lines[0] == "The lines serve 150 of 150 towers."


def test_a_comparison_gives_the_difference_and_a_page(first, tmp_path):
    cheap = design(tmp_path / "cheap", MAX_OUTAGE="none")
    page = tmp_path / "both.html"
    compared = run("compare", A=table(first, "cables"), B=cheap.GEOPACKAGE, PAGE=str(page))
    assert compared.DIFFERENCE == cheap.COST - command("check", first)["cost"] < 0
    assert any("max_outage was 5" in line for line in compared.log.lines)
    assert compared.PAGE == str(page) and "<html" in page.read_text()


@pytest.mark.parametrize("ending", [".gpkg|layername=cables", ".geojson|geometrytype=LineString"])
def test_a_comparison_sees_unsaved_edits(first, ending):
    cables = added(QgsVectorLayer(f"{first.with_suffix('')}{ending}"))
    chain = next(cables.getFeatures("kind = 'chain' AND towers = 1"))
    cables.startEditing()
    cables.deleteFeature(chain.id())
    compared = run("compare", A=str(first), B=cables, PAGE="TEMPORARY_OUTPUT")
    cables.rollBack()
    assert sum("The chain of tower-" in line and " is gone" in line for line in compared.log.lines) == 1
