//! Scenario files, and checks that need nothing but a result.

use std::fs;

use serde_json::{Value, json};

use crate::support::Desk;
use crate::{TOWN, town};

const SHORT: &str = "--iterations 3000 --threads 2";

fn files_in(desk: &Desk, folder: &str) -> Vec<String> {
    let names = fs::read_dir(desk.path(folder)).unwrap().map(|entry| entry.unwrap().file_name().into_string().unwrap());
    names.collect()
}

fn moved_aside(desk: &Desk, folder: &str) -> Vec<String> {
    files_in(desk, folder).into_iter().filter(|name| name.ends_with(".old")).collect()
}

#[test]
fn a_file_and_flags_give_the_same_run_and_flags_win() {
    let desk = town(30, 2);
    desk.write(
        "plans/a.toml",
        "\u{feff}Sites = '../town.csv'\r\nstreets = \"../streets.geojson\"\r\nmax-outage = 3\r\non_loop = \"tower-7\"\r\n\
         ports = { hub-0 = 6 }\r\nmax_reach = \"19km\"\r\ntime = \"1h\"\r\nseed = 4\r\nout = \"file\"\r\n",
    );
    let flags = "--max-outage 3 --on-loop tower-7 --ports hub-0=6 --max-reach 19000 --seed 4";
    desk.json(&format!("design plans/a.toml {SHORT}"));
    desk.json(&format!("design {TOWN} {flags} {SHORT} --out plans/flags"));
    for file in ["town.geojson", "town.scenario.toml"] {
        assert_eq!(desk.read(&format!("plans/file/{file}")), desk.read(&format!("plans/flags/{file}")), "{file}");
    }
    let rings = desk.json(&format!("design plans/a.toml {SHORT} --max-outage 0 --out rings"));
    assert_eq!(rings["instances"][0]["quantities"]["max_outage"], 0);
}

#[test]
fn a_saved_scenario_repeats_its_run_and_notices_a_changed_input() {
    let desk = town(30, 2);
    desk.json(&format!("design {TOWN} --max-outage 2 --seed 9 {SHORT} --out o"));
    let again = desk.json("design o/town.scenario.toml --out again");
    assert_eq!(again["instances"][0]["warnings"], json!([]));
    assert_eq!(desk.read("o/town.geojson"), desk.read("again/town.geojson"));
    desk.json("design o/town.scenario.toml");
    assert_eq!(moved_aside(&desk, "o"), [""; 0]);
    desk.write("town.csv", desk.read("town.csv") + "\n");
    desk.refuses("check o", 0, &["town.csv has changed since"]);
}

#[test]
fn a_folder_with_its_inputs_is_checked_anywhere() {
    let desk = town(30, 2);
    desk.json("prices --out prices.toml");
    let made = desk.json(&format!("prove {TOWN} --prices prices.toml --max-outage 2 {SHORT} --copy-inputs --out o"));
    let elsewhere = Desk::new();
    fs::rename(desk.path("o"), elsewhere.path("received")).unwrap();
    drop(desk);
    let verdict = elsewhere.json("check received");
    assert_eq!((&verdict["cost"], &verdict["lower_bound"]), (&made["cost"], &made["lower_bound"]));
    assert_eq!((&verdict["warnings"], &verdict["quantities"]), (&made["warnings"], &made["quantities"]));
    assert_eq!(elsewhere.json("check received/town.gpkg")["cost"], made["cost"]);
    fs::remove_dir_all(elsewhere.path("received/town.inputs")).unwrap();
    elsewhere.refuses("check received", 2, &["town.scenario.toml, line", "--copy-inputs"]);
}

#[test]
fn a_folder_is_judged_by_each_design_and_by_the_file_that_was_edited() {
    let desk = town(20, 1);
    desk.json(&format!("design town.csv --example {SHORT} --out o"));
    assert_eq!(desk.json("check o")["designs"].as_array().unwrap().len(), 2);
    assert_eq!(desk.json("check town.csv o")["design"], "o/town.geojson");
    desk.write("o/town.txt", "b 0 1\n");
    desk.refuses("check o", 1, &["o/town.txt", "is missed"]);
    fs::create_dir(desk.path("empty")).unwrap();
    desk.refuses("check empty", 2, &["no run has saved a design here"]);
}

#[test]
fn a_design_that_travels_alone_is_judged_by_its_own_settings() {
    let desk = town(40, 2);
    desk.write(
        "book.toml",
        "currency = \"EUR\"\n[trench]\n\"highway=primary\" = 7.5\ndefault = 3\n[cable]\n96 = 0.25\n",
    );
    let settings = "--prices book.toml --max-loop 12 --two-entries hub-0 --ports 8 --max-reach 30km";
    let made = desk.json(&format!("design {TOWN} {settings} --max-outage none {SHORT} --out o"));
    fs::copy(desk.path("o/town.gpkg"), desk.path("alone.gpkg")).unwrap();
    let verdict = desk.json(&format!("check {TOWN} alone.gpkg"));
    assert_eq!((&verdict["cost"], &verdict["warnings"]), (&made["total"], &made["instances"][0]["warnings"]));
    desk.refuses("check alone.gpkg", 2, &["give the input too"]);
    desk.refuses("check town.csv alone.gpkg", 2, &["add --streets FILE"]);

    // The same lines, under a label that asks for rings.
    let mut layer: Value = serde_json::from_str(&desk.read("o/town.geojson")).unwrap();
    layer["ringwright"]["settings"]["max_outage"] = json!(0);
    desk.write("strict.geojson", layer.to_string());
    desk.refuses(&format!("check {TOWN} strict.geojson"), 1, &["disconnects"]);
    desk.refuses(
        &format!("check {TOWN} strict.geojson --max-outage none"),
        0,
        &["--max-outage was 0, and is now none"],
    );
}

#[test]
fn a_scenario_that_is_given_leaves_the_design_no_say() {
    let desk = town(40, 1);
    desk.json(&format!("design town.csv --max-loop 40 --max-chain 0 --loops-per-hub 1 {SHORT} --out o"));
    desk.json("check town.csv o/town.geojson");
    desk.write("terms.toml", "sites = \"town.csv\"\n");
    desk.refuses("check terms.toml o/town.geojson", 1, &["the limit is 30"]);
}

#[test]
fn two_entries_are_on_record_and_a_warning_names_their_flag() {
    let desk = town(20, 2);
    desk.json(&format!("design {TOWN} --max-outage 0 --two-entries hub-0 {SHORT} --out o"));
    let record: Value = serde_json::from_str(&desk.read("o/town.record.json")).unwrap();
    assert_eq!(record["settings"]["two_entries"], json!(["hub-0"]));
    assert_eq!(desk.json(&format!("check {TOWN} o/town.gpkg --max-outage 0"))["warnings"], json!([]));
    let other = desk.run("check o/town.gpkg --two-entries hub-1");
    assert!(other.stderr.contains("--two-entries was hub-0, and is now hub-1"), "{}", other.stderr);
}

#[test]
fn a_rerun_loses_no_better_design_whichever_of_its_files_are_gone() {
    let desk = town(40, 2);
    let run = |iterations: u32| {
        desk.json(&format!("design {TOWN} --max-outage 2 --threads 1 --iterations {iterations} --out o"))["total"]
            .take()
    };
    let best = run(50_000);
    let remove = |ending: &str| fs::remove_file(desk.path(&format!("o/town.{ending}"))).unwrap();
    remove("geojson");
    assert_eq!((run(1), moved_aside(&desk, "o")), (best.clone(), vec![]));
    desk.write("o/town.geojson", desk.read("o/town.geojson").replace("\"chain\"", "\"other\""));
    assert_eq!((run(1), moved_aside(&desk, "o")), (best, vec!["town.geojson.1.old".into()]));
    let workbook = fs::read(desk.path("o/town.xlsx")).unwrap();
    remove("geojson");
    remove("gpkg");
    run(1);
    assert_eq!(fs::read(desk.path("o/town.xlsx.1.old")).unwrap(), workbook);
}

#[test]
fn a_mistake_gets_its_line_and_the_fix() {
    let desk = town(5, 1);
    for (mistake, fix) in [
        ("max_outgae = 5", "did you mean max_outage?"),
        ("max_outage = -1", "a number of towers such as 5"),
        ("time = 30s", "quotes"),
        ("gap = 0.5", "with its sign"),
        ("streets = \"absent.geojson\"", "relative to this file"),
        ("streets = \"C:\\temp\\new.gpkg\"", "single quotes"),
        ("SITES = \"other.csv\"", "duplicate of the key on line 1"),
        ("example = true", "cannot stand beside sites"),
        ("[trench]\ndefault = 5", "belongs in a price book"),
        ("on_loop = [\"nowhere\"]", "no tower with that id"),
        ("version = 2", "upgrade Ringwright"),
    ] {
        desk.write("s.toml", format!("sites = \"town.csv\"\n\n{mistake}\n"));
        desk.refuses("design s.toml", 2, &["s.toml, line 3", fix]);
    }
}

#[test]
fn a_street_keeps_its_id_under_other_prices_and_sites() {
    let desk = town(30, 2);
    let streets_of = |flags: &str| {
        desk.json(&format!("design {TOWN} {flags} {SHORT} --out o"));
        let layers = rusqlite::Connection::open(desk.path("o/town.gpkg")).unwrap();
        let ids: String = layers
            .query_row("SELECT group_concat(streets, '; ') FROM ducts WHERE kind = 'duct'", [], |row| row.get(0))
            .unwrap();
        ids.split("; ").map(String::from).collect::<std::collections::BTreeSet<_>>()
    };
    let (free, priced) = (streets_of(""), streets_of("--max-outage 5 --hub tower-9"));
    assert!(2 * free.intersection(&priced).count() > priced.len(), "{free:?} {priced:?}");
}

#[test]
fn a_version_1_scenario_still_checks_its_design() {
    let stored = concat!(env!("CARGO_MANIFEST_DIR"), "/tests/stored/lane");
    let verdict = Desk::new().json(&format!("check {stored}.scenario-v1.toml {stored}.v1.gpkg"));
    assert_eq!(verdict["cost"], 60_539);
    assert!(
        !verdict["warnings"].to_string().contains("was made with")
            && !verdict["warnings"].to_string().contains("changed")
    );
}
