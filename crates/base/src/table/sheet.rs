//! A workbook's sheet, as text.

use std::ops::Range;

/// Stands for a formula that was saved without its value, as scripts write them.
const UNCALCULATED: &str = "#UNCALCULATED!";
/// What spreadsheets show for a formula that fails. They keep it in a CSV file too.
const ERRORS: [&str; 9] = ["#REF!", "#N/A", "#VALUE!", "#NAME?", "#DIV/0!", "#NUM!", "#NULL!", "#SPILL!", "#CALC!"];

pub(super) struct Sheet {
    pub name: String,
    pub is_hidden: bool,
    /// The filled cells by row and column, both from 0, in that order.
    pub cells: Vec<((u32, u32), Box<str>)>,
    pub hidden_columns: Vec<Range<u32>>,
}

#[cfg(feature = "map-formats")]
pub(super) fn uncalculated() -> String {
    UNCALCULATED.into()
}

/// Fails on a cell whose value the workbook does not hold, or is an error.
pub fn ensure_calculated(cell: &str) -> Result<(), String> {
    match cell {
        UNCALCULATED => Err("a formula was saved without its value; open the workbook and save it again".into()),
        _ if ERRORS.contains(&cell) => {
            Err(format!("a cell holds the error {cell}; mend its formula, or type its value"))
        }
        _ => Ok(()),
    }
}
