//! What a metre of cable costs along some streets.

use serde_json::Value;

use super::attributes::items;
use crate::table::{cell_text, decimal, last_mark, quoted};

const MAX_COST_PER_METRE: f64 = 10_000.0;

/// What a metre of some streets costs. As text it is `highway=motorway:5`, `duct=yes:0.2` or `access=no:forbidden`.
#[derive(Clone, Debug, PartialEq)]
pub struct CostRule {
    pub(super) attribute: String,
    pub(super) value: String,
    /// None if the line may not be used.
    pub(super) cost: Option<f64>,
}

impl std::str::FromStr for CostRule {
    type Err = String;

    fn from_str(text: &str) -> Result<CostRule, String> {
        let parts = text.rsplit_once(':').and_then(|(test, cost)| Some((test.split_once('=')?, cost.trim())));
        let ((attribute, value), cost) =
            parts.ok_or("write ATTRIBUTE=VALUE:COST, as in duct=yes:0.2 or highway=motorway:forbidden")?;
        if last_mark(cost) == Some((',', true)) {
            return Err(ambiguous(cost));
        }
        Ok(CostRule { attribute: attribute.trim().into(), value: value.trim().to_lowercase(), cost: read_cost(cost)? })
    }
}

impl std::fmt::Display for CostRule {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        let cost = self.cost.map_or("forbidden".into(), |cost| cost.to_string());
        write!(f, "{}={}:{cost}", self.attribute, self.value)
    }
}

fn ambiguous(text: &str) -> String {
    format!("the cost per metre {} could hold decimals or thousands; write it without grouping", quoted(text))
}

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
            Some((mark, false)) => self.shown.extend((!self.shown.contains(&mark)).then_some(mark)),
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

fn read_cost(text: &str) -> Result<Option<f64>, String> {
    if text.eq_ignore_ascii_case("forbidden") {
        return Ok(None);
    }
    let cost = decimal(text).filter(|cost| (0.0..=MAX_COST_PER_METRE).contains(cost));
    cost.map(Some).ok_or_else(|| {
        format!(
            "the cost per metre {} is neither a number from 0 to {MAX_COST_PER_METRE} nor 'forbidden'",
            quoted(text)
        )
    })
}
