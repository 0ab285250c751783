//! Every good loop seen so far, as candidate parts of a better design (Rochat and Taillard, 1995).

use std::sync::Arc;

use rustc_hash::FxHashMap;

use super::set_partition::{Column, cheapest_partition};
use crate::anytime::Interrupted;
use crate::model::{Cost, Loop, Site};
use crate::search::state::{Solution, Subproblem};

/// A loop with its chains: the cheapest known way to serve one set of towers.
#[derive(Clone)]
struct Entry {
    ring: Arc<Loop>,
    cost: Cost,
    /// The cost of the best design that it is known to be part of.
    pedigree: Cost,
    key: u64,
}

#[derive(Clone, Default)]
pub(crate) struct LoopPool {
    entries: Vec<Entry>,
    by_key: FxHashMap<u64, usize>,
}

/// A hash of the towers that a loop serves, in any order, and of its hub if that has a limit on loops.
fn key_of(problem: &Subproblem, ring: &Loop) -> u64 {
    let scramble = |site: Site| fastrand::Rng::with_seed(site.0.into()).u64(..);
    let limited = problem.loop_limits[ring.hub.index() - problem.towers] < problem.towers && !ring.towers.is_empty();
    ring.served().chain(limited.then_some(ring.hub)).map(scramble).fold(0, u64::wrapping_add)
}

impl LoopPool {
    /// Adds loops that were part of a design of cost `pedigree`.
    pub fn add(&mut self, problem: &Subproblem, loops: &[Loop], pedigree: Cost) {
        for ring in loops {
            let (key, cost) = (key_of(problem, ring), problem.loop_cost(ring));
            let index = *self.by_key.entry(key).or_insert(self.entries.len());
            match self.entries.get_mut(index) {
                None => self.entries.push(Entry { ring: ring.clone().into(), cost, pedigree, key }),
                Some(entry) if cost < entry.cost => {
                    *entry = Entry {
                        ring: ring.clone().into(),
                        cost,
                        pedigree: pedigree.min(entry.pedigree - entry.cost + cost),
                        key,
                    };
                }
                Some(entry) => entry.pedigree = entry.pedigree.min(pedigree - cost + entry.cost),
            }
        }
    }

    pub fn merge(&mut self, problem: &Subproblem, other: LoopPool) {
        other.entries.iter().for_each(|entry| self.add(problem, std::slice::from_ref(&entry.ring), entry.pedigree));
    }

    pub fn size(&self) -> usize {
        self.entries.len()
    }

    /// Keeps the `count` loops of best pedigree.
    pub fn trim(&mut self, count: usize) {
        if self.entries.len() > count {
            self.entries.sort_by_key(|entry| entry.pedigree);
            self.entries.truncate(count);
            self.by_key = self.entries.iter().enumerate().map(|(index, entry)| (entry.key, index)).collect();
        }
    }

    /// A design made of pooled loops that costs less than `ceiling`, if one is found within `effort`, and the work spent.
    pub fn recombine(
        &self,
        problem: &Subproblem,
        ceiling: Cost,
        effort: u64,
        interrupted: Interrupted<'_>,
    ) -> (Option<Solution>, u64) {
        let columns: Vec<Column> = self
            .entries
            .iter()
            .map(|entry| Column {
                cost: entry.cost,
                rows: entry.ring.served().map(Site::index).collect(),
                hub: (!entry.ring.towers.is_empty()).then(|| entry.ring.hub.index() - problem.towers),
            })
            .collect();
        let (chosen, work) =
            cheapest_partition(columns, problem.towers, &problem.loop_limits, ceiling, effort, interrupted);
        let loops =
            chosen.map(|chosen| chosen.into_iter().map(|index| Loop::clone(&self.entries[index].ring)).collect());
        (loops.map(|loops| problem.solution(loops)), work)
    }
}
