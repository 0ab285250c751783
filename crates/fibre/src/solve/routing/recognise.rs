//! A problem as a routing problem, if it is one.

use super::cvrp::{Cvrp, MAX_FINE, Metric, NEIGHBOURS};
use crate::problem::{Plane, Problem, Site};
use crate::solve::locality::order_by_locality;

/// A district holds whole routes, so a route may have no more customers than this.
const MAX_ROUTE: usize = 1000;
/// Sites are put in order down to groups of this many.
const GROUP: usize = 4;

impl Metric for Plane {
    fn row(&self, from: u32, to: &[u32], out: &mut Vec<i32>) {
        out.extend(to.iter().map(|&to| self.distance(from, to) as i32));
    }

    fn between(&self, from: u32, to: u32) -> i64 {
        self.distance(from, to).into()
    }
}

struct Matrix<'i> {
    problem: &'i Problem,
    sites: Vec<Site>,
}

impl Metric for Matrix<'_> {
    fn row(&self, from: u32, to: &[u32], out: &mut Vec<i32>) {
        out.extend(to.iter().map(|&to| self.between(from, to) as i32));
    }

    fn between(&self, from: u32, to: u32) -> i64 {
        self.problem.distance(self.sites[from as usize], self.sites[to as usize])
    }
}

/// The problem, and the site that each of its numbers stands for.
pub(crate) fn cvrp(problem: &Problem) -> Option<(Cvrp<'_>, Vec<Site>)> {
    let (constraints, &[hub]) = (&problem.constraints, &problem.hubs().collect::<Vec<_>>()[..]) else { return None };
    let is_plain = problem.map().is_none()
        && problem.rules.max_chain == 0
        && problem.loop_limit(hub) > 1
        && !constraints.limits_length()
        && problem.locks.is_empty();
    let mut sites: Vec<Site> = is_plain.then(|| [hub].into_iter().chain(problem.towers()).collect())?;
    let capacity = problem.rules.max_loop.min(problem.load(&sites));
    let mut demands: Vec<usize> = problem.towers().map(|tower| problem.demand(tower)).collect();
    demands.sort_unstable();
    let has_short_routes = demands.get(..=MAX_ROUTE).is_none_or(|least| least.iter().sum::<usize>() > capacity);
    let radius = problem.towers().map(|tower| problem.distance(hub, tower)).max()?;
    let is_even =
        |from: Site| (0..from.0).all(|to| problem.distance(from, Site(to)) == problem.distance(Site(to), from));
    let is_symmetric = || problem.plane().is_some() || problem.sites().all(is_even);
    // The highest penalty must outweigh a route of its own.
    if !has_short_routes || radius.saturating_mul(capacity as i64) > MAX_FINE / 2 || !is_symmetric() {
        return None;
    }
    order_by_locality(&mut sites[1..], GROUP, &|from, to| problem.distance(from, to));
    let (metric, mut neighbours): (Box<dyn Metric>, _) = match problem.plane() {
        Some(plane) => {
            let plane =
                Plane::new(sites.iter().map(|site| plane.points()[site.index()]).collect(), plane.metric, plane.scale);
            let neighbours = plane.nearest(NEIGHBOURS);
            (Box::new(plane), neighbours)
        }
        None => {
            let matrix = Matrix { problem, sites: sites.clone() };
            let neighbours = (0..sites.len() as u32).map(|from| matrix.nearest(from)).collect();
            (Box::new(matrix), neighbours)
        }
    };
    neighbours.iter_mut().for_each(|near: &mut Vec<u32>| near.retain(|&site| site != 0));
    let cvrp = Cvrp {
        metric,
        demands: sites.iter().map(|&site| problem.demand(site) as i64).collect(),
        capacity: capacity as i64,
        max_routes: problem.loop_limit(hub),
        neighbours,
    };
    Some((cvrp, sites))
}

impl Matrix<'_> {
    fn nearest(&self, from: u32) -> Vec<u32> {
        let others = (0..self.sites.len() as u32).filter(|&to| to != from);
        let mut others: Vec<(i64, u32)> = others.map(|to| (self.between(from, to), to)).collect();
        if others.len() > NEIGHBOURS {
            others.select_nth_unstable(NEIGHBOURS);
            others.truncate(NEIGHBOURS);
        }
        others.sort_unstable();
        others.iter().map(|&(_, to)| to).collect()
    }
}
