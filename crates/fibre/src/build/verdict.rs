//! The whole verdict on a design. Cables that have no line are given routes here, and then judged like any others.

use super::routed::{Quantities, RoutedDesign, give_routes};
use crate::check::{Cable, Verdict, check as check_sites, check_drawn};
use crate::model::{Design, Instance, Laid, Routes};

/// Judges and scores a design in the contest's format under the instance's rules and constraints. Under the build
/// objective it is given routes, since that format has none.
pub fn check(instance: &Instance, text: &str) -> Verdict {
    with_given_routes(instance, check_sites(instance, text))
}

/// [`check`] on a design in memory.
pub fn check_design(instance: &Instance, design: &Design) -> Verdict {
    check(instance, &design.to_string())
}

/// [`check`] on a design with the routes that an [`Outcome`](crate::Outcome) or a [`Verdict`] has for it.
pub fn check_routes(instance: &Instance, design: &Design, routes: &Routes) -> Verdict {
    check_sites(instance, &design.to_string()).along(instance, routes.clone(), 0)
}

/// [`check`] on the cables of a map layer.
pub(crate) fn check_layer(instance: &Instance, cables: &[Cable]) -> Verdict {
    check_drawn(instance, cables, |design| give_routes(instance, design))
}

fn with_given_routes(instance: &Instance, verdict: Verdict) -> Verdict {
    let Some(design) = verdict.cables().filter(|_| instance.prices().and(instance.graph()).is_some()) else {
        return verdict;
    };
    let given = Laid::all(design, &[]).filter(|laid| instance.constraints.drawn_lock(laid).is_none()).count();
    let routes = give_routes(instance, design);
    verdict.along(instance, routes, given)
}

impl Verdict {
    /// What the cables take along their [`routes`](Verdict::routes), and what single cuts do to them.
    pub fn quantities(&self, instance: &Instance) -> Option<Quantities> {
        Some(RoutedDesign::along(instance, instance.map.as_ref()?, self.cables()?, self.routes.as_ref()?).quantities)
    }
}
