//! Evidence for a lower bound on build cost.

mod evidence;
mod network;
mod subject;
mod verify;

pub(crate) use evidence::{Cut, Evidence, Ladder, PARTS};
pub(crate) use network::Network;
pub(crate) use subject::bound_covers;
pub(crate) use subject::{fingerprint, first_network_of, network_of};
pub(crate) use verify::proven_mills;
