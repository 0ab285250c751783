//! The few circuits that are being changed, against a ledger of them all. Changes can be rolled back.

use std::sync::Arc;

use super::circuit::{Cable, Circuit, Which};
use super::ledger::{Ledger, Size, Totals};
use crate::build::ground::Ground;
use crate::build::network::edge_of;
use crate::build::paths::Paths;
use crate::model::Site;

/// Each circuit of a draft has one bit of a word.
pub(crate) const MAX_CIRCUITS: usize = 32;
/// In `owners`: a tower that is on no circuit, and one that is not the draft's to move.
pub(crate) const FREE: u8 = u8::MAX - 1;
pub(crate) const FOREIGN: u8 = u8::MAX;
/// So many booked arcs take the time of one settled node, and so many of those the time of one move of the search for
/// least cable, which is the unit of work.
const ARCS_PER_NODE: u64 = 8;
pub(crate) const NODES_PER_MOVE: u64 = 24;

/// How a search for a way weighs the edges.
#[derive(Clone, Copy)]
pub(crate) struct Tactics {
    pub may_dig: bool,
    /// An added price for each metre, which favours short ways over dug ones.
    pub pull: f64,
    /// Each edge is dearer by a random share up to this, which `salt` picks.
    pub noise: f64,
    pub salt: u32,
    /// The price of each tower over the limit at each edge.
    pub penalty: f64,
    /// An edge to keep off.
    pub banned: usize,
    /// A search gives up after settling so many nodes.
    pub patience: u64,
}

impl Tactics {
    pub fn exact(ground: &Ground) -> Tactics {
        let penalty = ground.penalty;
        Tactics { may_dig: true, pull: 0.0, noise: 0.0, salt: 1, penalty, banned: usize::MAX, patience: u64::MAX / 2 }
    }

    /// What an edge costs a cable at this price for a metre, limits apart.
    #[inline(always)]
    pub fn weight(&self, ledger: &Ledger, edge: usize, price: f64) -> Option<f64> {
        let own = &ledger.uses[edge];
        if edge == self.banned || (own.passes == 0 && !self.may_dig) {
            return None;
        }
        let dig = if own.passes == 0 { ledger.ground.network.edges[edge].cost as f64 } else { 0.0 };
        Some((dig + (price + self.pull) * f64::from(own.metres)) * (1.0 + self.noise_on(edge as u32)))
    }

    /// The share by which the edge or the site with this number seems dearer.
    #[inline(always)]
    pub fn noise_on(&self, number: u32) -> f64 {
        self.noise * (f64::from((number + 1).wrapping_mul(self.salt) >> 24) / 256.0)
    }
}

/// The way from the tower that is being placed to a node.
#[derive(Clone, Copy, Default)]
pub(crate) struct Way {
    pub dig: f64,
    pub metres: f32,
    /// How many of its edges have no room for one more tower.
    pub tight: u32,
}

/// The locked chains whose anchors are free to move, by anchor.
pub(crate) type LockedChains = rustc_hash::FxHashMap<Site, Vec<Arc<Cable>>>;

pub(crate) struct Draft {
    pub ground: Arc<Ground>,
    pub ledger: Ledger,
    pub locked_chains: Arc<LockedChains>,
    pub circuits: Vec<Circuit>,
    pub sizes: [Size; MAX_CIRCUITS],
    /// Per site, the number of its circuit.
    pub owners: Vec<u8>,
    pub paths: Paths,
    pub ways: Vec<Way>,
    /// Per edge, or empty: what earlier overloads add to the price of loading it.
    pub history: Vec<f32>,
    /// The circuits as they were at the last commit.
    undo: Vec<(usize, Circuit)>,
}

impl Draft {
    pub fn new(mut ledger: Ledger, locked_chains: Arc<LockedChains>) -> Draft {
        ledger.work = 0;
        let ground = ledger.ground.clone();
        Draft {
            ledger,
            locked_chains,
            circuits: Vec::new(),
            sizes: Default::default(),
            owners: vec![FOREIGN; ground.spots.len()],
            paths: Paths::new(&ground.network),
            ways: vec![Way::default(); ground.network.nodes.len()],
            history: Vec::new(),
            undo: Vec::new(),
            ground,
        }
    }

    /// In moves.
    pub fn work(&self) -> u64 {
        1 + (self.paths.work + (self.ledger.work + self.ways.len() as u64) / ARCS_PER_NODE) / NODES_PER_MOVE
    }

    pub fn totals(&self) -> Totals {
        self.ledger.totals
    }

    /// How much worse things are than they were.
    pub fn since(&self, before: &Totals) -> f64 {
        self.ledger.totals.above(before, &self.ground)
    }

    /// Takes in a circuit that is booked already.
    pub fn take(&mut self, circuit: Circuit) {
        self.circuits.push(circuit.clone());
        self.put(self.circuits.len() - 1, circuit);
    }

    /// Hands over the circuits, which stay booked.
    pub fn release(&mut self) -> Vec<Circuit> {
        self.commit();
        for circuit in &self.circuits {
            circuit.ring.arcs.iter().for_each(|&arc| self.ledger.uses[edge_of(arc)].rings = 0);
            circuit.towers().for_each(|tower| self.owners[tower.index()] = FOREIGN);
        }
        self.circuits.drain(..).filter(|circuit| !circuit.is_empty()).collect()
    }

    /// The number of an empty circuit.
    pub fn vacancy(&mut self, hub: Site) -> Option<usize> {
        self.circuits.iter().position(Circuit::is_empty).or_else(|| {
            (self.circuits.len() < MAX_CIRCUITS).then(|| {
                self.take(Circuit::bare(hub));
                self.circuits.len() - 1
            })
        })
    }

    fn put(&mut self, number: usize, circuit: Circuit) -> Circuit {
        let old = std::mem::replace(&mut self.circuits[number], circuit);
        self.ledger.book(&old, -1, 1 << number);
        // Another circuit may have taken a tower already.
        for owner in old.towers().map(Site::index) {
            if self.owners[owner] == number as u8 {
                self.owners[owner] = FREE;
            }
        }
        self.sizes[number] = self.ledger.book(&self.circuits[number], 1, 1 << number);
        self.circuits[number].towers().for_each(|tower| self.owners[tower.index()] = number as u8);
        old
    }

    pub fn set(&mut self, number: usize, circuit: Circuit) {
        let old = self.put(number, circuit);
        if self.undo.iter().all(|saved| saved.0 != number) {
            self.undo.push((number, old));
        }
    }

    pub fn edit<T>(&mut self, number: usize, change: impl FnOnce(&mut Circuit) -> T) -> T {
        let mut circuit = self.circuits[number].clone();
        let result = change(&mut circuit);
        self.set(number, circuit);
        result
    }

    pub fn commit(&mut self) {
        self.undo.clear();
    }

    pub fn roll_back(&mut self) {
        while let Some((number, circuit)) = self.undo.pop() {
            self.put(number, circuit);
        }
    }

    /// The cables and places at which a circuit loads an edge that is over the limit.
    pub fn overloads(&self, number: usize) -> Vec<(Which, usize)> {
        let mut found = Vec::new();
        for (which, cable) in self.circuits[number].cables() {
            let over = (0..cable.arcs.len()).filter(|&place| self.ledger.uses[edge_of(cable.arcs[place])].room < 0);
            let start = found.len();
            found.extend(over.map(|place| (which, place)));
            if which.is_none() {
                // One pass of a ring loses nobody.
                let edge = |&(_, place): &(Which, usize)| edge_of(cable.arcs[place]);
                found[start..].sort_unstable_by_key(edge);
                found = found
                    .chunk_by(|a, b| edge(a) == edge(b))
                    .filter(|same| same.len() > 1)
                    .flatten()
                    .copied()
                    .collect();
            }
        }
        found
    }
}
