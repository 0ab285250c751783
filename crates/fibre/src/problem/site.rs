//! Sites, and the costs between them.

use std::fmt;

/// A length of cable, in the unit of the problem's distances.
pub type Cost = i64;

/// The share of `cost` that a better design could save at most, given a lower bound.
pub fn gap(cost: Cost, lower_bound: Cost) -> f64 {
    (cost - lower_bound).max(0) as f64 / cost.max(1) as f64
}

/// The most sites that a problem with a matrix may have: that then takes 400 MB.
pub(crate) const MAX_SITES: usize = 10_000;

/// The longest distance allowed. With it, the cost of any design is exact in an `f64`.
pub(crate) const MAX_DISTANCE: u32 = i32::MAX as u32;

/// A hub or a tower, numbered from 0 in input order.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, serde::Serialize, serde::Deserialize)]
pub struct Site(pub u32);

impl Site {
    /// The site's position in input order.
    pub fn index(self) -> usize {
        self.0 as usize
    }

    pub(crate) fn at(index: usize) -> Site {
        Site(index as u32)
    }
}

impl fmt::Display for Site {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.0.fmt(f)
    }
}

/// Whether a site supplies the network or must be joined to it.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum SiteKind {
    /// Loops start and end here.
    Hub,
    /// Must lie on exactly one loop or chain.
    Tower,
}

/// Where the sites are. Beside a matrix, positions serve for drawing only.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub enum Positions {
    /// The input gives none.
    Unknown,
    /// `[x, y]` per site, on a plane.
    Plane(Vec<[f64; 2]>),
    /// `[longitude, latitude]` per site, in degrees.
    Globe(Vec<[f64; 2]>),
}
