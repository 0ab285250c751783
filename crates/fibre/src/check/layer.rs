//! The routes of a map layer's cables, as they are drawn.

use std::collections::BTreeMap;

use super::drawn::is_same_line;
use super::refine::refine;
use super::routes::{cable_name, lock_moved};
use super::trace::{Traced, Tracer};
use super::violation::{Violation, ViolationKind};
use crate::problem::{Design, Form, Listed, Problem, Site};

/// Gives routes to a design that has none. They are then judged like any others, so it need not be trusted.
pub(crate) type Router = fn(&Problem, &Design) -> Design;

/// The drawn cables by their kind and sites, each with how far a loop was turned to start at its hub.
fn by_sites<'l>(problem: &Problem, listed: &'l [Listed]) -> BTreeMap<(bool, Vec<Site>), (&'l Listed, usize)> {
    let mut drawn = BTreeMap::new();
    for cable in listed.iter().filter(|cable| cable.line.is_some()) {
        let turn = cable.sites.iter().position(|&site| cable.is_loop && problem.is_hub(site)).unwrap_or(0);
        let mut sites = cable.sites.clone();
        sites.rotate_left(turn);
        drawn.insert((cable.is_loop, sites), (cable, turn));
    }
    drawn
}

/// The design on the lines of its listing, and how many of its cables had none and were given a route. There is none
/// without streets, or if a line misses a site. Under the cable objective routes are only reported, so none are given.
pub(super) fn follow_lines(
    problem: &Problem,
    design: &Design,
    listed: &[Listed],
    router: Router,
    faults: &mut Vec<Violation>,
) -> Option<(Design, usize)> {
    let (drawn, tracer) = (by_sites(problem, listed), problem.graph().map(|graph| Tracer::new(graph)));
    let (mut ways, mut misses_a_site) = (Vec::<Option<(Traced, usize)>>::new(), false);
    for cable in design.cables() {
        let own = drawn.get(&(cable.chain.is_none(), cable.sites().collect()));
        let line = own.and_then(|(listed, _)| listed.line.clone());
        if let Some(locked) = problem.locks.line(&cable) {
            if line.as_ref().is_none_or(|line| is_same_line(&locked, line)) {
                ways.push(problem.locks.route(&cable).map(|legs| (Traced::Ducts(legs), 0)));
                continue;
            }
            faults.push(lock_moved(problem, &cable));
        }
        let (Some(&(listed, turn)), Some(mut line), Some(tracer)) = (own, line, &tracer) else {
            ways.push(None);
            continue;
        };
        match tracer.follow(&listed.stops(), &mut line) {
            Ok(way) => ways.push(Some((way, turn))),
            Err(missed) if problem.is_build_cost() => {
                let (name, missed) = (cable_name(problem, &cable), problem.id(missed));
                let message = format!("the line of the {name} does not reach {missed} in its turn");
                faults.push(Violation::at(Form::Features, Some(listed.number), ViolationKind::SiteMissed, message));
                misses_a_site = true;
            }
            Err(_) => misses_a_site = true,
        }
    }
    let given = ways.iter().filter(|way| way.is_none()).count();
    let graph = problem.graph().filter(|_| !misses_a_site && (problem.is_build_cost() || given == 0))?;
    if given > 0 {
        for (way, cable) in ways.iter_mut().zip(router(problem, design).cables()) {
            way.get_or_insert_with(|| (Traced::Ducts(cable.legs.into()), 0));
        }
    }
    let (ways, turns): (Vec<Traced>, Vec<usize>) = ways.into_iter().flatten().unzip();
    let (graph, routes) = refine(graph, ways);
    let mut routes = routes.into_iter().zip(turns);
    let routed = design.routed(graph, |_| {
        let (mut legs, turn) = routes.next().expect("each cable has a route");
        legs.rotate_left(turn);
        legs
    });
    Some((routed, given))
}
