//! What a certificate of build cost holds. Nodes, edges and arcs are those of the reduced network.

use serde::{Deserialize, Serialize};

/// A cut's multiplier counts in this many parts of a mill.
pub(crate) const PARTS: u32 = 1000;

/// Two proofs, of which the better counts.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub(crate) struct Evidence {
    pub ladders: Vec<Ladder>,
    /// Hub `i` is in group `i % groups`, and each group has rings of its own. It is 0 if the cuts use no outage limit.
    pub groups: usize,
    pub cuts: Vec<Cut>,
    /// A group, an arc and a multiplier: a ring that takes the arc's edge goes on by another edge at its head.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub turns: Vec<(usize, u32, u64)>,
}

/// Nested sets of nodes, each with a tower and no hub, so that the trench must enter it.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub(crate) struct Ladder {
    /// The first has a tower.
    pub nodes: Vec<u32>,
    /// Each set, as how many of the nodes it holds, with its multiplier in mills.
    pub sets: Vec<(u32, u64)>,
}

/// Ring edges and tree arcs that together part some towers from every hub.
#[derive(Clone, Debug, Default, PartialEq, Eq, Hash, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub(crate) struct Cut {
    pub multiplier: u64,
    pub arcs: Vec<u32>,
    /// The edges, for each group of hubs.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub rings: Vec<Vec<u32>>,
}
