//! These need Liechtenstein in `../shared`.

use crate::support::Desk;
use crate::{QUICK, assert_cables_add_up, features};

#[test]
#[ignore = "needs ../shared"]
fn the_streets_are_the_same_as_geojson_and_as_pbf() {
    let desk = Desk::new();
    let total = &desk.json(&format!(
        "design SHARED/data/geo/sites.csv --streets SHARED/data/geo/streets.geojson --objective cable --out o {QUICK}"
    ))["total"];
    assert_cables_add_up(&desk, "o/sites.geojson", total);
    let verdict =
        desk.json("check SHARED/data/geo/sites.csv o/sites.geojson --streets SHARED/data/geo/liechtenstein.osm.pbf");
    assert!((verdict["cost"].as_i64().unwrap() - total.as_i64().unwrap()).abs() < 10);
}

#[test]
#[ignore = "needs ../shared"]
fn every_building_is_joined() {
    let desk = Desk::new();
    let total = &desk.json(&format!(
        "design SHARED/data/geo/buildings.csv --streets SHARED/data/geo/streets.geojson --objective cable --out o {QUICK}"
    ))["total"];
    assert_cables_add_up(&desk, "o/buildings.geojson", total);
    assert_eq!(features(&desk, "o/buildings.geojson", "Point").len(), 9003);
}
