//! What a run has found.

use std::path::PathBuf;

use serde::{Deserialize, Serialize};

use super::causes::{Cause, explain};
use super::model::{Demands, Pair, Problem};
use super::overflow::Overflow;
use super::replay::{Found, Replay, shortened, tidy};

/// The worst gap found at one threshold, for the problem's own heuristic or a variant of it.
#[derive(Clone, Debug, Serialize, Deserialize)]
#[non_exhaustive]
pub struct SweepPoint {
    /// In the unit of the capacities.
    pub threshold: f64,
    /// The same as a percentage of the mean link capacity, if it was asked for as one.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub percent: Option<f64>,
    /// The [`Variant`](super::Variant), as text.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub variant: Option<String>,
    /// The replayed gap.
    pub gap: f64,
    /// As in [`Outcome::upper_bound`].
    pub upper_bound: Option<f64>,
}

impl SweepPoint {
    /// Whether the heuristic of this point of `problem` has any use for its threshold.
    pub fn uses_threshold(&self, problem: &Problem) -> bool {
        let heuristic = self.variant.as_deref().and_then(|variant| variant.strip_prefix("heuristic="));
        heuristic.map_or(problem.uses_pinning(), |heuristic| heuristic != "pop")
    }
}

/// The worst gap found with one two-way link down, and perhaps others too.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct FailureGap {
    /// The link's ends.
    pub link: Pair,
    /// The replayed gap.
    pub gap: f64,
}

/// The worst gap found once one two-way link has more capacity.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Upgrade {
    /// The link's ends.
    pub link: Pair,
    /// How many times as large it is.
    pub factor: f64,
    /// The replayed gap, from an attack of its own.
    pub gap: f64,
    /// Whether no traffic is worse.
    pub proven: bool,
}

/// The fullest link that the heuristic was seen to have near measured traffic. The worst ratio may be at a quiet hour.
#[derive(Clone, Debug, Serialize)]
#[non_exhaustive]
pub struct WorstLoad {
    /// The name of the matrix.
    pub near: String,
    /// The link's load over its capacity.
    pub utilisation: f64,
}

/// One measured matrix as it is, with no link down.
#[derive(Clone, Debug, Serialize)]
#[non_exhaustive]
pub struct Measurement {
    /// Its time, or the name of its file.
    pub name: String,
    /// Its gap, unless there is a `note`.
    pub gap: Option<f64>,
    /// The sum of its demands.
    pub traffic: f64,
    /// The heuristic's, if that is what counts.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub utilisation: Option<f64>,
    /// Why it has no gap.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub note: Option<String>,
}

/// The worst traffic found.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Outcome {
    /// The demands that matter: this run's, or worse ones that were in the result file.
    pub demands: Demands,
    /// Their gap and routings, and the links that failed, from the general LP solver.
    pub replay: Replay,
    /// No allowed traffic has a larger gap, to within [`Problem::tolerance`].
    pub upper_bound: Option<f64>,
    /// Whether the bound meets the gap.
    pub proven: bool,
    /// For POP, the gap on as many other splits, drawn at random. The shortfall is what was fitted to the first ones.
    pub fresh_splits_gap: Option<f64>,
    /// The gap at each threshold of a sweep, the problem's own included, ascending.
    pub sweep: Vec<SweepPoint>,
    /// The same for each variant of the heuristic.
    pub variants: Vec<SweepPoint>,
    /// The gap on each measured matrix.
    pub series: Vec<Measurement>,
    /// The name of the measured matrix that the demands are near.
    pub near: Option<String>,
    /// For utilisation near measured traffic.
    pub worst_load: Option<WorstLoad>,
    /// For each link whose failure was tried, the largest gap first.
    pub by_failure: Vec<FailureGap>,
    /// The upgrades that were attacked, the smallest gap first.
    pub upgrades: Vec<Upgrade>,
    /// Traffic that pinning cannot route at all, if the limits allow any.
    pub overflow: Option<Overflow>,
    /// Where the result is saved.
    pub result_path: Option<PathBuf>,
    /// Where its page is saved.
    pub page_path: Option<PathBuf>,
    pub(crate) history: History,
}

impl Outcome {
    pub(crate) fn new(problem: &Problem, found: &Found, bound: Option<f64>) -> Outcome {
        let mut outcome = Outcome {
            demands: found.demands.clone(),
            replay: shortened(problem, &found.demands, found.replay.clone()),
            upper_bound: None,
            proven: false,
            fresh_splits_gap: None,
            sweep: Vec::new(),
            variants: Vec::new(),
            series: Vec::new(),
            near: problem.series.get(found.replay.scenario_of(problem).matrix).map(|matrix| matrix.name.clone()),
            worst_load: None,
            by_failure: Vec::new(),
            upgrades: Vec::new(),
            overflow: None,
            result_path: None,
            page_path: None,
            history: History::default(),
        };
        outcome.tighten(problem, bound);
        outcome
    }

    /// Takes a bound, unless it is weaker than the present one or the traffic refutes it.
    pub(crate) fn tighten(&mut self, problem: &Problem, bound: Option<f64>) {
        let gap = self.replay.gap;
        let Some(bound) = bound.filter(|&bound| bound >= gap - problem.tolerance()) else { return };
        let bound = self.upper_bound.map_or(bound, |present| present.min(bound));
        self.proven = bound <= gap + problem.tolerance();
        self.upper_bound = Some(if self.proven { gap } else { tidy(bound) });
    }

    /// The sum of the demands.
    pub fn offered(&self) -> f64 {
        tidy(self.demands.values().fold(0.0, |sum, demand| sum + demand))
    }

    /// The flow on each link under the optimal routing.
    pub fn optimal_loads(&self, _problem: &Problem) -> Vec<f64> {
        self.replay.optimal_loads.clone()
    }

    /// The demands in groups that lose flow apart from each other, the largest loss first.
    pub fn causes(&self, problem: &Problem) -> Vec<Cause> {
        explain(problem, &self.demands, &self.replay).causes
    }
}

/// How a run went. Moments are seconds, or iterations where the run must be repeatable to the byte.
#[derive(Clone, Debug, Default)]
pub(crate) struct History {
    pub in_iterations: bool,
    /// Whether the search scored any traffic.
    pub has_tried: bool,
    pub end: f64,
    pub gaps: Vec<(f64, f64)>,
    pub bounds: Vec<(f64, f64)>,
}
