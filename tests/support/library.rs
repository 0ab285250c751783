//! Short ways to make, change, run and judge instances through the library.

#![allow(dead_code, reason = "each test program uses a part")]

use ringwright::fibre::{
    self, Design, Instance, MatrixBuilder, Outcome, Positions, Rules, Scenario, SiteKind, Verdict,
};
use ringwright::{Budget, Error, Source};
use serde_json::{Value, json};

pub fn read_instance(sites: impl Into<Source>) -> Result<Instance, Error> {
    Instance::read(&Scenario::new(sites))
}

pub fn read_instance_with(sites: impl Into<Source>, scenario: &Scenario) -> Result<Instance, Error> {
    let mut scenario = scenario.clone();
    scenario.sites = Some(sites.into());
    Instance::read(&scenario)
}

pub fn of_matrix(name: &str, kinds: Vec<SiteKind>, distances: Vec<u32>) -> Instance {
    let (sites, mut matrix) = (kinds.len(), MatrixBuilder::new(kinds, 1.0).unwrap());
    for row in distances.chunks(sites) {
        matrix.add_row(row.iter().map(|&distance| distance.into())).unwrap();
    }
    matrix.build(name, Positions::Unknown).unwrap()
}

pub fn with_rules(instance: &Instance, change: impl FnOnce(&mut Rules)) -> Instance {
    let mut rules = instance.rules;
    change(&mut rules);
    changed(instance, |scenario| {
        scenario.rules = Some(rules.set);
        scenario.max_loop = Some(rules.max_loop);
        scenario.max_chain = Some(rules.max_chain);
        scenario.loops_per_hub = rules.loops_per_hub;
    })
}

#[track_caller]
pub fn changed(instance: &Instance, change: impl FnOnce(&mut Scenario)) -> Instance {
    instance.with(change).unwrap()
}

/// A design in the contest's format.
pub fn as_text(design: impl ToString) -> Source {
    Source::bytes("design.txt", design.to_string())
}

pub fn check(instance: &Instance, text: &str) -> Verdict {
    fibre::check(instance, as_text(text)).unwrap()
}

pub fn check_design(instance: &Instance, design: &Design) -> Verdict {
    fibre::check(instance, design).unwrap()
}

/// The settings of a search, to be laid over any instance.
#[derive(Clone)]
pub struct Options {
    pub budget: Budget,
    pub seed: u64,
    pub target: Option<fibre::Cost>,
    pub starts: Vec<Source>,
    pub out: Option<Source>,
}

pub fn options(iterations: u64, seed: u64) -> Options {
    Options { budget: Budget::iterations(iterations), seed, target: None, starts: Vec::new(), out: None }
}

/// On two threads.
pub fn solve(instance: &Instance, options: &Options) -> Result<Outcome, Error> {
    let instance = changed(instance, |scenario| {
        scenario.seed = Some(options.seed);
        scenario.threads = 2.try_into().ok();
        scenario.target = options.target;
        scenario.start.clone_from(&options.starts);
        scenario.out.clone_from(&options.out);
    });
    Ok(fibre::design(&[instance], &options.budget, |_| {})?.outcomes.remove(0))
}

/// A map's layers as GeoJSON in memory.
#[derive(Default)]
pub struct Layers {
    sites: Vec<Value>,
    streets: Vec<Value>,
    ducts: Vec<Value>,
    areas: Vec<Value>,
}

fn feature(shape: &str, coordinates: Value, properties: Value) -> Value {
    json!({ "type": "Feature", "properties": properties, "geometry": { "type": shape, "coordinates": coordinates } })
}

impl Layers {
    pub fn add_site(&mut self, position: [f64; 2], properties: Value) {
        self.sites.push(feature("Point", json!(position), properties));
    }

    pub fn add_street(&mut self, line: &[[f64; 2]], properties: Value) {
        self.streets.push(feature("LineString", json!(line), properties));
    }

    pub fn add_duct(&mut self, line: &[[f64; 2]]) {
        self.ducts.push(feature("LineString", json!(line), json!({})));
    }

    pub fn add_area_to_avoid(&mut self, rings: &[Vec<[f64; 2]>]) {
        self.areas.push(feature("Polygon", json!(rings), json!({})));
    }

    pub fn read(&self, scenario: &Scenario) -> Result<Instance, Error> {
        let layer = |name: &str, features: &[Value]| {
            let text = json!({ "type": "FeatureCollection", "features": features }).to_string();
            (!features.is_empty()).then(|| Source::bytes(format!("{name}.geojson"), text))
        };
        let mut scenario = scenario.clone();
        scenario.sites = layer("sites", &self.sites);
        scenario.streets = layer("streets", &self.streets);
        scenario.ducts = layer("ducts", &self.ducts);
        scenario.avoid = layer("avoid", &self.areas);
        Instance::read(&scenario)
    }
}
