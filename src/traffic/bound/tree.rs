//! Branch and bound within a block: every set of large demands, and under each the small demands that could matter.
//!
//! At a node, take any routing that pinning may use, and any link prices for optimal routing. One more small demand
//! then adds at most a *charge* to the gap: what optimal routing can gain at those prices, less the demand itself,
//! plus the flow that must be thinned away on its path. That last part is convex in a link's pinned load, so a chord
//! bounds it for several demands at once.

use super::greedy;
use super::tiers::Block;
use crate::anytime::Interrupted;
use crate::traffic::search::Board;
use crate::traffic::{Demands, Problem};

/// Nodes between two looks at the clock.
const CLOCK_INTERVAL: u64 = 1024;

pub(in crate::traffic) struct Tree<'p> {
    board: Board<'p>,
    paths: Vec<&'p [Vec<usize>]>,
    /// The levels that are pinned, and those that are not, ascending.
    small: Vec<f64>,
    large: Vec<f64>,
    /// The large demands chosen so far, and the room that the greedy routing leaves after each number of them.
    chosen: Vec<(usize, f64)>,
    slacks: Vec<Vec<f64>>,
    is_large: Vec<bool>,
    /// The share of a small demand that may have to be thinned away on each link.
    thinning: Vec<f64>,
    top: Vec<f64>,
    gap: f64,
    tolerance: f64,
    better: Option<(f64, Demands)>,
    visits: u64,
    is_stopped: bool,
}

impl<'p> Tree<'p> {
    pub fn new(board: Board<'p>) -> Tree<'p> {
        let problem = board.problem;
        let levels = problem.challenge.iter().flat_map(|challenge| &challenge.levels).filter(|&&level| level > 0.0);
        let (small, large) = levels.partition(|&&level| level <= problem.threshold());
        Tree {
            paths: problem.pairs().iter().map(|&pair| problem.paths(pair)).collect(),
            small,
            large,
            chosen: Vec::new(),
            slacks: vec![problem.topology.capacities(); problem.max_nonzero() + 1],
            is_large: vec![false; board.members.len()],
            thinning: vec![0.0; problem.topology.links.len()],
            top: Vec::new(),
            gap: 0.0,
            tolerance: problem.tolerance() / 2.0,
            better: None,
            visits: 0,
            is_stopped: false,
            board,
        }
    }

    pub fn problem(&self) -> &'p Problem {
        self.board.problem
    }

    /// Returns whether the whole block was searched, the best traffic in it with a gap above `gap`, and the node count.
    pub fn search(
        &mut self,
        block: &Block,
        gap: f64,
        interrupted: Interrupted<'_>,
    ) -> (bool, Option<(f64, Demands)>, u64) {
        (self.gap, self.visits, self.is_stopped) = (gap, 1, false);
        self.choose_large(block, 0, 0.0, interrupted);
        (!self.is_stopped, self.better.take(), self.visits)
    }

    fn is_hopeless(&self, bound: f64) -> bool {
        bound <= self.gap + self.tolerance
    }

    fn should_stop(&mut self, interrupted: Interrupted<'_>) -> bool {
        self.visits += 1;
        self.is_stopped |= self.visits.is_multiple_of(CLOCK_INTERVAL) && interrupted();
        self.is_stopped
    }

    /// `unrouted` is what the greedy routing has left over so far.
    fn choose_large(&mut self, block: &Block, from: usize, unrouted: f64, interrupted: Interrupted<'_>) {
        let depth = self.chosen.len();
        if self.should_stop(interrupted) {
            return;
        }
        if depth == block.larges {
            return self.judge_larges(unrouted, interrupted);
        }
        let free = from..self.paths.len() + depth + 1 - block.larges;
        for member in block.prefix.get(depth).map_or(free, |&member| member..member + 1) {
            for level in 0..self.large.len() {
                let (earlier, later) = self.slacks.split_at_mut(depth + 1);
                later[0].copy_from_slice(&earlier[depth]);
                let left = greedy::route(self.paths[member], self.large[level], &mut later[0]);
                self.chosen.push((member, self.large[level]));
                self.is_large[member] = true;
                self.choose_large(block, member + 1, unrouted + left, interrupted);
                self.is_large[member] = false;
                self.chosen.pop();
            }
        }
    }

    /// Most sets fall to the greedy routing alone, with all prices at 0.
    fn judge_larges(&mut self, unrouted: f64, interrupted: Interrupted<'_>) {
        let room = self.problem().max_nonzero() - self.chosen.len();
        let Some(&small) = self.small.last().filter(|_| room > 0) else { return };
        set_thinning(&mut self.thinning, &self.slacks[self.chosen.len()], small * room as f64);
        self.top.clear();
        self.top.resize(room, 0.0);
        for (member, paths) in self.paths.iter().enumerate() {
            let mut charge = paths[0].iter().map(|&link| self.thinning[link]).sum::<f64>();
            if charge > self.top[room - 1] && !self.is_large[member] {
                self.top.iter_mut().for_each(|top| (*top, charge) = (top.max(charge), top.min(charge)));
            }
        }
        if self.is_hopeless(unrouted + small * self.top.iter().sum::<f64>()) {
            return;
        }
        let candidates: Vec<usize> = (0..self.paths.len()).filter(|&member| !self.is_large[member]).collect();
        self.chosen.iter().for_each(|&(member, level)| self.board.set(member, level));
        self.choose_small(&candidates, room, interrupted);
        self.chosen.iter().for_each(|&(member, _)| self.board.set(member, 0.0));
    }

    /// Searches the traffic on the board, and that with up to `room` more small demands among `candidates`.
    fn choose_small(&mut self, candidates: &[usize], room: usize, interrupted: Interrupted<'_>) {
        if self.should_stop(interrupted) {
            return;
        }
        let small = self.small[self.small.len() - 1];
        let is_root = room + self.chosen.len() == self.problem().max_nonzero();
        let optimal = self.board.optimal.router.solve(f64::NEG_INFINITY);
        let prices: Vec<f64> = (0..self.thinning.len()).map(|link| self.board.optimal.router.price(link)).collect();
        let gain = |member: usize| {
            1.0 - self.paths[member].iter().map(|path| path.iter().map(|&link| prices[link]).sum()).fold(1.0, f64::min)
        };
        let gains: Vec<(usize, f64)> = candidates
            .iter()
            .take(if room > 0 { usize::MAX } else { 0 })
            .map(|&member| (member, gain(member)))
            .collect();
        // POP never carries less for more traffic.
        let pop = self.board.pop_flow().unwrap_or(0.0);
        if self.is_hopeless(
            optimal - pop + small * room as f64 * gains.iter().fold(0.0, |most, &(_, gain)| gain.max(most)),
        ) {
            return;
        }
        let mut slack = self.board.spare.clone();
        let pinned: f64 =
            (0..self.paths.len()).map(|member| self.board.pinned_part(member, self.board.amounts[member])).sum();
        // With nothing pinned, pinning is optimal routing.
        let lane = match &mut self.board.pinning {
            Some(lane) if !is_root => lane,
            _ => &mut self.board.optimal,
        };
        let pinning = pinned + lane.router.solve(f64::NEG_INFINITY);
        for (&(pair, path), flow) in lane.routes.iter().zip(lane.router.flows()).filter(|&(_, flow)| flow > 0.0) {
            self.board.problem.paths(pair)[path].iter().for_each(|&link| slack[link] -= flow);
        }
        if !self.is_hopeless(optimal - pinning.max(pop)) {
            self.gap = optimal - pinning.max(pop);
            self.better = Some((self.gap, self.board.demands()));
        }
        set_thinning(&mut self.thinning, &slack, small * room as f64);
        let thinned = |member: usize| self.paths[member][0].iter().map(|&link| self.thinning[link]).sum::<f64>();
        let mut charges: Vec<(f64, usize)> =
            gains.iter().map(|&(member, gain)| (small * (gain - 1.0 + thinned(member)), member)).collect();
        charges.sort_unstable_by(|a, b| b.0.total_cmp(&a.0));
        let order: Vec<usize> = charges.iter().map(|&(_, member)| member).collect();
        for (place, &member) in order.iter().enumerate() {
            let most: f64 = charges[place..].iter().take(room).map(|&(charge, _)| charge.max(0.0)).sum();
            if self.is_hopeless(optimal - pinning + most) || self.is_stopped {
                break;
            }
            for level in 0..self.small.len() {
                if self.small[level] <= self.board.pinnable(member) + 1e-9 {
                    self.board.set(member, self.small[level]);
                    self.choose_small(&order[place + 1..], room - 1, interrupted);
                    self.board.set(member, 0.0);
                }
            }
        }
    }
}

/// The slope of the chord of `max(0, load - slack)` from no load to the `most` that can come.
fn set_thinning(thinning: &mut [f64], slack: &[f64], most: f64) {
    thinning.iter_mut().zip(slack).for_each(|(share, slack)| *share = (1.0 - slack / most).clamp(0.0, 1.0));
}
