//! The search for the least cable.
//!
//! `construct` makes a first design, and `local` improves one by annealing. A small problem is searched whole, by the
//! `genetic` search. A large one is improved one district at a time, by `decompose`.

mod construct;
mod decompose;
mod excerpt;
mod genetic;
mod held;
mod local;
mod space;
mod state;
#[cfg(test)]
mod tests;
mod whole;

use std::sync::Arc;

use super::search::Running;
use crate::anytime::{Budget, Rng};
use crate::error::Error;
use crate::problem::{Design, Problem};
pub(crate) use construct::extend;
use construct::{fill, first_solution, squeeze, unplaced};
use decompose::Decomposition;
use genetic::Genetic;
use held::Held;
use space::Space;
use state::{Fixed, Solution, Subproblem};
use whole::{Whole, solution_of, whole_subproblem};

/// A map with more sites than this is searched district by district, which needs no matrix and is quicker at that size.
const MAX_WHOLE_MAP: usize = 800;
/// The same for other problems, whose matrix is quick to fill.
const MAX_WHOLE: usize = 1500;
/// Up to this many sites, the search for a first design under tight constraints can afford a whole matrix.
const MAX_SQUEEZED: usize = 3000;
/// Beyond that, first designs are tried again and again. Each takes about this many moves a site.
const FILLING_DEPTH: u64 = 20;

/// A search that has a first design already. If the cheapest routes give none with loops that are short enough, it
/// searches on the shortest routes. It fails if none is found quickly, and it can go on from none of the valid `starts`.
pub(super) fn start<'p>(problem: &'p Problem, seed: u64, starts: &[Design]) -> Result<Running<'p>, Error> {
    let mut search = start_on(Held::Given(problem), seed, starts, None).or_else(|error| {
        start_on(Held::Derived(Arc::new(problem.by_shortest_routes().ok_or(error)?)), seed, starts, None)
    })?;
    for start in starts {
        search.adopt(start);
    }
    Ok(search)
}

/// For when [`start`] has failed: spends up to the whole budget on a first design.
pub(super) fn insist<'p>(
    problem: &'p Problem,
    seed: u64,
    starts: &[Design],
    budget: &Budget,
) -> Result<Running<'p>, Error> {
    let held = problem.by_shortest_routes().map_or(Held::Given(problem), |other| Held::Derived(Arc::new(other)));
    start_on(held, seed, starts, Some(budget)).or_else(|error| {
        // A start that the search cannot hold, such as one with a loop through two hubs, stays as it is.
        let start = starts.iter().min_by_key(|start| start.cost(problem)).ok_or(error)?;
        let fixed = Fixed::of(start);
        let nothing = Subproblem::build(fixed.terms(problem, Vec::new(), &[], &[]), |_, _| 0, |_, _| 0);
        let genetic = Genetic::new(nothing, Solution::default(), Rng::new(seed));
        Ok(Running::new(Whole { problem: Held::Given(problem), fixed, fixed_cost: start.cost(problem), genetic }))
    })
}

/// Without a `budget`, it soon gives up on a first design of its own.
fn start_on<'p>(held: Held<'p>, seed: u64, starts: &[Design], budget: Option<&Budget>) -> Result<Running<'p>, Error> {
    let problem = &held;
    let (fixed, mut rng, sites) = (Fixed::locks(problem), Rng::new(seed), problem.site_count());
    let moves = budget.map(|budget| budget.iteration_limit().unwrap_or(u64::MAX));
    let is_over = || budget.is_none_or(Budget::is_over);
    let whole = |rng: &mut Rng| {
        problem.fill_matrix();
        let subproblem = whole_subproblem(problem, &fixed);
        let first = match moves {
            Some(moves) => squeeze(&subproblem, moves, rng, &is_over),
            None => first_solution(&subproblem, rng),
        };
        let first = first.or_else(|stranded| {
            let start = starts.iter().find_map(|start| solution_of(problem, &fixed, &subproblem, start));
            start.ok_or_else(|| unplaced(problem, stranded))
        });
        first.map(|first| (subproblem, first))
    };
    if !is_decomposed(problem) {
        let (subproblem, first) = whole(&mut rng)?;
        let fixed_cost = Design::new(fixed.assemble([])).cost(problem);
        let genetic = Genetic::new(subproblem, first, rng);
        return Ok(Running::new(Whole { problem: held, fixed, fixed_cost, genetic }));
    }
    let space = Space::new(held.clone());
    let loops = if sites <= MAX_SQUEEZED && !is_over() {
        let (subproblem, first) = whole(&mut rng)?;
        fixed.assemble(first.loops.iter().map(|ring| subproblem.outward(ring)))
    } else {
        let mut filled = fill(&space, &fixed, &mut rng);
        for _ in 1..moves.unwrap_or(0) / (FILLING_DEPTH * sites as u64) {
            if filled.is_ok() || is_over() {
                break;
            }
            filled = fill(&space, &fixed, &mut rng);
        }
        filled.or_else(|error| {
            let start = starts.iter().find(|start| Decomposition::can_hold(problem, start));
            start.map(|start| start.loops.clone()).ok_or(error)
        })?
    };
    Ok(Running::new(Decomposition::new(space, &fixed, loops, rng)))
}

/// Loops that span many districts are laid by nearness, which in a matrix need not mean anything.
fn is_decomposed(problem: &Problem) -> bool {
    if problem.map().is_some() {
        return problem.site_count() > MAX_WHOLE_MAP;
    }
    problem.site_count() > MAX_WHOLE && (problem.plane().is_some() || !construct::has_wide_loops(problem))
}
