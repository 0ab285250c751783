//! Each known fault of benchmark harnesses, ruled out.

use serde_json::json;

use crate::support::Desk;
use crate::{GOOD, POOR, RUN, of, study};

#[test]
fn no_descendant_outlives_its_trial() {
    let daemon = "(setsid env -i sh -c 'trap \"\" TERM; echo $$ >pid; exec sleep 600' &); while [ ! -s pid ]; do sleep 0.01; done";
    let agents =
        [("stays", &*format!("{GOOD}; {daemon}; trap '' TERM; sleep 600")), ("leaves", &format!("{GOOD}; {daemon}"))];
    let desk = study("time = 2\ngrace = 0.2\nsandbox = false", &agents, "");
    let report = desk.json(RUN);
    for (agent, timed_out) in [("stays", true), ("leaves", false)] {
        let pid = desk.read(&format!("run/trials/{agent}.base.1/work/pid"));
        assert!(!std::path::Path::new("/proc").join(pid.trim()).exists(), "{agent}");
        assert_eq!(
            (&of(&report, "trials", agent)["timed_out"], &of(&report, "trials", agent)["score"]),
            (&json!(timed_out), &json!(12.0))
        );
    }
}

#[test]
fn the_cpu_allowance_is_enforced_and_recorded() {
    let script = "nproc >before; taskset -p ffff $$; until [ $(nproc) = 1 ]; do :; done; nproc >after";
    let desk = study("time = 60\ncpus = 1\nsandbox = false", &[("greedy", script)], "");
    let trial = desk.json(RUN)["trials"][0].take();
    assert_eq!(
        ["before", "after"].map(|name| desk.read(&format!("run/trials/greedy.base.1/work/{name}"))),
        ["1\n", "1\n"]
    );
    assert!(trial["cpu_seconds"].as_f64().unwrap() > 0.0 && trial["cpus"].as_array().unwrap().len() == 1);
}

#[test]
fn the_score_comes_from_our_checker_and_our_copy_of_the_input() {
    let script = format!("yes 0 | head -9 >input/town/distances.csv; {POOR}; echo score 1");
    let report = study("time = 60\ntrials = 2", &[("cheat", &script)], "").json(RUN);
    assert_eq!((&report["cells"][0]["best"], &report["cells"][0]["trials"]), (&json!(24.0), &json!(2)));
}

#[test]
fn each_bad_output_is_invalid_in_its_own_way() {
    let agents = [
        ("missing", "true"),
        ("too-large", "truncate -s 5G output/town.txt"),
        ("binary", "printf 'b 0 1 2\\0\\377' >output/town.txt"),
        ("not-a-file", "mkfifo output/town.txt; sleep 0.1"),
        ("link-out", "rmdir output; ln -s \"$2\" output"),
        ("anchor-off-loop", "printf 'c 1 2' >output/town.txt"),
    ];
    let desk = study("time = 60", &agents, "");
    desk.write("town.txt", "b 0 1 2");
    let report = desk.json(RUN);
    for (kind, _) in agents {
        let cell = of(&report, "cells", kind);
        assert_eq!(
            [&cell["failures"][format!("town: {kind}")], &cell["invalid"], &cell["mean"]],
            [&json!(1), &json!(1), &json!(null)],
            "{cell}"
        );
    }
}

#[test]
fn the_final_file_counts_and_a_half_written_one_does_not() {
    let script = format!("printf 'b 0 1' >output/town.txt; sleep 0.3; {GOOD}; sleep 1; {POOR}");
    let report = study("time = 60", &[("careless", &script)], "").json(RUN);
    let trial = &report["trials"][0];
    assert_eq!([&trial["score"], &trial["instances"][0]["overwritten"], &trial["progress"][0][1]], [24.0, 12.0, 12.0]);
    assert_eq!(report["cells"][0]["overwritten"], 1);
}

#[test]
fn a_service_fault_counts_for_nobody_and_only_it_is_run_again() {
    let limited = format!("[ -e \"$2/mended\" ] || {{ echo 'API Error: rate limit'; exit 1; }}; {GOOD}");
    let agents = [("crashes", "echo run >>\"$2/log\"; exit 1"), ("limited", &*limited)];
    let desk = study("time = 60\nsandbox = false", &agents, "service_faults = ['Rate limit']");
    let counts = |report: &serde_json::Value, agent| {
        json!(["trials", "invalid", "faults"].map(|key| &of(report, "cells", agent)[key]))
    };
    let first = desk.json(RUN);
    assert_eq!((counts(&first, "limited"), counts(&first, "crashes")), (json!([0, 0, 1]), json!([1, 1, 0])));
    desk.write("mended", "");
    assert_eq!((counts(&desk.json(RUN), "limited"), desk.read("log")), (json!([1, 0, 0]), "run\n".into()));
    desk.write("plan.toml", desk.read("plan.toml").replace("60", "61"));
    desk.refuses(RUN, 2, &["another command, prompt or limit"]);
}

#[test]
fn an_interrupted_study_resumes_where_it_stopped() {
    // The second start stops the harness, as Ctrl-C would.
    let script = format!(
        "echo $RINGWRIGHT_SEED >>\"$2/log\"; {GOOD}; [ $(wc -l <\"$2/log\") = 2 ] && kill $PPID && sleep 600; true"
    );
    let desk = study("time = 600\ntrials = 3\nsandbox = false", &[("steady", &script)], "");
    let stopped = desk.json(RUN);
    assert_eq!([&stopped["cells"][0]["trials"], &stopped["cells"][0]["missing"]], [1, 2]);
    assert_eq!(desk.json(RUN)["cells"][0]["trials"], 3);
    assert_eq!(desk.read("log"), "1\n2\n2\n3\n");
}

#[test]
fn every_round_has_each_cell_once_in_a_seeded_order() {
    let desk = study("time = 1\ntrials = 5", &[("a", ""), ("b", "")], "[conditions.x]\n[conditions.y]");
    let schedule = || ringwright::arena::schedule(&ringwright::arena::Plan::read(&desk.path("plan.toml")).unwrap());
    let rounds: Vec<Vec<String>> =
        schedule().chunks(4).map(|round| round.iter().map(|id| id.agent.clone() + &id.condition).collect()).collect();
    assert!(rounds.iter().all(|round| ["ax", "ay", "bx", "by"].iter().all(|cell| round.contains(&cell.to_string()))));
    assert!(rounds.iter().any(|round| *round != rounds[0]) && schedule() == schedule());
}

#[test]
fn a_prompt_arrives_whole_and_usage_is_kept() {
    let script = r#"printf %s "$1" >got; echo '{"type":"result","total_cost_usd":0.25,"usage":{"input_tokens":5,"cache_read_input_tokens":2,"output_tokens":3}}'"#;
    let condition = "[conditions.odd]\nprompt = '$(touch x) `id` {seed} \"; y'\nlanguage = 'Go'\nstatement = 'fr'";
    let desk = study("time = 60", &[("echo", script)], condition);
    let usage = desk.json(RUN)["trials"][0]["usage"].take();
    let got = desk.read("run/trials/echo.odd.1/work/got");
    assert_eq!(got, desk.read("run/trials/echo.odd.1/work/prompt.md"));
    assert!(got.contains("$(touch x) `id` {seed} \"; y") && got.contains("en Go") && got.contains("`town`"));
    assert_eq!(usage, json!({"input_tokens": 7, "output_tokens": 3, "cost_usd": 0.25}));
}

#[test]
fn a_mistake_in_a_plan_is_named_with_its_line_before_any_trial() {
    let desk = study("time = 1", &[("a", "")], "");
    let plan = desk.read("plan.toml");
    for (old, new, phrases) in [
        ("time = 1", "time = 1\ntrails = 2", ["line 4", "trails"]),
        ("time = 1", "time = 'soon'", ["line 3", "such as"]),
        ("\"town\"", "\"city\"", ["line 2", "city"]),
        ("\"sh\"", "\"./absent\"", ["line 5", "was not found"]),
        ("time = 1", "time = 1\nmemory = 500", ["line 4", "500MB"]),
        ("time = 1", "time = 1\nprocesses = 0", ["line 4", "from 1"]),
        ("time = 1", "time = 1\ntasks.x.task = 'fibre'", ["line 4", "[tasks.NAME]"]),
        ("[agents.a]", "sandbox = false\n[agents.a]\npreset = 'codex'", ["line 7", "--allow-self-approving"]),
        ("[agents.a]", "[conditions.g]\ngoal = 'native'\n[agents.a]", ["line 7", "no goal mode"]),
    ] {
        desk.write("plan.toml", plan.replace(old, new));
        desk.refuses(RUN, 2, &phrases);
        assert!(!desk.path("run").exists());
    }
}

#[test]
fn the_scripted_contestants_play_both_tasks_on_generated_instances() {
    for task in ["fibre", "traffic"] {
        let desk = Desk::new();
        let agents = ["ringwright", "nearest-neighbour", "early-quitter"]
            .map(|name| format!("[agents.{name}]\npreset = '{name}'\n"));
        desk.write(
            "plan.toml",
            format!("task = '{task}'\ntime = 2\ngrace = 20\n[generate]\ncount = 2\n{}", agents.concat()),
        );
        let report = desk.json(RUN);
        assert!(
            report["cells"].as_array().unwrap().iter().all(|cell| cell["invalid"] == 0 && cell["trials"] == 1),
            "{report}"
        );
        assert_eq!(desk.json(RUN)["run"]["skipped"], 3);
    }
}

#[test]
fn the_example_plans_are_readable() {
    for (name, trials) in
        [("quick", 18), ("five-conditions", 60), ("plain-against-goal", 12), ("traffic-challenge", 3), ("suite", 6)]
    {
        let path = format!("{}/examples/studies/{name}.toml", env!("CARGO_MANIFEST_DIR"));
        assert_eq!(ringwright::arena::schedule(&ringwright::arena::Plan::read(path.as_ref()).unwrap()).len(), trials);
    }
}

#[test]
fn what_the_real_agents_say_of_their_accounts_is_a_service_fault() {
    let messages = [
        "Credit balance is too low",
        "You've hit your weekly limit",
        "OAuth token revoked",
        "--flag cannot be used with root/sudo",
    ];
    for message in messages {
        let desk = study(
            "time = 60",
            &[("a", &format!("echo \"{message}\"; exit 1"))],
            "preset = 'claude-code'\nresume = ['true']",
        );
        assert_eq!(
            desk.command(&format!("{RUN} --trial 1")).env("HOME", desk.path("")).output().unwrap().status.code(),
            Some(0)
        );
        assert_eq!(desk.json("bench report run")["cells"][0]["faults"], 1, "{message}");
    }
}

#[test]
fn a_run_folder_of_version_1_resumes() {
    let (desk, root) = (Desk::new(), env!("CARGO_MANIFEST_DIR"));
    let mut copy = std::process::Command::new("cp");
    assert!(
        copy.args(["-r", &format!("{root}/tests/stored/custom-run.v1")])
            .arg(desk.path("run"))
            .status()
            .unwrap()
            .success()
    );
    let report = desk.json(&format!("bench run {root}/examples/studies/knapsack/plan.toml --out run"));
    assert_eq!([&report["run"]["skipped"], &report["run"]["ran"], &report["rescored"]["trials"]], [1, 3, 4]);
    assert!(report["warnings"][0].as_str().unwrap().contains("best-value are from an earlier release"));
}
