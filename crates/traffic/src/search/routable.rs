//! The traffic that earns most of all that optimal routing can carry at a utilisation of 1.
//!
//! If a heuristic's load on a link is linear in the demands, this is the traffic that overfills the link most
//! (Applegate and Cohen, 2003).

use std::ops::Range;

use rustc_hash::FxHashSet;

use super::state::{allowed, put};
use crate::anytime::Interrupted;
use crate::lp::{Line, Lp, Method, Simplex, UNBOUNDED};
use crate::model::{Cheapest, Demands, Pair, Problem, distances};
use crate::replay::{optimal_utilisation, tidy};

/// So many pairs enter the program in a round.
const PAIRS_PER_ROUND: usize = 60;
/// The program is scaled to this mean capacity, which makes the solver's fixed tolerances negligible.
const LP_SCALE: f64 = 128.0;

/// A pair that may get a demand.
#[derive(Clone, Copy)]
pub(crate) struct Wanted {
    pub pair: Pair,
    /// What each unit earns.
    pub reward: f64,
    /// It may be infinite.
    pub most: f64,
}

/// The traffic, and what it earns at a utilisation of 1. Near a measured matrix, `wanted` must have all its pairs.
pub(crate) fn most_routable(
    problem: &Problem,
    wanted: &[Wanted],
    interrupted: Interrupted<'_>,
) -> Option<(Demands, f64)> {
    let (links, unit) = (&problem.topology.links, problem.scale / LP_SCALE);
    let at_most = |most: f64| Line { lower: -UNBOUNDED, upper: (most / unit).min(UNBOUNDED), entries: Vec::new() };
    let mut lp = Simplex::new();
    lp.add_rows(&links.iter().map(|link| at_most(link.capacity)).collect::<Vec<_>>());
    let is_measured = problem.measured.is_some();
    let (mut waiting, mut entered) = (wanted.to_vec(), Vec::<(Wanted, Range<usize>)>::new());
    waiting.sort_by(|a, b| b.reward.total_cmp(&a.reward));
    let mut prices = vec![0.0; links.len()];
    // For each column of a path, its number and its pair's place in `entered`.
    let mut owners = Vec::<(usize, usize)>::new();
    let mut further = FxHashSet::<Vec<usize>>::default();
    let mut stretch_column = None;
    loop {
        let fresh = if is_measured {
            std::mem::take(&mut waiting)
        } else {
            gainers(problem, &mut waiting, &prices, interrupted)?
        };
        let (mut rows, mut stretch) = (Vec::new(), Vec::new());
        // The paths that enter, each with its pair's place in `entered`.
        let mut paths = Vec::<(usize, Vec<usize>)>::new();
        if problem.allows_any_path() {
            let mut cheapest = Cheapest::new(problem.topology(), &prices);
            for (owner, (wanted, own_rows)) in entered.iter().enumerate() {
                let worth = wanted.reward + lp.duals()[own_rows.clone()].iter().sum::<f64>();
                let path = cheapest.path_below(wanted.pair, worth);
                paths.extend(path.filter(|path| further.insert(path.clone())).map(|path| (owner, path)));
            }
        }
        for wanted in fresh {
            let first = lp.rows() + rows.len();
            if is_measured {
                // Charnes and Cooper (1962): with all ranges stretched by one free factor, a ratio becomes linear.
                rows.extend([at_most(0.0), Line { lower: 0.0, ..at_most(f64::INFINITY) }]);
                stretch.extend([(first, -wanted.most / unit), (first + 1, -problem.range(wanted.pair).0 / unit)]);
            } else {
                rows.push(at_most(wanted.most));
            }
            paths.extend(problem.paths(wanted.pair).iter().map(|path| (entered.len(), path.clone())));
            entered.push((wanted, first..lp.rows() + rows.len()));
        }
        if paths.is_empty() {
            break;
        }
        let (mut columns, mut costs) = (Vec::new(), Vec::new());
        for (owner, path) in paths {
            let (wanted, own_rows) = &entered[owner];
            let entries = path.into_iter().chain(own_rows.clone()).map(|row| (row, 1.0)).collect();
            owners.push((lp.columns() + columns.len(), owner));
            columns.push(Line { lower: 0.0, upper: UNBOUNDED, entries });
            costs.push(-wanted.reward);
        }
        if !stretch.is_empty() {
            stretch.retain(|entry| entry.1 != 0.0);
            stretch_column = Some(lp.columns() + columns.len());
            columns.push(Line { lower: 0.0, upper: UNBOUNDED, entries: stretch });
            costs.push(0.0);
        }
        lp.add_rows(&rows);
        lp.add_columns(&columns, &costs);
        if !lp.finish(Method::Primal, interrupted) {
            return None;
        }
        prices = lp.duals()[..links.len()].iter().map(|dual| (-dual).max(0.0)).collect();
    }
    let (mut flows, mut demands, mut earned) = (vec![0.0; entered.len()], Demands::new(), 0.0);
    for (column, owner) in owners {
        flows[owner] += unit * lp.values()[column];
    }
    let stretch = stretch_column.map_or(1.0, |column| lp.values()[column]);
    for ((Wanted { pair, reward, most }, _), flow) in entered.into_iter().zip(flows) {
        earned += reward * flow;
        let demand = if flow > problem.flow_tolerance() / 100.0 && stretch > 0.0 { tidy(flow / stretch) } else { 0.0 };
        put(&mut demands, pair, demand.min(most).max(problem.range(pair).0));
    }
    Some((demands, earned))
}

/// Takes out the first few pairs that have a path which costs less than it earns. Most are ruled out by their distance
/// at these prices, without working out their paths.
fn gainers(
    problem: &Problem,
    waiting: &mut Vec<Wanted>,
    prices: &[f64],
    interrupted: Interrupted<'_>,
) -> Option<Vec<Wanted>> {
    let (links, exits) = (&problem.topology.links, problem.topology.exits());
    let (mut from, mut fresh) = (vec![None; exits.len()], Vec::new());
    let mut is_stopped = false;
    waiting.retain(|wanted| {
        if fresh.len() == PAIRS_PER_ROUND || is_stopped {
            return true;
        }
        let Pair { source, target } = wanted.pair;
        let steps = |node: usize| exits[node].iter().map(|&link| (links[link].target, prices[link]));
        let gains = |price: f64| price < wanted.reward - 1e-9;
        if !gains(from[source].get_or_insert_with(|| distances(exits.len(), source, steps))[target]) {
            return true;
        }
        is_stopped = interrupted();
        let is_taken = problem.allows_any_path()
            || problem.paths(wanted.pair).iter().any(|path| gains(path.iter().map(|&link| prices[link]).sum()));
        if is_taken {
            fresh.push(*wanted);
        }
        !is_taken
    });
    (!is_stopped).then_some(fresh)
}

/// The traffic within the limits, scaled to an optimal utilisation of 1 or as near as they allow. Traffic near a measured
/// matrix keeps its scale. Of too many demands, those with the least `merit` go.
pub(crate) fn normalised(
    problem: &Problem,
    mut demands: Demands,
    merit: impl Fn(Pair, f64) -> f64,
    interrupted: Interrupted<'_>,
) -> Option<Demands> {
    let mut list: Vec<(Pair, f64)> = demands.iter().map(|(&pair, &demand)| (pair, demand)).collect();
    let rank =
        |&(pair, demand): &(Pair, f64)| if problem.range(pair).0 > 0.0 { f64::INFINITY } else { merit(pair, demand) };
    if list.len() > problem.max_nonzero() {
        list.sort_by(|a, b| rank(b).total_cmp(&rank(a)));
        list.drain(problem.max_nonzero()..).for_each(|(pair, _)| put(&mut demands, pair, 0.0));
    }
    if problem.measured.is_some() || problem.is_challenge() || list.is_empty() {
        return Some(demands);
    }
    let headroom = list.iter().map(|&(pair, demand)| problem.range(pair).1 / demand).fold(f64::INFINITY, f64::min);
    let factor = (1.0 / optimal_utilisation(problem, &list, interrupted)?).min(headroom);
    // Rounding must not lift a demand over the threshold.
    let factor = if (factor - 1.0).abs() < 1e-7 { 1.0 } else { factor };
    for (pair, demand) in list {
        put(&mut demands, pair, allowed(problem, pair, tidy(demand * factor)));
    }
    Some(demands)
}
