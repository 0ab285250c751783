//! Evidence for a lower bound on build cost.

mod cable;
mod evidence;
mod network;
mod reduction;
mod subject;
mod value;
mod verify;

pub(crate) use cable::{FIBRE_PARTS, cable_sizes, sheath_price};
pub(crate) use evidence::{Cut, Evidence, Ladder, PARTS, Rates};
pub(crate) use network::Network;
pub(crate) use reduction::Reduction;
pub(crate) use subject::{bound_covers, fingerprint};
pub(crate) use value::{VALUE_PARTS, bound_from, value_budget};
pub(crate) use verify::proven_bound;
