//! A small network of its own for one neighbourhood, in which a move costs the same however large the map is.
//!
//! It has every edge of the neighbourhood, and of the trench outside only what a move could feel: rings shrink to
//! nodes, branches that lead nowhere else to their towers, and long stretches to a few key paths. It also
//! keeps what a dig inside could break outside, and the groups at which changes have failed. Any other dig may still
//! fail a change, which is why that is judged again on the whole.

use std::sync::Arc;

use petgraph::unionfind::UnionFind;
use rustc_hash::FxHashSet;

use super::dug::{Trench, label};
use super::survey::{NO_LIMIT, Survey};
use crate::solve::build::groups::Groups;
use crate::solve::build::network::{Contraction, Edge, NONE, Network, Node, edge_of};

pub(crate) struct Window {
    pub trench: Trench,
    /// The nodes that stand for the neighbourhood itself.
    pub centres: Vec<u32>,
    /// The numbers here of the groups that it was asked to keep.
    pub watched: Vec<u32>,
    /// Per node of the whole network, its number here or `NONE`.
    numbers: Vec<u32>,
    contraction: Contraction,
    /// The whole network's edges that the contraction was made from.
    sources: Vec<usize>,
    /// How many nodes were visited to make it.
    pub work: u64,
}

impl Window {
    /// The window on all edges between these nodes.
    pub fn round(network: &Network, is_dug: &[bool], inside: &[u32], watched: &[u32]) -> Window {
        let mut is_inside = vec![false; network.nodes.len()];
        inside.iter().for_each(|&node| is_inside[node as usize] = true);
        let exits = inside.iter().flat_map(|&node| network.exits(node));
        let free = exits.filter(|exit| exit.arc % 2 == 0 && is_inside[exit.to as usize]).map(|exit| exit.edge());
        Window::of(network, is_dug, inside, free.collect(), watched)
    }

    /// The window on these edges alone.
    pub fn on_edges(network: &Network, is_dug: &[bool], free: Vec<usize>, watched: &[u32]) -> Window {
        let mut inside: Vec<u32> = free.iter().flat_map(|&edge| network.edges[edge].ends).collect();
        inside.sort_unstable();
        inside.dedup();
        Window::of(network, is_dug, &inside, free, watched)
    }

    /// The window in which the `free` edges, which join `inside` nodes, may be dug or not.
    fn of(network: &Network, is_dug: &[bool], centres: &[u32], mut free: Vec<usize>, watched: &[u32]) -> Window {
        let inside = &pin(network, is_dug, centres, &mut free, watched);
        let (outside, places, sources) = outside(network, is_dug, inside, &free);
        let mut merged = merge_rigid_parts(&outside, inside.len());
        let mut numbers = vec![NONE; outside.nodes.len()];
        let mut nodes: Vec<Node> = Vec::new();
        for (index, own) in (0..).zip(&outside.nodes) {
            let part = merged.find_mut(index) as usize;
            if numbers[part] == NONE {
                numbers[part] = nodes.len() as u32;
                nodes.push(Node::default());
            }
            numbers[index as usize] = numbers[part];
            let node = &mut nodes[numbers[part] as usize];
            node.rank = if node.towers == 0 { own.rank } else { node.rank };
            (node.towers, node.is_hub) = (node.towers + own.towers, node.is_hub | own.is_hub);
        }
        let renumbered = |edge: usize| network.edges[edge].ends.map(|end| numbers[places[end as usize] as usize]);
        let outer = outside.edges.iter().map(|edge| edge.ends.map(|end| numbers[end as usize]));
        let mut edges: Vec<(usize, [u32; 2])> =
            sources.into_iter().zip(outer).filter(|(_, ends)| ends[0] != ends[1]).collect();
        edges.extend(free.iter().map(|&edge| (edge, renumbered(edge))));
        if network.groups.count() == 0 {
            fold_leaves(&mut nodes, &mut edges);
        }
        let (sources, edges): (Vec<usize>, Vec<Edge>) =
            edges.into_iter().map(|(edge, ends)| (edge, Edge { ends, ..network.edges[edge] })).unzip();
        let (mut small, contraction) = Network::new(nodes, edges).contracted();
        let dug: Vec<usize> = (0..small.edges.len())
            .filter(|&edge| contraction.parts(edge).iter().all(|&arc| is_dug[sources[edge_of(arc)]]))
            .collect();
        let parts = |edge: usize| contraction.parts(edge).iter().map(|&arc| sources[edge_of(arc)]);
        let node_here = |node: u32| {
            places
                .get(node as usize)
                .and_then(|&place| numbers.get(place as usize))
                .map_or(NONE, |&number| contraction.nodes[number as usize])
        };
        let watched_here;
        (small.groups, watched_here) = groups_in(&small, &network.groups, parts, node_here, watched);
        (small.entries, small.has_one_root) = (network.entries.clone(), network.has_one_root);
        // The entries that the window cannot give up take their room. Those that it has take theirs as they are dug.
        let here: FxHashSet<usize> =
            (0..small.edges.len()).filter(|&edge| small.edges[edge].entry != NONE).flat_map(parts).collect();
        for edge in
            (0..is_dug.len()).filter(|&edge| is_dug[edge] && network.edges[edge].entry != NONE && !here.contains(&edge))
        {
            let room = &mut small.entries[network.edges[edge].entry as usize / 2];
            *room = room.saturating_sub(1);
        }
        let mut numbers_here = vec![NONE; network.nodes.len()];
        inside
            .iter()
            .zip(numbers)
            .for_each(|(&node, number)| numbers_here[node as usize] = contraction.nodes[number as usize]);
        let mut window = Window {
            trench: Trench::new(Arc::new(small), dug),
            centres: Vec::new(),
            watched: watched_here,
            numbers: numbers_here,
            work: (12 * outside.nodes.len() + network.nodes.len() / 8) as u64,
            contraction,
            sources,
        };
        window.centres = window.nodes_for(centres);
        window
    }

    /// The nodes that stand for these of the neighbourhood, once each and in their order.
    pub fn nodes_for(&self, nodes: &[u32]) -> Vec<u32> {
        let mut is_new = vec![true; self.trench.network.nodes.len()];
        let numbers = nodes.iter().map(|&node| self.numbers[node as usize]);
        numbers.filter(|&node| node != NONE && std::mem::take(&mut is_new[node as usize])).collect()
    }

    /// The edges in which the whole trench differs from the window's.
    pub fn changes(&self, is_dug: &[bool]) -> Vec<usize> {
        let mut wanted = vec![false; self.sources.len()];
        self.trench.edges().flat_map(|edge| self.contraction.parts(edge)).for_each(|&arc| wanted[edge_of(arc)] = true);
        self.sources
            .iter()
            .copied()
            .zip(wanted)
            .filter(|&(edge, wanted)| is_dug[edge] != wanted)
            .map(|(edge, _)| edge)
            .collect()
    }
}

/// Adds to the free edges the dug ones of their groups, and of the watched. Returns the centres with the ends of those.
fn pin(network: &Network, is_dug: &[bool], centres: &[u32], free: &mut Vec<usize>, watched: &[u32]) -> Vec<u32> {
    let (groups, mut inside) = (&network.groups, centres.to_vec());
    if groups.count() > 0 {
        let mut touched: Vec<u32> = free.iter().flat_map(|&edge| groups.at.of(edge)).chain(watched).copied().collect();
        touched.sort_unstable();
        touched.dedup();
        let (mut edges, mut nodes): (FxHashSet<usize>, FxHashSet<u32>) =
            (free.iter().copied().collect(), centres.iter().copied().collect());
        for edge in touched.iter().flat_map(|&group| groups.edges.of(group as usize)).map(|&edge| edge as usize) {
            if is_dug[edge] && edges.insert(edge) {
                free.push(edge);
                inside.extend(network.edges[edge].ends.into_iter().filter(|&end| nodes.insert(end)));
            }
        }
    }
    inside
}

/// The groups of a larger network on the edges of a small one, which has `parts` of it; and the numbers of the watched.
fn groups_in<I: Iterator<Item = usize>>(
    small: &Network,
    whole: &Groups,
    parts: impl Fn(usize) -> I,
    node_here: impl Fn(u32) -> u32,
    watched: &[u32],
) -> (Groups, Vec<u32>) {
    let proper = (0..small.edges.len()).filter(|&edge| small.edges[edge].ends[0] != small.edges[edge].ends[1]);
    let mut members: Vec<(u32, u32)> = proper
        .flat_map(|edge| parts(edge).flat_map(|part| whole.at.of(part)).map(move |&group| (group, edge as u32)))
        .collect();
    members.sort_unstable();
    members.dedup();
    let (mut groups, mut known, mut watched_here) =
        (Groups { sets: whole.sets.clone(), ..Groups::default() }, FxHashSet::default(), Vec::new());
    for own in members.chunk_by(|a, b| a.0 == b.0) {
        let group = own[0].0 as usize;
        let (feet, allowance, beyond) = (whole.feet.of(group), whole.allowances[group], whole.beyond[group]);
        let key = (own.iter().fold(0, |key, member| key ^ label(member.1)), feet, allowance, beyond);
        if watched.contains(&own[0].0) {
            watched_here.push(groups.count() as u32);
        } else if !known.insert(key) {
            continue;
        }
        groups.add(own.iter().map(|member| member.1), feet.iter().map(|&foot| node_here(foot)), allowance, beyond);
    }
    (groups.indexed(small.edges.len()), watched_here)
}

/// Takes out the only edge of each node but a hub, over and over, and moves its towers to the other end. Such an edge
/// leaves no choice.
fn fold_leaves(nodes: &mut [Node], edges: &mut Vec<(usize, [u32; 2])>) {
    // Per node: how many edges it has, and the XOR of their other ends.
    let mut neighbours = vec![(0u32, 0); nodes.len()];
    for [end, other] in edges.iter().flat_map(|&(_, [a, b])| [[a, b], [b, a]]).filter(|[a, b]| a != b) {
        let (degree, others) = &mut neighbours[end as usize];
        (*degree, *others) = (*degree + 1, *others ^ other);
    }
    for mut node in 0..nodes.len() {
        while let (1, other) = neighbours[node]
            && !nodes[node].is_hub
        {
            let (degree, others) = &mut neighbours[other as usize];
            (*degree, *others) = (*degree - 1, *others ^ node as u32);
            neighbours[node].0 = 0;
            nodes[other as usize].towers += std::mem::take(&mut nodes[node].towers);
            node = other as usize;
        }
    }
    edges.retain(|(_, [a, b])| a == b || [a, b].iter().all(|&&end| neighbours[end as usize].0 > 0));
}

/// The trench that the inside nodes reach without the free edges, as a network that starts with those nodes; each
/// node's number in it; and which edges it has.
fn outside(network: &Network, is_dug: &[bool], inside: &[u32], free: &[usize]) -> (Network, Vec<u32>, Vec<usize>) {
    let mut is_open = is_dug.to_vec();
    free.iter().for_each(|&edge| is_open[edge] = false);
    let (mut reached, mut numbers) = (inside.to_vec(), vec![NONE; network.nodes.len()]);
    (0..).zip(inside).for_each(|(number, &node)| numbers[node as usize] = number);
    let (mut edges, mut sources, mut next) = (Vec::new(), Vec::new(), 0);
    while let Some(&node) = reached.get(next) {
        // What only the root joins to the window is nothing to it.
        let exits = if network.is_root(node) { &[] } else { network.exits(node) };
        for exit in exits.iter().filter(|exit| std::mem::take(&mut is_open[exit.edge()])) {
            if numbers[exit.to as usize] == NONE {
                numbers[exit.to as usize] = reached.len() as u32;
                reached.push(exit.to);
            }
            let edge = network.edges[exit.edge()];
            edges.push(Edge { ends: edge.ends.map(|end| numbers[end as usize]), ..edge });
            sources.push(exit.edge());
        }
        next += 1;
    }
    let nodes = reached.iter().map(|&node| network.nodes[node as usize]).collect();
    (Network::new(nodes, edges), numbers, sources)
}

/// Merges the ends of every edge of the outside trench that no move inside can make spare or overload first.
fn merge_rigid_parts(outside: &Network, inside: usize) -> UnionFind<u32> {
    let mut merged = UnionFind::<u32>::new(outside.nodes.len());
    // With the inside nodes as roots, a survey reaches everything.
    let mut rooted = Network::new(outside.nodes.clone(), outside.edges.clone());
    rooted.hubs = (0..inside as u32).collect();
    let mut survey = Survey::new(&rooted, NO_LIMIT);
    survey.run(&Trench::new(Arc::new(rooted), 0..outside.edges.len()));
    // From the leaves up: whether each subtree holds a hub or an inside node.
    let is_anchor = |node: u32| (node as usize) < inside || outside.nodes[node as usize].is_hub;
    let mut matters: Vec<bool> = survey.visits.iter().map(|visit| is_anchor(visit.node)).collect();
    let mut bridges = Vec::new();
    for (place, visit) in survey.visits.iter().enumerate().rev().filter(|(_, visit)| visit.parent != NONE) {
        matters[visit.parent as usize] |= matters[place];
        let parent = survey.visits[visit.parent as usize].node;
        if visit.is_below_bridge() && matters[place] {
            bridges.push((parent, visit.node, outside.edges[visit.edge as usize]));
        } else {
            merged.union(parent, visit.node);
        }
    }
    // Per merged node: its bridges, its towers, and whether it holds a hub or an inside node.
    let mut parts = vec![(0, 0, false); outside.nodes.len()];
    for (node, own) in (0..).zip(&outside.nodes) {
        let (_, towers, is_anchored) = &mut parts[merged.find_mut(node) as usize];
        (*towers, *is_anchored) = (*towers + own.towers, *is_anchored | is_anchor(node));
    }
    for end in bridges.iter().flat_map(|&(above, below, _)| [above, below]) {
        parts[merged.find_mut(end) as usize].0 += 1;
    }
    let part_of = merged.clone().into_labeling();
    let part = |node: u32| parts[part_of[node as usize] as usize];
    // The bridges are in reverse preorder, so those of one unbranched stretch follow each other.
    for stretch in bridges.chunk_by(|lower, _| matches!(part(lower.0), (2, _, false))) {
        let key_paths: Vec<_> = stretch.chunk_by(|lower, _| part(lower.0).1 == 0).collect();
        let places = 0..key_paths.len();
        let is_avoidable = |&place: &usize| key_paths[place].iter().any(|bridge| bridge.2.is_avoidable);
        let dearest =
            places.clone().max_by_key(|&place| key_paths[place].iter().map(|bridge| bridge.2.cost).sum::<i64>());
        let kept = [
            Some(0),
            places.clone().next_back(),
            dearest,
            places.clone().find(is_avoidable),
            places.clone().rfind(is_avoidable),
        ];
        for place in places.filter(|&place| !kept.contains(&Some(place))) {
            for &(above, below, _) in key_paths[place].iter() {
                merged.union(above, below);
            }
        }
    }
    merged
}
