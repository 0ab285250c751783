//! Price books, Steiner graphs, the sweep, and lengths at the limits.

use ringwright::Source;
use ringwright::fibre::{Scenario, Site};
use serde_json::json;

use super::support::Desk;
use super::{DEGREE, QUICK, TOWN, drawn_metres, features, streets, town};
use crate::library::{Layers, read_instance};

const LANE: &str = "lane.csv --streets streets.geojson";

/// A hub and a tower at the ends of one primary road of 0.01 degrees, and a design for them.
fn lane() -> Desk {
    let desk = Desk::new();
    desk.write("lane.csv", "id,type,lon,lat\nh,hub,0,0\nt,tower,0.01,0\n");
    desk.write("streets.geojson", streets(&[("primary", &[[0, 0], [10, 0]])]));
    desk.write("design.txt", "b 0 1\n");
    desk
}

#[test]
fn a_book_prices_trench_by_its_first_rule_and_cable_and_equipment() {
    let desk = lane();
    let book = "[trench]\n\"highway=primary\" = 10\n\"highway=track\" = 1\ndefault = 99\n[cable]\n1 = 0.1\n12 = 2\n\
                [equipment]\nclosure = 400\nsplice = 15\nport = 150\nslack = 10\n";
    desk.write("book.toml", book);
    let metres = 0.01 * DEGREE;
    let cost = 10.0 * metres + 2.0 * (2.0 * metres + 20.0) + 400.0 + 4.0 * 15.0 + 2.0 * 150.0;
    let command = "check lane.csv design.txt --streets streets.geojson --prices book.toml";
    assert_eq!(desk.json(command)["cost"], cost.round() as i64);
    desk.refuses(&format!("{command} --cost highway=primary:3"), 0, &["highway=track", "no effect on build cost"]);
}

/// The prices that a run has on record, or the error.
fn on_record(book: &str) -> Result<serde_json::Value, String> {
    let desk = town(3, 1);
    desk.write("book.toml", book);
    let ran = desk.run(&format!("design {TOWN} --prices book.toml --iterations 1 --out o"));
    let record = || serde_json::from_str::<serde_json::Value>(&desk.read("o/town.record.json")).unwrap();
    if ran.status == Some(0) { Ok(record()["settings"]["prices"].take()) } else { Err(ran.stderr) }
}

#[test]
fn a_book_is_read_as_people_type_it() {
    let plain = "[trench]\n\"duct=yes\" = \"forbidden\"\ndefault = 59\ndrop = 59\n[cable]\n12 = 1.2\n48 = 2";
    let typed =
        "\u{feff}[Trench]\r\n'duct = YES' = 'Forbidden'\r\nDefault = \"59\"\r\n[CABLE]\r\n48 = 2.0\r\n12 = \"1,2\"\r\n";
    assert_eq!(on_record(typed).unwrap(), on_record(plain).unwrap());
}

#[test]
fn a_mistake_in_a_book_gets_its_line_and_its_fix() {
    for (book, line, fix) in [
        ("colour = 1\n[trench]\ndefault = 1", 1, "a price book has version"),
        ("\n[trench]\ndrop = 1", 2, "default = 59"),
        ("", 1, "no table [trench]"),
        ("[trench]\ndefault = -1", 2, "0 or more"),
        ("[trench]\ndefault = nan", 2, "not a number"),
        ("[trench]\ndefault = 1e15", 2, "above the limit"),
        ("[trench]\ndefault = \"forbidden\"", 2, "only a rule"),
        ("new = 1\nversion = 3", 2, "upgrade"),
        ("[trench]\ndefault = 1\nprimary = 9", 3, "\"attribute=value\""),
        ("[trench]\ndefault = \"$59\"", 2, "no currency"),
        ("[trench]\ndefault = \"1,200\"", 2, "decimals or thousands"),
        ("[trench]\ndefault = 1\nhighway=primary = 90", 3, "\"highway=primary\" = 90"),
        ("[trench]\ndefault = 1\n\"a=b\" = forbidden", 3, "= \"forbidden\""),
        ("[trench]\ndefault\u{a0}= 1", 2, "type plain spaces"),
        ("```toml\n[trench]\ndefault = 1", 1, "start a comment with #"),
        ("[trench]\ndefault = 1,2", 2, "with a point"),
        ("[trench]\ndefault = 1\ndefault = 2", 3, "duplicate"),
        ("[trench]\n\"a=b\" = 1\n\"A = B\" = 2", 3, "duplicate of the key on line 2"),
        ("[trench]\ndefault = 1\n[cable]\nbig = 2", 4, "48 = 2.0"),
        ("[trench]\ndefault = 1\n[cable]\n1 = 2", 3, "2 fibres of one tower"),
        ("[trench]\ndefault = 1\n[equipment]\nrouter = 2", 4, "closure, splice, port or slack"),
        ("[trench]\ndefault = 1\n[equipment]\ndrum = 4", 4, "4000 for 4 km"),
        ("[trench]\ndefault = 1\n[equipment]\njoint = 4", 4, "add drum = 4000"),
        ("spare_percent = 0.2\n[trench]\ndefault = 1", 1, "20 for 20%"),
        ("spare_percent = 1\n[trench]\ndefault = 1\n[cable]\n2 = 2", 4, "lower spare_percent"),
        ("[trench]\ndefault = 1\n[bill]\nSurvey = 5", 4, "{ per_site = 250 }"),
        ("[trench]\ndefault = 1\n[bill]\nSurvey = { per_site = 5, percent = 1 }", 4, "just one of"),
        ("[trench]\ndefault = 1\n[bill]\nTax = { percent = 1001 }", 4, "10 for 10%"),
        ("[trench]\ndefault = 1\n[downtime]\nhours = 1", 4, "hours_to_mend"),
    ] {
        let message = on_record(book).unwrap_err();
        assert!(message.contains(&format!("line {line}:")) && message.contains(fix), "{book:?}: {message}");
    }
}

#[test]
fn the_example_book_is_written_once_and_is_the_default() {
    let desk = lane();
    desk.json("prices --out book.toml");
    desk.json("prices --out book.toml");
    assert_eq!(desk.read("book.toml"), desk.run("prices").stdout);
    let cost = (0.01 * DEGREE * (90.0 + 2.0 * 1.2)).round() as i64;
    for flag in ["--prices book.toml", "--max-outage NONE"] {
        assert_eq!(desk.json(&format!("check lane.csv design.txt --streets streets.geojson {flag}"))["cost"], cost);
    }
    desk.refuses("prices --out lane.csv", 2, &["exists already", "--out"]);
    desk.write("out/lane.html", desk.read("book.toml"));
    desk.refuses(&format!("design {LANE} --prices out/lane.html --out out"), 2, &["would replace the input"]);
}

#[test]
fn build_cost_needs_streets_and_sums_that_fit() {
    let desk = lane();
    desk.refuses("design lane.csv --max-outage 5", 2, &["needs streets", "--streets FILE"]);
    desk.refuses("design --example --max-outage 5", 2, &["needs streets"]);
    desk.json("generate --towers 5 --out city");
    desk.refuses("design city --sweep", 2, &["needs streets"]);
    for book in ["[trench]\ndefault = 1e12", "[trench]\ndefault = 1\n[cable]\n2 = 1e12"] {
        desk.write("book.toml", book);
        desk.refuses(&format!("design {LANE} --prices book.toml"), 2, &["limit of 1e14"]);
    }
}

/// Three terminals round node 4, which is the cheapest way to join them, at 1.8e9.
const STAR: &str = "SECTION Graph\nNodes 5\nEdges 7\nE 1 4 600000000\nE 2 4 600000000\nE 3 5 600000000\nE 5 4 0\n\
    E 1 2 1100000000\nE 4 1 700000000\nE 3 3 1\nEND\nSECTION Terminals\nTerminals 3\nT 2\nT 1\nT 3\nEND\nEOF\n";

#[test]
fn a_graph_keeps_its_node_numbers_and_its_exact_weights() {
    let desk = Desk::new();
    let typed = format!("33D32945 STP File\n# a star\nSECTION Comment\nName \"star\"\nEND\n{}", STAR.to_lowercase());
    for path in [desk.write("star.gr", STAR), desk.write("star.STP", typed.replace('\n', "\r\n"))] {
        let star = read_instance(path).unwrap();
        assert_eq!(star.sites().map(|site| star.id(site)).collect::<Vec<_>>(), ["2", "1", "3"]);
        assert_eq!((star.hubs().collect::<Vec<_>>(), star.outage_limit()), (vec![Site(0)], None));
        assert_eq!([1, 2].map(|to| star.distance(Site(0), Site(to))), [1_100_000_000, 1_200_000_000]);
    }
}

#[test]
fn a_faulty_graph_is_refused_with_its_line() {
    let desk = Desk::new();
    for (old, new, status, phrases) in [
        ("E 5 4 0", "A 5 4 0", 2, ["line 7", "direction"]),
        ("E 5 4 0", "E 5 9 0", 2, ["line 7", "no node '9'"]),
        ("E 5 4 0", "E 5 4 -1", 2, ["line 7", "negative"]),
        ("E 5 4 0", "E 5 4 1e11", 2, ["line 7", "above the limit"]),
        ("E 5 4 0\n", "", 2, ["line 3", "7 edges are declared, but 6"]),
        ("Nodes 5", "Nodes 99999999999", 2, ["line 2", "above the limit"]),
        ("T 3", "TG 3 10", 2, ["line 16", "'TG' changes the problem"]),
        ("EOF", "SECTION MaximumDegrees", 2, ["line 18", "maximumdegrees"]),
        ("E 5 4 0", "E 5 5 0", 1, ["terminal 2 to 3", "no edges lead"]),
    ] {
        desk.write("star.gr", STAR.replace(old, new));
        desk.refuses("design star.gr", status, &phrases);
    }
}

#[test]
fn a_trench_file_is_judged_by_its_edges() {
    let desk = Desk::new();
    desk.write("star.gr", STAR);
    desk.write("star.trench.txt", "VALUE 1800000000\n1 4\n4 2\n3 5\n4 5\n");
    assert_eq!(desk.json("check star.gr star.trench.txt")["cost"], 1_800_000_000);
    desk.refuses("check star.gr star.trench.txt --max-outage 0", 1, &["invalid"]);
    for (trench, phrase) in [
        ("VALUE 7\n1 4\n4 2\n3 5\n4 5\n", "write VALUE 1800000000"),
        ("VALUE 1200000000\n1 4\n4 2\n", "to the hub: 3"),
        ("VALUE 1\n1 3\n", "line 2: the hub's part of the graph has no edge from 1 to 3"),
        ("VALUE 1\n1 4\n4 1\n", "on line 2 already"),
    ] {
        desk.write("bad.txt", trench);
        desk.refuses("check star.gr bad.txt", 1, &[phrase]);
    }
}

#[test]
fn routes_past_the_limit_are_refused() {
    let edges: String = (1..5).map(|node| format!("E {node} {} 10000000000\n", node + 1)).collect();
    let path = format!(
        "SECTION Graph\nNodes 5\nEdges 4\n{edges}END\nSECTION Terminals\nTerminals 3\nT 3\nT 1\nT 5\nEND\nEOF\n"
    );
    assert!(read_instance(Source::bytes("path.gr", path)).unwrap_err().to_string().contains("terminals 1 and 5"));

    // Each tower is within the limit of the hub, and only the route between them may pass it.
    let across = |degrees: f64, rule: &str| {
        let mut options = Scenario::default();
        options.cost = vec![rule.parse().unwrap()];
        let mut map = Layers::default();
        for (id, lon) in [("hub", 0.0), ("west", -degrees), ("east", degrees)] {
            map.add_site([lon, 0.0], serde_json::json!({ "id": id, "type": id }));
        }
        map.add_street(&[[-degrees, 0.0], [0.0, 0.0], [degrees, 0.0]], serde_json::json!({ "a": "b" }));
        map.add_street(&[[0.0, 0.0], [0.0, 45.0]], serde_json::json!({ "a": "b" }));
        map.read(&options).map(|line| line.distance(Site(1), Site(2))).map_err(|error| error.to_string())
    };
    assert_eq!(across(20.0, "a=b:1"), Ok((40.0 * DEGREE).round() as i64));
    assert_eq!(across(1.0, "a=b:1000").map(|cost| cost / 10), Ok((200.0 * DEGREE) as i64));
    for (degrees, rule) in [(30.0, "a=b:1"), (1.0, "a=b:2000")] {
        assert!(across(degrees, rule).unwrap_err().contains("from 'west' to 'east' is past the limit"));
    }
}

#[test]
fn a_stray_site_is_named_and_its_cable_has_its_true_length() {
    let desk = Desk::new();
    desk.write(
        "nul.csv",
        "id,type,lon,lat\nh,hub,-74,40.7\na,tower,-74.01,40.7\nb,tower,-74.01,40.71\nlost,tower,0.001,0\n",
    );
    let command = format!("design nul.csv --trust-positions {QUICK} --out out");
    desk.refuses(&command.replace(" --trust-positions", ""), 2, &["lost", "--trust-positions"]);
    let total = desk.json(&command)["total"].as_f64().unwrap();
    let cables = features(&desk, "out/nul.geojson", "LineString");
    let stated: f64 = cables.iter().map(|cable| cable["properties"]["length_m"].as_f64().unwrap()).sum();
    let drawn: f64 = cables.iter().map(drawn_metres).sum();
    assert!(total > 8e6 && (stated - total).abs() < 5.0 && (drawn - total).abs() < 5.0, "{total} {stated} {drawn}");
}

#[test]
fn an_outline_across_180_degrees_has_its_centre_there() {
    let desk = Desk::new();
    let outline = [[179.999, 0.001], [-179.997, 0.001], [-179.997, -0.001], [179.999, -0.001], [179.999, 0.001]];
    let feature =
        |id, geometry| json!({ "type": "Feature", "properties": { "id": id, "type": id }, "geometry": geometry });
    let hub = feature("hub", json!({ "type": "Point", "coordinates": [179.991, 0.0] }));
    let tower = feature("tower", json!({ "type": "Polygon", "coordinates": [outline] }));
    let path = desk.write("fiji.geojson", json!({ "type": "FeatureCollection", "features": [hub, tower] }).to_string());
    assert_eq!(read_instance(path).unwrap().distance(Site(0), Site(1)), (0.01 * DEGREE).round() as i64);
}

#[test]
fn a_sweep_never_costs_more_as_the_limit_loosens() {
    let desk = town(25, 1);
    let result = desk.json(&format!("design {TOWN} {QUICK} --out out --sweep"));
    let points = result["sweep"].as_array().unwrap();
    assert_eq!(json!(points.iter().map(|point| &point["max_outage"]).collect::<Vec<_>>()), json!([0, 5, 30, null]));
    assert!(points.iter().map(|point| point["cost"].as_i64().unwrap()).rev().is_sorted(), "{points:?}");
    assert_eq!(result["total"], points[1]["cost"]);
    for (point, limit) in points.iter().zip(["0", "5", "30", "none"]) {
        let folder = if limit == "5" { "out".into() } else { format!("out/max-outage-{limit}") };
        let verdict = desk.json(&format!("check {TOWN} {folder}/town.geojson --max-outage {limit}"));
        assert_eq!(verdict["cost"], point["cost"]);
        assert!(point["worst_avoidable_cut"].as_u64().unwrap() <= limit.parse().unwrap_or(u64::MAX));
    }
    assert_eq!(desk.read("out/town.html").matches("The price of protection").count(), 1);
    assert!(!desk.run(&format!("design {TOWN} {QUICK} --out out --sweep")).stderr.contains("moved"));
}

#[test]
fn a_stored_book_of_the_second_version_opens_whole() {
    let book = on_record(include_str!("../stored/lane.v2.prices.toml")).unwrap();
    assert_eq!(
        [&book["spare_percent"], &book["equipment"]["drum"]].map(|value| value.as_f64()),
        [Some(25.0), Some(2e3)]
    );
    assert_eq!(book["bill"].to_string(), r#"[["Survey",{"per_site":50.0}],["Contingency",{"percent":10.0}]]"#);
    assert_eq!(book["downtime"]["hours_to_mend"], 8.0);
}
