//! Turns rows into sites: one for each id, each a hub or a tower.

use rustc_hash::FxHashMap;
use serde_json::Value;

use super::entries::TWO_ENTRIES;
use super::reading::Reading;
use super::sites::{ON_LOOP, SitesBuilder};
use crate::error::Error;
use crate::gis::{in_space, metres};
use crate::problem::SiteKind;
use crate::setting::Setting;
use crate::table::{cell_text, ensure_calculated, find_column, identifier, quoted, some_of, words, yes_or_no};

const ID: &[&str] = &["id", "site_id", "siteid", "site", "code", "ref", "name", "site_name", "nom", "fid"];
const TYPE: &[&str] = &["type", "kind", "site_type", "role", "category"];
const HUB_TYPES: [&str; 7] = ["hub", "distribution", "exchange", "pop", "depot", "central office", "pointofpresence"];
/// Two files agree on a site's position if they are within this many metres, as they may be in different systems.
const SAME_SITE: f64 = 10.0;

/// The column of ids that is named, or that has a usual name. A hub file need not have the columns of the sites.
pub(super) fn id_column(sites: &SitesBuilder, options: &Reading<'_>, are_hubs: bool) -> Result<Option<usize>, Error> {
    let by_name = options.id_column.as_deref().and_then(|name| find_column(&sites.table.columns, &[name]));
    match by_name.or_else(|| find_column(&sites.table.columns, ID)) {
        Some(column) if are_hubs => Ok(Some(column)),
        _ => sites.column(&options.id_column, ID).or_else(|error| if are_hubs { Ok(None) } else { Err(error) }),
    }
}

/// The first column with a name such as `poi_id` that tells the sites apart, which `operator_id` would not.
fn likely_id_column(sites: &SitesBuilder) -> Option<usize> {
    let table = &sites.table;
    let is_named =
        |&column: &usize| words(&table.columns[column]).iter().any(|word| word == "id" || word == "objectid");
    (0..table.columns.len()).filter(is_named).find(|&column| {
        let mut seen = FxHashMap::default();
        table.positions.iter().enumerate().all(|(site, position)| {
            let id = identifier(&sites.cell(site, Some(column))).to_string();
            !id.is_empty() && *seen.entry(id).or_insert(position) == position
        })
    })
}

/// A site may have several types, as a list or as text such as `pop;tower`.
fn has_type(cell: &Value, types: &[String]) -> bool {
    if let Value::Array(items) = cell {
        return items.iter().any(|item| has_type(item, types));
    }
    let text = cell_text(cell).to_lowercase();
    let items = text.split([';', ',', '|']).map(|item| item.trim_matches(['[', ']', '{', '}', '"', '\'', ' ']));
    items.chain([&*text]).any(|item| types.iter().any(|known| known == item || known == identifier(item)))
}

/// Gives each site its id and its kind. With `are_hubs`, the rows are those of a hub file.
pub(super) fn identify(
    sites: &mut SitesBuilder,
    options: &Reading<'_>,
    are_hubs: bool,
    warnings: &mut Vec<String>,
) -> Result<(), Error> {
    if sites.table.rows.is_empty() && sites.unplaced.is_empty() {
        return Err(Error::Usage("there are no sites".into()));
    }
    let id = id_column(sites, options, are_hubs)?.or_else(|| likely_id_column(sites));
    let kind = if are_hubs { None } else { sites.column(&options.type_column, TYPE)? };
    let demand = if are_hubs { None } else { sites.column(&options.demand_column, &[])? };
    report_unplaced(sites, id, options, warnings)?;
    let hub_types: Vec<String> = match options.hub_type.is_empty() {
        true => HUB_TYPES.map(String::from).into(),
        false => options.hub_type.iter().map(|name| name.to_lowercase()).collect(),
    };
    let (rows, positions) = (std::mem::take(&mut sites.table.rows), std::mem::take(&mut sites.table.positions));
    let (places, ticks) = (std::mem::take(&mut sites.places), tick_columns(sites));
    let mut repeated = indexmap::IndexSet::new();
    for (number, ((mut row, position), place)) in rows.into_iter().zip(positions).zip(places).enumerate() {
        let fault = |cause: String| Error::Usage(format!("{place}: {cause}"));
        let cell = |column: usize| row.get(column).map(cell_text).unwrap_or_default();
        [id, kind].into_iter().flatten().try_for_each(|column| ensure_calculated(&cell(column))).map_err(fault)?;
        let name = match id {
            Some(column) => identifier(&cell(column)).into(),
            None if are_hubs => format!("hub-{number}"),
            None => number.to_string(),
        };
        if name.is_empty() {
            return Err(fault(format!(
                "the id is empty; fill it in, or name another column with {}",
                Setting::IdColumn
            )));
        }
        let is_hub = are_hubs || kind.and_then(|kind| row.get(kind)).is_some_and(|cell| has_type(cell, &hub_types));
        let (site, is_new) = sites.table.ids.insert_full(name);
        let name = &sites.table.ids[site];
        if is_new {
            sites.table.kinds.push(SiteKind::Tower);
            sites.push(place, Some(position), row).map_err(Error::Usage)?;
        } else if name.contains(char::REPLACEMENT_CHARACTER) {
            let (name, first) = (quoted(name), &sites.places[site]);
            return Err(fault(format!("the id {name} has lost letters, and cannot be told from that at {first}")));
        } else if sites.table.positions[site] == position {
            repeated.insert(site);
            let cell = demand.and_then(|column| row.get_mut(column)).map(std::mem::take);
            sites.repeated_demands.extend(cell.map(|cell| (site, place, cell)));
            merge_row(&mut sites.table.rows[site], row, &ticks);
        } else {
            let (name, first) = (quoted(name), &sites.places[site]);
            return Err(fault(format!(
                "the id {name} is a duplicate of that at {first}, in another position; give each site its own"
            )));
        }
        if is_hub {
            sites.table.kinds[site] = SiteKind::Hub;
        }
    }
    (sites.id_column, sites.table.demand_column) = (id, demand);
    if !repeated.is_empty() {
        warnings.push(format!("rows with one id and one position are one site: {}", sites.table.list(repeated)));
    }
    warnings.extend(
        id.is_none().then(|| {
            format!("no column holds ids, so sites are known by their row; name one with {}", Setting::IdColumn)
        }),
    );
    Ok(())
}

fn report_unplaced(
    sites: &SitesBuilder,
    id: Option<usize>,
    options: &Reading<'_>,
    warnings: &mut Vec<String>,
) -> Result<(), Error> {
    let named = some_of(sites.unplaced.iter().map(|(place, row)| {
        let id = id.and_then(|id| row.get(id)).map(cell_text).filter(|id| !id.is_empty());
        id.map_or_else(|| place.clone(), |id| format!("{} ({place})", quoted(identifier(&id))))
    }));
    if named.is_empty() {
        return Ok(());
    }
    if !options.skip_unplaced || sites.table.rows.is_empty() {
        return Err(Error::Usage(format!(
            "the position is empty or not a number for {named}; fill it in, or leave such rows out with {}",
            Setting::SkipUnplaced
        )));
    }
    warnings.push(format!("left out for want of a position: {named}"));
    Ok(())
}

/// The columns in which a yes in any of a site's rows counts.
fn tick_columns(sites: &SitesBuilder) -> Vec<usize> {
    [ON_LOOP, TWO_ENTRIES].into_iter().filter_map(|names| find_column(&sites.table.columns, names)).collect()
}

/// A later row fills the gaps of the first.
fn merge_row(first: &mut Vec<Value>, later: Vec<Value>, ticks: &[usize]) {
    first.resize(first.len().max(later.len()), Value::Null);
    for (column, (kept, cell)) in first.iter_mut().zip(later).enumerate() {
        if cell_text(kept).is_empty() || (ticks.contains(&column) && yes_or_no(&cell_text(&cell)) == Ok(true)) {
            *kept = cell;
        }
    }
}

/// Adds the sites of a hub file after the others. One that is among them already becomes a hub.
pub(super) fn add_hubs(sites: &mut SitesBuilder, hubs: SitesBuilder) -> Result<(), Error> {
    let own = sites.table.columns.clone();
    let column_for = |(column, name): (usize, &String)| {
        let shared = sites.id_column.filter(|_| hubs.id_column == Some(column)).or_else(|| find_column(&own, &[name]));
        shared.unwrap_or_else(|| {
            sites.table.columns.push(name.clone());
            sites.table.columns.len() - 1
        })
    };
    let columns: Vec<usize> = hubs.table.columns.iter().enumerate().map(column_for).collect();
    let ticks = tick_columns(sites);
    for (hub, cells) in hubs.table.rows.iter().enumerate() {
        let mut row = vec![Value::Null; sites.table.columns.len()];
        cells.iter().zip(&columns).for_each(|(cell, &column)| row[column] = cell.clone());
        let position = hubs.table.positions[hub];
        let (site, is_new) = sites.table.ids.insert_full(hubs.table.ids[hub].clone());
        if is_new {
            sites.table.kinds.push(SiteKind::Hub);
            sites.push(format!("{} of the hub file", hubs.places[hub]), Some(position), row).map_err(Error::Usage)?;
        } else if metres(in_space(position), in_space(sites.table.positions[site])) <= SAME_SITE {
            sites.table.kinds[site] = SiteKind::Hub;
            merge_row(&mut sites.table.rows[site], row, &ticks);
        } else {
            let other = &sites.places[site];
            let cause = format!("the sites file has that id at {other}, in another position; give each site its own");
            return Err(hubs.fault(hub, &cause));
        }
    }
    Ok(())
}
