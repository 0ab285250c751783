//! The cables of a design, with their routes, on its true cost and under all its limits.
//!
//! A `layout` holds circuits, and a `ledger` what they cost. `lay` makes one in a given trench, and `given` from a design.
//! `district` hands out parts of one, as a `draft` that `anneal` improves by `insert` and `reroute`.

mod anneal;
mod circuit;
mod district;
mod draft;
mod given;
mod import;
mod insert;
mod lay;
mod layout;
mod ledger;
mod negotiate;
mod reroute;

pub(crate) use circuit::Circuit;
pub(crate) use district::{Districts, Done, Job};
pub(crate) use given::{lay_in_trench, layout_of, locked_layout, routes_for};
pub(crate) use lay::lay;
pub(crate) use layout::Layout;
