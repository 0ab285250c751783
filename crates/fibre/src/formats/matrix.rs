//! Instances from numbers in memory, scaled and rounded as those of a file are.

use super::distance::Distances;
use super::reading::Input;
use super::rounding::{ensure_scale, plane_warning};
use crate::error::Error;
use crate::problem::{MAX_DISTANCE, MAX_SITES, Metric, Plane, Positions, Problem, SiteKind};
use crate::setting::Setting;

/// Builds a problem from a square matrix of real distances, a row at a time.
pub(crate) struct Rows {
    kinds: Vec<SiteKind>,
    rounded: Distances,
    cells: Vec<u32>,
    rows: usize,
}

impl Rows {
    /// An empty matrix for these sites. Each distance is multiplied by `scale`, and rounded to a whole number.
    pub fn new(kinds: Vec<SiteKind>, scale: f64) -> Result<Rows, Error> {
        let sites = kinds.len();
        ensure_scale(scale)?;
        if sites > MAX_SITES {
            return Err(Error::Usage(format!("{sites} sites are more than the limit of {MAX_SITES}")));
        }
        let cells = Vec::with_capacity(sites * sites);
        Ok(Rows { kinds, rounded: Distances::new(sites, scale), cells, rows: 0 })
    }

    /// Adds the distances from the next site. Its distance to itself is ignored.
    pub fn add_row(&mut self, distances: impl IntoIterator<Item = f64>) -> Result<(), Error> {
        let (row, sites) = (self.rows, self.kinds.len());
        let distances = Vec::from_iter(distances.into_iter().take(sites + 1));
        if row == sites || distances.len() != sites {
            return Err(Error::Usage(format!("row {row} does not fit a matrix of {sites} by {sites}")));
        }
        self.cells.truncate(row * sites);
        for (column, given) in distances.into_iter().enumerate() {
            let fault = |cause: &str| Error::Usage(format!("the distance from {row} to {column} is {given}, {cause}"));
            let too_long = || {
                fault(&format!("above the limit of {MAX_DISTANCE}; use a larger unit, or a smaller {}", Setting::Scale))
            };
            self.cells.push(match given {
                _ if row == column => 0,
                0.0..f64::INFINITY => self.rounded.whole(given, row).ok_or_else(too_long)?,
                _ => return Err(fault("but must be a finite number from 0 up; give a missing cable a long one")),
            });
        }
        self.rows += 1;
        Ok(())
    }

    pub fn finish(self, name: String, positions: Positions) -> Result<Input, Error> {
        let mut problem = Problem::of_matrix(name, self.kinds, self.cells, positions)?;
        problem.scale = self.rounded.scale;
        Ok(Input::new(problem, self.rounded.warning()))
    }
}

/// Sites on a plane, with each distance multiplied by `scale`.
pub(crate) fn read_points(
    name: String,
    kinds: Vec<SiteKind>,
    points: Vec<[f64; 2]>,
    metric: Metric,
    scale: f64,
) -> Result<Input, Error> {
    ensure_scale(scale)?;
    let problem = Problem::on_plane(name, kinds, Plane::new(points, metric, scale))?;
    let warning = problem.plane().and_then(plane_warning);
    Ok(Input::new(problem, warning))
}
