//! The ways of making one new solution. Each is a job that runs on any thread.

use std::sync::Arc;

use super::anneal::{Cooling, anneal};
use super::blend::blend;
use super::complete::complete;
use super::district::{District, neighbouring_loops};
use super::epoch::Shape;
use super::graft::graft;
use super::network::Network;
use super::pool::Pool;
use super::population::Member;
use super::problem::{Node, Problem, Solution};
use crate::anytime::Dice;
use crate::anytime::Interrupted;
use crate::fibre::Cost;

/// Where anneals start, in units of the problem's scale. Hotter forgets more of the start and settles later.
const HOT: f64 = 1.0;
const HOT_WITHOUT_CHAINS: f64 = 3.0;
const REHEAT: f64 = 0.6;
const SEAM_HEAT: f64 = 0.4;
/// Where they end. Colder polishes more and explores less.
const COLD: f64 = 0.04;
const PATCH_COLD: f64 = 0.025;
/// The most towers that a graft or a district aims for. More changes more at once, and succeeds less often.
const GRAFT_TOWERS: usize = 120;
const DISTRICT_TOWERS: usize = 100;
/// How many towers round each new arc of a graft are annealed. Wider mends more, more slowly.
const SEAM_WIDTH: usize = 4;
/// The share of crossings that first take the mate's small gains, which is quick but makes members alike.
const BLEND_FIRST: f64 = 0.6;
/// The share of districts that are solved from nothing. That finds new loops; reheating refines the old.
const AFRESH: f64 = 0.5;

/// What one job does.
pub(super) enum Recipe {
    /// Anneal the whole problem from nothing, or from this member if constraints thwart that.
    Found(Arc<Member>),
    /// Move some of the second parent's loops into the first, and anneal the seam.
    Cross([Arc<Member>; 2]),
    /// Solve a district of this member again.
    Rework(Arc<Member>),
    /// Choose pooled loops that together cost less than `ceiling`.
    Recombine { pool: Pool, ceiling: Cost, nodes: u64 },
}

/// A recipe with all that it needs.
pub(super) struct Job {
    pub problem: Arc<Problem>,
    pub recipe: Recipe,
    pub shape: Shape,
    pub dice: Dice,
    pub epoch: usize,
}

/// What a job made.
pub(super) struct Offspring {
    pub member: Option<Member>,
    pub recombined: bool,
    pub epoch: usize,
}

struct Breeder<'a> {
    dice: Dice,
    shape: Shape,
    moves: u64,
    interrupted: Interrupted<'a>,
}

impl Job {
    /// The offspring, and the work that it took in moves.
    pub fn run(self, interrupted: Interrupted<'_>) -> (Offspring, u64) {
        let problem = &*self.problem;
        // Copying and comparing solutions costs about a move for every few towers.
        let moves = 16 + problem.towers as u64 / 4;
        let mut breeder = Breeder { dice: self.dice, shape: self.shape, moves, interrupted };
        let solution = match &self.recipe {
            Recipe::Found(known) => Some(breeder.afresh(problem, &known.solution, self.shape.founder_depth)),
            Recipe::Cross([host, mate]) => breeder.cross(problem, host, mate),
            Recipe::Rework(host) => Some(breeder.rework(problem, &host.solution)),
            Recipe::Recombine { pool, ceiling, nodes } => {
                let (solution, work) = pool.recombine(problem, *ceiling, *nodes, interrupted);
                breeder.moves += work;
                solution
            }
        };
        let member =
            solution.filter(|solution| problem.admits(solution)).map(|solution| Member::new(problem, solution));
        (
            Offspring { member, recombined: matches!(self.recipe, Recipe::Recombine { .. }), epoch: self.epoch },
            breeder.moves,
        )
    }
}

/// The better of the two ways of blending two solutions; or `a`, if both make a loop too long.
pub(super) fn best_blend(problem: &Problem, a: &Solution, b: &Solution) -> Solution {
    let blends = [blend(problem, a, b), blend(problem, b, a)].into_iter().filter(|solution| problem.admits(solution));
    blends.min_by_key(|solution| solution.cost).unwrap_or_else(|| a.clone())
}

/// Anneals all of a solution again, from the temperature `hot`.
pub(super) fn reheat(
    problem: &Problem,
    start: &Solution,
    moves: u64,
    hot: f64,
    dice: &mut Dice,
    interrupted: Interrupted<'_>,
) -> Solution {
    let everywhere: Vec<Node> = (0..problem.towers as Node).collect();
    anneal(
        &mut Network::of(problem, &start.loops),
        &everywhere,
        Cooling { moves, hot, cold: PATCH_COLD },
        dice,
        interrupted,
    )
}

impl Breeder<'_> {
    fn anneal(&mut self, network: &mut Network<'_>, centres: &[Node], depth: f64, hot: f64) -> Solution {
        let cooling = Cooling { moves: (depth * centres.len() as f64) as u64, hot, cold: COLD };
        self.moves += cooling.moves;
        anneal(network, centres, cooling, &mut self.dice, self.interrupted)
    }

    fn anneal_all(&mut self, mut network: Network<'_>, depth: f64, hot: f64) -> Solution {
        let everywhere: Vec<Node> = (0..network.problem.towers as Node).collect();
        self.anneal(&mut network, &everywhere, depth, hot)
    }

    fn afresh(&mut self, problem: &Problem, known: &Solution, depth: f64) -> Solution {
        let mut network = Network::empty(problem);
        if !complete(&mut network, &mut self.dice).is_empty() {
            network = Network::of(problem, &known.loops);
        }
        self.anneal_all(network, depth, if problem.max_chain > 0 { HOT } else { HOT_WITHOUT_CHAINS })
    }

    fn cross(&mut self, problem: &Problem, host: &Member, mate: &Member) -> Option<Solution> {
        let differing: Vec<usize> =
            host.differences(mate).enumerate().filter_map(|(tower, differs)| differs.then_some(tower)).collect();
        let Some(&centre) = differing.get(self.dice.below(differing.len())) else {
            return Some(self.rework(problem, &host.solution));
        };
        let towers = 1 + self.dice.below(GRAFT_TOWERS.min(problem.towers / 2));
        let blended = self.dice.chance(BLEND_FIRST).then(|| blend(problem, &host.solution, &mate.solution));
        let blended = blended.filter(|blended| problem.admits(blended));
        let base = blended.as_ref().unwrap_or(&host.solution);
        let mut network = Network::of(problem, &graft(problem, base, &mate.solution, centre, towers, &mut self.dice));
        if !complete(&mut network, &mut self.dice).is_empty() {
            return None;
        }
        let rough = Member::new(problem, network.solution());
        let new_arcs = rough.differences(host).zip(rough.differences(mate)).map(|(host, mate)| host && mate);
        let scars = problem.near.iter().zip(new_arcs).filter(|&(_, new)| new);
        let mut seam: Vec<Node> = scars.flat_map(|(near, _)| &near.around[..SEAM_WIDTH]).copied().collect();
        seam.sort_unstable();
        seam.dedup();
        if seam.is_empty() {
            return Some(best_blend(problem, &rough.solution, base));
        }
        let child = self.anneal(&mut network, &seam, self.shape.child_depth, SEAM_HEAT);
        Some(best_blend(problem, &child, base))
    }

    fn rework(&mut self, problem: &Problem, host: &Solution) -> Solution {
        let (centre, towers) = (self.dice.below(problem.towers), 1 + self.dice.below(DISTRICT_TOWERS));
        let chosen = neighbouring_loops(problem, &host.loops, centre, towers, &mut self.dice);
        let district = District::new(problem, &host.loops, &chosen);
        let solved = if self.dice.chance(AFRESH) {
            self.afresh(&district.problem, &district.start, self.shape.child_depth)
        } else {
            self.anneal_all(Network::of(&district.problem, &district.start.loops), self.shape.child_depth, REHEAT)
        };
        district.whole(problem, &best_blend(&district.problem, &solved, &district.start))
    }
}
