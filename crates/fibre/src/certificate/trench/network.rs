//! The streets, with dead ends folded in and unbranched stretches joined. No trench costs more here than there.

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
    /// How many towers each node has.
    pub towers: Vec<u32>,
    pub hubs: Vec<u32>,
    pub is_hub: Vec<bool>,
    /// What every design pays besides, in mills.
    pub fixed: i64,
    pub limit: Option<usize>,
    starts: Vec<u32>,
    exits: Vec<(u32, u32)>,
}

impl Network {
    pub fn new(edges: Vec<Edge>, towers: Vec<u32>, hubs: Vec<u32>, fixed: i64, limit: Option<usize>) -> Network {
        let mut arcs: Vec<(u32, u32, u32)> = (0..)
            .zip(&edges)
            .flat_map(|(edge, &Edge { ends: [a, b], .. })| [(a, 2 * edge, b), (b, 2 * edge + 1, a)])
            .collect();
        arcs.sort_unstable();
        let starts = (0..=towers.len() as u32).map(|node| arcs.partition_point(|arc| arc.0 < node) as u32).collect();
        let mut is_hub = vec![false; towers.len()];
        hubs.iter().for_each(|&hub| is_hub[hub as usize] = true);
        let exits = arcs.into_iter().map(|(_, arc, head)| (arc, head)).collect();
        Network { edges, towers, hubs, is_hub, fixed, limit, starts, exits }
    }

    pub fn node_count(&self) -> usize {
        self.towers.len()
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

    /// A dead end is dug if towers lie beyond it, and they then count as being at its mouth.
    fn without_dead_ends(self) -> Network {
        let (mut towers, mut fixed, mut is_gone) = (self.towers.clone(), self.fixed, vec![false; self.edges.len()]);
        let mut owed: Vec<u32> = (0..self.node_count() as u32).collect();
        let mut degrees: Vec<usize> = owed.iter().map(|&node| self.exits(node).len()).collect();
        while let Some(node) = owed.pop() {
            if degrees[node as usize] == 1
                && !self.is_hub[node as usize]
                && let Some(&(arc, mouth)) = self.exits(node).iter().find(|exit| !is_gone[exit.0 as usize / 2])
            {
                let beyond = std::mem::take(&mut towers[node as usize]);
                fixed = fixed.saturating_add(if beyond > 0 { self.edges[arc as usize / 2].cost } else { 0 });
                towers[mouth as usize] += beyond;
                (is_gone[arc as usize / 2], degrees[node as usize]) = (true, 0);
                degrees[mouth as usize] -= 1;
                owed.push(mouth);
            }
        }
        let edges = self.edges.iter().zip(is_gone).filter(|(_, is_gone)| !is_gone).map(|(&edge, _)| edge).collect();
        Network::new(edges, towers, self.hubs, fixed, self.limit)
    }

    /// Keeps the hubs, the towers and the junctions, in their order. A stretch back to its own start serves nothing.
    fn with_stretches_joined(self) -> Network {
        let is_kept = |node: u32| {
            self.is_hub[node as usize] || self.towers[node as usize] > 0 || !matches!(self.exits(node).len(), 0 | 2)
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
        let towers = kept.iter().map(|&node| self.towers[node as usize]).collect();
        Network::new(edges, towers, self.hubs.iter().map(|&hub| number(hub)).collect(), self.fixed, self.limit)
    }
}
