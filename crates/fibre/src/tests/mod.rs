//! Routes against a plain Dijkstra, and the single-cut report against really removing each duct.

mod demands;
pub(crate) mod tiny;

use petgraph::graph::UnGraph;
use petgraph::unionfind::UnionFind;

use super::build::RoutedDesign;
use super::formats::MapOptions;
use super::generate::write_streets;
use super::model::{Instance, Site};
use super::run::Options;
use crate::anytime::Budget;
use crate::gis::{in_space, metres};

fn town(towers: usize, seed: u64, costs: &[&str]) -> Instance {
    let folder = tempfile::tempdir().unwrap();
    let (city, sites, streets) =
        (crate::generate_map(towers, 2, seed).unwrap(), folder.path().join("s.csv"), folder.path().join("s.json"));
    crate::write_sites(&city, &sites).and(write_streets(&city, seed, &streets)).unwrap();
    let costs = costs.iter().map(|rule| rule.parse().unwrap()).collect();
    crate::read_instance_with(sites, &MapOptions { streets: Some(streets), costs, ..MapOptions::default() }).unwrap()
}

#[test]
fn every_kind_of_distance_agrees_with_a_plain_dijkstra() {
    let instance = town(120, 1, &[]);
    let map = instance.map.as_deref().unwrap();
    let length =
        |shape: &[[f64; 2]]| shape.windows(2).map(|ends| metres(in_space(ends[0]), in_space(ends[1]))).sum::<f64>();
    let ducts = map.graph().unwrap().all.iter();
    let graph = UnGraph::<(), f64>::from_edges(ducts.map(|duct| (duct.ends[0], duct.ends[1], length(&duct.shape))));
    let sites: Vec<Site> = instance.sites().collect();
    let (table, matrix) =
        (map.distances.spans_among(&sites.iter().map(|site| site.0).collect::<Vec<_>>()), map.distances.all_spans());
    assert_eq!(table, matrix);
    for &from in &sites {
        let truth = petgraph::algo::dijkstra(&graph, from.0.into(), None, |edge| *edge.weight());
        for &to in &sites {
            let cost = instance.distance(from, to);
            assert!((cost as f64 - truth[&petgraph::graph::NodeIndex::new(to.index())]).abs() < 0.6, "{from} {to}");
            assert_eq!(i64::from(matrix[from.index() * sites.len() + to.index()][0]), cost);
        }
        assert_eq!(
            instance.hubs().map(|hub| instance.distance(from, hub)).min(),
            Some(instance.distance(from, map.nearest_hub(from)))
        );
    }
}

#[test]
fn the_hierarchy_gives_the_cost_and_length_of_every_cheapest_route() {
    let instance = town(150, 2, &["duct=yes:0.2"]);
    let distances = &instance.map.as_deref().unwrap().distances;
    let (all, count) = (distances.all_spans(), instance.site_count());
    for step in [1, 7, 140] {
        let sites: Vec<u32> = (0..count as u32).rev().step_by(step).collect();
        let pairs = sites.iter().flat_map(|&from| sites.iter().map(move |&to| from as usize * count + to as usize));
        assert_eq!(distances.spans_among(&sites), pairs.map(|pair| all[pair]).collect::<Vec<_>>());
    }
}

#[test]
fn each_cut_disconnects_exactly_the_reported_towers() {
    for seed in 0..6 {
        let instance = town(60, seed, &["duct=yes:0.2"][..seed as usize % 2]);
        let design = crate::design(std::slice::from_ref(&instance), &Options::new(Budget::iterations(3000)), |_| {})
            .unwrap()
            .remove(0)
            .design;
        let build =
            RoutedDesign::new(&instance, instance.map.as_deref().unwrap(), &design, (seed > 2).then_some(&|| false));
        assert!(
            build
                .quantities
                .exposure_without_diverse
                .is_none_or(|before| build.quantities.exposure.unprotected_metres < before.unprotected_metres)
        );
        for duct in 0..build.ducts.len() as u32 {
            let mut joined = UnionFind::<u32>::new(instance.site_count());
            let legs = build.loops.iter().flat_map(|routed| routed.chains.iter().flatten().chain(&routed.ring));
            legs.filter(|leg| !leg.ducts.contains(&duct)).for_each(|leg| _ = joined.union(leg.from.0, leg.to.0));
            let lost: Vec<Site> =
                instance.towers().filter(|tower| !instance.hubs().any(|hub| joined.equiv(hub.0, tower.0))).collect();
            let mut reported =
                build.cuts.iter().find(|cut| cut.duct == duct).map(|cut| cut.towers.clone()).unwrap_or_default();
            reported.sort();
            assert_eq!(reported, lost, "seed {seed}, duct {duct}");
        }
    }
}

#[test]
fn the_search_for_build_cost_meets_the_optimum_of_tiny_maps() {
    let mut rng = crate::anytime::Rng::new(2);
    for case in 0..120 {
        let instance = tiny::random_map(&mut rng, [None, Some(0), Some(1), Some(2)][case % 4]);
        let (optimum, mut options) =
            (tiny::optimum(&instance), super::Options::new(crate::anytime::Budget::iterations(200_000)));
        (options.target, options.threads) = (Some(optimum), 1.try_into().ok());
        assert_eq!(super::design(&[instance], &options, |_| ()).unwrap()[0].cost, optimum, "case {case}");
    }
}
