//! The splice schedule: at each closure and hub, which fibre joins which.
//!
//! Each tower has the same fibres all the way round its loop. They are cut at its closure, or at its anchor's, and pass
//! every other uncut. A tower on the loop takes both ends of each. A chain has only one fibre for each, so half of a
//! chained tower's fibres go one way round and half the other. Either way there are two splices for each fibre.

use std::collections::BTreeMap;
use std::ops::Range;

use indexmap::IndexMap;
use rustc_hash::FxHashMap;
use serde_json::{Value, json};

use super::fibres::{Fibres, fibre_runs};
use super::sheet::Sheet;
use crate::assess::AssessedDesign;
use crate::problem::{Cable, Design, Loop, Problem, Site};

const FIBRES_PER_TUBE: usize = 12;
/// If a tower has more fibres than this, a row joins a run of them, so that the schedule grows only with the towers.
const LISTED_FIBRES: usize = 24;

/// The part of a cable that comes into a closure or a hub. Side 0, or A, runs between a tower and the cable's start.
#[derive(Clone, Copy)]
struct End {
    ring: usize,
    chain: Option<usize>,
    side: usize,
    towards: Site,
}

#[derive(Clone, Copy)]
enum Target {
    /// The tower's own.
    Pigtail,
    /// Of the same loop.
    Chain(usize),
    Port(usize),
}

struct Joint {
    is_splice: bool,
    tower: Site,
    end: End,
    /// From 0, and likewise the first of the target's.
    fibres: Range<usize>,
    target: Target,
    first: usize,
}

struct Schedule<'a> {
    problem: &'a Problem,
    design: &'a Design,
    per_place: usize,
    /// By site.
    joints: BTreeMap<Site, Vec<Joint>>,
    ports: FxHashMap<Site, usize>,
}

impl Schedule<'_> {
    fn next_port(&mut self, hub: Site) -> usize {
        *self.ports.entry(hub).and_modify(|ports| *ports += 1).or_insert(1)
    }

    fn fibres(&self, cable: &Cable<'_>) -> IndexMap<Site, Fibres> {
        Fibres::by_tower(fibre_runs(self.problem, self.design, cable), self.per_place)
    }

    fn add(&mut self, at: Site, joint: Joint) {
        self.joints.entry(at).or_default().push(joint);
    }

    fn add_loop(&mut self, cable: &Cable<'_>, ring: &Loop) {
        let (stops, problem) = (cable.stops(), self.problem);
        let end = |side, towards: usize| End { ring: cable.ring, chain: None, side, towards: stops[towards] };
        // Under the 2018 rules a loop may pass further hubs, and each stretch ends at the two beside it.
        let hubs: Vec<usize> = (0..stops.len()).filter(|&stop| problem.is_hub(stops[stop])).collect();
        let mut feeds = FxHashMap::default();
        for stretch in hubs.windows(2) {
            let [from, to] = [stretch[0], stretch[1]];
            let sides = [(from, end(0, from + 1)), (to, end(1, to - 1))];
            let sides = sides.map(|(hub, end)| (stops[hub], end, self.next_port(stops[hub])));
            feeds.extend((from + 1..to).map(|stop| (stops[stop], ([end(0, stop - 1), end(1, stop + 1)], sides))));
        }
        let mut chained = FxHashMap::default();
        for (number, chain) in ring.chains.iter().enumerate() {
            let own = self.fibres(&Cable { chain: Some(number), first: chain.anchor, towers: &chain.towers, ..*cable });
            chained.extend(own.into_iter().map(|(tower, fibres)| (tower, (chain.anchor, number, fibres))));
        }
        for (tower, own) in self.fibres(cable) {
            let (count, chain) = (own.count(), chained.get(&tower));
            let closure = chain.map_or(tower, |chain| chain.0);
            let (ends, hubs) = feeds[&closure];
            for (side, half) in [0..count.div_ceil(2), count.div_ceil(2)..count].into_iter().enumerate() {
                let pigtails = Fibres::consecutive(side * count..(side + 1) * count);
                let (pairs, target) = match chain {
                    Some((_, chain, in_chain)) => (own.paired(in_chain, half), Target::Chain(*chain)),
                    None => (own.paired(&pigtails, 0..count), Target::Pigtail),
                };
                let (hub, end, port) = hubs[side];
                for (fibres, first) in pairs {
                    let (at_hub, port) = (fibres.clone(), Target::Port(port));
                    self.add(
                        hub,
                        Joint { is_splice: false, tower, end, first: at_hub.start, fibres: at_hub, target: port },
                    );
                    self.add(closure, Joint { is_splice: true, tower, end: ends[side], fibres, target, first });
                }
            }
        }
    }

    /// Each of its two legs ends on a port at either hub, with all its fibres.
    fn add_trunk(&mut self, cable: &Cable<'_>) {
        let size = self.problem.prices().and_then(|prices| prices.cable_for(0));
        let fibres = 0..size.map_or(0, |size| size.fibres).max(self.per_place);
        for (side, (from, to)) in cable.arcs().enumerate() {
            for (hub, towards) in [(from, to), (to, from)] {
                let (end, target) =
                    (End { ring: cable.ring, chain: None, side, towards }, Target::Port(self.next_port(hub)));
                self.add(
                    hub,
                    Joint { is_splice: false, tower: cable.towers[0], end, fibres: fibres.clone(), target, first: 0 },
                );
            }
        }
    }

    fn add_chain(&mut self, cable: &Cable<'_>) {
        let end = |towards| End { ring: cable.ring, chain: cable.chain, side: 0, towards };
        let (port, all) = (self.problem.is_hub(cable.first).then(|| self.next_port(cable.first)), self.fibres(cable));
        for (before, &tower) in cable.sites().zip(cable.towers) {
            let count = all[&tower].count();
            for (fibres, pigtail) in all[&tower].paired(&Fibres::consecutive(0..count), 0..count) {
                let splice =
                    |end, target, first| Joint { is_splice: true, tower, end, fibres: fibres.clone(), target, first };
                self.add(tower, splice(end(before), Target::Pigtail, pigtail));
                if let Some(port) = port {
                    self.add(cable.first, splice(end(cable.towers[0]), Target::Port(port), fibres.start));
                }
            }
        }
    }
}

/// Hubs first, by port; and then the closures in the order of their cables.
pub(crate) fn schedule(assessed: &AssessedDesign<'_>, per_place: usize) -> Sheet {
    let (problem, design) = (assessed.problem, assessed.design);
    let mut schedule = Schedule { problem, design, per_place, joints: BTreeMap::new(), ports: FxHashMap::default() };
    for cable in assessed.cables() {
        match cable.chain {
            Some(_) => schedule.add_chain(&cable),
            None if design.loops[cable.ring].is_trunk(problem) => schedule.add_trunk(&cable),
            None => schedule.add_loop(&cable, &assessed.design.loops[cable.ring]),
        }
    }
    let (id, tube) = (|site| json!(problem.id(site)), |fibre: usize| json!(fibre / FIBRES_PER_TUBE + 1));
    let mut rows = Vec::new();
    for site in problem.hubs().chain(assessed.cables().flat_map(|cable| cable.towers.iter().copied())) {
        let mut joints = schedule.joints.remove(&site).unwrap_or_default();
        joints.sort_by_key(|Joint { end, .. }| (end.ring, end.chain, end.side));
        for Joint { is_splice, tower, end, fibres, target, first } in joints {
            let run = if problem.is_hub(tower) || problem.demand(tower) * per_place > LISTED_FIBRES {
                fibres.len()
            } else {
                1
            };
            for (fibre, other) in fibres.zip(first..).step_by(run) {
                let (to, to_tube) = match target {
                    Target::Pigtail => ("pigtail".into(), Value::Null),
                    Target::Chain(chain) => (assessed.names.of(end.ring, Some(chain)), tube(other)),
                    Target::Port(port) => (format!("port {port}"), Value::Null),
                };
                rows.push(vec![
                    id(site),
                    json!(if is_splice { "splice" } else { "connector" }),
                    Value::String(assessed.names.of(end.ring, end.chain)),
                    json!(["A", "B"][end.side]),
                    id(end.towards),
                    tube(fibre),
                    json!(fibre + 1),
                    Value::String(to),
                    to_tube,
                    json!(other + 1),
                    json!(run),
                    id(tower),
                ]);
            }
        }
    }
    Sheet::new("Splices", "site,joint,cable,side,towards,tube,fibre,to,to_tube,to_fibre,fibres,tower", rows)
}
