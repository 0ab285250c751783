//! A row of totals under a table of sites.

use crate::gis::Position;
use crate::table::{Row, decimal, is_missing, words};

const LABELS: [&str; 12] =
    ["total", "totals", "subtotal", "sum", "summe", "gesamt", "totaal", "totale", "totaux", "somme", "suma", "average"];

/// The sites so far, since a spreadsheet may add up their coordinates too.
#[derive(Default)]
pub(super) struct Totals {
    sum: Position,
    count: f64,
}

impl Totals {
    /// Whether a row has such a label, only numbers besides, and no position of its own. A filling station may well be
    /// called Total.
    pub fn is_total(&mut self, row: &Row<'_>, position: Option<Position>) -> bool {
        let is_label = |cell: &str| words(cell).iter().any(|word| LABELS.contains(&&**word));
        let is_near = |at: Position, by: f64| {
            (0..2).all(|axis| (at[axis] * by - self.sum[axis]).abs() <= 1e-6 * self.sum[axis].abs())
        };
        if position.is_none_or(|at| self.count > 1.0 && (is_near(at, 1.0) || is_near(at, self.count))) {
            let mut texts = row.cells().iter().filter(|cell| !is_missing(cell) && decimal(cell).is_none());
            if texts.next().is_some_and(|cell| is_label(cell))
                && texts.all(|cell| is_label(cell) || cell.starts_with(['#', '=']))
            {
                return true;
            }
        }
        if let Some([x, y]) = position {
            (self.sum, self.count) = ([self.sum[0] + x, self.sum[1] + y], self.count + 1.0);
        }
        false
    }
}
