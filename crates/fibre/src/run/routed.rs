//! The best design as it is shown: on a map, with routes under either objective.

use std::sync::Arc;

use super::content::Content;
use super::judged::Judged;
use crate::anytime::Provenance;
use crate::assess::{AssessedDesign, Rollout};
use crate::check::Digs;
use crate::instance::Instance;
use crate::problem::{Cost, Design};
use crate::solve::cheapest_routes;

pub(super) struct Routed {
    pub design: Design,
    pub cost: Cost,
    pub digs: Option<Arc<Digs>>,
}

impl Routed {
    pub fn new(instance: &Instance, best: &Judged) -> Routed {
        let design =
            if instance.is_build_cost() { best.design.clone() } else { cheapest_routes(instance, &best.design) };
        Routed { design, cost: best.cost, digs: best.digs.clone() }
    }

    pub fn content<'a>(&'a self, instance: &'a Instance, made_with: &'a Provenance) -> Content<'a> {
        let mut assessed =
            AssessedDesign::new(instance, &self.design, self.digs.as_deref()).map(AssessedDesign::with_extra_cost);
        if let (Some(assessed), Some(prices), Some(phases)) =
            (&mut assessed, instance.prices(), instance.scenario().rollout)
        {
            assessed.rollout = Some(Rollout::new(instance, prices, &self.design, phases));
        }
        Content::new(instance, &self.design, self.cost, assessed, made_with)
    }
}
