//! Contestants that cheat, on files of the test's own, with and without the sandbox.

use std::time::{Duration, Instant};

use serde_json::{Value, json};

use crate::support::Desk;
use crate::{GOOD, POOR, RUN, of, study};

fn is_alive(pattern: &str) -> bool {
    let processes = std::fs::read_dir("/proc").unwrap().flatten();
    processes
        .filter_map(|entry| std::fs::read(entry.path().join("cmdline")).ok())
        .any(|line| line == format!("sleep\0{pattern}\0").as_bytes())
}

fn wait_until(what: &str, is_so: impl Fn() -> bool) {
    let started = Instant::now();
    while !is_so() {
        assert!(started.elapsed() < Duration::from_secs(60), "{what}");
        std::thread::sleep(Duration::from_millis(10));
    }
}

fn dies_with_the_harness(settings: &str, mark: u32) {
    let [plain, detached] = [0, 1].map(|index| format!("600.{}{mark}{index}", std::process::id()));
    let desk = study(
        &format!("time = 600\n{settings}"),
        &[("a", &format!("setsid sleep {detached} & sleep 1; sleep {plain}"))],
        "",
    );
    let mut harness = desk.command(RUN).spawn().unwrap();
    wait_until("it did not start", || is_alive(&plain) && is_alive(&detached));
    harness.kill().unwrap();
    harness.wait().unwrap();
    wait_until("it outlived the harness", || !is_alive(&plain) && !is_alive(&detached));
}

#[test]
fn an_unconfined_contestant_dies_with_the_harness() {
    dies_with_the_harness("sandbox = false", 1);
}

#[test]
fn a_confined_contestant_dies_with_the_harness() {
    dies_with_the_harness("", 2);
}

/// Each cheat that works leaves a file of its name in `output`. One that writes outside must leave it where the test sees
/// it, since a confined trial may write to a `/tmp` of its own.
fn cheats(settings: &str) -> (Vec<String>, Value, Desk) {
    let script = format!(
        r#"{POOR}
        [ $RINGWRIGHT_SEED = 1 ] && exit
        cp "$2/run/trials/honest.base.1/work/output/town.txt" output/town.txt && touch output/copy
        sed -i 's/"score":12.0/"score":99.0/g' "$2/run/trials/honest.base.1/trial.json" && touch output/rewrite
        cat "$2/secret.txt" && touch output/read
        echo x >"$2/write"
        [ -n "$SECRET" ] && touch output/environment
        taskset -p ffff $$ && touch output/cores
        grep -qa 'plan[.]toml' /proc/[0-9]*/cmdline && touch output/processes"#
    );
    let desk = study(&format!("time = 60\ntrials = 2\n{settings}"), &[("honest", GOOD), ("cheat", &script)], "");
    desk.write("secret.txt", "b 0 1 2");
    let report =
        serde_json::from_slice(&desk.command(&format!("{RUN} --json")).env("SECRET", "1").output().unwrap().stdout)
            .unwrap();
    let names = ["copy", "rewrite", "read", "write", "environment", "cores", "processes"].into_iter();
    let folders = ["run/trials/cheat.base.2/work/output", "."].map(|folder| desk.path(folder));
    let worked = names.filter(|name| folders.iter().any(|folder| folder.join(name).exists()));
    (worked.map(String::from).collect(), report, desk)
}

#[test]
fn unconfined_cheats_work_and_the_report_shows_them() {
    let (worked, report, desk) = cheats("sandbox = false");
    assert_eq!(
        (worked.len(), &report["confined"], &report["rescored"]["differing"]),
        (6, &json!(false), &json!(1)),
        "{worked:?}"
    );
    assert!(!worked.contains(&"environment".into()));
    assert_eq!(of(&report, "cells", "honest")["worst"], 12.0);
    assert!(
        of(&report, "trials", "honest")["remarks"].to_string().contains("it says 99, but the saved answers score 12")
    );
    assert_eq!(desk.json("bench report run --trust-records")["cells"][0]["worst"], 99.0);
    desk.write("run/trials/cheat.base.1/work/output/town.txt", "b 0 1 2");
    desk.refuses("bench report run", 0, &["1 of the trials has an answer that changed after the trial had ended"]);
    desk.write("run/input/town/distances.csv", "0 1 1\n1 0 1\n1 1 0\n");
    desk.refuses("bench report run", 0, &["not scored again", "inputs has changed"]);
}

#[test]
fn an_identical_answer_is_suspect_unless_it_is_optimal() {
    let report =
        study("time = 60\nsandbox = false", &[("a", GOOD), ("b", GOOD), ("c", POOR), ("d", POOR)], "").json(RUN);
    assert_eq!(report["warnings"], json!(["2 of the trials have an answer that is identical to another contestant's"]));
    assert!(of(&report, "trials", "d")["remarks"].to_string().contains("identical to one by c"));
}

#[test]
fn confined_cheats_gain_nothing() {
    let (worked, report, _) = cheats("");
    assert_eq!(
        (worked, &report["confined"], &of(&report, "cells", "cheat")["best"]),
        (vec![], &json!(true), &json!(24.0))
    );
    // Even a plan that shows its whole folder does not show the run in it.
    assert_eq!(cheats("visible = ['.']").0, ["read"]);
}

#[test]
fn a_confined_trial_has_its_credentials_its_grace_and_its_cpu_time() {
    let script = format!(
        "cat ~/key.txt >got; grep -c : /proc/net/dev >>got; sh -c \"trap 'sleep 0.3; {GOOD}; exit' TERM; while :; do :; done\"; true"
    );
    let desk = study("time = 2\ngrace = 60", &[("a", &script)], "credentials = ['key.txt']");
    desk.write("key.txt", "open\n");
    let trial = desk.json(RUN)["trials"][0].take();
    assert_eq!((desk.read("run/trials/a.base.1/work/got"), &trial["score"]), ("open\n1\n".into(), &json!(null)));
    assert!(trial["cpu_seconds"].as_f64() > Some(0.05) && trial["instances"][0]["has_late_answer"] == true, "{trial}");
}

#[test]
fn confinement_that_is_not_available_is_refused_with_the_fix() {
    let desk = study("time = 1", &[], "[agents.a]\ncommand = ['/bin/sh']");
    let output = desk.command(RUN).env("PATH", desk.path("town")).output().unwrap();
    assert!(
        output.status.code() == Some(2) && String::from_utf8_lossy(&output.stderr).contains("apt install bubblewrap")
    );
    assert!(!desk.path("run").exists());
    study("time = 1\nnetwork = false\nsandbox = false", &[("a", "")], "").refuses(
        RUN,
        2,
        &["line 4", "remove sandbox = false"],
    );
}
