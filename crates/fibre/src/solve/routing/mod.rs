//! The search for capacitated vehicle routing: one hub, no chains and symmetric distances, at any size.
//!
//! `savings` makes the first routes. `schedule` anneals them in slices, each on a district of neighbouring routes with
//! a small matrix of its own, so that a move costs the same however large the problem is.

mod cooling;
mod crossover;
mod cvrp;
mod district;
mod job;
mod linked;
mod pricer;
mod recognise;
mod replica;
mod savings;
mod schedule;
mod sisr;
mod slice;
mod swap_star;
#[cfg(test)]
mod tests;
mod two_opt_star;

use super::search::{Search, Snapshot};
use crate::anytime::{Interrupted, Rng};
use crate::problem::{Cost, Design, Loop, Problem, Site};
use cvrp::Route;
use job::{Done, Job};
use schedule::Schedule;

pub(crate) struct Routing<'i> {
    pub schedule: Schedule<'i>,
    /// The site for each number of the problem.
    sites: Vec<Site>,
}

impl<'i> Routing<'i> {
    /// A search that has a first design already, if the problem is of this kind.
    pub fn new(problem: &'i Problem, seed: u64) -> Option<Routing<'i>> {
        let (cvrp, sites) = recognise::cvrp(problem)?;
        Some(Routing { schedule: Schedule::new(cvrp, Rng::new(seed))?, sites })
    }

    pub fn design(&self) -> Design {
        let towers = |route: &Route| route.iter().map(|&customer| self.sites[customer as usize]).collect();
        let ring = |route: &Route| Loop::new(self.sites[0], towers(route));
        Design::new(self.schedule.best().iter().map(ring).collect())
    }

    /// Takes in valid designs from elsewhere.
    pub fn adopt_all<'d>(&mut self, designs: impl IntoIterator<Item = &'d Design>) {
        let mut numbers = vec![0; self.sites.len()];
        (0..).zip(&self.sites).for_each(|(number, site)| numbers[site.index()] = number);
        let route = |ring: &Loop| ring.towers.iter().map(|tower| numbers[tower.index()]).collect();
        let routes = |design: &Design| design.loops.iter().filter(|ring| !ring.towers.is_empty()).map(route).collect();
        self.schedule.adopt(designs.into_iter().map(routes));
    }
}

impl<'i> Search for Routing<'i> {
    type Job = Job<'i>;
    type Done = Done;

    fn cost(&self) -> Cost {
        self.schedule.cost()
    }

    fn snapshot(&self) -> Snapshot {
        let design = self.design();
        Box::new(|| design)
    }

    fn has_choices(&self) -> bool {
        true
    }

    fn adopt(&mut self, design: &Design) {
        self.adopt_all([design]);
    }

    fn next(&mut self, left: u64) -> Job<'i> {
        self.schedule.next(left)
    }

    fn run(job: Job<'i>, interrupted: Interrupted<'_>) -> (Done, u64) {
        job.run(interrupted)
    }

    fn absorb(&mut self, done: Done, moves: u64) {
        self.schedule.absorb(done, moves);
    }
}
