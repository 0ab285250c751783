//! Digs, entries and loops between hubs, on maps that are worked by hand.

use serde_json::{Value, json};

use crate::support::Desk;
use crate::{DEGREE, TOWN, features, streets, town};

const RUN: &str = "s.csv --streets st.geojson --prices p.toml";
const SHORT: &str = "--iterations 3000 --threads 1";
const UNIT: f64 = DEGREE / 1000.0;

fn desk(sites: &str, lines: &[(&str, &[[i32; 2]])]) -> Desk {
    let desk = Desk::new();
    desk.write("s.csv", format!("id,type,lon,lat\n{sites}"));
    desk.write("st.geojson", streets(lines));
    desk.write("p.toml", "[trench]\ndefault = 1\n");
    desk
}

/// One street, with a hub at each end and three towers near the first.
fn valley() -> Desk {
    let sites = "A,hub,0,0\nB,hub,0.01,0\na,tower,0.001,0\nb,tower,0.002,0\nc,tower,0.003,0\n";
    desk(sites, &[("road", &[[0, 0], [10, 0]])])
}

fn designed(desk: &Desk, flags: &str) -> Value {
    desk.json(&format!("design {RUN} {flags} {SHORT}"))["instances"][0].clone()
}

#[test]
fn in_a_valley_a_loop_ends_at_the_other_hub() {
    let desk = valley();
    let ran = designed(&desk, "--max-outage 0 --out o");
    assert_eq!(ran["cost"], (10.0 * UNIT).round());
    assert_eq!([&ran["quantities"]["worst_dig"], &ran["quantities"]["worst_hub_loss"]], [1, 0]);
    let ring = &features(&desk, "o/s.geojson", "LineString")[0]["properties"];
    assert_ne!(ring["sites"][0], ring["end_hub"]);
    assert!(ran["design"].is_null() && !desk.path("o/s.txt").exists());
    for design in ["o/s.geojson", "o/s.gpkg"] {
        assert_eq!(desk.json(&format!("check {RUN} {design}"))["cost"], ran["cost"]);
        desk.refuses(&format!("check {RUN} {design} --same-hub"), 1, &["--same-hub forbids that"]);
    }
    assert_eq!(designed(&desk, "--max-outage 0 --ports 1 --lock o/s.gpkg --out next")["quantities"]["added_cost"], 0);
}

#[test]
fn the_loss_of_a_hub_is_reported_and_limited_on_request() {
    let desk = valley();
    let free = designed(&desk, "--max-outage 3 --out o");
    assert_eq!(json!([free["cost"], free["quantities"]["worst_hub_loss"]]), json!([334, 3]));
    let flags = "--max-outage 2 --accept a:1km --survive-hub-loss";
    desk.refuses(&format!("check {RUN} o/s.geojson {flags}"), 1, &["the loss of hub A disconnects 3 towers"]);
    let safe = designed(&desk, &format!("{flags} --out safe"));
    assert!(safe["quantities"]["worst_hub_loss"].as_u64() <= Some(2) && safe["cost"].as_i64() > Some(334));
}

#[test]
fn a_limit_that_is_not_met_leaves_the_nearest_design_marked() {
    let (desk, flags) = (valley(), "--max-outage 0 --same-hub");
    let said = ["NOT VALID", "no design was found", "one dig at longitude", "--accept", "raise --max-outage"];
    desk.refuses(&format!("design {RUN} {flags} {SHORT} --out o"), 1, &said);
    assert!(desk.read("o/s.html").contains("Not valid."));
    desk.refuses(&format!("check {RUN} o/s.geojson"), 1, &["the outage limit is 0"]);
    let accepted = designed(&desk, &format!("{flags} --accept 0.002,0:2km --out accepted"));
    assert_eq!(accepted["quantities"]["unavoidable_cuts"][0]["kind"], "accepted");
    desk.refuses(&format!("design {RUN} --accept nowhere"), 2, &["--accept names 'nowhere'"]);
    desk.refuses(&format!("design {RUN} --separation 500"), 2, &["from 0.1 to 100 m"]);
}

#[test]
fn a_hub_gets_a_second_entry_where_the_limit_needs_one() {
    let desk = desk(
        "H,hub,0.002,-0.0005\na,tower,0.001,0.004\nb,tower,0.003,0.004\n",
        &[("road", &[[0, 0], [4, 0], [4, 4], [0, 4], [0, 0]])],
    );
    for (limit, entries, worst) in [(2, 1, 2), (0, 2, 1)] {
        let ran = designed(&desk, &format!("--max-outage {limit} --out o{limit}"));
        assert_eq!(desk.read(&format!("o{limit}/s.cuts.csv")).matches(",drop,").count() / 2, entries);
        assert_eq!(ran["quantities"]["worst_dig"], worst);
        assert_eq!(desk.json(&format!("check {RUN} o{limit}/s.geojson"))["cost"], ran["cost"]);
    }
}

#[test]
fn no_cable_takes_a_short_cut_through_a_hub() {
    let desk = town(120, 8);
    desk.json(&format!("design {TOWN} --max-outage 2 --out o --iterations 30000 --threads 1"));
    let hubs = features(&desk, "o/town.geojson", "Point");
    let is_hub = |vertex: &Value| hubs[..8].iter().any(|hub| hub["geometry"]["coordinates"] == *vertex);
    for cable in features(&desk, "o/town.geojson", "LineString") {
        let line = cable["geometry"]["coordinates"].as_array().unwrap();
        assert_eq!(is_hub(&line[0]), cable["properties"]["kind"] == "loop");
        assert!(!line[1..line.len() - 1].iter().any(is_hub), "{}", cable["properties"]);
    }
}

#[test]
fn a_cable_between_sites_in_one_position_has_no_length() {
    let desk = desk("H,hub,0,0\na,tower,0.004,0.001\nb,tower,0.004,0.001\n", &[("road", &[[0, 0], [4, 0]])]);
    let ran = designed(&desk, "--max-chain 0 --ports 2 --out o");
    assert!((ran["quantities"]["cable_metres"].as_f64().unwrap() - 10.0 * UNIT).abs() < 0.1, "{ran}");
    assert_eq!(desk.json(&format!("check {RUN} o/s.geojson"))["quantities"], ran["quantities"]);
}

#[test]
fn a_chained_tower_with_one_fibre_is_lost_to_a_dig_on_its_side() {
    let block: &[[i32; 2]] = &[[0, 0], [4, 0], [4, 4], [0, 4], [0, 0]];
    let desk =
        desk("H,hub,0,0\na,tower,0.004,0.004\nb,tower,0.004,0.006\n", &[("road", block), ("road", &[[4, 4], [4, 6]])]);
    desk.write("d.txt", "b 0 1\nc 1 2\n");
    let command = format!("check {RUN} d.txt --max-outage 0");
    desk.json(&command);
    desk.write("p.toml", "fibres_per_tower = 1\n[trench]\ndefault = 1\n");
    desk.refuses(&command, 1, &["disconnects 1 tower (b)"]);
}

#[test]
fn the_loss_budget_binds_the_search() {
    let desk = town(40, 3);
    let worst = |budget: f64| {
        desk.write("p.toml", format!("[trench]\ndefault = 1\n[optics]\nfibre = 1\nbudget = {budget}\n"));
        let ran = desk.json(&format!("design {TOWN} --prices p.toml --out o{budget} {SHORT}"));
        ran["instances"][0]["quantities"]["worst_loss_db"].as_f64().unwrap()
    };
    let budget = (0.8 * worst(1000.0)).floor();
    assert!(worst(budget) <= budget);
}
