//! What a run reports on the way.

use crate::anytime::MovedAside;
use crate::problem::Cost;

/// News from a run.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub enum Event {
    /// A file was in the way of a result.
    MovedAside(MovedAside),
    /// A design to start from had to be mended.
    Warning(String),
    /// Sent about twenty times a second.
    Progress(Progress),
}

/// Where a run stands.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Progress {
    /// The total cost of the best designs.
    pub cost: Cost,
    /// The total of the checked lower bounds, once every instance has one.
    pub lower_bound: Option<Cost>,
    /// The share of the budget that is spent, from 0 to 1.
    pub done: f64,
}
