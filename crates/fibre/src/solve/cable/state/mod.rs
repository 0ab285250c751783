//! What the search works on: a subproblem laid out for speed, and a design that can be changed and rolled back.

mod district;
mod fixed;
mod lengths;
mod linked_design;
mod penalty;
mod subproblem;

pub(crate) use district::{District, neighbouring_loops};
pub(crate) use fixed::{Fixed, has_chain_on_a_port};
pub(crate) use linked_design::{LinkedDesign, Links, NONE, Piece, Place, Role, loops_of};
pub(crate) use penalty::Penalty;
pub(crate) use subproblem::{Load, Node, Solution, Subproblem, Terms};
