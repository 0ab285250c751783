//! Flows on paths.

use std::collections::BTreeMap;

use super::demands::Pair;

/// The flow on each path of each pair.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Routing {
    pub(crate) flows: BTreeMap<Pair, Vec<f64>>,
}

impl Routing {
    /// Adds flow to a pair's path, given by its position in [`Problem::paths`](crate::Problem::paths).
    pub fn send(&mut self, pair: Pair, path: usize, flow: f64) {
        let flows = self.flows.entry(pair).or_default();
        flows.resize(flows.len().max(path + 1), 0.0);
        flows[path] += flow;
    }

    /// The flow of all pairs.
    pub fn total(&self) -> f64 {
        self.flows.values().flatten().fold(0.0, |sum, flow| sum + flow)
    }

    /// The flow of one pair.
    pub fn carried(&self, pair: Pair) -> f64 {
        self.flows.get(&pair).into_iter().flatten().fold(0.0, |sum, flow| sum + flow)
    }

    pub(crate) fn add(&mut self, other: &Routing, weight: f64) {
        for (&pair, flows) in &other.flows {
            flows.iter().enumerate().for_each(|(path, flow)| self.send(pair, path, flow * weight));
        }
    }
}
