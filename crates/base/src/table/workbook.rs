//! Reads Excel and OpenDocument workbooks, within limits on what they unpack and spread to.

use std::io::{BufRead, BufReader, Read, Seek};

use calamine::{Data, DataRef, Dimensions, Ods, Reader, SheetType, SheetVisible, Xls, XlsError, XlsOptions, Xlsx};
use quick_xml::events::{BytesStart, Event};
use quick_xml::name::QName;
use rustc_hash::FxHashMap;

use super::guard::guarded;
use super::layout::SheetLayout;
use super::packed::open_bounded;
use super::sheet::{Sheet, uncalculated};
use super::xls::{hidden_columns, holds_more, workbook_stream};
use super::xlsx::XlsxFacts;
use crate::error::Error;
use crate::source::{Source, Stream};

const MAX_BYTES: u64 = 512 << 20;
/// Over all sheets, from A1 to the last filled row and column of each. That is 200 columns of 50,000 sites.
const MAX_CELLS: u64 = 10_000_000;
/// Calamine holds a row of an OpenDocument sheet up to its last run of cells, filled or not.
const MAX_HELD_CELLS: u64 = 3 * MAX_CELLS;
const ZIP: &[u8] = b"PK";
const COMPOUND_FILE: &[u8] = b"\xd0\xcf\x11\xe0";

type Fault = Box<dyn std::error::Error>;

/// What the sheets have taken so far. A cell can be repeated, or share its text, at next to no cost in the file.
#[derive(Default)]
struct Extent {
    earlier_cells: u64,
    rows: u64,
    columns: u64,
    bytes: u64,
}

impl Extent {
    fn next_sheet(&mut self) {
        self.earlier_cells += self.rows * self.columns;
        (self.rows, self.columns) = (0, 0);
    }

    /// Notes text that reaches to a row and a column, both from 1.
    fn cover(&mut self, row: u64, column: u64, bytes: u64) -> Result<(), Fault> {
        (self.rows, self.columns) = (self.rows.max(row), self.columns.max(column));
        self.bytes = self.bytes.saturating_add(bytes);
        if self.rows.saturating_mul(self.columns) > MAX_CELLS - self.earlier_cells {
            return Err(too_many_cells());
        }
        if self.bytes > MAX_BYTES {
            return Err(too_much_text());
        }
        Ok(())
    }
}

fn too_much_text() -> Fault {
    format!("the cells hold more text than the limit of {} MB", MAX_BYTES >> 20).into()
}

fn too_many_cells() -> Fault {
    format!(
        "the sheets span more than the limit of {MAX_CELLS} cells; delete stray cells far below or beside the table"
    )
    .into()
}

fn unreadable(error: impl std::fmt::Display) -> Fault {
    format!("the workbook cannot be read ({error}); save it again as .xlsx, without a password").into()
}

/// The worksheets. Those that are not wanted come without their cells.
pub(super) fn read_sheets(path: &Source, is_wanted: impl Fn(&str) -> bool) -> Result<Vec<Sheet>, Error> {
    let file = path.open().map_err(Error::io("read", path))?;
    if path.size() > Some(MAX_BYTES) {
        return Err(Error::in_file(path, format!("the file is larger than the limit of {} MB", MAX_BYTES >> 20)));
    }
    guarded(|| read(file, &is_wanted)).map_err(|cause| Error::in_file(path, cause.to_string()))
}

/// The first bytes tell the format, since exports often have the wrong ending.
fn read(mut file: Box<dyn Stream>, is_wanted: &dyn Fn(&str) -> bool) -> Result<Vec<Sheet>, Fault> {
    if file.fill_buf()?.starts_with(COMPOUND_FILE) {
        let stream = workbook_stream(&mut file, MAX_BYTES);
        if holds_more(&stream, MAX_BYTES) {
            return Err(too_much_text());
        }
        file.rewind()?;
        let mut options = XlsOptions::default();
        options.max_cells = MAX_CELLS as usize;
        let book = Xls::new_with_options(file, options).map_err(|error| match error {
            XlsError::CellLimitExceeded { .. } => too_many_cells(),
            other => unreadable(other),
        })?;
        let layout = |(sheet, hidden_columns): (&calamine::Sheet, _)| {
            let merged = book.merge_cells_by_sheet_name(&sheet.name).unwrap_or_default();
            (sheet.name.clone(), SheetLayout { merged, hidden_columns, unread: Vec::new() })
        };
        let hidden = hidden_columns(&stream).chain(std::iter::repeat_with(Vec::new));
        let layouts = book.sheets_metadata().iter().zip(hidden).map(layout).collect();
        return read_ranges(book, layouts, is_wanted);
    }
    if !file.fill_buf()?.starts_with(ZIP) {
        return Err("this is no workbook, whatever its name; save it as .xlsx or, if it is text, name it .csv".into());
    }
    let mut archive = open_bounded(file, MAX_BYTES)?;
    let open_document = archive.by_name("content.xml").ok().map(|content| measure_ods(BufReader::new(content)));
    let (open_document, facts) = (open_document.transpose()?, XlsxFacts::of(&mut archive));
    let mut file = archive.into_inner();
    file.rewind()?;
    match open_document {
        Some(layouts) => {
            let book = Ods::new(file).map_err(unreadable)?;
            let layouts = book.sheet_names().into_iter().zip(layouts).collect();
            read_ranges(book, layouts, is_wanted)
        }
        None => read_xlsx(Xlsx::new(file).map_err(unreadable)?, facts, is_wanted),
    }
}

fn empty_sheets<R: Read + Seek>(book: &impl Reader<R>) -> Vec<Sheet> {
    let worksheets = book.sheets_metadata().iter().filter(|sheet| sheet.typ == SheetType::WorkSheet);
    worksheets
        .map(|sheet| Sheet {
            name: sheet.name.clone(),
            is_hidden: sheet.visible != SheetVisible::Visible,
            cells: Vec::new(),
            hidden_columns: Vec::new(),
        })
        .collect()
}

fn keep(sheet: &mut Sheet, extent: &mut Extent, (row, column): (u32, u32), text: &str) -> Result<(), Fault> {
    if !text.trim().is_empty() {
        extent.cover(u64::from(row) + 1, u64::from(column) + 1, text.len() as u64)?;
        sheet.cells.push(((row, column), text.trim().into()));
    }
    Ok(())
}

/// Cell by cell, since calamine would fill the whole rectangle round them.
fn read_xlsx(
    mut book: Xlsx<Box<dyn Stream>>,
    mut facts: XlsxFacts,
    is_wanted: &dyn Fn(&str) -> bool,
) -> Result<Vec<Sheet>, Fault> {
    let (mut sheets, mut extent) = (empty_sheets(&book), Extent::default());
    for sheet in sheets.iter_mut().filter(|sheet| is_wanted(&sheet.name)) {
        let mut cells = book.worksheet_cells_reader(&sheet.name).map_err(unreadable)?;
        while let Some(cell) = cells.next_cell_with_formula_metadata().map_err(unreadable)? {
            let is_placeholder =
                facts.awaits_calculation && matches!(cell.value, DataRef::Float(0.0) | DataRef::Int(0));
            let is_uncalculated = cell.formula.is_some() && (cell.value == DataRef::Empty || is_placeholder);
            let text = if is_uncalculated { uncalculated() } else { text_of(&cell.value.into()) };
            keep(sheet, &mut extent, cell.pos, &text)?;
        }
        sheet.cells.sort_by_key(|cell| cell.0);
        drop(cells);
        let merged = book.merge_cells_by_sheet_name(&sheet.name).map_err(unreadable)?;
        let hidden_columns = facts.hidden_columns.remove(&sheet.name).unwrap_or_default();
        SheetLayout { merged, hidden_columns, unread: Vec::new() }
            .apply(sheet, |bytes| extent.cover(0, 0, bytes as u64))?;
        extent.next_sheet();
    }
    Ok(sheets)
}

fn read_ranges<B>(
    mut book: B,
    mut layouts: FxHashMap<String, SheetLayout>,
    is_wanted: &dyn Fn(&str) -> bool,
) -> Result<Vec<Sheet>, Fault>
where
    B: Reader<Box<dyn Stream>, Error: std::fmt::Display>,
{
    let (mut sheets, mut extent) = (empty_sheets(&book), Extent::default());
    for sheet in sheets.iter_mut().filter(|sheet| is_wanted(&sheet.name)) {
        let range = book.worksheet_range(&sheet.name).map_err(unreadable)?;
        // A range counts from its first filled row and column, not from A1.
        let (top, left) = range.start().unwrap_or_default();
        for (row, column, value) in range.used_cells() {
            keep(sheet, &mut extent, (top + row as u32, left + column as u32), &text_of(value))?;
        }
        layouts.remove(&sheet.name).unwrap_or_default().apply(sheet, |bytes| extent.cover(0, 0, bytes as u64))?;
        extent.next_sheet();
    }
    Ok(sheets)
}

/// The parts of an OpenDocument file, from the outermost.
#[derive(Clone, Copy, PartialEq, PartialOrd)]
enum Level {
    Sheet,
    Row,
    Cell,
}

/// Calamine writes out every repeated row and cell as it opens an OpenDocument file, so they are counted first. That
/// also gives the layout of each sheet.
fn measure_ods(content: impl BufRead) -> Result<Vec<SheetLayout>, Fault> {
    let has = |tag: &BytesStart<'_>, name: &str, value: &str| {
        tag.try_get_attribute(name).ok().flatten().is_some_and(|stated| stated.value == value)
    };
    let (mut layouts, mut declared_columns) = (Vec::<SheetLayout>::new(), 0_u32);
    let count = |tag: &BytesStart<'_>, name: &str| {
        let stated = tag.try_get_attribute(name).ok().flatten();
        u64::from(stated.map_or(1, |count| count.value.parse().unwrap_or(u32::MAX)).max(1))
    };
    let (mut xml, mut buffer, mut extent) = (quick_xml::Reader::from_reader(content), Vec::new(), Extent::default());
    xml.config_mut().expand_empty_elements = true;
    let level = |name: QName<'_>| match name.as_ref() {
        "table:table" => Some(Level::Sheet),
        "table:table-row" => Some(Level::Row),
        "table:table-cell" | "table:covered-table-cell" => Some(Level::Cell),
        _ => None,
    };
    let (mut row, mut column, mut rows_repeated, mut repeated) = (0u64, 0u64, 1, 1);
    let (mut open, mut is_filled, mut held, mut last_run) = (Vec::new(), false, 0, 0);
    loop {
        buffer.clear();
        let bytes = match xml.read_event_into(&mut buffer).map_err(unreadable)? {
            Event::Eof => return Ok(layouts),
            Event::Start(tag) if tag.name().as_ref() == "table:table-column" => {
                let first = declared_columns;
                declared_columns = first.saturating_add(count(&tag, "table:number-columns-repeated") as u32);
                if let Some(layout) = layouts.last_mut().filter(|_| has(&tag, "table:visibility", "collapse")) {
                    layout.hidden_columns.push(first..declared_columns);
                }
                0
            }
            Event::Start(tag) if let Some(level) = level(tag.name()) => {
                if open.last().is_some_and(|outer| *outer >= level) {
                    return Err(unreadable("a table lies inside another"));
                }
                open.push(level);
                match level {
                    Level::Sheet => {
                        extent.next_sheet();
                        layouts.push(SheetLayout::default());
                        (row, held, declared_columns) = (0, 0, 0);
                    }
                    Level::Row => {
                        rows_repeated = count(&tag, "table:number-rows-repeated");
                        (row, column, last_run) = (row + rows_repeated, 0, 0);
                    }
                    Level::Cell => {
                        held += std::mem::replace(&mut last_run, count(&tag, "table:number-columns-repeated"));
                        (column, repeated) = (column + last_run, rows_repeated * last_run);
                        // Styled empty cells run to the sheet's end, and calamine leaves those out.
                        is_filled =
                            tag.contains("office:") || tag.contains("table:formula") || tag.contains("value-type");
                        if let Some(layout) = layouts.last_mut().filter(|_| is_filled) {
                            let start = (row.saturating_sub(rows_repeated) as u32, (column - last_run) as u32);
                            let spanned = count(&tag, "table:number-rows-spanned") as u32;
                            if spanned > 1 {
                                layout
                                    .merged
                                    .push(Dimensions { start, end: (start.0.saturating_add(spanned - 1), start.1) });
                            }
                            if has(&tag, "calcext:value-type", "error") {
                                layout.unread.push((start, "#VALUE!".into()));
                            } else if tag.contains("table:formula") && !tag.contains("value-type") {
                                layout.unread.push((start, uncalculated()));
                            }
                        }
                    }
                }
                tag.len() as u64
            }
            Event::End(tag) if level(tag.name()).is_some() => {
                (_, is_filled) = (open.pop(), false);
                0
            }
            Event::Start(tag) if tag.name().as_ref() == "text:s" => count(&tag, "text:c"),
            // Any other element gives at most a tab or a line's end.
            Event::Start(_) => 1,
            Event::End(_) => 0,
            text => text.len() as u64,
        };
        if held > MAX_HELD_CELLS {
            return Err(format!(
                "a sheet has more formatted cells than the limit of {MAX_HELD_CELLS}; clear the columns beside the table"
            )
            .into());
        }
        if is_filled {
            extent.cover(row, column, bytes.saturating_mul(repeated))?;
        }
    }
}

/// Whole numbers have no decimals, dates are in ISO 8601, and a formula is its saved value.
fn text_of(value: &Data) -> String {
    match value {
        // Degrees, minutes and seconds are often kept as a span of hours.
        Data::DateTime(span) if span.is_duration() => {
            let milliseconds = (span.as_f64().abs() * 86_400_000.0).round() as u64;
            let (sign, minutes) = (if span.as_f64() < 0.0 { "-" } else { "" }, milliseconds / 60_000);
            format!("{sign}{}:{:02}:{:02}", minutes / 60, minutes % 60, (milliseconds % 60_000) as f64 / 1e3)
        }
        Data::DateTime(date) => match date.to_ymd_hms_milli() {
            (.., hour, minute, second, _) if date.as_f64() < 1.0 => format!("{hour:02}:{minute:02}:{second:02}"),
            (year, month, day, 0, 0, 0, _) => format!("{year}-{month:02}-{day:02}"),
            (year, month, day, hour, minute, second, _) => {
                format!("{year}-{month:02}-{day:02}T{hour:02}:{minute:02}:{second:02}")
            }
        },
        other => other.to_string(),
    }
}
