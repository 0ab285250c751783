//! Cuts a large problem into cells of neighbouring towers.

use rustc_hash::FxHashMap;

use crate::problem::{Problem, Site};
use crate::solve::cable::space::Space;
use crate::solve::cable::state::Fixed;

/// The most towers in a cell. The work for each tower grows with it.
pub(super) const CELL_TOWERS: usize = 240;
/// The two ends of a set of towers are sought among this many of them.
const POLE_CANDIDATES: usize = 64;

/// How many more loops each hub may have.
pub(super) fn spare_loops(problem: &Problem, fixed: &Fixed) -> FxHashMap<Site, usize> {
    let mut spare: FxHashMap<Site, usize> = problem.hubs().map(|hub| (hub, problem.loop_limit(hub))).collect();
    for ring in fixed.rings.iter().filter(|ring| !ring.towers.is_empty()) {
        spare.entry(ring.hub).and_modify(|spare| *spare = spare.saturating_sub(1));
    }
    spare
}

/// Halves the towers between two far-apart poles until no part has more than `most`, at whole loops so that few are
/// left part empty. It leaves the towers in the order of their cells.
pub(super) fn split(space: &Space, towers: &mut [Site], most: usize, cells: &mut Vec<Vec<Site>>) {
    if towers.len() <= most {
        return cells.push(towers.into());
    }
    let farthest = |from: Site| {
        let sample = towers.iter().copied().step_by(1 + towers.len() / POLE_CANDIDATES);
        sample.max_by_key(|&tower| space.apart(from, tower) as u64).unwrap_or(from)
    };
    let far = farthest(towers[0]);
    let near = farthest(far);
    towers.sort_by_cached_key(|&tower| (space.apart(near, tower).powi(2) - space.apart(far, tower).powi(2)) as i64);
    let mut half = towers.len() / 2;
    let load = space.load(&towers[..half]);
    if (1..=load).contains(&space.rules.max_loop) {
        let mut excess = load % space.rules.max_loop;
        while excess > 0 && half > towers.len() / 4 + 1 {
            half -= 1;
            excess = excess.saturating_sub(space.demand(towers[half]));
        }
    }
    let (first, second) = towers.split_at_mut(half);
    split(space, first, most, cells);
    split(space, second, most, cells);
}
