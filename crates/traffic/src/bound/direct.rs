//! The bound that needs no enumeration.

use crate::anytime::Interrupted;
use crate::model::{Pair, Problem};
use crate::search::{Item, pack};

/// Nothing is known about a user's own heuristic.
pub(crate) fn direct(problem: &Problem, interrupted: Interrupted<'_>) -> Option<f64> {
    if !problem.counts_flow() {
        // No group needs more of a link than optimal routing does for all of them.
        return (problem.splits() > 0).then_some(problem.settings.groups as f64);
    } else if problem.is_sampled() {
        return problem.custom.is_none().then(|| problem.topology.total_capacity());
    }
    let pinning = problem.uses_pinning().then(|| {
        let items: Vec<Item> = problem.candidates().iter().filter_map(|&pair| pinned_harm(problem, pair)).collect();
        let mut harms: Vec<f64> = items.iter().map(|item| item.reward * item.most).collect();
        harms.sort_by(|a, b| b.total_cmp(a));
        let sparse = harms.iter().take(problem.max_nonzero()).fold(0.0, |sum, harm| sum + harm);
        pack(problem, &items, &problem.topology.capacities(), interrupted).bound.min(sparse)
    });
    // POP can carry an equal share of every optimal flow, and no flow exceeds the capacities or the demands.
    let pop = (problem.splits() > 0).then(|| {
        let offered: f64 = problem.candidates().iter().map(|&pair| problem.range(pair).1).sum();
        offered.min(problem.topology.total_capacity()) * (1.0 - 1.0 / problem.settings.groups as f64)
    });
    pinning.into_iter().chain(pop).reduce(f64::min)
}

/// The most that a pair can have pinned, with the most that each unit of it can cost.
pub(crate) fn pinned_harm(problem: &Problem, pair: Pair) -> Option<Item> {
    let most = match &problem.challenge {
        Some(challenge) => challenge.levels.iter().copied().rfind(|&level| level <= problem.threshold())?,
        None => problem.range(pair).1.min(problem.threshold()),
    };
    // What optimal routing carries of a pair with one path is on that path already, and the rest it does not gain.
    let has_one_path = problem.settings.paths == 1 && !problem.is_challenge();
    let reward = (problem.hops(pair) - usize::from(has_one_path)) as f64;
    (problem.can_pin(pair) && most > 0.0).then_some(Item { pair, reward, most })
}
