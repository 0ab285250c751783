//! The header of a table whose columns are known by their number or their content.

use super::angle::angle;
use super::cell::is_missing;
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
