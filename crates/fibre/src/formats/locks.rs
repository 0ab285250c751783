//! An earlier design becomes the locks of a problem.

use std::sync::Arc;

use super::design::read_listing;
use crate::check::{Tracer, first_stray, parts, refine};
use crate::error::Error;
use crate::export::{Label, marks_of};
use crate::gis::read_metadata;
use crate::problem::{Form, Lineage, Listed, Listing, Locks, Map, Problem};
use crate::setting::Setting;
use crate::source::Source;
use crate::table::some_of;

/// The cables that the planner has marked locked or, with `all` or no such mark, all of them. Each loop starts at a hub.
fn chosen(problem: &Problem, file: &Source, all: bool, warnings: &mut Vec<String>) -> Result<Vec<Listed>, Error> {
    let Listing { form, mut cables, .. } = read_listing(problem, file)?;
    let (marked, count) = (cables.iter().filter(|cable| cable.is_marked_locked).count(), cables.len());
    if count == 0 {
        return Err(Error::in_file(file, "there is no loop or chain to lock"));
    }
    // Marks that the last run left say what was built before it. By now all of its cables are.
    let are_the_runs = || {
        let towers =
            cables.iter().filter(|cable| cable.is_marked_locked).filter_map(|cable| cable.sites.get(1).copied());
        read_metadata(file).and_then(|text| Label::parse(&text)?.marks) == Some(marks_of(problem, towers))
    };
    if !all && (1..count).contains(&marked) && !are_the_runs() {
        let setting = Setting::LockAll;
        warnings.push(format!(
            "{marked} of the {count} cables are marked locked, and the others may change; {setting} keeps them all"
        ));
        cables.retain(|cable| cable.is_marked_locked);
    }
    for cable in &mut cables {
        match cable.malformed.take() {
            Some(cause) if form == Form::Features => {
                return Err(Error::in_file(file, format!("cable {}: {cause}, so it cannot be locked", cable.number)));
            }
            Some(cause) => return Err(Error::at_line(file, cable.number, cause)),
            None if cable.is_loop && !problem.is_hub(cable.sites[0]) => {
                let hub = cable.sites.iter().position(|&site| problem.is_hub(site));
                cable.sites.rotate_left(hub.unwrap_or(0));
                cable.line = None;
            }
            None => {}
        }
    }
    cables.retain(|cable| cable.sites.len() > 1);
    Ok(cables)
}

/// Gives each cable the legs of its line, or takes away a line that misses a site. Returns the map that those legs are
/// on, if the lines need more ducts than the problem's.
fn follow_lines(problem: &Problem, cables: &mut [Listed], warnings: &mut Vec<String>) -> Option<Map> {
    let Some(map) = problem.map() else {
        for cable in cables {
            cable.line = None;
        }
        return None;
    };
    let tracer = map.graph().map(|graph| Tracer::new(graph));
    let (mut traced, mut ways, mut missed) = (Vec::new(), Vec::new(), Vec::new());
    for (index, cable) in cables.iter_mut().enumerate() {
        let stops = cable.stops();
        let Some(line) = &mut cable.line else { continue };
        let followed = match &tracer {
            Some(tracer) => tracer.follow(&stops, line).map(Some),
            None => parts(&stops, line, |site| map.sites.positions[site.index()]).map(|_| None),
        };
        match followed {
            Ok(Some(way)) => {
                traced.push(index);
                ways.push(way);
            }
            Ok(None) => {}
            Err(site) => {
                missed.push(site);
                cable.line = None;
            }
        }
    }
    if !missed.is_empty() {
        let sites = problem.list(missed);
        warnings.push(format!(
            "locked lines no longer reach {sites}, so those cables keep their sites and are routed anew"
        ));
    }
    let own = map.graph()?;
    let (graph, routes) = refine(own, ways);
    let strays = routes.iter().filter(|legs| first_stray(&graph, legs).is_some());
    let strays = some_of(strays.map(|legs| format!("{} to {}", problem.id(legs[0].from), problem.id(legs[0].to))));
    if !strays.is_empty() {
        warnings.push(format!("locked cables leave today's streets, and keep their lines: those from {strays}"));
    }
    for (index, legs) in traced.into_iter().zip(routes) {
        cables[index].legs = legs;
    }
    (!Arc::ptr_eq(own, &graph)).then(|| map.with_graph(graph))
}

/// The same problem with the cables of an earlier design locked. A cable that has a line keeps it.
pub(crate) fn with_locks(
    problem: Problem,
    file: &Source,
    all: bool,
    warnings: &mut Vec<String>,
) -> Result<Problem, Error> {
    let mut cables = chosen(&problem, file, all, warnings)?;
    let mut locked = match follow_lines(&problem, &mut cables, warnings) {
        Some(map) => problem.on_streets(map),
        None => problem,
    };
    locked.lineage = Lineage::new(&mut cables, locked.site_count()).into();
    locked.locks = Locks::new(cables);
    let built = locked.locks.built_demands();
    let changed = locked
        .list(built.into_iter().filter(|&(tower, demand)| locked.demand(tower) != demand).map(|(tower, _)| tower));
    if !changed.is_empty() {
        let setting = Setting::DemandColumn;
        warnings.push(format!(
            "the locked cables were built for other demands at {changed}; if that is not meant, check {setting}"
        ));
    }
    Ok(locked)
}
