//! Distances on a map without a matrix: near neighbours and nearest hubs up front, and the rest on demand.

use std::sync::{Arc, Mutex, OnceLock, PoisonError};

use rstar::RTree;
use rstar::primitives::GeomWithData;
use rustc_hash::FxHashMap;

use super::graph::{Graph, Weight};
use super::hierarchy::Hierarchy;
use super::shortest_paths::Reach;
use crate::gis::{Point, Position, in_space, metres};

/// How many neighbours of each site are listed. More spares later searches, and makes the start slower.
const NEIGHBOURS: usize = 16;
/// The remembered routes are forgotten when there are this many.
const MAX_REMEMBERED: usize = 1 << 21;

/// A cost and a length in metres.
pub(crate) type Span = [u32; 2];

/// Sites go by their numbers, which are also their nodes in the graph. Without one, routes follow great circles.
pub(crate) struct Distances {
    pub graph: Option<Arc<Graph>>,
    is_hub: Vec<bool>,
    points: Vec<Point>,
    neighbours: OnceLock<Vec<Vec<(u32, Span)>>>,
    nearest_hubs: OnceLock<Vec<u32>>,
    hierarchy: OnceLock<Hierarchy>,
    remembered: Mutex<FxHashMap<(u32, u32), Span>>,
}

impl Distances {
    pub fn new(sites: &[Position], is_hub: Vec<bool>, graph: Option<Arc<Graph>>) -> Distances {
        let points = sites.iter().copied().map(in_space).collect();
        Distances {
            graph,
            is_hub,
            points,
            neighbours: OnceLock::new(),
            nearest_hubs: OnceLock::new(),
            hierarchy: OnceLock::new(),
            remembered: Mutex::default(),
        }
    }

    pub fn has_cost_rules(&self) -> bool {
        self.graph.as_ref().is_some_and(|graph| graph.has_cost_rules)
    }

    pub fn in_space(&self, site: u32) -> Point {
        self.points[site as usize]
    }

    /// Metres as the crow flies.
    #[inline]
    pub fn apart(&self, a: u32, b: u32) -> f64 {
        metres(self.in_space(a), self.in_space(b))
    }

    #[inline]
    pub fn straight(&self, a: u32, b: u32) -> Span {
        [(self.apart(a, b) + 0.5) as u32; 2]
    }

    /// The cost and the length of the cheapest route, which are the same both ways.
    pub fn span(&self, from: u32, to: u32) -> Span {
        let Some(graph) = self.graph.as_ref().filter(|_| from != to) else { return self.straight(from, to) };
        if let Some(&(_, span)) = self.near(from).iter().find(|near| near.0 == to) {
            return span;
        }
        let (key, remembered) =
            ((from.min(to), from.max(to)), || self.remembered.lock().unwrap_or_else(PoisonError::into_inner));
        let known = remembered().get(&key).copied();
        known.unwrap_or_else(|| {
            let span = match self.hierarchy.get() {
                Some(hierarchy) => hierarchy.spans(&[from, to])[1],
                None => graph.weights_to(from, &[to], |node| node == to)[0].rounded(),
            };
            let mut remembered = remembered();
            if remembered.len() == MAX_REMEMBERED {
                remembered.clear();
            }
            remembered.insert(key, span);
            span
        })
    }

    /// Every span, row by row.
    pub fn all_spans(&self) -> Vec<Span> {
        let sites: Vec<u32> = (0..self.points.len() as u32).collect();
        let row = |&from: &u32| match &self.graph {
            Some(graph) => {
                graph.weights_to(from, &sites, |_| true).into_iter().map(Weight::rounded).collect::<Vec<_>>()
            }
            None => sites.iter().map(|&to| self.straight(from, to)).collect(),
        };
        sites.iter().flat_map(row).collect()
    }

    /// The spans between every two of a few sites, row by row, in a time that hardly depends on the size of the map.
    pub fn spans_among(&self, sites: &[u32]) -> Vec<Span> {
        match &self.graph {
            Some(graph) => self.hierarchy.get_or_init(|| Hierarchy::new(graph)).spans(sites),
            None => sites.iter().flat_map(|&from| sites.iter().map(move |&to| self.straight(from, to))).collect(),
        }
    }

    fn index(&self, sites: impl Iterator<Item = u32>) -> RTree<GeomWithData<Point, u32>> {
        RTree::bulk_load(sites.map(|site| GeomWithData::new(self.in_space(site), site)).collect())
    }

    /// The nearest other sites, nearest first.
    pub fn near(&self, site: u32) -> &[(u32, Span)] {
        let survey = || {
            let sites = 0..self.points.len() as u32;
            let Some(graph) = &self.graph else {
                let index = self.index(sites.clone());
                let others = |site: u32| {
                    index
                        .nearest_neighbor_iter(self.in_space(site))
                        .map(|other| other.data)
                        .filter(move |&other| other != site)
                };
                return sites
                    .map(|site| {
                        others(site).take(NEIGHBOURS).map(|other| (other, self.straight(site, other))).collect()
                    })
                    .collect();
            };
            let along_streets = |site: u32| {
                let mut near = Vec::with_capacity(NEIGHBOURS);
                let visit = |node: u32, reach: &Reach| {
                    if node != site && (node as usize) < graph.sites {
                        near.push((node, reach.weight(node).rounded()));
                    }
                    near.len() < NEIGHBOURS
                };
                graph.explore([site], |exit| exit.weight, visit, |_| ());
                near
            };
            sites.map(along_streets).collect()
        };
        &self.neighbours.get_or_init(survey)[site as usize]
    }

    pub fn nearest_hub(&self, site: u32) -> u32 {
        let survey = || {
            let hubs = (0..self.points.len() as u32).filter(|&site| self.is_hub[site as usize]);
            let Some(graph) = &self.graph else {
                let index = self.index(hubs);
                return self.points.iter().filter_map(|&point| Some(index.nearest_neighbor(point)?.data)).collect();
            };
            let mut nearest: Vec<u32> = (0..graph.node_count() as u32).collect();
            let inherit = |node: u32, reach: &Reach| {
                if let Some([a, b]) = reach.arrival(node).map(|duct| graph.all[duct as usize].ends) {
                    nearest[node as usize] = nearest[(a ^ b ^ node) as usize];
                }
                true
            };
            graph.explore(hubs, |exit| exit.weight, inherit, |_| ());
            nearest.truncate(graph.sites);
            nearest
        };
        self.nearest_hubs.get_or_init(survey)[site as usize]
    }
}
