//! Decides which job comes next in the search of one problem: a `population` evolves through the jobs in `breed`, and
//! a `pool` of its loops is recombined exactly.
//!
//! The budget is spent in `epoch`s of growing length, so a run that is stopped early still has a good design. Each
//! epoch founds a population of its own, and meets the earlier epochs' champions only late, lest they take it over.

use std::sync::Arc;

use super::breed::{Job, Offspring, Recipe};
use super::epoch::Epoch;
use super::pool::Pool;
use super::population::Member;
use super::problem::{Problem, Solution};
use crate::anytime::{Dice, Interrupted};
use crate::fibre::Cost;

/// The share of children made by crossing. The rest rework a district, which is slower but brings new loops.
const CROSSING: f64 = 0.92;
/// The share of the work spent on recombination, which pays most when the population is varied.
const RECOMBINING: f64 = 0.04;
/// One recombination may search the epoch's length over this many nodes, and at least `MIN_NODES`.
const RECOMBINATIONS: u64 = 200;
const MIN_NODES: u64 = 100;
/// The pool holds this times the cube root of the epoch's length, within these sizes. Larger is richer but slower.
const POOL_FACTOR: f64 = 6.0;
const POOL_SIZES: (f64, f64) = (200.0, 10_000.0);
/// When in an epoch the earlier champions join. Sooner refines them more; later lets a rival to them grow.
const MEET_CHAMPIONS: f64 = 0.6;

pub(super) struct Evolution {
    pub problem: Arc<Problem>,
    dice: Dice,
    best: Arc<Member>,
    /// The designs to start from, and the best of each finished epoch.
    champions: Vec<Arc<Member>>,
    pool: Pool,
    epoch: Epoch,
    /// Moves spent in all, and of those on recombination.
    spent: u64,
    spent_recombining: u64,
    recombining: bool,
}

impl Evolution {
    pub fn new(problem: Problem, first: Solution, dice: Dice) -> Evolution {
        let (best, problem) = (Arc::new(Member::new(&problem, first)), Arc::new(problem));
        let (champions, pool, epoch) = Default::default();
        Evolution { problem, dice, best, champions, pool, epoch, spent: 0, spent_recombining: 0, recombining: false }
    }

    pub fn best(&self) -> &Solution {
        &self.best.solution
    }

    /// Spends `moves` on this thread.
    pub fn run_alone(&mut self, moves: u64, interrupted: Interrupted<'_>) {
        while self.spent < moves && !interrupted() {
            let (offspring, spent) = self.next(moves - self.spent).run(interrupted);
            self.absorb(offspring, spent);
        }
    }

    /// Takes in a solution from elsewhere.
    pub fn adopt(&mut self, solution: Solution) {
        let member = Arc::new(Member::new(&self.problem, solution));
        self.record(&member);
        self.champions.push(member);
    }

    fn record(&mut self, member: &Arc<Member>) {
        self.pool.add(&self.problem, &member.solution.loops, member.solution.cost);
        if member.solution.cost < self.best().cost {
            self.best = member.clone();
        }
    }

    /// The next job, given the moves that are left. The problem must have a tower.
    pub fn next(&mut self, left: u64) -> Job {
        self.advance(left);
        let (epoch, dice) = (&mut self.epoch, &mut self.dice);
        let recipe = if epoch.founders_left > 0 || epoch.population.size() == 0 {
            epoch.founders_left = epoch.founders_left.saturating_sub(1);
            Recipe::Found(self.best.clone())
        } else if !self.recombining && (self.spent_recombining as f64) < RECOMBINING * self.spent as f64 {
            self.recombining = true;
            let ceiling = epoch.population.best().map_or(Cost::MAX, |best| best.solution.cost);
            let nodes = MIN_NODES + epoch.length / RECOMBINATIONS;
            self.pool.trim(self.pool_size());
            Recipe::Recombine { pool: self.pool.clone(), ceiling, nodes }
        } else {
            let [host, mate] = epoch.population.parents(dice);
            if dice.chance(CROSSING) { Recipe::Cross([host, mate]) } else { Recipe::Rework(host) }
        };
        Job {
            problem: self.problem.clone(),
            recipe,
            shape: self.epoch.shape,
            dice: self.dice.fork(),
            epoch: self.epoch.number,
        }
    }

    fn pool_size(&self) -> usize {
        (POOL_FACTOR * (self.epoch.length as f64).cbrt()).clamp(POOL_SIZES.0, POOL_SIZES.1) as usize
    }

    /// Moves the epoch on, or begins the next.
    fn advance(&mut self, left: u64) {
        if !self.epoch.advance(self.spent, left) {
            self.champions.extend(self.epoch.population.best().cloned());
            self.epoch = self.epoch.successor(&self.problem, self.spent, left);
            self.pool = Pool::default();
        }
        // The first epoch's champions are the user's starts, which are there to be continued at once.
        if !self.epoch.met_champions && (self.epoch.number == 1 || self.epoch.progress > MEET_CHAMPIONS) {
            self.epoch.met_champions = true;
            for champion in self.champions.clone() {
                self.record(&champion);
                self.epoch.admit(champion);
            }
        }
    }

    /// Takes in a job's result and the moves that it took.
    pub fn absorb(&mut self, offspring: Offspring, moves: u64) {
        self.spent += moves;
        if offspring.recombined {
            (self.recombining, self.spent_recombining) = (false, self.spent_recombining + moves);
        }
        let Some(member) = offspring.member.map(Arc::new) else { return };
        if offspring.epoch == self.epoch.number {
            self.record(&member);
            self.epoch.admit(member);
        } else if member.solution.cost < self.best().cost {
            self.best = member.clone();
            self.champions.push(member);
        }
        if self.pool.size() > 4 * self.pool_size() {
            self.pool.trim(self.pool_size());
        }
    }
}
