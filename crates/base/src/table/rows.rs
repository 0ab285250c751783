//! Rows and cells: finds the separator and the header, and places errors at their line.

use std::path::Path;

use super::cell::{quoted, some_of};
use super::sheet::Sheet;
use super::text::Decoding;
#[cfg(feature = "map-formats")]
use super::workbook::read_sheets;
use crate::error::Error;
use crate::setting::Setting;
use crate::source::Source;

/// How many filled lines are looked at to find the separator and the header.
const SAMPLE_LINES: usize = 50;

/// In order of trust: a comma may be a decimal mark, and a space may sit inside a name.
const SEPARATORS: [u8; 5] = [b'\t', b';', b'|', b',', b' '];

const TEXT_ENDINGS: [&str; 2] = ["csv", "tsv"];
const WORKBOOK_ENDINGS: [&str; 4] = ["xlsx", "xlsm", "xls", "ods"];
const MAX_TEXT_BYTES: u64 = 512 << 20;

fn ends_in(path: &Source, endings: &[&str]) -> bool {
    endings.contains(&&*path.ending())
}

/// Whether the file is named as delimited text or as a workbook.
pub fn is_table(path: &Source) -> bool {
    ends_in(path, &TEXT_ENDINGS) || ends_in(path, &WORKBOOK_ENDINGS)
}

#[cfg(not(feature = "map-formats"))]
fn read_sheets(path: &Source, _: impl Fn(&str) -> bool) -> Result<Vec<Sheet>, Error> {
    Err(Error::in_file(path, "this format needs Ringwright's feature map-formats"))
}

/// Delimited text, or one sheet of a workbook.
pub struct Table<'p> {
    path: &'p Path,
    text: String,
    sheet: Option<Sheet>,
    pub(super) separator: u8,
}

/// One filled row, with its cells trimmed and without empty cells at its end.
pub struct Row<'r> {
    pub line: usize,
    path: &'r Path,
    sheet: Option<&'r str>,
    cells: &'r [&'r str],
}

/// A table's first filled rows, each with its line.
pub type Sample = [(usize, Vec<String>)];

/// The header of a table: its line, and where each wanted column is.
pub struct Header<const N: usize> {
    pub line: usize,
    pub columns: [usize; N],
    /// Every cell of the header, as it is written.
    pub names: Vec<String>,
}

impl<const N: usize> Header<N> {
    /// A further column, by its spellings.
    pub fn column(&self, spellings: &[&str]) -> Option<usize> {
        find_column(&self.names, spellings)
    }
}

/// The column with the first spelling that fits. Letter case, spaces for underscores and a unit in brackets do not
/// matter.
pub fn find_column(names: &[impl AsRef<str>], spellings: &[&str]) -> Option<usize> {
    let plain = |name: &str| name.trim().to_lowercase().replace([' ', '-'], "_");
    let names: Vec<String> = names.iter().map(|name| plain(name.as_ref())).collect();
    spellings.iter().find_map(|&spelling| {
        let wanted = plain(spelling);
        let has_unit =
            |name: &String| name.split_once(['(', '[']).is_some_and(|(bare, _)| bare.trim_end_matches('_') == spelling);
        names.iter().position(|name| *name == wanted).or_else(|| names.iter().position(has_unit))
    })
}

/// The column that a number from 1 stands for.
pub fn column_number(name: &str) -> Option<usize> {
    name.trim().parse::<usize>().ok()?.checked_sub(1)
}

impl<'p> Table<'p> {
    /// Reads delimited text, or the sheet of a workbook, in which `recognise` [finds](Table::find) what is wanted. A
    /// workbook in which several sheets have that needs a sheet's name, which `setting` gives.
    pub fn open<T>(
        path: &'p Source,
        (name, setting): (Option<&str>, Setting),
        decoding: Decoding,

        recognise: impl Fn(&Sample) -> Option<T>,
    ) -> Result<Option<(Table<'p>, T)>, Error> {
        if !ends_in(path, &WORKBOOK_ENDINGS) {
            let mut table = Table::read(path, 3, MAX_TEXT_BYTES, decoding)?;
            return Ok(table.find(recognise)?.map(|found| (table, found)));
        }
        let is_wanted = |sheet: &str| name.is_none_or(|name| name.trim().to_lowercase() == sheet.trim().to_lowercase());
        let sheets = read_sheets(path, is_wanted)?;
        if let Some(name) = name.filter(|_| !sheets.iter().any(|sheet| is_wanted(&sheet.name))) {
            let (name, names) = (quoted(name), some_of(sheets.iter().map(|sheet| &sheet.name)));
            return Err(Error::in_file(path, format!("there is no sheet {name}; give {setting} one of {names}")));
        }
        let mut fitting = Vec::new();
        for sheet in sheets {
            let is_hidden = sheet.is_hidden;
            // Numbers in a sheet have a decimal point, as they do between commas.
            let mut table = Table { path, text: String::new(), sheet: Some(sheet), separator: b',' };
            fitting.extend(table.find(&recognise)?.map(|found| (is_hidden, table, found)));
        }
        let are_all_hidden = fitting.iter().all(|sheet| sheet.0);
        fitting.retain(|sheet| are_all_hidden || !sheet.0);
        if fitting.len() > 1 {
            let names = some_of(fitting.iter().flat_map(|sheet| &sheet.1.sheet).map(|sheet| &sheet.name));
            return Err(Error::in_file(path, format!("several sheets fit: {names}; choose one with {setting}")));
        }
        Ok(fitting.pop().map(|(_, table, found)| (table, found)))
    }

    /// Reads a table. A comma or a space separates only if it yields `columns` cells, so that `12,0` and `1 200`
    /// can be the cells of a single column.
    pub fn read(path: &'p Source, columns: usize, max_bytes: u64, decoding: Decoding) -> Result<Table<'p>, Error> {
        let text = decoding.read(path, max_bytes)?;
        let sample = first_lines(&text);
        let has_decimal_commas = sample.iter().any(|line| is_spaced_with_decimal_commas(line, columns));
        let votes = SEPARATORS.map(|separator| {
            if separator == b',' && has_decimal_commas {
                return 0;
            }
            let needed = if matches!(separator, b',' | b' ') { columns.max(2) } else { 2 };
            sample.iter().filter(|line| count_cells(line, separator) >= needed).count()
        });
        // A title may hold any of the separators, so one wins only if it also splits a fair share of the rows.
        let most = votes.into_iter().max().unwrap_or(0).max(sample.len() / 2);
        let winner = votes.iter().position(|&count| count > 0 && 2 * count >= most);
        Ok(Table { path, text, sheet: None, separator: SEPARATORS[winner.unwrap_or(0)] })
    }

    /// Calls `visit` on each filled row, in order, until it returns `Ok(false)` or fails.
    pub fn rows(&self, mut visit: impl FnMut(Row<'_>) -> Result<bool, Error>) -> Result<(), Error> {
        let sheet = self.sheet.as_ref().map(|sheet| &*sheet.name);
        let mut emit = |line: usize, cells: &[&str]| match cells.iter().rposition(|cell| !cell.is_empty()) {
            Some(last) => visit(Row { line, path: self.path, sheet, cells: &cells[..=last] }),
            None => Ok(true),
        };
        if let Some(sheet) = &self.sheet {
            let mut cells = Vec::new();
            for row in sheet.cells.chunk_by(|a, b| a.0.0 == b.0.0) {
                cells.clear();
                for ((_, column), text) in row {
                    cells.resize(*column as usize, "");
                    cells.push(&**text);
                }
                if !emit(row[0].0.0 as usize + 1, &cells)? {
                    break;
                }
            }
            return Ok(());
        }
        // Matrices have millions of plain cells, and splitting them in place is several times faster than the parser.
        if !self.text.contains('"') {
            let mut cells = Vec::new();
            for (index, line) in self.text.lines().enumerate() {
                cells.clear();
                cells.extend(self.tidy(line.split(char::from(self.separator))));
                if !emit(index + 1, &cells)? {
                    break;
                }
            }
            return Ok(());
        }
        let mut builder = csv::ReaderBuilder::new();
        let reader =
            builder.delimiter(self.separator).has_headers(false).flexible(true).from_reader(self.text.as_bytes());
        for record in reader.into_records() {
            let record = record.map_err(|error| Error::in_file(self.path, error.to_string()))?;
            // The parser dates a record from the first of the empty lines before it.
            let line = record.position().map_or(0, |start| {
                start.line() as usize
                    + self.text[start.byte() as usize..].bytes().take_while(|&byte| byte == b'\n').count()
            });
            if !emit(line, &self.tidy(record.iter()).collect::<Vec<_>>())? {
                break;
            }
        }
        Ok(())
    }

    fn tidy<'c>(&self, cells: impl Iterator<Item = &'c str>) -> impl Iterator<Item = &'c str> {
        let runs_are_one = self.separator == b' ';
        // The parser takes quotes off only where no space comes before them.
        let unquoted = |cell: &'c str| {
            let inner = cell.trim().strip_prefix('"').and_then(|rest| rest.strip_suffix('"'));
            inner.filter(|_| cell.starts_with(char::is_whitespace)).unwrap_or(cell).trim()
        };
        cells.map(unquoted).filter(move |cell| !(runs_are_one && cell.is_empty()))
    }

    /// What `recognise` makes of the first rows. Cells may be full of another separator, so the one that lets it find
    /// something is kept, if that also splits most rows.
    fn find<T>(&mut self, recognise: impl Fn(&Sample) -> Option<T>) -> Result<Option<T>, Error> {
        let (likeliest, lines) = (self.separator, first_lines(&self.text));
        let splits_most =
            |separator| 2 * lines.iter().filter(|line| count_cells(line, separator) > 1).count() > lines.len();
        // Spaces would make a header of a title such as "Links from A to B".
        let others = SEPARATORS.into_iter().filter(|&other| other != likeliest && other != b' ' && splits_most(other));
        for separator in [likeliest].into_iter().chain(others).collect::<Vec<_>>() {
            self.separator = separator;
            let mut sample = Vec::new();
            self.rows(|row| {
                sample.push((row.line, row.cells.iter().map(|&cell| cell.into()).collect()));
                Ok(sample.len() < SAMPLE_LINES)
            })?;
            if let Some(found) = recognise(&sample) {
                return Ok(Some(found));
            }
        }
        self.separator = likeliest;
        Ok(None)
    }

    /// Whether a workbook hides this column.
    pub fn is_hidden(&self, column: usize) -> bool {
        self.sheet.iter().flat_map(|sheet| &sheet.hidden_columns).any(|hidden| hidden.contains(&(column as u32)))
    }

    /// Refuses more than `limit` rows of `what` from `first_line` on, before any of them is kept.
    pub fn ensure_at_most(&self, limit: usize, what: &str, first_line: usize) -> Result<(), Error> {
        if self.sheet.is_none() && self.text.lines().nth(limit).is_none() {
            return Ok(());
        }
        let mut count = 0;
        self.rows(|row| {
            count += usize::from(row.line >= first_line);
            if count > limit {
                Err(row.error(format!("there are more {what} than the limit of {limit}")))
            } else {
                Ok(true)
            }
        })
    }

    /// The first row that names every wanted column, in any order and letter case. Each column lists its spellings.
    pub fn header<const N: usize>(&mut self, wanted: [&[&str]; N]) -> Result<Option<Header<N>>, Error> {
        self.find(|sample| {
            sample.iter().find_map(|(line, names)| {
                let columns = wanted.iter().map(|wanted| find_column(names, wanted)).collect::<Option<Vec<usize>>>()?;
                Some(Header { line: *line, columns: columns.try_into().ok()?, names: names.clone() })
            })
        })
    }

    /// The line of the first row that passes a test.
    pub fn first_line_where(&self, test: impl Fn(&Row<'_>) -> bool) -> Result<Option<usize>, Error> {
        let mut line = None;
        self.rows(|row| {
            line = test(&row).then_some(row.line);
            Ok(line.is_none())
        })?;
        Ok(line)
    }

    /// Fails on a row that is wider than the header where a bare comma or space may have split a cell, since every
    /// later cell would be read from the wrong column.
    pub fn ensure_fits(&self, row: &Row<'_>, header: Option<&[String]>) -> Result<(), Error> {
        match header.map(<[String]>::len) {
            Some(width) if row.cells.len() > width && self.sheet.is_none() && matches!(self.separator, b',' | b' ') => Err(row.error(format!(
                "the row has {} cells and the header {width}; put quotes round a cell that holds the separator, such \
                 as a number with a decimal comma",
                row.cells.len()
            ))),
            _ => Ok(()),
        }
    }
}

fn first_lines(text: &str) -> Vec<&str> {
    text.lines().filter(|line| !line.trim().is_empty()).take(SAMPLE_LINES).collect()
}

/// Whether the line is numbers between spaces, as `0 10,5 20,25` is, and could not be numbers between commas.
fn is_spaced_with_decimal_commas(line: &str, columns: usize) -> bool {
    let is_number = |word: &str| word.replacen(',', ".", 1).parse::<f64>().is_ok();
    let has_more_than_thousands =
        |cell: &str| cell.split(' ').filter(|group| !group.is_empty()).skip(1).any(|group| group.len() != 3);
    line.contains(',')
        && count_cells(line, b' ') >= columns
        && line.split_ascii_whitespace().all(is_number)
        && line.split(',').any(has_more_than_thousands)
}

fn count_cells(line: &str, separator: u8) -> usize {
    if separator == b' ' {
        return line.split_ascii_whitespace().count();
    }
    // The semicolon in PostGIS's `SRID=2154;POINT (...)` separates nothing.
    let prefixes = if separator == b';' { line.matches("SRID=").count() } else { 0 };
    let (mut cells, mut is_quoted, mut last) = (1, false, separator);
    for byte in line.bytes() {
        // Inside a cell, as in 45°10'9"N, a quote opens nothing.
        if byte == b'"' {
            is_quoted = !is_quoted && (last == b'"' || SEPARATORS.contains(&last));
        }
        cells += usize::from(byte == separator && !is_quoted);
        last = byte;
    }
    cells.saturating_sub(prefixes)
}

impl Row<'_> {
    pub fn cells(&self) -> &[&str] {
        self.cells
    }

    /// The cell in a column; empty if the row ends before it.
    pub fn cell(&self, column: usize) -> &str {
        self.cells.get(column).copied().unwrap_or("")
    }

    pub fn error(&self, cause: impl Into<String>) -> Error {
        match self.sheet {
            Some(_) => Error::in_file(self.path, format!("{}: {}", self.place(), cause.into())),
            None => Error::at_line(self.path, self.line, cause),
        }
    }

    /// Where the row is in its file, in words.
    pub fn place(&self) -> String {
        match self.sheet {
            Some(sheet) => format!("row {} of the sheet {}", self.line, quoted(sheet)),
            None => format!("line {}", self.line),
        }
    }
}
