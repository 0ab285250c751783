//! The loops and chains of a design as loops.

use std::collections::BTreeSet;
use std::sync::Arc;

use super::laid_loop::{LaidCable, LaidLoop, Line, Stop};
use crate::problem::{Cable, Design, Leg, Problem, Site};
use crate::solve::build::model::BuildModel;
use crate::solve::build::paths::Paths;

/// One loop for each loop of a design. Legs that have no route on the network are left without arcs.
pub(crate) fn laid_loops_of(problem: &Problem, model: &BuildModel, design: &Design) -> Vec<LaidLoop> {
    let (locked, frozen) = (problem.locks.towers(), &problem.review.frozen);
    let is_held = |tower: &Site| locked.contains(tower) || frozen.towers().contains(tower);
    let has_routes = design.graph.as_ref().is_some_and(|graph| Arc::ptr_eq(graph, &model.graph));
    let mut laid_loops: Vec<LaidLoop> = design.loops.iter().map(|ring| LaidLoop::bare(ring.hub)).collect();
    for mut laid in design.cables() {
        if !has_routes {
            laid.legs = &[];
        }
        let mut cable = LaidCable {
            is_locked: laid.towers.iter().any(is_held),
            to: laid.last.unwrap_or(laid.first),
            ..LaidCable::new(laid.first)
        };
        let frozen_line = frozen.route(&laid);
        // No tower is spliced into a frozen cable.
        let mut is_plain = frozen_line.is_none();
        let line = frozen_line
            .or_else(|| problem.locks.route(&laid))
            .or_else(|| cable.is_locked.then(|| spliced(problem, model, &laid, locked)).flatten());
        let legs = line.as_deref().unwrap_or(laid.legs);
        let is_open =
            |leg: &&Leg| line.is_some() || leg.ducts.iter().all(|&duct| (duct as usize) < model.graph.open_ducts());
        for leg in 0..=laid.towers.len() {
            let arcs = legs.get(leg).filter(is_open).map(|leg| model.arcs(leg)).unwrap_or_default();
            is_plain &= line.is_none()
                || legs.get(leg).is_none_or(|leg| model.leg(leg.from, leg.to, &arcs) == *leg)
                    && arcs.windows(2).all(|pair| pair[0] != pair[1] ^ 1);
            cable.arcs.extend(arcs);
            let stop = |&site| Stop { site, at: cable.arcs.len(), is_built: is_held(&site) };
            cable.stops.extend(laid.towers.get(leg).map(stop));
        }
        cable.keeps_route = line.is_some();
        cable.line = line.filter(|_| !is_plain).map(|legs| {
            let metres = |leg: &Leg| leg.ducts.iter().map(|&duct| model.graph.all[duct as usize].metres).sum();
            Arc::new(Line { metres: legs.iter().map(metres).collect(), legs })
        });
        match laid.chain {
            Some(_) => laid_loops[laid.ring].chains.push(Arc::new(cable)),
            None => laid_loops[laid.ring].ring = Arc::new(cable),
        }
    }
    laid_loops
}

/// The same cables with each chain off a hub as a loop of its own, so that no ring pays for its fibres.
pub(crate) fn part_hub_chains(laid_loops: Vec<LaidLoop>) -> Vec<LaidLoop> {
    let mut parted = Vec::new();
    for mut laid_loop in laid_loops {
        let hubs = [laid_loop.ring.from, laid_loop.ring.to];
        let own = laid_loop.chains.extract_if(.., |chain| hubs.contains(&chain.from));
        parted.extend(own.map(|chain| LaidLoop { chains: vec![chain.clone()], ..LaidLoop::bare(chain.from) }));
        if !laid_loop.is_empty() {
            parted.push(laid_loop);
        }
    }
    parted
}

/// The route of a loop with new towers spliced in, if the loop as it was built has a line: each new tower is reached by a
/// spur from the nearest place of its leg.
fn spliced(problem: &Problem, model: &BuildModel, laid: &Cable<'_>, locked: &BTreeSet<Site>) -> Option<Vec<Leg>> {
    let towers: Vec<Site> = laid.towers.iter().copied().filter(|tower| locked.contains(tower)).collect();
    let built = problem.locks.route(&Cable { towers: &towers, legs: &[], ..*laid })?;
    if !laid.legs.is_empty() {
        return Some(laid.legs.to_vec());
    }
    let (mut cable, mut paths) =
        (LaidCable { to: laid.last?, ..LaidCable::new(laid.first) }, Paths::new(&model.network));
    for (leg, stop) in built.iter().zip(0..) {
        cable.arcs.extend(model.arcs(leg));
        cable.stops.extend(towers.get(stop).map(|&site| Stop { site, at: cable.arcs.len(), is_built: true }));
    }
    for (leg, &tower) in laid.towers.iter().enumerate().filter(|(_, tower)| !locked.contains(tower)) {
        let places: rustc_hash::FxHashMap<u32, usize> = cable.places(model, leg).collect();
        paths.start([model.terminal(tower).foot]);
        let node = loop {
            let (node, metres) = paths.settle()?;
            if places.contains_key(&node) {
                break node;
            }
            paths.relax(&model.network, node, metres, |edge| model.network.edges[edge].metres);
        };
        cable.add(leg, places[&node], tower, &paths.way_back(&model.network, node).collect::<Vec<_>>(), true);
    }
    Some(LaidLoop::of(cable).routed(model).legs)
}
