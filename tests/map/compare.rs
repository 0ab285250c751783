//! Two designs side by side, and what a design says of how it was made.

use ringwright::fibre::{self, SavedDesign};
use serde_json::{Value, json};

use crate::library::{options, solve};
use crate::support::Desk;
use crate::{DEGREE, TOWN, town};

const SHORT: &str = "--iterations 500 --threads 1";
const FIGURES: [&str; 3] = ["trench_metres", "cable_metres", "worst_cut"];

fn edit(desk: &Desk, from: &str, to: &str, change: impl FnOnce(&mut Value)) {
    let mut design: Value = serde_json::from_str(&desk.read(from)).unwrap();
    change(&mut design);
    desk.write(to, serde_json::to_string_pretty(&design).unwrap());
}

#[test]
fn the_figures_are_those_of_the_runs_from_either_file_or_from_the_lines_alone() {
    let desk = town(40, 2);
    let [a, b] = [("a", "0"), ("b", "none")].map(|(out, limit)| {
        desk.json(&format!("design {TOWN} --max-outage {limit} --out {out} {SHORT}"))["instances"][0]["quantities"]
            .clone()
    });
    let found = desk.json("compare a b/town.gpkg --out c");
    for (side, ran) in [("a", &a), ("b", &b)] {
        assert_eq!(found[side]["cost"].as_f64(), ran["build_cost"].as_f64());
        FIGURES.iter().chain(&["worst_avoidable_cut"]).for_each(|key| assert_eq!(found[side][key], ran[key], "{key}"));
        edit(&desk, &format!("{side}/town.geojson"), "bare.geojson", |design| design["ringwright"] = Value::Null);
        let bare = desk.json(&format!("compare bare.geojson {side}"));
        assert!(FIGURES.iter().all(|key| bare["difference"][key].as_f64().unwrap().abs() < 0.1), "{bare}");
        assert_eq!((&bare["a"]["cost"], &bare["moved"]), (&Value::Null, &json!([])));
        assert!((bare["shared_trench_metres"].as_f64().unwrap() - ran["trench_metres"].as_f64().unwrap()).abs() < 0.1);
    }
    assert_eq!(found["difference"]["cost"], b["build_cost"].as_f64().unwrap() - a["build_cost"].as_f64().unwrap());
    assert_eq!(found["notes"], json!(["the two were made with other settings (max outage)"]));
    assert!(desk.read("c/comparison.html").contains("town.gpkg"));

    edit(&desk, "a/town.geojson", "edited.geojson", |design| {
        design["features"][0]["geometry"]["coordinates"][2] = json!([3.1, 47.1]);
    });
    desk.refuses("compare a edited.geojson", 0, &["edited.geojson has been edited, so its cost is not known"]);
}

/// Sites on the equator, a thousandth of a degree apart in the order of their letters. Capitals are hubs.
fn draw(desk: &Desk, file: &str, cables: &[(&str, &str)]) {
    let ids = |sites: &str| sites.chars().map(String::from).collect::<Vec<_>>();
    let cable = |(kind, sites): &(&str, &str)| json!({ "properties": { "kind": kind, "sites": ids(sites) } });
    let site = |(place, id): (u8, char)| {
        let properties = json!({ "id": id, "served_by": if id.is_uppercase() { "hub" } else { "loop" } });
        json!({ "properties": properties, "geometry": { "type": "Point", "coordinates": [f64::from(place) / 1000.0, 0] } })
    };
    let all: Vec<Value> = cables.iter().map(cable).chain((0..).zip("HabcdefghijK".chars()).map(site)).collect();
    desk.write(file, json!({ "type": "FeatureCollection", "features": all }).to_string());
}

#[test]
fn towers_move_by_hub_loop_or_anchor_whatever_the_order_of_the_loops() {
    let desk = Desk::new();
    draw(&desk, "a.geojson", &[("loop", "Habc"), ("loop", "Hdef"), ("chain", "agh"), ("chain", "di")]);
    draw(&desk, "b.geojson", &[("loop", "Hfec"), ("loop", "Hba"), ("loop", "Kd"), ("chain", "bg"), ("chain", "ehj")]);
    let found = desk.json("compare a.geojson b.geojson");
    let moves: Vec<Value> =
        found["moved"].as_array().unwrap().iter().map(|one| json!([one["tower"], one["change"]])).collect();
    assert_eq!(json!(moves), json!([["d", "hub"], ["c", "loop"], ["h", "loop"], ["g", "anchor"]]));
    assert_eq!((&found["added"], &found["removed"]), (&json!(["j"]), &json!(["i"])));
    // All lines overlap, and a cut next to H loses every tower.
    assert!((found["a"]["trench_metres"].as_f64().unwrap() - 0.009 * DEGREE).abs() < 0.02);
    assert_eq!(found["a"]["worst_cut"], 9);
}

#[test]
fn release_1s_layers_compare_and_other_files_are_refused() {
    let (desk, stored) = (town(5, 1), format!("{}/tests/stored", env!("CARGO_MANIFEST_DIR")));
    let found = desk.json(&format!("compare {stored}/village.v1.geojson {stored}/village.v1.gpkg"));
    assert_eq!((&found["a"]["cost"], &found["b"]["cost"]), (&json!(2940.27), &json!(2940.27)));
    assert_eq!((&found["b"]["worst_cut"], &found["moved"]), (&json!(8), &json!([])));
    desk.refuses("compare town.csv town.csv", 2, &["town.csv", "give NAME.geojson"]);
    desk.refuses("compare streets.geojson streets.geojson", 2, &["not a design"]);
    for name in ["o/x.geojson", "o/y.geojson"] {
        desk.write(name, "");
    }
    desk.refuses("compare o o", 2, &["several designs", "x.geojson, y.geojson"]);
}

#[test]
fn the_stored_first_label_still_opens() {
    let stored = format!("{}/tests/stored/village.label-v1.geojson", env!("CARGO_MANIFEST_DIR"));
    let (desk, sites) = (Desk::new(), stored.replace("label-v1.geojson", "csv"));
    assert_eq!(desk.json(&format!("compare {stored} {stored}"))["a"]["cost"], 2940.27);
    desk.refuses(&format!("check {sites} {stored} --max-loop 29"), 0, &["was made with other settings (rules)"]);
}

#[test]
fn designs_in_memory_compare() {
    let map = fibre::generate_map(12, 1, 5).unwrap();
    let best = solve(&map, &options(100, 0)).unwrap();
    let saved = SavedDesign::new(&map, &best.design).unwrap();
    assert_eq!(saved.figures.cable_metres, best.assessment.quantities.unwrap().cable_metres);
    assert_eq!(fibre::compare(saved.clone(), saved).difference.cost, Some(0.0));
}

#[test]
fn check_warns_of_other_settings_and_inputs_also_for_a_file_alone() {
    let desk = town(12, 1);
    desk.json(&format!("design {TOWN} --max-outage 5 --out o {SHORT}"));
    for ending in ["geojson", "gpkg"] {
        std::fs::copy(desk.path(&format!("o/town.{ending}")), desk.path(&format!("alone.{ending}"))).unwrap();
    }
    for design in ["alone.geojson", "alone.gpkg", "o/town.txt"] {
        let check = |flags: &str| desk.run(&format!("check {TOWN} {design} {flags}")).stderr;
        assert!(!check("--max-outage 5").contains("was made with"));
        let said =
            format!("warning: {design} was made with other settings (max outage); --max-outage was 5, and is now 9");
        assert!(check("--max-outage 9").contains(&said));
    }
    desk.write("town.csv", desk.read("town.csv") + "spare,hub,3.001,47.001\n");
    desk.refuses(&format!("check {TOWN} alone.gpkg --max-outage 5"), 0, &["was made with other inputs (sites"]);
}
