//! A hybrid genetic search (Vidal and others, 2012). This file decides which job comes next: a `population` evolves by
//! the operators in `offspring`, and a pool of loops is recombined exactly.
//!
//! The budget is spent in `restart`s of growing length, so a run that is stopped early still has a good design. Each
//! founds a population of its own, and meets the earlier ones' champions only late, lest they take it over.

mod offspring;
mod partition_crossover;
mod population;
mod restart;
mod srex;

use std::sync::Arc;

use super::state::{Solution, Subproblem};
use crate::anytime::{Interrupted, Rng};
use crate::problem::{Cost, Loop};
use crate::solve::pool::Pool;
use offspring::Operator;
pub(crate) use offspring::{Job, Offspring};
pub(crate) use partition_crossover::best_crossover;
#[cfg(test)]
pub(crate) use partition_crossover::partition_crossover;
use population::Member;
use restart::Restart;

/// The share of children made by crossing. The rest rework a district, which is slower but brings new loops.
const CROSSING: f64 = 0.92;
/// The share of the work spent on recombination, which pays most when the population is varied.
const RECOMBINING: f64 = 0.04;
/// One recombination may search the restart's length over this many nodes, and at least `MIN_NODES`.
const RECOMBINATIONS: u64 = 200;
const MIN_NODES: u64 = 100;
/// The pool holds this times the cube root of the restart's length, within these sizes. Larger is richer but slower.
const POOL_FACTOR: f64 = 6.0;
const POOL_SIZES: (f64, f64) = (200.0, 10_000.0);
/// When in a restart the earlier champions join. Sooner refines them more; later lets a rival to them grow.
const MEET_CHAMPIONS: f64 = 0.6;

pub(crate) struct Genetic {
    pub subproblem: Arc<Subproblem>,
    rng: Rng,
    best: Arc<Member>,
    /// The designs to start from, and the best of each finished restart.
    champions: Vec<Arc<Member>>,
    pool: Pool<Loop>,
    /// The loops of earlier restarts, which join the pool when their champions do.
    earlier_loops: Pool<Loop>,
    restart: Restart,
    /// Moves spent in all, and of those on recombination.
    spent: u64,
    spent_recombining: u64,
    recombining: bool,
}

impl Genetic {
    pub fn new(subproblem: Subproblem, first: Solution, rng: Rng) -> Genetic {
        let (best, subproblem) = (Arc::new(Member::new(&subproblem, first)), Arc::new(subproblem));
        Genetic {
            subproblem,
            rng,
            best,
            champions: Default::default(),
            pool: Default::default(),
            earlier_loops: Default::default(),
            restart: Default::default(),
            spent: 0,
            spent_recombining: 0,
            recombining: false,
        }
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
        let member = Arc::new(Member::new(&self.subproblem, solution));
        self.record(&member);
        self.champions.push(member);
    }

    fn record(&mut self, member: &Arc<Member>) {
        for ring in &member.solution.loops {
            self.pool.add(&*self.subproblem, ring, member.solution.cost);
        }
        if member.solution.cost < self.best().cost {
            self.best = member.clone();
        }
    }

    /// The next job, given the moves that are left. The problem must have a tower.
    pub fn next(&mut self, left: u64) -> Job {
        self.advance(left);
        let (restart, rng) = (&mut self.restart, &mut self.rng);
        let operator = if restart.founders_left > 0 || restart.population.size() == 0 {
            restart.founders_left = restart.founders_left.saturating_sub(1);
            Operator::Found(self.best.clone())
        } else if !self.recombining && (self.spent_recombining as f64) < RECOMBINING * self.spent as f64 {
            self.recombining = true;
            let ceiling = restart.population.best().map_or(Cost::MAX, |best| best.solution.cost);
            let nodes = MIN_NODES + restart.length / RECOMBINATIONS;
            self.pool.trim(self.pool_size());
            Operator::Recombine { pool: self.pool.clone(), ceiling, nodes }
        } else {
            let [host, mate] = restart.population.parents(rng);
            if rng.chance(CROSSING) { Operator::Cross([host, mate]) } else { Operator::Rework(host) }
        };
        Job {
            subproblem: self.subproblem.clone(),
            operator,
            shape: self.restart.shape,
            rng: self.rng.fork(),
            restart: self.restart.number,
        }
    }

    fn pool_size(&self) -> usize {
        (POOL_FACTOR * (self.restart.length as f64).cbrt()).clamp(POOL_SIZES.0, POOL_SIZES.1) as usize
    }

    /// Moves the restart on, or begins the next.
    fn advance(&mut self, left: u64) {
        if !self.restart.advance(self.spent, left) {
            self.champions.extend(self.restart.population.best().cloned());
            self.restart = self.restart.successor(&self.subproblem, self.spent, left);
            self.earlier_loops.merge(&*self.subproblem, std::mem::take(&mut self.pool));
        }
        // The first restart's champions are the user's starts, which are there to be continued at once.
        if !self.restart.met_champions && (self.restart.number == 1 || self.restart.progress > MEET_CHAMPIONS) {
            self.pool.merge(&*self.subproblem, std::mem::take(&mut self.earlier_loops));
            self.restart.met_champions = true;
            for champion in self.champions.clone() {
                self.record(&champion);
                self.restart.admit(champion);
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
        if offspring.restart == self.restart.number {
            self.record(&member);
            self.restart.admit(member);
        } else if member.solution.cost < self.best().cost {
            self.best = member.clone();
            self.champions.push(member);
        }
        if self.pool.size() > 4 * self.pool_size() {
            self.pool.trim(self.pool_size());
        }
    }
}
