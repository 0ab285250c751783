//! The ducts as a digger meets them: which ones a dig breaks, and who is beyond help there.

use rstar::primitives::{GeomWithData, Line};
use rstar::{AABB, RTree};

use super::spans::{Chord, Span, chords, within, within_ball};
use crate::gis::{Point, in_space};
use crate::problem::{Problem, Site};
use crate::streets::{Class, Graph};

/// A test of who is beyond help gives up on the bound's behalf after so many nodes.
const PATIENCE: usize = 3000;

/// The parts of some ducts that lie outside all premises.
pub(crate) struct Breakable(RTree<GeomWithData<Line<Point>, u32>>);

fn breakable_chords(problem: &Problem, graph: &Graph, ducts: impl Iterator<Item = usize>) -> Vec<Chord> {
    let (radius, sheltered) = (problem.digs.premises(), RTree::bulk_load(problem.sheltered_points()));
    let mut all = Vec::new();
    for chord in chords(graph, ducts) {
        let near = sheltered.locate_within_distance(chord.ends[0], (radius + chord.metres()).powi(2));
        let mut inside: Vec<Span> = near.filter_map(|&site| within_ball(chord.ends, site, radius)).collect();
        if inside.is_empty() {
            all.push(chord);
            continue;
        }
        inside.sort_by(|a, b| a[0].total_cmp(&b[0]));
        let mut from = 0.0;
        for [start, end] in inside.into_iter().chain([[1.0, 1.0]]) {
            if start > from {
                all.push(chord.part([from, start]));
            }
            from = end.max(from);
        }
    }
    all
}

impl Breakable {
    pub fn new(problem: &Problem, graph: &Graph, ducts: impl Iterator<Item = usize>) -> Breakable {
        Breakable::of(&breakable_chords(problem, graph, ducts))
    }

    fn of(chords: &[Chord]) -> Breakable {
        Breakable(RTree::bulk_load(
            chords.iter().map(|chord| GeomWithData::new(Line::new(chord.ends[0], chord.ends[1]), chord.duct)).collect(),
        ))
    }

    /// Each duct that a dig of this radius breaks from somewhere on a chord, with the span of those centres.
    pub fn near(&self, [a, b]: [Point; 2], radius: f64) -> Vec<(u32, Span)> {
        let corner = |pick: fn(f64, f64) -> f64, margin: f64| [0, 1, 2].map(|axis| pick(a[axis], b[axis]) + margin);
        let found = self
            .0
            .locate_in_envelope_intersecting(AABB::from_corners(corner(f64::min, -radius), corner(f64::max, radius)));
        found
            .filter_map(|line| Some((line.data, within([a, b], [line.geom().from, line.geom().to], radius)?)))
            .collect()
    }
}

/// The places whose digs are let through, along a chord.
pub(super) fn accepted(problem: &Problem, chord: [Point; 2]) -> impl Iterator<Item = Span> {
    problem.digs.accepted.iter().filter_map(move |&(place, radius)| within_ball(chord, in_space(place), radius))
}

/// What the hubs that need no trunk could reach if every allowed street and entry were dug.
pub(super) struct FullNetwork<'g> {
    graph: &'g Graph,
    /// Per node of a tree of ways from the hubs: the duct above it, and the preorder numbers of its subtree.
    above: Vec<u32>,
    subtrees: Vec<std::ops::Range<u32>>,
    /// Per node, the number of the last flood that reached it; and per flood of this test, whether it met a hub.
    floods: Vec<usize>,
    first_flood: usize,
    is_fed: Vec<bool>,
}

impl<'g> FullNetwork<'g> {
    pub fn new(problem: &Problem, graph: &'g Graph) -> FullNetwork<'g> {
        let count = graph.node_count();
        let (mut above, mut is_reached, mut sizes) = (vec![u32::MAX; count], vec![false; count], vec![1; count]);
        let mut order: Vec<u32> = problem.fed_hubs().map(|hub| hub.0).collect();
        for &hub in &order {
            is_reached[hub as usize] = true;
        }
        let mut next = 0;
        while let Some(&node) = order.get(next) {
            for exit in graph.exits(node) {
                if !std::mem::replace(&mut is_reached[exit.to as usize], true) {
                    above[exit.to as usize] = exit.duct;
                    order.push(exit.to);
                }
            }
            next += 1;
        }
        let parent = |node: u32| {
            graph.all.get(above[node as usize] as usize).map(|duct| (duct.ends[0] ^ duct.ends[1] ^ node) as usize)
        };
        for &node in order.iter().rev() {
            if let Some(parent) = parent(node) {
                sizes[parent] += sizes[node as usize];
            }
        }
        let (mut subtrees, mut free, mut for_roots) = (vec![0..0; count], vec![0; count], 0);
        for &node in &order {
            let start = parent(node).map_or(&mut for_roots, |parent| &mut free[parent]);
            let own = *start..*start + sizes[node as usize];
            *start = own.end;
            free[node as usize] = own.start + 1;
            subtrees[node as usize] = own;
        }
        FullNetwork { graph, above, subtrees, floods: vec![0; count], first_flood: 1, is_fed: Vec::new() }
    }

    /// Finds the nodes that no hub reaches without the `broken` ducts, which are ascending. Returns how many of them are
    /// sites, or none if a flood passes `patience` nodes.
    pub fn cut(&mut self, broken: &[u32], patience: usize) -> Option<usize> {
        self.first_flood += self.is_fed.len();
        self.is_fed.clear();
        let graph = self.graph;
        let below =
            |&duct: &u32| graph.all[duct as usize].ends.into_iter().find(|&end| self.above[end as usize] == duct);
        let starts: Vec<u32> = broken.iter().filter_map(below).collect();
        let doubtful: Vec<_> = starts.iter().map(|&node| self.subtrees[node as usize].clone()).collect();
        let mut sites = 0;
        for start in starts {
            if self.floods[start as usize] >= self.first_flood {
                continue;
            }
            let (flood, mut nodes, mut next, mut is_fed) =
                (self.first_flood + self.is_fed.len(), vec![start], 0, false);
            self.floods[start as usize] = flood;
            while let Some(&node) = nodes.get(next).filter(|_| !is_fed) {
                for exit in graph.exits(node).iter().filter(|exit| broken.binary_search(&exit.duct).is_err()) {
                    let to = exit.to as usize;
                    // An earlier flood that is met here ended at a hub, and so does a way up the tree that is whole.
                    if self.floods[to] != flood {
                        is_fed |= self.floods[to] >= self.first_flood
                            || !doubtful.iter().any(|subtree| subtree.contains(&self.subtrees[to].start));
                        self.floods[to] = flood;
                        nodes.push(exit.to);
                    }
                }
                next += 1;
                if next > patience {
                    self.is_fed.push(true);
                    return None;
                }
            }
            self.is_fed.push(is_fed);
            if !is_fed {
                sites += nodes.iter().filter(|&&node| (node as usize) < graph.sites).count();
            }
        }
        Some(sites)
    }

    /// After the last [`cut`](FullNetwork::cut).
    pub fn is_cut_off(&self, site: Site) -> bool {
        self.floods[site.index()].checked_sub(self.first_flood).is_some_and(|flood| !self.is_fed[flood])
    }
}

/// Per open duct, whether it is certain that no valid design has more towers behind it alone than the outage limit: some
/// dig on it breaks it, is not accepted, and has no more towers than that beyond help.
pub(crate) fn limited_ducts(problem: &Problem, graph: &Graph) -> Vec<bool> {
    let mut is_limited = vec![false; graph.all.len()];
    // Built cables may break the limit.
    let Some(limit) = problem.outage_limit().filter(|_| problem.locks.is_empty()) else { return is_limited };
    if problem.is_graph() {
        return graph.unavoidable().iter().map(|is_bridge| !is_bridge).collect();
    }
    let all = breakable_chords(problem, graph, 0..graph.open_ducts());
    let (breakable, mut network) = (Breakable::of(&all), FullNetwork::new(problem, graph));
    for own in all.chunk_by(|a, b| a.duct == b.duct) {
        let (duct, centre) = (own[0].duct as usize, [own[own.len() / 2].at(0.5); 2]);
        // A tower's drop is dug anyway.
        let is_towers = graph.all[duct].class == Class::Drop && duct < graph.sites && !problem.is_hub(Site::at(duct));
        if !is_towers && accepted(problem, centre).next().is_none() {
            let mut broken: Vec<u32> =
                breakable.near(centre, problem.digs.wide_radius()).into_iter().map(|(duct, _)| duct).collect();
            broken.sort_unstable();
            is_limited[duct] = network.cut(&broken, PATIENCE).is_some_and(|towers| towers <= limit);
        }
    }
    is_limited
}
