//! Coordinate systems, against PROJ and against cases worked by hand.

use std::process::Command;

use ringwright_gis::Crs;
use serde_json::{Value, json};

use super::support::Desk;
use super::{DEGREE, features};

const BRIEF: &str = "--iterations 200 --threads 1";
/// In Lambert-93, at the origin of which are 3° E and 46.5° N.
const SITES: &str = "id,type,x,y\nH,hub,700000,6600000\nA,tower,700300,6600000\nB,tower,700300,6600400\n";

fn apart(a: [f64; 2], b: [f64; 2]) -> f64 {
    ((a[0] - b[0]) * a[1].to_radians().cos()).hypot(a[1] - b[1]) * DEGREE
}

fn positions(desk: &Desk, file: &str) -> Vec<[f64; 2]> {
    let position = |site: &Value| serde_json::from_value(site["geometry"]["coordinates"].clone()).unwrap();
    features(desk, file, "Point").iter().map(position).collect()
}

fn street(crs: Option<&str>, line: &[[f64; 2]]) -> String {
    let feature = json!({ "type": "Feature", "geometry": { "type": "LineString", "coordinates": line } });
    let crs = crs.map(|name| json!({ "type": "name", "properties": { "name": name } }));
    json!({ "type": "FeatureCollection", "features": [feature], "crs": crs }).to_string()
}

pub fn gdal(desk: &Desk, command: &str) -> String {
    let (program, arguments) = command.split_once(' ').unwrap();
    let output = Command::new(program).args(arguments.split(' ')).current_dir(desk.path("")).output().unwrap();
    assert!(output.status.success(), "{command}: {}", String::from_utf8_lossy(&output.stderr));
    String::from_utf8(output.stdout).unwrap()
}

#[test]
fn a_system_is_known_by_each_of_its_names() {
    let esri = r#"PROJCS["British_National_Grid",GEOGCS["GCS_OSGB_1936",DATUM["D_OSGB_1936",SPHEROID["Airy_1830",6377563.396,299.3249646]],PRIMEM["Greenwich",0.0],UNIT["Degree",0.0174532925199433]],PROJECTION["Transverse_Mercator"],PARAMETER["False_Easting",400000.0],PARAMETER["False_Northing",-100000.0],PARAMETER["Central_Meridian",-2.0],PARAMETER["Scale_Factor",0.9996012717],PARAMETER["Latitude_Of_Origin",49.0],UNIT["Meter",1.0]]"#;
    let with_heights = format!(r#"{esri},VERTCS["Newlyn",VDATUM["Ordnance_Datum_Newlyn"],UNIT["Meter",1.0]]"#);
    let (urn, address) = ("urn:ogc:def:crs:EPSG::27700", "http://www.opengis.net/def/crs/EPSG/0/27700");
    for name in ["EPSG:27700", "epsg:27700", "27700", "EPSG:27700+5701", "EPSG:7405", urn, address, esri, &with_heights]
    {
        assert_eq!(name.parse::<Crs>().unwrap().epsg(), Some(27700), "{name}");
    }
    let unknown = esri.replace("OSGB_1936", "Parish").parse::<Crs>().unwrap();
    assert!(unknown.epsg().is_none() && unknown.doubt().unwrap().contains("hundreds of metres"));
    for name in ["EPSG:1", "lambert", "ESRI:27700", "LOCAL_CS[\"site\"]", &"A[".repeat(100_000)] {
        assert!(name.parse::<Crs>().is_err());
    }
}

#[test]
fn a_table_in_a_grid_gets_its_results_in_that_grid() {
    let desk = Desk::new();
    desk.write("s.csv", SITES);
    desk.refuses("design s.csv", 2, &["look projected", "--crs EPSG:N"]);
    let corners = [[700000.0, 6600000.0], [700300.0, 6600000.0], [700300.0, 6600400.0]];
    let lambert: Crs = "EPSG:2154".parse().unwrap();
    let degrees = corners.map(|corner| lambert.to_lon_lat(corner).unwrap());
    let mercator =
        degrees.map(|[lon, lat]| [lon.to_radians(), lat.to_radians().tan().asinh()].map(|at| at * 6378137.0));
    let layers = [street(None, &corners), street(None, &degrees), street(Some("EPSG:3857"), &mercator)];
    for (number, layer) in layers.into_iter().enumerate() {
        desk.write("t.geojson", layer);
        let flags = "--crs EPSG:2154 --streets t.geojson --max-outage none";
        desk.json(&format!("design s.csv {flags} --out {number} {BRIEF}"));
        assert_eq!(positions(&desk, &format!("{number}/s.geojson"))[0], [3.0, 46.5]);
        let [package, lines] =
            ["gpkg", "geojson"].map(|ending| desk.json(&format!("check s.csv {number}/s.{ending} {flags}")));
        assert_eq!((&package["valid"], &package["cost"]), (&json!(true), &lines["cost"]));
        let metres = package["quantities"]["trench_metres"].as_f64().unwrap();
        assert!((metres - 700.0).abs() < 2.0, "{metres}");

        let cuts = desk.read(&format!("{number}/s.cuts.csv"));
        let column = cuts.lines().next().unwrap().split(',').position(|name| name == "from_x").unwrap();
        for row in cuts.lines().skip(1) {
            let end: Vec<f64> = row.split(',').skip(column).take(2).map(|cell| cell.parse().unwrap()).collect();
            assert!(corners.iter().any(|corner| (corner[0] - end[0]).hypot(corner[1] - end[1]) < 0.02), "{row}");
        }
        // Without the flag, so the package itself must state its system.
        desk.json(&format!("design {number}/s.gpkg --out again{number} {BRIEF}"));
        assert_eq!(positions(&desk, &format!("again{number}/s.geojson")), degrees);
    }
}

#[test]
fn small_eastings_are_not_taken_for_degrees() {
    let desk = Desk::new();
    desk.write("s.csv", "id,type,easting,northing\nH,hub,0,0\nA,tower,30,40\n");
    desk.refuses("design s.csv", 2, &["--crs EPSG:N"]);
    assert_eq!(desk.json(&format!("design s.csv --crs EPSG:3857 {BRIEF}"))["instances"][0]["cost"], 100);
}

#[test]
fn degrees_stay_usable_under_a_wrong_or_unknown_system() {
    let desk = Desk::new();
    desk.write("s.csv", "id,type,lon,lat\nH,hub,0,0\nA,tower,0.01,0\n");
    for (name, warning) in [("EPSG:3857", "too small for EPSG:3857"), ("EPSG:1", "not among the known")] {
        desk.write("t.geojson", street(Some(name), &[[0.0, 0.0], [0.01, 0.0]]));
        desk.refuses(
            &format!("design s.csv --streets t.geojson --objective cable --trust-positions {BRIEF}"),
            0,
            &[warning, "2224"],
        );
    }
    desk.refuses("design s.csv --streets t.geojson", 2, &["not among the known", "--trust-positions"]);
    desk.write("t.geojson", street(Some("EPSG:1"), &[[0.0, 0.0], [1113.2, 0.0]]));
    desk.refuses("design s.csv --streets t.geojson", 2, &["feature 1", "not among the known", "--crs EPSG:N"]);
    assert_eq!(
        desk.json(&format!("design s.csv --streets t.geojson --crs 3857 --objective cable {BRIEF}"))["instances"][0]["cost"],
        2224
    );
}

#[test]
fn a_cable_is_cut_at_180_degrees_and_reads_back() {
    let desk = Desk::new();
    desk.write("s.csv", "id,type,lon,lat\nH,hub,179.99,0\nA,tower,-179.99,0\n");
    desk.write("t.geojson", street(None, &[[179.99, 0.0], [-179.99, 0.0]]));
    let flags = "--streets t.geojson --max-outage none";
    let cost = desk.json(&format!("design s.csv {flags} --out o {BRIEF}"))["instances"][0]["cost"].clone();
    let parts = &features(&desk, "o/s.geojson", "MultiLineString")[0]["geometry"]["coordinates"];
    assert_eq!((&parts[0], &parts[1][0]), (&json!([[179.99, 0.0], [180.0, 0.0]]), &json!([-180.0, 0.0])));
    for ending in ["geojson", "gpkg"] {
        assert_eq!(desk.json(&format!("check s.csv o/s.{ending} {flags}"))["cost"], cost);
    }
    // Streets that were cut there are still one.
    desk.json(&format!(
        "design s.csv --streets o/s.gpkg --streets-layer ducts --max-join 0 --objective cable --out p {BRIEF}"
    ));
    assert_eq!(desk.json("check s.csv p/s.txt --streets o/s.gpkg --streets-layer ducts --max-join 0")["cost"], 4448);
}

/// Each system with a place in it, and the metres by which it may miss PROJ. Those that may miss by more than 5 must warn.
const GRIDS: [(u32, [f64; 2], f64); 24] = [
    (2154, [2.35, 48.85], 0.01),
    (27572, [2.35, 48.85], 3.0),
    (4807, [2.35, 48.85], 3.0),
    (27700, [-1.5, 53.8], 3.0),
    (29903, [-6.26, 53.35], 3.0),
    (28992, [4.9, 52.37], 1.0),
    (31370, [4.35, 50.85], 1.0),
    (31467, [8.68, 50.11], 3.0),
    (25832, [9.99, 53.55], 0.01),
    (2056, [7.45, 46.95], 1.0),
    (31287, [16.37, 48.21], 3.0),
    (2180, [21.0, 52.23], 0.01),
    (2100, [23.73, 37.98], 0.01),
    (3035, [12.5, 41.9], 0.01),
    (3857, [36.82, -1.29], 0.01),
    (2263, [-73.98, 40.75], 2.0),
    (2269, [-122.68, 45.52], 2.0),
    (2193, [174.78, -41.29], 0.01),
    (7855, [144.96, -37.81], 0.01),
    (2053, [28.2, -25.75], 0.01),
    (3375, [101.69, 3.15], 0.01),
    (5514, [14.42, 50.09], 12.0),
    (4301, [139.76, 35.68], 12.0),
    (26714, [-97.74, 30.27], 12.0),
];

#[test]
#[ignore = "needs GDAL"]
fn national_grids_agree_with_proj_in_every_format_and_both_ways() {
    for (code, [lon, lat], tolerance) in GRIDS {
        let desk = Desk::new();
        let truth = [[lon, lat], [lon + 0.01, lat + 0.01]];
        desk.write("truth.csv", format!("id,type,x,y\nH,hub,{lon},{lat}\nA,tower,{},{}\n", truth[1][0], truth[1][1]));
        let source =
            "truth.csv -oo X_POSSIBLE_NAMES=x -oo Y_POSSIBLE_NAMES=y -oo KEEP_GEOM_COLUMNS=NO -s_srs EPSG:4326";
        gdal(&desk, &format!("ogr2ogr s.gpkg {source} -t_srs EPSG:{code}"));
        for copy in ["s.shp", "s.geojson", "-lco GEOMETRY=AS_XY s.csv"] {
            gdal(&desk, &format!("ogr2ogr {copy} s.gpkg"));
        }
        for (out, input) in
            ["s.gpkg", "s.shp", "s.geojson", &format!("s.csv --crs EPSG:{code} --lon-column X")].iter().enumerate()
        {
            let ran = desk.run(&format!("design {input} --out {out} {BRIEF}"));
            assert_eq!(
                (ran.status, ran.stderr.contains(" m off")),
                (Some(0), tolerance > 5.0),
                "{code}: {}",
                ran.stderr
            );
            let name = if *input == "s.geojson" { "s.design" } else { "s" };
            for (found, truth) in positions(&desk, &format!("{out}/{name}.geojson")).into_iter().zip(truth) {
                assert!(apart(found, truth) < tolerance, "{code}, {input}: {} m", apart(found, truth));
            }
        }
        // The results of the Shapefile, whose .prj states no code, are where GDAL has the input.
        let [given, ours] = ["s.gpkg", "1/s.gpkg sites"].map(|layer| {
            let text = gdal(&desk, &format!("ogr2ogr -f CSV -lco GEOMETRY=AS_XY -t_srs EPSG:4326 /vsistdout/ {layer}"));
            let mut cells = text.lines().nth(1).unwrap().split(',');
            [(); 2].map(|()| cells.next().unwrap().parse().unwrap())
        });
        assert!(apart(given, ours) < 0.001, "{code}: {given:?} {ours:?}");
        assert_eq!(desk.json("check s.shp 1/s.gpkg")["cost"], desk.json("check s.shp 1/s.txt")["cost"]);
    }
}
