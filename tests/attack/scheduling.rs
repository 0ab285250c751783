//! Packet scheduling, against cases worked by hand and brute force.

use ringwright::Budget;
use ringwright::attack::{self, Input, Options, Problem, Rng, Scheduler, Scheduling};

/// The judge's costs, which the search's must equal.
fn costs(problem: &dyn Problem, input: &Input) -> (f64, f64) {
    let (judged, _) = problem.judge(input, &|| false).unwrap().unwrap();
    assert_eq!(problem.score(input, &|| false).unwrap(), Some(judged), "{input:?}");
    (judged.heuristic, judged.reference)
}

#[test]
fn schedules_cost_what_they_do_by_hand() {
    // SP-PIFO sends 3, 3, 0, 4, 1.
    let problem = Scheduling::new(5, 4, 2).problem(None).unwrap();
    assert_eq!(costs(&problem, &Input(vec![vec![4.0, 3.0, 3.0, 0.0, 1.0]])), (21.0, 8.0));
    // AIFO holds the first 1. Both ranks in its window are then lower than the 2, which it drops, and the 0 waits.
    // PIFO sends the 0 and the 1.
    let mut setup = Scheduling::new(3, 3, 1);
    (setup.heuristic, setup.buffer, setup.burst) = (Scheduler::Aifo, Some(2), 0.0);
    let input = Input(vec![vec![1.0, 2.0, 0.0], vec![3.0, 0.0]]);
    assert_eq!(costs(&setup.problem(None).unwrap(), &input), (9.0 + 3.0, 9.0 + 2.0));
}

#[test]
fn the_search_and_the_judge_agree_on_every_scheduler() {
    let mut rng = Rng::new(1);
    for _ in 0..2000 {
        let mut setup = Scheduling::new(1 + rng.below(12), 1 + rng.below(8), 1 + rng.below(4));
        (setup.heuristic, setup.against) = (Scheduler::Aifo, rng.pick(&[Scheduler::Pifo, Scheduler::SpPifo]));
        (setup.buffer, setup.window) = (rng.pick(&[None, Some(3), Some(7)]), Some(1 + rng.below(9)));
        let problem = setup.problem(None).unwrap();
        costs(&problem, &problem.draw(&mut rng));
    }
}

#[test]
fn sp_pifo_is_attacked_as_well_as_by_brute_force() {
    for (packets, max_rank, queues) in [(5, 4, 2), (6, 6, 3), (8, 4, 2), (8, 4, 3)] {
        let problem = Scheduling::new(packets, max_rank, queues).problem(None).unwrap();
        let base = max_rank + 1;
        let gap = |code: usize| {
            let ranks = (0..packets).map(|place| (code / base.pow(place as u32) % base) as f64).collect();
            problem.score(&Input(vec![ranks]), &|| false).unwrap().unwrap().gap
        };
        let worst = (0..base.pow(packets as u32)).map(gap).fold(0.0, f64::max);
        let found = attack::attack(&problem, &Options::new(Budget::iterations(50_000)), |_| {}).unwrap();
        assert_eq!((found.score.gap, found.proven), (worst, false));
    }
}
