//! The search for short designs.
//!
//! The local core is `anneal`, over `ruin` and `recreate`. An instance with a matrix is searched whole, by the
//! `evolution` of a population. A larger map is a `sprawl`, which is improved one `patch` at a time: `mend` alternates
//! the core with `reanchor`.

mod anneal;
mod blend;
mod breed;
mod cells;
mod complete;
mod district;
mod epoch;
mod evolution;
mod frame;
mod graft;
mod mend;
mod network;
mod partition;
mod patch;
mod pool;
mod population;
mod problem;
mod reanchor;
mod recreate;
mod ruin;
mod sprawl;
#[cfg(test)]
mod tests;

use evolution::Evolution;
use frame::Frame;
use problem::Problem;
use sprawl::Sprawl;

pub(super) use cells::extend;

use super::{Chain, Constraints, Cost, Design, Instance, Site};
use crate::Error;
use crate::anytime::{Dice, Interrupted};

/// A map with more sites than this is searched patch by patch, which needs no matrix and is quicker at that size.
const MAX_WHOLE_MAP: usize = 800;

/// The search on one instance.
pub(super) struct Search<'i>(Method<'i>);

enum Method<'i> {
    Whole { frame: Frame, frame_cost: Cost, evolution: Box<Evolution> },
    Sprawl(Box<Sprawl<'i>>),
}

pub(super) struct Job<'i>(Either<breed::Job, patch::Job<'i>>);
pub(super) struct Offspring(Either<breed::Offspring, patch::Mended>);

enum Either<W, S> {
    Whole(W),
    Sprawl(S),
}

impl Job<'_> {
    /// The offspring, and the work that it took in moves.
    pub fn run(self, interrupted: Interrupted<'_>) -> (Offspring, u64) {
        match self.0 {
            Either::Whole(job) => {
                let (offspring, moves) = job.run(interrupted);
                (Offspring(Either::Whole(offspring)), moves)
            }
            Either::Sprawl(job) => {
                let (mended, moves) = job.run(interrupted);
                (Offspring(Either::Sprawl(mended)), moves)
            }
        }
    }
}

impl<'i> Search<'i> {
    /// A search that has a first design already.
    ///
    /// # Errors
    /// If none is found within the constraints.
    pub fn new(instance: &'i Instance, seed: u64) -> Result<Search<'i>, Error> {
        let (frame, mut dice) = (Frame::locks(instance), Dice::new(seed));
        if instance.map.is_some() && instance.site_count() > MAX_WHOLE_MAP {
            return Ok(Search(Method::Sprawl(Box::new(Sprawl::new(instance, &frame, dice)?))));
        }
        instance.fill_matrix();
        let problem = whole_problem(instance, &frame);
        let first = complete::first_solution(&problem, &mut dice).map_err(|stranded| unplaced(instance, stranded))?;
        let frame_cost = Design { loops: frame.assemble([]) }.cost(instance);
        Ok(Search(Method::Whole { frame, frame_cost, evolution: Box::new(Evolution::new(problem, first, dice)) }))
    }

    /// Whether any tower is free to be moved.
    pub fn has_choices(&self) -> bool {
        match &self.0 {
            Method::Whole { evolution, .. } => evolution.problem.towers > 0,
            Method::Sprawl(sprawl) => sprawl.has_choices(),
        }
    }

    pub fn cost(&self) -> Cost {
        match &self.0 {
            Method::Whole { frame_cost, evolution, .. } => frame_cost + evolution.best().cost,
            Method::Sprawl(sprawl) => sprawl.cost,
        }
    }

    pub fn design(&self) -> Design {
        match &self.0 {
            Method::Whole { frame, evolution, .. } => Design {
                loops: frame.assemble(evolution.best().loops.iter().map(|ring| evolution.problem.outward(ring))),
            },
            Method::Sprawl(sprawl) => sprawl.design(),
        }
    }

    /// Takes in a valid design from elsewhere.
    pub fn adopt(&mut self, instance: &Instance, design: &Design) {
        // The search counts only loops against a hub's ports.
        let Constraints { ports, locked_chains, .. } = &instance.constraints;
        let takes_a_port = |chain: &Chain| ports.contains_key(&chain.anchor) && !locked_chains.contains(chain);
        match &mut self.0 {
            _ if design.loops.iter().flat_map(|ring| &ring.chains).any(takes_a_port) => {}
            Method::Whole { frame, evolution, .. } => {
                let free = frame.free_part(instance, &design.loops);
                let solution =
                    evolution.problem.solution(free.iter().map(|ring| evolution.problem.inward(ring)).collect());
                if evolution.problem.admits(&solution) {
                    evolution.adopt(solution);
                }
            }
            Method::Sprawl(sprawl) => sprawl.adopt(design),
        }
    }

    /// The next job, given the moves that are left. The search must have choices.
    pub fn next(&mut self, left: u64) -> Job<'i> {
        Job(match &mut self.0 {
            Method::Whole { evolution, .. } => Either::Whole(evolution.next(left)),
            Method::Sprawl(sprawl) => Either::Sprawl(sprawl.next(left)),
        })
    }

    /// Takes in a job's result and the moves that it took.
    pub fn absorb(&mut self, offspring: Offspring, moves: u64) {
        match (&mut self.0, offspring.0) {
            (Method::Whole { evolution, .. }, Either::Whole(offspring)) => evolution.absorb(offspring, moves),
            (Method::Sprawl(sprawl), Either::Sprawl(mended)) => sprawl.absorb(mended, moves),
            _ => unreachable!("a job returns to the search that made it"),
        }
    }
}

/// All that is not locked.
fn whole_problem(instance: &Instance, frame: &Frame) -> Problem {
    let fixed = frame.towers();
    let spare =
        |hub| (hub, instance.loop_limit(hub).saturating_sub(frame.rings.iter().filter(|ring| ring.hub == hub).count()));
    let anchors: Vec<Site> = frame.rings.iter().flat_map(|ring| ring.towers.clone()).collect();
    let towers = instance.towers().filter(|tower| !fixed.contains(tower)).collect();
    let terms = frame.terms(instance, towers, &instance.hubs().map(spare).collect::<Vec<_>>(), &anchors);
    Problem::build(terms, |from, to| instance.distance(from, to), |from, to| instance.length(from, to))
}

fn unplaced(instance: &Instance, towers: Vec<Site>) -> Error {
    instance.no_design(format!(
        "no way was found to join {} within the limits on ports, loops and loop length; loosen one of them",
        instance.list(towers)
    ))
}
