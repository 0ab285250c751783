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
