//! A problem, or a district of one, laid out for the hot loops.

use std::ops::Range;

use crate::problem::{Cost, Loop, Site};
use crate::solve::locality::order_by_locality;
use crate::solve::pool::Partitioned;
use crate::solve::set_partition::Column;

/// A site of a [`Subproblem`], or one of the markers that a [`LinkedDesign`](super::linked_design::LinkedDesign) adds after the sites.
pub(crate) type Node = u16;

/// The places that some towers take on a loop or chain.
pub(crate) type Load = i32;

/// Larger demands and limits count as this, so that sums cannot overflow. Such a tower then has a loop to itself.
const MAX_LOAD: usize = 1 << 29;
/// How many nearest predecessors of a tower are tried when it is put back. More finds better places, more slowly.
pub(crate) const INBOUND: usize = 10;
/// The same for nearest successors, which matter less, because a chain's end has none.
pub(crate) const OUTBOUND: usize = 6;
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
pub(crate) struct Near {
    pub inbound: [(Node, u32); INBOUND],
    /// The tower, then others by distance there and back.
    pub around: [Node; AROUND],
    pub hubs: [Node; NEAR_HUBS],
    /// Whether the nearest hub is as close as the listed towers.
    pub beside_hub: bool,
}

/// What a problem is made from, in the outer numbering.
pub(crate) struct Terms {
    pub towers: Vec<Site>,
    /// In the same order.
    pub demands: Vec<usize>,
    /// Those that may not be on a chain.
    pub on_loop: Vec<Site>,
    pub roots: Vec<Root>,
    pub max_loop: usize,
    pub max_chain: usize,
    pub max_length: Option<Cost>,
    pub max_reach: Option<Cost>,
    /// What fixed cables add to reach: before a root that is a tower, and beyond a tower that anchors one.
    pub fixed_reach: Vec<(Site, Cost)>,
}

/// A site that is served already: a hub, or a tower on a loop that stays. The search calls both hubs.
pub(crate) struct Root {
    pub site: Site,
    /// How many loops it may have.
    pub loops: usize,
    /// Whether chains may hang from it.
    pub anchors: bool,
}

/// Towers are numbered first, with neighbours close together so that the part of the matrix in use stays in cache.
/// The hubs follow, and then the open end of every chain, which costs nothing to reach.
pub(crate) struct Subproblem {
    pub towers: usize,
    pub max_loop: Load,
    pub max_chain: Load,
    /// How many towers of the mean demand fill a loop.
    pub loop_towers: usize,
    pub mean_demand: f64,
    /// Per tower.
    demands: Vec<Load>,
    pub max_length: Option<Cost>,
    pub max_reach: Option<Cost>,
    /// Per site, as in [`Terms`].
    pub fixed_reach: Vec<Cost>,
    /// Per site, whether it may not be on a chain.
    pub stays_on_loop: Vec<bool>,
    /// Per hub, whether chains may hang from it.
    anchoring: Vec<bool>,
    /// Per hub, how many loops it may have.
    pub loop_limits: Vec<usize>,
    /// Per tower.
    pub near: Vec<Near>,
    /// Per site, the nearest towers from it. Short lists are padded with the open end.
    pub outbound: Vec<[(Node, u32); OUTBOUND]>,
    /// A typical distance between neighbours: the unit of temperatures and tolls.
    pub scale: f64,
    /// Whether every distance is the same both ways.
    pub symmetric: bool,
    /// The chance that a piece is turned round before it is put back.
    pub reversals: f64,
    /// Per site, its number in the problem or problem that this one was cut from.
    pub outer: Vec<Site>,
    /// The inverse of `outer`.
    inner: Vec<Site>,
    matrix: Vec<u32>,
    /// Laid out as the matrix is, but empty unless there is a limit on length or reach.
    lengths: Vec<u32>,
    stride: usize,
}

/// A design in a problem's numbering, with its cost. Each chain off a hub is a bare loop of its own.
#[derive(Clone, Debug, Default)]
pub(crate) struct Solution {
    pub loops: Vec<Loop>,
    pub cost: Cost,
}

impl Subproblem {
    /// The problem of serving `towers` from `roots`, each given with its limit on loops.
    pub fn district(&self, towers: Vec<Site>, roots: &[(Node, usize)]) -> Subproblem {
        let root =
            |&(root, loops): &(Node, usize)| Root { site: Site(root.into()), loops, anchors: self.anchors(root) };
        let sites = towers.iter().copied().chain(roots.iter().map(|root| Site(root.0.into())));
        let terms = Terms {
            max_reach: self.max_reach,
            fixed_reach: sites
                .filter(|_| self.max_reach.is_some())
                .map(|site| (site, self.fixed_reach[site.index()]))
                .collect(),
            on_loop: towers.iter().copied().filter(|tower| self.stays_on_loop[tower.index()]).collect(),
            demands: towers.iter().map(|tower| self.demands[tower.index()] as usize).collect(),
            towers,
            roots: roots.iter().map(root).collect(),
            max_loop: self.max_loop as usize,
            max_chain: self.max_chain as usize,
            max_length: self.max_length,
        };
        Subproblem::build(
            terms,
            |from, to| self.between(from, to),
            |from, to| self.length(from.0 as Node, to.0 as Node),
        )
    }

    pub fn build(
        terms: Terms,
        distance: impl Fn(Site, Site) -> Cost,
        length: impl Fn(Site, Site) -> Cost,
    ) -> Subproblem {
        let Terms { on_loop, roots, max_loop, max_chain, max_length, max_reach, fixed_reach: fixed, .. } = terms;
        let (towers, mut outer) = (terms.towers.len(), terms.towers.clone());
        order_by_locality(&mut outer, LEAF_TOWERS, &|a, b| distance(a, b) + distance(b, a));
        outer.extend(roots.iter().map(|root| root.site));
        let mut inner = vec![Site(u32::MAX); outer.iter().max().map_or(0, |last| last.index() + 1)];
        let stride = outer.len() + 1;
        let mut matrix = Vec::with_capacity(stride * stride);
        for (index, &from) in outer.iter().enumerate() {
            inner[from.index()] = Site::at(index);
            matrix.extend(outer.iter().map(|&to| distance(from, to) as u32));
            matrix.push(0);
        }
        matrix.resize(stride * stride, 0);
        let mut lengths = Vec::new();
        for &from in outer.iter().filter(|_| max_length.or(max_reach).is_some()) {
            lengths.extend(outer.iter().map(|&to| length(from, to) as u32).chain([0]));
        }
        let mut stays_on_loop = vec![false; stride];
        on_loop.iter().for_each(|tower| stays_on_loop[inner[tower.index()].index()] = true);
        let mut fixed_reach = vec![0; stride];
        fixed.iter().for_each(|&(site, reach)| fixed_reach[inner[site.index()].index()] = reach);
        let mut demands = vec![0; towers];
        for (tower, &demand) in terms.towers.iter().zip(&terms.demands) {
            demands[inner[tower.index()].index()] = demand.min(MAX_LOAD) as Load;
        }
        let total = terms.demands.iter().sum::<usize>().max(1);
        let [max_loop, max_chain] = [max_loop, max_chain].map(|limit| limit.min(total).min(MAX_LOAD));
        let mut subproblem = Subproblem {
            max_reach,
            fixed_reach,
            towers,
            max_loop: max_loop as Load,
            max_chain: max_chain as Load,
            loop_towers: max_loop * towers / total,
            mean_demand: total as f64 / towers.max(1) as f64,
            demands,
            max_length,
            stays_on_loop,
            anchoring: roots.iter().map(|root| root.anchors).collect(),
            loop_limits: roots.iter().map(|root| if max_loop == 0 { 0 } else { root.loops }).collect(),
            near: Vec::new(),
            outbound: Vec::new(),
            scale: 0.0,
            symmetric: false,
            reversals: 0.0,
            outer,
            inner,
            matrix,
            lengths,
            stride,
        };
        subproblem.near = (0..towers as Node).map(|tower| subproblem.survey(tower)).collect();
        subproblem.outbound = (0..subproblem.end()).map(|site| subproblem.successors(site)).collect();
        subproblem.scale = subproblem.typical_distance();
        let same_both_ways = |a| (0..a).all(|b| subproblem.distance(a, b) == subproblem.distance(b, a));
        subproblem.symmetric = (0..subproblem.end()).all(same_both_ways);
        subproblem.reversals = if subproblem.symmetric { SYMMETRIC_REVERSALS } else { ASYMMETRIC_REVERSALS };
        subproblem
    }

    fn survey(&self, tower: Node) -> Near {
        let others = |end: usize| (0..end as Node).filter(move |&other| other != tower);
        let both_ways = |other| self.distance(tower, other) + self.distance(other, tower);
        let inbound =
            nearest(others(self.towers).chain(self.hubs().filter(|&hub| self.anchors(hub))), tower, |other| {
                self.distance(other, tower)
            });
        let around =
            nearest(0..self.towers as Node, tower, |other| if other == tower { 0 } else { 1 + both_ways(other) });
        let is_closed = |hub: Node| self.loop_limits[usize::from(hub) - self.towers] == 0;
        let hubs = nearest(self.hubs(), self.towers as Node, |hub| both_ways(hub) + (Cost::from(is_closed(hub)) << 40));
        Near {
            inbound: inbound.map(|other| (other, self.distance(other, tower) as u32)),
            beside_hub: self.towers < AROUND || both_ways(hubs[0]) <= both_ways(around[BESIDE_HUB]),
            around,
            hubs,
        }
    }

    fn successors(&self, site: Node) -> [(Node, u32); OUTBOUND] {
        let others = (0..self.towers as Node).filter(|&other| other != site);
        nearest(others, self.end(), |other| self.distance(site, other))
            .map(|other| (other, self.distance(site, other) as u32))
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

    #[inline(always)]
    pub fn demand(&self, tower: Node) -> Load {
        self.demands[usize::from(tower)]
    }

    pub fn load(&self, towers: &[Site]) -> Load {
        towers.iter().map(|tower| self.demands[tower.index()]).fold(0, Load::saturating_add)
    }

    /// The length of an arc, as the limit on loops counts it.
    pub fn length(&self, from: Node, to: Node) -> Cost {
        Cost::from(self.lengths[usize::from(from) * self.stride + usize::from(to)])
    }

    /// Whether `site` is a hub from which chains may hang.
    pub fn anchors(&self, site: Node) -> bool {
        self.hubs().contains(&site) && self.anchoring[usize::from(site) - self.towers]
    }

    /// Whether every loop and chain keeps to its limits on load, length and reach.
    pub fn admits(&self, solution: &Solution) -> bool {
        solution.loops.iter().all(|ring| self.admits_loop(ring))
    }

    pub fn admits_loop(&self, ring: &Loop) -> bool {
        let length = || ring.arcs().map(|(from, to)| self.length(from.0 as Node, to.0 as Node)).sum::<Cost>();
        self.load(&ring.towers) <= self.max_loop
            && ring.chains.iter().all(|chain| self.load(&chain.towers) <= self.max_chain)
            && self.max_length.is_none_or(|limit| length() <= limit)
            && self.is_within_reach(ring)
    }

    pub fn is_within_reach(&self, ring: &Loop) -> bool {
        self.max_reach.is_none_or(|limit| {
            let reaches = ring.reaches(|_, _, (from, to)| self.length(from.0 as Node, to.0 as Node) as f64);
            let before = self.fixed_reach[ring.hub.index()];
            reaches
                .iter()
                .all(|reach| before + reach.longest() as Cost + self.fixed_reach[reach.tower.index()] <= limit)
        })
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

    /// A loop of the outer problem or problem, in this one's numbering.
    pub fn inward(&self, ring: &Loop) -> Loop {
        ring.renumbered(|site| self.inner[site.index()])
    }

    /// A loop of this problem, in the outer numbering.
    pub fn outward(&self, ring: &Loop) -> Loop {
        ring.renumbered(|site| self.outer[site.index()])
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

impl Partitioned for Subproblem {
    type Loop = Loop;

    /// The towers that it serves, and its hub if that has a limit on loops.
    fn identity(&self, ring: &Loop) -> impl Iterator<Item = u32> {
        let is_limited = self.loop_limits[ring.hub.index() - self.towers] < self.towers && !ring.towers.is_empty();
        ring.served().chain(is_limited.then_some(ring.hub)).map(|site| site.0)
    }

    fn cost_of(&self, ring: &Loop) -> Cost {
        self.loop_cost(ring)
    }

    fn column(&self, ring: &Loop, cost: Cost) -> Column {
        let hub = (!ring.towers.is_empty()).then(|| ring.hub.index() - self.towers);
        Column { cost, rows: ring.served().map(Site::index).collect(), hub }
    }

    fn limits(&self) -> (usize, &[usize]) {
        (self.towers, &self.loop_limits)
    }
}
