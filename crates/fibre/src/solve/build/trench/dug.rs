//! A set of dug edges that can be walked quickly, changed and rolled back.

use std::sync::Arc;

use crate::solve::build::network::{Exit, Network};

/// A random number for each edge, so that the XOR of a set's labels tells it from other sets.
#[inline(always)]
pub(crate) fn label(edge: u32) -> u64 {
    fastrand::Rng::with_seed(edge.into()).u64(..)
}

#[derive(Clone)]
pub(crate) struct Trench {
    pub network: Arc<Network>,
    pub cost: i64,
    pub is_dug: Vec<bool>,
    /// The XOR of the labels of the edges that differ from the last commit.
    difference: u64,
    /// Laid out as the network's exits are, with each node's dug ones first.
    exits: Vec<Exit>,
    /// Per node, where its exits start and how many are dug.
    spans: Vec<(u32, u32)>,
    /// Per hub, how many more entries it may have. That is negative while it has too many.
    pub entries: Vec<i8>,
    /// The edges that have changed since the last commit.
    pub changes: Vec<u32>,
}

impl Trench {
    pub fn new(network: Arc<Network>, dug: impl IntoIterator<Item = usize>) -> Trench {
        let mut trench = Trench {
            cost: 0,
            difference: 0,
            is_dug: vec![false; network.edges.len()],
            exits: network.exits.clone(),
            spans: network.starts.iter().map(|&start| (start, 0)).collect(),
            entries: network.entries.iter().map(|&room| room as i8).collect(),
            changes: Vec::new(),
            network,
        };
        dug.into_iter().for_each(|edge| trench.set(edge, true));
        trench.commit();
        trench
    }

    pub fn edges(&self) -> impl Iterator<Item = usize> {
        (0..self.is_dug.len()).filter(|&edge| self.is_dug[edge])
    }

    /// The edges in which another trench differs, and whether it has dug them.
    pub fn changes_to(&self, other: &[bool]) -> Vec<(usize, bool)> {
        other.iter().copied().enumerate().filter(|&(edge, is_dug)| self.is_dug[edge] != is_dug).collect()
    }

    #[inline(always)]
    pub fn dug_exits(&self, node: u32) -> &[Exit] {
        let (start, dug) = self.spans[node as usize];
        &self.exits[start as usize..(start + dug) as usize]
    }

    #[inline(always)]
    pub fn undug_exits(&self, node: u32) -> &[Exit] {
        let (start, dug) = self.spans[node as usize];
        &self.exits[(start + dug) as usize..self.spans[node as usize + 1].0 as usize]
    }

    #[inline(always)]
    pub fn degree(&self, node: u32) -> u32 {
        self.spans[node as usize].1
    }

    /// Whether the node has trench, a tower or a hub.
    #[inline(always)]
    pub fn is_built(&self, node: u32) -> bool {
        self.degree(node) > 0 || self.network.nodes[node as usize].is_terminal()
    }

    /// Whether the trench only passes through the node. A *key path* runs between two nodes that are more than that.
    #[inline(always)]
    pub fn only_passes(&self, node: u32) -> bool {
        self.degree(node) == 2 && !self.network.nodes[node as usize].is_terminal()
    }

    #[inline]
    pub fn set(&mut self, edge: usize, is_dug: bool) {
        let [a, b] = self.network.edges[edge].ends;
        if self.is_dug[edge] != is_dug && a != b {
            self.flip(edge);
            self.changes.push(edge as u32);
        }
    }

    fn flip(&mut self, edge: usize) {
        let (digs, own) = (!self.is_dug[edge], &self.network.edges[edge]);
        self.is_dug[edge] = digs;
        self.difference ^= label(edge as u32);
        self.cost += if digs { own.cost } else { -own.cost };
        if let Some(room) = own.hub().and_then(|hub| self.entries.get_mut(hub)) {
            *room += if digs { -1 } else { 1 };
        }
        for end in own.ends {
            let (start, dug) = &mut self.spans[end as usize];
            let exits = &mut self.exits[*start as usize..];
            let place = exits.iter().position(|exit| exit.edge() == edge).expect("an edge is an exit of its ends");
            *dug -= u32::from(!digs);
            exits.swap(place, *dug as usize);
            *dug += u32::from(digs);
        }
    }

    /// Whether an edge is dug, or could be without giving a hub too many entries.
    #[inline(always)]
    pub fn has_room_for(&self, edge: usize) -> bool {
        self.network.edges[edge].hub().is_none_or(|hub| self.entries[hub] > 0 || self.is_dug[edge])
    }

    /// The rest of a key path, from one of its exits on.
    pub fn key_path(&self, first: Exit) -> impl Iterator<Item = Exit> {
        std::iter::successors(Some(first), |last| {
            let onward = self.dug_exits(last.to).iter().find(|exit| exit.edge() != last.edge());
            onward.filter(|_| self.only_passes(last.to)).copied()
        })
    }

    /// The only dug exit of a node that has no use for it.
    #[inline(always)]
    pub fn dead_end(&self, node: u32) -> Option<Exit> {
        match *self.dug_exits(node) {
            [exit] if !self.network.nodes[node as usize].is_terminal() => Some(exit),
            _ => None,
        }
    }

    /// Fills in the dead end that starts at a node, and returns where that stopped.
    pub fn prune(&mut self, mut node: u32) -> u32 {
        while let Some(exit) = self.dead_end(node) {
            self.set(exit.edge(), false);
            node = exit.to;
        }
        node
    }

    /// Fills in the key path of an edge, and returns the nodes at which the trench now ends.
    pub fn remove_key_path(&mut self, edge: usize) -> [u32; 2] {
        self.set(edge, false);
        self.network.edges[edge].ends.map(|end| self.prune(end))
    }

    /// Whether the changes since the last commit cancel out.
    pub fn is_unchanged(&self) -> bool {
        self.difference == 0
    }

    /// Digs or fills in these edges, and fills in the dead ends that this leaves.
    pub fn apply(&mut self, changes: &[(usize, bool)]) {
        changes.iter().for_each(|&(edge, is_dug)| self.set(edge, is_dug));
        for &(edge, _) in changes {
            for end in self.network.edges[edge].ends {
                self.prune(end);
            }
        }
    }

    pub fn commit(&mut self) {
        self.difference = 0;
        self.changes.clear();
    }

    /// Undoes all but the first so many changes.
    pub fn roll_back_to(&mut self, changes: usize) {
        while self.changes.len() > changes
            && let Some(edge) = self.changes.pop()
        {
            self.flip(edge as usize);
        }
    }
}
