//! What a planner asks of a design beyond the rules.

use std::collections::{BTreeMap, BTreeSet};

use super::site::{Cost, Site};

/// The search honours these and [`check`](crate::check) enforces them. A lower bound ignores them, which can only make
/// it weaker.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub struct Constraints {
    /// Towers that must be on a loop, not on a chain.
    pub on_loop: BTreeSet<Site>,
    /// The ports of each hub that has a limit. A loop takes two, and a chain off the hub one.
    pub ports: BTreeMap<Site, usize>,
    /// The longest that a loop may be, without its chains: in metres on a map, and otherwise in the distances' unit.
    pub max_loop_length: Option<Cost>,
    /// The longest that a fibre may be from its hub to its tower, either way round a loop, in the same unit.
    pub max_reach: Option<Cost>,
}

impl Constraints {
    /// Whether the length of loops or of fibres is limited.
    pub(crate) fn limits_length(&self) -> bool {
        self.max_loop_length.or(self.max_reach).is_some()
    }
}
