//! Tiny street maps, and their least trench by brute force.

use petgraph::unionfind::UnionFind;

use crate::anytime::Rng;
use crate::formats::{MapBuilder, MapOptions};
use crate::model::{Cost, Instance, MaxOutage, Prices, to_cost};

/// A position in thousandths of a degree, which is 111.195 m.
pub(crate) type Spot = [f64; 2];

pub(crate) fn map(
    hubs: &[Spot],
    towers: &[Spot],
    streets: &[[Spot; 2]],
    limit: Option<usize>,
    prices: Prices,
) -> Instance {
    let options = MapOptions { prices: Some(prices), ..MapOptions::default() };
    let (mut map, degrees) = (MapBuilder::new(&options), |spot: Spot| spot.map(|axis| axis / 1000.0));
    for (index, &spot) in hubs.iter().chain(towers).enumerate() {
        let kind = if index < hubs.len() { "hub" } else { "tower" };
        map.add_site(degrees(spot), [("id", format!("s{index}")), ("type", kind.into())]).unwrap();
    }
    streets.iter().for_each(|ends| map.add_street(ends.map(degrees), [("highway", "residential")]).unwrap());
    let mut instance = map.build("tiny").unwrap();
    instance.constraints.max_outage = limit.map_or(MaxOutage::Unlimited, MaxOutage::Towers);
    instance
}

/// Corners of a convex shape, joined by a random tree and a few more streets. Sites lie just outside the corners.
pub(crate) fn random_map(rng: &mut Rng, limit: Option<usize>) -> Instance {
    let count = 5 + rng.below(4);
    let angles: Vec<f64> = (0..count).map(|corner| (corner as f64 + 0.7 * rng.unit()) * 6.2 / count as f64).collect();
    let spot = |corner: usize, radius: f64| [radius * angles[corner].cos(), radius * angles[corner].sin()];
    let mut pairs: Vec<_> = (1..count).map(|corner| [corner, corner - 1 - rng.below(corner.min(2))]).collect();
    pairs.extend((0..2 + rng.below(4)).map(|_| [rng.below(count), rng.below(count)]).filter(|[a, b]| a != b));
    let streets: Vec<_> = pairs.iter().map(|pair| pair.map(|corner| spot(corner, 5.0))).collect();
    let (hubs, towers) = (1 + rng.below(3), 2 + rng.below(4));
    let sites: Vec<Spot> = (0..hubs + towers).map(|_| spot(rng.below(count), rng.pick(&[5.1, 5.3]))).collect();
    map(&sites[..hubs], &sites[hubs..], &streets, limit, Prices::trench_only())
}

/// Tries every trench, with every choice of hubs. That is exact: on a loop of its own, a tower need be lost only to
/// the cuts that part it from its hub.
pub(crate) fn optimum(instance: &Instance) -> Cost {
    let (graph, prices) = (instance.graph().unwrap(), instance.prices().unwrap());
    let (drops, streets) = graph.all.split_at(graph.sites);
    let (hubs, towers) = (instance.hubs().count(), graph.sites - instance.hubs().count());
    let mut best = i64::MAX;
    for dug in 0..1u32 << streets.len() {
        let ducts = |dug: u32| (0..streets.len()).filter(move |duct| dug >> duct & 1 == 1);
        let trench: i64 = ducts(dug).map(|duct| prices.trench_cost(&streets[duct])).sum();
        if trench >= best {
            continue;
        }
        let parts = |dug: u32| {
            let mut parts = UnionFind::<u32>::new(graph.node_count());
            ducts(dug)
                .map(|duct| &streets[duct])
                .chain(drops)
                .for_each(|duct| _ = parts.union(duct.ends[0], duct.ends[1]));
            parts.into_labeling()
        };
        let avoidable = ducts(dug).filter(|duct| !graph.unavoidable()[graph.sites + duct]);
        let (whole, after_cuts) = (parts(dug), Vec::from_iter(avoidable.map(|duct| parts(dug ^ 1 << duct))));
        for choice in 0..hubs.pow(towers as u32) {
            let pairs = || (0..towers).map(|tower| [hubs + tower, choice / hubs.pow(tower as u32) % hubs]);
            let lost = |parts: &[u32]| pairs().filter(|&[tower, hub]| parts[tower] != parts[hub]).count();
            let is_within = |limit| after_cuts.iter().all(|parts| lost(parts) <= limit);
            if lost(&whole) == 0 && instance.outage_limit().is_none_or(is_within) {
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
