//! The files that a planner takes away.

use std::process::Command;

use crate::support::Desk;
use crate::{CABLE_TOWN, QUICK, assert_cables_add_up, drawn_metres, features, town};

#[test]
fn drawn_cables_and_materials_add_up_to_the_cost_at_either_scale() {
    for (towers, input) in [(90, CABLE_TOWN), (90, "town.csv"), (1200, CABLE_TOWN), (1200, "town.csv")] {
        let desk = town(towers, 3);
        let total = &desk.json(&format!("design {input} --out o {QUICK}"))["total"];
        assert_cables_add_up(&desk, "o/town.geojson", total);
        for ending in ["txt", "geojson", "gpkg"] {
            assert_eq!(&desk.json(&format!("check {input} o/town.{ending}"))["cost"], total);
        }
        let materials = desk.read("o/town.materials.csv");
        let cables = materials.lines().filter(|row| row.starts_with("loop cable") || row.starts_with("chain cable"));
        let ordered: f64 = cables.map(|row| row.split(',').nth(5).unwrap().parse::<f64>().unwrap()).sum();
        let drawn: f64 = features(&desk, "o/town.geojson", "LineString").iter().map(drawn_metres).sum();
        assert!((ordered / drawn - 1.0).abs() < 1e-4);
    }
}

#[test]
fn the_same_seed_gives_the_same_bytes() {
    let desk = town(900, 4);
    let files = ["a", "b"].map(|out| {
        desk.json(&format!("design {CABLE_TOWN} --out {out} {QUICK}"));
        ["txt", "html", "geojson", "gpkg", "cuts.csv"]
            .map(|ending| std::fs::read(desk.path(&format!("{out}/town.{ending}"))).unwrap())
    });
    assert!(files[0] == files[1]);
}

#[test]
fn a_design_outlasts_a_sorted_or_extended_spreadsheet() {
    let desk = town(60, 2);
    let total = desk.json(&format!("design {CABLE_TOWN} --out o {QUICK}"))["total"].clone();
    let text = desk.read("town.csv");
    let (header, rows) = text.split_once('\n').unwrap();
    let sorted = format!("{header}\n{}\n", rows.lines().rev().collect::<Vec<_>>().join("\n"));
    desk.write("town.csv", &sorted);
    assert_eq!(desk.json(&format!("check {CABLE_TOWN} o/town.geojson"))["cost"], total);
    assert_eq!(desk.json(&format!("design {CABLE_TOWN} --out o --iterations 0"))["total"], total);

    let before = desk.read("o/town.geojson");
    desk.write("town.csv", sorted + "new,tower,3.001,47.001\n");
    desk.refuses(&format!("check {CABLE_TOWN} o/town.geojson"), 1, &["tower new is missed"]);
    let extended = desk.json(&format!("design {CABLE_TOWN} --out o --start o --iterations 0"));
    assert!(extended["total"].as_i64().unwrap() < total.as_i64().unwrap() + 1500);
    assert_eq!(desk.read("o/town.geojson.1.old"), before);
}

#[test]
fn names_and_columns_are_carried_and_stay_text() {
    let desk = Desk::new();
    desk.write("s.csv", "id,type,lon,lat,\"a\"\"); DROP TABLE sites; --\",zip\n=1+1,hub,0,0,x,007\n<script>alert(1)</script>,tower,0.01,0,y,\n@B,tower,0.01,0.01,z,\n");
    desk.json(&format!("design s.csv --out o {QUICK}"));
    assert_eq!(features(&desk, "o/s.geojson", "Point")[0]["properties"]["zip"], "007");
    assert!(!desk.read("o/s.html").contains("<script>alert"));
    assert!(desk.read("o/s.materials.csv").contains(",'=1+1,"));
    assert!(["materials", "cuts"].iter().all(|file| !desk.read(&format!("o/s.{file}.csv")).contains(",=")));
    desk.json("check s.csv o/s.gpkg");
}

#[test]
fn no_input_is_replaced() {
    let desk = town(10, 1);
    desk.write("town.geojson", desk.read("streets.geojson"));
    let ran = desk.json("design town.csv --streets town.geojson --out . --iterations 100");
    assert_eq!(desk.read("town.geojson"), desk.read("streets.geojson"));
    assert_eq!(desk.json("check .")["cost"], ran["total"]);
    desk.write("town.gpkg", "[trench]\ndefault = 1\n");
    desk.refuses(
        "design town.csv --streets streets.geojson --prices town.gpkg --out .",
        2,
        &["would replace the input"],
    );
}

#[test]
fn no_output_is_named_like_an_input() {
    let desk = town(10, 1);
    let flags = "--streets streets.geojson --threads 1";
    desk.json(&format!("design town.csv {flags} --out first --iterations 0"));
    let points = features(&desk, "first/town.geojson", "Point");
    desk.write(
        "first/town.geojson",
        serde_json::json!({ "type": "FeatureCollection", "features": points }).to_string(),
    );
    let exists = |file: &str| desk.path(file).exists();
    for (ending, key, more) in
        [("geojson", "geojson", ""), ("gpkg", "geopackage", ""), ("xlsx", "workbook", "--sites-layer Sites")]
    {
        desk.write(&format!("town.{ending}"), std::fs::read(desk.path(&format!("first/town.{ending}"))).unwrap());
        let command = format!("design town.{ending} {more} {flags} --iterations 100");
        let ran = desk.json(&format!("{command} --out {ending}"));
        let own = format!("{ending}/town.design.{ending}");
        assert_eq!(ran["instances"][0][key], own);
        assert!(!exists(&format!("{ending}/town.{ending}")) && exists(&format!("{ending}/town.kml")));
        assert_eq!(desk.json(&format!("check {ending}"))["cost"], ran["total"]);
        assert_eq!(desk.json(&format!("compare {ending} {ending}"))["a"]["cost"].as_f64(), ran["total"].as_f64());
        desk.json(&format!("{command} --start {ending} --out next"));
    }
    desk.json("check gpkg/town.design.gpkg");
}

#[test]
fn a_folder_with_the_name_that_would_clash_keeps_its_design() {
    let desk = town(40, 2);
    let total = desk.json(&format!("design town.csv --streets streets.geojson --out o {QUICK}"))["total"].clone();
    desk.write("in/town.geojson", desk.read("streets.geojson"));
    let ran = desk.json("design town.csv --streets in/town.geojson --out o --iterations 0");
    assert_eq!(ran["total"], total);
    assert!(desk.path("o/town.design.geojson").exists());
    assert!(!desk.path("o/town.geojson").exists() && !desk.path("o/town.geojson.1.old").exists());
}

#[test]
fn the_stored_first_version_still_opens() {
    let stored = format!("{}/tests/stored", env!("CARGO_MANIFEST_DIR"));
    for ending in ["geojson", "gpkg"] {
        assert_eq!(Desk::new().json(&format!("check {stored}/village.csv {stored}/village.v1.{ending}"))["cost"], 2938);
    }
}

#[test]
#[ignore = "needs GDAL"]
fn gdal_opens_both_map_files() {
    let desk = town(40, 2);
    desk.json(&format!("design {CABLE_TOWN} --out o {QUICK}"));
    let cables = features(&desk, "o/town.geojson", "LineString").len();
    for (ending, counts) in [("gpkg", [cables, 42]), ("geojson", [cables + 42; 2])] {
        let output =
            Command::new("ogrinfo").args(["-al", "-so"]).arg(desk.path(&format!("o/town.{ending}"))).output().unwrap();
        let said = String::from_utf8(output.stdout).unwrap();
        assert!(output.status.success() && output.stderr.is_empty() && said.contains("WGS 84"), "{said}");
        assert!(counts.iter().all(|count| said.contains(&format!("Feature Count: {count}\n"))), "{said}");
    }
}
