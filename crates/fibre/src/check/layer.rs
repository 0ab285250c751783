//! The cables of a map layer, as they are drawn.

use std::collections::BTreeMap;

use super::drawn::is_same_line;
use super::lines::{Cable, Form};
use super::refine::refine;
use super::routes::{cable_name, lock_moved};
use super::trace::{Traced, Tracer};
use super::verdict::{Verdict, check_cables};
use super::violation::ViolationKind;
use crate::model::{Design, Instance, Laid, Loop, Routed, Routes, Site};

/// Judges the sites of each cable, and then its line. `give` routes a design, for the cables that have no line.
pub(crate) fn check_drawn(instance: &Instance, cables: &[Cable], give: impl FnOnce(&Design) -> Routes) -> Verdict {
    let mut verdict = check_cables(instance, cables);
    let (Some(design), is_priced) = (verdict.cables(), instance.prices().is_some()) else { return verdict };
    // A design's loops are turned to start at a hub.
    let by_sites: BTreeMap<(bool, Vec<Site>), (&Cable, usize)> = cables
        .iter()
        .filter_map(|cable| {
            let mut sites = cable.sites.clone().ok().filter(|_| cable.line.is_some())?;
            let turn = sites.iter().position(|&site| cable.is_loop && instance.is_hub(site)).unwrap_or(0);
            sites.rotate_left(turn);
            Some(((cable.is_loop, sites), (cable, turn)))
        })
        .collect();
    let (tracer, mut faults, mut misses) = (instance.graph().map(|graph| Tracer::new(graph)), Vec::new(), false);
    let mut follow = |laid: &Laid<'_>| {
        let drawn = by_sites.get(&(laid.chain.is_none(), laid.sites().collect()));
        if let Some(locked) = instance.constraints.locked_line(laid) {
            if drawn.and_then(|drawn| drawn.0.line.as_ref()).is_none_or(|line| is_same_line(&locked, line)) {
                return instance.constraints.locked_route(laid).map(|legs| (Traced::Ducts(legs), 0));
            }
            faults.push(lock_moved(instance, laid));
        }
        let (&(cable, turn), tracer) = drawn.zip(tracer.as_ref())?;
        let mut stops = cable.sites.clone().ok()?;
        stops.extend(cable.is_loop.then_some(stops[0]));
        let traced = tracer.follow(&stops, &mut cable.line.clone()?).inspect_err(|&missed| {
            let (name, missed) = (cable_name(instance, cable.is_loop, laid.sites()), instance.id(missed));
            let message = format!("the line of the {name} does not reach {missed} in its turn");
            misses = true;
            faults.extend(
                is_priced.then(|| Form::Features.violation(Some(cable.number), ViolationKind::SiteMissed, message)),
            );
        });
        Some((traced.ok()?, turn))
    };
    let traced: Vec<Option<(Traced, usize)>> = Laid::all(design, &[]).map(|laid| follow(&laid)).collect();
    let given = traced.iter().filter(|traced| traced.is_none()).count();
    // Under the cable objective routes are only reported, so none are made up.
    let Some(graph) = instance.graph().filter(|_| !misses && (is_priced || given == 0)) else {
        verdict.add(faults);
        return verdict;
    };
    let blank = |ring: &Loop| Routed { ring: Vec::new(), chains: vec![Vec::new(); ring.chains.len()] };
    let mut loops = if given > 0 { give(design).loops } else { design.loops.iter().map(blank).collect() };
    let or_given =
        |(laid, traced): (Laid<'_>, Option<_>)| traced.unwrap_or_else(|| (Traced::Ducts(laid.legs.into()), 0));
    let (traced, turns): (Vec<Traced>, Vec<usize>) = Laid::all(design, &loops).zip(traced).map(or_given).unzip();
    let (graph, lines) = refine(graph, traced);
    for (laid, (mut legs, turn)) in Laid::all(design, &[]).zip(lines.into_iter().zip(turns)) {
        legs.rotate_left(turn);
        *loops[laid.ring].legs_mut(laid.chain) = legs;
    }
    verdict = verdict.along(instance, Routes { graph, loops }, given);
    faults.retain(|fault| !verdict.violations.contains(fault));
    verdict.add(faults);
    verdict
}
