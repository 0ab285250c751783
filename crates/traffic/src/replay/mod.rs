//! The judge: checks the rules, and routes the traffic both ways with the general LP solver.

mod custom;
mod flow;
mod max_flow;
mod rules;
mod shorten;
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
pub(crate) use shorten::shortened;
pub(crate) use utilisation::{fullest, fullest_under_heuristic, optimal_utilisation};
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
    let replay = heuristic_side(problem, demands, interrupted)?;
    if replay.is_valid() { with_reference(problem, demands, replay, interrupted) } else { Some(replay) }
}

fn listed(demands: &Demands) -> Vec<(Pair, f64)> {
    demands.iter().map(|(&pair, &demand)| (pair, demand)).filter(|&(_, demand)| demand > 0.0).collect()
}

/// The first half of a replay: what the heuristic does with traffic that keeps the limits.
pub(crate) fn heuristic_side(problem: &Problem, demands: &Demands, interrupted: Interrupted<'_>) -> Option<Replay> {
    let mut replay = Replay::default();
    if problem.custom.is_some() {
        match ask(problem, demands)? {
            Ok(routing) => replay.heuristic = routing,
            Err(violations) => return Some(Replay::invalid(violations)),
        }
    }
    let route = if problem.counts_flow() { flow::heuristic } else { utilisation::heuristic };
    route(problem, &listed(demands), replay, interrupted)
}

/// The second half: optimal routing or the rival, and the gap.
pub(crate) fn with_reference(
    problem: &Problem,
    demands: &Demands,
    mut replay: Replay,
    interrupted: Interrupted<'_>,
) -> Option<Replay> {
    replay.failed_links.clone_from(&problem.topology.failed);
    replay.scenario = problem.is_scenario.then(|| Arc::new(AssertUnwindSafe(problem.clone())));
    if let Some(rival) = problem.rival() {
        let other = heuristic_side(&rival, demands, interrupted)?;
        if !other.is_valid() {
            return Some(other);
        }
        (replay.optimal, replay.optimal_loads) = (other.heuristic, other.heuristic_loads);
        (replay.optimal_flow, replay.optimal_utilisation) = (other.heuristic_flow, other.heuristic_utilisation);
    } else {
        let route = if problem.counts_flow() { flow::optimal } else { utilisation::optimal };
        route(problem, &listed(demands), &mut replay, interrupted)?;
    }
    replay.gap = match replay.optimal_utilisation.zip(replay.heuristic_utilisation) {
        Some((optimal, heuristic)) => {
            // The solver is good to nine digits here, since a ratio has the error of both its parts.
            let rounded = |ratio: f64| format!("{ratio:.8e}").parse().unwrap_or(ratio);
            replay.optimal_utilisation = Some(rounded(optimal));
            replay.heuristic_utilisation = Some(rounded(heuristic));
            if optimal > 0.0 { rounded(heuristic / optimal) } else { 1.0 }
        }
        // A rival may do worse than the heuristic, but optimal routing only by rounding.
        None if problem.has_rival() => {
            let lead = replay.optimal_flow - replay.heuristic_flow;
            if lead.abs() < problem.tolerance() / 100.0 { 0.0 } else { tidy(lead) }
        }
        None => tidy((replay.optimal_flow - replay.heuristic_flow).max(0.0)),
    };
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
