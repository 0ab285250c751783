//! Traffic by construction, for a first gap long before any LP on a large network would end.
//!
//! A demand between the ends of each link fills the network with as much flow as it can carry. Demands along long paths
//! then cost a heuristic that serves them first one unit for each link that they take. If the filled links are all those
//! that leave some nodes, no detour avoids them, so this works in any part of a network.

use super::state::{allowed, put, spare_after_pinning};
use crate::anytime::{Interrupted, Rng};
use crate::model::{Demands, Pair, Problem};

/// Each long demand is the best of so many that are drawn. More packs the links better, and takes longer.
const DRAWS: usize = 24;
/// How steeply a link's price rises as it fills.
const CROWDING: f64 = 4.0;
/// The packing ends when so many rounds in a row have placed nothing.
const PATIENCE: usize = 40;
/// The filled links take up to this share of the demands.
const FILLED_SHARE: f64 = 0.4;

#[derive(Clone, Copy)]
pub(crate) struct Recipe {
    /// The most demands.
    pub size: usize,
    /// The demand between a link's ends, as a share of its capacity or of the most that is allowed.
    pub filling: f64,
    /// The amount of each long demand; 0 for none.
    pub long: f64,
}

/// The traffic, and whether it is all that this recipe would give at any size.
pub(crate) fn construct(
    problem: &Problem,
    recipe: Recipe,
    rng: &mut Rng,
    interrupted: Interrupted<'_>,
) -> (Demands, bool) {
    let (topology, links) = (problem.topology(), &problem.topology.links);
    let (size, exits) = (recipe.size.min(problem.max_nonzero()), topology.exits());
    let (mut demands, mut is_filled, mut nodes) = (Demands::new(), vec![false; links.len()], Vec::new());
    let around = topology.nodes_around(links[rng.below(links.len())].source);
    let share = if recipe.long > 0.0 { FILLED_SHARE } else { 1.0 };
    for &node in &around {
        if (demands.len() + exits[node].len()) as f64 > share * size as f64 && !nodes.is_empty() {
            break;
        }
        nodes.push(node);
        for &link in exits[node].iter().filter(|&&link| problem.has(links[link].ends())).take(size) {
            let pair = links[link].ends();
            let least = if problem.can_pin(pair) { problem.least_unpinned() } else { 0.0 };
            let wish = (links[link].capacity.min(problem.range(pair).1) * recipe.filling).max(least);
            put(&mut demands, pair, allowed(problem, pair, wish));
            is_filled[link] = true;
        }
    }
    let (mut left, mut prices, mut misses) = (spare_after_pinning(problem, &demands), vec![1.0; links.len()], 0);
    while recipe.long > 0.0 && demands.len() < size && misses < PATIENCE && !interrupted() {
        let (source, mut best) = (rng.pick(&nodes), None::<(f64, Pair, f64)>);
        for draw in 0..DRAWS {
            let pair = Pair { source, target: rng.pick(if draw % 2 == 0 { &nodes } else { &around }) };
            if !problem.has(pair) {
                continue;
            }
            let (mut harm, mut price, mut room) = (-1.0, 0.0, recipe.long);
            problem.routes.along_first(pair, |link| {
                (harm, price, room) = (harm + f64::from(is_filled[link]), price + prices[link], room.min(left[link]));
            });
            let merit = harm * room / price;
            if merit > best.map_or(problem.flow_tolerance(), |best| best.0)
                && !demands.contains_key(&pair)
                && (problem.can_pin(pair) || problem.custom.is_some())
            {
                best = Some((merit, pair, room.min(problem.range(pair).1)));
            }
        }
        misses = if best.is_some_and(|best| best.2 > 0.0) { 0 } else { misses + 1 };
        if let Some((_, pair, amount)) = best {
            put(&mut demands, pair, amount);
            problem.routes.along_first(pair, |link| {
                left[link] -= amount;
                prices[link] = (CROWDING * (1.0 - left[link] / links[link].capacity)).exp();
            });
        }
    }
    let is_complete = nodes.len() == around.len() && demands.len() < size;
    (demands, is_complete)
}
