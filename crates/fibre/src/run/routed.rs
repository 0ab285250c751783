//! The best design as it is shown: on a map, with routes under either objective.

use super::content::Content;
use super::judged::Judged;
use crate::anytime::{Interrupted, Provenance};
use crate::assess::AssessedDesign;
use crate::instance::Instance;
use crate::problem::{Cost, Design};
use crate::solve::{cheapest_routes, route_apart};

/// How to route the two sides of each loop apart, if the scenario asks for that.
#[derive(Clone, Copy)]
pub(super) enum Apart<'a> {
    Until(Interrupted<'a>),
    /// As in a run that has ended. Its clock may have cut the routing short, so that is not done again.
    AsIn(&'a Design),
}

pub(super) struct Routed {
    pub design: Design,
    pub cost: Cost,
    /// The same on the cheapest routes, if it is routed apart.
    cheapest: Option<Design>,
}

impl Routed {
    pub fn new(instance: &Instance, best: &Judged, apart: Apart<'_>) -> Routed {
        let cost = best.cost;
        if instance.is_build_cost() {
            return Routed { design: best.design.clone(), cost, cheapest: None };
        }
        let cheapest = cheapest_routes(instance, &best.design);
        if !instance.scenario().diverse {
            return Routed { design: cheapest, cost, cheapest: None };
        }
        let design = match apart {
            Apart::AsIn(ended) if ended.without_routes() == best.design => ended.clone(),
            Apart::AsIn(_) => route_apart(instance, &cheapest, &|| false),
            Apart::Until(interrupted) => route_apart(instance, &cheapest, interrupted),
        };
        Routed { design, cost, cheapest: Some(cheapest) }
    }

    pub fn content<'a>(&'a self, instance: &'a Instance, made_with: &'a Provenance) -> Content<'a> {
        let assessed = AssessedDesign::new(instance, &self.design)
            .map(|assessed| assessed.with_extra_cost(self.cheapest.as_ref()));
        Content::new(instance, &self.design, self.cost, assessed, made_with)
    }
}
