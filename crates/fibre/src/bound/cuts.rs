//! Finds rows that the LP's solution breaks. If the solution is whole and breaks none, it is a design.

use std::collections::BTreeMap;

use super::hub_load_cuts::{hub_load_cuts, stand_ins};
use super::load_cuts::load_cuts;
use super::min_cut::FlowNetwork;
use super::point::Point;
use super::relaxation::Relaxation;
use crate::anytime::Interrupted;
use crate::certificate::{Count, Row};
use crate::lp::Lp;
use crate::problem::{Problem, Site};

/// Steps of a maximum flow in the time of one move of the local search.
const STEPS_PER_MOVE: usize = 40;
/// The most cuts in one round. More save rounds and slow each one.
const CUTS_PER_SITE: f64 = 1.5;
/// Up to this size a cut is written on the arcs inside its set, which are fewer than those that enter.
const SMALL_SET: usize = 12;

pub(crate) fn broken_rows(
    relaxation: &mut Relaxation<'_, impl Lp>,
    point: &Point,
    least_shortfall: f64,
    interrupted: Interrupted<'_>,
) -> Vec<Row> {
    let problem = relaxation.problem;
    let mut rows = flow_rows(relaxation, point);
    let mut network = FlowNetwork::new(problem, &point.arcs, least_shortfall);
    let mut cuts = reach_cuts(problem, point, &mut network, interrupted);
    let mut steps = network.steps;
    for (&hub, arcs) in point.arcs_by_hub.iter().take_while(|_| !interrupted()) {
        let mut network = FlowNetwork::new(problem, arcs, least_shortfall);
        cuts.extend(hub_cuts(relaxation, point, hub, &mut network));
        if !relaxation.limits.carries {
            cuts.extend(hub_load_cuts(problem, &relaxation.limits, hub, arcs));
        }
        steps += network.steps;
    }
    cuts.extend(load_cuts(relaxation, point, interrupted));
    cuts.retain(|(shortfall, row)| *shortfall > least_shortfall && !relaxation.has_row(row));
    cuts.sort_by(|a, b| b.0.total_cmp(&a.0));
    rows.extend(cuts.into_iter().take((CUTS_PER_SITE * problem.site_count() as f64) as usize).map(|(_, row)| row));
    relaxation.work += (steps / STEPS_PER_MOVE) as u64;
    rows
}

/// The balances that are missing where a hub's loops pass.
fn flow_rows(relaxation: &Relaxation<'_, impl Lp>, point: &Point) -> Vec<Row> {
    let ends =
        point.arcs_by_hub.iter().flat_map(|(&hub, arcs)| arcs.iter().flat_map(move |arc| [(arc.0, hub), (arc.1, hub)]));
    ends.flat_map(|(site, hub)| relaxation.limits.balances(site, hub)).filter(|row| !relaxation.has_row(row)).collect()
}

/// Sets that hold a tower or its anchor, and that too little loop enters.
fn reach_cuts(
    problem: &Problem,
    point: &Point,
    network: &mut FlowNetwork,
    interrupted: Interrupted<'_>,
) -> Vec<(f64, Row)> {
    let mut cuts = Vec::new();
    for tower in problem.towers().take_while(|_| !interrupted()) {
        let hanging = &point.hanging[tower.index()];
        let need = point.on_loop[tower.index()] + hanging.iter().map(|share| share.2).sum::<f64>();
        let sets = network.starved_sets(tower, need, hanging, 2);
        if sets.is_empty() {
            network.assured[tower.index()] = point.on_loop[tower.index()];
        }
        for (shortfall, set) in sets {
            cuts.push((
                shortfall,
                if set.len() <= SMALL_SET { Row::Subtour { tower, set } } else { Row::Reach { tower, set } },
            ));
        }
    }
    cuts
}

/// Sets that hold a tower on one of the hub's loops, and that too little of those loops enters.
fn hub_cuts(
    relaxation: &Relaxation<'_, impl Lp>,
    point: &Point,
    hub: Site,
    network: &mut FlowNetwork,
) -> Vec<(f64, Row)> {
    let mut worst: BTreeMap<Vec<Site>, (f64, Site)> = BTreeMap::new();
    let need = |tower: Site| Some((*point.counts.get(&Count::OnLoopOf(tower, hub))?, tower));
    let mut needs: Vec<(f64, Site)> = relaxation.problem.towers().filter_map(need).collect();
    needs.sort_by(|a, b| b.0.total_cmp(&a.0));
    for (need, tower) in needs {
        let sets = network.starved_sets(tower, need, &[], 1);
        // A set that holds this tower is no more starved for the sake of one with less need.
        network.assured[tower.index()] = need;
        for (shortfall, set) in sets {
            let entry = worst.entry(set).or_insert((0.0, tower));
            if shortfall > entry.0 {
                *entry = (shortfall, tower);
            }
        }
    }
    let stand_ins = stand_ins(relaxation.problem, &point.arcs_by_hub[&hub]);
    let cut = |(set, (shortfall, tower)): (Vec<Site>, (f64, Site))| {
        let is_inside = |site: &Site| set.binary_search(site).is_ok();
        let set =
            Vec::from_iter(stand_ins.iter().filter(|(own, near)| is_inside(own) || is_inside(near)).map(|pair| pair.0));
        let is_stranger = |hub: Site| !relaxation.has_row(&Row::Flow { site: tower, hub });
        let enters = |other: &Site| {
            point.arcs_by_hub.get(other).is_some_and(|arcs| {
                arcs.iter().any(|arc| set.binary_search(&arc.1).is_ok() && set.binary_search(&arc.0).is_err())
            })
        };
        let hubs = relaxation
            .problem
            .hubs()
            .filter(|&other| other == hub || (is_stranger(hub) && is_stranger(other) && !enters(&other)))
            .collect();
        (shortfall, Row::ReachFrom { tower, set, hubs })
    };
    worst.into_iter().filter(|(set, _)| set.len() > 1).map(cut).collect()
}
