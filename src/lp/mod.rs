//! Linear programs that grow and shrink between warm-started solves. This is the only code that touches Clp.

mod ffi;

use std::ffi::c_int;

/// Clp's infinity.
pub(crate) const UNBOUNDED: f64 = f64::MAX;

/// A row or a column: its bounds, and its coefficients by the index of the crossing column or row.
pub(crate) struct Line {
    pub lower: f64,
    pub upper: f64,
    pub entries: Vec<(usize, f64)>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Status {
    Optimal,
    Infeasible,
    /// Out of iterations, or in numerical trouble. The values are whatever the solver last held.
    Unfinished,
}

/// A minimisation problem.
pub(crate) struct Lp(ffi::Model);

// SAFETY: a model owns all its data and is tied to no thread; `&mut self` guards every change.
unsafe impl Send for Lp {}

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
impl Lp {
    pub fn new() -> Lp {
        unsafe {
            let model = ffi::Clp_newModel();
            ffi::Clp_setLogLevel(model, 0);
            // Our coefficients are small integers already, and scaling is repeated at every solve.
            ffi::Clp_scaling(model, 0);
            // 50 perturbs from the start; our programs are highly degenerate.
            ffi::Clp_setPerturbation(model, 50);
            Lp(model)
        }
    }

    pub fn rows(&self) -> usize {
        unsafe { ffi::Clp_numberRows(self.0) as usize }
    }

    pub fn columns(&self) -> usize {
        unsafe { ffi::Clp_numberColumns(self.0) as usize }
    }

    pub fn add_rows(&mut self, rows: &[Line]) {
        let Packed { lower, upper, starts, indices, values } = Packed::new(rows, self.columns());
        let count = rows.len() as c_int;
        unsafe {
            ffi::Clp_addRows(
                self.0,
                count,
                lower.as_ptr(),
                upper.as_ptr(),
                starts.as_ptr(),
                indices.as_ptr(),
                values.as_ptr(),
            )
        }
    }

    pub fn add_columns(&mut self, columns: &[Line], costs: &[f64]) {
        assert_eq!(columns.len(), costs.len());
        let Packed { lower, upper, starts, indices, values } = Packed::new(columns, self.rows());
        let (count, costs) = (columns.len() as c_int, costs.as_ptr());
        unsafe {
            ffi::Clp_addColumns(
                self.0,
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

    /// Later columns move up to close the gaps.
    pub fn delete_columns(&mut self, columns: &[usize]) {
        let columns: Vec<c_int> = indices(columns.iter().copied(), self.columns()).collect();
        unsafe { ffi::Clp_deleteColumns(self.0, columns.len() as c_int, columns.as_ptr()) }
    }

    pub fn set_column_bounds(&mut self, lower: &[f64], upper: &[f64]) {
        assert!(lower.len() == self.columns() && upper.len() == self.columns());
        unsafe {
            ffi::Clp_chgColumnLower(self.0, lower.as_ptr());
            ffi::Clp_chgColumnUpper(self.0, upper.as_ptr());
        }
    }

    /// The dual simplex method from the last basis: the one to use after adding rows or changing bounds.
    pub fn dual(&mut self, max_pivots: usize) -> Status {
        self.run(ffi::Clp_dual, max_pivots)
    }

    fn run(&mut self, method: unsafe extern "C" fn(ffi::Model, c_int) -> c_int, max_pivots: usize) -> Status {
        unsafe {
            ffi::Clp_setMaximumIterations(self.0, max_pivots.try_into().unwrap_or(c_int::MAX));
            method(self.0, 0);
            match ffi::Clp_status(self.0) {
                0 => Status::Optimal,
                1 => Status::Infeasible,
                _ => Status::Unfinished,
            }
        }
    }

    /// How many pivots the last solve took.
    pub fn pivots(&self) -> usize {
        unsafe { ffi::Clp_numberIterations(self.0) as usize }
    }

    pub fn objective(&self) -> f64 {
        unsafe { ffi::Clp_objectiveValue(self.0) }
    }

    /// The value of each column.
    pub fn values(&self) -> &[f64] {
        self.array(ffi::Clp_getColSolution, self.columns())
    }

    pub fn reduced_costs(&self) -> &[f64] {
        self.array(ffi::Clp_getReducedCost, self.columns())
    }

    fn array(&self, getter: unsafe extern "C" fn(ffi::Model) -> *const f64, length: usize) -> &[f64] {
        unsafe {
            let start = getter(self.0);
            if start.is_null() { &[] } else { std::slice::from_raw_parts(start, length) }
        }
    }
}

impl Drop for Lp {
    fn drop(&mut self) {
        unsafe { ffi::Clp_deleteModel(self.0) }
    }
}
