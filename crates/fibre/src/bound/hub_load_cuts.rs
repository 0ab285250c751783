//! Finds the sets that most overload one hub's loops, by minimum cuts.

use std::collections::BTreeMap;

use petgraph::unionfind::UnionFind;

use super::min_cut::FlowNetwork;
use super::point::{Share, TOLERANCE};
use super::program::Limits;
use crate::certificate::Row;
use crate::problem::{Problem, Site};

/// Sets are also sought with the loads scaled up and down, by this share and so many times each way. The LP needs a whole
/// nest of sets for a hub, and would otherwise get one a round.
const SCALING: f64 = 0.04;
const SCALINGS: i32 = 2;

pub(crate) fn hub_load_cuts(problem: &Problem, limits: &Limits, hub: Site, arcs: &[Share]) -> Vec<(f64, Row)> {
    let (max_loop, least) = (limits.max_loop as f64, limits.least_demand as f64);
    if max_loop < 2.0 * least || !limits.binds {
        return Vec::new();
    }
    let room =
        |&(from, to, amount): &Share| (from, to, amount * (max_loop - if from == hub { least } else { 2.0 * least }));
    let drain = Site::at(problem.site_count());
    // A tower's load is counted on its arcs out, of which the one to the hub is partly made up for.
    let mut loads = vec![0.0; problem.site_count()];
    for &(from, to, amount) in arcs {
        loads[from.index()] += amount * (problem.demand(from) as f64 - if to == hub { least } else { 0.0 });
    }
    let (mut network, stand_ins) =
        (FlowNetwork::new(problem, &Vec::from_iter(arcs.iter().map(room)), TOLERANCE), stand_ins(problem, arcs));
    let mut cuts = BTreeMap::new();
    for scale in (-SCALINGS..=SCALINGS).map(|times| 1.0 + SCALING * f64::from(times)) {
        let drains = problem.towers().map(|tower| (tower, drain, scale * loads[tower.index()]));
        let drains = Vec::from_iter(drains.filter(|drain| drain.2 > 0.0));
        let mut inside = vec![false; problem.site_count() + 1];
        for (_, set) in network.starved_sets(drain, drains.iter().map(|drain| drain.2).sum(), &drains, 1) {
            set.iter().for_each(|site| inside[site.index()] = true);
        }
        // One minimum cut finds all the sets at once, as its parts.
        let mut parts = UnionFind::new(problem.site_count());
        for (from, to, _) in arcs.iter().filter(|arc| inside[arc.0.index()] && inside[arc.1.index()]) {
            parts.union(from.index(), to.index());
        }
        let part = |site: Site| parts.find(site.index());
        let mut sets: BTreeMap<usize, (Vec<Site>, f64)> = BTreeMap::new();
        for &(tower, stand_in) in stand_ins.iter().filter(|(_, stand_in)| inside[stand_in.index()]) {
            let (set, excess) = sets.entry(part(stand_in)).or_default();
            set.push(tower);
            *excess += loads[tower.index()];
        }
        for arc in arcs.iter().filter(|arc| inside[arc.1.index()] && !inside[arc.0.index()]) {
            sets.entry(part(arc.1)).or_default().1 -= room(arc).2;
        }
        cuts.extend(sets.into_values());
    }
    let unit = (max_loop * limits.mean_demand).sqrt();
    cuts.into_iter().map(|(set, excess)| (excess / unit, Row::LoadFrom { set, hub })).collect()
}

/// Each tower, with the nearest that the arcs leave. One that they miss goes to that one's side of a cut, or the loops
/// would evade the cut by a detour through it.
pub(crate) fn stand_ins(problem: &Problem, arcs: &[Share]) -> Vec<(Site, Site)> {
    let mut is_left = vec![false; problem.site_count()];
    arcs.iter().for_each(|arc| is_left[arc.0.index()] = true);
    let left = Vec::from_iter(problem.sites().filter(|site| is_left[site.index()]));
    let nearest = |tower: Site| left.iter().copied().min_by_key(|&other| problem.distance(tower, other));
    problem
        .towers()
        .filter_map(|tower| Some((tower, if is_left[tower.index()] { tower } else { nearest(tower)? })))
        .collect()
}
