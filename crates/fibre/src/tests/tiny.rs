//! Tiny street maps, and their least trench by brute force.

use petgraph::unionfind::UnionFind;
use serde_json::{Value, json};

use crate::anytime::{Budget, Rng};
use crate::problem::{Cost, MaxOutage, Problem, to_cost};
use crate::source::Source;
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

/// The cost that a search ends at, if it may stop at `target`.
pub(crate) fn searched(instance: &Instance, iterations: u64, target: Cost) -> Cost {
    let instance = instance.with(|scenario| scenario.target = Some(target)).unwrap();
    crate::design(&[instance], &Budget::iterations(iterations), |_| ()).unwrap().outcomes[0].cost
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
    let sites: Vec<GridPoint> = (0..hubs + towers).map(|_| point(rng.below(count), rng.pick(&[5.1, 5.3]))).collect();
    map(&sites[..hubs], &sites[hubs..], &streets, limit, TRENCH_ONLY)
}

/// Tries every trench, with every choice of hubs. That is exact: on a loop of its own, a tower need be lost only to
/// the cuts that part it from its hub.
pub(crate) fn optimum(problem: &Problem) -> Cost {
    let (graph, prices) = (problem.graph().unwrap(), problem.prices().unwrap());
    let (drops, streets) = graph.all.split_at(graph.sites);
    let (hubs, towers) = (problem.hubs().count(), graph.sites - problem.hubs().count());
    let mut best = i64::MAX;
    for dug in 0..1u32 << streets.len() {
        let ducts = |dug: u32| (0..streets.len()).filter(move |duct| dug >> duct & 1 == 1);
        let trench: i64 = ducts(dug).map(|duct| prices.trench_cost(&streets[duct])).sum();
        if trench >= best {
            continue;
        }
        let parts = |dug: u32| {
            let mut parts = UnionFind::<u32>::new(graph.node_count());
            for duct in ducts(dug).map(|duct| &streets[duct]).chain(drops) {
                parts.union(duct.ends[0], duct.ends[1]);
            }
            parts.into_labeling()
        };
        let avoidable = ducts(dug).filter(|duct| !graph.unavoidable()[graph.sites + duct]);
        let (whole, after_cuts) = (parts(dug), Vec::from_iter(avoidable.map(|duct| parts(dug ^ 1 << duct))));
        for choice in 0..hubs.pow(towers as u32) {
            let pairs = || (0..towers).map(|tower| [hubs + tower, choice / hubs.pow(tower as u32) % hubs]);
            let lost = |parts: &[u32]| pairs().filter(|&[tower, hub]| parts[tower] != parts[hub]).count();
            let is_within = |limit| after_cuts.iter().all(|parts| lost(parts) <= limit);
            if lost(&whole) == 0 && problem.outage_limit().is_none_or(is_within) {
                let is_first = |&site: &usize| {
                    !pairs().flatten().any(|other| other < site && drops[other].shape == drops[site].shape)
                };
                let used = (0..graph.sites).filter(|site| pairs().any(|pair| pair.contains(site))).filter(is_first);
                best = best.min(trench + used.map(|site| prices.trench_cost(&drops[site])).sum::<i64>());
            }
        }
    }
    to_cost(best)
}
