//! Works on one case of a large instance: prices and cuts on approximate solutions until the bound stalls, then splits.

use super::case::{Next, Parent, Resume, Round};
use super::cuts::broken_rows;
use super::k;
use super::point::Point;
use super::pricing::price;
use super::program::Column;
use super::relaxation::Relaxation;
use super::solver::Solver;
use super::split;
use crate::anytime::Interrupted;
use crate::fibre::Cost;
use crate::fibre::certificate::Row;
use crate::lp::{FirstOrder, Lp, Simplex};

/// How many entries of the matrix are read in the time of one move of the local search.
const ENTRIES_PER_MOVE: usize = 1000;

pub(super) struct Ascent<'i> {
    relaxation: Relaxation<'i, FirstOrder>,
    depth: usize,
    /// The LP's value after each round.
    values: Vec<f64>,
    t0: std::time::Instant,
}

impl<'i> Ascent<'i> {
    pub fn new(relaxation: Relaxation<'i, FirstOrder>, depth: usize) -> Ascent<'i> {
        Ascent { relaxation, depth, values: Vec::new(), t0: std::time::Instant::now() }
    }

    pub fn round(mut self: Box<Self>, ceiling: Cost, interrupted: Interrupted<'_>) -> Round<'i> {
        let (relaxation, number) = (&mut self.relaxation, self.values.len());
        let t = std::time::Instant::now();
        let read = relaxation.lp.improve(if self.depth > 0 { k(57, 400.) as usize } else { k(41, 200.) as usize + number * k(42, 2.) as usize }, interrupted);
        relaxation.work += (read / ENTRIES_PER_MOVE) as u64;
        let t1 = t.elapsed();
        let (proof, columns) = price(relaxation);
        let (point, value) = (Point::of(relaxation, k(43, 0.002)), relaxation.lp.objective());
        self.values.push(value);
        let gap = (ceiling as f64 - value).max(1.0);
        if k(99, 0.) > self.depth as f64 && number % k(98, 10.) as usize == 0 {
            eprintln!("{:.1?} d{} a{number} lp {value:.1} lb {:.1} rows {} cols {} read {}M | lp {t1:.0?}", self.t0.elapsed(), self.depth, proof.value, relaxation.constraints.len(), relaxation.columns.len(), read >> 20);
        }
        let (next, work) = if proof.bound() >= ceiling {
            (Next::Leaf, relaxation.take_work())
        } else if self.has_stalled(gap, value - proof.value) {
            (self.conclude(&point, gap, interrupted), self.relaxation.take_work())
        } else {
            self.extend(&point, columns, ceiling);
            let work = self.relaxation.take_work();
            (Next::Resume(Resume::Rough(self)), work)
        };
        Round { proof: Some(proof), design: None, next, work }
    }

    fn extend(&mut self, point: &Point, columns: Vec<Column>, ceiling: Cost) {
        let relaxation = &mut self.relaxation;
        let mut rows = if self.values.len() % k(44, 2.) as usize == 0 { broken_rows(relaxation, point, k(45, 0.02)) } else { Vec::new() };
        relaxation.tidy(k(46, 0.05) * ceiling as f64 / relaxation.instance.site_count() as f64, k(47, 4.) as u8);
        for column in &columns {
            if let Column::Arc { hub, from, to } = *column {
                rows.extend([from, to].map(|site| Row::Flow { site, hub }));
            }
        }
        relaxation.add_rows(rows);
        relaxation.add_columns(columns);
    }

    /// `doubt` is how far the proof lags behind the LP.
    fn has_stalled(&self, gap: f64, doubt: f64) -> bool {
        let window = if self.depth == 0 { k(55, 20.) } else { k(58, 4.) } as usize;
        let Some(&[before, .., now]) = self.values.rchunks_exact(window + 1).next() else { return false };
        let patience = (self.values.len() as f64 / (2 * window) as f64).powi(2).max(1.0);
        (now - before).abs().max(doubt * k(59, 0.5)) < k(56, 0.01) * gap * patience
    }

    fn conclude(&mut self, point: &Point, gap: f64, interrupted: Interrupted<'_>) -> Next<'i> {
        let relaxation = &mut self.relaxation;
        let is_large = relaxation.instance.towers().count() > k(38, 130.) as usize;
        let candidates = split::candidates(point, if is_large { 0.05 } else { 1.0 }, [k(60, 6.), k(61, 2.), k(62, 2.), k(63, 0.), k(64, 0.)].map(|n| n as usize));
        let value = relaxation.lp.objective();
        let mut read = 0;
        let choice = split::choose(&candidates, gap, interrupted, |side| {
            let mut lp = relaxation.lp.clone();
            lp.add_rows(&[relaxation.line(&relaxation.constraint(side.clone().into()))]);
            read += lp.improve(k(65, 200.) as usize, interrupted);
            if k(97, 0.) > self.depth as f64 { eprintln!("   {side:?} {:.1}", lp.objective() - value); }
            lp.objective() - value
        });
        relaxation.work += (read / ENTRIES_PER_MOVE) as u64;
        if k(96, 0.) > 0. { eprintln!("{:.1?} d{} rounds {} lp {value:.1} {choice:?}", self.t0.elapsed(), self.depth, self.values.len()); }
        match choice {
            Some((count, at)) => Next::Split(count, at, Parent::Rough(relaxation.snapshot().into())),
            None => Next::Resume(Resume::Exact(Solver::new(relaxation.moved_to(Simplex::new()), self.depth).into())),
        }
    }
}
