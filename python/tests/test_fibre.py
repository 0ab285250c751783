import itertools
import json
from pathlib import Path

import geopandas
import networkx
import numpy as np
import pandas
import pytest
import shapely

import ringwright
from ringwright import Chain, Instance, Loop

SHORT = {"iterations": 3000, "seed": 4, "threads": 2}
SHORT_FLAGS = "--iterations 3000 --seed 4 --threads 2"


def frame(path="town.csv"):
    table = pandas.read_csv(path)
    points = geopandas.points_from_xy(table.pop("lon"), table.pop("lat"))
    return geopandas.GeoDataFrame(table, geometry=points, crs=4326)


def contents(folder):
    return {path.name: path.read_bytes() for path in Path(folder).iterdir()}


def test_one_loop_of_an_asymmetric_matrix_is_the_brute_force_optimum():
    distances = np.random.default_rng(0).integers(1, 100, (7, 7))
    tours = ([0, *order, 0] for order in itertools.permutations(range(1, 7)))
    least = min(sum(distances[a, b] for a, b in itertools.pairwise(tour)) for tour in tours)
    for given in [distances, np.asfortranarray(distances, np.float32), distances.tolist(), pandas.DataFrame(distances)]:
        best = ringwright.prove(given, hubs=np.array([0]), max_chain=0, loops_per_hub=1, time=5)
        assert (best.cost, best.lower_bound, best.optimal, best.gap) == (least, least, True, 0)
        stops = [0, *best.loops[0].towers, 0]
        assert sum(distances[a, b] for a, b in itertools.pairwise(stops)) == least


def test_distances_are_scaled_and_a_rounding_that_matters_is_warned_of():
    distances = [[0, 0.26], [0.31, 0]]
    with pytest.warns(ringwright.RingwrightWarning, match="set `scale` to") as caught:
        Instance.from_matrix(distances, [0])
    assert caught[0].filename == __file__
    assert ringwright.design(Instance.from_matrix(distances, [0], scale=100), **SHORT).cost == 57
    assert ringwright.design(Instance.from_points([[0, 0], [0.3, 0.4]], [1], scale=100), **SHORT).cost == 100


def test_demands_fill_loops():
    line = Instance.from_points([[0, 0], [100, 0], [200, 0]], [0], demands=[0, 2, 2], max_chain=0)
    assert [ringwright.design(line, max_loop=room, **SHORT).cost for room in (4, 3)] == [400, 600]


@pytest.mark.parametrize(
    ("flags", "options"),
    [
        ("", {}),
        ("--streets streets.geojson --same-hub", {"streets": "streets.geojson", "same_hub": True}),
        (
            "--streets streets.geojson --max-outage 3 --on-loop tower-7 --ports 6 --max-reach 9km",
            {"streets": "streets.geojson", "max_outage": 3, "on_loop": ["tower-7"], "ports": 6, "max_reach": 9000},
        ),
    ],
)
def test_every_file_of_a_map_is_the_commands(command, town, flags, options):
    theirs = command(f"design {town} {flags} {SHORT_FLAGS} --out theirs")["instances"][0]
    best = ringwright.design(town, **options, **SHORT)
    assert (best.cost, best.quantities) == (theirs["cost"], theirs["quantities"])
    ringwright.design(town, out="during", **options, **SHORT)
    assert contents("during") == contents("theirs")
    paths = best.save("after")
    assert paths and all(path.exists() for path in paths)
    assert {name for name, _ in contents("theirs").items() - contents("after").items()} <= {"town.record.json"}
    for name in contents("theirs").keys() - {"town.record.json", "town.scenario.toml"}:
        assert best.save(name.replace("town", "alone"))[0].read_bytes() == Path("theirs", name).read_bytes(), name


def test_a_matrix_gives_the_design_of_its_contest_folder(command):
    command("generate --towers 60 --hubs 3 --out city")
    command(f"design city {SHORT_FLAGS} --out theirs")
    distances = np.loadtxt("city/distances.csv").reshape(63, 63)
    for source in [Path("city"), Instance.from_matrix(distances, Instance.read("city").hubs)]:
        assert ringwright.design(source, **SHORT).to_text() == Path("theirs/city.txt").read_text()


def test_frames_give_the_design_of_their_files(town):
    expected = ringwright.design(town, streets="streets.geojson", max_outage=5, **SHORT)
    streets = geopandas.read_file("streets.geojson")
    sites = frame().assign(built=pandas.Timestamp("2020-01-01"), height=np.nan, owner=pandas.NA)
    renamed, indexed = sites.rename(columns={"id": "site_id"}), sites.set_index("id")
    tables = [pandas.read_csv(town), pandas.read_csv(town, index_col="id")]
    for given in [sites, renamed, indexed, list(sites.iterfeatures()), *tables]:
        best = ringwright.design(given, streets=streets, max_outage=5, **SHORT)
        assert (best.cost, best.loops) == (expected.cost, expected.loops)


def test_a_projected_frame_is_read_in_its_own_system(town):
    expected = ringwright.design(town, **SHORT)
    for crs in [2154, "+proj=tmerc +lon_0=3 +lat_0=46 +ellps=WGS84 +datum=WGS84"]:
        assert ringwright.check(frame().to_crs(crs), expected.loops).cost == pytest.approx(expected.cost, abs=5)


def test_bare_geometries_serve_as_streets_and_areas():
    sites = [{"geometry": shapely.Point(x, 0), "properties": {"id": id}} for id, x in [("a", 0), ("b", 0.01)]]
    streets = [
        shapely.LineString([(0, 0), (0.01, 0)]),
        shapely.LineString([(0, 0), (0, 0.01), (0.01, 0.01), (0.01, 0)]),
    ]
    assert ringwright.design(sites, hubs="a", streets=streets, objective="cable", **SHORT).cost == 2 * 1112
    lake = shapely.box(0.004, -0.001, 0.006, 0.001)
    assert ringwright.design(sites, hubs="a", streets=streets, objective="cable", avoid=lake, **SHORT).cost == 2 * 3336


def test_a_graph_serves_as_streets():
    sites = pandas.DataFrame({"lon": [0, 0.01], "lat": [0, 0]}, index=["a", "b"])
    graph = networkx.MultiDiGraph([(1, 2), (2, 1)], crs="epsg:4326")
    graph.add_nodes_from([(1, {"x": 0, "y": 0}), (2, {"x": 0.01, "y": 0})])
    assert ringwright.design(sites, hubs="a", streets=graph, objective="cable", **SHORT).cost == 2 * 1112
    networkx.set_edge_attributes(graph, shapely.LineString([(0, 0), (0, 0.01), (0.01, 0.01), (0.01, 0)]), "geometry")
    assert ringwright.design(sites, hubs="a", streets=graph, objective="cable", **SHORT).cost == 2 * 3336


def test_a_design_is_judged_in_every_form(town):
    instance = Instance.read(town, streets="streets.geojson", max_outage=5)
    best = ringwright.design(instance, **SHORT)
    layer = geopandas.GeoDataFrame.from_features(best, crs=4326)
    assert (layer.kind == "loop").sum() == len(best.loops) and (layer["type"] == "tower").sum() == 40
    for given in [best, layer, best.__geo_interface__, best.save("best.gpkg")[0]]:
        verdict = ringwright.check(instance, given)
        assert verdict and (verdict.cost, verdict.violations) == (best.cost, [])
    verdict = ringwright.check(instance, layer[layer.kind != "chain"])
    assert not verdict and "tower" in verdict.violations[0]


def test_loops_and_text_are_scored_by_hand():
    line = Instance.from_points([[0, 0], [10, 0], [30, 0]], [0])
    assert ringwright.check(line, [Loop(0, [1], [Chain(1, [2])])]).cost == 40
    assert ringwright.check(line, "b 0 1 2\n").cost == 60
    for wrong in ["b 0 1\n", [Loop(0, [1, 2, 7])], "nonsense\n"]:
        assert ringwright.check(line, wrong).violations
    cables = ringwright.design(line, **SHORT).__geo_interface__["features"][:2]
    assert [cable["geometry"]["coordinates"] for cable in cables] == [[[0, 0], [10, 0], [0, 0]], [[10, 0], [30, 0]]]


def test_a_certificate_holds_only_for_its_instance():
    points = np.random.default_rng(2).integers(0, 1000, (12, 2))
    city = Instance.from_points(points, [0])
    proof = ringwright.prove(city, time=20)
    for certificate in [proof, proof.save("proof.certificate.json")[0]]:
        verdict = ringwright.check(city, proof, certificate=certificate)
        assert verdict.optimal and verdict.lower_bound == proof.cost
    verdict = ringwright.check(Instance.from_points(points * 2, [0]), proof, certificate=proof)
    assert verdict.valid and verdict.certificate_refusal and verdict.lower_bound is None and not verdict


def test_a_design_is_continued_from_and_locked(town):
    instance = Instance.read(town, streets="streets.geojson", max_outage=5)
    first, good = (ringwright.design(instance, iterations=count) for count in (0, 20_000))
    assert ringwright.design(instance, start=[first, good], iterations=0).cost <= good.cost < first.cost
    assert ringwright.design(instance, lock=first, **SHORT).loops == first.loops


def test_saving_loses_nothing(town):
    first, good = (ringwright.design(town, iterations=count) for count in (0, 20_000))
    good.save("out")
    with pytest.warns(ringwright.RingwrightWarning, match="holds a better design"):
        first.save("out")
    assert Path("out/town.txt").read_text() == good.to_text()
    Path("notes.txt").write_text("mine")
    with pytest.warns(ringwright.RingwrightWarning, match="notes.txt.1.old"):
        good.save("notes.txt")
    assert Path("notes.txt.1.old").read_text() == "mine"
    with pytest.raises(ringwright.UsageError, match="would replace the input"):
        good.save(town)
    with pytest.raises(ringwright.UsageError, match=r"no \.pdf file; it has \.geojson"):
        good.save("town.pdf")


def test_a_name_stays_text_in_a_notebook():
    name = '"><script>alert(1)</script>'
    shown = ringwright.design(Instance.example(), name=name, iterations=10)._repr_html_()
    assert shown.count("<") == 2 and shown.count('"') == 8 and "alert(1)" in shown


def test_a_geo_interface_is_json(town):
    for source in [town, Instance.example(), Instance.from_matrix([[0, 1], [1, 0]], [0])]:
        layer = ringwright.design(source, iterations=10).__geo_interface__
        assert json.loads(json.dumps(layer)) == layer and len(layer["features"]) >= 3


def test_an_integer_index_gives_the_ids(town):
    sites = pandas.read_csv(town).drop(columns="id").set_axis(range(500, 0, -1)[: len(frame())])
    for given in [sites, frame().drop(columns="id").set_axis(sites.index)]:
        best = ringwright.design(given, on_loop=[470], **SHORT)
        on_loops = [tower for loop in best.loops for tower in loop.towers]
        assert 470 in on_loops and set(sites.loc[on_loops, "type"]) == {"tower"}
        assert ringwright.check(given, best.loops).cost == best.cost
    filtered = pandas.read_csv(town).rename(columns={"id": "poi_id"}).drop(index=7)
    assert Instance.read(filtered).sites == list(filtered.poi_id)


def test_a_sweep_and_a_comparison_are_the_commands(command, town):
    theirs = command(f"design {town} --streets streets.geojson --sweep 0,none {SHORT_FLAGS} --out o")["sweep"]
    best = ringwright.design(town, streets="streets.geojson", sweep=[0, "none"], **SHORT)
    assert [(point.max_outage, point.design.cost) for point in best.sweep] == [
        (row["max_outage"], row["cost"]) for row in theirs
    ]
    expected = command("compare o o/max-outage-0")
    for a, b in [(best, best.sweep[0].design), ("o", "o/max-outage-0/town.gpkg")]:
        compared = ringwright.compare(a, b)
        assert (compared.difference, compared.moved) == (expected["difference"], expected["moved"])
    assert compared.save("both.html").read_text() == compared.to_html()


def test_a_run_from_memory_is_checked_from_its_folder_alone(command, town):
    line = Instance.from_points([[0, 0], [1.25, 0], [3, 4]], [0], demands=[0, 2, 3], scale=100, max_loop=4)
    streets = geopandas.read_file("streets.geojson")
    sources = [(frame(), {"streets": streets, "max_outage": 2}), (line, {}), ([[0, 5], [7, 0]], {"hubs": [1]})]
    for number, (source, options) in enumerate(sources):
        best = ringwright.design(source, out=f"run-{number}", **options, **SHORT)
        verdict = command(f"check run-{number}")
        assert verdict["cost"] == ringwright.check(f"run-{number}").cost == ringwright.check(best).cost == best.cost
        assert not any("was made with" in warning for warning in verdict["warnings"])
        again = ringwright.design(f"run-{number}/{best.name}.scenario.toml", out=f"again-{number}")
        assert again.loops == best.loops


def test_several_instances_share_a_run():
    cities = [ringwright.generate(name, towers=20, seed=seed) for seed, name in enumerate(["east", "west"])]
    designs = ringwright.design_all(cities, out="o", **SHORT)
    assert [(each.name, each.cost) for each in ringwright.check_all("o")] == [
        (each.name, each.cost) for each in designs
    ]
    with pytest.raises(ringwright.UsageError, match="check_all"):
        ringwright.check("o")
