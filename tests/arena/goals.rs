//! Goal mode sends a contestant back to work until its goal is met, and no longer.

use crate::{GOOD, POOR, RUN, study};

#[test]
fn each_design_of_goal_mode_continues_an_early_quitter() {
    let script = format!(
        "if [ $RINGWRIGHT_ROUND -lt 3 ]; then {POOR}; else {GOOD}; echo finished; echo '{{\"status\": \"complete\"}}' >goal.json; fi"
    );
    let conditions = r#"
        [conditions.plain]
        [conditions.stored]
        goal = "stored"
        [conditions.target]
        goal = "target"
        target = 12
        [conditions.judged]
        goal = "evaluator"
        evaluator = ["sh", "-c", "[ -z \"$(ls)\" ] || exit 9; grep -q ^finished || { echo try harder; exit 1; }"]
        [conditions.broken]
        goal = "evaluator"
        evaluator = ["sh", "-c", "exit 9"]"#;
    let desk = study("time = 60", &[("quitter", &script)], conditions);
    let report = desk.json(RUN);
    let trials = report["trials"].as_array().unwrap().iter();
    let outcomes: Vec<_> = trials.map(|trial| (trial["rounds"].as_u64().unwrap(), trial["score"].as_f64())).collect();
    assert_eq!(outcomes, [(1, Some(24.0)), (3, Some(12.0)), (3, Some(12.0)), (3, Some(12.0)), (1, None)]);
    assert_eq!(report["trials"][4]["fault"], "harness: the evaluator ended with status 9");
    assert!(desk.read("run/trials/quitter.judged.1/transcript.txt").contains("try harder"));
}

#[test]
fn the_resume_command_runs_until_the_deadline_and_native_mode_changes_the_prompt() {
    let more = "resume = ['touch', 'resumed']\ngoal_prompt = '/goal win'\n\
        [conditions.never]\ngoal = 'target'\ntarget = 1\n[conditions.own]\ngoal = 'native'";
    let desk = study("time = 2", &[("a", &format!("{GOOD}; echo \"$1\" >got"))], more);
    assert_eq!(desk.json(RUN)["trials"][0]["timed_out"], true);
    assert!(desk.path("run/trials/a.never.1/work/resumed").exists());
    assert_eq!(desk.read("run/trials/a.own.1/work/got"), "/goal win\n");
}

#[test]
fn a_goal_prompt_takes_placeholders_and_travels_to_harbor() {
    let more =
        "goal_prompt = '/goal {seed}: {prompt}'\n[conditions.own]\ngoal = 'native'\n[conditions.kept]\ngoal = 'stored'";
    let desk = study("time = 60\nseed = 4", &[("b", ""), ("a", "printf %s \"$1\" >got")], more);
    desk.refuses("bench export plan.toml --out task", 2, &["condition own", "--agent NAME"]);
    desk.refuses("bench export plan.toml --out task --condition kept", 2, &["condition kept", "\"stored\""]);
    desk.json("bench export plan.toml --out task --agent a");
    assert_eq!(desk.read("task/instruction.md"), format!("/goal 5: {}", desk.read("task/environment/prompt.md")));
    desk.write(
        "plan.toml",
        desk.read("plan.toml").replace("[agents.b]", "[agents.b]\ngoal_prompt = ''").replace("goal = 'stored'", ""),
    );
    desk.json(RUN);
    assert_eq!(desk.read("run/trials/a.own.1/work/got"), desk.read("task/instruction.md"));
}

#[test]
fn usage_is_counted_once_over_the_rounds_and_a_gap_in_it_is_known() {
    let finish = r#"[ $RINGWRIGHT_ROUND = 3 ] && echo '{"status": "complete"}' >goal.json; true"#;
    let running =
        format!(r#"echo '{{"type":"turn.completed","usage":{{"input_tokens":'${{RINGWRIGHT_ROUND}}00'}}}}'; {finish}"#);
    let patchy =
        format!(r#"[ $RINGWRIGHT_ROUND = 2 ] || echo '{{"type":"result","stats":{{"input_tokens":100}}}}'; {finish}"#);
    let report =
        study("time = 60", &[("running", &running), ("patchy", &patchy)], "[conditions.goal]\ngoal = 'stored'")
            .json(RUN);
    assert_eq!([0, 1].map(|cell| report["cells"][cell]["input_tokens"]["total"].as_f64()), [Some(300.0), None]);
}

#[test]
fn arguments_go_before_the_subcommand_that_resumes() {
    let more = "[agents.a]\npreset = 'codex'\ncommand = ['true']\nresume = ['sh', '-c', 'test -s got || echo $* >got', 'codex', 'exec', 'resume', '-']\n\
        arguments = ['--oss']\n[conditions.goal]\ngoal = 'stored'";
    let desk = study("time = 2", &[], more);
    assert!(desk.command(RUN).env("HOME", desk.path("")).output().unwrap().status.success());
    assert_eq!(desk.read("run/trials/a.goal.1/work/got"), "exec --oss resume -\n");
}
