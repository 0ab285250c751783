//! What a metre of cable costs along some streets.

use crate::table::{decimal, last_mark, quoted};

const MAX_COST_PER_METRE: f64 = 10_000.0;

/// What a metre of some streets costs. As text it is `highway=motorway:5`, `duct=yes:0.2` or `access=no:forbidden`.
#[derive(Clone, Debug, PartialEq)]
pub struct CostRule {
    pub(crate) attribute: String,
    pub(crate) value: String,
    /// None if the line may not be used.
    pub(crate) cost: Option<f64>,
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

pub(crate) fn ambiguous(text: &str) -> String {
    format!("the cost per metre {} could hold decimals or thousands; write it without grouping", quoted(text))
}

pub(crate) fn read_cost(text: &str) -> Result<Option<f64>, String> {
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
