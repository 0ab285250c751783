//! The loops and chains of a design as circuits.

use std::collections::BTreeSet;
use std::sync::Arc;

use super::circuit::{Cable, Circuit, Line, Stop};
use crate::build::ground::Ground;
use crate::build::paths::Paths;
use crate::model::{Design, Instance, Laid, Leg, Routes, Site};

/// One circuit for each loop of a design. Legs that have no route on the network are left without arcs.
pub(crate) fn circuits_of(
    instance: &Instance,
    ground: &Ground,
    design: &Design,
    routes: Option<&Routes>,
) -> Vec<Circuit> {
    let (constraints, locked) = (&instance.constraints, instance.constraints.locked_towers());
    let routes = routes.filter(|routes| Arc::ptr_eq(&routes.graph, &ground.graph));
    let mut circuits: Vec<Circuit> = design.loops.iter().map(|ring| Circuit::bare(ring.hub)).collect();
    for laid in Laid::all(design, routes.map_or(&[], |routes| &routes.loops)) {
        let mut cable =
            Cable { is_locked: laid.towers.iter().any(|tower| locked.contains(tower)), ..Cable::new(laid.first) };
        let line = constraints
            .locked_route(&laid)
            .or_else(|| cable.is_locked.then(|| spliced(instance, ground, &laid, &locked)).flatten());
        let legs = line.as_deref().unwrap_or(laid.legs);
        let is_open =
            |leg: &&Leg| line.is_some() || leg.ducts.iter().all(|&duct| (duct as usize) < ground.graph.open_ducts());
        let mut is_plain = true;
        for leg in 0..=laid.towers.len() {
            let arcs = legs.get(leg).filter(is_open).map(|leg| ground.arcs(leg)).unwrap_or_default();
            is_plain &= line.is_none()
                || legs.get(leg).is_none_or(|leg| ground.leg(leg.from, leg.to, &arcs) == *leg)
                    && arcs.windows(2).all(|pair| pair[0] != pair[1] ^ 1);
            cable.arcs.extend(arcs);
            let stop = |&site| Stop { site, at: cable.arcs.len(), is_built: locked.contains(&site) };
            cable.stops.extend(laid.towers.get(leg).map(stop));
        }
        cable.keeps_route = line.is_some();
        cable.line = line.filter(|_| !is_plain).map(|legs| {
            let metres = |leg: &Leg| leg.ducts.iter().map(|&duct| ground.graph.all[duct as usize].metres).sum();
            Arc::new(Line { metres: legs.iter().map(metres).collect(), legs })
        });
        match laid.chain {
            Some(_) => circuits[laid.ring].chains.push(Arc::new(cable)),
            None => circuits[laid.ring].ring = Arc::new(cable),
        }
    }
    circuits
}

/// The same cables with each chain off a hub as a circuit of its own, so that no ring pays for its fibres.
pub(crate) fn part_hub_chains(circuits: Vec<Circuit>) -> Vec<Circuit> {
    let mut parted = Vec::new();
    for mut circuit in circuits {
        let hub = circuit.ring.from;
        let own = circuit.chains.extract_if(.., |chain| chain.from == hub);
        parted.extend(own.map(|chain| Circuit { chains: vec![chain], ..Circuit::bare(hub) }));
        parted.extend((!circuit.is_empty()).then_some(circuit));
    }
    parted
}

/// The route of a loop with new towers spliced in, if the loop as it was built has a line: each new tower is reached by a
/// spur from the nearest place of its leg.
fn spliced(instance: &Instance, ground: &Ground, laid: &Laid<'_>, locked: &BTreeSet<Site>) -> Option<Vec<Leg>> {
    let towers: Vec<Site> = laid.towers.iter().copied().filter(|tower| locked.contains(tower)).collect();
    let built = instance.constraints.locked_route(&Laid { towers: &towers, legs: &[], ..*laid })?;
    if !laid.legs.is_empty() {
        return Some(laid.legs.to_vec());
    }
    let (mut cable, mut paths) = (Cable::new(laid.first), Paths::new(&ground.network));
    for (leg, stop) in built.iter().zip(0..) {
        cable.arcs.extend(ground.arcs(leg));
        cable.stops.extend(towers.get(stop).map(|&site| Stop { site, at: cable.arcs.len(), is_built: true }));
    }
    for (leg, &tower) in laid.towers.iter().enumerate().filter(|(_, tower)| !locked.contains(tower)) {
        let places: rustc_hash::FxHashMap<u32, usize> = cable.places(ground, leg).collect();
        paths.start([ground.spot(tower).foot]);
        let node = loop {
            let (node, metres) = paths.settle()?;
            if places.contains_key(&node) {
                break node;
            }
            paths.relax(&ground.network, node, metres, |edge| ground.network.edges[edge].metres);
        };
        cable.add(leg, places[&node], tower, &paths.way_back(&ground.network, node).collect::<Vec<_>>(), true);
    }
    Some(Circuit { ring: Arc::new(cable), chains: Vec::new() }.routed(ground).ring)
}
