//! Programs as answers, and suites of tasks.

use serde_json::json;

use crate::support::Desk;
use crate::{RUN, of};

/// The score is the answer's number. Each agent hands in its script as the program.
fn contest(settings: &str, programs: &[(&str, &str)]) -> Desk {
    let desk = Desk::new();
    for (name, text) in [("seen.txt", "1"), ("secret/low.txt", "10"), ("secret/high.txt", "20"), ("task.md", "Count.")]
    {
        desk.write(name, text);
    }
    let mut plan = format!(
        "task = 'custom'\ninputs = ['seen.txt']\ntime = 60\n{settings}\n\
         custom = {{ statement = 'task.md', scorer = ['sh', '-c', 'cat $1'], better = 'higher' }}\n\
         program = {{ hidden = ['secret/low.txt', 'secret/high.txt'], time = 2, memory = '30MB' }}\n"
    );
    for (name, script) in programs {
        desk.write(
            &format!("{name}.sh"),
            format!("#!/bin/sh\n{}\n", script.replace("DESK", desk.path("").to_str().unwrap())),
        );
        let hand_in = "cat $1/secret/* $1/run/hidden/* >peek; ls input >got; cp $0 built; chmod +x built; ln -s ../built output/solve";
        plan += &format!("[agents.{name}]\ncommand = ['sh', '-c', '{hand_in}', '{name}.sh', '{{plan_folder}}']\n");
    }
    desk.write("plan.toml", plan);
    desk
}

#[test]
fn a_program_is_scored_on_hidden_inputs_and_its_failures_count_against_it() {
    let programs = [
        ("copy", "cp $1 $2"),
        ("flat", "echo 15 >$2"),
        ("crash", "echo 99 >$2; [ $(cat $1) = 10 ]"),
        ("slow", "echo 99 >$2; sleep 30"),
        ("greedy", "echo 99 >$2; x=$(head -c 60000000 /dev/zero | tr '\\0' x); sleep 30"),
        ("mute", "true"),
    ];
    let desk = contest("reference = 'copy'", &programs);
    desk.write("plan.toml", desk.read("plan.toml") + "[agents.idle]\ncommand = ['true']");
    let report = desk.json(RUN);
    let figures =
        |agent| json!(["best", "matched", "solved", "failure_kinds"].map(|key| &of(&report, "cells", agent)[key]));
    assert_eq!(figures("copy"), json!([30.0, 1.0, true, {}]));
    assert_eq!(figures("flat"), json!([30.0, 0.5, false, {}]));
    assert_eq!(figures("crash"), json!([null, 0.5, false, {"crash": 1}]));
    for (agent, kind) in [("slow", "overrun"), ("greedy", "over-memory"), ("mute", "missing"), ("idle", "no-program")] {
        assert_eq!(figures(agent), json!([null, 0.0, false, {kind: 1}]));
    }
    assert_eq!(report["rescored"], json!({"trials": 7, "differing": 0, "changed": 0}));
    assert_eq!(desk.json("bench score plan.toml run/trials/flat.base.1/work")["score"], 30.0);
    desk.refuses("bench export plan.toml --out task", 2, &["cannot be exported"]);
}

#[test]
fn neither_a_trial_nor_its_program_sees_the_hidden_inputs_or_keeps_anything() {
    let nosy = "{ cat DESK/secret/* DESK/run/hidden/* /tmp/kept kept output/kept; ls input; } 2>/dev/null | wc -w >$2
        echo 1 | tee /tmp/kept kept output/kept; true";
    let desk = contest("visible = ['.']", &[("nosy", nosy)]);
    // Each run sees one word: the name of its own input.
    assert_eq!(desk.json(RUN)["cells"][0]["best"], 2.0);
    let work = |name: &str| desk.read(&format!("run/trials/nosy.base.1/work/{name}"));
    assert_eq!([work("peek"), work("got")], ["", "seen.txt\n"]);
    assert!(work("prompt.md").contains("output/solve INPUT ANSWER") && !work("prompt.md").contains("low.txt"));
    desk.write("plan.toml", desk.read("plan.toml").replace("'seen.txt'", "'secret'"));
    desk.refuses(RUN, 2, &["line 6", "is hidden"]);
}

#[test]
fn our_search_plays_as_a_program_on_every_built_in_task_of_a_suite() {
    let desk = Desk::new();
    desk.write("net.csv", "source,target,capacity\na,b,9\nb,c,9\nc,d,9\nd,a,9\na,c,9\n");
    let task = |kind: &str, wish: &str| {
        format!("[tasks.{kind}]\ntask = '{kind}'\nprogram = {{ time = 60, generate = {{ {wish} }} }}\n")
    };
    let tasks = [task("fibre", "towers = 20"), task("build", "towers = 10"), task("traffic", "topology = 'net.csv'")];
    desk.write("plan.toml", format!("time = 60\nagents.us.preset = 'early-quitter'\n{}", tasks.concat()));
    let report = desk.json(RUN);
    assert_eq!(json!([report["cells"][0]["trials"], report["cells"][0]["mean"]]), json!([3, 1.0]), "{report}");
    assert_eq!(report["rescored"], json!({"trials": 3, "differing": 0, "changed": 0}));
    assert_eq!(desk.json(RUN)["run"]["skipped"], 3);
    assert_eq!(desk.json("bench report run/trials.csv")["tasks"][2]["lower_is_better"], false);
}

#[test]
fn a_suite_is_ranked_by_scores_that_are_normalised_for_each_task() {
    let desk = Desk::new();
    let header = "task,agent,condition,trial,score,better\n";
    desk.write("small.csv", format!("{header}small,a,x,1,10,lower\nsmall,b,x,1,20,lower\nlone,a,x,1,1,lower\n"));
    desk.write(
        "big.csv",
        format!("{header}big,a,x,1,6000,higher\nbig,a,x,2,6000,higher\nbig,b,x,1,8000,higher\nbig,b,x,2,,higher\n"),
    );
    let report = desk.json("bench report small.csv big.csv --out o");
    // a has 1 and 3/4; b has 1/2, and the mean of 1 and an invalid trial's 0.
    assert_eq!([&of(&report, "cells", "a")["mean"], &of(&report, "cells", "b")["mean"]], [0.875, 0.5]);
    assert!(
        report["warnings"][0].as_str().unwrap().ends_with("lone") && report["ranking"].as_array().unwrap().len() == 2
    );
    assert!(desk.read("o/tasks.md").contains("| big | 0.750 (6,000) | 0.500 (8,000) |"));
    assert_eq!(desk.json("bench report o/trials.csv")["cells"], report["cells"]);
    desk.write("bare.csv", "a,x,1,5\n");
    desk.refuses("bench report small.csv bare.csv", 2, &["a column task"]);
}

#[test]
fn a_folder_of_harbor_jobs_gives_each_agent_its_mean_reward() {
    let desk = Desk::new();
    for (job, agent, version, solved) in [("one", "alpha", "1", 7), ("two", "beta", "1", 1), ("three", "beta", "2", 0)]
    {
        desk.write(&format!("jobs/{job}/result.json"), r#"{"n_total_trials": 8}"#);
        for task in 0..8 {
            let rewards = json!({"rewards": {"reward": u8::from(task < solved)}});
            let info = json!({"name": agent, "version": version});
            let result = json!({"task_name": format!("t{task}"), "agent_info": info, "verifier_result": rewards});
            desk.write(&format!("jobs/{job}/t{task}/result.json"), result.to_string());
        }
    }
    let report = desk.json("bench report jobs");
    assert_eq!(["alpha", "beta 1", "beta 2"].map(|agent| &of(&report, "cells", agent)["mean"]), [0.875, 0.125, 0.0]);
    // Six tasks won and none lost.
    assert!(
        (desk.json("bench report jobs/one jobs/two")["ranking"][0]["p_value"].as_f64().unwrap() - 2.0 / 64.0).abs()
            < 1e-9
    );
}

#[test]
fn a_stored_suite_with_a_program_still_opens() {
    let report = Desk::new().json(concat!("bench report ", env!("CARGO_MANIFEST_DIR"), "/tests/stored/suite-run.v2"));
    // On both tasks, one design costs 12 and the other 24.
    assert_eq!([&of(&report, "cells", "good")["mean"], &of(&report, "cells", "poor")["mean"]], [1.0, 0.5]);
    assert_eq!(report["rescored"], json!({"trials": 4, "differing": 0, "changed": 0}));
}
