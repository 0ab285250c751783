//! Chooses what to branch on, by trying both sides of the likeliest candidates.

use std::collections::BTreeMap;

use super::point::Point;
use crate::anytime::Interrupted;
use crate::certificate::{Count, Row};

/// A side counts as rising by at least this share of the gap, so that the other side still tells in the product.
const LEAST_RISE: f64 = 1e-3;

/// A count, and the most that it is on the lower side.
pub(crate) type Split = (Count, u16);

/// The counts nearest to a half, `most` of each kind, that are at least `margin` from a whole number.
pub(crate) fn candidates(point: &Point, margin: f64, most: [usize; 5]) -> Vec<Split> {
    let mut by_kind: [Vec<(Count, f64)>; 5] = Default::default();
    for (count, amount) in point.fractions(margin) {
        let kind = match count {
            Count::Loops(_) => 0,
            Count::OnLoop(_) => 1,
            Count::OnLoopOf(..) => 2,
            Count::LoopArc(..) => 3,
            Count::ChainArc(..) => 4,
        };
        by_kind[kind].push((count, amount));
    }
    let likeliest = |(mut fractions, most): (Vec<(Count, f64)>, usize)| {
        fractions.sort_by(|a, b| (a.1.fract() - 0.5).abs().total_cmp(&(b.1.fract() - 0.5).abs()));
        fractions.into_iter().take(most).map(|(count, amount)| (count, amount as u16))
    };
    by_kind.into_iter().zip(most).flat_map(likeliest).collect()
}

/// What the trials in a case and those above it have shown: per count, the rise on each side for a whole unit of change.
/// These are the pseudocosts of Bénichou and others (1971).
#[derive(Clone, Default)]
pub(crate) struct Pseudocosts(BTreeMap<Count, [f64; 2]>);

impl Pseudocosts {
    /// The split with the largest product of rises, as far as they are known after trying `trials` new candidates.
    pub fn choose(
        &mut self,
        (point, margin): (&Point, f64),
        candidates: &[Split],
        trials: usize,
        gap: f64,
        mut rise: impl FnMut(Row) -> f64,
    ) -> Option<Split> {
        let changes = |amount: f64| [amount.fract(), 1.0 - amount.fract()];
        let untried = Vec::from_iter(candidates.iter().filter(|(count, _)| !self.0.contains_key(count)).take(trials));
        for &(count, at) in untried {
            let [down, up] = changes(point.counts[&count]);
            self.0.insert(count, [rise(Row::AtMost(count, at)) / down, rise(Row::MoreThan(count, at)) / up]);
        }
        let score = |(count, amount): (Count, f64)| {
            let rises = self.0.get(&count)?.iter().zip(changes(amount)).map(|(rate, change)| rate * change);
            Some((rises.map(|rise| rise.clamp(gap * LEAST_RISE, gap)).product::<f64>(), (count, amount as u16)))
        };
        point.fractions(margin).filter_map(score).max_by(|a, b| a.0.total_cmp(&b.0)).map(|best| best.1)
    }
}

/// The candidate whose sides have the largest product of rises. A rise of `gap` closes a side.
pub(crate) fn choose(
    candidates: &[Split],
    gap: f64,
    interrupted: Interrupted<'_>,
    mut rise: impl FnMut(Row) -> f64,
) -> Option<Split> {
    let mut best = (0.0, *candidates.first()?);
    for &(count, at) in candidates.iter().take_while(|_| !interrupted()) {
        let [lower, upper] =
            [Row::AtMost(count, at), Row::MoreThan(count, at)].map(|side| rise(side).min(gap).max(gap * LEAST_RISE));
        if lower * upper > best.0 {
            best = (lower * upper, (count, at));
        }
    }
    Some(best.1)
}
