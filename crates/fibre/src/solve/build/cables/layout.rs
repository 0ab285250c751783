//! All the loops of a design, which may still miss towers or break limits; and its form as a design with routes.

use std::sync::Arc;

use rustc_hash::FxHashMap;

use super::editor::{Editor, LockedChains};
use super::laid_loop::{LaidLoop, Trunk};
use super::occupancy::Occupancy;
use super::totals::Totals;
use crate::problem::{Design, Loop, Site};
use crate::solve::build::model::BuildModel;
use crate::solve::build::network::NONE;

#[derive(Clone)]
pub(crate) struct Layout {
    pub occupancy: Occupancy,
    pub locked_chains: Arc<LockedChains>,
    /// An empty loop leaves its slot to the next.
    pub slots: Vec<Option<Arc<LaidLoop>>>,
    pub trunks: Vec<Arc<Trunk>>,
    /// Per site, the slot of its loop, or `NONE`.
    pub homes: Vec<u32>,
    /// The groups that may lose more than the limit, each with how many more.
    waivers: Vec<(u32, i32)>,
    /// Whether it had to leave the trench that it was laid in.
    pub has_dug: bool,
}

impl Layout {
    pub fn empty(model: Arc<BuildModel>, locked_chains: Arc<LockedChains>) -> Layout {
        Layout {
            homes: vec![NONE; model.terminals.len()],
            occupancy: Occupancy::new(model),
            locked_chains,
            slots: Vec::new(),
            trunks: Vec::new(),
            waivers: Vec::new(),
            has_dug: false,
        }
    }

    /// One under the same limits, with no loops.
    pub fn emptied(&self) -> Layout {
        let mut empty = Layout::empty(self.occupancy.model.clone(), self.locked_chains.clone());
        empty.waive(&self.waivers);
        empty.occupancy.allowance = self.occupancy.allowance;
        empty
    }

    pub fn waive(&mut self, faults: &[(u32, i32)]) {
        self.waivers.extend(faults);
        for &(group, towers) in faults {
            self.occupancy.losses.waive(group, towers);
        }
    }

    pub fn totals(&self) -> Totals {
        self.occupancy.totals()
    }

    pub fn is_valid(&self) -> bool {
        self.totals().excess == 0
    }

    /// A valid layout beats every other, and one that is only over the outage limit beats the rest.
    pub fn beats(&self, other: &Layout) -> bool {
        let [own, theirs] = [self, other].map(|layout| (layout.is_valid(), layout.totals().other_excess() == 0));
        if own == theirs { self.occupancy.is_better(&self.totals(), &other.totals()) } else { own > theirs }
    }

    pub fn laid_loops(&self) -> impl Iterator<Item = &Arc<LaidLoop>> {
        self.slots.iter().flatten()
    }

    pub fn editor(&self) -> Editor {
        Editor::new(self.occupancy.clone(), self.locked_chains.clone())
    }

    pub fn add(&mut self, laid_loop: Arc<LaidLoop>) -> usize {
        let slot = self.slots.iter().rposition(Option::is_none).unwrap_or(self.slots.len());
        self.slots.resize(self.slots.len().max(slot + 1), None);
        self.occupancy.book(&laid_loop, 1, 0);
        laid_loop.towers().for_each(|tower| self.homes[tower.index()] = slot as u32);
        self.slots[slot] = Some(laid_loop);
        slot
    }

    pub fn set_trunks(&mut self, trunks: Vec<Arc<Trunk>>) {
        for trunk in std::mem::replace(&mut self.trunks, trunks) {
            self.occupancy.book_trunk(&trunk, -1);
        }
        for trunk in &self.trunks {
            self.occupancy.book_trunk(trunk, 1);
        }
    }

    /// Per edge, whether it has a cable.
    pub fn is_dug(&self) -> Vec<bool> {
        self.occupancy.uses.iter().map(|own| own.passes > 0).collect()
    }

    /// Replaces the loops in some slots. Returns those, and the slots of the new ones.
    pub fn swap(&mut self, slots: &[usize], new: Vec<Arc<LaidLoop>>) -> (Vec<Arc<LaidLoop>>, Vec<usize>) {
        let old: Vec<_> = slots.iter().filter_map(|&slot| self.slots[slot].take()).collect();
        for laid_loop in &old {
            self.occupancy.book(laid_loop, -1, 0);
            laid_loop.towers().for_each(|tower| self.homes[tower.index()] = NONE);
        }
        (old, new.into_iter().map(|laid_loop| self.add(laid_loop)).collect())
    }

    /// Those that must be served, and those that are.
    pub fn chosen(&self) -> Vec<Site> {
        let model = &self.occupancy.model;
        model
            .towers
            .iter()
            .copied()
            .filter(|&tower| self.homes[tower.index()] != NONE || !model.is_optional(tower))
            .collect()
    }

    /// Those of some towers that have no cable, but for those that will come with their anchors.
    pub fn missing(&self, towers: &[Site]) -> Vec<Site> {
        let carried: rustc_hash::FxHashSet<Site> =
            self.locked_chains.values().flatten().flat_map(|chain| chain.towers()).collect();
        let is_missing = |tower: &Site| self.homes[tower.index()] == NONE && !carried.contains(tower);
        towers.iter().copied().filter(is_missing).collect()
    }

    pub fn design(&self) -> Design {
        let model = &self.occupancy.model;
        let mut laid_loops: Vec<_> = self.laid_loops().collect();
        laid_loops
            .sort_by_key(|laid_loop| (laid_loop.ring.stops.is_empty(), laid_loop.ring.from, laid_loop.towers().next()));
        let (mut loops, mut last_at) = (Vec::<Loop>::new(), FxHashMap::<Site, usize>::default());
        for ring in laid_loops.into_iter().map(|laid_loop| laid_loop.routed(model)) {
            match last_at.get(&ring.hub) {
                // As in a file that is read, chains off a hub belong to the last loop that starts or ends there.
                Some(&last) if ring.towers.is_empty() => loops[last].chains.extend(ring.chains),
                _ => {
                    last_at.extend([ring.hub, ring.last_hub()].map(|hub| (hub, loops.len())));
                    loops.push(ring);
                }
            }
        }
        loops.extend(self.trunks.iter().map(|trunk| LaidLoop::of(trunk.cable.clone()).routed(model)));
        Design { loops, graph: Some(model.graph.clone()) }
    }
}
