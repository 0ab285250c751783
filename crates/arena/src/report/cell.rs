//! The summary of one agent under one condition.

use std::collections::{BTreeMap, BTreeSet};
use std::ops::Range;

use indexmap::IndexMap;
use serde::Serialize;

use super::statistics::{mean, mean_interval, median, variance};
use super::yardsticks::Yardsticks;
use crate::record::{Peaks, TrialRecord, Usage};

/// Until there is a valid answer, the primal integral counts this share of the best known score as lost.
const PRIMAL_PENALTY: f64 = 0.1;

/// One agent under one condition. Figures are over the valid trials, and absent if there are too few. In a
/// suite they are over its normalised means on the tasks.
#[derive(Clone, Debug, Default, Serialize)]
#[non_exhaustive]
pub struct Cell {
    /// The contestant.
    pub agent: String,
    /// The condition.
    pub condition: String,
    /// The trials that count, valid or not.
    pub trials: usize,
    /// Those without a score.
    pub invalid: usize,
    /// Further trials that the harness or the service spoilt.
    pub faults: usize,
    /// Further trials that the plan asks for and that have not run.
    pub missing: usize,
    /// The best score.
    pub best: Option<f64>,
    /// The worst score.
    pub worst: Option<f64>,
    /// The mean score.
    pub mean: Option<f64>,
    /// The median score.
    pub median: Option<f64>,
    /// The sample standard deviation.
    pub deviation: Option<f64>,
    /// Student's 95% interval for the mean.
    pub interval: Option<[f64; 2]>,
    /// How far the mean falls short of the best known score, as a share of that.
    pub gap_to_best_known: Option<f64>,
    /// The same for the bound.
    pub gap_to_bound: Option<f64>,
    /// The mean primal integral, over invalid trials too: from 0 at best to 10 for no good answer at any time.
    pub primal_integral: Option<f64>,
    /// The share of all trials' instances on which the reference contestant's best is matched or beaten.
    pub matched: Option<f64>,
    /// Whether that is all of them.
    pub solved: Option<bool>,
    /// The trials that match it on every instance.
    pub solving_trials: Option<usize>,
    /// The trials in which a better valid file was overwritten.
    pub overwritten: usize,
    /// How many answers failed in each way, by instance and kind.
    pub failures: BTreeMap<String, usize>,
    /// How many trials failed in each way.
    pub failure_kinds: BTreeMap<String, usize>,
    /// The trials whose sources are not in the required language.
    pub language_breaches: usize,
    /// The highest of its trials, and of its programs' runs.
    pub(super) peaks: Option<Peaks>,
    pub(super) run_peaks: Option<Peaks>,
    /// In a suite, its normalised mean on each task that counts.
    #[serde(skip)]
    pub(super) task_scores: Vec<f64>,
    pub(super) instances: Vec<InstanceScores>,
    pub(super) mean_wall_seconds: Option<f64>,
    pub(super) mean_cpu_seconds: Option<f64>,
    pub(super) mean_cost_usd: Option<f64>,
    pub(super) input_tokens: Known,
    pub(super) output_tokens: Known,
    pub(super) cost_usd: Known,
    /// Where its trials are among the report's.
    #[serde(skip)]
    pub(super) span: Range<usize>,
}

/// A figure that only some trials may have reported.
#[derive(Clone, Copy, Debug, Default, Serialize)]
pub(super) struct Known {
    /// How many did, for all their rounds.
    pub trials: usize,
    /// Over those.
    pub mean: Option<f64>,
    /// Only if that is all of them.
    pub total: Option<f64>,
}

#[derive(Clone, Debug, Serialize)]
pub(crate) struct InstanceScores {
    pub name: String,
    pub invalid: usize,
    pub best: Option<f64>,
    pub mean: Option<f64>,
}

/// A trial's score on each instance. A trial from a table is one instance without a name.
pub(crate) fn scores_by_instance(trial: &TrialRecord) -> Vec<(&str, Option<f64>)> {
    let named = trial.instances.iter().map(|instance| (instance.name.as_str(), instance.score));
    named.chain(trial.instances.is_empty().then_some(("", trial.score))).collect()
}

impl Cell {
    /// `reference` holds the reference contestant's best on each instance.
    pub(super) fn new(
        (agent, condition): (&str, &str),
        everyone: &[TrialRecord],
        span: Range<usize>,
        planned: usize,
        yardsticks: &Yardsticks,
        reference: Option<&IndexMap<&str, f64>>,
    ) -> Cell {
        let entries = &everyone[span.clone()];
        let trials: Vec<&TrialRecord> = entries.iter().filter(|trial| trial.fault.is_none()).collect();
        let all = |figure: &dyn Fn(&TrialRecord) -> Option<f64>| {
            trials.iter().filter_map(|trial| figure(trial)).collect::<Vec<f64>>()
        };
        let scores = all(&|trial| trial.score);
        let (mut by_instance, mut failures) = (IndexMap::<&str, Vec<Option<f64>>>::new(), BTreeMap::new());
        for instance in trials.iter().flat_map(|trial| &trial.instances) {
            by_instance.entry(&instance.name).or_default().push(instance.score);
            instance
                .failure
                .iter()
                .for_each(|failure| *failures.entry(format!("{}: {}", instance.name, failure.kind)).or_default() += 1);
        }
        let instance = |(name, all): (&str, Vec<Option<f64>>)| {
            let valid: Vec<f64> = all.iter().flatten().copied().collect();
            InstanceScores {
                name: name.into(),
                invalid: all.len() - valid.len(),
                best: yardsticks.best_of(&valid),
                mean: mean(&valid),
            }
        };
        let matches = |trial: &TrialRecord, reference: &IndexMap<&str, f64>| -> Vec<f64> {
            let is_matched = |(name, score): (&str, Option<f64>)| {
                score.is_some_and(|score| reference.get(name).is_none_or(|&best| yardsticks.reaches(score, best)))
            };
            scores_by_instance(trial).into_iter().map(|pair| f64::from(is_matched(pair))).collect()
        };
        let matches: Option<Vec<Vec<f64>>> =
            reference.map(|reference| trials.iter().map(|trial| matches(trial, reference)).collect());
        let matched = matches.as_ref().and_then(|matches| mean(&matches.concat()));
        let mut failure_kinds = BTreeMap::new();
        for trial in &trials {
            let failures = trial.instances.iter().filter_map(|instance| instance.failure.as_ref());
            for kind in failures.map(|failure| &failure.kind).collect::<BTreeSet<_>>() {
                *failure_kinds.entry(kind.clone()).or_default() += 1;
            }
        }
        let is_breach =
            |trial: &TrialRecord| trial.language.as_ref().is_some_and(|check| check.is_breach == Some(true));
        let runs = trials.iter().flat_map(|trial| &trial.instances).filter_map(|instance| instance.run);
        let known = |figure: fn(Usage) -> Option<f64>| {
            let values = all(&|trial| figure(trial.usage).filter(|_| !trial.usage_is_partial));
            let total = (!values.is_empty() && values.len() == trials.len()).then(|| values.iter().sum());
            Known { trials: values.len(), mean: mean(&values), total }
        };
        let cost_usd = known(|usage| usage.cost_usd);
        let mut cell = Cell {
            agent: agent.into(),
            condition: condition.into(),
            trials: trials.len(),
            invalid: trials.len() - scores.len(),
            faults: entries.len() - trials.len(),
            missing: planned.saturating_sub(entries.len()),
            solving_trials: matches.map(|matches| matches.iter().filter(|own| !own.contains(&0.0)).count()),
            failure_kinds,
            language_breaches: trials.iter().filter(|trial| is_breach(trial)).count(),
            peaks: trials.iter().filter_map(|trial| trial.peaks.as_deref().copied()).reduce(Peaks::max),
            run_peaks: runs.map(|run| run.peaks).reduce(Peaks::max),
            primal_integral: mean(&all(&|trial| primal_integral(trial, yardsticks))),
            matched,
            solved: matched.map(|share| share == 1.0),
            overwritten: trials
                .iter()
                .filter(|trial| trial.instances.iter().any(|instance| instance.overwritten.is_some()))
                .count(),
            failures,
            instances: by_instance.into_iter().map(instance).collect(),
            mean_wall_seconds: mean(&all(&|trial| trial.wall_seconds)),
            mean_cpu_seconds: mean(&all(&|trial| trial.cpu_seconds)),
            mean_cost_usd: cost_usd.mean,
            input_tokens: known(|usage| usage.input_tokens.map(|count| count as f64)),
            output_tokens: known(|usage| usage.output_tokens.map(|count| count as f64)),
            cost_usd,
            span,
            ..Cell::default()
        };
        cell.describe(&scores, yardsticks);
        cell
    }

    pub(super) fn describe(&mut self, scores: &[f64], yardsticks: &Yardsticks) {
        let shortfall =
            |mark: Option<f64>| Some(yardsticks.shortfall(mean(scores)?, mark?)).filter(|share| share.is_finite());
        (self.best, self.worst) = (yardsticks.best_of(scores), yardsticks.worst_of(scores));
        (self.mean, self.median) = (mean(scores), median(scores));
        (self.deviation, self.interval) = (variance(scores).map(f64::sqrt), mean_interval(scores));
        (self.gap_to_best_known, self.gap_to_bound) = (shortfall(yardsticks.best_known), shortfall(yardsticks.bound));
    }
}

/// As in the 12th DIMACS challenge: the mean over the time limit of the best score's shortfall, in percent.
pub(crate) fn primal_integral(trial: &TrialRecord, yardsticks: &Yardsticks) -> Option<f64> {
    let (limit, best_known) =
        (trial.time_limit.filter(|_| !trial.is_of_program())?, yardsticks.best_known.filter(|&best| best != 0.0)?);
    let (mut area, mut since, mut shortfall) = (0.0, 0.0, PRIMAL_PENALTY);
    for &(seconds, score) in &trial.progress {
        area += shortfall * (seconds.min(limit) - since);
        (since, shortfall) = (seconds.min(limit), yardsticks.shortfall(score, best_known).min(shortfall));
    }
    Some(100.0 * (area + shortfall * (limit - since)) / limit)
}
