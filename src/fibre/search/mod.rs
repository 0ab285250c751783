//! The search for short designs.
//!
//! The local core is `anneal`, over `ruin` and `recreate`. Above it a `population` evolves through the jobs in `breed`,
//! and a `pool` of its loops is recombined exactly. This file decides which job comes next.
//!
//! The budget is spent in epochs of growing length, so a run that is stopped early still has a good design. Each
//! epoch founds a population of its own, and meets the earlier epochs' champions only late, lest they take it over.

mod anneal;
mod blend;
mod breed;
mod dice;
mod district;
mod graft;
mod network;
mod partition;
mod pool;
mod population;
mod problem;
mod recreate;
mod ruin;
#[cfg(test)]
mod tests;
pub mod lab;
use lab::k;

use std::sync::Arc;

use super::{Cost, Design, Instance};
pub(super) use breed::{Job, Offspring};
use breed::{Recipe, greedy};
use dice::Dice;
use pool::Pool;
use population::{Member, Population};
use problem::Problem;

/// The search on one instance, which must admit a design.
pub(super) struct Search {
    problem: Arc<Problem>,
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

/// One population, from its founding to its convergence.
#[derive(Default)]
struct Epoch {
    number: usize,
    population: Population,
    capacity: usize,
    founders_left: usize,
    /// Moves per tower of an anneal.
    depth: f64,
    /// The moves spent before it, and its own share. The last epoch has whatever is left.
    start: u64,
    length: u64,
    is_last: bool,
    /// The share of it that is over.
    progress: f64,
    /// How far apart its founders were.
    spread: f64,
    met_champions: bool,
}

impl Epoch {
    fn new(number: usize, towers: usize, spent: u64, left: u64) -> Epoch {
        let wanted = (k(70, 2000.) as u64 * towers as u64).max(k(71, 3.) as u64 * spent).min((k(72, 1e9) * towers as f64) as u64);
        let is_last = left / 3 < wanted;
        let length = if is_last { left } else { wanted };
        let per_tower = length as f64 / towers as f64 / 1500.0;
        let capacity = (k(51, 12.) * per_tower.powf(k(73, 0.5))).clamp(2.0, 300.0) as usize;
        let depth = (k(52, 25.) * per_tower.powf(k(74, 0.4))).max(1.0);
        Epoch { number, capacity, founders_left: capacity, depth, start: spent, length, is_last, ..Epoch::default() }
    }

    fn admit(&mut self, member: Arc<Member>) {
        let radius = self.spread * k(67, 0.4) * (1.0 - self.progress / k(75, 1.0));
        self.population.admit(member, self.capacity, radius as u16);
        if self.spread == 0.0 && self.population.size() == self.capacity {
            self.spread = self.population.spread();
        }
    }
}

impl Search {
    /// A search that has a first design already.
    pub fn new(instance: &Instance, seed: u64) -> Search {
        let (problem, mut dice) = (Arc::new(Problem::new(instance)), Dice::new(seed));
        let best = Arc::new(Member::new(&problem, greedy(&problem, &mut dice).solution()));
        let (champions, pool, epoch) = Default::default();
        Search { problem, dice, best, champions, pool, epoch, spent: 0, spent_recombining: 0, recombining: false }
    }

    pub fn cost(&self) -> Cost {
        self.best.solution.cost
    }

    pub fn design(&self) -> Design {
        self.problem.design(&self.best.solution)
    }

    /// Takes in a valid design from elsewhere.
    pub fn adopt(&mut self, design: &Design) {
        let member = Arc::new(Member::new(&self.problem, self.problem.adopt(design)));
        self.record(&member);
        self.champions.push(member);
    }

    fn record(&mut self, member: &Arc<Member>) {
        self.pool.add(&self.problem, &member.solution.loops, member.solution.cost);
        if member.solution.cost < self.cost() {
            self.best = member.clone();
        }
    }

    /// The next job, given the moves that are left. The instance must have a tower.
    pub fn next(&mut self, left: u64) -> Job {
        self.advance(left);
        let (epoch, dice) = (&mut self.epoch, &mut self.dice);
        let mut depth = epoch.depth;
        let recipe = if epoch.founders_left > 0 || epoch.population.size() == 0 {
            epoch.founders_left = epoch.founders_left.saturating_sub(1);
            depth *= k(76, 1.0);
            Recipe::Found
        } else if !self.recombining && (self.spent_recombining as f64) < k(53, 0.08) * self.spent as f64 {
            self.recombining = true;
            let ceiling = epoch.population.best().map_or(Cost::MAX, |best| best.solution.cost);
            self.pool.trim(self.pool_size());
            Recipe::Recombine { pool: self.pool.clone(), ceiling, nodes: self.epoch.length / k(77, 200.) as u64 + 100 }
        } else {
            let parents = epoch.population.parents(k(78, 1.) as usize, dice);
            if dice.chance(k(56, 0.85)) { Recipe::Cross(parents) } else { Recipe::Rework(parents[0].clone()) }
        };
        Job { problem: self.problem.clone(), recipe, depth, dice: self.dice.fork(), epoch: self.epoch.number }
    }

    fn pool_size(&self) -> usize {
        (k(54, 500.) * (self.epoch.length as f64 / 8e5).powf(k(79, 0.35))).clamp(200.0, 20_000.0) as usize
    }

    /// Moves the epoch on, or begins the next.
    fn advance(&mut self, left: u64) {
        let used = self.spent - self.epoch.start;
        if self.epoch.is_last {
            self.epoch.length = used.saturating_add(left).saturating_add(1);
        }
        if used >= self.epoch.length {
            if k(99, 0.) > 0. { eprintln!("epoch {} len {} pop {} depth {:.0} best {:?}", self.epoch.number, self.epoch.length, self.epoch.capacity, self.epoch.depth, self.epoch.population.best().map(|b| b.solution.cost)); }
            self.champions.extend(self.epoch.population.best().cloned());
            self.epoch = Epoch::new(self.epoch.number + 1, self.problem.towers, self.spent, left);
            if self.epoch.number > 1 { self.pool = Pool::default(); }
        } else {
            self.epoch.progress = used as f64 / self.epoch.length as f64;
        }
        if !self.epoch.met_champions && (self.epoch.number == 1 || self.epoch.progress > k(80, 0.6)) {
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
        } else if member.solution.cost < self.cost() {
            self.best = member.clone();
            self.champions.push(member);
        }
        if self.pool.size() > 4 * self.pool_size() {
            self.pool.trim(self.pool_size());
        }
    }
}
