//! What the judge says of a traffic matrix.

use std::panic::AssertUnwindSafe;
use std::sync::Arc;

use crate::model::{Pair, Problem, Routing};

/// The verdict on a traffic matrix. If the traffic breaks a rule, the figures are 0.
#[derive(Clone, Debug, Default)]
#[non_exhaustive]
pub struct Replay {
    /// Each broken rule, in words.
    pub violations: Vec<String>,
    /// What a result file claims that could be neither confirmed nor refuted, each as its key and the reason.
    pub unchecked: Vec<String>,
    /// The optimal flow less the heuristic's; or the heuristic's utilisation over the optimal one.
    pub gap: f64,
    /// The most flow that the paths can carry; for utilisation, all of it.
    pub optimal_flow: f64,
    /// What the heuristic carries.
    pub heuristic_flow: f64,
    /// What pinning carries, if the heuristic has it and flow is what counts.
    pub pinning_flow: Option<f64>,
    /// What POP carries, likewise.
    pub pop_flow: Option<f64>,
    /// The least load over capacity that the fullest link can have, if that is what counts.
    pub optimal_utilisation: Option<f64>,
    /// The same under the heuristic; for POP, the mean over its splits.
    pub heuristic_utilisation: Option<f64>,
    /// An optimal routing, on the paths of [`Replay::paths`]. Against a second heuristic, this and all else that is
    /// called optimal are that one's.
    pub optimal: Routing,
    /// The flow on each link under it.
    pub optimal_loads: Vec<f64>,
    /// The heuristic's routing; for POP, the mean over its splits. ECMP keeps to no list of paths, so for it this is
    /// empty.
    pub heuristic: Routing,
    /// The flow on each link under the heuristic.
    pub heuristic_loads: Vec<f64>,
    /// The two-way links that are down.
    pub failed_links: Vec<Pair>,
    /// Whether the heuristic's routing is pinning's.
    pub(crate) is_pinning: bool,
    pub(crate) prices: Prices,
    /// The problem that was replayed, if failures, a matrix or paths had to be chosen. A replay is unwind safe, which a user's
    /// heuristic need not be; it is never called through this.
    pub(crate) scenario: Option<Arc<AssertUnwindSafe<Problem>>>,
}

/// What one more unit of each link's capacity would add to the flow of each program, or take off its utilisation.
#[derive(Clone, Debug, Default)]
pub(crate) struct Prices {
    pub optimal: Vec<f64>,
    pub pinning: Vec<f64>,
    /// By split, then group, then link.
    pub pop: Vec<Vec<Vec<f64>>>,
}

impl Replay {
    /// Whether no rule is broken.
    pub fn is_valid(&self) -> bool {
        self.violations.is_empty()
    }

    pub(crate) fn invalid(violations: Vec<String>) -> Replay {
        Replay { violations, ..Replay::default() }
    }

    /// The paths that a pair's flows are on, in a replay of `problem`. They differ from [`Problem::paths`] after a
    /// failure, and where optimal routing may take any path.
    pub fn paths<'a>(&'a self, problem: &'a Problem, pair: Pair) -> &'a [Vec<usize>] {
        self.scenario_of(problem).paths(pair)
    }

    /// The scenario of `problem` whose paths the routings are on.
    pub(crate) fn scenario_of<'a>(&'a self, problem: &'a Problem) -> &'a Problem {
        self.scenario.as_deref().map_or(problem, |scenario| &scenario.0)
    }
}
