//! `traffic attack`, `replay` and `generate`, as a user runs them.

use serde_json::{Value, json};

use crate::support::Desk;

const DIAMOND: &str = "source,target,capacity\na,b,10\na,c,10\nb,d,10\nc,d,10\n";
const ATTACK: &str = "traffic attack net.csv --directed --paths 2 --threshold 5 --iterations 5000 --out r.json";

fn desk() -> Desk {
    let desk = Desk::new();
    desk.write("net.csv", DIAMOND);
    desk
}

#[test]
fn a_result_replays_without_flags_and_a_changed_one_does_not() {
    let desk = desk();
    let result = desk.json(ATTACK);
    assert_eq!(result, desk.read("r.json").parse::<Value>().unwrap());
    assert_eq!(
        (&result["gap"], &result["upper_bound"], &result["proven"]),
        (&json!(10.0), &Value::Null, &json!(false))
    );
    assert_eq!(result["demands"][1]["paths"], json!([["a", "b", "d"], ["a", "c", "d"]]));
    assert_eq!(desk.json("traffic replay net.csv r.json")["gap"], 10.0);
    desk.refuses("traffic replay net.csv r.json --max-nonzero 2", 1, &["the limit is 2"]);
    for (pointer, value, phrase) in [
        ("/gap", json!(10.1), "the claimed gap is 10.1"),
        ("/demands/0/source", json!("q"), "no node 'q'"),
        ("/demands/0/demand", json!("much"), "demands[0].demand"),
        ("/demands/1/paths", json!([["a", "b", "d"]]), "not its 2 shortest"),
        ("/demands/0", result["demands"][1].clone(), "listed twice"),
    ] {
        let mut bad = result.clone();
        *bad.pointer_mut(pointer).unwrap() = value;
        desk.write("bad.json", bad.to_string());
        desk.refuses("traffic replay net.csv bad.json", 1, &[phrase]);
    }
}

#[test]
fn a_stored_result_is_kept_until_beaten_and_moved_aside_if_it_does_not_fit() {
    let desk = desk();
    desk.json(ATTACK);
    assert_eq!(desk.json(&ATTACK.replace("5000", "0"))["gap"], 10.0);
    let stored = desk.read("r.json");
    desk.refuses(&ATTACK.replace("threshold 5", "threshold 2"), 0, &["moved to r.json.1.old"]);
    assert_eq!(desk.read("r.json.1.old"), stored);
    desk.refuses(&ATTACK.replace("r.json", "net.csv"), 2, &["would replace the input"]);
}

#[test]
fn own_paths_decide_what_is_pinned() {
    let desk = desk();
    desk.write(
        "paths.json",
        r#"{"2": {"a_d": [["a","c","d"],["a","b","d"]], "a_c": [["a","c"]], "c_d": [["c","d"]]}}"#,
    );
    let result = desk.json(&format!("{ATTACK} --paths-file paths.json"));
    assert_eq!(result["gap"], 10.0);
    assert_eq!(result["demands"][1]["paths"][0], json!(["a", "c", "d"]));
    desk.json("traffic replay net.csv r.json");
    desk.write("paths.json", r#"{"2": {"a_d": [["a","c"]]}}"#);
    desk.refuses(&format!("{ATTACK} --paths-file paths.json"), 2, &["pair a_d", "does not join"]);
}

#[test]
fn demands_stay_near_the_measured_traffic() {
    let desk = desk();
    desk.write("seen.csv", "source,target,demand\na,d,4\na,b,7\nb,d,7\n");
    // At most 4.4 is pinned beside 7.7 on each of two links of 10.
    let result = desk.json(&format!("{ATTACK} --measured seen.csv --within 10%"));
    assert!((result["gap"].as_f64().unwrap() - 4.2).abs() < 1e-9, "{result}");
    desk.json("traffic replay net.csv r.json --measured seen.csv");
    desk.refuses("traffic replay net.csv r.json --measured seen.csv --within 5%", 1, &["outside the allowed range"]);
}

#[test]
fn a_sweep_gives_a_gap_for_each_threshold() {
    let sweep = desk().json(&format!("{ATTACK} --sweep 10%,2,50%"))["sweep"].take();
    let points: Vec<_> =
        sweep.as_array().unwrap().iter().map(|point| json!([point["threshold"], point["gap"]])).collect();
    assert_eq!(json!(points), json!([[1.0, 2.0], [2.0, 4.0], [5.0, 10.0]]));
}

#[test]
fn the_same_seed_and_threads_give_the_same_bytes() {
    let desk = Desk::new();
    desk.json("traffic generate --example --seed 3 --out challenge.json");
    for input in ["challenge.json", "--example --heuristic best-of"] {
        let [first, second] = ["a", "b"].map(|out| {
            let _ = std::fs::remove_file(desk.path(&format!("{out}.json")));
            desk.json(&format!("traffic attack {input} --iterations 20000 --threads 2 --seed 5 --out {out}.json"));
            desk.read(&format!("{out}.json")) + &desk.read(&format!("{out}.html"))
        });
        assert!(first == second, "{input}");
    }
}

#[test]
fn node_names_stay_text_on_the_page() {
    let desk = Desk::new();
    desk.write("net.csv", DIAMOND.replace("d,", "<script>,"));
    desk.json(ATTACK);
    let page = desk.read("r.html");
    assert_eq!(page.matches("<script>").count(), 1, "only the page's own");
    assert!(page.contains("&#60;script&#62;"));
}

#[test]
fn stored_results_and_instances_still_open() {
    let stored = concat!(env!("CARGO_MANIFEST_DIR"), "/tests/stored");
    let desk = Desk::new();
    let results = [
        "backbone.v1.traffic.json",
        "backbone.v2.traffic.json",
        "backbone.v3.traffic.json",
        "challenge.v1.traffic.json",
    ];
    for name in ["backbone.csv", "challenge.v1.json"].into_iter().chain(results) {
        desk.write(name, std::fs::read(format!("{stored}/{name}")).unwrap());
    }
    assert!(desk.json("traffic replay backbone.csv backbone.v1.traffic.json")["gap"].as_f64() > Some(0.0));
    assert!(desk.json("traffic replay backbone.csv backbone.v2.traffic.json")["gap"].as_f64() > Some(1.0));
    assert!(desk.json("traffic replay backbone.csv backbone.v3.traffic.json")["gap"].as_f64() > Some(1.0));
    assert!(desk.json("traffic replay challenge.v1.json challenge.v1.traffic.json")["gap"].as_f64() > Some(0.0));
}
