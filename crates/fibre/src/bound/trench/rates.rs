//! The choice of a certificate's rates. Any give a true bound, so estimates will do.

use crate::certificate::{FIBRE_PARTS, VALUE_PARTS, cable_sizes, sheath_price};
use crate::problem::{Cost, MILLS, Mills, Prices, Problem};

/// Typical lengths of a route beside the straight line, and of a trench beside each tower's way to its nearest site.
const DETOUR: f64 = 1.3;
const TRENCH_PER_GAP: f64 = 2.0;
/// How many rates for fibres are compared.
const GRID: u64 = 64;
/// The rate for value is sought within this factor of the first guess. More takes further ascents to narrow down.
const SPREAD: f64 = 40.0;
/// The search ends once it knows that rate to this factor.
const PRECISION: f64 = 1.03;
const GOLDEN_SECTION: f64 = 0.382;

/// A higher rate earns more on the towers' ways to their hubs, and leaves less to count in each dug metre.
pub(super) fn fibre_rate(problem: &Problem, prices: &Prices) -> u64 {
    let sizes = cable_sizes(problem, prices);
    let Some(map) = problem.map().filter(|_| problem.has_streets() && !sizes.is_empty()) else { return 0 };
    let (mut fibres, mut trench) = (0.0, 0.0);
    for tower in problem.towers().filter(|tower| !problem.choices.unreachable.contains(tower)) {
        fibres += 2.0 * DETOUR * problem.demand(tower) as f64 * map.apart(tower, map.nearest_hub(tower));
        trench += TRENCH_PER_GAP * map.neighbours(tower).next().map_or(0.0, |other| map.apart(tower, other));
    }
    let highest = sizes.iter().map(|&(price, demand)| price / demand.max(1) as f64).fold(f64::MAX, f64::min);
    let rates = (0..=GRID).rev().map(|step| (highest * FIBRE_PARTS * step as f64 / GRID as f64) as u64);
    let earnings = |rate: &u64| *rate as f64 / FIBRE_PARTS * fibres + sheath_price(&sizes, *rate) * trench;
    rates
        .filter(|&rate| sheath_price(&sizes, rate) >= 0.0)
        .max_by(|a, b| earnings(a).total_cmp(&earnings(b)))
        .unwrap_or(0)
}

/// A golden-section search for the Lagrange multiplier of a budget, on its logarithm.
pub(super) struct ValueRate {
    budget: f64,
    low: f64,
    high: f64,
    /// The one to try next.
    probe: f64,
    /// With the value that it shows to be left out.
    best: Option<(f64, f64)>,
}

impl ValueRate {
    /// The first guess is that the budget buys half the value, at an even price.
    pub fn new(problem: &Problem, budget: Cost) -> ValueRate {
        let (budget, value) = (budget.max(1) as f64 * MILLS, problem.choices.values.iter().flatten().sum::<Mills>());
        let probe = (2.0 * budget / value.max(1) as f64 * VALUE_PARTS as f64).ln();
        ValueRate { budget, low: probe - SPREAD.ln(), high: probe + SPREAD.ln(), probe, best: None }
    }

    pub fn rate(&self) -> u64 {
        self.probe.exp() as u64
    }

    /// Takes the bound on cost and penalties at that rate, and moves on. Says whether it was the best so far.
    pub fn record(&mut self, mills: Mills) -> bool {
        let tried = (self.probe, (mills as f64 - self.budget) / self.probe.exp());
        let is_best = self.best.is_none_or(|best| tried.1 > best.1);
        let other = if is_best { self.best.replace(tried) } else { Some(tried) };
        let best = self.best.unwrap_or(tried).0;
        match other {
            Some((worse, _)) if worse < best => self.low = worse,
            Some((worse, _)) => self.high = worse,
            None => {}
        }
        let far = if best - self.low > self.high - best { self.low } else { self.high };
        self.probe = best + GOLDEN_SECTION * (far - best);
        is_best
    }

    pub fn is_found(&self) -> bool {
        self.high - self.low < PRECISION.ln()
    }
}
