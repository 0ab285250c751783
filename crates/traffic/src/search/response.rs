//! The best traffic against fixed link prices.
//!
//! By LP duality the heuristic's flow is the least, over link prices, of a sum that is linear in the demands. With the
//! prices held still the gap is therefore linear too, and two LPs over the whole network maximise it: one for the
//! demands that are routed, and one for those that are pinned. Alternating this with a replay, which renews the
//! prices, climbs in long strides.

use std::collections::BTreeMap;

use super::packing::{Item, pack, pack_greedily};
use super::state::{State, allowed, fit_pinned, put, spare_after_pinning};
use crate::anytime::{Interrupted, Rng};
use crate::lp::{Line, Lp, Method, Simplex, UNBOUNDED};
use crate::model::{Demands, Pair, Problem};
use crate::replay::{Found, Prices, tidy};

/// Prices are shaken by up to this share. More escapes further, and lands worse.
const MAX_NOISE: f64 = 0.5;
/// For each link, this many of the nearest pairs may get a routed demand. Far pairs use much capacity for little flow.
const NEAR_PAIRS_PER_LINK: usize = 8;
/// Their paths and their LP would take hundreds of megabytes beyond this many.
const MAX_NEAR_PAIRS: usize = 60_000;

/// Optimal routing is planned on paths that are at most this many links longer than the first.
const MAX_DETOUR: usize = 2;
/// An LP that packs more pinned demands than this anew takes many seconds, so the others stay as they are.
const MAX_REPACKED: usize = 2_000;
const REPACKED_IN_PART: usize = 600;
/// A climb that is still behind the best traffic ends when a round gains less than this share.
const LEAST_GAIN: f64 = 1e-3;

/// The pairs that may get a routed demand, nearest first.
pub(crate) fn near_pairs(problem: &Problem, interrupted: Interrupted<'_>) -> Vec<Pair> {
    let routable =
        |&&pair: &&Pair| problem.range(pair).1 > if problem.can_pin(pair) { problem.threshold() } else { 0.0 };
    let pairs = problem.candidates().iter().take_while(|_| !interrupted()).filter(routable);
    let mut pairs: Vec<(usize, Pair)> = pairs.map(|&pair| (problem.hops(pair), pair)).collect();
    pairs.sort_unstable();
    let count = MAX_NEAR_PAIRS.min(NEAR_PAIRS_PER_LINK * problem.topology.links.len());
    pairs.into_iter().take(count).map(|(_, pair)| pair).collect()
}

/// Shakes the prices of `base`, and then responds and replays for as long as that gains. Returns the best traffic met
/// and the number of rounds. `serial` counts these climbs from 1.
pub(crate) fn climb(
    problem: &Problem,
    base: &Found,
    near: &[Pair],
    serial: usize,
    rng: &mut Rng,
    interrupted: Interrupted<'_>,
) -> (Option<Found>, u64) {
    let mut state = State::of(base);
    let (pull, noise) = if base.replay.gap <= 0.0 || serial == 1 {
        (1.0, 0.0)
    } else {
        (rng.unit().powf(1.5), MAX_NOISE * rng.unit().powi(2))
    };
    shake(&mut state.prices, pull, noise, rng);
    // The first climb is hasty, so that a good result is saved early.
    let is_hasty = serial == 1 || base.replay.gap <= 0.0 && problem.topology.links.len() > MAX_REPACKED / 4;
    let near = if is_hasty { &near[..near.len().min(3 * problem.topology.links.len())] } else { near };
    let (mut best, mut rounds) = (None::<Found>, 1);
    while let Some(found) = respond(problem, &state, near, is_hasty, rng, interrupted)
        .and_then(|demands| Found::judge(problem, demands, interrupted))
        .filter(|found| {
            best.as_ref().is_none_or(|best| found.replay.gap - best.replay.gap > best.replay.gap.abs() * LEAST_GAIN)
        })
    {
        if found.beats(base, problem) {
            return (Some(found), rounds);
        }
        state = State::of(&found);

        (best, rounds) = (Some(found), rounds + 1);
    }
    (best, rounds)
}

/// Moves the prices by the share `pull` towards those of a network that is full, where each link is worth one unit of
/// flow to pinning, and a random half of them to each POP group.
fn shake(prices: &mut Prices, pull: f64, noise: f64, rng: &mut Rng) {
    for price in &mut prices.pinning {
        *price += pull * (1.0 - *price) + noise * (rng.unit() - 0.5) * *price;
    }
    for price in prices.pop.iter_mut().flatten().flatten() {
        *price += pull * (0.5 - *price) + noise * (rng.unit() - 0.5) * *price;
    }
}

fn respond(
    problem: &Problem,
    state: &State,
    near: &[Pair],
    is_hasty: bool,
    rng: &mut Rng,
    interrupted: Interrupted<'_>,
) -> Option<Demands> {
    let measured = problem.measured.iter().flat_map(|measured| measured.keys());
    let mut demands = Demands::new();
    measured.for_each(|&pair| put(&mut demands, pair, allowed(problem, pair, 0.0)));
    let floor = demands.clone();
    let mut worth = BTreeMap::new();
    for (pair, flow, reward) in routed(problem, state, near, rng, interrupted)? {
        let wish = if problem.can_pin(pair) { flow.max(problem.least_unpinned()) } else { flow };
        put(&mut demands, pair, allowed(problem, pair, wish));
        worth.insert(pair, flow * reward);
    }
    if problem.uses_pinning() {
        for (item, amount) in pinned(problem, state, &mut demands, is_hasty, rng, interrupted) {
            let least = demands.get(&item.pair).copied().unwrap_or(0.0);
            put(&mut demands, item.pair, (least + amount).min(problem.threshold()));
            worth.insert(item.pair, amount * item.reward);
        }
    }
    let mut optional: Vec<(Pair, f64)> = worth.into_iter().filter(|(pair, _)| !floor.contains_key(pair)).collect();
    optional.sort_by(|a, b| a.1.total_cmp(&b.1));
    let excess = demands.len().saturating_sub(problem.max_nonzero());
    optional.into_iter().take(excess).for_each(|(pair, _)| put(&mut demands, pair, 0.0));
    fit_pinned(problem, &mut demands);
    Some(demands)
}

/// What to add to the pinned demands, beside those of `state` that this puts back into `demands` unchanged.
fn pinned(
    problem: &Problem,
    state: &State,
    demands: &mut Demands,
    is_hasty: bool,
    rng: &mut Rng,
    interrupted: Interrupted<'_>,
) -> Vec<(Item, f64)> {
    let mut kept: Vec<(Pair, f64)> = state.demands.iter().map(|(&pair, &demand)| (pair, demand)).collect();
    kept.retain(|&(pair, demand)| problem.pins(pair, demand) && !demands.contains_key(&pair));
    if kept.len() > MAX_REPACKED {
        // Those that pass nearest to a random node are packed anew.
        let mut rank = vec![usize::MAX; problem.topology.node_count()];
        let around = problem.topology.nodes_around(rng.below(rank.len()));
        around.into_iter().enumerate().for_each(|(place, node)| rank[node] = place);
        kept.sort_by_cached_key(|&(pair, _)| rank[pair.source].min(rank[pair.target]));
        demands.extend(&mut kept.into_iter().skip(REPACKED_IN_PART));
    }
    let spare = spare_after_pinning(problem, demands);
    let item = |&pair: &Pair| {
        // A pinned unit is carried, but displaces flow on each link of its path.
        let (mut reward, mut fits) = (-1.0, f64::MAX);
        problem
            .routes
            .along_first(pair, |link| (reward, fits) = (reward + state.prices.pinning[link], fits.min(spare[link])));
        let is_worthwhile = reward > 1e-6 && fits > problem.tolerance() && problem.can_pin(pair);
        let most = is_worthwhile
            .then(|| problem.range(pair).1.min(problem.threshold()) - demands.get(&pair).unwrap_or(&0.0))?;
        (most > 0.0).then_some(Item { pair, reward, most })
    };
    let items: Vec<Item> = problem.candidates().iter().take_while(|_| !interrupted()).filter_map(item).collect();
    if is_hasty {
        pack_greedily(problem, items, &spare, interrupted)
    } else {
        pack(problem, &items, &spare, interrupted).amounts
    }
}

/// What a unit of a routed demand adds to the gap if optimal routing carries it: what the heuristic would have to pay
/// for its cheapest path, up to the whole unit.
fn reward(problem: &Problem, prices: &Prices, pair: Pair) -> f64 {
    let cheapest = |prices: &[f64]| {
        problem.paths(pair).iter().map(|path| path.iter().map(|&link| prices[link]).sum()).fold(1.0, f64::min)
    };
    let pop = prices.pop.iter().enumerate().map(|(split, groups)| cheapest(&groups[problem.group(pair, split)]));
    let pop = (problem.splits() > 0).then(|| pop.sum::<f64>() / problem.splits() as f64);
    let pinning = problem.uses_pinning().then(|| cheapest(&prices.pinning));
    pop.zip(pinning).map(|(pop, pinning)| (pop + pinning) / 2.0).or(pop).or(pinning).unwrap_or(1.0)
}

/// The flows that earn most, each with its pair and its reward for a unit.
fn routed(
    problem: &Problem,
    state: &State,
    near: &[Pair],
    rng: &mut Rng,
    interrupted: Interrupted<'_>,
) -> Option<Vec<(Pair, f64, f64)>> {
    let present = state.demands.iter().filter(|&(&pair, &demand)| !problem.pins(pair, demand)).map(|(&pair, _)| pair);
    let mut pairs: Vec<Pair> = near.iter().copied().chain(present).collect();
    pairs.sort_unstable();
    pairs.dedup();
    let limit =
        |most: f64| Line { lower: -UNBOUNDED, upper: (most / problem.scale).min(UNBOUNDED), entries: Vec::new() };
    let mut rows: Vec<Line> = problem.topology.links.iter().map(|link| limit(link.capacity)).collect();
    let short_paths = |pair: Pair| {
        problem.paths(pair).iter().filter(move |path| path.len() <= problem.paths(pair)[0].len() + MAX_DETOUR)
    };
    let (mut columns, mut costs, mut rewards) = (Vec::new(), Vec::new(), Vec::new());
    for &pair in &pairs {
        if interrupted() {
            return None;
        }
        let reward = reward(problem, &state.prices, pair);
        // Among equal rewards, chance decides, and short paths win.
        let jitter = 1e-4 * rng.unit();
        for path in short_paths(pair) {
            let entries = path.iter().copied().chain([rows.len()]).map(|row| (row, 1.0)).collect();
            columns.push(Line { lower: 0.0, upper: UNBOUNDED, entries });
            costs.push(jitter + 1e-4 * path.len() as f64 - reward);
        }
        rows.push(limit(problem.range(pair).1));
        rewards.push(reward);
    }
    let mut lp = Simplex::new();
    lp.add_rows(&rows);
    lp.add_columns(&columns, &costs);
    if !columns.is_empty() && !lp.finish(Method::Dual, interrupted) {
        return None;
    }
    let mut values = lp.values().iter();
    let flows = pairs.into_iter().zip(rewards).map(|(pair, reward)| {
        let flow: f64 = values.by_ref().take(short_paths(pair).count()).sum();
        (pair, tidy(flow * problem.scale), reward)
    });
    Some(flows.filter(|&(_, flow, _)| flow > problem.tolerance()).collect())
}
