//! Numbers as people and spreadsheets write them.

use super::cell::quoted;
use super::rows::Table;
use crate::error::Error;

/// A finite number with a decimal point or a decimal comma, and perhaps with its thousands set apart.
pub fn decimal(cell: &str) -> Option<f64> {
    let plain = cell.parse().ok().or_else(|| {
        // Where both marks occur, the later one is the decimal mark.
        let grouping = match (cell.rfind('.'), cell.rfind(',')) {
            (Some(point), Some(comma)) if point < comma => '.',
            (Some(_), Some(_)) => ',',
            (Some(point), None) if cell[..point].contains('.') => '.',
            (None, Some(comma)) if cell[..comma].contains(',') => ',',
            _ => ' ',
        };
        let mut groups = cell.split([grouping, ' ', '\u{a0}', '\u{202f}', '\'', '\u{2019}']);
        let mut digits = groups.next()?.to_string();
        for group in groups {
            (group.bytes().take_while(u8::is_ascii_digit).count() == 3).then(|| digits.push_str(group))?;
        }
        digits.replace(',', ".").replace('\u{2212}', "-").parse().ok()
    });
    plain.filter(|number: &f64| number.is_finite())
}

/// A cell's last point or comma, and whether it could just as well set thousands apart, as in `1,200`.
pub fn last_mark(cell: &str) -> Option<(char, bool)> {
    let at = cell.rfind(['.', ','])?;
    // A mark that comes twice sets thousands apart, so the other is the decimal mark.
    if cell[..at].contains(&cell[at..=at]) {
        return Some((if cell[at..].starts_with('.') { ',' } else { '.' }, false));
    }
    let digits = cell[..at].trim_start_matches(['-', '+']);
    let could_be_thousands = (1..=3).contains(&digits.len()) && cell.len() == at + 4 && !digits.starts_with('0');
    Some((char::from(cell.as_bytes()[at]), could_be_thousands))
}

/// Reads amounts from some columns of one table, where other cells may show whether `1,200` holds thousands.
pub struct Decimals {
    /// The decimal mark that some cell shows beyond doubt.
    shown: Option<char>,
    separator: u8,
    /// Whether some number has no mark at all.
    has_bare: bool,
}

impl Decimals {
    pub fn of(table: &Table<'_>, columns: &[usize]) -> Result<Decimals, Error> {
        let mut decimals = Decimals { shown: None, separator: table.separator, has_bare: false };
        table.rows(|row| {
            for cell in columns.iter().map(|&column| row.cell(column)).filter(|cell| decimal(cell).is_some()) {
                match last_mark(cell) {
                    Some((mark, false)) => decimals.shown = Some(mark),
                    Some(_) => {}
                    None => decimals.has_bare = true,
                }
            }
            Ok(decimals.shown.is_none())
        })?;
        Ok(decimals)
    }

    pub fn read(&self, cell: &str) -> Result<f64, String> {
        let number = decimal(cell).ok_or_else(|| format!("{} is not a number", quoted(cell)))?;
        let Some((mark, true)) = last_mark(cell) else { return Ok(number) };
        // Spreadsheets separate with semicolons where the comma is the decimal mark.
        let usual = match mark {
            ',' => self.separator == b';',
            _ if self.separator == b';' => false,
            _ => self.separator == b',' || !self.has_bare || !cell.ends_with('0'),
        };
        match self.shown {
            Some(shown) if shown != mark => Ok((number * 1e3).round()),
            None if !usual => {
                Err(format!("{} could hold decimals or thousands; write it without grouping", quoted(cell)))
            }
            _ => Ok(number),
        }
    }
}

/// Reads the cells of one file as whole numbers from 0.
///
/// `1.000` may be one or a thousand. It is read as one only if an earlier cell, such as `0.000`, showed that this
/// file uses that mark for decimals.
#[derive(Default)]
pub struct WholeNumbers {
    decimal_mark: Option<char>,
}

impl WholeNumbers {
    /// The number, or why the cell is none. Numbers too large for a `u64` come back as its maximum.
    #[inline]
    pub fn read(&mut self, cell: &str) -> Result<u64, String> {
        cell.parse().or_else(|_| self.read_unusual(cell))
    }

    fn read_unusual(&mut self, cell: &str) -> Result<u64, String> {
        let number = decimal(cell).ok_or_else(|| format!("{} is not a number", quoted(cell)))?;
        if number < 0.0 {
            return Err(format!("{} is negative", quoted(cell)));
        }
        if let Some((mark, could_be_thousands)) = last_mark(cell) {
            if !could_be_thousands {
                self.decimal_mark = Some(mark);
            } else if self.decimal_mark != Some(mark) {
                return Err(format!("{} could hold decimals or thousands; write it with digits only", quoted(cell)));
            }
        }
        if number.fract() != 0.0 {
            return Err(format!("{} is not a whole number; round it, or use a smaller unit", quoted(cell)));
        }
        Ok(number as u64)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn decimals_are_read_in_every_usual_spelling() {
        for cell in ["1234.5", "1234,5", "1,234.5", "1.234,5", "1 234,5", "1'234.5", "+1.2345e3"] {
            assert_eq!(decimal(cell), Some(1234.5), "{cell}");
        }
        assert_eq!([decimal("6,862,000"), decimal("6.862.000")], [Some(6_862_000.0); 2]);
        for cell in ["", "NaN", "inf", "12 34", "1,2,3", "12 m"] {
            assert_eq!(decimal(cell), None, "{cell}");
        }
    }

    #[test]
    fn three_decimals_are_ambiguous_until_the_file_shows_its_mark() {
        let mut numbers = WholeNumbers::default();
        assert!(numbers.read("1.000").unwrap_err().contains("decimals or thousands"));
        assert_eq!(numbers.read("0.000"), Ok(0));
        assert_eq!(numbers.read("1.000"), Ok(1));
        assert!(numbers.read("1,000").is_err());
    }
}
