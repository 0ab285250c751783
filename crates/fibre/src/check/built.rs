//! A design without the towers that are spliced into it later: the part that was built before, or a phase of a rollout.

use crate::problem::{Design, Leg, Loop, Problem, Site};

/// Joins the way `onward` from a stop to the `way` there, less the spur that leads there and back. Returns that spur.
pub(crate) fn take_out_stop(way: &mut Vec<u32>, onward: &[u32]) -> Vec<u32> {
    let length = way.iter().rev().zip(onward).take_while(|(there, back)| there == back).count();
    let spur = way.split_off(way.len() - length);
    way.extend(&onward[length..]);
    spur
}

/// Joins the legs on either side of each new tower.
fn unspliced(legs: &[Leg], is_built: impl Fn(Site) -> bool) -> Vec<Leg> {
    let mut joined: Vec<Leg> = Vec::new();
    for leg in legs {
        match joined.last_mut().filter(|_| !is_built(leg.from)) {
            Some(last) => {
                take_out_stop(&mut last.ducts, &leg.ducts);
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

/// The design with only some of its sites. They must include each chain whole or not at all, its anchor, and the hubs of
/// all their cables.
pub(crate) fn part_with(problem: &Problem, design: &Design, has: impl Fn(Site) -> bool) -> Design {
    let mut loops = Vec::new();
    for ring in &design.loops {
        let towers: Vec<Site> = ring.towers.iter().copied().filter(|&site| has(site)).collect();
        let chains = ring.chains.iter().filter(|chain| has(chain.towers[0])).cloned();
        if towers.iter().any(|&site| !problem.is_hub(site) || ring.is_trunk(problem)) {
            loops.push(Loop { towers, chains: chains.collect(), legs: unspliced(&ring.legs, &has), ..*ring });
        } else {
            // Under the 2018 rules a hub anchors chains by itself.
            let mut chains: Vec<_> = chains.collect();
            chains.sort_by_key(|chain| chain.anchor);
            let by_hub = chains.chunk_by(|a, b| a.anchor == b.anchor);
            loops.extend(by_hub.map(|own| Loop::with_chains(own[0].anchor, Vec::new(), own.into())));
        }
    }
    Design { loops, graph: design.graph.clone() }
}
