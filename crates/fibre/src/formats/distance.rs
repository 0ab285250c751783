//! The cells of a matrix, in any format: scaled, and rounded to whole numbers.

use std::path::Path;

use super::rounding::{Rounding, Scaling, largest_scale};
use crate::error::Error;
use crate::problem::MAX_DISTANCE;
use crate::setting::Setting;
use crate::table::{decimal, last_mark, quoted};

/// The largest file that may hold a matrix: ten bytes for each distance of the largest instance.
pub(super) const MAX_MATRIX_BYTES: u64 = 1 << 30;
/// No decimal beyond this is looked for.
const FINEST_SCALE: f64 = 1e15;

/// A point or a comma, as one file uses it.
#[derive(Default)]
struct Mark {
    /// Whether some cell, such as `0.5`, shows that it marks decimals.
    is_decimal: bool,
    /// The first cell in which it could also set thousands apart, such as `1.200`, with its line.
    doubt: Option<(usize, String)>,
}

/// Scales and rounds distances, and notes what that does to them.
pub(super) struct Distances {
    pub scale: f64,
    /// Per site, the shortest distance above 0 in its row, as given; designs consist of such arcs.
    shortest: Vec<f64>,
    longest: f64,
    is_rounded: bool,
    /// The power of ten that makes every distance whole.
    exact_scale: f64,
}

impl Distances {
    pub fn new(sites: usize, scale: f64) -> Distances {
        Distances { scale, shortest: vec![f64::INFINITY; sites], longest: 0.0, is_rounded: false, exact_scale: 1.0 }
    }

    /// None if it is past the limit.
    #[inline]
    pub fn whole(&mut self, given: f64, row: usize) -> Option<u32> {
        let scaled = given * self.scale;
        let whole = Some((scaled + 0.5) as u32).filter(|&whole| whole <= MAX_DISTANCE)?;
        // The product of two decimals is off in its last bits.
        if (scaled - f64::from(whole)).abs() > scaled * 1e-12 {
            self.is_rounded = true;
            let is_whole = |number: f64| (number - number.round()).abs() <= number * 1e-12;
            while self.exact_scale < FINEST_SCALE && !is_whole(given * self.exact_scale) {
                self.exact_scale *= 10.0;
            }
        }
        if given < self.shortest[row] && given > 0.0 {
            self.shortest[row] = given;
        }
        self.longest = self.longest.max(given);
        Some(whole)
    }

    fn rounding(&self) -> Rounding {
        let short = self.shortest.iter().filter(|given| given.is_finite()).map(|given| given * self.scale);
        Rounding::of(short.map(|exact| (exact, (exact + 0.5) as u32)), self.scale, self.longest)
    }

    /// After the last distance: a warning about rounding, if one is due.
    pub fn warning(&self) -> Option<String> {
        let rounding = self.rounding();
        // Whoever gives decimals and no scale expects them to count.
        (self.is_rounded && (self.scale == 1.0 || rounding.is_noticeable())).then(|| rounding.warning())
    }
}

pub(super) struct Cells<'p> {
    path: &'p Path,
    point: Mark,
    comma: Mark,
    distances: Distances,
}

impl<'p> Cells<'p> {
    fn new(path: &'p Path, sites: usize, scale: f64) -> Cells<'p> {
        Cells { path, point: Mark::default(), comma: Mark::default(), distances: Distances::new(sites, scale) }
    }

    /// For a format in which a point always marks decimals.
    pub fn expect_decimal_points(&mut self) {
        self.point.is_decimal = true;
    }

    /// The diagonal is ignored, so it may hold any large number.
    #[inline]
    pub fn read(&mut self, line: usize, cell: &str, row: usize, column: usize) -> Result<u32, Error> {
        let given = match cell.parse::<u32>() {
            Ok(whole) => f64::from(whole),
            Err(_) => self.read_unusual(line, cell)?,
        };
        if row == column {
            return Ok(0);
        }
        self.distances.whole(given, row).ok_or_else(|| self.too_long(line, cell))
    }

    fn read_unusual(&mut self, line: usize, cell: &str) -> Result<f64, Error> {
        let fault = |cause: &str| Error::at_line(self.path, line, format!("the distance {} {cause}", quoted(cell)));
        let number = decimal(cell).ok_or_else(|| fault("is not a number"))?;
        if number < 0.0 {
            return Err(fault("is negative"));
        }
        if let Some((mark, could_be_thousands)) = last_mark(cell) {
            let mark = if mark == '.' { &mut self.point } else { &mut self.comma };
            mark.is_decimal |= !could_be_thousands;
            if !mark.is_decimal && mark.doubt.is_none() {
                mark.doubt = Some((line, quoted(cell)));
            }
        }
        Ok(number)
    }

    #[cold]
    fn too_long(&self, line: usize, cell: &str) -> Error {
        let scale = self.distances.scale;
        let scaled = if scale == 1.0 { String::new() } else { format!(" times {scale}") };
        let cause = format!(
            "the distance {}{scaled} is above the limit of {MAX_DISTANCE}, beyond which sums could overflow; \
             use a larger unit, or a smaller {}",
            quoted(cell),
            Setting::Scale
        );
        Error::at_line(self.path, line, cause)
    }

    fn finish(self) -> Result<Distances, Error> {
        let doubts = [self.point, self.comma].into_iter().filter(|mark| !mark.is_decimal).filter_map(|mark| mark.doubt);
        if let Some((line, cell)) = doubts.min() {
            let cause = format!(
                "the distance {cell} could hold decimals or thousands; write it without grouping, or with a fourth decimal"
            );
            return Err(Error::at_line(self.path, line, cause));
        }
        Ok(self.distances)
    }
}

/// The matrix that `read` gives, with its scale. If its decimals need one, it is read again.
pub(super) fn read_scaled(
    path: &Path,
    sites: usize,
    scaling: Scaling,
    warnings: &mut Vec<String>,
    read: impl Fn(&mut Cells<'_>) -> Result<Vec<u32>, Error>,
) -> Result<(Vec<u32>, f64), Error> {
    let at_scale = |scale: f64| {
        let mut cells = Cells::new(path, sites, scale);
        read(&mut cells).and_then(|matrix| Ok((matrix, cells.finish()?)))
    };
    let (matrix, first) = at_scale(scaling.given().unwrap_or(1.0))?;
    if scaling != Scaling::Needed || !first.is_rounded {
        warnings.extend(first.warning());
        return Ok((matrix, first.scale));
    }
    drop(matrix);
    let (matrix, second) = at_scale(first.exact_scale.min(largest_scale(first.longest)))?;
    if second.is_rounded && second.rounding().is_noticeable() {
        let (longest, setting) = (first.longest, Setting::Scale);
        return Err(Error::in_file(
            path,
            format!(
                "the distance {longest} leaves no room for the decimals of the short ones; lower it, or accept rounding with {setting:#}"
            ),
        ));
    }
    Ok((matrix, second.scale))
}
