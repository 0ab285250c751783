//! A table of text and numbers, as CSV or as a sheet of a workbook.

use std::collections::BTreeMap;
#[cfg(feature = "map-formats")]
use std::ops::Range;

#[cfg(feature = "map-formats")]
use rust_xlsxwriter::{
    DocProperties, ExcelDateTime, Format, FormatAlign, FormatBorder, Formula, Workbook, Worksheet, XlsxError,
    row_col_to_cell,
};
use serde_json::Value;

use crate::table::{cell_text, spreadsheet_text, to_csv};

/// Excel's limits: on columns, on the UTF-16 units of a cell, and on the whole numbers that keep all their digits. No
/// sheet has more rows than a map has sites, which is within its limit on rows; longer schedules are left to CSV.
const MAX_COLUMNS: usize = 16_384;
const MAX_CELL: usize = 32_767;
const MAX_EXACT: f64 = 1e15;
/// A column is as wide as the longest of its first so many cells, up to so many characters.
const MEASURED_ROWS: usize = 200;
const MAX_WIDTH: usize = 60;
/// In points.
const TALL_ROW: f64 = 32.0;

#[derive(Clone, Default)]
pub(crate) struct Sheet {
    pub name: &'static str,
    pub columns: Vec<String>,
    /// A row may end early.
    pub rows: Vec<Vec<Value>>,
    /// Whether every row is a record, so that they may be sorted and filtered.
    pub is_list: bool,
    /// Whether it is a page of labels, each with one value.
    pub is_form: bool,
    /// Rows and columns count from 0, and without the heading.
    pub bold_rows: Vec<usize>,
    /// With room above, to start a part or to sign in.
    pub tall_rows: Vec<usize>,
    /// Their numbers show two decimals.
    pub money_rows: Vec<usize>,
    pub decimal_columns: Vec<usize>,
    /// By row and column. The cell's value is stored as the result, for readers that do not calculate.
    pub formulas: BTreeMap<(usize, usize), String>,
}

impl Sheet {
    pub fn new(name: &'static str, columns: &str, rows: Vec<Vec<Value>>) -> Sheet {
        Sheet { name, columns: columns.split(',').map(String::from).collect(), rows, is_list: true, ..Sheet::default() }
    }

    /// In those of the named columns that it has.
    pub fn with_two_decimals(mut self, names: &str) -> Sheet {
        let find = |name| self.columns.iter().position(|column| column == name);
        self.decimal_columns = names.split(',').filter_map(find).collect();
        self
    }

    pub fn csv(&self) -> String {
        let cell = |(column, value): (usize, &Value)| match (value.as_str(), value.as_f64()) {
            (Some(text), _) => spreadsheet_text(text),
            (_, Some(number)) if self.decimal_columns.contains(&column) => format!("{number:.2}"),
            _ => cell_text(value),
        };
        let rows = self.rows.iter().map(|row| row.iter().enumerate().map(cell).collect());
        to_csv(self.columns.iter().map(String::as_str), rows)
    }
}

/// As a formula names the cell of a row and a column.
#[cfg(feature = "map-formats")]
pub(super) fn cell_name(row: usize, column: usize) -> String {
    row_col_to_cell(row as u32 + 1, column as u16)
}

/// The formula that sums some rows of a column. `sheet` is empty, or another sheet's name with its `!`.
#[cfg(feature = "map-formats")]
pub(super) fn sum_of(sheet: &str, rows: Range<usize>, column: usize) -> String {
    format!("SUM({sheet}{}:{})", cell_name(rows.start, column), cell_name(rows.end - 1, column))
}

#[cfg(feature = "map-formats")]
impl Sheet {
    pub(super) fn set_formula(&mut self, row: usize, column: usize, formula: String, result: f64) {
        self.rows[row][column] = result.into();
        self.formulas.insert((row, column), formula);
    }

    /// To two decimals.
    pub(super) fn sum(&self, rows: Range<usize>, column: usize) -> f64 {
        crate::check::hundredths(self.rows[rows].iter().filter_map(|row| row[column].as_f64()).sum())
    }

    /// None for the plain format, which nearly every cell of a long list has.
    fn format_of(&self, row: usize, column: usize, number: Option<f64>) -> Option<Format> {
        let has_decimals = self.money_rows.contains(&row) || self.decimal_columns.contains(&column);
        if self.is_list && !has_decimals {
            return None;
        }
        let mut format = Format::new();
        if let Some(number) = number {
            // A price may have more decimals, and must show them for its line to be checked.
            let is_finer = crate::check::hundredths(number) != number;
            format = on_right(format).set_num_format(match (has_decimals, is_finer) {
                (_, true) => "#,##0.00####",
                (false, false) if number.fract() == 0.0 => "#,##0",
                _ => "#,##0.00",
            });
        }
        if self.bold_rows.contains(&row) {
            format = format.set_bold().set_border_top(FormatBorder::Thin);
        }
        if self.is_form && column == 1 {
            format = on_right(format).set_text_wrap();
            if self.rows[row][column] == "" {
                format = format.set_border_bottom(FormatBorder::Thin);
            }
        }
        Some(format)
    }

    fn write_cell(&self, sheet: &mut Worksheet, place: usize, column: usize) -> Result<(), XlsxError> {
        let (value, row, across) = (&self.rows[place][column], place as u32 + 1, column as u16);
        let number = value.as_f64().filter(|number| value.is_f64() || number.abs() < MAX_EXACT);
        match (number, value) {
            (_, Value::Null) => &mut *sheet,
            (Some(number), _) => match self.formulas.get(&(place, column)) {
                Some(formula) => {
                    sheet.write_formula(row, across, Formula::new(formula).set_result(number.to_string()))?
                }
                None => sheet.write_number(row, across, number)?,
            },
            (_, Value::Bool(flag)) => sheet.write_boolean(row, across, *flag)?,
            (_, Value::String(text)) => sheet.write_string(row, across, fitted(text))?,
            _ => sheet.write_string(row, across, fitted(&value.to_string()))?,
        };
        if let Some(format) = self.format_of(place, column, number) {
            sheet.set_cell_format(row, across, &format)?;
        }
        Ok(())
    }

    fn fill(&self, sheet: &mut Worksheet) -> Result<(), XlsxError> {
        let heading = Format::new().set_bold().set_background_color("#DDE5EE");
        sheet.set_name(self.name)?.set_freeze_panes(1, 0)?.set_repeat_rows(0, 0)?;
        sheet.set_paper_size(9).set_print_fit_to_pages(1, 0).set_footer("&L&F&C&A&RPage &P of &N");
        if !self.is_form {
            sheet.set_landscape();
        }
        let columns = self.columns.len().min(MAX_COLUMNS);
        for (column, name) in self.columns[..columns].iter().enumerate() {
            let measured = self.rows.iter().take(MEASURED_ROWS).chain(self.rows.last());
            let cells = || measured.clone().filter_map(|row| row.get(column));
            let width =
                cells().map(cell_text).chain([name.clone()]).map(|cell| cell.chars().count()).max().unwrap_or(0);
            let least = if self.is_form && column == 1 { MAX_WIDTH / 3 } else { 0 };
            sheet.set_column_width(column as u16, width.clamp(least, MAX_WIDTH) as f64 + 7.0)?;
            let heading = if cells().any(Value::is_number) { on_right(heading.clone()) } else { heading.clone() };
            sheet.write_string_with_format(0, column as u16, fitted(name), &heading)?;
        }
        for (place, values) in self.rows.iter().enumerate() {
            for column in 0..values.len().min(columns) {
                self.write_cell(sheet, place, column)?;
            }
        }
        for &place in &self.tall_rows {
            sheet.set_row_height(place as u32 + 1, TALL_ROW)?;
        }
        if self.is_list {
            sheet.autofilter(0, 0, self.rows.len() as u32, columns as u16 - 1)?;
        }
        Ok(())
    }
}

/// With a margin, which parts a number from the text beside it and a heading from its filter's button.
#[cfg(feature = "map-formats")]
fn on_right(format: Format) -> Format {
    format.set_align(FormatAlign::Right).set_indent(2)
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
