//! The gap in utilisation: how full the fullest link is when all traffic is carried.

use rustc_hash::FxHashMap;

use super::rules::tidy;
use super::verdict::Replay;
use crate::anytime::Interrupted;
use crate::lp::{Line, Lp, Method, Simplex, UNBOUNDED};
use crate::model::{Pair, Problem, Routing};

/// The programs are scaled to about this largest demand, which makes the solver's fixed tolerances negligible.
const LP_SCALE: f64 = 128.0;
/// A POP group may exceed its own optimum by this share, for rounding.
const SLACK: f64 = 1e-9;

/// The fullest link, and its load over its capacity.
pub(crate) fn fullest(problem: &Problem, loads: &[f64]) -> (usize, f64) {
    let used = problem.topology.links.iter().zip(loads).enumerate().filter(|&(_, (_, &load))| load > 0.0);
    let shares = used.map(|(index, (link, load))| (index, load / link.capacity));
    shares.fold((0, 0.0), |most, share| if share.1 > most.1 { share } else { most })
}

pub(crate) fn optimal_utilisation(
    problem: &Problem,
    demands: &[(Pair, f64)],
    interrupted: Interrupted<'_>,
) -> Option<f64> {
    Some(fullest(problem, &balance(problem, demands, Routing::default(), None, interrupted)?.0.loads(problem)).1)
}

/// Completes `replay`, which has the routing of a user's own heuristic if there is one.
pub(super) fn route(
    problem: &Problem,
    demands: &[(Pair, f64)],
    mut replay: Replay,
    interrupted: Interrupted<'_>,
) -> Option<Replay> {
    let utilisation = |routing: &Routing| fullest(problem, &routing.loads(problem)).1;
    let mut pop = None;
    if problem.uses_pinning() {
        let (pinned, rest): (Vec<_>, Vec<_>) = demands.iter().partition(|&&(pair, demand)| problem.pins(pair, demand));
        let mut fixed = Routing::default();
        pinned.into_iter().for_each(|(pair, demand)| fixed.send(pair, 0, demand));
        (replay.heuristic, replay.prices.pinning) = balance(problem, &rest, fixed, None, interrupted)?;
        replay.is_pinning = true;
    }
    if problem.splits() > 0 {
        let (mut mean, mut mean_utilisation) = (Routing::default(), 0.0);
        for split in 0..problem.splits() {
            let own_optimum = |group: usize| {
                let own: Vec<_> =
                    demands.iter().copied().filter(|&(pair, _)| problem.group(pair, split) == group).collect();
                optimal_utilisation(problem, &own, interrupted)
            };
            let optima = (0..problem.settings.groups).map(own_optimum).collect::<Option<Vec<f64>>>()?;
            let (routing, _) = balance(problem, demands, Routing::default(), Some((split, &optima)), interrupted)?;
            mean.add(&routing, 1.0 / problem.splits() as f64);
            mean_utilisation += utilisation(&routing) / problem.splits() as f64;
        }
        if !replay.is_pinning || mean_utilisation < utilisation(&replay.heuristic) {
            (replay.heuristic, replay.is_pinning, pop) = (mean, false, Some(mean_utilisation));
        }
    }
    (replay.optimal, replay.prices.optimal) = balance(problem, demands, Routing::default(), None, interrupted)?;
    replay.heuristic_loads = match &problem.ecmp {
        Some(ecmp) => ecmp.loads(demands),
        None => replay.heuristic.loads(problem),
    };
    let (optimal, heuristic) =
        (utilisation(&replay.optimal), pop.unwrap_or(fullest(problem, &replay.heuristic_loads).1));
    // The solver is good to nine digits here, since a ratio has the error of both its parts.
    let rounded = |ratio: f64| format!("{ratio:.8e}").parse().unwrap_or(ratio);
    (replay.optimal_utilisation, replay.heuristic_utilisation) = (Some(rounded(optimal)), Some(rounded(heuristic)));
    replay.optimal_flow = tidy(demands.iter().fold(0.0, |sum, (_, demand)| sum + demand));
    replay.heuristic_flow = replay.optimal_flow;
    replay.gap = if optimal > 0.0 { rounded(heuristic / optimal) } else { 1.0 };
    Some(replay)
}

/// Adds all of `demands` to `routing` so that the fullest link is least full, and gives the price of each link.
///
/// POP's groups may have many optimal routings each, and their sum depends on which they take. With a split and each
/// group's own optimum, this finds the best of those sums, so the gap holds however POP breaks its ties.
fn balance(
    problem: &Problem,
    demands: &[(Pair, f64)],
    mut routing: Routing,
    groups: Option<(usize, &[f64])>,
    interrupted: Interrupted<'_>,
) -> Option<(Routing, Vec<f64>)> {
    let (links, fixed) = (&problem.topology.links, routing.loads(problem));
    let largest = demands.iter().map(|&(_, demand)| demand).chain(fixed.iter().copied()).fold(0.0, f64::max);
    if largest == 0.0 {
        return Some((routing, vec![0.0; links.len()]));
    }
    let unit = (largest / LP_SCALE).log2().round().exp2();
    let at_most = |most: f64| Line { lower: -UNBOUNDED, upper: most / unit, entries: Vec::new() };
    let mut rows: Vec<Line> = fixed.iter().map(|load| at_most(-load)).collect();
    let (mut columns, mut group_rows) = (Vec::new(), FxHashMap::default());
    for &(pair, demand) in demands {
        if interrupted() {
            return None;
        }
        let own_row = rows.len();
        rows.push(Line { lower: demand / unit, ..at_most(demand) });
        for path in problem.paths(pair) {
            let mut entries: Vec<_> = path.iter().chain([&own_row]).map(|&row| (row, 1.0)).collect();
            if let Some((split, optima)) = groups {
                let group = problem.group(pair, split);
                for &link in path {
                    let row = *group_rows.entry((group, link)).or_insert_with(|| {
                        rows.push(at_most(optima[group] * links[link].capacity * (1.0 + SLACK)));
                        rows.len() - 1
                    });
                    entries.push((row, 1.0));
                }
            }
            columns.push(Line { lower: 0.0, upper: UNBOUNDED, entries });
        }
    }
    let mut costs = vec![0.0; columns.len()];
    let entries = links.iter().enumerate().filter(|(_, link)| link.capacity > 0.0);
    let entries = entries.map(|(row, link)| (row, -link.capacity / problem.scale)).collect();
    columns.push(Line { lower: 0.0, upper: UNBOUNDED, entries });
    costs.push(1.0);
    let mut lp = Simplex::new();
    lp.add_rows(&rows);
    lp.add_columns(&columns, &costs);
    if !lp.finish(Method::Dual, interrupted) {
        return None;
    }
    let mut values = lp.values();
    for &(pair, demand) in demands {
        let own;
        (own, values) = values.split_at(problem.paths(pair).len());
        // The solver may leave out a demand that is below its tolerance, and all must be carried.
        let sum: f64 = own.iter().filter(|&&flow| flow > 1e-10).sum();
        if sum == 0.0 {
            routing.send(pair, 0, demand);
        }
        for (path, flow) in own.iter().enumerate().filter(|&(_, &flow)| flow > 1e-10) {
            routing.send(pair, path, demand * flow / sum);
        }
    }
    Some((routing, lp.duals()[..links.len()].iter().map(|dual| (-dual).max(0.0)).collect()))
}
