//! The gap in utilisation: how full the fullest link is when all traffic is carried.

use std::panic::AssertUnwindSafe;
use std::sync::Arc;

use rustc_hash::FxHashMap;

use super::rules::tidy;
use super::verdict::Replay;
use crate::anytime::Interrupted;
use crate::lp::{Line, Lp, Method, Simplex, UNBOUNDED};
use crate::model::{Cheapest, Pair, PathList, Paths, Problem, Routing};

/// The programs are scaled to about this largest demand, which makes the solver's fixed tolerances negligible.
const LP_SCALE: f64 = 128.0;
/// A POP group may exceed its own optimum by this share, for rounding.
const SLACK: f64 = 1e-9;

/// The fullest link, and its load over its capacity.
pub(crate) fn fullest(problem: &Problem, loads: &[f64]) -> (usize, f64) {
    fullest_of(loads, |link| problem.topology.links[link].capacity)
}

/// The same for the heuristic's loads, since ECMP may use only a part of a bundle.
pub(crate) fn fullest_under_heuristic(problem: &Problem, loads: &[f64]) -> (usize, f64) {
    fullest_of(loads, |link| problem.usable_capacity(link))
}

fn fullest_of(loads: &[f64], capacity: impl Fn(usize) -> f64) -> (usize, f64) {
    let used = loads.iter().enumerate().filter(|&(_, &load)| load > 0.0);
    let shares = used.map(|(link, load)| (link, load / capacity(link)));
    shares.fold((0, 0.0), |most, share| if share.1 > most.1 { share } else { most })
}

pub(crate) fn optimal_utilisation(
    problem: &Problem,
    demands: &[(Pair, f64)],
    interrupted: Interrupted<'_>,
) -> Option<f64> {
    let mut replay = Replay::default();
    optimal(problem, demands, &mut replay, interrupted)?;
    replay.optimal_utilisation
}

pub(super) fn optimal(
    problem: &Problem,
    demands: &[(Pair, f64)],
    replay: &mut Replay,
    interrupted: Interrupted<'_>,
) -> Option<()> {
    let Balanced { routing, prices, paths } = balance(problem, demands, Routing::default(), None, interrupted)?;
    if problem.allows_any_path() {
        replay.scenario = Some(Arc::new(AssertUnwindSafe(problem.with_paths(Paths::Listed(paths)))));
    }
    replay.optimal_loads = routing.loads(replay.scenario_of(problem));
    replay.optimal_utilisation = Some(fullest(problem, &replay.optimal_loads).1);
    (replay.optimal, replay.prices.optimal, replay.optimal_flow) = (routing, prices, replay.heuristic_flow);
    Some(())
}

/// Adds the heuristic's side to `replay`, which has the routing of a user's own if there is one.
pub(super) fn heuristic(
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
        Balanced { routing: replay.heuristic, prices: replay.prices.pinning, .. } =
            balance(problem, &rest, fixed, None, interrupted)?;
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
            let routing = balance(problem, demands, Routing::default(), Some((split, &optima)), interrupted)?.routing;
            mean.add(&routing, 1.0 / problem.splits() as f64);
            mean_utilisation += utilisation(&routing) / problem.splits() as f64;
        }
        if !replay.is_pinning || mean_utilisation < utilisation(&replay.heuristic) {
            (replay.heuristic, replay.is_pinning, pop) = (mean, false, Some(mean_utilisation));
        }
    }
    replay.heuristic_loads = match &problem.ecmp {
        Some(ecmp) => ecmp.loads(demands),
        None => replay.heuristic.loads(problem),
    };
    replay.heuristic_utilisation = Some(pop.unwrap_or(fullest_under_heuristic(problem, &replay.heuristic_loads).1));
    replay.heuristic_flow = tidy(demands.iter().fold(0.0, |sum, (_, demand)| sum + demand));
    Some(replay)
}

struct Balanced {
    routing: Routing,
    /// By link.
    prices: Vec<f64>,
    /// Where any path is allowed, those that the routing is on: each pair's own, and then the others that it takes.
    paths: PathList,
}

/// Adds all of `demands` to `routing` so that the fullest link is least full.
///
/// POP's groups may have many optimal routings each, and their sum depends on which they take. With a split and each
/// group's own optimum, this finds the best of those sums, so the gap holds however POP breaks its ties.
fn balance(
    problem: &Problem,
    demands: &[(Pair, f64)],
    mut routing: Routing,
    groups: Option<(usize, &[f64])>,
    interrupted: Interrupted<'_>,
) -> Option<Balanced> {
    let (links, fixed) = (&problem.topology.links, routing.loads(problem));
    let largest = demands.iter().map(|&(_, demand)| demand).chain(fixed.iter().copied()).fold(0.0, f64::max);
    if largest == 0.0 {
        return Some(Balanced { routing, prices: vec![0.0; links.len()], paths: PathList::new() });
    }
    let unit = (largest / LP_SCALE).log2().round().exp2();
    let at_most = |most: f64| Line { lower: -UNBOUNDED, upper: most / unit, entries: Vec::new() };
    let mut rows: Vec<Line> = fixed.iter().map(|load| at_most(-load)).collect();
    let (mut columns, mut own_rows, mut group_rows) = (Vec::new(), Vec::new(), FxHashMap::default());
    for &(pair, demand) in demands {
        if interrupted() {
            return None;
        }
        let own_row = rows.len();
        own_rows.push(own_row);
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
    let prices = |lp: &Simplex| -> Vec<f64> { lp.duals()[..links.len()].iter().map(|dual| (-dual).max(0.0)).collect() };
    // Further paths enter for as long as the prices say that one would gain. By demand, each with its column.
    let mut further = vec![Vec::<(Vec<usize>, usize)>::new(); demands.len()];
    while problem.allows_any_path() {
        let (prices, mut columns) = (prices(&lp), Vec::new());
        let mut cheapest = Cheapest::new(problem.topology(), &prices);
        for ((&(pair, _), &row), further) in demands.iter().zip(&own_rows).zip(&mut further) {
            let Some(path) = cheapest.path_below(pair, lp.duals()[row]) else { continue };
            if !problem.paths(pair).contains(&path) && further.iter().all(|known| known.0 != path) {
                let entries = path.iter().chain([&row]).map(|&row| (row, 1.0)).collect();
                further.push((path, lp.columns() + columns.len()));
                columns.push(Line { lower: 0.0, upper: UNBOUNDED, entries });
            }
        }
        if columns.is_empty() {
            break;
        }
        lp.add_columns(&columns, &vec![0.0; columns.len()]);
        if interrupted() || !lp.finish(Method::Primal, interrupted) {
            return None;
        }
    }
    let (mut values, mut paths) = (lp.values(), PathList::new());
    for (&(pair, demand), mut further) in demands.iter().zip(further) {
        further.retain(|&(_, column)| lp.values()[column] > 1e-10);
        let mut own = values.split_off(..problem.paths(pair).len())?.to_vec();
        own.extend(further.iter().map(|&(_, column)| lp.values()[column]));
        // The solver may leave out a demand that is below its tolerance, and all must be carried.
        let sum: f64 = own.iter().filter(|&&flow| flow > 1e-10).sum();
        if sum == 0.0 {
            routing.send(pair, 0, demand);
        }
        for (path, flow) in own.iter().enumerate().filter(|&(_, &flow)| flow > 1e-10) {
            routing.send(pair, path, demand * flow / sum);
        }
        if problem.allows_any_path() {
            let further = further.into_iter().map(|(path, _)| path);
            paths.insert(pair, problem.paths(pair).iter().cloned().chain(further).collect());
        }
    }
    Some(Balanced { routing, prices: prices(&lp), paths })
}
