//! Set partitioning: choose loops that serve every tower exactly once, at least cost.
//!
//! One LP gives each loop a reduced cost. A partition costs the LP's bound plus its loops' reduced costs, so few loops
//! can be part of an improvement, and a depth-first search over bit sets settles the rest far faster than more LPs.

use rustc_hash::FxHashSet;

use crate::anytime::Interrupted;
use crate::lp::{Line, Lp, Method, Simplex, Status, UNBOUNDED};
use crate::problem::Cost;

/// Pivots between two looks at the clock.
const PIVOT_BATCH: usize = 200;
/// What an LP costs in moves of the local search: to set up, and per matrix entry at each pivot. Work is counted and
/// not timed, so that a seed repeats.
const LP_SETUP_WORK: u64 = 500;
const ENTRIES_PER_MOVE: usize = 700;

pub(crate) struct Column {
    pub cost: Cost,
    pub rows: Vec<usize>,
    /// The hub whose limit on loops this column counts against.
    pub hub: Option<usize>,
}

/// The columns of the cheapest partition below `ceiling` that a search of about `effort` nodes finds, and
/// the work spent, in moves of the local search.
pub(crate) fn cheapest_partition(
    mut columns: Vec<Column>,
    rows: usize,
    hub_limits: &[usize],
    ceiling: Cost,
    effort: u64,
    interrupted: Interrupted<'_>,
) -> (Option<Vec<usize>>, u64) {
    let rows = merge_twin_rows(&mut columns, rows);
    let entries: usize = columns.iter().map(|column| column.rows.len()).sum();
    let (relaxation, pivots) = relax(&columns, rows, interrupted);
    let lp_work = LP_SETUP_WORK + (pivots * (entries + rows * rows / 8) / ENTRIES_PER_MOVE) as u64;
    let Some((bound, reduced_costs)) = relaxation else { return (None, lp_work) };
    let mut useful: Vec<usize> =
        (0..columns.len()).filter(|&index| bound + reduced_costs[index] < ceiling as f64 - 0.5).collect();
    useful.sort_by(|&a, &b| reduced_costs[a].total_cmp(&reduced_costs[b]));
    let words = useful.len().div_ceil(64);
    let mut covering = vec![vec![0; words]; rows];
    for (rank, &index) in useful.iter().enumerate() {
        columns[index].rows.iter().for_each(|&row| covering[row][rank / 64] |= 1 << (rank % 64));
    }
    let mut search = Cover {
        columns: useful.iter().map(|&index| &columns[index]).collect(),
        reduced_costs: useful.iter().map(|&index| reduced_costs[index]).collect(),
        covering: &covering,
        loops_left: hub_limits.to_vec(),
        chosen: Vec::new(),
        best: None,
        ceiling,
        bound,
        nodes_left: effort,
        interrupted,
    };
    search.extend(vec![u64::MAX; words], (0..rows).collect(), 0.0);
    let work = lp_work + (effort - search.nodes_left) * (1 + words as u64 / 16);
    (search.best.map(|ranks| ranks.into_iter().map(|rank| useful[rank]).collect()), work)
}

/// Keeps one row for each set of towers that are always served together, and returns how many rows remain.
fn merge_twin_rows(columns: &mut [Column], rows: usize) -> usize {
    let mut covering = vec![Vec::new(); rows];
    for (index, column) in columns.iter_mut().enumerate() {
        column.rows.drain(..).for_each(|row| covering[row].push(index));
    }
    let mut distinct = FxHashSet::default();
    for indices in &covering {
        if distinct.insert(indices) {
            indices.iter().for_each(|&index| columns[index].rows.push(distinct.len() - 1));
        }
    }
    distinct.len()
}

/// The LP's bound and reduced costs, and the pivots taken.
fn relax(columns: &[Column], rows: usize, interrupted: Interrupted<'_>) -> (Option<(f64, Vec<f64>)>, usize) {
    let mut lp = Simplex::new();
    lp.add_rows(&(0..rows).map(|_| Line { lower: 1.0, upper: 1.0, entries: Vec::new() }).collect::<Vec<_>>());
    let line = |column: &Column| Line {
        lower: 0.0,
        upper: UNBOUNDED,
        entries: column.rows.iter().map(|&row| (row, 1.0)).collect(),
    };
    let costs: Vec<f64> = columns.iter().map(|column| column.cost as f64).collect();
    lp.add_columns(&columns.iter().map(line).collect::<Vec<_>>(), &costs);
    let (status, pivots) = lp.solve_in_batches(Method::Dual, PIVOT_BATCH, interrupted);
    let solution = || (lp.objective(), lp.reduced_costs().iter().map(|cost| cost.max(0.0)).collect());
    ((status == Status::Optimal).then(solution), pivots)
}

/// The depth-first search. Columns are ranked by reduced cost, so those still affordable are a prefix.
struct Cover<'a> {
    columns: Vec<&'a Column>,
    reduced_costs: Vec<f64>,
    /// Per row, the columns that cover it.
    covering: &'a [Vec<u64>],
    loops_left: Vec<usize>,
    chosen: Vec<usize>,
    best: Option<Vec<usize>>,
    ceiling: Cost,
    bound: f64,
    nodes_left: u64,
    interrupted: Interrupted<'a>,
}

impl Cover<'_> {
    fn affordable(&self, spent: f64) -> usize {
        self.reduced_costs.partition_point(|cost| self.bound + spent + cost < self.ceiling as f64 - 0.5)
    }

    /// Completes `chosen` from the `allowed` columns, covering the `open` rows.
    fn extend(&mut self, mut allowed: Vec<u64>, open: Vec<usize>, spent: f64) {
        allowed.truncate(self.affordable(spent).div_ceil(64));
        let Some(row) = scarcest_row(self.covering, &open, &allowed) else {
            let cost = self.chosen.iter().map(|&rank| self.columns[rank].cost).sum();
            if cost < self.ceiling {
                (self.ceiling, self.best) = (cost, Some(self.chosen.clone()));
            }
            return;
        };
        for word in 0..allowed.len() {
            let mut candidates = allowed[word] & self.covering[row][word];
            while candidates != 0 {
                let rank = 64 * word + candidates.trailing_zeros() as usize;
                candidates &= candidates - 1;
                if self.nodes_left == 0 || rank >= self.affordable(spent) || (self.interrupted)() {
                    return;
                }
                self.choose(rank, &allowed, &open, spent);
            }
        }
    }

    fn choose(&mut self, rank: usize, allowed: &[u64], open: &[usize], spent: f64) {
        let column = self.columns[rank];
        if column.hub.is_some_and(|hub| self.loops_left[hub] == 0) {
            return;
        }
        self.nodes_left -= 1;
        let mut allowed = allowed.to_vec();
        for &row in &column.rows {
            allowed.iter_mut().zip(&self.covering[row]).for_each(|(word, clashing)| *word &= !clashing);
        }
        let open = open.iter().copied().filter(|&row| self.covering[row][rank / 64] >> (rank % 64) & 1 == 0).collect();
        column.hub.inspect(|&hub| self.loops_left[hub] -= 1);
        self.chosen.push(rank);
        self.extend(allowed, open, spent + self.reduced_costs[rank]);
        self.chosen.pop();
        column.hub.inspect(|&hub| self.loops_left[hub] += 1);
    }
}

/// The open row that the fewest allowed columns cover.
#[multiversion::multiversion(targets("x86_64+avx512f+avx512vl+avx512vpopcntdq+popcnt", "x86_64+avx2+popcnt"))]
fn scarcest_row(covering: &[Vec<u64>], open: &[usize], allowed: &[u64]) -> Option<usize> {
    let mut scarcest = (u32::MAX, None);
    for &row in open {
        let count = covering[row].iter().zip(allowed).map(|(covers, allowed)| (covers & allowed).count_ones()).sum();
        if count < scarcest.0 {
            scarcest = (count, Some(row));
        }
        if count == 0 {
            break;
        }
    }
    scarcest.1
}
