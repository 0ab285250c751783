//! What some cables come to, and which of two such sums is better.

use crate::problem::Mills;
use crate::solve::build::model::BuildModel;

/// A tower that must be served and has no cable is so many units of excess.
pub(super) const MISSING: i64 = 10_000;

#[derive(Clone, Copy, Default, PartialEq, Debug)]
pub(crate) struct Totals {
    pub trench: Mills,
    /// With ports.
    pub cable: Mills,
    /// Where towers may be left out: the drops and equipment of those that are served, and the value of the others.
    pub sites: Mills,
    pub lost: Mills,
    /// What a revision charges.
    pub charges: Mills,
    pub decimetres: i64,
    /// How many towers are spliced into built loops.
    pub cut_ins: i64,
    /// How far limits are broken. A design is valid if this is 0.
    pub excess: i64,
    /// The part of that which is towers over the outage limit.
    pub outages: i64,
}

impl Totals {
    /// All that the search can change.
    pub fn cost(&self) -> Mills {
        self.trench + self.cable + self.sites
    }

    /// The excess of all limits but that on outages.
    pub fn other_excess(&self) -> i64 {
        self.excess - self.outages
    }

    pub fn cable_share(&self) -> f64 {
        self.cable as f64 / (self.trench + self.cable).max(1) as f64
    }

    /// As if so many more of the towers that must be served were placed at no cost.
    pub fn with_placed(&self, towers: usize) -> Totals {
        Totals { excess: self.excess - MISSING * towers as i64, ..*self }
    }

    /// How much worse its cables are than those of `other`, whomever they serve.
    pub fn above(&self, other: &Totals, model: &BuildModel) -> f64 {
        (self.trench + self.cable + self.charges - other.trench - other.cable - other.charges) as f64
            + model.tie * (self.decimetres - other.decimetres) as f64 / 10.0
            + model.cut_in * (self.cut_ins - other.cut_ins) as f64
            + model.penalty * (self.excess - other.excess) as f64
    }

    /// The same with whom they serve, where a mill of value is worth `rate` mills of cost.
    pub fn net_above(&self, other: &Totals, model: &BuildModel, rate: f64) -> f64 {
        self.above(other, model) + (self.sites - other.sites) as f64 + rate * (self.lost - other.lost) as f64
    }

    /// By how much it passes what a budget allows.
    pub fn over(&self, allowance: Option<Mills>) -> Mills {
        allowance.map_or(0, |allowance| (self.cost() - allowance).max(0))
    }

    /// Under a budget, value counts before cost.
    pub fn beats(&self, other: &Totals, model: &BuildModel, allowance: Option<Mills>) -> bool {
        let [own, theirs] = [self, other].map(|totals| (totals.excess, totals.over(allowance), totals.lost));
        if own != theirs && (allowance.is_some() || (model.has_optional && own.0 != theirs.0)) {
            return own < theirs;
        }
        self.net_above(other, model, 1.0) < 0.0
    }
}
