//! A contraction hierarchy (Geisberger, Sanders, Schultes and Delling, 2008), for exact matrices over a few hundred
//! sites of a large map. A search from every site would take longer than the work that such a matrix is for.
//!
//! Nodes are taken out one by one, with shortcuts that keep the distances between the rest. Every cheapest route then
//! has an equal that first climbs to nodes that left later, and then descends.

use std::cmp::Reverse;
use std::collections::BinaryHeap;

use rustc_hash::FxHashMap;

use super::graph::{Graph, Weight};
use super::shortest_paths::Reach;

/// The most nodes searched for a way round a node. Fewer leave needless shortcuts, which on a large grid of streets
/// make each later search fail sooner, until the last nodes are all joined to each other.
const WITNESSES: usize = 1000;
/// How many sites' routes are followed at once. More uses vectors better, and the cache worse.
const LANES: usize = 16;

type Arc = (u32, Weight);

pub(super) struct Hierarchy {
    /// Per node, when it left. Nodes that no route between sites can pass have no rank.
    ranks: Vec<u32>,
    /// By rank, the arcs to the ranks of the neighbours that a node had when it left.
    starts: Vec<u32>,
    upward: Vec<Arc>,
}

impl Hierarchy {
    pub fn new(graph: &Graph) -> Hierarchy {
        let nodes = graph.node_count();
        let mut hierarchy = Hierarchy { ranks: vec![u32::MAX; nodes], starts: vec![0], upward: Vec::new() };
        let mut core = Core { arcs: vec![Vec::new(); nodes], weights: vec![Weight::NONE; nodes], ..Core::default() };
        let is_leaf = |node: u32| (node as usize) < graph.sites && graph.exits(node).len() == 1;
        let is_used = within_reach(graph);
        for node in (0..nodes as u32).filter(|&node| is_used[node as usize]) {
            let exits = graph.exits(node).iter().filter(|exit| is_used[exit.to as usize] && exit.to != node);
            let arcs = exits.filter(|exit| !is_leaf(exit.to) || is_leaf(node) && exit.to > node);
            if is_leaf(node) {
                hierarchy.push(node, arcs.map(|exit| (exit.to, exit.weight)));
            } else {
                arcs.for_each(|exit| core.join(node, exit.to, exit.weight));
            }
        }
        // Nodes go in the order of the arcs that their leaving adds, and evenly over the map.
        let inner = (0..nodes as u32).filter(|&node| is_used[node as usize] && !is_leaf(node));
        let mut queue: BinaryHeap<_> =
            inner.map(|node| Reverse((core.arcs[node as usize].len() as i64 - 4, node))).collect();
        let mut depths = vec![0; nodes];
        while let Some(Reverse((expected, node))) = queue.pop() {
            let shortcuts = core.shortcuts(node);
            let degree = core.arcs[node as usize].len() as i64;
            let priority = 4 * shortcuts.len() as i64 - 2 * degree + depths[node as usize];
            // A node with many arcs is slow to weigh again, so it may leave further out of turn.
            if priority > expected + 1 + degree {
                queue.push(Reverse((priority, node)));
                continue;
            }
            let arcs = std::mem::take(&mut core.arcs[node as usize]);
            for &(other, _) in &arcs {
                core.arcs[other as usize].retain(|arc| arc.0 != node);
                depths[other as usize] = depths[other as usize].max(depths[node as usize] + 1);
            }
            for (a, b, weight) in shortcuts {
                core.join(a, b, weight);
                core.join(b, a, weight);
            }
            hierarchy.push(node, arcs.into_iter());
        }
        hierarchy.upward.iter_mut().for_each(|arc| arc.0 = hierarchy.ranks[arc.0 as usize]);
        hierarchy
    }

    fn push(&mut self, node: u32, arcs: impl Iterator<Item = Arc>) {
        self.ranks[node as usize] = self.starts.len() as u32 - 1;
        self.upward.extend(arcs);
        self.starts.push(self.upward.len() as u32);
    }

    fn above(&self, rank: u32) -> &[Arc] {
        &self.upward[self.starts[rank as usize] as usize..self.starts[rank as usize + 1] as usize]
    }

    /// The cost and length between every two of `sites`, row by row. It sweeps up and down the part of the hierarchy
    /// above them, as in RPHAST (Delling, Goldberg and Werneck, 2011).
    pub fn spans(&self, sites: &[u32]) -> Vec<[u32; 2]> {
        let (mut places, mut ranks) = (FxHashMap::default(), Vec::new());
        let mut waiting: Vec<u32> = sites.iter().map(|&site| self.ranks[site as usize]).collect();
        while let Some(rank) = waiting.pop() {
            if places.insert(rank, 0).is_none() {
                ranks.push(rank);
                waiting.extend(self.above(rank).iter().map(|arc| arc.0));
            }
        }
        ranks.sort_unstable();
        places.extend(ranks.iter().copied().zip(0..));
        let (mut starts, mut arcs) = (vec![0], Vec::new());
        for &rank in &ranks {
            arcs.extend(self.above(rank).iter().map(|&(to, weight)| (places[&to], weight)));
            starts.push(arcs.len());
        }
        let sites: Vec<usize> = sites.iter().map(|&site| places[&self.ranks[site as usize]] as usize).collect();
        sweep(&starts, &arcs, &sites)
    }
}

#[multiversion::multiversion(targets("x86_64+avx2"))]
fn sweep(starts: &[usize], arcs: &[Arc], sites: &[usize]) -> Vec<[u32; 2]> {
    let nodes = starts.len() - 1;
    let mut spans = vec![[0; 2]; sites.len() * sites.len()];
    let (mut weights, mut is_reached) = (vec![[Weight::NONE; LANES]; nodes], vec![false; nodes]);
    for (block, sources) in sites.chunks(LANES).enumerate() {
        weights.fill([Weight::NONE; LANES]);
        for (lane, &source) in sources.iter().enumerate() {
            (weights[source][lane], is_reached[source]) = (Weight(0), true);
        }
        for node in 0..nodes {
            if std::mem::take(&mut is_reached[node]) {
                let own = weights[node];
                for &(to, weight) in &arcs[starts[node]..starts[node + 1]] {
                    relax(&mut weights[to as usize], &own, weight);
                    is_reached[to as usize] = true;
                }
            }
        }
        for node in (0..nodes).rev() {
            let mut own = weights[node];
            for &(to, weight) in &arcs[starts[node]..starts[node + 1]] {
                relax(&mut own, &weights[to as usize], weight);
            }
            weights[node] = own;
        }
        for (row, &site) in spans.chunks_mut(sites.len()).zip(sites) {
            for (span, weight) in row[block * LANES..].iter_mut().zip(weights[site]) {
                *span = weight.rounded();
            }
        }
    }
    spans
}

#[inline(always)]
fn relax(to: &mut [Weight; LANES], from: &[Weight; LANES], arc: Weight) {
    for lane in 0..LANES {
        to[lane] = Weight(to[lane].0.min(from[lane].plus(arc).0));
    }
}

/// Per node, whether a cheapest route between sites may pass it. None strays twice as far from the first site as the
/// farthest site is, so streets far beyond the sites cost nothing.
fn within_reach(graph: &Graph) -> Vec<bool> {
    let (mut is_used, mut left, mut limit) = (vec![false; graph.node_count()], graph.sites, f64::MAX);
    let visit = |node: u32, reach: &Reach| {
        is_used[node as usize] = true;
        if (node as usize) < graph.sites {
            left -= 1;
            limit = if left == 0 { 2.0 * reach.weight(node).exact_cost() } else { limit };
        }
        reach.weight(node).exact_cost() <= limit
    };
    graph.explore([0], |exit| exit.weight, visit, |_| ());
    if left == 0 { is_used } else { vec![true; graph.node_count()] }
}

/// The nodes that have not left yet, and the scratch for searches among them.
#[derive(Default)]
struct Core {
    arcs: Vec<Vec<Arc>>,
    weights: Vec<Weight>,
    reached: Vec<u32>,
    queue: BinaryHeap<Reverse<(Weight, u32)>>,
}

impl Core {
    fn join(&mut self, from: u32, to: u32, weight: Weight) {
        let arcs = &mut self.arcs[from as usize];
        match arcs.iter_mut().find(|arc| arc.0 == to) {
            Some(arc) => arc.1 = arc.1.min(weight),
            None => arcs.push((to, weight)),
        }
    }

    /// The routes through `node` between its neighbours for which no other way as cheap is found.
    fn shortcuts(&mut self, node: u32) -> Vec<(u32, u32, Weight)> {
        let (mut arcs, mut shortcuts, mut open) = (self.arcs[node as usize].clone(), Vec::new(), Vec::new());
        arcs.sort_unstable_by_key(|arc| arc.1);
        // A node along a street leaves fewer arcs than it had, needed or not.
        let patience = if arcs.len() > 2 { WITNESSES } else { 0 };
        for (index, &(from, inward)) in arcs.iter().enumerate().skip(1) {
            open.extend(arcs[..index].iter().map(|&(to, onward)| (to, inward.plus(onward))));
            self.search(from, node, &mut open, patience);
            let needed = open.drain(..).filter(|&(to, weight)| weight < self.weights[to as usize]);
            shortcuts.extend(needed.map(|(to, weight)| (from, to, weight)));
        }
        shortcuts
    }

    /// Looks for ways as cheap as the `open` routes, of which the dearest is last, and drops those that it has matched.
    fn search(&mut self, from: u32, avoided: u32, open: &mut Vec<Arc>, mut patience: usize) {
        self.reached.drain(..).for_each(|node| self.weights[node as usize] = Weight::NONE);
        self.queue.clear();
        self.queue.push(Reverse((Weight(0), from)));
        self.weights[from as usize] = Weight(0);
        self.reached.push(from);
        while let Some(Reverse((weight, node))) = self.queue.pop().filter(|_| patience > 0) {
            while open.pop_if(|&mut (to, through)| self.weights[to as usize] <= through).is_some() {}
            let Some(&(_, limit)) = open.last().filter(|route| weight <= route.1) else { return };
            if weight == self.weights[node as usize] {
                patience -= 1;
                for &(to, arc) in &self.arcs[node as usize] {
                    let onward = weight.plus(arc);
                    if to != avoided && onward <= limit && onward < self.weights[to as usize] {
                        self.weights[to as usize] = onward;
                        self.reached.push(to);
                        self.queue.push(Reverse((onward, to)));
                    }
                }
            }
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_way_round_through_many_nodes_spares_a_shortcut() {
        let mut core = Core { arcs: vec![Vec::new(); 302], weights: vec![Weight::NONE; 302], ..Core::default() };
        let road = (1..301).map(|node| (node, node + 1, 1));
        for (a, b, weight) in road.chain([(0, 1, 100), (0, 151, 100), (0, 301, 101)]) {
            core.join(a, b, Weight(weight));
            core.join(b, a, Weight(weight));
        }
        // Along the road, only its two ends are farther apart than by way of node 0.
        assert_eq!(core.shortcuts(0), [(301, 1, Weight(201))]);
    }
}
