//! All the circuits of a design, which may still miss towers or break limits; and its form as a design with routes.

use std::sync::Arc;

use super::circuit::Circuit;
use super::draft::{Draft, LockedChains};
use super::ledger::{Ledger, Totals};
use crate::build::ground::Ground;
use crate::build::network::NONE;
use crate::model::{Chain, Design, Loop, Routed, Routes, Site};

#[derive(Clone)]
pub(crate) struct Layout {
    pub ledger: Ledger,
    pub locked_chains: Arc<LockedChains>,
    /// An empty circuit leaves its slot to the next.
    pub slots: Vec<Option<Arc<Circuit>>>,
    /// Per site, the slot of its circuit, or `NONE`.
    pub homes: Vec<u32>,
    /// Whether it had to leave the trench that it was laid in.
    pub has_dug: bool,
}

impl Layout {
    pub fn empty(ground: Arc<Ground>, locked_chains: Arc<LockedChains>) -> Layout {
        Layout {
            homes: vec![NONE; ground.spots.len()],
            ledger: Ledger::new(ground),
            locked_chains,
            slots: Vec::new(),
            has_dug: false,
        }
    }

    pub fn totals(&self) -> Totals {
        self.ledger.totals
    }

    pub fn is_valid(&self) -> bool {
        self.totals().excess == 0
    }

    /// A valid layout beats every other.
    pub fn beats(&self, other: &Layout) -> bool {
        if self.is_valid() == other.is_valid() {
            self.totals().above(&other.totals(), &self.ledger.ground) < 0.0
        } else {
            self.is_valid()
        }
    }

    pub fn circuits(&self) -> impl Iterator<Item = &Arc<Circuit>> {
        self.slots.iter().flatten()
    }

    pub fn draft(&self) -> Draft {
        Draft::new(self.ledger.clone(), self.locked_chains.clone())
    }

    pub fn add(&mut self, circuit: Arc<Circuit>) -> usize {
        let slot = self.slots.iter().rposition(Option::is_none).unwrap_or(self.slots.len());
        self.slots.resize(self.slots.len().max(slot + 1), None);
        self.ledger.book(&circuit, 1, 0);
        circuit.towers().for_each(|tower| self.homes[tower.index()] = slot as u32);
        self.slots[slot] = Some(circuit);
        slot
    }

    /// Replaces the circuits in some slots. Returns those, and the slots of the new ones.
    pub fn swap(&mut self, slots: &[usize], new: Vec<Arc<Circuit>>) -> (Vec<Arc<Circuit>>, Vec<usize>) {
        let old: Vec<_> = slots.iter().filter_map(|&slot| self.slots[slot].take()).collect();
        for circuit in &old {
            self.ledger.book(circuit, -1, 0);
            circuit.towers().for_each(|tower| self.homes[tower.index()] = NONE);
        }
        (old, new.into_iter().map(|circuit| self.add(circuit)).collect())
    }

    /// The towers that have no cable, but for those that will come with their anchors.
    pub fn missing(&self) -> Vec<Site> {
        let carried: rustc_hash::FxHashSet<Site> =
            self.locked_chains.values().flatten().flat_map(|chain| chain.towers()).collect();
        let is_missing = |tower: &Site| self.homes[tower.index()] == NONE && !carried.contains(tower);
        self.ledger.ground.towers.iter().copied().filter(is_missing).collect()
    }

    pub fn design(&self) -> (Design, Routes) {
        let ground = &self.ledger.ground;
        let (mut loops, mut routed) = (Vec::<Loop>::new(), Vec::new());
        let mut circuits: Vec<_> = self.circuits().collect();
        circuits.sort_by_key(|circuit| (circuit.ring.from, circuit.ring.stops.is_empty(), circuit.towers().next()));
        for circuit in circuits {
            let (hub, Routed { ring, chains }) = (circuit.ring.from, circuit.routed(ground));
            // As in a file that is read, chains off a hub belong to its last loop.
            if !ring.is_empty() || loops.last().is_none_or(|last| last.hub != hub) {
                loops.push(Loop::new(hub, circuit.ring.towers().collect()));
                routed.push(Routed { ring, chains: Vec::new() });
            }
            let index = loops.len() - 1;
            let hung =
                circuit.chains.iter().map(|chain| Chain { anchor: chain.from, towers: chain.towers().collect() });
            loops[index].chains.extend(hung);
            routed[index].chains.extend(chains);
        }
        (Design { loops }, Routes { graph: ground.graph.clone(), loops: routed })
    }
}
