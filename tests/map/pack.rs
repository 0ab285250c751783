//! The files that come with prices, and what other programs make of them.

use std::process::Command;

use serde_json::json;

use crate::support::Desk;
use crate::{TOWN, town};

const SHORT: &str = "--iterations 500 --threads 1";
const PACK: [(&str, &str); 4] =
    [("workbook", "xlsx"), ("splices", "splices.csv"), ("kml", "kml"), ("ofds", "ofds.json")];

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
        [equipment]\nclosure = 400\nslack = 15\n[optics]\nbudget = 12\n";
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
