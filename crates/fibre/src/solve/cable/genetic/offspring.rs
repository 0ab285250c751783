//! The ways of making one new solution. Each is a job that runs on any thread.

use std::sync::Arc;

use super::partition_crossover::{best_crossover, partition_crossover};
use super::population::Member;
use super::restart::Shape;
use super::srex::srex;
use crate::anytime::{Attempt, Interrupted, Rng};
use crate::problem::{Cost, Loop};
use crate::solve::cable::construct::complete;
use crate::solve::cable::local::{Cooling, anneal, anneal_all};
use crate::solve::cable::state::{District, LinkedDesign, Node, Solution, Subproblem, neighbouring_loops};
use crate::solve::pool::Pool;

/// Where anneals start, in units of the problem's scale. Hotter forgets more of the start and settles later.
const HOT: f64 = 0.85;
const HOT_WITHOUT_CHAINS: f64 = 3.0;
const REHEAT: f64 = 0.35;
const SEAM_HEAT: f64 = 0.15;
/// The most towers that an exchange or a district aims for. More changes more at once, and succeeds less often.
const SREX_TOWERS: usize = 200;
const DISTRICT_TOWERS: usize = 200;
/// How many towers round each new arc of an exchange are annealed. Wider repairs more, more slowly.
const SEAM_WIDTH: usize = 6;
/// The share of crossings that first take the mate's small gains, which is quick but makes members alike.
const PARTITION_FIRST: f64 = 0.9;
/// The share of crossings that change a loop of their own in place of taking the mate's, and of those, that turn it round.
/// More brings in loops that no member has, and succeeds less often.
const MUTATE: f64 = 0.18;
const REVERSE: f64 = 0.3;
/// The share of districts that are solved from nothing. That finds new loops; reheating refines the old.
const AFRESH: f64 = 0.5;

/// What one job does.
pub(crate) enum Operator {
    /// Anneal the whole problem from nothing, or from this member if constraints thwart that.
    Found(Arc<Member>),
    /// Move some of the second parent's loops into the first, and anneal the seam.
    Cross([Arc<Member>; 2]),
    /// Solve a district of this member again.
    Rework(Arc<Member>),
    /// Choose pooled loops that together cost less than `ceiling`.
    Recombine { pool: Pool<Loop>, ceiling: Cost, nodes: u64 },
}

impl Operator {
    /// Its name, and the cost that it has to beat.
    fn aim(&self) -> (&'static str, Cost) {
        match self {
            Operator::Found(known) => ("cable job: found", known.solution.cost),
            Operator::Cross([host, mate]) => ("cable job: cross", host.solution.cost.min(mate.solution.cost)),
            Operator::Rework(host) => ("cable job: rework", host.solution.cost),
            Operator::Recombine { ceiling, .. } => ("cable job: recombine", *ceiling),
        }
    }
}

/// An operator with all that it needs.
pub(crate) struct Job {
    pub subproblem: Arc<Subproblem>,
    pub operator: Operator,
    pub shape: Shape,
    pub rng: Rng,
    pub restart: usize,
}

/// What a job made.
pub(crate) struct Offspring {
    pub member: Option<Member>,
    pub recombined: bool,
    pub restart: usize,
}

struct Operators<'a> {
    rng: Rng,
    shape: Shape,
    moves: u64,
    interrupted: Interrupted<'a>,
}

impl Job {
    /// The offspring, and the work that it took in moves.
    pub fn run(self, interrupted: Interrupted<'_>) -> (Offspring, u64) {
        let subproblem = &*self.subproblem;
        // Copying and comparing solutions costs about a move for every few towers.
        let moves = 16 + subproblem.towers as u64 / 4;
        let mut operators = Operators { rng: self.rng, shape: self.shape, moves, interrupted };
        let attempt = Attempt::start();
        let solution = match &self.operator {
            Operator::Found(known) => Some(operators.afresh(subproblem, &known.solution, self.shape.founder_depth)),
            Operator::Cross([host, mate]) => operators.cross(subproblem, host, mate),
            Operator::Rework(host) => Some(operators.rework(subproblem, &host.solution)),
            Operator::Recombine { pool, ceiling, nodes } => {
                let (loops, work) = pool.recombine(subproblem, *ceiling, *nodes, interrupted);
                let solution = loops.map(|loops| subproblem.solution(loops));
                operators.moves += work;
                solution
            }
        };
        let member =
            solution.filter(|solution| subproblem.admits(solution)).map(|solution| Member::new(subproblem, solution));
        let (name, to_beat) = self.operator.aim();
        attempt.end(name, || member.as_ref().map_or(0.0, |member| (to_beat - member.solution.cost) as f64));
        (
            Offspring {
                member,
                recombined: matches!(self.operator, Operator::Recombine { .. }),
                restart: self.restart,
            },
            operators.moves,
        )
    }
}

impl Operators<'_> {
    /// Counts the moves of an anneal round so many centres.
    fn cooling(&mut self, centres: usize, depth: f64, hot: f64) -> Cooling {
        let moves = (depth * centres as f64) as u64;
        self.moves += moves;
        Cooling { moves, hot }
    }

    fn afresh(&mut self, subproblem: &Subproblem, known: &Solution, depth: f64) -> Solution {
        let mut network = LinkedDesign::empty(subproblem);
        if !complete(&mut network, &mut self.rng).is_empty() {
            network = LinkedDesign::of(subproblem, &known.loops);
        }
        let cooling =
            self.cooling(subproblem.towers, depth, if subproblem.max_chain > 0 { HOT } else { HOT_WITHOUT_CHAINS });
        anneal_all(network, cooling, &mut self.rng, self.interrupted)
    }

    fn cross(&mut self, subproblem: &Subproblem, host: &Member, mate: &Member) -> Option<Solution> {
        let differing: Vec<usize> =
            host.differences(mate).enumerate().filter_map(|(tower, differs)| differs.then_some(tower)).collect();
        let Some(&centre) = differing.get(self.rng.below(differing.len())) else {
            return Some(self.rework(subproblem, &host.solution));
        };
        let towers = 1 + self.rng.below(SREX_TOWERS.min(subproblem.towers / 2));
        let crossed =
            self.rng.chance(PARTITION_FIRST).then(|| partition_crossover(subproblem, &host.solution, &mate.solution));
        let crossed = crossed.filter(|crossed| subproblem.admits(crossed));
        let base = crossed.as_ref().unwrap_or(&host.solution);
        let loops = if self.rng.chance(MUTATE) {
            self.mutate(base.loops.clone())
        } else {
            srex(subproblem, base, &mate.solution, centre, towers, &mut self.rng)
        };
        if !loops.iter().all(|ring| subproblem.admits_loop(ring)) {
            return crossed;
        }
        let mut network = LinkedDesign::of(subproblem, &loops);
        if !complete(&mut network, &mut self.rng).is_empty() {
            return None;
        }
        let rough = Member::new(subproblem, network.solution());
        let new_arcs = rough.differences(host).zip(rough.differences(mate)).map(|(host, mate)| host && mate);
        let scars = subproblem.near.iter().zip(new_arcs).filter(|&(_, new)| new);
        let mut seam: Vec<Node> = scars.flat_map(|(near, _)| &near.around[..SEAM_WIDTH]).copied().collect();
        seam.sort_unstable();
        seam.dedup();
        if seam.is_empty() {
            return Some(best_crossover(subproblem, &rough.solution, base));
        }
        let cooling = self.cooling(seam.len(), self.shape.child_depth, SEAM_HEAT);
        let child = anneal(&mut network, &seam, cooling, &mut self.rng, self.interrupted);
        Some(best_crossover(subproblem, &child, base))
    }

    /// Turns a loop round, or drops the smaller of two: changes that no anneal makes, since half of one never pays.
    fn mutate(&mut self, mut loops: Vec<Loop>) -> Vec<Loop> {
        let [one, other] = [(); 2].map(|()| self.rng.below(loops.len()));
        if self.rng.chance(REVERSE) {
            loops[one].towers.reverse();
        } else {
            loops.swap_remove(if loops[one].towers.len() < loops[other].towers.len() { one } else { other });
        }
        loops
    }

    fn rework(&mut self, subproblem: &Subproblem, host: &Solution) -> Solution {
        let (centre, towers) = (self.rng.below(subproblem.towers), 1 + self.rng.below(DISTRICT_TOWERS));
        let chosen = neighbouring_loops(subproblem, &host.loops, centre, towers, &mut self.rng);
        let district = District::new(subproblem, &host.loops, &chosen);
        let depth = self.shape.child_depth;
        let solved = if self.rng.chance(AFRESH) {
            self.afresh(&district.subproblem, &district.start, depth)
        } else {
            let cooling = self.cooling(district.subproblem.towers, depth, REHEAT);
            anneal_all(
                LinkedDesign::of(&district.subproblem, &district.start.loops),
                cooling,
                &mut self.rng,
                self.interrupted,
            )
        };
        district.whole(subproblem, &best_crossover(&district.subproblem, &solved, &district.start))
    }
}
