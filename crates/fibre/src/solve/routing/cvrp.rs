//! Capacitated vehicle routing from one depot, on symmetric distances.

use crate::solve::pool::Partitioned;
use crate::solve::set_partition::Column;

/// The depot is site 0, and the customers follow.
pub(crate) type Route = Vec<u32>;

/// How many nearest customers of each are known. More keeps districts joined across gaps, and takes memory.
pub(crate) const NEIGHBOURS: usize = 48;

/// The most that overloading a route by its whole capacity may cost, so that no price overflows.
pub(crate) const MAX_FINE: i64 = 1 << 36;

/// The distances, which need not be stored.
pub(crate) trait Metric: Send + Sync {
    /// Appends the distance from one site to each of some others.
    fn row(&self, from: u32, to: &[u32], out: &mut Vec<i32>);

    fn between(&self, from: u32, to: u32) -> i64;
}

/// Customers that are close together should have close numbers, so that the part of a matrix in use stays in cache.
pub(crate) struct Cvrp<'m> {
    pub metric: Box<dyn Metric + 'm>,
    pub demands: Vec<i64>,
    pub capacity: i64,
    pub max_routes: usize,
    /// Per site, the nearest other customers, nearest first.
    pub neighbours: Vec<Vec<u32>>,
}

impl Cvrp<'_> {
    pub fn customers(&self) -> usize {
        self.demands.len() - 1
    }

    pub fn cost(&self, route: &[u32]) -> i64 {
        let stops = || route.iter().copied();
        [0].into_iter().chain(stops()).zip(stops().chain([0])).map(|(from, to)| self.metric.between(from, to)).sum()
    }

    pub fn total(&self, routes: &[Route]) -> i64 {
        routes.iter().map(|route| self.cost(route)).sum()
    }
}

impl Partitioned for Cvrp<'_> {
    type Loop = Route;

    fn identity(&self, route: &Route) -> impl Iterator<Item = u32> {
        route.iter().copied()
    }

    fn cost_of(&self, route: &Route) -> i64 {
        self.cost(route)
    }

    fn column(&self, route: &Route, cost: i64) -> Column {
        Column { cost, rows: route.iter().map(|&customer| customer as usize - 1).collect(), hub: Some(0) }
    }

    fn limits(&self) -> (usize, &[usize]) {
        (self.customers(), std::slice::from_ref(&self.max_routes))
    }
}
