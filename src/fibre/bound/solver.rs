//! Works on one case of the proof, a round at a time: solve, price, cut, and in the end close or split it.

use std::sync::Arc;

use super::ascent::Ascent;
use super::cuts::broken_rows;
use super::k;
use super::point::{Point, TOLERANCE};
use super::pricing::{Proof, price};
use super::relaxation::{Relaxation, Snapshot};
use super::{root, split};
use crate::anytime::Interrupted;
use crate::fibre::certificate::{Count, Row};
use crate::fibre::{Cost, Design, Instance, check};
use crate::lp::{Lp, Method, Simplex};

/// Where the work on a case resumes.
pub(super) enum Resume<'i> {
    Root(Design),
    Ascending(Box<Ascent<'i>>),
    /// From its parent's LP, with its side of the split.
    Side(Arc<Snapshot>, Row),
    Midway(Box<Solver<'i>>),
}

/// What a round leaves of a case.
pub(super) enum Next<'i> {
    Resume(Resume<'i>),
    Split(Count, u16, Snapshot),
    /// It is bounded well enough, or is solved, or the LP failed on it.
    Leaf,
}

pub(super) struct Round<'i> {
    pub proof: Option<Proof>,
    pub design: Option<Design>,
    pub next: Next<'i>,
    pub work: u64,
}

pub(super) struct Solver<'i> {
    relaxation: Relaxation<'i>,
    depth: usize,
    /// The LP's value before each round of cuts.
    values: Vec<f64>,
}

impl<'i> Resume<'i> {
    /// One round. The case is closed once its bound reaches `ceiling`.
    pub fn round(self, instance: &'i Instance, depth: usize, ceiling: Cost, interrupted: Interrupted<'_>) -> Round<'i> {
        let fresh = |relaxation| Box::new(Solver { relaxation, depth, values: Vec::new() });
        let mut solver = match self {
            Resume::Root(design) if instance.towers().count() > k(39, 80.) as usize => {
                return Resume::Ascending(Ascent::new(instance, &design).into()).round(
                    instance,
                    depth,
                    ceiling,
                    interrupted,
                );
            }
            Resume::Root(design) => fresh(root::first_relaxation(instance, &design, Simplex::new())),
            Resume::Ascending(ascent) if ascent.has_stalled(ceiling) => fresh(ascent.hand_over()),
            Resume::Ascending(mut ascent) => {
                let (proof, work) = ascent.round(ceiling, interrupted);
                return Round { proof: Some(proof), design: None, next: Next::Resume(Resume::Ascending(ascent)), work };
            }
            Resume::Side(snapshot, side) => {
                let mut relaxation = Relaxation::restore(instance, &snapshot);
                relaxation.add_rows([side]);
                fresh(relaxation)
            }
            Resume::Midway(solver) => solver,
        };
        let mut round = Round { proof: None, design: None, next: Next::Leaf, work: 0 };
        let goes_on = solver.advance(&mut round, ceiling, interrupted);
        round.work = 1 + std::mem::take(&mut solver.relaxation.work);
        if goes_on {
            round.next = Next::Resume(Resume::Midway(solver));
        }
        round
    }
}

impl<'i> Solver<'i> {
    /// Fills in `round`, and says whether the case needs another.
    fn advance(&mut self, round: &mut Round<'i>, ceiling: Cost, interrupted: Interrupted<'_>) -> bool {
        let t0 = std::time::Instant::now();
        if !self.relaxation.solve(Method::Dual, interrupted) {
            return false;
        }
        let t1 = t0.elapsed();
        let mut tp = std::time::Duration::ZERO;
        let mut passes = 0;
        let (value, priced_out) = loop {
            let t = std::time::Instant::now();
            let (value, (proof, columns)) = (self.relaxation.lp.objective(), price(&mut self.relaxation));
            tp += t.elapsed();
            let (doubt, closed) = (value - proof.value, proof.bound() >= ceiling);
            if round.proof.as_ref().is_none_or(|best| proof.value > best.value) {
                round.proof = Some(proof);
            }
            if closed {
                return false;
            }
            passes += 1;
            // Cuts will move the duals again, so pricing to the end pays only when it may close the case.
            let gap = ceiling as f64 - 1.0 - value;
            let rise = self.values.last().map_or(f64::INFINITY, |last| value - last);
            if columns.is_empty() {
                break (value, true);
            }
            if gap > 0.0
                && passes > 1
                && (doubt < k(13, 0.3) * gap.min(rise * k(14, 10.))
                    || (passes > k(15, 3.) as usize && rise > k(16, 0.02) * gap))
            {
                break (value, false);
            }
            if self.relaxation.add_columns(columns) == 0 {
                break (value, true);
            }
            if !self.relaxation.solve(Method::Primal, interrupted) {
                return false;
            }
        };
        let t2 = t0.elapsed();
        let (point, gap) = (Point::of(&self.relaxation, TOLERANCE / 100.0), (ceiling as f64 - value).max(1.0));
        let is_whole = point.fractions().next().is_none();
        let (window, least_rise) =
            if self.depth == 0 { (k(17, 5.) as usize, k(18, 0.02)) } else { (k(27, 2.) as usize, k(28, 0.08)) };
        let stalled = self.values.len() >= window && value - self.values[self.values.len() - window] < least_rise * gap;
        let rows =
            if stalled && !is_whole { Vec::new() } else { broken_rows(&mut self.relaxation, &point, k(2, 0.005)) };
        if k(99, 0.) > self.depth as f64 {
            let flows = self.relaxation.constraints.iter().filter(|c| matches!(*c.row, Row::Flow { .. })).count();
            let hubc = self.relaxation.constraints.iter().filter(|c| matches!(*c.row, Row::ReachFrom { .. })).count();
            let chains =
                self.relaxation.columns.iter().filter(|c| matches!(c, super::program::Column::Chain(_))).count();
            eprintln!(
                "d{} r{} lp {value:.1} lb {:.1} rows {} (flow {flows} hub {hubc}) cols {} (ch {chains}) new {} passes {passes} | dual {t1:.0?} primal {:.0?} price {tp:.0?} sep {:.0?} work {}",
                self.depth,
                self.values.len(),
                round.proof.as_ref().unwrap().value,
                self.relaxation.constraints.len(),
                self.relaxation.columns.len(),
                rows.len(),
                t2 - t1 - tp,
                t0.elapsed() - t2,
                self.relaxation.work
            );
        }
        let dear = (k(19, 0.15) * value / self.relaxation.instance.site_count() as f64).min(gap).max(1e-3);
        // Dropping rows only after a rise rules out going round in circles.
        if !rows.is_empty() && self.values.last().is_some_and(|&last| value > last + 1e-6) {
            self.relaxation.tidy(dear, k(29, 2.) as u8);
        }
        self.values.push(value);
        if self.relaxation.add_rows(rows) > 0 {
            return true;
        }
        if is_whole {
            let instance = self.relaxation.instance;
            round.design = check(instance, &point.rounded(instance.hubs()).to_string()).design;
            return !priced_out;
        }
        self.relaxation.tidy(dear * k(30, 2.), k(31, 1.) as u8);
        self.relaxation.solve(Method::Dual, interrupted);
        let snapshot = self.relaxation.snapshot();
        if let Some((count, at)) = split::choose(&mut self.relaxation, &point, gap, self.depth, interrupted) {
            if k(99, 0.) > self.depth as f64 {
                eprintln!("split {count:?} {:?} {:?}", point.counts[&count], t0.elapsed() - t2);
            }
            round.next = Next::Split(count, at, snapshot);
        }
        false
    }
}
