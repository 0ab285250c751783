//! Annealing over all demands at once, each within its range, in one long chain that cools with the budget.
//!
//! Near measured traffic every pair has a demand and little room, so the steps and the temperature follow the ranges and
//! the changes that are met, not the capacities.

use super::scorer::Scorer;
use super::state::allowed_within;
use crate::anytime::{Interrupted, Rng};
use crate::model::{Demands, Problem};
use crate::replay::Found;

/// The cost of one job. Longer jobs build their scorer less often, and share their results later.
const JOB_ITERATIONS: u64 = 4_000;
const LEAST_STEPS: usize = 8;
/// The first temperature, as a share of the typical change of the gap. More crosses wider valleys, and settles later.
const HEAT: f64 = 0.3;
/// The weight of each new gain in that typical change.
const FADING: f64 = 0.01;
/// With more pairs than this, most moves change many demands, since one is not worth a replay.
const MAX_SINGLE_PAIRS: usize = 400;
/// See [`Walk::corner`].
const CORNERS: usize = 4;
/// A chain that is so many temperatures behind the best traffic goes on from that.
const MAX_LAG: f64 = 60.0;
/// The most moves that are drawn for one step, of which the slopes choose one. More trusts the slopes more.
const MAX_DRAWS: usize = 4;
/// The share by which an amount moves to change only its place in an order.
const NUDGE: f64 = 1e-6;

/// The share of the search that goes to chains. The other steps know the built-in heuristics' prices.
pub(super) fn share(problem: &Problem) -> f64 {
    match (problem.measured.is_some(), problem.custom.is_some()) {
        (true, true) if problem.counts_flow() => 1.0,
        _ if problem.has_rival() => 0.7,
        (true, _) if !problem.is_linear() => 0.5,
        _ => 0.0,
    }
}

#[derive(Default)]
pub(super) struct Chain {
    /// Where it stands, with the gap there.
    place: Option<(f64, Demands)>,
    /// The running mean of the gains that were met.
    typical: f64,
    pub has_stepped: bool,
}

/// New amounts for some members.
type Move = Vec<(usize, f64)>;

struct Walk<'a, 'p> {
    problem: &'p Problem,
    scorer: Scorer<'p>,
    ranges: Vec<(f64, f64)>,
    /// The members whose first path takes each link.
    by_link: Vec<Vec<usize>>,
    slopes: Option<Vec<f64>>,
    rng: &'a mut Rng,
}

impl Chain {
    /// One job, with `share_left` of the budget to go. Returns any traffic that beats `base`, and the cost.
    pub fn advance(
        &mut self,
        problem: &Problem,
        base: &Found,
        share_left: f64,
        rng: &mut Rng,
        interrupted: Interrupted<'_>,
    ) -> (Option<Demands>, u64) {
        let (rival, heat) = (problem.rival(), HEAT * share_left);
        let mut walk = Walk::new(problem, rival.as_ref(), rng);
        let is_new = self.place.is_none();
        let place = self.place.take().filter(|place| place.0 >= base.replay.gap - MAX_LAG * heat * self.typical);
        let start = place.as_ref().map_or(&base.demands, |place| &place.1);
        walk.apply(
            problem.candidates().iter().map(|pair| start.get(pair).copied().unwrap_or(0.0)).enumerate().collect(),
        );
        let mut gap = walk.scorer.gap(f64::NEG_INFINITY, interrupted).unwrap_or(f64::NEG_INFINITY);
        walk.slopes = walk.scorer.slopes();
        let (mut record, mut best, noise) = (base.replay.gap, None, problem.tolerance() / 10.0);
        let mut step = 0;
        while (step < LEAST_STEPS || walk.scorer.cost < JOB_ITERATIONS) && !interrupted() {
            let changes = if is_new && step < CORNERS { walk.corner(step) } else { walk.choose() };
            let is_small = changes.len() <= 2;
            let undo = walk.apply(changes);
            step += 1;
            walk.scorer.cost += 1;
            let needed = gap - noise + heat * self.typical * walk.rng.unit().ln();
            let is_allowed = !undo.is_empty() && walk.scorer.demands.len() <= problem.max_nonzero();
            let Some(new_gap) = is_allowed.then(|| walk.scorer.gap(needed, interrupted)).flatten() else {
                walk.apply(undo);
                continue;
            };
            if is_small && gap.is_finite() && new_gap > gap + noise {
                self.typical += (new_gap - gap - self.typical) * if self.typical > 0.0 { FADING } else { 1.0 };
            }
            gap = new_gap;
            walk.slopes = walk.scorer.slopes();
            if gap > record + noise {
                (record, best) = (gap, Some(walk.scorer.demands.clone()));
            }
        }
        self.has_stepped |= step > 0;
        self.place = Some((gap, walk.scorer.demands));
        (best, walk.scorer.cost)
    }
}

impl<'a, 'p> Walk<'a, 'p> {
    fn new(problem: &'p Problem, rival: Option<&'p Problem>, rng: &'a mut Rng) -> Walk<'a, 'p> {
        let (scorer, mut ranges) = (Scorer::new(problem, rival), Vec::new());
        let mut by_link = vec![Vec::new(); problem.topology.links.len()];
        for (member, &pair) in problem.candidates().iter().enumerate() {
            let least = problem.range(pair).0;
            ranges.push((least, scorer.most(member).max(least)));
            problem.routes.along_first(pair, |link| by_link[link].push(member));
        }
        Walk { problem, scorer, ranges, by_link, slopes: None, rng }
    }

    /// Makes a move as far as the ranges allow, and returns the one that undoes it.
    fn apply(&mut self, changes: Move) -> Move {
        let mut undo = Move::new();
        for (member, wish) in changes {
            let amount = allowed_within(self.problem, self.problem.candidates()[member], wish, self.ranges[member]);
            if amount != self.scorer.amounts[member] {
                undo.push((member, self.scorer.amounts[member]));
                self.scorer.set(member, amount);
            }
        }
        undo.reverse();
        undo
    }

    /// The first steps of a chain: every demand at its most, every one at its least, and near pairs apart from far ones.
    fn corner(&self, number: usize) -> Move {
        let is_high = |pair| [true, false, self.problem.hops(pair) > 1, self.problem.hops(pair) == 1][number];
        self.problem.candidates().iter().map(|&pair| if is_high(pair) { f64::MAX } else { 0.0 }).enumerate().collect()
    }

    fn choose(&mut self) -> Move {
        let mut chosen = self.draw();
        for _ in 0..if self.slopes.is_some() { self.rng.below(MAX_DRAWS) } else { 0 } {
            let other = self.draw();
            if other.len() <= 2 && chosen.len() <= 2 && self.guess(&other) > self.guess(&chosen) {
                chosen = other;
            }
        }
        // Under a limit on their number, new demands take the places of others.
        let added = chosen.iter().filter(|&&(member, wish)| wish > 0.0 && self.scorer.amounts[member] == 0.0).count();
        for _ in self.problem.max_nonzero()..self.scorer.demands.len() + added.min(2) {
            chosen.push((self.active(), 0.0));
        }
        chosen
    }

    fn guess(&self, changes: &Move) -> f64 {
        let gain = |slopes: &[f64], &(member, wish): &(usize, f64)| {
            let (least, most) = self.ranges[member];
            slopes[member] * (wish.clamp(least, most) - self.scorer.amounts[member])
        };
        self.slopes.as_ref().map_or(0.0, |slopes| changes.iter().map(|change| gain(slopes, change)).sum())
    }

    /// A member with a demand, if there is one.
    fn active(&mut self) -> usize {
        let pair = self.scorer.demands.keys().nth(self.rng.below(self.scorer.demands.len()));
        pair.and_then(|pair| self.problem.candidates().binary_search(pair).ok()).unwrap_or(0)
    }

    /// A member that competes with this one for a link.
    fn neighbour(&mut self, member: usize) -> usize {
        let paths = self.problem.paths(self.problem.candidates()[member]);
        let path = &paths[self.rng.below(paths.len()).min(self.rng.below(paths.len()))];
        let rivals = &self.by_link[self.rng.pick(path)];
        if rivals.is_empty() { member } else { self.rng.pick(rivals) }
    }

    /// Another amount for a member: an end of its range, any within it, or one at which a heuristic may change its mind.
    fn amount(&mut self, member: usize) -> f64 {
        let ((least, most), now) = (self.ranges[member], self.scorer.amounts[member]);
        match self.rng.below(10) {
            0..4 if now == least => most,
            0..4 if now == most => least,
            0..4 => self.rng.pick(&[least, most]),
            4..6 => least + (most - least) * self.rng.unit(),
            6 => now + (most - least) * (2.0 * self.rng.unit() - 1.0).powi(3),
            7 if (least..most).contains(&self.problem.threshold()) => {
                self.rng.pick(&[self.problem.threshold(), self.problem.least_unpinned()])
            }
            _ => {
                for _ in 0..8 {
                    let other = self.neighbour(member);
                    if other != member && (least..=most).contains(&self.scorer.amounts[other]) {
                        return self.scorer.amounts[other] * (1.0 + self.rng.pick(&[NUDGE, -NUDGE]));
                    }
                }
                least + (most - least) * self.rng.unit()
            }
        }
    }

    fn draw(&mut self) -> Move {
        let count = self.ranges.len();
        let is_sparse = 2 * self.scorer.demands.len() < count;
        let member = if is_sparse && self.rng.chance(0.5) { self.active() } else { self.rng.below(count) };
        let kind = if self.rng.below(count) > MAX_SINGLE_PAIRS { 19 } else { self.rng.below(20) };
        match kind {
            0..11 => vec![(member, self.amount(member))],
            11..16 => {
                let other = self.neighbour(member);
                vec![(member, self.amount(member)), (other, self.amount(other))]
            }
            16..18 => {
                let other = self.neighbour(member);
                vec![(member, self.scorer.amounts[other]), (other, self.scorer.amounts[member])]
            }
            // Some members go a part of the way that their slopes point, or all one way.
            _ => {
                let (size, stride) = (2.0 * (count as f64).powf(self.rng.unit()), (2.0 * self.rng.unit()).min(1.0));
                let rises = self.rng.chance(0.5);
                let mut changes = Move::new();
                for _ in 0..size as usize {
                    let member = self.rng.below(count);
                    let ((least, most), now) = (self.ranges[member], self.scorer.amounts[member]);
                    let slope = self.slopes.as_ref().map_or(0.0, |slopes| slopes[member]);
                    let end = if slope > 0.0 || slope == 0.0 && rises { most } else { least };
                    changes.push((member, now + stride * (end - now)));
                }
                changes
            }
        }
    }
}
