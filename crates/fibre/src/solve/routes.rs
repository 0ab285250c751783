//! Routes for a design that has none.

use std::sync::Arc;

use rustc_hash::FxHashMap;

use super::build::routes_for;
use crate::check::cut_at_stops;
use crate::gis::Position;
use crate::problem::{Design, Leg, Map, Problem, Site};
use crate::streets::{Class, Duct, Graph};

/// Under the build objective: within the limits, if such routes are found.
pub(crate) fn give_routes(problem: &Problem, design: &Design) -> Design {
    routes_for(problem, design).unwrap_or_else(|| cheapest_routes(problem, design))
}

/// Each leg on its cheapest route, but for locked lines and loops that would be too long. Only a map has routes.
pub(crate) fn cheapest_routes(problem: &Problem, design: &Design) -> Design {
    let Some(map) = problem.map() else { return design.clone() };
    let Some(graph) = map.graph() else { return across_country(problem, map, design) };
    design.routed(graph.clone(), |cable| {
        if let Some(legs) = problem.locks.route(cable) {
            return legs;
        }
        if cable.chain.is_none()
            && let Some((legs, _)) = problem.shorter_way(cable.arcs())
        {
            return legs;
        }
        cable.arcs().map(|(from, to)| Leg { from, to, ducts: graph.route(from.0, to.0, |exit| exit.weight) }).collect()
    })
}

/// The parts of locked lines that are not straight, by the sites at their ends.
fn bent_lines(problem: &Problem, map: &Map) -> FxHashMap<[Site; 2], Vec<Vec<Position>>> {
    let mut bent = FxHashMap::<_, Vec<_>>::default();
    for lock in problem.locks.cables() {
        let (Some(line), stops) = (&lock.line, lock.stops()) else { continue };
        let positions: Vec<Position> = stops.iter().map(|site| map.sites.positions[site.index()]).collect();
        for (ends, part) in stops.windows(2).zip(cut_at_stops(line, &positions).unwrap_or_default()) {
            if part.len() > 2 {
                bent.entry([ends[0], ends[1]]).or_default().push(part);
            }
        }
    }
    bent
}

/// Without streets: a duct for each pair of sites, which is straight unless a locked line says otherwise.
fn across_country(problem: &Problem, map: &Map, design: &Design) -> Design {
    let mut bent = bent_lines(problem, map);
    let (mut ducts, mut straight) = (Vec::new(), FxHashMap::default());
    let mut add = |ends: [Site; 2], shape: Vec<Position>| {
        ducts.push(Duct::along(ends.map(|site| site.0), Class::Default, shape));
        ducts.len() as u32 - 1
    };
    let mut duct = |from: Site, to: Site| {
        for ends in [[from, to], [to, from]] {
            if let Some(shape) = bent.get_mut(&ends).and_then(Vec::pop) {
                return add(ends, shape);
            }
        }
        let shape = [from, to].map(|site| map.sites.positions[site.index()]);
        *straight.entry((from.min(to), from.max(to))).or_insert_with(|| add([from, to], shape.into()))
    };
    let routes: Vec<Vec<Leg>> = design
        .cables()
        .map(|cable| cable.arcs().map(|(from, to)| Leg { from, to, ducts: vec![duct(from, to)] }).collect())
        .collect();
    let mut routes = routes.into_iter();
    design.routed(Arc::new(Graph::of_ducts(ducts, 0, problem.site_count())), |_| routes.next().unwrap_or_default())
}
