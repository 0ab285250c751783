//! What a run is given, and what it reports on the way.

use std::num::NonZeroUsize;
use std::path::PathBuf;

use crate::anytime::{Budget, MovedAside};
use crate::model::{Cost, Design, Routes};

/// How to run [`design`](super::design) and [`prove`](super::prove).
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Options {
    /// What all the instances together may spend. An iteration is one move of the local search.
    pub budget: Budget,
    /// Designs to continue from and recombine. Each goes to the instances for which it is valid.
    pub starts: Vec<Design>,
    /// More of them, which under the build objective may have routes, and may miss towers.
    pub routed_starts: Vec<Start>,
    /// The folder for `NAME.txt`, `NAME.html` and a map's routed files. Without one, nothing is written.
    pub out: Option<PathBuf>,
    /// Stop once the total cost is at most this.
    pub target: Option<Cost>,
    /// Stop work on an instance once its [`gap`](crate::gap) is proven to be at most this, as in 0.01.
    pub gap: Option<f64>,
    /// Route the two sides of each loop apart, wherever the streets allow.
    pub diverse: bool,
    /// The seed of all random choices.
    pub seed: u64,
    /// How many threads search; by default, as many as the process has cores.
    pub threads: Option<NonZeroUsize>,
}

impl Options {
    /// Options that search for the whole budget and write nothing.
    pub fn new(budget: Budget) -> Options {
        Options {
            budget,
            starts: Vec::new(),
            routed_starts: Vec::new(),
            out: None,
            target: None,
            gap: None,
            diverse: false,
            seed: 0,
            threads: None,
        }
    }
}

/// A design to continue from, with the routes of its cables if it has any.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Start {
    /// Its loops and chains.
    pub design: Design,
    /// As an [`Outcome`](super::Outcome) or a [`Verdict`](crate::Verdict) has them.
    pub routes: Option<Routes>,
}

impl Start {
    /// A start from a design and its routes.
    pub fn new(design: Design, routes: Option<Routes>) -> Start {
        Start { design, routes }
    }
}

/// News from a run.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub enum Event {
    /// A file was in the way of a result.
    MovedAside(MovedAside),
    /// Sent about twenty times a second.
    Progress(Progress),
}

/// Where a run stands.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Progress {
    /// The total cost of the best designs.
    pub cost: Cost,
    /// The total of the checked lower bounds, once every instance has one.
    pub lower_bound: Option<Cost>,
    /// The share of the budget that is spent, from 0 to 1.
    pub done: f64,
}
