//! A layer's column of costs per metre.

use serde_json::Value;

use super::attributes::items;
use crate::scenario::{ambiguous, read_cost};
use crate::table::{cell_text, last_mark};

/// The cells of a layer's column of costs. As in a table, the others may show whether `1,200` holds thousands.
#[derive(Default)]
pub(crate) struct CostCells {
    /// The decimal marks that some text shows beyond doubt.
    shown: Vec<char>,
    /// Whether some text is a number with no mark at all.
    has_bare: bool,
    /// A text in doubt with a comma, one with a point, and one with a point that ends in 0.
    in_doubt: [Option<String>; 3],
}

impl CostCells {
    /// An empty cell costs 1, and a list as much as its dearest item.
    pub fn read(&mut self, cell: &Value) -> Result<Option<f64>, String> {
        let text = cell_text(cell);
        if text.starts_with('[') {
            let costs: Result<Vec<_>, _> = items(cell).iter().map(|item| read_cost(item)).collect();
            return Ok(costs?.into_iter().reduce(|a, b| Some(a?.max(b?))).unwrap_or(Some(1.0)));
        }
        let cost = if text.is_empty() { Some(1.0) } else { read_cost(&text)? };
        match last_mark(&text) {
            _ if !cell.is_string() || text.is_empty() || cost.is_none() => {}
            Some((mark, true)) => {
                let kind = if mark == ',' { 0 } else { 1 + usize::from(text.ends_with('0')) };
                self.in_doubt[kind].get_or_insert(text);
            }
            Some((mark, false)) if self.shown.contains(&mark) => {}
            Some((mark, false)) => self.shown.push(mark),
            None => self.has_bare = true,
        }
        Ok(cost)
    }

    /// Every cell was read as holding decimals, which this confirms.
    pub fn ensure_unambiguous(&self) -> Result<(), String> {
        let [comma, point] = [',', '.'].map(|mark| self.shown.contains(&mark));
        let is_unsure = [!comma, comma && !point, (comma || self.has_bare) && !point];
        let unsure =
            self.in_doubt.iter().zip(is_unsure).find_map(|(text, is_unsure)| text.as_ref().filter(|_| is_unsure));
        unsure.map_or(Ok(()), |text| Err(ambiguous(text)))
    }
}
