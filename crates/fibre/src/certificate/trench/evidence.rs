//! What a certificate of build cost holds. Nodes, edges and arcs are those of the reduced network.

use serde::{Deserialize, Serialize};

/// A cut's multiplier counts in this many parts of a mill.
pub(crate) const PARTS: u32 = 1000;

/// Ladders and cuts add up, unless they use the outage limit. They are then two proofs, of which the better counts.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub(crate) struct Evidence {
    #[serde(default)]
    pub rates: Rates,
    pub ladders: Vec<Ladder>,
    /// Hub `i` is in group `i % groups`, and each group has rings of its own. It is 0 if the rows use no outage limit.
    pub groups: usize,
    pub cuts: Vec<Cut>,
    /// A group, an arc and a multiplier: a ring that takes the arc's edge goes on by another edge at its head.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub turns: Vec<(usize, u32, u64)>,
}

/// The multipliers that set the costs in the reduced network.
#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub(crate) struct Rates {
    /// What a unit of demand pays for each metre of its two ways to a hub, in millionths of the currency.
    pub fibre: u64,
    /// Under a budget, the money that a unit of value stands for, in billionths.
    pub value: u64,
}

/// Nested sets of nodes, each with a tower and no hub, so that the trench must enter it or leave that tower out.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub(crate) struct Ladder {
    /// The first has a tower or a prize.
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
    /// A node behind the arcs, whose prize may be given up in their place.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub optional: Option<u32>,
    /// The edges, for each group of hubs.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub rings: Vec<Vec<u32>>,
}
