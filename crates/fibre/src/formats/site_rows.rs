//! Turns rows into sites: one for each id, each a hub or a tower.

use rustc_hash::FxHashMap;
use serde_json::Value;

use super::entries::TWO_ENTRIES;
use super::reading::Reading;
use super::sites::{ON_LOOP, SitesBuilder};
use super::street_policy::is_gone;
use crate::error::Error;
use crate::gis::{in_space, metres};
use crate::problem::SiteKind;
use crate::setting::Setting;
use crate::table::{cell_text, ensure_calculated, find_column, identifier, quoted, some_of, words, yes_or_no};

const ID: &[&str] = &["id", "site_id", "siteid", "site", "code", "ref", "name", "site_name", "nom", "fid"];
const TYPE: &[&str] = &["type", "kind", "site_type", "role", "category"];
const HUB_TYPES: [&str; 7] = ["hub", "distribution", "exchange", "pop", "depot", "central office", "pointofpresence"];
/// As the name of the column of demands, it says that there is none.
pub(crate) const NO_COLUMN: &str = "none";
/// Columns in which a GIS numbers the rows of each layer.
const ROW_NUMBERS: &[&str] = &["fid", "objectid", "ogc_fid", "gid", "oid"];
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
    let demand = if are_hubs { None } else { demand_column(sites, options)? };
    if !options.is_of_release_2() {
        leave_out_gone(sites, id, warnings);
    }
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

fn demand_column(sites: &SitesBuilder, options: &Reading<'_>) -> Result<Option<usize>, Error> {
    match options.demand_column.as_deref() {
        Some(NO_COLUMN) => Ok(None),
        None if options.is_of_release_2() => Ok(None),
        _ => sites.column(&options.demand_column, &["demand"]),
    }
}

/// Rows by their ids, where they have any, and their places.
fn named_rows(rows: &[(String, Vec<Value>)], id: Option<usize>) -> String {
    some_of(rows.iter().map(|(place, row)| {
        let id = id.and_then(|id| row.get(id)).map(cell_text).filter(|id| !id.is_empty());
        id.map_or_else(|| place.clone(), |id| format!("{} ({place})", quoted(identifier(&id))))
    }))
}

/// A decommissioned exchange serves nobody, and a dismantled tower needs no cable.
fn leave_out_gone(sites: &mut SitesBuilder, id: Option<usize>, warnings: &mut Vec<String>) {
    let Some(status) = find_column(&sites.table.columns, &["status", "site_status"]) else { return };
    let is_gone = |row: &[Value]| row.get(status).is_some_and(|cell| is_gone(&cell_text(cell)));
    let mut gone = sites.take_rows(|_, row| is_gone(row));
    gone.extend(sites.unplaced.extract_if(.., |(_, row)| is_gone(row)));
    if !gone.is_empty() {
        warnings.push(format!("left out, since by their status they are gone: {}", named_rows(&gone, id)));
    }
}

fn report_unplaced(
    sites: &SitesBuilder,
    id: Option<usize>,
    options: &Reading<'_>,
    warnings: &mut Vec<String>,
) -> Result<(), Error> {
    let named = named_rows(&sites.unplaced, id);
    if named.is_empty() {
        return Ok(());
    }
    if !options.skip_unplaced || sites.table.rows.is_empty() {
        return Err(Error::Usage(format!(
            "the position is empty, 0, 0 or not a number for {named}; fill it in, or leave such rows out with {}",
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

/// Whether the ids only number the rows, so that those of another file say nothing of these sites.
fn has_row_numbers(sites: &SitesBuilder) -> bool {
    let counts_from = |first: usize| (first..).zip(&sites.table.ids).all(|(number, id)| *id == number.to_string());
    let is_named_so = |column: usize| find_column(&sites.table.columns[column..=column], ROW_NUMBERS).is_some();
    sites.id_column.is_some_and(is_named_so) || counts_from(0) || counts_from(1)
}

/// Adds the sites of a hub file after the others. One that is among them already becomes a hub.
pub(super) fn add_hubs(sites: &mut SitesBuilder, hubs: SitesBuilder) -> Result<(), Error> {
    let (own, are_numbered) = (sites.table.columns.clone(), has_row_numbers(sites) && has_row_numbers(&hubs));
    let column_for = |(column, name): (usize, &String)| {
        let shared = sites.id_column.filter(|_| hubs.id_column == Some(column)).or_else(|| find_column(&own, &[name]));
        shared.unwrap_or_else(|| {
            sites.table.columns.push(name.clone());
            sites.table.columns.len() - 1
        })
    };
    let columns: Vec<usize> = hubs.table.columns.iter().enumerate().map(column_for).collect();
    sites.hidden.extend(hubs.hidden.iter().map(|&column| columns[column]));
    let ticks = tick_columns(sites);
    for (hub, cells) in hubs.table.rows.iter().enumerate() {
        let mut row = vec![Value::Null; sites.table.columns.len()];
        cells.iter().zip(&columns).for_each(|(cell, &column)| row[column] = cell.clone());
        let position = hubs.table.positions[hub];
        let is_here = |sites: &SitesBuilder, site: usize| {
            metres(in_space(position), in_space(sites.table.positions[site])) <= SAME_SITE
        };
        let mut id = hubs.table.ids[hub].clone();
        if are_numbered && sites.table.ids.get_index_of(&id).is_some_and(|site| !is_here(sites, site)) {
            id.insert_str(0, "hub-");
            if let Some(column) = sites.id_column {
                row[column] = id.clone().into();
            }
        }
        let (site, is_new) = sites.table.ids.insert_full(id);
        if is_new {
            sites.table.kinds.push(SiteKind::Hub);
            sites.push(format!("{} of the hub file", hubs.places[hub]), Some(position), row).map_err(Error::Usage)?;
        } else if is_here(sites, site) {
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
