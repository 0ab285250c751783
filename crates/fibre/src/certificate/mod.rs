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
pub(crate) use trench::bound_covers;
pub(crate) use trench::{Cut, Evidence, Ladder, Network, PARTS, network_of};
pub use verify::check_certificate;
pub(crate) use verify::check_subject;
