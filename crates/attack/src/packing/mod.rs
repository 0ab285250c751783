//! Bin packing in one or more dimensions: first fit decreasing, or a program, against the optimum.
//!
//! An input holds its own optimal packing: each ball has its sizes, in whole steps, and then its bin. So the search
//! never has to find an optimum.

mod judge;
mod moves;
mod search;
mod setup;

pub use search::PackingProblem;
pub use setup::{Order, Packing};
