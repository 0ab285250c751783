//! The network in layers: one of tree arcs, and one of ring edges for each group of hubs. Supply starts at a hub in its
//! group's layer, and may step down to the tree layer at any node.

use std::collections::VecDeque;
use std::sync::Arc;

use crate::certificate::{Cut, Network};

pub(crate) struct Layers {
    pub network: Arc<Network>,
    pub groups: usize,
    /// By layer and then by node, whether supply starts there.
    pub is_source: Vec<bool>,
    /// Likewise, the fewest edges from there to a source in the same layer.
    pub hops: Vec<u32>,
    /// The nodes that have a prize and no required tower. Each has a column for being left out, after those of the edges.
    pub optional: Vec<u32>,
}

/// A cut, and how many tree arcs it takes to satisfy it.
#[derive(Clone, PartialEq, Eq, Hash)]
pub(crate) struct Row {
    pub cut: Cut,
    pub needed: u64,
    /// About how many nodes the checker will visit.
    pub size: usize,
}

impl Layers {
    pub fn new(network: Arc<Network>, groups: usize) -> Layers {
        let mut is_source = vec![false; (groups + 1) * network.node_count()];
        for (index, &hub) in network.hubs.iter().enumerate() {
            is_source[hub as usize] = true;
            is_source[index.checked_rem(groups).map_or(0, |group| group + 1) * network.node_count() + hub as usize] =
                true;
        }
        let mut hops: Vec<u32> = is_source.iter().map(|&is_source| if is_source { 0 } else { u32::MAX }).collect();
        for hops in hops.chunks_mut(network.node_count()) {
            let mut queue: VecDeque<u32> =
                network.hubs.iter().copied().filter(|&hub| hops[hub as usize] == 0).collect();
            while let Some(node) = queue.pop_front() {
                for &(_, head) in network.exits(node) {
                    if hops[head as usize] == u32::MAX {
                        hops[head as usize] = hops[node as usize] + 1;
                        queue.push_back(head);
                    }
                }
            }
        }
        let is_optional = |&node: &u32| {
            let own = network.nodes[node as usize];
            own.prize > 0 && own.towers == 0 && !network.is_hub[node as usize]
        };
        let optional = (0..network.node_count() as u32).filter(is_optional).collect();
        Layers { network, groups, is_source, hops, optional }
    }

    /// An edge's columns are its two arcs, and then its ring edges.
    pub fn roles(&self) -> usize {
        2 + self.groups
    }

    #[inline]
    pub fn column(&self, layer: usize, arc: u32) -> usize {
        arc as usize / 2 * self.roles() + if layer == 0 { arc as usize % 2 } else { layer + 1 }
    }

    /// The column that leaves a node out, if it is optional.
    pub fn left_out(&self, node: u32) -> Option<usize> {
        Some(self.network.edges.len() * self.roles() + self.optional.binary_search(&node).ok()?)
    }

    /// Each column's, in mills.
    pub fn costs(&self) -> impl Iterator<Item = i64> + '_ {
        let of_edges = self.network.edges.iter().flat_map(|edge| std::iter::repeat_n(edge.cost, self.roles()));
        of_edges.chain(self.optional.iter().map(|&node| self.network.nodes[node as usize].prize))
    }

    /// Each group with each arc, in the order of their rows.
    pub fn turns(&self) -> impl Iterator<Item = (usize, u32)> + use<> {
        let arcs = 2 * self.network.edges.len() as u32;
        (0..self.groups).flat_map(move |group| (0..arcs).map(move |arc| (group, arc)))
    }

    /// The row that a ring goes on from the head of an arc, as columns with their signs. It is empty if one may end.
    pub fn turn_terms(&self, group: usize, arc: u32) -> impl Iterator<Item = (usize, i8)> + '_ {
        let edge = self.network.edges[arc as usize / 2];
        let head = edge.ends[1 - arc as usize % 2];
        let may_end = edge.is_exempt || self.is_source[(group + 1) * self.network.node_count() + head as usize];
        let exits = if may_end { &[] } else { self.network.exits(head) };
        exits.iter().map(move |&(onward, _)| (self.column(group + 1, onward), if onward == arc ^ 1 { -1 } else { 1 }))
    }

    /// Each column of a row, with how many of its kind satisfy the row.
    pub fn terms<'a>(&'a self, Row { cut, needed, .. }: &'a Row) -> impl Iterator<Item = (usize, u64)> + 'a {
        let term = move |layer: usize, arc: u32, needed: u64| {
            (self.column(layer, arc), if self.network.edges[arc as usize / 2].is_exempt { 1 } else { needed })
        };
        let rings = (1..)
            .zip(&cut.rings)
            .flat_map(move |(layer, edges)| edges.iter().map(move |edge| term(layer, 2 * edge, 2)));
        let left_out = cut.optional.and_then(|node| self.left_out(node)).map(|column| (column, 1));
        cut.arcs.iter().map(move |&arc| term(0, arc, *needed)).chain(rings).chain(left_out)
    }
}
