//! Fixes the lines of locked cables in an instance.

use std::sync::Arc;

use super::refine::refine;
use super::routes::first_stray;
use super::trace::{Traced, Tracer, parts};
use crate::model::{DrawnLock, Instance, Routes, Site};
use crate::table::some_of;

/// Each line goes with its stops. The instance's graph gains what the lines need, and its warnings what is doubtful.
pub(crate) fn lock_lines(instance: &mut Instance, locks: Vec<DrawnLock>) {
    let Some(map) = instance.map.clone() else { return };
    let (tracer, earlier) =
        (map.graph().map(|graph| Tracer::new(graph)), std::mem::take(&mut instance.constraints.locked_routes));
    let (mut keys, mut traced): (Vec<Site>, Vec<Traced>) =
        earlier.into_iter().map(|(key, legs)| (key, Traced::Ducts(legs))).unzip();
    let (known, mut missed) = (keys.len(), Vec::new());
    for mut lock in locks {
        let followed = match &tracer {
            Some(tracer) => tracer.follow(&lock.stops, &mut lock.line).map(Some),
            None => parts(&lock.stops, &mut lock.line, |site| map.sites.positions[site.index()]).map(|_| None),
        };
        match followed {
            Ok(way) => {
                keys.extend(way.is_some().then_some(lock.stops[1]));
                traced.extend(way);
                instance.constraints.drawn_locks.insert(lock.stops[1], lock);
            }
            Err(site) => missed.push(site),
        }
    }
    if !missed.is_empty() {
        let sites = instance.list(missed);
        instance.warnings.push(format!(
            "locked lines no longer reach {sites}, so those cables keep their sites and are routed anew"
        ));
    }
    let Some(old) = map.graph() else { return };
    let (graph, lines) = refine(old, traced);
    let routes = Routes { graph, loops: Vec::new() };
    let strays = lines[known..].iter().filter(|legs| first_stray(&routes, legs).is_some());
    let strays: Vec<String> =
        strays.map(|legs| format!("{} to {}", instance.id(legs[0].from), instance.id(legs[0].to))).collect();
    if !strays.is_empty() {
        let cables = some_of(strays);
        instance
            .warnings
            .push(format!("locked cables leave today's streets, and keep their lines: those from {cables}"));
    }
    instance.constraints.locked_routes = keys.into_iter().zip(lines).collect();
    if !Arc::ptr_eq(old, &routes.graph) {
        instance.map = Some(Arc::new(map.with_graph(routes.graph)));
    }
}
