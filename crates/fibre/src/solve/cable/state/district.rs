//! A few neighbouring loops, cut out of a design as a small problem of their own.

use super::subproblem::{Node, Solution, Subproblem};
use crate::anytime::Rng;
use crate::problem::{Loop, Site};

/// Per tower, the index of the loop that serves it.
fn owners(subproblem: &Subproblem, loops: &[Loop]) -> Vec<usize> {
    let mut owners = vec![usize::MAX; subproblem.towers];
    for (index, ring) in loops.iter().enumerate() {
        ring.served().for_each(|tower| owners[tower.index()] = index);
    }
    owners
}

/// Grows a set of loops from the one that serves `centre` until it serves `towers` towers, and marks them. A loop
/// joins with a chance that rises with the length of its border with the set.
pub(crate) fn neighbouring_loops(
    subproblem: &Subproblem,
    loops: &[Loop],
    centre: usize,
    towers: usize,
    rng: &mut Rng,
) -> Vec<bool> {
    let owners = owners(subproblem, loops);
    let (mut chosen, mut border) = (vec![false; loops.len()], vec![0; loops.len()]);
    let (mut next, mut served) = (Some(owners[centre]), 0);
    while let Some(index) = next {
        chosen[index] = true;
        for tower in loops[index].served() {
            served += 1;
            let around = &subproblem.near[tower.index()].around;
            (0..).zip(around).for_each(|(rank, &other)| border[owners[usize::from(other)]] += around.len() - rank);
        }
        let free = (0..loops.len()).filter(|&other| served < towers && !chosen[other]);
        next = free.max_by_key(|&other| (border[other] + 1) * (1 + rng.below(64)));
    }
    chosen
}

/// The problem of serving the chosen loops' towers anew, while the other loops stay.
pub(crate) struct District {
    pub subproblem: Subproblem,
    /// The chosen loops, in the district's numbering.
    pub start: Solution,
    /// The other loops, in the outer numbering.
    pub rest: Vec<Loop>,
}

impl District {
    pub fn new(outer: &Subproblem, loops: &[Loop], chosen: &[bool]) -> District {
        let side = |wanted: bool| loops.iter().zip(chosen).filter(move |&(_, &is)| is == wanted).map(|(ring, _)| ring);
        let towers: Vec<Site> = side(true).flat_map(Loop::served).collect();
        let mut loops_left = outer.loop_limits.clone();
        side(false)
            .filter(|ring| !ring.towers.is_empty())
            .for_each(|ring| loops_left[ring.hub.index() - outer.towers] -= 1);
        let mut hubs: Vec<Node> = side(true).map(|ring| ring.hub.0 as Node).collect();
        hubs.extend(towers.iter().flat_map(|tower| outer.near[tower.index()].hubs));
        let feeders = towers.iter().flat_map(|tower| outer.near[tower.index()].inbound);
        hubs.extend(feeders.map(|(site, _)| site).filter(|&site| outer.anchors(site)));
        hubs.sort_unstable();
        hubs.dedup();
        let hubs: Vec<_> = hubs.into_iter().map(|hub| (hub, loops_left[usize::from(hub) - outer.towers])).collect();
        let subproblem = outer.district(towers, &hubs);
        let start = subproblem.solution(side(true).map(|ring| subproblem.inward(ring)).collect());
        District { subproblem, start, rest: side(false).cloned().collect() }
    }

    /// The whole design, with `solution` in the district.
    pub fn whole(&self, outer: &Subproblem, solution: &Solution) -> Solution {
        let loops = solution.loops.iter().map(|ring| self.subproblem.outward(ring));
        outer.solution(loops.chain(self.rest.iter().cloned()).collect())
    }
}
