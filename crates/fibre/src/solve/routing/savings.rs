//! First routes by the savings method (Clarke and Wright, 1964), among near customers only.

use petgraph::unionfind::UnionFind;

use super::cvrp::{Cvrp, Route};

pub(crate) fn savings(cvrp: &Cvrp<'_>) -> Vec<Route> {
    let sites = cvrp.demands.len();
    let radii: Vec<i64> = (0..sites as u32).map(|site| cvrp.metric.between(0, site)).collect();
    let mut savings = Vec::new();
    for (a, near) in (0..).zip(&cvrp.neighbours).skip(1) {
        let saving = |&b: &u32| (cvrp.metric.between(a, b) - radii[a as usize] - radii[b as usize], a, b);
        savings.extend(near.iter().map(saving).filter(|saving| saving.0 <= 0));
    }
    savings.sort_unstable();
    let (mut joined, mut loads, mut links) = (UnionFind::<u32>::new(sites), cvrp.demands.clone(), vec![[0; 2]; sites]);
    for (_, a, b) in savings {
        if links[a as usize][1] != 0 || links[b as usize][1] != 0 {
            continue;
        }
        let load = loads[joined.find_mut(a) as usize] + loads[joined.find_mut(b) as usize];
        if load <= cvrp.capacity && joined.union(a, b) {
            loads[joined.find_mut(a) as usize] = load;
            for (own, other) in [(a, b), (b, a)] {
                links[own as usize] = [other, links[own as usize][0]];
            }
        }
    }
    let mut routes = Vec::new();
    for end in (1..sites as u32).filter(|&end| links[end as usize][1] == 0) {
        let onward = |&(from, at): &(u32, u32)| {
            Some((at, links[at as usize][0] ^ links[at as usize][1] ^ from)).filter(|step| step.1 != 0)
        };
        let route: Route = std::iter::successors(Some((0, end)), onward).map(|(_, at)| at).collect();
        if route.last() >= Some(&end) {
            routes.push(route);
        }
    }
    routes
}
