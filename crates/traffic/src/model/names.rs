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
        format!("{} → {}", isolated(self.node_name(pair.source)), isolated(self.node_name(pair.target)))
    }

    /// A two-way link, by the names of its ends.
    pub fn two_way_name(&self, ends: Pair) -> String {
        format!("{} – {}", isolated(self.node_name(ends.source)), isolated(self.node_name(ends.target)))
    }

    pub(crate) fn link_ends_name(&self, link: usize) -> String {
        self.ends_name(self.links[link].ends())
    }
}

/// Two names that run from right to left would swap places round the arrow between them.
fn isolated(name: &str) -> String {
    let is_right_to_left = |letter| matches!(letter, '\u{590}'..='\u{8ff}' | '\u{fb1d}'..='\u{fefc}' | '\u{202e}');
    if name.contains(is_right_to_left) { format!("\u{2068}{name}\u{2069}") } else { name.into() }
}
