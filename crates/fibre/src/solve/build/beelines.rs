//! Lengths that no way undercuts, which steer a search for one towards its goal (A*; Hart, Nilsson and Raphael, 1968).

use super::network::{Contraction, NONE, Network};
use super::paths::Paths;
use crate::gis::in_space;
use crate::problem::Problem;
use crate::streets::Graph;

pub(crate) struct Beelines {
    /// Per node, from one place on the map, so that they keep their centimetres. A Steiner graph has all in one place.
    points: Vec<[f32; 3]>,
    to_hub: Vec<f32>,
}

impl Beelines {
    pub fn new(problem: &Problem, graph: &Graph, network: &Network, contraction: &Contraction) -> Beelines {
        let (mut points, mut origin) = (vec![[0.0; 3]; network.nodes.len()], None);
        for duct in graph.all.iter().filter(|_| !problem.is_graph()) {
            for (end, position) in duct.ends.into_iter().zip([duct.shape.first(), duct.shape.last()]) {
                let node = contraction.nodes.get(end as usize).filter(|&&node| node != NONE);
                if let Some((&node, &position)) = node.zip(position) {
                    let point = in_space(position);
                    let origin = *origin.get_or_insert(point);
                    points[node as usize] = [0, 1, 2].map(|axis| (point[axis] - origin[axis]) as f32);
                }
            }
        }
        let (mut paths, mut to_hub) = (Paths::new(network), vec![0.0; network.nodes.len()]);
        paths.start((0..).zip(&network.nodes).filter(|(_, node)| node.is_hub).map(|(number, _)| number));
        while let Some((node, metres)) = paths.settle() {
            to_hub[node as usize] = metres as f32;
            paths.relax(network, node, metres, |edge| network.edges[edge].metres);
        }
        Beelines { points, to_hub }
    }

    #[inline(always)]
    pub fn between(&self, one: u32, other: u32) -> f64 {
        let ([a, b, c], [x, y, z]) = (self.points[one as usize], self.points[other as usize]);
        f64::from(((a - x) * (a - x) + (b - y) * (b - y) + (c - z) * (c - z)).sqrt())
    }

    /// To the nearest, along any streets.
    #[inline(always)]
    pub fn to_hub(&self, node: u32) -> f64 {
        f64::from(self.to_hub[node as usize])
    }
}
