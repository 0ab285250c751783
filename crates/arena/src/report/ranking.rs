//! The cells in order of merit, and how sure each step down is.
//!
//! Trials are ranked all together, an invalid one last, and cells by the mean rank of theirs. The order comes from the
//! same data as the tests, so each p-value is multiplied by the number of all pairs of cells (Bonferroni).

use serde::Serialize;

use super::statistics::{SIGNIFICANCE, rank_sum_test};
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
    /// The p-value of the Mann-Whitney test against the next cell, adjusted for all pairs of cells.
    pub p_value: Option<f64>,
    /// The first place from which on it is surely ahead of every cell, if there is one.
    pub surely_ahead_from: Option<usize>,
    /// Its position in [`Report::cells`](super::Report::cells).
    #[serde(skip)]
    pub(super) cell: usize,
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
        (!own.is_empty()).then(|| (beaten / count, if wins.is_finite() { wins } else { 0.5 }, cell))
    };
    let mut order: Vec<(f64, f64, usize)> = (0..cells.len()).filter_map(standing).collect();
    order.sort_by(|a, b| b.0.total_cmp(&a.0));
    let pairs = (order.len() * order.len().saturating_sub(1) / 2) as f64;
    let p_value = |higher: usize, lower: usize| {
        (pairs * rank_sum_test(&badness(order[higher].2), &badness(order[lower].2)).0).min(1.0)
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
