//! A weighted graph with terminals becomes a problem: the Steiner tree problem, with or without prizes.

use std::sync::Arc;

use indexmap::IndexMap;
use petgraph::unionfind::UnionFind;
use rustc_hash::FxBuildHasher;

use super::reading::Input;
use crate::error::Error;
use crate::gis::Position;
use crate::problem::{
    Geometry, MAX_MAP_SITES, MAX_MONEY, Map, MaxOutage, Objective, Prices, Problem, Site, SiteKind, SiteTable, to_mills,
};
use crate::streets::{Class, Duct, Graph, Weight, estimate_positions};
use crate::table::some_of;

/// Of nodes, and of edges.
pub(super) const MAX_GRAPH_SIZE: u64 = 20_000_000;
/// Of an edge, once scaled; a [`Weight`] holds a route of three times as much.
const MAX_WEIGHT: f64 = 1e10;
/// Weights and prizes keep at most this many decimals.
const MAX_DECIMALS: i32 = 9;
/// The drawing is this many degrees wide, at the equator, where degrees are square.
const DRAWING_SIDE: f64 = 0.1;

/// Builds a Steiner graph in memory. Its edges are streets that cost their weight, its root or else its first terminal
/// without a prize is the hub, its other terminals are towers, cable is free, and there is no outage limit until one is set.
#[derive(Clone, Debug, Default)]
pub(super) struct GraphBuilder {
    /// Each node's number, and where it is drawn.
    nodes: IndexMap<u32, Option<[f64; 2]>, FxBuildHasher>,
    /// By the places of their ends among the nodes.
    edges: IndexMap<[u32; 2], f64, FxBuildHasher>,
    /// Each with its prize, if it may be left out.
    terminals: IndexMap<u32, Option<f64>, FxBuildHasher>,
    root: Option<u32>,
}

impl GraphBuilder {
    fn place(&mut self, node: u32) -> u32 {
        let entry = self.nodes.entry(node);
        let place = entry.index() as u32;
        entry.or_default();
        place
    }

    /// Joins two nodes. Of parallel edges only the lightest counts, and an edge from a node to itself is left out.
    pub fn add_edge(&mut self, from: u32, to: u32, weight: f64) -> Result<(), Error> {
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

    /// Makes a node a site, with its number as its id, unless it is one already. Its prizes add up, and it is
    /// required if it is ever listed without one.
    pub fn add_terminal(&mut self, node: u32, prize: Option<f64>) -> Result<(), Error> {
        if self.terminals.len() == MAX_MAP_SITES {
            return Err(Error::Usage(format!("there are more terminals than the limit of {MAX_MAP_SITES}")));
        }
        let place = self.place(node);
        let known = self.terminals.entry(place).or_insert(Some(0.0));
        *known = known.zip(prize).map(|(known, prize)| known + prize);
        Ok(())
    }

    /// The first root is the hub, and any other is a required terminal.
    pub fn add_root(&mut self, node: u32) -> Result<(), Error> {
        let place = self.place(node);
        self.root.get_or_insert(place);
        self.add_terminal(node, None)
    }

    /// Says where to draw a node. Unless every node has a position, all are estimated from the weights.
    pub fn set_position(&mut self, node: u32, position: [f64; 2]) {
        self.nodes.insert(node, Some(position).filter(|position| position.iter().all(|axis| axis.is_finite())));
    }

    fn number(&self, place: u32) -> u32 {
        *self.nodes.get_index(place as usize).expect("a place is a node's").0
    }

    fn put_hub_first(&mut self) -> Result<(), Error> {
        let required = || self.terminals.values().position(Option::is_none);
        let Some(hub) = self.root.and_then(|root| self.terminals.get_index_of(&root)).or_else(required) else {
            return Err(Error::Usage(if self.terminals.is_empty() {
                "there is no terminal; add one, to be the hub".into()
            } else {
                "every terminal has a prize, and only the rooted problem is read; name the hub, as in RootP 1".into()
            }));
        };
        self.terminals.move_index(hub, 0);
        Ok(())
    }

    /// By place, whether edges join a node to the hub.
    fn joined(&self, name: &str) -> Result<Vec<bool>, Error> {
        let hub = *self.terminals.first().expect("there is a hub").0;
        let mut parts = UnionFind::<u32>::new(self.nodes.len());
        for &[a, b] in self.edges.keys() {
            parts.union(a, b);
        }
        let apart = self.terminals.iter().filter(|&(&at, prize)| prize.is_none() && !parts.equiv(hub, at));
        let apart = some_of(apart.map(|(&at, _)| self.number(at)));
        if !apart.is_empty() {
            let reason = format!("no edges lead from terminal {} to {apart}; add the missing ones", self.number(hub));
            return Err(Error::NoDesign { name: name.into(), reason, is_proven: true });
        }
        Ok((0..self.nodes.len() as u32).map(|place| parts.equiv(hub, place)).collect())
    }

    /// How many decimals it takes to keep every weight and prize, or one more than the most that are kept.
    fn decimals(&self) -> i32 {
        let mut decimals = 0;
        for amount in self.edges.values().chain(self.terminals.values().flatten()) {
            let is_whole = |scaled: f64| (scaled - scaled.round()).abs() <= scaled * 4.0 * f64::EPSILON;
            while decimals <= MAX_DECIMALS && !is_whole(amount * 10f64.powi(decimals)) {
                decimals += 1;
            }
        }
        decimals
    }

    /// The graph on the `kept` places with its weights scaled, unless they then pass a limit.
    fn graph(&self, kept: &[u32], numbers: &[u32], scale: f64) -> Result<Graph, Error> {
        let refuse = |cause: String| Err(Error::Usage(format!("{cause}; use a larger unit")));
        if self.edges.values().any(|weight| weight * scale > MAX_WEIGHT) {
            return refuse(format!("a weight is above the limit of {MAX_WEIGHT}"));
        } else if self.terminals.values().flatten().sum::<f64>() * scale > MAX_MONEY {
            return refuse(format!("the prizes add up to more than {MAX_MONEY:e}"));
        }
        let sites = self.terminals.len();
        let node = |place: u32| kept.binary_search(&place).ok().map(|index| (sites + index) as u32);
        let duct = |ends, weight: f64, class| {
            let metres = (weight * scale).round();
            Duct { ends, weight: Weight::whole(metres as u64), metres, class, shape: Vec::new(), streets: Vec::new() }
        };
        let drops = (0..).zip(self.terminals.keys());
        let drops = drops.filter_map(|(site, &at)| Some(duct([site, node(at)?], 0.0, Class::Drop)));
        let edges =
            self.edges.iter().filter_map(|(&[a, b], &weight)| Some(duct([node(a)?, node(b)?], weight, Class::Default)));
        let graph = Graph::of_ducts(drops.chain(edges).collect(), sites, sites + kept.len());
        if graph.all.iter().map(|duct| duct.metres).sum::<f64>() > MAX_MONEY {
            return refuse(format!("the weights add up to more than {MAX_MONEY:e}"));
        }
        if let Some([a, b]) = graph.too_far_apart().map(|pair| pair.map(|site| numbers[site as usize])) {
            return refuse(format!("terminals {a} and {b} are farther apart than the limit of 3e10"));
        }
        Ok(graph)
    }

    /// The problem. Its objective is build cost, at a price of 1. Its scale keeps as many decimals as the limits allow.
    pub fn build(mut self, name: impl Into<String>) -> Result<Input, Error> {
        self.put_hub_first()?;
        let (name, sites) = (name.into(), self.terminals.len());
        let is_joined = self.joined(&name)?;
        let is_kept = |place: &u32| is_joined[*place as usize] || self.terminals.contains_key(place);
        let kept: Vec<u32> = (0..self.nodes.len() as u32).filter(is_kept).collect();
        self.edges.retain(|&[end, _], _| is_joined[end as usize]);
        let places = || self.terminals.keys().chain(&kept).copied();
        let numbers: Vec<u32> = places().map(|place| self.number(place)).collect();
        let needed = self.decimals();
        let mut decimals = needed.min(MAX_DECIMALS);
        let (mut graph, scale) = loop {
            let scale = 10f64.powi(decimals);
            match self.graph(&kept, &numbers, scale) {
                Err(_) if decimals > 0 => decimals -= 1,
                graph => break (graph?, scale),
            }
        };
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
        problem.scale = scale;
        if self.terminals.values().any(Option::is_some) {
            let value = |prize: &Option<f64>| prize.map(|prize| to_mills((prize * scale).round()));
            problem.choices.values = self.terminals.values().map(value).collect();
            let apart = self.terminals.keys().enumerate().filter(|(_, at)| !is_joined[**at as usize]);
            problem.choices.unreachable = apart.map(|(site, _)| Site::at(site)).collect();
        }
        let rounding = format!("weights and prizes are rounded to {decimals} decimals, so that their sums stay exact");
        Ok(Input::new(problem, (decimals < needed).then_some(rounding)))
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
