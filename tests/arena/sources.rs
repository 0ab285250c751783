//! Merging sources: each trial once, and only scores that compare.

use serde_json::{Value, json};

use crate::support::Desk;
use crate::{GOOD, POOR, RUN, of, study};

#[test]
fn a_trial_that_is_given_twice_counts_once() {
    let desk = study("time = 60\ntrials = 3", &[("a", GOOD), ("b", POOR)], "");
    desk.json(RUN);
    let bare = desk
        .read("run/trials.csv")
        .lines()
        .map(|line| line.split(',').take(4).collect::<Vec<_>>().join(",") + "\n")
        .collect::<String>();
    desk.write("bare.csv", bare);
    for sources in ["run run/trials.csv", "run/trials.csv run", "bare.csv run", "bare.csv run/trials.csv"] {
        let report = desk.json(&format!("bench report {sources}"));
        assert_eq!((&report["cells"][0]["trials"], &report["between_agents"][0]["p_value"]), (&json!(3), &json!(0.1)));
        assert!(report["warnings"][0].as_str().unwrap().contains("6 of its trials are in another source too"));
    }
}

#[test]
fn a_copy_counts_once_and_a_trial_with_two_scores_is_refused() {
    let desk = study("time = 60\ntrials = 2", &[("a", GOOD), ("b", GOOD)], "");
    desk.json(RUN);
    assert!(
        std::process::Command::new("cp")
            .arg("-r")
            .args(["run", "copy"].map(|name| desk.path(name)))
            .status()
            .unwrap()
            .success()
    );
    desk.refuses("bench report run copy", 0, &["4 of 4 trials were scored again"]);
    // Confined contestants cannot have copied from each other.
    assert!(!desk.run("bench report run").stderr.contains("identical"));
    desk.write("one.csv", "a,x,1,5\na,x,2,6\na,x,3,7\n");
    desk.write("two.csv", "a,x,1,5\na,x,2,6\na,x,3,8\n");
    desk.refuses("bench report one.csv two.csv", 2, &["a / x / 3 has the score 8 here and 7"]);
}

#[test]
fn separate_tables_merge_and_their_export_reads_back_with_its_direction() {
    let desk = Desk::new();
    desk.write("one.csv", "a,x,1,5\na,y,1,6\n");
    desk.write("two.csv", "a,x,1,5\na,y,1,9\n");
    let merged = desk.json("bench report one.csv two.csv --higher-is-better --out o");
    let again = desk.json("bench report o/trials.csv");
    assert_eq!((&merged["pairs"][0]["wins"], &again["lower_is_better"]), (&json!(2), &json!(false)));
    assert_eq!((&again["cells"], &again["pairs"]), (&merged["cells"], &merged["pairs"]));
}

fn job(desk: &Desk, name: &str, rewards: Value, more: Value) {
    let mut result = json!({"task_name": "ringwright/fibre.base", "agent_info": {"name": name}, "verifier_result": {"rewards": rewards}});
    more.as_object().unwrap().iter().for_each(|(key, value)| result[key] = value.clone());
    desk.write(&format!("{name}/trial/result.json"), result.to_string());
}

#[test]
fn harbor_jobs_compare_only_on_the_same_inputs() {
    let desk = Desk::new();
    let ours = |instance: &str, inputs: u64| json!({"lower_is_better": 1, "score": 5, format!("score:{instance}"): 5, "inputs": inputs});
    for (name, rewards) in [
        ("first", ours("small", 1)),
        ("same", ours("small", 1)),
        ("renamed", ours("large", 1)),
        ("redrawn", ours("small", 2)),
    ] {
        job(&desk, name, rewards, json!({}));
    }
    desk.json("bench report first same");
    for other in ["renamed", "redrawn"] {
        desk.refuses(&format!("bench report first {other}"), 2, &["other inputs"]);
    }
    for name in ["old", "new"] {
        job(&desk, name, json!({"reward": 1}), json!({"task_name": "route", "task_checksum": name}));
    }
    desk.refuses("bench report old new", 2, &["the task route"]);
}

#[test]
fn harbor_says_which_rewards_are_valid_and_the_user_which_one_is_the_score() {
    let desk = Desk::new();
    for (name, error, is_valid) in [("overridden", "AgentTimeoutError", false), ("unlisted", "ValueError", true)] {
        job(
            &desk,
            name,
            json!({"score": 0.9, "elapsed": 12}),
            json!({"exception_info": {"exception_type": error}, "reward_valid": is_valid}),
        );
    }
    desk.refuses("bench report unlisted", 2, &["elapsed, score", "--reward NAME"]);
    let report = desk.json("bench report overridden unlisted --reward score");
    assert_eq!(
        (&of(&report, "cells", "overridden")["faults"], &of(&report, "cells", "unlisted")["best"]),
        (&json!(1), &json!(0.9))
    );
}
