//! What an audit reads and writes.

use serde_json::{Value, json};

use crate::support::Desk;
use crate::{AUDIT, desk, items};

fn lane() -> Desk {
    desk(&[("H", [0.0, 0.0]), ("=a</script>", [400.0, 0.0])], &[[[0.0, 0.0], [400.0, 0.0]]])
}

#[test]
fn a_check_sends_lines_without_attributes_to_the_audit() {
    let said = ["1 line has no kind/sites attributes", "ringwright audit"];
    lane().refuses("check s.csv c.geojson --streets c.geojson", 2, &said);
}

#[test]
fn ids_stay_text() {
    let desk = lane();
    let found = desk.json(&format!("{AUDIT} --out o"));
    assert!(desk.read(found["sites_table"].as_str().unwrap()).contains("\n'=a</script>,,served,"));
    assert!(!desk.read("o/s.audit.html").contains("a</script>"));
}

#[test]
fn no_output_replaces_an_input_or_an_edited_file() {
    let desk = lane();
    desk.json(&format!("{AUDIT} --out ."));
    assert_eq!(desk.run(&format!("{AUDIT} --out . --separation 2m")).stderr, "");
    desk.write("s.audit.sites.csv", "mine");
    desk.json(&format!("{AUDIT} --out ."));
    assert_eq!(desk.read("s.audit.sites.csv.1.old"), "mine");
    for layer in ["s.audit.geojson", "s.audit.gpkg"] {
        let before = std::fs::read(desk.path(layer)).unwrap();
        let again = desk.json(&format!("audit s.csv --cables {layer} --out ."));
        assert_eq!(json!([again["worst_dig"], again["geojson"]]), json!([1, "./s.audit-2.geojson"]));
        assert_eq!(std::fs::read(desk.path(layer)).unwrap(), before);
    }
}

#[test]
fn planned_lines_are_left_out_unless_all_are() {
    let desk = lane();
    let line = |status: &str, wkt: &str| format!("{status},\"LINESTRING ({wkt})\"\n");
    let planned = line("planned", "0 0, 0 0.001, 0.003597281 0");
    desk.write("all.csv", format!("status,wkt\n{planned}"));
    desk.write("some.csv", format!("status,wkt\n{planned}{}", line("live", "0 0, 0.003597281 0")));
    assert_eq!(desk.json("audit s.csv --cables all.csv")["towers_served"], 1);
    let found = desk.json("audit s.csv --cables some.csv");
    assert_eq!(found["route_metres"], 400.0);
    assert!(found["warnings"][0].as_str().unwrap().contains("left out 1 line whose status says planned or gone"));
}

#[test]
fn unusable_inputs_are_named() {
    let desk = lane();
    desk.write("none.geojson", r#"{"type":"FeatureCollection","features":[]}"#);
    desk.refuses("audit s.csv --cables none.geojson", 2, &["none.geojson", "cables must be lines"]);
    desk.refuses("audit s.csv --cables missing.gpkg", 2, &["missing.gpkg"]);
    desk.refuses(&format!("{AUDIT} --separation 1km"), 2, &["--separation must be from"]);
}

#[test]
fn fixes_on_a_town_hold_when_they_are_audited_as_lines() {
    let desk = Desk::new();
    desk.json("generate --towers 60 --hubs 2 --seed 3 --out town.csv --streets st.geojson");
    let ran = desk.json("design town.csv --streets st.geojson --max-outage none --iterations 2000 --threads 1 --out o");
    let found = desk.json("audit town.csv --cables o/town.gpkg --streets st.geojson --fixes 4 --out o");
    assert_eq!(json!([found["towers_served"], found["unjoined_lines"], found["open_ends"]]), json!([60, [], []]));
    assert_eq!(desk.json("check o")["valid"], true);
    // Lines that meet are joined, which the cables of a design are not.
    assert!(found["worst_dig"].as_u64() <= ran["instances"][0]["quantities"]["worst_dig"].as_u64());
    let layer: Value = serde_json::from_str(&desk.read("o/town.audit.geojson")).unwrap();
    assert_eq!(items(&layer["features"]).iter().filter(|feature| feature["properties"]["kind"] == "fix").count(), 4);
    let (again, last) = (desk.json("audit town.csv --cables o/town.audit.geojson"), &found["fixes"][3]);
    assert_eq!([&again["worst_dig"], &again["worst_hub_loss"]], [&last["worst_dig"], &last["worst_hub_loss"]]);
    crate::assert_near(&again["downtime"]["mean_minutes"], crate::number(&last["mean_minutes"]));
}
