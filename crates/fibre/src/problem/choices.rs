//! What a design may choose besides its cables: which towers to serve, and which hubs to open.

use std::collections::{BTreeMap, BTreeSet};
use std::sync::Arc;

use super::prices::Mills;
use super::site::{Cost, Site};

#[derive(Clone, Default)]
pub(crate) struct Choices {
    /// Per site, the value of a tower that may be left out. It is empty if there is none.
    pub values: Arc<[Option<Mills>]>,
    /// The most that the build may cost. With one, the aim is the most value, and then the least cost.
    pub budget: Option<Cost>,
    /// Optional towers that no allowed street joins to a hub.
    pub unreachable: BTreeSet<Site>,
    pub candidates: BTreeMap<Site, Candidate>,
    pub max_new_hubs: Option<usize>,
    /// The candidates that a design, or one search, does without.
    pub closed: BTreeSet<Site>,
}

/// A hub that is paid for if it has a cable.
#[derive(Clone, Copy)]
pub(crate) struct Candidate {
    pub price: Mills,
    pub needs_trunk: bool,
}

/// What designs are ranked by; less is better. First comes the value left out under a budget. Then comes the cost,
/// with the value left out where there is no budget, and with a revision's charges.
pub(crate) type Score = (Mills, Cost);
