//! One thing that changed between two designs, and what it costs.

use serde::Serialize;

use crate::gis::Position;

/// What an [`Alteration`] is about. A comparison lists them in this order.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize)]
#[serde(rename_all = "kebab-case")]
#[non_exhaustive]
pub enum Subject {
    /// A setting or an input differs.
    Setting,
    /// A hub came, went or stands elsewhere, or has come into use or gone out of it.
    Hub,
    /// A tower came, went or stands elsewhere.
    Tower,
    /// Towers left one cable for another.
    Move,
    /// A loop is new, gone or changed.
    Loop,
    /// A chain is.
    Chain,
    /// Trench that only the second design has.
    TrenchAdded,
    /// Trench that only the first has.
    TrenchGivenUp,
    /// The rest of the difference in cost, with its cause.
    Rest,
}

impl Subject {
    pub(crate) fn heading(self) -> &'static str {
        match self {
            Subject::Setting => "Settings",
            Subject::Hub => "Hubs",
            Subject::Tower => "Towers",
            Subject::Move => "Towers that changed cable",
            Subject::Loop => "Loops",
            Subject::Chain => "Chains",
            Subject::TrenchAdded => "Trench added",
            Subject::TrenchGivenUp => "Trench given up",
            Subject::Rest => "The rest",
        }
    }
}

/// One thing that changed. Each amount is the second design's less the first's.
#[derive(Clone, Debug, PartialEq, Serialize)]
#[non_exhaustive]
pub struct Alteration {
    /// What it is about.
    pub kind: Subject,
    /// A sentence, without its full stop.
    pub what: String,
    /// Its part of the difference in cost. None if that is not known, or is in other lines, as for a setting.
    pub cost: Option<f64>,
    /// The part of that cost which is trench.
    pub trench_cost: f64,
    /// The part which is cable.
    pub cable_cost: f64,
    /// The part which is equipment.
    pub equipment_cost: f64,
    /// Of trench, drops included.
    pub trench_metres: f64,
    /// Of cable, without slack.
    pub cable_metres: f64,
    /// The ids of the sites that it concerns.
    pub sites: Vec<String>,
    /// For trench in a street that has a name.
    pub street: Option<String>,
    /// Where its trench lies.
    #[serde(skip)]
    pub(crate) lines: Vec<Vec<Position>>,
}

impl Alteration {
    /// Without a cost.
    pub(super) fn new(kind: Subject, what: String) -> Alteration {
        Alteration {
            kind,
            what,
            cost: None,
            trench_cost: 0.0,
            cable_cost: 0.0,
            equipment_cost: 0.0,
            trench_metres: 0.0,
            cable_metres: 0.0,
            sites: Vec::new(),
            street: None,
            lines: Vec::new(),
        }
    }

    pub(super) fn costs(&self) -> [f64; 3] {
        [self.trench_cost, self.cable_cost, self.equipment_cost]
    }

    /// Of trench, cable and equipment.
    pub(super) fn set_costs(&mut self, costs: Option<[f64; 3]>) {
        self.cost = costs.map(|costs| costs.iter().sum());
        [self.trench_cost, self.cable_cost, self.equipment_cost] = costs.unwrap_or_default();
    }
}
