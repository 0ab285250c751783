//! Takes changes into a trench if they are valid and no dearer, whole or in parts.

use petgraph::unionfind::UnionFind;

use super::dug::Trench;
use super::severance::Severance;
use crate::solve::build::network::Network;

/// The most nodes that one crossover surveys. More saves more gains on a large map, and holds up the other threads.
const PATIENCE: u64 = 500_000;

pub(crate) struct Judge {
    pub severance: Severance,
    /// How many the network has.
    towers: u64,
}

impl Judge {
    pub fn new(network: &Network, limit: u64) -> Judge {
        Judge {
            severance: Severance::under(network, limit),
            towers: network.nodes.iter().map(|node| u64::from(node.towers)).sum(),
        }
    }

    /// How many nodes it has visited.
    pub fn work(&self) -> u64 {
        self.severance.survey.work + self.severance.work
    }

    pub fn rings(&mut self, trench: &Trench) -> usize {
        self.severance.survey.run(trench);
        self.severance.survey.rings
    }

    /// Digs or fills in these edges, if that leaves a valid trench that is no dearer, and says whether it did.
    pub fn adopt(&mut self, trench: &mut Trench, changes: &[(usize, bool)]) -> bool {
        let before = trench.cost;
        trench.apply(changes);
        let is_better = trench.cost <= before && trench.entries.iter().all(|&room| room >= 0) && {
            self.severance.survey(trench);
            self.severance.survey.is_valid(&trench.network, self.towers) && self.severance.fault(trench).is_none()
        };
        if is_better {
            self.severance.survey.tidy(trench);
        } else {
            trench.roll_back_to(0);
        }
        trench.commit();
        is_better
    }

    /// Adopts the opposite for each of these edges.
    pub fn toggle(&mut self, trench: &mut Trench, edges: &[usize]) -> bool {
        let changes: Vec<_> = edges.iter().map(|&edge| (edge, !trench.is_dug[edge])).collect();
        changes.is_empty() || self.adopt(trench, &changes)
    }

    /// Partition crossover (Whitley, Hains and Howe, 2009): takes every separate difference that improves the trench.
    pub fn cross(&mut self, trench: &mut Trench, donor: &[bool]) {
        let network = trench.network.clone();
        let mut changes = trench.changes_to(donor);
        let mut parts = UnionFind::<u32>::new(network.nodes.len());
        for &(edge, _) in changes.iter() {
            parts.union(network.edges[edge].ends[0], network.edges[edge].ends[1]);
        }
        let part = |&(edge, _): &(usize, bool)| parts.find(network.edges[edge].ends[0]);
        changes.sort_by_key(part);
        let extra =
            |&(edge, is_dug): &(usize, bool)| if is_dug { network.edges[edge].cost } else { -network.edges[edge].cost };
        let gains = changes.chunk_by(|a, b| part(a) == part(b)).filter(|part| part.iter().map(extra).sum::<i64>() <= 0);
        self.adopt_most(trench, &gains.collect::<Vec<_>>(), self.work() + PATIENCE);
    }

    /// Tries all parts at once and then by halves, which takes few surveys when few are invalid.
    fn adopt_most(&mut self, trench: &mut Trench, parts: &[&[(usize, bool)]], until: u64) {
        if !parts.is_empty() && self.work() < until && !self.adopt(trench, &parts.concat()) && parts.len() > 1 {
            parts.chunks(parts.len().div_ceil(2)).for_each(|half| self.adopt_most(trench, half, until));
        }
    }
}
