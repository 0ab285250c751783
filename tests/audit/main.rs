//! The audit of an existing network, through the command. Maps are in metres from 0, 0, where a plane fits the globe.

mod brute_force;
mod by_hand;
mod files;
#[allow(dead_code, reason = "each test program uses a part")]
#[path = "../support/mod.rs"]
mod support;

use serde_json::{Value, json};
use support::Desk;

/// A degree of a great circle, in metres.
const DEGREE: f64 = 111_195.08;
/// With this book, a kilometre that can lose a tower is 1,000 minutes of its downtime, and costs 1,000 to dig.
const PRICES: &str = "[trench]\ndefault = 1\n[downtime]\ndigs_per_km_year = 1\nhours_to_mend = 16.666666667\n";
const AUDIT: &str = "audit s.csv --cables c.geojson --prices p.toml";

type Place = [f64; 2];

fn layer(lines: &[impl AsRef<[Place]>]) -> String {
    let feature = |line: &[Place]| {
        let coordinates: Vec<Place> = line.iter().map(|place| place.map(|metres| metres / DEGREE)).collect();
        json!({ "type": "Feature", "properties": {}, "geometry": { "type": "LineString", "coordinates": coordinates } })
    };
    let features: Vec<Value> = lines.iter().map(|line| feature(line.as_ref())).collect();
    json!({ "type": "FeatureCollection", "features": features }).to_string()
}

/// A site whose id starts with `H` is a hub.
fn desk(sites: &[(impl AsRef<str>, Place)], cables: &[impl AsRef<[Place]>]) -> Desk {
    let (desk, mut table) = (Desk::new(), String::from("id,type,lon,lat\n"));
    for (id, [x, y]) in sites {
        let kind = if id.as_ref().starts_with('H') { "hub" } else { "tower" };
        table += &format!("{},{kind},{:.12},{:.12}\n", id.as_ref(), x / DEGREE, y / DEGREE);
    }
    desk.write("s.csv", table);
    desk.write("c.geojson", layer(cables));
    desk.write("p.toml", PRICES);
    desk
}

fn number(value: &Value) -> f64 {
    value.as_f64().unwrap_or_else(|| panic!("{value} is no number"))
}

fn items(list: &Value) -> &[Value] {
    list.as_array().unwrap()
}

fn in_metres(position: &Value) -> Place {
    [0, 1].map(|axis| number(&position[axis]) * DEGREE)
}

#[track_caller]
fn assert_near(value: &Value, wanted: f64) {
    assert!((number(value) - wanted).abs() < 0.06, "{value} is not {wanted}");
}
