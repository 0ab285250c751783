//! The headline figures of a design, which its files carry.

use serde::{Deserialize, Serialize};

use crate::assess::AssessedDesign;

/// What a design costs and takes, and what one cut can do to it.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Figures {
    /// The build cost or, under the cable objective, that of the cables as drawn. None if the file does not tell.
    pub cost: Option<f64>,
    /// Under the build objective: the price book's, which may be empty.
    pub currency: Option<String>,
    /// Under the build objective: the part of the cost that is trench.
    #[serde(default)]
    pub trench_cost: Option<f64>,
    /// The part that is cable.
    #[serde(default)]
    pub cable_cost: Option<f64>,
    /// The part that is equipment.
    #[serde(default)]
    pub equipment_cost: Option<f64>,
    /// The cost with the joints and the planner's own lines of the bill, if there are any.
    #[serde(default)]
    pub grand_total: Option<f64>,
    /// Whether the prices are the built-in ones, which are only examples.
    #[serde(default)]
    pub example_prices: bool,
    /// Each duct and drop, once.
    pub trench_metres: f64,
    /// Without slack.
    pub cable_metres: f64,
    /// The most towers that one dig disconnects, and the loss of one hub. Both are known only under the build objective.
    #[serde(default)]
    pub worst_dig: Option<usize>,
    /// See `worst_dig`.
    #[serde(default)]
    pub worst_hub_loss: Option<usize>,
    /// The most towers that one cut in a street disconnects.
    pub worst_cut: usize,
    /// The worst among the places that the outage limit applies to. It is known only under the build objective.
    pub worst_avoidable_cut: Option<usize>,
    /// How many towers are served.
    pub towers: usize,
    /// Their demand, unless each has 1.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub demand: Option<usize>,
    /// How many loops have towers.
    pub loops: usize,
    /// How many chains there are.
    pub chains: usize,
}

impl Figures {
    /// What `cost` counts.
    pub fn unit(&self) -> &str {
        match self.currency.as_deref() {
            None => "metres of cable",
            Some("") => "money",
            Some(currency) => currency,
        }
    }

    pub(crate) fn of(assessed: &AssessedDesign<'_>) -> Figures {
        let AssessedDesign { problem, quantities, .. } = assessed;
        let chains = assessed.cables().filter(|cable| cable.chain.is_some()).count();
        let (bill, unserved) = (quantities.bill.as_ref(), assessed.design.unserved(problem));
        let trunks = assessed.design.loops.iter().filter(|ring| ring.is_trunk(problem)).count();
        Figures {
            cost: bill.map(|bill| bill.build_cost as f64).or(quantities.routed_cost),
            currency: bill.map(|bill| bill.currency.clone()),
            trench_cost: bill.map(|bill| bill.trench_cost as f64),
            cable_cost: bill.map(|bill| bill.cable_cost as f64),
            equipment_cost: bill.map(|bill| bill.equipment_cost as f64),
            grand_total: bill.filter(|bill| !bill.extra_items.is_empty()).map(|bill| bill.grand_total),
            example_prices: bill.is_some_and(|bill| bill.example_prices),
            trench_metres: quantities.trench_metres,
            cable_metres: quantities.cable_metres,
            worst_dig: quantities.protection.as_ref().map(|protection| protection.worst_dig),
            worst_hub_loss: quantities.protection.as_ref().map(|protection| protection.worst_hub_loss),
            worst_cut: quantities.worst_cut(),
            worst_avoidable_cut: quantities.protection.as_ref().map(|protection| protection.worst_avoidable_cut),
            towers: problem.towers().count() - unserved.len(),
            demand: problem.has_demands().then(|| problem.total_demand() - problem.load(&unserved)),
            loops: assessed.cables().count() - chains - trunks,
            chains,
        }
    }
}
