//! A traffic matrix with what the search knows about its routings.

use crate::model::{Demands, Pair, Problem, Routing};
use crate::replay::{Found, Prices};

/// Traffic being worked on: with a feasible routing that stands for the optimal one, and link prices that stand for
/// the heuristic's.
#[derive(Clone)]
pub(crate) struct State {
    pub demands: Demands,
    pub optimal: Routing,
    pub prices: Prices,
}

impl State {
    pub fn empty(problem: &Problem) -> State {
        let free = vec![0.0; problem.topology.links.len()];
        let pop = vec![vec![free.clone(); problem.settings.groups]; problem.splits()];
        State {
            demands: Demands::new(),
            optimal: Routing::default(),
            prices: Prices { optimal: Vec::new(), pinning: free, pop },
        }
    }

    pub fn of(found: &Found) -> State {
        let Found { demands, replay } = found;
        State { demands: demands.clone(), optimal: replay.optimal.clone(), prices: replay.prices.clone() }
    }
}

/// Sets a demand, and keeps zeros out of the matrix.
pub(crate) fn put(demands: &mut Demands, pair: Pair, demand: f64) {
    if demand > 0.0 {
        demands.insert(pair, demand)
    } else {
        demands.remove(&pair)
    };
}

/// The demand nearest to `wish` in a pair's range that is either pinned or clearly not, where the range has one.
pub(crate) fn allowed(problem: &Problem, pair: Pair, wish: f64) -> f64 {
    allowed_within(problem, pair, wish, problem.range(pair))
}

/// The same within a given range.
pub(crate) fn allowed_within(problem: &Problem, pair: Pair, wish: f64, (least, most): (f64, f64)) -> f64 {
    let demand = wish.clamp(least, most);
    let (threshold, clear) = (problem.threshold(), problem.least_unpinned());
    match threshold < demand && demand < clear && problem.can_pin(pair) {
        true if clear <= most || threshold < least => clear.min(most),
        true => threshold,
        false => demand,
    }
}

/// Each link's capacity less the pinned demands.
pub(crate) fn spare_after_pinning(problem: &Problem, demands: &Demands) -> Vec<f64> {
    let mut spare = problem.topology.capacities();
    for (&pair, &demand) in demands.iter().filter(|&(&pair, &demand)| problem.pins(pair, demand)) {
        problem.routes.along_first(pair, |link| spare[link] -= demand);
    }
    spare
}

/// Drops from pinned demands whatever would overflow a link, as far as their ranges allow.
pub(crate) fn fit_pinned(problem: &Problem, demands: &mut Demands) {
    let mut spare = spare_after_pinning(problem, demands);
    for (&pair, demand) in demands.iter_mut().filter(|(pair, demand)| problem.pins(**pair, **demand)) {
        let mut excess: f64 = 0.0;
        problem.routes.along_first(pair, |link| excess = excess.max(-spare[link]));
        if excess > problem.scale * 1e-13 {
            let kept = if problem.is_challenge() { 0.0 } else { *demand - excess };
            let kept = if kept < problem.tolerance() { 0.0 } else { kept }.max(problem.range(pair).0);
            problem.routes.along_first(pair, |link| spare[link] += *demand - kept);
            *demand = kept;
        }
    }
    demands.retain(|_, demand| *demand > 0.0);
}
