//! Geometry as well-known text in a table's cells.

use geo_types::Geometry;
use serde_json::Value;
use wkt::TryFromWkt;

use super::crs::Crs;
use super::feature::{Feature, Wanted};
use super::placer::{Declared, Placer};
use crate::error::Error;
use crate::setting::Setting;
use crate::source::Source;
use crate::table::{Decoding, Encoding, Sample, Table, header_above, is_missing, quoted};

/// The parser recurses into collections.
const MAX_NESTING: usize = 32;

/// PostGIS puts `SRID=2154;` before the text. 0 stands for an unknown system.
fn split_srid(cell: &str) -> (Option<u32>, &str) {
    let prefix =
        cell.split_once(';').filter(|(prefix, _)| prefix.get(..5).is_some_and(|key| key.eq_ignore_ascii_case("srid=")));
    let split = prefix.and_then(|(prefix, text)| Some((prefix[5..].trim().parse().ok()?, text)));
    split.map_or((None, cell), |(code, text)| (Some(code).filter(|&code| code > 0), text.trim_start()))
}

pub fn parse_wkt(cell: &str) -> Result<Geometry, String> {
    let fault = |cause: &dyn std::fmt::Display| format!("{} is not well-known text: {cause}", quoted(cell));
    let spaced = split_srid(cell).1.replace('\u{a0}', " ");
    let (text, mut depth) = (&*spaced, 0usize);
    for byte in text.bytes() {
        depth = (depth + usize::from(byte == b'(')).saturating_sub(usize::from(byte == b')'));
        if depth > MAX_NESTING {
            return Err(fault(&format!("it is nested past the limit of {MAX_NESTING} levels")));
        }
    }
    // The parser overlooks what follows the shape, which is the rest of the row if the separator is wrong.
    if text.contains('(') && !text.trim_end().ends_with(')') {
        return Err(fault(&"it does not end in a bracket"));
    }
    // PostGIS writes heights without the Z that the parser needs.
    let (kind, rest) = text.split_at(text.find('(').unwrap_or(0));
    let numbers = rest.trim_start_matches(['(', ' ']).split([',', ')']).next().unwrap_or("").split_whitespace().count();
    let is_untagged =
        !kind.trim_end().ends_with(['z', 'Z', 'm', 'M']) && !rest.contains(|c: char| c.is_alphabetic() && c != 'e');
    let parsed = match numbers {
        3 | 4 if is_untagged => Geometry::try_from_wkt_str(&format!("{kind} {} {rest}", &"ZM"[..numbers - 2])),
        _ => Geometry::try_from_wkt_str(text),
    };
    parsed.map_err(|error| fault(&error))
}

/// The column and the row of the first cell with well-known text, of lines or else of points if there are any.
pub fn find_wkt_column(sample: &Sample, has_lines: bool) -> Option<(usize, usize)> {
    let cells =
        sample.iter().enumerate().flat_map(|(row, (_, cells))| cells.iter().enumerate().map(move |cell| (row, cell)));
    let shapes = cells.filter_map(|(row, (column, cell))| Some((column, row, parse_wkt(cell).ok()?)));
    let shapes: Vec<_> =
        shapes.map(|(column, row, shape)| (column, row, matches!(shape, Geometry::Point(_)))).collect();
    let column = shapes.iter().find(|shape| shape.2 != has_lines).or(shapes.first())?.0;
    shapes.iter().find(|shape| shape.0 == column).map(|shape| (column, shape.1))
}

/// The one system that the cells of a column declare, if any does.
pub fn wkt_system(table: &Table<'_>, column: usize) -> Result<Option<Crs>, Error> {
    let mut first: Option<(u32, Crs)> = None;
    table.rows(|row| {
        match (split_srid(row.cell(column)).0, &first) {
            (Some(code), None) => first = Some((code, Crs::from_code(code).map_err(|cause| row.error(cause))?)),
            (Some(code), Some((known, _))) if code != *known => {
                return Err(row.error(format!("the SRID is {code}, and {known} above; use one system for all rows")));
            }
            _ => {}
        }
        Ok(true)
    })?;
    Ok(first.map(|(_, crs)| crs))
}

/// Reads a table with a column of well-known text as a layer.
pub(super) fn read_wkt_table(
    path: &Source,
    wanted: Wanted<'_>,
    encoding: Option<Encoding>,
    placer: &mut Placer<'_>,
) -> Result<(), Error> {
    let recognise = |sample: &Sample| {
        let (column, first) = find_wkt_column(sample, wanted.has_lines)?;
        let (header, first_line) = header_above(sample, first, &[column]);
        Some((column, first_line, header))
    };
    let decoding = Decoding(encoding, Setting::Encoding);
    let found = Table::open(path, (wanted.name, wanted.setting), decoding, recognise)?;
    let Some((table, (column, first_line, header))) = found else {
        let cause =
            "no column holds well-known text; write each shape in quotes, as in \"LINESTRING (9.5 47.1, 9.6 47.2)\"";
        return Err(Error::in_file(path, cause));
    };
    placer.declare(wkt_system(&table, column)?.map_or(Declared::Nothing, Declared::System));
    let mut number = 0;
    table.rows(|row| {
        if row.line >= first_line {
            table.ensure_fits(&row, header.as_deref())?;
            let cell = Some(row.cell(column)).filter(|cell| !is_missing(cell));
            let geometry = cell.map(parse_wkt).transpose().map_err(|cause| row.error(cause))?;
            let names = header.iter().flatten().enumerate().filter(|(other, _)| *other != column);
            let properties = names.map(|(other, name)| (name.clone(), Value::from(row.cell(other)))).collect();
            number += 1;
            placer.push(Feature { number, geometry, properties }).map_err(|cause| Error::in_file(path, cause))?;
        }
        Ok(true)
    })
}
