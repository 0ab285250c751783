//! Result files: every claim is checked or named, and a rerun loses nothing.

use serde_json::{Value, json};

use crate::support::Desk;

const ATTACK: &str = "traffic attack net.csv --directed --paths 2 --threshold 5 --iterations 5000 --out r.json";
const REPLAY: &str = "traffic replay net.csv r.json";

fn desk() -> Desk {
    let desk = Desk::new();
    desk.write("net.csv", "source,target,capacity\na,b,10\na,c,10\nb,d,10\nc,d,10\n");
    desk
}

fn unchecked(desk: &Desk, replay: &str) -> Vec<String> {
    let claims = desk.json(replay)["unchecked"].take();
    claims.as_array().unwrap().iter().map(|claim| claim.as_str().unwrap().split(':').next().unwrap().into()).collect()
}

#[test]
fn a_false_claim_makes_a_result_invalid() {
    let desk = desk();
    let result = desk.json(ATTACK);
    assert_eq!(unchecked(&desk, REPLAY), [""; 0]);
    for (pointer, value, phrase) in [
        ("/optimal_flow", json!(1e9), "claimed optimal_flow"),
        ("/heuristic_flow", json!(1), "claimed heuristic_flow"),
        ("/total_capacity", json!(41), "claimed total_capacity"),
        ("/upper_bound", json!(1), "claimed upper_bound"),
        ("/failed_links", json!([["a", "c"]]), "the limit is 0"),
        ("/failed_links", json!([["a", "d"]]), "no link a to d"),
        ("/demands/1/pinned", json!(false), "\"pinned\" is wrong"),
        ("/demands/1/optimal_flows", json!([5, 0]), "optimal_flows overflows the link a to b"),
        ("/demands/1/optimal_flows", json!([0, 4]), "they come to 24"),
        ("/demands/1/heuristic_flows", json!([0, 5]), "not whole on its first path"),
    ] {
        let mut bad = result.clone();
        *bad.pointer_mut(pointer).unwrap() = value;
        desk.write("r.json", bad.to_string());
        desk.refuses(REPLAY, 1, &[phrase]);
    }
    let mut boastful = result;
    (boastful["proven"], boastful["upper_bound"], boastful["speed"]) = (json!(true), json!(10), json!(3));
    boastful["causes"][0]["lost"] = json!(11);
    desk.write("r.json", boastful.to_string());
    assert_eq!(unchecked(&desk, REPLAY), ["causes", "proven", "speed", "upper_bound"]);
    boastful["upper_bound"] = json!(11);
    desk.write("r.json", boastful.to_string());
    desk.refuses(REPLAY, 1, &["does not meet it"]);
}

#[test]
fn what_only_the_file_knows_is_used_and_named() {
    let desk = desk();
    desk.write("paths.json", r#"{"2": {"a_d": [["a","c","d"]], "a_c": [["a","c"]], "c_d": [["c","d"]]}}"#);
    desk.write(
        "splits.json",
        r#"{"num_partitions": 3, "partitions": [{"a_b": 0, "a_c": 0, "a_d": 0, "b_d": 0, "c_d": 2}]}"#,
    );
    desk.write("seen.csv", "source,target,demand\na,d,4\na,b,7\nb,d,7\n");
    for (flag, more, claim) in [
        ("--paths-file paths.json", "", "paths"),
        ("--splits-file splits.json", "", "groups"),
        ("--measured seen.csv", "--within 10%", "within"),
    ] {
        desk.json(&format!("{ATTACK} {flag} {more}"));
        assert_eq!(unchecked(&desk, REPLAY)[0], claim);
        assert!(!unchecked(&desk, &format!("{REPLAY} {flag}")).contains(&claim.into()));
        if claim == "paths" {
            desk.refuses(&format!("{REPLAY} --paths 2"), 1, &["not its 2 shortest"]);
        } else if claim == "groups" {
            desk.write("other.json", desk.read("splits.json").replace("\"c_d\": 2", "\"c_d\": 1"));
            desk.refuses(&format!("{REPLAY} --splits-file other.json"), 1, &["its groups are [1]"]);
        }
    }
}

#[test]
fn every_kind_of_result_replays_without_flags() {
    for flags in [
        "--failures 1",
        "--failures 2 --keep-paths --heuristic pop",
        "--heuristic ecmp --failures 1",
        "--objective utilization --heuristic best-of",
    ] {
        let desk = desk();
        let result = desk.json(&format!("{ATTACK} {flags}"));
        assert_eq!((&desk.json(REPLAY)["gap"], &result["version"]), (&result["gap"], &json!(3)), "{flags}");
        assert_eq!(desk.json(&format!("{} {flags}", ATTACK.replace("5000", "0")))["gap"], result["gap"]);
        assert!(!desk.path("r.json.1.old").exists());
    }
}

#[test]
fn a_rerun_keeps_a_proof_but_only_for_the_same_problem() {
    let desk = Desk::new();
    let (attack, proof) = ("traffic attack ch.json --out r.json", |result: Value| {
        (result["proven"].clone(), result["upper_bound"].clone())
    });
    desk.json("traffic generate --example --seed 7 --pairs 12 --out ch.json");
    let proven = desk.json(&format!("{attack} --prove --iterations 100000000"));
    assert_eq!(proven["proven"], true);
    assert_eq!(proof(desk.json(&format!("{attack} --iterations 1"))), proof(proven.clone()));

    // Without its seal, as release 1 wrote it, the proof is made again.
    let mut unsealed = proven.clone();
    unsealed["seal"].take();
    desk.write("r.json", unsealed.to_string());
    assert_eq!(proof(desk.json(&format!("{attack} --iterations 100000000"))), proof(proven.clone()));

    // The same traffic has the same gap among more pairs, where it need not be the worst.
    desk.json("traffic generate --example --seed 7 --pairs 27 --out ch.json");
    assert_eq!(desk.json(&format!("{attack} --iterations 0"))["gap"], proven["gap"]);
    assert_eq!(desk.read("r.json").parse::<Value>().unwrap()["proven"], false);
}

#[test]
fn variants_are_attacked_at_each_threshold_and_a_rerun_keeps_them() {
    let desk = desk();
    let result =
        desk.json(&format!("{} --sweep 20% --vary pin-hops=1,2 --vary paths=1", ATTACK.replace("5000", "40000")));
    let points: Vec<_> = result["variants"]
        .as_array()
        .unwrap()
        .iter()
        .map(|point| json!([point["variant"], point["percent"], point["gap"]]))
        .collect();
    let expected = [("pin-hops=1", 0.0, 0.0), ("pin-hops=2", 4.0, 10.0), ("paths=1", 2.0, 5.0)];
    assert_eq!(
        points,
        expected.map(|(name, low, high)| [json!([name, 20.0, low]), json!([name, 50.0, high])]).concat()
    );
    let again = desk.json(ATTACK);
    assert_eq!((&again["variants"], &again["sweep"]), (&result["variants"], &result["sweep"]));
    desk.refuses(&format!("{ATTACK} --vary groups=3"), 2, &["cannot try groups=3", "--heuristic pop"]);
}

#[test]
#[ignore = "needs Chromium, Playwright and pypdfium2"]
fn the_page_agrees_with_the_result_in_a_browser() {
    let script = concat!(env!("CARGO_MANIFEST_DIR"), "/tests/pages/traffic.py");
    let mut python = std::process::Command::new("python3");
    let output = python.args(["-B", script]).env("RINGWRIGHT", env!("CARGO_BIN_EXE_ringwright")).output().unwrap();
    assert!(output.status.success(), "{}", String::from_utf8_lossy(&output.stderr));
}
