//! Decomposition against the checker, on problems just large enough for each of its ways.

use std::sync::Arc;

use super::Decomposition;
use super::crossover::cross;
use crate::anytime::Rng;
use crate::formats::judge_design;
use crate::problem::{Cost, Design, Listed, Locks, Loop, Metric, Problem, RuleSet, Rules, Site, SiteKind};
use crate::solve::cable::construct::fill;
use crate::solve::cable::held::Held;
use crate::solve::cable::space::Space;
use crate::solve::cable::state::Fixed;
use crate::solve::search::Search;

fn on_plane(points: Vec<[f64; 2]>, hubs: usize, rules: Rules) -> Problem {
    let kinds = (0..points.len()).map(|site| if site < hubs { SiteKind::Hub } else { SiteKind::Tower }).collect();
    let mut problem =
        Problem::clone(&crate::Instance::from_points("plane", kinds, points, Metric::Euclidean, 1.0).unwrap());
    problem.rules = rules;
    problem
}

fn scattered(sites: usize, hubs: usize, rules: Rules, rng: &mut Rng) -> Problem {
    on_plane((0..sites).map(|_| [10_000.0 * rng.unit(), 10_000.0 * rng.unit()]).collect(), hubs, rules)
}

fn rules(max_loop: usize, max_chain: usize, loops_per_hub: Option<usize>) -> Rules {
    Rules { set: RuleSet::Strict, max_loop, max_chain, loops_per_hub }
}

fn decomposition(problem: &Problem, seed: u64) -> Decomposition<'_> {
    let (space, locks, mut rng) = (Space::new(Held::Given(problem)), Fixed::locks(problem), Rng::new(seed));
    let loops = fill(&space, &locks, &mut rng).unwrap();
    Decomposition::new(space, &locks, loops, rng)
}

fn assert_checks(problem: &Problem, design: &Design, cost: Cost) {
    let verdict = judge_design(problem, design);
    assert_eq!((verdict.violations, verdict.cost), (vec![], Some(cost)));
}

/// Runs rounds of three jobs at once, so that some come back to loops that have changed.
fn work(problem: &Problem, search: &mut Decomposition, rounds: usize) {
    for _ in 0..rounds {
        let jobs: Vec<_> = (0..3).map(|_| search.next(0)).collect();
        for (improved, moves) in jobs.into_iter().map(|job| job.run(&|| false)) {
            search.absorb(improved, moves);
        }
        assert_checks(problem, &search.snapshot()(), search.cost());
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
        let mut problem = scattered(sites, hubs, rules, &mut rng);
        if has_demands {
            problem =
                problem.with_demands((0..sites as u32).map(|site| site % 8 * 7 / 8 + site % 2).collect()).unwrap();
        }
        let mut search = decomposition(&problem, seed);
        let first = search.cost();
        work(&problem, &mut search, 3);
        assert!(search.cost() < first, "{name}");
    }
}

#[test]
fn windows_keep_locks_and_limits_on_length_and_reach() {
    let mut problem = scattered(700, 1, rules(300, 2, None), &mut Rng::new(1));
    let mut search = decomposition(&problem, 1);
    work(&problem, &mut search, 2);
    let start = search.snapshot()();
    let reaches = start.loops.iter().flat_map(|ring| ring.reaches(|_, _, (from, to)| problem.length(from, to) as f64));
    let reach = reaches.map(|reach| reach.longest() as Cost).max();
    problem.constraints.max_loop_length = start.loops.iter().map(|ring| ring.length(&problem)).max();
    problem.constraints.max_reach = reach;
    let locked = start.loops.iter().flat_map(|ring| &ring.chains).step_by(3);
    problem.locks =
        Locks::new(locked.map(|chain| Listed::new(0, false, [&[chain.anchor], &chain.towers[..]].concat())).collect());
    let (space, locks) = (Space::new(Held::Given(&problem)), Fixed::locks(&problem));
    let mut search = Decomposition::new(space, &locks, start.loops.clone(), Rng::new(2));
    work(&problem, &mut search, 4);
    assert!(search.cost() < start.cost(&problem));
}

#[test]
fn merged_halves_beat_each_parent() {
    for rules in [rules(30, 5, None), rules(10_000, 0, Some(1))] {
        let problem = scattered(1200, 2, rules, &mut Rng::new(3));
        let base = decomposition(&problem, 0).snapshot()();
        let half = |is_west: bool| {
            let mut search = decomposition(&problem, 0);
            search.free.retain(|tower| (problem.plane().unwrap().points()[tower.index()][0] < 5000.0) == is_west);
            work(&problem, &mut search, 2);
            search.snapshot()()
        };
        let parents = [half(true), half(false)];
        let best = parents.iter().map(|parent| parent.cost(&problem)).min().unwrap();
        assert!(best < base.cost(&problem));
        let mut merged = decomposition(&problem, 9);
        parents.iter().for_each(|parent| merged.adopt(parent));
        assert_checks(&problem, &merged.snapshot()(), merged.cost());
        assert!(merged.cost() < best, "{} against {best}", merged.cost());
    }
}

#[test]
fn crossover_takes_the_better_part_of_each_tour_whichever_way_they_run() {
    let corner = |site: u32| (f64::from(site) * std::f64::consts::TAU / 20.0).sin_cos();
    let problem = on_plane((0..20).map(corner).map(|(x, y)| [1000.0 * x, 1000.0 * y]).collect(), 1, rules(20, 0, None));
    let round = Loop::with_chains(Site(0), (1..20).map(Site).collect(), Vec::new());
    let (mut a, mut b) = (round.clone(), round.clone());
    a.towers.swap(3, 4);
    b.towers[11..15].reverse();
    b.towers.reverse();
    let child = cross(&problem, vec![a], vec![b]);
    let loops: Vec<_> = child.loops.into_values().map(|laid| Arc::into_inner(laid).unwrap().ring).collect();
    assert_eq!((child.cost, loops), (round.cost(&problem), vec![round]));
}

#[test]
fn a_start_is_continued_where_no_first_design_is_found() {
    // Every loop must be full to the last place, which only the triples that the demands were drawn in are sure to be.
    let (mut rng, triples) = (Rng::new(5), 600);
    let mut problem = scattered(2 + 3 * triples, 2, rules(100_000, 0, Some(triples / 2)), &mut rng);
    let mut demands = vec![0, 0];
    for _ in 0..triples {
        let [a, b] = [(); 2].map(|()| 26_000 + rng.below(10_000) as u32);
        demands.extend([a, b, 100_000 - a - b]);
    }
    problem = problem.with_demands(demands).unwrap();
    let ring =
        |index: usize| Loop::new(Site::at(index % 2), (0..3).map(|place| Site::at(2 + 3 * index + place)).collect());
    let start = Design::new((0..triples).map(ring).collect());
    assert!(super::super::start(&problem, 0, &[]).is_err());
    let mut search = super::super::start(&problem, 0, std::slice::from_ref(&start)).unwrap();
    for _ in 0..4 {
        let (absorb, _) = search.next(0)(&|| false);
        absorb();
    }
    assert_checks(&problem, &search.design(), search.cost());
    assert!(search.cost() < start.cost(&problem));
}
