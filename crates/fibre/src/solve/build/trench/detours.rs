//! Ways round the groups that lose too much, for a trench that is new or spoilt.

use rustc_hash::FxHashMap;

use super::dug::Trench;
use super::severance::Severance;
use crate::solve::build::network::edge_of;
use crate::solve::build::paths::Paths;

/// What a dug edge costs to follow, as a share of digging it. Less finds cheaper rings, and looks farther for them.
pub(super) const REUSE: f64 = 0.15;
/// How often one entry may be given up for another. It is dearer each time.
const MAX_SWAPS: u8 = 3;

#[derive(Default)]
pub(super) struct Detours {
    /// How often each entry has been given up.
    swaps: FxHashMap<usize, u8>,
}

impl Detours {
    /// Digs round each group at fault in the surveyed trench, and says whether it changed anything.
    pub fn dig(&mut self, trench: &mut Trench, severance: &mut Severance, paths: &mut Paths) -> bool {
        let (network, changes) = (trench.network.clone(), trench.changes.len());
        let faults: Vec<usize> = severance.faults(trench).collect();
        // The survey knows nothing of the new ways, so cuts are of the trench as it was.
        let (surveyed, mut stuck) = (trench.clone(), Vec::new());
        for group in faults {
            severance.loss(&surveyed, group);
            let price = |edge: usize| trench.has_room_for(edge).then(|| self.price(trench, edge));
            match severance.way_round(&network, group, paths, f64::MAX, price) {
                Some(end) => paths.way_back(&network, end).for_each(|arc| trench.set(edge_of(arc), true)),
                None => stuck.push(group),
            }
        }
        trench.changes.len() > changes
            || stuck.into_iter().any(|group| self.swap_entry(trench, severance, paths, group))
    }

    fn price(&self, trench: &Trench, edge: usize) -> f64 {
        let swaps = self.swaps.get(&edge).filter(|_| !trench.is_dug[edge]).copied().unwrap_or(0);
        let share = if trench.is_dug[edge] { REUSE } else { 100f64.powi(swaps.into()) };
        share * (1 + trench.network.edges[edge].cost) as f64
    }

    /// Digs round a group by one entry too many, and gives up the other entry of that hub which is missed least.
    fn swap_entry(&mut self, trench: &mut Trench, severance: &mut Severance, paths: &mut Paths, group: usize) -> bool {
        let network = trench.network.clone();
        severance.loss(trench, group);
        let price = |edge: usize| (self.swaps.get(&edge) < Some(&MAX_SWAPS)).then(|| self.price(trench, edge));
        let Some(end) = severance.way_round(&network, group, paths, f64::MAX, price) else { return false };
        let way: Vec<usize> = paths.way_back(&network, end).map(edge_of).collect();
        let Some(&new) = way.iter().find(|&&edge| !trench.has_room_for(edge)) else { return false };
        let rivals: Vec<usize> =
            trench.edges().filter(|&edge| network.edges[edge].hub() == network.edges[new].hub()).collect();
        let (start, towers) = (trench.changes.len(), severance.survey.towers(&network));
        way.iter().for_each(|&edge| trench.set(edge, true));
        let (dug, mut best) = (trench.changes.len(), None);
        for rival in rivals {
            trench.remove_key_path(rival);
            severance.survey(trench);
            if severance.survey.towers(&network) == towers && trench.entries.iter().all(|&room| room >= 0) {
                let swaps = self.swaps.get(&rival).copied().unwrap_or(0);
                best = best.into_iter().chain([(severance.faults(trench).count(), swaps, rival)]).min();
            }
            trench.roll_back_to(dug);
        }
        match best {
            Some((_, _, rival)) => {
                trench.remove_key_path(rival);
                *self.swaps.entry(rival).or_default() += 1;
            }
            None => trench.roll_back_to(start),
        }
        severance.survey(trench);
        best.is_some()
    }
}
