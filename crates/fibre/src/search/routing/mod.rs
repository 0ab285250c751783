//! The search for capacitated vehicle routing: one hub, no chains and symmetric distances, at any size.
//!
//! `savings` makes the first routes. `schedule` anneals them in slices, each on a district of neighbouring routes with
//! a small matrix of its own, so that a move costs the same however large the instance is.

mod cooling;
mod crossover;
mod district;
mod instance;
mod job;
mod pricer;
mod problem;
mod replica;
mod route_pool;
mod savings;
mod schedule;
mod sisr;
mod slice;
mod swap_star;
#[cfg(test)]
mod tests;
mod tours;
mod two_opt_star;

use crate::anytime::Rng;
use crate::model::{Design, Instance, Loop, Site};
pub(crate) use job::{Done, Job};
use problem::Route;
use schedule::Schedule;

pub(crate) struct Routing<'i> {
    pub schedule: Schedule<'i>,
    /// The site for each number of the problem.
    sites: Vec<Site>,
}

impl<'i> Routing<'i> {
    /// A search that has a first design already, if the instance is of this kind.
    pub fn new(instance: &'i Instance, seed: u64) -> Option<Routing<'i>> {
        let (problem, sites) = instance::problem(instance)?;
        Some(Routing { schedule: Schedule::new(problem, Rng::new(seed))?, sites })
    }

    pub fn design(&self) -> Design {
        let towers = |route: &Route| route.iter().map(|&customer| self.sites[customer as usize]).collect();
        let ring = |route: &Route| Loop::new(self.sites[0], towers(route));
        Design { loops: self.schedule.best().iter().map(ring).collect() }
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
