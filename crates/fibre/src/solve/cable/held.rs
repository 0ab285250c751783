//! The problem that a search works on.

use std::ops::Deref;
use std::sync::Arc;

use crate::problem::Problem;

#[derive(Clone)]
pub(crate) enum Held<'i> {
    Given(&'i Problem),
    /// One that the search made from it.
    Derived(Arc<Problem>),
}

impl Deref for Held<'_> {
    type Target = Problem;

    fn deref(&self) -> &Problem {
        match self {
            Held::Given(problem) => problem,
            Held::Derived(problem) => problem,
        }
    }
}
