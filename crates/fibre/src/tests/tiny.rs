//! Tiny street maps, and their least trench by brute force.

use std::collections::BTreeSet;

use petgraph::unionfind::UnionFind;
use serde_json::{Value, json};

use crate::anytime::{Budget, Rng};
use crate::check::{between, nearest_on};
use crate::gis::{Point, Position, in_space, metres};
use crate::problem::{Cost, MaxOutage, Problem, Site, to_cost};
use crate::source::Source;
use crate::streets::{Class, Duct};
use crate::{Instance, Scenario};

pub(crate) const TRENCH_ONLY: &str = "[trench]\ndefault = 1";

/// A position in thousandths of a degree, which is 111.195 m.
pub(crate) type GridPoint = [f64; 2];

/// The sites are `s0`, `s1` and so on, with the hubs first. Any `demands` are theirs.
pub(crate) fn scenario(
    hubs: &[GridPoint],
    towers: &[GridPoint],
    streets: &[[GridPoint; 2]],
    demands: &[usize],
) -> Scenario {
    let degrees = |point: GridPoint| point.map(|axis| axis / 1000.0);
    let feature = |shape: &str, coordinates: Value, properties: Value| json!({ "type": "Feature", "properties": properties, "geometry": { "type": shape, "coordinates": coordinates } });
    let layer = |name: &str, features: Vec<Value>| {
        Source::bytes(name, json!({ "type": "FeatureCollection", "features": features }).to_string())
    };
    let site = |(index, &point): (usize, &GridPoint)| {
        let kind = if index < hubs.len() { "hub" } else { "tower" };
        feature(
            "Point",
            json!(degrees(point)),
            json!({ "id": format!("s{index}"), "type": kind, "need": demands.get(index) }),
        )
    };
    let street =
        |ends: &[GridPoint; 2]| feature("LineString", json!(ends.map(degrees)), json!({ "highway": "residential" }));
    Scenario {
        streets: Some(layer("streets.geojson", streets.iter().map(street).collect())),
        demand_column: (!demands.is_empty()).then(|| "need".into()),
        threads: 1.try_into().ok(),
        ..Scenario::new(layer("tiny.geojson", hubs.iter().chain(towers).enumerate().map(site).collect()))
    }
}

pub(crate) fn priced(scenario: Scenario, limit: Option<usize>, book: &str) -> Instance {
    let max_outage = Some(limit.map_or(MaxOutage::Unlimited, MaxOutage::Towers));
    Instance::read(&Scenario { prices: Some(Source::bytes("prices.toml", book)), max_outage, ..scenario }).unwrap()
}

pub(crate) fn map(
    hubs: &[GridPoint],
    towers: &[GridPoint],
    streets: &[[GridPoint; 2]],
    limit: Option<usize>,
    book: &str,
) -> Instance {
    priced(scenario(hubs, towers, streets, &[]), limit, book)
}

/// The cost that a search ends at, if it may stop at `target`; or `Cost::MAX` if its design is not valid.
pub(crate) fn searched(instance: &Instance, iterations: u64, target: Cost) -> Cost {
    let instance =
        instance.with(|scenario| scenario.target = Some(target).filter(|&target| target < Cost::MAX)).unwrap();
    let outcome = crate::design(&[instance], &Budget::iterations(iterations), |_| ()).unwrap().outcomes.remove(0);
    if outcome.violations.is_empty() { outcome.cost } else { Cost::MAX }
}

/// Corners of a convex shape, joined by a random tree and a few more streets. Sites lie just outside the corners.
pub(crate) fn random_map(rng: &mut Rng, limit: Option<usize>) -> Instance {
    let count = 5 + rng.below(4);
    let angles: Vec<f64> = (0..count).map(|corner| (corner as f64 + 0.7 * rng.unit()) * 6.2 / count as f64).collect();
    let point = |corner: usize, radius: f64| [radius * angles[corner].cos(), radius * angles[corner].sin()];
    let mut pairs: Vec<_> = (1..count).map(|corner| [corner, corner - 1 - rng.below(corner.min(2))]).collect();
    pairs.extend((0..2 + rng.below(4)).map(|_| [rng.below(count), rng.below(count)]).filter(|[a, b]| a != b));
    let streets: Vec<_> = pairs.iter().map(|pair| pair.map(|corner| point(corner, 5.0))).collect();
    let (hubs, towers) = (1 + rng.below(3), 2 + rng.below(4));
    let sites: Vec<GridPoint> =
        (0..hubs + towers).map(|site| point(rng.below(count), 5.5 - 0.04 * site as f64)).collect();
    map(&sites[..hubs], &sites[hubs..], &streets, limit, TRENCH_ONLY).without_entries()
}

/// What digs every few centimetres break, and would at twice their radius, with a bit for each duct.
pub(crate) fn sampled_digs(problem: &Problem) -> BTreeSet<[u64; 2]> {
    let (ducts, hubs) = (&problem.graph().unwrap().all, problem.sheltered_points());
    let points = |duct: &Duct| -> Vec<Point> {
        let along = |ends: &[Position]| {
            let [a, b] = [ends[0], ends[1]].map(in_space);
            let steps = (metres(a, b) / 0.2) as usize + 1;
            (0..=steps).map(move |step| between(a, b, step as f64 / steps as f64))
        };
        duct.shape.windows(2).flat_map(along).collect()
    };
    let outside = |duct: &Duct| -> Vec<[Point; 2]> {
        if duct.class != Class::Drop {
            return duct.shape.windows(2).map(|ends| [ends[0], ends[1]].map(in_space)).collect();
        }
        let is_outside = |point: &Point| hubs.iter().all(|&hub| metres(hub, *point) > 10.0);
        let points = points(duct);
        let runs = points.chunk_by(|a, b| is_outside(a) == is_outside(b)).filter(|run| is_outside(&run[0]));
        runs.map(|run| [run[0], run[run.len() - 1]]).collect()
    };
    let breakable: Vec<_> = ducts.iter().map(outside).collect();
    let dig = |centre: Point| {
        let apart = |segments: &Vec<[Point; 2]>| {
            segments.iter().map(|&[a, b]| nearest_on(a, b, centre).1).fold(f64::MAX, f64::min)
        };
        let bits = |masks: [u64; 2], (duct, apart): (usize, f64)| {
            [masks[0] | u64::from(apart <= 5.0) << duct, masks[1] | u64::from(apart <= 10.0) << duct]
        };
        breakable.iter().map(apart).enumerate().fold([0; 2], bits)
    };
    ducts.iter().flat_map(points).map(dig).collect()
}

/// The towers that no hub reaches by some ducts, with a bit for each site.
fn cut_off(problem: &Problem, ducts: u64) -> u64 {
    let graph = problem.graph().unwrap();
    let mut parts = UnionFind::<u32>::new(graph.node_count());
    for (_, duct) in graph.all.iter().enumerate().filter(|(duct, _)| ducts >> duct & 1 == 1) {
        parts.union(duct.ends[0], duct.ends[1]);
    }
    problem
        .towers()
        .filter(|tower| !problem.open_hubs().any(|hub| parts.equiv(hub.0, tower.0)))
        .map(|tower| 1 << tower.0)
        .sum()
}

/// The ducts of each way from a node to a hub.
fn ways(problem: &Problem, ducts: u64, node: u32, passed: u64) -> Vec<u64> {
    let graph = problem.graph().unwrap();
    if (node as usize) < graph.sites && problem.open_hubs().any(|hub| hub.0 == node) {
        return vec![0];
    }
    let exits = graph.exits(node).iter().filter(|exit| ducts >> exit.duct & 1 == 1 && passed >> exit.to & 1 == 0);
    exits
        .flat_map(|exit| ways(problem, ducts, exit.to, passed | 1 << node).into_iter().map(|way| way | 1 << exit.duct))
        .collect()
}

/// Tries every trench against every dig, and gives `Cost::MAX` if none survives. At a limit of 0 that is exact, since
/// each tower must have two ways that no dig breaks together. At others no design costs less.
pub(crate) fn optimum(problem: &Problem) -> Cost {
    optima(problem, &[problem.towers().map(|tower| 1 << tower.0).sum()])[0]
}

/// The same for each of some sets of towers, with a bit for each site.
pub(crate) fn optima(problem: &Problem, sets: &[u64]) -> Vec<Cost> {
    let digs = problem.outage_limit().map(|_| sampled_digs(problem)).unwrap_or_default();
    let digs: Vec<[u64; 2]> = digs.into_iter().map(|[broken, wide]| [broken, cut_off(problem, !wide)]).collect();
    sets.iter().map(|&towers| least_trench(problem, &digs, towers)).collect()
}

fn least_trench(problem: &Problem, digs: &[[u64; 2]], towers: u64) -> Cost {
    let (graph, prices) = (problem.graph().unwrap(), problem.prices().unwrap());
    let choices: Vec<usize> = problem.hubs().map(|hub| hub.index()).chain(graph.sites..graph.all.len()).collect();
    let (drops, mut best) = (towers, i64::MAX);
    for choice in 0..1u32 << choices.len() {
        let dug =
            drops + choices.iter().enumerate().map(|(bit, duct)| u64::from(choice >> bit & 1) << duct).sum::<u64>();
        let cost = (0..graph.all.len())
            .filter(|duct| dug >> duct & 1 == 1)
            .map(|duct| prices.trench_cost(&graph.all[duct]))
            .sum();
        let survives = |&[broken, beyond_help]: &[u64; 2]| {
            let lost = towers & cut_off(problem, dug & !broken);
            Some(lost.count_ones() as usize) <= problem.outage_limit() || lost & !beyond_help == 0
        };
        let has_ring = |tower: Site| {
            let all = ways(problem, dug, tower.0, 0);
            let parts = |a: u64, b: u64| {
                digs.iter()
                    .all(|&[broken, beyond_help]| a & broken == 0 || b & broken == 0 || beyond_help >> tower.0 & 1 == 1)
            };
            all.iter().any(|&a| all.iter().any(|&b| parts(a, b)))
        };
        let has_rings = || {
            problem.outage_limit() != Some(0)
                || problem.towers().filter(|tower| towers >> tower.0 & 1 == 1).all(has_ring)
        };
        if cost < best && towers & cut_off(problem, dug) == 0 && digs.iter().all(survives) && has_rings() {
            best = cost;
        }
    }
    if best == i64::MAX { Cost::MAX } else { to_cost(best) }
}
