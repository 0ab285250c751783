//! The least reduced cost of a chain, by a search that skips those that cannot be the cheapest with their first tower.

use super::format::SCALE;
use super::room::ChainRoom;
use crate::anytime::Interrupted;
use crate::problem::{Problem, Site};

/// Steps per tower in the search. Past them, a chain's rest is estimated from below.
const CHAIN_STEPS: usize = 40_000;
/// Chains longer than this are estimated from below too, which bounds the search's depth.
const DEEPEST_CHAIN: usize = 40;

/// Some anchors, or else any.
type Anchors<'r> = Option<&'r [Site]>;

/// A chain costs its arcs and its towers' surcharges and its tolls, less their prizes.
pub(super) struct ChainCosts<'r> {
    pub arc: Vec<Vec<i128>>,
    pub prize: Vec<i128>,
    /// Per anchor and tower, for hanging there. Never negative, which the search relies on.
    pub surcharge: Vec<Vec<i128>>,
    /// Per tower, the zero-half cuts to whose sum it adds 1: on any chain, or on those anchored in a set.
    pub halves: Vec<Vec<(usize, Anchors<'r>)>>,
    /// Per such cut, for every 2 of a chain's sum. Never negative either.
    pub tolls: Vec<i128>,
}

impl ChainCosts<'_> {
    pub fn new(problem: &Problem) -> Self {
        let line = |from| problem.sites().map(|to| i128::from(problem.distance(from, to) * SCALE)).collect();
        let prize = vec![0; problem.site_count()];
        ChainCosts {
            halves: vec![Vec::new(); prize.len()],
            tolls: Vec::new(),
            arc: problem.sites().map(line).collect(),
            surcharge: vec![prize.clone(); prize.len()],
            prize,
        }
    }
}

struct Search<'c> {
    costs: &'c ChainCosts<'c>,
    fit: &'c ChainRoom,
    /// `rest[k][t]`: no way of going on from `t` within a room of `k` costs less, even one that repeats towers.
    rest: Vec<Vec<i128>>,
    /// Per site, each next tower with a cost that no continuation through it undercuts, least first.
    onward: Vec<Vec<(i128, usize)>>,
    /// The anchor and the towers so far.
    path: Vec<usize>,
    /// Per zero-half cut, whether the path's sum is odd.
    is_odd: Vec<bool>,
    steps_left: usize,
}

/// Per site, the least that a chain with that first tower costs. At most 0. Void if `interrupted`.
pub(super) fn cheapest_by_head(problem: &Problem, costs: &ChainCosts<'_>, interrupted: Interrupted<'_>) -> Vec<i128> {
    let (fit, sites) = (&ChainRoom::new(problem), problem.site_count());
    let (mut least, steps_left) = (vec![0; sites], CHAIN_STEPS * fit.towers.len());
    let mut search = Search {
        costs,
        fit,
        rest: Vec::new(),
        onward: Vec::new(),
        path: Vec::new(),
        is_odd: vec![false; costs.tolls.len()],
        steps_left,
    };
    for room in 0..fit.room {
        if interrupted() {
            return least;
        }
        let rest = (0..sites).map(|from| search.hopes(from, room).fold(0, |least, (hope, _)| hope.min(least)));
        search.rest.push(rest.collect());
    }
    search.onward = (0..sites).map(|from| search.hopes(from, fit.room.saturating_sub(1)).collect()).collect();
    search.onward.iter_mut().take_while(|_| !interrupted()).for_each(|list| list.sort_unstable());
    let anchors = problem.sites().filter(|&site| problem.rules.hubs_anchor() || !problem.is_hub(site));
    for anchor in anchors.take_while(|_| !interrupted()) {
        search.path = vec![anchor.index()];
        for &head in &fit.towers {
            search.visit(head, 0, (fit.room, problem.rules.max_chain), &mut least[head]);
        }
    }
    least
}

impl Search<'_> {
    /// Each other tower that fits in `room`, with the least that going on through it costs.
    fn hopes(&self, from: usize, room: usize) -> impl Iterator<Item = (i128, usize)> {
        self.fit.towers.iter().filter(move |&&to| to != from).filter_map(move |&to| {
            let rest = self.rest[room.checked_sub(self.fit.sizes[to])?][to];
            Some((self.costs.arc[from][to] - self.costs.prize[to] + rest, to))
        })
    }

    /// Lowers `least` to the cost of any chain that goes on to `tower` from the path, which has `room` and `places` left.
    fn visit(&mut self, tower: usize, cost: i128, (room, places): (usize, usize), least: &mut i128) {
        let left = room.checked_sub(self.fit.sizes[tower]).zip(places.checked_sub(self.fit.demands[tower]));
        let Some((room, places)) = left else { return };
        let (anchor, last) = (self.path[0], self.path[self.path.len() - 1]);
        let cost = cost + self.costs.arc[last][tower] + self.costs.surcharge[anchor][tower] - self.costs.prize[tower];
        if cost + self.rest[room][tower] >= *least || self.path.contains(&tower) {
            return;
        }
        let cost = cost + self.pass(tower);
        if room == 0 || self.steps_left == 0 || self.path.len() >= DEEPEST_CHAIN {
            *least = (*least).min(cost + self.rest[room][tower]);
        } else {
            self.go_on(tower, cost, (room, places), least);
        }
        self.pass(tower);
    }

    /// Adds a tower to the cuts' sums, and returns the tolls that fall due. Doing it again undoes it.
    fn pass(&mut self, tower: usize) -> i128 {
        let (anchor, mut due) = (Site::at(self.path[0]), 0);
        for &(cut, set) in &self.costs.halves[tower] {
            if set.is_none_or(|set| set.binary_search(&anchor).is_ok()) {
                due += if self.is_odd[cut] { self.costs.tolls[cut] } else { 0 };
                self.is_odd[cut] ^= true;
            }
        }
        due
    }

    fn go_on(&mut self, tower: usize, cost: i128, left: (usize, usize), least: &mut i128) {
        *least = (*least).min(cost);
        self.path.push(tower);
        for rank in 0..self.onward[tower].len() {
            let (hope, next) = self.onward[tower][rank];
            if cost + hope >= *least {
                break;
            }
            self.steps_left = self.steps_left.saturating_sub(1);
            self.visit(next, cost, left, least);
        }
        self.path.pop();
    }
}
