//! Finds the rows that a solution breaks, by maximum flows to a tower or to a cluster of towers.

use std::cmp::Reverse;
use std::collections::BinaryHeap;

use super::layers::Layers;
use crate::anytime::{Interrupted, Rng};

/// Paths at least this wide go first, since an approximate solution has countless thin ones.
const WIDTHS: [f32; 2] = [0.05, 0.001];
/// A search goes on to this many times the nodes that it took to meet a surplus. More finds more paths at once.
const OVERSHOOT: f64 = 1.5;
/// The least step from one nested set to the next, in mean edge costs. Less gives finer rows, and more of them.
const GRAIN: f64 = 0.1;
/// A set that gets this much is left alone. Nearer to 1 gains a little at the end, and chases the solver's error.
const ENOUGH: f32 = 0.998;
/// The most sets for one demand in a round. More reach farther, and leave other demands waiting.
const MAX_NESTED: usize = 300;
/// The rank of a node that the search has not reached.
const UNSEEN: u32 = u32::MAX;

/// Nodes with towers, of which supply must reach one; or a single optional node.
#[derive(Clone, PartialEq, Eq, Hash)]
pub(crate) struct Demand {
    pub nodes: Vec<u32>,
    pub needed: u64,
}

/// The towers that the solution ties most closely to `seed`, until they are more than `towers`.
pub(crate) fn cluster(
    layers: &Layers,
    values: &[f64],
    seed: u32,
    towers: u64,
    rng: &mut Rng,
) -> Option<(Vec<u32>, u64)> {
    let network = &*layers.network;
    let (mut queue, mut seen) = (BinaryHeap::from([Reverse((0u64, seed))]), rustc_hash::FxHashSet::default());
    let (mut nodes, mut count, upward) = (Vec::new(), 0, rng.unit());
    while let Some(Reverse((distance, node))) = queue.pop() {
        if network.is_hub[node as usize] || !seen.insert(node) {
            continue;
        }
        count += u64::from(network.nodes[node as usize].towers);
        if network.nodes[node as usize].towers > 0 {
            nodes.push(node);
        }
        if count > towers {
            nodes.sort_unstable();
            return Some((nodes, count));
        }
        for &(arc, head) in network.exits(node) {
            let [down, up] = [arc, arc ^ 1].map(|arc| values[layers.column(0, arc)]);
            let tie = (down + up * (0.5 + 0.5 * upward)).min(1.0);
            let length = network.edges[arc as usize / 2].cost as f64 * (1.02 - tie) * (0.5 + rng.unit());
            queue.push(Reverse((distance.saturating_add(length as u64), head)));
        }
    }
    None
}

/// The layers with a solution for capacities. Link `l ^ 1` is the reverse of link `l`.
///
/// The flow to one demand stays as a surplus for the next to draw on, so that paths are short if the two are near.
/// Links that new rows have paid for stay open too, so that the next demand does not find the same sets again.
pub(crate) struct Flows<'l> {
    layers: &'l Layers,
    /// The links into each node, with their tails.
    entries: Vec<Vec<(u32, u32)>>,
    tails: Vec<u32>,
    /// The arc and the layer of each pair of links, unless it steps between layers.
    arcs: Vec<Option<(u32, usize)>>,
    values: &'l [f64],
    /// By column, what new rows may still charge it.
    room: Vec<f64>,
    /// How many tree arcs the demands that the capacities are for need.
    kind: Option<u64>,
    spare: Vec<f32>,
    surplus: Vec<f32>,
    /// Each node's place in the search, and how many of its links `drain` has used up.
    ranks: Vec<u32>,
    tried: Vec<u32>,
    pub steps: usize,
}

impl<'l> Flows<'l> {
    pub fn new(layers: &'l Layers, values: &'l [f64], room: Vec<f64>) -> Flows<'l> {
        let (network, count) = (&*layers.network, layers.network.node_count() as u32);
        let (mut entries, mut tails, mut arcs) = (vec![Vec::new(); layers.is_source.len()], Vec::new(), Vec::new());
        let mut link = |from: u32, to: u32, arc| {
            for (tail, head) in [(from, to), (to, from)] {
                entries[head as usize].push((tails.len() as u32, tail));
                tails.push(tail);
            }
            arcs.push(arc);
        };
        for (layer, base) in (0..=layers.groups).map(|layer| (layer, layer as u32 * count)) {
            for (index, edge) in (0..).zip(&network.edges) {
                link(base + edge.ends[0], base + edge.ends[1], Some((2 * index, layer)));
            }
            (0..count).filter(|_| layer > 0).for_each(|node| link(base + node, node, None));
        }
        let (ranks, steps) = (vec![UNSEEN; entries.len()], 4 * tails.len());
        Flows {
            layers,
            entries,
            tails,
            arcs,
            values,
            room,
            kind: Default::default(),
            spare: Default::default(),
            surplus: Default::default(),
            tried: ranks.clone(),
            ranks,
            steps,
        }
    }

    /// Starts again with no flow, and with capacities for demands that need so many tree arcs.
    fn reset(&mut self, needed: u64) {
        let pair = |arc: &Option<(u32, usize)>| {
            let Some((arc, layer)) = *arc else { return [f32::INFINITY, 0.0] };
            let [on, back] = [arc, arc ^ 1].map(|arc| self.values[self.layers.column(layer, arc)]);
            let needed = needed_of(self.layers, arc, layer, needed);
            [on, back].map(|value| (value / needed) as f32)
        };
        self.spare = self.arcs.iter().flat_map(pair).collect();
        self.surplus =
            self.layers.is_source.iter().map(|&is_source| if is_source { f32::INFINITY } else { 0.0 }).collect();
        (self.kind, self.steps) = (Some(needed), self.steps + self.spare.len());
    }

    /// Gives the nested sets round the demand that too little enters, by layer and node.
    pub fn starved_sets(&mut self, demand: &Demand, interrupted: Interrupted<'_>, mut on_set: impl FnMut(&[u32])) {
        if self.kind != Some(demand.needed) {
            self.reset(demand.needed);
        }
        let (mut reached, mut border) = (Vec::new(), Vec::new());
        demand.nodes.iter().for_each(|&node| self.reach(node, &mut reached));
        let mut shortfall = ENOUGH - demand.nodes.iter().map(|&node| self.surplus[node as usize]).sum::<f32>();
        shortfall -= self.layers.left_out(demand.nodes[0]).map_or(0.0, |column| self.values[column] as f32);
        // No flow can enter the first `closed` nodes, except through links that have been opened since.
        let (mut closed, ends, mut sets, mut level) = (0, reached.len(), 0, 0);
        while shortfall > 0.0 && closed < reached.len() && sets < MAX_NESTED && !interrupted() {
            let sources = self.search(&mut reached, closed, ends, WIDTHS[level]);
            for &source in &sources {
                shortfall -= self.drain(source, ends, shortfall, WIDTHS[level]);
            }
            if !sources.is_empty() || level + 1 < WIDTHS.len() {
                (closed, level) = (0, level + usize::from(sources.is_empty()));
                reached.drain(ends..).for_each(|node| self.ranks[node as usize] = UNSEEN);
                border.clear();
                continue;
            }
            border.extend(reached[closed..].iter().flat_map(|&node| &self.entries[node as usize]));
            border
                .retain(|&(link, tail)| self.ranks[tail as usize] == UNSEEN && self.arcs[link as usize / 2].is_some());
            (closed, self.steps) = (reached.len(), self.steps + 4 * border.len());
            if self.raise(&border, demand, &mut reached) {
                on_set(&reached[..closed]);
                sets += 1;
            }
        }
        reached.iter().for_each(|&node| self.ranks[node as usize] = UNSEEN);
    }

    /// Charges the border as a dual ascent would, and opens the links that this pays for, so that the next set lies
    /// elsewhere. Says whether there was room for any charge.
    fn raise(&mut self, border: &[(u32, u32)], demand: &Demand, reached: &mut Vec<u32>) -> bool {
        let term = |link: u32| {
            let (arc, layer) = self.arcs[link as usize / 2].expect("a border is made of arcs");
            (self.layers.column(layer, arc | (link & 1)), needed_of(self.layers, arc, layer, demand.needed))
        };
        let rooms = border.iter().map(|&(link, _)| term(link)).map(|(column, needed)| self.room[column] * needed);
        let least = rooms.fold(f64::INFINITY, f64::min);
        let amount = if least > 0.0 { least.max(GRAIN) } else { 0.0 };
        let mut beyond = Vec::new();
        for &(link, tail) in border {
            let (column, needed) = term(link);
            self.room[column] -= amount / needed;
            if self.room[column] < 1e-9 {
                self.room[column] = 0.0;
                self.spare[link as usize] += 1.0;
                beyond.push(tail);
            }
        }
        beyond.into_iter().for_each(|node| self.reach(node, reached));
        amount > 0.0
    }

    fn reach(&mut self, node: u32, reached: &mut Vec<u32>) {
        if self.ranks[node as usize] == UNSEEN {
            (self.ranks[node as usize], self.tried[node as usize]) = (reached.len() as u32, 0);
            reached.push(node);
        }
    }

    /// Sends up to `most` from `source` to the first `ends` nodes of the search, on all the paths that lead back through
    /// the search's order. That is far quicker than a search for each. Says how much it sent.
    fn drain(&mut self, source: u32, ends: usize, most: f32, width: f32) -> f32 {
        let (mut path, mut node, mut sent) = (Vec::<u32>::new(), source, 0.0);
        while sent < most && self.surplus[source as usize] > width {
            self.steps += 1;
            let rank = self.ranks[node as usize];
            if (rank as usize) < ends {
                let enough = (most - sent + 1.0 - ENOUGH).min(self.surplus[source as usize]);
                let amount = path.iter().map(|&link| self.spare[link as usize]).fold(enough, f32::min);
                for link in path.drain(..) {
                    self.spare[link as usize] -= amount;
                    self.spare[link as usize ^ 1] += amount;
                }
                self.surplus[source as usize] -= amount;
                self.surplus[node as usize] += amount;
                (node, sent) = (source, sent + amount);
            } else if let Some(&(back, head)) = self.entries[node as usize].get(self.tried[node as usize] as usize) {
                if self.ranks[head as usize] < rank && self.spare[back as usize ^ 1] > width {
                    path.push(back ^ 1);
                    node = head;
                } else {
                    self.tried[node as usize] += 1;
                }
            } else if let Some(link) = path.pop() {
                node = self.tails[link as usize];
                self.tried[node as usize] += 1;
            } else {
                break;
            }
        }
        sent
    }

    /// Grows `reached` backwards along spare capacity, from all but its first `done` nodes, until somewhat after it
    /// meets a surplus. Returns the nodes with one, the first `ends` apart.
    fn search(&mut self, reached: &mut Vec<u32>, mut done: usize, ends: usize, width: f32) -> Vec<u32> {
        let (mut sources, mut last) = (Vec::new(), usize::MAX);
        while let Some(&node) = reached.get(done).filter(|_| done < last) {
            if self.surplus[node as usize] > width && done >= ends {
                sources.push(node);
                last = last.min((done as f64 * OVERSHOOT) as usize);
            }
            let entries = &self.entries[node as usize];
            (done, self.steps) = (done + 1, self.steps + entries.len());
            for &(link, tail) in entries {
                if self.spare[link as usize] > width && self.ranks[tail as usize] == UNSEEN {
                    (self.ranks[tail as usize], self.tried[tail as usize]) = (reached.len() as u32, 0);
                    reached.push(tail);
                }
            }
        }
        sources
    }
}

/// Each node's place in a walk that keeps to the edges that the solution uses most.
pub(crate) fn places(layers: &Layers, values: &[f64], rng: &mut Rng) -> Vec<u32> {
    let network = &*layers.network;
    let dug = |arc: u32| values[arc as usize / 2 * layers.roles()..][..layers.roles()].iter().sum::<f64>();
    let (mut places, mut next) = (vec![u32::MAX; network.node_count()], 0);
    let mut queue: BinaryHeap<_> = network.hubs.iter().map(|&hub| (0, 0, hub)).collect();
    while let Some((_, _, node)) = queue.pop() {
        if places[node as usize] == u32::MAX {
            (places[node as usize], next) = (next, next + 1);
            let onward = network.exits(node).iter().filter(|exit| places[exit.1 as usize] == u32::MAX);
            queue.extend(onward.map(|&(arc, head)| (u8::from(dug(arc) > 0.05 + 0.2 * rng.unit()), next, head)));
        }
    }
    places
}

/// How many of its kind an arc takes to meet a demand.
fn needed_of(layers: &Layers, arc: u32, layer: usize, tree_arcs: u64) -> f64 {
    match layer {
        _ if layers.network.edges[arc as usize / 2].is_exempt => 1.0,
        0 => tree_arcs as f64,
        _ => 2.0,
    }
}
