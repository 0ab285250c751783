//! A contraction hierarchy (Geisberger, Sanders, Schultes and Delling, 2008), for exact matrices over a few hundred
//! sites of a large map. A search from every site would take longer than the work that such a matrix is for.
//!
//! Nodes are taken out one by one, with shortcuts that keep the distances between the rest. Every cheapest route then
//! has an equal that first climbs to nodes that left later, and then descends.

use std::cmp::Reverse;
use std::collections::BinaryHeap;
use std::ops::Range;

use super::graph::{Graph, Weight};
use super::shortest_paths::Reach;
use super::upward::{Arc, Upward};

/// The most nodes searched for a way round a node. Fewer leave needless shortcuts, which on a large grid of streets
/// make each later search fail sooner, until the last nodes are all joined to each other.
const WITNESSES: usize = 1000;

pub(super) struct Hierarchy {
    /// Per node, when it left. Nodes that no route between sites can pass have no rank.
    ranks: Vec<u32>,
    /// By rank, the arcs to the ranks of the neighbours that a node had when it left.
    upward: Upward,
}

impl Hierarchy {
    pub fn new(graph: &Graph) -> Hierarchy {
        let nodes = graph.node_count();
        let mut hierarchy = Hierarchy { ranks: vec![u32::MAX; nodes], upward: Upward::new() };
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
        hierarchy.upward.arcs.iter_mut().for_each(|arc| arc.0 = hierarchy.ranks[arc.0 as usize]);
        hierarchy
    }

    fn push(&mut self, node: u32, arcs: impl Iterator<Item = Arc>) {
        self.ranks[node as usize] = self.upward.push(arcs);
    }

    /// The cost and length between every two of `sites`, row by row.
    pub fn spans(&self, sites: &[u32]) -> Vec<[u32; 2]> {
        self.upward.spans(sites.iter().map(|&site| self.ranks[site as usize]).collect())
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
    /// What the searches from one node's neighbours settled, one search after another.
    settled: Vec<(u32, Weight)>,
}

impl Core {
    fn join(&mut self, from: u32, to: u32, weight: Weight) {
        let arcs = &mut self.arcs[from as usize];
        match arcs.iter_mut().find(|arc| arc.0 == to) {
            Some(arc) => arc.1 = arc.1.min(weight),
            None => arcs.push((to, weight)),
        }
    }

    /// The routes through `node` between its neighbours for which no other way as cheap is found. Each neighbour
    /// searches only as far as its own arc is long, so two searches meet on any such way. An arc of `node` that a way
    /// through another neighbour matches is dropped.
    fn shortcuts(&mut self, node: u32) -> Vec<(u32, u32, Weight)> {
        let (mut arcs, mut shortcuts) = (std::mem::take(&mut self.arcs[node as usize]), Vec::new());
        arcs.sort_unstable_by_key(|arc| arc.1);
        // A node along a street leaves fewer arcs than it had, needed or not.
        let patience = if arcs.len() > 2 { WITNESSES } else { 0 };
        let mut kept: Vec<(Arc, Range<usize>)> = Vec::with_capacity(arcs.len());
        self.settled.clear();
        for (from, inward) in arcs {
            let searched = self.search(from, node, inward, patience);
            let matches = |&(at, rest): &(u32, Weight), limit: Weight| self.weights[at as usize].plus(rest) <= limit;
            if kept.iter().any(|(arc, _)| matches(arc, inward)) {
                self.arcs[from as usize].retain(|arc| arc.0 != node);
                continue;
            }
            for ((to, onward), around) in &kept {
                let through = inward.plus(*onward);
                if !self.settled[around.clone()].iter().any(|meeting| matches(meeting, through)) {
                    shortcuts.push((from, *to, through));
                }
            }
            kept.push(((from, inward), searched));
        }
        self.arcs[node as usize] = kept.into_iter().map(|(arc, _)| arc).collect();
        shortcuts
    }

    /// Settles the nodes within `radius`, gives their place in `settled`, and leaves weights one arc beyond them.
    fn search(&mut self, from: u32, avoided: u32, radius: Weight, patience: usize) -> Range<usize> {
        self.reached.drain(..).for_each(|node| self.weights[node as usize] = Weight::NONE);
        self.queue.clear();
        self.queue.push(Reverse((Weight(0), from)));
        self.weights[from as usize] = Weight(0);
        self.reached.push(from);
        let first = self.settled.len();
        while let Some(Reverse((weight, node))) = self.queue.pop() {
            if weight > self.weights[node as usize] {
                continue;
            }
            self.settled.push((node, weight));
            if self.settled.len() - first > patience {
                break;
            }
            for &(to, arc) in &self.arcs[node as usize] {
                let onward = weight.plus(arc);
                if to != avoided && onward < self.weights[to as usize] {
                    self.weights[to as usize] = onward;
                    self.reached.push(to);
                    if onward <= radius {
                        self.queue.push(Reverse((onward, to)));
                    }
                }
            }
        }
        first..self.settled.len()
    }
}

#[cfg(test)]
mod tests {
    use petgraph::graph::{NodeIndex, UnGraph};

    use super::*;
    use crate::anytime::Rng;
    use crate::streets::{Class, Duct};

    /// Few weights make ties and free ducts, and missing ducts make dead ends and islands.
    fn broken_grid(side: u32, rng: &mut Rng) -> Graph {
        let (nodes, kept, dearest) = (side * side, rng.pick(&[0.6, 0.9, 1.0]), rng.pick(&[2, 4, 100]));
        let mut ducts = Vec::new();
        for ends in (0..nodes).flat_map(|node| [[node, node + 1], [node, node + side]]) {
            if ends[1] < nodes && rng.chance(kept) {
                let metres = rng.below(3) as f64;
                let weight = Weight::new(rng.below(dearest) as f64, metres);
                ducts.push(Duct { weight, metres, ..Duct::along(ends, Class::default(), Vec::new()) });
            }
        }
        Graph::of_ducts(ducts, nodes as usize, nodes as usize)
    }

    #[test]
    fn spans_among_close_and_scattered_sites_agree_with_dijkstra() {
        let mut rng = Rng::new(1);
        for case in 0..60 {
            let side = 8 + rng.below(14) as u32;
            let graph = broken_grid(side, &mut rng);
            let mut plain = UnGraph::<(), u64>::default();
            for _ in 0..side * side {
                plain.add_node(());
            }
            plain.extend_with_edges(graph.all.iter().map(|duct| (duct.ends[0], duct.ends[1], duct.weight.0)));
            let corner = rng.below(side as usize - 6) as u32 * (side + 1);
            let close: Vec<u32> = (0..36).map(|place| corner + place / 6 * side + place % 6).collect();
            let scattered = (0..1 + rng.below(40)).map(|_| rng.below(graph.sites) as u32).collect();
            let hierarchy = Hierarchy::new(&graph);
            for sites in [close, scattered] {
                for (&from, row) in sites.iter().zip(hierarchy.spans(&sites).chunks(sites.len())) {
                    let truth = petgraph::algo::dijkstra(&plain, from.into(), None, |edge| *edge.weight());
                    let weight = |to: u32| truth.get(&NodeIndex::from(to)).map_or(Weight::NONE, |&sum| Weight(sum));
                    let expected: Vec<_> = sites.iter().map(|&to| weight(to).rounded()).collect();
                    assert_eq!(row, expected, "case {case}, from {from}");
                }
            }
        }
    }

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
