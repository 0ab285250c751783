//! Bridges, tunnels and barriers.

use ringwright::Source;
use serde_json::json;

use crate::support::Desk;
use crate::{BYPASS, Line, ROAD, SHORT, layer, line, metres, road, scenario, sites};

#[test]
fn no_drop_ends_on_a_bridge_or_in_a_tunnel() {
    for (name, value, expected) in
        [("tunnel", "yes", 1200), ("bridge", "T", 1200), ("bridge", "no", 600), ("tunnel", "building_passage", 600)]
    {
        let streets = [line(json!({ "highway": "service", name: value }), ROAD), road(BYPASS)];
        let mut scenario = scenario([500.0, 100.0], &streets);
        scenario.objective = Some(ringwright::fibre::Goal::Cable);
        let instance = ringwright::fibre::Instance::read(&scenario).unwrap();
        assert_eq!(instance.length(ringwright::fibre::Site(0), ringwright::fibre::Site(1)), expected, "{name}={value}");
    }
}

#[test]
fn nothing_joins_a_bridge_from_the_side() {
    // The tower is 500 + 400 m away if the side street joins the road, and otherwise 400 + 500 + 100 m.
    let span: Line = &[[0.0, 0.0], [500.0, 0.0], [1000.0, 0.0]];
    let (near, through): (Line, Line) =
        (&[[500.0, 0.5], [500.0, 400.0]], &[[500.0, -50.0], [500.0, 0.0], [500.0, 400.0]]);
    let top: Line = &[[0.0, 0.0], [0.0, 400.0], [500.0, 400.0]];
    for (bridge, expected) in [("no", 800), ("yes", 1000)] {
        let main = line(json!({ "highway": "service", "bridge": bridge }), span);
        for side in [near, through] {
            assert_eq!(metres(&scenario([500.0, 300.0], &[main.clone(), road(top), road(side)])), expected);
        }
        let mut ducted = scenario([500.0, 300.0], &[main, road(top)]);
        ducted.ducts = Some(Source::bytes("ducts.geojson", layer(&[line(json!({}), through)])));
        assert_eq!(metres(&ducted), expected);
    }
}

#[test]
fn a_bridge_is_joined_at_its_ends_and_may_carry_a_duct() {
    let bridge = line(json!({ "highway": "service", "bridge": "yes" }), &[[400.5, 0.0], [599.5, 0.0]]);
    let streets = [road(&[[0.0, 0.0], [400.0, 0.0]]), bridge, road(&[[600.0, 0.0], [1000.0, 0.0]]), road(BYPASS)];
    assert_eq!(metres(&scenario(ROAD[1], &streets)), 1000);
    let bridge = line(json!({ "highway": "service", "bridge": "yes" }), &[[400.0, 0.0], [600.0, 0.0]]);
    let desk = Desk::new();
    desk.write("s.csv", sites(ROAD[1]));
    desk.write("w.geojson", layer(&[streets[0].clone(), bridge, streets[2].clone()]));
    desk.write("d.geojson", layer(&[line(json!({}), &[[0.0, 0.0], [500.0, 3.0], [1000.0, 0.0]])]));
    desk.json(&format!("design s.csv --streets w.geojson --ducts d.geojson --max-outage 0 --out o {SHORT}"));
    assert!(desk.read("o/s.materials.csv").contains("trench existing duct duct=yes,,,,,1000,m"));
}

const ACROSS: Line = &[[-500.0, 30.0], [1500.0, 30.0]];

#[test]
fn a_drop_keeps_to_its_own_side() {
    let north = road(&[[0.0, 0.0], [0.0, 130.0], [600.0, 130.0]]);
    for (properties, expected) in [
        (json!({ "highway": "motorway" }), 700),
        (json!({ "railway": "rail" }), 700),
        (json!({ "waterway": "river" }), 700),
        (json!({ "waterway": "stream", "tunnel": "culvert" }), 560),
        (json!({ "highway": "motorway", "bridge": "yes" }), 560),
        (json!({ "railway": "tram" }), 560),
    ] {
        let streets = [road(ROAD), north.clone(), line(properties.clone(), ACROSS)];
        assert_eq!(metres(&scenario([500.0, 60.0], &streets)), expected, "{properties}");
    }
}

#[test]
fn a_crossing_with_no_way_round_is_listed_and_priced() {
    let desk = Desk::new();
    desk.write("s.csv", sites([500.0, 60.0]));
    desk.write("w.geojson", layer(&[road(ROAD), line(json!({ "id": "brook", "waterway": "stream" }), ACROSS)]));
    for (book, price) in [("crossing = 777", 777), ("", 1000)] {
        desk.write("p.toml", format!("[trench]\ndefault = 10\n{book}"));
        let result = desk.json(&format!("design s.csv --streets w.geojson --prices p.toml --out {price} {SHORT}"));
        assert_eq!(result["total"], 5600 + price);
        let bill = desk.read(&format!("{price}/s.materials.csv"));
        assert!(bill.contains(&format!("trench crossings,,,,,1,each,{price},{price},")), "{bill}");
        desk.write("alone/s.geojson", desk.read(&format!("{price}/s.geojson")));
        let verdict = desk.json("check s.csv alone/s.geojson --streets w.geojson");
        assert_eq!((&verdict["cost"], &verdict["warnings"]), (&result["total"], &json!([])));
    }
    desk.refuses(&format!("design s.csv --streets w.geojson --objective cable {SHORT}"), 0, &["must cross", ": T"]);
}
