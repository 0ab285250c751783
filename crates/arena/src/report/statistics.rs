//! Intervals, tests and sample sizes. All tests are two-sided.

use statrs::distribution::{Binomial, ContinuousCDF, DiscreteCDF, Normal, StudentsT};

pub(crate) const SIGNIFICANCE: f64 = 0.05;
/// The chance of finding a true difference for which the number of trials is planned.
const POWER: f64 = 0.8;
/// Up to this many trials in all, the rank-sum test counts every arrangement. The work grows with the fourth power.
const MAX_EXACT_RANKS: usize = 100;

pub(crate) fn mean(values: &[f64]) -> Option<f64> {
    (!values.is_empty()).then(|| values.iter().sum::<f64>() / values.len() as f64)
}

pub(crate) fn median(values: &[f64]) -> Option<f64> {
    let mut sorted = values.to_vec();
    sorted.sort_by(f64::total_cmp);
    Some((sorted.get(sorted.len() / 2)? + sorted[(sorted.len() - 1) / 2]) / 2.0)
}

/// The sample variance.
pub(crate) fn variance(values: &[f64]) -> Option<f64> {
    let mean = mean(values).filter(|_| values.len() > 1)?;
    Some(values.iter().map(|value| (value - mean).powi(2)).sum::<f64>() / (values.len() - 1) as f64)
}

fn interval(centre: f64, squared_error: f64, freedom: f64) -> Option<[f64; 2]> {
    if squared_error == 0.0 {
        return Some([centre; 2]);
    }
    let reach = StudentsT::new(0.0, 1.0, freedom).ok()?.inverse_cdf(1.0 - SIGNIFICANCE / 2.0) * squared_error.sqrt();
    Some([centre - reach, centre + reach])
}

/// Student's 95% interval for a mean.
pub(crate) fn mean_interval(values: &[f64]) -> Option<[f64; 2]> {
    interval(mean(values)?, variance(values)? / values.len() as f64, values.len() as f64 - 1.0)
}

/// Welch's 95% interval for the mean of `a` less that of `b`.
pub(crate) fn difference_interval(a: &[f64], b: &[f64]) -> Option<[f64; 2]> {
    let errors = [variance(a)? / a.len() as f64, variance(b)? / b.len() as f64];
    let freedom = (errors[0] + errors[1]).powi(2)
        / (errors[0].powi(2) / (a.len() - 1) as f64 + errors[1].powi(2) / (b.len() - 1) as f64);
    interval(mean(a)? - mean(b)?, errors[0] + errors[1], freedom)
}

/// The exact sign test. Ties say nothing and are left out.
pub(crate) fn sign_test(wins: usize, losses: usize) -> f64 {
    Binomial::new(0.5, (wins + losses) as u64).map_or(1.0, |coin| (2.0 * coin.cdf(wins.min(losses) as u64)).min(1.0))
}

/// The Mann-Whitney test with ties at their mean rank, and whether its p-value is exact.
pub(crate) fn rank_sum_test(a: &[f64], b: &[f64]) -> (f64, bool) {
    let mut all: Vec<(f64, bool)> =
        a.iter().map(|&value| (value, true)).chain(b.iter().map(|&value| (value, false))).collect();
    all.sort_by(|x, y| x.0.total_cmp(&y.0));
    // Doubled ranks are whole numbers.
    let (mut ranks, mut ties) = (Vec::new(), 0.0);
    for tied in all.chunk_by(|x, y| x.0 == y.0) {
        ranks.extend(vec![2 * ranks.len() + tied.len() + 1; tied.len()]);
        ties += (tied.len() as f64).powi(3) - tied.len() as f64;
    }
    let (size, is_a) = (a.len().min(b.len()), a.len() <= b.len());
    let observed: usize = ranks.iter().zip(&all).filter(|(_, value)| value.1 == is_a).map(|(rank, _)| rank).sum();
    if all.len() > MAX_EXACT_RANKS {
        let count = all.len() as f64;
        let variance = (a.len() * b.len()) as f64 / 12.0 * (count + 1.0 - ties / (count * (count - 1.0)));
        let distance = (observed as f64 - size as f64 * (count + 1.0)).abs() / 2.0 - 0.5;
        return (
            if variance > 0.0 { (2.0 * Normal::standard().sf(distance / variance.sqrt())).min(1.0) } else { 1.0 },
            false,
        );
    }
    // The ways to choose so many ranks with each sum.
    let mut ways = vec![vec![0.0f64; ranks.iter().rev().take(size).sum::<usize>() + 1]; size + 1];
    ways[0][0] = 1.0;
    for (seen, &rank) in ranks.iter().enumerate() {
        for chosen in (1..=size.min(seen + 1)).rev() {
            let (fewer, more) = ways.split_at_mut(chosen);
            more[0][rank..]
                .iter_mut()
                .zip(&fewer[chosen - 1])
                .take((chosen - 1) * rank + 1)
                .for_each(|(ways, before)| *ways += before);
        }
    }
    let [lower, upper, whole] =
        [&ways[size][..=observed], &ways[size][observed..], &ways[size][..]].map(|ways| ways.iter().sum::<f64>());
    ((2.0 * lower.min(upper) / whole).min(1.0), true)
}

/// How many trials each side needs for the test to find a difference, if one side truly wins this share of its
/// meetings (Noether, 1987). Below 6 pairs, or 4 trials a side, no outcome is significant.
pub(crate) fn trials_needed(winning_share: f64, is_paired: bool) -> Option<u64> {
    let z = Normal::standard().inverse_cdf(1.0 - SIGNIFICANCE / 2.0) + Normal::standard().inverse_cdf(POWER);
    let (divisor, least) = if is_paired { (4.0, 6) } else { (6.0, 4) };
    let lead = (winning_share - 0.5).abs();
    (lead > 1e-9).then(|| ((z * z / (divisor * lead * lead)).ceil() as u64).max(least))
}

/// The p-value of the rank-sum test when all of one side's trials beat all of the other's.
pub(crate) fn least_rank_sum_p(a: usize, b: usize) -> f64 {
    (2.0 / statrs::function::factorial::binomial((a + b) as u64, a as u64)).min(1.0)
}

/// `p = 0.012`, or `p < 0.001`.
pub(crate) fn p_text(p_value: f64) -> String {
    if p_value < 0.001 { "p < 0.001".into() } else { format!("p = {p_value:.3}") }
}
