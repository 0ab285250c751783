//! What one dig does, and what a design on streets must withstand.

use crate::gis::Position;

/// Metres by which a hub's entry may be longer than its shortest, and how many entries it may have.
pub(crate) const ENTRY_SLACK: f64 = 50.0;
pub(crate) const MAX_ENTRIES: usize = 2;
/// The least metres round a hub in which no cable breaks.
const PREMISES: f64 = 10.0;

#[derive(Clone, Debug)]
pub(crate) struct DigRules {
    /// A dig breaks every cable within so many metres.
    pub separation: f64,
    /// Whether each loop must end at the hub where it starts.
    pub same_hub: bool,
    pub survive_hub_loss: bool,
    /// Digs within so many metres of these places are let through.
    pub accepted: Vec<(Position, f64)>,
}

impl Default for DigRules {
    fn default() -> DigRules {
        DigRules { separation: 5.0, same_hub: false, survive_hub_loss: false, accepted: Vec::new() }
    }
}

impl DigRules {
    /// A tower is beyond help if a dig of this radius would cut it off whatever were dug. Being wider, it keeps a road
    /// and its pavement from being dug twice for a few metres of distance.
    pub fn wide_radius(&self) -> f64 {
        2.0 * self.separation
    }

    /// The metres round a hub, or a tower with two entries, in which no cable breaks.
    pub fn premises(&self) -> f64 {
        PREMISES.max(self.wide_radius())
    }
}
