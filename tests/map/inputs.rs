//! Sites and streets as planners have them, clean and dirty.

use std::process::Command;

use crate::library::read_instance;
use crate::support::Desk;
use crate::{DEGREE, QUICK, TOWN, features, streets, town};

/// A hub and a tower at the ends of a straight main road, with a detour three times as long.
fn two_ways() -> Desk {
    let desk = Desk::new();
    desk.write("s.csv", "id,type,lon,lat\nH,hub,0,0\nT,tower,0.01,0\n");
    desk.write("w.geojson", streets(&[("main", &[[0, 0], [10, 0]]), ("lane", &[[0, 0], [0, 10], [10, 10], [10, 0]])]));
    desk
}

#[test]
fn costs_per_metre_choose_the_route() {
    let block = DEGREE / 100.0;
    for (flags, each_way) in [
        ("", block),
        (" --cost highway=main:2", 2.0 * block),
        (" --cost HIGHWAY=Main:forbidden", 3.0 * block),
        (" --cost highway=lane:0,1", 0.3 * block),
    ] {
        let result = two_ways().json(&format!("design s.csv --streets w.geojson --objective cable {QUICK}{flags}"));
        assert_eq!(result["total"], 2 * each_way.round() as i64, "{flags}");
    }
}

#[test]
fn a_site_is_snapped_inside_a_segment_and_pays_its_drop() {
    let desk = two_ways();
    desk.write("s.csv", "id,type,lon,lat\nH,hub,0,0\nT,tower,0.004,0.001\n");
    assert_eq!(
        desk.json(&format!("design s.csv --streets w.geojson --objective cable {QUICK}"))["total"],
        2 * (0.005 * DEGREE).round() as i64
    );
}

#[test]
fn a_spreadsheet_reads_the_same_however_it_was_saved() {
    let desk = Desk::new();
    let clean = "id,type,lon,lat\nH,hub,9.5,47.1\nZürich,tower,9.51,47.12\n12,tower,9.53,47.1\n";
    let read = |text: &str| {
        let instance = read_instance(desk.write("s.csv", text)).unwrap();
        let sites = instance.sites().map(|site| (instance.id(site), instance.kind(site))).collect::<Vec<_>>();
        (sites, instance.positions())
    };
    for variant in [
        format!("\u{feff}{}", clean.replace('\n', "\r\n")),
        clean.replace(',', ";").replace('.', ","),
        clean
            .replace(',', "\t")
            .replace("hub", "HUB")
            .replace("id\ttype\tlon\tlat", "Site ID\tType\tLongitude (deg)\tLatitude"),
        format!("Masts, spring survey\n\n{}", clean.replace(',', " , ").replace('\n', "\n,,,\n")),
        clean.replace("\n12,", "\n12.0,"),
    ] {
        assert_eq!(read(&variant), read(clean), "{variant}");
    }
}

#[test]
fn letters_lost_to_an_old_encoding_are_an_error() {
    let desk = Desk::new();
    desk.write("s.csv", b"id,type,name,lon,lat\nH,hub,,0,0\nT,tower,Z\xfcrich,0.01,0\n");
    desk.refuses(&format!("design s.csv {QUICK}"), 2, &["line 3", "not UTF-8", "--encoding"]);
}

#[test]
fn other_columns_and_types_can_be_named() {
    let desk = Desk::new();
    desk.write("s.csv", "Nr,Art,Ost,Nord\nH,Zentrale,0,0\nT,Mast,0.01,0\n");
    desk.refuses("design s.csv", 2, &["s.csv", "--lon-column"]);
    let columns = "design s.csv --lon-column Ost --lat-column Nord --id-column nr --type-column Art";
    desk.refuses(columns, 2, &["no hub", "--hub-type"]);
    assert_eq!(desk.json(&format!("{columns} --hub-type zentrale {QUICK}"))["total"], 2224);
}

#[test]
fn dirty_sites_are_named() {
    let desk = Desk::new();
    for (row, phrases) in [
        ("A,tower,9.52,47.1", ["line 5", "duplicate"]),
        ("C,tower,47.1,9.5", ["'C'", "swapped"]),
        ("C,tower,757000,223000", ["'C'", "projected"]),
        ("C,tower,,47.1", ["'C'", "not a number"]),
        (",tower,9.52,47.1", ["line 5", "id is empty"]),
    ] {
        desk.write("s.csv", format!("id,type,lon,lat\nH,hub,9.5,47.1\nA,tower,9.51,47.1\nB,tower,9.5,47.11\n{row}\n"));
        desk.refuses("design s.csv", 2, &phrases);
    }
}

#[test]
fn sites_off_the_streets_are_joined_with_a_warning_or_refused() {
    let desk = Desk::new();
    desk.write(
        "w.geojson",
        streets(&[("main", &[[0, 0], [100, 0]]), ("path", &[[50, 2], [51, 2]]), ("island", &[[0, 90], [90, 90]])]),
    );
    let sites = "id,type,lon,lat\nH,hub,0,0\nscrap,tower,0.05,0.0021\nfar,tower,0.02,0.005\n";
    desk.write("s.csv", sites);
    desk.refuses(
        &format!("design s.csv --streets w.geojson --objective cable {QUICK}"),
        0,
        &["scrap (234 m)", "far from any street", "far (556 m)"],
    );
    assert_eq!(features(&desk, "ringwright-out/s.geojson", "Point").len(), 3);
    desk.write("s.csv", format!("{sites}castaway,tower,0.01,0.09\n"));
    desk.refuses("design s.csv --streets w.geojson", 1, &["no hub", "castaway"]);
    desk.write("s.csv", format!("{sites}castaway,tower,0.01,0.09\nH2,hub,0,0.09\n"));
    desk.json(&format!("design s.csv --streets w.geojson --objective cable {QUICK}"));
    desk.refuses("design s.csv --streets w.geojson --ports H2=0", 1, &["castaway"]);
}

#[test]
#[ignore = "needs GDAL"]
fn every_map_format_gives_the_same_cost() {
    let desk = town(40, 2);
    let cost = desk.json(&format!("design {TOWN} --cost duct=yes:0.5 {QUICK}"))["total"].clone();
    let convert = |arguments: String| {
        assert!(
            Command::new("ogr2ogr").args(arguments.split(' ')).current_dir(desk.path("")).status().unwrap().success()
        );
    };
    for ending in ["gpkg", "shp", "json"] {
        convert(format!("sites.{ending} town.csv -oo X_POSSIBLE_NAMES=lon -oo Y_POSSIBLE_NAMES=lat -a_srs EPSG:4326"));
        convert(format!("ways.{ending} streets.geojson"));
        let check =
            format!("check sites.{ending} ringwright-out/town.geojson --streets ways.{ending} --cost duct=yes:0.5");
        assert_eq!(desk.json(&check)["cost"], cost, "{ending}");
    }
    desk.write("accents.csv", "id,type,X,Y\nZürich,hub,3,47\n");
    for (name, encoding) in [("latin", "LDID/87"), ("unicode", "UTF-8")] {
        convert(format!(
            "{name}.shp accents.csv -oo X_POSSIBLE_NAMES=X -oo Y_POSSIBLE_NAMES=Y -lco ENCODING={encoding}"
        ));
        assert!(read_instance(desk.path(&format!("{name}.shp"))).unwrap().site("Zürich").is_some(), "{name}");
    }
    convert("projected.gpkg streets.geojson -t_srs EPSG:2154".into());
    let check = "check town.csv ringwright-out/town.geojson --streets projected.gpkg --cost duct=yes:0.5";
    assert_eq!(desk.json(check)["cost"], cost);
}
