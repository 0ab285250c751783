//! A user's own task, and build cost on a map.

use serde_json::json;

use crate::support::Desk;
use crate::{RUN, of};

/// The score is the answer's number less the input's.
const SCORER: &str = r#"case $(cat "$2") in
    bad) echo not a number; exit 1;; crash) exit 3;; hang) sleep 600;; mute) ;;
    raise) echo 'Traceback (most recent call last):' >&2; exit 1;;
    *) echo working; echo $(($(cat "$2") - $(cat "$1")));;
esac"#;

fn custom(answers: &[&str], more: &str) -> Desk {
    let desk = Desk::new();
    for (name, text) in [("one.dat", "10"), ("two.dat", "20"), ("task.md", "Guess {low}."), ("score.sh", SCORER)] {
        desk.write(name, text);
    }
    let agents = answers.iter().map(|answer| format!("[agents.'{answer}']\ncommand = ['sh', '-c', 'cat input/one.dat && echo {answer} | tee output/one.txt >output/two.txt']\n"));
    let custom = "[custom]\nstatement = 'task.md'\nscorer = ['sh', 'score.sh']\nbetter = 'higher'";
    desk.write(
        "plan.toml",
        format!(
            "task = 'custom'\ninputs = ['one.dat', 'two.dat']\ntime = 60\n{custom}\n{more}\n{}",
            agents.collect::<String>()
        ),
    );
    desk
}

#[test]
fn a_scorer_judges_answers_and_its_own_failures_count_for_nobody() {
    let desk = custom(&["3", "7", "bad", "crash", "hang", "mute", "raise"], "timeout = 3");
    let report = desk.json(RUN);
    let figures = |agent| json!(["best", "invalid", "faults"].map(|key| &of(&report, "cells", agent)[key]));
    assert_eq!(json!(["3", "7", "bad"].map(figures)), json!([[-24.0, 0, 0], [-16.0, 0, 0], [null, 1, 0]]));
    assert!(["crash", "hang", "mute", "raise"].into_iter().all(|agent| figures(agent) == json!([null, 0, 1])));
    assert_eq!((&report["ranking"][0]["agent"], &report["rescored"]["trials"]), (&json!("7"), &json!(3)));
    assert_eq!(of(&report, "trials", "bad")["instances"][0]["failure"]["message"], "not a number");
    assert_eq!(of(&report, "trials", "7")["progress"][0][1], -16.0);
    let prompt = desk.read("run/trials/7.base.1/work/prompt.md");
    assert!(prompt.starts_with("Guess {low}.") && prompt.contains("`one.dat`") && prompt.contains("higher is better"));
    desk.refuses("bench report run", 0, &["not scored again", "--plan FILE"]);
    assert_eq!(desk.json("bench report run/trials.csv")["ranking"][0]["agent"], "7");
}

#[test]
fn an_exported_scorer_runs_from_the_task_and_rewards_better_answers_more() {
    let desk = custom(&[], "total = 'mean'");
    desk.json("bench export plan.toml --out task");
    std::fs::remove_file(desk.path("score.sh")).unwrap();
    let reward = |answer: &str| {
        for name in ["one", "two"] {
            desk.write(&format!("try/output/{name}.txt"), answer);
        }
        desk.run("bench score task/tests/plan.toml try --json").stdout.parse::<serde_json::Value>().unwrap()
    };
    let rewards = ["bad", "-900", "3", "70"].map(reward);
    assert!(rewards.is_sorted_by(|a, b| a["reward"].as_f64() < b["reward"].as_f64()), "{rewards:?}");
    assert_eq!((&rewards[2]["score"], &rewards[2]["valid:one"]), (&json!(-12.0), &json!(1)));
    assert!(reward("crash")["error"].as_str().unwrap().contains("the scorer crashed"));
}

#[test]
fn two_scorers_never_share_a_ranking() {
    let desk = custom(&["3", "crash"], "");
    desk.write("score.sh", "echo 0");
    desk.json(RUN);
    desk.write("score.sh", SCORER);
    desk.json("bench run plan.toml --out other");
    desk.refuses("bench report run other", 2, &["another scorer", "--plan FILE"]);
    let report = desk.json(RUN);
    assert_eq!(
        json!([report["ranking"].as_array().unwrap().len(), of(&report, "cells", "crash")["faults"]]),
        json!([1, 1])
    );
}

#[test]
fn an_export_takes_a_folder_along_for_the_scorer_or_writes_nothing() {
    let desk = custom(&[], "files = ['data']");
    desk.refuses("bench export plan.toml --out task", 2, &["line 8", "data does not exist"]);
    assert!(!desk.path("task").exists());
    desk.write("data/inner/table.txt", "5");
    desk.json("bench export plan.toml --out task");
    assert_eq!(desk.read("task/tests/scorer/data/inner/table.txt"), "5");
}

#[test]
fn build_cost_is_scored_as_check_prices_it() {
    let desk = Desk::new();
    let agents = "[agents.ours]\npreset = 'early-quitter'\n[agents.junk]\ncommand = ['sh', '-c', 'echo {} >output/generated-1.geojson']";
    desk.write(
        "plan.toml",
        format!("task = 'build'\ntime = 60\n[build]\nmax_outage = 3\n[generate]\ntowers = 20\nseed = 1\n{agents}"),
    );
    let report = desk.json(RUN);
    let (input, answer) = ("run/input/generated-1", "run/trials/ours.base.1/work/output/generated-1.geojson");
    let check = |answer: &str| {
        desk.json(&format!("check {input}/sites.csv {answer} --streets {input}/streets.geojson --prices {input}/prices.toml --max-outage 3"))["cost"].as_f64()
    };
    assert_eq!(
        (of(&report, "cells", "ours")["best"].as_f64(), &of(&report, "cells", "junk")["invalid"]),
        (check(answer), &json!(1))
    );
    assert_eq!(report["rescored"], json!({"trials": 2, "differing": 0, "changed": 0}));

    // An answer needs no more than the statement describes.
    let mut bare: serde_json::Value = desk.read(answer).parse().unwrap();
    let cables =
        bare["features"].as_array().unwrap().iter().filter(|feature| feature["geometry"]["type"] == "LineString");
    let plain = |cable: &serde_json::Value| {
        let properties = json!({"kind": cable["properties"]["kind"], "sites": cable["properties"]["sites"]});
        json!({"type": "Feature", "properties": properties, "geometry": cable["geometry"]})
    };
    bare = json!({"type": "FeatureCollection", "features": cables.map(plain).collect::<Vec<_>>()});
    desk.write("bare.geojson", bare.to_string());
    assert_eq!(check("bare.geojson"), check(answer));
}
