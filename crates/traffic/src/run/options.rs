//! What a run is given, and what it reports on the way.

use std::num::NonZeroUsize;
use std::path::PathBuf;

use super::variants::Variant;
use crate::anytime::{Budget, MovedAside};
use crate::model::Amount;

/// How to run [`attack`](super::attack).
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Options {
    /// What the run may spend. An iteration is about one trial change of the demands.
    pub budget: Budget,
    /// The result file; its page goes beside it. Without one, nothing is written.
    pub out: Option<PathBuf>,
    /// Whether to spend the budget on an upper bound too, and stop when that meets the gap.
    pub prove: bool,
    /// Stop once the gap is at least this.
    pub target: Option<f64>,
    /// More pinning thresholds to attack. Each gets as much of the budget as the problem's own.
    pub sweep: Vec<Amount>,
    /// Changes to the heuristic to attack too, each at every threshold of the sweep and with as much of the budget.
    pub variants: Vec<Variant>,
    /// How many upgrades of one link to attack too: those that do most against the worst traffic. Each gets as much of
    /// the budget.
    pub upgrades: usize,
    /// How many times as large an upgraded link is; 2 by default.
    pub upgrade_factor: f64,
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
            out: None,
            prove: false,
            target: None,
            sweep: Vec::new(),
            variants: Vec::new(),
            upgrades: 0,
            upgrade_factor: 2.0,
            seed: 0,
            threads: None,
        }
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
    /// Something went wrong that does not end the run.
    Warning(String),
}

/// Where a run stands.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Progress {
    /// The largest replayed gap.
    pub gap: f64,
    /// The upper bound, once there is one.
    pub upper_bound: Option<f64>,
    /// The share of the budget that is spent, from 0 to 1.
    pub done: f64,
}
