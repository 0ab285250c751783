//! One depth-first pass over a trench finds its bridges and the towers behind each.
//!
//! Each edge outside the tree gets a random label, and a tree edge the XOR of those that span it (Pritchard and
//! Thurimella, 2011). A bridge then has the label 0.

use super::dug::{Trench, label};
use crate::solve::build::network::{NONE, Network, Node, edge_of};

/// The weight of a hub, which is above that of any number of towers.
pub(crate) const HUB: u64 = 1 << 32;
/// The outage limit that stands for none.
pub(crate) const NO_LIMIT: u64 = HUB - 1;

#[inline(always)]
pub(crate) fn weight_of(node: &Node) -> u64 {
    u64::from(node.towers) + HUB * u64::from(node.is_hub)
}

/// A node that the hubs reach.
#[derive(Clone, Copy)]
pub(crate) struct Visit {
    pub node: u32,
    /// The place of its parent, and the edge from there; `NONE` at a root.
    pub parent: u32,
    pub edge: u32,
    /// How many nodes its subtree has. They take the places from its own.
    pub size: u32,
    pub label: u64,
    /// The towers and hubs in its subtree.
    pub weight: u64,
}

impl Visit {
    #[inline]
    pub fn is_below_bridge(&self) -> bool {
        self.label == 0 && self.edge != NONE
    }
}

pub(crate) struct Survey {
    limit: u64,
    /// In preorder.
    pub visits: Vec<Visit>,
    /// Per node, its place in `visits`, or `NONE`.
    pub places: Vec<u32>,
    /// The places of nodes below an avoidable bridge with too many towers behind it, children before parents.
    pub overloaded: Vec<u32>,
    /// Bridges that serve nobody: there is no tower behind them, or a hub on either side. All can go at once.
    pub idle: Vec<u32>,
    /// How many edges lie outside the tree.
    pub rings: usize,
    stack: Vec<(u32, u32, u32)>,
    /// How many nodes all surveys have visited.
    pub work: u64,
}

impl Survey {
    pub fn new(network: &Network, limit: u64) -> Survey {
        Survey {
            limit,
            visits: Default::default(),
            places: vec![NONE; network.nodes.len()],
            overloaded: Default::default(),
            idle: Default::default(),
            rings: 0,
            stack: Default::default(),
            work: 0,
        }
    }

    /// Surveys all that the hubs reach.
    pub fn run(&mut self, trench: &Trench) {
        let network = &*trench.network;
        self.visits.drain(..).for_each(|visit| self.places[visit.node as usize] = NONE);
        self.rings = 0;
        for &hub in &network.hubs {
            if self.places[hub as usize] == NONE {
                self.stack.push((hub, NONE, NONE));
            }
            while let Some((node, parent, edge)) = self.stack.pop() {
                let place = self.places[node as usize];
                if place != NONE {
                    self.visits[place as usize].label ^= label(edge);
                    self.visits[parent as usize].label ^= label(edge);
                    self.rings += 1;
                    continue;
                }
                let (place, weight) = (self.visits.len() as u32, weight_of(&network.nodes[node as usize]));
                self.places[node as usize] = place;
                self.visits.push(Visit { node, parent, edge, size: 1, label: 0, weight });
                for exit in trench.dug_exits(node) {
                    if self.places[exit.to as usize] == NONE {
                        self.stack.push((exit.to, place, edge_of(exit.arc) as u32));
                    }
                }
            }
        }
        self.work += self.visits.len() as u64;
        self.overloaded.clear();
        self.idle.clear();
        for place in (0..self.visits.len()).rev() {
            let Visit { parent, edge, size, label, mut weight, .. } = self.visits[place];
            let Some(parent) = self.visits.get_mut(parent as usize) else { continue };
            if label == 0 && (weight == 0 || weight > self.limit) {
                if weight == 0 || weight >= HUB {
                    self.idle.push(edge);
                    weight = 0;
                } else if network.edges[edge as usize].is_avoidable {
                    self.overloaded.push(place as u32);
                }
            }
            (parent.size, parent.label, parent.weight) =
                (parent.size + size, parent.label ^ label, parent.weight + weight);
        }
    }

    /// Fills in the idle bridges of the surveyed trench, and whatever no hub reaches then.
    pub fn tidy(&mut self, trench: &mut Trench) {
        while !self.idle.is_empty() {
            for &edge in self.idle.iter() {
                trench.remove_key_path(edge as usize);
            }
            self.run(trench);
        }

        let is_stray = |&edge: &usize| self.places[trench.network.edges[edge].ends[0] as usize] == NONE;
        trench.edges().filter(is_stray).collect::<Vec<_>>().into_iter().for_each(|edge| trench.set(edge, false));
    }

    /// Whether the surveyed trench joins all of so many towers to a hub, within the limit.
    pub fn is_valid(&self, network: &Network, towers: u64) -> bool {
        self.towers(network) == towers && self.overloaded.is_empty()
    }

    /// How many towers the hubs reach.
    pub fn towers(&self, network: &Network) -> u64 {
        self.visits.iter().map(|visit| u64::from(network.nodes[visit.node as usize].towers)).sum()
    }

    /// The place of the node below an edge of the tree.
    #[inline]
    pub fn below(&self, network: &Network, edge: u32) -> Option<u32> {
        let [a, b] = network.edges[edge as usize].ends.map(|end| self.places[end as usize]);
        self.visits.get(a.max(b) as usize).filter(|visit| visit.edge == edge).map(|_| a.max(b))
    }

    /// The place of the hub above a place.
    pub fn root_of(&self, place: u32) -> u32 {
        let mut root = 0;
        while root + self.visits[root as usize].size <= place {
            root += self.visits[root as usize].size;
        }
        root
    }

    #[inline]
    pub fn is_within(&self, node: u32, subtree: u32) -> bool {
        self.places[node as usize].wrapping_sub(subtree) < self.visits[subtree as usize].size
    }
}
