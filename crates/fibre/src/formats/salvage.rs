//! What is left of an earlier design on today's sites and streets.

use std::cmp::Reverse;
use std::collections::BinaryHeap;

use indexmap::IndexSet;
use rstar::RTree;
use rstar::primitives::Line;
use rustc_hash::{FxHashMap, FxHashSet};

use super::design::{layer_listing_by, read_listing};
use crate::check::{TOLERANCE, Tracer, between, nearest_on};
use crate::error::Error;
use crate::gis::{Point, Position, in_space, is_layer, is_on_globe};
use crate::problem::{Chain, Design, Leg, Lineage, Listed, Loop, Problem, Site};
use crate::source::Source;
use crate::streets::Graph;

/// Metres within which a line's segments are looked for. They are chords, and one of 10 km runs 2 m under the ground.
const SEARCH_RADIUS: f64 = 5.0;

/// One cable, with the sites that it can still have. Its legs whose way is gone have no ducts.
pub(super) struct Remnant {
    pub cable: Listed,
    /// Today's ducts under its line.
    pub ducts: Vec<u32>,
    /// The sites that it has lost: gone, moved, of another kind now, or on another cable too.
    pub lost: Vec<Site>,
}

pub(crate) struct Salvage {
    pub(super) remnants: Vec<Remnant>,
    pub(super) lineage: Lineage,
    /// The ids that no site has any more. Here they stand for sites that are numbered after the problem's own.
    pub gone: Vec<String>,
}

fn is_gone(problem: &Problem, site: Site) -> bool {
    site.index() >= problem.site_count()
}

/// A stretch of an earlier line.
struct Stretch(RTree<Line<Point>>);

impl Stretch {
    fn new(points: &[Point]) -> Stretch {
        Stretch(RTree::bulk_load(points.windows(2).map(|ends| Line::new(ends[0], ends[1])).collect()))
    }

    fn covers(&self, shape: &[Position]) -> bool {
        let has = |point: Point| {
            let mut near = self.0.locate_within_distance(point, SEARCH_RADIUS * SEARCH_RADIUS);
            near.any(|line| nearest_on(line.from, line.to, point).1 <= TOLERANCE)
        };
        shape
            .windows(2)
            .map(|ends| [in_space(ends[0]), in_space(ends[1])])
            .all(|[a, b]| has(b) && has(a) && has(between(a, b, 0.5)))
    }

    /// The shortest way between two sites in the ducts that it covers. The ducts that were met on the way are `noted`.
    fn way(&self, graph: &Graph, [from, to]: [Site; 2], noted: &mut Vec<u32>) -> Option<Vec<u32>> {
        // Lengths are not negative, so their bits order as they do.
        let (mut queue, mut arrivals) = (BinaryHeap::from([Reverse((0, from.0, u32::MAX))]), FxHashMap::default());
        let is_end = |site: u32| {
            [from, to].iter().any(|end| graph.all[end.index()].shape[0] == graph.all[site as usize].shape[0])
        };
        while let Some(Reverse((metres, node, arrival))) = queue.pop() {
            if arrivals.contains_key(&node) {
                continue;
            }
            arrivals.insert(node, arrival);
            if node == to.0 {
                let back = |&node: &u32| {
                    graph.all.get(arrivals[&node] as usize).map(|duct| duct.ends[0] ^ duct.ends[1] ^ node)
                };
                let nodes = std::iter::successors(Some(node), back).take_while(|&node| node != from.0);
                return Some(nodes.map(|node| arrivals[&node]).collect::<Vec<_>>().into_iter().rev().collect());
            }
            for exit in graph.exits(node).iter().filter(|exit| !arrivals.contains_key(&exit.to)) {
                let duct = &graph.all[exit.duct as usize];
                if (exit.to as usize >= graph.sites || is_end(exit.to)) && self.covers(&duct.shape) {
                    noted.push(exit.duct);
                    queue.push(Reverse(((f64::from_bits(metres) + duct.metres).to_bits(), exit.to, exit.duct)));
                }
            }
        }
        None
    }
}

/// The segment at which a line first reaches a site, from this one on.
fn reaches(points: &[Point], first: usize, site: Point) -> Option<usize> {
    (first..points.len().saturating_sub(1)).find(|&at| nearest_on(points[at], points[at + 1], site).1 <= TOLERANCE)
}

impl Remnant {
    /// Keeps the sites that can stay, and gives each leg what is left of its line.
    fn new(problem: &Problem, mut cable: Listed, is_taken: &mut [bool]) -> Remnant {
        let (count, is_hub) = (cable.sites.len(), |site: Site| !is_gone(problem, site) && problem.is_hub(site));
        if cable.is_loop
            && !is_hub(cable.sites[0])
            && let Some(hub) = cable.sites.iter().position(|&site| is_hub(site))
        {
            cable.sites.rotate_left(hub);
            cable.line = None;
        }
        let mut line = cable.line.take().filter(|line| line.iter().copied().all(is_on_globe)).unwrap_or_default();
        let graph = problem.graph().filter(|_| problem.is_build_cost());
        let position =
            |site: Site| problem.map().filter(|_| !is_gone(problem, site)).map(|map| map.sites.positions[site.index()]);
        if line.last().copied() == position(cable.sites[0]) && line.first() != line.last() {
            line.reverse();
        }
        let (first, stops) = (cable.sites[0], cable.stops());
        let exact = graph
            .filter(|_| stops.iter().all(|&site| !is_gone(problem, site)))
            .and_then(|graph| Tracer::new(graph).read_off(&stops, &line));
        let points: Vec<Point> =
            if graph.is_some() { line.iter().copied().map(in_space).collect() } else { Vec::new() };
        let is_trunk = cable.is_loop && count == 2 && is_hub(cable.sites[1]) && problem.needs_trunk(cable.sites[1]);
        let mut cuts = vec![0];
        for tower in cable.sites.split_off(1) {
            if is_gone(problem, tower) || (is_hub(tower) && !is_trunk) || is_taken[tower.index()] {
                continue;
            }
            let last = cuts[cuts.len() - 1];
            // A tower that is no longer on its line has moved, and is placed anew.
            let cut = if points.is_empty() || exact.is_some() {
                Some(last)
            } else {
                position(tower).and_then(|at| reaches(&points, last, in_space(at)))
            };
            if let Some(cut) = cut {
                is_taken[tower.index()] = true;
                cable.sites.push(tower);
                cuts.push(cut);
            }
        }
        if cable.is_loop && cable.sites.len() > 1 {
            let nearest = || {
                problem.map().map_or_else(
                    || problem.hubs().next().expect("there is a hub"),
                    |map| map.nearest_hub(cable.sites[1]),
                )
            };
            let end = cable.end_hub.filter(|&hub| is_hub(hub) && problem.may_end_elsewhere());
            cable.sites[0] = Some(first).filter(|&hub| is_hub(hub)).or(end).unwrap_or_else(nearest);
            cable.end_hub = end.filter(|&hub| hub != cable.sites[0]);
            cuts.push(points.len());
        }
        let mut remnant = Remnant {
            lost: stops
                .iter()
                .copied()
                .filter(|site| !cable.stops().contains(site) || is_gone(problem, *site))
                .collect(),
            cable,
            ducts: Vec::new(),
        };
        match (graph.filter(|_| !is_gone(problem, remnant.cable.sites[0]) && remnant.cable.sites.len() > 1), exact) {
            (None, _) => {}
            (Some(_), Some(legs)) if remnant.cable.stops() == stops => {
                remnant.ducts = legs.iter().flat_map(|leg| &leg.ducts).copied().collect();
                remnant.cable.legs = legs;
            }
            (Some(graph), _) => remnant.follow(graph, &points, &cuts),
        }
        remnant
    }

    /// `cuts` has the segment of the line at each stop.
    fn follow(&mut self, graph: &Graph, points: &[Point], cuts: &[usize]) {
        for (ends, cuts) in self.cable.stops().windows(2).zip(cuts.windows(2)) {
            let stretch = Stretch::new(&points[cuts[0]..(cuts[1] + 2).min(points.len())]);
            let mut noted = Vec::new();
            let ducts = stretch.way(graph, [ends[0], ends[1]], &mut noted);
            if ducts.is_none() {
                stretch.way(graph, [ends[1], ends[0]], &mut noted);
            }
            self.ducts.extend(ducts.as_ref().unwrap_or(&noted));
            self.cable.legs.push(Leg { from: ends[0], to: ends[1], ducts: ducts.unwrap_or_default() });
        }
    }

    pub fn has_lost_its_way(&self) -> bool {
        self.cable.legs.iter().any(|leg| leg.ducts.is_empty())
    }
}

impl Salvage {
    /// # Errors
    /// If the file holds no design, or none of its towers is the problem's.
    pub fn read(problem: &Problem, file: &Source) -> Result<Salvage, Error> {
        let mut gone = IndexSet::new();
        let site = |id: &str| {
            problem.site(id).or_else(|| Some(Site::at(problem.site_count() + gone.insert_full(id.to_owned()).0)))
        };
        let listing =
            if is_layer(file) { layer_listing_by(problem, file, site)?.0 } else { read_listing(problem, file)? };
        let mut cables = listing.cables;
        if let Some((number, cause)) = cables.iter().find_map(|cable| Some((cable.number, cable.malformed.as_ref()?))) {
            return Err(Error::in_file(file, format!("{}: {cause}", listing.form.place(number))));
        }
        if !cables.iter().flat_map(|cable| &cable.sites[1..]).any(|&site| !is_gone(problem, site))
            && !problem.has_optional_sites()
        {
            let name = &problem.name;
            return Err(Error::in_file(
                file,
                format!("no loop or chain here has a tower of {name}; check the file, and the ids"),
            ));
        }
        let (lineage, mut is_taken) =
            (Lineage::new(&mut cables, problem.site_count()), vec![false; problem.site_count()]);
        cables.sort_by_key(|cable| !cable.is_loop);
        let remnants = cables.into_iter().map(|cable| Remnant::new(problem, cable, &mut is_taken)).collect();
        Ok(Salvage { remnants, lineage, gone: gone.into_iter().collect() })
    }

    pub(super) fn id(&self, problem: &Problem, site: Site) -> String {
        site.index().checked_sub(problem.site_count()).map_or_else(|| problem.id(site), |gone| self.gone[gone].clone())
    }

    /// How many cables must be routed anew, in whole or in part.
    pub fn rerouted(&self) -> usize {
        self.remnants.iter().filter(|remnant| remnant.has_lost_its_way() && !remnant.ducts.is_empty()).count()
    }

    /// The loops, and the chains that still have an anchor. Locked and frozen cables take the place of their own towers.
    pub fn design(&self, problem: &Problem) -> Design {
        let held = problem.locks.and(&problem.review.frozen);
        let (towers, anchors) = (held.towers(), held.anchors().collect::<FxHashSet<Site>>());
        let is_held = |cable: &&Listed| cable.sites[1..].iter().any(|tower| towers.contains(tower));
        let (mut cables, mut spliced): (Vec<&Listed>, _) = (Vec::new(), FxHashSet::default());
        for cable in self.remnants.iter().map(|remnant| &remnant.cable).filter(|cable| cable.sites.len() > 1) {
            // A built loop keeps the towers that were spliced into it.
            let built: Vec<Site> = cable
                .stops()
                .into_iter()
                .filter(|&site| !is_gone(problem, site) && (problem.is_hub(site) || towers.contains(&site)))
                .collect();
            let lock = built.get(1).and_then(|&tower| problem.locks.starting_with(tower));
            let is_whole = cable.legs.iter().all(|leg| !leg.ducts.is_empty());
            if cable.is_loop
                && is_whole
                && problem.is_build_cost()
                && lock.is_some_and(|lock| lock.is_loop && lock.stops() == built)
            {
                spliced.insert(built[1]);
            } else if is_held(&cable)
                || (!cable.is_loop && cable.sites[1..].iter().any(|tower| anchors.contains(tower)))
            {
                continue;
            }
            cables.push(cable);
        }
        cables.extend(held.cables().filter(|lock| !spliced.contains(&lock.sites[1])));
        cables.sort_by_key(|cable| !cable.is_loop);
        let (mut loops, mut homes) = (Vec::<Loop>::new(), FxHashMap::default());
        for Listed { is_loop, sites, end_hub, legs, .. } in cables {
            let (first, towers, legs) = (sites[0], sites[1..].to_vec(), legs.clone());
            if *is_loop {
                homes.extend(towers.iter().filter(|&&site| !problem.is_hub(site)).map(|&tower| (tower, loops.len())));
                loops.push(Loop { hub: first, end_hub: *end_hub, towers, chains: Vec::new(), legs });
                continue;
            }
            if !is_gone(problem, first)
                && problem.is_hub(first)
                && problem.rules.hubs_anchor()
                && !homes.contains_key(&first)
            {
                let own = loops.iter().rposition(|ring| ring.hub == first && !ring.is_trunk(problem));
                if own.is_none() {
                    loops.push(Loop::new(first, Vec::new()));
                }
                homes.insert(first, own.unwrap_or(loops.len() - 1));
            }
            if let Some(&home) = homes.get(&first) {
                loops[home].chains.push(Chain { anchor: first, towers, legs });
            }
        }
        Design { loops, graph: problem.graph().filter(|_| problem.is_build_cost()).cloned() }
    }
}
