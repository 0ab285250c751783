//! The rules that traffic and routings must keep.

use crate::model::{Demands, Problem, Routing};

/// Twelve significant digits, which drops the solver's rounding noise.
pub(crate) fn tidy(amount: f64) -> f64 {
    if amount.fract() == 0.0 && amount.abs() < 1e12 {
        amount
    } else {
        format!("{amount:.11e}").parse().unwrap_or(amount)
    }
}

pub(super) fn broken_limits(problem: &Problem, demands: &Demands) -> Vec<String> {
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
        let are = if nonzero == 1 { "demand is" } else { "demands are" };
        violations.push(format!("{nonzero} {are} not zero, and the limit is {limit}"));
    }
    violations
}

pub(super) fn overflows(problem: &Problem, left: &[f64], what: &str, tolerance: f64) -> Vec<String> {
    let over = left.iter().enumerate().filter(|&(_, &left)| left < -tolerance);
    over.map(|(link, left)| format!("{what} the link {} by {}", problem.link_name(link), tidy(-left))).collect()
}

/// Why a routing that is not ours cannot be true, each reason a sentence about `who` made it.
pub(crate) fn misfits(problem: &Problem, demands: &Demands, routing: &Routing, who: &str) -> Vec<String> {
    let (mut violations, tolerance) = (Vec::new(), problem.flow_tolerance());
    for (&pair, flows) in &routing.flows {
        let demand = demands.get(&pair).copied().unwrap_or(0.0);
        let within_demand = routing.carried(pair) <= demand + tolerance;
        if !within_demand || flows.len() > problem.paths(pair).len() || flows.iter().any(|&flow| flow < -tolerance) {
            let name = if problem.has(pair) { problem.pair_name(pair) } else { format!("{pair:?}") };
            violations
                .push(format!("{who}'s flows {flows:?} do not fit the demand of {demand} and the paths from {name}"));
        }
    }
    if problem.counts_flow() {
        let left: Vec<f64> = problem
            .topology
            .links
            .iter()
            .zip(routing.loads(problem))
            .map(|(link, load)| link.capacity - load)
            .collect();
        violations.extend(overflows(problem, &left, &format!("{who} overflows"), tolerance));
    } else {
        for (&pair, demand) in demands.iter().filter(|&(&pair, &demand)| routing.carried(pair) < demand * (1.0 - 1e-6))
        {
            let (carried, pair) = (tidy(routing.carried(pair)), problem.pair_name(pair));
            violations.push(format!(
                "{who} carries {carried} of {demand} from {pair}, but utilisation needs all traffic carried"
            ));
        }
    }
    violations
}
