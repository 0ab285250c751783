//! Reach, two entries, and towers spliced into built loops.

use serde_json::{Value, json};

use crate::support::Desk;
use crate::{DEGREE, TOWN, features, streets, town};

/// A thousandth of a degree, in metres.
const UNIT: f64 = DEGREE / 1000.0;
const BLOCK: &str = "s.csv --streets st.geojson --prices p.toml";
const SHORT: &str = "--iterations 3000 --threads 1";

/// A block of four by four with a dead end at one corner, and these sites.
fn block(sites: &str) -> Desk {
    let desk = Desk::new();
    desk.write("s.csv", format!("id,type,lon,lat,two_entries\n{sites}"));
    let sides: [&[[i32; 2]]; 4] =
        [&[[0, 0], [4, 0], [4, 4]], &[[4, 4], [0, 4], [0, 0]], &[[4, 4], [4, 8]], &[[0, 0], [-3, 0]]];
    desk.write("st.geojson", streets(&sides.map(|line| ("path", line))));
    desk.write("p.toml", "[trench]\ndefault = 1\n");
    desk
}

/// Its kind, its sites, and its line in thousandths of a degree.
type Cable<'a> = (&'a str, &'a [&'a str], &'a [[i32; 2]]);

fn draw(desk: &Desk, file: &str, cables: &[Cable<'_>]) {
    let feature = |(kind, sites, line): &Cable<'_>| {
        let line: Vec<_> = line.iter().map(|point| point.map(|axis| f64::from(axis) / 1000.0)).collect();
        let geometry = json!({ "type": "LineString", "coordinates": line });
        json!({ "type": "Feature", "properties": { "kind": kind, "sites": sites }, "geometry": geometry })
    };
    desk.write(
        file,
        json!({ "type": "FeatureCollection", "features": Vec::from_iter(cables.iter().map(feature)) }).to_string(),
    );
}

#[track_caller]
fn assert_near(found: &Value, expected: f64, within: f64) {
    assert!((found.as_f64().unwrap() - expected).abs() <= within, "{found} is not {expected}");
}

#[test]
fn reach_counts_the_long_way_round_with_slack_and_gives_the_loss() {
    let desk = block("H,hub,0,0,\na,tower,0.004,0,\nb,tower,0.004,0.006,\n");
    desk.write("p.toml", "[trench]\ndefault = 1\n[equipment]\nslack = 10\n[optics]\nfibre = 2\nbudget = 6\n");
    desk.write("d.txt", "b 0 1\nc 1 2\n");
    let command = format!("check {BLOCK} d.txt --max-outage 1 --accept a");

    let (found, reach) = (&desk.json(&command)["quantities"], 18.0 * UNIT + 20.0);
    assert_near(&found["longest_reach_metres"], reach, 0.1);
    assert_near(&found["worst_loss_db"], 2.0 * reach / 1000.0 + 2.0 * 0.15 + 2.0 * 0.5, 0.01);
    assert_eq!((&found["farthest_tower"], &found["towers_over_budget"]), (&json!("b"), &json!(0)));
    desk.json(&format!("{command} --max-reach {}", reach.round()));
    let ring = [[0, 0], [4, 0], [4, 4], [0, 4], [0, 0]];
    draw(&desk, "d.geojson", &[("loop", &["H", "a"], &ring), ("chain", &["a", "b"], &[[4, 0], [4, 6]])]);
    let said = "tower b is 2022 m of fibre from its hub the long way round";
    desk.refuses(&format!("check {BLOCK} d.geojson --max-reach 2km"), 1, &[said]);
    desk.write("p.toml", desk.read("p.toml").replace("budget = 6", "budget = 5"));
    desk.refuses(&format!("check {BLOCK} d.geojson"), 1, &[said, "the price book's budget is 5"]);
    desk.refuses(
        &format!("design {BLOCK} --max-reach 1km"),
        1,
        &["with each drop to its nearest street", "no hub is within 1000 m of b"],
    );
}

#[test]
fn both_searches_keep_to_a_reach_that_their_free_designs_break() {
    let desk = town(50, 3);
    for (out, flags) in [("cable", "--objective cable"), ("build", "--max-outage 5")] {
        let reach = |limit: f64| {
            let ran = desk.json(&format!("design {TOWN} {flags} --max-reach {limit} --out {out}{limit} {SHORT}"));
            ran["instances"][0]["quantities"]["longest_reach_metres"].as_f64().unwrap()
        };
        let limit = (0.7 * reach(1e6)).round();
        assert!(reach(limit) <= limit + 5.0, "{flags}");
    }
}

#[test]
fn a_hub_with_two_entries_has_no_lead_in_to_cut() {
    let desk = block("H,hub,0.001,-0.001,yes\na,tower,0.004,0.002,\n");
    let ran = desk.json(&format!("design {BLOCK} --max-outage none --out o {SHORT}"));
    let found = &ran["instances"][0]["quantities"];
    // Straight to the south side, and slantwise to the corner, where the next stretch begins.
    assert_near(&found["drop_metres"], (1.0 + 2f64.sqrt()) * UNIT, 0.1);
    assert_near(&found["street_metres"], 6.0 * UNIT, 0.1);
    assert!(found["unavoidable_cuts"].as_array().unwrap().iter().all(|place| place["site"] == "a"));
    assert_eq!(desk.json(&format!("check {BLOCK} --max-outage none o/s.geojson"))["cost"], ran["total"]);

    desk.write("s.csv", desk.read("s.csv").replace("yes", "no"));
    desk.json(&format!("design {BLOCK} --max-outage none --out one {SHORT}"));
    desk.refuses(&format!("check {BLOCK} one/s.geojson --two-entries H"), 1, &["site H has two entries, and a drop"]);
    draw(&desk, "one/s.geojson", &[("loop", &["H", "a"], &[[1, -1], [1, 0], [4, 0], [4, 2], [4, 0], [1, 0], [1, -1]])]);
    let command = format!("check {BLOCK} --max-outage none one/s.geojson --two-entries H");
    desk.refuses(&command, 1, &["a cut in one entry of H disconnects 1 tower;"]);
    desk.refuses(&command.replace("entries H", "entries x"), 2, &["--two-entries names 'x'"]);
    desk.refuses(
        "design s.csv --streets st.geojson --objective cable --two-entries H",
        2,
        &["two entries apply to build cost"],
    );
}

#[test]
fn marked_sites_in_a_town_lose_nobody_in_their_drops() {
    let desk = town(60, 2);
    let marked = ["hub-0", "hub-1", "tower-7", "tower-20", "tower-41"];
    let flags = format!("{TOWN} --max-outage 5 --two-entries {}", marked.join(","));
    let ran = desk.json(&format!("design {flags} --out o {SHORT}"));
    let cuts = ran["instances"][0]["quantities"]["unavoidable_cuts"].as_array().unwrap();
    assert!(!cuts.is_empty() && !cuts.iter().any(|cut| marked.iter().any(|id| cut["site"] == *id)), "{cuts:?}");
    assert_eq!(desk.json(&format!("check {flags} o/town.gpkg"))["cost"], ran["total"]);
}

#[test]
fn a_new_tower_is_spliced_into_a_built_loop_and_billed_apart() {
    let desk = block("H,hub,0,0,\na,tower,0.004,0.002,\n");
    desk.write("p.toml", "[trench]\ndefault = 10\n[cable]\n12 = 1\n[equipment]\nclosure = 100\n");
    let flags = format!("{BLOCK} --max-outage 0 --ports 2");
    let before = desk.json(&format!("design {flags} --out one {SHORT}"))["total"].as_f64().unwrap();
    desk.write("s.csv", desk.read("s.csv") + "n,tower,0.004,0.007,\n");
    let flags = format!("{flags} --lock one/s.geojson");
    let ran = desk.json(&format!("design {flags} --out two {SHORT}"));
    let found = &ran["instances"][0]["quantities"];
    assert_near(&found["built_cost"], before, 0.0);
    assert_near(&found["added_cost"], 3.0 * UNIT * 10.0 + 6.0 * UNIT + 100.0, 1.0);
    let added: Vec<&Value> = found["added_items"].as_array().unwrap().iter().map(|item| &item["item"]).collect();
    assert_eq!(added, ["trench default", "cable 12 fibres", "closures"]);
    let cables = features(&desk, "two/s.geojson", "LineString");
    assert_eq!((cables.len(), &cables[0]["properties"]["locked"]), (1, &json!(true)));
    for design in ["two/s.geojson", "two/s.txt"] {
        assert_eq!(desk.json(&format!("check {flags} {design}"))["cost"], ran["total"]);
    }

    // The same sites in the same order, but folded into the east side.
    draw(&desk, "moved.geojson", &[("loop", &["H", "a", "n"], &[[0, 0], [4, 0], [4, 2], [4, 7], [4, 0], [0, 0]])]);
    desk.refuses(&format!("check {flags} moved.geojson"), 1, &["has moved from its line"]);
}

#[test]
fn a_town_grows_in_phases_under_every_limit() {
    for limit in ["0", "5", "none"] {
        let desk = town(80, 2);
        let (whole, flags) = (desk.read("town.csv"), format!("{TOWN} --max-outage {limit}"));
        let (mut lock, mut built) = (String::from("--rules strict"), Value::Null);
        for (phase, rows) in [45, 65, 83].into_iter().enumerate() {
            desk.write("town.csv", whole.lines().take(rows).collect::<Vec<_>>().join("\n"));
            let ran = desk.json(&format!("design {flags} {lock} --out p{phase} {SHORT}"));
            assert_eq!(desk.json(&format!("check {flags} {lock} p{phase}/town.geojson"))["cost"], ran["total"]);
            if phase > 0 {
                // New towers' feet split ducts, each of which is rounded.
                assert_near(&ran["instances"][0]["quantities"]["built_cost"], built.as_f64().unwrap(), 1.0);
            }
            (lock, built) = (format!("--lock p{phase}/town.geojson"), ran["total"].clone());
        }
        desk.write("marked.geojson", desk.read("p2/town.geojson").replacen("\"locked\":true", "\"locked\":false", 1));
        let marked = format!("check {flags} --lock marked.geojson p2/town.geojson");
        desk.refuses(&marked, 0, &["the others may change; --lock-all keeps them all"]);
    }
}

#[test]
fn a_map_that_is_searched_by_districts_keeps_to_its_reach() {
    let desk = town(900, 4);
    let reach = |limit: f64| {
        let ran =
            desk.json(&format!("design town.csv --max-reach {limit} --out o{limit} --iterations 20000 --threads 1"));
        ran["instances"][0]["quantities"]["longest_reach_metres"].as_f64().unwrap()
    };
    let limit = (0.6 * reach(1e6)).round();
    assert!(reach(limit) <= limit + 10.0);
}
