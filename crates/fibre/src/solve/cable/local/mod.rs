//! Local search: the moves, and the annealing that accepts them.

mod anneal;
mod detour;
mod reanchor;
mod recreate;
mod rehang;
mod ruin;

pub(crate) use anneal::{Cooling, anneal, anneal_all};
#[cfg(test)]
pub(crate) use detour::detour;
pub(crate) use reanchor::Skeleton;
pub(crate) use recreate::{every_place, likely_place, recreate};
#[cfg(test)]
pub(crate) use rehang::rehang;
pub(crate) use ruin::{Removed, ruin, shatter};
