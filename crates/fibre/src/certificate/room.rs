//! How far a chain can go, in units few enough to index a table.

use crate::problem::{Problem, Site};

/// With demands, a chain's limit is divided into at most this many units. More prune the search sooner, and cost time.
const UNITS: usize = 40;

/// The sizes of a valid chain's towers sum to at most `room`. The converse need not hold.
pub(crate) struct ChainRoom {
    /// Those that fit on a chain.
    pub towers: Vec<usize>,
    /// Per site, its demand, and its size, which is at least 1.
    pub demands: Vec<usize>,
    pub sizes: Vec<usize>,
    pub room: usize,
}

impl ChainRoom {
    pub fn new(problem: &Problem) -> ChainRoom {
        let limit = problem.rules.max_chain;
        let unit = if problem.has_demands() { limit.div_ceil(UNITS).max(1) } else { 1 };
        let demands: Vec<usize> = problem.sites().map(|site| problem.demand(site)).collect();
        let sizes: Vec<usize> = demands.iter().map(|demand| (demand / unit).max(1)).collect();
        let towers: Vec<usize> =
            problem.towers().map(Site::index).filter(|&tower| demands[tower].max(1) <= limit).collect();
        // Only these sizes were rounded up, so there is a unit more for each that could be on one chain.
        let mut small: Vec<usize> = towers.iter().map(|&tower| demands[tower]).filter(|&need| need < unit).collect();
        small.sort_unstable();
        let fitting = small.iter().scan(limit, |left, &need| left.checked_sub(need).map(|rest| *left = rest)).count();
        let room = (limit / unit).saturating_add(fitting).min(towers.iter().map(|&tower| sizes[tower]).sum());
        ChainRoom { towers, demands, sizes, room }
    }
}
