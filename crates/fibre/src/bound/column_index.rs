//! Finds a row's coefficients without a look at every column.

use std::sync::Arc;

use rustc_hash::FxHashMap;

use super::column::Column;
use super::program::Constraint;
use crate::certificate::Row;
use crate::problem::Problem;

pub(crate) struct ColumnIndex<'c> {
    problem: &'c Problem,
    columns: &'c [Column],
    /// Per site: the columns that put it on a loop or a chain, or end at it; the arcs that start at it; and, for a hub,
    /// all its loops' arcs.
    arriving: Vec<Vec<u32>>,
    leaving: Vec<Vec<u32>>,
    of_hub: Vec<Vec<u32>>,
    artificials: FxHashMap<*const Row, u32>,
    /// Per column, the last row that looked at it.
    seen_by: Vec<u32>,
    rows: u32,
    pub looks: usize,
}

impl<'c> ColumnIndex<'c> {
    pub fn new(problem: &'c Problem, columns: &'c [Column]) -> ColumnIndex<'c> {
        let [mut arriving, mut leaving, mut of_hub] = [(); 3].map(|()| vec![Vec::new(); problem.site_count()]);
        let mut artificials = FxHashMap::default();
        for (index, column) in (0..).zip(columns) {
            match column {
                Column::OnLoop(tower) => arriving[tower.index()].push(index),
                Column::Arc { hub, from, to, .. } => {
                    arriving[to.index()].push(index);
                    leaving[from.index()].push(index);
                    of_hub[hub.index()].push(index);
                }
                Column::Chain(chain) => chain.towers.iter().for_each(|tower| arriving[tower.index()].push(index)),
                Column::Artificial(row) => _ = artificials.insert(Arc::as_ptr(row), index),
            }
        }
        let seen_by = vec![0; columns.len()];
        ColumnIndex { problem, columns, arriving, leaving, of_hub, artificials, seen_by, rows: 0, looks: 0 }
    }

    /// The row's coefficients that are not 0, by column.
    pub fn entries(&mut self, constraint: &Constraint) -> Vec<(usize, f64)> {
        let Constraint { row, tower, set, hubs, arc, weights, half, .. } = constraint;
        let mut entries = Vec::from_iter(self.artificials.get(&Arc::as_ptr(row)).map(|&column| (column as usize, 1.0)));
        self.rows += 1;
        let mut look = |indices: &[u32]| {
            self.looks += indices.len() + 1;
            for index in indices.iter().map(|&index| index as usize) {
                if std::mem::replace(&mut self.seen_by[index], self.rows) != self.rows {
                    let value = constraint.coefficient(self.problem, &self.columns[index]);
                    if value != 0.0 {
                        entries.push((index, value));
                    }
                }
            }
        };
        let hub_arcs = || hubs.iter().map(|hub| &self.of_hub[hub.index()]);
        let in_set = set.len() * self.columns.len() / self.arriving.len();
        if weights.load != 0.0
            || (weights.carries.is_some() && set == hubs)
            || (!hubs.is_empty() && hub_arcs().map(Vec::len).sum::<usize>() < in_set)
        {
            hub_arcs().for_each(|arcs| look(arcs));
        } else {
            set.iter()
                .chain(tower)
                .chain(arc.iter().map(|arc| &arc.1))
                .for_each(|site| look(&self.arriving[site.index()]));
            if weights.out_of != 0.0 || weights.at_hub != 0.0 || weights.carries.is_some() || half.is_some() {
                set.iter().for_each(|site| look(&self.leaving[site.index()]));
            }
        }
        entries
    }
}
