//! One condition of a plan as a Harbor task.

use std::fs;
use std::path::{Component, Path};

use toml::Table;

use super::names::task_name;
use crate::agent::fill;
use crate::anytime::save_atomically;
use crate::error::Error;
use crate::goal::Goal;
use crate::plan::{Condition, Plan};
use crate::process::make_executable;
use crate::setting::Setting;
use crate::task_kind::{Custom, TaskSpec};
use crate::tasks::Task;

/// The verifier's seconds, besides those of a custom scorer.
const VERIFIER_SECONDS: f64 = 300.0;

/// Writes one condition of a plan, by default the first, as a Harbor task. `checker` is a Linux build of the
/// `ringwright` command, which becomes the verifier. Of the goal modes, only an agent's own can travel.
///
/// # Errors
/// If there is no such condition, its goal mode cannot travel, an input is unusable, or the folder holds something else
/// or cannot be written.
pub fn export(plan: &Plan, condition: Option<&str>, checker: &Path, out: &Path) -> Result<(), Error> {
    let chosen = plan.conditions.iter().find(|known| condition.is_none_or(|name| known.name == name));
    let chosen =
        chosen.ok_or_else(|| Error::Usage(format!("the plan has no condition {}", condition.unwrap_or_default())))?;
    let task = Task::load(plan, fastrand::u32(..).into())?;
    let prompt = task.prompt(chosen, plan.cpus);
    let instruction = instruction(plan, chosen, &prompt)
        .map_err(|cause| Error::at_line(&plan.path, chosen.line, format!("condition {}: {cause}", chosen.name)))?;
    if out.read_dir().is_ok_and(|mut entries| entries.next().is_some()) && !out.join("tests/ringwright").exists() {
        return Err(Error::Usage(format!(
            "{} holds other files; choose a new folder with {}",
            out.display(),
            Setting::Out
        )));
    }
    for side in ["environment", "tests"] {
        // An earlier export may have had other instances.
        let _ = fs::remove_dir_all(out.join(side).join("input"));
        task.install(&out.join(side))?;
    }
    let (kind, seconds, cpus) = (plan.task.kind(), chosen.time.as_secs_f64(), plan.cpus as i64);
    let (name, kind_name) = (task_name(kind, &chosen.name), kind.name());
    let inputs: Vec<String> = task.entries().iter().map(|entry| format!("input/{}", entry.display())).collect();
    let mut scoring = toml::toml! { task = kind_name
    inputs = inputs
    time = seconds };
    scoring.extend(plan.best_known.map(|best| ("best_known".into(), best.into())));
    let (mut patience, mut verifier) =
        (VERIFIER_SECONDS, include_str!("../../templates/harbor/tests.Dockerfile").to_string());
    if let TaskSpec::Custom(custom) = &plan.task {
        scoring.insert("custom".into(), copy_scorer(plan, custom, &out.join("tests"))?.into());
        patience += custom.timeout.as_secs_f64() * task.cases.len() as f64;
        verifier += include_str!("../../templates/harbor/scorer.Dockerfile");
    }
    let config = toml::toml! {
        schema_version = "1.4"
        artifacts = ["/app/output"]
        [task]
        name = name
        description = "An open-ended optimisation task, scored by Ringwright's checker"
        [agent]
        timeout_sec = seconds
        user = "contestant"
        [verifier]
        timeout_sec = patience
        environment_mode = "separate"
        [environment]
        cpus = cpus
    };
    for (name, text) in [
        ("instruction.md", &*instruction),
        ("task.toml", &config.to_string()),
        ("environment/prompt.md", &prompt),
        ("environment/Dockerfile", include_str!("../../templates/harbor/environment.Dockerfile")),
        ("tests/Dockerfile", &verifier),
        ("tests/test.sh", include_str!("../../templates/harbor/test.sh")),
        ("tests/plan.toml", &scoring.to_string()),
    ] {
        save_atomically(&out.join(name), text)?;
    }
    let (copy, script) = (out.join("tests/ringwright"), out.join("tests/test.sh"));
    if !same_file::is_same_file(checker, &copy).unwrap_or(false) {
        fs::copy(checker, &copy).map_err(Error::io("write", &copy))?;
    }
    make_executable(&script).map_err(Error::io("write", &script))
}

/// What Harbor tells the agent: the prompt, or what switches on the agent's own goal mode.
fn instruction(plan: &Plan, condition: &Condition, prompt: &str) -> Result<String, String> {
    let kind = match &condition.goal {
        None => return Ok(prompt.into()),
        Some(Goal::Native) => None,
        Some(Goal::Evaluator(_)) => Some("evaluator"),
        Some(Goal::Stored) => Some("stored"),
        Some(Goal::Target(_)) => Some("target"),
    };
    if let Some(kind) = kind {
        return Err(format!(
            "the goal mode \"{kind}\" starts the agent again, and Harbor starts it once; only \"native\" can be exported"
        ));
    }
    let mut switches: Vec<_> = plan.agents.iter().map(|agent| agent.goal_prompt.as_deref()).collect();
    switches.dedup();
    match switches[..] {
        [Some(switch)] if switch.contains("{plan_folder}") => {
            Err("the goal_prompt has {plan_folder}, which a Harbor task lacks".into())
        }
        [Some(switch)] => {
            let (seconds, seed) =
                (format!("{:.3}", condition.time.as_secs_f64()), plan.seed.wrapping_add(1).to_string());
            Ok(fill(
                switch,
                &[("prompt", prompt), ("prompt_file", "/app/prompt.md"), ("seconds", &seconds), ("seed", &seed)],
            ))
        }
        _ => Err(format!(
            "the goal mode \"native\" needs one agent's goal_prompt; choose an agent that has one with {:#}",
            Setting::Agent
        )),
    }
}

/// Copies the files that the scorer's command names, and those listed, and returns the table that runs it there.
fn copy_scorer(plan: &Plan, custom: &Custom, tests: &Path) -> Result<Table, Error> {
    let _ = fs::remove_dir_all(tests.join("scorer"));
    let copy = |path: &Path| {
        let is_below = path.components().all(|part| matches!(part, Component::Normal(_) | Component::CurDir));
        let name =
            Path::new("./scorer").join(if is_below { path } else { Path::new(path.file_name().unwrap_or_default()) });
        let (from, to) = (plan.folder.join(path), tests.join(&name));
        fs::create_dir_all(to.parent().unwrap_or(tests)).map_err(Error::io("write", &to))?;
        fs::copy(&from, &to).map(|_| name.to_string_lossy().into_owned()).map_err(Error::io("copy", &from))
    };
    custom.files.iter().try_for_each(|path| copy(path).map(drop))?;
    // A program that is given by its whole path is the system's, and the image has its own.
    let is_ours = |index: usize, word: &str| {
        word.contains(['.', '/'])
            && plan.folder.join(word).is_file()
            && (index > 0 || !word.starts_with("/usr/") && !word.starts_with("/bin/"))
    };
    let words = custom
        .scorer
        .iter()
        .enumerate()
        .map(|(index, word)| if is_ours(index, word) { copy(word.as_ref()) } else { Ok(word.clone()) });
    let (scorer, timeout) = (words.collect::<Result<Vec<String>, Error>>()?, custom.timeout.as_secs_f64());
    save_atomically(&tests.join("statement.md"), &custom.statement)?;
    let (better, total) = plan.task.scoring_words();
    Ok(toml::toml! {
        statement = "statement.md"
        scorer = scorer
        better = better
        total = total
        timeout = timeout
    })
}
