//! Feeds any bytes to the reader that the variable `PARSER` names. An error is fine; a panic, a hang or a flood of
//! memory is a fault.

#![no_main]

mod pack;

use std::path::{Path, PathBuf};
use std::sync::LazyLock;

use pack::{archive, compound_file, file, folder, geopackage, pbf};
use ringwright::fibre::{self, Certificate, Instance, MaxOutage, Scenario};
use ringwright::{Error, Source, arena, traffic};
use ringwright_gis::Crs;

static PARSER: LazyLock<String> = LazyLock::new(|| std::env::var("PARSER").expect("set PARSER"));
static HAMLET: LazyLock<Instance> = LazyLock::new(|| read(stored("hamlet")).unwrap());
static VILLAGE: LazyLock<Instance> = LazyLock::new(|| read(stored("village.csv")).unwrap());
static PARCELS: LazyLock<Instance> = LazyLock::new(|| read(stored("parcels.vrp")).unwrap());
static PRICED: LazyLock<Instance> = LazyLock::new(|| {
    let priced = VILLAGE.with(|scenario| {
        scenario.streets = Some(stored("village.v1.geojson").into());
        scenario.max_outage = Some(MaxOutage::Towers(5));
    });
    priced.unwrap()
});
static RIDGE: LazyLock<Instance> = LazyLock::new(|| Instance::read(&ridge(stored("ridge.csv"))).unwrap());
static SQUARE: LazyLock<Instance> = LazyLock::new(|| {
    let edges = "SECTION Graph\nNodes 4\nEdges 4\nE 1 2 1\nE 2 3 2\nE 3 4 3\nE 4 1 4\nEND\n";
    read(Source::bytes("square.gr", format!("{edges}SECTION Terminals\nTerminals 2\nT 1\nT 3\nEND\nEOF\n"))).unwrap()
});

fn stored(name: &str) -> PathBuf {
    Path::new(env!("CARGO_MANIFEST_DIR")).join("../tests/stored").join(name)
}

fn read(sites: impl Into<Source>) -> Result<Instance, Error> {
    Instance::read(&Scenario::new(sites))
}

fn read_with(sites: impl Into<Source>, choose: impl FnOnce(&mut Scenario)) {
    let mut scenario = Scenario::new(sites);
    choose(&mut scenario);
    _ = Instance::read(&scenario);
}

/// Sites on the ridge's streets, with optional towers and candidate hubs.
fn ridge(sites: impl Into<Source>) -> Scenario {
    let mut scenario = Scenario::new(sites);
    scenario.streets = Some(stored("ridge.streets.geojson").into());
    scenario.prices = Some(stored("ridge.prices.toml").into());
    scenario.max_outage = Some(MaxOutage::Towers(1));
    (scenario.value_column, scenario.hub_cost_column) = (Some("value".into()), Some("price".into()));
    scenario
}

/// Takes only the reviewer's words, since the scenario's paths may lead anywhere.
fn review(words: Scenario) {
    _ = RIDGE.with(|scenario| {
        scenario.revise = Some(stored("ridge.v3.geojson").into());
        (scenario.put, scenario.apart, scenario.freeze) = (words.put, words.apart, words.freeze);
        (scenario.dig, scenario.forbid, scenario.crossing) = (words.dig, words.forbid, words.crossing);
        (scenario.accept, scenario.budget) = (words.accept, words.budget);
    });
}

fn audit_and_revise(cables: PathBuf) {
    let mut scenario = Scenario::new(stored("ridge.csv"));
    scenario.streets = Some(stored("ridge.streets.geojson").into());
    _ = fibre::audit(&scenario, &fibre::AuditOptions::new(&cables));
    _ = RIDGE.with(|scenario| scenario.revise = Some(cables.into()));
}

/// The village, with a layer in the role that `choose` gives it.
fn village_with(choose: impl FnOnce(&mut Scenario)) {
    read_with(stored("village.csv"), choose);
}

fn read_layer(layer: PathBuf) {
    _ = read(&layer);
    village_with(|scenario| scenario.streets = Some(layer.into()));
}

/// By its own settings, for one of the stored inputs.
fn check_saved(input: &str, design: &Path) {
    _ = fibre::check_saved(&design.into(), None, &|scenario| {
        scenario.set_input(stored(input).into());
        Ok(())
    });
}

fn check_and_lock(instance: &Instance, design: PathBuf) {
    _ = fibre::check(instance, &design);
    _ = instance.with(|scenario| scenario.lock = Some(design.into())).and_then(|locked| locked.ensure_feasible());
}

fn read_drawn_design(layer: &Path) {
    _ = fibre::check(&VILLAGE, layer);
    check_saved("village.csv", layer);
    _ = fibre::SavedDesign::read(layer).map(|design| fibre::compare(design.clone(), design).page());
}

fn report(source: PathBuf) {
    _ = arena::report(&[source], &Default::default()).map(|report| report.to_string());
}

libfuzzer_sys::fuzz_target!(|bytes: &[u8]| {
    let (text, settings) = (String::from_utf8_lossy(bytes), traffic::Settings::default());
    pack::clear();
    match &**PARSER {
        "contest" => _ = read(folder(bytes)),
        "tsplib" => {
            let problem = file("in.vrp", bytes);
            _ = read(&problem);
            read_with(problem, |scenario| scenario.scale = Some(1000.0));
        }
        "solution" => {
            // A problem, and after a `%` its VRPLIB solution or TSPLIB tour.
            let (problem, design) = text.split_once('%').unwrap_or(("", &text));
            let instance = read(file("in.vrp", problem.as_bytes())).unwrap_or(HAMLET.clone());
            check_and_lock(&instance, file("in.sol", design.as_bytes()));
        }
        "scenario" => _ = Scenario::read(Source::bytes("in.toml", bytes)).map(review),
        "choices" => _ = Instance::read(&ridge(file("in.csv", bytes))),
        "cables" => audit_and_revise(file("in.geojson", bytes)),
        "sites" => read_layer(file("in.csv", bytes)),
        "xlsx" | "ods" => _ = read(file("in.xlsx", &archive(bytes))),
        "xls" => _ = read(file("in.xls", &compound_file(bytes))),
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
        "pbf" => village_with(|scenario| scenario.streets = Some(file("in.osm.pbf", &pbf(bytes)).into())),
        "crs" => _ = text.parse::<Crs>().map(|crs| crs.to_lon_lat([1e5, 1e5]).map(|at| crs.project(at))),
        "ofds" => {
            let network = file("in.ofds.json", bytes);
            read_with(&network, |scenario| scenario.ducts = Some((&network).into()));
        }
        "overlay" => village_with(|scenario| {
            scenario.streets = Some(file("in.geojson", bytes).into());
            scenario.ducts = scenario.streets.clone();
            scenario.avoid = scenario.streets.clone();
            scenario.snap = Some(2.0);
        }),
        "design" => check_and_lock(&HAMLET, file("in.txt", bytes)),
        "record" => {
            file("in.record.json", bytes);
            check_saved("hamlet", &file("in.txt", include_bytes!("../../tests/stored/hamlet.txt")));
        }
        "prices" => _ = PRICED.with(|scenario| scenario.prices = Some(Source::bytes("in.toml", bytes))),
        "graph" => _ = read(file("in.stp", bytes)),
        "trench" => _ = fibre::check(&SQUARE, &file("in.trench.txt", bytes)),
        "certificate" => {
            let subjects = [&*HAMLET, &*PARCELS, &*PRICED, &*RIDGE];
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
            settings.splits_file = Some(path.into());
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
