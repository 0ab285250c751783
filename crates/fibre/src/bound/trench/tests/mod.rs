//! Bounds against brute force on tiny street graphs.

mod choices;

use serde_json::{Value, json};

use crate::anytime::Rng;
use crate::bound::Prover;
use crate::certificate::{Certificate, check_certificate};
use crate::formats::EXAMPLE_PRICES;
use crate::instance::Instance;
use crate::problem::{Cost, Problem};
use crate::tests::tiny::{TRENCH_ONLY, map, optimum, random_map};

/// The certificate after each job, each of which proves what the prover expects.
fn certificates(problem: &Problem, ceiling: Cost) -> Vec<Certificate> {
    let (mut prover, mut all) = (Prover::new(problem), Vec::<Certificate>::new());
    while let Some(job) = prover.next(ceiling, || unreachable!()) {
        prover.absorb(job.run(&|| false).0);
        if all.last().is_none_or(|last| last.lower_bound < prover.bound()) {
            let mut certificate = prover.proof().certificate(problem);
            certificate.lower_bound = prover.bound();
            assert_eq!(check_certificate(problem, &certificate), Ok(prover.bound()));
            all.push(certificate);
        }
    }
    all
}

fn bound(problem: &Problem) -> Cost {
    certificates(problem, Cost::MAX).last().unwrap().lower_bound
}

const LIMITS: [Option<usize>; 4] = [None, Some(0), Some(1), Some(2)];

#[test]
fn the_bound_never_exceeds_the_optimum_and_mostly_meets_it() {
    let (mut rng, mut met) = (Rng::new(1), [0; 4]);
    for case in 0..240 {
        let problem = random_map(&mut rng, LIMITS[case % 4]);
        let (bound, optimum) = (bound(&problem), optimum(&problem));
        assert!(bound <= optimum, "case {case}: {bound} > {optimum}");
        met[case % 4] += usize::from(bound == optimum);
    }
    assert!(met.iter().all(|&met| met >= 30), "{met:?}");
}

/// Changes a number or a list somewhere inside.
fn mutate(value: &mut Value, rng: &mut Rng) {
    match value {
        Value::Object(fields) => {
            let index = rng.below(fields.len());
            fields.values_mut().skip(index).take(1).for_each(|field| mutate(field, rng));
        }
        Value::Array(items) if !items.is_empty() => match (rng.below(items.len()), rng.below(8)) {
            (index, 0) => _ = items.remove(index),
            (index, 1) => items.push(items[index].clone()),
            (index, _) => mutate(&mut items[index], rng),
        },
        Value::Number(number) => {
            let old = number.as_u64().unwrap();
            *value = json!(rng.pick(&[0, 1, 2, 3, old ^ 1, old / 2, old.saturating_mul(2), u32::MAX.into(), u64::MAX]));
        }
        _ => {}
    }
}

#[test]
fn no_mutation_of_a_certificate_proves_more_than_the_optimum() {
    let (mut rng, mut verdicts) = (Rng::new(2), [0; 2]);
    for case in 0..40 {
        let problem = random_map(&mut rng, LIMITS[case % 4]);
        let (optimum, all) = (optimum(&problem), certificates(&problem, Cost::MAX));
        for certificate in [&all[0], &all[all.len() - 1]].repeat(150) {
            let mut mutant = json!(certificate);
            mutant["lower_bound"] = json!(0);
            (0..=rng.below(3)).for_each(|_| mutate(&mut mutant["trench"], &mut rng));
            let proven =
                Certificate::parse(&mutant.to_string()).and_then(|read| check_certificate(&problem, &read)).ok();
            assert!(proven <= Some(optimum), "case {case}: {mutant}");
            verdicts[usize::from(proven.is_some())] += 1;
        }
    }
    assert!(verdicts.iter().all(|&count| count > 1000), "{verdicts:?}");
}

/// Two hubs at the ends of a street of 4 units, with a detour of 8 between them and `towers` at its middle.
fn valley(towers: usize, limit: Option<usize>, prices: &str) -> Instance {
    let corners = [[0.0, 0.0], [2.0, 0.0], [4.0, 0.0], [4.0, 2.0], [0.0, 2.0], [0.0, 0.0]];
    let streets: Vec<_> = corners.windows(2).map(|ends| [ends[0], ends[1]]).collect();
    map(&[corners[0], corners[2]], &vec![corners[1]; towers], &streets, limit, prices)
}

#[test]
fn a_street_between_two_hubs_is_a_ring() {
    let bounds = [None, Some(4), Some(2), Some(0)].map(|limit| bound(&valley(4, limit, TRENCH_ONLY)));
    assert_eq!(bounds, [222, 222, 445, 445]);
}

#[test]
fn cable_and_equipment_count() {
    let book =
        "version = 1\n[trench]\ndefault = 10\n[cable]\n12 = 2\n48 = 3\n[equipment]\nclosure = 100\nport = 7\nslack = 5";
    // 222.39 m at 10 + 2, three closures and their slack, and two ports.
    assert_eq!(bound(&valley(3, None, book)), 2669 + 3 * (100 + 10) + 14);
}

#[test]
fn a_version_1_certificate_proves_its_bound_for_its_own_subject_alone() {
    let stored = Certificate::read("../../tests/stored/valley.v1.build-certificate.json").unwrap().unwrap();
    let check = |problem: Instance| check_certificate(&problem, &stored).map_err(|refusal| refusal.to_string());
    assert_eq!(check(valley(4, Some(0), TRENCH_ONLY)), Ok(1334));
    for (towers, limit, prices) in [(3, Some(0), TRENCH_ONLY), (4, Some(1), TRENCH_ONLY), (4, Some(0), EXAMPLE_PRICES)]
    {
        assert!(check(valley(towers, limit, prices)).unwrap_err().contains("another instance"));
    }
    assert!(check(crate::generate(5, 1, 0).unwrap()).unwrap_err().contains("the objective here is cable"));
}

#[test]
fn an_interrupted_job_leaves_a_valid_certificate() {
    let problem = valley(4, Some(0), TRENCH_ONLY);
    for calls in 0..40 {
        let (mut prover, left) = (Prover::new(&problem), std::cell::Cell::new(calls));
        for _ in 0..4 {
            let Some(job) = prover.next(Cost::MAX, || unreachable!()) else { break };
            prover.absorb(job.run(&|| left.replace(left.get() - 1) <= 0).0);
        }
        assert_eq!(check_certificate(&problem, &prover.proof().certificate(&problem)), Ok(prover.bound()));
    }
}
