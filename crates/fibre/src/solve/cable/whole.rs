//! The genetic search on all that is not locked.

use super::genetic::{Genetic, Job, Offspring};
use super::held::Held;
use super::state::{Fixed, Solution, Subproblem, has_chain_on_a_port};
use crate::anytime::Interrupted;
use crate::problem::{Cost, Design, Problem, Site};
use crate::solve::search::{Search, Snapshot};

pub(super) struct Whole<'p> {
    pub problem: Held<'p>,
    pub fixed: Fixed,
    pub fixed_cost: Cost,
    pub genetic: Genetic,
}

impl Search for Whole<'_> {
    type Job = Job;
    type Done = Offspring;

    fn cost(&self) -> Cost {
        self.fixed_cost + self.genetic.best().cost
    }

    fn snapshot(&self) -> Snapshot {
        let free = self.genetic.best().loops.iter().map(|ring| self.genetic.subproblem.outward(ring));
        let design = Design::new(self.fixed.assemble(free));
        Box::new(|| design)
    }

    fn has_choices(&self) -> bool {
        self.genetic.subproblem.towers > 0
    }

    fn adopt(&mut self, design: &Design) {
        if let Some(solution) = solution_of(&self.problem, &self.fixed, &self.genetic.subproblem, design) {
            self.genetic.adopt(solution);
        }
    }

    fn next(&mut self, left: u64) -> Job {
        self.genetic.next(left)
    }

    fn run(job: Job, interrupted: Interrupted<'_>) -> (Offspring, u64) {
        job.run(interrupted)
    }

    fn absorb(&mut self, offspring: Offspring, moves: u64) {
        self.genetic.absorb(offspring, moves);
    }
}

/// A valid design as a solution of the whole problem, if that can hold it.
pub(super) fn solution_of(
    problem: &Problem,
    fixed: &Fixed,
    subproblem: &Subproblem,
    design: &Design,
) -> Option<Solution> {
    let free = (!has_chain_on_a_port(problem, design)).then(|| fixed.free_part(problem, &design.loops))?;
    let solution = subproblem.solution(free.iter().map(|ring| subproblem.inward(ring)).collect());
    subproblem.admits(&solution).then_some(solution)
}

/// All that is not locked.
pub(super) fn whole_subproblem(problem: &Problem, fixed: &Fixed) -> Subproblem {
    let held = fixed.towers();
    let spare =
        |hub| (hub, problem.loop_limit(hub).saturating_sub(fixed.rings.iter().filter(|ring| ring.hub == hub).count()));
    let anchors: Vec<Site> = fixed.rings.iter().flat_map(|ring| ring.towers.clone()).collect();
    let towers = problem.towers().filter(|tower| !held.contains(tower)).collect();
    let terms = fixed.terms(problem, towers, &problem.hubs().map(spare).collect::<Vec<_>>(), &anchors);
    Subproblem::build(terms, |from, to| problem.distance(from, to), |from, to| problem.length(from, to))
}
