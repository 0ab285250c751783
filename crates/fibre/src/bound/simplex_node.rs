//! Works on one case with the simplex method, a round at a time: solve, price, cut, and in the end close or split it.

use super::branching;
use super::cuts::broken_rows;
use super::point::{Point, TOLERANCE};
use super::pricing::price;
use super::relaxation::Relaxation;
use super::round::{Next, Parent, Round};
use super::zero_half::zero_half_cuts;
use crate::anytime::Interrupted;
use crate::check::judge;
use crate::lp::{Lp, Method, Status};
use crate::problem::Cost;
use crate::problem::Listing;

/// Cutting ends when so many rounds close less than this share of the gap: at the root, and below it.
const STALLS: [(usize, f64); 2] = [(5, 0.02), (2, 0.08)];
/// A cut broken by less than this is not worth its row.
const LEAST_SHORTFALL: f64 = 0.005;
/// Zero-half cuts are sought once a round has no more than this many of the simpler kinds.
const FEW_CUTS: usize = 5;
/// A column whose reduced cost stays above this share of the mean arc is dropped.
const DEAR: f64 = 0.15;
/// Pricing gives way to cutting once the proof lags by this share of the gap, or after this many passes.
const PRICING_DOUBT: f64 = 0.3;
const PRICING_PASSES: usize = 3;
/// How many splits of each kind are tried, with at least this many pivots; twice as many near the root.
const CANDIDATES: [usize; 5] = [3, 5, 3, 3, 1];
const TRIAL_PIVOTS: usize = 60;
const CAREFUL_DEPTH: usize = 3;

pub(crate) struct SimplexNode<'i> {
    relaxation: Relaxation<'i>,
    depth: usize,
    /// The LP's value before each round of cuts.
    values: Vec<f64>,
}

impl<'i> SimplexNode<'i> {
    pub fn new(relaxation: Relaxation<'i>, depth: usize) -> SimplexNode<'i> {
        SimplexNode { relaxation, depth, values: Vec::new() }
    }

    pub fn round(mut self: Box<Self>, ceiling: Cost, interrupted: Interrupted<'_>) -> Round<Box<Self>> {
        let mut round = Round { proof: None, design: None, next: Next::Leaf, work: 0 };
        let goes_on = self.advance(&mut round, ceiling, interrupted);
        round.work = self.relaxation.take_work();
        if goes_on {
            round.next = Next::Resume(self);
        }
        round
    }

    /// Fills in `round`, and says whether the case needs another.
    fn advance(&mut self, round: &mut Round<Box<Self>>, ceiling: Cost, interrupted: Interrupted<'_>) -> bool {
        if !self.relaxation.solve(Method::Dual, interrupted) {
            return false;
        }
        let Some((value, priced_out)) = self.price_out(round, ceiling, interrupted) else { return false };
        let (point, gap) = (Point::of(&self.relaxation, TOLERANCE / 100.0), (ceiling as f64 - value).max(1.0));
        let is_whole = point.fractions(TOLERANCE).next().is_none();
        let (window, least_rise) = STALLS[self.depth.min(1)];
        let stalled = self.values.len() >= window && value - self.values[self.values.len() - window] < least_rise * gap;
        let mut rows = Vec::new();
        if is_whole || !stalled {
            rows = broken_rows(&mut self.relaxation, &point, LEAST_SHORTFALL, interrupted);
            if !is_whole && rows.len() <= FEW_CUTS {
                rows.extend(zero_half_cuts(&mut self.relaxation, &point, interrupted));
            }
        }
        let dear = (DEAR * value / self.relaxation.problem.site_count() as f64).min(gap).max(1e-3);
        // Dropping rows only after a rise rules out going round in circles.
        if !rows.is_empty() && self.values.last().is_some_and(|&last| value > last + 1e-6) {
            self.relaxation.tidy(0.0, dear, [2, 2]);
        }
        self.values.push(value);
        if self.relaxation.add_rows(rows) > 0 {
            return true;
        }
        if is_whole {
            let problem = self.relaxation.problem;
            let listing = Listing::of(&point.rounded(problem.hubs()), problem.site_count());
            let judgement = judge(problem, &listing, |_, design| design.clone());
            round.design = judgement.design.filter(|_| judgement.violations.is_empty());
            return !priced_out;
        }
        self.relaxation.tidy(0.0, 2.0 * dear, [1, 1]);
        if self.relaxation.solve(Method::Dual, interrupted) {
            round.next = self.split(&point, gap, interrupted);
        }
        false
    }

    /// Adds columns while that pays. Returns the LP's value and whether none is left to add; none if the case is done.
    fn price_out(
        &mut self,
        round: &mut Round<Box<Self>>,
        ceiling: Cost,
        interrupted: Interrupted<'_>,
    ) -> Option<(f64, bool)> {
        let mut passes = 0;
        loop {
            let (value, (proof, columns)) = (self.relaxation.lp.objective(), price(&mut self.relaxation, interrupted)?);
            let (doubt, closed) = (value - proof.value, proof.bound() >= ceiling);
            if round.proof.as_ref().is_none_or(|best| proof.value > best.value) {
                round.proof = Some(proof);
            }
            passes += 1;
            // Cuts will move the duals again, so pricing to the end pays only when it may close the case.
            let gap = ceiling as f64 - 1.0 - value;
            let rise = self.values.last().map_or(f64::INFINITY, |last| value - last);
            let is_enough =
                doubt < PRICING_DOUBT * gap.min(10.0 * rise) || (passes > PRICING_PASSES && rise > STALLS[0].1 * gap);
            if closed {
                return None;
            } else if gap > 0.0 && passes > 1 && is_enough {
                return Some((value, columns.is_empty()));
            } else if self.relaxation.add_columns(columns) == 0 {
                return Some((value, true));
            }
            self.relaxation.solve(Method::Primal, interrupted).then_some(())?;
        }
    }

    /// The LP must be at its optimum, and is of no further use.
    fn split(&mut self, point: &Point, gap: f64, interrupted: Interrupted<'_>) -> Next<Box<Self>> {
        let relaxation = &mut self.relaxation;
        let effort = if self.depth < CAREFUL_DEPTH { 2 } else { 1 };
        let candidates = branching::candidates(point, TOLERANCE, CANDIDATES.map(|most| effort * most));
        let (snapshot, value, trial_row) =
            (relaxation.snapshot(), relaxation.lp.objective(), relaxation.constraints.len());
        let choice = branching::choose(&candidates, gap, interrupted, |side| {
            let line = relaxation.line(&relaxation.constraint(side.into()));
            relaxation.lp.add_rows(&[line]);
            let status = relaxation.lp.solve(Method::Dual, TRIAL_PIVOTS + trial_row / 20);
            let rise = if status == Status::Infeasible { gap } else { relaxation.lp.objective() - value };
            relaxation.lp.delete_rows(&[trial_row]);
            relaxation.lp.resume(&snapshot.start);
            rise
        });
        relaxation.count_pivots();
        choice.map_or(Next::Leaf, |(count, at)| Next::Split(count, at, Parent::Simplex(snapshot.into())))
    }
}
