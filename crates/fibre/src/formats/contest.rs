//! The KIRO 2018 folder: `nodes.csv` and `distances.csv`.

use std::path::{Path, PathBuf};

use super::distance::{Cells, MAX_MATRIX_BYTES, read_scaled};
use super::reading::Input;
use super::rounding::Scaling;
use crate::error::Error;
use crate::export::{DISTANCES, NODES};
use crate::problem::{MAX_SITES, Positions, Problem, SiteKind};
use crate::source::Source;
use crate::table::{Decoding, Row, Table, decimal, quoted};

const MAX_NODES_BYTES: u64 = 16 << 20;

pub(super) fn read(folder: &Path, name: String, decoding: Decoding, scaling: Scaling) -> Result<Input, Error> {
    let (nodes, matrix) = (Source::from(file_in(folder, NODES)), Source::from(file_in(folder, DISTANCES)));
    let mut warnings = Vec::new();
    let mut table = Table::read(&nodes, 3, MAX_NODES_BYTES, decoding)?;
    let (kinds, points) = read_nodes(&nodes, &mut table)?;
    let table = Table::read(&matrix, kinds.len().min(3), MAX_MATRIX_BYTES, decoding)?;
    let read = |cells: &mut Cells<'_>| read_matrix(&matrix, &table, kinds.len(), cells);
    let (distances, scale) = read_scaled(&matrix, kinds.len(), scaling, &mut warnings, read)?;
    drop(table);
    let on_globe = points.iter().all(|[x, y]| x.abs() <= 180.0 && y.abs() <= 90.0);
    let positions = if on_globe { Positions::Globe(points) } else { Positions::Plane(points) };
    let mut problem = Problem::of_matrix(name, kinds, distances, positions)?;
    problem.scale = scale;
    Ok(Input::new(problem, warnings))
}

/// The file of this name, in whatever letter case it was saved.
fn file_in(folder: &Path, name: &str) -> PathBuf {
    let exact = folder.join(name);
    let mut entries = folder.read_dir().into_iter().flatten().flatten();
    let other = entries.find(|entry| entry.file_name().eq_ignore_ascii_case(name));
    other.filter(|_| !exact.exists()).map_or(exact, |entry| entry.path())
}

fn site_kind(cell: &str) -> Option<SiteKind> {
    match cell.to_lowercase().as_str() {
        "distribution" | "hub" => Some(SiteKind::Hub),
        "terminal" | "tower" => Some(SiteKind::Tower),
        _ => None,
    }
}

fn read_nodes(path: &Path, table: &mut Table<'_>) -> Result<(Vec<SiteKind>, Vec<[f64; 2]>), Error> {
    let header = table.header([&["x", "lon", "lng", "longitude"], &["y", "lat", "latitude"], &["type", "kind"]])?;
    let [x, y, kind] = header.as_ref().map_or([0, 1, 2], |header| header.columns);
    let is_title = |row: &Row<'_>| match &header {
        Some(header) => row.line <= header.line,
        None => site_kind(row.cell(kind)).is_none() && [x, y].iter().any(|&column| decimal(row.cell(column)).is_none()),
    };
    let (mut kinds, mut points) = (Vec::new(), Vec::new());
    table.rows(|row| {
        if kinds.is_empty() && is_title(&row) {
            return Ok(true);
        }
        if kinds.len() == MAX_SITES {
            return Err(row.error(format!("there are more sites than the limit of {MAX_SITES}")));
        }
        let coordinate = |column: usize| {
            let cell = row.cell(column);
            decimal(cell)
                .ok_or_else(|| row.error(format!("the coordinate {} is not a number; a row is X;Y;Type", quoted(cell))))
        };
        points.push([coordinate(x)?, coordinate(y)?]);
        kinds.push(site_kind(row.cell(kind)).ok_or_else(|| {
            row.error(format!(
                "unknown site type {}; write 'distribution' (a hub) or 'terminal' (a tower)",
                quoted(row.cell(kind))
            ))
        })?);
        Ok(true)
    })?;
    if kinds.is_empty() {
        return Err(Error::in_file(path, "no sites found; write one row of X;Y;Type per site"));
    }
    if !kinds.contains(&SiteKind::Hub) {
        return Err(Error::in_file(path, "there is no hub; give at least one site the type 'distribution'"));
    }
    Ok((kinds, points))
}

/// Reads the numbers row by row, however they are spread over lines. A square may have labels along its edges.
fn read_matrix(path: &Path, table: &Table<'_>, sites: usize, numbers: &mut Cells<'_>) -> Result<Vec<u32>, Error> {
    let needed = sites * sites;
    let wrong_count =
        |found: &str| format!("{found} distances, but the {sites} sites of {NODES} need {sites} x {sites} = {needed}");
    let (mut distances, mut from, mut to) = (Vec::new(), 0, 0);
    let (mut labelled, mut last_title, mut last_line) = (false, None, 1);
    table.rows(|row| {
        let mut cells = row.cells();
        last_line = row.line;
        if labelled && cells.len() == sites + 1 {
            cells = &cells[1..];
        } else if distances.is_empty() && decimal(cells[0]).is_none() {
            labelled = cells.len() == sites + 1;
            last_title = Some((row.line, quoted(cells[0])));
            return Ok(true);
        }
        for cell in cells {
            if distances.len() == needed && decimal(cell).is_none() {
                return Err(row.error(format!("{} follows the last distance; remove it", quoted(cell))));
            } else if distances.len() == needed {
                return Err(row.error(wrong_count(&format!("there are more than {needed}"))));
            }
            distances.push(numbers.read(row.line, cell, from, to)?);
            (from, to) = if to + 1 == sites { (from + 1, 0) } else { (from, to + 1) };
        }
        Ok(true)
    })?;
    if distances.len() == needed {
        return Ok(distances);
    }
    let cause = wrong_count(&format!("the file ends after {}", distances.len()));
    Err(match last_title {
        Some((line, cell)) => {
            Error::at_line(path, line, format!("{cell} is not a number and was taken for a title; {cause}"))
        }
        None => Error::at_line(path, last_line, cause),
    })
}
