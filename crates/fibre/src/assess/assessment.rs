//! The figures of a design, as every front end gives them.

use serde::Serialize;

use super::quantities::Quantities;
use super::revised::Revised;
use super::rollout::Phase;
use crate::certificate::{bound_covers, value_budget};
use crate::problem::{Cost, Design, MILLS, Mills, Problem, Site, gap};

/// What a design costs and takes, and how far that can be from the least. It serialises as the command's JSON.
#[derive(Clone, Debug, PartialEq, Serialize)]
#[non_exhaustive]
pub struct Assessment {
    /// Cable, or money under the build objective. Only an invalid design may have none.
    pub cost: Option<Cost>,
    /// The factor by which the input's distances were multiplied before rounding.
    pub scale: f64,
    /// The cost in the unit of the input's distances, if those were scaled.
    pub unscaled_cost: Option<f64>,
    /// What a certificate proves that no design can beat.
    pub lower_bound: Option<Cost>,
    /// Under a budget, in its place: the most value that any design within the budget serves.
    pub value_bound: Option<f64>,
    /// A proven bound that says nothing about this design, which has a loop through two hubs or a drawn drop.
    #[serde(skip)]
    pub bound_for_other_designs: Option<Cost>,
    /// The share of a valid design's cost that a better one could save at most. Under a budget, the share of the
    /// `value_bound` that the design does not serve.
    pub gap: Option<f64>,
    /// Whether the bound meets a valid design's cost. Under a budget it never does, since the same value may be had for less.
    pub optimal: bool,
    /// Whether the rules also allow loops through several hubs, which no bound covers.
    pub one_hub_loops_only: bool,
    /// How many loops there are.
    pub loops: usize,
    /// How many chains there are.
    pub chains: usize,
    /// That of all towers, unless each has 1.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub demand: Option<usize>,
    /// The ids of the towers that are left out.
    pub unserved: Vec<String>,
    /// Where towers have values: the sum over those that are served, and over those that are left out.
    pub value_served: Option<f64>,
    /// Like the cost, both include the scale.
    pub value_lost: Option<f64>,
    /// Where towers have values and there is no budget: what is made least, and what the bound and the gap are for.
    pub cost_with_value_lost: Option<Cost>,
    /// The same in the unit of the input's distances, if those were scaled.
    pub unscaled_cost_with_value_lost: Option<f64>,
    /// The ids of the candidate hubs that are opened.
    pub hubs_opened: Vec<String>,
    /// What a revision has changed.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub revision: Option<Revised>,
    /// The phases of a rollout, if one was asked for.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub rollout: Option<Vec<Phase>>,
    /// For a design with routes.
    pub quantities: Option<Quantities>,
}

fn total_value(problem: &Problem) -> Mills {
    problem.choices.values.iter().flatten().sum()
}

impl Assessment {
    /// Without a bound.
    pub(crate) fn new(
        problem: &Problem,
        design: Option<&Design>,
        cost: Option<Cost>,
        quantities: Option<Quantities>,
    ) -> Assessment {
        let loops = design.map_or(&[][..], |design| &design.loops);
        let ids = |sites: Vec<Site>| sites.into_iter().map(|site| problem.id(site)).collect();
        let choosing = design.filter(|_| problem.has_optional_sites());
        let (all, lost) = (total_value(problem), choosing.map(|design| design.value_lost(problem)));
        let total = choosing.zip(cost).filter(|_| problem.budget().is_none());
        let total = total.map(|(design, cost)| design.total(problem, cost));
        Assessment {
            cost_with_value_lost: total,
            unscaled_cost_with_value_lost: total.and_then(|total| problem.unscaled(total)),
            unserved: ids(choosing.map(|design| design.unserved(problem)).unwrap_or_default()),
            value_served: lost.map(|lost| (all - lost) as f64 / MILLS),
            value_lost: lost.map(|lost| lost as f64 / MILLS),
            hubs_opened: ids(design.into_iter().flat_map(|design| design.hubs_opened(problem)).collect()),
            revision: design.and_then(|design| Revised::new(problem, design)),
            rollout: None,
            cost,
            scale: problem.scale(),
            unscaled_cost: cost.and_then(|cost| problem.unscaled(cost)),
            lower_bound: None,
            value_bound: None,
            bound_for_other_designs: None,
            gap: None,
            optimal: false,
            one_hub_loops_only: problem.rules.hubs_anchor(),
            loops: loops.iter().filter(|ring| !ring.is_trunk(problem)).count(),
            chains: loops.iter().map(|ring| ring.chains.len()).sum(),
            demand: problem.has_demands().then(|| problem.total_demand()),
            quantities,
        }
    }

    /// Adds a checked bound. It gives a gap only if there is a `valid` design, and it covers that.
    pub(crate) fn with_bound(mut self, problem: &Problem, valid: Option<&Design>, bound: Option<Cost>) -> Assessment {
        if valid.is_some_and(|design| !bound_covers(problem, design)) {
            self.bound_for_other_designs = bound;
            return self;
        }
        if value_budget(problem).is_some() {
            // That none is left out needs no certificate.
            let most = total_value(problem) - bound.unwrap_or(0);
            self.value_bound = Some(most as f64 / MILLS);
            self.gap = valid.map(|design| gap(most, total_value(problem) - design.value_lost(problem)));
            return self;
        }
        self.lower_bound = bound;
        if let (Some(design), Some(cost), Some(bound)) = (valid, self.cost, bound) {
            let cost = design.total(problem, cost);
            (self.gap, self.optimal) = (Some(gap(cost, bound)), bound >= cost);
        }
        self
    }
}
