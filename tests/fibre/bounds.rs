use std::num::NonZeroUsize;

use ringwright::Budget;
use ringwright::fibre::{self, Certificate, Cost, Instance, Outcome, RuleSet, Site};
use serde_json::{Value, json};

use crate::library::{changed, read_instance, with_rules};
use crate::support::Desk;
use crate::truth::{optimum, tiny, tiny_with_demands};

fn prove(instance: &Instance, iterations: u64) -> Outcome {
    let instance = changed(instance, |scenario| scenario.threads = NonZeroUsize::new(2));
    fibre::prove(&instance, &Budget::iterations(iterations), |_| {}).unwrap()
}

fn confirmed(instance: &Instance, certificate: &Value) -> Option<Cost> {
    fibre::check_certificate(instance, &Certificate::parse(&certificate.to_string()).ok()?).ok()
}

fn json_of(outcome: &Outcome) -> Value {
    serde_json::from_str(&outcome.certificate.as_ref().unwrap().to_string()).unwrap()
}

/// Every other one that allows loops has demands, and some of those have no chains, or numbers in the thousands.
fn sample(seed: u64, most_towers: usize) -> Instance {
    if seed.is_multiple_of(2) || tiny(seed, most_towers).rules.max_loop == 0 {
        return tiny(seed, most_towers);
    }
    let (mut instance, mut rng) = (tiny_with_demands(seed, most_towers), fastrand::Rng::with_seed(seed));
    if seed.is_multiple_of(5) {
        instance = with_rules(&instance, |rules| rules.max_chain = 0);
    }
    if seed.is_multiple_of(3) {
        let demands = instance.sites().map(|site| instance.demand(site) as u32 * rng.u32(700..1100)).collect();
        instance = instance.with_demands(demands).unwrap();
        instance = with_rules(&instance, |rules| {
            (rules.max_loop, rules.max_chain) = (1000 * instance.rules.max_loop, 1000 * instance.rules.max_chain)
        });
    }
    instance
}

#[test]
fn the_bound_never_passes_the_optimum_and_finally_meets_it() {
    let (mut branched, mut halved, mut carried) = (0, 0, 0);
    for seed in 0..600 {
        let instance = sample(seed, 9);
        let Some(optimum) = optimum(&instance) else { continue };
        assert!(prove(&instance, 1500).assessment.lower_bound.unwrap() <= optimum, "seed {seed}");
        let outcome = prove(&instance, 50_000_000);
        assert_eq!(
            (outcome.cost, outcome.assessment.lower_bound, outcome.assessment.optimal),
            (optimum, Some(optimum), true),
            "seed {seed}"
        );
        assert_eq!(confirmed(&instance, &json_of(&outcome)), Some(optimum), "seed {seed}");
        branched += usize::from(json_of(&outcome)["tree"].as_array().unwrap().len() > 1);
        let uses = |kind: &str| json_of(&outcome)["rows"].as_array().unwrap().iter().any(|row| row.get(kind).is_some());
        (halved, carried) = (halved + usize::from(uses("half")), carried + usize::from(uses("carry")));
    }
    assert!(branched > 3 && halved > 3 && carried > 1, "{branched} {halved} {carried}");
}

/// Changes, removes or repeats one random part of a JSON value.
fn mutate(value: &mut Value, rng: &mut fastrand::Rng) {
    match value {
        Value::Array(items) if !items.is_empty() => match (rng.usize(..items.len()), rng.u8(..10)) {
            (at, 0) => _ = items.remove(at),
            (at, 1) => items.insert(rng.usize(..items.len()), items[at].clone()),
            (at, _) => mutate(&mut items[at], rng),
        },
        Value::Object(fields) if !fields.is_empty() => {
            let key = fields.keys().nth(rng.usize(..fields.len())).unwrap().clone();
            match rng.u8(..8) {
                0 => _ = fields.remove(&key),
                _ => mutate(&mut fields[&key], rng),
            }
        }
        Value::Number(number) => {
            let n = number.as_i64().unwrap();
            let choices = [n.wrapping_add(1), n.wrapping_neg(), n.wrapping_mul(2), rng.i64(0..12), i64::MAX, i64::MIN];
            *value = json!(choices[rng.usize(..choices.len())]);
        }
        Value::Bool(flag) => *flag = !*flag,
        _ => {}
    }
}

#[test]
fn no_mutation_of_a_certificate_proves_more_than_the_optimum() {
    let (mut rng, mut accepted, mut refused) = (fastrand::Rng::with_seed(1), 0, 0);
    for seed in 0..200 {
        let instance = sample(seed, 8);
        let Some(optimum) = optimum(&instance) else { continue };
        let mut certificate = json_of(&prove(&instance, 50_000_000));
        certificate["lower_bound"] = json!(0);
        for _ in 0..100 {
            let mut mutant = certificate.clone();
            (0..rng.u8(1..4)).for_each(|_| mutate(&mut mutant[["rows", "tree"][rng.usize(..2)]], &mut rng));
            let bound = confirmed(&instance, &mutant);
            assert!(bound <= Some(optimum), "seed {seed}: {mutant}");
            *if bound.is_some() { &mut accepted } else { &mut refused } += 1;
        }
    }
    assert!(accepted > 2000 && refused > 2000, "{accepted} {refused}");
}

/// A zero-half cut of random rows.
fn half_sum(instance: &Instance, rng: &mut fastrand::Rng) -> Value {
    let mut towers = || Vec::from_iter(instance.towers().filter(|_| rng.bool()).map(|tower| tower.0));
    let (covers, ins, outs, sets) = (towers(), towers(), towers(), [towers(), towers(), towers()]);
    let subtours = Vec::from_iter(sets.iter().filter_map(|set| Some((rng.choice(set)?, set))));
    let hubs = Vec::from_iter(instance.hubs().filter(|_| rng.bool()).map(|hub| hub.0));
    json!({"half": {"covers": covers, "ins": ins, "outs": outs, "hubs": hubs, "subtours": subtours}})
}

/// An optimal proof has no slack, so any row that some optimal design breaks would lift it. Each forgery is well formed
/// and claims nothing, so the checker must work out its bound.
#[test]
fn no_row_that_the_checker_accepts_lifts_an_optimal_proof() {
    let (mut rng, mut lowered) = (fastrand::Rng::with_seed(2), 0);
    for seed in 0..200 {
        let instance = sample(seed, 7);
        let Some(optimum) = optimum(&instance) else { continue };
        let mut certificate = json_of(&prove(&instance, 50_000_000));
        certificate["lower_bound"] = json!(0);
        for _ in 0..60 {
            let set: Vec<u32> = instance.towers().filter(|_| rng.u8(..3) > 0).map(|tower| tower.0).collect();
            let hubs: Vec<u32> = instance.hubs().filter(|_| rng.bool()).map(|hub| hub.0).collect();
            let (Some(tower), Some(hub)) = (rng.choice(&set), hubs.first()) else { continue };
            let rows = [
                json!({"reach": {"tower": tower, "set": set}}),
                json!({"subtour": {"tower": tower, "set": set}}),
                json!({"reach-from": {"tower": tower, "set": set, "hubs": hubs}}),
                json!({"load": {"set": set, "rounded": rng.bool()}}),
                json!({"load-from": {"set": set, "hub": hub}}),
                json!({"capacity": hub}),
                json!({"ports": hub}),
                json!({"carry": {"site": tower, "hub": hub}}),
                json!({"carry": {"site": hub, "hub": hub}}),
                half_sum(&instance, &mut rng),
                half_sum(&instance, &mut rng),
            ];
            let (mut forged, index) = (certificate.clone(), certificate["rows"].as_array().unwrap().len());
            forged["rows"].as_array_mut().unwrap().push(rng.choice(rows).unwrap());
            for case in forged["tree"].as_array_mut().unwrap() {
                let multiplier = json!([index, rng.i64(1..=(optimum + 1) * 50_000)]);
                if let Some(Value::Array(all)) = case.get_mut("multipliers") {
                    all.push(multiplier);
                }
            }
            let parsed = Certificate::parse(&forged.to_string()).unwrap();
            match fibre::check_certificate(&instance, &parsed) {
                Ok(bound) => {
                    assert!(bound <= optimum, "seed {seed}: {forged}");
                    lowered += usize::from(bound < optimum);
                }
                // A load row needs a load, and divides it by the limit on a loop.
                Err(refusal) => assert!(
                    (instance.rules.max_loop == 0 || set.iter().all(|&tower| instance.demand(Site(tower)) == 0))
                        && forged["rows"][index].get("load").is_some(),
                    "seed {seed}: {refusal}"
                ),
            }
        }
    }
    // Only a row that entered the sums can move the bound.
    assert!(lowered > 1000, "{lowered}");
}

/// Random forgeries seldom turn these steps into a false bound, so each is tried beside its sound twin.
#[test]
fn an_unsound_step_is_refused_even_where_it_gains_nothing() {
    let city = fibre::generate(4, 1, 0).unwrap();
    let mut certificate = json_of(&prove(&city, 100_000));
    certificate["lower_bound"] = json!(0);
    let mut judge = |row: Value, multiplier: i64| {
        (certificate["rows"], certificate["tree"]) = (json!([row]), json!([{"multipliers": [[0, multiplier]]}]));
        fibre::check_certificate(&city, &Certificate::parse(&certificate.to_string()).unwrap())
    };
    let load = |set: [u32; 2]| json!({"load": {"set": set, "rounded": true}});
    judge(load([1, 2]), 1).unwrap();
    judge(json!({"cover": 1}), -1).unwrap();
    let half = |ins: [u32; 2], hub: u32, tower: u32| json!({"half": {"covers": [1], "ins": ins, "outs": [], "hubs": [hub], "subtours": [[tower, [1, 2]]]}});
    judge(half([1, 2], 0, 1), 1).unwrap();
    judge(json!({"carry": {"site": 1, "hub": 0}}), -1).unwrap();
    for (row, multiplier, reason) in [
        (load([1, 2]), -1, "negative multiplier"),
        (load([1, 1]), 1, "no valid row"),
        (load([0, 1]), 1, "no valid row"),
        (half([1, 2], 0, 1), -1, "negative multiplier"),
        (half([1, 1], 0, 1), 1, "no valid row"),
        (half([0, 1], 0, 1), 1, "no valid row"),
        (half([1, 2], 3, 1), 1, "no valid row"),
        (half([1, 2], 0, 3), 1, "no valid row"),
        (json!({"carry": {"site": 1, "hub": 2}}), 1, "no valid row"),
        (json!({"more-than": [{"loops": 0}, 1]}), 1, "no split above it"),
    ] {
        let refusal = judge(row, multiplier).unwrap_err().to_string();
        assert!(refusal.contains(reason), "{refusal}");
    }
}

#[test]
fn a_certificate_is_tied_to_the_demands() {
    let mut city = fibre::generate(4, 1, 0).unwrap();
    let without = prove(&city, 100_000).certificate.unwrap();
    city = city.with_demands(vec![0, 9, 20, 0, 25]).unwrap();
    let with = prove(&city, 100_000).certificate.unwrap();
    assert_eq!(fibre::check_certificate(&city, &with).ok(), optimum(&city));
    city = city.with_demands(vec![0, 9, 20, 0, 5]).unwrap();
    for certificate in [with, without] {
        assert!(fibre::check_certificate(&city, &certificate).unwrap_err().to_string().contains("demands"));
    }
}

#[test]
fn a_larger_city_gets_a_close_bound_that_repeats_by_seed() {
    let city = fibre::generate(150, 3, 1).unwrap();
    let outcome = prove(&city, 1_500_000);
    let bound = outcome.assessment.lower_bound.unwrap();
    assert!(bound <= outcome.cost && fibre::gap(outcome.cost, bound) < 0.03, "{bound} {}", outcome.cost);
    assert_eq!(prove(&city, 1_500_000).certificate, outcome.certificate);
}

#[test]
fn unequal_demands_without_chains_get_a_close_bound() {
    let (mut city, mut rng) = (fibre::generate(60, 1, 1).unwrap(), fastrand::Rng::with_seed(1));
    city = city.with_demands(city.sites().map(|_| rng.u32(0..1000)).collect()).unwrap();
    city = with_rules(&city, |rules| (rules.max_loop, rules.max_chain) = (4000, 0));
    let outcome = prove(&city, 300_000);
    let bound = outcome.assessment.lower_bound.unwrap();
    assert!(bound <= outcome.cost && fibre::gap(outcome.cost, bound) < 0.08, "{bound} {}", outcome.cost);
}

#[test]
fn an_instance_too_large_for_the_method_gets_a_weak_bound_and_says_so() {
    let outcome = prove(&fibre::generate(2100, 10, 1).unwrap(), 1000);
    assert!(outcome.too_large_to_prove && !outcome.assessment.optimal);
    assert!((outcome.cost / 4..outcome.cost).contains(&outcome.assessment.lower_bound.unwrap()));
}

const CHECK: &str = "check town out/town.txt --certificate out/town.certificate.json";

fn proven_town() -> (Desk, Value) {
    let desk = Desk::new();
    desk.json("generate --towers 20 --hubs 2 --out town");
    let result = desk.json("prove town --out out --time 1h");
    (desk, result)
}

#[test]
fn the_bound_that_prove_reports_is_the_one_that_check_confirms() {
    let (desk, result) = proven_town();
    let checked = desk.json(CHECK);
    assert_eq!((&result["optimal"], &result["lower_bound"]), (&json!(true), &result["cost"]));
    assert_eq!((&checked["optimal"], &checked["lower_bound"]), (&json!(true), &result["cost"]));
    assert!(desk.read("out/town.html").contains("lower bound"));
}

#[test]
fn a_certificate_that_does_not_fit_is_refused_with_the_reason() {
    let (desk, result) = proven_town();
    let good = desk.read("out/town.certificate.json");
    desk.refuses(&format!("{CHECK} --max-loop 31"), 1, &["at most 30 towers a loop"]);
    desk.refuses(&format!("{CHECK} --rules 2018"), 1, &["for the strict rules"]);
    desk.json("generate --towers 20 --hubs 2 --seed 1 --out other");
    desk.refuses(&CHECK.replace("check town", "check other"), 1, &["another instance"]);
    let claim = format!("\"lower_bound\":{}", result["cost"]);
    for (text, reason) in [
        (good[..good.len() / 2].to_string(), "damaged"),
        (good.replace(&claim, &format!("{claim}0")), "proves only"),
        (good.replace("\"version\":2", "\"version\":99"), "version 99"),
    ] {
        desk.write("out/town.certificate.json", text);
        desk.refuses(CHECK, 1, &[reason]);
    }
    assert!(desk.run("prove town --out out --time 1h").stderr.contains("moved to"));
    assert!(desk.path("out/town.certificate.json.1.old").exists());
}

#[test]
fn a_short_run_keeps_a_better_certificate() {
    let (desk, result) = proven_town();
    let before = desk.read("out/town.certificate.json");
    assert_eq!(desk.json("prove town --out out --iterations 1")["lower_bound"], result["cost"]);
    assert_eq!(desk.read("out/town.certificate.json"), before);
}

#[test]
fn a_stored_certificate_that_claims_too_much_is_not_believed() {
    let (desk, result) = proven_town();
    let claim = format!("\"lower_bound\":{}", result["cost"]);
    let inflated = desk.read("out/town.certificate.json").replace(&claim, &format!("{claim}0"));
    desk.write("out/town.certificate.json", &inflated);
    assert_eq!(desk.json("prove town --out out --time 1h")["lower_bound"], result["cost"]);
    assert_eq!(desk.read("out/town.certificate.json.1.old"), inflated);
}

#[test]
fn design_stops_once_proven_or_within_the_gap() {
    let desk = Desk::new();
    desk.json("generate --towers 15 --out village");
    assert_eq!(desk.json("design village --time 1h")["instances"][0]["optimal"], true);
    desk.json("generate --towers 200 --out town");
    assert!(desk.json("design town --time 1h --gap 5%")["instances"][0]["gap"].as_f64().unwrap() <= 0.05);
    desk.json("check town ringwright-out/town.txt --certificate ringwright-out/town.certificate.json");
    desk.refuses("design town --gap 0.5", 2, &["0.5%"]);
}

#[test]
fn a_bound_is_never_applied_to_a_loop_through_two_hubs() {
    let desk = Desk::new();
    desk.write("ring/nodes.csv", "0;0;distribution\n1;0;terminal\n1;1;distribution\n0;1;terminal\n");
    desk.write("ring/distances.csv", "0;1;50;50\n50;0;1;50\n50;50;0;1\n1;50;50;0\n");
    desk.write("both.txt", "b 0 1 2 3\n");
    let rules = "--rules 2018 --max-chain 0";
    let result = desk.json(&format!("prove ring --start both.txt --out out {rules}"));
    assert_eq!((&result["cost"], &result["optimal"]), (&json!(4), &json!(false)));
    let checked = desk.json(&format!("check ring both.txt --certificate out/ring.certificate.json {rules}"));
    assert_eq!((&checked["lower_bound"], &checked["optimal"]), (&Value::Null, &json!(false)));
}

#[test]
fn a_version_1_certificate_still_proves_its_bound() {
    let stored = concat!(env!("CARGO_MANIFEST_DIR"), "/tests/stored/hamlet");
    let mut instance = read_instance(stored).unwrap();
    instance = with_rules(&instance, |rules| (rules.set, rules.max_loop, rules.max_chain) = (RuleSet::Strict, 3, 1));
    let certificate = Certificate::read(format!("{stored}.v1.certificate.json")).unwrap().unwrap();
    assert_eq!(fibre::check_certificate(&instance, &certificate).ok(), optimum(&instance));
}

#[test]
fn a_version_2_certificate_still_proves_its_bound() {
    let stored = concat!(env!("CARGO_MANIFEST_DIR"), "/tests/stored/parcels");
    let instance = read_instance(format!("{stored}.vrp")).unwrap();
    let certificate = Certificate::read(format!("{stored}.v2.certificate.json")).unwrap().unwrap();
    assert!(["\"half\"", "\"carry\""].iter().all(|kind| certificate.to_string().contains(kind)));
    assert_eq!(fibre::check_certificate(&instance, &certificate).ok(), optimum(&instance));
}
