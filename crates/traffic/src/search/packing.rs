//! The best use of link capacity by demands along their first paths, out of all pairs, by column generation.

use crate::anytime::Interrupted;
use crate::lp::{Line, Lp, Method, Simplex, UNBOUNDED};
use crate::model::{Pair, Problem};

/// Columns added in a round, for each link. More takes fewer rounds, each of them slower.
const COLUMNS_PER_LINK: usize = 2;
/// The rounds end when the packing is this close to the bound.
const CLOSE_ENOUGH: f64 = 1e-9;

/// How steeply a link's price rises as the greedy packing fills it.
const CROWDING: f64 = 4.0;

/// A pair that may be packed.
#[derive(Clone, Copy)]
pub(crate) struct Item {
    pub pair: Pair,
    /// What each unit earns.
    pub reward: f64,
    pub most: f64,
}

pub(crate) struct Packing {
    /// The items in use, with their amounts.
    pub amounts: Vec<(Item, f64)>,
    /// No packing earns more. This holds for any link prices, so it does not rest on the solver.
    pub bound: f64,
}

/// The best packing or, if interrupted, the best so far.
pub(crate) fn pack(problem: &Problem, items: &[Item], capacities: &[f64], interrupted: Interrupted<'_>) -> Packing {
    let unit = problem.scale;
    let row = |capacity: &f64| Line { lower: -UNBOUNDED, upper: capacity.max(0.0) / unit, entries: Vec::new() };
    let mut lp = Simplex::new();
    lp.add_rows(&capacities.iter().map(row).collect::<Vec<_>>());
    let (mut chosen, mut is_chosen) = (Vec::<usize>::new(), vec![false; items.len()]);
    let mut prices = vec![0.0; capacities.len()];
    let (mut packing, mut earned) = (Packing { amounts: Vec::new(), bound: f64::INFINITY }, 0.0);
    loop {
        let mut bound: f64 = prices.iter().zip(capacities).map(|(price, capacity)| price * capacity).sum();
        let mut wanted = Vec::new();
        for (index, item) in items.iter().enumerate() {
            let (mut profit, mut hops) = (item.reward, 0.0);
            problem.routes.along_first(item.pair, |link| (profit, hops) = (profit - prices[link], hops + 1.0));
            bound += profit.max(0.0) * item.most;
            if profit > 1e-7 && !is_chosen[index] {
                wanted.push((profit / hops, index));
            }
        }
        packing.bound = packing.bound.min(bound);
        if wanted.is_empty() || earned >= packing.bound * (1.0 - CLOSE_ENOUGH) || interrupted() {
            return packing;
        }
        wanted.sort_unstable_by(|a, b| b.0.total_cmp(&a.0).then(a.1.cmp(&b.1)));
        let fresh = spread(problem, items, wanted.into_iter().map(|(_, index)| index), capacities);
        let column = |&index: &usize| {
            let mut entries = Vec::new();
            problem.routes.along_first(items[index].pair, |link| entries.push((link, 1.0)));
            Line { lower: 0.0, upper: items[index].most / unit, entries }
        };
        let costs: Vec<f64> = fresh.iter().map(|&index| -items[index].reward).collect();
        lp.add_columns(&fresh.iter().map(column).collect::<Vec<_>>(), &costs);
        fresh.iter().for_each(|&index| is_chosen[index] = true);
        chosen.extend(fresh);
        if !lp.finish(Method::Primal, interrupted) {
            return packing;
        }
        earned = -lp.objective() * unit;
        prices = lp.duals().iter().map(|dual| (-dual).max(0.0)).collect();
        let used = chosen.iter().zip(lp.values()).filter(|&(_, &value)| value > 1e-7);
        packing.amounts = used.map(|(&index, value)| (items[index], (value * unit).min(items[index].most))).collect();
    }
}

/// A good packing without an LP. Each pass takes items on distinct links, favouring those on the emptiest.
pub(crate) fn pack_greedily(
    problem: &Problem,
    mut items: Vec<Item>,
    capacities: &[f64],
    interrupted: Interrupted<'_>,
) -> Vec<(Item, f64)> {
    let (mut left, mut packed) = (capacities.to_vec(), Vec::new());
    while !items.is_empty() && !interrupted() {
        let price = |(left, all): (&f64, &f64)| {
            if *left > problem.tolerance() { (CROWDING * (1.0 - left / all)).exp() } else { f64::INFINITY }
        };
        let prices: Vec<f64> = left.iter().zip(capacities).map(price).collect();
        let merit = |item: Item| {
            let mut cost = 0.0;
            problem.routes.along_first(item.pair, |link| cost += prices[link]);
            (item.reward / cost, item)
        };
        let mut ranked: Vec<(f64, Item)> = items.drain(..).map(merit).filter(|&(merit, _)| merit > 0.0).collect();
        ranked.sort_unstable_by(|a, b| b.0.total_cmp(&a.0).then(a.1.pair.cmp(&b.1.pair)));
        let mut is_taken = vec![false; left.len()];
        for (_, item) in ranked {
            let (mut amount, mut is_clear) = (item.most, true);
            problem.routes.along_first(item.pair, |link| {
                (amount, is_clear) = (amount.min(left[link]), is_clear && !is_taken[link])
            });
            if is_clear {
                problem
                    .routes
                    .along_first(item.pair, |link| (left[link], is_taken[link]) = (left[link] - amount, true));
                packed.push((item, amount));
            } else {
                items.push(item);
            }
        }
    }
    packed
}

/// The best items tend to crowd the same links, so those that would overfill a link wait for a later round.
fn spread(
    problem: &Problem,
    items: &[Item],
    best_first: impl Iterator<Item = usize>,
    capacities: &[f64],
) -> Vec<usize> {
    let mut left = capacities.to_vec();
    let fits = |&index: &usize| {
        let mut fits = true;
        problem.routes.along_first(items[index].pair, |link| fits &= left[link] >= 0.0);
        if fits {
            problem.routes.along_first(items[index].pair, |link| left[link] -= items[index].most);
        }
        fits
    };
    best_first.filter(fits).take(COLUMNS_PER_LINK * capacities.len() + 100).collect()
}
