//! One heuristic against another, the gate, upgrades, and sweeps that are continued.

use crate::support::Desk;

const ATTACK: &str = "traffic attack net.csv --directed --iterations 20000 --threads 1";

fn diamond() -> Desk {
    let desk = Desk::new();
    desk.write("net.csv", "source,target,capacity\na,b,10\na,c,10\nb,d,10\nc,d,10\n");
    desk
}

#[test]
fn a_second_heuristic_takes_the_place_of_optimal_routing() {
    let desk = diamond();
    // POP with one group is optimal, so pinning loses twice its threshold to it, and it loses nothing to pinning.
    for (sides, gap) in [("--heuristic pinning --against pop", 10.0), ("--heuristic pop --against pinning", 0.0)] {
        assert_eq!(desk.json(&format!("{ATTACK} --groups 1 --threshold 5 --out r.json {sides}"))["gap"], gap);
        let replay = desk.json("traffic replay net.csv r.json");
        assert_eq!((&replay["gap"], &replay["unchecked"]), (&gap.into(), &serde_json::json!([])));
    }
    // ECMP splits a to d over both paths, and pinning takes one.
    let result = desk.json(&format!("{ATTACK} --threshold 5 --against ecmp --out e.json"));
    assert_eq!(
        (&result["gap"], &result["against"], &result["proven"]),
        (&2.0.into(), &"ECMP by hops".into(), &false.into())
    );
    assert_eq!(desk.json("traffic replay net.csv e.json")["gap"], 2.0);
}

#[test]
fn the_gate_passes_a_better_heuristic_and_fails_a_worse_one() {
    let desk = diamond();
    desk.json(&format!("{ATTACK} --threshold 5 --out cases/r.json"));
    assert_eq!(desk.json("traffic gate net.csv cases")["cases"][0]["gap"], 10.0);
    assert_eq!(desk.json("traffic gate net.csv cases --threshold 0 --max-gap 0")["cases"][0]["gap"], 0.0);
    desk.refuses("traffic gate net.csv cases --max-gap 9.9", 1, &["FAIL", "gap 10", "0 of 1 case passed"]);
    desk.write("empty/notes.txt", "");
    desk.refuses("traffic gate net.csv empty", 2, &["no saved case"]);
}

#[test]
#[cfg(target_os = "linux")]
fn results_name_the_program_that_ran_and_keep_its_arguments_out() {
    let desk = diamond();
    for name in ["old.sh", "new.sh"] {
        desk.write(name, "read -r network; while read -r line; do echo '{\"flows\": []}'; done\n");
    }
    let run = |arguments: &str, flag: &str, program: &str| {
        let output = desk.command(arguments).args([flag, program]).output().unwrap();
        (output.status.code(), String::from_utf8(output.stdout).unwrap())
    };
    assert_eq!(run(&format!("{ATTACK} --out cases/r.json"), "--heuristic-command", "sh old.sh --key hush").0, Some(0));
    let result = desk.read("cases/r.json");
    assert!(!(desk.read("cases/r.html") + &result + &desk.read("cases/r.record.json")).contains("hush"));
    assert!(result.contains("command_digest") && !result.contains("pinning\"") && !result.contains("threshold"));
    assert!(
        run("traffic replay net.csv cases/r.json", "--heuristic-command", "sh new.sh").1.contains("against sh new.sh")
    );
    desk.refuses("traffic gate net.csv cases", 2, &["--heuristic-command"]);
    assert_eq!(run("traffic gate net.csv cases --max-gap 39", "--heuristic-command", "sh new.sh").0, Some(1));
    let (_, text) = run(&format!("{ATTACK} --out idle.json"), "--against-command", "sh new.sh");
    assert!(text.contains("gap 0 ") && text.contains("sh new.sh carries 0"), "{text}");
}

#[test]
fn the_upgrade_that_closes_the_gap_is_found_and_each_failure_has_its_gap() {
    let desk = Desk::new();
    // With a to b full, ECMP adds half of the 10 from a to d: 10 on 5, or 15 on 10 once that link is doubled.
    desk.write("net.csv", "source,target,capacity\na,b,5\na,c,10\nb,d,10\nc,d,10\n");
    let result = desk.json(&format!("{ATTACK} --heuristic ecmp --upgrades 2 --failures 1"));
    assert_eq!(result["gap"], 2.0);
    assert_eq!(
        result["upgrades"][0],
        serde_json::json!({"link": ["a", "b"], "factor": 2.0, "gap": 1.5, "proven": true})
    );
    assert_eq!(result["upgrades"][1]["gap"], 2.0);
    let gaps: Vec<_> = result["by_failure"].as_array().unwrap().iter().map(|failure| failure["gap"].as_f64()).collect();
    assert_eq!(gaps, [Some(1.0); 4]);
}

#[test]
fn new_traffic_is_replayed_at_the_points_of_an_earlier_sweep() {
    let desk = diamond();
    let mut result = desk.json(&format!("{ATTACK} --threshold 4 --sweep 5 --out r.json"));
    result["sweep"][1]["gap"] = 1.into();
    desk.write("r.json", result.to_string());
    assert_eq!(desk.json(&format!("{ATTACK} --threshold 4 --out r.json"))["sweep"][1]["gap"], 10.0);
}
