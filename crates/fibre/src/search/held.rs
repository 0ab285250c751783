//! The instance that a search works on.

use std::ops::Deref;
use std::sync::Arc;

use crate::model::Instance;

#[derive(Clone)]
pub(crate) enum Held<'i> {
    Given(&'i Instance),
    /// One that the search made from it.
    Derived(Arc<Instance>),
}

impl Deref for Held<'_> {
    type Target = Instance;

    fn deref(&self) -> &Instance {
        match self {
            Held::Given(instance) => instance,
            Held::Derived(instance) => instance,
        }
    }
}
