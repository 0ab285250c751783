//! Evidence for a lower bound, which anyone can check.

mod certifier;
mod chains;
mod dual_bound;
mod format;
mod room;
mod subject;
mod trench;
mod verify;

pub(crate) use certifier::Certifier;
pub(crate) use format::{Case, Count, HalfSum, MAX_TREE_SITES, Row, SCALE};
pub use format::{Certificate, Refusal};
pub(crate) use room::ChainRoom;
pub(crate) use trench::{Cut, Evidence, FIBRE_PARTS, Ladder, Network, PARTS, Rates, Reduction, VALUE_PARTS};
pub(crate) use trench::{bound_covers, bound_from, cable_sizes, sheath_price, value_budget};
pub use verify::check_certificate;
pub(crate) use verify::check_subject;
