//! Of equally good routings, the one that a person would expect: the shortest.

use super::utilisation::fullest;
use super::verdict::Replay;
use crate::lp::{Line, Lp, Method, Simplex, UNBOUNDED};
use crate::model::{Demands, Pair, Problem, Routing};

/// Each save pays for this LP, and nobody reads more demands one by one.
const MAX_DEMANDS: usize = 1_000;
/// The program is scaled to this largest load, which makes the solver's fixed tolerances negligible.
const LP_SCALE: f64 = 1024.0;

/// The replay with the same figures, in which the routings that an LP chose take the fewest hops.
pub(crate) fn shortened(problem: &Problem, demands: &Demands, mut replay: Replay) -> Replay {
    if demands.len() > MAX_DEMANDS {
        return replay;
    }
    let problem = &replay.scenario_of(problem).clone();
    if !problem.has_rival()
        && let Some(routing) = shortest(problem, &replay.optimal, |_| false)
    {
        (replay.optimal_loads, replay.optimal) = (routing.loads(problem), routing);
    }
    if replay.is_pinning
        && let Some(routing) = shortest(problem, &replay.heuristic, |pair| problem.pins(pair, demands[&pair]))
    {
        (replay.heuristic_loads, replay.heuristic) = (routing.loads(problem), routing);
    }
    replay
}

/// Carries as much of each pair, and fills no link more than is allowed. Nothing if no flow is on a detour.
fn shortest(problem: &Problem, routing: &Routing, is_pinned: impl Fn(Pair) -> bool) -> Option<Routing> {
    routing.flows.values().find(|flows| flows.len() > 1)?;
    let loads = routing.loads(problem);
    let unit = (loads.iter().copied().fold(0.0, f64::max) / LP_SCALE).log2().round().exp2();
    let fullness = if problem.counts_flow() { 1.0 } else { fullest(problem, &loads).1 };
    let row = |lower: f64, upper: f64| Line { lower: lower / unit, upper: upper / unit, entries: Vec::new() };
    let links = problem.topology.links.iter().zip(&loads);
    let mut rows: Vec<Line> = links.map(|(link, &load)| row(0.0, load.max(fullness * link.capacity))).collect();
    let (mut columns, mut costs, mut owners) = (Vec::new(), Vec::new(), Vec::new());
    for &pair in routing.flows.keys() {
        let paths = problem.paths(pair).iter().take(if is_pinned(pair) { 1 } else { usize::MAX });
        for (index, path) in paths.enumerate() {
            let entries = path.iter().copied().chain([rows.len()]).map(|row| (row, 1.0)).collect();
            columns.push(Line { lower: 0.0, upper: UNBOUNDED, entries });
            costs.push(path.len() as f64);
            owners.push((pair, index));
        }
        rows.push(row(routing.carried(pair), routing.carried(pair)));
    }
    let (mut lp, mut shorter) = (Simplex::new(), Routing::default());
    lp.add_rows(&rows);
    lp.add_columns(&columns, &costs);
    lp.finish(Method::Dual, &|| false).then_some(())?;
    for (&(pair, path), flow) in owners.iter().zip(lp.values()).filter(|&(_, &flow)| flow > 1e-10) {
        shorter.send(pair, path, flow * unit);
    }
    // The solver may leave out a flow that is below its tolerance.
    let is_whole = |&pair: &Pair| (shorter.carried(pair) / routing.carried(pair) - 1.0).abs() < 1e-9;
    routing.flows.keys().all(is_whole).then_some(shorter)
}
