//! Where the distances between sites come from.

use std::sync::Arc;

use super::map::Map;
use super::plane::Plane;
use super::site::{Cost, Positions, Site};

#[derive(Clone)]
pub(crate) enum Geometry {
    /// Every distance is given. The positions serve only for drawing.
    Matrix(Arc<Matrix>, Arc<Positions>),
    Plane(Arc<Plane>),
    /// Sites on the Earth, joined along great circles.
    Globe(Arc<Map>),
    /// Sites on the Earth, joined along streets.
    Streets(Arc<Map>),
    /// A Steiner graph, with the number by which its input knows each node. Its metres are weights, and its positions
    /// serve only for drawing.
    Graph(Arc<Map>, Arc<[u32]>),
}

/// Every distance, row by row.
pub(crate) struct Matrix {
    pub sites: usize,
    pub costs: Vec<u32>,
    /// Only where they differ from the costs.
    pub lengths: Option<Vec<u32>>,
}

impl Matrix {
    #[inline]
    pub fn cost(&self, from: Site, to: Site) -> Cost {
        self.costs[from.index() * self.sites + to.index()].into()
    }

    #[inline]
    pub fn length(&self, from: Site, to: Site) -> Cost {
        self.lengths.as_ref().unwrap_or(&self.costs)[from.index() * self.sites + to.index()].into()
    }
}

impl Geometry {
    /// The cost and the length of the cheapest way between two sites.
    #[inline(never)]
    pub fn span(&self, from: Site, to: Site) -> [Cost; 2] {
        match self {
            Geometry::Matrix(matrix, _) => [matrix.cost(from, to); 2],
            Geometry::Plane(plane) => [plane.distance(from.0, to.0).into(); 2],
            Geometry::Globe(map) | Geometry::Streets(map) => {
                map.cost_first(map.distances.span(from.0, to.0)).map(Cost::from)
            }
            Geometry::Graph(map, _) => {
                let graph = map.graph().expect("a graph has edges");
                [graph.weights_to(from.0, &[to.0], |node| node == to.0)[0].as_whole(); 2]
            }
        }
    }

    /// Every distance at once, which is far quicker than one at a time.
    pub fn matrix(&self, sites: usize) -> Option<Matrix> {
        match self {
            Geometry::Matrix(..) | Geometry::Graph(..) => None,
            Geometry::Plane(plane) => Some(Matrix { sites, costs: plane.matrix(), lengths: None }),
            Geometry::Globe(map) | Geometry::Streets(map) => {
                let spans = map.distances.all_spans();
                let part = |part: usize| spans.iter().map(|&span| map.cost_first(span)[part]).collect();
                Some(Matrix { sites, costs: part(0), lengths: map.has_cost_rules().then(|| part(1)) })
            }
        }
    }
}
