//! A reviewer's words, as far as they bind a design. Forbidden streets and new crossings are in the streets themselves.

use super::lineage::Lineage;
use super::locks::Locks;
use super::site::Site;

#[derive(Clone, Default)]
pub(crate) struct Review {
    pub pins: Vec<Pin>,
    /// Towers that no loop may serve together.
    pub apart: Vec<[Site; 2]>,
    /// Cables that keep their sites and their lines. They are not built: they are paid for, and keep to every limit.
    pub frozen: Locks,
    /// Each place or street that must be dug, as it was named, with its ducts.
    pub digs: Vec<(String, Vec<u32>)>,
}

/// A tower must be served by the loop that serves more than half of its `fellows`.
#[derive(Clone)]
pub(crate) struct Pin {
    pub tower: Site,
    /// Ascending: one tower, or those of a loop of the revised design.
    pub fellows: Vec<Site>,
    /// The number of that loop. Most towers of the loop that serves this one must then be its own, or else it would
    /// do to dissolve that loop into the tower's.
    pub number: Option<u32>,
    /// That tower or that loop, in words.
    pub target: String,
}

impl Pin {
    /// Whether a loop with these towers suits.
    pub fn is_met_by(&self, lineage: &Lineage, towers: impl Iterator<Item = Site>) -> bool {
        let (mut fellows, mut lead) = (0, 0);
        for tower in towers {
            fellows += usize::from(self.fellows.binary_search(&tower).is_ok());
            lead += lineage.home_of(tower).map_or(0, |home| if Some(home) == self.number { 1 } else { -1 });
        }
        2 * fellows > self.fellows.len() && (self.number.is_none() || lead > 0)
    }
}

impl Review {
    pub fn is_empty(&self) -> bool {
        self.pins.is_empty() && self.apart.is_empty() && self.frozen.is_empty() && self.digs.is_empty()
    }
}

/// The attribute of the rules that price new crossings. They follow those of the price book, and are no part of it.
pub(crate) const NEW_CROSSING: &str = "new_crossing";
