//! Anneals of all the routes, handed out in slices, each on a district that no other job has.

use std::sync::Arc;

use super::cooling::{Cooling, Stage};
use super::crossover::cheaper_parts;
use super::cvrp::{Cvrp, Route};
use super::district::Subproblem;
use super::job::{Done, Job, Reservation, Task};
use super::replica::{Extent, Replica};
use super::savings::savings;
use super::slice::Slice;
use crate::anytime::Rng;
use crate::solve::pool::Pool;

/// A district has about so many customers, or so many routes if that is more. Smaller ones stay in the cache, and
/// have more border.
const CUSTOMERS: usize = 600;
const ROUTES: usize = 20;
/// Up to this many customers, each thread anneals them all in a replica of its own.
const WHOLE: usize = 1100;
/// Where threads share a replica, districts shrink to make room, but not below this many routes.
const LEAST_ROUTES: usize = 6;
/// The moves of a slice for each customer, unless the anneal would then have fewer than so many passes.
const DEPTH: f64 = 60.0;
const PASSES: f64 = 25.0;
/// The first and the least price of overload, in mean arcs for a mean demand.
const FIRST_PENALTY: f64 = 30.0;
const LEAST_PENALTY: f64 = 15.0;
/// Empty routes that a district starts with.
const SPARE_ROUTES: usize = 4;
/// So many times in an anneal, each replica becomes a copy of the cheapest (population annealing).
const SELECTIONS: f64 = 8.0;
/// The routes that the pool keeps. More combine in more ways, and make a slower program.
const POOL_SIZE: usize = 2000;
/// Routes go to the pool once one of several anneals has come so far. Recombining them may take this share of its moves.
const POOLING: f64 = 0.5;
const RECOMBINING: f64 = 0.02;

pub(crate) struct Schedule<'m> {
    cvrp: Arc<Cvrp<'m>>,
    /// There are several only if the routes are too few for all threads. Each has the last selection that it met.
    replicas: Vec<(Replica, usize)>,
    /// The best routes from starts and from replicas that have gone, and their cost.
    kept: (i64, Vec<Route>),
    /// The district of all customers, once one has been needed.
    whole: Option<Arc<Subproblem>>,
    /// The mean arc between customers, and that for a mean demand.
    arc: f64,
    arc_per_demand: f64,
    cooling: Cooling,
    pool: Pool<Route>,
    restarts: usize,
    /// The most jobs that have been out at once.
    threads: usize,
    rng: Rng,
}

impl<'m> Schedule<'m> {
    /// A search that has routes already, unless the first ones are more than are allowed.
    pub fn new(cvrp: Cvrp<'m>, rng: Rng) -> Option<Schedule<'m>> {
        let routes = Some(savings(&cvrp)).filter(|routes| routes.len() <= cvrp.max_routes)?;
        let arcs = routes.iter().flat_map(|route| route.windows(2)).map(|arc| cvrp.metric.between(arc[0], arc[1]));
        let arc = (arcs.sum::<i64>() as f64 / (cvrp.customers() - routes.len()).max(1) as f64).max(1.0);
        let arc_per_demand = arc * cvrp.customers() as f64 / cvrp.demands.iter().sum::<i64>().max(1) as f64;
        let replica = Replica::new(&cvrp, routes.clone(), FIRST_PENALTY * arc_per_demand);
        Some(Schedule {
            cooling: Cooling::new(cvrp.customers()),
            cvrp: Arc::new(cvrp),
            kept: (replica.cost, routes),
            replicas: vec![(replica, 0)],
            whole: None,
            arc,
            arc_per_demand,
            pool: Pool::default(),
            restarts: 0,
            threads: 1,
            rng,
        })
    }

    fn leader(&self) -> Option<&Replica> {
        let replicas = self.replicas.iter().map(|(replica, _)| replica);
        replicas.min_by_key(|replica| replica.best_cost).filter(|replica| replica.best_cost < self.kept.0)
    }

    pub fn cost(&self) -> i64 {
        self.leader().map_or(self.kept.0, |replica| replica.best_cost)
    }

    pub fn best(&self) -> Vec<Route> {
        self.leader().map_or_else(|| self.kept.1.clone(), |replica| replica.best().cloned().collect())
    }

    /// Takes in valid routes from elsewhere. If that gains anything, the anneal goes on from there.
    pub fn adopt(&mut self, starts: impl Iterator<Item = Vec<Route>>) {
        // The starts meet each other first, since they are likelier to have parts in common.
        let cross = |one, other| cheaper_parts(&self.cvrp, [one, other]);
        let child = starts.reduce(cross).map(|merged| cross(self.best(), merged));
        if let Some(child) = child.filter(|child| self.cvrp.total(child) < self.cost()) {
            self.restart(child);
        }
    }

    /// Goes on from the best routes so far.
    fn restart(&mut self, best: Vec<Route>) {
        let replica = Replica::new(&self.cvrp, best.clone(), FIRST_PENALTY * self.arc_per_demand);
        (self.kept, self.replicas) = ((replica.cost, best), vec![(replica, 0)]);
        self.restarts += 1;
    }

    fn extent(&self) -> Extent {
        let (customers, routes) = (self.cvrp.customers(), self.replicas[0].0.route_count());
        if customers <= WHOLE {
            return Extent { customers, routes };
        }
        // Unless some routes stay free, each thread would get the same district again and again.
        let shares = if self.threads == 1 { 1 } else { self.threads + 1 };
        Extent { customers: CUSTOMERS.min(customers / shares), routes: ROUTES.min(routes / shares).max(LEAST_ROUTES) }
    }

    fn cheapest(&self) -> &Replica {
        self.replicas.iter().map(|(replica, _)| replica).min_by_key(|replica| replica.cost).expect("there is one")
    }

    /// A district of the first replica that has one free.
    fn borrow(&mut self, selection: usize) -> (usize, Vec<usize>) {
        self.threads =
            self.threads.max(1 + self.replicas.iter().map(|(replica, _)| replica.reservations).sum::<usize>());
        let extent = self.extent();
        for index in 0.. {
            if index == self.replicas.len() {
                self.replicas.push((self.cheapest().copy(&self.cvrp), selection));
            }
            let (own, met) = &self.replicas[index];
            if *met != selection && own.reservations == 0 {
                if self.cheapest().cost < own.cost {
                    if own.best_cost < self.kept.0 {
                        self.kept = (own.best_cost, own.best().cloned().collect());
                    }
                    self.replicas[index].0 = self.cheapest().copy(&self.cvrp);
                }
                self.replicas[index].1 = selection;
            }
            if let Some(slots) = self.replicas[index].0.gather(&self.cvrp, extent, &mut self.rng) {
                return (index, slots);
            }
        }
        unreachable!("a new replica has every route free")
    }

    /// The next job, given the moves that are left.
    pub fn next(&mut self, left: u64) -> Job<'m> {
        let (stage, spent) = (self.cooling.stage, self.cooling.spent);
        let task = if self.cooling.advance(left) && stage == Stage::OneOfSeveral {
            self.restart(self.best());
            remember(&mut self.pool, &self.cvrp, &self.kept.1, self.kept.0);
            let mut pool = self.pool.clone();
            pool.trim(POOL_SIZE);
            Task::Recombine { pool, ceiling: self.kept.0, effort: (RECOMBINING * spent as f64) as u64 }
        } else {
            self.slice(left)
        };
        Job { cvrp: self.cvrp.clone(), task }
    }

    fn slice(&mut self, left: u64) -> Task {
        let (index, slots) = self.borrow((self.cooling.progress() * SELECTIONS) as usize);
        let replica = &mut self.replicas[index].0;
        let ((routes, penalties), spare) = (replica.reserve(&slots), SPARE_ROUTES.min(replica.spare));
        replica.spare -= spare;
        let size = routes.iter().map(Vec::len).sum::<usize>();
        let moves = (DEPTH.min(self.cooling.depth() / PASSES) * size as f64) as u64;
        let slice = Slice {
            moves: moves.min(left / (2 * self.threads as u64)).max(1),
            temperature: self.arc * self.cooling.temperature(),
            least_penalty: LEAST_PENALTY * self.arc_per_demand,
            penalties,
        };
        let reservation = Reservation { restart: self.restarts, replica: index, slots, spare };
        let district = self.whole.clone().filter(|whole| whole.sites() == size + 1);
        Task::Anneal { reservation, district, routes, slice, rng: self.rng.fork() }
    }

    /// Takes in a job's result and the moves that it took.
    pub fn absorb(&mut self, done: Done, moves: u64) {
        match done {
            Done::Annealed { reservation, routes, penalties, whole } if reservation.restart == self.restarts => {
                self.cooling.spent += moves;
                self.whole = whole.or(self.whole.take());
                let replica = &mut self.replicas[reservation.replica].0;
                if let Some((routes, change)) = &routes
                    && self.cooling.stage == Stage::OneOfSeveral
                    && self.cooling.progress() > POOLING
                {
                    remember(&mut self.pool, &self.cvrp, routes, replica.cost + change);
                }
                replica.spare += reservation.spare;
                replica.release(&reservation.slots, routes, &penalties);
            }
            Done::Annealed { .. } => {}
            Done::Recombined(routes) => self.adopt(routes.into_iter()),
        }
    }
}

/// Adds the routes of a design that costs `total`.
fn remember(pool: &mut Pool<Route>, cvrp: &Cvrp<'_>, routes: &[Route], total: i64) {
    for route in routes.iter().filter(|route| !route.is_empty()) {
        pool.add(cvrp, route, total);
    }
    if pool.size() > 2 * POOL_SIZE {
        pool.trim(POOL_SIZE);
    }
}
