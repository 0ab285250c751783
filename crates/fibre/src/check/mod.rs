//! The judge of designs. It works on the text of a design, and shares nothing with the search but the model.

mod bill;
mod built;
mod constraints;
mod demands;
mod drawn;
mod feasibility;
mod judge;
mod layer;
mod lines;
mod locks;
mod outages;
mod reach;
mod refine;
mod routes;
mod rules;
mod trace;
mod verdict;
mod violation;

pub use bill::{Bill, BillItem};
pub(crate) use bill::{CableCost, class_name, hundredths};
pub(crate) use built::built_part;
pub(crate) use drawn::{between, cut_at_stops, nearest_on};
pub(crate) use layer::check_drawn;
pub(crate) use lines::{Cable, Line, Numbering, cables_of_text};
pub(crate) use locks::lock_lines;
pub(crate) use outages::{Cut, cuts_where, losses, same_drops, uses};
pub use reach::Optical;
pub(crate) use reach::{loop_reaches, reaches};
pub(crate) use routes::middle;
pub use verdict::Verdict;
pub(crate) use verdict::{check, check_listing};
pub use violation::{Violation, ViolationKind};
