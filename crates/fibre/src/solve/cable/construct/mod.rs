//! First designs.

mod cells;
mod cluster_first;
mod greedy;
mod route_first;
mod squeeze;
mod tour;

pub(crate) use cluster_first::{extend, fill};
pub(crate) use greedy::{complete, unplaced};
pub(crate) use route_first::has_wide_loops;
pub(crate) use squeeze::{first_solution, squeeze};
