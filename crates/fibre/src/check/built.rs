//! The part of a design that was built before: its locked cables, without the towers spliced into them since.

use crate::problem::{Design, Leg, Loop, Problem, Site};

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
pub(crate) fn built_part(problem: &Problem, design: &Design) -> Design {
    let locked = problem.locks.towers();
    let is_built = |site: Site| problem.is_hub(site) || locked.contains(&site);
    let part = |ring: &Loop| {
        let towers: Vec<Site> = ring.towers.iter().copied().filter(|tower| locked.contains(tower)).collect();
        let legs = if towers.is_empty() { Vec::new() } else { unspliced(&ring.legs, is_built) };
        let chains = ring.chains.iter().filter(|chain| locked.contains(&chain.towers[0])).cloned().collect();
        Loop { hub: ring.hub, end_hub: ring.end_hub.filter(|_| !towers.is_empty()), towers, chains, legs }
    };
    let loops = if locked.is_empty() { Vec::new() } else { design.loops.iter().map(part).collect() };
    Design { loops, graph: design.graph.clone() }
}
