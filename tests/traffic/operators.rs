//! Failures, utilisation, measured series, overflow and causes, on cases worked by hand and against brute force.

use ringwright::Budget;
use ringwright::traffic::{
    self, Amount, BuiltIn, Demands, Known, Matrix, Objective, Options, Outcome, Pair, Problem, Settings, Splits,
    Topology,
};

use crate::{demands, diamond};

fn attack(problem: &Problem, iterations: u64) -> Outcome {
    let mut options = Options::new(Budget::iterations(iterations));
    options.threads = 2.try_into().ok();
    traffic::attack(problem, &options, |_| {}).unwrap()
}

/// Two-way links between nodes with one-letter ids.
fn network(links: &[(&str, f64)]) -> Topology {
    let mut topology = Topology::new("net");
    links.iter().for_each(|&(ends, capacity)| topology.add_link(&ends[..1], &ends[1..], capacity, true).unwrap());
    topology
}

fn problem(topology: Topology, change: impl FnOnce(&mut Settings)) -> Problem {
    let mut settings = Settings::default();
    change(&mut settings);
    Problem::new(topology, &settings).unwrap()
}

fn pair(problem: &Problem, ends: &str) -> Pair {
    *demands(problem, &[(ends, 0.0)]).keys().next().unwrap()
}

fn triangle() -> Topology {
    network(&[("ab", 10.0), ("bc", 10.0), ("ac", 10.0)])
}

#[test]
fn after_a_failure_paths_are_found_again_unless_they_are_kept() {
    for (keep_paths, paths, pinned_hops) in [(false, 1, Some(2)), (true, 1, None), (true, 2, Some(2))] {
        let whole = problem(triangle(), |settings| (settings.keep_paths, settings.paths) = (keep_paths, paths));
        let cut = whole.with_failures(&[pair(&whole, "ca")]).unwrap();
        for ends in ["ac", "ca"] {
            assert_eq!(cut.paths(pair(&cut, ends)).first().map(Vec::len), pinned_hops);
            let verdict = traffic::replay(&cut, &demands(&cut, &[(ends, 30.0)])).unwrap();
            assert_eq!((verdict.is_valid(), verdict.optimal_flow), pinned_hops.map_or((false, 0.0), |_| (true, 10.0)));
        }
    }
    let whole = diamond(|_| {});
    assert!(whole.with_failures(&[pair(&whole, "ad")]).is_err());
}

#[test]
fn the_worst_failure_is_that_of_attacking_each_cut_network_in_turn() {
    let links = [
        ("ab", 10.0),
        ("bc", 10.0),
        ("cd", 10.0),
        ("de", 10.0),
        ("ea", 10.0),
        ("ac", 10.0),
        ("bd", 10.0),
        ("ce", 10.0),
    ];
    let settings = |settings: &mut Settings| (settings.threshold, settings.paths) = (Amount::Absolute(1.0), 2);
    let without = |gone: usize| {
        let mut left = links.to_vec();
        left.remove(gone);
        attack(&problem(network(&left), settings), 20_000).replay.gap
    };
    let truth = (0..links.len()).map(without).fold(0.0, f64::max);
    let whole = problem(network(&links), |own| {
        settings(own);
        own.failures = 1;
    });
    let outcome = attack(&whole, 150_000);
    assert!(truth > attack(&problem(network(&links), settings), 20_000).replay.gap + 0.5);
    assert!(outcome.replay.gap > truth - 1e-4, "{} and {truth}", outcome.replay.gap);
    let cut = whole.with_failures(&outcome.replay.failed_links).unwrap();
    assert_eq!(traffic::replay(&cut, &outcome.demands).unwrap().gap, outcome.replay.gap);
}

#[test]
fn every_heuristic_and_objective_takes_failures_in_both_meanings() {
    for heuristic in [BuiltIn::Pinning, BuiltIn::Pop, BuiltIn::BestOf, BuiltIn::Ecmp] {
        for (keep_paths, objective) in [(false, None), (true, None), (true, Some(Objective::Utilisation))] {
            let whole =
                problem(network(&[("ab", 10.0), ("bc", 10.0), ("cd", 20.0), ("da", 10.0), ("ac", 5.0)]), |settings| {
                    (settings.heuristic, settings.keep_paths, settings.objective) = (heuristic, keep_paths, objective);
                    (settings.failures, settings.threshold, settings.splits) = (2, Amount::Percent(40.0), 2);
                });
            let outcome = attack(&whole, 30_000);
            let verdict =
                traffic::replay(&whole.with_failures(&outcome.replay.failed_links).unwrap(), &outcome.demands).unwrap();
            let idle = f64::from(whole.objective() == Objective::Utilisation);
            assert!(
                verdict.gap == outcome.replay.gap && verdict.gap > idle,
                "{heuristic:?} {keep_paths} {objective:?}"
            );
            assert!(outcome.replay.failed_links.len() <= 2 && outcome.proven == (heuristic == BuiltIn::Ecmp));
        }
    }
}

#[test]
fn ecmp_splits_at_each_node_and_follows_the_weights() {
    // Of three shortest paths from a to e, two go by b, which gets only half all the same.
    let fork = network(&["ab", "ac", "bx", "by", "cz", "xe", "ye", "ze"].map(|ends| (ends, 10.0)));
    let ecmp = problem(fork, |settings| settings.heuristic = BuiltIn::Ecmp);
    let loads = traffic::replay(&ecmp, &demands(&ecmp, &[("ae", 8.0)])).unwrap().heuristic_loads;
    assert_eq!(loads.iter().step_by(2).copied().collect::<Vec<_>>(), [4.0, 4.0, 2.0, 2.0, 4.0, 2.0, 2.0, 4.0]);

    let gap_on = |weights: [f64; 3]| {
        let mut topology = triangle();
        for ([from, to], weight) in [["a", "b"], ["b", "c"], ["a", "c"]].into_iter().zip(weights) {
            topology.set_weight(from, to, weight).unwrap();
        }
        let ecmp = problem(topology, |settings| settings.heuristic = BuiltIn::Ecmp);
        traffic::replay(&ecmp, &demands(&ecmp, &[("ac", 20.0)])).unwrap().gap
    };
    assert_eq!([[1.0, 1.0, 1.0], [0.1, 0.2, 0.3], [1.0, 1.0, 3.0]].map(gap_on), [2.0, 1.0, 2.0]);
}

#[test]
fn no_traffic_beats_the_exact_worst_case_of_ecmp() {
    let mut rng = fastrand::Rng::with_seed(1);
    for round in 0..12 {
        let links = ["ab", "bc", "cd", "de", "ea", "ac", "bd"].map(|ends| (ends, f64::from(rng.u8(1..5))));
        let (mut settings, mut known) = (Settings::default(), Known::default());
        settings.heuristic = BuiltIn::Ecmp;
        let pairs = Problem::new(network(&links), &settings).unwrap().pairs().to_vec();
        let measured: Demands = pairs.iter().step_by(4).map(|&pair| (pair, f64::from(rng.u8(1..9)))).collect();
        if round % 2 == 1 {
            (settings.within, known.series) = (Some(0.5), vec![traffic::Matrix::new("measured", measured.clone())]);
        }
        let ecmp = Problem::from_data(network(&links), &settings, known).unwrap();
        let outcome = attack(&ecmp, 1_000);
        assert!(outcome.proven && outcome.upper_bound == Some(outcome.replay.gap), "round {round}");
        assert!(round % 2 == 1 || outcome.replay.optimal_utilisation == Some(1.0));
        for _ in 0..60 {
            let traffic: Demands = match round % 2 {
                0 => (0..3).map(|_| (pairs[rng.usize(..pairs.len())], f64::from(rng.u8(1..4)))).collect(),
                _ => measured.iter().map(|(&pair, demand)| (pair, demand * (0.5 + f64::from(rng.bool())))).collect(),
            };
            let verdict = traffic::replay(&ecmp, &traffic).unwrap();
            assert!(verdict.is_valid() && verdict.gap < outcome.replay.gap + 1e-6, "round {round}");
        }
    }
    assert_eq!(attack(&problem(triangle(), |settings| settings.heuristic = BuiltIn::Ecmp), 100).replay.gap, 2.0);
}

#[test]
fn utilisation_is_taken_at_an_optimum_of_one() {
    // Pinned, 15 go over one link of 10, where optimal routing would use both paths.
    let pinning = problem(triangle(), |settings| {
        (settings.objective, settings.threshold) = (Some(Objective::Utilisation), Amount::Absolute(15.0));
    });
    let verdict = traffic::replay(&pinning, &demands(&pinning, &[("ac", 15.0)])).unwrap();
    assert_eq!((verdict.optimal_utilisation, verdict.heuristic_utilisation, verdict.gap), (Some(0.75), Some(1.5), 2.0));
    let worst = attack(&pinning, 20_000).replay;
    assert!(worst.gap >= 1.5 && (worst.optimal_utilisation.unwrap() - 1.0).abs() < 1e-2, "{worst:?}");
}

#[test]
fn pop_keeps_to_the_users_splits() {
    let flow_with = |groups: [usize; 3]| {
        let topology = Topology::from_links("line", [("a", "b", 10.0), ("b", "c", 10.0)]).unwrap();
        let pairs = [(0, 1), (0, 2), (1, 2)].map(|(source, target)| Pair { source, target });
        let (mut settings, mut known) = (Settings::default(), Known::default());
        (settings.heuristic, known.splits) =
            (BuiltIn::Pop, Some(Splits::new(2, vec![pairs.into_iter().zip(groups).collect()])));
        let pop = Problem::from_data(topology, &settings, known)?;
        traffic::replay(&pop, &demands(&pop, &[("ab", 5.0), ("ac", 5.0)])).map(|verdict| verdict.heuristic_flow)
    };
    assert_eq!((flow_with([0, 0, 0]).unwrap(), flow_with([0, 1, 0]).unwrap()), (5.0, 10.0));
    assert!(flow_with([0, 2, 0]).unwrap_err().to_string().contains("a to c no group"));
}

#[test]
fn each_measured_matrix_has_its_gap_and_the_worst_traffic_is_near_one() {
    let plain = diamond(|_| {});
    let matrix = |name: &str, list: &[(&str, f64)]| Matrix::new(name, demands(&plain, list));
    let (mut settings, mut known) = (Settings::default(), Known::default());
    (settings.threshold, settings.within) = (Amount::Absolute(5.0), Some(0.25));
    known.series = vec![
        matrix("night", &[("ad", 1.0), ("ab", 10.0)]),
        matrix("noon", &[("ad", 4.0), ("ab", 6.0), ("bd", 6.0)]),
        matrix("storm", &[("ad", 5.0), ("ab", 5.0), ("ac", 1.0)]),
    ];
    let series = Problem::from_data(plain.topology().clone(), &settings, known).unwrap();
    let outcome = attack(&series, 60_000);
    assert_eq!(outcome.series.iter().map(|matrix| matrix.gap).collect::<Vec<_>>(), [Some(1.0), Some(0.0), Some(0.0)]);
    // 5 is pinned beside 7.5 on each of two links of 10.
    assert_eq!((outcome.replay.gap, outcome.near.as_deref()), (5.0, Some("noon")));
    assert!(traffic::replay(&series, &outcome.demands).unwrap().is_valid());
    let sum = demands(&plain, &[("ad", 5.0), ("ab", 16.0), ("bd", 6.0)]);
    assert!(!traffic::replay(&series, &sum).unwrap().is_valid());
}

#[test]
fn the_smallest_overflow_is_found_where_there_is_one() {
    let overflow = |threshold: f64, max_nonzero: Option<usize>| {
        let pinning =
            diamond(|settings| (settings.threshold, settings.max_nonzero) = (Amount::Absolute(threshold), max_nonzero));
        let overflow = attack(&pinning, 1).overflow?;
        assert!(
            traffic::replay(&pinning, &overflow.demands).unwrap().violations[0].contains("pinned demands overflow")
        );
        Some((overflow.demands.len(), overflow.load))
    };
    assert_eq!(
        [(5.0, None), (6.0, None), (6.0, Some(1)), (11.0, None)].map(|case| overflow(case.0, case.1)),
        [None, Some((2, 10.01)), None, Some((1, 10.01))]
    );
}

#[test]
fn each_cause_loses_its_flow_alone_and_they_add_up_to_the_gap() {
    let mut several = 0;
    for (case, heuristic) in [BuiltIn::Pinning, BuiltIn::Pop].into_iter().cycle().take(12).enumerate() {
        let whole = problem(traffic::example(), |settings| {
            (settings.heuristic, settings.paths, settings.threshold) = (heuristic, 1 + case / 8, Amount::Percent(20.0));
            settings.max_nonzero = Some(6 + 2 * (case % 8));
        });
        let outcome = attack(&whole, 10_000);
        let causes = outcome.causes(&whole);
        assert!((causes.iter().map(|cause| cause.lost).sum::<f64>() - outcome.replay.gap).abs() < 1e-6, "case {case}");
        for cause in &causes {
            let alone = cause.pairs.iter().map(|pair| (*pair, outcome.demands[pair])).collect();
            assert!((traffic::replay(&whole, &alone).unwrap().gap - cause.lost).abs() < 1e-6, "case {case}");
        }
        several += usize::from(causes.len() > 1);
    }
    assert!(several >= 3, "{several}");
    let pinning = diamond(|settings| (settings.paths, settings.threshold) = (2, Amount::Absolute(5.0)));
    assert_eq!(
        attack(&pinning, 20_000).causes(&pinning)[0].sentence,
        "Pinning a → d takes 5 of the 10 on the link a → b, and likewise on 1 more link, so 10 less is carried, at the cost of \
         a → b and b → d."
    );
}

#[test]
fn a_network_of_two_thousand_nodes_has_a_gap_after_one_step() {
    let (mut topology, mut rng) = (Topology::new("large"), fastrand::Rng::with_seed(1));
    for (from, to) in (1..2000).flat_map(|node| [(node, node - 1), (node, rng.usize(..node))]) {
        topology.add_link(&from.to_string(), &to.to_string(), 100.0, true).unwrap();
    }
    assert!(attack(&problem(topology, |_| {}), 1).replay.gap > 500.0);
}
