"""The audit of an existing network."""

import geopandas
import pytest
from shapely import LineString, Point

import ringwright


def test_it_gives_what_the_command_does(town, command):
    built = ringwright.design(town, streets="streets.geojson", max_outage="none", iterations=2000, threads=1)
    built.save("built")
    found = ringwright.audit(town, built, streets="streets.geojson", fixes=2)
    theirs = command("audit town.csv --cables built/town.gpkg --streets streets.geojson --fixes 2")
    assert found.findings == {key: theirs[key] for key in found.findings}
    assert (found.towers_served, len(found.fixes)) == (40, 2)
    assert found.save("mine")["page"].read_text(encoding="utf-8") == found.to_html()
    assert list(geopandas.GeoDataFrame.from_features(found)["kind"]).count("fix") == 2


def test_it_takes_frames_in_any_system_and_warns_of_what_is_not_joined():
    east, north = 500_000, 5_200_000
    places = [Point(east + x, north + y) for x, y in [(0, 0), (400, 0), (400, 300), (900, 900)]]
    columns = {"id": ["H", "a", "b", "far"], "type": ["hub", "tower", "tower", "tower"]}
    sites = geopandas.GeoDataFrame(columns, geometry=places, crs=32632)
    cables = geopandas.GeoDataFrame(geometry=[LineString(places[:3])], crs=32632)
    with pytest.warns(ringwright.RingwrightWarning, match="1 `unreached_sites`"):
        found = ringwright.audit(sites, cables, separation=2)
    assert (found.worst_dig, found.worst_hub_loss) == (2, 2)
    assert [site["id"] for site in found.unreached_sites] == ["far"]


def test_it_refuses_what_means_nothing_to_it(town):
    with pytest.raises(TypeError, match="max_loop"):
        ringwright.audit(town, "streets.geojson", max_loop=3)
    with pytest.raises(ringwright.UsageError, match="`fixes` needs"):
        ringwright.audit(town, "streets.geojson", fixes=3)


def test_the_example_of_its_page_runs(root):
    block = (root / "docs/audit.md").read_text().split("```python\n")[1].split("```")[0]
    exec(compile(block, "docs/audit.md", "exec"), {})  # noqa: S102
