//! The part of a design that was built before: its locked cables, without the towers spliced into them since.

use std::collections::BTreeSet;

use crate::model::{Design, Instance, Leg, Loop, Routed, Routes, Site};

/// Joins the legs on either side of each new tower, less the spur by which the loop goes there and back.
fn unspliced(legs: &[Leg], is_built: impl Fn(Site) -> bool) -> Vec<Leg> {
    let mut joined: Vec<Leg> = Vec::new();
    for leg in legs {
        match joined.last_mut().filter(|_| !is_built(leg.from)) {
            Some(last) => {
                let spur = last.ducts.iter().rev().zip(&leg.ducts).take_while(|(there, back)| there == back).count();
                last.ducts.truncate(last.ducts.len() - spur);
                last.ducts.extend(&leg.ducts[spur..]);
                last.to = leg.to;
            }
            None => joined.push(leg.clone()),
        }
    }
    joined
}

/// A loop that is not locked keeps only its locked chains.
pub(crate) fn built_part(instance: &Instance, design: &Design, routes: &Routes) -> (Design, Routes) {
    let locked: BTreeSet<Site> = instance.constraints.locked_towers();
    let is_built = |site: Site| instance.is_hub(site) || locked.contains(&site);
    let part = |(ring, routed): (&Loop, &Routed)| {
        let towers: Vec<Site> = ring.towers.iter().copied().filter(|tower| locked.contains(tower)).collect();
        let legs = if towers.is_empty() { Vec::new() } else { unspliced(&routed.ring, is_built) };
        let built = ring.chains.iter().zip(&routed.chains).filter(|(chain, _)| locked.contains(&chain.towers[0]));
        let (chains, lines) = built.map(|(chain, legs)| (chain.clone(), legs.clone())).unzip();
        (Loop { hub: ring.hub, towers, chains }, Routed { ring: legs, chains: lines })
    };
    let (loops, routed) = design.loops.iter().zip(&routes.loops).filter(|_| !locked.is_empty()).map(part).unzip();
    (Design { loops }, Routes { graph: routes.graph.clone(), loops: routed })
}
