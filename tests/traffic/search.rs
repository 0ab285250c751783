//! The search and the prover against brute force and known optima.

use ringwright::Budget;
use ringwright::traffic::{
    self, Amount, BuiltIn, Demands, Heuristic, Options, Outcome, Problem, Recipe, Routing, Settings, Topology,
};

use crate::diamond;
use crate::support::Desk;

fn attack(problem: &Problem, iterations: u64, prove: bool) -> Outcome {
    let mut options = Options::new(Budget::iterations(iterations));
    (options.prove, options.threads) = (prove, 2.try_into().ok());
    traffic::attack(problem, &options, |_| {}).unwrap()
}

fn brute_force(problem: &Problem, levels: &[f64], room: usize, from: usize, demands: &mut Demands) -> f64 {
    let mut best = traffic::replay(problem, demands).unwrap().gap;
    for (index, &pair) in problem.pairs().iter().enumerate().skip(from).filter(|_| room > 0) {
        for &level in levels {
            demands.insert(pair, level);
            best = best.max(brute_force(problem, levels, room - 1, index + 1, demands));
        }
        demands.remove(&pair);
    }
    best
}

#[test]
fn small_challenges_reach_and_prove_the_optimum_of_brute_force() {
    let ring = ["ab", "bc", "cd", "da", "ba", "cb", "dc", "ad"].map(|ends| (&ends[..1], &ends[1..], 1.0));
    let base = Problem::new(Topology::from_links("ring", ring).unwrap(), &Settings::default()).unwrap();
    let (mut with_a_gap, mut cut_short) = (0, 0);
    for seed in 0..24 {
        let mut recipe = Recipe::default();
        (recipe.seed, recipe.pairs, recipe.max_nonzero, recipe.groups) = (seed, 7, 4, 2 + seed as usize % 2);
        (recipe.levels, recipe.threshold) =
            (if seed % 3 == 0 { vec![7.0, 15.0, 20.0, 40.0] } else { vec![14.0, 30.0] }, 15.0);
        recipe.pairs -= recipe.levels.len() / 4;
        let problem = traffic::generate(&base, &recipe).unwrap();
        let truth = brute_force(&problem, &recipe.levels, recipe.max_nonzero, 0, &mut Demands::new());
        assert!((attack(&problem, 20_000, false).replay.gap - truth).abs() < 1e-6, "seed {seed}");
        let proof = attack(&problem, 10_000_000, true);
        assert!(proof.proven && (proof.upper_bound.unwrap() - truth).abs() < 1e-6, "seed {seed}");
        with_a_gap += usize::from(truth > 0.0);
        cut_short += bounds_hold(&problem, truth, &format!("seed {seed}"));
    }
    assert!(with_a_gap > 12 && cut_short > 12, "{with_a_gap} {cut_short}");
}

/// Asserts that runs of any length give a bound, and none below `reached`, a gap that brute force found. Returns how
/// many of them stopped short of that gap: there, a bound that is too low cannot hide behind the run's own traffic.
fn bounds_hold(problem: &Problem, reached: f64, case: &str) -> usize {
    let stops_short = |&iterations: &u64| {
        let outcome = attack(problem, iterations, true);
        let bound = outcome.upper_bound.unwrap_or_else(|| panic!("{case}: no bound after {iterations}"));
        assert!(bound > reached - 1e-6, "{case}: {bound} after {iterations}, but {reached} can be reached");
        assert!(!outcome.proven || outcome.replay.gap > reached - 1e-6, "{case}: a false proof after {iterations}");
        outcome.replay.gap < reached - 1e-6
    };
    [1, 30, 1000].into_iter().filter(stops_short).count()
}

#[test]
fn no_traffic_on_a_small_topology_beats_the_bound() {
    let mut cut_short = 0;
    for heuristic in [BuiltIn::Pinning, BuiltIn::Pop, BuiltIn::BestOf] {
        for (paths, max_nonzero) in [(1, None), (2, None), (2, Some(3))] {
            let problem = diamond(|settings| {
                (settings.heuristic, settings.paths, settings.max_nonzero) = (heuristic, paths, max_nonzero);
                (settings.threshold, settings.max_demand) = (Amount::Absolute(5.0), Some(Amount::Absolute(10.0)));
                settings.splits = 1;
            });
            let reached = brute_force(&problem, &[5.0, 10.0], max_nonzero.unwrap_or(5), 0, &mut Demands::new());
            let case = format!("{heuristic:?}, {paths} paths, {max_nonzero:?}");
            assert!(reached > 0.0, "{case}");
            cut_short += bounds_hold(&problem, reached, &case);
        }
    }
    assert!(cut_short > 5, "{cut_short}");
}

#[test]
fn the_diamond_loses_twice_the_threshold_to_just_three_demands() {
    let problem = diamond(|settings| (settings.paths, settings.threshold) = (2, Amount::Absolute(5.0)));
    let outcome = attack(&problem, 20_000, true);
    assert_eq!((outcome.replay.gap, outcome.demands.len()), (10.0, 3));
    assert!(outcome.upper_bound.unwrap() >= 10.0);
    assert!(outcome.demands.values().all(|&demand| demand <= 5.0 || demand > 5.001));
}

#[test]
fn better_traffic_that_another_run_saves_meanwhile_is_kept() {
    let problem = diamond(|settings| (settings.paths, settings.threshold) = (2, Amount::Absolute(5.0)));
    let (desk, better) = (Desk::new(), attack(&problem, 20_000, false).to_json(&problem));
    let mut options = Options::new(Budget::iterations(0));
    options.target = Some(0.0);
    assert!(traffic::attack(&problem, &options, |_| {}).unwrap().replay.gap < 10.0);
    options.out = Some(desk.path("r.json"));
    let outcome = traffic::attack(&problem, &options, |_| _ = desk.write("r.json", &better)).unwrap();
    let saved = traffic::ResultFile::read(desk.path("r.json")).unwrap();
    assert_eq!((outcome.replay.gap, saved.claimed_gap()), (10.0, Some(10.0)));
}

#[test]
fn every_heuristic_and_limit_gives_allowed_traffic_under_its_bound() {
    for (case, heuristic) in [BuiltIn::Pinning, BuiltIn::Pop, BuiltIn::BestOf].into_iter().cycle().take(9).enumerate() {
        let mut settings = Settings::default();
        (settings.heuristic, settings.threshold, settings.paths) = (heuristic, Amount::Percent(20.0), 1 + case % 4);
        settings.max_nonzero = (case / 3 == 1).then_some(6);
        (settings.near_hops, settings.max_demand) =
            if case / 3 == 2 { (Some(1), Some(Amount::Percent(90.0))) } else { (None, None) };
        let problem = Problem::new(traffic::example(), &settings).unwrap();
        let outcome = attack(&problem, 20_000, true);
        let verdict = traffic::replay(&problem, &outcome.demands).unwrap();
        assert!(verdict.is_valid() && verdict.gap > 0.0 && verdict.gap == outcome.replay.gap, "case {case}");
        assert!(outcome.upper_bound.unwrap() >= verdict.gap);
    }
}

#[test]
fn a_users_heuristic_is_attacked_through_the_trait() {
    /// Carries a quarter of what fits on each pair's first link, and only for pairs next to each other.
    struct Timid;
    impl Heuristic for Timid {
        fn name(&self) -> &str {
            "timid"
        }
        fn route(&self, problem: &Problem, demands: &Demands) -> Option<Routing> {
            let mut routing = Routing::default();
            let near = demands.iter().filter(|&(&pair, _)| problem.paths(pair)[0].len() == 1);
            near.for_each(|(&pair, &demand)| routing.send(pair, 0, demand.min(10.0) / 4.0));
            Some(routing)
        }
    }
    assert_eq!(attack(&diamond(|_| {}).with_heuristic(Timid), 5_000, false).replay.gap, 30.0);
}
