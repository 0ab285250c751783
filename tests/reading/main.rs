//! Maps and tables as people have them, under the default settings. Lengths are worked by hand.

mod formats;
mod levels;
mod positions;
mod release_2;
mod streets;
#[path = "../support/mod.rs"]
#[allow(dead_code, reason = "each test program uses a part")]
mod support;
mod workbooks;

use std::io::{Cursor, Write};

use ringwright::Source;
use ringwright::fibre::{Instance, Positions, Scenario, Site};
use serde_json::{Value, json};

/// A degree of a great circle, in metres.
const DEGREE: f64 = 111_195.08;
const SHORT: &str = "--iterations 200 --threads 1";

type Line<'a> = &'a [[f64; 2]];

const ROAD: Line = &[[0.0, 0.0], [1000.0, 0.0]];
/// From one end of the road to the other, 400 m to the north.
const BYPASS: Line = &[[0.0, 0.0], [0.0, 400.0], [1000.0, 400.0], [1000.0, 0.0]];

/// Metres east and north of where the equator meets the prime meridian.
fn degrees(line: Line) -> Vec<[f64; 2]> {
    line.iter().map(|metres| metres.map(|axis| axis / DEGREE)).collect()
}

fn line(properties: Value, line: Line) -> Value {
    json!({ "type": "Feature", "properties": properties, "geometry": { "type": "LineString", "coordinates": degrees(line) } })
}

fn road(course: Line) -> Value {
    line(json!({ "highway": "residential" }), course)
}

fn layer(features: &[Value]) -> String {
    json!({ "type": "FeatureCollection", "features": features }).to_string()
}

/// The hub `H` at the start of the road, and the tower `T`.
fn sites(tower: [f64; 2]) -> String {
    let [lon, lat] = degrees(&[tower])[0];
    format!("id,type,lon,lat\nH,hub,0,0\nT,tower,{lon},{lat}\n")
}

fn scenario(tower: [f64; 2], streets: &[Value]) -> Scenario {
    let mut scenario = Scenario::new(Source::bytes("sites.csv", sites(tower)));
    scenario.streets = Some(Source::bytes("streets.geojson", layer(streets)));
    scenario
}

/// The metres from the hub to the tower, on a map that gives no warning.
#[track_caller]
fn metres(scenario: &Scenario) -> i64 {
    let instance = Instance::read(scenario).unwrap();
    assert_eq!(instance.warnings(), [""; 0]);
    instance.length(Site(0), Site(1))
}

/// Each site's id, whether it is a hub, and its position in hundred-thousandths of a degree, about a metre.
type Sites = Vec<(String, bool, [i64; 2])>;

fn read(name: &str, content: impl Into<Vec<u8>>, choose: impl FnOnce(&mut Scenario)) -> Result<Sites, String> {
    let mut scenario = Scenario::new(Source::bytes(name, content));
    choose(&mut scenario);
    let instance = Instance::read(&scenario).map_err(|error| error.to_string())?;
    let Positions::Globe(positions) = instance.positions() else { panic!("a map is on the globe") };
    let positions = positions.iter().map(|position| position.map(|axis| (axis * 1e5).round() as i64));
    Ok(instance.sites().zip(positions).map(|(site, at)| (instance.id(site), instance.is_hub(site), at)).collect())
}

/// 45°30'36" is 45.51, and 9°15'36" is 9.26.
fn hub_and_tower() -> Result<Sites, String> {
    Ok(vec![("H".into(), true, [925_000, 4_550_000]), ("T".into(), false, [926_000, 4_551_000])])
}

#[track_caller]
fn assert_refused(result: Result<Sites, String>, phrase: &str) {
    assert!(result.as_ref().is_err_and(|error| error.contains(phrase)), "no {phrase:?} in {result:?}");
}

fn archive(members: &[(&str, &str)]) -> Vec<u8> {
    let mut zip = zip::ZipWriter::new(Cursor::new(Vec::new()));
    for (name, content) in members {
        zip.start_file(*name, zip::write::SimpleFileOptions::default()).unwrap();
        zip.write_all(content.as_bytes()).unwrap();
    }
    zip.finish().unwrap().into_inner()
}
