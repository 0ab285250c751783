import shutil
from pathlib import Path

import pytest
from driving import (
    QUICK,
    TOWN,
    added,
    blocks,
    command,
    design,
    refusal,
    rows,
    run,
    scenario_of,
    scratch,
    selected,
    sites,
    streets,
    table,
)
from qgis.core import QgsCoordinateReferenceSystem, QgsFeature, QgsFeatureRequest, QgsGeometry, QgsVectorLayer

SQUARE = [("LineString (3 47, 3.01 47, 3.01 47.01, 3 47.01, 3 47)",)]


def test_layers_give_the_design_that_their_files_give(tmp_path):
    ours = design(tmp_path / "ours")
    files = [TOWN / "town.csv", "--streets", TOWN / "streets.geojson", "--out", tmp_path / "theirs"]
    (theirs,) = command("design", *files, *QUICK.split())["instances"]
    assert (ours.VALID, ours.COST, ours.WORST_DIG) == (True, theirs["cost"], theirs["quantities"]["worst_dig"])
    assert "<html" in Path(ours.PAGE).read_text()
    assert f"cost {ours.COST:,} USD at example prices" in ours.log.lines[0]
    assert ours.log.warnings == []


def test_the_folder_can_be_checked_anywhere(tmp_path):
    book = tmp_path / "book.toml"
    book.write_text('currency = "EUR"\n[trench]\ndefault = 7\n')
    made = design(tmp_path / "here", PRICES=str(book))
    book.unlink()
    verdict = command("check", shutil.move(tmp_path / "here", tmp_path / "there"))
    assert (verdict["valid"], verdict["cost"], verdict["warnings"]) == (True, made.COST, [])
    assert verdict["quantities"]["currency"] == "EUR"


def test_it_takes_a_layer_as_the_map_shows_it(tmp_path, project):
    """In another system, filtered, with an unsaved tower, and with only some features selected."""
    grid = QgsCoordinateReferenceSystem("EPSG:2154")
    layer = added(sites().materialize(QgsFeatureRequest().setDestinationCrs(grid, project.transformContext())))
    layer.setSubsetString("id <> 'tower-3'")
    layer.startEditing()
    mast = QgsFeature(layer.fields())
    mast["id"] = "mast"
    mast.setGeometry(QgsGeometry.fromWkt("Point (700000 6655500)"))
    layer.addFeature(mast)
    made = design(tmp_path, SITES=selected(layer, "length(id) <= 7"))
    placed = rows(made.GEOPACKAGE, "sites", "id")
    assert set(placed) == {"hub-0", "hub-1", "hub-2", "mast", *(f"tower-{n}" for n in range(4, 10))}
    hub = placed["hub-0"].geometry().asPoint()
    assert (hub.x(), hub.y()) == pytest.approx((3.00792, 46.983019), abs=1e-7)


def test_the_planners_text_stays_text(tmp_path):
    ids = ['a "b" \\n', "$(exit); 'ü' 𝄞", "x,y=z #"]
    points = [("PointZ (3 47 9)", "H", "--all"), *((f"PointZ (3.01 47.00{n + 1} 0)", ids[n], "") for n in range(3))]
    layer = scratch('PointZ?crs=EPSG:4326&field=no "1":string&field=fid:string', points, name="a/b: c")
    made = design(
        tmp_path / 'it\'s "here" \U0001d11e',
        SITES=layer,
        STREETS=scratch("LineString?crs=EPSG:4326", SQUARE),
        ID_COLUMN='no "1"',
        TYPE_COLUMN="fid",
        HUB_TYPE="--all",
    )
    assert Path(made.GEOPACKAGE).name == "a_b_ c.gpkg"
    assert set(rows(made.GEOPACKAGE, "sites", "id")) == {"H", *ids}


def test_arcs_and_lines_of_no_length_are_streets(tmp_path):
    lines = [("CompoundCurve (CircularString (3 47, 3.01 47.01, 3.02 47))",), ("CompoundCurve ((3 47, 3 47))",)]
    made = design(
        tmp_path,
        SITES=scratch("Point?crs=EPSG:4326&field=id:string", [("Point (3.02 47)", "T")]),
        HUB_FILE=scratch("Point?crs=EPSG:4326&field=id:string", [("Point (3 47)", "H")]),
        STREETS=scratch("CompoundCurve?crs=EPSG:4326", lines),
    )
    # Half an ellipse with radii of 758 m and 1,112 m.
    trench = sum(duct["length_m"] for duct in rows(made.GEOPACKAGE, "ducts", "fid").values())
    assert trench == pytest.approx(2964, rel=0.01)


def test_a_result_that_would_be_named_like_an_input_is_found(tmp_path):
    built = design(tmp_path / "built")
    shutil.copy(built.GEOPACKAGE, tmp_path / "town.gpkg")
    made = design(tmp_path / "next", OPTIONS=f"{QUICK} --ducts '{tmp_path}/town.gpkg' --ducts-layer ducts")
    assert Path(made.GEOPACKAGE).name == "town.design.gpkg"
    assert made.COST < built.COST / 2
    assert run("check", DESIGN=made.GEOPACKAGE).COST == made.COST


def test_a_next_phase_keeps_what_is_built(first, tmp_path):
    made = design(tmp_path / "next", STREETS=blocks(), LOCK=table(first, "cables"))
    assert all(cable["locked"] for cable in rows(made.GEOPACKAGE, "cables", "cable").values())
    assert made.COST == command("check", first)["cost"]


def test_fields_and_layers_steer_the_design(tmp_path):
    fields = "field=id:string&field=type:string&field=worth:double&field=rent:double&field=radios:integer"
    places = [
        ("Point (3 47)", "H", "hub", None, None, None),
        ("Point (3.01 47.01)", "dear", "hub", None, 1e6, None),
        ("Point (3.01 47)", "needed", "", None, None, 3),
        ("Point (3 47.01)", "cheap", "", 10, None, 1),
    ]
    made = design(
        tmp_path,
        SITES=scratch(f"Point?crs=EPSG:4326&{fields}", places),
        STREETS=scratch("LineString?crs=EPSG:4326", SQUARE),
        DUCTS=scratch("LineString?crs=EPSG:4326", [("LineString (3 47, 3.01 47)",)]),
        VALUE_COLUMN="worth",
        HUB_COST_COLUMN="rent",
        DEMAND_COLUMN="radios",
        MAX_NEW_HUBS=1,
    )
    placed = rows(made.GEOPACKAGE, "sites", "id")
    assert (placed["dear"]["served_by"], placed["needed"]["demand"]) == ("unopened", 3)
    assert "Unserved: cheap" in made.log.lines
    assert {duct["status"] for duct in rows(made.GEOPACKAGE, "ducts", "fid").values()} == {"existing"}


def test_settings_reach_the_scenario(tmp_path):
    made = design(tmp_path, MAX_OUTAGE="none", SAME_HUB=True, SURVIVE_HUB_LOSS=False, BUDGET="900k")
    keys = scenario_of(made.GEOPACKAGE)
    assert (keys["max_outage"], keys["same_hub"], keys["budget"]) == ("none", True, 900_000)
    assert made.COST <= 900_000
    assert any(line.startswith("Unserved: tower-") for line in made.log.lines)
    assert any(line.startswith("No design within the budget serves a value above") for line in made.log.lines)


def test_without_streets_it_says_that_nothing_is_protected(tmp_path):
    made = design(tmp_path, STREETS=None, SAME_HUB=False)
    assert made.VALID
    assert "no protection" in made.log.lines[0]


def test_a_second_run_in_a_folder_keeps_the_inputs_of_the_first(tmp_path):
    before = design(tmp_path)
    first_sites = tmp_path / scenario_of(before.GEOPACKAGE)["sites"]
    content = first_sites.read_bytes()
    assert design(tmp_path).log.warnings == []
    after = design(tmp_path, SITES=selected(sites(), "length(id) <= 7"))
    assert any(".old" in warning for warning in after.log.warnings)
    assert first_sites.read_bytes() == content


def test_a_temporary_folder_gets_a_warning():
    made = design("TEMPORARY_OUTPUT")
    assert made.log.warnings == ["The result is in a temporary folder, which QGIS deletes when it closes."]
    assert Path(made.GEOPACKAGE).parent == Path(made.OUTPUT)


def test_the_commands_errors_arrive_whole(tmp_path):
    usual = {"SITES": sites(), "STREETS": streets(), "OUTPUT": str(tmp_path)}
    assert "max_outage" in refusal("design", **usual, MAX_OUTAGE="few")
    misspelt = refusal("design", **usual, OPTIONS="--max-lop 3")
    assert "--max-lop" in misspelt and "--max-loop" in misspelt
    assert "not closed" in refusal("design", **usual, OPTIONS="--hub 'north")


def test_a_layer_without_a_coordinate_system_is_refused(tmp_path):
    layer = QgsVectorLayer("Point", "masts", "memory")
    layer.setCrs(QgsCoordinateReferenceSystem())
    assert "masts has no coordinate system" in refusal("design", SITES=layer, OUTPUT=str(tmp_path))
