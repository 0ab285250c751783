use std::collections::VecDeque;

use super::Routing;
use crate::anytime::Rng;
use crate::formats::judge_design;
use crate::problem::{Cost, Design, Loop, Metric, Positions, Problem, Site, SiteKind};

/// The hub is any of the sites, some demands are 0, and on a coarse grid many sites coincide.
fn problem(rng: &mut Rng, towers: usize, grid: usize, largest: usize, capacity: usize) -> Problem {
    let mut kinds = vec![SiteKind::Tower; towers + 1];
    kinds[rng.below(towers + 1)] = SiteKind::Hub;
    let points = (0..=towers).map(|_| [(); 2].map(|()| (rng.below(grid) * 1000 / grid) as f64)).collect();
    let mut problem =
        Problem::clone(&crate::Instance::from_points("routes", kinds.clone(), points, Metric::Euclidean, 1.0).unwrap());
    if rng.chance(0.5) {
        // Lengthening some arcs breaks the triangle inequality.
        let length =
            |a: Site, b: Site| problem.distance(a, b) as u32 * (1 + u32::from((a.0 * b.0 + a.0 + b.0) % 7 == 1));
        let distances = problem.sites().flat_map(|a| problem.sites().map(move |b| length(a, b))).collect();
        problem = Problem::of_matrix("routes", kinds, distances, Positions::Unknown).unwrap();
    }
    problem = problem.with_demands((0..=towers).map(|_| rng.below(largest + 1) as u32).collect()).unwrap();
    (problem.rules.max_loop, problem.rules.max_chain) = (capacity, 0);
    problem
}

/// Runs so many moves with so many jobs out at once, and has every best design judged.
fn run(problem: &Problem, search: &mut Routing<'_>, moves: u64, threads: usize) -> Cost {
    let (mut jobs, mut spent, mut judged) = (VecDeque::new(), 0, Cost::MAX);
    while spent < moves {
        jobs.extend((jobs.len()..threads).map(|_| search.schedule.next(moves - spent)));
        let (done, work) = jobs.pop_front().unwrap().run(&|| false);
        search.schedule.absorb(done, work);
        spent += work;
        assert!(search.schedule.cost() <= judged);
        if search.schedule.cost() < judged {
            judged = search.schedule.cost();
            let verdict = judge_design(problem, &search.design());
            assert_eq!((verdict.violations, verdict.cost), (vec![], Some(judged)));
        }
    }
    judged
}

/// The best tour of every set of towers (Held and Karp, 1962), and then the best partition into sets.
fn optimum(problem: &Problem) -> Cost {
    let (hub, towers) = (problem.hubs().next().unwrap(), Vec::from_iter(problem.towers()));
    let members = |set: usize| (0..towers.len()).filter(move |tower| set >> tower & 1 == 1);
    let mut paths = vec![vec![0; towers.len()]; 1 << towers.len()];
    let (mut linked, mut best) = (vec![None], vec![0]);
    for set in 1..paths.len() {
        for last in members(set) {
            let before = set ^ 1 << last;
            let via = members(before).map(|prev| paths[before][prev] + problem.distance(towers[prev], towers[last]));
            paths[set][last] = via.min().unwrap_or(problem.distance(hub, towers[last]));
        }
        let fits = problem.load(members(set).map(|tower| &towers[tower])) <= problem.rules.max_loop;
        linked.push(
            members(set).map(|last| paths[set][last] + problem.distance(towers[last], hub)).min().filter(|_| fits),
        );
        let parts = (1..=set).filter(|part| part & set == *part);
        best.push(parts.filter_map(|part| Some(linked[part]? + best[set ^ part])).min().unwrap());
    }
    best[paths.len() - 1]
}

#[test]
fn small_instances_end_at_the_optimum() {
    let mut rng = Rng::new(1);
    for case in 0..40 {
        let capacity = 9 + rng.below(20);
        let problem = problem(&mut rng, 1 + case % 10, 1000, 9, capacity);
        let mut search = Routing::new(&problem, 1).unwrap();
        assert_eq!(run(&problem, &mut search, 10_000, 1 + case % 3), optimum(&problem), "case {case}");
    }
}

#[test]
fn every_best_design_is_valid_on_any_number_of_threads() {
    let mut rng = Rng::new(2);
    for (towers, grid, largest, capacity, threads) in [
        (60, 3, 100, 100, 2),
        (150, 1000, 0, 1, 1),
        (300, 1000, 100, 500, 2),
        (300, 40, 3, 100, 5),
        (1300, 4, 9, 40, 1),
        (1300, 1000, 9, 60, 3),
        (1300, 1000, 2, 60, 16),
    ] {
        let problem = problem(&mut rng, towers, grid, largest, capacity);
        let mut search = Routing::new(&problem, 1).unwrap();
        let first = search.schedule.cost();
        let last = run(&problem, &mut search, 40_000, threads);
        assert!(last < first || (last == first && grid < 5), "{towers} towers: {first} to {last}");
    }
}

#[test]
fn a_limit_on_loops_holds_where_more_would_be_shorter() {
    // Every arc between towers is dearer than going home, but for those within a group of three.
    let length = |a: u32, b: u32| if a.min(b) == 0 || (a - 1) / 3 == (b - 1) / 3 { 10 } else { 20 + (a + b) % 2 };
    let distances = (0..31).flat_map(|a| (0..31).map(move |b| length(a, b))).collect();
    let kinds = [vec![SiteKind::Hub], vec![SiteKind::Tower; 30]].concat();
    let mut problem = Problem::of_matrix("spokes", kinds, distances, Positions::Unknown).unwrap();
    (problem.rules.max_loop, problem.rules.max_chain, problem.rules.loops_per_hub) = (9, 0, Some(5));
    let mut search = Routing::new(&problem, 1).unwrap();
    assert_eq!(run(&problem, &mut search, 20_000, 3), 400);
    assert!(search.design().loops.len() <= 5);
}

#[test]
fn two_starts_that_are_each_good_in_one_half_give_the_whole() {
    let problem = problem(&mut Rng::new(3), 200, 1000, 9, 50);
    let mut search = Routing::new(&problem, 1).unwrap();
    let cost = run(&problem, &mut search, 50_000, 1);
    let (good, mut merged) = (search.design(), Routing::new(&problem, 1).unwrap());
    let spoilt = |half: usize| {
        let apart =
            |ring: &Loop| Vec::from_iter(ring.towers.iter().map(|&tower| Loop { towers: vec![tower], ..ring.clone() }));
        let loops = good.loops.iter().enumerate();
        Design::new(
            loops.flat_map(|(index, ring)| if index % 2 == half { apart(ring) } else { vec![ring.clone()] }).collect(),
        )
    };
    merged.adopt_all([&spoilt(0), &spoilt(1)]);
    assert!(merged.schedule.cost() <= cost && cost < spoilt(0).cost(&problem).min(spoilt(1).cost(&problem)));
}

#[test]
fn other_problems_are_left_to_the_general_search() {
    let plain = problem(&mut Rng::new(4), 20, 1000, 9, 50);
    let changes: [fn(&mut Problem); 4] = [
        |problem| problem.rules.max_chain = 1,
        |problem| problem.rules.loops_per_hub = Some(1),
        |problem| problem.constraints.max_loop_length = Some(5000),
        |problem| problem.constraints.max_reach = Some(5000),
    ];
    for change in changes {
        let mut changed = plain.clone();
        change(&mut changed);
        assert!(Routing::new(&changed, 1).is_none());
    }
    let mut one_way =
        Problem::of_matrix("one way", vec![SiteKind::Hub, SiteKind::Tower], vec![0, 1, 2, 0], Positions::Unknown)
            .unwrap();
    one_way.rules.max_chain = 0;
    assert!(Routing::new(&plain, 1).is_some() && Routing::new(&one_way, 1).is_none());
}
