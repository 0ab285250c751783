//! The searches: for the least `cable`, for vehicle `routing`, and for the least `build` cost.

mod build;
mod cable;
mod district;
mod locality;
mod pool;
mod routes;
mod routing;
mod search;
mod set_partition;

use crate::anytime::Budget;
use crate::error::Error;
use crate::problem::{Design, Problem};
pub(crate) use build::lay_in_trench;
pub(crate) use cable::extend;
pub(crate) use routes::{cheapest_routes, give_routes};
pub(crate) use search::{Absorb, Job, Running};

/// The search that suits a problem, with a first design already. If none comes quickly, it goes on from the `stored`
/// one, or else spends the budget on looking.
pub(crate) fn start<'p>(
    problem: &'p Problem,
    seed: u64,
    starts: &[Design],
    stored: impl FnOnce() -> Option<Design>,
    budget: &Budget,
) -> Result<Running<'p>, Error> {
    if problem.is_build_cost() {
        return build::BuildSearch::new(problem, seed, starts, budget).map(Running::new);
    }
    if let Some(mut search) = routing::Routing::new(problem, seed) {
        search.adopt_all(starts);
        return Ok(Running::new(search));
    }
    cable::start(problem, seed, starts).or_else(|_| {
        let stored = stored();
        let starts = [starts, stored.as_slice()].concat();
        if stored.is_some()
            && let Ok(resumed) = cable::start(problem, seed, &starts)
        {
            return Ok(resumed);
        }
        cable::insist(problem, seed, &starts, budget)
    })
}
