//! Revisions and a reviewer's words, on a grid of streets and on generated towns.

use std::collections::BTreeMap;

use serde_json::{Value, json};

use crate::support::Desk;
use crate::{DEGREE, TOWN, features, town};

const GRID: &str = "s.csv --streets st.geojson --prices p.toml";
const SHORT: &str = "--iterations 20000 --threads 1";
const UNIT: f64 = DEGREE / 1000.0;

/// Named lines near the equator, in thousandths of a degree.
fn named(lines: &[(&str, &[[f64; 2]])]) -> String {
    let feature = |(name, points): &(&str, &[[f64; 2]])| {
        let coordinates: Vec<[f64; 2]> = points.iter().map(|point| point.map(|axis| axis / 1000.0)).collect();
        json!({ "type": "Feature", "properties": { "name": name }, "geometry": { "type": "LineString", "coordinates": coordinates } })
    };
    json!({ "type": "FeatureCollection", "features": lines.iter().map(feature).collect::<Vec<_>>() }).to_string()
}

fn desk(sites: &str, lines: &[(&str, &[[f64; 2]])]) -> Desk {
    let desk = Desk::new();
    desk.write("s.csv", format!("id,type,lon,lat\n{sites}"));
    desk.write("st.geojson", named(lines));
    desk.write("p.toml", "[trench]\ndefault = 1\n[cable]\n48 = 0.01\n");
    desk
}

/// Two blocks that meet at the hub. The eastern one, of 2 by 2, has a way round its far side that is 2 longer.
fn two_blocks() -> Desk {
    let sites = "H,hub,0,0\na,tower,0.002,0\nb,tower,0.002,0.002\nc,tower,-0.002,0\nd,tower,-0.002,-0.002\n";
    let lines: [(&str, &[[f64; 2]]); 5] = [
        ("East Ring", &[[2.0, 2.0], [0.0, 2.0], [0.0, 0.0], [2.0, 0.0]]),
        ("Mill Lane", &[[2.0, 0.0], [2.0, 2.0]]),
        ("Bypass", &[[2.0, 0.0], [3.0, 0.0], [3.0, 2.0], [2.0, 2.0]]),
        ("West Ring", &[[0.0, 0.0], [-2.0, 0.0], [-2.0, -2.0], [0.0, -2.0], [0.0, 0.0]]),
        ("Dead End", &[[-2.0, -2.0], [-3.0, -2.0]]),
    ];
    let desk = desk(sites, &lines);
    assert_eq!(trench(&designed(&desk, "--out o")), 16);
    desk
}

/// With three towers to a loop, each block has its own.
fn designed(desk: &Desk, flags: &str) -> Value {
    desk.json(&format!("design {GRID} --max-outage 0 --max-loop 3 {flags} {SHORT}"))["instances"][0].clone()
}

/// In thousandths of a degree.
fn trench(ran: &Value) -> i64 {
    (ran["quantities"]["trench_metres"].as_f64().unwrap() / UNIT).round() as i64
}

/// By name: the sites and the line.
fn cables(desk: &Desk, file: &str) -> BTreeMap<String, (Value, Value)> {
    let cable = |own: Value| {
        (
            own["properties"]["cable"].as_str().unwrap().into(),
            (own["properties"]["sites"].clone(), own["geometry"].clone()),
        )
    };
    features(desk, file, "LineString").into_iter().map(cable).collect()
}

fn loops_of(desk: &Desk, file: &str) -> BTreeMap<String, u64> {
    let served = |site: Value| Some((site["properties"]["id"].as_str()?.into(), site["properties"]["loop"].as_u64()?));
    features(desk, file, "Point").into_iter().filter_map(served).collect()
}

#[test]
fn with_nothing_changed_the_design_stays_however_poor_it_is() {
    let desk = town(80, 2);
    let poor = desk.json(&format!("design {TOWN} --iterations 1 --out o"));
    for (source, out) in [("o", "a"), ("o/town.gpkg", "b"), ("o", "o")] {
        let same = desk.json(&format!("design {TOWN} --revise {source} --iterations 200000 --out {out}"));
        assert_eq!((&same["total"], &same["instances"][0]["revision"]["loops_changed"]), (&poor["total"], &json!([])));
        assert_eq!(cables(&desk, &format!("{out}/town.geojson")), cables(&desk, "a/town.geojson"));
    }
    assert_eq!(desk.json("check o")["cost"], poor["total"]);
    assert!(
        desk.json(&format!("design {TOWN} --iterations 200000 --out fresh"))["total"].as_i64() < poor["total"].as_i64()
    );
}

#[test]
fn a_forbidden_street_changes_only_the_loop_that_used_it() {
    let desk = two_blocks();
    let (before, east) = (cables(&desk, "o/s.geojson"), format!("L{}", loops_of(&desk, "o/s.geojson")["a"]));
    desk.write("r.toml", "sites = 's.csv'\nstreets = 'st.geojson'\nprices = 'p.toml'\nmax_outage = 0\nmax_loop = 3\nrevise = 'o'\nforbid = ['mill lane']\n");
    let by_name = desk.json(&format!("design r.toml {SHORT} --out name"))["instances"][0].clone();
    for (ran, out) in [(by_name, "name"), (designed(&desk, "--revise o --forbid 0.00201,0.001 --out place"), "place")] {
        assert_eq!((trench(&ran), &ran["revision"]["loops_changed"]), (18, &json!([east])));
        assert!((ran["revision"]["new_trench_metres"].as_f64().unwrap() - 4.0 * UNIT).abs() < 0.1);
        for (name, cable) in cables(&desk, &format!("{out}/s.geojson")) {
            assert_eq!((cable.0 == before[&name].0, cable.1 == before[&name].1), (true, name != east));
        }
    }
    desk.refuses("check r.toml o/s.geojson", 1, &["leaves the allowed streets"]);
    desk.write("r.toml", desk.read("r.toml").replace("mill lane", "Mil Lane"));
    desk.refuses("design r.toml", 2, &["no street has that name", "did you mean 'Mill Lane'", "line 7"]);
}

#[test]
fn a_forbidden_place_takes_only_its_stretch_of_a_long_street() {
    let lines: [(&str, &[[f64; 2]]); 2] = [
        ("Long", &[[0.0, 0.0], [1.0, 0.0], [1.5, 0.0], [2.0, 0.0], [4.0, 0.0]]),
        ("Round", &[[1.0, 0.0], [1.0, 1.0], [2.0, 1.0], [2.0, 0.0]]),
    ];
    let desk = desk("H,hub,0,0\na,tower,0.004,0\n", &lines);
    assert_eq!(trench(&designed(&desk, "--forbid 0.0012,0 --forbid 0.0018,0 --out o")), 6);
}

#[test]
fn sites_come_and_go_and_the_others_keep_their_loops_and_names() {
    let desk = town(100, 2);
    desk.json(&format!("design {TOWN} --iterations 300000 --threads 2 --out o"));
    let (before, rows) = (loops_of(&desk, "o/town.geojson"), desk.read("town.csv"));
    let gone: Vec<&str> = rows.lines().skip(10).step_by(31).map(|row| row.split(',').next().unwrap()).collect();
    let mut kept: Vec<String> =
        rows.lines().filter(|row| !gone.contains(&row.split(',').next().unwrap())).map(String::from).collect();
    for (number, row) in rows.lines().skip(7).step_by(20).enumerate() {
        let cells: Vec<&str> = row.split(',').collect();
        kept.push(format!("new-{number},tower,{},{}", cells[2].parse::<f64>().unwrap() + 0.0007, cells[3]));
    }
    kept[1..].reverse();
    desk.write("town.csv", kept.join("\n"));
    let ran =
        desk.json(&format!("design {TOWN} --revise o --iterations 300000 --threads 2 --out r"))["instances"][0].clone();
    let after = loops_of(&desk, "r/town.geojson");
    let moved = before.iter().filter(|(id, number)| after.get(*id).is_some_and(|now| now != *number)).count();
    let counts = ["dropped", "added", "moved"].map(|key| ran["revision"][key].as_array().unwrap().len());
    assert!(counts == [3, 5, moved] && moved <= 5, "{counts:?}");
    assert_eq!(desk.json("check r")["cost"], ran["cost"]);
}

#[test]
fn a_loop_that_goes_leaves_its_number_unused_also_in_later_phases() {
    let desk = two_blocks();
    let first: Vec<String> =
        loops_of(&desk, "o/s.geojson").into_iter().filter(|own| own.1 == 1).map(|own| own.0 + ",").collect();
    let rows: Vec<String> = desk
        .read("s.csv")
        .lines()
        .filter(|row| !first.iter().any(|id| row.starts_with(id)))
        .map(String::from)
        .collect();
    desk.write("s.csv", rows.join("\n"));
    assert_eq!(trench(&designed(&desk, "--revise o --out r")), 8);
    designed(&desk, "--lock r/s.gpkg --out later");
    for file in ["r/s.geojson", "later/s.geojson"] {
        assert_eq!(Vec::from_iter(cables(&desk, file).into_keys()), ["L2"]);
    }
    assert!(desk.read("r/s.splices.csv").contains(",L2,") && !desk.read("r/s.splices.csv").contains(",L1,"));
}

#[test]
fn a_start_that_has_lost_a_site_or_a_street_is_mended() {
    let desk = two_blocks();
    let ran = designed(&desk, "--start o --cost name=Bypass:1 --forbid 0.002,0.001 --out street");
    assert!(trench(&ran) == 18 && ran["warnings"].to_string().contains("1 cable off today's allowed streets"));
    desk.write("s.csv", desk.read("s.csv").replace("b,tower,0.002,0.002\n", ""));
    desk.refuses(&format!("design {GRID} --start o/s.gpkg {SHORT} --out site"), 0, &["no longer sites: b"]);
    for mode in ["--start", "--revise"] {
        let ran = desk.json(&format!("design s.csv {mode} o/s.gpkg {SHORT} --out plain{mode}"));
        assert_eq!(desk.json(&format!("check plain{mode}"))["cost"], ran["total"]);
    }
}

#[test]
fn towers_are_put_on_loops_and_kept_apart() {
    let desk = two_blocks();
    let before = loops_of(&desk, "o/s.geojson");
    for (word, out) in [(format!("--put a=L{}", before["c"]), "name"), ("--put a=c".into(), "tower")] {
        designed(&desk, &format!("--revise o {word} --out {out}"));
        let after = loops_of(&desk, &format!("{out}/s.geojson"));
        assert_eq!([after["a"], after["c"], after["d"]], [before["c"]; 3]);
        desk.refuses(&format!("check {GRID} o/s.gpkg --revise o {word}"), 1, &["tower a was put on"]);
    }
    for flags in ["--revise o --out revised", "--out fresh"] {
        assert_eq!(
            designed(&desk, &format!("--apart c,d {flags}"))["loops"].as_u64().map(|loops| loops >= 2),
            Some(true)
        );
        let after = loops_of(&desk, &format!("{}/s.geojson", flags.rsplit(' ').next().unwrap()));
        assert_ne!(after["c"], after["d"]);
    }
    desk.refuses("check o --apart c,d", 1, &["c and d must be apart"]);
}

#[test]
fn a_street_that_must_be_dug_gets_a_cable() {
    let desk = two_blocks();
    // The loop takes the bypass in place of the lane, and goes into the dead end and back.
    for (word, units) in [("Bypass", 18), ("-0.0025,-0.002", 17)] {
        for (flags, out) in [("--revise o", "revised"), ("", "fresh")] {
            assert_eq!(trench(&designed(&desk, &format!("--dig={word} {flags} --out {out}{units}"))), units);
            assert_eq!(desk.json(&format!("check {out}{units}"))["valid"], true);
        }
        desk.refuses(&format!("check o --dig={word}"), 1, &["must be dug, but has no cable"]);
    }
}

#[test]
fn a_new_crossing_is_dug_only_where_it_pays_and_at_its_price() {
    // The way round the river's bend is 21 long, and straight across it is 1.
    let desk = desk("H,hub,0,0\na,tower,0,0.001\n", &[("Bank", &[[0.0, 0.0], [10.0, 0.0], [10.0, 1.0], [0.0, 1.0]])]);
    desk.write("p.toml", "[trench]\ndefault = 1\n");
    let run =
        |flags: &str| desk.json(&format!("design {GRID} --max-outage none {flags} {SHORT}"))["instances"][0].clone();
    assert_eq!(run("--out o")["cost"], (21.0 * UNIT).round());
    let cheap = run("--revise o --crossing 0.001,0.00002:0.001,0.00099:500 --out cheap");
    assert_eq!(cheap["cost"], (2.0 * UNIT + 500.0).round());
    assert_eq!(desk.json("check cheap")["cost"], cheap["cost"]);
    desk.write("alone.geojson", desk.read("cheap/s.geojson"));
    let alone = desk.json("check s.csv alone.geojson --streets st.geojson");
    assert_eq!((&alone["cost"], &alone["warnings"]), (&cheap["cost"], &json!([])));
    assert_eq!(run("--revise o --crossing 0.001,0:0.001,0.001:5000 --out dear")["cost"], (21.0 * UNIT).round());
    desk.refuses(
        &format!("design {GRID} --crossing 0.001,0:0.001,0.1:5"),
        2,
        &["--crossing", "no allowed street is within 100 m"],
    );
}

#[test]
fn a_frozen_cable_stays_and_is_still_paid_for() {
    let desk = two_blocks();
    designed(&desk, "--dig Bypass --out long");
    let east = format!("L{}", loops_of(&desk, "long/s.geojson")["a"]);
    desk.write("p.toml", "[trench]\ndefault = 2\n[cable]\n48 = 0.01\n");
    assert_eq!(trench(&designed(&desk, "--revise long --out free")), 16);
    let frozen = designed(&desk, &format!("--revise long --freeze {east} --out frozen"));
    assert_eq!((trench(&frozen), &frozen["quantities"]["built_cost"]), (18, &Value::Null));
    assert_eq!(cables(&desk, "frozen/s.geojson")[&east], cables(&desk, "long/s.geojson")[&east]);
    desk.refuses("check frozen/s.scenario.toml free/s.gpkg", 1, &[&format!("the frozen cable {east}")]);
}

#[test]
fn a_clash_names_both_sides_and_a_wrong_pin_its_line() {
    let desk = two_blocks();
    let numbers = loops_of(&desk, "o/s.geojson");
    let (east, west) = (numbers["a"], numbers["c"]);
    for (words, sides) in [
        ("--dig Bypass --forbid Bypass".into(), ["--dig 'Bypass'", "--forbid 'Bypass'"]),
        (format!("--freeze L{east} --forbid 0.002,0.001"), ["--freeze L", "--forbid '0.002,0.001'"]),
        ("--put a=c --apart a,c".into(), ["--apart of a and c", "--put of a"]),
        (format!("--freeze L{east} --apart a,b"), ["--apart of a and b", "--freeze of L"]),
        (format!("--freeze L{east} --put a=L{west}"), ["--put of a", "--freeze of L"]),
        (format!("--put b=L{east} --put b=L{west}"), ["on loop L1", "on loop L2"]),
        ("--put a=c --put b=c --put d=c --max-loop 1 --max-chain 0".into(), ["--put of", "--max-loop"]),
    ] {
        desk.refuses(&format!("design {GRID} --max-outage 0 --revise o {words} {SHORT} --out r"), 1, &sides);
    }
    for (line, name) in [
        ("put = { z = 'L1' }", "'z'"),
        ("put = { a = 'L9' }", "'L9'"),
        ("apart = [['a', 'z']]", "'z'"),
        ("freeze = ['L1-C4']", "'L1-C4'"),
    ] {
        desk.write("r.toml", format!("sites = 's.csv'\nstreets = 'st.geojson'\nrevise = 'o'\n{line}\n"));
        desk.refuses("design r.toml", 2, &[name, "r.toml, line 4"]);
    }
}

#[test]
fn sites_and_lines_that_lie_centimetres_apart_are_built_on_in_phases() {
    // The second street lies on the first, and the tower t stands 12 cm from the hub.
    let lines: [(&str, &[[f64; 2]]); 2] = [("One", &[[0.0, 0.0], [0.0, 1.0]]), ("Two", &[[0.0, 0.0], [0.0, 2.0]])];
    let desk = desk("H,hub,0,0.0009\nt,tower,0,0.0009011\nu,tower,0.00001,0\n", &lines);
    let mut built = designed(&desk, "--out 0")["cost"].clone();
    for (phase, site) in [(1, "v,tower,0.00001,0"), (2, "w,tower,0,0.0015")] {
        desk.write("s.csv", format!("{}{site}\n", desk.read("s.csv")));
        let ran = designed(&desk, &format!("--lock {}/s.gpkg --lock-all --out {phase}", phase - 1));
        assert_eq!(ran["quantities"]["built_cost"], std::mem::replace(&mut built, ran["cost"].clone()));
    }
}

#[test]
fn a_new_sites_two_entries_make_no_built_cut_avoidable() {
    let lines: [(&str, &[[f64; 2]]); 2] =
        [("Main", &[[0.0, 0.0], [2.0, 0.0], [6.0, 0.0]]), ("Side", &[[2.0, 0.0], [2.0, 1.0]])];
    let desk = desk("H,hub,0,0.0001\na,tower,0.005,0.0001\nb,tower,0.006,0.0001\n", &lines);
    let built = designed(&desk, "--out o");
    desk.write("s.csv", format!("{}c,tower,0.0017,0.0002\n", desk.read("s.csv")));
    assert_eq!(
        designed(&desk, "--lock o/s.gpkg --two-entries c --out next")["quantities"]["built_cost"],
        built["cost"]
    );
}

#[test]
fn a_design_that_is_revised_or_locked_takes_the_place_of_the_scenarios_own() {
    let desk = two_blocks();
    let designs_of = |from: &str, flags: &str, out: &str| {
        desk.json(&format!("design {from}/s.scenario.toml {flags} --out {out}"));
        let scenario = desk.read(&format!("{out}/s.scenario.toml"));
        ["start", "revise", "freeze", "lock"].map(|key| scenario.contains(&format!("\n{key} = ")))
    };
    assert_eq!(designs_of("o", "--start o", "started"), [true, false, false, false]);
    assert_eq!(designs_of("started", "--revise started --freeze L1", "revised"), [false, true, true, false]);
    assert_eq!(designs_of("revised", "--lock revised/s.geojson", "locked"), [false, false, false, true]);
}
