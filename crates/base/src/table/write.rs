//! Tables for spreadsheets.

/// A spreadsheet runs a cell that starts with one of these as a formula.
const FORMULA_STARTS: [char; 6] = ['=', '+', '-', '@', '\t', '\r'];

/// A user's text as a cell that stays text.
pub fn spreadsheet_text(text: &str) -> String {
    let is_formula = text.starts_with(FORMULA_STARTS) || text.trim_start().starts_with(FORMULA_STARTS);
    if is_formula { format!("'{text}") } else { text.into() }
}

/// Undoes [`spreadsheet_text`].
pub fn from_spreadsheet_text(cell: &str) -> &str {
    cell.strip_prefix('\'').filter(|text| text.starts_with(FORMULA_STARTS)).unwrap_or(cell)
}

pub fn to_csv<'h>(header: impl IntoIterator<Item = &'h str>, rows: impl IntoIterator<Item = Vec<String>>) -> String {
    let mut writer = csv::Writer::from_writer(Vec::new());
    let header = header.into_iter().map(spreadsheet_text).collect();
    [header].into_iter().chain(rows).try_for_each(|row| writer.write_record(row)).expect("the rows are equally long");
    String::from_utf8(writer.into_inner().expect("memory takes any write")).expect("the cells are text")
}
