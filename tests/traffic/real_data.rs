//! The shared instances, with the reference replay.

use crate::support::{Desk, shared};

#[test]
#[ignore = "needs ../shared, and Python with SciPy"]
fn the_challenges_are_proven_at_their_known_optima() {
    let desk = Desk::new();
    let table = std::fs::read_to_string(shared().join("data/traffic/best.csv")).unwrap();
    for (name, best) in table.lines().skip(1).filter_map(|line| line.split_once(',')) {
        let result =
            desk.json(&format!("traffic attack SHARED/data/traffic/{name}.json --prove --time 5m --out {name}.json"));
        assert!((result["gap"].as_f64().unwrap() - best.trim().parse::<f64>().unwrap()).abs() < 1e-6, "{name}");
        assert_eq!(result["proven"], true);
        let files = [shared().join("tools/check_traffic.py"), shared().join(format!("data/traffic/{name}.json"))];
        let reference =
            std::process::Command::new("python3").args(files).arg(desk.path(&format!("{name}.json"))).output();
        assert!(reference.as_ref().unwrap().status.success(), "{name}: {reference:?}");
    }
}

#[test]
#[ignore = "needs ../shared"]
fn pinning_on_b4_reaches_the_published_gap() {
    let b4 = "SHARED/data/topologies/b4-teavar";
    let flags = format!("--paths-file {b4}-paths.json --threshold 15% --iterations 50000");
    assert!(
        Desk::new().json(&format!("traffic attack {b4}.json {flags}"))["gap"].as_f64().unwrap() >= 0.38285 * 190_000.0
    );
}
