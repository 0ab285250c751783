//! Feeds any bytes to the reader that the variable `PARSER` names. An error is fine; a panic, a hang or a flood of
//! memory is a fault.

#![no_main]

mod pack;

use std::path::{Path, PathBuf};
use std::sync::LazyLock;

use pack::{archive, compound_file, file, folder, geopackage, pbf};
use ringwright::fibre::{self, Certificate, GraphBuilder, Instance, MapOptions, Prices};
use ringwright::{arena, traffic};

static PARSER: LazyLock<String> = LazyLock::new(|| std::env::var("PARSER").expect("set PARSER"));
static HAMLET: LazyLock<Instance> = LazyLock::new(|| fibre::read_instance(stored("hamlet")).unwrap());
static VILLAGE: LazyLock<Instance> = LazyLock::new(|| fibre::read_instance(stored("village.csv")).unwrap());
static PARCELS: LazyLock<Instance> = LazyLock::new(|| fibre::read_instance(stored("parcels.vrp")).unwrap());
static PRICED: LazyLock<Instance> = LazyLock::new(|| {
    let mut options = MapOptions::default();
    (options.streets, options.prices) = (Some(stored("village.v1.geojson")), Some(Prices::example()));
    fibre::read_instance_with(stored("village.csv"), &options).unwrap()
});
static SQUARE: LazyLock<Instance> = LazyLock::new(|| {
    let mut graph = GraphBuilder::default();
    (1..=4).for_each(|node| graph.add_edge(node, node % 4 + 1, node.into()).unwrap());
    [1, 3].into_iter().for_each(|node| graph.add_terminal(node).unwrap());
    graph.build("square").unwrap()
});

fn stored(name: &str) -> PathBuf {
    Path::new(env!("CARGO_MANIFEST_DIR")).join("../tests/stored").join(name)
}

/// The village, with a layer in the role that `choose` gives it.
fn village_with(choose: impl FnOnce(&mut MapOptions)) {
    let mut options = MapOptions::default();
    choose(&mut options);
    _ = fibre::read_instance_with(stored("village.csv"), &options);
}

fn read_layer(layer: PathBuf) {
    _ = fibre::read_instance(&layer);
    village_with(|options| options.streets = Some(layer));
}

fn read_drawn_design(layer: &Path) {
    _ = (fibre::check_file(&VILLAGE, layer), fibre::made_otherwise(&VILLAGE, layer));
    _ = fibre::SavedDesign::read(layer).map(|design| fibre::compare(design.clone(), design).page());
}

fn report(source: PathBuf) {
    _ = arena::report(&[source], &Default::default()).map(|report| report.to_string());
}

libfuzzer_sys::fuzz_target!(|bytes: &[u8]| {
    let (text, settings) = (String::from_utf8_lossy(bytes), traffic::Settings::default());
    pack::clear();
    match &**PARSER {
        "contest" => _ = fibre::read_instance(folder(bytes)),
        "tsplib" => {
            let (problem, mut options) = (file("in.vrp", bytes), MapOptions::default());
            _ = fibre::read_instance(&problem);
            options.scale = Some(1000.0);
            _ = fibre::read_instance_with(problem, &options);
        }
        "solution" => {
            // A problem, and after a `%` its VRPLIB solution or TSPLIB tour.
            let (problem, design) = text.split_once('%').unwrap_or(("", &text));
            let mut instance = fibre::read_instance(file("in.vrp", problem.as_bytes())).unwrap_or(HAMLET.clone());
            let design = file("in.sol", design.as_bytes());
            _ = fibre::check_file(&instance, &design);
            _ = fibre::lock(&mut instance, &design).and_then(|()| instance.ensure_feasible());
        }
        "sites" => read_layer(file("in.csv", bytes)),
        "xlsx" | "ods" => _ = fibre::read_instance(file("in.xlsx", &archive(bytes))),
        "xls" => _ = fibre::read_instance(file("in.xls", &compound_file(bytes))),
        "geojson" => read_layer(file("in.geojson", bytes)),
        "drawn" => read_drawn_design(&file("in.geojson", bytes)),
        "kml" => read_layer(file("in.kml", bytes)),
        "kmz" => read_layer(file("in.kmz", &archive(bytes))),
        "zip" => read_layer(file("in.zip", &archive(bytes))),
        "shapefile" => read_layer(folder(bytes).join("in.shp")),
        "gpkg" => {
            let layer = file("in.gpkg", bytes);
            read_drawn_design(&layer);
            read_layer(layer);
        }
        "geometry" => read_layer(file("in.gpkg", &geopackage(bytes))),
        "pbf" => village_with(|options| options.streets = Some(file("in.osm.pbf", &pbf(bytes)))),
        "crs" => _ = text.parse::<fibre::Crs>().map(|crs| crs.to_lon_lat([1e5, 1e5]).map(|at| crs.project(at))),
        "ofds" => {
            let (network, mut options) = (file("in.ofds.json", bytes), MapOptions::default());
            options.ducts = Some(network.clone());
            _ = fibre::read_instance_with(network, &options);
        }
        "overlay" => village_with(|options| {
            let layer = Some(file("in.geojson", bytes));
            (options.streets, options.ducts, options.avoid) = (layer.clone(), layer.clone(), layer);
            options.snap = Some(2.0);
        }),
        "design" => {
            let (mut locked, design) = (HAMLET.clone(), file("in.txt", bytes));
            _ = fibre::lock(&mut locked, &design).and_then(|()| locked.ensure_feasible());
            _ = fibre::check(&locked, &text);
        }
        "record" => {
            file("in.record.json", bytes);
            _ = fibre::made_otherwise(&HAMLET, file("in.txt", include_bytes!("../../tests/stored/hamlet.txt")));
        }
        "prices" => _ = Prices::parse(&text),
        "graph" => _ = fibre::read_instance(file("in.stp", bytes)),
        "trench" => _ = fibre::check_file(&SQUARE, file("in.trench.txt", bytes)),
        "certificate" => {
            let subjects = [&*HAMLET, &*PARCELS, &*PRICED];
            _ = Certificate::parse(&text)
                .map(|proof| subjects.map(|subject| fibre::check_certificate(subject, &proof)));
        }
        "topology" => _ = traffic::read_problem(&file("in", bytes), &settings),
        "result" => {
            let (path, mut settings) = (file("in.json", bytes), settings);
            if let Ok(result) = traffic::ResultFile::read(&path) {
                let problem = traffic::read_problem(&stored("backbone.csv"), result.settings().unwrap_or(&settings));
                _ = problem.map(|problem| result.replay(&problem));
            }
            settings.splits_file = Some(path);
            _ = traffic::read_problem(&stored("backbone.csv"), &settings);
            settings.paths_file = settings.splits_file.take();
            _ = traffic::read_problem(&stored("backbone.csv"), &settings);
        }
        "series" => {
            let mut settings = settings;
            (settings.measured, settings.within) = (vec![file("in", bytes).into()], Some(0.1));
            _ = traffic::read_problem(&stored("backbone.csv"), &settings);
        }
        "plan" => _ = arena::Plan::read(&file("in.toml", bytes)),
        "trials" => report(file("in.csv", bytes)),
        "harbor" | "run" => report(folder(bytes)),
        other => panic!("there is no reader {other}"),
    }
});
