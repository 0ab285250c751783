//! A file's distances: an explicit matrix, or coordinates and a metric.

use super::file::File;
use crate::error::Error;
use crate::formats::distance::{Cells, read_scaled};
use crate::formats::rounding::{Scaling, exact_scale, largest_scale, needs_scale, plane_warning};
use crate::problem::{MAX_DISTANCE, Metric, Plane, Positions, Problem, SiteKind};
use crate::setting::Setting;
use crate::table::{decimal, quoted};

impl File<'_> {
    /// The sites with their distances. A given scale replaces the file's own.
    pub(in crate::formats) fn problem(
        &mut self,
        name: String,
        kinds: Vec<SiteKind>,
        scaling: Scaling,
    ) -> Result<Problem, Error> {
        let (path, sites, scale) = (self.path, kinds.len(), scaling.given().or(self.scale()?));
        let scaling = scale.map_or(scaling, Scaling::Given);
        let (line, kind) =
            self.word("EDGE_WEIGHT_TYPE").ok_or_else(|| Error::in_file(path, "there is no EDGE_WEIGHT_TYPE line"))?;
        let fault = |cause: String| Error::at_line(path, line, cause);
        if kind == "EXPLICIT" {
            let points = self.points("DISPLAY_DATA_SECTION", sites)?.or(self.points("NODE_COORD_SECTION", sites)?);
            let mut warnings = Vec::new();
            let (matrix, scale) = read_scaled(path, sites, scaling, &mut warnings, |cells| self.matrix(sites, cells))?;
            self.warnings.extend(warnings);
            let mut problem =
                Problem::of_matrix(name, kinds, matrix, points.map_or(Positions::Unknown, Positions::Plane))?;
            problem.scale = scale;
            return Ok(problem);
        }
        let (_, metric) = Metric::NAMES.into_iter().find(|(name, _)| *name == kind).ok_or_else(|| {
            let known = Metric::NAMES.map(|(name, _)| name).join(", ");
            fault(format!("EDGE_WEIGHT_TYPE {} is not supported; use EXPLICIT, {known}", quoted(&kind)))
        })?;
        let points = self.points("NODE_COORD_SECTION", sites)?;
        let mut plane =
            Plane::new(points.ok_or_else(|| fault(format!("{kind} needs a NODE_COORD_SECTION")))?, metric, 1.0);
        let extent = plane.extent();
        if !extent.is_finite() {
            return Err(fault("the coordinates are too large to measure between; scale them down".into()));
        }
        let is_exact = kind == "EXACT_2D" || (scaling == Scaling::Needed && needs_scale(&plane));
        plane.scale = scale.unwrap_or_else(|| if is_exact { exact_scale(extent) } else { 1.0 });
        if !plane.is_within_limit() {
            return Err(fault(format!(
                "the nodes span more than {MAX_DISTANCE}, so sums could overflow; set {} to {} or less",
                Setting::Scale,
                largest_scale(extent)
            )));
        }
        if let Some(line) = self.line_of("EDGE_WEIGHT_SECTION") {
            self.warn(
                line,
                &format!("EDGE_WEIGHT_SECTION is not used, since EDGE_WEIGHT_TYPE is {kind} and not EXPLICIT"),
            );
        }
        self.warnings.extend(plane_warning(&plane));
        Problem::on_plane(name, kinds, plane)
    }

    /// LKH-3's factor on all distances.
    fn scale(&self) -> Result<Option<f64>, Error> {
        let scale = |(line, word): (usize, String)| {
            let scale = decimal(&word).filter(|&scale| scale > 0.0 && !word.contains(','));
            scale.ok_or_else(|| Error::at_line(self.path, line, "SCALE must be a plain number above 0, such as 1000"))
        };
        self.word("SCALE").map(scale).transpose()
    }

    fn points(&self, section: &str, sites: usize) -> Result<Option<Vec<[f64; 2]>>, Error> {
        Ok(self.per_node(section, sites)?.map(|rows| rows.into_iter().map(|(_, point)| point).collect()))
    }

    fn matrix(&self, sites: usize, cells: &mut Cells<'_>) -> Result<Vec<u32>, Error> {
        cells.expect_decimal_points();
        let (line, format) = self.word("EDGE_WEIGHT_FORMAT").unwrap_or((0, "FULL_MATRIX".into()));
        let listed = layout(&format).ok_or_else(|| {
            Error::at_line(self.path, line, format!("EDGE_WEIGHT_FORMAT {} is not a matrix format", quoted(&format)))
        })?;
        let Some(&(start, _)) = self.parts.get("EDGE_WEIGHT_SECTION") else {
            return Err(Error::in_file(self.path, "EXPLICIT distances need an EDGE_WEIGHT_SECTION"));
        };
        let mut places = (0..sites)
            .flat_map(|row| (0..sites).map(move |column| (row, column)))
            .filter(|&(row, column)| listed(row, column));
        let (mut distances, mut found) = (vec![0; sites * sites], 0);
        for (line, content) in self.lines("EDGE_WEIGHT_SECTION") {
            let fault = |cause: String| Error::at_line(self.path, line, cause);
            for cell in content.split_whitespace() {
                let (row, column) = places
                    .next()
                    .ok_or_else(|| fault(format!("more than the {found} distances of a {format} on {sites} nodes")))?;
                let distance = cells.read(line, cell, row, column)?;
                distances[row * sites + column] = distance;
                if !listed(column, row) {
                    distances[column * sites + row] = distance;
                }
                found += 1;
            }
        }
        match found + places.count() {
            needed if needed == found => Ok(distances),
            needed => Err(Error::at_line(
                self.path,
                start,
                format!("{found} distances, but a {format} on {sites} nodes has {needed}"),
            )),
        }
    }
}

/// Whether an `EDGE_WEIGHT_FORMAT` lists the cell at a row and column. Reading one triangle by columns is the same
/// as reading the other by rows.
fn layout(name: &str) -> Option<fn(usize, usize) -> bool> {
    Some(match name {
        "FULL_MATRIX" => |_, _| true,
        "UPPER_ROW" | "LOWER_COL" => |row, column| column > row,
        "LOWER_ROW" | "UPPER_COL" => |row, column| column < row,
        "UPPER_DIAG_ROW" | "LOWER_DIAG_COL" => |row, column| column >= row,
        "LOWER_DIAG_ROW" | "UPPER_DIAG_COL" => |row, column| column <= row,
        _ => return None,
    })
}
