//! Tables of sites in the forms that planners keep them.

use ringwright::fibre::{self, Instance, Positions, Scenario};

use crate::library::{Layers, read_instance_with};
use crate::support::Desk;
use crate::{DEGREE, features};

const FIRST: &str = "--iterations 200 --threads 1";

/// Each site's id, whether it is a hub, and its position in millionths of a degree.
pub fn sites(instance: &Instance) -> Vec<(String, bool, [i64; 2])> {
    let Positions::Globe(positions) = instance.positions() else { panic!("a map is on the globe") };
    let positions = positions.iter().map(|position| position.map(|axis| (axis * 1e6).round() as i64));
    instance.sites().zip(positions).map(|(site, at)| (instance.id(site), instance.is_hub(site), at)).collect()
}

fn read(text: impl AsRef<[u8]>, choose: impl FnOnce(&mut Scenario)) -> Result<Instance, String> {
    let (desk, mut options) = (Desk::new(), Scenario::default());
    choose(&mut options);
    read_instance_with(desk.write("s.csv", text), &options).map_err(|error| error.to_string())
}

/// 45°30'36" is 45.51, and 0°15' is 0.25.
fn expected() -> Vec<(String, bool, [i64; 2])> {
    vec![("H".into(), true, [-250_000, 45_500_000]), ("T".into(), false, [-260_000, 45_510_000])]
}

#[test]
fn coordinates_are_found_in_every_usual_form() {
    for text in [
        "id,type,lat,lon\nH,hub,45°30'0\"N,0°15'0\"W\nT,,45°30'36\"N,0°15'36\"W",
        "id,type,lon,lat\nH,hub,45°30'N,0°15'W\nT,,45°30.6'N,0°15.6'W",
        "id;type;lat_d;lat_m;lat_s;ns;lon_d;lon_m;lon_s;ew\nH;hub;45;30;0;N;0;15;0;W\nT;;45;30;36;N;0;15;36;W",
        "id;type;Lat (deg);Lat (min);Lon (deg);Lon (min)\nH;hub;45;30;-0;15\nT;;45;30,6;-0;15,6",
        "SUP_ID;type;DG_LAT;MN_LAT;SC_LAT;NS_LAT;DG_LON;MN_LON;SC_LON;EW_LON\nH;hub;45;30;;N;0;15;;W\nT;;45;30;36;N;0;15;36;W",
        "id,type,lat,N/S,lon,E/W\nH,hub,45.5,N,0.25,W\nT,,45.51,N,0.26,W",
        "id,type,site_latitude,site_longitude\nH,hub,45.5,-0.25\nT,,45.51,-0.26",
        "id,type,Lat/Long\nH,hub,\"45.5, -0.25\"\nT,,\"45.51,-0.26\"",
        "id;type;Position\nH;hub;45°30'N 0°15'W\nT;;0.26W 45.51N",
        "Masts\nid,type,place\nH,hub,POINT (-0.25 45.5)\nT,,Point Z (-0.26 45.51 12)",
        "id,type,geom\nH,hub,SRID=4326;POINT(-0.25 45.5 3)\nT,,SRID=4326;MULTIPOINT((-0.26 45.51))",
        "id,type,lon,lat,operator\nH,pop;tower,-0.25,45.5,A;B\nT,,-0.26,45.51,B;C",
    ] {
        assert_eq!(read(text, |_| {}).map(|instance| sites(&instance)), Ok(expected()), "{text}");
    }
}

#[test]
fn a_pair_of_unknown_order_needs_a_flag() {
    let text = "id;type;coordinates\nH;hub;45.5, -0.25\nT;;45.51, -0.26";
    assert!(read(text, |_| {}).unwrap_err().contains("which coordinate comes first"));
    assert_eq!(sites(&read(text, |options| options.lat_column = Some("coordinates".into())).unwrap()), expected());
}

#[test]
fn columns_can_be_given_by_number_with_or_without_a_header() {
    for head in ["", "Cells\n", "radio,cell,east of Greenwich,up\n"] {
        let instance = read(format!("{head}LTE,H,-0.25,45.5\nLTE,T,-0.26,45.51\n"), |options| {
            [options.id_column, options.lon_column, options.lat_column] = ["2", "3", "4"].map(|at| Some(at.into()));
            options.hub = vec!["H".into()];
        });
        assert_eq!(sites(&instance.unwrap()), expected(), "{head}");
    }
}

#[test]
fn eastings_may_have_their_thousands_set_apart() {
    // Lambert-93 has its origin at 3 E, 46.5 N.
    for (head, row) in [
        ("X_L93;Y_L93", "700.000;6.600.000"),
        ("E;N", "700 000,0;6 600 000,0"),
        ("Easting (m);Northing (m)", "700,000;6,600,000"),
        ("wkt", "POINT (700000 6600000)"),
    ] {
        let instance = read(format!("id;type;{head}\nH;hub;{row}"), |options| options.crs = Some("EPSG:2154".into()));
        assert_eq!(sites(&instance.unwrap())[0].2, [3_000_000, 46_500_000], "{row}");
    }
    let declared = read("id,type,geom\nH,hub,SRID=2154;POINT(700000 6600000)", |_| {});
    assert_eq!(sites(&declared.unwrap())[0].2, [3_000_000, 46_500_000]);
}

#[test]
fn quotes_inside_a_name_are_kept() {
    let instance = read("id,type,lon,lat\n \"H\" ,hub,0,0\n\"Mast \"\"Nord\"\"\",tower,0.01,0\n", |_| {}).unwrap();
    assert_eq!(instance.sites().map(|site| instance.id(site)).collect::<Vec<_>>(), ["H", "Mast \"Nord\""]);
}

#[test]
fn hubs_come_from_a_flag_or_a_second_file() {
    let desk = Desk::new();
    desk.write("s.csv", "operator_id,poi_id,lat,lon\n1,S1,0,0\n1,S2,0,0.01\n");
    desk.refuses("design s.csv", 2, &["no hub", "--hub ID", "--hub-file"]);
    desk.refuses("design s.csv --hub S3", 2, &["--hub names 'S3'", "S1, S2"]);
    assert_eq!(desk.json(&format!("design s.csv --hub S1 {FIRST}"))["total"], 2224);
    desk.write("new.csv", "name,wkt,ports\nCO,POINT (-0.01 0),2\n");
    assert_eq!(desk.json(&format!("design s.csv --hub-file new.csv --max-chain 0 --out a {FIRST}"))["total"], 4448);
    let hub = &features(&desk, "a/s.geojson", "Point")[2]["properties"];
    assert_eq!([&hub["id"], &hub["ports"]], ["CO", "2"]);
    desk.write("known.csv", "id,lon,lat\nS2,0.01,0\n");
    assert_eq!(desk.json(&format!("design s.csv --hub-file known.csv --out b {FIRST}"))["total"], 2224);
    desk.write("moved.csv", "id,lon,lat\nS2,0.02,0\n");
    desk.refuses("design s.csv --hub-file moved.csv", 2, &["moved.csv", "'S2'", "another position"]);
}

#[test]
fn rows_with_one_id_and_one_position_are_one_site() {
    let text = "id,type,lon,lat,on_loop\nH,tower,-0.25,45.5\nT,,-0.26,45.51,no\nH,hub,-0.25,45.5\nT,,-0.26,45.51,yes";
    let instance = read(text, |_| {}).unwrap();
    assert_eq!((sites(&instance), instance.constraints.on_loop.len()), (expected(), 1));
    assert_eq!(instance.warnings(), ["rows with one id and one position are one site: H, T"]);
}

#[test]
fn a_site_is_a_hub_if_any_of_its_types_is() {
    let mut map = Layers::default();
    map.add_site([0.0, 0.0], serde_json::json!({ "type": ["tower", "pop"] }));
    map.add_site([0.01, 0.0], serde_json::json!({ "type": ["tower"] }));
    assert_eq!(map.read(&Scenario::default()).unwrap().hubs().collect::<Vec<_>>(), [fibre::Site(0)]);
}

#[test]
fn sites_without_a_position_are_all_named() {
    let desk = Desk::new();
    desk.write("s.csv", "id,type,lon,lat\nH,hub,0,0\nlost-1,,,\nT,,0.01,0\nlost-2,,NA,NA\n");
    desk.write("w.csv", "id,type,wkt\nH,hub,POINT (0 0)\nlost-1,,POINT EMPTY\nT,,POINT (0.01 0)\nlost-2,,\n");
    for file in ["s.csv", "w.csv"] {
        desk.refuses(&format!("design {file}"), 2, &["'lost-1' (line 3), 'lost-2' (line 5)", "--skip-unplaced"]);
        assert_eq!(desk.json(&format!("design {file} --skip-unplaced {FIRST}"))["total"], 2224);
    }
}

#[test]
fn stand_ins_for_a_position_are_noticed() {
    let half = read("id,type,lon,lat\nH,hub,36.8,-1.3\nA,,0,0\nB,,0,0\n", |_| {}).unwrap_err();
    assert!(half.contains("0, 0 or not a number for 'A' (line 3), 'B' (line 4)"), "{half}");
    assert!(read("id,type,lon,lat\nH,hub,0,45\nA,,0,45\nB,,0,45\n", |_| {}).unwrap_err().contains("every site is at"));
}

#[test]
fn a_table_of_lines_serves_as_streets() {
    let desk = Desk::new();
    desk.write("s.csv", "id,type,lon,lat\nH,hub,0,0\nT,tower,0.01,0\n");
    let lines = "\"LINESTRING (0 0, 0.01 0)\",main\n\"MULTILINESTRING ((0 0, 0 0.01, 0.01 0.01, 0.01 0))\",lane\n";
    desk.write("w.csv", format!("WKT,highway\n{lines}"));
    let result = desk.json(&format!("design s.csv --streets w.csv --cost highway=main:forbidden {FIRST}"));
    assert_eq!(result["total"], 2 * (0.03 * DEGREE).round() as i64);
    desk.write("w.csv", format!("WKT,highway\n{lines}\"{}\",deep\n", "GEOMETRYCOLLECTION (".repeat(100_000)));
    desk.refuses("design s.csv --streets w.csv", 2, &["w.csv, line 4", "nested past the limit"]);
}

#[test]
fn text_that_does_not_decode_names_the_flag_in_every_table() {
    let desk = Desk::new();
    desk.write("twins.csv", b"id,type,lon,lat\nH,hub,0,0\nB\xe4r,,0.01,0\nB\xf6r,,0.01,0\n");
    desk.write("s.csv", "id,lon,lat\nT,0.01,0\n");
    desk.write("hubs.csv", b"id,lon,lat\nZ\xfcrich,0,0\n");
    desk.write("w.csv", b"wkt;name\nLINESTRING (0 0, 0.01 0);Stra\xdfe\n");
    desk.write("city/nodes.csv", b"Soci\xe9t\xe9\nX;Y;Type\n0;0;distribution\n1;1;terminal\n");
    desk.write("city/distances.csv", "0\n5\n5\n0\n");
    desk.write("links.csv", b"source,target,capacity\nK\xf6ln,Bonn,10\n");
    desk.write("trials.csv", b"agent,condition,trial,score\nZo\xeb,plain,1,5\n");
    for (command, place) in [
        (format!("design twins.csv {FIRST}"), "twins.csv, line 3"),
        (format!("design s.csv --hub-file hubs.csv {FIRST}"), "hubs.csv, line 2"),
        (format!("design s.csv --hub T --streets w.csv --out w {FIRST}"), "w.csv, line 2"),
        (format!("design city {FIRST}"), "nodes.csv, line 1"),
        ("traffic attack links.csv --iterations 1 --threads 1".into(), "links.csv, line 2"),
        ("bench report trials.csv".into(), "trials.csv, line 2"),
    ] {
        desk.refuses(&command, 2, &[&format!("{place}: the text is not UTF-8"), "--encoding"]);
        let ran = desk.run(&format!("{command} --encoding windows-1252"));
        assert!(ran.status == Some(0) && !ran.stderr.contains("--encoding"), "{command}: {}", ran.stderr);
    }
    assert_eq!(features(&desk, "ringwright-out/twins.geojson", "Point")[2]["properties"]["id"], "Bör");
    assert_eq!(desk.json("bench report trials.csv --encoding latin1")["cells"][0]["agent"], "Zoë");
    desk.refuses("design s.csv --encoding ansi", 2, &["no known encoding"]);
}

#[test]
fn names_that_look_alike_and_numbers_that_may_be_thousands_are_noticed() {
    let desk = Desk::new();
    desk.write("links.csv", "source,target,capacity\nNORTH,Zürich,10\nNorth,Zu\u{308}rich,10\n");
    desk.refuses("traffic attack links.csv --iterations 1 --threads 1", 0, &["NORTH and North", "Zürich and"]);
    desk.write("trials.csv", "agent;condition;trial;score\nA;plain;1;32.197\n");
    desk.refuses("bench report trials.csv", 2, &["line 2", "decimals or thousands"]);
}

#[test]
fn streets_that_miss_thousands_of_sites_are_refused() {
    let desk = Desk::new();
    let rows: String = (0..5_001).map(|site| format!("{site},{},0.1\n", f64::from(site) / 1e4)).collect();
    desk.write("s.csv", format!("id,lon,lat\n{rows}"));
    desk.write("w.geojson", crate::streets(&[("main", &[[0, 0], [10, 0]])]));
    desk.refuses("design s.csv --hub 0 --streets w.geojson", 2, &["5001 of the 5001 sites", "--streets"]);
}

#[test]
fn a_faulty_first_row_is_not_taken_for_the_header() {
    let fault = read("id,type,place\nT,tower,POINT (1)\nH,hub,POINT (0 0)\n", |_| {}).unwrap_err();
    assert!(fault.contains("line 2") && fault.contains("not well-known text"), "{fault}");
}

#[test]
fn a_design_that_knows_its_sites_by_row_opens_now_that_they_have_ids() {
    let desk = Desk::new();
    desk.write("s.csv", "label,type,lon,lat\n3,hub,0,0\n0,tower,0.01,0\n1,tower,0.01,0.01\n2,tower,0,0.02\n");
    let total = desk.json("design s.csv --iterations 100 --out o")["total"].clone();
    desk.write("s.csv", desk.read("s.csv").replace("label", "poi_id"));
    for design in ["o/s.geojson", "o/s.gpkg"] {
        assert_eq!(desk.json(&format!("check s.csv {design}"))["cost"], total);
    }
}

#[test]
fn too_many_sites_are_refused_before_any_is_read() {
    let (desk, limit) = (Desk::new(), 1_000_000);
    // Each would fail on its second site, if that were read.
    desk.write("s.csv", format!("id,lon,lat\na,0,0\n\n{}", "b,x,0\n".repeat(limit)));
    desk.refuses("design s.csv", 2, &["line 1000003: there are more sites than the limit"]);
    desk.write("s.csv", format!("id,lon,lat\na,0,0\n\n{}", "b,x,0\n".repeat(limit - 1)));
    desk.refuses("design s.csv", 2, &["line 4"]);
    let feature = r#",{"geometry":{"type":"Point","coordinates":["x",0]}}"#;
    desk.write("s.geojson", format!(r#"{{"features":[{{}}{}]}}"#, feature.repeat(limit)));
    desk.refuses("design s.geojson", 2, &["there are more sites than the limit"]);
}
