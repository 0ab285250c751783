//! Which lines are streets, whatever their source.

use ringwright::Source;
use serde_json::{Value, json};

use crate::support::Desk;
use crate::{BYPASS, ROAD, SHORT, degrees, layer, line, metres, road, scenario, sites};

fn with_shortcut(properties: &Value) -> ringwright::fibre::Scenario {
    scenario(ROAD[1], &[line(properties.clone(), ROAD), road(BYPASS)])
}

#[test]
fn what_cannot_be_dug_is_no_street() {
    for properties in [
        json!({ "osm_id": "1", "highway": null, "waterway": "stream" }),
        json!({ "osm_id": "1", "other_tags": "\"railway\"=>\"tram\"" }),
        json!({ "osm_id": "1", "name": "a hedge" }),
        json!({ "@id": "way/1", "route": "ferry" }),
        json!({ "power": "line" }),
        json!({ "highway": "corridor" }),
        json!({ "highway": "platform" }),
        json!({ "highway": "motorway_link" }),
        json!({ "highway": "steps" }),
        json!({ "highway": "pedestrian", "area": "yes" }),
        json!({ "highway": "footway", "other_tags": "\"name\"=>\"\\\"A\\\", B\",\"indoor\"=>\"yes\"" }),
        json!({ "tags": { "highway": "path", "sac_scale": "alpine_hiking" } }),
        json!({ "tags": "{\"highway\": \"proposed\"}" }),
        json!({ "osm_id": "1", "fclass": "motorway" }),
        json!({ "osm_id": "1", "fclass": "river" }),
        json!({ "subtype": "road", "class": "motorway", "subclass": "link" }),
        json!({ "subtype": "road", "class": "primary", "road_flags": [{ "values": ["is_under_construction"] }] }),
        json!({ "subtype": "rail", "class": "standard_gauge" }),
        json!({ "subtype": "water" }),
    ] {
        assert_eq!(metres(&with_shortcut(&properties)), 1800, "{properties}");
    }
    for properties in [
        json!({ "name": "the planner's own" }),
        json!({ "highway": "residential", "railway": "tram" }),
        json!({ "osm_id": "1", "fclass": "track_grade2", "bridge": "F", "tunnel": "F" }),
        json!({ "subtype": "road", "class": "residential" }),
    ] {
        assert_eq!(metres(&with_shortcut(&properties)), 1000, "{properties}");
    }
}

#[test]
fn a_rule_that_prices_a_class_brings_it_back() {
    for (name, value) in [("railway", "rail"), ("highway", "corridor")] {
        let mut scenario = with_shortcut(&json!({ "osm_id": 1, name: value }));
        scenario.cost = vec![format!("{name}={value}:1").parse().unwrap()];
        assert_eq!(metres(&scenario), 1000, "{name}");
    }
}

#[test]
fn a_roundabout_may_be_a_polygon() {
    let ring = degrees(&[[0.0, 0.0], [1000.0, 0.0], [500.0, -100.0], [0.0, 0.0]]);
    for (area, expected) in [("no", 1000), ("yes", 1800)] {
        let geometry = json!({ "type": "Polygon", "coordinates": [ring] });
        let polygon = json!({ "properties": { "highway": "primary", "area": area }, "geometry": geometry });
        assert_eq!(metres(&scenario(ROAD[1], &[polygon, road(BYPASS)])), expected);
    }
}

#[test]
fn the_bill_names_each_class_also_for_part_of_a_segment() {
    let flags = json!([{ "values": ["is_bridge"], "between": [0.2, 0.3] }]).to_string();
    let private = json!([{ "access_type": "allowed", "when": { "recognized": ["as_private"] }, "between": [0.5, 1] }]);
    let streets = [
        line(
            json!({ "subtype": "road", "class": "service", "road_flags": flags, "access_restrictions": private }),
            ROAD,
        ),
        line(json!({ "highway": "service", "bridge": "viaduct" }), &[[1000.0, 0.0], [1050.0, 0.0]]),
        line(json!({ "highway": "service", "tunnel": "yes" }), &[[1050.0, 0.0], [1070.0, 0.0]]),
        line(json!({ "highway": "path" }), &[[1070.0, 0.0], [1100.0, 0.0]]),
    ];
    let desk = Desk::new();
    desk.write("s.csv", sites([1100.0, 0.0]));
    desk.write("w.geojson", layer(&streets));
    desk.json(&format!("design s.csv --streets w.geojson --max-outage none --out o {SHORT}"));
    let bill = desk.read("o/s.materials.csv");
    for (class, metres) in
        [("bridge=yes", 150), ("tunnel=yes", 20), ("highway=path", 30), ("access=private", 500), ("default", 400)]
    {
        assert!(bill.contains(&format!("trench {class},,,,,{metres},m")), "{class}: {bill}");
    }
}

#[test]
fn a_duct_that_is_not_there_is_not_used() {
    let with_duct = |status: &str, rules: &[&str]| {
        let mut scenario = scenario(ROAD[1], &[road(BYPASS)]);
        let ducts = [line(json!({ "status": status }), ROAD), line(json!({}), &BYPASS[..2])];
        scenario.ducts = Some(Source::bytes("ducts.geojson", layer(&ducts)));
        scenario.cost = rules.iter().map(|rule| rule.parse().unwrap()).collect();
        metres(&scenario)
    };
    let statuses = ["operational", "proposed", "underConstruction", "Under construction", "decommissioned"];
    assert_eq!(statuses.map(|status| with_duct(status, &[])), [1000, 1800, 1800, 1800, 1800]);
    assert_eq!(with_duct("planned", &["status=planned:1"]), 1000);
}

#[test]
fn a_road_that_is_drawn_twice_is_one_road() {
    let dense: Vec<[f64; 2]> = (0..=1500).map(|step| [f64::from(step) / 1.5, 0.2]).collect();
    let twins: [&[[f64; 2]]; 5] = [
        &[[0.0, 0.0], [400.0, 0.0], [1000.0, 0.0]],
        &[[1000.0, 0.6], [700.0, -0.5], [300.0, 0.7], [0.0, 0.6]],
        &[[-200.0, 0.0], [1200.0, 0.0]],
        &[[0.0, 0.0], [10.0, 0.0], [990.0, 0.0], [1000.0, 0.0]],
        &dense,
    ];
    let desk = Desk::new();
    desk.write("s.csv", sites(ROAD[1]));
    for (number, twin) in twins.into_iter().enumerate() {
        for (order, streets) in [[road(ROAD), road(twin)], [road(twin), road(ROAD)]].iter().enumerate() {
            desk.write("w.geojson", layer(streets));
            let result =
                desk.json(&format!("design s.csv --streets w.geojson --max-outage 0 --out o{number}{order} {SHORT}"));
            let trench = result["instances"][0]["quantities"]["trench_metres"].as_f64().unwrap();
            assert!((1000.0..1002.0).contains(&trench), "twin {number} in order {order}: {trench}");
        }
    }
}
