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

/// The changes of one kind, each as its sentence and its cost.
fn changes(found: &Value, kind: &str) -> Vec<(String, Option<f64>)> {
    let own = found["changes"].as_array().unwrap().iter().filter(|change| change["kind"] == kind);
    own.map(|change| (change["what"].as_str().unwrap().into(), change["cost"].as_f64())).collect()
}

/// Costs are whole, and add up, so each may be off by one or two.
#[track_caller]
fn assert_changes(found: &Value, kind: &str, expected: &[(&str, Option<f64>)]) {
    let changes = changes(found, kind);
    assert_eq!(changes.len(), expected.len(), "{changes:#?}");
    for ((what, cost), expected) in changes.iter().zip(expected) {
        let is_near =
            cost.zip(expected.1).map_or(*cost == expected.1, |(cost, expected)| (cost - expected).abs() <= 2.0);
        assert!(what == expected.0 && is_near, "{changes:#?}");
    }
}

#[track_caller]
fn assert_adds_up(found: &Value) {
    for key in ["cost", "trench_cost", "cable_cost", "equipment_cost"] {
        let sum: f64 = found["changes"].as_array().unwrap().iter().filter_map(|change| change[key].as_f64()).sum();
        assert!((sum - found["difference"][key].as_f64().unwrap()).abs() < 1e-6, "{key}: {sum} in {found}");
    }
}

/// A thousandth of a degree, in metres.
const STEP: f64 = DEGREE / 1000.0;
const BOOK: &str =
    "currency = 'EUR'\n[cable]\n12 = 1\n[equipment]\nclosure = 100\nport = 50\n[trench]\ndrop = 20\ndefault = 10\n";

/// A hub H where High Street meets Farm Road, and Mill Lane off the far end of High Street. There is one way to each
/// place, and each tower gets a loop of its own, so the design is forced.
fn village(desk: &Desk, out: &str, towers: &str, book: &str) {
    let street = |name: &str, line: [[f64; 2]; 2]| json!({ "type": "Feature", "properties": { "name": name }, "geometry": { "type": "LineString", "coordinates": line } });
    let streets = [
        street("High Street", [[0.0, 0.0], [0.01, 0.0]]),
        street("Farm Road", [[0.0, 0.0], [-0.004, 0.0]]),
        street("Mill Lane", [[0.01, 0.0], [0.01, 0.005]]),
    ];
    desk.write("streets.geojson", json!({ "type": "FeatureCollection", "features": streets }).to_string());
    desk.write("v.csv", format!("id,type,lon,lat\nH,hub,0,0\n{towers}"));
    desk.write("p.toml", book);
    let flags = "--streets streets.geojson --prices p.toml --max-outage none --max-loop 1 --max-chain 0";
    desk.json(&format!("design v.csv {flags} --out {out} {SHORT}"));
}

#[test]
fn each_change_costs_what_it_does_by_hand() {
    let desk = Desk::new();
    village(&desk, "a", "inn,tower,0.01,0\nfarm,tower,-0.004,0\n", BOOK);
    let towers = "mill,tower,0.011,0.005\ninn,tower,0.01,0\n";
    village(&desk, "b", towers, BOOK);
    let found = desk.json("compare a b");
    assert_adds_up(&found);
    let [(new, drop), (gone, _)] = &changes(&found, "tower")[..] else { panic!("{found}") };
    assert!(new.starts_with("mill is new, on a new loop") && new.ends_with("; 111 m of drop added"), "{new}");
    assert!(gone.starts_with("farm is gone from a former loop"), "{gone}");
    assert!((drop.unwrap() - 20.0 * STEP).abs() <= 2.0);
    // Each loop has its cable both ways, a closure and two ports.
    let [(new, dearer), (gone, cheaper)] = &changes(&found, "loop")[..] else { panic!("{found}") };
    assert!(
        new.ends_with("serves mill: 3,558 m of cable") && gone.ends_with("is gone: 890 m of cable"),
        "{new} {gone}"
    );
    assert!(
        (dearer.unwrap() - 32.0 * STEP - 200.0).abs() <= 2.0 && (cheaper.unwrap() + 8.0 * STEP + 200.0).abs() <= 2.0
    );
    assert_changes(&found, "trench-added", &[("556 m added in Mill Lane", Some(50.0 * STEP))]);
    assert_changes(&found, "trench-given-up", &[("445 m given up in Farm Road", Some(-40.0 * STEP))]);
    assert_eq!((found["changes"].as_array().unwrap().len(), &found["notes"]), (6, &json!([])));
    assert!((found["shared_trench_metres"].as_f64().unwrap() - 10.0 * STEP).abs() < 0.02);
    desk.refuses("compare a b", 0, &["556 m added in Mill Lane", "all changes: +6,00"]);

    village(&desk, "dearer", towers, &BOOK.replace("default = 10", "default = 12"));
    let found = desk.json("compare a dearer");
    assert_adds_up(&found);
    assert!(changes(&found, "setting").contains(&("prices.trench.default was 10, and is 12".into(), None)));
    assert_changes(&found, "trench-added", &[("556 m added in Mill Lane", Some(60.0 * STEP))]);
    assert_changes(&found, "rest", &[("Prices changed for what both designs have", Some(20.0 * STEP))]);

    // A GeoJSON alone has no ducts, and so only the cost of all its trench.
    std::fs::copy(desk.path("b/v.geojson"), desk.path("alone.geojson")).unwrap();
    let found = desk.json("compare a alone.geojson");
    assert_adds_up(&found);
    assert_changes(&found, "rest", &[("The trench that is added and given up, taken together", Some(30.0 * STEP))]);
    assert!(found["notes"][0].as_str().unwrap().contains("NAME.gpkg"));
    // Nor is the GeoPackage of another design believed.
    std::fs::copy(desk.path("dearer/v.gpkg"), desk.path("alone.gpkg")).unwrap();
    assert_eq!(desk.json("compare a alone.geojson")["changes"], found["changes"]);

    village(&desk, "dollars", towers, &BOOK.replace("EUR", "USD"));
    assert!(desk.json("compare a dollars")["changes"].as_array().unwrap().iter().all(|one| one["cost"].is_null()));
}

#[test]
fn sites_that_stand_elsewhere_and_hubs_are_changes() {
    let desk = Desk::new();
    village(&desk, "a", "inn,tower,0.005,0.001\nmill,tower,0.01,0.005\n", BOOK);
    village(&desk, "b", "inn,tower,0.005,0.002\nmill,hub,0.01,0.005\nK,hub,-0.004,0\n", BOOK);
    let found = desk.json("compare a b");
    assert_adds_up(&found);
    assert_changes(&found, "tower", &[("inn stands 111 m from where it did; 111 m of drop added", Some(20.0 * STEP))]);
    let hubs = [("K is a new hub, without cables", Some(0.0)), ("mill was a tower, and is a hub", Some(0.0))];
    assert_changes(&found, "hub", &hubs);
    assert_changes(&found, "rest", &[]);
}

/// The drops of two towers that stand in line lie on each other, and both are dug.
#[test]
fn a_design_shares_all_its_trench_with_itself_also_where_lines_touch() {
    let desk = Desk::new();
    village(&desk, "a", "near,tower,0.005,0.001\nfar,tower,0.0050001,0.002\n", BOOK);
    std::fs::copy(desk.path("a/v.geojson"), desk.path("alone.geojson")).unwrap();
    edit(&desk, "alone.geojson", "bare.geojson", |design| design["ringwright"] = Value::Null);
    for design in ["a", "a/v.gpkg", "alone.geojson", "bare.geojson"] {
        let found = desk.json(&format!("compare {design} {design}"));
        assert_eq!((&found["shared_trench_metres"], &found["changes"]), (&found["a"]["trench_metres"], &json!([])));
    }
    // Lines that have come back from a GIS a few centimetres off are the same lines.
    edit(&desk, "bare.geojson", "nudged.geojson", |design| {
        for cable in design["features"].as_array_mut().unwrap() {
            for vertex in
                cable["geometry"]["coordinates"].as_array_mut().unwrap().iter_mut().filter(|one| one.is_array())
            {
                vertex[1] = json!(vertex[1].as_f64().unwrap() + 5e-7);
            }
        }
    });
    assert_eq!(desk.json("compare bare.geojson nudged.geojson")["changes"], json!([]));
}

#[test]
fn the_changes_of_whole_designs_add_up_and_leave_no_rest() {
    let desk = town(60, 2);
    let fewer: Vec<String> = desk.read("town.csv").lines().take(55).map(String::from).collect();
    desk.write("fewer.csv", fewer.join("\n"));
    for flags in ["--max-outage 5", "--objective cable"] {
        let [a, b] = ["town", "fewer"].map(|sites| {
            let out = format!("{sites}{}", flags.len());
            desk.json(&format!("design {sites}.csv --streets streets.geojson {flags} --out {out} {SHORT}"));
            out
        });
        let found = desk.json(&format!("compare {a} {b}"));
        assert_adds_up(&found);
        assert_changes(&found, "rest", &[]);
        assert_changes(&found, "setting", &[]);
        assert_eq!(changes(&found, "tower").len(), 8);
        for key in ["trench_metres", "cable_metres"] {
            let sum: f64 = found["changes"].as_array().unwrap().iter().filter_map(|one| one[key].as_f64()).sum();
            assert!((sum - found["difference"][key].as_f64().unwrap()).abs() < 5.0, "{key}: {sum} in {found}");
        }
    }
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
        FIGURES
            .iter()
            .chain(&["worst_dig", "worst_avoidable_cut"])
            .for_each(|key| assert_eq!(found[side][key], ran[key], "{key}"));
        edit(&desk, &format!("{side}/town.geojson"), "bare.geojson", |design| design["ringwright"] = Value::Null);
        let bare = desk.json(&format!("compare bare.geojson {side}"));
        assert!(FIGURES.iter().all(|key| bare["difference"][key].as_f64().unwrap().abs() < 0.1), "{bare}");
        assert_eq!((&bare["a"]["cost"], &bare["moved"]), (&Value::Null, &json!([])));
        assert!((bare["shared_trench_metres"].as_f64().unwrap() - ran["trench_metres"].as_f64().unwrap()).abs() < 0.1);
    }
    assert_eq!(found["difference"]["cost"], b["build_cost"].as_f64().unwrap() - a["build_cost"].as_f64().unwrap());
    let caution = "both designs are at the built-in prices, which are only examples";
    assert_eq!(found["notes"], json!(["the two were made with other settings (max outage)", caution]));
    assert_eq!(found["settings"], json!({ "max_outage": [0, "none"] }));
    assert_adds_up(&found);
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
fn a_loop_goes_by_the_towers_that_stay_with_it() {
    let desk = Desk::new();
    draw(&desk, "a.geojson", &[("loop", "Habc"), ("loop", "Hdef"), ("loop", "Hgh"), ("chain", "gij")]);
    draw(&desk, "b.geojson", &[("loop", "Ha"), ("loop", "Hbc"), ("loop", "Khg"), ("loop", "Hedf"), ("chain", "hij")]);
    let found = desk.json("compare a.geojson b.geojson");
    let left = "a left the loop of b and c (loop 1 in A, loop 2 in B) for a new loop (loop 1 in B)";
    assert_changes(&found, "move", &[(left, None)]);
    assert!(found["moved"].as_array().unwrap().iter().any(|moved| moved["what"] == left));
    assert_changes(&found, "hub", &[("K has come into use", None)]);
    let mut loops: Vec<String> = changes(&found, "loop").into_iter().map(|change| change.0).collect();
    loops.sort();
    assert_eq!(
        loops,
        [
            "A new loop from H (loop 1 in B) serves a: 222 m of cable",
            "The loop of b and c (loop 1 in A, loop 2 in B) loses a",
            "The loop of d, e and f (loop 2 in A, loop 4 in B) visits its towers in another order: 222 m more cable",
            "The loop of g, h and 2 others (loop 3) runs from K instead of H: 890 m less cable",
        ]
    );
    assert_changes(&found, "chain", &[("The chain of i and j hangs from h instead of g: 111 m less cable", None)]);
}

#[test]
fn release_2s_layers_compare_and_say_that_their_worst_dig_is_not_known() {
    let stored = format!("{}/tests/stored/lane.v1", env!("CARGO_MANIFEST_DIR"));
    let found = Desk::new().json(&format!("compare {stored}.geojson {stored}.gpkg"));
    assert_eq!((&found["changes"], &found["shared_trench_metres"]), (&json!([]), &found["a"]["trench_metres"]));
    assert_adds_up(&found);
    assert!(found["notes"][0].as_str().unwrap().starts_with("the worst dig of A is not known"), "{found}");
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
fn the_result_of_a_run_compares_as_its_files_do() {
    let desk = Desk::new();
    village(&desk, "a", "inn,tower,0.01,0\n", BOOK);
    village(&desk, "b", "inn,tower,0.01,0\nmill,tower,0.011,0.005\n", &BOOK.replace("default = 10", "default = 12"));
    let instance = fibre::Instance::read(&fibre::Scenario::read(desk.path("b/v.scenario.toml")).unwrap()).unwrap();
    let outcome = solve(&instance, &options(100, 0)).unwrap();
    let found = fibre::compare(SavedDesign::read(desk.path("a")).unwrap(), outcome.to_compare().unwrap());
    assert_eq!(json!(found.changes), desk.json("compare a b")["changes"]);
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
