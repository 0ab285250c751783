//! A table of text and numbers, as CSV or as a sheet of a workbook.

#[cfg(feature = "map-formats")]
use rust_xlsxwriter::{DocProperties, ExcelDateTime, Format, FormatAlign, Workbook, Worksheet, XlsxError};
use serde_json::Value;

use crate::table::{cell_text, spreadsheet_text, to_csv};

/// Excel's limits: on columns, on the UTF-16 units of a cell, and on the whole numbers that keep all their digits. No
/// sheet has more rows than a map has sites, which is within its limit on rows.
const MAX_COLUMNS: usize = 16_384;
const MAX_CELL: usize = 32_767;
const MAX_EXACT: f64 = 1e15;
/// A column is as wide as the longest of its first so many cells, up to so many characters.
const MEASURED_ROWS: usize = 200;
const MAX_WIDTH: usize = 60;

#[derive(Clone)]
pub(crate) struct Sheet {
    pub name: &'static str,
    pub columns: Vec<String>,
    /// A row may end early.
    pub rows: Vec<Vec<Value>>,
    /// Whether every row is a record, so that they may be sorted and filtered.
    pub is_list: bool,
    /// The row to print in bold, from 0.
    pub total: Option<usize>,
}

impl Sheet {
    pub fn new(name: &'static str, columns: &str, rows: Vec<Vec<Value>>) -> Sheet {
        Sheet { name, columns: columns.split(',').map(String::from).collect(), rows, is_list: true, total: None }
    }

    pub fn csv(&self) -> String {
        let cell = |value: &Value| value.as_str().map_or_else(|| cell_text(value), spreadsheet_text);
        to_csv(self.columns.iter().map(String::as_str), self.rows.iter().map(|row| row.iter().map(cell).collect()))
    }

    #[cfg(feature = "map-formats")]
    fn fill(&self, sheet: &mut Worksheet) -> Result<(), XlsxError> {
        let heading = Format::new().set_bold().set_background_color("#DDE5EE");
        let plain = Format::new();
        let left = if self.is_list { plain.clone() } else { plain.clone().set_align(FormatAlign::Left) };
        let [whole, fraction] = ["#,##0", "#,##0.00#"].map(|digits| left.clone().set_num_format(digits));
        sheet.set_name(self.name)?.set_freeze_panes(1, 0)?.set_repeat_rows(0, 0)?;
        sheet.set_paper_size(9).set_landscape().set_print_fit_to_pages(1, 0);
        let columns = self.columns.len().min(MAX_COLUMNS);
        for (column, name) in self.columns[..columns].iter().enumerate() {
            let cells = self.rows.iter().take(MEASURED_ROWS).filter_map(|row| row.get(column)).map(cell_text);
            let width = cells.chain([name.clone()]).map(|cell| cell.chars().count()).max().unwrap_or(0);
            sheet.set_column_width(column as u16, width.min(MAX_WIDTH) as f64 + 5.0)?;
            sheet.write_string_with_format(0, column as u16, fitted(name), &heading)?;
        }
        for (place, values) in self.rows.iter().enumerate() {
            for (column, value) in (0..columns as u16).zip(values) {
                let (row, is_total) = (place as u32 + 1, self.total == Some(place));
                let number = value.as_f64().filter(|number| value.is_f64() || number.abs() < MAX_EXACT);
                match (number, value) {
                    (_, Value::Null) => continue,
                    (Some(number), _) if self.is_list => sheet.write_number(row, column, number),
                    (Some(number), _) => {
                        let format = if number.fract() == 0.0 { &whole } else { &fraction }.clone();
                        sheet.write_number_with_format(
                            row,
                            column,
                            number,
                            &if is_total { format.set_bold() } else { format },
                        )
                    }
                    (_, Value::Bool(flag)) => sheet.write_boolean(row, column, *flag),
                    (_, Value::String(text)) if is_total => {
                        sheet.write_string_with_format(row, column, fitted(text), &plain.clone().set_bold())
                    }
                    (_, Value::String(text)) => sheet.write_string(row, column, fitted(text)),
                    _ => sheet.write_string(row, column, fitted(&value.to_string())),
                }?;
            }
        }
        if self.is_list {
            sheet.autofilter(0, 0, self.rows.len() as u32, columns as u16 - 1)?;
        }
        Ok(())
    }
}

/// Cut short if a cell cannot hold it, and without the two characters that XML has no way to write.
fn fitted(text: &str) -> String {
    let mut text = text.replace(['\u{fffe}', '\u{ffff}'], "\u{fffd}");
    if text.len() > MAX_CELL && text.encode_utf16().count() > MAX_CELL {
        let mut units = 0;
        text.retain(|letter| {
            units += letter.len_utf16();
            units < MAX_CELL
        });
        text.push('…');
    }
    text
}

/// Text is written as text, so none of it can run as a formula.
#[cfg(feature = "map-formats")]
pub(super) fn workbook_bytes(sheets: &[Sheet]) -> Result<Vec<u8>, XlsxError> {
    let mut workbook = Workbook::new();
    // The date is fixed, so that a repeatable run gives the same bytes.
    workbook.set_properties(&DocProperties::new().set_creation_datetime(&ExcelDateTime::from_ymd(2000, 1, 1)?));
    sheets.iter().try_for_each(|sheet| sheet.fill(workbook.add_worksheet()))?;
    workbook.save_to_buffer()
}
