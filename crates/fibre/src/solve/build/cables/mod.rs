//! The cables of a design, with their routes, on its true cost and under all its limits.
//!
//! A `layout` holds loops, an `occupancy` what they cost, and `losses` what each dig does to them.
//! `lay` makes one in a given trench with its `short_cuts`, `laying` one loop at a time; and `given` from a design.
//! `district` hands out parts of one. A `job` takes each into an `editor`, which `anneal` improves by `insert` and `reroute`.
//! Where towers may be left out, `choose` and `shed` decide which.

mod anneal;
mod choose;
mod district;
mod editor;
mod given;
mod import;
mod insert;
mod job;
mod laid_loop;
mod lay;
mod laying;
mod layout;
mod losses;
mod negotiate;
mod occupancy;
mod plan;
mod reroute;
mod review;
mod shed;
mod short_cuts;
mod totals;
mod trunks;

pub(crate) use district::{Districts, Scope};
pub(crate) use given::{lay_in_trench, layout_of, locked_layout, refit, routes_for};
pub(crate) use job::{Done, Job};
pub(crate) use laid_loop::LaidLoop;
pub(crate) use lay::{Purpose, lay};
pub(crate) use layout::Layout;
pub(crate) use plan::Plan;
pub(crate) use totals::Totals;
