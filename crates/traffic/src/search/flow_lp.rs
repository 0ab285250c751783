//! One flow program as an evaluator sees it: the links inside are constraints, and those outside have fixed prices.

use super::dual_simplex::{DualSimplex, Route};
use crate::anytime::mix;
use crate::model::{Pair, Problem};

/// Remembered values for each member of the flow LP. More saves solves, and costs time to set up.
const MEMORY_PER_MEMBER: usize = 512;
const MAX_MEMORY: usize = 1 << 15;
/// Beyond this many routes, a dense tableau is slower than the general solver.
const MAX_ROUTES: usize = 3_000;

/// A pair whose demand a flow LP routes.
pub(crate) struct Load {
    pub pair: Pair,
    /// Its place on the evaluator, if its demand may change.
    pub member: Option<usize>,
    /// The demand, or for a member the most that it may be.
    pub amount: f64,
}

pub(crate) struct FlowLp<'p> {
    pub simplex: DualSimplex,
    /// The commodity of each member that the flow LP routes.
    commodities: Vec<Option<usize>>,
    /// For each of the simplex's routes, its pair, its position among that pair's paths, and its links.
    pub routes: Vec<(Pair, usize, &'p [usize])>,
    /// What does not depend on the members.
    pub constant: f64,
    /// The sum of the hashes of the members' demands.
    key: u64,
    memory: Vec<(u64, f64)>,
}

/// The links of a flow LP.
pub(crate) struct FlowNetwork<'a> {
    pub inside: &'a [bool],
    pub capacities: &'a [f64],
    /// Without prices, the paths that leave are closed.
    pub outside_prices: Option<&'a [f64]>,
    /// Whether capacities will shrink, so that any link may come to bind.
    pub shrinks: bool,
}

impl FlowNetwork<'_> {
    /// What a unit of flow on a path earns once it has paid for the links outside.
    pub fn weight(&self, path: &[usize]) -> f64 {
        let price = |&link: &usize| self.outside_prices.map_or(f64::INFINITY, |prices| prices[link]);
        1.0 - path.iter().filter(|&&link| !self.inside[link]).map(price).sum::<f64>()
    }
}

impl<'p> FlowLp<'p> {
    /// Gives nothing if the program is too large.
    pub(crate) fn new(
        problem: &'p Problem,
        ground: &FlowNetwork<'_>,
        loads: &[Load],
        members: usize,
    ) -> Option<FlowLp<'p>> {
        let outside = (0..ground.inside.len()).filter(|&link| !ground.inside[link]);
        let mut constant = ground
            .outside_prices
            .map_or(0.0, |prices| outside.map(|link| prices[link] * ground.capacities[link]).sum());
        let (mut all, mut routes, mut demands) = (Vec::new(), Vec::new(), Vec::new());
        let (mut commodities, mut pressure) = (vec![None; members], vec![(0.0, usize::MAX); ground.inside.len()]);
        for load in loads {
            let route = |path: &Vec<usize>| Route {
                weight: ground.weight(path),
                links: path.iter().copied().filter(|&link| ground.inside[link]).collect(),
            };
            let mut own: Vec<(usize, Route)> = problem.paths(load.pair).iter().map(route).enumerate().collect();
            // A route that meets no constraint beats every route that earns less.
            let free = own
                .iter()
                .filter(|(_, route)| route.links.is_empty())
                .fold(0.0, |best, (_, route)| route.weight.max(best));
            own.retain(|(_, route)| {
                route.weight > free + 1e-9 || route.links.is_empty() && route.weight == free && free > 0.0
            });
            if load.member.is_none() && own.iter().all(|(_, route)| route.links.is_empty()) {
                constant += free * load.amount;
                continue;
            }
            for &link in own.iter().flat_map(|(_, route)| &route.links) {
                if pressure[link].1 != all.len() {
                    pressure[link] = (pressure[link].0 + load.amount, all.len());
                }
            }
            match load.member {
                Some(member) => commodities[member] = Some(all.len()),
                None => demands.push((all.len(), load.amount)),
            }
            routes.extend(own.iter().map(|&(index, _)| (load.pair, index, &problem.paths(load.pair)[index][..])));
            all.push(own.into_iter().map(|(_, route)| route).collect());
        }
        if routes.len() > MAX_ROUTES {
            return None;
        }
        let mut simplex = DualSimplex::new(all, ground.capacities, |link| {
            ground.shrinks || pressure[link].0 > ground.capacities[link]
        });
        demands.into_iter().for_each(|(commodity, demand)| simplex.set_demand(commodity, demand));
        let size = (MEMORY_PER_MEMBER * commodities.iter().flatten().count()).next_power_of_two().min(MAX_MEMORY);
        Some(FlowLp { simplex, commodities, routes, constant, key: 1, memory: vec![(0, 0.0); size] })
    }

    /// Notes that a member's demand went from `old` to `new`, of which the flow LP routes `routed`.
    #[inline]
    pub fn change(&mut self, member: usize, old: f64, new: f64, routed: f64) {
        let hash = |demand: f64| mix(demand.to_bits() ^ member as u64);
        self.key = self.key.wrapping_add(hash(new)).wrapping_sub(hash(old));
        if let Some(commodity) = self.commodities[member] {
            self.simplex.set_demand(commodity, routed);
        }
    }

    /// As [`DualSimplex::solve`], but the simplex need not have run.
    #[inline]
    pub fn value(&mut self, cutoff: f64) -> f64 {
        let slot = self.key as usize & (self.memory.len() - 1);
        if self.memory[slot].0 == self.key {
            return self.memory[slot].1;
        }
        let value = self.constant + self.simplex.solve(cutoff - self.constant);
        if value >= cutoff {
            self.memory[slot] = (self.key, value);
        }
        value
    }
}
