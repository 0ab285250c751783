//! Finds the chains of least reduced cost, by depth-first search under a bound from walks that may repeat towers.

use super::column::Column;
use super::half_cut::{HalfCut, Mark};
use super::square::{Square, WORTH_ADDING};
use crate::anytime::Interrupted;
use crate::certificate::ChainRoom;
use crate::problem::{Chain, Problem, Site};

/// Steps per tower in one search. Past them the bound is weaker. The checker allows itself more.
const STEPS_PER_TOWER: usize = 20_000;
/// The longest chain that is followed to its end, as in the checker.
const DEEPEST: usize = 40;
const STEPS_PER_MOVE: usize = 100;

struct ChainSearch<'a> {
    steps: &'a Square,
    fit: &'a ChainRoom,
    /// Per room that is left and per site, the least that going on can cost.
    outlook: Vec<Vec<f64>>,
    /// Per site, the next towers by their best outlook.
    successors: Vec<Vec<(f64, Site)>>,
    path: Vec<Site>,
    steps_left: usize,
    /// Per tower, the zero-half cuts that it counts in on some chains; and the state of each cut.
    marks: Vec<Vec<(usize, Mark)>>,
    tolls: Vec<Toll>,
}

/// A zero-half cut, along the path.
struct Toll {
    multiplier: f64,
    /// The subtours that hold the anchor.
    anchor_sets: u64,
    is_odd: bool,
}

/// The best that is known for one first tower.
#[derive(Clone, Default)]
struct Best {
    /// No chain costs less.
    least: f64,
    /// The cheapest one found: its cost, and its anchor followed by its towers.
    cost: f64,
    path: Vec<Site>,
}

/// Per site, the least reduced cost of a chain that starts with it, or 0; and the work done. Those chains join `columns`.
/// Void if `interrupted`.
pub(crate) fn cheapest_chains(
    problem: &Problem,
    steps: &Square,
    surcharge: &Square,
    halves: &[(&HalfCut, f64)],
    columns: &mut Vec<Column>,
    interrupted: Interrupted<'_>,
) -> (Vec<f64>, u64) {
    let fit = &ChainRoom::new(problem);
    let longest = fit.room;
    if longest == 0 {
        return (vec![0.0; steps.side], 0);
    }
    let budget = STEPS_PER_TOWER * fit.towers.len();
    let (mut marks, mut anchorings) = (vec![Vec::new(); steps.side], vec![Vec::new(); steps.side]);
    for (index, (cut, _)) in halves.iter().enumerate() {
        for (site, &mark) in cut.sites.iter().zip(&cut.marks) {
            if mark.cover > 0 || mark.heads > 0 {
                marks[site.index()].push((index, mark));
            }
            if mark.sets > 0 {
                anchorings[site.index()].push((index, mark.sets));
            }
        }
    }
    let tolls = halves.iter().map(|&(_, multiplier)| Toll { multiplier, anchor_sets: 0, is_odd: false }).collect();
    let mut search = ChainSearch {
        steps,
        fit,
        outlook: Default::default(),
        successors: Default::default(),
        path: Default::default(),
        steps_left: budget,
        marks,
        tolls,
    };
    for room in 0..=longest {
        if interrupted() {
            return (vec![0.0; steps.side], 0);
        }
        let ahead = search.ahead(room);
        search.outlook.push(problem.sites().map(|from| least_sum(steps.line(from), &ahead)).collect());
    }
    // No part of a chain costs less than `deepest`, so a successor dearer than its opposite is of no use.
    let (deepest, ahead) = (search.outlook[longest].iter().copied().fold(0.0, f64::min), search.ahead(longest - 1));
    for from in problem.sites().take_while(|_| !interrupted()) {
        let prospects = steps.line(from).iter().zip(&ahead).map(|(step, ahead)| step + ahead).zip(problem.sites());
        let mut list: Vec<(f64, Site)> = prospects.filter(|&(cost, _)| cost < -deepest).collect();
        list.sort_unstable_by(|a, b| a.0.total_cmp(&b.0));
        search.successors.push(list);
    }
    let mut by_head = vec![Best::default(); steps.side];
    let anchors = problem.sites().filter(|&site| problem.rules.hubs_anchor() || !problem.is_hub(site));
    for anchor in anchors.take_while(|_| !interrupted()) {
        anchorings[anchor.index()].iter().for_each(|&(cut, sets)| search.tolls[cut].anchor_sets = sets);
        let surcharge = surcharge.line(anchor);
        search.path = vec![anchor];
        for head in fit.towers.iter().map(|&head| Site::at(head)) {
            search.visit(
                head,
                steps.line(anchor)[head.index()] + surcharge[head.index()],
                (longest, problem.rules.max_chain),
                surcharge,
                &mut by_head[head.index()],
            );
        }
        anchorings[anchor.index()].iter().for_each(|&(cut, _)| search.tolls[cut].anchor_sets = 0);
    }
    let chain = |best: &Best| Column::Chain(Chain::new(best.path[0], best.path[1..].to_vec()).into());
    columns.extend(by_head.iter().filter(|best| best.cost < WORTH_ADDING).map(chain));
    (by_head.iter().map(|best| best.least).collect(), ((budget - search.steps_left) / STEPS_PER_MOVE) as u64)
}

/// The least sum of a pair, or 0. Several running minima let the processor work on them together.
fn least_sum(a: &[f64], b: &[f64]) -> f64 {
    let mut least = [0.0; 8];
    for (a, b) in a.chunks(least.len()).zip(b.chunks(least.len())) {
        for (least, sum) in least.iter_mut().zip(a.iter().zip(b).map(|(a, b)| a + b)) {
            *least = if sum < *least { sum } else { *least };
        }
    }
    least.into_iter().fold(0.0, f64::min)
}

impl ChainSearch<'_> {
    /// Per site, the least that going on from it costs if it is reached with this room; infinite if it does not fit.
    fn ahead(&self, room: usize) -> Vec<f64> {
        let mut ahead = vec![f64::INFINITY; self.steps.side];
        for &tower in self.fit.towers.iter().filter(|&&tower| self.fit.sizes[tower] <= room) {
            ahead[tower] = self.outlook[room - self.fit.sizes[tower]][tower];
        }
        ahead
    }

    /// Adds a tower to the zero-half cuts' sums, and returns what that costs. Doing it again undoes it.
    fn pass(&mut self, tower: Site) -> f64 {
        let mut due = 0.0;
        for (cut, mark) in &self.marks[tower.index()] {
            let toll = &mut self.tolls[*cut];
            let anchored = if toll.anchor_sets == 0 { 0 } else { Mark::anchoring(toll.anchor_sets, mark) };
            let sum = i32::from(toll.is_odd) + mark.cover + anchored;
            (due, toll.is_odd) = (due + toll.multiplier * f64::from(sum >> 1), sum & 1 == 1);
        }
        due
    }

    /// Follows every promising chain that reaches `tower` at `cost`, with this room and these places before it.
    #[inline(always)]
    fn visit(&mut self, tower: Site, cost: f64, (room, places): (usize, usize), surcharge: &[f64], best: &mut Best) {
        if let Some(room) = room.checked_sub(self.fit.sizes[tower.index()])
            && cost + self.outlook[room][tower.index()] < best.least
            && let Some(places) = places.checked_sub(self.fit.demands[tower.index()])
            && !self.path.contains(&tower)
        {
            self.path.push(tower);
            let cost = cost + self.pass(tower);
            self.explore(tower, cost, (room, places), surcharge, best);
            self.pass(tower);
            self.path.pop();
        }
    }

    fn explore(&mut self, tower: Site, cost: f64, (room, places): (usize, usize), surcharge: &[f64], best: &mut Best) {
        if cost < best.cost {
            (best.cost, best.least) = (cost, best.least.min(cost));
            best.path.clone_from(&self.path);
        }
        if room == 0 || self.steps_left == 0 || self.path.len() > DEEPEST {
            best.least = best.least.min(cost + self.outlook[room][tower.index()]);
            return;
        }
        let mut rank = 0;
        while let Some(&(prospect, next)) = self.successors[tower.index()].get(rank)
            && cost + prospect < best.least
        {
            (rank, self.steps_left) = (rank + 1, self.steps_left.saturating_sub(1));
            self.visit(
                next,
                cost + self.steps.line(tower)[next.index()] + surcharge[next.index()],
                (room, places),
                surcharge,
                best,
            );
        }
    }
}
