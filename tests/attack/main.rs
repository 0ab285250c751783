//! Attacks on any heuristic, through the library and the command.

mod packing;
mod scheduling;
mod spaces;
#[path = "../support/mod.rs"]
mod support;
