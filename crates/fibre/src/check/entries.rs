//! Hubs' entries: the straight drops that a search may choose from, and the rule on those that a design has.

use std::f64::consts::TAU;
use std::sync::Arc;

use rstar::RTree;
use rstar::primitives::GeomWithData;
use rustc_hash::FxHashMap;

use super::drawn::{TOLERANCE, nearest_on};
use super::refine::refine;
use super::spans::{Chord, chords, within_ball};
use super::trace::{DuctPoint, Piece, Place, Traced, point_at, position_at};
use super::violation::{Violation, ViolationKind};
use crate::gis::{Position, in_space, metres};
use crate::problem::{Design, ENTRY_SLACK, MAX_ENTRIES, Map, Problem, Site};
use crate::streets::{Class, Duct, Graph};

/// A hub may enter the nearest street in each of so many directions, and so many of the streets that leave its reach.
const DIRECTIONS: usize = 16;
const FAR_ENTRIES: usize = 32;
/// Metres between the points of a street that are tried.
const STEP: f64 = 2.0;
/// An entry that runs this close to a street is that street. It also keeps this far within its reach.
const CLEARANCE: f64 = 0.25;

type Streets = RTree<GeomWithData<rstar::primitives::Line<crate::gis::Point>, Chord>>;

/// The points of the streets that a hub may enter besides the nearest. They depend on the streets alone, and not on
/// where towers split those, so that a later phase finds the entries of an earlier one among them.
fn feet(map: &Map, graph: &Graph, streets: &Streets, hub: Site) -> Vec<DuctPoint> {
    let (drop, position) = (&graph.all[hub.index()], map.sites.positions[hub.index()]);
    let (centre, reach) = (in_space(position), drop.metres + ENTRY_SLACK - CLEARANCE);
    let near: Vec<Chord> = streets.locate_within_distance(centre, reach * reach).map(|found| found.data).collect();
    let is_allowed = |foot: DuctPoint| {
        let duct = &graph.all[foot.duct as usize];
        let (end, middle) = (point_at(duct, foot.at), super::drawn::between(centre, point_at(duct, foot.at), 0.5));
        metres(end, in_space(drop.shape[1])) > STEP
            && near.iter().all(|chord| nearest_on(chord.ends[0], chord.ends[1], middle).1 > CLEARANCE)
            && map.allows_drop(position, duct, position_at(duct, foot.at))
    };
    let direction = |to: Position| {
        let east = (to[0] - position[0]) * position[1].to_radians().cos();
        ((to[1] - position[1]).atan2(east).rem_euclid(TAU) / TAU * DIRECTIONS as f64) as usize % DIRECTIONS
    };
    let (mut nearest, mut far) = (vec![Vec::new(); DIRECTIONS], Vec::new());
    for chord in &near {
        let Some([from, to]) = within_ball(chord.ends, centre, reach) else { continue };
        let duct = &graph.all[chord.duct as usize];
        let foot = |share: f64| DuctPoint { duct: chord.duct, at: chord.vertex(share) };
        far.extend([from, to].into_iter().filter(|&share| share > 0.0 && share < 1.0).map(foot));
        // The points at whole steps from the hub lie the same wherever the street is split.
        for step in 1..(reach / STEP) as usize {
            let crossings = within_ball(chord.ends, centre, step as f64 * STEP).into_iter().flatten();
            for point in crossings.filter(|&share| share > 0.0 && share < 1.0).map(foot) {
                nearest[direction(position_at(duct, point.at))].push((step, point));
            }
        }
    }
    let order = |point: &DuctPoint| {
        position_at(&graph.all[point.duct as usize], point.at).map(|degrees| (degrees * 1e7) as i64)
    };
    let mut feet = Vec::new();
    for mut points in nearest {
        points.sort_by_key(|(step, point)| (*step, order(point)));
        feet.extend(points.into_iter().map(|(_, point)| point).find(|&point| is_allowed(point)));
    }
    far.retain(|&point| is_allowed(point));
    far.sort_by_key(order);
    feet.extend(far.iter().step_by(far.len().div_ceil(FAR_ENTRIES).max(1)));
    feet
}

/// The map's graph with each hub's choice of entries, and a link of no length between sites in one position.
pub(crate) fn with_entries(problem: &Problem, map: &Map, graph: &Arc<Graph>) -> Graph {
    let (mut first, mut pieces, mut links) = (FxHashMap::default(), Vec::new(), Vec::new());
    let hubs: RTree<crate::gis::Point> = RTree::bulk_load(problem.hubs().map(|hub| map.in_space(hub)).collect());
    let farthest = problem.hubs().map(|hub| graph.all[hub.index()].metres).fold(0.0, f64::max) + ENTRY_SLACK;
    let is_near = |chord: &Chord| {
        hubs.locate_within_distance(chord.ends[0], (farthest + chord.metres()).powi(2)).next().is_some()
    };
    let in_streets = (graph.sites..graph.open_ducts()).filter(|&duct| graph.all[duct].class != Class::Drop);
    let streets: Streets = RTree::bulk_load(chords(graph, in_streets).filter(is_near).map(Chord::indexed).collect());
    for site in problem.hubs().chain(problem.towers()) {
        let drop = &graph.all[site.index()];
        let twin = *first.entry((drop.shape[0].map(f64::to_bits), drop.ends[1])).or_insert(site);
        if twin != site {
            links.push(Duct::along([site.0, twin.0], Class::Drop, vec![drop.shape[0]; 2]));
        } else if problem.is_hub(site) && map.two_entries.binary_search(&site.index()).is_err() {
            let door = Place::On(DuctPoint { duct: site.0, at: 0.0 });
            pieces
                .extend(feet(map, graph, &streets, site).into_iter().map(|foot| Piece::Across(door, Place::On(foot))));
        }
    }
    let (split, _) = refine(graph, vec![Traced::Pieces(vec![(Site(0), Site(0), pieces)])]);
    let mut entered = Graph::of_ducts([&split.all[..], &links].concat(), graph.sites, split.node_count());
    entered.has_cost_rules = graph.has_cost_rules;
    entered
}

/// Off the streets, a tower's cables share one drop, and a hub's have two entries that are not much longer than its
/// shortest. Sites in one position count as one.
pub(super) fn judge_drops(problem: &Problem, design: &Design, graph: &Graph) -> Vec<Violation> {
    let key = |position: Position| position.map(f64::to_bits);
    let hubs: FxHashMap<_, Site> = problem.hubs().map(|hub| (key(graph.all[hub.index()].shape[0]), hub)).collect();
    let (mut feet, mut is_seen, mut found) =
        (FxHashMap::<_, Vec<&Duct>>::default(), vec![false; graph.all.len()], Vec::new());
    let mut report = |message: String| found.push(Violation::new(ViolationKind::OffStreets, message));
    // What is built has been accepted, but still counts.
    let (built, new): (Vec<_>, Vec<_>) = design.cables().partition(|cable| problem.locks.has_line_of(cable));
    for (is_new, number) in [(false, built), (true, new)].into_iter().flat_map(|(is_new, cables)| {
        cables.into_iter().flat_map(move |cable| cable.ducts().map(move |duct| (is_new, duct as usize)))
    }) {
        let drop = &graph.all[number];
        let is_drop =
            drop.class == Class::Drop && drop.metres > 2.0 * TOLERANCE && (drop.ends[0] as usize) < graph.sites;
        if !is_drop || std::mem::replace(&mut is_seen[number], true) {
            continue;
        }
        let (known, hub) = (feet.entry(key(drop.shape[0])).or_default(), hubs.get(&key(drop.shape[0])));
        if known.iter().any(|other| other.ends[1] == drop.ends[1]) {
            continue;
        }
        known.push(drop);
        let (id, place) = (problem.id(Site(drop.ends[0])), |drop: &Duct| super::violation::place(drop.shape[1]));
        match hub.map(|hub| graph.all[hub.index()].metres + ENTRY_SLACK) {
            _ if !is_new => {}
            _ if problem.map().is_some_and(|map| map.two_entries.binary_search(&(drop.ends[0] as usize)).is_ok()) => {
                report(format!("site {id} has two entries, and a drop to {} is neither", place(drop)));
            }
            None if known.len() == 2 => report(format!(
                "site {id} has two drops, to {} and to {}; off the streets, its cables must share one",
                place(known[0]),
                place(drop)
            )),
            Some(_) if known.len() == MAX_ENTRIES + 1 => {
                report(format!("hub {id} has a third entry, to {}; it may have two", place(drop)))
            }
            Some(longest) if drop.metres > longest + 1.0 => report(format!(
                "the entry of hub {id} to {} is {:.0} m long; the limit is {longest:.0}",
                place(drop),
                drop.metres
            )),
            _ => {}
        }
    }
    found
}
