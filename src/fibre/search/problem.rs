//! An instance, or a district of one, laid out for the hot loops.

use std::ops::Range;

use crate::fibre::{Cost, Design, Instance, Loop, Site};

/// A site of a [`Problem`], or one of the markers that a [`Network`](super::network::Network) adds after the sites.
pub(super) type Node = u16;

/// How many nearest predecessors of a tower are tried when it is put back. More finds better places, more slowly.
pub(super) const INBOUND: usize = 10;
/// The same for nearest successors, which matter less, because a chain's end has none.
pub(super) const OUTBOUND: usize = 6;
/// How far round its centre a ruin may reach, in towers.
const AROUND: usize = 24;
/// A hub is tried at every move if it is as near as a tower's neighbour of this rank.
const BESIDE_HUB: usize = 16;
/// The chance that a piece is turned round, where that is free and where it usually is not.
const SYMMETRIC_REVERSALS: f64 = 0.4;
const ASYMMETRIC_REVERSALS: f64 = 0.03;
/// How many hubs a tower may consider for a new loop.
const NEAR_HUBS: usize = 3;
/// Sets of towers this small are left in any order: they span a cache line or so of a matrix row.
const LEAF_TOWERS: usize = 8;

/// What lies near one tower. Short lists are padded with the tower itself, which is absent whenever they are read.
pub(super) struct Near {
    pub inbound: [(Node, u32); INBOUND],
    pub outbound: [(Node, u32); OUTBOUND],
    /// The tower, then others by distance there and back.
    pub around: [Node; AROUND],
    pub hubs: [Node; NEAR_HUBS],
    /// Whether the nearest hub is as close as the listed towers.
    pub beside_hub: bool,
}

/// Towers are numbered first, with neighbours close together so that the part of the matrix in use stays in cache.
/// The hubs follow, and then the open end of every chain, which costs nothing to reach.
pub(super) struct Problem {
    pub towers: usize,
    pub max_loop: usize,
    pub max_chain: usize,
    pub hubs_anchor: bool,
    /// Per hub, how many loops it may have.
    pub loop_limits: Vec<usize>,
    pub near: Vec<Near>,
    /// A typical distance between neighbours: the unit of temperatures and tolls.
    pub scale: f64,
    /// Whether every distance is the same both ways.
    pub symmetric: bool,
    /// The chance that a piece is turned round before it is put back.
    pub reversals: f64,
    /// Per site, its number in the instance or problem that this one was cut from.
    outer: Vec<Site>,
    /// The inverse of `outer`.
    inner: Vec<Site>,
    matrix: Vec<u32>,
    stride: usize,
}

/// A design in a problem's numbering, with its cost. Each chain off a hub is a bare loop of its own.
#[derive(Clone, Debug, Default)]
pub(super) struct Solution {
    pub loops: Vec<Loop>,
    pub cost: Cost,
}

impl Problem {
    pub fn new(instance: &Instance) -> Problem {
        let rules = instance.rules;
        let hubs: Vec<_> = instance.hubs().map(|hub| (hub, rules.loops_per_hub.unwrap_or(usize::MAX))).collect();
        let limits = (rules.max_loop, rules.max_chain, rules.hubs_anchor());
        Problem::build(instance.towers().collect(), &hubs, limits, |from, to| instance.distance(from, to))
    }

    /// The problem of serving `towers` from `hubs`, each given with its limit on loops.
    pub fn district(&self, towers: Vec<Site>, hubs: &[(Site, usize)]) -> Problem {
        let limits = (self.max_loop, self.max_chain, self.hubs_anchor);
        Problem::build(towers, hubs, limits, |from, to| self.between(from, to))
    }

    fn build(
        mut outer: Vec<Site>,
        hubs: &[(Site, usize)],
        (max_loop, max_chain, hubs_anchor): (usize, usize, bool),
        distance: impl Fn(Site, Site) -> Cost,
    ) -> Problem {
        let towers = outer.len();
        order_by_locality(&mut outer, &|a, b| distance(a, b) + distance(b, a));
        outer.extend(hubs.iter().map(|&(hub, _)| hub));
        let mut inner = vec![Site(u32::MAX); outer.iter().max().map_or(0, |last| last.index() + 1)];
        let stride = outer.len() + 1;
        let mut matrix = Vec::with_capacity(stride * stride);
        for (index, &from) in outer.iter().enumerate() {
            inner[from.index()] = Site::at(index);
            matrix.extend(outer.iter().map(|&to| distance(from, to) as u32));
            matrix.push(0);
        }
        let mut problem = Problem {
            towers,
            max_loop: max_loop.min(towers),
            max_chain: max_chain.min(towers),
            hubs_anchor,
            loop_limits: hubs.iter().map(|&(_, limit)| limit).collect(),
            near: Vec::new(),
            scale: 0.0,
            symmetric: false,
            reversals: 0.0,
            outer,
            inner,
            matrix,
            stride,
        };
        problem.near = (0..towers as Node).map(|tower| problem.survey(tower)).collect();
        problem.scale = problem.typical_distance();
        let same_both_ways = |a| (0..a).all(|b| problem.distance(a, b) == problem.distance(b, a));
        problem.symmetric = (0..problem.end()).all(same_both_ways);
        problem.reversals = if problem.symmetric { SYMMETRIC_REVERSALS } else { ASYMMETRIC_REVERSALS };
        problem
    }

    fn survey(&self, tower: Node) -> Near {
        let others = |end: usize| (0..end as Node).filter(move |&other| other != tower);
        let anchors = if self.hubs_anchor { self.sites() } else { self.towers };
        let both_ways = |other| self.distance(tower, other) + self.distance(other, tower);
        let inbound = nearest(others(anchors), tower, |other| self.distance(other, tower));
        let around =
            nearest(0..self.towers as Node, tower, |other| if other == tower { 0 } else { 1 + both_ways(other) });
        let hubs = nearest(self.hubs(), self.towers as Node, both_ways);
        Near {
            inbound: inbound.map(|other| (other, self.distance(other, tower) as u32)),
            outbound: nearest(others(self.towers), tower, |other| self.distance(tower, other))
                .map(|other| (other, self.distance(tower, other) as u32)),
            beside_hub: self.towers < AROUND || both_ways(hubs[0]) <= both_ways(around[BESIDE_HUB]),
            around,
            hubs,
        }
    }

    /// The mean of the third-shortest arc into each tower, less the top tenth, which may stand for "no duct".
    fn typical_distance(&self) -> f64 {
        let rank = 2.min(self.towers.saturating_sub(2));
        let mut lengths: Vec<u32> = self.near.iter().map(|near| near.inbound[rank].1).collect();
        lengths.sort_unstable();
        lengths.truncate(lengths.len() - lengths.len() / 10);
        (lengths.iter().map(|&length| f64::from(length)).sum::<f64>() / lengths.len() as f64).max(1.0)
    }

    pub fn sites(&self) -> usize {
        self.stride - 1
    }

    pub fn hubs(&self) -> Range<Node> {
        self.towers as Node..self.sites() as Node
    }

    /// The open end of every chain.
    pub fn end(&self) -> Node {
        self.sites() as Node
    }

    #[inline(always)]
    pub fn distance(&self, from: Node, to: Node) -> Cost {
        Cost::from(self.matrix[usize::from(from) * self.stride + usize::from(to)])
    }

    pub fn between(&self, from: Site, to: Site) -> Cost {
        self.distance(from.0 as Node, to.0 as Node)
    }

    pub fn loop_cost(&self, ring: &Loop) -> Cost {
        ring.all_arcs().map(|(from, to)| self.between(from, to)).sum()
    }

    pub fn solution(&self, loops: Vec<Loop>) -> Solution {
        Solution { cost: loops.iter().map(|ring| self.loop_cost(ring)).sum(), loops }
    }

    /// A loop of the outer instance or problem, in this one's numbering.
    pub fn inward(&self, ring: &Loop) -> Loop {
        ring.renumbered(|site| self.inner[site.index()])
    }

    /// A loop of this problem, in the outer numbering.
    pub fn outward(&self, ring: &Loop) -> Loop {
        ring.renumbered(|site| self.outer[site.index()])
    }

    /// A valid design of the instance as a solution. A loop through several hubs keeps only its first.
    pub fn adopt(&self, design: &Design) -> Solution {
        let is_tower = |site: &Site| site.index() < self.towers;
        let mut loops = Vec::new();
        for ring in &design.loops {
            let mut ring = self.inward(ring);
            ring.towers.retain(is_tower);
            let off_hubs = ring.chains.extract_if(.., |chain| !is_tower(&chain.anchor));
            loops.extend(off_hubs.map(|chain| Loop { hub: chain.anchor, towers: Vec::new(), chains: vec![chain] }));
            loops.extend((!ring.towers.is_empty()).then_some(ring));
        }
        self.solution(loops)
    }

    /// The design to show the user: each hub's chains join one of its loops, or share one bare loop.
    pub fn design(&self, solution: &Solution) -> Design {
        let mut sorted: Vec<Loop> = solution.loops.iter().map(|ring| self.outward(ring)).collect();
        sorted.sort_by_key(|ring| (ring.hub, ring.towers.is_empty(), ring.towers.first().copied()));
        let mut loops: Vec<Loop> = Vec::new();
        for ring in sorted {
            match loops.last_mut() {
                Some(last) if ring.towers.is_empty() && last.hub == ring.hub => last.chains.extend(ring.chains),
                _ => loops.push(ring),
            }
        }
        Design { loops }
    }
}

/// The `N` candidates of least distance, nearest first.
fn nearest<const N: usize>(
    candidates: impl Iterator<Item = Node>,
    padding: Node,
    distance: impl Fn(Node) -> Cost,
) -> [Node; N] {
    let mut kept = [(Cost::MAX, padding); N];
    for candidate in candidates {
        let length = distance(candidate);
        if length < kept[N - 1].0 {
            let mut place = N - 1;
            while place > 0 && length < kept[place - 1].0 {
                kept[place] = kept[place - 1];
                place -= 1;
            }
            kept[place] = (length, candidate);
        }
    }
    kept.map(|(_, node)| node)
}

/// Splits the sites between two far-apart poles, again and again. It needs distances only, not positions.
fn order_by_locality(sites: &mut [Site], distance: &impl Fn(Site, Site) -> Cost) {
    if sites.len() <= LEAF_TOWERS {
        return;
    }
    let farthest = |from: Site| sites.iter().copied().max_by_key(|&site| distance(from, site)).unwrap_or(from);
    let far_pole = farthest(sites[0]);
    let near_pole = farthest(far_pole);
    sites.sort_by_cached_key(|&site| distance(near_pole, site) - distance(far_pole, site));
    let (first, second) = sites.split_at_mut(sites.len() / 2);
    order_by_locality(first, distance);
    order_by_locality(second, distance);
}
