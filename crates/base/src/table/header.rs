//! Headers that are more than a row of names: those of two rows, and those over columns known by their content.

use super::angle::angle;
use super::cell::{is_missing, words};
use super::rows::Sample;

/// The header over `columns`, given the first row that surely holds data, and the line at which the data start.
pub fn header_above(sample: &Sample, first: usize, columns: &[usize]) -> (Option<Vec<String>>, usize) {
    let is_name = |cell: &String| !is_missing(cell) && angle(cell).is_none();
    let named = || sample[..first].iter().filter(|row| columns.iter().all(|&at| row.1.get(at).is_some_and(is_name)));
    // The first of full width, since a later one may be a row of data with a faulty cell.
    match named().find(|row| row.1.len() >= sample[first].1.len()).or_else(|| named().next_back()) {
        Some((line, names)) => (Some(names.clone()), line + 1),
        None => (None, sample[..first].iter().find(|row| row.1.len() > 1).unwrap_or(&sample[first]).0),
    }
}

/// The names of the header in the sample's row `rank`, with the row above or below it if that belongs to it; and the
/// line at which the data start. The row below does if it has no data in `columns`, but only words that are `qualifiers`.
pub fn whole_header(
    sample: &Sample,
    rank: usize,
    columns: &[usize],
    is_qualifier: impl Fn(&str) -> bool,
) -> (Vec<String>, usize) {
    let (line, names) = &sample[rank];
    let continues = |below: &[String], column: usize| {
        below.get(column).is_some_and(|cell| {
            // The Humanitarian Exchange Language tags each column in a row of its own, as in `#geo+lat`.
            let is_tag = cell.starts_with('#') && cell.contains('+');
            let is_unit = !is_missing(cell) && words(cell).iter().all(|word| is_qualifier(word));
            is_tag || is_unit || names.get(column) == Some(cell)
        })
    };
    if let Some((line, below)) = sample.get(rank + 1).filter(|row| columns.iter().all(|&at| continues(&row.1, at))) {
        return (with_parts(names, below), line + 1);
    }
    let mut names = names.clone();
    // A title fills one cell, and the upper row of a header several.
    let is_upper_row = |(at, cells): &&(usize, Vec<String>)| {
        at + 1 == *line && cells.iter().filter(|cell| !cell.is_empty()).count() > 1
    };
    if let Some((_, above)) = sample[..rank].last().filter(is_upper_row) {
        names.resize(names.len().max(above.len()), String::new());
        for (name, upper) in names.iter_mut().zip(above).filter(|(name, _)| name.is_empty()) {
            name.clone_from(upper);
        }
    }
    (names, line + 1)
}

/// A name that stands over several columns goes before the name of each, as in `Latitude Min`.
fn with_parts(upper: &[String], lower: &[String]) -> Vec<String> {
    let cell = |row: &[String], column: usize| row.get(column).cloned().unwrap_or_default();
    let is_part = |column: usize| cell(upper, column).is_empty() && !cell(lower, column).is_empty();
    let (mut names, mut group) = (Vec::new(), String::new());
    for column in 0..upper.len().max(lower.len()) {
        let (name, part) = (cell(upper, column), cell(lower, column));
        if !is_part(column) {
            let is_repeated = upper.iter().filter(|other| **other == name).count() > 1;
            let is_group = (is_part(column + 1) || is_repeated) && !part.is_empty() && part != name;
            group = if is_group { name.clone() } else { String::new() };
        }
        names.push(if group.is_empty() && !name.is_empty() { name } else { format!("{group} {part}").trim().into() });
    }
    names
}
