//! One graph of the cables that exist and the streets that may be dug.

use super::joints::Joints;
use super::taps::Tap;
use crate::gis::Position;
use crate::streets::{Class, Duct, Graph, Streets};

/// The sites' drops have no length: a site's way to its line is a duct of its own, of the class of drops.
pub(super) struct Network {
    pub graph: Graph,
    /// So many of the first ducts exist. The others may be dug.
    pub existing: usize,
    /// Per duct, whether it holds a cable that leads to a hub.
    pub is_laid: Vec<bool>,
}

impl Network {
    pub fn new(sites: &[Position], joints: &Joints, streets: Option<(Streets, Vec<Tap>)>) -> Network {
        let cables = &joints.mesh.streets;
        let taps = streets.as_ref().map_or(&[][..], |(_, taps)| taps);
        let tapped: Vec<Position> = taps.iter().map(|tap| cables.vertices[tap.cable as usize]).collect();
        // Each tap stands as a site in both graphs, which keeps a node for it in each.
        let doors: Vec<u32> = joints.doors.iter().copied().chain(taps.iter().map(|tap| tap.cable)).collect();
        let graph = Graph::new(cables, &[sites, &tapped].concat(), &doors);
        let (mut nodes, mut all) = (graph.node_count(), graph.all);
        let tap_nodes: Vec<u32> = all.drain(sites.len()..doors.len()).map(|drop| drop.ends[1]).collect();
        for drop in &mut all[..sites.len()] {
            *drop = Duct::along(drop.ends, Class::Drop, vec![drop.shape[1]; 2]);
        }
        let existing = all.len();
        if let Some((streets, taps)) = &streets {
            let graph = Graph::new(streets, &tapped, &taps.iter().map(|tap| tap.street).collect::<Vec<_>>());
            let node = |own: u32| tap_nodes.get(own as usize).copied().unwrap_or(own + nodes as u32);
            let added = graph.node_count();
            all.extend(graph.all.into_iter().map(|duct| Duct { ends: duct.ends.map(node), ..duct }));
            nodes += added;
        }
        Network { is_laid: vec![false; all.len()], graph: Graph::of_ducts(all, sites.len(), nodes), existing }
    }

    /// Marks the existing ducts that the hubs reach.
    pub fn fed_from(mut self, hubs: impl Iterator<Item = u32>) -> Network {
        let mut waiting: Vec<u32> = hubs.collect();
        while let Some(node) = waiting.pop() {
            for exit in self.graph.exits(node).iter().filter(|exit| (exit.duct as usize) < self.existing) {
                if !std::mem::replace(&mut self.is_laid[exit.duct as usize], true) {
                    waiting.push(exit.to);
                }
            }
        }
        self
    }
}
