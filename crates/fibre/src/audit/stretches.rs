//! The new stretch of trench that saves the most downtime for its cost.
//!
//! The candidates are the cheapest ways between neighbouring points of the cables (Mehlhorn, 1988). Each gets a bound on
//! what it could save, and is judged dig by dig in the order of those bounds, until none is left that could win.

use super::cut_tree::LostRun;
use super::losses::Losses;
use super::survey::Survey;
use crate::problem::{MILLS, Prices};
use crate::streets::{Class, Duct, Exit, Weight};

/// A straight link counts so many times its cost while ways are sought, so that they keep to the streets.
const OFF_STREET: f64 = 3.0;
/// So many candidates are judged for one stretch, once any has been found. More seldom find a better one.
const MOST_JUDGED: usize = 300;
/// A stretch must take this many metres, summed over the towers, out of harm's way.
const LEAST_SAVING: f64 = 1.0;
/// What is free is ranked as if it cost this much.
const LEAST_COST: f64 = 0.001;

pub(super) struct Stretch {
    /// The node at which it leaves the cables, and its ducts in order from there.
    pub start: u32,
    pub ducts: Vec<u32>,
    pub cost: f64,
}

/// How a node is reached from the nearest cable.
#[derive(Clone, Copy)]
struct Approach {
    origin: u32,
    cost: f64,
    by: Option<u32>,
}

/// The cheapest way from the cables through one duct and back to them.
struct Candidate {
    duct: u32,
    /// The ranks of the nodes at its ends, ascending.
    ranks: [u32; 2],
    cost: f64,
}

/// The trench, and the cheapest cable in it.
fn cost_of(prices: &Prices, duct: &Duct) -> f64 {
    prices.trench_cost(duct) as f64 / MILLS + duct.metres * prices.cable_for(1).map_or(0.0, |size| size.price)
}

fn approaches(survey: &Survey<'_>, losses: &Losses, costs: &[f64]) -> Vec<Option<Approach>> {
    let (graph, existing) = (&survey.network.graph, survey.network.existing);
    // Weights have room for the same routes in any currency.
    let metres: f64 = graph.all[existing..].iter().map(|duct| duct.metres).sum();
    let unit = (costs[existing..].iter().sum::<f64>() / metres).max(f64::MIN_POSITIVE);
    let weigh = |exit: &Exit| {
        let (duct, cost) = (&graph.all[exit.duct as usize], costs[exit.duct as usize] / unit);
        if (exit.duct as usize) < existing {
            return Weight::NONE;
        }
        Weight::new(if duct.class == Class::Drop { OFF_STREET * cost.max(duct.metres) } else { cost }, duct.metres)
    };
    let mut found: Vec<Option<Approach>> = vec![None; graph.node_count()];
    let on_cables = (0..graph.node_count() as u32).filter(|&node| losses.tree.rank(node).is_some());
    graph.explore(
        on_cables,
        weigh,
        |node, reach| {
            found[node as usize] = match reach.arrival(node) {
                None => Some(Approach { origin: node, cost: 0.0, by: None }),
                Some(duct) => found[other_end(&graph.all[duct as usize], node) as usize].map(|last| Approach {
                    cost: last.cost + costs[duct as usize],
                    by: Some(duct),
                    ..last
                }),
            };
            true
        },
        |_| (),
    );
    found
}

pub(super) fn other_end(duct: &Duct, node: u32) -> u32 {
    duct.ends[0] ^ duct.ends[1] ^ node
}

/// For each pair of ascending ranks, the weight of the lost runs that hold both, by a sweep with a Fenwick tree.
fn weights_over(losses: &Losses, pairs: &[[u32; 2]]) -> Vec<f64> {
    let mut runs: Vec<(&LostRun, f64)> = Vec::new();
    for loss in &losses.all {
        runs.extend(losses.runs(loss).iter().map(|run| (run, loss.metres * f64::from(run.towers))));
    }
    runs.sort_unstable_by_key(|(run, _)| run.ranks.start);
    let mut order: Vec<usize> = (0..pairs.len()).collect();
    order.sort_unstable_by_key(|&pair| pairs[pair][0]);
    let (mut by_end, mut weights) = (vec![0.0; losses.tree.rank_count() + 1], vec![0.0; pairs.len()]);
    let mut runs = runs.into_iter().peekable();
    for pair in order {
        let [low, high] = pairs[pair];
        while let Some((run, weight)) = runs.next_if(|(run, _)| run.ranks.start <= low) {
            let mut end = run.ranks.end as usize;
            while end > 0 {
                by_end[end] += weight;
                end &= end - 1;
            }
        }
        let mut end = high as usize + 1;
        while end < by_end.len() {
            weights[pair] += by_end[end];
            end += 1 << end.trailing_zeros();
        }
    }
    weights
}

/// How many of the lost towers a whole cable between two nodes serves again.
fn served_again(runs: &[LostRun], ranks: [u32; 2]) -> u32 {
    match ranks.map(|rank| runs.iter().find(|run| run.ranks.contains(&rank))) {
        [Some(run), None] | [None, Some(run)] => run.towers,
        _ => 0,
    }
}

/// By how much the ducts between two nodes lower [`Losses::tower_metres`]. None if a dig on or near them would lose
/// more than the `worst` does now.
fn saving(survey: &Survey<'_>, losses: &Losses, ducts: &[u32], ranks: [u32; 2], worst: usize) -> Option<f64> {
    let (near, mut saved, mut runs) = (survey.within_reach(ducts), 0.0, Vec::new());
    for loss in &losses.all {
        let is_surveyed_again = near.binary_search(&loss.duct).is_ok();
        let towers = if is_surveyed_again { loss.towers } else { served_again(losses.runs(loss), ranks) };
        saved += loss.metres * f64::from(towers);
    }
    for strike in near.iter().flat_map(|&duct| survey.strikes_on(duct, ducts)) {
        runs.clear();
        let mut towers = losses.tree.cut(&strike.broken, &mut runs);
        if strike.broken.iter().all(|&duct| survey.network.is_laid[duct as usize]) {
            towers -= served_again(&runs, ranks);
        }
        if towers as usize > worst {
            return None;
        }
        saved -= strike.metres * f64::from(towers);
    }
    Some(saved)
}

/// None if no stretch saves anything.
pub(super) fn best_stretch(survey: &Survey<'_>, losses: &Losses, prices: &Prices) -> Option<Stretch> {
    let (network, graph) = (&survey.network, &survey.network.graph);
    let costs: Vec<f64> = graph.all.iter().map(|duct| cost_of(prices, duct)).collect();
    let approaches = approaches(survey, losses, &costs);
    let mut candidates = Vec::new();
    for duct in (network.existing..graph.all.len()).filter(|&duct| !network.is_laid[duct]) {
        if let [Some(one), Some(other)] = graph.all[duct].ends.map(|end| approaches[end as usize])
            && one.origin != other.origin
        {
            let mut ranks = [one, other].map(|end| losses.tree.rank(end.origin).expect("it is on a cable"));
            ranks.sort_unstable();
            candidates.push(Candidate { duct: duct as u32, ranks, cost: one.cost + costs[duct] + other.cost });
        }
    }
    // A stretch can only help against a dig that loses one of its ends and not the other.
    let pairs = candidates.iter().flat_map(|&Candidate { ranks: [low, high], .. }| [[low; 2], [high; 2], [low, high]]);
    let weights = weights_over(losses, &pairs.collect::<Vec<_>>());
    let bounds = weights.chunks(3).map(|weights| weights[0] + weights[1] - 2.0 * weights[2]);
    let promising = bounds.zip(candidates).filter(|(bound, _)| *bound >= LEAST_SAVING);
    let mut promising: Vec<(f64, Candidate)> =
        promising.map(|(bound, candidate)| (bound / candidate.cost.max(LEAST_COST), candidate)).collect();
    promising.sort_by(|a, b| b.0.total_cmp(&a.0));

    let way_back = |mut node: u32| {
        let mut ducts = Vec::new();
        while let Some(duct) = approaches[node as usize].and_then(|approach| approach.by) {
            ducts.push(duct);
            node = other_end(&graph.all[duct as usize], node);
        }
        (node, ducts)
    };
    let (worst, mut best) = (losses.worst_dig(), None::<(f64, Stretch)>);
    for (judged, (bound, Candidate { duct, ranks, cost })) in promising.into_iter().enumerate() {
        if best.as_ref().is_some_and(|(worth, _)| bound <= *worth || judged >= MOST_JUDGED) {
            break;
        }
        let [(start, mut ducts), (_, onward)] = graph.all[duct as usize].ends.map(way_back);
        ducts.reverse();
        ducts.push(duct);
        ducts.extend(onward);
        let Some(saved) = saving(survey, losses, &ducts, ranks, worst) else { continue };
        let worth = saved / cost.max(LEAST_COST);
        if saved >= LEAST_SAVING && best.as_ref().is_none_or(|(best, _)| worth > *best) {
            best = Some((worth, Stretch { start, ducts, cost }));
        }
    }
    best.map(|(_, stretch)| stretch)
}
