//! Bin packing, against its known worst cases.

use crate::support::Desk;

#[test]
fn first_fit_decreasing_reaches_its_known_worst_cases() {
    for (dimensions, bins, balls, used) in [(2, 2, 6, 4), (2, 3, 9, 6), (2, 4, 12, 8), (2, 5, 15, 10), (1, 6, 20, 8)] {
        let case = format!("--dimensions {dimensions} --bins {bins} --balls {balls} --target {}", used - bins);
        let result = Desk::new().json(&format!("attack packing {case} --iterations 5000000 --threads 1"));
        assert_eq!((&result["heuristic"], &result["reference"]), (&used.into(), &bins.into()), "{case}");
        assert_eq!(result["proven"], dimensions == 1);
        let sizes: Vec<Vec<f64>> = serde_json::from_value(result["input"].clone()).unwrap();
        let sizes: Vec<Vec<i64>> =
            sizes.iter().map(|ball| ball.iter().map(|size| (size * 100.0).round() as i64).collect()).collect();
        assert!(sizes.len() <= balls && sizes.iter().map(|ball| -ball.iter().sum::<i64>()).is_sorted());
        let (mut first_fit, mut optimal) = (Vec::<[i64; 2]>::new(), vec![[0; 2]; bins]);
        for (ball, own) in sizes.iter().zip(result["optimal_bins"].as_array().unwrap()) {
            let with = |load: [i64; 2]| [load[0] + ball[0], load[1] + ball[dimensions - 1]];
            match first_fit.iter_mut().find(|load| with(**load).iter().all(|&load| load <= 100)) {
                Some(load) => *load = with(*load),
                None => first_fit.push(with([0; 2])),
            }
            let own = &mut optimal[own.as_u64().unwrap() as usize];
            *own = with(*own);
        }
        assert!(first_fit.len() == used && optimal.concat().iter().all(|&load| load <= 100), "{case}");
    }
}

#[test]
fn stored_cases_replay_and_a_false_optimum_fails() {
    let desk = Desk::new();
    let gate = "attack packing --dimensions 2 --bins 2 --balls 6 --replay r.json";
    let stored = include_str!("../stored/packing.v1.attack.json");
    desk.write("r.json", stored);
    assert_eq!(desk.json(gate)["cases"][0]["gap"], 2.0);
    desk.refuses(&format!("{gate} --max-gap 1"), 1, &["FAIL"]);
    let mut result: serde_json::Value = stored.parse().unwrap();
    result["optimal_bins"][0] = (1 - result["optimal_bins"][0].as_i64().unwrap()).into();
    desk.write("r.json", result.to_string());
    desk.refuses(gate, 1, &["not allowed"]);
}

#[test]
#[cfg(target_os = "linux")]
fn a_program_that_overfills_a_bin_is_refused_with_its_input() {
    let desk = Desk::new();
    desk.write("pack.sh", "while read -r line; do echo '{\"bins\": [0, 0]}'; done\n");
    let mut command = desk.command("attack packing --dimensions 1 --bins 2 --balls 2 --out r.json --heuristic-command");
    let output = command.arg("sh pack.sh").output().unwrap();
    assert!(output.status.code() == Some(2) && String::from_utf8_lossy(&output.stderr).contains("overfilled a bin"));
    assert_eq!(desk.read("r.fault.jsonl"), "{\"balls\":[[1.0],[1.0]]}\n");
}
