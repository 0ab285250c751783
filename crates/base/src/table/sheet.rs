//! A workbook's sheet, as text.

/// Stands for a formula that was saved without its value, as scripts write them.
const UNCALCULATED: &str = "#UNCALCULATED!";

pub(super) struct Sheet {
    pub name: String,
    pub is_hidden: bool,
    /// The filled cells by row and column, both from 0, in that order.
    pub cells: Vec<((u32, u32), Box<str>)>,
}

pub(super) fn uncalculated() -> String {
    UNCALCULATED.into()
}

/// Fails on a cell whose value the workbook does not hold.
pub fn ensure_calculated(cell: &str) -> Result<(), String> {
    match cell {
        UNCALCULATED => Err("a formula was saved without its value; open the workbook and save it again".into()),
        _ => Ok(()),
    }
}
