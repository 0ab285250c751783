//! A set for each duct, such as the towers that a cut there loses, in little more room than the ducts take.
//!
//! Listed in full, the sets would grow with the cable. But neighbouring ducts have nearly the same set, so each is
//! given as its difference from a smaller one next to it. `Sets` in `design.js` reads them.

use std::hash::Hash;

use indexmap::IndexSet;
use rustc_hash::{FxBuildHasher, FxHashMap};
use serde::Serialize;

#[derive(Serialize)]
pub(super) struct Sets {
    /// Each duct's set.
    of: Vec<usize>,
    /// For each set: the earlier one that it starts from, or -1; and the members to add to that or to take from it.
    bases: Vec<i64>,
    toggles: Vec<Vec<usize>>,
}

impl Sets {
    /// Each duct comes with its two ends and its members, whose `number`s are distinct and below `limit`.
    pub fn new<T: Copy + Eq + Hash>(ducts: &[([u32; 2], &[T])], limit: usize, number: impl Fn(T) -> usize) -> Sets {
        let mut order: Vec<usize> = (0..ducts.len()).collect();
        order.sort_by_key(|&duct| ducts[duct].1.len());
        let (mut sets, mut of) = (IndexSet::<&[T], FxBuildHasher>::default(), vec![0; ducts.len()]);
        order.iter().for_each(|&duct| of[duct] = sets.insert_full(ducts[duct].1).0);
        order.sort_by_key(|&duct| of[duct]);

        let mut is_odd = vec![false; limit];
        let mut difference = |a: &[T], b: &[T]| -> Vec<usize> {
            let both = || a.iter().chain(b).map(|&member| number(member));
            both().for_each(|member| is_odd[member] ^= true);
            both().filter(|&member| std::mem::take(&mut is_odd[member])).collect()
        };
        let (mut largest_at, mut bases, mut toggles) = (FxHashMap::<u32, usize>::default(), Vec::new(), Vec::new());
        for (set, own) in order.chunk_by(|&a, &b| of[a] == of[b]).enumerate() {
            let ends = || own.iter().flat_map(|&duct| ducts[duct].0);
            let base = ends().filter_map(|end| largest_at.get(&end).copied()).max();
            let shorter = base.map(|base| (base as i64, difference(sets[set], sets[base])));
            let shorter = shorter.filter(|(_, change)| change.len() < sets[set].len());
            let (base, change) = shorter.unwrap_or_else(|| (-1, difference(sets[set], &[])));
            bases.push(base);
            toggles.push(change);
            largest_at.extend(ends().map(|end| (end, set)));
        }
        Sets { of, bases, toggles }
    }
}

#[cfg(test)]
mod tests {
    use std::collections::BTreeSet;

    use super::Sets;

    #[test]
    fn the_sets_along_a_trunk_come_back_whole_from_one_member_each() {
        let towers: Vec<usize> = (0..500).collect();
        let ducts: Vec<_> = (0..1000).map(|at| ([at, at + 1], &towers[at as usize / 2..])).collect();
        let sets = Sets::new(&ducts, towers.len(), |tower| tower);
        assert_eq!(sets.toggles.concat().len(), towers.len());
        for (duct, (_, expected)) in ducts.iter().enumerate().step_by(37) {
            let (mut members, mut set) = (BTreeSet::new(), sets.of[duct] as i64);
            while set >= 0 {
                members = &members ^ &sets.toggles[set as usize].iter().copied().collect();
                set = sets.bases[set as usize];
            }
            assert_eq!(Vec::from_iter(members), *expected);
        }
    }
}
