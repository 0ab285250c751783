//! Finds and digs the new ways of a move, at prices that differ at random from one move to the next.

use super::forest::Forest;
use super::severance::Severance;
use crate::anytime::Rng;
use crate::solve::build::network::{NONE, Network, edge_of};
use crate::solve::build::paths::Paths;

/// The most by which an edge's cost is raised at random for one move, and a tabu edge's besides, as shares. More finds
/// other ways than the one just removed, and worse ones.
const JITTER: f64 = 0.35;
const AVERSION: f64 = 0.8;

pub(crate) struct Digger {
    pub paths: Paths,
    /// The nodes from which a way may start.
    pub sources: Vec<u32>,
    /// The cost of the trench at which this move is given up.
    pub hope: i64,
    /// An edge that this move may not dig, or `NONE`.
    pub barred: u32,
    /// Per node: `search_number` if this search knows that it may not end there, and one more if it may.
    goals: Vec<u64>,
    /// Per node, the number of the search that may not go up from it.
    one_way: Vec<u64>,
    search_number: u64,
    /// Per edge, the number of the move that would rather not change it back.
    tabu: Vec<u64>,
    pub move_number: u64,
    salt: u32,
    jitter: f64,
    aversion: f64,
}

impl Digger {
    pub fn new(network: &Network) -> Digger {
        Digger {
            paths: Paths::new(network),
            sources: Vec::new(),
            hope: 0,
            barred: NONE,
            goals: vec![0; network.nodes.len()],
            one_way: vec![0; network.nodes.len()],
            search_number: 0,
            tabu: vec![0; network.edges.len()],
            move_number: 0,
            salt: 0,
            jitter: 0.0,
            aversion: 0.0,
        }
    }

    pub fn begin_move(&mut self, is_exact: bool, rng: &mut Rng) {
        self.move_number += 1;
        (self.barred, self.salt) = (NONE, rng.below(u32::MAX as usize) as u32);
        (self.jitter, self.aversion) =
            if is_exact { (0.0, 1.0) } else { (JITTER * rng.unit(), 1.0 + AVERSION * rng.unit().powi(2)) };
    }

    pub fn make_tabu(&mut self, edges: &[u32]) {
        edges.iter().for_each(|&edge| self.tabu[edge as usize] = self.move_number);
    }

    #[inline(always)]
    pub fn is_tabu(&self, edge: usize) -> bool {
        self.tabu[edge] == self.move_number
    }

    /// Begins a search from about so many nodes along the trench from `start`.
    pub fn list_sources(&mut self, forest: &Forest, start: u32, most: usize) {
        self.search_number += 2;
        self.sources.clear();
        self.sources.push(start);
        self.goals[start as usize] = self.search_number;
        let mut next = 0;
        while let Some(&node) = self.sources.get(next).filter(|_| self.sources.len() < most) {
            for exit in forest.trench.dug_exits(node) {
                if std::mem::replace(&mut self.goals[exit.to as usize], self.search_number) != self.search_number {
                    self.sources.push(exit.to);
                }
            }
            next += 1;
        }
    }

    /// Digs the cheapest way from the sources to `junction`, a site or other trench, but not to the tree of `own_root`.
    /// Either may be `NONE`. Says whether there was one.
    pub fn dig_onward(&mut self, forest: &mut Forest, network: &Network, own_root: u32, junction: u32) -> bool {
        if own_root != NONE {
            self.goals[own_root as usize] = self.search_number;
        }
        let reach = self.reach(forest);
        self.paths.start(self.sources.iter().copied());
        while let Some((node, cost)) = self.paths.settle() {
            if self.paths.arrival(node) == NONE || !(forest.trench.is_built(node) || node == junction) {
                self.offer_undug(forest, network, node, cost, reach);
            } else if own_root == NONE && self.goals[node as usize] == self.search_number {
                // A listed node that is no source is to be leapt.
            } else if own_root == NONE || self.is_goal(forest, node, true) {
                return self.dig_way(forest, network, node);
            }
        }
        false
    }

    /// Digs the cheapest second way from below an overloaded bridge to above the last overloaded one over it. Dug edges
    /// are free, but those bridges only against the first way, as in Suurballe's method (1974).
    pub fn close_ring(&mut self, forest: &mut Forest, network: &Network, below: u32) -> bool {
        self.search_number += 2;
        let mut top = below;
        for node in forest.way_up(below) {
            self.goals[node as usize] = self.search_number + 1;
            if forest.is_faulty(node) {
                (self.one_way[node as usize], top) = (self.search_number, node);
            } else if !forest.links[node as usize].is_on_ring() {
                break;
            }
        }
        let above = forest.links[top as usize].parent;
        forest
            .way_up(below)
            .take_while(|&node| node != above)
            .for_each(|node| self.goals[node as usize] = self.search_number);
        let reach = self.reach(forest);
        self.paths.start([below]);
        while let Some((node, cost)) = self.paths.settle() {
            if forest.trench.degree(node) > 0 {
                if self.is_goal(forest, node, false) {
                    return self.dig_way(forest, network, node);
                }
                let is_one_way = self.one_way[node as usize] == self.search_number;
                let closed = if is_one_way { forest.links[node as usize].edge } else { NONE };
                for exit in forest.trench.dug_exits(node).iter().filter(|exit| exit.edge() as u32 != closed) {
                    self.paths.offer(exit.to, cost, exit.arc);
                }
            }
            self.offer_undug(forest, network, node, cost, reach);
        }
        false
    }

    /// Digs the cheapest way round a group, whose cut is current, to what that cuts off.
    pub fn dig_round(&mut self, forest: &mut Forest, network: &Network, severance: &Severance, group: usize) -> bool {
        let (reach, trench, mut paths) = (self.reach(forest), &forest.trench, std::mem::take(&mut self.paths));
        let price = |edge: usize| {
            trench.has_room_for(edge).then(|| if trench.is_dug[edge] { 0.0 } else { self.price(network, edge) })
        };
        let end = severance.way_round(network, group, &mut paths, reach, price);
        self.paths = paths;
        end.is_some_and(|end| self.dig_way(forest, network, end))
    }

    /// How far a search may go, in prices.
    fn reach(&self, forest: &Forest) -> f64 {
        (self.hope - forest.trench.cost) as f64 * self.aversion
    }

    /// Whether the search may end at a node: as at its nearest ancestor of which that is known, or else `by_default`.
    #[inline(always)]
    fn is_goal(&mut self, forest: &Forest, node: u32, by_default: bool) -> bool {
        let known = forest.way_up(node).map(|node| self.goals[node as usize]).find(|&goal| goal >= self.search_number);
        let is_goal = known.map_or(by_default, |goal| goal > self.search_number);
        for node in forest.way_up(node).take_while(|_| !is_goal) {
            if std::mem::replace(&mut self.goals[node as usize], self.search_number) == self.search_number {
                break;
            }
        }
        is_goal
    }

    #[inline(always)]
    fn offer_undug(&mut self, forest: &Forest, network: &Network, node: u32, cost: f64, reach: f64) {
        for exit in forest.trench.undug_exits(node) {
            let cost = cost + self.price(network, exit.edge());
            if cost <= reach && exit.edge() as u32 != self.barred && forest.trench.has_room_for(exit.edge()) {
                self.paths.offer(exit.to, cost, exit.arc);
            }
        }
    }

    /// What digging an edge seems to cost in this move.
    #[inline(always)]
    fn price(&self, network: &Network, edge: usize) -> f64 {
        let noise = (edge as u32 ^ self.salt).wrapping_mul(0x9e37_79b9);
        let noise = f64::from((noise ^ noise >> 15).wrapping_mul(0x85eb_ca6b) >> 16) / 65536.0;
        let aversion = if self.is_tabu(edge) { self.aversion } else { 1.0 };
        network.edges[edge].cost as f64 * (1.0 + self.jitter * noise) * aversion
    }

    fn dig_way(&self, forest: &mut Forest, network: &Network, end: u32) -> bool {
        self.paths
            .way_back(network, end)
            .map(edge_of)
            .all(|edge| forest.trench.is_dug[edge] || (forest.trench.has_room_for(edge) && forest.dig(edge)))
    }
}
