//! The defaults: no network, no secret kept, no flood, and nothing pooled or overwritten.

use std::io::Write;
use std::net::TcpListener;

use serde_json::{Value, json};

use crate::support::Desk;
use crate::{GOOD, POOR, RUN, of, study};

fn run_with(desk: &Desk, variables: &[(&str, &str)]) -> Value {
    let mut command = desk.command(&format!("{RUN} --json"));
    let output = command.env("HOME", desk.path("home")).envs(variables.iter().copied()).output().unwrap();
    assert!(output.status.success(), "{}", String::from_utf8_lossy(&output.stderr));
    serde_json::from_slice(&output.stdout).unwrap()
}

fn is_kept(desk: &Desk, text: &str) -> bool {
    std::process::Command::new("grep").args(["-rqF", text]).arg(desk.path("run")).status().unwrap().success()
}

#[test]
fn only_a_plan_or_a_preset_opens_the_network() {
    let mock = TcpListener::bind("127.0.0.1:0").unwrap();
    let ask = format!("bash -c 'cat </dev/tcp/127.0.0.1/{}' >output/town.txt", mock.local_addr().unwrap().port());
    std::thread::spawn(move || mock.incoming().for_each(|asker| asker.unwrap().write_all(b"b 0 1 2").unwrap()));
    for (plan, agent, has_network) in [
        ("", "", false),
        ("network = true", "", true),
        ("", "network = true", true),
        ("", "preset = 'mistral-vibe'\nresume = ['true']", true),
        ("network = false", "preset = 'mistral-vibe'\nresume = ['true']", false),
    ] {
        let desk = study(&format!("time = 60\n{plan}"), &[("a", &ask)], agent);
        assert_eq!(run_with(&desk, &[])["cells"][0]["best"] == 12.0, has_network, "{plan} {agent}");
        desk.json("bench export plan.toml --out task");
        assert_eq!(desk.read("task/task.toml").contains("network_mode = \"no-network\""), !has_network);
    }
}

#[test]
fn keys_and_tokens_are_masked_in_all_that_is_kept() {
    let script = format!("env | tee env.txt; cat ~/.claude/.credentials.json | tee copy.json; {GOOD}");
    let agent = "preset = 'claude-code'\nresume = ['true']\nenv = { MY_TOKEN = 'dummy-plan-3', MODE = 'thorough' }";
    for key in ["dummy-key-123", ""] {
        let desk = study("time = 60", &[("a", &script)], agent);
        desk.write("home/.claude/.credentials.json", r#"{"refreshToken": "dummy-refresh"}"#);
        assert_eq!(run_with(&desk, &[("ANTHROPIC_API_KEY", key)])["cells"][0]["best"], 12.0);
        assert!(
            !is_kept(&desk, "dummy-") && is_kept(&desk, "MY_TOKEN=************") && is_kept(&desk, "MODE=thorough")
        );
        let copy = if key.is_empty() { r#"{"refreshToken": "*************"}"# } else { "" };
        assert_eq!(desk.read("run/trials/a.base.1/work/copy.json"), copy);
    }
}

#[test]
fn a_renewed_sign_in_is_handed_on_and_a_ruined_one_is_not() {
    let script = r#"grep -o '[0-9]' ~/.codex/auth.json >seen
        [ $RINGWRIGHT_SEED = 3 ] && echo '{}' >~/.codex/auth.json && exit
        echo "{\"token\": \"dummy-token-$RINGWRIGHT_SEED\"}" | tee ~/.codex/auth.json"#;
    let desk = study("time = 60\ntrials = 3", &[("a", script)], "preset = 'codex'\nresume = ['true']");
    desk.write("home/.codex/auth.json", r#"{"token": "dummy-token-0"}"#);
    run_with(&desk, &[("CODEX_API_KEY", "")]);
    assert_eq!(
        [1, 2, 3].map(|trial| desk.read(&format!("run/trials/a.base.{trial}/work/seen"))),
        ["0\n", "1\n", "2\n"]
    );
    assert!(
        desk.read("home/.codex/auth.json").contains("-2") && desk.read("home/.codex/auth.json.1.old").contains("-0")
    );
    assert!(!is_kept(&desk, "dummy-token"));
}

#[test]
fn a_flood_makes_the_trial_invalid_and_its_peak_is_recorded() {
    let floods = [
        ("memory", "over-memory", "x=$(head -c 60000000 /dev/zero | tr '\\0' x); sleep 30"),
        ("forks", "over-processes", "for n in $(seq 40); do sleep 30 & done; wait"),
        ("file", "over-disk", "head -c 4000000 /dev/zero >big"),
        ("home", "over-disk", "for place in ~ /tmp /dev/shm; do head -c 900000 /dev/zero >$(mktemp -p $place); done"),
        ("empty-files", "over-disk", "seq 1000 | xargs touch"),
        ("deleted", "over-disk", "exec 3>gone; rm gone; head -c 3000000 /dev/zero >&3; sleep 30"),
    ];
    let scripts = floods.map(|(_, _, flood)| format!("{GOOD}; {flood}"));
    let modest = format!("{POOR}; head -c 500000 /dev/zero >some; ! touch /dev/x /x && sleep 1");
    let mut agents: Vec<(&str, &str)> =
        floods.iter().zip(&scripts).map(|(flood, script)| (flood.0, &**script)).collect();
    agents.push(("modest", &modest));
    let report = study("time = 60\nmemory = '30MB'\ndisk = '2MB'\nprocesses = 16", &agents, "").json(RUN);
    for (agent, kind, _) in floods {
        assert_eq!(of(&report, "cells", agent)["failure_kinds"], json!({kind: 1}), "{agent}");
    }
    let (first, peaks) = (&report["ranking"][0]["agent"], &of(&report, "trials", "modest")["peaks"]);
    assert!(first == "modest" && report["rescored"]["differing"] == 0);
    assert!((500_000..600_000).contains(&peaks["disk_bytes"].as_u64().unwrap()), "{peaks}");
    assert!(peaks["memory_bytes"].as_u64() > Some(0) && peaks["processes"].as_u64() >= Some(1), "{peaks}");
}

#[test]
fn a_crash_is_not_excused_by_what_it_says() {
    let agents = [
        ("phrase", "echo Time limit reached; exit 1"),
        ("status", "exit 75"),
        ("sandbox", "echo 'bwrap: execvp failed'; exit 1"),
    ];
    let report = study("time = 60", &agents, "").json(RUN);
    assert!(agents.iter().all(|(agent, _)| of(&report, "cells", agent)["invalid"] == 1), "{report}");
}

#[test]
fn only_the_answer_at_the_deadline_counts() {
    let late = format!("{POOR}; trap '{GOOD}; exit' TERM; sleep 600 & wait");
    let linked = "ln -s ../later output/town.txt; trap 'echo b 0 1 2 >later; exit' TERM; sleep 600 & wait";
    for sandbox in [true, false] {
        let desk =
            study(&format!("time = 2\ngrace = 60\nsandbox = {sandbox}"), &[("late", &late), ("linked", linked)], "");
        let report = desk.json(RUN);
        let trial = of(&report, "trials", "late");
        assert_eq!(
            json!([trial["score"], trial["progress"].as_array().unwrap().last().unwrap()[1]]),
            json!([24.0, 24.0])
        );
        assert_eq!(json!([of(&report, "cells", "linked")["invalid"], report["rescored"]["differing"]]), json!([1, 0]));
        assert!(desk.read("run/remarks.md").contains("after the deadline does not count"));
    }
}

#[test]
fn two_versions_of_a_contestant_never_share_a_cell() {
    let desk = study("time = 60\ntrials = 2", &[("a", GOOD)], "");
    desk.json(&format!("{RUN} --trial 1"));
    desk.write("a.sh", POOR);
    desk.refuses(RUN, 2, &["a file of the contestant changed"]);
    desk.json("bench run plan.toml --out other");
    desk.refuses("bench report run other", 2, &["another command, file"]);
    desk.refuses("bench report run other/trials.csv", 2, &["another command, file"]);
    let desk = study("time = 60\ntrials = 2\nsandbox = false", &[("a", "echo true >>\"$0\"; exit\n")], "");
    desk.refuses(RUN, 2, &["changed during the study"]);
}

#[test]
fn a_run_folder_and_an_export_lose_nothing_of_the_users() {
    let desk = study("time = 60", &[("a", GOOD)], "");
    desk.write("run/input/town/nodes.csv", "mine");
    desk.refuses(RUN, 2, &["would replace"]);
    assert_eq!(desk.read("run/input/town/nodes.csv"), "mine");

    desk.json("bench export plan.toml --out task");
    desk.write("task/tests/Dockerfile", "edited");
    desk.write("task/environment/input/notes.txt", "added");
    desk.write("plan.toml", desk.read("plan.toml").replace("60", "61"));
    desk.refuses("bench export plan.toml --out task", 0, &["Dockerfile.1.old"]);
    assert_eq!(
        desk.read("task/tests/Dockerfile.1.old") + &desk.read("task/environment/input.1.old/notes.txt"),
        "editedadded"
    );
    assert!(desk.read("task/task.toml").contains("61") && !desk.path("task/task.toml.1.old").exists());
}

#[test]
fn a_breach_of_the_required_language_is_shown() {
    let [obedient, mixed] =
        ["echo 'package main' >a.go; echo 'go run a.go, and more' >run.sh", "echo a >a.go; echo 'print(1)' >a.py"]
            .map(|sources| format!("{sources}; {GOOD}"));
    let agents = [("obedient", &*obedient), ("mixed", &mixed), ("none", GOOD)];
    let desk = study("time = 60", &agents, "[conditions.go]\nlanguage = 'golang'");
    let report = desk.json(RUN);
    assert_eq!(json!(agents.map(|(agent, _)| &of(&report, "cells", agent)["language_breaches"])), json!([0, 1, 1]));
    assert!(desk.read("run/remarks.md").contains("golang was required, and it left 2 bytes of Go, 9 bytes of Python"));
}
