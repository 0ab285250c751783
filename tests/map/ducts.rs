//! Existing ducts, areas to avoid, untidy lines, and the rules that price streets. Lengths are worked by hand.

use ringwright::Source;
use ringwright::fibre::{Instance, Scenario, Site};
use serde_json::{Value, json};

use crate::library::{Layers, read_instance};
use crate::support::Desk;
use crate::{DEGREE, TOWN, town};

type Line<'a> = &'a [[f64; 2]];

const ROAD: Line = &[[0.0, 0.0], [1000.0, 0.0]];
/// From one end of the road to the other, 400 m to the north.
const BYPASS: Line = &[[0.0, 0.0], [0.0, 400.0], [1000.0, 400.0], [1000.0, 0.0]];
const ENDS: [[f64; 2]; 2] = [[0.0, 0.0], [1000.0, 0.0]];
const BOOK: &str = "[trench]\ndefault = 10\n";
const MAP: &str = "s.csv --streets st.geojson";
const SHORT: &str = "--iterations 500 --threads 1";

/// Metres east and north of where the equator meets the prime meridian.
fn at(metres: [f64; 2]) -> [f64; 2] {
    metres.map(|axis| axis / DEGREE)
}

fn degrees(line: Line) -> Vec<[f64; 2]> {
    line.iter().copied().map(at).collect()
}

fn square([west, south]: [f64; 2], [east, north]: [f64; 2]) -> Vec<[f64; 2]> {
    degrees(&[[west, south], [east, south], [east, north], [west, north], [west, south]])
}

fn layer(features: impl IntoIterator<Item = (Value, Value)>) -> String {
    let feature = |(properties, geometry)| json!({ "type": "Feature", "properties": properties, "geometry": geometry });
    json!({ "type": "FeatureCollection", "features": features.into_iter().map(feature).collect::<Vec<_>>() })
        .to_string()
}

fn shape(line: Line) -> Value {
    json!({ "type": "LineString", "coordinates": degrees(line) })
}

fn lines(lines: &[Line]) -> String {
    layer(lines.iter().map(|line| (json!({}), shape(line))))
}

/// A hub `H` and a tower `a`, and streets that cost 10 a metre to dig.
fn desk([hub, tower]: [[f64; 2]; 2], streets: &[Line]) -> Desk {
    let (desk, [hub, tower]) = (Desk::new(), [hub, tower].map(at));
    desk.write("s.csv", format!("id,type,lon,lat\nH,hub,{},{}\na,tower,{},{}\n", hub[0], hub[1], tower[0], tower[1]));
    desk.write("st.geojson", lines(streets));
    desk.write("p.toml", BOOK);
    desk.write("d.txt", "b 0 1\n");
    desk
}

fn built(options: &Scenario, [hub, tower]: [[f64; 2]; 2], add: impl FnOnce(&mut Layers)) -> Instance {
    let mut map = Layers::default();
    map.add_site(at(hub), json!({ "id": "H", "type": "hub" }));
    map.add_site(at(tower), json!({ "id": "a" }));
    add(&mut map);
    map.read(options).unwrap()
}

fn with_costs(rules: &[&str]) -> Scenario {
    let mut options = Scenario::default();
    options.cost = rules.iter().map(|rule| rule.parse().unwrap()).collect();
    options
}

/// The metres of street and of duct on the way between two sites, where ducts cost nothing.
fn dug_and_ducted(sites: [[f64; 2]; 2], streets: &[Line], ducts: &[Line]) -> [i64; 2] {
    let map = built(&with_costs(&["duct=yes:0"]), sites, |map| {
        streets.iter().for_each(|line| map.add_street(&degrees(line), json!({})));
        ducts.iter().for_each(|line| map.add_duct(&degrees(line)));
    });
    let cost = map.distance(Site(0), Site(1));
    [cost, map.length(Site(0), Site(1)) - cost]
}

#[track_caller]
fn assert_about(found: [i64; 2], expected: [i64; 2], within: i64) {
    assert!((0..2).all(|part| (found[part] - expected[part]).abs() <= within), "{found:?} is not {expected:?}");
}

#[test]
fn a_duct_is_joined_where_it_follows_crosses_or_ends_at_a_street() {
    assert_eq!(dug_and_ducted(ENDS, &[ROAD], &[&[[200.0, 4.0], [500.0, -3.0], [800.0, 7.0]]]), [400, 600]);
    // Round two corners, on the outside.
    let outside: Line = &[[-4.0, 100.0], [-4.0, 404.0], [1004.0, 404.0], [1004.0, 100.0]];
    assert_eq!(dug_and_ducted(ENDS, &[BYPASS], &[outside]), [200, 1600]);
    let (sites, across) = ([[0.0, 0.0], [600.0, 400.0]], [[500.0, -80.0], [500.0, 480.0]]);
    assert_eq!(dug_and_ducted(sites, &[ROAD, BYPASS], &[&across]), [600, 400]);
    assert_eq!(dug_and_ducted(sites, &[ROAD, BYPASS], &[&[[500.0, 8.0], [500.0, 393.0]]]), [600, 400]);
    assert_eq!(dug_and_ducted(sites, &[ROAD, BYPASS], &[&[[500.0, 12.0], [500.0, 393.0]]]), [1000, 0]);
    assert_about(dug_and_ducted(sites, &[ROAD, BYPASS], &[&[[40.0, -80.0], [460.0, 480.0]]]), [300, 500], 4);
    // A lead-in that is shorter than the tolerance.
    let lead_in: Line = &[[0.0, 0.0], [1000.0, 0.0], [1000.0, 8.0]];
    assert_about(dug_and_ducted([[0.0, 0.0], [1000.0, 8.0]], &[ROAD], &[lead_in]), [0, 1008], 0);
}

#[test]
fn ducts_need_no_streets_and_join_each_other() {
    let branch: Line = &[[400.0, 3.0], [400.0, 300.0]];
    assert_eq!(dug_and_ducted([[0.0, 0.0], [400.0, 300.0]], &[], &[ROAD, branch]), [0, 700]);
    let (trunk, spur): (Line, Line) = (&[[0.0, 0.0], [200_000.0, 0.0]], &[[100_000.0, 2.0], [100_000.0, 900.0]]);
    assert_about(dug_and_ducted([[0.0, 0.0], [100_000.0, 900.0]], &[], &[trunk, spur]), [0, 100_900], 1);
    let desk = desk(ENDS, &[ROAD]);
    assert_eq!(desk.json("check s.csv d.txt --ducts st.geojson --cost duct=yes:0.5")["cost"], 1000);
    assert_eq!(desk.json("check s.csv d.txt --ducts st.geojson --prices p.toml")["cost"], 0);
}

#[test]
fn a_duct_keeps_to_one_of_a_road_and_its_pavement() {
    let pavement: Line = &[[0.0, 0.0], [0.0, 6.0], [1000.0, 6.0], [1000.0, 0.0]];
    let wavering: Vec<[f64; 2]> =
        (1..10).map(|step| [f64::from(step) * 100.0, 2.0 + f64::from(step % 2) * 1.5]).collect();
    assert_about(dug_and_ducted(ENDS, &[ROAD, pavement], &[&wavering]), [200, 800], 0);
}

#[test]
fn a_duct_along_a_street_is_no_second_way_and_has_its_own_line_in_the_bill() {
    let desk = desk(ENDS, &[ROAD, BYPASS]);
    desk.write("du.geojson", lines(&[&[[0.0, -5.0], [1000.0, -5.0]], &[[0.0, -2.0], [600.0, -8.0]]]));
    let flags = format!("{MAP} --ducts du.geojson --prices p.toml --max-outage 0");
    assert_eq!(desk.json(&format!("design {flags} {SHORT} --out o"))["total"], 18_000);
    desk.write("p.toml", "[trench]\n\"duct=yes\" = 2\ndefault = 10\n");
    let found = &desk.json(&format!("check {flags} o/s.geojson"))["quantities"];
    let duct = found["items"].as_array().unwrap().iter().find(|item| item["item"] == "trench existing duct duct=yes");
    assert_eq!(duct.map(|item| (&item["quantity"], &item["price"])), Some((&json!(1000.0), &json!(2.0))));
    assert_eq!((&found["build_cost"], &found["existing_metres"]), (&json!(20_000), &json!(1000.0)));
    assert!(desk.read("o/s.record.json").contains("existing_ducts"));
}

#[test]
fn streets_end_at_an_area_and_ducts_pass_through() {
    let distance = |rings: Vec<Vec<[f64; 2]>>, tower, duct: Option<Line>| {
        let map = built(&Scenario::default(), [[0.0, 0.0], tower], |map| {
            [ROAD, BYPASS].iter().for_each(|line| map.add_street(&degrees(line), json!({})));
            duct.into_iter().for_each(|line| map.add_duct(&degrees(line)));
            map.add_area_to_avoid(&rings);
        });
        (map.distance(Site(0), Site(1)), map.warnings().join("\n"))
    };
    let park = || vec![square([400.0, -100.0], [600.0, 100.0])];
    assert_eq!(distance(park(), ENDS[1], None), (1800, String::new()));
    assert_eq!(distance(park(), [390.0, 0.0], None).0, 390);
    assert_eq!(distance(park(), ENDS[1], Some(&[[380.0, 3.0], [620.0, 3.0]])).0, 1000);
    assert_eq!(distance(vec![square([400.0, 0.0], [600.0, 100.0])], ENDS[1], None).0, 1000);
    let ring = vec![square([-900.0, -900.0], [1900.0, 900.0]), square([-50.0, -50.0], [1050.0, 350.0])];
    assert_eq!(distance(ring, ENDS[1], None), (1000, String::new()));
    let (metres, warning) = distance(park(), [430.0, 40.0], None);
    assert!(metres == 450 && warning.contains("inside an area to avoid") && warning.ends_with("a (50 m)"), "{warning}");
    // The drop passes the pond's corner at (490, -60), so it meets the road at 475 or a step before.
    let (metres, warning) = distance(vec![square([490.0, -60.0], [700.0, -50.0])], [500.0, -100.0], None);
    assert!((575..=578).contains(&metres) && warning.is_empty(), "{metres} {warning}");
    let moat = vec![square([400.0, -200.0], [600.0, -20.0]), square([410.0, -190.0], [590.0, -30.0])];
    let desk = desk([[0.0, 0.0], [500.0, -100.0]], &[ROAD]);
    desk.write("no.geojson", layer([(json!({}), json!({ "type": "Polygon", "coordinates": moat }))]));
    desk.refuses(&format!("design {MAP} --avoid no.geojson"), 1, &["every straight drop", "a (10 m)"]);
}

#[test]
fn check_refuses_a_line_that_digs_in_an_area() {
    let desk = desk(ENDS, &[ROAD, BYPASS]);
    let parts = [[square([400.0, -100.0], [600.0, 100.0])], [square([450.0, -50.0], [700.0, 50.0])]];
    desk.write("no.geojson", layer([(json!({}), json!({ "type": "MultiPolygon", "coordinates": parts }))]));
    for (objective, cost) in [("--objective cable", 3600), ("--prices p.toml", 18_000)] {
        desk.json(&format!("design {MAP} {objective} {SHORT} --out free{cost}"));
        let flags = format!("{MAP} {objective} --avoid no.geojson");
        desk.refuses(&format!("check {flags} free{cost}/s.geojson"), 1, &["digs in an area to avoid"]);
        assert_eq!(desk.json(&format!("design {flags} {SHORT} --out o{cost}"))["total"], cost);
        assert_eq!(desk.json(&format!("check {flags} o{cost}/s.geojson"))["cost"], cost);
    }
    desk.refuses(&format!("check {MAP} d.txt --avoid st.geojson"), 2, &["st.geojson", "must be polygons"]);
    desk.refuses(&format!("check {MAP} d.txt --ducts no.geojson"), 2, &["no.geojson", "must be lines"]);
}

#[test]
fn ends_that_nearly_meet_a_line_are_joined_or_else_placed() {
    let join = |snap, gap: f64, has_twin: bool| {
        let mut options = Scenario::default();
        options.snap = snap;
        let map = built(&options, [[0.0, 0.0], [100.0, 200.0]], |map| {
            let side = [[1000.0, 0.0], [1000.0, 200.0], [100.0, 200.0], [100.0, gap]];
            // A stub that doubles back to the road is joined already.
            let stub = [[0.0, 0.0], [5.0, -5.0], [10.0, -0.5]];
            let twin = [[100.0, gap], [100.0, -200.0]];
            for line in [ROAD, &side, &stub].into_iter().chain(has_twin.then_some(&twin[..])) {
                map.add_street(&degrees(line), json!({}));
            }
        });
        (map.distance(Site(0), Site(1)), map.warnings().join("\n"))
    };
    let (metres, warning) = join(Some(0.1), 0.8, false);
    assert!(
        metres == 2100 && warning.starts_with("1 line ends") && warning.contains("longitude 0.000899"),
        "{warning}"
    );
    for (gap, has_twin) in [(0.0, false), (0.0, true), (0.2, false), (0.8, false)] {
        assert_eq!(join(None, gap, has_twin), (300, String::new()));
    }
    assert_eq!(join(Some(2.0), 3.0, false), (2100, String::new()));
    assert_eq!(join(Some(4.0), 3.0, false), (300, String::new()));
    let desk = desk([[0.0, 0.0], [4000.0, 0.0]], &[ROAD, &[[1000.5, 0.0], [4000.0, 0.0]]]);
    desk.refuses(&format!("design {MAP} --snap 0"), 1, &["1 line ends near another", "(0.5 m away)", "--snap"]);
    desk.json(&format!("design {MAP} --prices p.toml {SHORT} --out o"));
    assert_eq!(desk.json(&format!("check {MAP} --prices p.toml o/s.geojson"))["cost"], 40_000);
    desk.refuses(&format!("design {MAP} --snap 1km"), 2, &["--snap", "from 0 to 100 m"]);
}

/// The cost from end to end, where the road has one attribute and the bypass is residential.
fn cost_with(options: &Scenario, name: &str, value: &Value) -> (i64, String) {
    let map = built(options, ENDS, |map| {
        map.add_street(&degrees(ROAD), json!({ name: value }));
        map.add_street(&degrees(BYPASS), json!({ "highway": "residential" }));
    });
    (map.distance(Site(0), Site(1)), map.warnings().join("\n"))
}

fn with_book(rules: &str) -> Scenario {
    let mut options = Scenario::default();
    options.prices = Some(Source::bytes("prices.toml", format!("{BOOK}{rules}")));
    options
}

#[test]
fn rules_fit_booleans_and_lists_however_they_are_stored() {
    for wanted in ["yes", "TRUE"] {
        let (costs, book) = (format!("toll={wanted}:forbidden"), format!("\"toll={wanted}\" = \"forbidden\""));
        for options in [with_costs(&[&costs]), with_book(&book)] {
            for value in [json!(true), json!(1), json!(1.0), json!("Yes"), json!("T")] {
                assert_eq!(cost_with(&options, "toll", &value).0, 1800, "{value}");
            }
            for value in [json!(false), json!(0), json!(2), json!(null)] {
                assert_eq!(cost_with(&options, "toll", &value).0, 1000, "{value}");
            }
        }
    }
    assert_eq!(cost_with(&with_costs(&["class=t:forbidden"]), "class", &json!(1)).0, 1000);
    let book = with_book("\"highway=trunk\" = 1\n\"highway=motorway\" = \"forbidden\"");
    for options in [with_costs(&["highway=trunk:0.5", "highway=motorway:forbidden"]), book] {
        let texts = ["['motorway', 'trunk']", r#"["trunk","motorway"]"#, "(2:trunk,motorway)", "trunk;motorway"];
        for value in texts.map(Value::from).into_iter().chain([json!(["trunk", "motorway"])]) {
            assert_eq!(cost_with(&options, "highway", &value).0, 1800, "{value}");
        }
    }
}

#[test]
fn roads_that_are_not_there_are_left_out_unless_a_rule_prices_them() {
    for kind in ["proposed", "planned", "construction", "dismantled", "removed", "demolished"] {
        assert_eq!(cost_with(&Scenario::default(), "highway", &json!(kind)), (1800, String::new()), "{kind}");
    }
    assert_eq!(cost_with(&with_costs(&["highway=construction:0.5"]), "highway", &json!("construction")).0, 500);
    // A header block that requires HistoricalInformation, in a blob that is not compressed.
    let header = [&[0x22, 21][..], b"HistoricalInformation"].concat();
    let desk = desk(ENDS, &[]);
    desk.write("h.osh.pbf", [&[0, 0, 0, 13, 0x0a, 9][..], b"OSMHeader", &[0x18, 25, 0x0a, 23], &header].concat());
    desk.refuses("design s.csv --streets h.osh.pbf", 2, &["history file", "osmium"]);
}

#[test]
fn classes_that_the_book_does_not_name_are_given_with_their_length() {
    let (_, warning) = cost_with(&with_book("\"highway=primary\" = 90"), "highway", &json!("primary"));
    assert!(warning.ends_with("its default: highway=residential (1800 m)"), "{warning}");
    assert_eq!(cost_with(&with_book(""), "highway", &json!("primary")).1, "");
}

#[test]
fn a_cost_that_could_hold_thousands_is_refused_unless_other_cells_show_the_mark() {
    let desk = desk(ENDS, &[]);
    let command = format!("check {MAP} d.txt --cost-column price");
    let write = |road: Value, bypass: Value| {
        let streets = [(road, ROAD), (bypass, BYPASS)];
        desk.write("st.geojson", layer(streets.map(|(price, line)| (json!({ "price": price }), shape(line)))));
    };
    for (road, bypass) in [("1,200", "9"), ("1,200", "9.5"), ("1.200", "9,5"), ("1.200", "900")] {
        write(json!(road), json!(bypass));
        desk.refuses(&command, 2, &[road, "decimals or thousands"]);
    }
    for (road, bypass) in [(json!("1,200"), json!("9,5")), (json!("1.200"), json!("9.5")), (json!([1, 1.2]), json!(9))]
    {
        write(road, bypass);
        assert_eq!(desk.json(&command)["cost"], 2400);
    }
    desk.refuses(&format!("check {MAP} d.txt --cost k=v:1,200"), 2, &["decimals or thousands"]);
    let far = [[0.0, 0.0], [0.2 * DEGREE, 0.0]];
    let map = built(&with_costs(&["k=v:10000"]), far, |map| map.add_street(&degrees(&far), json!({ "k": "v" })));
    assert!((map.distance(Site(0), Site(1)) - 222_390_160).abs() < 10);
}

#[test]
fn a_network_in_ofds_gives_sites_and_lines() {
    let desk = desk(ENDS, &[]);
    let point = |position| json!({ "type": "Point", "coordinates": at(position) });
    let first = json!({
        "nodes": [
            { "id": "1", "type": ["exchange"], "location": point(ENDS[0]) },
            { "id": "2", "accessPoint": false, "location": point([0.0, 400.0]) },
        ],
        "spans": [
            { "id": "1", "route": shape(BYPASS), "supportingInfrastructure": { "type": "duct" } },
            { "id": "2", "route": shape(ROAD), "transmissionMedium": ["microwave"] },
        ],
    });
    let second = json!({ "nodes": [{ "id": "1", "type": ["addDropSite"], "location": point(ENDS[1]) }] });
    desk.write("n.json", json!({ "networks": [first, second] }).to_string());
    let command = "check n.json d.txt --streets n.json --cost supportingInfrastructure/type=duct:0.5 --on-loop 2/1";
    assert_eq!(desk.json(command)["cost"], 1800);
    desk.write("one.json", second.to_string());
    desk.refuses("check s.csv d.txt --ducts one.json", 2, &["no network here holds spans"]);
}

#[test]
fn our_own_ofds_reads_back_as_sites_and_ducts() {
    let desk = town(12, 1);
    desk.write("p.toml", BOOK);
    let first = desk.json(&format!("design {TOWN} --prices p.toml {SHORT} --out o"));
    desk.write("built.toml", format!("{BOOK}\"status=planned\" = 0"));
    let again = "o/town.ofds.json --ducts o/town.ofds.json --prices built.toml --max-outage none";
    for (streets, out) in [("", "a"), (" --streets streets.geojson", "b")] {
        let second = desk.json(&format!("design {again}{streets} {SHORT} --out {out}"));
        assert!(first["total"].as_i64() > Some(1000) && second["total"].as_i64() < Some(100), "{second}");
    }
    let kinds = |file: &str| {
        let map = read_instance(desk.path(file)).unwrap();
        map.sites().map(|site| (map.id(site), map.is_hub(site))).collect::<Vec<_>>()
    };
    assert_eq!(kinds("o/town.ofds.json"), kinds("town.csv"));
}
