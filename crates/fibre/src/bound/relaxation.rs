//! The part of the linear program that the LP solver holds. Rows and columns come and go, and the basis stays.

use std::sync::Arc;

use rustc_hash::FxHashSet;

use super::column::Column;
use super::column_index::ColumnIndex;
use super::program::{Constraint, Limits};
use crate::anytime::Interrupted;
use crate::certificate::Row;
use crate::lp::{Line, Lp, Method, Simplex, UNBOUNDED};
use crate::problem::Problem;

/// What a pivot costs, in rows and columns per move of the local search; and the same for finding coefficients.
const LINES_PER_MOVE: usize = 50;
const COEFFICIENTS_PER_MOVE: usize = 100;

/// All that is needed to take up a relaxation again.
pub(crate) struct Snapshot<L: Lp> {
    rows: Vec<Arc<Row>>,
    columns: Vec<Column>,
    pub start: L::Start,
    artificial_price: f64,
}

impl<L: Lp> Snapshot<L> {
    pub fn size(&self) -> usize {
        self.rows.len() + self.columns.len()
    }
}

pub(crate) struct Relaxation<'i, L = Simplex> {
    pub problem: &'i Problem,
    pub constraints: Vec<Constraint>,
    pub columns: Vec<Column>,
    pub lp: L,
    /// Work done, in moves of the local search.
    pub work: u64,
    pub limits: Limits,
    artificial_price: f64,
    /// How many tidyings in a row found each row and column idle.
    row_ages: Vec<u8>,
    column_ages: Vec<u8>,
    known_rows: FxHashSet<Arc<Row>>,
    known_columns: FxHashSet<Column>,
}

fn row_line(constraint: &Constraint, index: &mut ColumnIndex<'_>) -> Line {
    let upper = if constraint.is_equation { constraint.least } else { UNBOUNDED };
    Line { lower: constraint.least, upper, entries: index.entries(constraint) }
}

impl<'i, L: Lp> Relaxation<'i, L> {
    /// An empty program. `artificial_price` must exceed the cost of some design.
    pub fn new(problem: &'i Problem, artificial_price: f64, lp: L) -> Self {
        Relaxation {
            problem,
            constraints: Default::default(),
            columns: Default::default(),
            lp,
            work: 0,
            limits: Limits::of(problem),
            artificial_price,
            row_ages: Default::default(),
            column_ages: Default::default(),
            known_rows: Default::default(),
            known_columns: Default::default(),
        }
    }

    pub fn restore(problem: &'i Problem, snapshot: &Snapshot<L>) -> Self {
        let mut relaxation = Relaxation::new(problem, snapshot.artificial_price, L::new());
        relaxation.add_columns(snapshot.columns.iter().cloned());
        relaxation.append_rows(snapshot.rows.iter().cloned());
        relaxation.lp.resume(&snapshot.start);
        relaxation
    }

    pub fn snapshot(&self) -> Snapshot<L> {
        let rows = self.constraints.iter().map(|constraint| constraint.row.clone()).collect();
        Snapshot {
            rows,
            columns: self.columns.clone(),
            start: self.lp.start(),
            artificial_price: self.artificial_price,
        }
    }

    pub fn take_work(&mut self) -> u64 {
        1 + std::mem::take(&mut self.work)
    }

    pub fn moved_to<M: Lp>(&self, lp: M) -> Relaxation<'i, M> {
        let mut relaxation = Relaxation::new(self.problem, self.artificial_price, lp);
        relaxation.append_rows(self.constraints.iter().map(|constraint| constraint.row.clone()));
        relaxation.add_columns(self.columns.iter().cloned());
        relaxation
    }

    pub fn has_row(&self, row: &Row) -> bool {
        self.known_rows.contains(row)
    }

    pub fn constraint(&self, row: Arc<Row>) -> Constraint {
        Constraint::new(self.problem, &self.limits, row)
    }

    pub fn line(&self, constraint: &Constraint) -> Line {
        row_line(constraint, &mut ColumnIndex::new(self.problem, &self.columns))
    }

    /// Adds the new rows, with an artificial column for each that an empty design would break, and counts them.
    pub fn add_rows(&mut self, rows: impl IntoIterator<Item = Row>) -> usize {
        let first = self.constraints.len();
        self.append_rows(rows.into_iter().map(Arc::new));
        let demanding = self.constraints[first..].iter().filter(|constraint| constraint.least > 0.0);
        self.add_columns(demanding.map(|constraint| Column::Artificial(constraint.row.clone())).collect::<Vec<_>>());
        self.constraints.len() - first
    }

    fn append_rows(&mut self, rows: impl Iterator<Item = Arc<Row>>) {
        let (mut lines, mut index) = (Vec::new(), ColumnIndex::new(self.problem, &self.columns));
        for row in rows {
            if self.known_rows.insert(row.clone()) {
                let constraint = self.constraint(row);
                lines.push(row_line(&constraint, &mut index));
                self.constraints.push(constraint);
                self.row_ages.push(0);
            }
        }
        self.work += (index.looks / COEFFICIENTS_PER_MOVE) as u64;
        self.lp.add_rows(&lines);
    }

    /// Adds the columns that are new, and counts them.
    pub fn add_columns(&mut self, columns: impl IntoIterator<Item = Column>) -> usize {
        let new: Vec<Column> = columns.into_iter().filter(|column| self.known_columns.insert(column.clone())).collect();
        let mut lines = Vec::from_iter(new.iter().map(|_| Line { lower: 0.0, upper: UNBOUNDED, entries: Vec::new() }));
        let mut index = ColumnIndex::new(self.problem, &new);
        for (row, constraint) in self.constraints.iter().enumerate().filter(|_| !new.is_empty()) {
            index.entries(constraint).into_iter().for_each(|(column, value)| lines[column].entries.push((row, value)));
        }
        let costs: Vec<f64> = new.iter().map(|column| column.cost(self.problem, self.artificial_price)).collect();
        self.work += (index.looks / COEFFICIENTS_PER_MOVE) as u64;
        self.lp.add_columns(&lines, &costs);
        self.columns.extend(new);
        self.column_ages.resize(self.columns.len(), 0);
        lines.len()
    }

    /// At an optimum, drops the cuts that have been slack or had a dual below `faint`, and the columns dearer than `dear`,
    /// for `patience` calls: one count for rows and one for columns.
    pub fn tidy(&mut self, faint: f64, dear: f64, patience: [u8; 2]) {
        let older = |age: &mut u8, idle: bool| *age = if idle { age.saturating_add(1) } else { 0 };
        let states = self.lp.idle_rows().into_iter().zip(self.lp.duals());
        for ((constraint, age), (idle, dual)) in self.constraints.iter().zip(&mut self.row_ages).zip(states) {
            let idle = idle || dual.abs() * constraint.weights.within.abs().max(1.0) < faint;
            let is_cut = matches!(
                *constraint.row,
                Row::Reach { .. }
                    | Row::Subtour { .. }
                    | Row::ReachFrom { .. }
                    | Row::Load { .. }
                    | Row::LoadFrom { .. }
                    | Row::Half(_)
            );
            older(age, is_cut && idle);
        }
        for ((column, age), &reduced_cost) in
            self.columns.iter().zip(&mut self.column_ages).zip(self.lp.reduced_costs())
        {
            older(age, matches!(column, Column::Arc { .. } | Column::Chain(_)) && reduced_cost > dear);
        }
        let rows = retire(&mut self.constraints, &mut self.row_ages, patience[0], |constraint| {
            self.known_rows.remove(&constraint.row)
        });
        for (column, age) in self.columns.iter().zip(&mut self.column_ages) {
            if matches!(column, Column::Artificial(row) if !self.known_rows.contains(row)) {
                *age = u8::MAX;
            }
        }
        let columns =
            retire(&mut self.columns, &mut self.column_ages, patience[1], |column| self.known_columns.remove(column));
        self.lp.delete_rows(&rows);
        self.lp.delete_columns(&columns);
    }
}

impl Relaxation<'_> {
    /// Books the pivots so far as work.
    pub fn count_pivots(&mut self) {
        self.work += (self.lp.take_work() / LINES_PER_MOVE) as u64;
    }

    /// Solves to the optimum, and says whether it got there.
    pub fn solve(&mut self, method: Method, interrupted: Interrupted<'_>) -> bool {
        let is_solved = self.lp.finish(method, interrupted);
        self.count_pivots();
        is_solved
    }
}

/// Removes the items that have reached `patience`, and returns where they were.
fn retire<T>(items: &mut Vec<T>, ages: &mut Vec<u8>, patience: u8, mut forget: impl FnMut(&T) -> bool) -> Vec<usize> {
    let old: Vec<usize> = (0..ages.len()).filter(|&index| ages[index] >= patience).collect();
    for &index in old.iter() {
        forget(&items[index]);
    }
    let mut age = ages.iter();
    items.retain(|_| age.next().is_some_and(|&age| age < patience));
    ages.retain(|&age| age < patience);
    old
}
