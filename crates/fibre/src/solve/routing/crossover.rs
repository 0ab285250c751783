//! Partition crossover (Whitley, Hains and Howe, 2009) on whole routes.

use petgraph::unionfind::UnionFind;

use super::cvrp::{Cvrp, Route};

/// Wherever some routes of one parent serve the same customers as some of the other, the cheaper of the two.
pub(crate) fn cheaper_parts(cvrp: &Cvrp<'_>, parents: [Vec<Route>; 2]) -> Vec<Route> {
    let mut parts = UnionFind::<u32>::new(cvrp.demands.len());
    for pair in parents.iter().flatten().flat_map(|route| route.windows(2)) {
        parts.union(pair[0], pair[1]);
    }
    let parts = parts.into_labeling();
    let part = |route: &Route| parts[route[0] as usize] as usize;
    let mut costs = vec![[0; 2]; parts.len()];
    for (side, routes) in parents.iter().enumerate() {
        routes.iter().for_each(|route| costs[part(route)][side] += cvrp.cost(route));
    }
    let wins = |side: usize, route: &Route| usize::from(costs[part(route)][1] < costs[part(route)][0]) == side;
    let sides = parents.iter().enumerate();
    let child: Vec<&Route> =
        sides.flat_map(|(side, routes)| routes.iter().filter(move |route| wins(side, route))).collect();
    if child.len() <= cvrp.max_routes {
        return child.into_iter().cloned().collect();
    }
    parents.into_iter().min_by_key(|routes| cvrp.total(routes)).expect("there are two")
}
