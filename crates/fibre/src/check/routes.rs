//! The rules on where cables lie: along allowed streets, on their locked lines, and within the outage limit.

use rustc_hash::FxHashMap;

use super::built::built_part;
use super::digs::{Digs, judge_outages};
use super::drawn::{TOLERANCE, is_same_line};
use super::entries::judge_drops;
use super::outages::losses;
use super::reach::{judge_reach, reaches};
use super::violation::{Violation, ViolationKind, place};
use crate::gis::{Position, centre};
use crate::page::plural;
use crate::problem::{Cable, Cost, Design, Leg, Loop, Problem, Site, metres_of, shape_of};
use crate::setting::Setting;
use crate::streets::{Class, Duct, Exit, Graph};

/// A drawn drop may be so many times as long as the site's shortest, and so many metres more. Beyond that it is a
/// trench across country.
const DROP_FACTOR: f64 = 3.0;
const DROP_ALLOWANCE: f64 = 200.0;
/// How many entries at fault are named.
const NAMED_CUTS: usize = 20;

pub(crate) fn cable_name(problem: &Problem, cable: &Cable<'_>) -> String {
    format!("{} {}", if cable.chain.is_none() { "loop" } else { "chain" }, problem.list(cable.sites()))
}

fn graph_of(design: &Design) -> &Graph {
    design.graph.as_ref().expect("the design has routes")
}

/// `9 towers`, or `demand of 40 in the 9 towers`.
fn what_it_serves(problem: &Problem, design: &Design, cable: &Cable<'_>) -> String {
    let demand = problem.has_demands().then(|| format!("demand of {} in the ", cable.served_demand(problem, design)));
    let count = cable.served(problem, design).count();
    format!("{}{count} tower{}", demand.unwrap_or_default(), plural(count))
}

/// The first leg that is missing or does not lead from its site to the next. Nothing else can be judged with one.
pub(crate) fn broken_leg(problem: &Problem, design: &Design) -> Option<Violation> {
    let fits = |cable: Cable<'_>| cable.legs.iter().map(|leg| (leg.from, leg.to)).eq(cable.arcs());
    let graph = graph_of(design);
    let drops = graph.all[..graph.sites].iter().map(|drop| drop.shape[0]);
    let is_of_map = problem.map().is_some_and(|map| drops.eq(map.sites.positions.iter().copied()));
    if !is_of_map || !design.cables().all(fits) {
        return Some(Violation::new(
            ViolationKind::BrokenRoute,
            "the routes are those of another design or map".into(),
        ));
    }
    let joins = |leg: &&Leg| {
        let step = |node: u32, &duct: &u32| {
            let [a, b] = graph.all.get(duct as usize)?.ends;
            (a == node || b == node).then_some(a ^ b ^ node)
        };
        leg.ducts.iter().try_fold(leg.from.0, step) == Some(leg.to.0)
    };
    let leg = design.cables().flat_map(|cable| cable.legs).find(|leg| !joins(leg))?;
    let (from, to) = (problem.id(leg.from), problem.id(leg.to));
    Some(if leg.ducts.is_empty() {
        Violation::new(ViolationKind::NoRoute, format!("no streets lead from {from} to {to}"))
    } else {
        Violation::new(ViolationKind::BrokenRoute, format!("the route from {from} to {to} does not join them"))
    })
}

/// The faults of unbroken routes. Where they were `given` by us, others might do better. Also returns by
/// how many towers they miss their protection.
pub(crate) fn judge_routes(
    problem: &Problem,
    design: &Design,
    digs: Option<&Digs>,
    given: bool,
) -> (Vec<Violation>, usize) {
    let mut found = moved_locks(problem, design);
    found.extend(digs_in_areas(problem, design));
    let Some(prices) = problem.prices() else { return (found, 0) };
    let opening = |what: &str| {
        if given { format!("no routes were found within the {what}; on the best, ") } else { String::new() }
    };
    found.extend(strays(problem, design));
    found.extend(judge_drops(problem, design, graph_of(design)));
    for cable in design.cables() {
        let demand = cable.served_demand(problem, design);
        if prices.cable_for(demand).is_none() {
            let message = format!(
                "no cable holds the {} fibres for the {} of the {}; the largest has {}",
                prices.fibres_with_spares(demand),
                what_it_serves(problem, design, &cable),
                cable_name(problem, &cable),
                prices.cables.last().map_or(0, |size| size.fibres)
            );
            found.push(Violation::new(ViolationKind::NoCableFits, message));
        }
        if let Some(fault) = excess_length(problem, design, &cable) {
            found.push(Violation::new(ViolationKind::LoopLength, opening("limit on length") + &fault));
        }
    }
    let (digs, hubs, over) = judge_outages(problem, design, digs);
    found.extend(digs.iter().map(|fault| Violation::new(ViolationKind::Outage, opening("outage limit") + fault)));
    found.extend(hubs);
    let far = judge_reach(problem, || reaches(problem, design));
    found.extend(far.into_iter().map(|fault| Violation::new(fault.kind, opening("limit on reach") + &fault.message)));
    let entries = shared_entries(problem, design);
    let over = over + entries.len();
    found.extend(entries.into_iter().map(|fault| Violation::new(ViolationKind::OneEntry, fault)));
    (found, over)
}

/// The entries in which a cut disconnects towers, although their site has another.
fn shared_entries(problem: &Problem, design: &Design) -> Vec<String> {
    let graph = graph_of(design);
    let entries: Vec<usize> = (0..graph.all.len()).filter(|&duct| graph.is_entry(duct)).collect();
    let lost =
        if entries.is_empty() { Vec::new() } else { losses(design, graph.all.len(), |site| problem.is_hub(site)) };
    let fault = |duct: usize| {
        // The site's own drop ends between its entries, and has no length.
        let is_between = |exit: &&Exit| (exit.to as usize) < graph.sites && graph.all[exit.duct as usize].metres == 0.0;
        let is_door =
            |&&end: &&u32| graph.exits(end).iter().all(|exit| graph.all[exit.duct as usize].class == Class::Drop);
        let site =
            graph.all[duct].ends.iter().filter(is_door).find_map(|&end| graph.exits(end).iter().find(is_between));
        let (site, towers) = (site.map(|exit| problem.id(Site(exit.to))).unwrap_or_default(), lost[duct]);
        format!(
            "a cut in one entry of {site} disconnects {towers} tower{}; each loop must come by one entry and leave by the other",
            plural(towers)
        )
    };
    entries.into_iter().filter(|&duct| lost[duct] > 0).take(NAMED_CUTS).map(fault).collect()
}

fn excess_length(problem: &Problem, design: &Design, cable: &Cable<'_>) -> Option<String> {
    let limit = problem.constraints.max_loop_length.filter(|_| cable.chain.is_none())?;
    let length = metres_of(design.ducts(), cable.legs).round() as Cost;
    (length > limit).then(|| format!("the {} is {length} m long; the limit is {limit}", cable_name(problem, cable)))
}

/// A point inside a duct.
pub(crate) fn middle(duct: &Duct) -> Position {
    let ends = [(duct.shape.len() - 1) / 2, duct.shape.len() / 2].map(|at| duct.shape[at]);
    centre(ends.into_iter()).unwrap_or_default().map(|degrees| (degrees * 1e7).round() / 1e7)
}

/// The first duct of some legs that is neither a street nor a plausible drop.
pub(crate) fn first_stray<'g>(graph: &'g Graph, legs: &[Leg]) -> Option<&'g Duct> {
    let drawn = legs.iter().flat_map(|leg| &leg.ducts).filter(|&&duct| duct as usize >= graph.open_ducts());
    drawn.map(|&duct| &graph.all[duct as usize]).find(|duct| match duct.class {
        Class::Drop => duct.metres > DROP_FACTOR * graph.all[duct.ends[0] as usize].metres + DROP_ALLOWANCE,
        _ => duct.metres > 2.0 * TOLERANCE,
    })
}

/// The open ducts keep out of the areas to avoid as far as they can, so only what was drawn beside them is measured.
fn digs_in_areas(problem: &Problem, design: &Design) -> Vec<Violation> {
    let Some(areas) = problem.map().and_then(|map| map.avoid.as_ref()) else { return Vec::new() };
    let (ducts, open) = (design.ducts(), graph_of(design).open_ducts());
    let dug = |duct: &Duct| duct.shape.windows(2).map(|ends| areas.metres_inside([ends[0], ends[1]])).sum::<f64>();
    let allowed = |duct: &Duct| if duct.class == Class::Drop { dug(&ducts[duct.ends[0] as usize]) } else { 0.0 };
    let fault = |cable: Cable<'_>| {
        let mut drawn = cable.ducts().filter(|&duct| duct as usize >= open).map(|duct| &ducts[duct as usize]);
        let Duct { shape, .. } = drawn.find(|duct| dug(duct) > allowed(duct) + 2.0 * TOLERANCE)?;
        let (name, from, to) = (cable_name(problem, &cable), place(shape[0]), place(shape[1]));
        Some(Violation::new(
            ViolationKind::AvoidedArea,
            format!("the {name} digs in an area to avoid between {from} and {to}"),
        ))
    };
    design.cables().filter(|cable| !problem.locks.has_line_of(cable)).filter_map(fault).collect()
}

fn strays(problem: &Problem, design: &Design) -> Vec<Violation> {
    let fault = |cable: Cable<'_>| {
        let Duct { shape, .. } = first_stray(graph_of(design), cable.legs)?;
        let (name, from, to) = (cable_name(problem, &cable), place(shape[0]), place(shape[1]));
        Some(Violation::new(
            ViolationKind::OffStreets,
            format!("the {name} leaves the allowed streets between {from} and {to}"),
        ))
    };
    design.cables().filter(|cable| !problem.locks.has_line_of(cable)).filter_map(fault).collect()
}

pub(crate) fn lock_moved(problem: &Problem, cable: &Cable<'_>) -> Violation {
    Violation::new(
        ViolationKind::LockMoved,
        format!("the locked {} has moved from its line", cable_name(problem, cable)),
    )
}

fn moved_locks(problem: &Problem, design: &Design) -> Vec<Violation> {
    let design = &built_part(problem, design);
    let has_moved = |cable: &Cable<'_>| {
        let (Some(legs), Some(graph)) = (problem.locks.route(cable), problem.graph()) else {
            return false;
        };
        let is_ours = std::ptr::eq(&**graph, graph_of(design)) && legs == cable.legs;
        !is_ours && !is_same_line(&shape_of(&graph.all, &legs), &shape_of(design.ducts(), cable.legs))
    };
    design.cables().filter(has_moved).map(|cable| lock_moved(problem, &cable)).collect()
}

/// A limit that the locked lines break, whatever is built round them.
pub(crate) fn locked_lines_clash(problem: &Problem) -> Option<String> {
    let (locks, graph) = (&problem.locks, problem.graph().filter(|_| problem.is_build_cost())?);
    let mut loops: Vec<Loop> = locks.loops().collect();
    let loop_of: FxHashMap<Site, usize> = loops
        .iter()
        .enumerate()
        .flat_map(|(index, ring)| ring.towers.iter().map(move |&tower| (tower, index)))
        .collect();
    for chain in locks.chains() {
        match loop_of.get(&chain.anchor) {
            Some(&index) => loops[index].chains.push(chain),
            None => loops.push(Loop::with_chains(chain.anchor, Vec::new(), vec![chain])),
        }
    }
    let design = Design::new(loops).routed(graph.clone(), |cable| locks.route(cable).unwrap_or_default());

    let built = || reaches(problem, &design);
    if let Some(fault) = judge_reach(problem, built).first() {
        return Some(format!("{}; raise {}", fault.message, Setting::MaxReach));
    }
    if let Some(fault) = shared_entries(problem, &design).first() {
        return Some(format!("{fault}; unlock its cables, or give it one entry"));
    }
    design.cables().find_map(|cable| {
        if problem.prices()?.cable_for(cable.served_demand(problem, &design)).is_none() {
            let served = what_it_serves(problem, &design, &cable);
            return Some(format!(
                "no cable in {} holds the {served} of the {}",
                Setting::Prices,
                cable_name(problem, &cable)
            ));
        }
        Some(format!("{}; raise {}", excess_length(problem, &design, &cable)?, Setting::MaxLoopLength))
    })
}
