//! Traffic as a square of numbers, with or without the nodes' names, or as one such matrix on each line.

use std::collections::BTreeSet;

use super::columns::unit_in;
use super::limits::{MAX_DEMANDS, MAX_SERIES_BYTES};
use super::tables::{Entry, Listing};
use crate::error::Error;
use crate::model::{Settings, Topology};
use crate::source::Source;
use crate::table::{Decimals, Row, Table, decimal, identifier};

/// So many rows are looked at for the first that is not a title.
const FIRST_ROWS: usize = 10;

enum Shape {
    /// The targets head the columns, and each row starts with its source.
    Named(Vec<String>),
    /// Rows and columns are in the order of the nodes.
    Square,
    /// Each line has the rows of a matrix end to end, perhaps after its time.
    Lines { has_time: bool },
}

/// Nothing if the file is not such a grid.
pub(super) fn read(
    path: &Source,
    topology: &Topology,
    is_node: &dyn Fn(&str) -> bool,
    settings: &Settings,
) -> Result<Option<Listing>, Error> {
    let table = Table::read(path, 3, MAX_SERIES_BYTES, settings.decoding())?;
    let mut first = Vec::<(usize, Vec<String>)>::new();
    table.rows(|row| {
        first.push((row.line, row.cells().iter().map(|&cell| identifier(cell).into()).collect()));
        Ok(first.len() < FIRST_ROWS)
    })?;
    let count = topology.node_count();
    let Some((start, shape)) = shape(&first, count, is_node) else { return Ok(None) };
    let (first_line, corner) = (first[start].0, &first[start].1[0]);
    let (skipped, width) = match &shape {
        Shape::Named(targets) => (1, targets.len()),
        Shape::Square => (0, count),
        Shape::Lines { has_time } => (usize::from(*has_time), count * count),
    };
    let is_named = matches!(shape, Shape::Named(_));
    let numbers = Decimals::of(&table, &Vec::from_iter(skipped..skipped + width))?;
    let ids: Vec<String> = (0..count).map(|node| topology.id(node)).collect();
    let (mut entries, mut rows) = (Vec::new(), 0);
    let mut read_row = |row: &Row<'_>| {
        let cells = row.cells().len().saturating_sub(skipped);
        // A spreadsheet leaves out the empty cells at the end of a row.
        if cells > width || cells < width && !is_named {
            return Err(format!("the row has {cells} numbers, and should have {width}"));
        } else if entries.len() > MAX_DEMANDS {
            return Err(format!("there are more demands than the limit of {MAX_DEMANDS}"));
        }
        let time = match shape {
            Shape::Lines { has_time: true } => row.cell(0).into(),
            Shape::Lines { has_time: false } => format!("line {}", row.line),
            Shape::Square if rows >= count => format!("part {}", rows / count + 1),
            _ => String::new(),
        };
        for (column, cell) in row.cells()[skipped..].iter().enumerate() {
            let ends = match &shape {
                Shape::Named(targets) => [identifier(row.cell(0)), &targets[column]],
                Shape::Square => [&*ids[rows % count], &ids[column]],
                Shape::Lines { .. } => [&*ids[column / count], &ids[column % count]],
            };
            if ends[0] != ends[1] && !["", "-"].contains(cell) {
                entries.push(Entry { time: time.clone(), ..Entry::new(row.line, ends, numbers.read(cell)?) });
            }
        }
        rows += 1;
        Ok(())
    };
    table.rows(|row| {
        if row.line >= first_line + usize::from(is_named) {
            read_row(&row).map_err(|cause| row.error(cause))?;
        }
        Ok(true)
    })?;
    if matches!(shape, Shape::Square) && rows % count != 0 {
        return Err(Error::in_file(
            path,
            format!("there are {rows} rows of numbers, but the network has {count} nodes"),
        ));
    }
    Ok(Some(Listing { entries, unit: unit_in(corner).filter(|_| is_named), time: None }))
}

/// The row at which the grid starts, and its shape.
fn shape(rows: &[(usize, Vec<String>)], count: usize, is_node: &dyn Fn(&str) -> bool) -> Option<(usize, Shape)> {
    let are_numbers = |cells: &[String]| cells.iter().all(|cell| decimal(cell).is_some());
    let start = rows.iter().position(|(_, cells)| cells.len() > 2)?;
    let (cells, next) = (&rows[start].1, rows.get(start + 1).map_or(&[][..], |row| &row.1));
    // Between spaces, an empty corner leaves no cell.
    let has_corner = !is_node(&cells[0]) && decimal(&cells[0]).is_none();
    let targets = &cells[usize::from(has_corner)..];
    let known = targets.iter().filter(|name| is_node(name)).count();
    let starts_with_node = next.first().is_some_and(|name| is_node(name));
    let is_whole = known == targets.len() && starts_with_node && (has_corner || next.len() == cells.len() + 1);
    // A wide header of mostly nodes is a grid's too, so that a name that is no node gets reported as that.
    let is_likely = has_corner && known > 2 && 2 * known > targets.len();
    if (is_whole || is_likely) && BTreeSet::from_iter(targets).len() == targets.len() {
        return Some((start, Shape::Named(targets.to_vec())));
    }
    // Three numbers on a line are a source, a target and a demand, unless the diagonal is empty.
    let is_diagonal_empty =
        || (0..3).all(|at| rows.get(start + at).and_then(|row| decimal(row.1.get(at)?)) == Some(0.0));
    if cells.len() == count && are_numbers(cells) && (count > 3 || is_diagonal_empty()) {
        return Some((start, Shape::Square));
    }
    let has_time = cells.len() == count * count + 1;
    let is_line = cells.len() - usize::from(has_time) == count * count && are_numbers(&cells[1..]);
    is_line.then_some((start, Shape::Lines { has_time }))
}
