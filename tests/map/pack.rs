//! The files that come with prices, and what other programs make of them.

use std::process::Command;

use serde_json::{Value, json};

use crate::support::Desk;
use crate::{DEGREE, TOWN, features, town};

const SHORT: &str = "--iterations 500 --threads 1";
const PACK: [(&str, &str); 6] = [
    ("routes", "routes.csv"),
    ("crossings", "crossings.csv"),
    ("workbook", "xlsx"),
    ("splices", "splices.csv"),
    ("kml", "kml"),
    ("ofds", "ofds.json"),
];

#[test]
fn the_pack_is_named_repeats_and_gives_way_like_any_view() {
    let desk = town(15, 1);
    let bytes = |file: &str| std::fs::read(desk.path(file)).unwrap();
    desk.write("a/town.xlsx", "my own");
    let ran = desk.json(&format!("design {TOWN} --max-outage 5 --out a {SHORT}"));
    let summary = desk.run(&format!("design {TOWN} --max-outage 5 --out b {SHORT}")).stdout;
    assert_eq!(desk.read("a/town.xlsx.1.old"), "my own");
    for (key, ending) in PACK {
        assert_eq!(ran["instances"][0][key], format!("a/town.{ending}"));
        assert!(summary.contains(&format!("b/town.{ending}")));
        assert!(bytes(&format!("a/town.{ending}")) == bytes(&format!("b/town.{ending}")), "{ending}");
    }

    // Without prices, an earlier pack would be stale; a file that was never ours is none of our business.
    desk.write("c/town.kml", "my own");
    for out in ["b", "c"] {
        desk.json(&format!("design {TOWN} --objective cable --out {out} {SHORT}"));
    }
    assert!(PACK.iter().all(|(_, ending)| !desk.path(&format!("b/town.{ending}")).exists()));
    assert!(bytes("b/town.xlsx.1.old") == bytes("a/town.xlsx"));
    assert_eq!(desk.read("c/town.kml"), "my own");
}

/// A thousandth of a degree, in metres.
const UNIT: f64 = DEGREE / 1000.0;
const VALLEY: &str = "s.csv --streets st.geojson --prices p.toml --max-outage none";
const VALLEY_BOOK: &str = "[trench]\n'duct=yes' = 1\n'bridge=yes' = 100\ndefault = 10\n[cable]\n12 = 1\n48 = 3\n";

/// One road east along the equator, from a hub at 0 to a tower that stands 1 north of its end at 10.
fn valley() -> Desk {
    let across = |x: f64| vec![[x, -1.0], [x, 1.0]];
    let along = |xs: &[f64]| xs.iter().map(|&x| [x, 0.0]).collect::<Vec<_>>();
    let lines = [
        (json!({ "highway": "residential", "name": "High Street" }), along(&[3.0, 0.0])),
        (json!({ "highway": "residential", "name": "High Street", "bridge": "yes" }), along(&[3.0, 3.2, 4.0])),
        (json!({ "highway": "residential", "name": "=Mill Lane" }), along(&[4.0, 6.0, 7.0, 8.0])),
        (json!({ "highway": "track", "tunnel": "yes" }), along(&[8.0, 9.0])),
        (json!({ "highway": "residential", "name": "Quay", "duct": "yes" }), along(&[9.0, 10.0])),
        (json!({ "waterway": "stream", "tunnel": "culvert" }), across(1.0)),
        (json!({ "waterway": "river", "name": "Aa" }), across(3.5)),
        (json!({ "railway": "rail", "name": "Coast line" }), across(5.0)),
        (json!({ "railway": "rail" }), across(5.1)),
        (json!({ "railway": "rail", "name": "Hill line" }), across(8.2)),
        // A main road in two pieces that meet on ours; and three lines that are not crossed: a main road that only
        // joins, a stream above the tunnel, and one that touches the road and turns back.
        (json!({ "highway": "primary", "ref": "A1" }), vec![[6.0, -1.0], [6.0, 0.0]]),
        (json!({ "highway": "primary", "ref": "A1" }), vec![[6.0, 1.0], [6.0, 0.0]]),
        (json!({ "highway": "primary", "ref": "A2" }), vec![[7.0, 0.0], [7.0, 1.0]]),
        (json!({ "waterway": "stream" }), across(8.5)),
        (json!({ "waterway": "stream" }), vec![[1.8, 1.0], [2.0, 0.0], [2.2, 1.0]]),
    ];
    let feature = |(tags, line): (Value, Vec<[f64; 2]>)| {
        let line: Vec<_> = line.into_iter().map(|point| point.map(|axis| axis / 1000.0)).collect();
        json!({ "type": "Feature", "properties": tags, "geometry": { "type": "LineString", "coordinates": line } })
    };
    let desk = Desk::new();
    desk.write("st.geojson", json!({ "type": "FeatureCollection", "features": lines.map(feature) }).to_string());
    desk.write("s.csv", "id,type,lon,lat,need\nH,hub,0,0,\nA,tower,0.01,0.001,5\n");
    desk.write("p.toml", VALLEY_BOOK);
    desk
}

/// The quantities of a run.
fn designed(desk: &Desk, flags: &str) -> Value {
    desk.json(&format!("design {VALLEY} {flags} {SHORT}"))["instances"][0]["quantities"].take()
}

#[test]
fn a_route_is_listed_street_by_street_with_all_that_it_crosses() {
    let desk = valley();
    assert_eq!(designed(&desk, "--on-loop A --out o")["trench_cost"], (191.0 * UNIT).round() as i64);
    // The running total is rounded, so that the costs add up, which moves one cent from the quay to the track.
    let routes = "cable,from_m,street,length_m,trench,price_class,cost,longitude,latitude
L1,0.00,High Street,333.59,new,default,3335.85,0.0,0.0
L1,333.59,High Street,111.20,new,bridge=yes,11119.51,0.003,0.0
L1,444.78,'=Mill Lane,444.78,new,default,4447.80,0.004,0.0
L1,889.56,(unnamed track),111.20,new,default,1111.96,0.008,0.0
L1,1000.76,Quay,111.20,existing,duct=yes,111.19,0.009,0.0
L1,1111.95,(drop at A),111.20,new,drop,1111.95,0.01,0.0
L1,1334.34,Quay,111.20,shared,,,0.01,0.0
L1,1445.54,(unnamed track),111.20,shared,,,0.009,0.0
L1,1556.73,'=Mill Lane,444.78,shared,,,0.008,0.0
L1,2001.51,High Street,444.78,shared,,,0.004,0.0";
    assert_eq!(Vec::from_iter(desk.read("o/s.routes.csv").lines()), Vec::from_iter(routes.lines()));
    let crossings = "crossing,kind,name,street,how,length_m,trench,cables,longitude,latitude
X1,water,,High Street,over a culvert,,new,L1,0.001,0.0
X2,bridge,,High Street,on a bridge,111.20,new,L1,0.003,0.0
X3,water,Aa,High Street,on a bridge,,new,L1,0.0035,0.0
X4,railway,Coast line,'=Mill Lane,in the ground,11.12,new,L1,0.005,0.0
X5,main road,A1,'=Mill Lane,in the ground,,new,L1,0.006,0.0
X6,tunnel,,(unnamed track),in a tunnel,111.20,new,L1,0.008,0.0
X7,railway,Hill line,(unnamed track),in a tunnel,,new,L1,0.0082,0.0";
    assert_eq!(Vec::from_iter(desk.read("o/s.crossings.csv").lines()), Vec::from_iter(crossings.lines()));
    // The layers of places do not make it unclear which points are the sites.
    desk.json(&format!("design o/s.gpkg --type-column type --out again {SHORT}"));
}

#[test]
fn joints_and_own_lines_come_on_top_of_the_build_cost() {
    let desk = valley();
    let book = format!("{VALLEY_BOOK}[equipment]\nsplice = 2\nslack = 10\n");
    desk.write("p.toml", &book);
    let plain = designed(&desk, "--on-loop A --out plain");
    let cost = plain["build_cost"].as_f64().unwrap();
    assert_eq!((&plain["extra_items"], plain["grand_total"].as_f64()), (&json!([]), Some(cost)));

    let more = "drum = 1000\njoint = 300\n[bill]\nPaving = { per_metre = 2 }\nBlowing = { per_cable_metre = 0.5 }\n\
        Risk = { percent = 10 }\nSurvey = { per_site = 7 }\n'Rigging \"é\"' = { per_tower = 9 }\n";
    desk.write("p.toml", book + more);
    let found = designed(&desk, "--on-loop A --out o");
    assert_eq!(found["build_cost"], plain["build_cost"]);
    // 2,466.29 m of a cable of 12 fibres take three drums. Of the trench, 10 units are dug.
    let above = cost + 600.0 + 48.0 + 2223.9 + 1233.15;
    let expected = [600.0, 48.0, 2223.9, 1233.15, (above * 10.0).round() / 100.0, 14.0, 9.0];
    let costs = found["extra_items"].as_array().unwrap().iter().map(|item| item["cost"].as_f64().unwrap());
    assert_eq!(Vec::from_iter(costs), expected);
    assert!((found["grand_total"].as_f64().unwrap() - cost - expected.iter().sum::<f64>()).abs() < 1e-6);

    // The second joint is 1,990 m along the line, since 10 m are coiled at the tower.
    desk.json(&format!("design o/s.gpkg --sites-layer joints --id-column joint --hub L1-J1 --out j {SHORT}"));
    let joints = features(&desk, "j/s.geojson", "Point");
    for (joint, metres) in joints.iter().zip([1000.0, 22.0 * UNIT - 1990.0]) {
        assert!((joint["geometry"]["coordinates"][0].as_f64().unwrap() * DEGREE - metres).abs() < 0.02, "{joint}");
    }
    assert_eq!(joints.len(), 2);

    // A design that travels alone knows its whole book.
    desk.write("alone/s.geojson", desk.read("o/s.geojson"));
    let alone = desk.json("check s.csv alone/s.geojson --streets st.geojson");
    assert_eq!(alone["quantities"]["extra_items"], found["extra_items"]);
    assert!(!alone["warnings"].to_string().contains("was made with"), "{}", alone["warnings"]);
}

#[test]
fn spare_fibres_size_each_cable_and_bind_the_search() {
    let desk = valley();
    // 10 fibres are in use, and 20% more just fill a cable of 12.
    for (percent, fibres) in [(20, 12), (21, 48)] {
        desk.write("p.toml", format!("spare_percent = {percent}\n{VALLEY_BOOK}"));
        designed(&desk, "--demand-column need --out o");
        assert_eq!(features(&desk, "o/s.geojson", "LineString")[0]["properties"]["fibres"], fibres);
    }
    desk.write("p.toml", format!("spare_percent = 400\n{VALLEY_BOOK}"));
    desk.refuses(&format!("design {VALLEY} --demand-column need"), 1, &["and 400% spare", "largest cable has 48"]);

    let desk = town(40, 2);
    desk.write("p.toml", "spare_percent = 50\n[trench]\ndefault = 9\n[cable]\n12 = 1\n24 = 2\n");
    let ran = desk.json(&format!("design {TOWN} --prices p.toml --out o {SHORT}"));
    assert_eq!(desk.json("check o")["cost"], ran["total"]);
    for cable in features(&desk, "o/town.geojson", "LineString") {
        let [towers, fibres] = ["towers_served", "fibres"].map(|key| cable["properties"][key].as_u64().unwrap());
        assert_eq!(fibres, if towers <= 4 { 12 } else { 24 });
        assert!(3 * towers <= fibres);
    }
}

#[test]
fn a_later_phase_refunds_nothing_that_was_built() {
    let desk = valley();
    desk.write("p.toml", format!("{VALLEY_BOOK}[equipment]\nsplice = 15\n[bill]\nSurvey = {{ per_site = 7 }}\n"));
    let phase = |[a, b]: [u32; 2], flags: &str| {
        desk.write("s.csv", format!("id,type,lon,lat,need\nH,hub,0,0,\nA,tower,0.01,0.001,{a}\nB,tower,0.002,0,{b}\n"));
        designed(&desk, &format!("--demand-column need --on-loop A,B --ports 2 {flags}"))
    };
    let (small, large) = (phase([3, 1], "--out small"), phase([6, 1], "--out large"));
    // A unit of demand takes four splices, and a cable of 12 fibres holds six units.
    for (built, folder, demands, added) in [
        (&small, "small", [1, 1], 0.0),
        (&small, "small", [1, 3], 2.0 * 60.0),
        (&large, "large", [1, 1], 0.0),
        (&large, "large", [1, 2], 60.0),
        (&small, "small", [6, 1], 3.0 * 60.0 + 22.0 * UNIT * 3.0),
    ] {
        let found = phase(demands, &format!("--lock {folder}/s.gpkg --out next"));
        assert_eq!(found["built_cost"], built["build_cost"]);
        assert!((found["added_cost"].as_f64().unwrap() - added).abs() < 1.0, "{demands:?}: {}", found["added_items"]);
        assert_eq!(found["added_grand_total"].as_f64(), found["added_cost"].as_f64());
        assert!(found["added_items"].as_array().unwrap().iter().all(|item| item["quantity"].as_f64() > Some(0.0)));
    }
}

fn assert_others_agree(desk: &Desk, command: &str) {
    desk.write("ran.json", desk.json(&format!("design {command} --out o {SHORT}")).to_string());
    let script = concat!(env!("CARGO_MANIFEST_DIR"), "/tests/map/read_pack.py");
    let output = Command::new("python3").arg(script).current_dir(desk.path("")).output().unwrap();
    assert!(output.status.success(), "{}", String::from_utf8_lossy(&output.stderr));
}

#[test]
#[ignore = "needs GDAL, openpyxl and libcoveofds"]
fn gdal_openpyxl_and_the_ofds_validator_agree_with_us_in_each_phase() {
    let desk = town(30, 2);
    let book = "currency = \"=EUR\"\n[trench]\n\"duct=yes\" = 4.5\ndefault = 31.7\n[cable]\n12 = 1.25\n144 = 4\n\
        [bill]\n'=1+1' = { per_metre = 2.125 }\nSurvey = { per_site = 99.99 }\nTax = { percent = 7.7 }\n\
        [equipment]\nclosure = 400\nslack = 15\ndrum = 900\njoint = 333\n[optics]\nbudget = 12\n";
    desk.write("p.toml", book);
    let sites = desk.read("town.csv").replacen("lat\n", "lat,hub\n", 1).replace("tower-5,", "=1+1,");
    let sites = sites.replace("tower-6,", "<b>&]]>é,").replace("tower-7,", "007,").replace("tower-8,", "junction 40,");
    desk.write("town.csv", &sites);
    assert_others_agree(&desk, &format!("{TOWN} --prices p.toml"));
    std::fs::rename(desk.path("o"), desk.path("built")).unwrap();
    desk.write("town.csv", format!("{sites}mast,tower,3.001,47.001,\u{1}{}\n", "😀".repeat(20_000)));
    assert_others_agree(&desk, &format!("{TOWN} --prices p.toml --lock built/town.gpkg"));
}

#[test]
#[ignore = "needs GDAL, openpyxl and libcoveofds"]
fn many_long_cables_in_one_trench_give_each_duct_once_in_the_planners_own_system() {
    let desk = Desk::new();
    let street = (0..=3000).map(|step| [500_000 + step, 5_200_000 + step % 2]).collect::<Vec<_>>();
    let crs = json!({ "type": "name", "properties": { "name": "EPSG:32631" } });
    let line = json!({ "type": "Feature", "geometry": { "type": "LineString", "coordinates": street } });
    desk.write("st.geojson", json!({ "type": "FeatureCollection", "crs": crs, "features": [line] }).to_string());
    let site = |id: String, kind: &str, x: i32| {
        let point = json!({ "type": "Point", "coordinates": [x, 5_200_020] });
        json!({ "type": "Feature", "properties": { "id": id, "type": kind }, "geometry": point })
    };
    let towers = (0..40).map(|number| site(format!("t{number}"), "tower", 503_000 - 5 * number));
    let sites: Vec<_> = [site("H".into(), "hub", 500_000)].into_iter().chain(towers).collect();
    desk.write("s.geojson", json!({ "type": "FeatureCollection", "crs": crs, "features": sites }).to_string());
    assert_others_agree(&desk, "s.geojson --streets st.geojson --max-outage none --max-loop 1 --max-chain 0");
    assert!(!desk.read("o/s.kml").contains("<name>Loops") && desk.read("o/s.ofds.json").contains("\"junction "));
}
