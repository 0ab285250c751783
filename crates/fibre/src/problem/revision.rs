//! The design that a run revises, and what it charges for changing that.

use std::collections::BTreeSet;

use rustc_hash::{FxHashMap, FxHashSet};

use super::design::Design;
use super::lineage::Lineage;
use super::prices::Mills;
use super::site::Site;
use crate::anytime::Provenance;

pub(crate) struct Revision {
    /// What is left of it on today's sites and streets. A leg whose way is gone has no ducts.
    pub design: Design,
    /// By a loop's number: the ducts of today's graph that it and its chains lay in, ascending.
    pub ducts: FxHashMap<u32, Vec<u32>>,
    /// The ids of its sites that are gone, and the towers of the loops that lost those.
    pub gone: Vec<String>,
    pub bereft: Vec<Site>,
    /// As its label says.
    pub made_with: Option<Provenance>,
    /// The charges, which steer the search and are in no bill: for a tower that moves to another loop, for a metre
    /// of cable where its loop had none, and for a metre of trench where there was none.
    pub per_move: Mills,
    pub per_metre: f64,
    pub per_dug_metre: f64,
}

impl Revision {
    /// The towers that another loop serves than did before.
    pub fn moved(lineage: &Lineage, design: &Design) -> Vec<Site> {
        let (names, mut moved) = (lineage.names(design), Vec::new());
        for (place, ring) in design.loops.iter().enumerate() {
            moved.extend(
                ring.served().filter(|&tower| lineage.loop_of(tower).is_some_and(|was| was != names.of_loop(place))),
            );
        }
        moved
    }

    /// The ducts of a design in which the revised one had no cable.
    pub fn new_ducts(&self, design: &Design) -> BTreeSet<u32> {
        let old: FxHashSet<&u32> = self.ducts.values().flatten().collect();
        design.cables().flat_map(|cable| cable.ducts()).filter(|duct| !old.contains(duct)).collect()
    }

    fn lay_in(&self, ring: u32, duct: u32) -> bool {
        self.ducts.get(&ring).is_some_and(|ducts| ducts.binary_search(&duct).is_ok())
    }

    pub fn charges(&self, lineage: &Lineage, design: &Design) -> Mills {
        let (names, mut metres) = (lineage.names(design), 0.0);
        let sites = design.graph.as_ref().map_or(0, |graph| graph.sites as u32);
        for cable in design.cables() {
            // A site needs its drop wherever it goes.
            let anew = cable.ducts().filter(|&duct| duct >= sites && !self.lay_in(names.of_loop(cable.ring), duct));
            metres += anew.map(|duct| design.ducts()[duct as usize].metres).sum::<f64>();
        }
        let dug: f64 = self.new_ducts(design).range(sites..).map(|&duct| design.ducts()[duct as usize].metres).sum();
        self.per_move * Revision::moved(lineage, design).len() as Mills
            + (self.per_metre * metres + self.per_dug_metre * dug) as Mills
    }
}
