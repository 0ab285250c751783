//! The sites and ducts of a problem as the nodes and edges of a network.

use super::network::{Edge, NONE, Network, Node};
use super::risks::Risks;
use crate::problem::{MAX_ENTRIES, Mills, Problem, Site, to_mills};
use crate::streets::{Class, Exit, Graph};

/// What the searches need of one site.
#[derive(Clone, Copy)]
pub(crate) struct Terminal {
    /// The node at which its cables join the network, and the duct from there to the site, with its metres. A hub is a
    /// node itself, and has `NONE`.
    pub foot: u32,
    pub drop: u32,
    pub lead: f64,
    /// The first site in its position.
    pub twin: Site,
    pub is_hub: bool,
    pub must_loop: bool,
    pub is_built: bool,
    pub demand: u32,
    /// Of a tower that the search may leave out.
    pub value: Option<Mills>,
    /// What serving a tower adds wherever it is served from: its equipment, and the drop that it shares with its twins.
    pub equipment: Mills,
    pub drop_cost: Mills,
    /// Of a hub.
    pub max_loops: u32,
    pub ports: u32,
}

/// From a site to the first that stands in the same position, unless it is that one.
pub(super) fn link(graph: &Graph, site: Site) -> Option<&Exit> {
    let is_own = |exit: &&Exit| (exit.duct as usize) >= graph.sites && graph.all[exit.duct as usize].ends[0] == site.0;
    graph.exits(site.0).iter().filter(is_own).find(|exit| (exit.to as usize) < graph.sites)
}

/// Their feet are nodes of the graph.
pub(super) fn terminals(problem: &Problem, graph: &Graph) -> Vec<Terminal> {
    let (constraints, count) = (&problem.constraints, |count: usize| u32::try_from(count).unwrap_or(u32::MAX));
    let prices = problem.prices().expect("the objective is build cost");
    let terminal = |site: Site| {
        let is_closed = problem.choices.closed.contains(&site);
        let own = &graph.all[site.index()];
        let (foot, drop, lead) = match link(graph, site).filter(|link| problem.is_hub(Site(link.to))) {
            Some(link) => (link.to, link.duct, 0.0),
            None if problem.is_hub(site) && !problem.is_graph() => (site.0, NONE, 0.0),
            None => (own.ends[1], site.0, own.metres),
        };
        let mut streets = graph.exits(foot).iter().filter(|exit| exit.duct as usize >= graph.sites).peekable();
        let has_two_entries = streets.peek().is_some() && streets.all(|exit| graph.is_entry(exit.duct as usize));
        let is_fed_from_one_side =
            problem.has_one_fibre(site) && problem.outage_limit().is_some() && !problem.is_graph();
        Terminal {
            foot,
            drop,
            lead,
            twin: link(graph, site).map_or(site, |link| Site(link.to)),
            is_hub: problem.is_hub(site),
            must_loop: has_two_entries
                || is_fed_from_one_side
                || constraints.on_loop.contains(&site)
                || (1..problem.demand(site)).contains(&problem.rules.max_chain),
            is_built: problem.locks.towers().contains(&site),
            demand: count(problem.demand(site)),
            value: problem.value(site),
            equipment: to_mills(prices.at_tower(problem.demand(site))),
            drop_cost: if drop == site.0 { prices.trench_cost(own) } else { 0 },
            max_loops: count(problem.rules.loops_per_hub.unwrap_or(usize::MAX)),
            ports: if is_closed { 0 } else { constraints.ports.get(&site).copied().map_or(u32::MAX, count) },
        }
    };
    let mut terminals: Vec<Terminal> = problem.sites().map(terminal).collect();
    let held = problem.locks.and(&problem.review.frozen);
    for anchor in held.anchors() {
        terminals[anchor.index()].must_loop = true;
    }
    let pinned =
        problem.review.pins.iter().flat_map(|pin| {
            [pin.tower].into_iter().chain(pin.fellows.first().copied().filter(|_| pin.fellows.len() == 1))
        });
    for site in held.towers().iter().copied().chain(held.anchors()).chain(pinned) {
        terminals[site.index()].value = None;
    }
    terminals
}

/// The streets and the hubs' entries, on the nodes of the graph; and the duct of each edge. What is built costs nothing.
pub(super) fn streets(problem: &Problem, graph: &Graph, terminals: &[Terminal]) -> (Network, Vec<u32>) {
    let prices = problem.prices().expect("the objective is build cost");
    let mut is_built = vec![false; graph.all.len()];
    for &duct in problem.locks.cables().flat_map(|lock| &lock.legs).flat_map(|leg| &leg.ducts) {
        is_built[duct as usize] = true;
    }
    let mut is_kept = is_built.clone();
    let frozen = problem.review.frozen.cables().flat_map(|cable| &cable.legs).flat_map(|leg| &leg.ducts);
    for &duct in frozen.chain(problem.review.digs.iter().flat_map(|dig| &dig.1)) {
        is_kept[duct as usize] = true;
    }
    // The entries of a hub that stays closed lead nowhere, unless another site stands there.
    let mut is_shut = vec![false; graph.node_count()];
    for hub in &problem.choices.closed {
        is_shut[hub.index()] = true;
    }
    for (_, terminal) in problem.sites().zip(terminals).filter(|(site, _)| !problem.choices.closed.contains(site)) {
        is_shut[terminal.foot as usize] = false;
    }
    let is_shared = problem.may_end_elsewhere() && problem.open_hubs().nth(1).is_some();
    let least_ports = if problem.rules.hubs_anchor() || is_shared { 1 } else { 2 };
    let mut nodes = vec![Node::default(); graph.node_count()];
    for terminal in terminals {
        let node = &mut nodes[terminal.foot as usize];
        node.towers += u32::from(!terminal.is_hub);
        node.is_hub |= terminal.is_hub && terminal.ports >= least_ports;
        node.is_kept = true;
    }
    let entered: Vec<u32> =
        (0..).zip(terminals).filter(|(_, terminal)| terminal.drop == NONE).map(|(site, _)| site).collect();
    let (mut edges, mut ducts, mut entries) = (Vec::new(), Vec::new(), vec![MAX_ENTRIES as u8; entered.len()]);
    for (number, duct) in graph.all.iter().enumerate() {
        let hub = entered.binary_search(&duct.ends[0]).ok().filter(|_| duct.class == Class::Drop);
        if let Some(hub) = hub.filter(|_| is_built[number] && duct.metres > 0.0) {
            entries[hub] = entries[hub].saturating_sub(1);
        }
        if number >= graph.open_ducts()
            || is_shut[duct.ends[0] as usize]
            || (hub.is_none() && duct.ends.iter().any(|&end| (end as usize) < graph.sites))
        {
            continue;
        }
        // A locked line may turn anywhere, and an entry has a limit of its own.
        for end in duct.ends {
            nodes[end as usize].is_kept |= is_kept[number] || graph.is_entry(number) || hub.is_some();
        }
        let entry =
            hub.filter(|_| !is_built[number]).map_or(NONE, |hub| 2 * hub as u32 + u32::from(number >= graph.sites));
        let cost = if is_built[number] { 0 } else { prices.trench_cost(duct) };
        edges.push(Edge { ends: duct.ends, cost, metres: duct.metres, is_avoidable: false, entry });
        ducts.push(number as u32);
    }
    (Network { entries, ..Network::new(nodes, edges) }, ducts)
}

/// The network for the search for a trench.
pub(super) fn sketch(problem: &Problem, network: &Network, terminals: &[Terminal], risks: &Risks) -> Network {
    let mut sketch = if problem.may_end_elsewhere() && !network.hubs.is_empty() {
        network.rooted_at(&network.hubs)
    } else {
        network.clone()
    };
    (sketch.groups, sketch.entries) = (risks.groups.clone(), network.entries.clone());
    for (terminal, &rank) in terminals.iter().zip(&risks.ranks) {
        sketch.nodes[terminal.foot as usize].rank = rank;
    }
    sketch.find_avoidable(problem.outage_limit());
    sketch
}
