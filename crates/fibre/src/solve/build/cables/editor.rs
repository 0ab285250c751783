//! The few loops that are being changed, against an occupancy of them all. Changes can be rolled back.

use std::sync::Arc;

use super::laid_loop::{LaidCable, LaidLoop, Which};
use super::occupancy::{Occupancy, Size};
use super::totals::Totals;
use crate::problem::Site;
use crate::solve::build::model::BuildModel;
use crate::solve::build::network::edge_of;
use crate::solve::build::paths::Paths;

/// Each loop of an editor has one bit of a word.
pub(crate) const MAX_LOOPS: usize = 32;
/// In `owners`: a tower that is on no loop, and one that is not the editor's to move.
pub(crate) const FREE: u8 = u8::MAX - 1;
pub(crate) const FOREIGN: u8 = u8::MAX;
/// So many booked arcs take the time of one settled node, and so many of those the time of one move of the search for
/// least cable, which is the unit of work.
const ARCS_PER_NODE: u64 = 8;
pub(crate) const NODES_PER_MOVE: u64 = 24;

/// How a search for a way weighs the edges.
#[derive(Clone, Copy)]
pub(crate) struct Weighting {
    pub may_dig: bool,
    /// An added price for each metre, which favours short ways over dug ones.
    pub pull: f64,
    /// Each edge is dearer by a random share up to this, which `salt` picks.
    pub noise: f64,
    pub salt: u32,
    /// The price of each tower over the limit at each edge.
    pub penalty: f64,
    /// Whether a ring may start or end at another hub than it does.
    pub moves_ends: bool,
    /// Whether a new loop keeps off the edges that have no room for its tower. It might pass one once, but without them
    /// it can return the same way.
    pub keeps_room: bool,
    /// A hub at which no new loop may start.
    pub banned_hub: Option<Site>,
    /// An edge to keep off.
    pub banned: usize,
    /// A search gives up after settling so many nodes.
    pub patience: u64,
}

impl Weighting {
    pub fn exact(model: &BuildModel) -> Weighting {
        let penalty = model.penalty;
        Weighting {
            may_dig: true,
            pull: 0.0,
            noise: 0.0,
            salt: 1,
            penalty,
            moves_ends: model.may_end_elsewhere,
            keeps_room: false,
            banned_hub: None,
            banned: usize::MAX,
            patience: u64::MAX / 2,
        }
    }

    /// What an edge costs a cable at this price for a metre, limits apart.
    #[inline(always)]
    pub fn weight(&self, occupancy: &Occupancy, edge: usize, price: f64) -> Option<f64> {
        let own = &occupancy.uses[edge];
        if edge == self.banned || (own.passes == 0 && !self.may_dig) {
            return None;
        }
        let (edges, mut dig) = (&occupancy.model.network.edges, 0.0);
        if own.passes == 0 {
            // A hub may have one entry too many only while its cables leave another.
            let is_swapped = |hub: usize| edges.get(self.banned).is_some_and(|banned| banned.hub() == Some(hub));
            if edges[edge].hub().is_some_and(|hub| !occupancy.has_entry(hub) && !is_swapped(hub)) {
                return None;
            }
            dig = edges[edge].cost as f64;
        }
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
pub(crate) type LockedChains = rustc_hash::FxHashMap<Site, Vec<Arc<LaidCable>>>;

pub(crate) struct Editor {
    pub model: Arc<BuildModel>,
    pub occupancy: Occupancy,
    pub locked_chains: Arc<LockedChains>,
    pub laid_loops: Vec<LaidLoop>,
    pub sizes: [Size; MAX_LOOPS],
    /// Per site, the number of its loop.
    pub owners: Vec<u8>,
    pub paths: Paths,
    pub ways: Vec<Way>,
    /// Per edge, or empty: what earlier overloads add to the price of loading it.
    pub history: Vec<f32>,
    /// The loops as they were at the last commit.
    undo: Vec<(usize, LaidLoop)>,
}

impl Editor {
    pub fn new(mut occupancy: Occupancy, locked_chains: Arc<LockedChains>) -> Editor {
        occupancy.work = 0;
        let model = occupancy.model.clone();
        Editor {
            occupancy,
            locked_chains,
            laid_loops: Vec::new(),
            sizes: Default::default(),
            owners: vec![FOREIGN; model.terminals.len()],
            paths: Paths::new(&model.network),
            ways: vec![Way::default(); model.network.nodes.len()],
            history: Vec::new(),
            undo: Vec::new(),
            model,
        }
    }

    /// In moves.
    pub fn work(&self) -> u64 {
        1 + (self.paths.work + (self.occupancy.work + self.ways.len() as u64) / ARCS_PER_NODE) / NODES_PER_MOVE
    }

    pub fn totals(&self) -> Totals {
        self.occupancy.totals()
    }

    /// How much worse things are than they were.
    pub fn since(&self, before: &Totals) -> f64 {
        self.occupancy.totals().above(before, &self.model)
    }

    /// Takes in a loop that is booked already.
    pub fn take(&mut self, laid_loop: LaidLoop) {
        let number = self.laid_loops.len();
        for &arc in &laid_loop.ring.arcs {
            self.occupancy.uses[edge_of(arc)].rings |= 1 << number;
        }
        self.laid_loops.push(laid_loop.clone());
        self.put(number, laid_loop);
    }

    /// Hands over the loops, which stay booked.
    pub fn release(&mut self) -> Vec<LaidLoop> {
        self.commit();
        for laid_loop in &self.laid_loops {
            laid_loop.ring.arcs.iter().for_each(|&arc| self.occupancy.uses[edge_of(arc)].rings = 0);
            laid_loop.towers().for_each(|tower| self.owners[tower.index()] = FOREIGN);
        }
        self.laid_loops.drain(..).filter(|laid_loop| !laid_loop.is_empty()).collect()
    }

    /// The number of an empty loop.
    pub fn vacancy(&mut self, hub: Site) -> Option<usize> {
        self.laid_loops.iter().position(LaidLoop::is_empty).or_else(|| {
            (self.laid_loops.len() < MAX_LOOPS).then(|| {
                self.take(LaidLoop::bare(hub));
                self.laid_loops.len() - 1
            })
        })
    }

    fn put(&mut self, number: usize, laid_loop: LaidLoop) -> LaidLoop {
        let old = std::mem::replace(&mut self.laid_loops[number], laid_loop);
        // Another loop may have taken a tower already.
        for owner in old.towers().map(Site::index) {
            if self.owners[owner] == number as u8 {
                self.owners[owner] = FREE;
            }
        }
        self.sizes[number] = self.occupancy.rebook(&old, &self.laid_loops[number], 1 << number);
        self.laid_loops[number].towers().for_each(|tower| self.owners[tower.index()] = number as u8);
        old
    }

    pub fn set(&mut self, number: usize, laid_loop: LaidLoop) {
        let old = self.put(number, laid_loop);
        if self.undo.iter().all(|saved| saved.0 != number) {
            self.undo.push((number, old));
        }
    }

    pub fn edit<T>(&mut self, number: usize, change: impl FnOnce(&mut LaidLoop) -> T) -> T {
        let mut laid_loop = self.laid_loops[number].clone();
        let result = change(&mut laid_loop);
        self.set(number, laid_loop);
        result
    }

    pub fn commit(&mut self) {
        self.undo.clear();
    }

    pub fn roll_back(&mut self) {
        while let Some((number, laid_loop)) = self.undo.pop() {
            self.put(number, laid_loop);
        }
    }

    /// The bits of the loops that a reviewer allows a tower to join. If none here suits it, any must do for now.
    pub fn allowed(&self, tower: Site) -> u32 {
        let Some(wishes) = self.model.wishes.as_ref().filter(|wishes| wishes.binds(tower)) else { return u32::MAX };
        let suits = |(_, laid_loop): &(u32, &LaidLoop)| {
            !laid_loop.is_empty() && wishes.allows(tower, || laid_loop.towers().chain([tower]))
        };
        let bits = (0..).zip(&self.laid_loops).filter(suits).fold(0, |bits, (number, _)| bits | 1 << number);
        if bits == 0 { u32::MAX } else { bits }
    }

    /// The cables and places at which a loop loads a group that is over the limit.
    pub fn overloads(&self, number: usize) -> Vec<(Which, usize)> {
        self.occupancy.overloads(&self.laid_loops[number])
    }
}
