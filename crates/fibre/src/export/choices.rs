//! What a design has chosen, as tables: the build order, its phases, the unserved towers and the candidate hubs.

use serde_json::{Value, json};

use super::sheet::Sheet;
use super::works::{coordinate_columns, coordinates, text_cell};
use crate::assess::{AssessedDesign, Rollout};
use crate::problem::{MILLS, Site};

/// Each row gets its site's id and name before it, and its position after it.
fn of_sites(
    title: &'static str,
    assessed: &AssessedDesign<'_>,
    columns: &str,
    rows: impl Iterator<Item = (Site, Vec<Value>)>,
) -> Sheet {
    let (table, names) = (&assessed.map.sites, assessed.map.sites.names());
    let row = |(site, own): (Site, Vec<Value>)| {
        let mut row = vec![json!(table.ids[site.index()])];
        row.extend(names.get(site.index()).map(|name| text_cell(name)));
        row.into_iter().chain(own).chain(coordinates(assessed, table.positions[site.index()])).collect()
    };
    let name = if names.is_empty() { "" } else { "name," };
    Sheet::new(title, &format!("id,{name}{columns},{}", coordinate_columns(assessed)), rows.map(row).collect())
}

/// A whole amount has no decimals.
fn number(amount: f64) -> Value {
    if amount.fract() == 0.0 { json!(amount as i64) } else { json!(amount) }
}

fn value_of(assessed: &AssessedDesign<'_>, tower: Site) -> Value {
    assessed.problem.value(tower).map_or(Value::Null, |value| number(value as f64 / MILLS))
}

/// The towers in build order, with what each adds.
pub(crate) fn build_order(assessed: &AssessedDesign<'_>, rollout: &Rollout) -> Sheet {
    let problem = assessed.problem;
    let mut cables = vec![(0, None); problem.site_count()];
    for cable in assessed.cables() {
        for tower in cable.towers {
            cables[tower.index()] = (cable.ring, cable.chain);
        }
    }
    let rows = (1..).zip(&rollout.steps).map(|(order, step)| {
        let (ring, chain) = cables[step.tower.index()];
        let row = vec![
            json!(order),
            json!(rollout.of_site(step.tower)),
            json!(assessed.names.of(ring, chain)),
            json!(step.added),
            json!(step.cost),
            if problem.has_optional_sites() { value_of(assessed, step.tower) } else { json!(1) },
            number(step.value),
        ];
        (step.tower, row)
    });
    of_sites("Rollout", assessed, "order,phase,cable,added,cost_so_far,value,value_so_far", rows)
}

#[cfg(feature = "map-formats")]
fn phases(assessed: &AssessedDesign<'_>, rollout: &Rollout) -> Sheet {
    let problem = assessed.problem;
    let row = |phase: &crate::assess::Phase| {
        let opened = phase.hubs.iter().filter(|hub| problem.choices.candidates.contains_key(hub));
        let opened: Vec<String> = opened.map(|&hub| problem.id(hub)).collect();
        let mut row = vec![json!(phase.phase), json!(phase.added), json!(phase.cost), json!(phase.sites)];
        row.extend([number(phase.value), json!(phase.worst_dig), text_cell(&opened.join("; "))]);
        row
    };
    let columns = "phase,added,cost_so_far,sites_so_far,value_so_far,worst_dig,hubs_opened";
    Sheet::new("Phases", columns, rollout.phases.iter().map(row).collect())
}

/// The most valuable first.
#[cfg(feature = "map-formats")]
fn unserved(assessed: &AssessedDesign<'_>) -> Sheet {
    let row = |tower: Site| (tower, vec![value_of(assessed, tower), json!(assessed.why_unserved(tower))]);
    of_sites("Unserved", assessed, "value,why", assessed.unserved_by_value().into_iter().map(row))
}

#[cfg(feature = "map-formats")]
fn hubs(assessed: &AssessedDesign<'_>) -> Sheet {
    let row = |hub: crate::assess::HubUse| {
        let (price, trunk) = (hub.price.map(super::works::money), hub.trunk.map(|ring| assessed.names.of(ring, None)));
        (hub.site, vec![json!(hub.status()), json!(price), json!(trunk), json!(hub.loops), json!(hub.towers)])
    };
    of_sites("Hubs", assessed, "status,price,trunk,loops,towers", assessed.hub_uses().into_iter().map(row))
        .with_two_decimals("price")
}

/// Those that the run calls for.
#[cfg(feature = "map-formats")]
pub(super) fn sheets(assessed: &AssessedDesign<'_>) -> Vec<Sheet> {
    let mut sheets = Vec::new();
    if let Some(rollout) = &assessed.rollout {
        sheets.extend([phases(assessed, rollout), build_order(assessed, rollout)]);
    }
    if assessed.problem.has_optional_sites() {
        sheets.push(unserved(assessed));
    }
    if assessed.problem.has_candidate_hubs() {
        sheets.push(hubs(assessed));
    }
    sheets
}
