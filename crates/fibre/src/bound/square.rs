//! Reduced costs for every pair of sites.

use std::borrow::Cow;

use super::half_cut::HalfCut;
use super::program::Constraint;
use crate::anytime::Interrupted;
use crate::problem::{Problem, Site};

/// A column enters only if it is cheaper than this, which is well beyond the rounding of the duals.
pub(crate) const WORTH_ADDING: f64 = -1e-4;

/// A line of the arcs within a set this large takes long enough to be worth a look at the clock.
const LONG_SET: usize = 400;

/// A number for each pair of sites.
#[derive(Clone)]
pub(crate) struct Square {
    pub side: usize,
    pub cells: Vec<f64>,
}

impl Square {
    pub fn of(problem: &Problem, value: impl Fn(Site, Site) -> f64) -> Square {
        let mut cells = Vec::with_capacity(problem.site_count().pow(2));
        problem.sites().for_each(|from| cells.extend(problem.sites().map(|to| value(from, to))));
        Square { side: problem.site_count(), cells }
    }

    pub fn line(&self, from: Site) -> &[f64] {
        &self.cells[from.index() * self.side..][..self.side]
    }

    pub fn line_mut(&mut self, from: Site) -> &mut [f64] {
        &mut self.cells[from.index() * self.side..][..self.side]
    }

    /// Adds a zero-half cut's loop arcs, times its multiplier.
    pub fn charge(&mut self, cut: &HalfCut, multiplier: f64) {
        for (&from, tail) in cut.sites.iter().zip(&cut.marks) {
            let line = self.line_mut(from);
            // An arc out of a hub may have a sum of -1 wherever it ends. With any other end elsewhere it is 0 or 1.
            let at_least = tail.out_of.min(0);
            if at_least < 0 {
                line.iter_mut().for_each(|cell| *cell -= multiplier);
            }
            for (to, head) in cut.sites.iter().zip(&cut.marks) {
                line[to.index()] += multiplier * f64::from((tail.arc_sum(head) >> 1) - at_least);
            }
        }
    }

    /// Takes from each of the hub's arcs the most that it can earn by its load, given what a place is `worth` at each site.
    pub fn deduct_loads(&mut self, problem: &Problem, worth: &[f64], hub: Site, max_loop: f64) {
        let demands = Vec::from_iter(problem.sites().map(|site| problem.demand(site) as f64));
        for ((line, before), taken) in self.cells.chunks_mut(self.side).zip(worth).zip(&demands) {
            let home = line[hub.index()];
            for ((cell, after), own) in line.iter_mut().zip(worth).zip(&demands) {
                let [gain, spare] = [after - before, max_loop - taken - own].map(|x| if x > 0.0 { x } else { 0.0 });
                *cell += before * own - gain * spare;
            }
            line[hub.index()] = home;
        }
    }

    /// Takes these rows' loop arcs, times their duals, from each cell. Void if `interrupted`.
    pub fn deduct<'c>(
        &mut self,
        problem: &Problem,
        rows: impl Iterator<Item = &'c (&'c Constraint, f64)>,
        interrupted: Interrupted<'_>,
    ) {
        let (mut into, mut out_of, mut load, mut any) = (vec![0.0; self.side], vec![0.0; self.side], 0.0, 0.0);
        for &(constraint, dual) in rows {
            let Constraint { weights, set, tower, arc, hubs, .. } = constraint;
            load += dual * weights.load;
            tower.inspect(|tower| into[tower.index()] += dual * weights.into_tower);
            arc.inspect(|&(from, to)| self.line_mut(from)[to.index()] -= dual * weights.loop_arc);
            for &member in set {
                into[member.index()] += dual * (weights.into + weights.load_within * problem.demand(member) as f64);
                out_of[member.index()] += dual * weights.out_of;
                if let [hub] = hubs[..] {
                    self.line_mut(hub)[member.index()] -= dual * weights.at_hub;
                    self.line_mut(member)[hub.index()] -= dual * weights.at_hub;
                }
            }
            let (within, mut square) = (dual * weights.within, Cow::from(set));
            if within == 0.0 {
                continue;
            } else if 2 * set.len() > self.side {
                // The arcs within a set are those into it and out of it, less all, plus those within the rest.
                set.iter().for_each(|member| into[member.index()] += within);
                set.iter().for_each(|member| out_of[member.index()] += within);
                any -= within;
                square = problem.sites().filter(|&site| !constraint.holds(site)).collect();
            }
            for &from in square.iter().take_while(|_| square.len() < LONG_SET || !interrupted()) {
                let line = self.line_mut(from);
                square.iter().for_each(|to| line[to.index()] -= within);
            }
        }
        problem.towers().for_each(|tower| into[tower.index()] += load * problem.demand(tower) as f64);
        for (line, out_of) in self.cells.chunks_mut(self.side).zip(out_of) {
            line.iter_mut().zip(&into).for_each(|(cell, into)| *cell -= any + out_of + into);
        }
    }
}
