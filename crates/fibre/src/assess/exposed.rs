//! What one dig or the loss of one hub can do to a design, and where.

use serde::Serialize;

use crate::check::{Dig, Hazard, hub_losses, hundredths, losses};
use crate::problem::{Design, Problem, Site};
use crate::streets::{Class, Duct, Graph};

/// How many of a place's towers are named.
pub(crate) const NAMED_TOWERS: usize = 10;

/// Why there is no way round a duct by itself, if there is none.
pub(crate) fn no_way_round(problem: &Problem, graph: &Graph, duct: u32) -> Option<Hazard> {
    let Duct { class, ends, .. } = graph.all[duct as usize];
    graph.unavoidable()[duct as usize].then(|| match class {
        Class::Drop if problem.is_hub(Site(ends[0])) => Hazard::LeadIn,
        Class::Drop => Hazard::Drop,
        _ => Hazard::NoWayRound,
    })
}

/// A place where one dig disconnects towers.
#[derive(Clone, Debug, PartialEq, Serialize)]
#[non_exhaustive]
pub struct ExposedPlace {
    /// How it stands with the outage limit.
    pub kind: Hazard,
    /// How many towers are lost.
    pub towers_cut: usize,
    /// The ids of the first ten.
    pub towers: Vec<String>,
    /// The length of the streets and drops on which a dig loses just these.
    pub metres: f64,
    /// A point in it, as `[longitude, latitude]`.
    pub position: [f64; 2],
    /// For a drop or a lead-in: the id of its site.
    pub site: Option<String>,
}

impl ExposedPlace {
    pub(crate) fn new(problem: &Problem, graph: &Graph, dig: &Dig) -> ExposedPlace {
        ExposedPlace {
            kind: dig.hazard,
            towers_cut: dig.towers.len(),
            towers: dig.towers.iter().take(NAMED_TOWERS).map(|&tower| problem.id(tower)).collect(),
            metres: hundredths(dig.metres),
            position: dig.position,
            site: dig.site(problem, graph).map(|site| problem.id(site)),
        }
    }
}

impl std::fmt::Display for ExposedPlace {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        let ([lon, lat], site) = (self.position, self.site.as_deref());
        write!(f, "at {lon:.6},{lat:.6}, {}", self.kind.reason(site))
    }
}

/// How well a design is protected under the build objective.
#[derive(Clone, Debug, PartialEq, Serialize)]
#[non_exhaustive]
pub struct Protection {
    /// The most towers that any one dig disconnects, beyond help or not.
    pub worst_dig: usize,
    /// The most towers that the loss of one hub disconnects.
    pub worst_hub_loss: usize,
    /// The id of that hub, if it is any.
    pub worst_hub: Option<String>,
    /// The outage limit, if there is one.
    pub max_outage: Option<usize>,
    /// Whether the loss of a hub is under the limit too.
    pub survive_hub_loss: bool,
    /// The metres within which a dig breaks every cable.
    pub separation: f64,
    /// The worst dig among those that the limit applies to.
    pub worst_avoidable_cut: usize,
    /// The most towers that a cut in one street duct disconnects.
    pub worst_cut: usize,
    /// The places over the limit, worst first. A valid design has none.
    pub over_limit: Vec<ExposedPlace>,
    /// The worst places that the limit leaves out: beyond help, accepted, or built.
    pub unavoidable_cuts: Vec<ExposedPlace>,
}

impl Protection {
    /// `places` are the worst first, and have every one that is over the limit.
    pub(super) fn new(problem: &Problem, design: &Design, graph: &Graph, places: &[Dig]) -> Protection {
        let (lost, hubs) = (losses(design, graph.all.len(), |site| problem.is_hub(site)), hub_losses(problem, design));
        let in_streets = lost.iter().zip(&graph.all).filter(|(_, duct)| duct.class != Class::Drop);
        let (avoidable, others): (Vec<&Dig>, _) = places.iter().partition(|dig| dig.hazard == Hazard::Avoidable);
        let (limit, place) = (problem.outage_limit(), |dig: &&Dig| ExposedPlace::new(problem, graph, dig));
        Protection {
            worst_dig: places.first().map_or(0, |dig| dig.towers.len()),
            worst_hub_loss: hubs.first().map_or(0, |(_, towers)| towers.len()),
            worst_hub: hubs.first().map(|&(hub, _)| problem.id(hub)),
            max_outage: limit,
            survive_hub_loss: problem.digs.survive_hub_loss,
            separation: problem.digs.separation,
            worst_avoidable_cut: avoidable.first().map_or(0, |dig| dig.towers.len()),
            worst_cut: in_streets.map(|(&towers, _)| towers).max().unwrap_or(0),
            over_limit: avoidable
                .iter()
                .filter(|dig| limit.is_some_and(|limit| dig.towers.len() > limit))
                .map(place)
                .collect(),
            unavoidable_cuts: others.iter().map(place).collect(),
        }
    }

    /// Whether the digs keep to the limit, and the hubs if they must.
    pub fn holds(&self) -> bool {
        self.over_limit.is_empty()
            && !(self.survive_hub_loss && self.max_outage.is_some_and(|limit| self.worst_hub_loss > limit))
    }
}
