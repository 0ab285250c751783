//! The places where one accident disconnects the most towers.

use indexmap::IndexMap;
use rustc_hash::FxBuildHasher;

use super::words::{length_unit, site_label, with_unit};
use crate::assess::AssessedDesign;
use crate::check::{Dig, Hazard, middle};
use crate::gis::{Position, in_space, metres};
use crate::page::{Row, Sheet, grouped, measured};
use crate::problem::{Problem, Site};

/// How many places the list shows.
const LISTED_PLACES: usize = 10;

pub(super) struct Place {
    pub what: String,
    pub metres: f64,
    pub position: Position,
    pub towers: Vec<Site>,
    /// Its ducts, by their index among the design's cuts. A dig has none.
    pub cuts: Vec<usize>,
}

/// The worst first: digs under the build objective, and otherwise cuts in single street ducts.
pub(super) fn worst_places(assessed: &AssessedDesign<'_>, names: &[String]) -> Vec<Place> {
    let problem = assessed.problem;
    let label = |site: Site| site_label(problem, names, site);
    let near = |position: Position| nearest_site(assessed, position).map(label).unwrap_or_default();
    if let Some(graph) = assessed.priced_graph() {
        let place = |dig: &Dig| {
            let is_over = problem.outage_limit().is_some_and(|limit| dig.towers.len() > limit);
            let why = match dig.hazard {
                Hazard::Avoidable => {
                    if is_over {
                        ", over the limit".into()
                    } else {
                        String::new()
                    }
                }
                hazard => format!(", {}", hazard.reason(dig.site(problem, graph).map(label).as_deref())),
            };
            let what = format!("Near {}{why}", near(dig.position));
            Place { what, metres: dig.metres, position: dig.position, towers: dig.towers.clone(), cuts: Vec::new() }
        };
        return assessed.places.iter().take(LISTED_PLACES).map(place).collect();
    }
    // A long stretch is many ducts with the same towers behind them, and counts as one place.
    let mut stretches = IndexMap::<&[Site], Vec<usize>, FxBuildHasher>::default();
    for (index, cut) in assessed.cuts.iter().enumerate().filter(|(_, cut)| !cut.towers.is_empty() && !cut.is_drop) {
        stretches.entry(&cut.towers).or_default().push(index);
    }
    let duct = |cut: usize| &assessed.ducts()[assessed.cuts[cut].duct as usize];
    let metres = |cuts: &[usize]| cuts.iter().map(|&cut| duct(cut).metres).sum::<f64>();
    let mut ranked: Vec<_> = stretches.into_iter().map(|(towers, cuts)| (towers, metres(&cuts), cuts)).collect();
    ranked.sort_by(|a, b| b.0.len().cmp(&a.0.len()).then(b.1.total_cmp(&a.1)));
    let places = ranked.into_iter().take(LISTED_PLACES).map(|(towers, metres, cuts)| {
        let longest = cuts.iter().map(|&cut| duct(cut)).max_by(|a, b| a.metres.total_cmp(&b.metres));
        let position = longest.map(middle).unwrap_or_default();
        Place { what: format!("Duct near {}", near(position)), metres, position, towers: towers.into(), cuts }
    });
    places.collect()
}

fn nearest_site(assessed: &AssessedDesign<'_>, position: Position) -> Option<Site> {
    let point = in_space(position);
    assessed.problem.sites().min_by_key(|&site| metres(assessed.map.in_space(site), point) as u64)
}

/// The rows are numbered, as are their pins on the map.
pub(super) fn sheet(problem: &Problem, places: &[Place]) -> Sheet {
    let row = |(number, place): (usize, &Place)| {
        let cells =
            [format!("{number}. {}", place.what), measured(place.metres, ""), grouped(place.towers.len() as i64)];
        Row::new(cells).linked("pin", number)
    };
    let length = with_unit("Length", length_unit(problem));
    Sheet::new(&["Place"], &[&length, "Towers lost"], (1..).zip(places).map(row))
}
