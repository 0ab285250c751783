//! What a design makes least.

use std::fmt;

use super::prices::Prices;

/// What a scenario asks to be made least.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Goal {
    /// Trench, cable and equipment, under the outage limit.
    Build,
    /// The length of the cable, with no protection.
    Cable,
}

#[derive(Clone, Debug)]
#[expect(clippy::large_enum_variant, reason = "a problem has only one")]
pub(crate) enum Objective {
    /// The sum of the distances. Routes are no part of a design.
    Cable,
    /// Trench, cable and equipment, along streets.
    Build { prices: Prices, max_outage: MaxOutage },
}

/// The most towers that one dig may disconnect, unless all of them are beyond help there.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum MaxOutage {
    /// With 0, every tower is on a true ring.
    Towers(usize),
    /// Any number, which gives a Steiner forest.
    Unlimited,
}

impl MaxOutage {
    /// The limit, if there is one.
    pub fn towers(self) -> Option<usize> {
        match self {
            MaxOutage::Towers(towers) => Some(towers),
            MaxOutage::Unlimited => None,
        }
    }
}

/// The number, or `none`.
impl fmt::Display for MaxOutage {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            MaxOutage::Towers(towers) => towers.fmt(f),
            MaxOutage::Unlimited => f.pad("none"),
        }
    }
}
