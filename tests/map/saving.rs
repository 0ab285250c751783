//! No run destroys what it did not write, and the files of a result agree.

use std::collections::BTreeMap;
use std::io::{BufRead, BufReader};
use std::process::{Command, Stdio};

use serde_json::Value;
use sha2::{Digest, Sha256};

use super::support::Desk;
use super::{CABLE_TOWN, TOWN, town};

const FIRST: &str = "--iterations 0 --threads 1 --out o";
const BETTER: &str = "--iterations 5000 --threads 1 --out o";
const VIEWS: [&str; 5] = ["geojson", "gpkg", "materials.csv", "cuts.csv", "html"];

fn files(desk: &Desk, folder: &str) -> BTreeMap<String, Vec<u8>> {
    let entries = std::fs::read_dir(desk.path(folder)).unwrap().map(Result::unwrap);
    entries.map(|entry| (entry.file_name().into_string().unwrap(), std::fs::read(entry.path()).unwrap())).collect()
}

fn moved(desk: &Desk, folder: &str) -> Vec<String> {
    files(desk, folder).into_keys().filter(|name| name.contains(".old")).collect()
}

/// The cost of each design file that is there.
fn costs(desk: &Desk, flags: &str) -> Vec<i64> {
    let there = ["txt", "geojson", "gpkg"].map(|ending| format!("o/town.{ending}"));
    let there = there.iter().filter(|file| desk.path(file).exists());
    there.map(|file| desk.json(&format!("check {CABLE_TOWN} {file}{flags}"))["cost"].as_i64().unwrap()).collect()
}

#[test]
fn own_files_are_replaced_silently_and_the_record_repeats() {
    let (desk, fresh) = (town(60, 2), town(60, 2));
    desk.json(&format!("design {CABLE_TOWN} {FIRST}"));
    assert!(!desk.run(&format!("design {CABLE_TOWN} {BETTER}")).stderr.contains("moved"));
    fresh.json(&format!("design {CABLE_TOWN} {BETTER}"));
    let mut all = files(&desk, "o");
    assert!(all == files(&fresh, "o"));
    let record: Value = serde_json::from_slice(&all.remove("town.record.json").unwrap()).unwrap();
    assert_eq!(record["files"].as_object().unwrap().len(), all.len());
    for (name, bytes) in all {
        let digest: String = Sha256::digest(bytes).iter().map(|byte| format!("{byte:02x}")).collect();
        assert_eq!(record["files"][name]["sha256"], serde_json::json!([digest]));
    }
}

#[test]
fn a_result_of_other_settings_or_inputs_moves_aside_as_a_set() {
    for (before, after, reason) in [
        (format!("{CABLE_TOWN} --cost duct=yes:0.2"), CABLE_TOWN, "other settings (cost rules)"),
        (format!("{CABLE_TOWN} --max-chain 4"), CABLE_TOWN, "other settings (rules)"),
        (format!("{CABLE_TOWN} --ports 40"), CABLE_TOWN, "other settings (ports)"),
        (CABLE_TOWN.into(), "town.csv", "other inputs (street ducts)"),
    ] {
        let desk = town(60, 2);
        desk.json(&format!("design {before} {FIRST}"));
        let earlier = files(&desk, "o");
        desk.refuses(&format!("design {after} {BETTER}"), 0, &[&format!("town.txt was made with {reason}")]);
        let now = files(&desk, "o");
        earlier.iter().for_each(|(name, bytes)| assert!(now[&format!("{name}.1.old")] == *bytes, "{before}: {name}"));
    }
}

#[test]
fn a_design_of_other_settings_stays_until_beaten_and_then_moves() {
    let desk = town(60, 2);
    desk.json(&format!("design {CABLE_TOWN} --ports 40 --iterations 200 --threads 1 --out o"));
    let earlier = files(&desk, "o");
    desk.refuses(&format!("design {CABLE_TOWN} {FIRST}"), 0, &["town.geojson was made with other settings (ports)"]);
    let now = files(&desk, "o");
    assert!(now["town.txt"] == earlier["town.txt"] && now["town.geojson.1.old"] == earlier["town.geojson"]);
    desk.refuses(&format!("design {CABLE_TOWN} {BETTER}"), 0, &["town.txt was made with other settings (ports)"]);
    assert!(files(&desk, "o")["town.txt.1.old"] == earlier["town.txt"]);
}

#[test]
fn an_edited_file_moves_aside_whether_or_not_the_design_is_beaten() {
    for effort in [FIRST, BETTER] {
        let desk = town(60, 2);
        desk.json(&format!("design {CABLE_TOWN} {FIRST}"));
        let marked = desk.read("o/town.geojson").replacen("\"locked\":false", "\"locked\":true", 1);
        desk.write("o/town.geojson", &marked);
        desk.write("o/town.gpkg-wal", "edits that are not in the database yet");
        desk.write("o/town.gpkg-shm", "their index");
        desk.refuses(
            &format!("design {CABLE_TOWN} {effort}"),
            0,
            &["town.geojson has been edited", "gpkg has been edited"],
        );
        assert_eq!(desk.read("o/town.geojson.1.old"), marked);
        let expected = ["town.geojson.1.old", "town.gpkg.1.old", "town.gpkg.1.old-shm", "town.gpkg.1.old-wal"];
        assert_eq!(moved(&desk, "o"), expected);
    }
}

#[test]
fn files_without_a_record_are_continued_from_and_never_replaced() {
    let desk = town(60, 2);
    let best = desk.json(&format!("design {CABLE_TOWN} --iterations 200 --threads 1 --out o"))["total"].clone();
    desk.write("o/town.record.json", "my own record");
    assert_eq!(desk.json(&format!("design {CABLE_TOWN} {FIRST}"))["total"], best);
    assert_eq!(moved(&desk, "o"), ["town.html.1.old", "town.record.json.1.old", "town.scenario.toml.1.old"]);
    let design = desk.read("o/town.txt");
    desk.refuses(&format!("design {CABLE_TOWN} {BETTER}"), 0, &["town.txt is not on record"]);
    assert_eq!(desk.read("o/town.txt.1.old"), design);
}

#[test]
fn sorted_rows_move_nothing_unless_the_numbered_design_is_the_only_one() {
    let desk = town(60, 2);
    let reverse = || {
        let text = desk.read("town.csv");
        let (header, rows) = text.split_once('\n').unwrap();
        desk.write("town.csv", format!("{header}\n{}\n", rows.lines().rev().collect::<Vec<_>>().join("\n")));
    };
    let best = desk.json(&format!("design {CABLE_TOWN} {BETTER}"))["total"].as_i64().unwrap();
    reverse();
    desk.json(&format!("design {CABLE_TOWN} {FIRST}"));
    assert_eq!((costs(&desk, ""), moved(&desk, "o")), (vec![best; 3], vec![]));
    let design = desk.read("o/town.txt");
    std::fs::remove_file(desk.path("o/town.geojson")).unwrap();
    reverse();
    desk.json(&format!("design {CABLE_TOWN} {FIRST}"));
    assert_eq!(desk.read("o/town.txt.1.old"), design);
}

#[test]
fn runs_that_share_a_folder_leave_the_best_in_every_file() {
    let desk = town(60, 2);
    for seed in 0..8 {
        let start = |iterations| {
            let arguments =
                format!("design {CABLE_TOWN} --iterations {iterations} --seed {seed} --threads 1 --out o --json");
            desk.command(&arguments).stdout(Stdio::piped()).spawn().unwrap()
        };
        let totals = [0, 30, 60].map(start).map(|run| {
            let summary: Value = serde_json::from_slice(&run.wait_with_output().unwrap().stdout).unwrap();
            summary["total"].as_i64().unwrap()
        });
        assert_eq!((costs(&desk, ""), moved(&desk, "o")), (vec![*totals.iter().min().unwrap(); 3], vec![]));
        std::fs::remove_dir_all(desk.path("o")).unwrap();
    }
}

#[cfg(unix)]
#[test]
fn a_failed_write_leaves_no_view_of_a_beaten_design() {
    let desk = town(60, 2);
    let first = desk.json(&format!("design {CABLE_TOWN} {FIRST}"))["total"].as_i64().unwrap();
    let run_within = |blocks: u32| {
        let script = format!("trap '' XFSZ; ulimit -f {blocks}; exec \"$0\" design {CABLE_TOWN} {BETTER}");
        let mut shell = Command::new("sh");
        shell.args(["-c", &script, env!("CARGO_BIN_EXE_ringwright")]).current_dir(desk.path(""));
        assert_eq!(shell.output().unwrap().status.code(), Some(2));
    };
    let before = files(&desk, "o");
    run_within(0);
    assert!(files(&desk, "o") == before);
    run_within(20);
    assert_eq!(
        files(&desk, "o").into_keys().collect::<Vec<_>>(),
        ["town.record.json", "town.scenario.toml", "town.txt"]
    );
    let best = costs(&desk, "")[0];
    desk.json(&format!("design {CABLE_TOWN} {FIRST}"));
    assert!(best < first);
    assert_eq!((costs(&desk, ""), moved(&desk, "o")), (vec![best; 3], vec![]));
}

#[test]
fn a_kill_leaves_files_that_agree_and_are_known_as_ours() {
    let desk = town(200, 3);
    desk.json(&format!("design {CABLE_TOWN} {FIRST}"));
    let first = desk.read("o/town.txt");
    let mut run = desk.command(&format!("design {CABLE_TOWN} --time 1m --threads 1 --out o")).spawn().unwrap();
    while desk.read("o/town.txt") == first {
        std::thread::sleep(std::time::Duration::from_millis(2));
    }
    run.kill().and_then(|()| run.wait()).unwrap();
    assert!(VIEWS.iter().all(|ending| !desk.path(&format!("o/town.{ending}")).exists()));
    // A copy of ours that was on its way goes, and a file that only has such a name stays.
    desk.write("o/.town.txt.a1B2c3", desk.read("o/town.txt"));
    desk.write("o/.town.txt.backup", "mine");
    let best = costs(&desk, "")[0];
    desk.json(&format!("design {CABLE_TOWN} {FIRST}"));
    assert_eq!((costs(&desk, ""), moved(&desk, "o")), (vec![best; 3], vec![]));
    let hidden: Vec<String> = files(&desk, "o").into_keys().filter(|name| name.starts_with('.')).collect();
    assert_eq!(hidden, [".town.txt.backup"]);
}

#[test]
fn a_stored_record_of_version_1_is_read() {
    let desk = Desk::new();
    desk.write("hamlet/nodes.csv", include_str!("../stored/hamlet/nodes.csv"));
    desk.write("hamlet/distances.csv", include_str!("../stored/hamlet/distances.csv"));
    desk.write("o/hamlet.txt", include_str!("../stored/hamlet.txt"));
    desk.write("o/hamlet.record.json", include_str!("../stored/hamlet.v1.record.json"));
    desk.write("o/hamlet.html", "mine");
    desk.refuses(&format!("design hamlet {FIRST}"), 0, &["hamlet.html has been edited"]);
    assert_eq!(moved(&desk, "o"), ["hamlet.html.1.old"]);
}

#[test]
fn generators_move_a_different_file_aside_and_leave_the_same_one() {
    for (command, file) in [
        ("generate --towers 9 --out o/a.csv", "a.csv"),
        ("generate --towers 9 --out a.csv --streets o/a.geojson", "a.geojson"),
        ("generate --towers 9 --out o", "nodes.csv"),
        ("traffic generate --example --out o/a.json", "a.json"),
    ] {
        let desk = Desk::new();
        desk.write(&format!("o/{file}"), "mine");
        desk.refuses(command, 0, &[&format!("moved to o/{file}.1.old")]);
        desk.json(command);
        assert_eq!(moved(&desk, "o"), [format!("{file}.1.old")]);
        assert_eq!(desk.read(&format!("o/{file}.1.old")), "mine");
    }
}

#[test]
fn generate_refuses_one_file_under_two_names() {
    let desk = Desk::new();
    for (out, streets) in [("z.csv", "./z.csv"), ("z.csv", "a/../z.csv"), ("z", "z/nodes.csv"), ("z", "./z")] {
        desk.refuses(&format!("generate --towers 9 --out {out} --streets {streets}"), 2, &["the same file"]);
    }
    assert!(files(&desk, "").is_empty());
}

#[test]
fn attacks_and_reports_replace_only_their_own_files() {
    let desk = Desk::new();
    desk.write("a.csv", "agent,condition,trial,score\nx,base,1,5\n");
    desk.write("b.csv", "agent,condition,trial,score\nx,base,1,7\n");
    let attack = "traffic attack --example --threads 1 --out t/r.json --iterations";
    for (first, second, folder, file) in [
        (&*format!("{attack} 20"), &*format!("{attack} 200"), "t", "r.html"),
        ("bench report a.csv --out b", "bench report b.csv --out b", "b", "trials.csv"),
    ] {
        desk.write(&format!("{folder}/{file}"), "mine");
        desk.refuses(first, 0, &[&format!("{file} is not on record")]);
        desk.json(second);
        assert_eq!(moved(&desk, folder), [format!("{file}.1.old")]);
        assert_eq!(desk.read(&format!("{folder}/{file}.1.old")), "mine");
    }
}

#[test]
fn under_the_build_objective_the_routes_are_the_design_and_outlast_a_kill() {
    const BUILD: &str = " --max-outage none --same-hub";
    let desk = town(200, 3);
    let mut run = desk.command(&format!("design {TOWN}{BUILD} --time 1m --threads 1 --out o"));
    let mut run = run.stderr(Stdio::piped()).spawn().unwrap();
    let mut lines = BufReader::new(run.stderr.take().unwrap()).lines().map(Result::unwrap);
    let reported: i64 = lines.find_map(|line| line.strip_prefix("best ")?.split(',').next()?.parse().ok()).unwrap();
    run.kill().and_then(|()| run.wait()).unwrap();
    let cost = |file: &str| desk.json(&format!("check {TOWN}{BUILD} o/{file}"))["cost"].as_i64().unwrap();
    let (saved, routes) = (cost("town.geojson"), desk.read("o/town.geojson"));
    assert!(saved <= reported);
    std::fs::remove_file(desk.path("o/town.txt")).unwrap();
    assert_eq!(desk.json(&format!("design {TOWN}{BUILD} {FIRST}"))["total"], saved);
    assert_eq!((cost("town.gpkg"), moved(&desk, "o")), (saved, vec![]));
    assert!(desk.read("o/town.geojson") == routes && desk.path("o/town.txt").exists());
    let record: Value = serde_json::from_str(&desk.read("o/town.record.json")).unwrap();
    assert_eq!(record["settings"]["max_outage"], "none");
}

#[test]
fn a_steiner_graph_gets_its_trench_and_no_map_layers() {
    let desk = Desk::new();
    let graph = "SECTION Graph\nNodes 3\nEdges 3\nE 1 2 4\nE 2 3 5\nE 1 3 20\nEND\n";
    desk.write("g.gr", format!("{graph}SECTION Terminals\nTerminals 2\nT 1\nT 3\nEND\nEOF\n"));
    assert_eq!(desk.json(&format!("design g.gr {FIRST}"))["instances"][0]["trench"], "o/g.trench.txt");
    assert!(desk.read("o/g.trench.txt").starts_with("VALUE 9\n"));
    let names: Vec<String> = files(&desk, "o").into_keys().filter(|name| name != "g.certificate.json").collect();
    assert_eq!(names, ["g.html", "g.record.json", "g.scenario.toml", "g.trench.txt", "g.txt"]);
}
