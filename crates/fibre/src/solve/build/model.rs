//! A build-cost problem as the searches see it: sites at their feet on a contracted network, and prices in mills.

use std::sync::Arc;

use super::network::{Contraction, Edge, NONE, Network, Node, edge_of};
use super::tariff::Tariff;
use crate::check::same_drops;
use crate::problem::{Leg, MILLS, Mills, Problem, Rules, Site, to_mills};
use crate::streets::Graph;

/// A metre of cable steers the search by this share of a metre of trench, so that free cable still takes short ways.
const TIE: f64 = 1e-6;
/// Opening a live loop is a risk that no price book shows, so it must save as much as this many metres of trench cost.
const CUT_IN_METRES: f64 = 25.0;
/// One unit of a broken limit counts as digging this many average edges. It is above what any mend costs.
const PENALTY_EDGES: f64 = 2000.0;

/// What the searches need of one site.
#[derive(Clone, Copy)]
pub(crate) struct Terminal {
    /// The node at which its drop ends.
    pub foot: u32,
    /// The metres of its drop, and the cost of digging that unless it is dug anyway.
    pub lead: f64,
    pub drop: Mills,
    pub is_hub: bool,
    pub must_loop: bool,
    pub demand: u32,
    /// Of a hub.
    pub max_loops: u32,
    pub ports: u32,
}

pub(crate) struct BuildModel {
    pub graph: Arc<Graph>,
    pub network: Arc<Network>,
    pub terminals: Vec<Terminal>,
    pub towers: Vec<Site>,
    pub rules: Rules,
    pub limit: Option<usize>,
    /// The longest that a loop may be, and a fibre.
    pub longest: f64,
    pub reach: f64,
    /// The edges that are entries of sites with two.
    pub entries: Vec<u32>,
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
    /// Per duct, the edge that it is part of, or `NONE`.
    edges: Vec<u32>,
    /// The sites by their feet, and where each node's start.
    standing: Vec<Site>,
    starts: Vec<u32>,
}

impl BuildModel {
    /// The problem must have prices and streets.
    pub fn new(problem: &Problem) -> BuildModel {
        let (prices, graph) = problem.prices().zip(problem.graph()).expect("the objective is build cost");
        let (constraints, sites, unavoidable) = (&problem.constraints, graph.sites, graph.unavoidable());
        let mut is_built = vec![false; graph.all.len()];
        let built = problem.locks.cables().flat_map(|lock| &lock.legs).flat_map(|leg| &leg.ducts);
        built.for_each(|&duct| is_built[duct as usize] = true);
        let dig = |duct: usize| if is_built[duct] { 0 } else { prices.trench_cost(&graph.all[duct]) };
        let count = |count: usize| u32::try_from(count).unwrap_or(u32::MAX);
        let terminal = |site: Site| Terminal {
            foot: graph.all[site.index()].ends[1],
            lead: graph.all[site.index()].metres,
            drop: dig(site.index()),
            is_hub: problem.is_hub(site),
            must_loop: constraints.on_loop.contains(&site)
                || (1..problem.demand(site)).contains(&problem.rules.max_chain),
            demand: count(problem.demand(site)),
            max_loops: count(problem.rules.loops_per_hub.unwrap_or(usize::MAX)),
            ports: constraints.ports.get(&site).copied().map_or(u32::MAX, count),
        };
        let mut terminals: Vec<Terminal> = problem.sites().map(terminal).collect();
        // A hub in the same place as a tower shares its drop.
        let same = same_drops(&graph.all[..sites]);
        let shared: rustc_hash::FxHashSet<u32> = problem.towers().map(|tower| same[tower.index()]).collect();
        terminals
            .iter_mut()
            .zip(&same)
            .filter(|(_, drop)| shared.contains(drop))
            .for_each(|(terminal, _)| terminal.drop = 0);
        for anchor in problem.locks.anchors() {
            terminals[anchor.index()].must_loop = true;
        }

        let has_two_entries = |terminal: &Terminal| {
            let mut streets = graph.exits(terminal.foot).iter().filter(|exit| exit.duct as usize >= sites).peekable();
            streets.peek().is_some() && streets.all(|exit| graph.is_entry(exit.duct as usize))
        };
        terminals.iter_mut().for_each(|terminal| terminal.must_loop |= has_two_entries(terminal));

        let mut nodes = vec![Node::default(); graph.node_count()];
        for terminal in &terminals {
            let node = &mut nodes[terminal.foot as usize];
            node.towers += u32::from(!terminal.is_hub);
            node.is_hub |= terminal.is_hub && terminal.ports >= if problem.rules.hubs_anchor() { 1 } else { 2 };
            node.is_kept = true;
        }
        let mut edges = Vec::new();
        for duct in sites..graph.open_ducts() {
            let (ends, metres) = (graph.all[duct].ends, graph.all[duct].metres);
            // A locked line may turn anywhere, and an entry has a limit of its own.
            ends.iter().for_each(|&end| nodes[end as usize].is_kept |= is_built[duct] || graph.is_entry(duct));
            edges.push(Edge { ends, cost: dig(duct), metres, is_avoidable: !unavoidable[duct] });
        }
        let (network, contraction) = Network::new(nodes, edges).contracted();
        terminals.iter_mut().for_each(|terminal| terminal.foot = contraction.nodes[terminal.foot as usize]);
        let mut edges = vec![NONE; graph.all.len()];
        for edge in 0..network.edges.len() {
            contraction.parts(edge).iter().for_each(|&arc| edges[sites + edge_of(arc)] = edge as u32);
        }

        let entries: Vec<u32> = (0..edges.len())
            .filter(|&duct| graph.is_entry(duct) && edges[duct] != NONE)
            .map(|duct| edges[duct])
            .collect();

        let mut standing: Vec<Site> = problem.sites().collect();
        standing.sort_by_key(|site| terminals[site.index()].foot);
        let start = |node| standing.partition_point(|site| terminals[site.index()].foot < node) as u32;
        let starts = (0..=network.nodes.len() as u32).map(start).collect();
        let towers: Vec<Site> = problem.towers().collect();
        let tariff = Tariff::new(prices, problem.total_demand());
        let metres = network.edges.iter().map(|edge| edge.metres).sum::<f64>().max(1.0);
        let dig_price = network.edges.iter().map(|edge| edge.cost as f64).sum::<f64>() / metres;
        let dearest = (dig_price + tariff.price(usize::MAX)).max(1.0);
        BuildModel {
            graph: graph.clone(),
            rules: problem.rules,
            limit: problem.outage_limit(),
            // The judge rounds to the metre.
            longest: constraints.max_loop_length.map_or(f64::INFINITY, |longest| longest as f64 + 0.49),
            reach: constraints.max_reach.map_or(f64::INFINITY, |reach| reach as f64 + 0.49),
            entries,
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
            standing,
            starts,
        }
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
        self.longest.min(self.reach).is_finite()
    }

    /// The edge that a duct is part of.
    fn edge_of_duct(&self, duct: u32) -> Option<u32> {
        Some(self.edges[duct as usize]).filter(|&edge| edge != NONE)
    }

    /// Per edge, whether all its ducts are among these.
    pub fn edges_within(&self, ducts: &[u32]) -> Vec<bool> {
        let ducts: rustc_hash::FxHashSet<usize> = ducts.iter().map(|&duct| duct as usize).collect();
        let is_within =
            |edge| self.contraction.parts(edge).iter().all(|&arc| ducts.contains(&(self.graph.sites + edge_of(arc))));
        (0..self.network.edges.len()).map(is_within).collect()
    }

    /// The leg that takes these arcs, and the drops at its ends.
    pub fn leg(&self, from: Site, to: Site, arcs: &[u32]) -> Leg {
        let mut ducts = vec![from.0];
        for &arc in arcs {
            let start = ducts.len();
            ducts.extend(
                self.contraction.parts(edge_of(arc)).iter().map(|&part| (self.graph.sites + edge_of(part)) as u32),
            );
            if arc % 2 == 1 {
                ducts[start..].reverse();
            }
        }
        ducts.push(to.0);
        Leg { from, to, ducts }
    }

    /// The arcs of a leg, without its drops and its trips into dead ends.
    pub fn arcs(&self, leg: &Leg) -> Vec<u32> {
        let (mut node, mut junction, mut arcs) = (leg.from.0, NONE, Vec::new());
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

    /// The towers that no streets join to a hub with ports.
    pub fn stranded(&self) -> Vec<Site> {
        let mut parts = petgraph::unionfind::UnionFind::<u32>::new(self.network.nodes.len() + 1);
        let root = self.network.nodes.len() as u32;
        for edge in self.network.edges.iter() {
            parts.union(edge.ends[0], edge.ends[1]);
        }
        for &hub in self.network.hubs.iter() {
            parts.union(hub, root);
        }
        self.towers.iter().copied().filter(|&tower| !parts.equiv(self.terminal(tower).foot, root)).collect()
    }
}
