//! The least that cable costs: so much for a metre of any cable, and so much for each tower whose fibres it holds.

use crate::problem::{Prices, Problem};

/// The rate for fibres counts in this many parts of the currency.
pub(crate) const FIBRE_PARTS: f64 = 1e6;

/// Each size that a cable could have, as its price and the most demand that a metre of it is charged for. A chain is
/// charged twice, since it stands for both of a tower's ways to a hub.
pub(crate) fn cable_sizes(problem: &Problem, prices: &Prices) -> Vec<(f64, usize)> {
    let has_trunks = problem.hubs().any(|hub| problem.needs_trunk(hub));
    let least = if has_trunks { 0 } else { problem.towers().map(|tower| problem.demand(tower)).min().unwrap_or(1) };
    let longest_chain = if problem.locks.is_empty() { problem.rules.max_chain } else { usize::MAX };
    let total = problem.total_demand();
    let sizes = prices.cables.iter().filter(|size| size.fibres >= prices.fibres_with_spares(least));
    let charged = |most: usize| most.max(2 * most.min(longest_chain));
    sizes.map(|&size| (size.price, charged(prices.capacity(size).min(total)))).collect()
}

/// What is left of the price of a metre of any size, once each unit of its demand has paid the `rate`. It is negative if
/// the rate is too high.
pub(crate) fn sheath_price(sizes: &[(f64, usize)], rate: u64) -> f64 {
    let left = |&(price, demand): &(f64, usize)| price - rate as f64 / FIBRE_PARTS * demand as f64;
    sizes.iter().map(left).reduce(f64::min).unwrap_or(-(rate as f64))
}
