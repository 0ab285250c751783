//! Shapefiles, GeoPackages and KML, as GIS programs leave them.

use std::io::{Cursor, Write};

use serde_json::{Value, json};

use super::coordinates::gdal;
use super::features;
use super::support::Desk;

const BRIEF: &str = "--iterations 200 --threads 1";
const PAIR: &str = "id,type,lon,lat\nH,hub,0,0\nA,tower,0.02,0\n";

/// Each site's properties, with its position under `at`.
fn sites(desk: &Desk, input: &str) -> Vec<Value> {
    _ = std::fs::remove_dir_all(desk.path("o"));
    desk.json(&format!("design {input} --out o {BRIEF}"));
    let site = |site: &Value| {
        let mut properties = site["properties"].clone();
        properties["at"] = site["geometry"]["coordinates"].clone();
        properties
    };
    features(desk, "o/s.geojson", "Point").iter().map(site).collect()
}

/// The `.shp` and `.shx` of points at 0°, 1°, ... east on the equator.
fn points(count: i32) -> [Vec<u8>; 2] {
    let header = |words: i32| {
        let start = [9994, 0, 0, 0, 0, 0, 50 + words * count].map(i32::to_be_bytes).concat();
        [start, [1000, 1].map(i32::to_le_bytes).concat(), vec![0; 64]].concat()
    };
    let (mut shapes, mut index) = (header(14), header(4));
    for point in 0..count {
        shapes.extend([point + 1, 10].map(i32::to_be_bytes).concat());
        shapes.extend([&1i32.to_le_bytes()[..], &f64::from(point).to_le_bytes(), &[0; 8]].concat());
        index.extend([50 + 14 * point, 10].map(i32::to_be_bytes).concat());
    }
    [shapes, index]
}

/// A `.dbf` with the fields `id` of the given kind, `type` and the date `seen`. A row is its mark and its id; the
/// second is the hub.
fn table(kind: u8, driver: u8, rows: &[(u8, &[u8])]) -> Vec<u8> {
    let padded = |bytes: &[u8], with: u8, width: usize| [bytes, &vec![with; width - bytes.len()]].concat();
    let mut bytes = padded(&[3, 120, 1, 1, rows.len() as u8, 0, 0, 0, 129, 0, 61], 0, 32);
    bytes[29] = driver;
    for (name, kind) in [("id", kind), ("type", b'C'), ("seen", b'D')] {
        bytes.extend([padded(name.as_bytes(), 0, 11), padded(&[kind, 0, 0, 0, 0, 20], 0, 21)].concat());
    }
    bytes.push(b'\r');
    for (row, &(mark, id)) in rows.iter().enumerate() {
        bytes.push(mark);
        bytes
            .extend([id, if row == 1 { b"hub" } else { b"" }, b"00000000"].map(|cell| padded(cell, b' ', 20)).concat());
    }
    bytes
}

fn shapefile(count: i32, table: Vec<u8>) -> Desk {
    let (desk, [shapes, index]) = (Desk::new(), points(count));
    [("s.shp", shapes), ("s.shx", index), ("s.dbf", table)]
        .into_iter()
        .for_each(|(name, bytes)| _ = desk.write(name, bytes));
    desk
}

fn archive(members: &[(&str, &[u8])]) -> Vec<u8> {
    let mut archive = zip::ZipWriter::new(Cursor::new(Vec::new()));
    for (name, bytes) in members {
        archive.start_file(*name, zip::write::SimpleFileOptions::default()).unwrap();
        archive.write_all(bytes).unwrap();
    }
    archive.finish().unwrap().into_inner()
}

#[test]
fn a_deleted_row_takes_its_own_shape_along() {
    let attributes = table(b'C', 0, &[(b'*', b"old"), (b' ', b"H"), (b' ', b"A")]);
    let (desk, [shapes, index]) = (shapefile(3, attributes.clone()), points(3));
    desk.write("capitals/s.SHP", &shapes);
    desk.write("capitals/s.DBF", &attributes);
    let members =
        [("__MACOSX/._s.shp", &b"x"[..]), ("map/s.shp", &shapes), ("map/s.shx", &index), ("map/S.DBF", &attributes)];
    desk.write("s.zip", archive(&members));
    for input in ["s.shp", "capitals/s.SHP", "s.zip"] {
        let found: Vec<Value> =
            sites(&desk, input).iter().map(|site| json!([site["id"], site["at"][0], site["seen"]])).collect();
        assert_eq!(found, [json!(["H", 1.0, null]), json!(["A", 2.0, null])], "{input}");
    }
}

#[test]
fn the_files_of_a_shapefile_must_agree() {
    let attributes = table(b'C', 0, &[(b' ', b"A"), (b' ', b"H")]);
    let desk = shapefile(3, attributes.clone());
    desk.refuses("design s.shp", 2, &["disagree", "3 shapes, and 2 rows"]);
    std::fs::remove_file(desk.path("s.shx")).unwrap();
    desk.refuses("design s.shp", 2, &["3 shapes, and 2 rows"]);
    shapefile(1, attributes.clone()).refuses("design s.shp", 2, &["1 shapes, and 2 rows"]);
    shapefile(2, attributes[..200].into()).refuses("design s.shp", 2, &["s.dbf is damaged or cut short"]);
}

#[test]
fn long_numbers_keep_every_digit() {
    let ids = ["12345678901234567", "12345678901234568", "98765432109876543210"];
    let desk = shapefile(3, table(b'N', 0, &ids.map(|id| (b' ', id.as_bytes()))));
    assert_eq!(sites(&desk, "s.shp").iter().map(|site| site["id"].clone()).collect::<Vec<_>>(), ids);
}

#[test]
fn text_is_read_in_the_declared_code_page() {
    let cases: [(&str, u8, &str, &[u8], &str); 10] = [
        ("ISO-8859-2", 0, "", b"\xa3\xf3d\xbc", "Łódź"),
        ("88595\r\n", 0, "", b"\xbe\xdc\xe1\xda", "Омск"),
        ("ANSI 1257", 0x57, "", b"R\xeega", "Rīga"),
        ("CP850", 0, " --encoding utf-8", b"K\x94ln", "Köln"),
        ("BIG5", 0, "", b"\xa5x\xa5_", "台北"),
        ("UTF8", 0, "", "Évry".as_bytes(), "Évry"),
        ("", 0, "", "Évry".as_bytes(), "Évry"),
        ("", 201, "", b"\xce\xec\xf1\xea", "Омск"),
        ("", 0x57, "", b"K\xf6ln", "Köln"),
        ("", 0x57, " --encoding windows-1251", b"\xce\xec\xf1\xea", "Омск"),
    ];
    for (label, driver, flag, bytes, id) in cases {
        let desk = shapefile(2, table(b'C', driver, &[(b' ', bytes), (b' ', b"H")]));
        desk.write("s.cpg", label);
        assert_eq!(sites(&desk, &format!("s.shp{flag}"))[0]["id"], id, "{label}");
    }
    let desk = shapefile(2, table(b'C', 0, &[(b' ', b"K\xf6ln"), (b' ', b"H")]));
    desk.refuses(&format!("design s.shp {BRIEF}"), 2, &["not UTF-8", "--encoding"]);
}

/// A desk with `t.gpkg`, whose one layer of this type holds this geometry.
fn package(kind: &str, geometry: &[u8]) -> Desk {
    let desk = Desk::new();
    desk.write("s.csv", PAIR);
    let database = rusqlite::Connection::open(desk.path("t.gpkg")).unwrap();
    let tables =
        "CREATE TABLE gpkg_geometry_columns (table_name, column_name, geometry_type_name); CREATE TABLE cables (geom)";
    database.execute_batch(tables).unwrap();
    database.execute("INSERT INTO gpkg_geometry_columns VALUES ('cables', 'geom', ?)", [kind]).unwrap();
    database.execute("INSERT INTO cables VALUES (?)", [[b"GP\0\x01\0\0\0\0", geometry].concat()]).unwrap();
    desk
}

fn wkb(kind: u32, count: u32, numbers: &[f64]) -> Vec<u8> {
    let numbers = numbers.iter().flat_map(|number| number.to_le_bytes());
    [1].into_iter().chain(kind.to_le_bytes()).chain(count.to_le_bytes()).chain(numbers).collect()
}

/// A line inside collections, at this level.
fn nested_line(level: usize) -> Vec<u8> {
    [wkb(7, 1, &[]).repeat(level - 1), wkb(2, 2, &[0.0, 0.0, 0.02, 0.0])].concat()
}

#[test]
fn curves_are_followed() {
    // There and back: along half a circle of radius 0.01°, or along its diameter.
    let (arc, round) = (wkb(8, 3, &[0.0, 0.0, 0.01, 0.01, 0.02, 0.0]), 6986);
    let straight = wkb(1008, 3, &[0.0, 0.0, 9.0, 0.01, 0.0, 9.0, 0.02, 0.0, 9.0]);
    for (kind, geometry, cost) in [
        ("CIRCULARSTRING", wkb(8, 3, &[0.02, 0.0, 0.01, 0.01, 0.0, 0.0]), round),
        ("MULTICURVE", [wkb(11, 1, &[]), wkb(9, 1, &[]), arc].concat(), round),
        ("GEOMETRYCOLLECTION", [wkb(7, 1, &[]), straight].concat(), 4448),
        ("GEOMETRYCOLLECTION", nested_line(32), 4448),
    ] {
        assert_eq!(
            package(kind, &geometry).json(&format!("design s.csv --streets t.gpkg --objective cable {BRIEF}"))["instances"]
                [0]["cost"],
            cost
        );
    }
}

#[test]
fn a_damaged_geopackage_is_refused() {
    for (geometry, cause) in [
        (wkb(2, 0xff00_0002, &[0.0; 4]), "damaged"),
        (nested_line(33), "limit of 32 levels"),
        (nested_line(100_000), "limit of 32 levels"),
    ] {
        let desk = package("LINESTRING", &geometry);
        desk.refuses("design s.csv --streets t.gpkg", 2, &["feature 1", cause]);
        desk.refuses("check s.csv t.gpkg", 2, &["feature 1", cause]);
    }
    let desk = package("LINESTRING", &wkb(2, 2, &[0.0, 0.0, 0.02, 0.0]));
    let whole = std::fs::read(desk.path("t.gpkg")).unwrap();
    desk.write("t.gpkg", &whole[..whole.len() - 9]);
    desk.refuses("design s.csv --streets t.gpkg", 2, &["truncated"]);
}

#[test]
fn a_column_name_that_is_no_text_is_an_error_and_no_panic() {
    let desk = package("LINESTRING", &wkb(2, 2, &[0.0, 0.0, 0.02, 0.0]));
    let mut bytes = std::fs::read(desk.path("t.gpkg")).unwrap();
    let at = bytes.windows(6).position(|text| text == b"(geom)").unwrap();
    bytes[at + 2] = 0xff;
    desk.write("t.gpkg", bytes);
    let ran = desk.run("design s.csv --streets t.gpkg");
    assert_eq!((ran.status, &*ran.stderr), (Some(2), "error: t.gpkg: the file is damaged; save or export it again\n"));
}

/// A desk with `t.gpkg`, whose layer is this view of a table `line`.
fn view(query: &str) -> Desk {
    let desk = package("LINESTRING", &wkb(2, 2, &[0.0, 0.0, 0.02, 0.0]));
    let change = format!("ALTER TABLE cables RENAME TO line; CREATE VIEW cables AS {query}");
    rusqlite::Connection::open(desk.path("t.gpkg")).unwrap().execute_batch(&change).unwrap();
    desk
}

#[test]
fn a_view_is_read_unless_it_has_no_end() {
    assert_eq!(
        view("SELECT * FROM line").json(&format!("design s.csv --streets t.gpkg --objective cable {BRIEF}"))["total"],
        4448
    );
    let endless = "WITH n(i) AS (SELECT 1 UNION ALL SELECT i + 1 FROM n) SELECT geom FROM n, line WHERE i < 0";
    view(endless).refuses("design s.csv --streets t.gpkg", 2, &["t.gpkg", "limit of 5 s", "a view has no end"]);
}

#[test]
fn a_small_file_cannot_hold_a_flood() {
    let (desk, long) = (view("SELECT geom, zeroblob(300000000) FROM line"), "x".repeat(100_000));
    desk.write("t.kml", format!("<Folder><name>{long}</name>{}</Folder>", "<Placemark/>".repeat(10_000)));
    // A field of a protocol buffer, with its length in three bytes.
    let field = |key: u8, content: &[u8]| {
        let length = content.len();
        [&[key << 3 | 2, length as u8 | 128, (length >> 7) as u8 | 128, (length >> 14) as u8], content].concat()
    };
    let way = [vec![8, 1], field(2, &[0; 10_000]), field(3, &[1; 10_000])].concat();
    let texts = [field(1, b"highway"), field(1, long.as_bytes())].concat();
    let blob = field(1, &[field(1, &texts), field(2, &field(3, &way))].concat());
    let header = [&field(1, b"OSMData")[..], &[3 << 3], &field(0, &blob)[1..4]].concat();
    desk.write("t.pbf", [&(header.len() as u32).to_be_bytes()[..], &header, &blob].concat());
    let members: serde_json::Map<_, _> = (0..10_000).map(|member| (member.to_string(), json!(1))).collect();
    desk.write("t.json", json!({ "spans": [{ long: members }] }).to_string());
    for file in ["t.gpkg", "t.kml", "t.pbf", "t.json"] {
        desk.refuses(&format!("design s.csv --streets {file}"), 2, &[file, "256 MB and 200 times the file's size"]);
    }
}

#[test]
fn sites_cannot_each_bring_a_column_of_their_own() {
    let site = |site| json!({ "properties": { format!("k{site}"): 1 } });
    let desk = Desk::new();
    desk.write("s.geojson", json!({ "features": (0..10_002).map(site).collect::<Vec<_>>() }).to_string());
    desk.refuses("design s.geojson", 2, &["10001 different attributes", "limit of 50000000 cells"]);
}

const KML: &str = r##"<?xml version="1.0" encoding="UTF-8"?>
<kml xmlns="http://www.opengis.net/kml/2.2"><Document><name>Plan</name>
<Folder><name>Hubs</name><Placemark id="0A1"><name>Köln &amp; Co</name><description>a&nbsp;b</description>
  <ExtendedData><Data name="ports"><displayName>Ports</displayName><value>8</value></Data></ExtendedData>
  <Point><coordinates> 0, 0, 0 </coordinates></Point></Placemark></Folder>
<Folder><name>Masts</name><Placemark><name><![CDATA[<A>]]></name>
  <ExtendedData><SchemaData schemaUrl="#s"><SimpleData name="owner">us</SimpleData></SchemaData></ExtendedData>
  <MultiGeometry><Point><coordinates>0.02,0</coordinates></Point></MultiGeometry></Placemark></Folder>
<Folder><name>Direct</name><Placemark><LineString><coordinates>0,0,5 0.02,0,5</coordinates></LineString></Placemark></Folder>
<Folder><name>Round</name><Placemark><MultiGeometry>
  <LineString><coordinates>0,0 0,0.01</coordinates></LineString>
  <LineString><coordinates>0,0.01
    0.02,0.01 0.02,0</coordinates></LineString></MultiGeometry></Placemark></Folder>
<Placemark><name>Park</name><Polygon><outerBoundaryIs><LinearRing>
  <coordinates>1,1 2,1 2,2 1,1</coordinates></LinearRing></outerBoundaryIs></Polygon></Placemark>
</Document></kml>"##;

#[test]
fn one_kml_file_gives_sites_and_streets() {
    let (desk, hubs) = (Desk::new(), "--type-column folder --hub-type Hubs");
    desk.write("s.kml", KML);
    desk.write("s.kmz", archive(&[("files/icon.png", b"x"), ("doc.kml", KML.as_bytes())]));
    desk.write(
        "latin/s.kml",
        KML.replace("UTF-8", "ISO-8859-1").chars().map(|letter| letter as u8).collect::<Vec<_>>(),
    );
    for file in ["s.kml", "s.kmz", "latin/s.kml"] {
        let [hub, mast] = &sites(&desk, &format!("{file} {hubs}"))[..] else { panic!("there are two points") };
        let found = json!([hub["id"], hub["ports"], mast["id"], mast["owner"], mast["at"]]);
        assert_eq!(found, json!(["Köln & Co", "8", "<A>", "us", [0.02, 0.0]]));
    }
    desk.write("s.csv", "id,lon,lat\nA,0.02,0\n");
    assert_eq!(sites(&desk, "s.csv --hub-file s.kml --hub-layer Hubs")[1]["id"], "Köln & Co");
    let design = format!("design s.kml {hubs} {BRIEF} --objective cable --streets s.kmz");
    desk.refuses(&design, 0, &["left out: Park", "4448"]);
    assert_eq!(desk.json(&format!("{design} --streets-layer round"))["instances"][0]["cost"], 8896);
    assert_eq!(desk.json(&format!("{design} --cost folder=Direct:forbidden"))["instances"][0]["cost"], 8896);
    desk.write("wood.kml", KML.replace("1,1 2,1 2,2 1,1", "0.005,-0.001 0.015,-0.001 0.01,0.001 0.005,-0.001"));
    assert_eq!(desk.json(&format!("{design} --avoid wood.kml"))["instances"][0]["cost"], 8896);
    desk.refuses(&format!("{design} --streets-layer ducts"), 2, &["choose a folder", "Direct"]);
}

#[test]
fn unsound_kml_is_refused_with_its_cause() {
    let desk = Desk::new();
    for (text, phrase) in [
        (KML[..KML.find("<Folder><name>Direct").unwrap()].into(), "cut short"),
        (KML.replace("0.02,0<", "0,02,0,0<"), "line 8: '0,02,0,0' is no position"),
        ("<kml><NetworkLink/></kml>".into(), "links to other files are not followed"),
        (format!("<kml>{}", "<Folder>".repeat(200)), "limit of 100"),
    ] {
        desk.write("s.kml", text);
        desk.refuses("design s.kml", 2, &[phrase]);
    }
    // The directory of the archive states the size.
    let mut packed = archive(&[("doc.kml", KML.as_bytes())]);
    let entry = packed.windows(4).rposition(|bytes| bytes == b"PK\x01\x02").unwrap();
    packed[entry + 27] = 0x7f;
    desk.write("s.kmz", packed);
    desk.refuses("design s.kmz", 2, &["unpacks to more than the limit"]);
}

#[test]
#[ignore = "needs GDAL"]
fn what_gdal_writes_costs_the_same() {
    let desk = super::town(20, 1);
    gdal(&desk, "ogr2ogr town.geojson town.csv -oo X_POSSIBLE_NAMES=lon -oo Y_POSSIBLE_NAMES=lat -a_srs EPSG:4326");
    let cost =
        desk.json(&format!("design town.csv --streets streets.geojson --objective cable --out o {BRIEF}"))["instances"]
            [0]["cost"]
            .clone();
    for ending in ["kml", "kmz", "shp", "shp.zip", "gpkg"] {
        for layer in ["town", "streets"] {
            gdal(&desk, &format!("ogr2ogr {layer}.{ending} {layer}.geojson"));
        }
        assert_eq!(
            desk.json(&format!("check town.{ending} o/town.txt --streets streets.{ending}"))["cost"],
            cost,
            "{ending}"
        );
    }
}
