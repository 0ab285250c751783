//! What one round of work on a case leaves, whichever method did it.

use std::sync::Arc;

use super::branching::Pseudocosts;
use super::pricing::Proof;
use super::relaxation::Snapshot;
use crate::certificate::Count;
use crate::lp::{FirstOrder, Simplex};
use crate::problem::{Cost, Design};

#[derive(Clone)]
pub(crate) enum Parent {
    FirstOrder(Arc<(Snapshot<FirstOrder>, Pseudocosts)>),
    Simplex(Arc<Snapshot<Simplex>>),
}

/// A case is closed once its bound reaches `ceiling`, and is not the weakest once it passes `rival`.
#[derive(Clone, Copy)]
pub(crate) struct Goal {
    pub ceiling: Cost,
    pub rival: Cost,
}

/// What a round leaves of a case.
pub(crate) enum Next<N> {
    /// More work, from this state.
    Resume(N),
    Split(Count, u16, Parent),
    /// Other cases are weaker, so it waits in this compact form, with the LP's value after each round so far.
    Pause(Parent, Vec<f64>),
    /// It is bounded well enough, or is solved, or the LP failed on it.
    Leaf,
}

pub(crate) struct Round<N> {
    pub proof: Option<Proof>,
    pub design: Option<Design>,
    pub next: Next<N>,
    /// In moves of the local search.
    pub work: u64,
}

impl Parent {
    pub fn size(&self) -> usize {
        match self {
            Parent::FirstOrder(parent) => parent.0.size(),
            Parent::Simplex(snapshot) => snapshot.size(),
        }
    }
}

impl<N> Round<N> {
    pub fn map<M>(self, wrap: impl FnOnce(N) -> M) -> Round<M> {
        let next = match self.next {
            Next::Resume(state) => Next::Resume(wrap(state)),
            Next::Split(count, at, parent) => Next::Split(count, at, parent),
            Next::Pause(state, values) => Next::Pause(state, values),
            Next::Leaf => Next::Leaf,
        };
        Round { proof: self.proof, design: self.design, next, work: self.work }
    }
}
