//! A trench that knows its bridges and the towers behind each as it changes, in the time of a walk round one ring.
//!
//! It keeps a rooted spanning forest. Each dug edge outside the forest, a *chord*, closes one ring and owns one bit,
//! and each edge of the forest has the bits of the rings that it lies on. An edge with none is a bridge.

use super::dug::Trench;
use super::survey::{HUB, weight_of};
use crate::solve::build::network::NONE;

type Rings = u128;
pub(crate) const MAX_RINGS: usize = Rings::BITS as usize;

/// How a node hangs in the forest.
#[derive(Clone, Copy)]
pub(crate) struct Link {
    /// Both are `NONE` at a root. The root of a tree that has a hub is a hub.
    pub parent: u32,
    pub edge: u32,
    /// The towers and hubs in its subtree.
    pub weight: u64,
    rings: Rings,
}

impl Link {
    fn root(weight: u64) -> Link {
        Link { parent: NONE, edge: NONE, weight, rings: 0 }
    }

    #[inline(always)]
    pub fn is_on_ring(&self) -> bool {
        self.rings != 0
    }
}

/// A state to go back to. The default is the last commit.
#[derive(Clone, Copy, Default)]
pub(crate) struct Savepoint {
    edges: usize,
    links: usize,
    chords: usize,
}

pub(crate) struct Forest {
    pub trench: Trench,
    pub limit: u64,
    pub links: Vec<Link>,
    /// Per bit, its chord or `NONE`.
    chords: [u32; MAX_RINGS],
    old_links: Vec<(u32, Link)>,
    old_chords: Vec<(usize, u32)>,
    /// Among these is every node that has come to be below a bridge with more weight than the limit.
    heavy: Vec<u32>,
    /// Nodes at which a ring has gained a junction or lost towers, so that a stretch nearby may be spare.
    pub eased: Vec<u32>,
    /// The ways up from an edge's two ends, and per node the number of the way that last passed it.
    ways: [Vec<u32>; 2],
    passed: Vec<u64>,
    way_number: u64,
    /// How many links have been written.
    pub work: u64,
}

impl Forest {
    /// The hubs must reach all of the trench, and it may have at most [`MAX_RINGS`] rings.
    pub fn new(trench: Trench, limit: u64) -> Forest {
        let (passed, chords) = (vec![0; trench.network.nodes.len()], [NONE; MAX_RINGS]);
        let mut forest = Forest {
            trench,
            limit,
            links: Default::default(),
            chords,
            old_links: Default::default(),
            old_chords: Default::default(),
            heavy: Default::default(),
            eased: Default::default(),
            ways: Default::default(),
            passed,
            way_number: 0,
            work: 0,
        };
        forest.regrow();
        forest
    }

    /// Starts afresh from a breadth-first forest, whose ways are short.
    pub fn regrow(&mut self) {
        let network = &*self.trench.network;
        self.links.clear();
        self.links.extend(network.nodes.iter().map(|node| Link::root(weight_of(node))));
        self.chords.fill(NONE);
        self.way_number += 2;
        let (mut order, mut chords, mut next) = (Vec::new(), Vec::new(), 0);
        for &hub in &network.hubs {
            if std::mem::replace(&mut self.passed[hub as usize], self.way_number) != self.way_number {
                order.push(hub);
            }
            while let Some(&node) = order.get(next) {
                for exit in self.trench.dug_exits(node) {
                    if std::mem::replace(&mut self.passed[exit.to as usize], self.way_number) != self.way_number {
                        let link = &mut self.links[exit.to as usize];
                        (link.parent, link.edge) = (node, exit.edge() as u32);
                        order.push(exit.to);
                    } else if exit.arc % 2 == 0 && self.links[node as usize].edge != exit.edge() as u32 {
                        chords.push((exit.edge() as u32, [node, exit.to]));
                    }
                }
                next += 1;
            }
        }
        for (bit, (edge, ends)) in chords.into_iter().enumerate() {
            self.chords[bit] = edge;
            ends.iter().for_each(|&end| self.links[end as usize].rings ^= 1 << bit);
        }
        for &node in order.iter().rev() {
            let link = self.links[node as usize];
            if let Some(parent) = self.links.get_mut(link.parent as usize) {
                (parent.weight, parent.rings) = (parent.weight + link.weight, parent.rings ^ link.rings);
            }
        }
        self.work += 2 * self.links.len() as u64;
    }

    /// A node, its parent, and so on to the root.
    #[inline(always)]
    pub fn way_up(&self, node: u32) -> impl Iterator<Item = u32> {
        std::iter::successors(Some(node), |&node| Some(self.links[node as usize].parent).filter(|&up| up != NONE))
    }

    /// Whether the edge above a node is a bridge that has a hub below it, or is avoidable and has too many towers.
    #[inline(always)]
    pub fn is_faulty(&self, node: u32) -> bool {
        let link = &self.links[node as usize];
        let is_avoidable = || self.trench.network.edges[link.edge as usize].is_avoidable;
        !link.is_on_ring() && link.weight > self.limit && link.parent != NONE && (link.weight >= HUB || is_avoidable())
    }

    /// The nodes that have become faulty since the last commit, some of them more than once.
    pub fn faults(&mut self) -> &[u32] {
        let mut heavy = std::mem::take(&mut self.heavy);
        heavy.retain(|&node| self.is_faulty(node));
        self.heavy = heavy;
        &self.heavy
    }

    pub fn children(&self, node: u32) -> impl Iterator<Item = u32> {
        let exits = self.trench.dug_exits(node).iter();
        exits.filter(|exit| self.links[exit.to as usize].edge == exit.edge() as u32).map(|exit| exit.to)
    }

    /// Digs an undug edge, unless that would close one ring too many.
    #[must_use]
    pub fn dig(&mut self, edge: usize) -> bool {
        let ends = self.trench.network.edges[edge].ends;
        let is_bare = |node: u32| self.trench.degree(node) == 0 && self.links[node as usize].weight == 0;
        if let Some(side) = ends.iter().position(|&end| is_bare(end)) {
            self.write(ends[side], Link { parent: ends[1 - side], edge: edge as u32, weight: 0, rings: 0 });
        } else if let Some(top) = self.climb(ends) {
            let Some(bit) = self.chords.iter().position(|&chord| chord == NONE) else { return false };
            self.set_chord(bit, edge as u32);
            for way in &self.ways {
                let mut was_on_ring = false;
                for &node in way {
                    let is_on_ring = self.links[node as usize].is_on_ring();
                    if is_on_ring && !was_on_ring {
                        self.eased.push(node);
                    }
                    was_on_ring = is_on_ring;
                }
            }
            self.eased.push(top);
            (0..2).for_each(|side| self.shift(side, 0, 0, 1 << bit));
        } else {
            let weights = self.ways.each_ref().map(|way| self.links[way[way.len() - 1] as usize].weight);
            let side = usize::from(weights[1] < weights[0]);
            let link = Link { parent: ends[1 - side], edge: edge as u32, weight: weights[side], rings: 0 };
            self.reverse(side, self.ways[side].len(), link, 0);
            self.shift(1 - side, 0, link.weight as i64, 0);
        }
        self.trench.set(edge, true);
        true
    }

    /// Fills in a dug edge.
    pub fn fill(&mut self, edge: usize) {
        let ends = self.trench.network.edges[edge].ends;
        self.trench.set(edge, false);
        match ends.into_iter().find(|&end| self.links[end as usize].edge == edge as u32) {
            Some(below) if self.links[below as usize].is_on_ring() => self.replace_by_chord(below),
            Some(below) => self.cut(below),
            None => {
                let bit = self.chords.iter().position(|&chord| chord == edge as u32).expect("it is dug");
                self.set_chord(bit, NONE);
                self.climb(ends);
                (0..2).for_each(|side| self.shift(side, 0, 0, 1 << bit));
            }
        }
    }

    /// Fills in the dead end that starts at a node, and returns where that stopped.
    pub fn prune(&mut self, mut node: u32) -> u32 {
        while let Some(exit) = self.trench.dead_end(node) {
            self.fill(exit.edge());
            node = exit.to;
        }
        node
    }

    /// Fills in the key path of an edge, and returns the nodes at which the trench now ends.
    pub fn remove_key_path(&mut self, edge: usize) -> [u32; 2] {
        self.fill(edge);
        self.trench.network.edges[edge].ends.map(|end| self.prune(end))
    }

    fn cut(&mut self, below: u32) {
        let Link { parent: mut above, weight, .. } = self.links[below as usize];
        self.write(below, Link::root(weight));
        let mut has_met_ring = false;
        while let Some(&link) = self.links.get(above as usize).filter(|_| weight > 0) {
            if !has_met_ring && link.is_on_ring() {
                self.eased.push(above);
                has_met_ring = true;
            }
            self.write(above, Link { weight: link.weight - weight, ..link });
            above = link.parent;
        }
        if weight >= HUB {
            let mut way = std::mem::take(&mut self.ways[0]);
            let towards_hub = |&node: &u32| self.children(node).find(|&child| self.links[child as usize].weight >= HUB);
            way.clear();
            way.extend(std::iter::successors(Some(below), towards_hub));
            way.reverse();
            self.ways[0] = way;
            self.reverse(0, self.ways[0].len(), Link::root(weight), 0);
        }
    }

    /// Hangs a node's subtree from a chord that spans the edge above it. Every other ring that used that edge now goes
    /// the other way round the chord's ring.
    fn replace_by_chord(&mut self, below: u32) {
        let Link { weight, rings, .. } = self.links[below as usize];
        let bit = rings.trailing_zeros() as usize;
        let edge = self.chords[bit];
        let ends = self.trench.network.edges[edge as usize].ends;
        self.set_chord(bit, NONE);
        self.climb(ends);
        let place_on = |side: usize| Some((side, self.ways[side].iter().position(|&node| node == below)?));
        let (side, place) = place_on(0).or_else(|| place_on(1)).expect("the ring passes it");
        self.reverse(side, place + 1, Link { parent: ends[1 - side], edge, weight, rings: rings ^ 1 << bit }, rings);
        self.shift(side, place + 1, -(weight as i64), rings);
        self.shift(1 - side, 0, weight as i64, rings);
    }

    /// Lists the ways up from two nodes: to just below where they meet, which it returns, or else to their roots.
    fn climb(&mut self, mut ends: [u32; 2]) -> Option<u32> {
        self.way_number += 2;
        self.ways.iter_mut().for_each(Vec::clear);
        while ends != [NONE; 2] {
            for (side, end) in ends.iter_mut().enumerate().filter(|(_, end)| **end != NONE) {
                if std::mem::replace(&mut self.passed[*end as usize], self.way_number) == self.way_number {
                    while self.ways[1 - side].pop().is_some_and(|node| node != *end) {}
                    return Some(*end);
                }
                self.ways[side].push(*end);
                *end = self.links[*end as usize].parent;
            }
        }
        None
    }

    /// Adds weight to a way from a place on, and toggles rings.
    #[inline(always)]
    fn shift(&mut self, side: usize, from: usize, weight: i64, rings: Rings) {
        for place in from..self.ways[side].len() {
            let node = self.ways[side][place];
            let old = self.links[node as usize];
            self.write(node, Link { weight: old.weight.wrapping_add_signed(weight), rings: old.rings ^ rings, ..old });
        }
    }

    /// Turns the first nodes of a way upside down, so that they hang by `link`, and toggles rings.
    fn reverse(&mut self, side: usize, length: usize, mut link: Link, rings: Rings) {
        let total = link.weight;
        for place in 0..length {
            let node = self.ways[side][place];
            let old = self.links[node as usize];
            self.write(node, link);
            link = Link { parent: node, edge: old.edge, weight: total - old.weight, rings: old.rings ^ rings };
        }
    }

    #[inline(always)]
    fn write(&mut self, node: u32, link: Link) {
        self.old_links.push((node, std::mem::replace(&mut self.links[node as usize], link)));
        if link.weight > self.limit && !link.is_on_ring() {
            self.heavy.push(node);
        }
    }

    fn set_chord(&mut self, bit: usize, edge: u32) {
        self.old_chords.push((bit, std::mem::replace(&mut self.chords[bit], edge)));
    }

    /// Only to be taken when there are no faults.
    pub fn savepoint(&self) -> Savepoint {
        Savepoint { edges: self.trench.changes.len(), links: self.old_links.len(), chords: self.old_chords.len() }
    }

    pub fn go_back(&mut self, to: Savepoint) {
        self.trench.roll_back_to(to.edges);
        self.work += (self.old_links.len() - to.links) as u64;
        self.old_links.drain(to.links..).rev().for_each(|(node, link)| self.links[node as usize] = link);
        self.old_chords.drain(to.chords..).rev().for_each(|(bit, edge)| self.chords[bit] = edge);
        self.heavy.clear();
    }

    pub fn commit(&mut self) {
        self.trench.commit();
        self.work += self.old_links.len() as u64;
        self.old_links.clear();
        self.old_chords.clear();
        self.heavy.clear();
        self.eased.clear();
    }
}
