"""Revisions, a reviewer's words, and designs that choose their sites, their hubs and their order."""

import itertools

import pandas
import pytest
import shapely

import ringwright

BUILD = {"streets": "streets.geojson", "max_outage": 5, "max_loop": 12, "iterations": 1500, "seed": 4, "threads": 1}


def served(loop):
    return {*loop.towers, *(tower for chain in loop.chains for tower in chain.towers)}


def homes(design):
    return {tower: loop.name for loop in design.loops for tower in served(loop)}


def lines(design):
    shapes = [shapely.geometry.shape(feature["geometry"]) for feature in design.__geo_interface__["features"]]
    return [shape for shape in shapes if shape.geom_type == "LineString"]


@pytest.fixture
def first(town):
    return ringwright.design(town, **BUILD)


def test_a_plain_design_chooses_nothing(first):
    assert (first.unserved, first.hubs_opened, first.rollout) == ([], [], [])
    assert (first.value_served, first.value_lost, first.revision) == (None, None, None)
    assert [loop.name for loop in first.loops] == [f"L{number + 1}" for number in range(len(first.loops))]


def test_a_revision_says_what_changed_and_keeps_the_names(town, first):
    same = ringwright.design(town, revise=first, **BUILD)
    assert (same.revision, same.loops) == (ringwright.Revision([], [], [], [], 0.0), first.loops)
    gone, sites = served(first.loops[0]), pandas.read_csv(town)
    sites[~sites["id"].isin(gone)].to_csv("fewer.csv", index=False)
    revised = ringwright.design("fewer.csv", revise=first, **BUILD)
    assert set(revised.revision.dropped) == gone
    assert "L1" in revised.revision.loops_changed
    moved = {tower for tower, name in homes(revised).items() if name != homes(first)[tower]}
    assert moved == set(revised.revision.moved)
    assert "L1" not in homes(revised).values()


def test_towers_are_put_together_and_kept_apart(town, first):
    one, other = sorted(first.loops, key=lambda loop: len(served(loop)))[-2:]
    tower, (a, b) = one.towers[0], other.towers[:2]
    assert homes(ringwright.design(town, revise=first, put={tower: other.name}, **BUILD))[tower] == other.name
    parted = homes(ringwright.design(town, revise=first, put={tower: a}, apart=[(a, b)], **BUILD))
    assert parted[tower] == parted[a] != parted[b]
    with pytest.raises(ringwright.NoDesignError, match="clashes"):
        ringwright.design(town, put={a: b}, apart=[(a, b)], **BUILD)


def test_a_forbidden_place_gets_no_cable(town, first):
    place = max(lines(first), key=lambda line: line.length).interpolate(0.3, normalized=True)
    revised = ringwright.design(town, revise=first, forbid=[(place.x, place.y)], **BUILD)
    assert min(line.distance(place) for line in lines(revised)) > 1e-6
    assert revised.revision.new_trench_metres > 0


def test_a_crossing_is_dug_if_it_pays():
    pandas.DataFrame({"id": ["h", "t"], "type": ["hub", "tower"], "lon": [1, 1], "lat": [0.9999, 1.0011]}).to_csv(
        "banks.csv", index=False
    )
    streets = [shapely.LineString([(1, 1), (1.01, 1), (1.01, 1.001), (1, 1.001)]).__geo_interface__]
    features = [{"type": "Feature", "properties": {}, "geometry": street} for street in streets]
    options = {**BUILD, "streets": {"type": "FeatureCollection", "features": features}}
    around = ringwright.design("banks.csv", **options).cost
    cheap, dear = (
        ringwright.design("banks.csv", crossing=[((1, 1), (1, 1.001), price)], **options).cost
        for price in [500, 2 * around]
    )
    assert 500 < cheap < around / 4
    assert dear == around


def test_a_budget_is_kept_and_phased(town, first):
    design = ringwright.design(town, budget=first.cost // 2, rollout=4, **BUILD)
    assert 0 < design.cost <= first.cost // 2
    assert set(design.unserved) == set(homes(first)) - set(homes(design))
    assert (design.value_served, design.value_lost) == (len(homes(design)), len(design.unserved))
    assert [phase.phase for phase in design.rollout] == [1, 2, 3, 4]
    assert list(itertools.accumulate(phase.added for phase in design.rollout)) == [p.cost for p in design.rollout]
    assert design.rollout[-1].cost == design.cost
    assert sorted(tower for phase in design.rollout for tower in phase.towers) == sorted(homes(design))
    assert len(pandas.read_csv(design.save("order.rollout.csv")[0])) == design.rollout[-1].sites
    assert len(ringwright.design(town, rollout=True, **BUILD).rollout) == 10


def test_towers_of_no_value_are_left_out_under_their_own_labels(town):
    sites = pandas.read_csv(town).drop(columns="id")
    towers = sites.index[sites["type"] == "tower"]
    sites.loc[towers[:5], "worth"], sites.loc[towers[5:10], "worth"] = 0, 1e7
    design = ringwright.design(sites, value_column="worth", **BUILD)
    assert (design.unserved, design.value_served, design.value_lost) == (list(towers[:5]), 5e7, 0)


def test_a_candidate_hub_is_opened_only_if_it_pays(town):
    sites = pandas.read_csv(town).assign(has_trunk="yes")
    for price, opened in [(1, ["hub-1"]), (1e8, [])]:
        sites.loc[sites["id"] == "hub-1", "opening"] = price
        assert ringwright.design(sites, hub_cost_column="opening", **BUILD).hubs_opened == opened
