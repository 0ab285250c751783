//! Reads the attributes of a Shapefile.
//!
//! `dbase` hides deleted rows, so that the others no longer pair with their shapes. It also rounds long whole numbers,
//! and refuses the empty dates that GDAL writes.

use indexmap::IndexMap;
use serde_json::Value;

use super::code_page::CodePage;

/// The length of the header's fixed part, and of each field's description.
const BLOCK: usize = 32;

struct Field<'b> {
    name: &'b [u8],
    kind: u8,
    place: std::ops::Range<usize>,
}

pub(super) struct Dbf<'b> {
    fields: Vec<Field<'b>>,
    pub rows: Vec<&'b [u8]>,
    pub driver: u8,
}

fn up_to_nul(bytes: &[u8]) -> &[u8] {
    bytes.split(|&byte| byte == 0).next().unwrap_or_default()
}

impl<'b> Dbf<'b> {
    /// Nothing, if it is damaged or cut short.
    pub fn parse(bytes: &'b [u8]) -> Option<Dbf<'b>> {
        let header = bytes.first_chunk::<BLOCK>()?;
        let number = |bytes: &[u8]| bytes.iter().rev().fold(0, |sum, &byte| sum << 8 | usize::from(byte));
        let (count, start, width) = (number(&header[4..8]), number(&header[8..10]), number(&header[10..12]));
        // The first byte of a row marks its deletion.
        let mut end = 1;
        let described = bytes.get(BLOCK..start)?.chunks_exact(BLOCK).take_while(|field| field[0] != b'\r');
        let field = |field: &'b [u8]| {
            let from = end;
            end += usize::from(field[16]);
            Field { name: up_to_nul(&field[..11]), kind: field[11], place: from..end }
        };
        let fields = described.map(field).collect();
        let rows = bytes[start..].get(..count.checked_mul(width)?).filter(|_| end <= width)?;
        Some(Dbf { fields, rows: rows.chunks_exact(width).collect(), driver: header[29] })
    }

    pub fn is_deleted(row: &[u8]) -> bool {
        row[0] == b'*'
    }

    /// Nothing, if some text is not in this encoding. Only where it `is_declared` is a cell known to be cut in the
    /// middle of a letter, as writers do at its width, and not to end in a letter of another encoding.
    pub fn properties(&self, row: &[u8], page: CodePage, is_declared: bool) -> Option<IndexMap<String, Value>> {
        let property = |field: &Field<'_>| {
            let cell = &row[field.place.clone()];
            let value = match field.kind {
                b'C' | b'V' => {
                    let text = page.decode(
                        up_to_nul(cell).trim_ascii_end(),
                        is_declared && up_to_nul(cell).trim_ascii_end() == cell,
                    )?;
                    Some(text.trim()).filter(|text| !text.is_empty()).map(Value::from)
                }
                kind => value(kind, cell),
            };
            Some((page.decode(field.name, is_declared)?.trim().into(), value.unwrap_or_default()))
        };
        self.fields.iter().map(property).collect()
    }
}

/// Of a cell that holds no text.
fn value(kind: u8, cell: &[u8]) -> Option<Value> {
    // FoxPro keeps these as binary numbers.
    match kind {
        b'I' | b'+' => return Some(i32::from_le_bytes(cell.try_into().ok()?).into()),
        b'B' | b'O' => return Some(f64::from_le_bytes(cell.try_into().ok()?).into()),
        b'Y' => return Some((i64::from_le_bytes(cell.try_into().ok()?) as f64 / 1e4).into()),
        _ => {}
    }
    let text = str::from_utf8(up_to_nul(cell)).ok()?;
    let text = Some(text.trim()).filter(|text| !text.is_empty())?;
    match kind {
        b'D' => text.contains(|c| c != '0').then(|| text.into()),
        b'L' => Some("TtYy".contains(text)).filter(|&is_true| is_true || "FfNn".contains(text)).map(Value::from),
        b'N' | b'F' if !text.starts_with('*') => {
            let whole = text.split_once('.').filter(|(_, rest)| rest.bytes().all(|digit| digit == b'0'));
            let whole = whole.map_or(text, |(whole, _)| whole);
            Some(match whole.parse::<i64>() {
                Ok(number) => number.into(),
                Err(_) if whole.bytes().all(|byte| byte.is_ascii_digit()) && !whole.is_empty() => whole.into(),
                Err(_) => text.replace(',', ".").parse::<f64>().map_or_else(|_| text.into(), Value::from),
            })
        }
        _ => None,
    }
}
