//! The judge of designs. It works on a listing of their cables, changes nothing, and shares only the problem with the
//! searches.

mod bill;
mod breaks;
mod built;
mod cables;
mod choices;
mod constraints;
mod demands;
mod digs;
mod drawn;
mod entries;
mod feasibility;
mod ground;
mod judge;
mod layer;
mod outages;
mod reach;
mod refine;
mod review;
mod routes;
mod rules;
mod spans;
#[cfg(test)]
mod tests;
mod trace;
mod violation;

pub use bill::{Bill, BillItem};
pub(crate) use bill::{CableCost, class_name, hundredths};
pub(crate) use breaks::hub_losses;
pub(crate) use built::{built_part, part_with, take_out_stop};
pub use digs::Hazard;
pub(crate) use digs::{Dig, Digs};
pub(crate) use drawn::{TOLERANCE, between, cut_at_stops, nearest_on};
pub(crate) use entries::with_entries;
pub(crate) use ground::{Breakable, limited_ducts};
pub(crate) use judge::{Judgement, judge};
pub(crate) use outages::{Cut, cuts_where, losses, same_drops};
pub use reach::Optical;
pub(crate) use reach::reaches;
pub(crate) use refine::refine;
pub(crate) use routes::{first_stray, middle};
pub(crate) use spans::{Chord, chords, sweep};
pub(crate) use trace::{Tracer, parts};
pub use violation::{Violation, ViolationKind};
