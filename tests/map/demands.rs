//! A column of demands, from the sites file to every output.

use ringwright::fibre::Scenario;
use serde_json::{Value, json};

use crate::library::read_instance_with;
use crate::support::Desk;
use crate::{TOWN, add_demands, features, town};

const SHORT: &str = "--iterations 500 --threads 1";

fn options(column: &str) -> Scenario {
    let mut options = Scenario::default();
    options.demand_column = Some(column.into());
    options
}

/// The towers' demands and the warnings, or the error.
fn read(name: &str, text: &str, options: &Scenario) -> Result<(Vec<usize>, String), String> {
    let instance = read_instance_with(Desk::new().write(name, text), options).map_err(|error| error.to_string())?;
    Ok((instance.towers().map(|tower| instance.demand(tower)).collect(), instance.warnings().join("\n")))
}

/// A hub and two towers, of which the last has this demand.
fn table(cell: &str) -> String {
    format!("id;type;lon;lat; Radio Units\nH;hub;0;1;many\nA;;0.01;1;3\nB;;0.02;1;{cell}\n")
}

#[test]
fn a_demand_is_read_however_it_is_written() {
    for (cell, demand) in
        [("2", 2), (" 2.0 ", 2), ("2,0", 2), ("+2", 2), ("2.00000000", 2), ("1 200", 1200), ("0", 0), ("", 1)]
    {
        for column in ["radio units", "RADIO_UNITS", "5"] {
            assert_eq!(read("s.csv", &table(cell), &options(column)), Ok((vec![3, demand], String::new())), "{cell}");
        }
    }
    let (demands, warnings) = read("s.csv", &table("NA"), &options("5")).unwrap();
    assert!(demands == [3, 1] && warnings.ends_with("so the demand is 1 at B"), "{warnings}");
    let unnamed = table("2").replace(" Radio Units", "demand");
    assert_eq!(read("s.csv", &unnamed, &Scenario::default()).unwrap().0, [3, 2]);
}

#[test]
fn a_cell_that_is_no_demand_is_named_with_its_site() {
    for (cell, cause) in [
        ("2.5", "not a whole number"),
        ("-1", "negative"),
        ("two", "not a number"),
        ("1,000", "decimals or thousands"),
        ("1e12", "above the limit"),
    ] {
        let said = read("s.csv", &table(cell), &options("radio units")).unwrap_err();
        assert!(["s.csv", "line 4", "site 'B'", "Radio Units", cause].iter().all(|part| said.contains(part)), "{said}");
    }
    let said = read("s.csv", &table("2"), &options("need")).unwrap_err();
    assert!(said.contains("no column 'need'; the columns are id, type, lon, lat, Radio Units"), "{said}");
}

#[test]
fn layers_have_demands_too() {
    let sites = [("hub", json!(null)), ("tower", json!(4.0)), ("tower", json!("2")), ("tower", json!(null))];
    let options = options("need");
    let (mut points, mut marks) = (Vec::new(), String::new());
    for (id, (kind, need)) in (0..).zip(sites) {
        let (lon, properties) = (f64::from(id) / 100.0, json!({ "id": id, "type": kind, "Need": need }));
        let geometry = json!({ "type": "Point", "coordinates": [lon, 1] });
        points.push(json!({ "type": "Feature", "properties": properties, "geometry": geometry }));
        let need = need.to_string().replace("null", "").replace('"', "");
        marks += &format!(
            "<Placemark><name>{id}</name><ExtendedData><Data name='type'><value>{kind}</value></Data><Data name='Need'>\
             <value>{need}</value></Data></ExtendedData><Point><coordinates>{lon},1</coordinates></Point></Placemark>"
        );
    }
    let layer = json!({ "type": "FeatureCollection", "features": points }).to_string();
    assert_eq!(read("s.geojson", &layer, &options).unwrap().0, [4, 2, 1]);
    assert_eq!(read("s.kml", &format!("<kml><Document>{marks}</Document></kml>"), &options).unwrap().0, [4, 2, 1]);
}

#[test]
fn a_repeated_site_has_its_largest_demand_and_a_hub_none() {
    let (desk, mut options) = (Desk::new(), options("radio units"));
    let rows = table("") + "B;;0.02;1;2\nA;;0.01;1;5\nA;;0.01;1;4\nB;;0.02;1;2\n";
    let (demands, warnings) = read("s.csv", &rows, &options).unwrap();
    assert!(demands == [5, 2] && warnings.ends_with("the largest counts, not their sum: A"), "{warnings}");
    assert!(read("s.csv", &(rows.clone() + "A;;0.01;1;x\n"), &options).unwrap_err().contains("line 9, site 'A'"));
    options.hub_file = Some(desk.write("hubs.csv", "id,lon,lat,need\nA,0.01,1,9\nK,0.03,1,9\n").into());
    assert_eq!(read("s.csv", &rows, &options).unwrap().0, [2]);
    options.demand_column = Some("need".into());
    assert!(read("s.csv", &rows, &options).unwrap_err().contains("no column 'need'"));
}

#[test]
fn an_input_without_columns_refuses_the_flag() {
    let desk = Desk::new();
    desk.json("generate --towers 4 --hubs 1 --out city");
    for input in ["city", "--example"] {
        desk.refuses(&format!("design {input} --demand-column need"), 2, &["--demand-column needs a sites file"]);
    }
}

#[test]
fn a_tower_that_no_loop_or_cable_holds_is_named() {
    let desk = town(6, 1);
    add_demands(&desk, |site| if site == 2 { 31 } else { 1 });
    let run = format!("design {TOWN} --demand-column need {SHORT}");
    desk.refuses(&run, 1, &["tower tower-2 has a demand of 31, but a loop holds at most 30; raise --max-loop"]);
    desk.write("p.toml", "[trench]\ndefault = 1\n[cable]\n48 = 1");
    desk.refuses(&format!("{run} --max-loop 40 --prices p.toml"), 1, &["tower-2", "the largest cable has 48"]);
}

#[test]
fn every_output_counts_demand() {
    let (desk, need) = (town(30, 2), |site: usize| [1, 3, 0, 7, 2][site % 5]);
    add_demands(&desk, need);
    desk.write("p.toml", "[trench]\ndefault = 9\n[cable]\n12 = 1\n48 = 2\n96 = 3\n[equipment]\nsplice = 1");
    let (flags, total) = ("--prices p.toml --demand-column need", (2..32).map(need).sum::<usize>());
    let said = desk.run(&format!("design {TOWN} {flags} --out o {SHORT}")).stdout;
    assert!(said.contains(&format!("demand {total} in 30 towers; the fullest loop holds")), "{said}");

    let load =
        |ids: &Value| ids.as_array().unwrap().iter().map(|id| need(id.as_str().unwrap()[6..].parse().unwrap())).sum();
    let spans: Value = serde_json::from_str(&desk.read("o/town.ofds.json")).unwrap();
    let spans = spans["networks"][0]["spans"].as_array().unwrap();
    for cable in features(&desk, "o/town.geojson", "LineString").iter().map(|cable| &cable["properties"]) {
        let (own, served): (usize, usize) =
            (load(&json!(cable["sites"].as_array().unwrap()[1..])), load(&cable["fibre_order"]));
        assert!(own <= if cable["kind"] == "loop" { 30 } else { 5 });
        let size = [12, 48, 96].into_iter().find(|&fibres| fibres >= 2 * served).unwrap();
        assert_eq!(json!([cable["demand"], cable["demand_served"], cable["fibres"]]), json!([own, served, size]));
        let span = spans.iter().find(|span| span["id"] == format!("{}/1", cable["cable"].as_str().unwrap()));
        assert_eq!(span.unwrap()["fibreCount"], size);
    }
    let tower = &features(&desk, "o/town.geojson", "Point")[3]["properties"];
    assert_eq!(json!([tower["need"], tower["demand"], tower["fibres"]]), json!(["7", 7, 14]));
    let materials = desk.read("o/town.materials.csv");
    let row = |item: &str| materials.lines().find(|row| row.starts_with(item)).unwrap();
    assert!(row("total cable").ends_with(&format!(",{total}")) && row("splices").contains(&format!(",{},", 4 * total)));
    assert!(desk.read("o/town.cuts.csv").lines().next().unwrap().ends_with(",demand_cut"));
    assert!(desk.read("o/town.kml").contains("<Data name=\"demand\"><value>7</value>"));

    assert_eq!(desk.json(&format!("check {TOWN} o/town.gpkg {flags}"))["warnings"], json!([]));
    desk.refuses(&format!("check {TOWN} o/town.gpkg --prices p.toml"), 0, &["each tower counting as its demand"]);
    desk.json(&format!("design {TOWN} --prices p.toml --out unit {SHORT}"));
    desk.refuses(&format!("check {TOWN} unit/town.geojson {flags}"), 1, &["a demand of", "counting as its demand"]);
    assert!(!desk.read("unit/town.geojson").contains("demand"));
    let both = desk.json("compare unit o");
    assert_eq!(json!([both["a"]["demand"], both["b"]["demand"]]), json!([null, total]));
    add_demands(&desk, |site| need(site).min(6));
    desk.refuses(&format!("check {TOWN} o/town.gpkg {flags}"), 0, &["other inputs (demands)"]);
}
