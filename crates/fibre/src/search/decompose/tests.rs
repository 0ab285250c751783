//! Decomposition against the checker, on instances just large enough for each of its ways.

use std::sync::Arc;

use super::Decomposition;
use super::crossover::cross;
use crate::anytime::Rng;
use crate::check::check;
use crate::model::{Cost, Design, Instance, Loop, Metric, RuleSet, Rules, Site, SiteKind};
use crate::search::Search;
use crate::search::construct::fill;
use crate::search::held::Held;
use crate::search::space::Space;
use crate::search::state::Fixed;

fn on_plane(points: Vec<[f64; 2]>, hubs: usize, rules: Rules) -> Instance {
    let kinds = (0..points.len()).map(|site| if site < hubs { SiteKind::Hub } else { SiteKind::Tower }).collect();
    let mut instance = Instance::from_points("plane", kinds, points, Metric::Euclidean).unwrap();
    instance.rules = rules;
    instance
}

fn scattered(sites: usize, hubs: usize, rules: Rules, rng: &mut Rng) -> Instance {
    on_plane((0..sites).map(|_| [10_000.0 * rng.unit(), 10_000.0 * rng.unit()]).collect(), hubs, rules)
}

fn rules(max_loop: usize, max_chain: usize, loops_per_hub: Option<usize>) -> Rules {
    Rules { set: RuleSet::Strict, max_loop, max_chain, loops_per_hub }
}

fn decomposition(instance: &Instance, seed: u64) -> Decomposition<'_> {
    let (space, locks, mut rng) = (Space::new(Held::Given(instance)), Fixed::locks(instance), Rng::new(seed));
    let loops = fill(&space, &locks, &mut rng).unwrap();
    Decomposition::new(space, &locks, loops, rng)
}

fn assert_checks(instance: &Instance, design: &Design, cost: Cost) {
    let verdict = check(instance, &design.to_string());
    assert_eq!((verdict.violations, verdict.cost), (vec![], Some(cost)));
}

/// Runs rounds of three jobs at once, so that some come back to loops that have changed.
fn work(instance: &Instance, search: &mut Decomposition, rounds: usize) {
    for _ in 0..rounds {
        let jobs: Vec<_> = (0..3).map(|_| search.next(0)).collect();
        for (improved, moves) in jobs.into_iter().map(|job| job.run(&|| false)) {
            search.absorb(improved, moves);
        }
        assert_checks(instance, &search.snapshot()(), search.cost());
    }
}

#[test]
fn every_shape_of_loop_gets_a_design_and_improves_at_the_checkers_cost() {
    let shapes = [
        ("short loops", 3, rules(30, 5, None), false),
        ("demands", 3, rules(60, 5, None), true),
        ("full fleets", 3, rules(100, 0, Some(7)), true),
        ("one tour", 1, rules(10_000, 0, Some(1)), false),
        ("long loops with chains", 2, rules(400, 3, None), true),
        ("one short loop", 1, rules(20, 5, Some(1)), false),
        ("chains off hubs", 4, Rules { set: RuleSet::Contest2018, ..rules(150, 4, None) }, false),
    ];
    for (seed, (name, hubs, rules, has_demands)) in (0..).zip(shapes) {
        let (mut rng, sites) = (Rng::new(seed), if name == "one short loop" { 1300 } else { 600 });
        let mut instance = scattered(sites, hubs, rules, &mut rng);
        if has_demands {
            instance.set_demands((0..sites as u32).map(|site| site % 8 * 7 / 8 + site % 2).collect()).unwrap();
        }
        let mut search = decomposition(&instance, seed);
        let first = search.cost();
        work(&instance, &mut search, 3);
        assert!(search.cost() < first, "{name}");
    }
}

#[test]
fn windows_keep_locks_and_limits_on_length_and_reach() {
    let mut instance = scattered(700, 1, rules(300, 2, None), &mut Rng::new(1));
    let mut search = decomposition(&instance, 1);
    work(&instance, &mut search, 2);
    let start = search.snapshot()();
    let reaches = start.loops.iter().flat_map(|ring| ring.reaches(|_, _, (from, to)| instance.length(from, to) as f64));
    let reach = reaches.map(|reach| reach.longest() as Cost).max();
    instance.constraints.max_loop_length = start.loops.iter().map(|ring| ring.length(&instance)).max();
    instance.constraints.max_reach = reach;
    instance.constraints.locked_chains = start.loops.iter().flat_map(|ring| &ring.chains).step_by(3).cloned().collect();
    let (space, locks) = (Space::new(Held::Given(&instance)), Fixed::locks(&instance));
    let mut search = Decomposition::new(space, &locks, start.loops.clone(), Rng::new(2));
    work(&instance, &mut search, 4);
    assert!(search.cost() < start.cost(&instance));
}

#[test]
fn merged_halves_beat_each_parent() {
    for rules in [rules(30, 5, None), rules(10_000, 0, Some(1))] {
        let instance = scattered(1200, 2, rules, &mut Rng::new(3));
        let base = decomposition(&instance, 0).snapshot()();
        let half = |is_west: bool| {
            let mut search = decomposition(&instance, 0);
            search.free.retain(|tower| (instance.plane().unwrap().points()[tower.index()][0] < 5000.0) == is_west);
            work(&instance, &mut search, 2);
            search.snapshot()()
        };
        let parents = [half(true), half(false)];
        let best = parents.iter().map(|parent| parent.cost(&instance)).min().unwrap();
        assert!(best < base.cost(&instance));
        let mut merged = decomposition(&instance, 9);
        parents.iter().for_each(|parent| merged.adopt(parent));
        assert_checks(&instance, &merged.snapshot()(), merged.cost());
        assert!(merged.cost() < best, "{} against {best}", merged.cost());
    }
}

#[test]
fn crossover_takes_the_better_part_of_each_tour_whichever_way_they_run() {
    let corner = |site: u32| (f64::from(site) * std::f64::consts::TAU / 20.0).sin_cos();
    let instance =
        on_plane((0..20).map(corner).map(|(x, y)| [1000.0 * x, 1000.0 * y]).collect(), 1, rules(20, 0, None));
    let round = Loop { hub: Site(0), towers: (1..20).map(Site).collect(), chains: Vec::new() };
    let (mut a, mut b) = (round.clone(), round.clone());
    a.towers.swap(3, 4);
    b.towers[11..15].reverse();
    b.towers.reverse();
    let child = cross(&instance, vec![a], vec![b]);
    let loops: Vec<_> = child.loops.into_values().map(|laid| Arc::into_inner(laid).unwrap().ring).collect();
    assert_eq!((child.cost, loops), (round.cost(&instance), vec![round]));
}

#[test]
fn a_start_is_continued_where_no_first_design_is_found() {
    // Every loop must be full to the last place, which only the triples that the demands were drawn in are sure to be.
    let (mut rng, triples) = (Rng::new(5), 600);
    let mut instance = scattered(2 + 3 * triples, 2, rules(100_000, 0, Some(triples / 2)), &mut rng);
    let mut demands = vec![0, 0];
    for _ in 0..triples {
        let [a, b] = [(); 2].map(|()| 26_000 + rng.below(10_000) as u32);
        demands.extend([a, b, 100_000 - a - b]);
    }
    instance.set_demands(demands).unwrap();
    let ring = |index: usize| Loop {
        hub: Site::at(index % 2),
        towers: (0..3).map(|place| Site::at(2 + 3 * index + place)).collect(),
        chains: Vec::new(),
    };
    let start = Design { loops: (0..triples).map(ring).collect() };
    assert!(Search::new(&instance, 0, &[]).is_err());
    let mut search = Search::new(&instance, 0, &[&start]).unwrap();
    for _ in 0..4 {
        let (done, moves) = search.next(0).run(&|| false);
        search.absorb(done, moves);
    }
    assert_checks(&instance, &search.design(), search.cost());
    assert!(search.cost() < start.cost(&instance));
}
