//! The streets, with dead ends folded in and unbranched stretches joined. No trench costs more here than there.

use std::cmp::Reverse;
use std::collections::BinaryHeap;

#[derive(Clone, Copy, Default)]
pub(crate) struct Node {
    /// How many towers every design serves there.
    pub towers: u32,
    /// The mills that a design pays if its trench does not reach the node.
    pub prize: i64,
}

#[derive(Clone, Copy)]
pub(crate) struct Edge {
    pub ends: [u32; 2],
    /// In mills.
    pub cost: i64,
    /// Whether the outage limit leaves a cut here out.
    pub is_exempt: bool,
}

/// Arc `2 e` runs along edge `e` from its first end to its second, and arc `2 e + 1` runs back.
pub(crate) struct Network {
    pub edges: Vec<Edge>,
    pub nodes: Vec<Node>,
    pub hubs: Vec<u32>,
    pub is_hub: Vec<bool>,
    /// What every design pays besides, in mills.
    pub fixed: i64,
    pub limit: Option<usize>,
    starts: Vec<u32>,
    exits: Vec<(u32, u32)>,
}

impl Network {
    /// More tree arcs than there are.
    pub const COUNTLESS: u64 = i64::MAX as u64;

    pub fn new(edges: Vec<Edge>, nodes: Vec<Node>, hubs: Vec<u32>, fixed: i64, limit: Option<usize>) -> Network {
        let mut arcs: Vec<(u32, u32, u32)> = (0..)
            .zip(&edges)
            .flat_map(|(edge, &Edge { ends: [a, b], .. })| [(a, 2 * edge, b), (b, 2 * edge + 1, a)])
            .collect();
        arcs.sort_unstable();
        let starts = (0..=nodes.len() as u32).map(|node| arcs.partition_point(|arc| arc.0 < node) as u32).collect();
        let mut is_hub = vec![false; nodes.len()];
        hubs.iter().for_each(|&hub| is_hub[hub as usize] = true);
        let exits = arcs.into_iter().map(|(_, arc, head)| (arc, head)).collect();
        Network { edges, nodes, hubs, is_hub, fixed, limit, starts, exits }
    }

    pub fn node_count(&self) -> usize {
        self.nodes.len()
    }

    /// How many tree arcs enter a set with so many required towers, if it is served and no ring comes among them.
    pub fn needed(&self, towers: u64) -> u64 {
        match self.limit.map(|limit| limit as u64) {
            None => 1,
            Some(0) => Network::COUNTLESS,
            Some(limit) => towers.div_ceil(limit).max(1),
        }
    }

    /// From the nearest hub to each node that one reaches, by these `lengths` of the edges.
    pub fn distances(&self, lengths: &[i64]) -> Vec<Option<i64>> {
        let mut distances = vec![None; self.node_count()];
        let mut queue: BinaryHeap<_> = self.hubs.iter().map(|&hub| Reverse((0i64, hub))).collect();
        while let Some(Reverse((distance, node))) = queue.pop() {
            if distances[node as usize].is_none() {
                distances[node as usize] = Some(distance);
                for &(arc, head) in self.exits(node).iter().filter(|exit| distances[exit.1 as usize].is_none()) {
                    queue.push(Reverse((distance.saturating_add(lengths[arc as usize / 2]), head)));
                }
            }
        }
        distances
    }

    /// The arcs out of a node, each with its head.
    #[inline]
    pub fn exits(&self, node: u32) -> &[(u32, u32)] {
        &self.exits[self.starts[node as usize] as usize..self.starts[node as usize + 1] as usize]
    }

    /// Joining stretches can close a loop, and dropping that can leave a dead end, so both are done twice.
    pub fn reduced(self) -> Network {
        self.without_dead_ends().with_stretches_joined().without_dead_ends().with_stretches_joined()
    }

    /// A dead end is dug if required towers lie beyond it, and they then count as being at its mouth. Otherwise it is dug
    /// or its prize is lost, so the lesser of the two is certain, and the rest of the prize moves to the mouth.
    fn without_dead_ends(self) -> Network {
        let (mut nodes, mut fixed, mut is_gone) = (self.nodes.clone(), self.fixed, vec![false; self.edges.len()]);
        let mut owed: Vec<u32> = (0..self.node_count() as u32).collect();
        let mut degrees: Vec<usize> = owed.iter().map(|&node| self.exits(node).len()).collect();
        while let Some(node) = owed.pop() {
            if degrees[node as usize] == 1
                && !self.is_hub[node as usize]
                && let Some(&(arc, mouth)) = self.exits(node).iter().find(|exit| !is_gone[exit.0 as usize / 2])
            {
                let (beyond, cost) = (std::mem::take(&mut nodes[node as usize]), self.edges[arc as usize / 2].cost);
                fixed = fixed.saturating_add(if beyond.towers > 0 { cost } else { cost.min(beyond.prize) });
                let Node { towers, prize } = &mut nodes[mouth as usize];
                *towers += beyond.towers;
                *prize = prize.saturating_add((beyond.prize - cost).max(0));
                (is_gone[arc as usize / 2], degrees[node as usize]) = (true, 0);
                degrees[mouth as usize] -= 1;
                owed.push(mouth);
            }
        }
        let edges = self.edges.iter().zip(is_gone).filter(|(_, is_gone)| !is_gone).map(|(&edge, _)| edge).collect();
        Network::new(edges, nodes, self.hubs, fixed, self.limit)
    }

    /// Keeps the hubs, the towers and the junctions, in their order. A stretch back to its own start serves nothing.
    fn with_stretches_joined(self) -> Network {
        let is_kept = |node: u32| {
            let Node { towers, prize } = self.nodes[node as usize];
            self.is_hub[node as usize] || towers > 0 || prize > 0 || !matches!(self.exits(node).len(), 0 | 2)
        };
        let kept: Vec<u32> = (0..self.node_count() as u32).filter(|&node| is_kept(node)).collect();
        let number = |node: u32| kept.partition_point(|&other| other < node) as u32;
        let mut edges = Vec::new();
        for &start in &kept {
            for &(mut arc, mut end) in self.exits(start) {
                let Edge { mut cost, mut is_exempt, .. } = self.edges[arc as usize / 2];
                while !is_kept(end) {
                    (arc, end) = self.exits(end)[usize::from(self.exits(end)[0].0 == arc ^ 1)];
                    cost = cost.saturating_add(self.edges[arc as usize / 2].cost);
                    is_exempt &= self.edges[arc as usize / 2].is_exempt;
                }
                if start < end {
                    edges.push(Edge { ends: [number(start), number(end)], cost, is_exempt });
                }
            }
        }
        let nodes = kept.iter().map(|&node| self.nodes[node as usize]).collect();
        Network::new(edges, nodes, self.hubs.iter().map(|&hub| number(hub)).collect(), self.fixed, self.limit)
    }
}
