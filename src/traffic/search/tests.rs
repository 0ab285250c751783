//! The fast scorer against the general LP solver.

use proptest::prelude::*;

use super::state::State;
use super::{Board, Found, district};
use crate::anytime::Dice;
use crate::traffic::{Amount, BuiltIn, Problem, Settings, Topology, replay};

/// A ring with chords. Few distinct capacities and demands that equal them make the programs degenerate.
fn network(nodes: usize, dice: &mut Dice) -> Problem {
    let names: Vec<String> = (0..nodes).map(|node| node.to_string()).collect();
    let mut ends: Vec<(usize, usize)> = (0..nodes).map(|node| (node, (node + 1) % nodes)).collect();
    ends.extend((0..nodes).map(|node| ((node + 1) % nodes, if node % 3 == 0 { dice.below(nodes) } else { node })));
    let links = ends.iter().map(|&(from, to)| (&*names[from], &*names[to], dice.pick(&[10.0, 10.0, 20.0, 7.3])));
    let topology = Topology::from_links("ring", links.collect::<Vec<_>>()).unwrap();
    let settings = Settings {
        heuristic: dice.pick(&[BuiltIn::Pinning, BuiltIn::Pop, BuiltIn::BestOf]),
        paths: 1 + dice.below(4),
        threshold: Amount::Absolute(dice.pick(&[0.0, 2.5, 5.0, 10.0])),
        pin_hops: dice.pick(&[None, None, Some(2)]),
        groups: 1 + dice.below(3),
        splits: 1 + dice.below(3),
        ..Settings::default()
    };
    Problem::new(topology, &settings).unwrap()
}

proptest! {
    #![proptest_config(ProptestConfig { cases: 60, rng_seed: proptest::test_runner::RngSeed::Fixed(1), ..ProptestConfig::default() })]

    #[test]
    fn a_whole_board_scores_as_the_general_solver_does(seed: u64, nodes in 2..7usize) {
        let mut dice = Dice::new(seed);
        let problem = network(nodes, &mut dice);
        let mut board = Board::whole(&problem).unwrap();
        for step in 0..400 {
            let member = dice.below(board.members.len());
            let amount = dice.pick(&board.members[member].choices) * dice.pick(&[1.0, 1.0, 1.0, 0.37, 0.0]);
            if board.pinned_part(member, amount) <= board.pinnable(member) {
                board.set(member, amount);
            }
            // A solve that is cut short must leave the next one exact.
            board.optimal.value(dice.unit() * 100.0);
            let gap = board.gap();
            if step % 20 == 0 {
                let truth = replay(&problem, &board.demands()).unwrap();
                prop_assert!(truth.is_valid() && (truth.gap - gap).abs() < 1e-7, "{} and {gap}", truth.gap);
            }
        }
    }

    #[test]
    fn a_district_never_lowers_the_true_gap(seed: u64) {
        let mut dice = Dice::new(seed);
        let problem = network(24, &mut dice);
        let mut found = super::first_traffic(&problem).unwrap();
        for _ in 0..2 {
            let mut state = State::of(&found);
            (0..2).for_each(|_| _ = district::improve(&problem, &mut state, &mut dice, &|| false));
            let next = Found::judge(&problem, state.demands, &|| false).unwrap();
            prop_assert!(next.replay.gap >= found.replay.gap - 1e-6, "{} after {}", next.replay.gap, found.replay.gap);
            found = next;
        }
    }
}
