//! The column of demands.

use serde_json::Value;

use super::reading::Reading;
use super::sites::SitesBuilder;
use crate::error::Error;
use crate::problem::SiteKind;
use crate::table::{WholeNumbers, cell_text, ensure_calculated, is_missing, quoted};

/// The largest demand of one tower. With it, sums of demand and of fibres stay far inside 64 bits.
const MAX_DEMAND: u64 = 1_000_000_000;

/// Nothing, if the cell has no value. With `takes_errors`, `#N/A` is none.
fn demand_in(cell: &Value, numbers: &mut WholeNumbers, takes_errors: bool) -> Result<Option<u32>, String> {
    let text = cell_text(cell);
    if !(takes_errors && is_missing(&text)) {
        ensure_calculated(&text)?;
    }
    match (!is_missing(&text)).then(|| numbers.read(&text)).transpose()? {
        Some(demand) if demand > MAX_DEMAND => Err(format!("{} is above the limit of {MAX_DEMAND}", quoted(&text))),
        demand => Ok(demand.map(|demand| demand as u32)),
    }
}

/// Each site's demand, if a column holds them. The cells of hubs may hold anything. A tower with several rows takes
/// the largest of their demands, and its own row is changed to say so.
pub(super) fn read_demands(
    sites: &mut SitesBuilder,
    options: &Reading<'_>,
    warnings: &mut Vec<String>,
) -> Result<Option<Vec<u32>>, Error> {
    let Some(column) = sites.table.demand_column else { return Ok(None) };
    let (name, count) = (quoted(&sites.table.columns[column]), sites.table.rows.len());
    let (mut numbers, mut demands) = (WholeNumbers::default(), vec![None; count]);
    let towers: Vec<usize> = (0..count).filter(|&site| sites.table.kinds[site] == SiteKind::Tower).collect();
    for &tower in &towers {
        let demand = demand_in(
            sites.table.rows[tower].get(column).unwrap_or(&Value::Null),
            &mut numbers,
            options.is_of_release_2(),
        );
        demands[tower] = demand.map_err(|cause| sites.fault(tower, &format!("the demand in {name}: {cause}")))?;
    }
    let mut disputed = indexmap::IndexSet::new();
    for (site, place, cell) in std::mem::take(&mut sites.repeated_demands) {
        if sites.table.kinds[site] == SiteKind::Tower {
            let id = quoted(&sites.table.ids[site]);
            let fault = |cause| Error::Usage(format!("{place}, site {id}: the demand in {name}: {cause}"));
            let demand = demand_in(&cell, &mut numbers, options.is_of_release_2()).map_err(fault)?;
            disputed.extend(demand.zip(demands[site]).filter(|(a, b)| a != b).map(|_| site));
            if demand > demands[site] {
                (demands[site], sites.table.rows[site][column]) = (demand, cell);
            }
        }
    }
    if !disputed.is_empty() {
        let disputed = sites.table.list(disputed);
        warnings
            .push(format!("the rows of one site differ in {name}, and the largest counts, not their sum: {disputed}"));
    }
    let unknown = || towers.iter().copied().filter(|&tower| demands[tower].is_none());
    let worded = sites.table.list(unknown().filter(|&tower| !sites.cell(tower, Some(column)).is_empty()));
    if options.demand_column.is_some() && !towers.is_empty() && unknown().count() == towers.len() {
        warnings.push(format!("no tower has a number in {name}, so every demand is 1"));
    } else if !worded.is_empty() {
        warnings.push(format!("{name} holds a word for no value, so the demand is 1 at {worded}"));
    }
    Ok(Some(demands.into_iter().map(|demand| demand.unwrap_or(1)).collect()))
}
