//! Linear programs, to be minimised, that grow and shrink between warm-started solves.

mod ffi;
mod first_order;
mod product;
mod program;
mod simplex;

pub use first_order::FirstOrder;
pub use program::{Line, Lp, UNBOUNDED};
pub use simplex::{Method, Simplex, Status};
