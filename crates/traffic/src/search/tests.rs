//! The fast scorer against the general LP solver.

use proptest::prelude::*;

use super::evaluator::Evaluator;
use super::state::State;
use super::{district, first_traffic};
use crate::anytime::Rng;
use crate::model::{Amount, BuiltIn, Problem, Settings, Topology};
use crate::replay::{Found, replay};

/// A ring with chords. Few distinct capacities and demands that equal them make the programs degenerate.
fn network(nodes: usize, rng: &mut Rng) -> Problem {
    let names: Vec<String> = (0..nodes).map(|node| node.to_string()).collect();
    let mut ends: Vec<(usize, usize)> = (0..nodes).map(|node| (node, (node + 1) % nodes)).collect();
    ends.extend((0..nodes).map(|node| ((node + 1) % nodes, if node % 3 == 0 { rng.below(nodes) } else { node })));
    let links = ends.iter().map(|&(from, to)| (&*names[from], &*names[to], rng.pick(&[10.0, 10.0, 20.0, 7.3])));
    let topology = Topology::from_links("ring", links.collect::<Vec<_>>()).unwrap();
    let settings = Settings {
        heuristic: rng.pick(&[BuiltIn::Pinning, BuiltIn::Pop, BuiltIn::BestOf]),
        paths: 1 + rng.below(4),
        threshold: Amount::Absolute(rng.pick(&[0.0, 2.5, 5.0, 10.0])),
        pin_hops: rng.pick(&[None, None, Some(2)]),
        groups: 1 + rng.below(3),
        splits: 1 + rng.below(3),
        ..Settings::default()
    };
    Problem::new(topology, &settings).unwrap()
}

proptest! {
    #![proptest_config(ProptestConfig { cases: 60, rng_seed: proptest::test_runner::RngSeed::Fixed(1), ..ProptestConfig::default() })]

    #[test]
    fn a_whole_board_scores_as_the_general_solver_does(seed: u64, nodes in 2..7usize) {
        let mut rng = Rng::new(seed);
        let problem = network(nodes, &mut rng);
        let mut evaluator = Evaluator::whole(&problem).unwrap();
        for step in 0..400 {
            let member = rng.below(evaluator.members.len());
            let amount = rng.pick(&evaluator.members[member].choices) * rng.pick(&[1.0, 1.0, 1.0, 0.37, 0.0]);
            if evaluator.pinned_part(member, amount) <= evaluator.pinnable(member) {
                evaluator.set(member, amount);
            }
            // A solve that is cut short must leave the next one exact.
            evaluator.optimal.value(rng.unit() * 100.0);
            let gap = evaluator.gap();
            if step % 20 == 0 {
                let truth = replay(&problem, &evaluator.demands()).unwrap();
                prop_assert!(truth.is_valid() && (truth.gap - gap).abs() < 1e-7, "{} and {gap}", truth.gap);
            }
        }
    }

    #[test]
    fn a_district_never_lowers_the_true_gap(seed: u64) {
        let mut rng = Rng::new(seed);
        let problem = network(24, &mut rng);
        let mut found = first_traffic(&problem).unwrap();
        for _ in 0..2 {
            let mut state = State::of(&found);
for _ in 0..2 { district::improve(&problem, &mut state, &mut rng, &|| false); }
            let next = Found::judge(&problem, state.demands, &|| false).unwrap();
            prop_assert!(next.replay.gap >= found.replay.gap - 1e-6, "{} after {}", next.replay.gap, found.replay.gap);
            found = next;
        }
    }
}
