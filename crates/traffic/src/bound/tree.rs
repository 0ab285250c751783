//! Branch and bound within a block: every set of large demands, and under each the small demands that could matter.
//!
//! Each node first tries the prices and the routing that it inherits, and solves LPs only if those cannot close it.

use super::charges::{AllPaths, Ceiling, Charges, Floor};
use super::greedy;
use super::tiers::Block;
use crate::anytime::Interrupted;
use crate::model::{Demands, Problem};
use crate::search::Evaluator;

/// How many sets of prices are kept for later nodes. More saves LPs, and slows every node.
const RECENT_PRICES: usize = 4;
/// Nodes between two looks at the clock.
const CLOCK_INTERVAL: u64 = 1024;

/// What a node works with. There is one for each number of demands, so that the search allocates nothing.
#[derive(Clone)]
struct Level {
    ceiling: Ceiling,
    floor: Floor,
    charges: Charges,
    order: Vec<usize>,
}

pub(crate) struct Tree<'p> {
    evaluator: Evaluator<'p>,
    paths: AllPaths<'p>,
    /// The levels that are pinned, and those that are not, ascending.
    small: Vec<f64>,
    large: Vec<f64>,
    /// The node's demands, the large ones first.
    chosen: Vec<(usize, f64)>,
    larges: usize,
    /// The prices of the last few sets of large demands that needed an LP, which often suit their siblings.
    recent: Vec<Ceiling>,
    solved: Floor,
    solved_charges: Charges,
    prices: Vec<f64>,
    /// How many of the chosen demands are on the evaluator, which is filled only when an LP is needed.
    placed: usize,
    gap: f64,
    tolerance: f64,
    better: Option<(f64, Demands)>,
    visits: u64,
    is_stopped: bool,
}

impl<'p> Tree<'p> {
    pub fn new(evaluator: Evaluator<'p>) -> Tree<'p> {
        let problem = evaluator.problem;
        let levels = problem.challenge.iter().flat_map(|challenge| &challenge.levels).filter(|&&level| level > 0.0);
        let (small, large) = levels.partition(|&&level| level <= problem.threshold());
        Tree {
            paths: AllPaths::new(problem),
            small,
            large,
            chosen: Vec::new(),
            larges: 0,
            recent: vec![Ceiling::free(evaluator.members.len()); RECENT_PRICES],
            solved: Floor { carried: 0.0, slack: problem.topology.capacities() },
            solved_charges: Charges::default(),
            prices: Vec::new(),
            placed: 0,
            gap: 0.0,
            tolerance: problem.tolerance() / 2.0,
            better: None,
            visits: 0,
            is_stopped: false,
            evaluator,
        }
    }

    pub fn problem(&self) -> &'p Problem {
        self.evaluator.problem
    }

    /// Returns whether the whole block was searched, the best traffic in it with a gap above `gap`, and the node count.
    pub fn search(
        &mut self,
        block: &Block,
        gap: f64,
        interrupted: Interrupted<'_>,
    ) -> (bool, Option<(f64, Demands)>, u64) {
        (self.gap, self.larges, self.visits, self.is_stopped) = (gap, block.larges, 1, false);
        let level = Level {
            ceiling: Ceiling::free(self.paths.of.len()),
            floor: Floor { carried: 0.0, slack: self.problem().topology.capacities() },
            charges: Charges::default(),
            order: Vec::new(),
        };
        self.choose_large(block, 0, &mut vec![level; self.problem().max_nonzero() + 1], interrupted);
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

    fn fill_evaluator(&mut self) {
        self.chosen[self.placed..].iter().for_each(|&(member, demand)| self.evaluator.set(member, demand));
        self.placed = self.chosen.len();
    }

    fn drop_last(&mut self) {
        if let Some((member, _)) = self.chosen.pop().filter(|_| self.placed > self.chosen.len()) {
            self.evaluator.set(member, 0.0);
            self.placed -= 1;
        }
    }

    /// `levels` starts with this node's, whose floor is a greedy routing of the demands so far.
    fn choose_large(&mut self, block: &Block, from: usize, levels: &mut [Level], interrupted: Interrupted<'_>) {
        let depth = self.chosen.len();
        if self.should_stop(interrupted) || self.small.is_empty() {
            return;
        }
        if depth == block.larges {
            let chosen = &self.chosen;
            let best =
                self.recent.iter().map(|ceiling| (ceiling.over(chosen), ceiling)).min_by(|a, b| a.0.total_cmp(&b.0));
            let Level { ceiling, order, .. } = &mut levels[0];
            match best.filter(|best| best.0 < chosen.iter().map(|&(_, demand)| demand).sum::<f64>() - self.tolerance) {
                Some((_, best)) => ceiling.copy(best),
                None => ceiling.clear(),
            }
            let mut larges = chosen.iter().map(|&(member, _)| member).peekable();
            order.clear();
            order.extend((0..self.paths.of.len()).filter(|member| larges.next_if_eq(member).is_none()));
            return self.choose_small(levels, interrupted);
        }
        let (own, deeper) = levels.split_first_mut().expect("there is a level for each demand");
        let free = from..self.paths.of.len() + depth + 1 - block.larges;
        for member in block.prefix.get(depth).map_or(free, |&member| member..member + 1) {
            for index in 0..self.large.len() {
                let (demand, floor) = (self.large[index], &mut deeper[0].floor);
                floor.copy(&own.floor);
                floor.carried += demand - greedy::route(self.paths.of[member], demand, &mut floor.slack);
                self.chosen.push((member, demand));
                self.choose_large(block, member + 1, deeper, interrupted);
                self.drop_last();
            }
        }
    }

    /// Searches the chosen traffic, and that with more small demands among the first level's `order`.
    fn choose_small(&mut self, levels: &mut [Level], interrupted: Interrupted<'_>) {
        let (Level { ceiling, floor, charges, order }, deeper) =
            levels.split_first_mut().expect("there is a level for each demand");
        let (small, room) = (self.small[self.small.len() - 1], deeper.len());
        let mut optimal = ceiling.over(&self.chosen);
        let mut most = charges.assess(&self.paths, order, (ceiling, floor), small, room);
        if self.is_hopeless(optimal - floor.carried + most) || self.should_stop(interrupted) {
            return;
        }
        self.fill_evaluator();
        let is_root = self.chosen.len() == self.larges;
        self.solve_pinning(room > 0);
        let mut solved_most = self.solved_charges.assess(&self.paths, order, (ceiling, &self.solved), small, room);
        if self.is_hopeless(optimal - self.solved.carried + solved_most) {
            return;
        }
        // The inherited prices are often still the best.
        let is_loose = optimal > self.solved.carried + self.tolerance;
        if is_loose && self.tighten(ceiling, is_root) {
            optimal = ceiling.over(&self.chosen);
            solved_most = self.solved_charges.assess(&self.paths, order, (ceiling, &self.solved), small, room);
            if self.is_hopeless(optimal - self.solved.carried + solved_most) {
                return;
            }
            most = charges.assess(&self.paths, order, (ceiling, floor), small, room);
        }
        // POP is seldom the better of the two, so it is asked only about traffic that pinning routes badly enough.
        if !self.is_hopeless(optimal - self.solved.carried) {
            let pop = self.evaluator.pop_flow().unwrap_or(0.0);
            let gap = self.evaluator.optimal.value(f64::NEG_INFINITY) - self.solved.carried.max(pop);
            if !self.is_hopeless(gap) {
                (self.gap, self.better) = (gap, Some((gap, self.evaluator.demands())));
            }
            // POP never carries less for more traffic.
            if self.is_hopeless(optimal + small * room as f64 - pop) {
                return;
            }
        }
        // The LP's routing carries most, but the inherited one may leave room where it counts.
        if solved_most - self.solved.carried < most - floor.carried {
            floor.copy(&self.solved);
            std::mem::swap(charges, &mut self.solved_charges);
        }
        charges.list.sort_unstable_by(|a, b| b.0.total_cmp(&a.0));
        for (place, &(_, member)) in charges.list.iter().enumerate() {
            let most: f64 = charges.list[place..].iter().take(room).map(|&(charge, _)| charge).sum();
            if self.is_hopeless(optimal - floor.carried + most) || self.is_stopped {
                break;
            }
            for index in 0..self.small.len() {
                let (demand, child) = (self.small[index], &mut deeper[0]);
                if demand <= self.evaluator.pinnable(member) + 1e-9 {
                    child.floor.copy(floor);
                    child.floor.pin(&self.paths.of[member][0], demand);
                    child.ceiling.copy(ceiling);
                    child.order.clear();
                    child.order.extend(charges.list[place + 1..].iter().map(|&(_, member)| member));
                    self.chosen.push((member, demand));
                    self.choose_small(deeper, interrupted);
                    self.drop_last();
                }
            }
        }
    }

    fn solve_pinning(&mut self, needs_slack: bool) {
        let simplex = &mut self.evaluator.pinning.as_mut().expect("a challenge has pinning").simplex;
        let pinned: f64 = self.chosen[self.larges..].iter().map(|&(_, demand)| demand).sum();
        self.solved.carried = pinned + simplex.solve(f64::NEG_INFINITY);
        if needs_slack {
            for (link, (slack, &spare)) in self.solved.slack.iter_mut().zip(&self.evaluator.spare).enumerate() {
                *slack = simplex.slack(link).unwrap_or(spare);
            }
        }
    }

    /// Takes the optimal prices for the chosen traffic, if they bound it better.
    fn tighten(&mut self, ceiling: &mut Ceiling, is_root: bool) -> bool {
        let problem = self.problem();
        // With nothing pinned, pinning is optimal routing.
        let simplex = match &mut self.evaluator.pinning {
            Some(flow_lp) if is_root => &mut flow_lp.simplex,
            _ => &mut self.evaluator.optimal.simplex,
        };
        if simplex.solve(f64::NEG_INFINITY) > ceiling.over(&self.chosen) - self.tolerance / 10.0 {
            return false;
        }
        self.prices.clear();
        self.prices.extend((0..problem.topology.links.len()).map(|link| simplex.price(link)));
        ceiling.reprice(problem, &self.paths, &self.prices);
        if is_root {
            self.recent.rotate_right(1);
            self.recent[0].copy(ceiling);
        }
        true
    }
}
