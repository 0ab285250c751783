//! The places where one accident disconnects the most towers.

use indexmap::IndexMap;
use rustc_hash::FxBuildHasher;

use super::words::{length_unit, site_label, with_unit};
use crate::assess::{AssessedDesign, ExposedPlace, Hazard};
use crate::check::{hundredths, middle};
use crate::gis::{Position, in_space, metres};
use crate::page::{Row, Sheet, grouped, measured};
use crate::problem::{Problem, Site};

/// How many places each list shows.
const LISTED_PLACES: usize = 10;

pub(super) struct Place {
    pub what: String,
    pub metres: f64,
    pub position: Position,
    pub towers: Vec<Site>,
    /// Its ducts, by their index among the design's cuts. Where a loop's sides run close there are none.
    pub cuts: Vec<usize>,
}

/// The worst first. Drops count only under the build objective, as in the summary.
pub(super) fn worst_cuts(assessed: &AssessedDesign<'_>, names: &[String]) -> Vec<Place> {
    let (problem, duct) = (assessed.problem, |cut: usize| &assessed.ducts()[assessed.cuts[cut].duct as usize]);
    // A long stretch is many ducts with the same towers behind them, and counts as one place.
    let mut stretches = IndexMap::<(Option<Site>, Option<Hazard>, &[Site]), Vec<usize>, FxBuildHasher>::default();
    for (index, cut) in assessed.cuts.iter().enumerate().filter(|(_, cut)| !cut.towers.is_empty()) {
        let hazard = assessed.priced_graph().and_then(|graph| Hazard::of(problem, graph, cut.duct));
        if !cut.is_drop || (problem.is_build_cost() && hundredths(duct(index).metres) > 0.0) {
            let site = cut.is_drop.then_some(Site(duct(index).ends[0]));
            stretches.entry((site, hazard, &cut.towers)).or_default().push(index);
        }
    }
    let metres = |cuts: &[usize]| cuts.iter().map(|&cut| duct(cut).metres).sum::<f64>();
    let mut ranked: Vec<_> = stretches.into_iter().map(|(key, cuts)| (key, metres(&cuts), cuts)).collect();
    ranked.sort_by(|a, b| b.0.2.len().cmp(&a.0.2.len()).then(b.1.total_cmp(&a.1)));
    ranked.truncate(LISTED_PLACES);
    let places = ranked.into_iter().map(|((site, hazard, towers), metres, cuts)| {
        let longest = cuts.iter().map(|&cut| duct(cut)).max_by(|a, b| a.metres.total_cmp(&b.metres));
        let position = longest.map(middle).unwrap_or_default();
        let near = nearest_site(assessed, position).map(|site| site_label(problem, names, site)).unwrap_or_default();
        let what = match site.map(|site| (problem.is_hub(site), site_label(problem, names, site))) {
            Some((true, hub)) => format!("The lead-in of {hub}"),
            Some((false, tower)) => format!("The drop of {tower}"),
            None if problem.is_graph() => format!("Edges near terminal {near}"),
            None if hazard.is_some() => format!("Street near {near}, with no way round"),
            None => format!("Duct near {near}"),
        };
        Place { what, metres, position, towers: towers.into(), cuts }
    });
    places.collect()
}

fn nearest_site(assessed: &AssessedDesign<'_>, position: Position) -> Option<Site> {
    let point = in_space(position);
    assessed.problem.sites().min_by_key(|&site| metres(assessed.map.in_space(site), point) as u64)
}

/// The worst places where a loop's two sides run close together.
pub(super) fn close_sides(assessed: &AssessedDesign<'_>) -> Vec<Place> {
    let place = |close: &ExposedPlace| {
        let (number, first) = (close.ring?, assessed.problem.site(close.towers.first()?)?);
        let ring = &assessed.design.loops[number - 1];
        // The place names only its first towers. They are a run of the loop's, with their chains.
        let with_chains = ring.towers.iter().skip_while(|&&tower| tower != first).flat_map(|tower| {
            let chains = ring.chains.iter().filter(move |chain| chain.anchor == *tower);
            [tower].into_iter().chain(chains.flat_map(|chain| &chain.towers))
        });
        let (what, towers) = (format!("Both sides of loop {number}"), with_chains.take(close.towers_cut).copied());
        Some(Place { what, metres: close.metres, position: close.position, towers: towers.collect(), cuts: Vec::new() })
    };
    let places = assessed.quantities.protection.iter().flat_map(|protection| &protection.close_sides);
    places.filter_map(place).take(LISTED_PLACES).collect()
}

/// The rows are numbered, as are their pins on the map, from `before + 1`.
pub(super) fn sheet(problem: &Problem, places: &[Place], before: usize) -> Sheet {
    let row = |(number, place): (usize, &Place)| {
        let cells =
            [format!("{number}. {}", place.what), measured(place.metres, ""), grouped(place.towers.len() as i64)];
        Row::new(cells).linked("pin", number)
    };
    let length = with_unit("Length", length_unit(problem));
    Sheet::new(&["Place"], &[&length, "Towers lost"], (before + 1..).zip(places).map(row))
}
