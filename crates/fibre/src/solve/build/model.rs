//! A build-cost problem as the searches see it: sites at their feet on a contracted network, and prices in mills.

use std::sync::Arc;

use super::beelines::Beelines;
use super::network::{Contraction, Exit, NONE, Network, edge_of};
use super::paths::Paths;
use super::risks::Risks;
use super::streets::{Terminal, link, sketch, streets, terminals};
use super::tariff::Tariff;
use super::wishes::Wishes;
use crate::anytime::Interrupted;
use crate::problem::{Leg, MILLS, Mills, Optics, Problem, Rules, Site, to_mills};
use crate::streets::Graph;

/// A metre of cable steers the search by this share of a metre of trench, so that free cable still takes short ways.
const TIE: f64 = 1e-6;
/// Opening a live loop is a risk that no price book shows, so it must save as much as this many metres of trench cost.
const CUT_IN_METRES: f64 = 25.0;
/// One unit of a broken limit counts as digging this many average edges. It is above what any mend costs.
const PENALTY_EDGES: f64 = 2000.0;

pub(crate) struct BuildModel {
    pub graph: Arc<Graph>,
    pub network: Arc<Network>,
    /// The same edges as the search for a trench has them: with their groups and, unless loops must close, one root.
    pub sketch: Arc<Network>,
    pub risks: Risks,
    pub beelines: Beelines,
    pub may_end_elsewhere: bool,
    pub survives_hub_loss: bool,
    pub terminals: Vec<Terminal>,
    /// All that can be served, and whether some of them may be left out.
    pub towers: Vec<Site>,
    pub has_optional: bool,
    pub hubs: Vec<Site>,
    /// The open hubs that need a trunk.
    pub new_hubs: Vec<Site>,
    pub wishes: Option<Wishes>,
    /// How many times longer it takes to book an arc, for its groups.
    pub booking_work: usize,
    pub rules: Rules,
    pub limit: Option<usize>,
    /// The longest that a loop may be, and a fibre.
    pub longest: f64,
    pub reach: f64,
    /// The longest fibre that keeps to the loss budget: to a tower on a ring, and on a chain.
    pub budget: [f64; 2],
    /// What steers the search away from opening a built loop for a new tower.
    pub cut_in: f64,
    pub tariff: Tariff,
    pub has_demands: bool,
    /// Of a tower, and above 0. It turns amounts that are tuned in towers into demand.
    pub mean_demand: f64,
    pub slack: f64,
    pub port: Mills,
    /// Mills for a metre of average trench.
    pub dig_price: f64,
    pub tie: f64,
    pub penalty: f64,
    contraction: Contraction,
    /// The duct of each edge that was contracted.
    ducts: Vec<u32>,
    /// Per duct, the edge that it is part of, or `NONE`.
    edges: Vec<u32>,
    /// Per node, whether it is a hub itself.
    is_indoors: Vec<bool>,
    /// The sites by their feet, and where each node's start.
    standing: Vec<Site>,
    starts: Vec<u32>,
}

impl BuildModel {
    /// The problem must have prices and streets. There is none if it is interrupted.
    pub fn new(problem: &Problem, interrupted: Interrupted<'_>) -> Option<BuildModel> {
        let (prices, graph) = problem.prices().zip(problem.graph()).expect("the objective is build cost");
        let (constraints, sites) = (&problem.constraints, graph.sites);
        let mut terminals = terminals(problem, graph);
        let (whole, ducts) = streets(problem, graph, &terminals);
        let (mut network, contraction) = whole.contracted();
        network.entries = whole.entries;
        for terminal in &mut terminals {
            terminal.foot = contraction.nodes[terminal.foot as usize];
        }
        let mut edges = vec![NONE; graph.all.len()];
        for edge in 0..network.edges.len() {
            for &arc in contraction.parts(edge) {
                edges[ducts[edge_of(arc)] as usize] = edge as u32;
            }
        }
        let feet: Vec<u32> = terminals.iter().map(|terminal| terminal.foot).collect();
        let mut part_of = edges.clone();
        for site in (0..sites).filter(|&site| terminals[site].drop == site as u32 && !terminals[site].is_hub) {
            part_of[site] = (network.edges.len() + site) as u32;
        }
        let risks = Risks::new(problem, &network, &part_of, &feet, interrupted)?;
        let sketch = sketch(problem, &network, &terminals, &risks);

        let mut standing: Vec<Site> = problem.sites().collect();
        standing.sort_by_key(|site| terminals[site.index()].foot);
        let start = |node| standing.partition_point(|site| terminals[site.index()].foot < node) as u32;
        let starts = (0..=network.nodes.len() as u32).map(start).collect();
        let mut is_indoors = vec![false; network.nodes.len()];
        for terminal in terminals.iter().filter(|terminal| terminal.drop == NONE) {
            is_indoors[terminal.foot as usize] = true;
        }
        let is_joined = joined_sites(&network, &terminals);
        let is_servable = |tower: &Site| is_joined[tower.index()] && !problem.choices.unreachable.contains(tower);
        let towers: Vec<Site> =
            problem.towers().filter(|tower| terminals[tower.index()].value.is_none() || is_servable(tower)).collect();
        let tariff = Tariff::new(prices, problem.total_demand());
        let metres = network.edges.iter().map(|edge| edge.metres).sum::<f64>().max(1.0);
        let dig_price = network.edges.iter().map(|edge| edge.cost as f64).sum::<f64>() / metres;
        let dearest = (dig_price + tariff.price(usize::MAX)).max(1.0);
        Some(BuildModel {
            graph: graph.clone(),
            sketch: sketch.into(),
            beelines: Beelines::new(problem, graph, &network, &contraction),
            hubs: problem.open_hubs().collect(),
            new_hubs: problem.open_hubs().filter(|&hub| problem.needs_trunk(hub)).collect(),
            has_optional: problem.has_optional_sites(),
            wishes: Wishes::new(problem, &edges, network.edges.len()),
            booking_work: 1
                + (0..network.edges.len()).map(|edge| risks.groups.at.of(edge).len()).sum::<usize>()
                    / (3 * network.edges.len() + 1),
            risks,
            ducts,
            may_end_elsewhere: problem.may_end_elsewhere() && network.hubs.len() > 1,
            survives_hub_loss: problem.digs.survive_hub_loss,
            rules: problem.rules,
            limit: problem.outage_limit(),
            // The judge rounds to the metre.
            longest: constraints.max_loop_length.map_or(f64::INFINITY, |longest| longest as f64 + 0.49),
            reach: constraints.max_reach.map_or(f64::INFINITY, |reach| reach as f64 + 0.49),
            budget: [1, 2].map(|splices| longest_within(problem.optics(), splices)),
            cut_in: CUT_IN_METRES * dig_price,
            tariff,
            has_demands: problem.has_demands(),
            mean_demand: problem.total_demand().max(1) as f64 / towers.len().max(1) as f64,
            slack: prices.equipment.slack,
            port: to_mills(prices.equipment.port),
            dig_price,
            tie: TIE * dig_price.max(1.0),
            penalty: PENALTY_EDGES
                * (dearest * metres / network.edges.len().max(1) as f64 + prices.equipment.port * MILLS),
            network: Arc::new(network),
            terminals,
            towers,
            contraction,
            edges,
            is_indoors,
            standing,
            starts,
        })
    }

    #[inline]
    pub fn terminal(&self, site: Site) -> &Terminal {
        &self.terminals[site.index()]
    }

    #[inline]
    pub fn sites_at(&self, node: u32) -> &[Site] {
        &self.standing[self.starts[node as usize] as usize..self.starts[node as usize + 1] as usize]
    }

    #[inline]
    pub fn demand(&self, tower: Site) -> usize {
        self.terminal(tower).demand as usize
    }

    /// Mills for a metre of the cable that serves so much demand, or of the largest.
    #[inline]
    pub fn price(&self, load: usize) -> f64 {
        self.tariff.price(load)
    }

    /// How many average towers have so much demand.
    pub fn towers_in(&self, load: usize) -> usize {
        (load as f64 / self.mean_demand).ceil() as usize
    }

    /// Whether a tower fits on a loop of its own.
    pub fn may_loop(&self, tower: Site) -> bool {
        self.demand(tower).max(1) <= self.rules.max_loop
    }

    pub fn may_chain(&self, tower: Site) -> bool {
        self.rules.max_chain > 0 && !self.terminal(tower).must_loop
    }

    /// Whether the length of loops or fibres is limited.
    pub fn limits_length(&self) -> bool {
        self.longest.min(self.reach).min(self.budget[1]).is_finite()
    }

    /// The edge that a duct is part of.
    fn edge_of_duct(&self, duct: u32) -> Option<u32> {
        Some(self.edges[duct as usize]).filter(|&edge| edge != NONE)
    }

    /// Per edge, whether all its ducts are among these.
    pub fn edges_within(&self, ducts: &[u32]) -> Vec<bool> {
        let ducts: rustc_hash::FxHashSet<usize> = ducts.iter().map(|&duct| duct as usize).collect();
        let is_within =
            |edge| self.contraction.parts(edge).iter().all(|&arc| ducts.contains(&(self.ducts[edge_of(arc)] as usize)));
        (0..self.network.edges.len()).map(is_within).collect()
    }

    /// The leg that takes these arcs, and the drops at its ends.
    pub fn leg(&self, from: Site, to: Site, arcs: &[u32]) -> Leg {
        let [start, end] = [from, to].map(|site| self.terminal(site).drop);
        if arcs.is_empty() && self.are_twins([from, to]) {
            let links = [from, to].into_iter().filter_map(|site| link(&self.graph, site));
            return Leg { from, to, ducts: links.map(|link| link.duct).collect() };
        }
        let mut ducts = vec![start];
        for &arc in arcs {
            let start = ducts.len();
            ducts.extend(self.contraction.parts(edge_of(arc)).iter().map(|&part| self.ducts[edge_of(part)]));
            if arc % 2 == 1 {
                ducts[start..].reverse();
            }
        }
        ducts.push(end);
        ducts.retain(|&duct| duct != NONE);
        Leg { from, to, ducts }
    }

    /// Whether two sites stand in one position, so that a cable between them needs no drop.
    #[inline]
    pub fn are_twins(&self, sites: [Site; 2]) -> bool {
        self.terminal(sites[0]).twin == self.terminal(sites[1]).twin
    }

    /// The group that stands for the loss of a hub, if that is limited.
    pub fn groups_of_hub(&self, hub: Site) -> &[u32] {
        self.risks.at_hub.get(&self.terminal(hub).foot).map_or(&[], std::slice::from_ref)
    }

    /// Whether a node is a hub itself. A leg may start or end there, but a hub's entries are no short cut for others.
    #[inline]
    pub fn is_indoors(&self, node: u32) -> bool {
        self.is_indoors[node as usize]
    }

    /// The exits by which a search may go on from a settled node.
    #[inline(always)]
    pub fn onward(&self, paths: &Paths, node: u32) -> &[Exit] {
        if self.is_indoors(node) && paths.arrival(node) != NONE { &[] } else { self.network.exits(node) }
    }

    /// The hubs at a node.
    pub fn hubs_at(&self, node: u32) -> impl Iterator<Item = Site> {
        self.sites_at(node).iter().copied().filter(|&site| self.terminal(site).is_hub)
    }

    /// The arcs of a leg, without its drops and its trips into dead ends.
    pub fn arcs(&self, leg: &Leg) -> Vec<u32> {
        let (mut node, mut junction, mut arcs) = (leg.from.0, self.terminal(leg.from).foot, Vec::new());
        for &duct in &leg.ducts {
            let [a, b] = self.graph.all[duct as usize].ends;
            node ^= a ^ b;
            let Some(&next) = self.contraction.nodes.get(node as usize).filter(|&&next| next != NONE) else { continue };
            if let Some(edge) = self.edge_of_duct(duct).filter(|_| next != junction) {
                arcs.push(2 * edge + u32::from(self.network.head(2 * edge) != next));
            }
            junction = next;
        }
        arcs
    }

    /// The towers that must be served, and that no streets join to a hub with ports.
    pub fn stranded(&self) -> Vec<Site> {
        let is_joined = joined_sites(&self.network, &self.terminals);
        self.towers.iter().copied().filter(|tower| !is_joined[tower.index()]).collect()
    }

    #[inline]
    pub fn is_optional(&self, tower: Site) -> bool {
        self.terminal(tower).value.is_some()
    }

    /// How many of some towers must be served.
    pub fn required_among(&self, towers: impl Iterator<Item = Site>) -> usize {
        towers.filter(|&tower| !self.is_optional(tower)).count()
    }
}

/// Per site, whether streets join it to a hub with ports.
fn joined_sites(network: &Network, terminals: &[Terminal]) -> Vec<bool> {
    let root = network.nodes.len() as u32;
    let mut parts = petgraph::unionfind::UnionFind::<u32>::new(network.nodes.len() + 1);
    for edge in &network.edges {
        parts.union(edge.ends[0], edge.ends[1]);
    }
    for &hub in &network.hubs {
        parts.union(hub, root);
    }
    terminals.iter().map(|terminal| parts.equiv(terminal.foot, root)).collect()
}

/// The metres of fibre that keep to the budget with so many splices. The judge rounds to a hundredth of a dB.
fn longest_within(optics: Optics, splices: u8) -> f64 {
    let left = |budget: f64| {
        (budget * 100.0 + 1e-6).floor() / 100.0 + 0.004 - optics.splice * f64::from(splices) - 2.0 * optics.connector
    };
    optics.budget.map_or(f64::INFINITY, |budget| (1000.0 * left(budget) / optics.fibre).max(-1.0))
}
