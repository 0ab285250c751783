//! A weighted graph with terminals becomes a problem: the Steiner tree problem.

use std::sync::Arc;

use indexmap::{IndexMap, IndexSet};
use petgraph::unionfind::UnionFind;
use rustc_hash::FxBuildHasher;

use crate::error::Error;
use crate::gis::Position;
use crate::problem::{
    Geometry, MAX_MAP_SITES, MAX_MONEY, Map, MaxOutage, Objective, Prices, Problem, SiteKind, SiteTable,
};
use crate::streets::{Class, Duct, Graph, Weight, estimate_positions};
use crate::table::some_of;

/// Of nodes, and of edges.
pub(super) const MAX_GRAPH_SIZE: u64 = 20_000_000;
/// Of an edge; a [`Weight`] holds a route of three times as much.
const MAX_WEIGHT: u64 = 10_000_000_000;
/// The drawing is this many degrees wide, at the equator, where degrees are square.
const DRAWING_SIDE: f64 = 0.1;

/// Builds a Steiner graph in memory. Its edges are streets that cost their weight, its first terminal is the hub, its
/// other terminals are towers, cable is free, and there is no outage limit until one is set.
#[derive(Clone, Debug, Default)]
pub(super) struct GraphBuilder {
    /// Each node's number, and where it is drawn.
    nodes: IndexMap<u32, Option<[f64; 2]>, FxBuildHasher>,
    /// By the places of their ends among the nodes.
    edges: IndexMap<[u32; 2], u64, FxBuildHasher>,
    terminals: IndexSet<u32, FxBuildHasher>,
}

impl GraphBuilder {
    fn place(&mut self, node: u32) -> u32 {
        let entry = self.nodes.entry(node);
        let place = entry.index() as u32;
        entry.or_default();
        place
    }

    /// Joins two nodes. Of parallel edges only the lightest counts, and an edge from a node to itself is left out.
    pub fn add_edge(&mut self, from: u32, to: u32, weight: u64) -> Result<(), Error> {
        if weight > MAX_WEIGHT {
            return Err(Error::Usage(format!("the weight is above the limit of {MAX_WEIGHT}; use a larger unit")));
        }
        if self.edges.len() as u64 == MAX_GRAPH_SIZE {
            return Err(Error::Usage(format!("there are more edges than the limit of {MAX_GRAPH_SIZE}")));
        }
        let (a, b) = (self.place(from), self.place(to));
        if a != b {
            let known = self.edges.entry([a.min(b), a.max(b)]).or_insert(weight);
            *known = weight.min(*known);
        }
        Ok(())
    }

    /// Makes a node a site, with its number as its id, unless it is one already.
    pub fn add_terminal(&mut self, node: u32) -> Result<(), Error> {
        if self.terminals.len() == MAX_MAP_SITES {
            return Err(Error::Usage(format!("there are more terminals than the limit of {MAX_MAP_SITES}")));
        }
        let place = self.place(node);
        self.terminals.insert(place);
        Ok(())
    }

    /// Says where to draw a node. Unless every node has a position, all are estimated from the weights.
    pub fn set_position(&mut self, node: u32, position: [f64; 2]) {
        self.nodes.insert(node, Some(position).filter(|position| position.iter().all(|axis| axis.is_finite())));
    }

    fn number(&self, place: u32) -> u32 {
        *self.nodes.get_index(place as usize).expect("a place is a node's").0
    }

    /// The places of the nodes that edges join to the hub, in order.
    fn reachable(&self, name: &str) -> Result<Vec<u32>, Error> {
        let hub = *self.terminals.first().ok_or(Error::Usage("there is no terminal; add one, to be the hub".into()))?;
        let mut parts = UnionFind::<u32>::new(self.nodes.len());
        for &[a, b] in self.edges.keys() {
            parts.union(a, b);
        }
        let apart = some_of(self.terminals.iter().filter(|&&at| !parts.equiv(hub, at)).map(|&at| self.number(at)));
        if !apart.is_empty() {
            let reason = format!("no edges lead from terminal {} to {apart}; add the missing ones", self.number(hub));
            return Err(Error::NoDesign { name: name.into(), reason, is_proven: true });
        }
        Ok((0..self.nodes.len() as u32).filter(|&place| parts.equiv(hub, place)).collect())
    }

    /// The problem. Its objective is build cost, at a price of 1.
    pub fn build(self, name: impl Into<String>) -> Result<Problem, Error> {
        let (name, sites) = (name.into(), self.terminals.len());
        let kept = self.reachable(&name)?;
        let node = |place: u32| kept.binary_search(&place).ok().map(|index| (sites + index) as u32);
        let duct = |ends, weight: u64, class| Duct {
            ends,
            weight: Weight::whole(weight),
            metres: weight as f64,
            class,
            shape: Vec::new(),
            streets: Vec::new(),
        };
        let drops = (0..).zip(&self.terminals).filter_map(|(site, &at)| Some(duct([site, node(at)?], 0, Class::Drop)));
        let edges =
            self.edges.iter().filter_map(|(&[a, b], &weight)| Some(duct([node(a)?, node(b)?], weight, Class::Default)));
        let mut graph = Graph::of_ducts(drops.chain(edges).collect(), sites, sites + kept.len());
        let places = || self.terminals.iter().chain(&kept).copied();
        let numbers: Vec<u32> = places().map(|place| self.number(place)).collect();
        if graph.all.iter().map(|duct| duct.metres).sum::<f64>() > MAX_MONEY {
            return Err(Error::Usage(format!("the weights add up to more than {MAX_MONEY:e}; use a larger unit")));
        }
        if let Some([a, b]) = graph.too_far_apart().map(|pair| pair.map(|site| numbers[site as usize])) {
            let cause = format!("terminals {a} and {b} are farther apart than the limit of 3e10; use a larger unit");
            return Err(Error::Usage(cause));
        }
        let given: Option<Vec<[f64; 2]>> = places().map(|place| self.nodes[place as usize]).collect();
        let positions = fit(given.unwrap_or_else(|| estimate_positions(&graph)));
        graph.all.iter_mut().for_each(|duct| duct.shape = duct.ends.map(|end| positions[end as usize]).into());
        let table = SiteTable {
            ids: numbers[..sites].iter().map(u32::to_string).collect(),
            kinds: (0..sites).map(|site| if site == 0 { SiteKind::Hub } else { SiteKind::Tower }).collect(),
            positions: positions[..sites].into(),
            rows: vec![Vec::new(); sites],
            ..SiteTable::default()
        };
        let map = Arc::new(Map::new(table, Some(graph)));
        let mut problem = Problem::new(name, &map.sites.kinds, Geometry::Graph(map.clone(), numbers.into()));
        problem.objective = Objective::Build { prices: Prices::trench_only(), max_outage: MaxOutage::Unlimited };
        Ok(problem)
    }
}

/// Moves points of any scale into the drawing.
fn fit(points: Vec<[f64; 2]>) -> Vec<Position> {
    // Halves, so that no difference overflows.
    let extreme = |pick: fn(f64, f64) -> f64| {
        [0, 1].map(|axis| points.iter().map(|point| point[axis] / 2.0).reduce(pick).unwrap_or(0.0))
    };
    let (low, high) = (extreme(f64::min), extreme(f64::max));
    let side = (high[0] - low[0]).max(high[1] - low[1]).max(f64::MIN_POSITIVE);
    points.iter().map(|point| [0, 1].map(|axis| (point[axis] / 2.0 - low[axis]) / side * DRAWING_SIDE)).collect()
}
