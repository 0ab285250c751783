//! The exact solver. This is the only code that touches Clp.

use std::ffi::c_int;

use super::ffi;
use super::program::{Line, Lp};

/// Pivots between two looks at the clock. Each look costs a factorisation.
const PIVOT_BATCH: usize = 500;
/// A solve that takes this many pivots per row is cycling.
const MAX_PIVOTS_PER_ROW: usize = 200;
/// Setting up a solve costs about as much as this many pivots.
const SETUP_PIVOTS: usize = 20;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Status {
    Optimal,
    Infeasible,
    /// Out of iterations, or in numerical trouble. The values are whatever the solver last held.
    Unfinished,
}

/// The dual method suits new rows and changed bounds; the primal one suits new columns.
#[derive(Clone, Copy, PartialEq)]
pub enum Method {
    Dual,
    Primal,
}

/// Clp's status byte for each column, and then for each row.
pub struct Basis {
    statuses: Box<[u8]>,
    columns: usize,
}

pub struct Simplex {
    model: ffi::Model,
    work: usize,
}

// SAFETY: a model owns all its data and is tied to no thread; `&mut self` guards every change.
unsafe impl Send for Simplex {}

/// Lines in Clp's packed form.
#[derive(Default)]
struct Packed {
    lower: Vec<f64>,
    upper: Vec<f64>,
    starts: Vec<c_int>,
    indices: Vec<c_int>,
    values: Vec<f64>,
}

impl Packed {
    fn new(lines: &[Line], crossing: usize) -> Packed {
        let mut packed = Packed { starts: vec![0], ..Packed::default() };
        for line in lines {
            packed.lower.push(line.lower);
            packed.upper.push(line.upper);
            packed.indices.extend(indices(line.entries.iter().map(|&(index, _)| index), crossing));
            packed.values.extend(line.entries.iter().map(|&(_, value)| value));
            packed.starts.push(packed.indices.len() as c_int);
        }
        packed
    }
}

/// Clp does not check indices, so we do.
fn indices(indices: impl Iterator<Item = usize>, count: usize) -> impl Iterator<Item = c_int> {
    indices.inspect(move |&index| assert!(index < count, "LP index out of range")).map(|index| index as c_int)
}

// SAFETY, for every block below: the model is live until `drop`, each array passed has the length that Clp reads, and
// each index is in range. Slices that are returned borrow `self`, so no change can move them.
impl Simplex {
    pub fn rows(&self) -> usize {
        unsafe { ffi::Clp_numberRows(self.model) as usize }
    }

    pub fn columns(&self) -> usize {
        unsafe { ffi::Clp_numberColumns(self.model) as usize }
    }

    /// Runs the simplex method from the last basis.
    pub fn solve(&mut self, method: Method, max_pivots: usize) -> Status {
        unsafe {
            ffi::Clp_setMaximumIterations(self.model, max_pivots.try_into().unwrap_or(c_int::MAX));
            match method {
                Method::Dual => ffi::Clp_dual(self.model, 0),
                Method::Primal => ffi::Clp_primal(self.model, 0),
            };
            self.work += (self.pivots() + SETUP_PIVOTS) * (self.rows() + self.columns());
            match ffi::Clp_status(self.model) {
                0 => Status::Optimal,
                1 => Status::Infeasible,
                _ => Status::Unfinished,
            }
        }
    }

    /// Pivots on in batches of `batch`, for as long as that gets anywhere. Also returns the pivots taken.
    pub fn solve_in_batches(
        &mut self,
        method: Method,
        batch: usize,
        interrupted: &dyn Fn() -> bool,
    ) -> (Status, usize) {
        let (mut pivots, most) = (0, MAX_PIVOTS_PER_ROW * self.rows() + 2 * PIVOT_BATCH);
        loop {
            let status = self.solve(method, batch);
            pivots += self.pivots();
            if status != Status::Unfinished || self.pivots() == 0 || pivots > most || interrupted() {
                return (status, pivots);
            }
        }
    }

    /// Solves a feasible program to the optimum, and says whether it got there.
    pub fn finish(&mut self, method: Method, interrupted: &dyn Fn() -> bool) -> bool {
        // Any other end is numerical trouble, which the other method may not have.
        let other = if method == Method::Dual { Method::Primal } else { Method::Dual };
        for method in [method, other, method] {
            if self.solve_in_batches(method, PIVOT_BATCH, interrupted).0 == Status::Optimal {
                return true;
            } else if interrupted() {
                break;
            }
        }
        false
    }

    /// The pivots since the last call, each times the rows and columns that it worked on.
    pub fn take_work(&mut self) -> usize {
        std::mem::take(&mut self.work)
    }

    /// How many pivots the last solve took.
    pub fn pivots(&self) -> usize {
        unsafe { ffi::Clp_numberIterations(self.model) as usize }
    }

    fn array(&self, getter: unsafe extern "C" fn(ffi::Model) -> *const f64, length: usize) -> &[f64] {
        unsafe {
            let start = getter(self.model);
            if start.is_null() { &[] } else { std::slice::from_raw_parts(start, length) }
        }
    }
}

impl Lp for Simplex {
    type Start = Basis;

    fn new() -> Simplex {
        unsafe {
            let model = ffi::Clp_newModel();
            ffi::Clp_setLogLevel(model, 0);
            // Our coefficients are small integers already, and scaling is repeated at every solve.
            ffi::Clp_scaling(model, 0);
            // 50 perturbs from the start; our programs are highly degenerate.
            ffi::Clp_setPerturbation(model, 50);
            Simplex { model, work: 0 }
        }
    }

    /// The present basis; empty before the first solve.
    fn start(&self) -> Basis {
        let (start, columns) = (unsafe { ffi::Clp_statusArray(self.model) }, self.columns());
        let statuses =
            if start.is_null() { &[] } else { unsafe { std::slice::from_raw_parts(start, columns + self.rows()) } };
        Basis { statuses: statuses.into(), columns }
    }

    fn resume(&mut self, basis: &Basis) {
        assert_eq!((basis.columns, basis.statuses.len()), (self.columns(), self.columns() + self.rows()));
        unsafe { ffi::Clp_copyinStatus(self.model, basis.statuses.as_ptr()) }
    }

    fn add_rows(&mut self, rows: &[Line]) {
        let Packed { lower, upper, starts, indices, values } = Packed::new(rows, self.columns());
        let count = rows.len() as c_int;
        unsafe {
            ffi::Clp_addRows(
                self.model,
                count,
                lower.as_ptr(),
                upper.as_ptr(),
                starts.as_ptr(),
                indices.as_ptr(),
                values.as_ptr(),
            )
        }
    }

    fn add_columns(&mut self, columns: &[Line], costs: &[f64]) {
        assert_eq!(columns.len(), costs.len());
        let Packed { lower, upper, starts, indices, values } = Packed::new(columns, self.rows());
        let (count, costs) = (columns.len() as c_int, costs.as_ptr());
        unsafe {
            ffi::Clp_addColumns(
                self.model,
                count,
                lower.as_ptr(),
                upper.as_ptr(),
                costs,
                starts.as_ptr(),
                indices.as_ptr(),
                values.as_ptr(),
            );
        }
    }

    fn delete_rows(&mut self, rows: &[usize]) {
        let rows: Vec<c_int> = indices(rows.iter().copied(), self.rows()).collect();
        unsafe { ffi::Clp_deleteRows(self.model, rows.len() as c_int, rows.as_ptr()) }
    }

    fn delete_columns(&mut self, columns: &[usize]) {
        let columns: Vec<c_int> = indices(columns.iter().copied(), self.columns()).collect();
        unsafe { ffi::Clp_deleteColumns(self.model, columns.len() as c_int, columns.as_ptr()) }
    }

    fn objective(&self) -> f64 {
        unsafe { ffi::Clp_objectiveValue(self.model) }
    }

    fn values(&self) -> &[f64] {
        self.array(ffi::Clp_getColSolution, self.columns())
    }

    fn reduced_costs(&self) -> &[f64] {
        self.array(ffi::Clp_getReducedCost, self.columns())
    }

    fn duals(&self) -> &[f64] {
        self.array(ffi::Clp_getRowPrice, self.rows())
    }

    fn idle_rows(&self) -> Vec<bool> {
        // `ClpSimplex::Status` is in the low three bits, and 1 is `basic`.
        self.start().statuses[self.columns()..].iter().map(|status| status & 7 == 1).collect()
    }
}

impl Drop for Simplex {
    fn drop(&mut self) {
        unsafe { ffi::Clp_deleteModel(self.model) }
    }
}
