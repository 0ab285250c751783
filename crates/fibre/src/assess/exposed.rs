//! What the outage limit leaves exposed: cuts with no way round, and loops whose two sides run close together.

use indexmap::IndexMap;
use serde::{Serialize, Serializer};

use super::close_sides::{CLOSE, close_sides, neighbours};
use crate::check::{Cut, hundredths, losses, middle};
use crate::gis::on_globe;
use crate::problem::{Design, Problem, Site};
use crate::streets::{Class, Duct, Graph};

/// How many of a place's towers are named, and how many places of each list are serialised.
const NAMED_TOWERS: usize = 10;
const SERIALISED_PLACES: usize = 200;

/// Why a place is exposed.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize)]
#[serde(rename_all = "kebab-case")]
#[non_exhaustive]
pub enum Hazard {
    /// A hub's own drop.
    LeadIn,
    /// A tower's drop.
    Drop,
    /// A street with no way round.
    NoWayRound,
    /// A loop's two sides run within 10 m of each other, in different ducts.
    CloseSides,
}

impl Hazard {
    /// Why there is no way round a duct, if there is none.
    pub(crate) fn of(problem: &Problem, graph: &Graph, duct: u32) -> Option<Hazard> {
        let Duct { class, ends, .. } = graph.all[duct as usize];
        graph.unavoidable()[duct as usize].then(|| match class {
            Class::Drop if problem.is_hub(Site(ends[0])) => Hazard::LeadIn,
            Class::Drop => Hazard::Drop,
            _ => Hazard::NoWayRound,
        })
    }
}

/// A place where one accident disconnects towers, whatever the outage limit.
#[derive(Clone, Debug, PartialEq, Serialize)]
#[non_exhaustive]
pub struct ExposedPlace {
    /// Why.
    pub kind: Hazard,
    /// How many towers are lost.
    pub towers_cut: usize,
    /// The ids of the first ten.
    pub towers: Vec<String>,
    /// The length of the place.
    pub metres: f64,
    /// A point in it, as `[longitude, latitude]`.
    pub position: [f64; 2],
    /// For a drop: the id of its site.
    pub site: Option<String>,
    /// For close sides: the loop's number, from 1.
    #[serde(rename = "loop")]
    pub ring: Option<usize>,
}

impl std::fmt::Display for ExposedPlace {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        let (site, metres, [lon, lat]) = (self.site.as_deref().unwrap_or_default(), self.metres, self.position);
        match self.kind {
            Hazard::LeadIn => write!(f, "the lead-in of hub {site}, {metres:.0} m"),
            Hazard::Drop => write!(f, "the drop of {site}, {metres:.0} m"),
            Hazard::NoWayRound => write!(f, "{metres:.0} m of street with no way round, at {lon:.5}, {lat:.5}"),
            Hazard::CloseSides => write!(
                f,
                "{metres:.0} m with both sides of loop {} within {CLOSE} m, at {lon:.5}, {lat:.5}",
                self.ring.unwrap_or_default()
            ),
        }
    }
}

/// How well a design is protected under the build objective.
#[derive(Clone, Debug, PartialEq, Serialize)]
#[non_exhaustive]
pub struct Protection {
    /// The outage limit, if there is one.
    pub max_outage: Option<usize>,
    /// The most towers that one cut in a street disconnects.
    pub worst_cut: usize,
    /// The same among the streets that have a way round, which the limit applies to.
    pub worst_avoidable_cut: usize,
    /// Drops and streets with no way round, worst first. The first 200 are serialised.
    #[serde(serialize_with = "worst_places")]
    pub unavoidable_cuts: Vec<ExposedPlace>,
    /// Where a loop's sides run close together, likewise.
    #[serde(serialize_with = "worst_places")]
    pub close_sides: Vec<ExposedPlace>,
}

fn worst_places<S: Serializer>(places: &[ExposedPlace], serializer: S) -> Result<S::Ok, S::Error> {
    serializer.collect_seq(places.iter().take(SERIALISED_PLACES))
}

fn place(problem: &Problem, kind: Hazard, towers: &[Site], position: [f64; 2]) -> ExposedPlace {
    let named = towers.iter().take(NAMED_TOWERS).map(|&tower| problem.id(tower)).collect();
    ExposedPlace { kind, towers_cut: towers.len(), towers: named, metres: 0.0, position, site: None, ring: None }
}

fn worst_first(places: impl IntoIterator<Item = ExposedPlace>) -> Vec<ExposedPlace> {
    let mut places: Vec<_> =
        places.into_iter().map(|place| ExposedPlace { metres: hundredths(place.metres), ..place }).collect();
    places.sort_by(|a, b| b.towers_cut.cmp(&a.towers_cut).then(b.metres.total_cmp(&a.metres)));
    places
}

impl Protection {
    pub(super) fn without_places(problem: &Problem, design: &Design, graph: &Graph) -> Protection {
        let lost = losses(design, graph.all.len(), |site| problem.is_hub(site));
        let worst = |counts: &dyn Fn(usize) -> bool| {
            (0..lost.len()).filter(|&duct| counts(duct)).map(|duct| lost[duct]).max().unwrap_or(0)
        };
        Protection {
            max_outage: problem.outage_limit(),
            worst_cut: worst(&|duct| graph.all[duct].class != Class::Drop),
            worst_avoidable_cut: worst(&|duct| !graph.unavoidable()[duct]),
            unavoidable_cuts: Vec::new(),
            close_sides: Vec::new(),
        }
    }

    pub(super) fn list_places(&mut self, problem: &Problem, design: &Design, cuts: &[Cut]) {
        let Some(graph) = &design.graph else { return };
        let ducts = &graph.all;
        // A long stretch is many ducts with the same towers behind them, and counts as one place.
        let mut places = IndexMap::<(Option<Site>, &[Site]), ExposedPlace, rustc_hash::FxBuildHasher>::default();
        for cut in cuts.iter().filter(|cut| !cut.towers.is_empty()) {
            let Some(kind) = Hazard::of(problem, graph, cut.duct) else { continue };
            let duct = &ducts[cut.duct as usize];
            let site = cut.is_drop.then_some(Site(duct.ends[0]));
            let new = || ExposedPlace {
                site: site.map(|site| problem.id(site)),
                ..place(problem, kind, &cut.towers, middle(duct))
            };
            // A site that stands on its street has no drop to cut.
            if !cut.is_drop || hundredths(duct.metres) > 0.0 {
                places.entry((site, &cut.towers)).or_insert_with(new).metres += duct.metres;
            }
        }
        self.unavoidable_cuts = worst_first(places.into_values());
        // A graph is only drawn, so none of its ducts is near another.
        if problem.is_graph() {
            return;
        }
        let (mut close, neighbours) = (Vec::new(), neighbours(ducts, cuts.iter()));
        for (index, ring) in design.loops.iter().enumerate() {
            for ((first, last), (metres, point)) in close_sides(ducts, &neighbours, &ring.legs) {
                let mut towers = ring.towers[first..last].to_vec();
                if !towers.iter().any(|&site| problem.is_hub(site)) {
                    let chains = ring.chains.iter().filter(|chain| ring.towers[first..last].contains(&chain.anchor));
                    towers.extend(chains.flat_map(|chain| &chain.towers));
                    let place = place(problem, Hazard::CloseSides, &towers, on_globe(point));
                    close.push(ExposedPlace { metres, ring: Some(index + 1), ..place });
                }
            }
        }
        self.close_sides = worst_first(close);
    }
}
