//! The order in which to build a design, and its phases.
//!
//! A valid design stays valid without some of its towers and the spurs that only they need. So every beginning of an
//! order is a design, and the last is the whole one: phasing adds no trench.

mod needs;
mod order;
mod phases;
mod sharing;
mod spending;

pub use phases::Phase;
pub(crate) use phases::Rollout;
