//! The statistics against SciPy 1.17, and the tables as people save them.

use serde_json::{Value, json};

use crate::of;
use crate::support::Desk;

fn rows(agent: &str, condition: &str, scores: impl IntoIterator<Item = impl ToString>) -> String {
    (1..).zip(scores).map(|(trial, score)| format!("{agent},{condition},{trial},{}\n", score.to_string())).collect()
}

fn report(rows: &[String], flags: &str) -> Value {
    let desk = Desk::new();
    desk.write("t.csv", format!("agent,condition,trial,score\n{}", rows.concat()));
    desk.json(&format!("bench report t.csv{flags}"))
}

#[track_caller]
fn assert_close(ours: [&Value; 3], theirs: [f64; 3]) {
    assert!(ours.iter().zip(theirs).all(|(ours, theirs)| (ours.as_f64().unwrap() - theirs).abs() < 1e-7), "{ours:?}");
}

#[test]
fn the_statistics_agree_with_scipy() {
    let (a, b) = ([12, 15, 11, 19, 14, 13, 18, 16], [14, 18, 15, 19, 20, 17, 16, 21]);
    let small = report(&[rows("a", "x", a), rows("a", "y", b), rows("b", "x", b)], "");
    let (pair, rivals) = (&small["pairs"][0], &small["between_agents"][0]);
    // binomtest and ttest_rel
    assert_close(
        [&pair["p_value"], &pair["interval"][0], &pair["interval"][1]],
        [0.125, 0.5268399717188825, 4.973160028281118],
    );
    // mannwhitneyu over all permutations, and ttest_ind with unequal variances
    assert_close(
        [&rivals["p_value"], &rivals["interval"][0], &rivals["interval"][1]],
        [0.07055167055167055, -0.08513747693427565, 5.585137476934276],
    );
    // mannwhitneyu, asymptotic
    let large = report(&[rows("a", "x", (0..60).map(|i| i * 7 % 31)), rows("b", "x", (0..70).map(|i| i * 5 % 37))], "");
    let cell = &small["cells"][0];
    assert_close(
        [&large["between_agents"][0]["p_value"], &cell["deviation"], &cell["median"]],
        [0.1475291006220809, 2.815771906346718, 14.5],
    );
}

#[test]
fn an_invalid_trial_is_counted_and_loses_in_either_direction() {
    for flags in ["", " --higher-is-better"] {
        let all = report(&[rows("a", "x", ["5", "5", "5"]), rows("a", "y", ["999999999", "", "5"])], flags);
        let (cell, pair) = (&all["cells"][1], &all["pairs"][0]);
        assert_eq!(
            json!([cell["trials"], cell["invalid"], cell["best"], pair["wins"], pair["losses"]]),
            json!([3, 2, 5.0, 0, 2])
        );
    }
}

#[test]
fn the_verdict_says_what_the_data_can_tell() {
    let mixed = report(&[rows("a", "x", [10, 10, 10]), rows("a", "y", [9, 9, 30])], "");
    let verdict = mixed["pairs"][0]["verdict"].as_str().unwrap();
    assert!(
        verdict.contains("cannot tell") && verdict.contains("about 71 trials") && verdict.contains("worse mean"),
        "{verdict}"
    );
    let clear = report(&[rows("a", "x", [10; 6]), rows("a", "y", [9; 6])], " --baseline y");
    assert!(clear["pairs"][0]["verdict"].as_str().unwrap().contains("can tell them apart (p = 0.031): y wins"));
}

#[test]
fn matching_the_reference_everywhere_is_solving() {
    let all = report(
        &[rows("us", "x", [7, 8]), rows("a", "x", [7, 6]), rows("b", "x", ["7", ""])],
        " --reference us --bound 5",
    );
    let figures = |agent| json!(["matched", "solved", "gap_to_bound"].map(|key| &of(&all, "cells", agent)[key]));
    assert_eq!((figures("a"), figures("b")), (json!([1.0, true, 0.3]), json!([0.5, false, 0.4])));
}

#[test]
fn a_table_reads_the_same_however_it_was_saved() {
    let desk = Desk::new();
    for text in [
        "é,x,1,2.5\né,x,2,\n",
        "é,x,1,2.5\nÉ,X,2,\n",
        "\u{feff}Results\r\n\r\nScore; TRIAL ;Agent;Condition\r\n2,5;1.0;é;x\r\n;;;\r\n999999999;2;é;x\r\n",
        "agent\tcondition\ttrial\tscore\né\tx\t1\t2,5\né\tx\t2\t\n",
    ] {
        desk.write("t.csv", text);
        let cell = desk.json("bench report t.csv")["cells"][0].take();
        assert_eq!(json!([cell["agent"], cell["trials"], cell["mean"]]), json!(["é", 2, 2.5]), "{text}");
    }
    desk.write("t.csv", "a,x,1,2\na,x,1,3\n");
    desk.refuses("bench report t.csv", 2, &["line 2", "already on line 1"]);
}

#[test]
fn names_stay_text_and_the_exported_table_reads_back() {
    let desk = Desk::new();
    desk.write("t.csv", rows("=cmd()", "<script>", ["3", ""]));
    let first = desk.json("bench report t.csv --out o");
    assert!(
        desk.read("o/trials.csv").contains("\n'=cmd(),<script>,2,999999999")
            && !desk.read("o/report.html").contains("<script>")
    );
    assert_eq!(desk.json("bench report o/trials.csv")["cells"], first["cells"]);
    desk.refuses("bench report o/trials.csv --out o", 2, &["would replace the input"]);
}

#[test]
fn a_stored_run_folder_still_opens_with_its_primal_integral() {
    let folder = concat!(env!("CARGO_MANIFEST_DIR"), "/tests/stored/run.v1");
    let mut options = ringwright::arena::ReportOptions::default();
    options.best_known = Some(100.0);
    let cell = ringwright::arena::report(&[folder.into()], &options).unwrap().cells.remove(0);
    // 10% short for 2 s of 10, 5% for 4 s, and then level.
    assert!(cell.best == Some(100.0) && (cell.primal_integral.unwrap() - 4.0).abs() < 1e-9);
}

#[test]
fn a_stored_custom_study_and_its_table_still_open() {
    let (desk, root) = (Desk::new(), env!("CARGO_MANIFEST_DIR"));
    let plan = format!("--plan {root}/examples/studies/knapsack/plan.toml");
    for source in [format!("custom-run.v1 {plan}"), "custom-run.trials.csv".into()] {
        let report = desk.json(&format!("bench report {root}/tests/stored/{source}"));
        let cell = report["cells"].as_array().unwrap().iter().find(|cell| cell["agent"] == "best-value").unwrap();
        assert_eq!(cell["best"], 131.0, "{source}");
    }
}

#[test]
#[ignore = "needs ../shared"]
fn the_real_data_of_the_goal_mode_study_gives_its_published_figures() {
    let all = Desk::new().json("bench report SHARED/data/trials/goal-mode.csv");
    let figures = |pair: &Value| ["mean_delta", "median_delta"].map(|key| pair[key].as_f64().unwrap());
    assert_eq!([figures(&all["pairs"][0]), figures(&all["pairs"][1])], [[759.0, -192.0], [868.0, -350.0]]);
    assert_eq!([&all["pooled_pairs"][0]["wins"], &all["pooled_pairs"][0]["losses"]], [4, 2]);
}

#[test]
fn the_trials_needed_allow_for_ties_and_are_for_each_agent() {
    let tied = report(&[rows("a", "x", [5; 12]), rows("a", "y", [4, 4, 4, 4, 5, 5, 5, 5, 5, 5, 5, 5])], "");
    assert_eq!(tied["pairs"][0]["trials_needed"], 24);
    let two = report(&["a", "b"].map(|agent| rows(agent, "x", [5, 5, 5]) + &rows(agent, "y", [4, 4, 6])), "");
    assert_eq!([&two["pairs"][0]["trials_needed"], &two["pooled_pairs"][0]["trials_needed"]], [71, 36]);
}

#[test]
fn the_verdict_names_the_pairs_that_the_differences_leave_out() {
    let all = report(&[rows("a", "plain", ["100", "110", "", ""]), rows("a", "goal", ["105", "104", "500", ""])], "");
    let verdict = all["pairs"][0]["verdict"].as_str().unwrap();
    assert!(
        verdict.contains("(trial 3: goal 500, plain invalid)")
            && verdict.contains("1 pair with both trials invalid, which counts as a tie"),
        "{verdict}"
    );
}

#[test]
fn the_ranking_counts_invalid_trials_and_allows_for_many_comparisons() {
    let mut all: Vec<String> = (0..13)
        .rev()
        .map(|agent| rows(&format!("a{agent}"), "x", (0..10).map(|trial| 100 * agent + trial + 10)))
        .collect();
    all.push(rows("lucky", "x", ["1", "", "", "", "", "", "", "", "", ""]));
    let report = report(&all, "");
    let first = &report["ranking"][0];
    // Each of the 91 pairs of agents could have been compared, and 10 trials that all beat 10 others have p = 2 / 184,756.
    assert!(first["agent"] == "a0" && (first["p_value"].as_f64().unwrap() - 91.0 * 2.0 / 184_756.0).abs() < 1e-12);
    assert_eq!(of(&report, "ranking", "lucky")["place"], 13);
    let met = |agent: &str, baseline: &str| {
        report["between_agents"]
            .as_array()
            .unwrap()
            .iter()
            .any(|pair| pair["agent"] == agent && pair["baseline"] == baseline)
    };
    assert!(met("a0", "a1") && met("a12", "a0") && !met("a12", "a1"));
}

#[test]
fn a_cost_is_never_summed_over_trials_that_did_not_report_it() {
    let desk = Desk::new();
    desk.write(
        "t.csv",
        "agent,condition,trial,score,cost_usd\na,x,1,5,0.5\na,x,2,5,\na,x,3,5,\nb|*,x,1,5,1\nb|*,x,2,5,2\n",
    );
    let cells = desk.json("bench report t.csv --out o")["cells"].take();
    assert_eq!(
        json!([cells[0]["cost_usd"], cells[1]["cost_usd"]["total"]]),
        json!([{"trials": 1, "mean": 0.5, "total": null}, 3.0])
    );
    assert!(desk.read("o/cost.md").contains("| a | x | 0.5 (1 of 3) |\n| b\\|\\* | x | 1.5 (2 of 2) |"));
    desk.write("t.csv", "a,x,1,5\n");
    desk.json("bench report t.csv --out o");
    assert!(!desk.path("o/cost.md").exists() && desk.path("o/trials.svg").exists());
}

#[test]
fn the_headline_says_what_happened_and_scores_get_the_digits_to_differ() {
    let desk = Desk::new();
    for (table, phrase) in [
        ("a,x,1,\nb,x,1,\n", "Every trial is invalid"),
        ("a,x,1,5\nb,x,1,5\nc,x,1,5\n", "a, b and c are level"),
        ("a,x,1,1234567.1\nb,x,1,1234567.3\n", "1,234,567.3"),
        ("a,x,1,1\nb,x,1,2\n", "No lead can be sure with fewer than 4 trials"),
    ] {
        desk.write("t.csv", table);
        let said = desk.run("bench report t.csv --out o").stdout;
        assert!(said.contains(phrase) && !(desk.read("o/report.html") + &said).contains("p = "), "{said}");
    }
    let desk = crate::study("time = 60\ntrials = 3", &[("a", crate::GOOD)], "");
    desk.json("bench run plan.toml --out run --trial 1");
    desk.refuses("bench report run", 0, &["Only 1 of 3 trials have run"]);
}

#[test]
fn conditions_whose_trial_numbers_differ_are_compared_unpaired() {
    let pair = report(&["a,x,1,5\na,x,2,6\na,y,3,1\na,y,4,2\n".into()], "")["pairs"][0].take();
    assert_eq!(json!([pair["wins"], pair["test"]]), json!([4, "exact Mann-Whitney test"]));
}

#[test]
#[ignore = "needs Chromium, Playwright and pypdfium2"]
fn the_page_agrees_with_the_report_in_a_browser() {
    let script = concat!(env!("CARGO_MANIFEST_DIR"), "/tests/pages/report.py");
    let mut python = std::process::Command::new("python3");
    let output = python.args(["-B", script]).env("RINGWRIGHT", env!("CARGO_BIN_EXE_ringwright")).output().unwrap();
    assert!(output.status.success(), "{}", String::from_utf8_lossy(&output.stderr));
}
