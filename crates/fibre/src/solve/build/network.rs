//! The graph that the searches for build cost work on, with dead ends pruned and chains of streets contracted.

use super::groups::Groups;

/// No node, edge or arc.
pub(crate) const NONE: u32 = u32::MAX;

#[derive(Clone, Copy, Default)]
pub(crate) struct Node {
    pub towers: u32,
    /// That of one of those, among the towers that may be beyond help.
    pub rank: u32,
    pub is_hub: bool,
    /// Whether it outlasts contraction without a tower or a hub.
    pub is_kept: bool,
}

impl Node {
    #[inline]
    pub fn is_terminal(&self) -> bool {
        self.towers > 0 || self.is_hub
    }
}

#[derive(Clone, Copy)]
pub(crate) struct Edge {
    pub ends: [u32; 2],
    /// Of digging it.
    pub cost: i64,
    pub metres: f64,
    /// Whether the outage limit applies to the towers behind it alone.
    pub is_avoidable: bool,
    /// If it holds an entry that is not built yet: twice its hub's number, and one more unless it is the shortest.
    pub entry: u32,
}

impl Edge {
    /// The number of the hub whose entry it holds.
    #[inline(always)]
    pub fn hub(&self) -> Option<usize> {
        (self.entry != NONE).then_some(self.entry as usize / 2)
    }
}

/// Arc `2 * e` runs along edge `e` from its first end, and arc `2 * e + 1` back.
#[derive(Clone, Copy)]
pub(crate) struct Exit {
    pub to: u32,
    pub arc: u32,
}

impl Exit {
    #[inline]
    pub fn edge(self) -> usize {
        edge_of(self.arc)
    }
}

#[inline]
pub(crate) fn edge_of(arc: u32) -> usize {
    arc as usize / 2
}

#[derive(Clone)]
pub(crate) struct Network {
    pub nodes: Vec<Node>,
    pub edges: Vec<Edge>,
    pub hubs: Vec<u32>,
    /// Where each node's exits start.
    pub starts: Vec<u32>,
    pub exits: Vec<Exit>,
    pub groups: Groups,
    /// Per hub, how many more entries it may have.
    pub entries: Vec<u8>,
    /// Whether one node stands for all hubs, and so joins places that are far apart.
    pub has_one_root: bool,
}

impl Network {
    /// An edge from a node to itself gets no exit.
    pub fn new(nodes: Vec<Node>, edges: Vec<Edge>) -> Network {
        let proper = || (0..).zip(&edges).filter(|(_, edge)| edge.ends[0] != edge.ends[1]);
        let mut starts = vec![0; nodes.len() + 1];
        proper().flat_map(|(_, edge)| edge.ends).for_each(|end| starts[end as usize] += 1);
        (0..nodes.len()).for_each(|node| starts[node + 1] += starts[node]);
        let mut exits = vec![Exit { to: NONE, arc: NONE }; starts[nodes.len()] as usize];
        for (index, edge) in proper() {
            for side in [0, 1] {
                let start = &mut starts[edge.ends[side] as usize];
                *start -= 1;
                exits[*start as usize] = Exit { to: edge.ends[1 - side], arc: 2 * index + side as u32 };
            }
        }
        let hubs = (0..).zip(&nodes).filter(|(_, node)| node.is_hub).map(|(index, _)| index).collect();
        Network {
            nodes,
            edges,
            hubs,
            starts,
            exits,
            groups: Groups::default(),
            entries: Vec::new(),
            has_one_root: false,
        }
    }

    /// The same with the first of some nodes in the place of them all, as the only hub.
    pub fn rooted_at(&self, hubs: &[u32]) -> Network {
        let (mut nodes, mut edges) = (self.nodes.clone(), self.edges.clone());
        let mut places: Vec<u32> = (0..nodes.len() as u32).collect();
        for &hub in &self.hubs {
            nodes[hub as usize].is_hub = false;
        }
        for &hub in hubs {
            places[hub as usize] = hubs[0];
            let towers = std::mem::take(&mut nodes[hub as usize]).towers;
            let root = &mut nodes[hubs[0] as usize];
            (root.towers, root.is_hub) = (root.towers + towers, true);
        }
        for edge in &mut edges {
            edge.ends = edge.ends.map(|end| places[end as usize]);
        }
        Network { has_one_root: hubs.len() > 1, ..Network::new(nodes, edges) }
    }

    /// Marks the edges of the groups that may lose no more than the limit.
    pub fn find_avoidable(&mut self, limit: Option<usize>) {
        let is_limited = |&group: &u32| {
            self.groups.beyond[group as usize] == NONE && Some(self.groups.allowances[group as usize] as usize) <= limit
        };
        for (number, edge) in self.edges.iter_mut().enumerate() {
            edge.is_avoidable = self.groups.at.of(number).iter().any(is_limited);
        }
    }

    /// Whether the node stands for several hubs.
    #[inline]
    pub fn is_root(&self, node: u32) -> bool {
        self.has_one_root && self.nodes[node as usize].is_hub
    }

    #[inline]
    pub fn exits(&self, node: u32) -> &[Exit] {
        &self.exits[self.starts[node as usize] as usize..self.starts[node as usize + 1] as usize]
    }

    #[inline]
    pub fn tail(&self, arc: u32) -> u32 {
        self.edges[edge_of(arc)].ends[arc as usize % 2]
    }

    #[inline]
    pub fn head(&self, arc: u32) -> u32 {
        self.tail(arc ^ 1)
    }

    /// The same choices on fewer nodes: without dead ends, and with one edge for each chain of plain nodes.
    pub fn contracted(&self) -> (Network, Contraction) {
        let is_needed = |node: u32| self.nodes[node as usize].is_terminal() || self.nodes[node as usize].is_kept;
        let all = 0..self.nodes.len() as u32;
        let mut degrees: Vec<u32> = all.clone().map(|node| self.exits(node).len() as u32).collect();
        let mut is_gone = vec![false; self.edges.len()];
        let onward = |node: u32, is_gone: &[bool]| self.exits(node).iter().copied().find(|exit| !is_gone[exit.edge()]);
        for mut node in all.clone() {
            while degrees[node as usize] == 1
                && !is_needed(node)
                && let Some(exit) = onward(node, &is_gone)
            {
                is_gone[exit.edge()] = true;
                degrees[node as usize] -= 1;
                degrees[exit.to as usize] -= 1;
                node = exit.to;
            }
        }
        let junctions: Vec<u32> = all.filter(|&node| is_needed(node) || degrees[node as usize] > 2).collect();
        let mut contraction = Contraction { nodes: vec![NONE; self.nodes.len()], starts: vec![0], arcs: Vec::new() };
        (0..).zip(&junctions).for_each(|(index, &node)| contraction.nodes[node as usize] = index);
        let mut edges = Vec::new();
        for (index, &junction) in (0..).zip(&junctions) {
            let mut edge = Edge { ends: [index, NONE], cost: 0, metres: 0.0, is_avoidable: false, entry: NONE };
            let (empty, mut node) = (edge, junction);
            while let Some(exit) = onward(node, &is_gone) {
                let part = &self.edges[exit.edge()];
                is_gone[exit.edge()] = true;
                contraction.arcs.push(exit.arc);
                (edge.cost, edge.metres) = (edge.cost + part.cost, edge.metres + part.metres);
                (edge.is_avoidable, edge.entry) = (edge.is_avoidable | part.is_avoidable, edge.entry.min(part.entry));
                (node, edge.ends[1]) = (exit.to, contraction.nodes[exit.to as usize]);
                if edge.ends[1] != NONE {
                    contraction.starts.push(contraction.arcs.len() as u32);
                    edges.push(std::mem::replace(&mut edge, empty));
                    node = junction;
                }
            }
        }
        (Network::new(junctions.iter().map(|&node| self.nodes[node as usize]).collect(), edges), contraction)
    }
}

/// How a contracted network lies in the one that it came from.
pub(crate) struct Contraction {
    /// Per node of the larger network: its number in the smaller, or `NONE`.
    pub nodes: Vec<u32>,
    starts: Vec<u32>,
    arcs: Vec<u32>,
}

impl Contraction {
    /// The arcs of the larger network that make up an edge, from its first end.
    pub fn parts(&self, edge: usize) -> &[u32] {
        &self.arcs[self.starts[edge] as usize..self.starts[edge + 1] as usize]
    }
}
