//! From a problem to its reduced network: the least that each duct and each tower can cost.

use petgraph::unionfind::UnionFind;
use rustc_hash::{FxHashMap, FxHashSet};

use super::cable::{FIBRE_PARTS, cable_sizes, sheath_price};
use super::evidence::Rates;
use super::network::{Edge, Network, Node};
use super::subject::rounded_down;
use super::value::penalty;
use crate::check::limited_ducts;
use crate::gis::{in_space, metres};
use crate::problem::{Mills, Prices, Problem, Site, to_mills};
use crate::streets::{Class, Graph};

/// A judge that reads drawn lines to the decimetre takes a cut in a duct of up to this many metres for rounding.
const SPECK: f64 = 0.35;

/// What the networks at all rates have in common.
pub(crate) struct Reduction<'i> {
    pub problem: &'i Problem,
    prices: &'i Prices,
    /// By duct.
    is_limited: Vec<bool>,
    joins_hubs: bool,
}

impl<'i> Reduction<'i> {
    /// All hubs that every design has are one node.
    pub fn new(problem: &'i Problem, prices: &'i Prices) -> Reduction<'i> {
        let is_limited = problem.graph().map(|graph| limited_with_any_hubs(problem, graph)).unwrap_or_default();
        Reduction { problem, prices, is_limited, joins_hubs: true }
    }

    /// That of version 1, whose rules limited the cuts in single ducts that have a way round, and closed every loop.
    pub fn of_first_rules(problem: &'i Problem, prices: &'i Prices) -> Reduction<'i> {
        let bridges = problem.graph().into_iter().flat_map(|graph| graph.unavoidable().iter());
        Reduction { problem, prices, is_limited: bridges.map(|is_bridge| !is_bridge).collect(), joins_hubs: false }
    }

    /// None if the rate for fibres is more than cable costs. Without streets only the equipment counts.
    pub fn network(&self, rates: Rates) -> Option<Network> {
        let (problem, prices) = (self.problem, self.prices);
        let Streets { places, mut edges, tolls, hubs } = self.streets(rates)?;
        let mut nodes = vec![Node::default(); places.len()];
        let fibres = Network::new(edges.clone(), nodes.clone(), hubs.all, 0, None).distances(&tolls);
        // A leg ends at each tower. There is at most one cable to a tower or a trunk, and its cost is rounded to a mill.
        let slack = |price: f64| rounded_down(prices.equipment.slack * price) - Mills::from(price > 0.0);
        let trunks = problem.hubs().filter(|&hub| problem.needs_trunk(hub) && !prices.cables.is_empty()).count();
        let ports = problem.required_towers().take(1).count() * if problem.rules.hubs_anchor() { 1 } else { 2 };
        let mut fixed = to_mills(prices.equipment.port).saturating_mul(ports as Mills) - trunks as Mills;
        for tower in problem.towers() {
            let (demand, place) = (problem.demand(tower), places[tower.index()] as usize);
            let own = to_mills(prices.at_tower(demand))
                .saturating_add(slack(prices.cable_for(demand).map_or(0.0, |size| size.price)))
                .saturating_add(fibres[place].unwrap_or(0).saturating_mul(2 * demand as Mills));
            match problem.value(tower).map(|value| penalty(problem, rates, value)) {
                None => {
                    fixed = fixed.saturating_add(own);
                    nodes[place].towers += 1;
                }
                Some(penalty) => {
                    fixed = fixed.saturating_add(own.min(penalty));
                    nodes[place].prize = nodes[place].prize.saturating_add(penalty.saturating_sub(own).max(0));
                }
            }
        }
        if problem.graph().is_none() {
            return Some(Network::new(Vec::new(), Vec::new(), Vec::new(), fixed, None));
        }
        // A candidate that has its own trunk is joined to the root by its price. One that needs a trunk is no root.
        for (&hub, candidate) in problem.choices.candidates.iter().filter(|(_, candidate)| !candidate.needs_trunk) {
            let ends = [hubs.roots[0], places[hub.index()]];
            if ends[0] != ends[1] {
                edges.push(Edge { ends, cost: candidate.price, is_exempt: true });
            }
        }
        Some(Network::new(edges, nodes, hubs.roots, fixed, problem.outage_limit()).reduced())
    }

    fn streets(&self, rates: Rates) -> Option<Streets> {
        let (problem, sizes) = (self.problem, cable_sizes(self.problem, self.prices));
        let (cable, sheath) =
            (sheath_price(&sizes, 0), Some(sheath_price(&sizes, rates.fibre)).filter(|&left| left >= 0.0)?);
        let (mut edges, mut tolls, mut drops) = (Vec::new(), Vec::new(), FxHashSet::default());
        let Some(graph) = problem.graph() else {
            return Some(Streets { places: problem.sites().map(|site| site.0).collect(), ..Streets::default() });
        };
        let (places, hubs) = self.places(graph);
        for (number, duct) in graph.all.iter().enumerate() {
            let ends = duct.ends.map(|end| places[end as usize]);
            let is_drop = duct.class == Class::Drop;
            if is_drop && (ends[0] == ends[1] || !drops.insert((ends, duct.shape[0].map(f64::to_bits)))) {
                continue;
            }
            // Whatever is dug holds at least one cable. A tower's drop serves too few for the rate to gain anything.
            let is_towers = is_drop && number < graph.sites && !problem.is_hub(Site::at(number));
            let (cable, rate) = if is_towers { (cable, 0.0) } else { (sheath, rates.fibre as f64 / FIBRE_PARTS) };
            let cost = self.prices.trench_cost(duct).saturating_add(rounded_down(duct.metres * cable));
            edges.push(Edge { ends, cost, is_exempt: !self.is_limited[number] || duct.metres <= SPECK });
            tolls.push(rounded_down(duct.metres * rate));
        }
        Some(Streets { places, edges, tolls, hubs })
    }

    /// Sites in one place share a drop, so the first stands for them all.
    fn places(&self, graph: &Graph) -> (Vec<u32>, Hubs) {
        let (problem, candidates) = (self.problem, &self.problem.choices.candidates);
        let (mut places, mut firsts) = (Vec::from_iter(0..graph.node_count() as u32), FxHashMap::default());
        let mut roots = Vec::new();
        let is_root = |site: &Site| problem.is_hub(*site) && !candidates.contains_key(site);
        for site in problem.hubs().filter(is_root).chain(candidates.keys().copied()).chain(problem.towers()) {
            let drop = &graph.all[site.index()];
            let own = roots.first().copied().filter(|_| self.joins_hubs && is_root(&site)).unwrap_or(site.0);
            places[site.index()] = *firsts.entry((drop.shape[0].map(f64::to_bits), drop.ends[1])).or_insert(own);
            if is_root(&site) && places[site.index()] == site.0 {
                roots.push(site.0);
            }
        }
        if roots.is_empty() {
            roots.push(places.len() as u32);
            places.push(roots[0]);
        }
        let all = problem.hubs().map(|hub| places[hub.index()]).collect();
        (places, Hubs { roots, all })
    }
}

#[derive(Default)]
struct Streets {
    /// The node that stands for each of the graph's.
    places: Vec<u32>,
    edges: Vec<Edge>,
    /// By edge, what a unit of demand pays for its fibres there.
    tolls: Vec<Mills>,
    hubs: Hubs,
}

#[derive(Default)]
struct Hubs {
    /// The nodes that a trench starts from, and those that fibres may end at.
    roots: Vec<u32>,
    all: Vec<u32>,
}

/// The ducts that are limited whichever candidates a design opens. The most towers are beyond help when it opens none.
fn limited_with_any_hubs(problem: &Problem, graph: &Graph) -> Vec<bool> {
    let Some(map) = problem.map().filter(|_| problem.has_candidate_hubs()) else {
        return limited_ducts(problem, graph);
    };
    let closed = problem.opening(&Default::default());
    let mut parts = UnionFind::<u32>::new(graph.node_count());
    for duct in graph.all.iter() {
        parts.union(duct.ends[0], duct.ends[1]);
    }
    let fed: FxHashSet<u32> = closed.fed_hubs().map(|hub| parts.find(hub.0)).collect();
    let candidates: Vec<_> = problem.choices.candidates.keys().map(|&hub| map.in_space(hub)).collect();
    let mut is_limited = limited_ducts(&closed, graph);
    for (is_limited, duct) in is_limited.iter_mut().zip(graph.all.iter()) {
        // No cable breaks on the premises of one that is opened.
        let (start, reach) = (in_space(duct.shape[0]), duct.metres + problem.digs.premises() + SPECK);
        *is_limited &=
            fed.contains(&parts.find(duct.ends[0])) && candidates.iter().all(|&hub| metres(hub, start) > reach);
    }
    is_limited
}
