//! The search for the cheapest trench: one that joins every tower to a hub, and in which no dig cuts off more
//! towers than it may. Cables can nearly always be laid in such a trench.
//!
//! The `plan` hands out jobs. A `job` cuts a `window` out of the trench, anneals it by `moves`, and takes the gains by
//! `crossover`. Moves rely on the `forest`, which is incremental; all that is kept is judged afresh by a `survey`,
//! and its digs by `severance`.

mod anneal;
mod crossover;
mod detours;
mod dug;
mod first;
mod forest;
mod job;
mod moves;
mod plan;
mod severance;
mod spare;
mod survey;
#[cfg(test)]
mod tests;
mod ways;
mod window;

use std::sync::Arc;

use crossover::Judge;
pub(crate) use dug::{Trench, label};
use first::first_trench;
pub(crate) use first::{mend, steiner_forest};
pub(crate) use job::{Done, Job};
use plan::Planner;
pub(crate) use severance::Severance;
pub(crate) use survey::NO_LIMIT;

use super::network::Network;

use crate::anytime::{Interrupted, Rng};

pub(crate) struct TrenchSearch {
    pub trench: Trench,
    judge: Judge,
    limit: u64,
    planner: Planner,
    /// The trench as jobs see it.
    snapshot: Arc<Vec<bool>>,
    rng: Rng,
}

impl TrenchSearch {
    /// Every tower must have a way to a hub.
    pub fn new(network: Arc<Network>, limit: u64, rng: Rng, interrupted: Interrupted<'_>) -> TrenchSearch {
        TrenchSearch::of(first_trench(network, limit.min(NO_LIMIT), interrupted), limit, rng)
    }

    /// Goes on from a trench that was dug for other towers.
    pub fn resume(network: Arc<Network>, is_dug: &[bool], limit: u64, rng: Rng) -> TrenchSearch {
        let mut trench = Trench::new(network.clone(), (0..is_dug.len()).filter(|&edge| is_dug[edge]));
        for node in 0..network.nodes.len() as u32 {
            trench.prune(node);
        }
        mend(&mut trench, limit.min(NO_LIMIT));
        TrenchSearch::of(trench, limit, rng)
    }

    fn of(trench: Trench, limit: u64, rng: Rng) -> TrenchSearch {
        let limit = limit.min(NO_LIMIT);
        let trench = waived(trench, limit);
        let network = trench.network.clone();
        TrenchSearch {
            judge: Judge::new(&network, limit),
            limit,
            planner: Planner::new(&network),
            snapshot: Arc::new(trench.is_dug.clone()),
            trench,
            rng,
        }
    }

    /// Works only round these nodes, unless there are none.
    pub fn focus_on(&mut self, nodes: Vec<u32>) {
        if !nodes.is_empty() && self.has_choices() {
            self.planner.terminals = nodes;
        }
    }

    pub fn has_choices(&self) -> bool {
        self.planner.has_towers()
    }

    /// Takes the parts of another trench that are cheaper; or all of it, if that is valid and no dearer still.
    pub fn cross(&mut self, donor: &[bool]) {
        self.judge.cross(&mut self.trench, donor);
        let changes = self.trench.changes_to(donor);
        self.judge.adopt(&mut self.trench, &changes);
        self.snapshot = Arc::new(self.trench.is_dug.clone());
    }

    /// `left` is the work that the search may still expect, in moves.
    pub fn next(&mut self, left: u64) -> Job {
        let (network, is_dug) = (self.trench.network.clone(), self.snapshot.clone());
        let tasks = self.planner.next(&network, left, &mut self.rng);
        Job {
            network,
            is_dug,
            watched: self.judge.severance.watched.clone(),
            limit: self.limit,
            tasks,
            rng: self.rng.fork(),
        }
    }

    /// Another job may have changed the trench meanwhile, so the changes are
    /// judged again on the whole.
    pub fn absorb(&mut self, Done { start, changes, effort }: Done, moves: u64) {
        self.planner.finish(effort, moves);
        if changes.is_empty() {
            return;
        }
        let changes: Vec<_> = changes.into_iter().map(|edge| (edge, !start[edge])).collect();
        if !self.judge.adopt(&mut self.trench, &changes) && !self.adopt_mended(&changes) {
            let mut donor = start.to_vec();
            changes.iter().for_each(|&(edge, is_dug)| donor[edge] = is_dug);
            return self.cross(&donor);
        }
        self.snapshot = Arc::new(self.trench.is_dug.clone());
    }

    /// Jobs far apart clash only here and there, as when each fills in one of two spare ways.
    fn adopt_mended(&mut self, changes: &[(usize, bool)]) -> bool {
        let mut mended = self.trench.clone();
        mended.apply(changes);
        mend(&mut mended, self.limit);
        let changes = self.trench.changes_to(&mended.is_dug);
        mended.cost < self.trench.cost && self.judge.adopt(&mut self.trench, &changes)
    }
}

/// The same trench, in a network that lets each group lose what it does. The cables may still do better there.
fn waived(trench: Trench, limit: u64) -> Trench {
    let mut severance = Severance::new(&trench.network);
    severance.survey(&trench);
    let faults: Vec<usize> = severance.faults(&trench).collect();
    if faults.is_empty() {
        return trench;
    }
    let mut network = Network::clone(&trench.network);

    for group in faults {
        network.groups.allowances[group] = severance.loss(&trench, group) as u32;
    }
    network.find_avoidable((limit < NO_LIMIT).then_some(limit as usize));
    Trench::new(network.into(), trench.edges())
}
