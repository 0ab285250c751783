//! Traffic with its scenario, to try on another problem of the same network.

use crate::anytime::Interrupted;
use crate::model::{Demands, Pair, Problem};
use crate::replay::Found;
use crate::search::adapted;

#[derive(Clone)]
pub(super) struct Witness {
    pub failed: Vec<Pair>,
    pub matrix: usize,
    pub demands: Demands,
    /// On the problem that it came from.
    pub gap: f64,
    pub threshold: f64,
}

impl Witness {
    pub fn of(problem: &Problem, found: &Found) -> Witness {
        Witness {
            failed: found.replay.failed_links.clone(),
            matrix: found.replay.scenario_of(problem).matrix,
            demands: found.demands.clone(),
            gap: found.replay.gap,
            threshold: problem.threshold(),
        }
    }

    /// The traffic as it is, or fitted to the problem's limits and threshold if that is worse.
    pub fn on(&self, problem: &Problem, interrupted: Interrupted<'_>) -> Option<Found> {
        let scenario = (!problem.has_one_scenario()).then(|| problem.scenario(&self.failed, self.matrix));
        let problem = scenario.as_ref().unwrap_or(problem);
        let plain = Found::judge(problem, self.demands.clone(), interrupted);
        let is_due = plain.is_none() || problem.threshold() != self.threshold;
        let fitted = is_due.then(|| adapted(problem, &self.demands, self.threshold, interrupted)).flatten();
        plain.into_iter().chain(fitted).max_by(|a, b| a.replay.gap.total_cmp(&b.replay.gap))
    }
}
