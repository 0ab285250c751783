//! These need the maps in `../shared`.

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

/// The first trench lets one dig cut off the hub that is nearest to most towers.
#[test]
#[ignore = "needs ../shared"]
fn closed_loops_leave_a_hemmed_in_hub_for_another() {
    let desk = Desk::new();
    for seed in 1..=4 {
        let result = desk.json(&format!(
            "design SHARED/data/geo/helsinki.csv --streets SHARED/data/geo/helsinki-streets.geojson --same-hub \
             --prices SHARED/data/prices/typical.toml --iterations 800000 --threads 1 --seed {seed} --out o{seed}"
        ));
        assert_eq!(result["instances"][0]["quantities"]["worst_dig"], 5, "seed {seed}");
    }
}
