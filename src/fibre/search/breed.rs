//! The ways of making one new solution. Each is a job that runs on any thread.

use std::sync::Arc;

use super::anneal::{Cooling, anneal};
use super::blend::blend;
use super::dice::Dice;
use super::district::{District, neighbouring_loops};
use super::graft::graft;
use super::k;
use super::network::Network;
use super::pool::Pool;
use super::population::Member;
use super::problem::{Node, Problem, Solution};
use super::recreate::complete;
use crate::anytime::Interrupted;
use crate::fibre::Cost;

/// What one job does.
pub(super) enum Recipe {
    /// Anneal the whole problem from nothing.
    Found,
    /// Move some of the second parent's loops into the first, and anneal the seam.
    Cross([Arc<Member>; 2]),
    /// Solve a district of this member again.
    Rework(Arc<Member>),
    /// Choose pooled loops that together cost less than `ceiling`.
    Recombine { pool: Pool, ceiling: Cost, nodes: u64 },
}

/// A recipe with all that it needs.
pub(crate) struct Job {
    pub(super) problem: Arc<Problem>,
    pub(super) recipe: Recipe,
    /// Moves per tower annealed.
    pub(super) depth: f64,
    pub(super) dice: Dice,
    pub(super) epoch: usize,
}

/// What a job made.
pub(crate) struct Offspring {
    pub(super) member: Option<Member>,
    pub(super) recombined: bool,
    pub(super) epoch: usize,
}

struct Breeder<'a> {
    dice: Dice,
    depth: f64,
    moves: u64,
    interrupted: Interrupted<'a>,
}

impl Job {
    /// The offspring, and the work that it took in moves.
    pub fn run(self, interrupted: Interrupted<'_>) -> (Offspring, u64) {
        let problem = &*self.problem;
        // Copying and comparing solutions costs about a move for every few towers.
        let moves = 16 + problem.towers as u64 / 4;
        let mut breeder = Breeder { dice: self.dice, depth: self.depth, moves, interrupted };
        let solution = match &self.recipe {
            Recipe::Found => Some(breeder.afresh(problem)),
            Recipe::Cross([host, mate]) => Some(breeder.cross(problem, host, mate)),
            Recipe::Rework(host) => Some(breeder.rework(problem, &host.solution)),
            Recipe::Recombine { pool, ceiling, nodes } => {
                let t = std::time::Instant::now();
                let (solution, work) = pool.recombine(problem, *ceiling, *nodes, interrupted);
                if k(99, 0.) > 1. { eprintln!("sp {} {ceiling} -> {:?} work {work} {:?}", pool.size(), solution.as_ref().map(|s| s.cost), t.elapsed()); }
                breeder.moves += work;
                solution
            }
        };
        let member = solution.map(|solution| Member::new(problem, solution));
        (Offspring { member, recombined: matches!(self.recipe, Recipe::Recombine { .. }), epoch: self.epoch }, breeder.moves)
    }
}

/// A first solution, by greedy insertion.
pub(super) fn greedy<'p>(problem: &'p Problem, dice: &mut Dice) -> Network<'p> {
    let mut network = Network::empty(problem);
    complete(&mut network, dice);
    network
}

/// The better of the two ways of blending two solutions.
fn best_blend(problem: &Problem, a: &Solution, b: &Solution) -> Solution {
    std::cmp::min_by_key(blend(problem, a, b), blend(problem, b, a), |solution| solution.cost)
}

impl Breeder<'_> {
    fn anneal(&mut self, network: &mut Network<'_>, centres: &[Node], depth: f64, hot: f64) -> Solution {
        let cooling = Cooling { moves: (depth * centres.len() as f64) as u64, hot, cold: k(31, 0.05) };
        self.moves += cooling.moves;
        anneal(network, centres, cooling, &mut self.dice, self.interrupted)
    }

    fn anneal_all(&mut self, mut network: Network<'_>, hot: f64) -> Solution {
        let everywhere: Vec<Node> = (0..network.problem.towers as Node).collect();
        self.anneal(&mut network, &everywhere, self.depth, hot)
    }

    fn afresh(&mut self, problem: &Problem) -> Solution {
        let network = greedy(problem, &mut self.dice);
        self.anneal_all(network, k(30, 1.1))
    }

    fn cross(&mut self, problem: &Problem, host: &Member, mate: &Member) -> Solution {
        let differing: Vec<usize> = host.differences(mate).enumerate().filter_map(|(tower, differs)| differs.then_some(tower)).collect();
        let Some(&centre) = differing.get(self.dice.below(differing.len())) else { return self.rework(problem, &host.solution) };
        let towers = 1 + self.dice.below((k(58, 120.) as usize).min(problem.towers / 2));
        let blended;
        let base = if self.dice.chance(k(57, 0.5)) { blended = blend(problem, &host.solution, &mate.solution); &blended } else { &host.solution };
        let mut network = Network::of(problem, &graft(problem, base, &mate.solution, centre, towers, &mut self.dice));
        complete(&mut network, &mut self.dice);
        let rough = Member::new(problem, network.solution());
        let new_arcs = rough.differences(host).zip(rough.differences(mate)).map(|(host, mate)| host && mate);
        let scars = problem.near.iter().zip(new_arcs).filter(|&(_, new)| new);
        let mut seam: Vec<Node> = scars.flat_map(|(near, _)| &near.around[..k(68, 4.) as usize]).copied().collect();
        seam.sort_unstable();
        seam.dedup();
        if seam.is_empty() {
            return best_blend(problem, &rough.solution, base);
        }
        let child = self.anneal(&mut network, &seam, self.depth * k(59, 0.7), k(60, 0.4));
        best_blend(problem, &child, base)
    }

    fn rework(&mut self, problem: &Problem, host: &Solution) -> Solution {
        let (centre, towers) = (self.dice.below(problem.towers), 1 + self.dice.below(k(62, 100.) as usize));
        let chosen = neighbouring_loops(problem, &host.loops, centre, towers, &mut self.dice);
        let district = District::new(problem, &host.loops, &chosen);
        self.depth *= k(64, 1.0);
        let solved = if self.dice.chance(k(63, 0.5)) {
            self.afresh(&district.problem)
        } else {
            self.anneal_all(Network::of(&district.problem, &district.start.loops), k(66, 0.6))
        };
        district.whole(problem, &best_blend(&district.problem, &solved, &district.start))
    }
}
