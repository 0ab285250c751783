//! The costs that the search keeps up to date must be the checker's, after every kind of step.

use proptest::prelude::*;

use super::construct::first_solution;
use super::genetic::{Genetic, partition_crossover};
use super::local::{Removed, Skeleton, detour, recreate, rehang, ruin};
use super::state::{Fixed, LinkedDesign, Node, Penalty, Solution, Subproblem};
use super::whole_problem;
use crate::anytime::Rng;
use crate::check::check;
use crate::generate::generate;
use crate::model::{Cost, Design, Instance, Loop, Positions, RuleSet, Rules};

prop_compose! {
    fn instances()(
        towers in 1..50usize, hubs in 1..4usize, seed: u64, hub_anchors: bool, symmetric: bool,
        max_loop in 1..20usize, max_chain in 0..4usize, loops_per_hub in proptest::option::of(1..4usize),
        largest_demand in proptest::option::of(0..6usize),
    ) -> Instance {
        let city = generate(towers, hubs, seed).unwrap();
        // Coarse distances make ties and zeros.
        let length = |a, b| (city.distance(a, b) + if symmetric { city.distance(b, a) } else { 0 }) as u32 / 150;
        let distances = city.sites().flat_map(|a| city.sites().map(move |b| length(a, b))).collect();
        let kinds = city.sites().map(|site| city.kind(site)).collect();
        let mut instance = Instance::new("coarse", kinds, distances, Positions::Unknown).unwrap();
        let set = if hub_anchors { RuleSet::Contest2018 } else { RuleSet::Strict };
        instance.rules = Rules { set, max_loop, max_chain, loops_per_hub };
        if let Some(largest) = largest_demand {
            let mut rng = Rng::new(seed);
            instance.set_demands(city.sites().map(|_| rng.below(largest.min(max_loop) + 1) as u32).collect()).unwrap();
            instance.rules.loops_per_hub = None;
        }
        instance
    }
}

fn assert_checks(instance: &Instance, problem: &Subproblem, solution: &Solution) {
    let loops = Fixed::default().assemble(solution.loops.iter().map(|ring| problem.outward(ring)));
    let verdict = check(instance, &Design { loops }.to_string());
    assert_eq!((verdict.violations, verdict.cost), (vec![], Some(solution.cost)));
}

proptest! {
    #![proptest_config(ProptestConfig { cases: 100, rng_seed: proptest::test_runner::RngSeed::Fixed(1), failure_persistence: None, ..ProptestConfig::default() })]

    #[test]
    fn every_move_and_roll_back_keeps_the_checkers_cost(instance in instances(), seed: u64) {
        prop_assume!(instance.ensure_feasible().is_ok());
        let (problem, mut rng, mut removed) = (whole_problem(&instance, &Fixed::default()), Rng::new(seed), Removed::default());
        let mut network = LinkedDesign::of(&problem, &first_solution(&problem, &mut rng).unwrap().loops);
        for step in 0..120 {
            let before = network.solution();
            let (centre, ceiling) = (rng.below(problem.towers) as Node, before.cost + rng.below(8) as Cost);
            network.penalty = if rng.chance(0.5) { Penalty::new(&problem, 0.5) } else { Penalty::FORBIDDEN };
            let is_made = match step % 3 {
                1 if problem.max_chain > 0 => detour(&mut network, centre, ceiling, &mut rng, &mut removed),
                2 if problem.max_chain > 0 => rehang(&mut network, centre, ceiling, &mut rng),
                _ => {
                    ruin(&mut network, centre, &mut rng, &mut removed);
                    recreate(&mut network, &mut removed, ceiling, &mut rng)
                }
            };
            if is_made {
                let excess = |ring: &Loop| Cost::from(problem.load(&ring.towers) - problem.max_loop).max(0);
                prop_assert_eq!(network.excess, network.solution().loops.iter().map(excess).sum::<Cost>());
                prop_assert!(network.penalised_cost() <= ceiling);
            }
            if is_made && network.excess == 0 {
                network.commit();
            } else {
                network.roll_back();
                prop_assert_eq!(&network.solution().loops, &before.loops);
            }
            assert_checks(&instance, &problem, &network.solution());
            assert_checks(&instance, &problem, &partition_crossover(&problem, &network.solution(), &before));
        }
    }

    #[test]
    fn reanchoring_never_costs_and_stays_valid(instance in instances(), seed: u64) {
        let (problem, mut rng) = (whole_problem(&instance, &Fixed::default()), Rng::new(seed));
        if problem.symmetric && problem.max_chain > 0 {
            let first = first_solution(&problem, &mut rng).unwrap();
            let mut skeleton = Skeleton::of(&problem, &first);
            skeleton.improve();
            skeleton.reroute(5.0, &mut rng, &|| false);
            let better = skeleton.solution().unwrap();
            prop_assert!(better.cost <= first.cost);
            assert_checks(&instance, &problem, &better);
        }
    }

    #[test]
    fn every_offspring_has_the_checkers_cost(instance in instances(), seed: u64) {
        prop_assume!(instance.ensure_feasible().is_ok());
        let (problem, mut rng) = (whole_problem(&instance, &Fixed::default()), Rng::new(seed));
        let first = first_solution(&problem, &mut rng).unwrap();
        let mut search = Genetic::new(problem, first, rng);
        for _ in 0..30 {
            let (offspring, moves) = search.next(3000).run(&|| false);
            offspring.member.iter().for_each(|member| assert_checks(&instance, &search.problem, &member.solution));
            search.absorb(offspring, moves);
        }
    }
}
