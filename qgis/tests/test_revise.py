import shutil
from collections import Counter
from itertools import islice

from driving import (
    QUICK,
    added,
    blocks,
    command,
    dug,
    refusal,
    revise,
    rows,
    scenario_of,
    scratch,
    selected,
    share_dug,
    sites,
    streets,
    table,
)
from qgis.core import QgsFeatureRequest, QgsGeometry


def loops(geopackage):
    return {name: site["loop"] for name, site in rows(geopackage, "sites", "id").items() if site["served_by"] != "hub"}


def pick(layer, feature):
    return selected(layer, f"$id = {feature.id()}")


def test_a_forbidden_street_stays_forbidden_until_it_is_dug(first):
    layer = blocks()
    one, other = islice(dug(first, layer), 2)
    second = revise(first, FORBID=pick(layer, one))
    third = revise(second, FORBID=pick(layer, other))
    assert [second.parent.name, third.parent.name] == ["first-rev1", "first-rev2"]
    assert share_dug(third, one) == share_dug(third, other) == 0
    fourth = revise(third, DIG=pick(layer, one))
    assert share_dug(fourth, one) > 0
    assert len(scenario_of(fourth)["forbid"]) == 1


def test_a_street_is_dug_along_its_whole_length(first):
    layer = streets()
    one = next(street for street in layer.getFeatures("num_points($geometry) > 2") if share_dug(first, street) == 0)
    assert share_dug(revise(first, DIG=pick(layer, one)), one) == 1


def test_a_street_may_be_picked_from_the_trench(first):
    ducts = table(first, "ducts")
    duct = next(ducts.getFeatures("kind = 'duct' AND length_m > 150 AND price_class = 'default'"))
    second = revise(first, FORBID=selected(ducts, f"$id = {duct.id()} OR kind = 'drop'"))
    assert len(scenario_of(second)["forbid"]) == len(list(duct.geometry().vertices())) - 1
    assert share_dug(second, duct) == 0


def test_a_tower_goes_where_it_was_last_put(first):
    sizes = Counter(loops(first).values())
    own = loops(first)["tower-7"]
    other = max(sizes.keys() - {own}, key=sizes.get)
    design = first
    for number in (other, own):
        design = revise(design, PUT=selected(table(design, "sites"), "id = 'tower-7'"), PUT_LOOP=f"L{number}")
        assert loops(design)["tower-7"] == number
    assert scenario_of(design)["put"] == [f"tower-7=L{own}"]


def test_towers_come_off_a_chain_and_go_apart(first):
    layer = table(first, "sites")
    chained = next(layer.getFeatures("served_by = 'chain'"))
    second = revise(first, ON_LOOP=pick(layer, chained))
    ((largest, _),) = Counter(loops(second).values()).most_common(1)
    one, other, *_ = (name for name, number in loops(second).items() if number == largest)
    third = revise(second, APART=selected(table(second, "sites"), f"id IN ('{one}', '{other}', 'hub-0')"))
    assert loops(third)[one] != loops(third)[other]
    assert rows(third, "sites", "id")[chained["id"]]["served_by"] == "loop"


def test_a_frozen_cable_clashes_with_a_street_of_its_own_until_it_is_taken_back(first):
    longest = max(rows(first, "cables", "cable").values(), key=lambda cable: cable["length_m"])
    name, line = longest["cable"], longest.geometry()
    second = revise(first, FREEZE=selected(table(first, "cables"), f"cable = '{name}'"))
    assert rows(second, "cables", "cable")[name].geometry().asWkt(7) == line.asWkt(7)
    layer = blocks()
    street = next(street for street in dug(second, layer) if line.distance(street.geometry().centroid()) < 1e-6)
    clash = refusal("revise", DESIGN=table(second, "cables"), FORBID=pick(layer, street), OPTIONS=QUICK)
    assert f"freeze {name} clashes with" in clash
    third = revise(second, FORBID=pick(layer, street), TAKE_BACK=f"freeze {name}\n")
    assert third.parent.name == "first-rev2"
    assert share_dug(third, street) == 0


def test_a_crossing_has_the_price_that_it_was_last_given(first):
    placed = rows(first, "sites", "id")
    ends = [placed[name].geometry() for name in ("hub-0", "hub-1")]
    all_streets = QgsGeometry.collectGeometry([street.geometry() for street in streets().getFeatures()])
    line = QgsGeometry.fromPolylineXY([all_streets.nearestPoint(end).asPoint() for end in ends]).asWkt()
    layer = scratch("LineString?crs=EPSG:4326&field=quote:double", [(line, 1234.0)])
    second = revise(first, CROSSING=layer, CROSSING_PRICE=99)
    third = revise(second, CROSSING=layer, CROSSING_PRICE_FIELD="quote")
    assert [[word.split(":")[1] for word in scenario_of(one)["crossing"]] for one in (second, third)] == [
        ["99"],
        ["1234"],
    ]
    assert "has no price" in refusal("revise", DESIGN=table(first, "cables"), CROSSING=layer)


def test_areas_to_avoid_add_up(first):
    one, other = islice(dug(first, blocks()), 2)
    areas = [street.geometry().centroid().buffer(0.0001, 4) for street in (one, other)]
    design = first
    for area in areas:
        design = revise(design, NEW_AVOID=scratch("Polygon?crs=EPSG:4326", [(area.asWkt(),)]))
    ducts = rows(design, "ducts", "fid").values()
    assert not any(duct.geometry().intersects(area.buffer(-1e-6, 2)) for duct in ducts for area in areas)


def test_changed_sites_are_taken_and_the_revision_stands_alone(first):
    fewer = added(sites().materialize(QgsFeatureRequest().setFilterExpression("id <> 'tower-3'")))
    second = revise(first, SITES=fewer)
    assert set(loops(first)) - set(loops(second)) == {"tower-3"}
    shutil.rmtree(first.parent)
    assert command("check", second.parent)["valid"]


def test_mistakes_are_named(first):
    cables, towers = table(first, "cables"), table(first, "sites")
    assert "two or more" in refusal("revise", DESIGN=cables, APART=selected(towers, "id = 'tower-7'"))
    assert "Give both" in refusal("revise", DESIGN=cables, PUT=selected(towers, "id = 'tower-7'"))
    assert "layer cables" in refusal("revise", DESIGN=cables, FREEZE=streets())
    assert "cannot be taken back" in refusal("revise", DESIGN=cables, TAKE_BACK="freeze L9")
    assert "another folder" in refusal("revise", DESIGN=cables, OUTPUT=str(first.parent))
    assert "audit them" in refusal("revise", DESIGN=streets())
