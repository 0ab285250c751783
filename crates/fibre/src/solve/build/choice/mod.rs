//! The search where a design chooses its towers or its hubs.
//!
//! Moves on cables change whom a design serves only at its edges, and never its hubs. So many searches `race`, each
//! with its own `hubs` and its own first `towers`, which are chosen on a `tree`.

mod hubs;
mod race;
mod towers;
mod tree;

pub(crate) use race::Race;
