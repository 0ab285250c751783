//! The cells in order of merit, and how sure each step down is.
//!
//! Trials are ranked all together, an invalid one last, and cells by the mean rank of theirs. The order comes from the
//! same data as the tests, so each p-value is multiplied by the number of all pairs of cells (Bonferroni). In a
//! suite, cells go by their mean over the tasks, and the test pairs them task by task.

use serde::Serialize;

use super::statistics::{SIGNIFICANCE, least_rank_sum_p, mean, rank_sum_test, sign_test};
use super::yardsticks::Yardsticks;
use crate::record::TrialRecord;

/// Beyond so many places, the steps are not tested.
const MAX_TESTED: usize = 100;

/// One cell's place in the ranking.
#[derive(Clone, Debug, Serialize)]
#[non_exhaustive]
pub struct Place {
    /// From 1. Cells with the same mean rank share one.
    pub place: usize,
    /// The contestant.
    pub agent: String,
    /// The condition.
    pub condition: String,
    /// The share of its meetings with all other cells' trials that it wins, a tie being half.
    pub wins: f64,
    /// The p-value of the test against the next cell, adjusted for all pairs of cells.
    pub p_value: Option<f64>,
    /// The first place from which on it is surely ahead of every cell, if there is one.
    pub surely_ahead_from: Option<usize>,
    /// Its position in [`Report::cells`](super::Report::cells).
    #[serde(skip)]
    pub(super) cell: usize,
}

/// The fewest trials in each of so many cells, or the fewest tasks, with which a lead can be sure.
pub(super) fn fewest_to_be_sure(cells: usize, are_tasks: bool) -> usize {
    let least_p = |count: usize| if are_tasks { sign_test(count, 0) } else { least_rank_sum_p(count, count) };
    (1..).find(|&count| pairs_of(cells) * least_p(count) < SIGNIFICANCE).expect("the p-value falls to 0")
}

fn pairs_of(cells: usize) -> f64 {
    cells as f64 * cells.saturating_sub(1) as f64 / 2.0
}

/// `cells` holds each cell's trials.
pub(super) fn rank(cells: &[&[TrialRecord]], yardsticks: &Yardsticks) -> Vec<Place> {
    let badness = |cell: usize| -> Vec<f64> {
        cells[cell].iter().filter(|trial| trial.fault.is_none()).map(|trial| yardsticks.badness(trial.score)).collect()
    };
    let mut all: Vec<f64> = (0..cells.len()).flat_map(badness).collect();
    all.sort_by(f64::total_cmp);
    let standing = |cell: usize| {
        let own = badness(cell);
        let beaten = |&value: &f64| {
            all.len() as f64
                - (all.partition_point(|&other| other < value) + all.partition_point(|&other| other <= value)) as f64
                    / 2.0
        };
        let (count, beaten) = (own.len() as f64, own.iter().map(beaten).sum::<f64>());
        let wins = (beaten - count * count / 2.0) / (count * (all.len() as f64 - count));
        // Equal means must not differ by the order of their sums.
        let merit = if yardsticks.are_tasks { (-mean(&own)? * 1e12).round() } else { beaten / count };
        (!own.is_empty()).then(|| (merit, if wins.is_finite() { wins } else { 0.5 }, cell))
    };
    let mut order: Vec<(f64, f64, usize)> = (0..cells.len()).filter_map(standing).collect();
    order.sort_by(|a, b| b.0.total_cmp(&a.0));
    let p_value = |higher: usize, lower: usize| {
        let (ours, theirs) = (badness(order[higher].2), badness(order[lower].2));
        let p_value = if yardsticks.are_tasks {
            let won = |a: &[f64], b: &[f64]| a.iter().zip(b).filter(|(a, b)| a < b).count();
            let (wins, losses) = (won(&ours, &theirs), won(&theirs, &ours));
            // A better mean with fewer wins is no sure lead.
            if wins > losses { sign_test(wins, losses) } else { 1.0 }
        } else {
            rank_sum_test(&ours, &theirs).0
        };
        (pairs_of(order.len()) * p_value).min(1.0)
    };
    let place_of = |index: usize| 1 + order.partition_point(|other| other.0 > order[index].0);
    let place = |(index, &(_, wins, cell)): (usize, &(f64, f64, usize))| {
        let is_tested = order.len() <= MAX_TESTED;
        let surely_behind =
            (index + 1..order.len()).rev().take_while(|&lower| is_tested && p_value(index, lower) < SIGNIFICANCE);
        Place {
            place: place_of(index),
            agent: cells[cell][0].id.agent.clone(),
            condition: cells[cell][0].id.condition.clone(),
            wins,
            p_value: (index + 1 < order.len().min(MAX_TESTED)).then(|| p_value(index, index + 1)),
            surely_ahead_from: surely_behind.last().map(|lower| lower + 1),
            cell,
        }
    };
    order.iter().enumerate().map(place).collect()
}
