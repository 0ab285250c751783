//! The judge: checks the rules, and routes the traffic both ways with the general LP solver.

mod custom;
mod flow;
mod max_flow;
mod rules;
mod utilisation;
mod verdict;

use std::panic::AssertUnwindSafe;
use std::sync::Arc;

use super::model::{Demands, Pair, Problem};
use crate::anytime::Interrupted;
use crate::error::Error;
pub(crate) use custom::ask;
use rules::broken_limits;
pub(crate) use rules::{misfits, tidy};
pub(crate) use utilisation::{fullest, optimal_utilisation};
pub(crate) use verdict::Prices;
pub use verdict::Replay;

/// Judges a traffic matrix. Of a measured series, it may be near any matrix. To judge it after failures, see
/// [`Problem::with_failures`].
///
/// # Errors
/// Only if the LP solver fails.
pub fn replay(problem: &Problem, demands: &Demands) -> Result<Replay, Error> {
    let matrices = if problem.is_scenario || problem.series.len() < 2 { 0 } else { problem.series.len() };
    let near =
        (0..matrices).map(|matrix| problem.scenario(&[], matrix)).find(|near| broken_limits(near, demands).is_empty());
    replay_until(near.as_ref().unwrap_or(problem), demands, &|| false)
        .ok_or_else(|| Error::Internal("the LP solver failed on a replay".into()))
}

/// Gives nothing if it is interrupted or the solver fails.
pub(crate) fn replay_until(problem: &Problem, demands: &Demands, interrupted: Interrupted<'_>) -> Option<Replay> {
    let violations = broken_limits(problem, demands);
    if !violations.is_empty() {
        return Some(Replay::invalid(violations));
    }
    let mut replay = Replay::default();
    if problem.custom.is_some() {
        match ask(problem, demands)? {
            Ok(routing) => replay.heuristic = routing,
            Err(violations) => return Some(Replay::invalid(violations)),
        }
    }
    let list: Vec<(Pair, f64)> = demands.iter().map(|(&pair, &d)| (pair, d)).filter(|&(_, d)| d > 0.0).collect();
    let route = if problem.counts_flow() { flow::route } else { utilisation::route };
    let mut replay = route(problem, &list, replay, interrupted)?;
    replay.failed_links.clone_from(&problem.topology.failed);
    replay.scenario = problem.is_scenario.then(|| Arc::new(AssertUnwindSafe(problem.clone())));
    Some(replay)
}

/// Traffic that the general solver has replayed and found valid.
#[derive(Clone, Debug)]
pub(crate) struct Found {
    pub demands: Demands,
    pub replay: Replay,
}

impl Found {
    pub fn judge(problem: &Problem, demands: Demands, interrupted: Interrupted<'_>) -> Option<Found> {
        replay_until(problem, &demands, interrupted).filter(Replay::is_valid).map(|replay| Found { demands, replay })
    }

    /// Among equal gaps, the one with fewer failures, and then with fewer demands, is the better explanation.
    pub fn beats(&self, other: &Found, problem: &Problem) -> bool {
        let (gain, noise) = (self.replay.gap - other.replay.gap, problem.tolerance() / 100.0);
        let size = |found: &Found| (found.replay.failed_links.len(), found.demands.len());
        gain > noise || gain >= -noise && size(self) < size(other)
    }
}
