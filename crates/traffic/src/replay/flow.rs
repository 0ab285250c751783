//! The gap in flow carried.

use super::max_flow::max_flow;
use super::rules::{overflows, tidy};
use super::verdict::Replay;
use crate::anytime::Interrupted;
use crate::model::{Pair, Problem, Routing};

/// Adds the heuristic's side to `replay`, which has the routing of a user's own if there is one.
pub(super) fn heuristic(
    problem: &Problem,
    demands: &[(Pair, f64)],
    mut replay: Replay,
    interrupted: Interrupted<'_>,
) -> Option<Replay> {
    let capacities = problem.topology.capacities();
    if problem.uses_pinning() {
        let (pinned, rest): (Vec<_>, Vec<_>) = demands.iter().partition(|&&(pair, demand)| problem.pins(pair, demand));
        let mut left = capacities.clone();
        for &(pair, demand) in &pinned {
            replay.heuristic.send(pair, 0, demand);
            problem.routes.along_first(pair, |link| left[link] -= demand);
        }
        let violations = overflows(problem, &left, "pinned demands overflow", problem.overflow_tolerance());
        if !violations.is_empty() {
            return Some(Replay::invalid(violations));
        }
        let (routing, prices) = max_flow(problem, &rest, &left, interrupted)?;
        replay.heuristic.add(&routing, 1.0);
        (replay.pinning_flow, replay.prices.pinning) = (Some(tidy(replay.heuristic.total())), prices);
        replay.is_pinning = true;
    }
    if problem.splits() > 0 {
        let shares: Vec<f64> = capacities.iter().map(|capacity| capacity / problem.settings.groups as f64).collect();
        let mut mean = Routing::default();
        for split in 0..problem.splits() {
            let mut prices_by_group = Vec::new();
            for group in 0..problem.settings.groups {
                let own: Vec<_> =
                    demands.iter().copied().filter(|&(pair, _)| problem.group(pair, split) == group).collect();
                let (routing, prices) = max_flow(problem, &own, &shares, interrupted)?;
                mean.add(&routing, 1.0 / problem.splits() as f64);
                prices_by_group.push(prices);
            }
            replay.prices.pop.push(prices_by_group);
        }
        replay.pop_flow = Some(tidy(mean.total()));
        if replay.pop_flow > replay.pinning_flow {
            (replay.heuristic, replay.is_pinning) = (mean, false);
        }
    }
    replay.heuristic_flow = tidy(replay.heuristic.total());
    replay.heuristic_loads = replay.heuristic.loads(problem);
    Some(replay)
}

pub(super) fn optimal(
    problem: &Problem,
    demands: &[(Pair, f64)],
    replay: &mut Replay,
    interrupted: Interrupted<'_>,
) -> Option<()> {
    (replay.optimal, replay.prices.optimal) = max_flow(problem, demands, &problem.topology.capacities(), interrupted)?;
    replay.optimal_flow = tidy(replay.optimal.total());
    replay.optimal_loads = replay.optimal.loads(problem);
    Some(())
}
