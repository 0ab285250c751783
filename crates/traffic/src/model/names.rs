//! Nodes as a reader knows them.

use rustc_hash::FxHashMap;

use super::demands::Pair;
use super::topology::Topology;

impl Topology {
    /// A node's label, with its id if another node has that label too; or else its id.
    pub(crate) fn node_name(&self, node: usize) -> &str {
        &self.names.get_or_init(|| {
            // The Topology Zoo calls its junctions "None".
            let label =
                |node: usize| self.nodes[node].label.clone().filter(|label| !["", "None"].contains(&label.trim()));
            let plain: Vec<String> =
                (0..self.node_count()).map(|node| label(node).unwrap_or_else(|| self.id(node))).collect();
            let mut counts = FxHashMap::<&str, usize>::default();
            plain.iter().for_each(|name| *counts.entry(name).or_default() += 1);
            let name = |(node, name): (usize, &String)| match counts[name.as_str()] {
                1 => name.clone(),
                _ => format!("{name} ({})", self.id(node)),
            };
            plain.iter().enumerate().map(name).collect()
        })[node]
    }

    pub(crate) fn ends_name(&self, pair: Pair) -> String {
        format!("{} → {}", self.node_name(pair.source), self.node_name(pair.target))
    }

    pub(crate) fn link_ends_name(&self, link: usize) -> String {
        self.ends_name(self.links[link].ends())
    }
}
