//! How the problem of one district is improved.

use std::sync::Arc;

use crate::anytime::{Attempt, Interrupted, Rng};
use crate::solve::cable::genetic::{Genetic, best_crossover};
use crate::solve::cable::local::{Cooling, Skeleton, anneal_all};
use crate::solve::cable::state::{LinkedDesign, Solution, Subproblem};

/// From this many moves a tower, a population does better than one anneal.
const EVOLVING_DEPTH: f64 = 300.0;
/// The share of anneals that start with one loop fewer. More finds the right number sooner, and polishes less.
const DISSOLVE: f64 = 0.2;
/// The share of reanchorings that also anneal the bare loops, and the moves for each anchor. More takes from the rest.
const REROUTE: f64 = 0.5;
const REROUTING_DEPTH: f64 = 30.0;

pub(crate) struct Improver<'a> {
    pub rng: Rng,
    /// Moves for each tower, and the temperature to start from.
    pub depth: f64,
    pub heat: f64,
    /// The work so far.
    pub moves: u64,
    pub interrupted: Interrupted<'a>,
}

impl Improver<'_> {
    /// The problem back, and the best solution found.
    pub fn improve(&mut self, subproblem: Subproblem, start: Solution) -> (Arc<Subproblem>, Solution) {
        let start = self.polish(&subproblem, start);
        let budget = (self.depth * subproblem.towers as f64) as u64;
        self.moves += budget;
        if self.depth >= EVOLVING_DEPTH {
            let mut genetic = Genetic::new(subproblem, start.clone(), self.rng.fork());
            genetic.adopt(start);
            genetic.run_alone(budget, self.interrupted);
            let best = self.polish(&genetic.subproblem, genetic.best().clone());
            return (genetic.subproblem, best);
        }
        let (attempt, dissolves) = (Attempt::start(), self.rng.chance(DISSOLVE));
        let shaken = if dissolves { self.reanchor(&subproblem, &start, true) } else { None };
        let annealed = anneal_all(
            LinkedDesign::of(&subproblem, &shaken.as_ref().unwrap_or(&start).loops),
            Cooling { moves: budget, hot: self.heat },
            &mut self.rng,
            self.interrupted,
        );
        let best = best_crossover(&subproblem, &self.polish(&subproblem, annealed), &start);
        let name = if dissolves { "cable job: district with a loop fewer" } else { "cable job: district" };
        attempt.end(name, || (start.cost - best.cost) as f64);
        (subproblem.into(), best)
    }

    fn polish(&mut self, subproblem: &Subproblem, solution: Solution) -> Solution {
        let attempt = Attempt::start();
        let better = self.reanchor(subproblem, &solution, false).filter(|new| new.cost < solution.cost);
        attempt.end("cable: reanchor", || better.as_ref().map_or(0.0, |new| (solution.cost - new.cost) as f64));
        better.unwrap_or(solution)
    }

    fn reanchor(&mut self, subproblem: &Subproblem, solution: &Solution, with_fewer_loops: bool) -> Option<Solution> {
        // Where the two directions differ, a skeleton misjudges its promotions and keeps making more.
        if !subproblem.symmetric || subproblem.max_chain == 0 || subproblem.max_loop == 0 || (self.interrupted)() {
            return None;
        }
        let mut skeleton = Skeleton::of(subproblem, solution);
        if with_fewer_loops {
            skeleton.dissolve(&mut self.rng);
        }
        self.moves += skeleton.improve();
        if self.rng.chance(REROUTE) {
            self.moves += skeleton.reroute(REROUTING_DEPTH.min(self.depth), &mut self.rng, self.interrupted);
            self.moves += skeleton.improve();
        }
        skeleton.solution()
    }
}
