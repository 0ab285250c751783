//! The judge: checks the rules, and routes the traffic both ways with the general LP solver.

use super::{Demands, Pair, Problem, Routing};
use crate::Error;
use crate::anytime::Interrupted;
use crate::lp::{Line, Lp, Method, Simplex, UNBOUNDED};

/// The programs are scaled to about this mean capacity, which makes the solver's fixed tolerances negligible.
const LP_SCALE: f64 = 128.0;

/// The verdict on a traffic matrix. If a rule is broken, the figures are 0.
#[derive(Clone, Debug, Default)]
#[non_exhaustive]
pub struct Replay {
    /// Each broken rule, in words.
    pub violations: Vec<String>,
    /// The optimal flow less the heuristic's.
    pub gap: f64,
    /// The most flow that the paths can carry.
    pub optimal_flow: f64,
    /// What the heuristic carries.
    pub heuristic_flow: f64,
    /// What pinning carries, if the heuristic has it.
    pub pinning_flow: Option<f64>,
    /// What POP carries, if the heuristic has it.
    pub pop_flow: Option<f64>,
    /// An optimal routing.
    pub optimal: Routing,
    /// The heuristic's routing; for POP, the mean over its splits.
    pub heuristic: Routing,
    pub(super) prices: Prices,
}

/// The flow that one more unit of each link's capacity would add to each of the heuristic's programs.
#[derive(Clone, Debug, Default)]
pub(super) struct Prices {
    pub pinning: Vec<f64>,
    /// By split, then group, then link.
    pub pop: Vec<Vec<Vec<f64>>>,
}

impl Replay {
    /// Whether no rule is broken.
    pub fn is_valid(&self) -> bool {
        self.violations.is_empty()
    }

    pub(super) fn invalid(violations: Vec<String>) -> Replay {
        Replay { violations, ..Replay::default() }
    }
}

/// Judges a traffic matrix.
///
/// # Errors
/// Only if the LP solver fails.
pub fn replay(problem: &Problem, demands: &Demands) -> Result<Replay, Error> {
    replay_until(problem, demands, &|| false).ok_or_else(|| Error::Internal("the LP solver failed on a replay".into()))
}

/// Gives nothing if it is interrupted or the solver fails.
pub(super) fn replay_until(problem: &Problem, demands: &Demands, interrupted: Interrupted<'_>) -> Option<Replay> {
    let violations = broken_limits(problem, demands);
    if !violations.is_empty() {
        return Some(Replay::invalid(violations));
    }
    let list: Vec<(Pair, f64)> = demands.iter().map(|(&pair, &d)| (pair, d)).filter(|&(_, d)| d > 0.0).collect();
    let capacities = problem.topology.capacities();
    let mut replay = Replay::default();
    if let Some(custom) = &problem.custom {
        let routing = custom.route(problem, demands);
        let violations = match &routing {
            Some(routing) => broken_by(routing, problem, demands),
            None => vec![format!("{} does not allow this traffic", custom.name())],
        };
        if !violations.is_empty() {
            return Some(Replay::invalid(violations));
        }
        replay.heuristic = routing?;
    }
    if problem.uses_pinning() {
        let (pinned, rest): (Vec<_>, Vec<_>) = list.iter().partition(|&&(pair, demand)| problem.pins(pair, demand));
        let mut left = capacities.clone();
        for &(pair, demand) in &pinned {
            replay.heuristic.send(pair, 0, demand);
            problem.routes.along_first(pair, |link| left[link] -= demand);
        }
        let violations = overflows(problem, &left, "pinned demands overflow", 1e-9 * (problem.scale / 1e3).max(1.0));
        if !violations.is_empty() {
            return Some(Replay::invalid(violations));
        }
        let (routing, prices) = max_flow(problem, &rest, &left, interrupted)?;
        replay.heuristic.add(&routing, 1.0);
        (replay.pinning_flow, replay.prices.pinning) = (Some(tidy(replay.heuristic.total())), prices);
    }
    if problem.splits() > 0 {
        let shares: Vec<f64> = capacities.iter().map(|capacity| capacity / problem.settings.groups as f64).collect();
        let mut mean = Routing::default();
        for split in 0..problem.splits() {
            let mut prices_by_group = Vec::new();
            for group in 0..problem.settings.groups {
                let own: Vec<_> =
                    list.iter().copied().filter(|&(pair, _)| problem.group(pair, split) == group).collect();
                let (routing, prices) = max_flow(problem, &own, &shares, interrupted)?;
                mean.add(&routing, 1.0 / problem.splits() as f64);
                prices_by_group.push(prices);
            }
            replay.prices.pop.push(prices_by_group);
        }
        replay.pop_flow = Some(tidy(mean.total()));
        if replay.pop_flow > replay.pinning_flow {
            replay.heuristic = mean;
        }
    }
    replay.optimal = max_flow(problem, &list, &capacities, interrupted)?.0;
    (replay.optimal_flow, replay.heuristic_flow) = (tidy(replay.optimal.total()), tidy(replay.heuristic.total()));
    replay.gap = tidy((replay.optimal_flow - replay.heuristic_flow).max(0.0));
    Some(replay)
}

/// Twelve significant digits, which drops the solver's rounding noise.
pub(super) fn tidy(amount: f64) -> f64 {
    format!("{amount:.11e}").parse().unwrap_or(amount)
}

fn broken_limits(problem: &Problem, demands: &Demands) -> Vec<String> {
    let mut violations = Vec::new();
    let unlisted =
        problem.measured.iter().flat_map(|measured| measured.keys()).filter(|pair| !demands.contains_key(pair));
    for (&pair, &demand) in demands.iter().chain(unlisted.map(|pair| (pair, &0.0))) {
        if pair.source.max(pair.target) >= problem.topology.node_count() {
            violations.push(format!("{pair:?} names a node that the topology does not have"));
            continue;
        }
        let mut broken = |rule: String| violations.push(format!("pair {}: {rule}", problem.pair_name(pair)));
        if !problem.has(pair) {
            broken(if problem.is_challenge() { "it is not in the instance" } else { "it has no path" }.into());
        } else if let Some(challenge) = &problem.challenge {
            if !challenge.levels.contains(&demand) {
                broken(format!("the demand {demand} is not one of the levels {:?}", challenge.levels));
            }
        } else {
            let (least, most) = problem.range(pair);
            if !(demand.is_finite() && (least * (1.0 - 1e-9)..=most * (1.0 + 1e-9)).contains(&demand)) {
                broken(format!("the demand {demand} is outside the allowed range, {least} to {most}"));
            }
        }
    }
    let nonzero = demands.values().filter(|&&demand| demand != 0.0).count();
    if let Some(limit) = problem.settings.max_nonzero.filter(|&limit| nonzero > limit) {
        violations.push(format!("{nonzero} demands are not zero, and the limit is {limit}"));
    }
    violations
}

fn overflows(problem: &Problem, left: &[f64], what: &str, tolerance: f64) -> Vec<String> {
    let over = problem.topology.links.iter().zip(left).filter(|&(_, &left)| left < -tolerance);
    let name = |link: &super::Link| problem.pair_name(Pair { source: link.source, target: link.target });
    over.map(|(link, left)| format!("{what} the link {} by {}", name(link), tidy(-left))).collect()
}

/// A user's heuristic is not trusted to stay within the capacities and the demands.
fn broken_by(routing: &Routing, problem: &Problem, demands: &Demands) -> Vec<String> {
    let left: Vec<f64> =
        problem.topology.links.iter().zip(routing.loads(problem)).map(|(link, load)| link.capacity - load).collect();
    let mut violations = overflows(problem, &left, "the heuristic overflows", problem.tolerance());
    for (&pair, flows) in &routing.flows {
        let within_demand = routing.carried(pair) <= demands.get(&pair).unwrap_or(&0.0) + problem.tolerance();
        if !within_demand || flows.len() > problem.paths(pair).len() || flows.iter().any(|&flow| flow < 0.0) {
            violations.push(format!("the heuristic's flows {flows:?} do not fit the demand and paths of {pair:?}"));
        }
    }
    violations
}

/// The routing that carries most, with the price of each link.
fn max_flow(
    problem: &Problem,
    demands: &[(Pair, f64)],
    capacities: &[f64],
    interrupted: Interrupted<'_>,
) -> Option<(Routing, Vec<f64>)> {
    let mut routing = Routing::default();
    if demands.is_empty() {
        return Some((routing, vec![0.0; capacities.len()]));
    }
    // A power of two loses no digits.
    let unit = (problem.scale / LP_SCALE).log2().round().exp2();
    let limits = capacities.iter().copied().chain(demands.iter().map(|&(_, demand)| demand));
    let rows: Vec<Line> =
        limits.map(|most| Line { lower: -UNBOUNDED, upper: most.max(0.0) / unit, entries: Vec::new() }).collect();
    let (mut columns, mut owners) = (Vec::new(), Vec::new());
    for (row, &(pair, _)) in (capacities.len()..).zip(demands) {
        if interrupted() {
            return None;
        }
        for (index, path) in problem.paths(pair).iter().enumerate() {
            let entries = path.iter().copied().chain([row]).map(|row| (row, 1.0)).collect();
            columns.push(Line { lower: 0.0, upper: UNBOUNDED, entries });
            owners.push((pair, index));
        }
    }
    let mut lp = Simplex::new();
    lp.add_rows(&rows);
    lp.add_columns(&columns, &vec![-1.0; columns.len()]);
    if !lp.finish(Method::Primal, interrupted) {
        return None;
    }
    for (&(pair, path), &flow) in owners.iter().zip(lp.values()).filter(|&(_, &flow)| flow > 1e-10) {
        routing.send(pair, path, flow * unit);
    }
    Some((routing, lp.duals()[..capacities.len()].iter().map(|dual| (-dual).max(0.0)).collect()))
}
