//! The judge of build cost: lines as they are drawn, locks, and one figure in every output.

use serde_json::{Value, json};

use crate::support::Desk;
use crate::{DEGREE, QUICK, TOWN, features, streets, town};

/// A thousandth of a degree, in metres.
const UNIT: f64 = DEGREE / 1000.0;
const BLOCK: &str = "s.csv --streets st.geojson --prices p.toml";
const PRICES: &str = "version = 1\ncurrency = \"EUR\"\nfibres_per_tower = 2\n[trench]\n\"highway=primary\" = 20\ndefault = 10\n\
    drop = 5\n[cable]\n2 = 1\n6 = 2\n";
/// The hub's one entry and the anchor's drop each carry both towers.
const ONE: &str = "--max-outage 1 --accept H:130m --accept a:130m";
type Line<'a> = &'a [[f64; 2]];
/// In thousandths of a degree: round the block, and out and back along its east side.
const RING: Line =
    &[[-1., 0.], [0., 0.], [4., 0.], [4., 2.], [5., 2.], [4., 2.], [4., 4.], [0., 4.], [0., 0.], [-1., 0.]];
const FOLDED: Line = &[[-1., 0.], [0., 0.], [4., 0.], [4., 2.], [5., 2.], [4., 2.], [4., 0.], [0., 0.], [-1., 0.]];
const SPUR: Line = &[[5., 2.], [4., 2.], [4., 4.], [4., 6.]];

/// A square block with a dead end, at which tower b stands. The hub and tower a have drops of one unit.
fn block() -> Desk {
    let desk = Desk::new();
    desk.write("s.csv", "id,type,lon,lat\nH,hub,-0.001,0\na,tower,0.005,0.002\nb,tower,0.004,0.006\n");
    let rest = [[4, 0], [4, 4], [0, 4], [0, 0]];
    desk.write("st.geojson", streets(&[("primary", &[[0, 0], [4, 0]]), ("path", &rest), ("path", &[[4, 4], [4, 6]])]));
    desk.write("p.toml", PRICES);
    desk
}

fn degrees(line: Line) -> Value {
    json!(line.iter().map(|point| point.map(|axis| axis / 1000.0)).collect::<Vec<_>>())
}

fn save(desk: &Desk, file: &str, features: Vec<Value>) {
    desk.write(file, json!({ "type": "FeatureCollection", "features": features }).to_string());
}

/// Writes `d.geojson`. An empty line stands for no geometry.
fn draw(desk: &Desk, ring: Line, spur: Line) {
    let cable = |kind, sites: [&str; 2], line: Line| {
        let geometry = (!line.is_empty()).then(|| json!({ "type": "LineString", "coordinates": degrees(line) }));
        json!({ "type": "Feature", "properties": { "kind": kind, "sites": sites }, "geometry": geometry })
    };
    save(desk, "d.geojson", vec![cable("loop", ["H", "a"], ring), cable("chain", ["a", "b"], spur)]);
}

#[track_caller]
fn assert_near(found: &Value, expected: f64) {
    assert!((found.as_f64().unwrap() - expected).abs() <= 1.0, "{found} is not {expected}");
}

#[test]
fn a_ring_with_a_spur_costs_what_is_worked_by_hand() {
    let desk = block();
    draw(&desk, RING, SPUR);
    let verdict = desk.json(&format!("check {BLOCK} d.geojson {ONE}"));
    let found = &verdict["quantities"];
    assert_near(&found["street_metres"], 18.0 * UNIT);
    assert_near(&found["drop_metres"], 2.0 * UNIT);
    assert_near(&found["trench_cost"], (4.0 * 20.0 + 14.0 * 10.0 + 2.0 * 5.0) * UNIT);
    // The loop serves two towers, so it takes the larger cable.
    assert_near(&found["cable_cost"], (20.0 * 2.0 + 5.0) * UNIT);
    assert_near(&verdict["cost"], 275.0 * UNIT);
    assert_eq!((&found["worst_avoidable_cut"], &verdict["routes_given"]), (&json!(1), &json!(false)));
    let places =
        found["unavoidable_cuts"].as_array().unwrap().iter().map(|place| json!([place["kind"], place["towers_cut"]]));
    let mut places: Vec<String> = places.map(|place| place.to_string()).collect();
    places.sort();
    assert_eq!(places, [r#"["accepted",1]"#, r#"["accepted",2]"#, r#"["drop",1]"#, r#"["no-way-round",1]"#]);
    assert_eq!([&found["worst_dig"], &found["worst_hub_loss"]], [2, 2]);
    desk.refuses(&format!("check {BLOCK} d.geojson --max-outage 1"), 1, &["disconnects 2 towers (a, b)"]);

    desk.write("p.toml", format!("{PRICES}[equipment]\nclosure = 100\nsplice = 3\nport = 50\nslack = 10\n"));
    let verdict = desk.json(&format!("check {BLOCK} d.geojson"));
    assert_near(&verdict["cost"], 275.0 * UNIT + 2.0 * 112.0 + 100.0 + (20.0 * 2.0 + 10.0));
}

#[test]
fn each_fault_in_a_line_is_named() {
    let desk = block();
    let across: Line = &[[5., 2.], [4., 2.], [3., 3.], [4., 4.], [4., 6.]];
    let second_drop: Line = &[[5., 2.], [4., 3.], [4., 6.]];
    for (ring, spur, flags, said) in [
        (FOLDED, SPUR, ONE, "disconnects 2 towers (a, b)"),
        (RING, across, "--max-outage 1", "chain a, b leaves the allowed streets"),
        (RING, second_drop, "--max-outage 1", "site a has two drops"),
        (RING, &SPUR[..3], "--max-outage 1", "does not reach b"),
        (RING, SPUR, "--max-loop-length 2km", "is 2224 m long"),
    ] {
        draw(&desk, ring, spur);
        desk.refuses(&format!("check {BLOCK} d.geojson {flags}"), 1, &[said]);
        desk.json("check s.csv --streets st.geojson d.geojson --objective cable");
    }
    desk.write("p.toml", PRICES.replace("6 = 2\n", ""));
    desk.refuses(&format!("check {BLOCK} d.geojson"), 1, &["no cable holds the 4 fibres"]);
}

#[test]
fn a_turn_in_mid_street_and_another_foot_are_paid_for_as_drawn() {
    let desk = block();
    let ring: Line = &[
        [-1., 0.],
        [0., 0.],
        [0., 1.5],
        [0., 0.],
        [4., 0.],
        [4., 3.],
        [4.5, 2.5],
        [5., 2.],
        [4., 3.],
        [4., 0.],
        [-1., 0.],
    ];
    draw(&desk, ring, &[[5., 2.], [4., 3.], [4., 6.]]);
    let found = &desk.json(&format!("check {BLOCK} d.geojson"))["quantities"];
    assert_near(&found["street_metres"], 11.5 * UNIT);
    assert_near(&found["drop_metres"], (1.0 + 2f64.sqrt()) * UNIT);
    assert_eq!(found["worst_avoidable_cut"], 2);
}

#[test]
fn cables_without_lines_are_given_routes() {
    let desk = block();
    draw(&desk, RING, &[]);
    let verdict = desk.json(&format!("check {BLOCK} d.geojson"));
    assert_near(&verdict["cost"], 275.0 * UNIT);
    assert_eq!(verdict["routes_given"], true);
    desk.write("d.txt", "b 0 1\nc 1 2\n");
    desk.refuses(&format!("check {BLOCK} d.txt --max-outage 0"), 1, &["were given routes", "no routes were found"]);
}

#[test]
fn one_dig_breaks_a_road_and_its_pavement() {
    let desk = block();
    desk.write("s.csv", "id,type,lon,lat\nH,hub,0,0\na,tower,0.004,0\nb,tower,0.004,0\n");
    let ring: Line = &[[0., 0.], [4., 0.], [4., 0.05], [0., 0.05], [0., 0.]];
    let street = json!({ "type": "Feature", "properties": {}, "geometry": { "type": "LineString", "coordinates": degrees(ring) } });
    save(&desk, "st.geojson", vec![street]);
    draw(&desk, ring, &[[4., 0.], [4., 0.]]);
    // They are 5.56 m apart. The towers are beyond help, since there is no other street.
    let place = |separation: u32| {
        let verdict = desk.json(&format!("check {BLOCK} d.geojson --max-outage 0 --separation {separation}"));
        assert_eq!(verdict["quantities"]["worst_dig"], 2);
        let places = verdict["quantities"]["unavoidable_cuts"].as_array().unwrap().clone();
        places.iter().map(|place| place["metres"].as_f64().unwrap()).sum::<f64>()
    };
    assert!(place(5) < 30.0 && place(6) > 7.5 * UNIT, "{} and {}", place(5), place(6));
}

/// Reverses each line, rounds it, adds a vertex to every segment and wraps it in a MultiLineString.
fn edit(desk: &Desk, from: &str, to: &str) {
    let mut cables = features(desk, from, "LineString");
    for cable in &mut cables {
        let line: Vec<[f64; 2]> = serde_json::from_value(cable["geometry"]["coordinates"].clone()).unwrap();
        let halves =
            line.windows(2).flat_map(|ends| [ends[0], [0, 1].map(|axis| (ends[0][axis] + ends[1][axis]) / 2.0)]);
        let line = halves.chain(line.last().copied()).rev().map(|point| point.map(|axis| (axis * 1e7).round() / 1e7));
        cable["geometry"] = json!({ "type": "MultiLineString", "coordinates": [line.collect::<Vec<_>>()] });
    }
    save(desk, to, cables);
}

#[test]
fn edits_that_move_no_cable_change_no_figure() {
    let desk = town(400, 3);
    let cost =
        desk.json(&format!("design {TOWN} --out o --objective cable {QUICK}"))["instances"][0]["quantities"].clone();
    edit(&desk, "o/town.geojson", "edited.geojson");
    desk.write("p.toml", "version = 1\n[trench]\ndefault = 10\n");
    let priced =
        |file| desk.json(&format!("check {TOWN} {file} --prices p.toml --max-outage none"))["quantities"].clone();
    for file in ["o/town.geojson", "o/town.gpkg", "edited.geojson"] {
        assert_eq!(
            desk.json(&format!("check {TOWN} {file} --objective cable"))["quantities"]["routed_cost"],
            cost["routed_cost"],
            "{file}"
        );
        assert_eq!(priced(file), priced("o/town.geojson"), "{file}");
    }
    let metres = cost["trench_metres"].as_f64().unwrap().round() as u64;
    let page: String = desk.read("o/town.html").chars().filter(char::is_ascii).filter(|&sign| sign != ',').collect();
    assert!(page.contains(&format!("{metres}m")));
}

#[test]
fn every_output_has_the_same_build_cost() {
    let desk = town(60, 2);
    let flags = format!("{TOWN} --max-outage 5");
    let ran = desk.json(&format!("design {flags} --out o --iterations 500 --threads 1"));
    let (total, found) = (&ran["total"], &ran["instances"][0]["quantities"]);
    let parts = ["trench_cost", "cable_cost", "equipment_cost"].map(|part| found[part].as_i64().unwrap());
    assert_eq!(*total, parts.iter().sum::<i64>());
    for file in ["o/town.geojson", "o/town.gpkg"] {
        let verdict = desk.json(&format!("check {flags} {file}"));
        assert_eq!((&verdict["cost"], &verdict["quantities"]), (total, found));
    }
    let cables = features(&desk, "o/town.geojson", "LineString");
    let cables = cables.iter().map(|cable| cable["properties"]["cost"].as_f64().unwrap());
    let cuts = desk.read("o/town.cuts.csv");
    let ducts = cuts.lines().filter_map(|row| row.rsplit(',').nth(1)?.parse::<f64>().ok());
    assert_eq!(*total, cables.chain(ducts).sum::<f64>().round() as i64);
    assert!(desk.read("o/town.materials.csv").contains(&format!("total cost,,,,,,,,{total},")));
    let page: String = desk.read("o/town.html").chars().filter(char::is_ascii).filter(|&sign| sign != ',').collect();
    assert!(page.contains(&format!("<dd>{total} ")) && page.contains("only examples"));
}

#[test]
fn locked_cables_keep_their_lines_when_sites_and_streets_change() {
    let desk = town(70, 2);
    desk.json(&format!("design {TOWN} --out old --objective cable {QUICK}"));
    let old = features(&desk, "old/town.geojson", "LineString");
    let line: Vec<[f64; 2]> = serde_json::from_value(old[0]["geometry"]["coordinates"].clone()).unwrap();
    let [lon, lat] = [0, 1].map(|axis| (line[2][axis] + line[3][axis]) / 2.0 + 1e-5);
    desk.write("town.csv", desk.read("town.csv") + &format!("new,tower,{lon},{lat}\n"));
    desk.write("p.toml", "version = 1\n[trench]\ndefault = 10\n");
    let lock = "--lock old/town.gpkg";
    for (out, flags) in
        [("a", "--objective cable"), ("b", "--cost duct=yes:forbidden"), ("c", "--prices p.toml --max-outage none")]
    {
        let ran = desk.json(&format!("design {TOWN} {lock} {flags} --out {out} --iterations 200"));
        assert_eq!(ran["instances"][0]["warnings"].to_string().contains("leave today's streets"), out == "b");
        let new = features(&desk, &format!("{out}/town.geojson"), "LineString");
        let locked = new.iter().filter(|cable| cable["properties"]["locked"] == true);
        assert!(old.iter().all(|cable| locked.clone().any(|kept| kept["geometry"] == cable["geometry"])), "{flags}");
        assert_eq!(locked.count(), old.len());
        edit(&desk, &format!("{out}/town.geojson"), "edited.geojson");
        let verdict = desk.json(&format!("check {TOWN} edited.geojson {lock} {flags}"));
        assert_eq!(verdict["cost"], ran["total"]);
    }
}

#[test]
fn a_locked_line_may_not_move_and_is_reported_if_it_is_over_the_limit() {
    let desk = block();
    draw(&desk, FOLDED, SPUR);
    desk.write("built.geojson", desk.read("d.geojson"));
    let found = &desk.json(&format!("check {BLOCK} d.geojson --lock built.geojson"))["quantities"];
    assert_eq!((&found["built_cost"], &found["added_cost"]), (&found["build_cost"], &json!(0)));
    draw(&desk, RING, SPUR);
    for input in [BLOCK, "s.csv --streets st.geojson", "s.csv"] {
        desk.refuses(&format!("check {input} d.geojson --lock built.geojson"), 1, &["locked loop H, a has moved"]);
    }
    let command = format!("design {BLOCK} --lock built.geojson --max-outage 1 --iterations 100");
    desk.refuses(&command, 0, &["the worst dig disconnects 2 towers (limit 1)", "on cables that are built"]);
}

#[test]
fn a_loop_takes_a_dearer_route_where_only_that_is_short_enough() {
    // The second is too large for a matrix.
    for towers in [1, 810] {
        let desk = Desk::new();
        let rows: String = (0..towers).map(|tower| format!("t{tower},tower,0.01,0\n")).collect();
        desk.write("s.csv", format!("id,type,lon,lat\nH,hub,0,0\n{rows}"));
        desk.write(
            "st.geojson",
            streets(&[("road", &[[0, 0], [10, 0]]), ("duct", &[[0, 0], [0, 10], [10, 10], [10, 0]])]),
        );
        let flags = "s.csv --streets st.geojson --max-loop-length 3km --cost highway=duct:0.2";
        let ran = &desk.json(&format!("design {flags} --out o --iterations 1000"))["instances"][0];
        assert_eq!(ran["cost"], 2224 * ran["loops"].as_i64().unwrap());
        assert_near(&ran["quantities"]["trench_metres"], 10.0 * UNIT);
        assert_eq!(desk.json(&format!("check {flags} o/s.txt"))["cost"], ran["cost"]);
    }
}

#[test]
fn a_site_that_only_forbidden_streets_reach_is_named() {
    let desk = block();
    desk.write("p.toml", PRICES.replace("= 20", "= \"forbidden\""));
    desk.write("s.csv", "id,type,lon,lat\nH,hub,0,0\na,tower,0.004,0\nremote,tower,0.03,0\n");
    let (near, far): (&[_], &[_]) = (&[[0, 0], [4, 0]], &[[4, 0], [20, 0]]);
    for (beyond, said) in [("primary", "only forbidden streets reach remote"), ("path", "streets beside remote")] {
        desk.write("st.geojson", streets(&[("path", near), ("primary", far), (beyond, &[[20, 0], [30, 0]])]));
        desk.refuses(&format!("design {BLOCK} --iterations 10"), 1, &[said, "--max-join"]);
        let ran = desk.json(&format!("design {BLOCK} --iterations 10 --max-join 3km --out {beyond}"));
        assert_near(&ran["instances"][0]["quantities"]["drop_metres"], 26.0 * UNIT);
    }
}

#[test]
fn a_locked_detour_shows_in_the_summary_and_on_the_page() {
    let desk = block();
    draw(&desk, RING, SPUR);
    // The ring is four units longer than the way out and back.
    let said = format!("keeping the locked lines adds 444, for a cost of {:.0}", 25.0 * UNIT);
    let ran =
        desk.run("design s.csv --streets st.geojson --objective cable --lock d.geojson --out o --iterations 10").stdout;
    assert!(ran.replace("445", "444").contains(&said), "{ran}");
    assert!(desk.read("o/s.html").replace(|sign: char| !sign.is_ascii() || sign == ',', "").contains("<dd>2780m</dd>"));
    assert!(ran.ends_with("use --objective build\n"), "{ran}");
}

#[test]
fn what_is_dug_already_costs_nothing_to_use_again() {
    let desk = block();
    draw(&desk, RING, SPUR);
    desk.write("s.csv", desk.read("s.csv") + "new,tower,0,0.004\n");
    desk.write("p.toml", "version = 1\n[trench]\ndefault = 10\n");
    let ran = desk.json(&format!("design {BLOCK} --lock d.geojson --out o --iterations 200"));
    assert_near(&ran["total"], 200.0 * UNIT);
    assert_eq!(ran["instances"][0]["quantities"]["added_cost"], 0);
}

#[test]
fn a_start_keeps_its_routes() {
    let desk = block();
    draw(&desk, RING, SPUR);
    let flags = format!("{BLOCK} {ONE}");
    let start = desk.json(&format!("check {flags} d.geojson"))["cost"].as_i64();
    let ran = desk.json(&format!("design {flags} --start d.geojson --out o --iterations 0"));
    assert!(ran["total"].as_i64() <= start, "{ran}");
    assert_eq!(desk.json(&format!("check {flags} o/s.gpkg"))["cost"], ran["total"]);
}

#[test]
fn the_gap_is_not_known_for_a_design_with_a_drop_of_its_own() {
    let desk = block();
    // The slanting drop is cheaper than the street that it saves.
    desk.write("s.csv", "id,type,lon,lat\nH,hub,-0.001,0\na,tower,0.005,0.002\n");
    let line = degrees(&[[-1., 0.], [0., 0.], [1.5, 0.], [5., 2.], [1.5, 0.], [0., 0.], [-1., 0.]]);
    let (geometry, properties) =
        (json!({ "type": "LineString", "coordinates": line }), json!({ "kind": "loop", "sites": ["H", "a"] }));
    save(&desk, "d.geojson", vec![json!({ "type": "Feature", "properties": properties, "geometry": geometry })]);
    desk.write("p.toml", "version = 1\n[trench]\ndefault = 10\ndrop = 1\n");
    desk.refuses(&format!("design {BLOCK} --start d.geojson --out o --iterations 200"), 0, &["optimal is not known"]);
    assert!(desk.read("o/s.html").contains("<dd>not known</dd>"));
}

#[test]
#[ignore = "needs GDAL"]
fn a_geopackage_is_judged_as_gdal_has_edited_it() {
    let desk = block();
    let gdal = |program: &str, arguments: &[&str]| {
        let output = std::process::Command::new(program).args(arguments).current_dir(desk.path("")).output().unwrap();
        assert!(output.status.success() && output.stderr.is_empty(), "{output:?}");
    };
    draw(&desk, RING, SPUR);
    let cost = &desk.json(&format!("design {BLOCK} --lock d.geojson --out o --iterations 0"))["total"];
    for (copy, format) in [("c.gpkg", "GPKG"), ("c.geojson", "GeoJSON")] {
        let changes = ["-nlt", "MULTILINESTRINGZ", "-segmentize", "0.0003"];
        gdal("ogr2ogr", &[&["-f", format, copy, "o/s.gpkg", "cables"], &changes[..]].concat());
        assert_eq!(desk.json(&format!("check {BLOCK} {copy} {ONE} --lock d.geojson"))["cost"], *cost);
    }
    let folded: Vec<String> = FOLDED.iter().map(|[x, y]| format!("{} {}", x / 1000.0, y / 1000.0)).collect();
    let line = format!("AsGPB(ST_GeomFromText('LINESTRING({})', 4326))", folded.join(","));
    gdal("ogrinfo", &["o/s.gpkg", "-sql", &format!("UPDATE cables SET geom = {line} WHERE kind = 'loop'")]);
    // Beside its scenario, it would be held to its lock.
    std::fs::copy(desk.path("o/s.gpkg"), desk.path("edited.gpkg")).unwrap();
    assert_near(&desk.json(&format!("check {BLOCK} edited.gpkg"))["quantities"]["street_metres"], 10.0 * UNIT);
    desk.refuses(&format!("check {BLOCK} edited.gpkg {ONE}"), 1, &["disconnects 2 towers (a, b)"]);
}

mod real_data {
    use super::*;

    const BOOK: &str = "version = 1\n[trench]\n\"duct=yes\" = 1\n\"highway=motorway\" = \"forbidden\"\ndefault = 4\n\
        drop = 2\n[cable]\n12 = 0.5\n9000 = 1\n";

    /// Designs the desk's town, and has both judges price the drawn lines.
    fn assert_judges_agree(desk: &Desk, design: &str, case: &str) {
        desk.write("p.toml", BOOK);
        // A design that only comes nearest to its limit has a price too.
        desk.run(&format!("design {TOWN} {design} --out o --iterations 2000 --threads 1"));
        let ours = desk.json(&format!("check {TOWN} o/town.geojson --prices p.toml --max-outage none"));
        let mut judge = std::process::Command::new("python3");
        judge.arg(crate::support::shared().join("tools/check_build.py"));
        judge.args(["town.csv", "streets.geojson", "o/town.geojson", "p.toml"].map(|file| desk.path(file)));
        let output = judge.output().unwrap();
        assert!(output.status.success(), "{case}, {design}: {}", String::from_utf8_lossy(&output.stderr));
        let theirs: serde_json::Map<String, Value> = serde_json::from_slice(&output.stdout).unwrap();
        assert_eq!(theirs.len(), 5);
        for (key, theirs) in theirs {
            let [ours, theirs] = [&ours["quantities"][&key], &theirs].map(|figure| figure.as_f64().unwrap());
            // It measures along a street to the decimetre.
            let allowed = 2.0 + 1e-4 * theirs;
            assert!((ours - theirs).abs() <= allowed, "{case}, {design}: {key} is {ours}, not {theirs}");
        }
    }

    /// A random tree of crooked streets on a jittered grid, and some streets that close rings. Some sites share a position.
    fn random_town(rng: &mut fastrand::Rng) -> Desk {
        let (side, rings, origin) = (rng.usize(3..9), rng.f64(), [rng.f64() * 300.0 - 150.0, rng.f64() * 120.0 - 60.0]);
        let at = |cell: [f64; 2]| [0, 1].map(|axis| ((origin[axis] + cell[axis] * 0.002) * 1e7).round() / 1e7);
        let corners: Vec<[f64; 2]> =
            (0..side * side).map(|node| [node % side, node / side].map(|axis| axis as f64 + 0.4 * rng.f64())).collect();
        let mut lines = Vec::new();
        for node in 1..corners.len() {
            let mut earlier: Vec<usize> =
                (node % side > 0).then(|| node - 1).into_iter().chain(node.checked_sub(side)).collect();
            rng.shuffle(&mut earlier);
            earlier.truncate(1 + usize::from(rng.f64() < rings));
            for (rank, other) in earlier.into_iter().enumerate() {
                let (from, to) = (corners[node], corners[other]);
                let bend = [0, 1].map(|axis| (from[axis] + to[axis]) / 2.0 + 0.1 * rng.f64());
                let properties = match rng.usize(..5) {
                    0 => json!({ "duct": "yes" }),
                    1 if rank > 0 => json!({ "highway": "motorway" }),
                    _ => json!({}),
                };
                let geometry = json!({ "type": "LineString", "coordinates": ([from, bend, to].map(at)) });
                lines.push(json!({ "type": "Feature", "properties": properties, "geometry": geometry }));
            }
        }
        let (desk, hubs, mut sites, mut place) =
            (Desk::new(), rng.usize(1..4), "id,type,lon,lat\n".to_owned(), [0.0; 2]);
        for site in 0..hubs + rng.usize(2..70) {
            place = match rng.usize(..10) {
                0 if site > hubs => place,
                1 => corners[rng.usize(..corners.len())],
                _ => [(); 2].map(|()| rng.f64() * (side - 1) as f64),
            };
            let ([lon, lat], kind) = (at(place), if site < hubs { "hub" } else { "tower" });
            sites += &format!("s{site},{kind},{lon},{lat}\n");
        }
        desk.write("town.csv", sites);
        save(&desk, "streets.geojson", lines);
        desk
    }

    #[test]
    #[ignore = "needs ../shared, numpy and networkx"]
    fn the_independent_judge_agrees_on_least_cable() {
        assert_judges_agree(&town(300, 2), "--objective cable", "a generated town");
        for seed in 0..20 {
            let flags =
                format!("--cost highway=motorway:forbidden{}", if seed % 2 == 0 { " --objective cable" } else { "" });
            assert_judges_agree(&random_town(&mut fastrand::Rng::with_seed(seed)), &flags, &format!("seed {seed}"));
        }
    }

    #[test]
    #[ignore = "needs ../shared, numpy and networkx"]
    fn the_independent_judge_agrees_on_least_build_cost() {
        assert_judges_agree(&town(150, 2), "--prices p.toml --max-outage 3", "a generated town");
        for (seed, limit) in (20..44).zip(["0", "2", "5", "none"].into_iter().cycle()) {
            let flags = format!("--prices p.toml --max-outage {limit}");
            assert_judges_agree(&random_town(&mut fastrand::Rng::with_seed(seed)), &flags, &format!("seed {seed}"));
        }
    }
}
