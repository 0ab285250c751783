//! The costs that the search keeps up to date must be the checker's, after every kind of step.

use proptest::prelude::*;

use super::construct::first_solution;
use super::genetic::{Genetic, partition_crossover};
use super::local::{Removed, Skeleton, detour, recreate, rehang, ruin};
use super::state::{Fixed, LinkedDesign, Node, Penalty, Solution, Subproblem};
use super::whole_subproblem;
use crate::anytime::Rng;
use crate::formats::judge_design;
use crate::generate;
use crate::problem::{Cost, Design, Loop, Positions, Problem, RuleSet, Rules};

prop_compose! {
    fn instances()(
        towers in 1..50usize, hubs in 1..4usize, seed: u64, hub_anchors: bool, symmetric: bool,
        max_loop in 1..20usize, max_chain in 0..4usize, loops_per_hub in proptest::option::of(1..4usize),
        largest_demand in proptest::option::of(0..6usize),
    ) -> Problem {
        let city = generate(towers, hubs, seed).unwrap();
        // Coarse distances make ties and zeros.
        let length = |a, b| (city.distance(a, b) + if symmetric { city.distance(b, a) } else { 0 }) as u32 / 150;
        let distances = city.sites().flat_map(|a| city.sites().map(move |b| length(a, b))).collect();
        let kinds = city.sites().map(|site| city.kind(site)).collect();
        let mut problem = Problem::of_matrix("coarse", kinds, distances, Positions::Unknown).unwrap();
        let set = if hub_anchors { RuleSet::Contest2018 } else { RuleSet::Strict };
        problem.rules = Rules { set, max_loop, max_chain, loops_per_hub };
        if let Some(largest) = largest_demand {
            let mut rng = Rng::new(seed);
            problem = problem.with_demands(city.sites().map(|_| rng.below(largest.min(max_loop) + 1) as u32).collect()).unwrap();
            problem.rules.loops_per_hub = None;
        }
        problem
    }
}

fn assert_checks(problem: &Problem, subproblem: &Subproblem, solution: &Solution) {
    let loops = Fixed::default().assemble(solution.loops.iter().map(|ring| subproblem.outward(ring)));
    let verdict = judge_design(problem, &Design::new(loops));
    assert_eq!((verdict.violations, verdict.cost), (vec![], Some(solution.cost)));
}

proptest! {
    #![proptest_config(ProptestConfig { cases: 100, rng_seed: proptest::test_runner::RngSeed::Fixed(1), failure_persistence: None, ..ProptestConfig::default() })]

    #[test]
    fn every_move_and_roll_back_keeps_the_checkers_cost(problem in instances(), seed: u64) {
        prop_assume!(problem.ensure_feasible().is_ok());
        let (subproblem, mut rng, mut removed) = (whole_subproblem(&problem, &Fixed::default()), Rng::new(seed), Removed::default());
        let mut network = LinkedDesign::of(&subproblem, &first_solution(&subproblem, &mut rng).unwrap().loops);
        for step in 0..120 {
            let before = network.solution();
            let (centre, ceiling) = (rng.below(subproblem.towers) as Node, before.cost + rng.below(8) as Cost);
            network.penalty = if rng.chance(0.5) { Penalty::new(&subproblem, 0.5) } else { Penalty::FORBIDDEN };
            let is_made = match step % 3 {
                1 if subproblem.max_chain > 0 => detour(&mut network, centre, ceiling, &mut rng, &mut removed),
                2 if subproblem.max_chain > 0 => rehang(&mut network, centre, ceiling, &mut rng),
                _ => {
                    ruin(&mut network, centre, &mut rng, &mut removed);
                    recreate(&mut network, &mut removed, ceiling, &mut rng)
                }
            };
            if is_made {
                let excess = |ring: &Loop| Cost::from(subproblem.load(&ring.towers) - subproblem.max_loop).max(0);
                prop_assert_eq!(network.excess, network.solution().loops.iter().map(excess).sum::<Cost>());
                prop_assert!(network.penalised_cost() <= ceiling);
            }
            if is_made && network.excess == 0 {
                network.commit();
            } else {
                network.roll_back();
                prop_assert_eq!(&network.solution().loops, &before.loops);
            }
            assert_checks(&problem, &subproblem, &network.solution());
            assert_checks(&problem, &subproblem, &partition_crossover(&subproblem, &network.solution(), &before));
        }
    }

    #[test]
    fn reanchoring_never_costs_and_stays_valid(problem in instances(), seed: u64) {
        let (subproblem, mut rng) = (whole_subproblem(&problem, &Fixed::default()), Rng::new(seed));
        if subproblem.symmetric && subproblem.max_chain > 0 {
            let first = first_solution(&subproblem, &mut rng).unwrap();
            let mut skeleton = Skeleton::of(&subproblem, &first);
            skeleton.improve();
            skeleton.reroute(5.0, &mut rng, &|| false);
            let better = skeleton.solution().unwrap();
            prop_assert!(better.cost <= first.cost);
            assert_checks(&problem, &subproblem, &better);
        }
    }

    #[test]
    fn every_offspring_has_the_checkers_cost(problem in instances(), seed: u64) {
        prop_assume!(problem.ensure_feasible().is_ok());
        let (subproblem, mut rng) = (whole_subproblem(&problem, &Fixed::default()), Rng::new(seed));
        let first = first_solution(&subproblem, &mut rng).unwrap();
        let mut search = Genetic::new(subproblem, first, rng);
        for _ in 0..30 {
            let (offspring, moves) = search.next(3000).run(&|| false);
            offspring.member.iter().for_each(|member| assert_checks(&problem, &search.subproblem, &member.solution));
            search.absorb(offspring, moves);
        }
    }
}
