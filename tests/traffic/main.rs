//! Adversarial traffic, through the library and the command.

mod command;
mod comparisons;
mod formats;
mod inputs;
mod limits;
mod operators;
mod program;
mod real_data;
mod replay;
mod results;
mod search;
#[path = "../support/mod.rs"]
mod support;

use ringwright::traffic::{Demands, Pair, Problem, Settings, Topology};

/// One-way links ab, ac, bd and cd of capacity 10.
fn diamond(change: impl FnOnce(&mut Settings)) -> Problem {
    let links = [("a", "b", 10.0), ("a", "c", 10.0), ("b", "d", 10.0), ("c", "d", 10.0)];
    let mut settings = Settings::default();
    change(&mut settings);
    Problem::new(Topology::from_links("diamond", links).unwrap(), &settings).unwrap()
}

/// Demands between nodes with one-letter ids, as in `("ad", 5.0)`.
fn demands(problem: &Problem, list: &[(&str, f64)]) -> Demands {
    let node = |id: &str| problem.topology().node(id).unwrap();
    list.iter().map(|&(ends, demand)| (Pair { source: node(&ends[..1]), target: node(&ends[1..]) }, demand)).collect()
}
