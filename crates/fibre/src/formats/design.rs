//! Designs from files: the contest's text, a VRPLIB solution, a TSPLIB tour, or a GeoJSON or GeoPackage in which sites go by their ids.

use std::collections::BTreeMap;
use std::path::Path;

use geo_types::Geometry;
use serde_json::Value;

use super::solution::Solution;
use super::trench::check_trench;
use crate::build::{check, check_layer};
use crate::check::{Cable, Verdict, Violation, cables_of_text, lock_lines};
use crate::error::Error;
use crate::gis::{Feature, Position, Wanted, is_layer, read_layer};
use crate::model::{BuiltFibres, Chain, Design, DrawnLock, Instance, LAYER_VERSION, Site};
use crate::setting::Setting;
use crate::source::Source;
use crate::table::{cell_text, identifier, quoted, read_text, yes_or_no};

/// Twice what a design of the largest map takes.
const MAX_DESIGN_BYTES: u64 = 32 << 20;

/// Several parts count as one line, so that a gap between them is judged like any other stretch.
fn line_of(geometry: &Geometry) -> Option<Vec<Position>> {
    let parts = match geometry {
        Geometry::LineString(line) => std::slice::from_ref(line),
        Geometry::MultiLineString(lines) => &lines.0,
        _ => &[],
    };
    Some(parts.iter().flatten().map(|vertex| [vertex.x, vertex.y]).collect::<Vec<_>>()).filter(|line| !line.is_empty())
}

/// A cable as a layer has it.
#[derive(Clone)]
pub(super) struct Listed {
    pub is_loop: bool,
    /// Its sites, of which there is at least one.
    pub ids: Result<Vec<String>, String>,
    pub line: Option<Vec<Position>>,
}

/// Gives nothing for a feature that is no cable.
pub(super) fn listed_cable(feature: &Feature) -> Result<Option<Listed>, String> {
    let text = |name: &str| feature.properties.get(name).map(cell_text).unwrap_or_default();
    let is_line = !matches!(feature.geometry, Some(Geometry::Point(_)));
    if !is_line || !["loop", "chain"].contains(&&*text("kind")) {
        return Ok(None);
    }
    if text("version").parse().is_ok_and(|version: u32| version > LAYER_VERSION) {
        return Err(format!("this design has version {}; upgrade Ringwright to read it", text("version")));
    }
    // A list passes through some formats only as its JSON text.
    let ids = serde_json::from_str::<Vec<Value>>(&text("sites")).ok().filter(|ids| !ids.is_empty());
    let ids = ids.map(|ids| ids.iter().map(|id| identifier(&cell_text(id)).into()).collect());
    Ok(Some(Listed {
        is_loop: text("kind") == "loop",
        ids: ids.ok_or_else(|| "the cable has no list of sites".into()),
        line: feature.geometry.as_ref().and_then(line_of),
    }))
}

/// By the number of a cable's feature.
type FibreOrders = BTreeMap<usize, BuiltFibres>;

/// Without `fibre_places`, each tower has one place.
fn built_fibres(instance: &Instance, feature: &Feature) -> Option<BuiltFibres> {
    let text = |name: &str| feature.properties.get(name).map(cell_text).filter(|text| !text.is_empty());
    let ids: Vec<String> = serde_json::from_str(&text("fibre_order")?).ok()?;
    let places: Vec<u32> =
        text("fibre_places").map_or(Some(vec![1; ids.len()]), |list| serde_json::from_str(&list).ok())?;
    let runs = ids.iter().zip(&places).map(|(id, &places)| (instance.site(id), places as usize));
    (places.len() == ids.len()).then(|| runs.collect())
}

/// Release 1 numbered the rows of some files that now have ids, such as those with a column `poi_id`. A cable is taken
/// for one of its own if its line passes the sites of those rows, and not the sites with those ids.
fn sites_by_row(instance: &Instance, ids: &[String], line: &[Position]) -> Option<Vec<Site>> {
    let positions = &instance.map.as_ref()?.sites.positions;
    let rows: Vec<Site> = ids
        .iter()
        .map(|id| id.parse().ok().filter(|&row| row < positions.len()).map(Site::at))
        .collect::<Option<_>>()?;
    let is_passed = |site: Site| line.contains(&positions[site.index()]);
    let fits_ids = || ids.iter().all(|id| instance.site(id).is_some_and(is_passed));
    (rows.iter().all(|&row| is_passed(row)) && !fits_ids()).then_some(rows)
}

/// Gives nothing for a file that is no map layer.
fn read_cables(instance: &Instance, path: &Path, fibre_orders: &mut FibreOrders) -> Result<Option<Vec<Cable>>, Error> {
    if !is_layer(&Source::from(path)) {
        return Ok(None);
    }
    let mut cables = Vec::new();
    read_layer(
        &Source::from(path),
        Wanted { name: Some("cables"), has_lines: true, setting: Setting::StreetsLayer },
        &mut |feature| {
            let Some(Listed { is_loop, ids, line }) = listed_cable(&feature)? else { return Ok(()) };
            let site = |id: &String| instance.site(id).ok_or_else(|| format!("there is no site {}", quoted(id)));
            let locked = feature.properties.get("locked").map(cell_text).unwrap_or_default();
            fibre_orders.extend(built_fibres(instance, &feature).map(|runs| (feature.number, runs)));
            let by_rows =
                ids.as_ref().ok().zip(line.as_deref()).and_then(|(ids, line)| sites_by_row(instance, ids, line));
            cables.push(Cable {
                number: feature.number,
                is_loop,
                sites: by_rows.map_or_else(|| ids.and_then(|ids| ids.iter().map(site).collect()), Ok),
                is_marked_locked: yes_or_no(&locked).map_err(|cause| format!("locked: {cause}"))?,
                line,
            });
            Ok(())
        },
    )?;
    Ok(Some(cables))
}

/// [`check`] on a file, which may also be a VRPLIB solution, a TSPLIB tour, or a design's GeoJSON or GeoPackage. The
/// last two name sites by id, and under the build objective their lines are judged and priced as they are drawn.
///
/// # Errors
/// If the file cannot be read. Faults inside it are violations.
pub fn check_file(instance: &Instance, path: impl AsRef<Path>) -> Result<Verdict, Error> {
    match read_cables(instance, path.as_ref(), &mut FibreOrders::new()) {
        Ok(None) => {
            let text = read_text(&Source::from(path.as_ref()), MAX_DESIGN_BYTES)?;
            let solution = || Solution::parse(instance, &text).map(|solution| solution.check(instance));
            Ok(check_trench(instance, &text).or_else(solution).unwrap_or_else(|| check(instance, &text)))
        }
        Ok(Some(cables)) => Ok(check_layer(instance, &cables)),
        Err(Error::Input { line, cause, .. }) => Ok(Verdict::unreadable(line, cause)),
        Err(error) => Err(error),
    }
}

/// Locks the cables of an earlier design: those whose `locked` property is true or, if there are none, all of them.
/// A cable that has a line keeps it. What is doubtful about one is added to the instance's `warnings`.
///
/// # Errors
/// If the file cannot be read, or a cable to be locked names a site that the instance does not have.
pub fn lock(instance: &mut Instance, path: &Path) -> Result<(), Error> {
    lock_file(instance, path, false)
}

/// [`lock`] for all the cables, marked or not. After a phase, only those of the phases before it are marked.
///
/// # Errors
/// As for [`lock`].
pub fn lock_all(instance: &mut Instance, path: &Path) -> Result<(), Error> {
    lock_file(instance, path, true)
}

fn lock_file(instance: &mut Instance, path: &Path, all: bool) -> Result<(), Error> {
    let mut fibre_orders = FibreOrders::new();
    let mut cables = match read_cables(instance, path, &mut fibre_orders)? {
        Some(cables) => cables,
        None => {
            let text = read_text(&Source::from(path), MAX_DESIGN_BYTES)?;
            let cables =
                Solution::parse(instance, &text).map_or_else(|| cables_of_text(instance, &text), Solution::cables);
            cables.map_err(|Violation { line, message, .. }| Error::Input {
                path: path.into(),
                line,
                cause: message,
            })?
        }
    };
    cables.iter_mut().for_each(|cable| cable.is_marked_locked |= all);
    let (marked, count) = (cables.iter().filter(|cable| cable.is_marked_locked).count(), cables.len());
    instance.warnings.extend((1..count).contains(&marked).then(|| {
        format!(
            "{marked} of the {count} cables are marked locked, and the others may change; {} keeps them all",
            Setting::LockAll
        )
    }));
    lock_cables(instance, cables, fibre_orders).map_err(Error::from_file(path))?;
    instance.sources.push(path.into());
    Ok(())
}

/// Locks every cable of a design in memory.
///
/// # Errors
/// If it has no cable, or names a site that the instance does not have.
pub fn lock_design(instance: &mut Instance, design: &Design) -> Result<(), Error> {
    let cables = cables_of_text(instance, &design.to_string()).map_err(|fault| Error::Usage(fault.message))?;
    lock_cables(instance, cables, FibreOrders::new())
}

fn lock_cables(instance: &mut Instance, cables: Vec<Cable>, mut fibre_orders: FibreOrders) -> Result<(), Error> {
    if cables.is_empty() {
        return Err(Error::Usage("there is no loop or chain to lock".into()));
    }
    let locks_all = !cables.iter().any(|cable| cable.is_marked_locked);
    let mut lines = Vec::new();
    for Cable { number, is_loop, sites, line, .. } in
        cables.into_iter().filter(|cable| locks_all || cable.is_marked_locked)
    {
        let sites = sites.map_err(|cause| Error::Usage(format!("cable {number}: {cause}, so it cannot be locked")))?;
        let is_in_order = sites.len() > 1 && (!is_loop || instance.is_hub(sites[0]));
        let stops = || sites.iter().chain(is_loop.then_some(&sites[0])).copied().collect();
        lines.extend(line.filter(|_| is_in_order).map(|line| DrawnLock { stops: stops(), line }));
        instance.constraints.built_fibres.extend(sites.get(1).copied().zip(fibre_orders.remove(&number)));
        match sites.split_first() {
            Some((_, [])) | None => {}
            Some(_) if is_loop => {
                let hub = sites.iter().position(|&site| instance.is_hub(site)).unwrap_or(0);
                instance.constraints.locked_loops.push([&sites[hub..], &sites[..hub]].concat());
            }
            Some((&anchor, towers)) => instance.constraints.locked_chains.push(Chain { anchor, towers: towers.into() }),
        }
    }
    let changed = {
        let built = instance.as_built();
        instance.list(instance.towers().filter(|&tower| built.demand(tower) != instance.demand(tower)))
    };
    instance.warnings.extend((!changed.is_empty()).then(|| {
        let setting = Setting::DemandColumn;
        format!("the locked cables were built for other demands at {changed}; if that is not meant, check {setting}")
    }));
    lock_lines(instance, lines);
    Ok(())
}
