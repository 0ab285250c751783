//! Against the real GNU parallel and Harbor, which `.ci/run` installs.

use std::process::Command;

use serde_json::json;

use crate::{GOOD, RUN, of, study};

fn succeed(command: &mut Command) {
    let output = command.output().unwrap();
    assert!(
        output.status.success(),
        "{command:?}: {}{}",
        String::from_utf8_lossy(&output.stdout),
        String::from_utf8_lossy(&output.stderr)
    );
}

#[test]
#[ignore = "needs GNU parallel"]
fn listed_trials_run_under_gnu_parallel_and_their_folders_merge() {
    let desk = study("time = 60\ntrials = 3", &[("a", GOOD), ("b", "true")], "");
    let list = desk.run(&RUN.replace("out run", "out it's --list")).stdout;
    // Every other trial goes to a second machine's folder.
    let lines = list
        .lines()
        .enumerate()
        .map(|(index, line)| if index % 2 == 0 { line.into() } else { line.replace("it's", "other") });
    desk.write("jobs", lines.collect::<Vec<String>>().join("\n"));
    succeed(Command::new("parallel").args(["--jobs", "3", "--arg-file"]).arg(desk.path("jobs")));
    let report = desk.json("bench report it's other");
    let counts = |agent| json!(["trials", "invalid", "missing"].map(|key| &of(&report, "cells", agent)[key]));
    assert_eq!((counts("a"), counts("b")), (json!([3, 0, 0]), json!([3, 3, 0])));
}

#[test]
#[ignore = "needs Harbor"]
fn harbor_lints_and_runs_an_exported_task_and_its_job_is_reported() {
    let desk = study("time = 3", &[], "");
    desk.json("bench export plan.toml --out task");
    let harbor = |arguments: &str| {
        let helpers = concat!(env!("CARGO_MANIFEST_DIR"), "/tests/arena");
        let environment = [("HARBOR_TELEMETRY", "0"), ("PYTHONPATH", helpers), ("PYTHONDONTWRITEBYTECODE", "1")];
        succeed(
            Command::new("harbor")
                .args(arguments.split(' '))
                .envs(environment)
                .env("HOME", desk.path(""))
                .current_dir(desk.path("")),
        );
    };
    harbor("lint task");
    for agent in ["Slow", "Idle", "Limited"] {
        harbor(&format!(
            "run --path task --env local_harbor:Local --agent local_harbor:{agent} --jobs-dir jobs --job-name {agent} --yes"
        ));
    }
    succeed(Command::new("grep").args(["-rx", "--include=network.txt", "no-network"]).arg(desk.path("jobs/Idle")));
    let report = desk.json("bench report jobs");
    let figures =
        |agent| json!(["condition", "best", "invalid", "faults"].map(|key| &of(&report, "cells", agent)[key]));
    assert_eq!(of(&report, "trials", "Slow")["timed_out"], true);
    assert_eq!(
        json!(["Slow", "Idle", "Limited"].map(figures)),
        json!([["base", 12.0, 0, 0], ["base", null, 1, 0], ["base", null, 0, 1]])
    );
}
