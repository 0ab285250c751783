//! Route first, cluster second (Beasley, 1983): each hub's towers are put on one tour, which is cut into loops.
//!
//! It is for loops that must span many cells: because they are long, or because they are few.

use std::cmp::Reverse;
use std::collections::{BTreeMap, VecDeque};

use rustc_hash::FxHashSet;

use super::cells::{CELL_TOWERS, spare_loops, split};
use super::tour::tour;
use crate::problem::{Cost, Loop, Problem, Site};
use crate::solve::cable::space::Space;
use crate::solve::cable::state::Fixed;

/// How far along the tour a nearly full loop looks for a tower that fits. Farther packs tighter, and makes detours.
const LOOKAHEAD: usize = 200;

/// Whether a loop may hold more than half a cell, or there are too few loops for each cell to have one.
pub(crate) fn has_wide_loops(problem: &Problem) -> bool {
    let (towers, load) =
        problem.towers().fold((0, 0), |(towers, load), tower| (towers + 1, load + problem.demand(tower)));
    let loops = problem.hubs().map(|hub| problem.loop_limit(hub)).fold(0, usize::saturating_add);
    let are_long = problem.rules.max_loop.saturating_mul(towers) > load.saturating_mul(CELL_TOWERS / 2);
    are_long || loops < towers / CELL_TOWERS
}

/// Loops for the towers that `fixed` leaves, as far as the limits allow.
pub(super) fn lay_loops(space: &Space, fixed: &Fixed) -> Vec<Loop> {
    // Its loops keep to a reach by their length alone, which leaves no room for chains.
    if space.constraints.max_reach.is_some() && !fixed.chains.is_empty() {
        return Vec::new();
    }
    let (held, mut spare) = (fixed.towers(), spare_loops(space, fixed));
    let carrying: FxHashSet<Site> = fixed.chains.iter().map(|chain| chain.anchor).collect();
    let needs_loop = |tower: &Site| !space.may_be_chained(*tower) || carrying.contains(tower);
    let (mut towers, mut optional): (Vec<Site>, Vec<Site>) =
        space.towers().filter(|tower| !held.contains(tower)).partition(needs_loop);
    let mut room: BTreeMap<Site, usize> =
        spare.iter().map(|(&hub, loops)| (hub, loops.saturating_mul(space.rules.max_loop))).collect();
    // Where there are too few places, those that are left go to towers all over the problem, to serve as anchors.
    let left = room.values().fold(0, |sum: usize, &room| sum.saturating_add(room)).saturating_sub(space.load(&towers));
    let stride = space.load(&optional).div_ceil(left.max(1)).max(1);
    if stride > 1 {
        split(space, &mut optional, stride, &mut Vec::new());
    }
    optional = optional.into_iter().skip(stride / 2).step_by(stride).collect();
    for group in [&mut towers, &mut optional] {
        group.sort_by_cached_key(|&tower| space.apart(tower, space.nearest_hub(tower)) as u64);
    }
    let (mut by_hub, mut stranded) = (BTreeMap::<Site, Vec<Site>>::new(), Vec::new());
    for tower in towers.into_iter().chain(optional) {
        let (home, demand) = (space.nearest_hub(tower), space.demand(tower));
        let fits = |hub: &Site| spare[hub] > 0 && room[hub] >= demand;
        match Some(home).filter(fits).or_else(|| space.closest(tower, room.keys().copied().filter(fits), 1).pop()) {
            Some(hub) => {
                room.entry(hub).and_modify(|room| *room -= demand);
                by_hub.entry(hub).or_default().push(tower);
            }
            None => stranded.push(tower),
        }
    }
    let mut loops = Vec::new();
    for (hub, towers) in by_hub {
        let (mut waiting, spare) = (VecDeque::from(tour(space, hub, towers)), spare.entry(hub).or_default());
        while *spare > 0 && !waiting.is_empty() {
            let mut ring = Open::at(hub);
            while let Some(next) = waiting.iter().take(LOOKAHEAD).position(|&tower| ring.takes(space, tower)) {
                waiting.remove(next);
            }
            if ring.towers.is_empty() {
                stranded.extend(waiting.pop_front());
            } else {
                loops.push(ring);
                *spare -= 1;
            }
        }
        stranded.extend(waiting);
    }
    stranded.retain(needs_loop);
    stranded.sort_by_key(|&tower| Reverse(space.demand(tower)));
    // What finds no gap in any loop is left to the cells, which may open loops at other hubs.
    for tower in stranded.into_iter().take(CELL_TOWERS) {
        loops.iter_mut().any(|ring| ring.takes(space, tower));
    }
    loops.into_iter().map(|Open { hub, towers, .. }| Loop::new(hub, towers)).collect()
}

/// A loop that grows at its end.
struct Open {
    hub: Site,
    towers: Vec<Site>,
    load: usize,
    /// Without the way back, and only if a limit counts it.
    length: Cost,
}

impl Open {
    fn at(hub: Site) -> Open {
        Open { hub, towers: Vec::new(), load: 0, length: 0 }
    }

    /// Adds a tower if it fits, and says whether it did.
    fn takes(&mut self, problem: &Problem, tower: Site) -> bool {
        if self.load + problem.demand(tower) > problem.rules.max_loop {
            return false;
        }
        if let Some(limit) = problem.constraints.max_loop_length.into_iter().chain(problem.constraints.max_reach).min()
        {
            let length = self.length + problem.length(*self.towers.last().unwrap_or(&self.hub), tower);
            if length + problem.length(tower, self.hub) > limit {
                return false;
            }
            self.length = length;
        }
        self.load += problem.demand(tower);
        self.towers.push(tower);
        true
    }
}
