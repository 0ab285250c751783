//! How far a graph stretches: whether its routes fit a [`Weight`], and where to draw nodes that have no position.

use petgraph::unionfind::UnionFind;

use super::graph::{Graph, Weight};

/// An estimated node moves by up to this share of the drawing, so that nodes which the axes cannot tell apart show.
const SCATTER: f64 = 0.002;

impl Graph {
    fn weights_from(&self, from: u32, to: impl Iterator<Item = u32>) -> Vec<Weight> {
        self.explore([from], |exit| exit.weight, |_, _| true, |reach| to.map(|node| reach.weight(node)).collect())
    }

    /// Two sites that ducts join, but by no route that a [`Weight`] can hold.
    pub fn too_far_apart(&self) -> Option<[u32; 2]> {
        if self.all.iter().fold(Weight(0), |sum, duct| sum.plus(duct.weight)) != Weight::NONE {
            return None;
        }
        let mut parts = UnionFind::<u32>::new(self.node_count());
        for duct in self.all.iter() {
            parts.union(duct.ends[0], duct.ends[1]);
        }
        let mut sites: Vec<u32> = (0..self.sites as u32).collect();
        sites.sort_by_cached_key(|&site| parts.find(site));
        for part in sites.chunk_by(|&a, &b| parts.equiv(a, b)) {
            // One search clears each site that can reach the farthest by way of its source, which is mostly all.
            let mut is_clear = vec![false; part.len()];
            while let Some(source) = is_clear.iter().position(|is_clear| !is_clear) {
                let weights = self.weights_from(part[source], part.iter().copied());
                if let Some(far) = weights.iter().position(|&weight| weight == Weight::NONE) {
                    return Some([part[source], part[far]]);
                }
                let farthest = weights.iter().fold(Weight(0), |most, &weight| most.max_of_each(weight));
                for (is_clear, weight) in is_clear.iter_mut().zip(weights) {
                    *is_clear |= weight.plus(farthest) != Weight::NONE;
                }
            }
        }
        None
    }
}

/// A point on a plane for each node, from six searches: FastMap (Faloutsos and Lin, 1995) lays each axis between two
/// far-apart nodes.
pub(crate) fn estimate_positions(graph: &Graph) -> Vec<[f64; 2]> {
    let count = graph.node_count();
    let (mut points, mut side) = (vec![[0.0f64; 2]; count], 0.0f64);
    for axis in 0..2 {
        // The squares of what the first axis leaves of each distance.
        let unexplained = |from: usize| -> Vec<f64> {
            let weights = graph.weights_from(from as u32, 0..count as u32).into_iter().zip(&points);
            let square = |weight: Weight| if weight == Weight::NONE { 0.0 } else { weight.exact_cost().powi(2) };
            weights.map(|(weight, point)| (square(weight) - (point[0] - points[from][0]).powi(2)).max(0.0)).collect()
        };
        let farthest = |squares: &[f64]| (0..count).max_by(|&a, &b| squares[a].total_cmp(&squares[b])).unwrap_or(0);
        let from_start = unexplained(farthest(&unexplained(0)));
        let end = farthest(&from_start);
        let (from_end, length) = (unexplained(end), from_start[end].sqrt().max(1e-3));
        (0..count).for_each(|node| points[node][axis] = (from_start[node] - from_end[node]) / (2.0 * length));
        side = side.max(length);
    }
    for (node, point) in points.iter_mut().enumerate() {
        let (sin, cos) = (node as f64).sin_cos();
        *point = [point[0] + SCATTER * side * cos, point[1] + SCATTER * side * sin];
    }
    // A site is where its drop ends.
    graph.all[..graph.sites].iter().for_each(|drop| points[drop.ends[0] as usize] = points[drop.ends[1] as usize]);
    points
}
