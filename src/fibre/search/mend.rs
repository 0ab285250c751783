//! How the problem of one patch is improved.

use std::sync::Arc;

use super::breed::{best_blend, reheat};
use super::evolution::Evolution;
use super::problem::{Problem, Solution};
use super::reanchor::Skeleton;
use crate::anytime::{Dice, Interrupted};

/// From this many moves a tower, a population does better than one anneal.
const EVOLVING_DEPTH: f64 = 300.0;
/// The share of anneals that start with one loop fewer. More finds the right number sooner, and polishes less.
const DISSOLVE: f64 = 0.2;
/// The share of reanchorings that also anneal the bare loops, and the moves for each anchor. More takes from the rest.
const REROUTE: f64 = 0.5;
const REROUTING_DEPTH: f64 = 30.0;

pub(super) struct Mender<'a> {
    pub dice: Dice,
    /// Moves for each tower, and the temperature to start from.
    pub depth: f64,
    pub heat: f64,
    /// The work so far.
    pub moves: u64,
    pub interrupted: Interrupted<'a>,
}

impl Mender<'_> {
    /// The problem back, and the best solution found.
    pub fn mend(&mut self, problem: Problem, start: Solution) -> (Arc<Problem>, Solution) {
        let start = self.polish(&problem, start);
        let budget = (self.depth * problem.towers as f64) as u64;
        self.moves += budget;
        if self.depth >= EVOLVING_DEPTH {
            let mut evolution = Evolution::new(problem, start.clone(), self.dice.fork());
            evolution.adopt(start);
            evolution.run_alone(budget, self.interrupted);
            let best = self.polish(&evolution.problem, evolution.best().clone());
            return (evolution.problem, best);
        }
        let shaken = if self.dice.chance(DISSOLVE) { self.reanchor(&problem, &start, true) } else { None };
        let annealed =
            reheat(&problem, shaken.as_ref().unwrap_or(&start), budget, self.heat, &mut self.dice, self.interrupted);
        let best = best_blend(&problem, &self.polish(&problem, annealed), &start);
        (problem.into(), best)
    }

    fn polish(&mut self, problem: &Problem, solution: Solution) -> Solution {
        self.reanchor(problem, &solution, false).filter(|new| new.cost < solution.cost).unwrap_or(solution)
    }

    fn reanchor(&mut self, problem: &Problem, solution: &Solution, with_fewer_loops: bool) -> Option<Solution> {
        if problem.max_chain == 0 || problem.max_loop == 0 || (self.interrupted)() {
            return None;
        }
        let mut skeleton = Skeleton::of(problem, solution);
        if with_fewer_loops {
            skeleton.dissolve(&mut self.dice);
        }
        self.moves += skeleton.improve();
        if self.dice.chance(REROUTE) {
            self.moves += skeleton.reroute(REROUTING_DEPTH.min(self.depth), &mut self.dice, self.interrupted);
            self.moves += skeleton.improve();
        }
        skeleton.solution()
    }
}
