//! The search for the worst utilisation.
//!
//! A step prices some links, learns what a unit of each demand puts on them under the heuristic, and takes the routable
//! traffic that puts most there. For a heuristic that always splits a pair's traffic in the same way, that is the worst
//! case of a link. For the others, steps alternate with random changes.

use rustc_hash::FxHashMap;

use super::routable::{Wanted, most_routable, normalised};
use super::state::{allowed, put};
use crate::anytime::{Interrupted, Rng};
use crate::model::{Demands, Pair, Problem};
use crate::replay::{Found, fullest_under_heuristic};

/// A replay takes about as long as this many steps on a challenge, for each link.
const ITERATIONS_PER_LINK: u64 = 4;
/// A step looks at so many pairs, the nearest first. Far pairs take much capacity for the load that they add.
const MAX_PAIRS: usize = 400;
/// How often the traffic is fitted again to what the heuristic did with it.
const ROUNDS: u64 = 4;
/// The random changes of one job.
const CHANGES: u64 = 12;
/// How often a pair is pinned if its way round pays some of the prices too. More pays them in full, on smaller demands.
const PINNING_SHARE: f64 = 0.8;

/// One job: the best traffic that it met, and its cost in iterations. `serial` counts the jobs from 0.
pub(crate) fn improve(
    problem: &Problem,
    base: &Found,
    serial: usize,
    rng: &mut Rng,
    interrupted: Interrupted<'_>,
) -> (Option<Found>, u64) {
    let links = problem.topology.links.len();
    let (found, replays) = if problem.is_challenge() || serial % 2 == 1 && (serial > 2 * links || serial % 8 == 7) {
        (change(problem, base, rng, interrupted), CHANGES)
    } else {
        (respond(problem, &priced_links(problem, base, serial, rng), rng, interrupted), ROUNDS)
    };
    (found, replays * ITERATIONS_PER_LINK * links as u64)
}

/// Each link in turn. Later also a cut, or the links that hold the best traffic back: a heuristic that routes round a
/// full link suffers only where it cannot.
fn priced_links(problem: &Problem, base: &Found, serial: usize, rng: &mut Rng) -> Vec<f64> {
    let (links, kind) = (&problem.topology.links, rng.below(4));
    let mut prices = vec![0.0; links.len()];
    if serial < 2 * links.len() && serial % 4 < 2 || kind == 0 {
        let link = if serial < 2 * links.len() { serial / 4 * 2 + serial % 4 } else { rng.below(links.len()) };
        prices[link.min(links.len() - 1)] = 1.0;
    } else if kind == 1 && !base.demands.is_empty() {
        prices[fullest_under_heuristic(problem, &base.replay.heuristic_loads).0] = 1.0;
        let highest = base.replay.prices.pinning.iter().copied().fold(1e-300, f64::max);
        prices.iter_mut().zip(&base.replay.prices.pinning).for_each(|(price, dual)| *price = dual / highest);
        prices[rng.below(links.len())] += rng.unit();
    } else {
        let around = problem.topology.nodes_around(rng.below(problem.topology.node_count()));
        let mut is_inside = vec![false; problem.topology.node_count()];
        around[..1 + rng.below(around.len().div_ceil(2))].iter().for_each(|&node| is_inside[node] = true);
        let outwards = rng.chance(0.5);
        for (price, link) in prices.iter_mut().zip(links) {
            *price = f64::from(is_inside[link.source] == outwards && is_inside[link.target] != outwards);
        }
    }
    prices
}

fn respond(problem: &Problem, prices: &[f64], rng: &mut Rng, interrupted: Interrupted<'_>) -> Option<Found> {
    let price = |path: &Vec<usize>| path.iter().map(|&link| prices[link]).sum::<f64>();
    let mut wanted = near(problem, prices, rng);
    if problem.uses_pinning() {
        for wanted in &mut wanted {
            let paths = problem.paths(wanted.pair);
            let (pinned, routed) = (price(&paths[0]), paths.iter().map(price).fold(f64::INFINITY, f64::min));
            let may_pin = problem.pins(wanted.pair, problem.range(wanted.pair).0);
            // A pair with a way round the prices must be pinned to pay them in full.
            if may_pin && pinned > routed && (routed == 0.0 || rng.chance(PINNING_SHARE)) {
                wanted.most = wanted.most.min(problem.threshold());
            } else {
                wanted.reward = routed;
            }
        }
        // Pinned demands alone would leave the optimum below 1, so one other pair fills its paths.
        let filler = rng.pick(problem.candidates());
        if wanted.iter().all(|wanted| wanted.pair != filler) {
            wanted.push(Wanted { pair: filler, reward: 1e-5, most: problem.range(filler).1 });
        }
    }
    let mut best: Option<Found> = None;
    for round in 0..if problem.uses_pinning() { 1 } else { ROUNDS } {
        let demands = match round == 0 && !problem.uses_pinning() && problem.measured.is_none() {
            // An even spread shows how each pair is routed.
            true => wanted.iter().map(|wanted| (wanted.pair, wanted.most.min(problem.scale))).collect(),
            false => most_routable(problem, &wanted, interrupted)?.0,
        };
        let rewards: FxHashMap<Pair, f64> = wanted.iter().map(|wanted| (wanted.pair, wanted.reward)).collect();
        let demands = normalised(problem, demands, |pair, demand| rewards[&pair] * demand, interrupted)?;
        let Some(found) = Found::judge(problem, demands, interrupted) else { break };
        for wanted in &mut wanted {
            if let Some(flows) = found.replay.heuristic.flows.get(&wanted.pair) {
                let paid: f64 =
                    problem.paths(wanted.pair).iter().zip(flows).map(|(path, flow)| flow * price(path)).sum();
                wanted.reward = paid / found.replay.heuristic.carried(wanted.pair).max(1e-300);
            }
        }
        best = best.filter(|best| !found.beats(best, problem)).or(Some(found));
    }
    best
}

/// The pairs with a path over a priced link, each with the price of its first path as a guess at what it pays.
fn near(problem: &Problem, prices: &[f64], rng: &mut Rng) -> Vec<Wanted> {
    let (all, mut wanted) = (problem.candidates(), Vec::new());
    for &pair in all {
        let (mut reward, mut hops) = (0.0, 0.0);
        problem.routes.along_first(pair, |link| (reward, hops) = (reward + prices[link], hops + 1.0));
        let is_priced = || problem.paths(pair).iter().flatten().any(|&link| prices[link] > 0.0);
        if problem.measured.is_some() || reward > 0.0 || all.len() <= MAX_PAIRS && is_priced() {
            wanted.push((hops + 2.0 * rng.unit(), Wanted { pair, reward, most: problem.range(pair).1 }));
        }
    }
    if problem.measured.is_none() {
        wanted.retain(|wanted| wanted.1.most > 0.0);
        wanted.sort_by(|a, b| a.0.total_cmp(&b.0));
        wanted.truncate(MAX_PAIRS);
    }
    wanted.into_iter().map(|(_, wanted)| wanted).collect()
}

/// Drops, adds and resizes demands, and keeps each change that loses nothing.
fn change(problem: &Problem, base: &Found, rng: &mut Rng, interrupted: Interrupted<'_>) -> Option<Found> {
    let mut best = base.clone();
    for _ in (0..CHANGES).take_while(|_| !interrupted()) {
        let mut demands: Demands = best.demands.clone();
        for _ in 0..1 + rng.below(2) {
            let present = demands.iter().nth(rng.below(demands.len())).map(|(&pair, &demand)| (pair, demand));
            let anyone = rng.pick(problem.candidates());
            let (pair, wish) = match (present, rng.below(4)) {
                (Some((pair, _)), 0) => (pair, 0.0),
                (Some((pair, demand)), 1) => (pair, demand * (2.0 * rng.unit() - 1.0).powi(3).exp2()),
                (Some((_, demand)), 2) => (anyone, demand),
                _ => (anyone, problem.scale * rng.unit()),
            };
            let level = problem.challenge.as_ref().map(|challenge| rng.pick(&challenge.levels));
            put(&mut demands, pair, level.unwrap_or_else(|| allowed(problem, pair, wish)));
        }
        let demands = normalised(problem, demands, |_, demand| demand, interrupted);
        let found = demands.and_then(|demands| Found::judge(problem, demands, interrupted));
        best = found.filter(|found| found.beats(&best, problem)).unwrap_or(best);
    }
    Some(best)
}
