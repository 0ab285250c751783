//! The sites, cables and ducts of a design that stands alone, without its problem.

use super::words::label;
use crate::gis::Position;
use crate::problem::{Listed, Site};

#[derive(Clone, Debug)]
pub(crate) struct SavedSite {
    pub id: String,
    /// Empty if it has none besides its id.
    pub name: String,
    pub is_hub: bool,
    pub position: Position,
}

impl SavedSite {
    pub fn label(&self) -> String {
        label(&self.id, &self.name)
    }
}

/// A figure that its file lacks is None.
#[derive(Clone, Debug)]
pub(crate) struct SavedCable {
    /// It has a line, and numbers the design's sites.
    pub listed: Listed,
    /// The number that the design gives its loop.
    pub ring: Option<usize>,
    pub fibres: Option<usize>,
    /// Of its own towers, unless every tower has 1.
    pub demand: Option<usize>,
    /// With its equipment.
    pub cost: Option<f64>,
    pub equipment_cost: Option<f64>,
}

impl SavedCable {
    /// The hub whose trunk it is: the only stop of a loop.
    pub fn fed_hub(&self, sites: &[SavedSite]) -> Option<Site> {
        match self.listed.sites[..] {
            [first, stop] if self.listed.is_loop && sites[first.index()].is_hub && sites[stop.index()].is_hub => {
                Some(stop)
            }
            _ => None,
        }
    }

    pub fn line(&self) -> &[Position] {
        self.listed.line.as_deref().unwrap_or_default()
    }

    /// Of trench, which no cable pays for, of cable and of equipment.
    pub fn costs(&self) -> Option<[f64; 3]> {
        let equipment = self.equipment_cost.unwrap_or(0.0);
        Some([0.0, self.cost? - equipment, equipment])
    }
}

#[derive(Clone, Debug)]
pub(crate) struct SavedDuct {
    pub shape: Vec<Position>,
    pub is_drop: bool,
    /// The name of its street, or empty.
    pub street: String,
    /// Under the build objective.
    pub cost: Option<f64>,
}
