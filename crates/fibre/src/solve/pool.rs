//! Every good loop seen so far, to be recombined by set partitioning (Rochat and Taillard, 1995).

use std::sync::Arc;

use rustc_hash::FxHashMap;

use super::set_partition::{Column, cheapest_partition};
use crate::anytime::Interrupted;
use crate::problem::Cost;

/// What a pool needs to know of the problem that its loops are for.
pub(crate) trait Partitioned {
    type Loop: Clone;

    /// Loops with the same numbers, in any order, can take each other's place.
    fn identity(&self, ring: &Self::Loop) -> impl Iterator<Item = u32>;

    fn cost_of(&self, ring: &Self::Loop) -> Cost;

    fn column(&self, ring: &Self::Loop, cost: Cost) -> Column;

    /// How many towers there are, and how many loops each hub may have.
    fn limits(&self) -> (usize, &[usize]);
}

/// The cheapest known way to serve one set of towers.
#[derive(Clone)]
struct Entry<L> {
    ring: Arc<L>,
    cost: Cost,
    /// The least that the other loops cost, in any design that this set has been part of.
    rest: Cost,
    key: u64,
}

#[derive(Clone)]
pub(crate) struct Pool<L> {
    entries: Vec<Entry<L>>,
    by_key: FxHashMap<u64, usize>,
}

impl<L> Default for Pool<L> {
    fn default() -> Pool<L> {
        Pool { entries: Vec::new(), by_key: FxHashMap::default() }
    }
}

impl<L: Clone> Pool<L> {
    /// Adds a loop that was part of a design of cost `total`.
    pub fn add(&mut self, problem: &impl Partitioned<Loop = L>, ring: &L, total: Cost) {
        let scrambled = problem.identity(ring).map(|number| fastrand::Rng::with_seed(number.into()).u64(..));
        let (key, cost) = (scrambled.fold(0, u64::wrapping_add), problem.cost_of(ring));
        let index = *self.by_key.entry(key).or_insert(self.entries.len());
        let Some(entry) = self.entries.get_mut(index) else {
            self.entries.push(Entry { ring: ring.clone().into(), cost, rest: total - cost, key });
            return;
        };
        entry.rest = entry.rest.min(total - cost);
        if cost < entry.cost {
            (entry.ring, entry.cost) = (ring.clone().into(), cost);
        }
    }

    pub fn merge(&mut self, problem: &impl Partitioned<Loop = L>, other: Pool<L>) {
        for entry in other.entries {
            self.add(problem, &entry.ring, entry.cost + entry.rest);
        }
    }

    pub fn size(&self) -> usize {
        self.entries.len()
    }

    /// Keeps the `count` loops of the best designs.
    pub fn trim(&mut self, count: usize) {
        if self.entries.len() > count {
            self.entries.sort_by_key(|entry| entry.cost + entry.rest);
            self.entries.truncate(count);
            self.by_key = self.entries.iter().map(|entry| entry.key).zip(0..).collect();
        }
    }

    /// Loops that serve every tower for less than `ceiling`, if any are found within `effort`; and the work in moves.
    pub fn recombine(
        &self,
        problem: &impl Partitioned<Loop = L>,
        ceiling: Cost,
        effort: u64,
        interrupted: Interrupted<'_>,
    ) -> (Option<Vec<L>>, u64) {
        let columns = self.entries.iter().map(|entry| problem.column(&entry.ring, entry.cost)).collect();
        let (towers, loop_limits) = problem.limits();
        let (chosen, work) = cheapest_partition(columns, towers, loop_limits, ceiling, effort, interrupted);
        (chosen.map(|chosen| chosen.into_iter().map(|index| L::clone(&self.entries[index].ring)).collect()), work)
    }
}
