//! What a trench is sought for, and cables are then laid in: some towers, beside the cables that stay.

use std::sync::Arc;

use super::laid_loop::Trunk;
use super::layout::Layout;
use crate::problem::Site;
use crate::solve::build::groups::Lists;
use crate::solve::build::network::{NONE, Network, edge_of};

/// Without an edge, its cables are taken to need a way round of so many times its length. More keeps more of a layout's
/// trench, and finds less that is cheaper. No edge seems cheaper than this share of its cost.
const WAY_ROUND: f64 = 6.0;
const LEAST_SHARE: f64 = 0.05;

pub(crate) struct Plan {
    /// The locked and frozen cables, and the trunks.
    pub base: Layout,
    pub towers: Vec<Site>,
    /// The network for the search for a trench. It has only those towers, and what is dug in any case costs nothing.
    pub sketch: Arc<Network>,
}

impl Plan {
    pub fn new(held: &Layout, trunks: Vec<Arc<Trunk>>, towers: Vec<Site>) -> Plan {
        let (model, mut base) = (&held.occupancy.model, held.clone());
        base.set_trunks(trunks);
        if !model.has_optional && model.wishes.is_none() && base.trunks.is_empty() {
            return Plan { base, towers, sketch: model.sketch.clone() };
        }
        let (mut sketch, mut is_chosen) = (Network::clone(&model.sketch), vec![false; model.terminals.len()]);
        for node in &mut sketch.nodes {
            node.towers = 0;
        }
        for &tower in &towers {
            let foot = model.terminal(tower).foot;
            let node =
                if sketch.has_one_root && model.network.nodes[foot as usize].is_hub { sketch.hubs[0] } else { foot };
            sketch.nodes[node as usize].towers += 1;
            is_chosen[tower.index()] = true;
        }
        sketch.groups.feet = Lists::default();
        for group in 0..sketch.groups.count() {
            let chosen = model.risks.towers.of(group).iter().filter(|&&tower| is_chosen[tower as usize]);
            sketch.groups.feet.push(chosen.map(|&tower| model.terminal(Site(tower)).foot));
        }
        if let Some(wishes) = &model.wishes {
            for (number, edge) in sketch.edges.iter_mut().enumerate() {
                edge.cost += wishes.dig_charge(number, edge.metres);
            }
        }
        let cables = base.laid_loops().flat_map(|own| own.cables()).map(|(_, cable)| cable);
        let laid = cables.chain(base.trunks.iter().map(|trunk| &trunk.cable)).flat_map(|cable| &cable.arcs);
        let wanted = model.wishes.iter().flat_map(|wishes| &wishes.digs).map(|&edge| edge as usize);
        for edge in laid.map(|&arc| edge_of(arc)).chain(wanted) {
            let edge = &mut sketch.edges[edge];
            if let Some(hub) = edge.hub() {
                sketch.entries[hub] = sketch.entries[hub].saturating_sub(1);
            }
            (edge.cost, edge.entry) = (0, NONE);
        }
        Plan { base, towers, sketch: sketch.into() }
    }

    /// The sketch, with each edge cheaper by the most that it saves the rings of any one layout.
    pub fn favouring<'l>(&self, layouts: impl Iterator<Item = &'l Layout>) -> Arc<Network> {
        let mut sketch = Network::clone(&self.sketch);
        for layout in layouts {
            let (model, mut prices) = (&layout.occupancy.model, vec![0.0; sketch.edges.len()]);
            for laid_loop in layout.laid_loops() {
                let price = model.price(laid_loop.towers().map(|tower| model.demand(tower)).sum());
                for &arc in &laid_loop.ring.arcs {
                    prices[edge_of(arc)] += price;
                }
            }
            for ((edge, plain), price) in sketch.edges.iter_mut().zip(&self.sketch.edges).zip(prices) {
                let cost = plain.cost as f64;
                edge.cost = edge.cost.min((cost - WAY_ROUND * price * plain.metres).max(LEAST_SHARE * cost) as i64);
            }
        }
        sketch.into()
    }
}
