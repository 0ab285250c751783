//! Measures an `.xls` before calamine opens it, which gives each cell its own copy of a shared text, and finds
//! its hidden columns. The records are those of [MS-XLS] 2.4.

use std::io::{self, Read, Seek};
use std::ops::Range;

const EOF: u16 = 0x0a;
const CONTINUE: u16 = 0x3c;
const COLUMN_INFO: u16 = 0x7d;
const BOUND_SHEET: u16 = 0x85;
const SHARED_TEXTS: u16 = 0xfc;
const SHARED_TEXT_CELL: u16 = 0xfd;
const BOF: u16 = 0x809;

/// The flags of a shared text.
const IS_WIDE: u8 = 1;
const HAS_PHONETICS: u8 = 4;
const HAS_STYLES: u8 = 8;

/// The type and content of each record of the substream that starts here. One that is nested, as a chart is, is included.
fn records(mut stream: &[u8]) -> impl Iterator<Item = (u16, &[u8])> {
    let mut depth = 0;
    std::iter::from_fn(move || {
        let (&[a, b, c, d], rest) = stream.split_first_chunk()?;
        let (kind, content);
        (kind, (content, stream)) =
            (u16::from_le_bytes([a, b]), rest.split_at_checked(u16::from_le_bytes([c, d]).into())?);
        depth += i64::from(kind == BOF) - i64::from(kind == EOF);
        (kind != EOF || depth > 0).then_some((kind, content))
    })
}

/// Takes a little-endian number of so many bytes.
fn take(bytes: &mut &[u8], count: usize) -> Option<usize> {
    Some(bytes.split_off(..count)?.iter().rev().fold(0, |number, &byte| number << 8 | usize::from(byte)))
}

/// The characters in each text of the table, which runs on over several `parts`.
fn text_lengths<'a>(mut parts: impl Iterator<Item = &'a [u8]>) -> impl Iterator<Item = usize> {
    let mut part = parts.next().and_then(|first| first.get(8..)).unwrap_or_default();
    std::iter::from_fn(move || {
        while part.is_empty() {
            part = parts.next()?;
        }
        let (length, mut flags) = (take(&mut part, 2)?, take(&mut part, 1)? as u8);
        let styles = if flags & HAS_STYLES == 0 { 0 } else { 4 * take(&mut part, 2)? };
        let mut trailing = styles + if flags & HAS_PHONETICS == 0 { 0 } else { take(&mut part, 4)? };
        let mut left = length;
        loop {
            let width = 1 + usize::from(flags & IS_WIDE);
            let here = left.min(part.len() / width);
            (part, left) = (&part[here * width..], left - here);
            if left == 0 {
                break;
            }
            // Characters that continue say again how wide they are.
            part = parts.next()?;
            flags = take(&mut part, 1)? as u8;
        }
        while trailing > part.len() {
            (trailing, part) = (trailing - part.len(), parts.next()?);
        }
        part = &part[trailing..];
        Some(length)
    })
}

/// Whether the cells of all sheets hold more characters than `limit`. Each record counts as one at least.
pub(super) fn holds_more(stream: &[u8], limit: u64) -> bool {
    let globals: Vec<_> = records(stream).collect();
    let table = globals.iter().rposition(|record| record.0 == SHARED_TEXTS).map_or(&[][..], |start| &globals[start..]);
    let parts = (0..).zip(table).take_while(|(index, record)| *index == 0 || record.0 == CONTINUE);
    let lengths: Vec<usize> = text_lengths(parts.map(|(_, record)| record.1)).collect();
    let mut total = 0;
    sheets(stream).flat_map(records).any(|(kind, content)| {
        let text = || lengths.get(take(&mut content.get(6..).filter(|_| kind == SHARED_TEXT_CELL)?, 4)?);
        total += text().map_or(1, |&length| length as u64);
        total > limit
    })
}

/// The stream from where each sheet starts.
fn sheets(stream: &[u8]) -> impl Iterator<Item = &[u8]> {
    let starts = records(stream).filter(|record| record.0 == BOUND_SHEET);
    starts.map(|(_, mut content)| take(&mut content, 4).and_then(|start| stream.get(start..)).unwrap_or_default())
}

/// Per sheet of any type, in the workbook's order.
pub(super) fn hidden_columns(stream: &[u8]) -> impl Iterator<Item = Vec<Range<u32>>> {
    let hidden = |(_, mut content): (u16, &[u8])| {
        let (first, last) = (take(&mut content, 2)? as u32, take(&mut content, 2)? as u32);
        // The flags follow the width and the format.
        (content.get(4)? & 1 == 1).then_some(first..last + 1)
    };
    sheets(stream)
        .map(move |sheet| records(sheet).filter(|record| record.0 == COLUMN_INFO).filter_map(hidden).collect())
}

/// The records of the workbook. A file that cannot be read has none, and is left for calamine to refuse.
pub(super) fn workbook_stream(file: impl Read + Seek, limit: u64) -> Vec<u8> {
    let read = || -> io::Result<Vec<u8>> {
        let (mut container, mut stream) = (cfb::CompoundFile::open(file)?, Vec::new());
        container.open_stream("Workbook")?.take(limit).read_to_end(&mut stream).map(|_| stream)
    };
    read().unwrap_or_default()
}

#[cfg(test)]
mod tests {
    use super::*;

    fn record(kind: u16, content: &[u8]) -> Vec<u8> {
        [&kind.to_le_bytes(), &(content.len() as u16).to_le_bytes(), content].concat()
    }

    #[test]
    fn texts_are_counted_for_each_cell_of_each_sheet_however_they_are_split() {
        // "abc" with a style, which turns wide and whose style is split too; and then 7 letters.
        let first = [&[0; 8][..], &[3, 0, HAS_STYLES, 1, 0, b'a']].concat();
        let table = [
            record(SHARED_TEXTS, &first),
            record(CONTINUE, &[IS_WIDE, b'b', 0, b'c', 0, 9, 9]),
            record(CONTINUE, b"\x09\x09\x07\0\0letters"),
        ];
        let start = table.concat().len() as u32 + 2 * 8 + 4;
        let cells = [0, 1, 1].map(|text| record(SHARED_TEXT_CELL, &[0, 0, 0, 0, 0, 0, text, 0, 0, 0]));
        let sheets = record(BOUND_SHEET, &start.to_le_bytes()).repeat(2);
        let stream = [sheets, table.concat(), record(EOF, &[]), cells.concat(), record(EOF, &[])].concat();
        assert!(holds_more(&stream, 33) && !holds_more(&stream, 34));
    }

    #[test]
    fn only_columns_with_the_flag_are_hidden() {
        let columns = [[0, 1, 0], [2, 4, 1]]
            .map(|[first, last, flag]| record(COLUMN_INFO, &[first, 0, last, 0, 9, 9, 1, 0, flag, 0]));
        let stream = [record(BOUND_SHEET, &12_u32.to_le_bytes()), record(EOF, &[]), columns.concat()].concat();
        assert_eq!(hidden_columns(&stream).flatten().flatten().collect::<Vec<_>>(), [2, 3, 4]);
    }
}
