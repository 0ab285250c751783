//! The searches: for the least `cable`, for vehicle `routing`, and for the least `build` cost.

mod build;
mod cable;
mod completion;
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
pub(crate) use build::{News, lay_in_trench};
pub(crate) use cable::extend;
pub(crate) use completion::completed;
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
    if problem.chooses() {
        return build::Race::new(problem, seed, starts, budget).map(Running::new);
    }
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

/// The search for a problem that has a revision.
pub(crate) fn revise<'p>(problem: &'p Problem, seed: u64, news: News, budget: &Budget) -> Result<Running<'p>, Error> {
    let earlier = &problem.revision.as_ref().expect("there is a revision").design;
    if !problem.is_build_cost() {
        let design = completed(problem, earlier)?;
        let cost = design.cost(problem);
        return Ok(Running::new(completion::Settled(design, cost)));
    }
    let opened = earlier.hubs_opened(problem);
    let has_hubs = problem.opening(&opened).fed_hubs().next().is_some()
        && problem.choices.max_new_hubs.is_none_or(|most| opened.len() <= most);
    let keeps_hubs = !problem.has_candidate_hubs() || (has_hubs && !news.in_terms);
    // Half the time is kept for laying the cables afresh, should mending fail.
    let mended = keeps_hubs.then(|| build::Reviser::new(problem, seed, news, &budget.part(0, 2)));
    let afresh = || start(problem, seed, std::slice::from_ref(earlier), || None, budget);
    match mended {
        Some(Ok(reviser)) if reviser.is_sound() => Ok(reviser.start()),
        Some(Ok(nearest)) if nearest.is_within_budget() => afresh().or_else(|_| Ok(nearest.start())),
        _ => afresh(),
    }
}
