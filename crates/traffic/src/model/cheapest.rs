//! The cheapest paths under link prices, by which an LP over all paths finds the few that it needs.

use rustc_hash::FxHashMap;

use super::demands::Pair;
use super::distances::distances;
use super::topology::Topology;

/// What each link costs beyond its price, so that the shortest of equally cheap paths wins.
const HOP: f64 = 1e-12;

pub(crate) struct Cheapest<'a> {
    topology: &'a Topology,
    prices: &'a [f64],
    exits: Vec<Vec<usize>>,
    /// By target, the cost from each node.
    costs: FxHashMap<usize, Vec<f64>>,
    entries: Vec<Vec<usize>>,
}

impl<'a> Cheapest<'a> {
    pub fn new(topology: &'a Topology, prices: &'a [f64]) -> Cheapest<'a> {
        Cheapest { topology, prices, exits: topology.exits(), entries: topology.entries(), costs: FxHashMap::default() }
    }

    /// The pair's cheapest path, if that costs clearly less than `limit`.
    pub fn path_below(&mut self, pair: Pair, limit: f64) -> Option<Vec<usize>> {
        let (links, length) = (&self.topology.links, |link: usize| self.prices[link] + HOP);
        let back = |node: usize| self.entries[node].iter().map(|&link| (links[link].source, length(link)));
        let costs = self.costs.entry(pair.target).or_insert_with(|| distances(self.exits.len(), pair.target, back));
        if costs[pair.source] >= limit - 1e-9 {
            return None;
        }
        let (mut path, mut at) = (Vec::new(), pair.source);
        while at != pair.target {
            let through = |&link: &usize| length(link) + costs[links[link].target];
            let nearer = self.exits[at].iter().copied().filter(|&link| costs[links[link].target] < costs[at]);
            let link = nearer.min_by(|a, b| through(a).total_cmp(&through(b)))?;
            path.push(link);
            at = links[link].target;
        }
        Some(path)
    }
}
