//! Partition crossover of two whole designs (Whitley, Hains and Howe, 2009): their difference falls into components,
//! and each is taken from the design in which it is cheaper.

use std::cmp::Reverse;
use std::collections::BTreeMap;

use petgraph::unionfind::UnionFind;

use super::loop_table::{LoopTable, Replacement, ServedLoop};
use super::patch::{Edge, Patch, apply};
use crate::problem::{Cost, Loop, Problem, Site};

/// How many towers may be traced to try components: so many, and so many for each site. More delays the start.
const EFFORT: usize = 5_000_000;
const EFFORT_PER_SITE: usize = 5;

/// A design that costs no more than either.
pub(super) fn cross(problem: &Problem, a: Vec<Loop>, b: Vec<Loop>) -> LoopTable {
    let cost = |loops: &[Loop]| loops.iter().map(|ring| ring.cost(problem)).sum::<Cost>();
    let (host, donor) = if cost(&b) < cost(&a) { (b, a) } else { (a, b) };
    let (mut loop_table, mut rest) = (LoopTable::new(problem, host), Vec::new());
    for loops in self_contained(problem, &loop_table, donor) {
        let keys = loop_table.owners(loops.iter().flat_map(Loop::served));
        let own: Vec<Loop> = keys.iter().map(|key| loop_table.loops[key].ring.clone()).collect();
        let saving = cost(&own) - cost(&loops);
        let is_taken = saving > 0
            && loop_table.replace(problem, Replacement { keys, loops: ServedLoop::all(loops.clone()), saving });
        rest.push(if is_taken { (loops, own) } else { (own, loops) });
    }
    let (taken, left): (Vec<_>, Vec<_>) = rest.into_iter().unzip();
    let mut patches = components(problem, &taken.concat(), &left.concat());
    patches.retain(|patch| patch.saving(problem) > 0);
    patches.sort_by_cached_key(|patch| Reverse(patch.saving(problem)));
    let mut effort = EFFORT + EFFORT_PER_SITE * problem.site_count();
    for patch in patches.chunks(1) {
        let keys = loop_table.owners(patch[0].sites());
        let old = loop_table.shared(&keys);
        let (replacement, traced) = apply(problem, keys, &old, patch);
        replacement.map(|replacement| loop_table.replace(problem, replacement));
        let Some(left) = effort.checked_sub(traced) else { break };
        effort = left;
    }
    loop_table
}

/// The donor's loops, in the smallest groups that serve the same towers as some loops of the loop table.
fn self_contained(problem: &Problem, loop_table: &LoopTable, donor: Vec<Loop>) -> Vec<Vec<Loop>> {
    let mut sets = UnionFind::new(problem.site_count());
    for ring in loop_table.loops.values().map(|laid| &laid.ring).chain(&donor) {
        for (a, b) in ring.served().zip(ring.served().skip(1)) {
            sets.union(a.0, b.0);
        }
    }
    let mut groups = BTreeMap::<u32, Vec<Loop>>::new();
    for ring in donor {
        let first = ring.served().next();
        first.into_iter().for_each(|first| groups.entry(sets.find_mut(first.0)).or_default().push(ring.clone()));
    }
    groups.into_values().collect()
}

/// The change from one design to another, in parts that share no tower but anchors that both have.
fn components(problem: &Problem, old: &[Loop], new: &[Loop]) -> Vec<Patch> {
    let mut times_on_loop = vec![0u8; problem.site_count()];
    old.iter().chain(new).flat_map(|ring| &ring.towers).for_each(|tower| times_on_loop[tower.index()] += 1);
    let (whole, mut sets) = (Patch::between(old, new), UnionFind::new(problem.site_count()));
    let is_tower = |site: Site| !problem.is_hub(site);
    for edge in whole.gone.iter().chain(&whole.come) {
        if is_tower(edge.from) && is_tower(edge.to) && (edge.is_on_loop || times_on_loop[edge.from.index()] < 2) {
            sets.union(edge.from.0, edge.to.0);
        }
    }
    let mut set = |edge: &Edge| sets.find_mut(if is_tower(edge.to) { edge.to.0 } else { edge.from.0 });
    let mut patches = BTreeMap::<u32, Patch>::new();
    whole.gone.iter().for_each(|edge| patches.entry(set(edge)).or_default().gone.push(*edge));
    whole.come.iter().for_each(|edge| patches.entry(set(edge)).or_default().come.push(*edge));
    patches.into_values().collect()
}
