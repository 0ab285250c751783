//! What every method offers, and the rows and columns that it takes.

/// Clp's infinity.
pub const UNBOUNDED: f64 = f64::MAX;

/// A row or a column: its bounds, and its coefficients by the index of the crossing column or row.
pub struct Line {
    pub lower: f64,
    pub upper: f64,
    pub entries: Vec<(usize, f64)>,
}

/// What every method offers. After a deletion, later lines move up to close the gaps.
pub trait Lp {
    /// What a solve starts from.
    type Start;

    fn new() -> Self;
    fn start(&self) -> Self::Start;
    /// Returns to a start that was taken with the same rows and columns.
    fn resume(&mut self, start: &Self::Start);

    fn add_rows(&mut self, rows: &[Line]);
    fn add_columns(&mut self, columns: &[Line], costs: &[f64]);
    fn delete_rows(&mut self, rows: &[usize]);
    fn delete_columns(&mut self, columns: &[usize]);

    // These describe the end of the last solve.
    fn objective(&self) -> f64;
    fn values(&self) -> &[f64];
    fn reduced_costs(&self) -> &[f64];
    fn duals(&self) -> &[f64];
    /// Whether each row can be deleted without disturbing the solution.
    fn idle_rows(&self) -> Vec<bool>;
}
