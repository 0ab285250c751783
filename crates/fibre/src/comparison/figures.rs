//! The headline figures of a design, which its files carry.

use serde::{Deserialize, Serialize};

use crate::build::RoutedDesign;
use crate::check::{Bill, hundredths, losses};
use crate::model::Routes;
use crate::streets::Class;

/// What a design costs and takes, and what one cut can do to it.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Figures {
    /// The build cost or, under the cable objective, that of the cables as drawn. None if the file does not tell.
    pub cost: Option<f64>,
    /// Under the build objective: the price book's, which may be empty.
    pub currency: Option<String>,
    /// Each duct and drop, once.
    pub trench_metres: f64,
    /// Without slack.
    pub cable_metres: f64,
    /// The most towers that one cut in a street disconnects.
    pub worst_cut: usize,
    /// The same among the streets that have a way round. It is known only under the build objective.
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

    /// Under the build objective it needs no list of cuts, so it is quick enough for every save.
    pub(crate) fn of(build: &RoutedDesign<'_>) -> Figures {
        let RoutedDesign { instance, design, quantities, .. } = build;
        let chains = build.cables().filter(|laid| laid.chain.is_some()).count();
        let counts = Figures {
            towers: instance.towers().count(),
            demand: instance.has_demands().then(|| instance.total_demand()),
            loops: build.cables().count() - chains,
            chains,
            ..Figures::default()
        };
        let Some((prices, graph)) = instance.prices().zip(build.graph.as_ref()) else {
            return Figures {
                cost: Some(quantities.routed_cost),
                trench_metres: quantities.trench_metres,
                cable_metres: quantities.cable_metres,
                worst_cut: quantities.exposure.worst_cut,
                ..counts
            };
        };
        let routes = Routes { graph: graph.clone(), loops: build.loops.clone() };
        let bill = quantities.bill.clone().unwrap_or_else(|| Bill::new(instance, prices, design, &routes));
        let lost = losses(instance, design, &build.loops, graph.all.len());
        let in_streets = || (0..lost.len()).filter(|&duct| graph.all[duct].class != Class::Drop);
        let avoidable = in_streets().filter(|&duct| !graph.unavoidable()[duct]);
        Figures {
            cost: Some(bill.build_cost as f64),
            trench_metres: hundredths(bill.street_metres + bill.drop_metres),
            currency: Some(bill.currency),
            cable_metres: hundredths(build.cables().map(|laid| routes.metres(laid.legs)).sum()),
            worst_cut: in_streets().map(|duct| lost[duct]).max().unwrap_or(0),
            worst_avoidable_cut: Some(avoidable.map(|duct| lost[duct]).max().unwrap_or(0)),
            ..counts
        }
    }
}
