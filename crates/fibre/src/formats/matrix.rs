//! Instances from numbers in memory, scaled and rounded as those of a file are.

use super::distance::Distances;
use super::rounding::{ensure_scale, plane_warning};
use crate::error::Error;
use crate::model::{Instance, MAX_DISTANCE, MAX_SITES, Metric, Plane, Positions, SiteKind};
use crate::setting::Setting;

/// Builds an instance from a square matrix of real distances, a row at a time.
///
/// ```
/// use ringwright::fibre::{MatrixBuilder, Positions, Site, SiteKind};
///
/// let mut matrix = MatrixBuilder::new(vec![SiteKind::Hub, SiteKind::Tower], 10.0)?;
/// matrix.add_row([0.0, 1.26])?;
/// matrix.add_row([2.5, 0.0])?;
/// assert_eq!(matrix.build("pair", Positions::Unknown)?.distance(Site(0), Site(1)), 13);
/// # Ok::<(), ringwright::Error>(())
/// ```
pub struct MatrixBuilder {
    kinds: Vec<SiteKind>,
    rounded: Distances,
    cells: Vec<u32>,
    rows: usize,
}

impl MatrixBuilder {
    /// An empty matrix for these sites. Each distance is multiplied by `scale`, and rounded to a whole number.
    ///
    /// # Errors
    /// If there are more than [`MAX_SITES`] sites, or the scale is not above 0.
    pub fn new(kinds: Vec<SiteKind>, scale: f64) -> Result<MatrixBuilder, Error> {
        let sites = kinds.len();
        ensure_scale(scale)?;
        if sites > MAX_SITES {
            return Err(Error::Usage(format!("{sites} sites are more than the limit of {MAX_SITES}")));
        }
        let cells = Vec::with_capacity(sites * sites);
        Ok(MatrixBuilder { kinds, rounded: Distances::new(sites, scale), cells, rows: 0 })
    }

    /// Adds the distances from the next site. Its distance to itself is ignored.
    ///
    /// # Errors
    /// If the row does not fit, or a distance is negative, no number, or above [`MAX_DISTANCE`] once scaled.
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

    /// The instance, with a warning if rounding matters.
    ///
    /// # Errors
    /// As for [`Instance::new`].
    pub fn build(self, name: impl Into<String>, positions: Positions) -> Result<Instance, Error> {
        let mut instance = Instance::new(name, self.kinds, self.cells, positions)?;
        instance.scale = self.rounded.scale;
        instance.warnings.extend(self.rounded.warning());
        Ok(instance)
    }
}

impl Instance {
    /// [`Instance::from_points`] with each distance multiplied by `scale`, and a warning if rounding matters.
    ///
    /// # Errors
    /// If the scale is not above 0, and as for [`Instance::from_points`].
    pub fn from_scaled_points(
        name: impl Into<String>,
        kinds: Vec<SiteKind>,
        points: Vec<[f64; 2]>,
        metric: Metric,
        scale: f64,
    ) -> Result<Instance, Error> {
        ensure_scale(scale)?;
        let mut instance = Instance::on_plane(name.into(), kinds, Plane::new(points, metric, scale))?;
        instance.warnings.extend(instance.plane().and_then(plane_warning));
        Ok(instance)
    }
}
