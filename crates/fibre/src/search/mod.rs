//! The search for the least cable.
//!
//! `construct` makes a first design, and `local` improves one by annealing. A small instance is searched whole, by the
//! `genetic` search. A large one is improved one district at a time, by `decompose`.
//! Plain vehicle routing has a quicker search of its own, in `routing`.

mod construct;
mod decompose;
mod excerpt;
mod genetic;
mod held;
mod local;
mod locality;
pub(crate) mod routing;
mod space;
mod state;
#[cfg(test)]
mod tests;

use std::sync::Arc;

use super::model::{Chain, Constraints, Cost, Design, Instance, Site};
use crate::anytime::{Budget, Interrupted, Rng};
use crate::error::Error;
pub(crate) use construct::extend;
use construct::{fill, first_solution, squeeze, unplaced};
use decompose::Decomposition;
use genetic::Genetic;
use held::Held;
use space::Space;
use state::{Fixed, Solution, Subproblem};

/// A map with more sites than this is searched district by district, which needs no matrix and is quicker at that size.
const MAX_WHOLE_MAP: usize = 800;
/// The same for other instances, whose matrix is quick to fill.
const MAX_WHOLE: usize = 1500;
/// Up to this many sites, the search for a first design under tight constraints can afford a whole matrix.
const MAX_SQUEEZED: usize = 3000;
/// Beyond that, first designs are tried again and again. Each takes about this many moves a site.
const FILLING_DEPTH: u64 = 20;

/// The search on one instance.
pub(crate) struct Search<'i>(Method<'i>);

enum Method<'i> {
    Whole { fixed: Fixed, fixed_cost: Cost, genetic: Box<Genetic> },
    Decomposition(Box<Decomposition<'i>>),
}

pub(crate) struct Job<'i>(Either<genetic::Job, decompose::Job<'i>>);
pub(crate) struct Done(Either<genetic::Offspring, decompose::Improved>);

enum Either<W, S> {
    Whole(W),
    Decomposition(S),
}

impl Job<'_> {
    /// The result, and the work that it took in moves.
    pub fn run(self, interrupted: Interrupted<'_>) -> (Done, u64) {
        match self.0 {
            Either::Whole(job) => {
                let (offspring, moves) = job.run(interrupted);
                (Done(Either::Whole(offspring)), moves)
            }
            Either::Decomposition(job) => {
                let (improved, moves) = job.run(interrupted);
                (Done(Either::Decomposition(improved)), moves)
            }
        }
    }
}

impl<'i> Search<'i> {
    /// A search that has a first design already. If the cheapest routes give none with loops that are short enough,
    /// it searches on the shortest routes.
    ///
    /// # Errors
    /// If none is found quickly within the constraints, and the search can go on from none of the valid `starts`.
    pub fn new(instance: &'i Instance, seed: u64, starts: &[&Design]) -> Result<Search<'i>, Error> {
        let mut search = Search::on(&Held::Given(instance), seed, starts, None).or_else(|error| {
            Search::on(&Held::Derived(Arc::new(instance.by_shortest_routes().ok_or(error)?)), seed, starts, None)
        })?;
        starts.iter().for_each(|start| search.adopt(instance, start));
        Ok(search)
    }

    /// For when [`new`](Search::new) has failed: spends up to the whole budget on a first design.
    ///
    /// # Errors
    /// If none is found, and there is no start.
    pub fn insist(instance: &'i Instance, seed: u64, starts: &[&Design], budget: &Budget) -> Result<Search<'i>, Error> {
        let held = instance.by_shortest_routes().map_or(Held::Given(instance), |other| Held::Derived(Arc::new(other)));
        Search::on(&held, seed, starts, Some(budget)).or_else(|error| {
            // A start that the search cannot hold, such as one with a loop through two hubs, stays as it is.
            let start = starts.iter().min_by_key(|start| start.cost(instance)).ok_or(error)?;
            let fixed = Fixed::of(start);
            let nothing = Subproblem::build(fixed.terms(instance, Vec::new(), &[], &[]), |_, _| 0, |_, _| 0);
            let genetic = Box::new(Genetic::new(nothing, Solution::default(), Rng::new(seed)));
            Ok(Search(Method::Whole { fixed, fixed_cost: start.cost(instance), genetic }))
        })
    }

    /// Without a `budget`, it soon gives up on a first design of its own.
    fn on(instance: &Held<'i>, seed: u64, starts: &[&Design], budget: Option<&Budget>) -> Result<Search<'i>, Error> {
        let (fixed, mut rng, sites) = (Fixed::locks(instance), Rng::new(seed), instance.site_count());
        let moves = budget.map(|budget| budget.iteration_limit().unwrap_or(u64::MAX));
        let is_over = || budget.is_none_or(Budget::is_over);
        let whole = |rng: &mut Rng| {
            instance.fill_matrix();
            let problem = whole_problem(instance, &fixed);
            let first = match moves {
                Some(moves) => squeeze(&problem, moves, rng, &is_over),
                None => first_solution(&problem, rng),
            };
            let first = first.or_else(|stranded| {
                let start = starts.iter().find_map(|start| solution_of(instance, &fixed, &problem, start));
                start.ok_or_else(|| unplaced(instance, stranded))
            });
            first.map(|first| (problem, first))
        };
        if !is_decomposed(instance) {
            let (problem, first) = whole(&mut rng)?;
            let (fixed_cost, genetic) =
                (Design { loops: fixed.assemble([]) }.cost(instance), Box::new(Genetic::new(problem, first, rng)));
            return Ok(Search(Method::Whole { fixed, fixed_cost, genetic }));
        }
        let space = Space::new(instance.clone());
        let loops = if sites <= MAX_SQUEEZED && !is_over() {
            let (problem, first) = whole(&mut rng)?;
            fixed.assemble(first.loops.iter().map(|ring| problem.outward(ring)))
        } else {
            let mut filled = fill(&space, &fixed, &mut rng);
            for _ in 1..moves.unwrap_or(0) / (FILLING_DEPTH * sites as u64) {
                if filled.is_ok() || is_over() {
                    break;
                }
                filled = fill(&space, &fixed, &mut rng);
            }
            filled.or_else(|error| {
                let start = starts.iter().find(|start| Decomposition::can_hold(instance, start));
                start.map(|start| start.loops.clone()).ok_or(error)
            })?
        };
        Ok(Search(Method::Decomposition(Box::new(Decomposition::new(space, &fixed, loops, rng)))))
    }

    /// Whether any tower is free to be moved.
    pub fn has_choices(&self) -> bool {
        match &self.0 {
            Method::Whole { genetic, .. } => genetic.problem.towers > 0,
            Method::Decomposition(decomposition) => decomposition.has_choices(),
        }
    }

    pub fn cost(&self) -> Cost {
        match &self.0 {
            Method::Whole { fixed_cost, genetic, .. } => fixed_cost + genetic.best().cost,
            Method::Decomposition(decomposition) => decomposition.cost(),
        }
    }

    pub fn design(&self) -> Design {
        match &self.0 {
            Method::Whole { fixed, genetic, .. } => {
                Design { loops: fixed.assemble(genetic.best().loops.iter().map(|ring| genetic.problem.outward(ring))) }
            }
            Method::Decomposition(decomposition) => decomposition.snapshot()(),
        }
    }

    /// Gives the present design later on, so that no thread waits while a large one is copied.
    pub fn snapshot(&self) -> Box<dyn FnOnce() -> Design> {
        if let Method::Decomposition(decomposition) = &self.0 {
            return Box::new(decomposition.snapshot());
        }
        let design = self.design();
        Box::new(|| design)
    }

    /// Takes in a valid design from elsewhere.
    pub fn adopt(&mut self, instance: &Instance, design: &Design) {
        match &mut self.0 {
            Method::Whole { fixed, genetic, .. } => {
                solution_of(instance, fixed, &genetic.problem, design).into_iter().for_each(|new| genetic.adopt(new));
            }
            Method::Decomposition(_) if has_chain_on_a_port(instance, design) => {}
            Method::Decomposition(decomposition) => decomposition.adopt(design),
        }
    }

    /// The next job, given the moves that are left. The search must have choices.
    pub fn next(&mut self, left: u64) -> Job<'i> {
        Job(match &mut self.0 {
            Method::Whole { genetic, .. } => Either::Whole(genetic.next(left)),
            Method::Decomposition(decomposition) => Either::Decomposition(decomposition.next(left)),
        })
    }

    /// Takes in a job's result and the moves that it took.
    pub fn absorb(&mut self, done: Done, moves: u64) {
        match (&mut self.0, done.0) {
            (Method::Whole { genetic, .. }, Either::Whole(offspring)) => genetic.absorb(offspring, moves),
            (Method::Decomposition(decomposition), Either::Decomposition(improved)) => {
                decomposition.absorb(improved, moves)
            }
            _ => unreachable!("a job returns to the search that made it"),
        }
    }
}

/// Loops that span many districts are laid by nearness, which in a matrix need not mean anything.
fn is_decomposed(instance: &Instance) -> bool {
    if instance.map.is_some() {
        return instance.site_count() > MAX_WHOLE_MAP;
    }
    instance.site_count() > MAX_WHOLE && (instance.plane().is_some() || !construct::has_wide_loops(instance))
}

/// The search counts only loops against a hub's ports.
fn has_chain_on_a_port(instance: &Instance, design: &Design) -> bool {
    let Constraints { ports, locked_chains, .. } = &instance.constraints;
    let takes_a_port = |chain: &Chain| ports.contains_key(&chain.anchor) && !locked_chains.contains(chain);
    design.loops.iter().flat_map(|ring| &ring.chains).any(takes_a_port)
}

/// A valid design as a solution of the whole problem, if that can hold it.
fn solution_of(instance: &Instance, fixed: &Fixed, problem: &Subproblem, design: &Design) -> Option<Solution> {
    let free = (!has_chain_on_a_port(instance, design)).then(|| fixed.free_part(instance, &design.loops))?;
    let solution = problem.solution(free.iter().map(|ring| problem.inward(ring)).collect());
    problem.admits(&solution).then_some(solution)
}

/// All that is not locked.
fn whole_problem(instance: &Instance, fixed: &Fixed) -> Subproblem {
    let held = fixed.towers();
    let spare =
        |hub| (hub, instance.loop_limit(hub).saturating_sub(fixed.rings.iter().filter(|ring| ring.hub == hub).count()));
    let anchors: Vec<Site> = fixed.rings.iter().flat_map(|ring| ring.towers.clone()).collect();
    let towers = instance.towers().filter(|tower| !held.contains(tower)).collect();
    let terms = fixed.terms(instance, towers, &instance.hubs().map(spare).collect::<Vec<_>>(), &anchors);
    Subproblem::build(terms, |from, to| instance.distance(from, to), |from, to| instance.length(from, to))
}
