//! What a workbook says of a sheet besides its values.

use std::collections::BTreeMap;
use std::ops::Range;

use calamine::Dimensions;

use super::sheet::Sheet;

/// Rows and columns count from 0.
#[derive(Default)]
pub(super) struct SheetLayout {
    pub merged: Vec<Dimensions>,
    pub hidden_columns: Vec<Range<u32>>,
    /// Cells that calamine gives as empty, with what they hold.
    pub unread: Vec<((u32, u32), String)>,
}

impl SheetLayout {
    /// Gives a merged cell's value to every row that it spans. `charge` is told the bytes of each copy, and may refuse.
    pub fn apply<E>(self, sheet: &mut Sheet, mut charge: impl FnMut(usize) -> Result<(), E>) -> Result<(), E> {
        sheet.hidden_columns = self.hidden_columns;
        if self.merged.is_empty() && self.unread.is_empty() {
            return Ok(());
        }
        let mut cells: BTreeMap<(u32, u32), Box<str>> = std::mem::take(&mut sheet.cells).into_iter().collect();
        cells.extend(self.unread.into_iter().map(|(at, text)| (at, text.into())));
        let last_row = cells.last_key_value().map_or(0, |(at, _)| at.0);
        for Dimensions { start, end } in self.merged {
            let Some(text) = cells.get(&start).cloned() else { continue };
            for row in (start.0..=end.0.min(last_row)).skip(1) {
                charge(text.len() + size_of::<((u32, u32), Box<str>)>())?;
                cells.insert((row, start.1), text.clone());
            }
        }
        sheet.cells = cells.into_iter().collect();
        Ok(())
    }
}
