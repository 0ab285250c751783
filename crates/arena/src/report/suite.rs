//! Several tasks in one ranking: scores are normalised for each task, and every task weighs the same.

use serde::Serialize;

use super::cell::Cell;
use super::statistics::mean;
use super::yardsticks::Yardsticks;
use crate::record::{TrialId, TrialRecord};

/// One task of a suite.
#[derive(Clone, Debug, Serialize)]
#[non_exhaustive]
pub struct TaskScores {
    /// Its name.
    pub name: String,
    /// Whether it is in the totals, which it is if every contestant that has trials has one on it.
    pub counts: bool,
    #[serde(flatten)]
    pub(super) yardsticks: Yardsticks,
    /// Each agent under each condition.
    pub cells: Vec<TaskCell>,
}

/// One agent under one condition, on one task.
#[derive(Clone, Debug, Serialize)]
#[non_exhaustive]
pub struct TaskCell {
    /// Its figures, in the task's own scores.
    #[serde(flatten)]
    pub cell: Cell,
    /// The mean normalised score of its trials, from 0 to 1. An invalid trial has 0.
    pub normalised: Option<f64>,
    /// Its position in [`Report::cells`](super::Report::cells).
    #[serde(skip)]
    pub(super) row: usize,
}

/// Whether the scores are rewards from 0 to 1, whose mean is what a benchmark publishes.
pub(super) fn are_rewards(tasks: &[TaskScores]) -> bool {
    let is_reward =
        |own: &TaskCell| own.cell.best.iter().chain(&own.cell.worst).all(|score| (0.0..=1.0).contains(score));
    tasks.iter().all(|task| !task.yardsticks.lower_is_better && task.cells.iter().all(is_reward))
}

/// A score as a share of the best. Where some are negative, it is its place between the worst and the best.
fn share(score: f64, best: f64, worst: f64, is_lower_better: bool) -> f64 {
    if score == best {
        1.0
    } else if best.min(worst) < 0.0 {
        (score - worst) / (best - worst)
    } else if is_lower_better {
        best / score
    } else {
        score / best
    }
}

/// Fills in the normalised scores, and which tasks count.
pub(super) fn normalise(tasks: &mut [TaskScores], trials: &[TrialRecord], contestants: usize) {
    let are_rewards = are_rewards(tasks);
    for TaskScores { counts, yardsticks, cells, .. } in tasks {
        let ends = cells.iter().flat_map(|own| [own.cell.best, own.cell.worst]).chain([yardsticks.best_known]);
        let ends: Vec<f64> = ends.flatten().collect();
        let (best, worst) = (yardsticks.best_of(&ends).unwrap_or(0.0), yardsticks.worst_of(&ends).unwrap_or(0.0));
        let normalised = |trial: &TrialRecord| match trial.score {
            None => 0.0,
            Some(score) if are_rewards => score,
            Some(score) => share(score, best, worst, yardsticks.lower_is_better),
        };
        for own in cells.iter_mut() {
            let counting = trials[own.cell.span.clone()].iter().filter(|trial| trial.fault.is_none());
            own.normalised = mean(&counting.map(normalised).collect::<Vec<f64>>());
        }
        *counts = contestants > 0 && cells.iter().filter(|own| own.normalised.is_some()).count() == contestants;
    }
}

/// Gives each cell its figures over the tasks. Returns for each what the tests compare: a trial for each task that counts.
pub(super) fn total(tasks: &[TaskScores], cells: &mut [Cell], yardsticks: &Yardsticks) -> Vec<Vec<TrialRecord>> {
    let (mut samples, mut matched) = (vec![Vec::new(); cells.len()], vec![Vec::new(); cells.len()]);
    for (trial, task) in (1..).zip(tasks).filter(|(_, task)| task.counts) {
        for TaskCell { cell, normalised, row } in task.cells.iter().filter(|own| own.normalised.is_some()) {
            let id =
                TrialId { task: String::new(), agent: cell.agent.clone(), condition: cell.condition.clone(), trial };
            samples[*row].push(TrialRecord { id, score: *normalised, ..TrialRecord::default() });
            matched[*row].extend(cell.matched);
        }
    }
    for ((cell, sample), matched) in cells.iter_mut().zip(&samples).zip(matched) {
        cell.task_scores = sample.iter().filter_map(|trial| trial.score).collect();
        cell.describe(&cell.task_scores.clone(), yardsticks);
        cell.interval = cell.interval.map(|ends| ends.map(|end| end.clamp(0.0, 1.0)));
        (cell.matched, cell.solved) = (mean(&matched), mean(&matched).map(|share| share == 1.0));
        cell.instances.clear();
    }
    samples
}
