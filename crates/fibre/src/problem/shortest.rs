//! Under the cable objective, a loop that its cheapest routes make too long takes the shortest routes, at their cost.

use std::sync::Arc;

use super::cable::Leg;
use super::map::Map;
use super::site::{Cost, Site};
use crate::streets::{Duct, Graph, Weight};

/// A weight that orders by length first. Its cost is in the place of the length, and may be too large for it.
fn by_length(weight: Weight) -> Weight {
    Weight::new(weight.metres(), weight.exact_cost())
}

impl Map {
    /// The legs of a loop on their shortest routes, with the cost and the length, each leg rounded.
    pub fn shortest_legs(&self, arcs: &[(Site, Site)]) -> Option<(Vec<Leg>, [Cost; 2])> {
        let (graph, mut sums) = (self.graph()?, [0; 2]);
        let leg = |&(from, to): &(Site, Site)| {
            let ducts = graph.route(from.0, to.0, |exit| by_length(exit.weight));
            let weight = ducts.iter().map(|&duct| graph.all[duct as usize].weight).reduce(Weight::plus)?;
            sums = [0, 1].map(|part| sums[part] + Cost::from(weight.rounded()[part]));
            Some(Leg { from, to, ducts })
        };
        Some((arcs.iter().map(leg).collect::<Option<_>>()?, sums))
    }

    /// The same map with the shortest route between each two sites.
    pub fn by_shortest_routes(&self) -> Option<Map> {
        let graph = self.graph()?;
        let turned = |duct: &Duct| Duct { weight: by_length(duct.weight), ..duct.clone() };
        let ducts = graph.all[..graph.open_ducts()].iter().map(turned).collect();
        let mut shortest = Graph::of_ducts(ducts, graph.sites, graph.node_count());
        shortest.has_cost_rules = true;
        let mut map = self.with_graph(Arc::new(shortest));
        map.is_by_length = true;
        Some(map)
    }
}
