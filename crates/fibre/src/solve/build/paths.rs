//! The labels and the queue of Dijkstra's method, for searches that are short and many. Callers drive the loop.

use std::cmp::Reverse;
use std::collections::BinaryHeap;

use super::network::{NONE, Network, edge_of};

/// A key is a cost whose last bits have made room for a node.
const NODE_BITS: u32 = 28;

#[derive(Clone, Copy, Default)]
struct Label {
    cost: f64,
    arrival: u32,
    /// The search's stamp once the node is reached, and one more once it is settled.
    stamp: u32,
}

#[derive(Default)]
pub(crate) struct Paths {
    labels: Vec<Label>,
    queue: BinaryHeap<Reverse<u64>>,
    /// Nodes that are no farther than the last one settled, and so need no queue.
    ready: Vec<u32>,
    radius: f64,
    stamp: u32,
    /// How many nodes all searches have settled.
    pub work: u64,
}

impl Paths {
    pub fn new(network: &Network) -> Paths {
        let labels = vec![Label::default(); network.nodes.len()];
        Paths { labels, queue: BinaryHeap::new(), ready: Vec::new(), radius: 0.0, stamp: 0, work: 0 }
    }

    pub fn start(&mut self, sources: impl IntoIterator<Item = u32>) {
        self.queue.clear();
        self.ready.clear();
        (self.radius, self.stamp) = (0.0, self.stamp + 2);
        sources.into_iter().for_each(|source| self.offer(source, 0.0, NONE));
    }

    /// Notes a way to a node, if it is the best so far.
    #[inline(always)]
    pub fn offer(&mut self, node: u32, cost: f64, arrival: u32) {
        let label = &mut self.labels[node as usize];
        if label.stamp < self.stamp || (label.stamp == self.stamp && cost < label.cost) {
            *label = Label { cost, arrival, stamp: self.stamp };
            if cost <= self.radius {
                self.ready.push(node);
            } else {
                self.queue.push(Reverse(cost.to_bits() >> NODE_BITS << NODE_BITS | u64::from(node)));
            }
        }
    }

    /// Offers every exit of a settled node, at the `weight` of its edge.
    #[inline(always)]
    pub fn relax(&mut self, network: &Network, node: u32, cost: f64, weight: impl Fn(usize) -> f64) {
        for exit in network.exits(node) {
            self.offer(exit.to, cost + weight(exit.edge()), exit.arc);
        }
    }

    /// The nearest node that is not settled yet, with its cost.
    #[inline(always)]
    pub fn settle(&mut self) -> Option<(u32, f64)> {
        loop {
            let node = match self.ready.pop() {
                Some(node) => node,
                None => (self.queue.pop()?.0 & ((1 << NODE_BITS) - 1)) as u32,
            };
            let label = &mut self.labels[node as usize];
            if label.stamp == self.stamp {
                label.stamp += 1;
                self.radius = label.cost;
                self.work += 1;
                return Some((node, label.cost));
            }
        }
    }

    #[inline(always)]
    pub fn is_settled(&self, node: u32) -> bool {
        self.labels[node as usize].stamp > self.stamp
    }

    /// Of a settled node.
    #[inline]
    pub fn cost(&self, node: u32) -> f64 {
        self.labels[node as usize].cost
    }

    /// The arc by which a node was reached; `NONE` at a source.
    #[inline]
    pub fn arrival(&self, node: u32) -> u32 {
        self.labels[node as usize].arrival
    }

    /// Whether a node is a hub that was reached by one of its entries. No way may go on from there.
    #[inline]
    pub fn has_entered(&self, network: &Network, node: u32) -> bool {
        let arrival = self.arrival(node);
        network.nodes[node as usize].is_hub && arrival != NONE && network.edges[edge_of(arrival)].hub().is_some()
    }

    /// The arcs that lead from a node back to its source, in that direction.
    pub fn way_back<'a>(&'a self, network: &'a Network, node: u32) -> impl Iterator<Item = u32> + 'a {
        let back = |node: u32| Some(self.arrival(node)).filter(|&arc| arc != NONE).map(|arc| arc ^ 1);
        std::iter::successors(back(node), move |&arc| back(network.head(arc)))
    }
}
