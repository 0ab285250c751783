//! What servers and exporters write, and the formats that are only named.

use ringwright::Source;
use ringwright::fibre::{Instance, Scenario};
use serde_json::json;

use crate::support::Desk;
use crate::{BYPASS, ROAD, archive, assert_refused, degrees, hub_and_tower, metres, read, scenario};

const HUB: &str = r#"{"properties":{"id":"H","type":"hub","note":"NaN \" NaN","height":NaN},"geometry":{"type":"Point","coordinates":[9.25,45.5]}}"#;
const TOWER: &str =
    r#"{"properties":{"id":"T","height":-Infinity},"geometry":{"type":"Point","coordinates":[9.26,45.51]}}"#;

#[test]
fn geojson_may_hold_nan_or_a_feature_a_line() {
    assert_eq!(
        read("s.geojson", format!(r#"{{"features":[{HUB},{TOWER}],"numberMatched":2}}"#), |_| {}),
        hub_and_tower()
    );
    assert_eq!(read("s.geojson", format!("{HUB}\n{TOWER}\n"), |_| {}), hub_and_tower());
    assert_eq!(read("s.geojsons", format!("\x1e{HUB}\n\x1e{TOWER}\n"), |_| {}), hub_and_tower());
    assert_refused(read("s.geojsonl", format!("{HUB}\n{}", &TOWER[..30]), |_| {}), "line 2");
}

#[test]
fn an_answer_that_was_cut_short_is_refused() {
    for sign in [
        r#""exceededTransferLimit":true"#,
        r#""properties":{"exceededTransferLimit":true}"#,
        r#""numberMatched":7,"numberReturned":2"#,
        r#""totalFeatures":7"#,
        r#""links":[{"rel":"next"}]"#,
    ] {
        assert_refused(
            read("s.geojson", format!(r#"{{"features":[{HUB},{TOWER}],{sign}}}"#), |_| {}),
            "cut this answer short",
        );
    }
}

/// With one block that is stored as it is.
fn gzipped(bytes: &[u8]) -> Vec<u8> {
    let shift = |sum: u32, _| (sum >> 1) ^ ((sum & 1) * 0xedb8_8320);
    let sum = !bytes.iter().fold(u32::MAX, |sum, &byte| (0..8).fold(sum ^ u32::from(byte), shift));
    let (head, length) = ([0x1f, 0x8b, 8, 0, 0, 0, 0, 0, 0, 255, 1], bytes.len() as u16);
    [
        &head[..],
        &length.to_le_bytes(),
        &(!length).to_le_bytes(),
        bytes,
        &sum.to_le_bytes(),
        &u32::from(length).to_le_bytes(),
    ]
    .concat()
}

#[test]
fn openstreetmap_is_read_as_xml_and_from_overpass() {
    let with = |name: &str, bytes: Vec<u8>| -> Scenario {
        let mut scenario = scenario(ROAD[1], &[]);
        scenario.streets = Some(Source::bytes(name, bytes));
        scenario
    };
    let corners = degrees(BYPASS);
    let nodes: String =
        (1..).zip(&corners).map(|(id, [lon, lat])| format!("<node id='{id}' lon='{lon}' lat='{lat}'/>")).collect();
    let ways = "<way id='1'><nd ref='1'/><nd ref='2'/><nd ref='3'/><nd ref='4'/><tag k='highway' v='service'/></way>\
                <way id='2'><nd ref='1'/><nd ref='4'/><tag k='waterway' v='stream'/></way>\
                <way id='3' action='delete'><nd ref='1'/><nd ref='4'/><tag k='highway' v='service'/></way>";
    let xml = format!("<osm>{ways}{nodes}</osm>");
    let geometry: Vec<_> = corners.iter().map(|[lon, lat]| json!({ "lon": lon, "lat": lat })).collect();
    let mut answer =
        json!({ "elements": [{ "type": "way", "id": 1, "geometry": geometry, "tags": { "highway": "service" } }] });
    for (name, bytes) in
        [("w.osm", xml.clone().into()), ("w.osm.gz", gzipped(xml.as_bytes())), ("w.json", answer.to_string().into())]
    {
        assert_eq!(metres(&with(name, bytes)), 1800, "{name}");
    }
    answer["remark"] = "runtime error: Query timed out".into();
    for (name, text, phrase) in [
        ("w.json", answer.to_string(), "cut this answer short"),
        (
            "w.osm",
            xml.replace("</osm>", "<remark> runtime error: out of memory </remark></osm>"),
            "cut this answer short",
        ),
        ("w.osm", xml.replace("</osm>", ""), "cut short"),
        ("w.osm", format!("<osm>{ways}</osm>"), "out geom"),
    ] {
        let error = Instance::read(&with(name, text.into())).unwrap_err().to_string();
        assert!(error.contains(phrase), "{error}");
    }
}

#[test]
fn a_kmz_gives_the_documents_that_it_links_to_with_the_tables_in_their_descriptions() {
    let document = |id: &str, kind: &str, at: &str, more: &str| {
        let table = format!(
            "<table><tr><td>{id}</td></tr><tr><td><table><TR><TH>Type:</TH><TD><b>{kind}</b></TD></TR></table></td></tr></table>"
        );
        let point = format!("<Point><coordinates>{at}</coordinates></Point>");
        format!(
            "<kml><Placemark><name>{id}</name><description><![CDATA[{table}]]></description>{point}</Placemark>{more}</kml>"
        )
    };
    let link = |to: &str| format!("<NetworkLink><Link><href>{to}</href></Link></NetworkLink>");
    let (main, old) =
        (document("H", "hub", "9.25,45.5", &link("layers/New%20masts.kml")), document("old", "hub", "9.2,45.5", ""));
    let linked = document("T", "tower", "9.26,45.51", &link("../doc.kml"));
    let packed = archive(&[("files/old.kml", &old), ("doc.kml", &main), ("layers/New masts.kml", &linked)]);
    assert_eq!(read("s.kmz", packed, |_| {}), hub_and_tower());
    assert_refused(read("s.kml", main, |_| {}), "not followed");
}

#[test]
fn a_format_that_is_not_read_is_named() {
    let desk = Desk::new();
    desk.write("s.csv", "id,type,lon,lat\nH,hub,3,47\n");
    desk.write("a.gdb/gdb", "");
    desk.refuses("design a.gdb", 2, &["File Geodatabase", "ogr2ogr"]);
    let esri = r#"{"geometryType":"esriGeometryPoint","features":[{"attributes":{},"geometry":{"x":3,"y":47}}]}"#;
    for (file, name) in [
        ("a.parquet", "GeoParquet"),
        ("a.fgb", "FlatGeobuf"),
        ("a.dxf", "DXF"),
        ("a.gpx", "GPX"),
        ("a.json", "Esri JSON"),
    ] {
        desk.write(file, esri);
        for command in ["design", "design s.csv --streets", "design s.csv --hub-file"] {
            desk.refuses(&format!("{command} {file}"), 2, &[name, &format!("ogr2ogr \"a.gpkg\" \"{file}\"")]);
        }
    }
    desk.write("p01", "2 1 1 1\n0 80\n1 5 5 0 7 1 1 1\n2 0 0 0 0 0 0\n");
    desk.refuses("design p01", 2, &["Cordeau"]);
}
