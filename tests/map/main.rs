//! A planner's own map, through the command.

mod build_bound;
mod build_inputs;
mod build_search;
mod choices;
mod compare;
mod constraints;
mod coordinates;
mod demands;
mod drawn;
mod ducts;
mod inputs;
mod layers;
#[path = "../support/library.rs"]
mod library;
mod outputs;
mod pack;
mod page;
mod planner_rules;
mod protection;
mod real_data;
mod revisions;
mod saving;
mod scenarios;
mod splices;
mod stored;
#[path = "../support/mod.rs"]
mod support;
mod tables;
mod workbooks;

use serde_json::{Value, json};
use support::Desk;

/// A degree of a great circle, in metres.
const DEGREE: f64 = 111_195.08;
const QUICK: &str = "--iterations 20000 --threads 2";
const TOWN: &str = "town.csv --streets streets.geojson";
const CABLE_TOWN: &str = "town.csv --streets streets.geojson --objective cable";

/// A desk with a generated `town.csv` and `streets.geojson`.
fn town(towers: usize, hubs: usize) -> Desk {
    let desk = Desk::new();
    desk.json(&format!("generate --towers {towers} --hubs {hubs} --seed 3 --out town.csv --streets streets.geojson"));
    desk
}

/// Gives the town a column `need`, by each site's number.
fn add_demands(desk: &Desk, demand: impl Fn(usize) -> usize) {
    let text = desk.read("town.csv");
    let rows = text
        .lines()
        .skip(1)
        .enumerate()
        .map(|(site, row)| format!("{},{}\n", row.split(',').take(4).collect::<Vec<_>>().join(","), demand(site)));
    desk.write("town.csv", format!("id,type,lon,lat,need\n{}", rows.collect::<String>()));
}

/// Lines near the equator, in thousandths of a degree, each with its value of `highway`.
fn streets(lines: &[(&str, &[[i32; 2]])]) -> String {
    let feature = |(highway, points): &(&str, &[[i32; 2]])| {
        let coordinates: Vec<[f64; 2]> =
            points.iter().map(|point| point.map(|axis| f64::from(axis) / 1000.0)).collect();
        json!({ "type": "Feature", "properties": { "highway": highway }, "geometry": { "type": "LineString", "coordinates": coordinates } })
    };
    json!({ "type": "FeatureCollection", "features": lines.iter().map(feature).collect::<Vec<_>>() }).to_string()
}

/// The features of a GeoJSON file that have this kind of geometry.
fn features(desk: &Desk, file: &str, geometry: &str) -> Vec<Value> {
    let all: Value = serde_json::from_str(&desk.read(file)).unwrap();
    all["features"]
        .as_array()
        .unwrap()
        .iter()
        .filter(|feature| feature["geometry"]["type"] == geometry)
        .cloned()
        .collect()
}

/// The haversine length of a cable as it is drawn.
fn drawn_metres(cable: &Value) -> f64 {
    let points: Vec<[f64; 2]> = serde_json::from_value(cable["geometry"]["coordinates"].clone()).unwrap();
    let apart = |ends: &[[f64; 2]]| {
        let [[lon_a, lat_a], [lon_b, lat_b]] = [ends[0], ends[1]].map(|end| end.map(f64::to_radians));
        let haversine =
            ((lat_b - lat_a) / 2.0).sin().powi(2) + lat_a.cos() * lat_b.cos() * ((lon_b - lon_a) / 2.0).sin().powi(2);
        2.0 * haversine.sqrt().asin().to_degrees() * DEGREE
    };
    points.windows(2).map(apart).sum()
}

/// Each arc is rounded to a metre, so the sums may part by a little.
#[track_caller]
fn assert_cables_add_up(desk: &Desk, file: &str, total: &Value) {
    let drawn: f64 = features(desk, file, "LineString").iter().map(drawn_metres).sum();
    assert!((drawn / total.as_f64().unwrap() - 1.0).abs() < 3e-4, "{drawn} drawn, {total} stated");
}
