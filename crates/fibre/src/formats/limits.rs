//! Refuses a map whose lengths or costs could not be summed exactly, or whose streets miss its sites.

use crate::error::Error;
use crate::gis::Position;
use crate::problem::{MAX_MONEY, Problem};
use crate::setting::Setting;
use crate::streets::Graph;

/// Sites beyond the streets all join them at a few ends, and the time to find their neighbours grows with the square
/// of their number.
const MAX_UNCOVERED: usize = 5_000;
/// In degrees, round the box of the streets: about a kilometre.
const MARGIN: f64 = 0.01;

pub(super) fn ensure_streets_cover(sites: &[Position], vertices: &[Position]) -> Result<(), Error> {
    let spans = [0, 1].map(|axis| {
        let values = || vertices.iter().map(|vertex| vertex[axis]);
        values().fold(f64::MAX, f64::min) - MARGIN..=values().fold(f64::MIN, f64::max) + MARGIN
    });
    let uncovered = sites.iter().filter(|[lon, lat]| !spans[0].contains(lon) || !spans[1].contains(lat)).count();
    if uncovered > MAX_UNCOVERED.max(sites.len() / 2) {
        return Err(Error::Usage(format!(
            "{uncovered} of the {} sites lie beyond all streets, and the limit is {MAX_UNCOVERED}; give {} a layer \
             that covers them, or check that latitude and longitude are not swapped",
            sites.len(),
            Setting::Streets
        )));
    }
    Ok(())
}

/// The metres of cable if each tower had a loop of its own, which no sensible design exceeds by much.
fn plausible_cable(problem: &Problem, graph: &Graph) -> f64 {
    let to_hubs = graph.explore(
        problem.hubs().map(|hub| hub.0),
        |exit| exit.weight,
        |_, _| true,
        |reach| problem.towers().map(|tower| reach.weight(tower.0).metres()).sum::<f64>(),
    );
    2.0 * to_hubs
}

pub(super) fn ensure_money_fits(problem: &Problem) -> Result<(), Error> {
    let Some((prices, graph)) = problem.prices().zip(problem.graph()) else { return Ok(()) };
    let (towers, equipment) = (problem.towers().count() as f64, prices.equipment);
    let trench: f64 = graph
        .all
        .iter()
        .map(|duct| duct.metres * prices.trench_price(duct.class) + duct.crossings() as f64 * prices.crossing)
        .sum();
    let dearest = prices.cables.iter().map(|size| size.price).fold(0.0, f64::max);
    let cable = (plausible_cable(problem, graph) + 2.0 * towers * equipment.slack) * dearest;
    let closures: f64 = problem.towers().map(|tower| prices.at_tower(problem.demand(tower))).sum();
    let total = trench + cable + closures + towers * 2.0 * equipment.port;
    if total > MAX_MONEY {
        return Err(Error::Usage(format!(
            "at these prices a network could cost {total:.1e}, which is above the limit of {MAX_MONEY:e}; \
             state {} in thousands or millions",
            Setting::Prices
        )));
    }
    Ok(())
}
