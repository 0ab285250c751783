//! What a design on a map takes to build, and what one cut can do to it.

use rustc_hash::FxHashSet;
use serde::Serialize;

use super::downtime::Downtime;
use super::exposed::Protection;
use crate::check::{Bill, Cut, Optical};
use crate::problem::{Site, measure};
use crate::streets::Duct;

/// What single cuts can do to a design. Sites' own drops are left out, since no routing avoids them.
#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize)]
#[non_exhaustive]
pub struct Exposure {
    /// The most towers that one cut disconnects.
    pub worst_cut: usize,
    /// The metres of duct in which a cut disconnects a tower that is on a loop.
    pub unprotected_metres: f64,
    /// The towers on loops that some cut disconnects.
    pub exposed_loop_towers: usize,
}

impl Exposure {
    pub(super) fn of(ducts: &[Duct], cuts: &[Cut]) -> Exposure {
        let in_streets = || cuts.iter().filter(|cut| !cut.is_drop);
        let exposed: FxHashSet<&Site> = in_streets().flat_map(|cut| &cut.towers[..cut.loop_towers]).collect();
        Exposure {
            worst_cut: in_streets().map(|cut| cut.towers.len()).max().unwrap_or(0),
            unprotected_metres: measure(ducts, in_streets().filter(|cut| cut.loop_towers > 0).map(|cut| cut.duct))[1],
            exposed_loop_towers: exposed.len(),
        }
    }
}

/// What a design on a map takes to build.
#[derive(Clone, Debug, Default, PartialEq, Serialize)]
#[non_exhaustive]
pub struct Quantities {
    /// The metres of cable.
    pub cable_metres: f64,
    /// The metres of duct, each counted once however many cables it holds.
    pub trench_metres: f64,
    /// Under the cable objective: the cost of the cables as they are drawn. The design's cost rounds each arc, and takes
    /// the cheapest routes.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub routed_cost: Option<f64>,
    /// Under the cable objective: what single cuts can do.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub exposure: Option<Exposure>,
    /// If locked lines leave the cheapest routes: what that adds to the cost.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub locked_extra_cost: Option<f64>,
    /// Under the build objective: what it costs.
    #[serde(flatten)]
    pub bill: Option<Bill>,
    /// Under the build objective: how well it is protected, and where it is not.
    #[serde(flatten)]
    pub protection: Option<Protection>,
    /// Under the build objective on a map: the minutes a year that digs take from the towers.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub downtime: Option<Downtime>,
    /// Under the build objective or a limit on reach: the longest fibre and its loss.
    #[serde(flatten)]
    pub optical: Option<Optical>,
}

impl Quantities {
    /// The most towers that one cut in a street disconnects, under either objective.
    pub fn worst_cut(&self) -> usize {
        let under_build_cost = self.protection.as_ref().map(|protection| protection.worst_cut);
        under_build_cost.or(self.exposure.map(|exposure| exposure.worst_cut)).unwrap_or(0)
    }
}
