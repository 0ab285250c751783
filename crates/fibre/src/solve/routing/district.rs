//! The customers of some routes as a small problem of their own, laid out for the hot loops.

use super::cvrp::{Cvrp, Route};

/// How many nearest customers a ruin may spread to, and beside how many of those a customer is tried.
pub(crate) const AROUND: usize = 40;

/// The most nodes of a district, markers included. Arrays of this size need no bounds checks.
pub(crate) const MAX_NODES: usize = 8192;

#[inline(always)]
pub(crate) fn index(node: u16) -> usize {
    usize::from(node) % MAX_NODES
}

pub(crate) struct Subproblem {
    /// Per site, its number in the whole problem, ascending. The depot is first.
    pub outer: Vec<u32>,
    demands: Vec<i64>,
    pub capacity: i64,
    /// Per site: the nearest customers, padded with itself.
    pub around: Vec<[u16; AROUND]>,
    matrix: Vec<i32>,
}

impl Subproblem {
    pub fn new(cvrp: &Cvrp<'_>, routes: &[Route]) -> Subproblem {
        let mut outer: Vec<u32> = [0].into_iter().chain(routes.iter().flatten().copied()).collect();
        outer.sort_unstable();
        let mut matrix = Vec::with_capacity(outer.len() * outer.len() + MAX_NODES);
        outer.iter().for_each(|&from| cvrp.metric.row(from, &outer, &mut matrix));
        matrix.resize(matrix.len() + MAX_NODES, 0);
        let inner: rustc_hash::FxHashMap<u32, u16> = outer.iter().copied().zip(0..).collect();
        let around = |(site, own): (&u32, u16)| {
            let mut near = cvrp.neighbours[*site as usize].iter().filter_map(|other| inner.get(other).copied());
            std::array::from_fn(|_| near.next().unwrap_or(own))
        };
        Subproblem {
            demands: outer.iter().map(|&site| cvrp.demands[site as usize]).collect(),
            capacity: cvrp.capacity,
            around: outer.iter().zip(0..).map(around).collect(),
            outer,
            matrix,
        }
    }

    pub fn sites(&self) -> usize {
        self.outer.len()
    }

    #[inline(always)]
    pub fn row(&self, from: u16) -> &[i32; MAX_NODES] {
        self.matrix[usize::from(from) * self.sites()..].first_chunk().expect("the matrix is padded")
    }

    #[inline(always)]
    pub fn demand(&self, customer: u16) -> i64 {
        self.demands[usize::from(customer)]
    }

    pub fn inner(&self, site: u32) -> u16 {
        self.outer.partition_point(|&other| other < site) as u16
    }
}
