//! Makes a new layout answer to a revision and a reviewer.

use std::sync::Arc;

use rustc_hash::FxHashMap;

use super::editor::Weighting;
use super::laid_loop::LaidLoop;
use super::layout::Layout;
use crate::problem::Site;
use crate::solve::build::model::BuildModel;
use crate::solve::build::paths::Paths;

/// Tells each loop which of the revised design it continues.
pub(super) fn name_heirs(laid_loops: &mut [LaidLoop], model: &BuildModel) {
    let Some(wishes) = &model.wishes else { return };
    let towers: Vec<Vec<Site>> = laid_loops.iter().map(|laid_loop| laid_loop.towers().collect()).collect();
    for (laid_loop, number) in laid_loops.iter_mut().zip(wishes.lineage.heirs(&towers)) {
        laid_loop.heir_to = number;
    }
}

impl Layout {
    /// Names the heirs among its loops, and leads a ring through each edge that must be dug.
    pub fn heed_wishes(&mut self) {
        let model = self.occupancy.model.clone();
        let Some(wishes) = &model.wishes else { return };
        let mut laid_loops: Vec<LaidLoop> = self.laid_loops().map(|laid_loop| LaidLoop::clone(laid_loop)).collect();
        name_heirs(&mut laid_loops, &model);
        self.swap(&Vec::from_iter(0..self.slots.len()), laid_loops.into_iter().map(Arc::new).collect());
        let mut paths = Paths::new(&model.network);
        for &edge in &wishes.digs {
            if self.occupancy.uses[edge as usize].passes == 0 {
                self.lead_through(edge, &mut paths);
            }
        }
    }

    /// By a spur of the nearest ring. That loses no tower at any dig, and rerouting soon makes a way through of it.
    fn lead_through(&mut self, edge: u32, paths: &mut Paths) {
        let (model, mut places) = (self.occupancy.model.clone(), FxHashMap::default());
        for (slot, laid_loop) in self.slots.iter().enumerate() {
            let Some(ring) =
                laid_loop.as_ref().map(|own| &own.ring).filter(|ring| !ring.keeps_route && !ring.stops.is_empty())
            else {
                continue;
            };
            for leg in 0..=ring.stops.len() {
                places.extend(
                    ring.places(&model, leg)
                        .filter(|&(node, _)| !model.is_indoors(node))
                        .map(|(node, place)| (node, (slot, leg, place))),
                );
            }
        }
        let (network, exact, ends) =
            (&model.network, Weighting::exact(&model), model.network.edges[edge as usize].ends);
        paths.start(ends);
        while let Some((node, cost)) = paths.settle() {
            if let Some(&(slot, leg, place)) = places.get(&node) {
                let mut way: Vec<u32> = paths.way_back(network, node).collect();
                let end = way.last().map_or(node, |&arc| network.head(arc));
                way.push(2 * edge + u32::from(end != ends[0]));
                way.extend(way.clone().into_iter().rev().map(|arc| arc ^ 1));
                let mut laid_loop = LaidLoop::clone(self.slots[slot].as_ref().expect("it has a ring"));
                laid_loop.cable_mut(None).replace(leg, place..place, &way);
                self.swap(&[slot], vec![Arc::new(laid_loop)]);
                return;
            }
            for exit in model.onward(paths, node) {
                if let Some(weight) = exact.weight(&self.occupancy, exit.edge(), 2.0 * model.price(1) + model.tie) {
                    paths.offer(exit.to, cost + weight, exit.arc);
                }
            }
        }
    }
}
