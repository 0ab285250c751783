//! Routes against a plain Dijkstra, and the single-cut report against really removing each duct.

mod choosing;
mod demands;
pub(crate) mod tiny;

use petgraph::graph::UnGraph;
use petgraph::unionfind::UnionFind;

use crate::anytime::Budget;
use crate::assess::AssessedDesign;
use crate::generate::write_city;
use crate::gis::{in_space, metres};
use crate::problem::Site;
use crate::{Instance, Scenario};

fn town(towers: usize, seed: u64, costs: &[&str]) -> Instance {
    let folder = tempfile::tempdir().unwrap();
    let (sites, streets) = (folder.path().join("s.csv"), folder.path().join("s.json"));
    write_city(towers, Some(2), seed, &sites, Some(&streets)).unwrap();
    let cost = costs.iter().map(|rule| rule.parse().unwrap()).collect();
    Instance::read(&Scenario {
        streets: Some(streets.into()),
        cost,
        objective: Some(crate::Goal::Cable),
        ..Scenario::new(sites)
    })
    .unwrap()
}

#[test]
fn every_kind_of_distance_agrees_with_a_plain_dijkstra() {
    let problem = town(120, 1, &[]);
    let map = problem.map().unwrap();
    let length =
        |shape: &[[f64; 2]]| shape.windows(2).map(|ends| metres(in_space(ends[0]), in_space(ends[1]))).sum::<f64>();
    let ducts = map.graph().unwrap().all.iter();
    let graph = UnGraph::<(), f64>::from_edges(ducts.map(|duct| (duct.ends[0], duct.ends[1], length(&duct.shape))));
    let sites: Vec<Site> = problem.sites().collect();
    let (table, matrix) =
        (map.distances.spans_among(&sites.iter().map(|site| site.0).collect::<Vec<_>>()), map.distances.all_spans());
    assert_eq!(table, matrix);
    for &from in &sites {
        let truth = petgraph::algo::dijkstra(&graph, from.0.into(), None, |edge| *edge.weight());
        for &to in &sites {
            let cost = problem.distance(from, to);
            assert!((cost as f64 - truth[&petgraph::graph::NodeIndex::new(to.index())]).abs() < 0.6, "{from} {to}");
            assert_eq!(i64::from(matrix[from.index() * sites.len() + to.index()][0]), cost);
        }
        assert_eq!(
            problem.hubs().map(|hub| problem.distance(from, hub)).min(),
            Some(problem.distance(from, map.nearest_hub(from)))
        );
    }
}

#[test]
fn the_hierarchy_gives_the_cost_and_length_of_every_cheapest_route() {
    let problem = town(150, 2, &["duct=yes:0.2"]);
    let distances = &problem.map().unwrap().distances;
    let (all, count) = (distances.all_spans(), problem.site_count());
    for step in [1, 7, 140] {
        let sites: Vec<u32> = (0..count as u32).rev().step_by(step).collect();
        let pairs = sites.iter().flat_map(|&from| sites.iter().map(move |&to| from as usize * count + to as usize));
        assert_eq!(distances.spans_among(&sites), pairs.map(|pair| all[pair]).collect::<Vec<_>>());
    }
}

#[test]
fn each_cut_disconnects_exactly_the_reported_towers() {
    for seed in 0..6 {
        let problem = town(60, seed, &["duct=yes:0.2"][..seed as usize % 2]);

        let outcome = crate::design(std::slice::from_ref(&problem), &Budget::iterations(3000), |_| {})
            .unwrap()
            .outcomes
            .remove(0);

        let assessed = AssessedDesign::new(&problem, &outcome.design, None).unwrap();
        for duct in 0..assessed.ducts().len() as u32 {
            let mut joined = UnionFind::<u32>::new(problem.site_count());
            for leg in assessed.cables().flat_map(|cable| cable.legs).filter(|leg| !leg.ducts.contains(&duct)) {
                joined.union(leg.from.0, leg.to.0);
            }
            let lost: Vec<Site> =
                problem.towers().filter(|tower| !problem.hubs().any(|hub| joined.equiv(hub.0, tower.0))).collect();
            let mut reported =
                assessed.cuts.iter().find(|cut| cut.duct == duct).map(|cut| cut.towers.clone()).unwrap_or_default();
            reported.sort();
            assert_eq!(reported, lost, "seed {seed}, duct {duct}");
        }
    }
}

#[test]
fn the_search_for_build_cost_meets_the_optimum_of_tiny_maps() {
    let mut rng = crate::anytime::Rng::new(2);
    for case in 0..120 {
        let problem = tiny::random_map(&mut rng, [None, Some(0), Some(1), Some(2)][case % 4]);
        let optimum = tiny::optimum(&problem);
        assert_eq!(tiny::searched(&problem, 200_000, optimum), optimum, "case {case}");
    }
}

#[test]
fn the_judge_finds_the_worst_of_digs_that_are_tried_one_by_one() {
    let mut rng = crate::anytime::Rng::new(3);
    for case in 0..30 {
        let problem = tiny::random_map(&mut rng, [None, Some(1), Some(2)][case % 3]);
        let run = crate::design(std::slice::from_ref(&problem), &Budget::iterations(300), |_| {}).unwrap();
        let lost = |&[broken, _]: &[u64; 2]| {
            let mut joined = UnionFind::<u32>::new(problem.site_count());
            for leg in run.outcomes[0].design.cables().flat_map(|cable| cable.legs) {
                if leg.ducts.iter().all(|duct| broken >> duct & 1 == 0) {
                    joined.union(leg.from.0, leg.to.0);
                }
            }
            problem.towers().filter(|tower| !problem.hubs().any(|hub| joined.equiv(hub.0, tower.0))).count()
        };
        let reported = run.outcomes[0].assessment.quantities.as_ref().unwrap().protection.as_ref().unwrap().worst_dig;
        assert_eq!(tiny::sampled_digs(&problem).iter().map(lost).max(), Some(reported), "case {case}");
    }
}
