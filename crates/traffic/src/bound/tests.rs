//! The prover alone, with no search to lift its bound, against brute force.

use super::Prover;
use crate::generate::{Recipe, generate};
use crate::model::{Demands, Problem, Settings, Topology};
use crate::replay::replay;

fn brute_force(problem: &Problem, levels: &[f64], from: usize, demands: &mut Demands) -> f64 {
    let mut best = replay(problem, demands).unwrap().gap;
    for index in (from..problem.pairs().len()).filter(|_| demands.len() < problem.max_nonzero()).collect::<Vec<_>>() {
        for &level in levels {
            demands.insert(problem.pairs()[index], level);
            best = best.max(brute_force(problem, levels, index + 1, demands));
        }
        demands.remove(&problem.pairs()[index]);
    }
    best
}

#[test]
fn the_bound_is_valid_after_every_job_and_ends_at_the_optimum() {
    let ring = ["ab", "bc", "cd", "da", "ba", "cb", "dc", "ad"].map(|ends| (&ends[..1], &ends[1..], 1.0));
    let base = Problem::new(Topology::from_links("ring", ring).unwrap(), &Settings::default()).unwrap();
    let mut with_a_gap = 0;
    for seed in 0..12 {
        let levels = vec![14.0, 30.0];
        let recipe = Recipe { pairs: 7, levels, max_nonzero: 4, threshold: 15.0, groups: 2, seed };
        let problem = generate(&base, &recipe).unwrap();
        let truth = brute_force(&problem, &recipe.levels, 0, &mut Demands::new());
        let (mut prover, mut gap) = (Prover::new(&problem), 0.0);
        while let Some(job) = prover.next(gap) {
            gap = prover.absorb(job.run(&|| false).0).map_or(gap, |found| found.replay.gap);
            assert!(prover.bound().unwrap() > truth - 1e-6, "seed {seed}");
        }
        assert!((prover.bound().unwrap() - truth).abs() < 1e-6, "seed {seed}");
        with_a_gap += usize::from(truth > 0.0);
    }
    assert!(with_a_gap > 5, "{with_a_gap}");
}
