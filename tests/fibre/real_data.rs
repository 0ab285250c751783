//! These need the real cities and the reference checker in `../shared`.

use std::process::Command;

use ringwright::fibre::{self, Cost, RuleSet};

use crate::library::{read_instance, with_rules};
use crate::support::{Desk, shared};

/// The reference checker's cost, or none if it refuses the design.
fn reference(city: &str, design: &std::path::Path, set: RuleSet) -> Option<Cost> {
    let mut checker = Command::new("python3");
    checker.arg(shared().join("tools/check_kiro.py")).arg(shared().join("data/kiro").join(city)).arg(design);
    let output = checker.args(["--rules", &set.to_string()]).output().unwrap();
    output.status.success().then(|| String::from_utf8(output.stdout).unwrap().trim().parse().unwrap())
}

fn ours(city: &str, design: &std::path::Path, set: RuleSet) -> Option<Cost> {
    let mut instance = read_instance(shared().join("data/kiro").join(city)).unwrap();
    instance = with_rules(&instance, |rules| rules.set = set);
    let verdict = fibre::check(&instance, design).unwrap();
    verdict.assessment.cost.filter(|_| verdict.valid)
}

#[test]
#[ignore = "needs ../shared"]
fn the_checkers_agree_on_the_real_entries_and_our_records() {
    for city in ["grenoble", "nice", "paris"] {
        let entries = ["ten0", "eudes"].map(|team| shared().join(format!("data/kiro/entries/{team}-{city}.txt")));
        let record = std::path::PathBuf::from(format!("{}/records/{city}.txt", env!("CARGO_MANIFEST_DIR")));
        assert!(ours(city, &record, RuleSet::Strict).is_some());
        for design in entries.iter().chain([&record]) {
            for set in [RuleSet::Strict, RuleSet::Contest2018] {
                assert_eq!(ours(city, design, set), reference(city, design, set), "{}", design.display());
            }
        }
    }
}

#[test]
#[ignore = "needs ../shared"]
fn the_checkers_agree_on_damaged_designs() {
    let (desk, mut rng, mut valid) = (Desk::new(), fastrand::Rng::with_seed(1), 0);
    for round in 0..150 {
        let mut lines: Vec<Vec<usize>> =
            vec![vec![0, 2, 3, 4], vec![3, 5, 6], vec![1, 7, 8], vec![8, 9], vec![7, 10, 11, 12]];
        let mut kinds = ["b", "c", "b", "c", "c"];
        let (a, b) = (rng.usize(..5), rng.usize(..5));
        let (from, to) = (rng.usize(..lines[a].len()), rng.usize(..lines[b].len()));
        match rng.u8(..4) {
            0 => _ = (lines.swap(a, b), kinds.swap(a, b)),
            1 => lines[a][from] = rng.usize(..14),
            2 => lines[b].insert(to, rng.usize(..3)),
            _ => {
                let moved = lines[a].remove(from);
                lines[b].insert(to, moved);
            }
        }
        let words = |line: &[usize]| line.iter().map(|site| format!(" {site}")).collect::<String>();
        let text: String = kinds.iter().zip(&lines).map(|(kind, line)| format!("{kind}{}\n", words(line))).collect();
        let (path, set) = (desk.write("design.txt", &text), [RuleSet::Strict, RuleSet::Contest2018][round % 2]);
        let expected = reference("grenoble", &path, set);
        assert_eq!(ours("grenoble", &path, set), expected, "{set}:\n{text}");
        valid += usize::from(expected.is_some());
    }
    assert!((20..130).contains(&valid), "{valid}");
}

#[test]
#[ignore = "needs ../shared"]
fn the_search_reaches_known_optima_and_beats_the_record() {
    for (input, target) in [
        ("SHARED/data/kiro/grenoble", 2056),
        ("SHARED/data/kiro/grenoble --rules 2018", 1963),
        ("SHARED/data/kiro/nice", 6158),
        ("SHARED/data/kiro/paris", 31_933 - 2056 - 6158),
        ("SHARED/data/routing/ftv70.atsp", 1950),
        ("SHARED/data/routing/X-n120-k6.vrp", 13_332),
    ] {
        let result = Desk::new().json(&format!("design {input} --iterations 20000000 --threads 2 --target {target}"));
        assert!(result["total"].as_i64() <= Some(target), "{input}: {result}");
    }
}

#[test]
#[ignore = "needs ../shared"]
fn grenoble_and_nice_are_proven() {
    for (input, optimum) in [("grenoble", 2056), ("grenoble --rules 2018", 1963), ("nice", 6158)] {
        let result = Desk::new().json(&format!("prove SHARED/data/kiro/{input} --iterations 100000000 --threads 2"));
        assert_eq!((result["cost"].as_i64(), result["lower_bound"].as_i64()), (Some(optimum), Some(optimum)));
    }
}
