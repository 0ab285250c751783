//! The rules on where cables lie: along allowed streets, on their locked lines, and within the outage limit.

use rustc_hash::FxHashMap;

use super::built::built_part;
use super::drawn::{TOLERANCE, is_same_line};
use super::outages::{cuts_where, losses, same_drops};
use super::reach::{judge_reach, reaches};
use super::violation::{Violation, ViolationKind};
use crate::gis::Position;
use crate::model::{Cost, Design, Instance, Laid, Leg, Loop, Routed, Routes, Site, shape_of};
use crate::page::plural;
use crate::setting::Setting;
use crate::streets::{Class, Duct, Exit};

/// A drawn drop may be so many times as long as the site's shortest, and so many metres more. Beyond that it is a
/// trench across country.
const DROP_FACTOR: f64 = 3.0;
const DROP_ALLOWANCE: f64 = 200.0;
/// How many cuts over the limit are named, worst first.
const NAMED_CUTS: usize = 20;

fn violation(kind: ViolationKind, message: String) -> Violation {
    Violation { line: None, kind, message }
}

pub(crate) fn place([lon, lat]: Position) -> String {
    format!("longitude {lon:.6}, latitude {lat:.6}")
}

pub(crate) fn cable_name(instance: &Instance, is_loop: bool, sites: impl IntoIterator<Item = Site>) -> String {
    format!("{} {}", if is_loop { "loop" } else { "chain" }, instance.list(sites))
}

fn name(instance: &Instance, laid: &Laid<'_>) -> String {
    cable_name(instance, laid.chain.is_none(), laid.sites())
}

/// `9 towers`, or `demand of 40 in the 9 towers`.
fn what_it_serves(instance: &Instance, design: &Design, laid: &Laid<'_>) -> String {
    let demand = instance.has_demands().then(|| format!("demand of {} in the ", laid.served_demand(instance, design)));
    let count = laid.served(instance, design).count();
    format!("{}{count} tower{}", demand.unwrap_or_default(), plural(count))
}

/// The first leg that is missing or does not lead from its site to the next. Nothing else can be judged with one.
pub(crate) fn broken_leg(instance: &Instance, design: &Design, routes: &Routes) -> Option<Violation> {
    let are_legs_of =
        |legs: &[Leg], arcs: &mut dyn Iterator<Item = (Site, Site)>| legs.iter().map(|leg| (leg.from, leg.to)).eq(arcs);
    let fits = |(ring, routed): (&Loop, &Routed)| {
        are_legs_of(&routed.ring, &mut ring.arcs())
            && ring.chains.len() == routed.chains.len()
            && ring.chains.iter().zip(&routed.chains).all(|(chain, legs)| are_legs_of(legs, &mut chain.arcs()))
    };
    let is_of_map = instance.map.as_ref().is_some_and(|map| {
        let drops = routes.graph.all[..routes.graph.sites].iter().map(|drop| drop.shape[0]);
        drops.eq(map.sites.positions.iter().copied())
    });
    if !is_of_map || design.loops.len() != routes.loops.len() || !design.loops.iter().zip(&routes.loops).all(fits) {
        return Some(violation(ViolationKind::BrokenRoute, "the routes are those of another design or map".into()));
    }
    let joins = |leg: &&Leg| {
        let step = |node: u32, &duct: &u32| {
            let [a, b] = routes.graph.all.get(duct as usize)?.ends;
            (a == node || b == node).then_some(a ^ b ^ node)
        };
        leg.ducts.iter().try_fold(leg.from.0, step) == Some(leg.to.0)
    };
    let leg = Laid::all(design, &routes.loops).flat_map(|laid| laid.legs).find(|leg| !joins(leg))?;
    let (from, to) = (instance.id(leg.from), instance.id(leg.to));
    Some(if leg.ducts.is_empty() {
        violation(ViolationKind::NoRoute, format!("no streets lead from {from} to {to}"))
    } else {
        violation(ViolationKind::BrokenRoute, format!("the route from {from} to {to} does not join them"))
    })
}

/// The faults of unbroken routes. Where they were `given` by us, others might do better.
pub(crate) fn judge_routes(instance: &Instance, design: &Design, routes: &Routes, given: bool) -> Vec<Violation> {
    let mut found = moved_locks(instance, design, routes);
    found.extend(digs_in_areas(instance, design, routes));
    let Some(prices) = instance.prices() else { return found };
    let opening = |what: &str| {
        if given { format!("no routes were found within the {what}; on the best, ") } else { String::new() }
    };
    found.extend(strays(instance, design, routes));
    for laid in Laid::all(design, &routes.loops) {
        let demand = laid.served_demand(instance, design);
        if prices.cable_for(demand).is_none() {
            let message = format!(
                "no cable holds the {} fibres for the {} of the {}; the largest has {}",
                prices.fibres(demand),
                what_it_serves(instance, design, &laid),
                name(instance, &laid),
                prices.cables.last().map_or(0, |size| size.fibres)
            );
            found.push(violation(ViolationKind::NoCableFits, message));
        }
        if let Some(fault) = excess_length(instance, routes, &laid) {
            found.push(violation(ViolationKind::LoopLength, opening("limit on length") + &fault));
        }
    }
    let outages = outages(instance, design, routes).into_iter();
    found.extend(outages.map(|(_, fault)| violation(ViolationKind::Outage, opening("outage limit") + &fault)));
    let far = judge_reach(instance, || reaches(instance, design, &routes.loops, &routes.graph.all));
    found.extend(far.into_iter().map(|fault| violation(fault.kind, opening("limit on reach") + &fault.message)));
    found.extend(
        shared_entries(instance, design, routes).into_iter().map(|fault| violation(ViolationKind::OneEntry, fault)),
    );
    found
}

/// The entries in which a cut disconnects towers, although their site has another.
fn shared_entries(instance: &Instance, design: &Design, routes: &Routes) -> Vec<String> {
    let graph = &routes.graph;
    let entries: Vec<usize> = (0..graph.all.len()).filter(|&duct| graph.is_entry(duct)).collect();
    let lost = if entries.is_empty() { Vec::new() } else { losses(instance, design, &routes.loops, graph.all.len()) };
    let fault = |duct: usize| {
        // The site's own drop ends between its entries, and has no length.
        let is_between = |exit: &&Exit| (exit.to as usize) < graph.sites && graph.all[exit.duct as usize].metres == 0.0;
        let is_door =
            |&&end: &&u32| graph.exits(end).iter().all(|exit| graph.all[exit.duct as usize].class == Class::Drop);
        let site =
            graph.all[duct].ends.iter().filter(is_door).find_map(|&end| graph.exits(end).iter().find(is_between));
        let (site, towers) = (site.map(|exit| instance.id(Site(exit.to))).unwrap_or_default(), lost[duct]);
        format!(
            "a cut in one entry of {site} disconnects {towers} tower{}; each loop must come by one entry and leave by the other",
            plural(towers)
        )
    };
    entries.into_iter().filter(|&duct| lost[duct] > 0).take(NAMED_CUTS).map(fault).collect()
}

fn excess_length(instance: &Instance, routes: &Routes, laid: &Laid<'_>) -> Option<String> {
    let limit = instance.constraints.max_loop_length.filter(|_| laid.chain.is_none())?;
    let length = routes.metres(laid.legs).round() as Cost;
    (length > limit).then(|| format!("the {} is {length} m long; the limit is {limit}", name(instance, laid)))
}

/// The worst avoidable cuts over the limit, each with the towers that it loses.
fn outages(instance: &Instance, design: &Design, routes: &Routes) -> Vec<(usize, String)> {
    let Some(limit) = instance.outage_limit() else { return Vec::new() };
    let (ducts, unavoidable) = (&routes.graph.all, routes.graph.unavoidable());
    let lost = losses(instance, design, &routes.loops, ducts.len());
    let mut over: Vec<usize> = (0..ducts.len()).filter(|&duct| lost[duct] > limit && !unavoidable[duct]).collect();
    // A long stretch is many ducts that lose as many towers, and one of them stands for it.
    over.sort_by_key(|&duct| std::cmp::Reverse(lost[duct]));
    let mut reached = FxHashMap::default();
    let mut stretches = petgraph::unionfind::UnionFind::<usize>::new(over.len());
    for (rank, &duct) in over.iter().enumerate() {
        for end in ducts[duct].ends {
            stretches.union(*reached.entry((end, lost[duct])).or_insert(rank), rank);
        }
    }
    let firsts = (0..over.len()).filter(|&rank| stretches.find(rank) == rank);
    let named: Vec<u32> = firsts.take(NAMED_CUTS).map(|rank| over[rank] as u32).collect();
    if named.is_empty() {
        return Vec::new();
    }
    let cuts = cuts_where(instance, design, &routes.loops, ducts, |duct| named.contains(&duct).then_some(duct));
    cuts.into_iter()
        .map(|cut| {
            let (count, at) = (cut.towers.len(), place(middle(&ducts[cut.duct as usize])));
            let (ending, towers) = (plural(count), instance.list(cut.towers));
            (
                count,
                format!("one avoidable cut at {at} disconnects {count} tower{ending} ({towers}); the outage limit is {limit}"),
            )
        })
        .collect()
}

/// A point inside a duct.
pub(crate) fn middle(duct: &Duct) -> Position {
    let (a, b) = (duct.shape[(duct.shape.len() - 1) / 2], duct.shape[duct.shape.len() / 2]);
    [0, 1].map(|axis| ((a[axis] + b[axis]) / 2.0 * 1e7).round() / 1e7)
}

/// The first duct of some legs that is neither a street nor a plausible drop.
pub(crate) fn first_stray<'r>(routes: &'r Routes, legs: &[Leg]) -> Option<&'r Duct> {
    let graph = &routes.graph;
    let drawn = legs.iter().flat_map(|leg| &leg.ducts).filter(|&&duct| duct as usize >= graph.open_ducts());
    drawn.map(|&duct| &graph.all[duct as usize]).find(|duct| match duct.class {
        Class::Drop => duct.metres > DROP_FACTOR * graph.all[duct.ends[0] as usize].metres + DROP_ALLOWANCE,
        _ => duct.metres > 2.0 * TOLERANCE,
    })
}

/// The open ducts keep out of the areas to avoid as far as they can, so only what was drawn beside them is measured.
fn digs_in_areas(instance: &Instance, design: &Design, routes: &Routes) -> Vec<Violation> {
    let Some(areas) = instance.map.as_ref().and_then(|map| map.avoid.as_ref()) else { return Vec::new() };
    let (ducts, open) = (&routes.graph.all, routes.graph.open_ducts());
    let dug = |duct: &Duct| duct.shape.windows(2).map(|ends| areas.metres_inside([ends[0], ends[1]])).sum::<f64>();
    let allowed = |duct: &Duct| if duct.class == Class::Drop { dug(&ducts[duct.ends[0] as usize]) } else { 0.0 };
    let fault = |laid: Laid<'_>| {
        let mut drawn = laid.ducts().filter(|&duct| duct as usize >= open).map(|duct| &ducts[duct as usize]);
        let Duct { shape, .. } = drawn.find(|duct| dug(duct) > allowed(duct) + 2.0 * TOLERANCE)?;
        let (name, from, to) = (name(instance, &laid), place(shape[0]), place(shape[1]));
        Some(violation(
            ViolationKind::AvoidedArea,
            format!("the {name} digs in an area to avoid between {from} and {to}"),
        ))
    };
    Laid::all(design, &routes.loops)
        .filter(|laid| instance.constraints.drawn_lock(laid).is_none())
        .filter_map(fault)
        .collect()
}

fn strays(instance: &Instance, design: &Design, routes: &Routes) -> Vec<Violation> {
    let (mut found, ducts) = (Vec::new(), &routes.graph.all);
    if ducts.len() == routes.graph.open_ducts() {
        return found;
    }
    let (mut drops, same) = (FxHashMap::default(), same_drops(ducts));
    for laid in Laid::all(design, &routes.loops).filter(|laid| instance.constraints.drawn_lock(laid).is_none()) {
        if let Some(Duct { shape, .. }) = first_stray(routes, laid.legs) {
            let (name, from, to) = (name(instance, &laid), place(shape[0]), place(shape[1]));
            let message = format!("the {name} leaves the allowed streets between {from} and {to}");
            found.push(violation(ViolationKind::OffStreets, message));
            continue;
        }
        for duct in laid.ducts() {
            let (drop, shared) = (&ducts[duct as usize], same[duct as usize]);
            if drop.class == Class::Drop && drop.metres > 2.0 * TOLERANCE && !routes.graph.is_entry(duct as usize) {
                let known = drops.entry(drop.shape[0].map(f64::to_bits)).or_insert(Some(shared));
                if let Some(other) = known.take_if(|known| *known != shared) {
                    let message = format!(
                        "site {} has two drops, to {} and to {}; off the streets, its cables must share one",
                        instance.id(Site(drop.ends[0])),
                        place(ducts[other as usize].shape[1]),
                        place(drop.shape[1])
                    );
                    found.push(violation(ViolationKind::OffStreets, message));
                }
            }
        }
    }
    found
}

pub(crate) fn lock_moved(instance: &Instance, laid: &Laid<'_>) -> Violation {
    violation(ViolationKind::LockMoved, format!("the locked {} has moved from its line", name(instance, laid)))
}

fn moved_locks(instance: &Instance, design: &Design, routes: &Routes) -> Vec<Violation> {
    let (design, routes) = &built_part(instance, design, routes);
    let has_moved = |laid: &Laid<'_>| {
        let (Some(legs), Some(graph)) = (instance.constraints.locked_route(laid), instance.graph()) else {
            return false;
        };
        let is_ours = std::sync::Arc::ptr_eq(graph, &routes.graph) && legs == laid.legs;
        !is_ours && !is_same_line(&shape_of(&graph.all, &legs), &shape_of(&routes.graph.all, laid.legs))
    };
    Laid::all(design, &routes.loops).filter(has_moved).map(|laid| lock_moved(instance, &laid)).collect()
}

/// A limit that the locked lines break, whatever is built round them.
pub(crate) fn locked_lines_clash(instance: &Instance) -> Option<String> {
    let (constraints, graph) = (&instance.constraints, instance.prices().and(instance.graph())?);
    let mut loops: Vec<Loop> = constraints.locked_rings().collect();
    let loop_of: FxHashMap<Site, usize> = loops
        .iter()
        .enumerate()
        .flat_map(|(index, ring)| ring.towers.iter().map(move |&tower| (tower, index)))
        .collect();
    for chain in &constraints.locked_chains {
        match loop_of.get(&chain.anchor) {
            Some(&index) => loops[index].chains.push(chain.clone()),
            None => loops.push(Loop { hub: chain.anchor, towers: Vec::new(), chains: vec![chain.clone()] }),
        }
    }
    let legs = |towers: &[Site]| {
        towers.first().and_then(|first| constraints.locked_routes.get(first)).cloned().unwrap_or_default()
    };
    let routed = |ring: &Loop| Routed {
        ring: legs(&ring.towers),
        chains: ring.chains.iter().map(|chain| legs(&chain.towers)).collect(),
    };
    let routes = Routes { graph: graph.clone(), loops: loops.iter().map(routed).collect() };
    let design = Design { loops };
    if let Some((towers, fault)) = outages(instance, &design, &routes).first() {
        return Some(format!("{fault}; raise {} to {towers}, or unlock them", Setting::MaxOutage));
    }
    let built = || reaches(instance, &design, &routes.loops, &graph.all);
    if let Some(fault) = judge_reach(instance, built).first() {
        return Some(format!("{}; raise {}", fault.message, Setting::MaxReach));
    }
    if let Some(fault) = shared_entries(instance, &design, &routes).first() {
        return Some(format!("{fault}; unlock its cables, or give it one entry"));
    }
    Laid::all(&design, &routes.loops).find_map(|laid| {
        if instance.prices()?.cable_for(laid.served_demand(instance, &design)).is_none() {
            let served = what_it_serves(instance, &design, &laid);
            return Some(format!(
                "no cable in {} holds the {served} of the {}",
                Setting::Prices,
                name(instance, &laid)
            ));
        }
        Some(format!("{}; raise {}", excess_length(instance, &routes, &laid)?, Setting::MaxLoopLength))
    })
}
