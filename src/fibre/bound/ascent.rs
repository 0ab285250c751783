//! The first stage on a large instance: price and cut on approximate solutions, until the bound stops rising.

use super::cuts::broken_rows;
use super::k;
use super::point::Point;
use super::pricing::{Proof, price};
use super::program::Column;
use super::relaxation::Relaxation;
use super::root;
use crate::anytime::Interrupted;
use crate::fibre::certificate::Row;
use crate::fibre::{Cost, Design, Instance};
use crate::lp::{FirstOrder, Lp, Simplex};

/// How many entries of the matrix are read in the time of one move of the local search.
const ENTRIES_PER_MOVE: usize = 1500;

pub(super) struct Ascent<'i> {
    relaxation: Relaxation<'i, FirstOrder>,
    /// The best bound after each round.
    bounds: Vec<f64>,
    t0: std::time::Instant,
}

impl<'i> Ascent<'i> {
    pub fn new(instance: &'i Instance, design: &Design) -> Ascent<'i> {
        let per_tower = (design.cost(instance) as f64).max(1.0) / instance.towers().count() as f64;
        let relaxation = root::first_relaxation(instance, design, FirstOrder::new(k(40, 0.3) * per_tower));
        Ascent { relaxation, bounds: Vec::new(), t0: std::time::Instant::now() }
    }

    /// The round's proof, and the work that it took.
    pub fn round(&mut self, ceiling: Cost, interrupted: Interrupted<'_>) -> (Proof, u64) {
        let (relaxation, number) = (&mut self.relaxation, self.bounds.len());
        let t = std::time::Instant::now();
        let read = relaxation.lp.improve(k(41, 200.) as usize + number * k(42, 2.) as usize, interrupted);
        let t1 = t.elapsed();
        let (proof, columns) = price(relaxation);
        let t2 = t.elapsed();
        let point = Point::of(relaxation, k(43, 0.002));
        let (nc, value) = (columns.len(), relaxation.lp.objective());
        let mut rows =
            if number % k(44, 2.) as usize == 0 { broken_rows(relaxation, &point, k(45, 0.03)) } else { Vec::new() };
        let nr = rows.len();
        let t3 = t.elapsed();
        let per_site = ceiling as f64 / relaxation.instance.site_count() as f64;
        relaxation.tidy(k(46, 0.05) * per_site, k(47, 4.) as u8);
        for column in columns.iter().filter(|_| k(48, 1.) > 0.) {
            if let Column::Arc { hub, from, to } = *column {
                rows.extend([from, to].map(|site| Row::Flow { site, hub }));
            }
        }
        relaxation.add_rows(rows);
        relaxation.add_columns(columns);
        self.bounds.push(self.bounds.last().map_or(proof.value, |best| best.max(proof.value)));
        if k(99, 0.) > 0. && number % k(98, 10.) as usize == 0 {
            let flows = relaxation.constraints.iter().filter(|c| matches!(*c.row, Row::Flow { .. })).count();
            let hubc = relaxation.constraints.iter().filter(|c| matches!(*c.row, Row::ReachFrom { .. })).count();
            eprintln!(
                "{:.1?} a{number} lp {value:.0} lb {:.0} rows {} (flow {flows} hub {hubc}) cols {} new {nr}/{nc} read {}M | lp {t1:.0?} price {:.0?} sep {:.0?} add {:.0?}",
                self.t0.elapsed(),
                proof.value,
                relaxation.constraints.len(),
                relaxation.columns.len(),
                read >> 20,
                t2 - t1,
                t3 - t2,
                t.elapsed() - t3
            );
        }
        (proof, std::mem::take(&mut relaxation.work) + (read / ENTRIES_PER_MOVE) as u64)
    }

    pub fn has_stalled(&self, ceiling: Cost) -> bool {
        let window = (k(55, 10.) as usize).max(self.bounds.len() / 4);
        match self.bounds[self.bounds.len().saturating_sub(window + 1)..] {
            [before, .., now] => self.bounds.len() > 2 * window && now - before < k(56, 0.02) * (ceiling as f64 - now),
            _ => false,
        }
    }

    /// The same program for the simplex method, which can finish it and branch.
    pub fn hand_over(&self) -> Relaxation<'i, Simplex> {
        self.relaxation.moved_to(Simplex::new())
    }
}
