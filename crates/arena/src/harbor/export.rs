//! One condition of a plan as a Harbor task.

use std::fs;
use std::path::{Component, Path, PathBuf};

use toml::Table;

use super::folder::TaskFolder;
use super::names::task_name;
use crate::agent::fill;
use crate::anytime::MovedAside;
use crate::error::Error;
use crate::fingerprint::is_scorers_own;
use crate::goal::Goal;
use crate::limits::Quota;
use crate::plan::{Condition, Plan};
use crate::process::is_executable;
use crate::setting::Setting;
use crate::task_kind::{Custom, TaskSpec};
use crate::task_plan::TaskPlan;
use crate::tasks::{Task, read_tree};

/// The verifier's seconds, besides those of a custom scorer.
const VERIFIER_SECONDS: f64 = 300.0;

/// Writes one condition of a plan, by default the first, as a Harbor task, or each task of a suite in a folder of its
/// name. `checker` is a Linux build of the `ringwright` command, which becomes the verifier. Of the goal modes, only an
/// agent's own can travel. Returns what it moved aside, because an earlier export had not written it so.
///
/// # Errors
/// If there is no such condition, its goal mode cannot travel, the answer is a program, an input is unusable, or the
/// folder holds something else or cannot be written.
pub fn export(plan: &Plan, condition: Option<&str>, checker: &Path, out: &Path) -> Result<Vec<MovedAside>, Error> {
    let chosen = plan.conditions.iter().find(|known| condition.is_none_or(|name| known.name == name));
    let chosen =
        chosen.ok_or_else(|| Error::Usage(format!("the plan has no condition {}", condition.unwrap_or_default())))?;
    let checker = fs::read(checker).map_err(Error::io("read", checker))?;
    // Nothing is written until all is known to be there.
    let folders = plan.tasks.iter().map(|task| prepare(plan, task, chosen, out)).collect::<Result<Vec<_>, _>>()?;
    let mut moved = Vec::new();
    for mut folder in folders {
        folder.add("tests/ringwright", checker.clone(), true);
        folder.save(&mut |file| moved.push(file))?;
    }
    Ok(moved)
}

fn prepare(plan: &Plan, wish: &TaskPlan, chosen: &Condition, out: &Path) -> Result<TaskFolder, Error> {
    if wish.program.is_some() {
        let cause = "a task with [program] cannot be exported, since a Harbor verifier could not confine the program";
        return Err(Error::in_file(&plan.path, cause));
    }
    let task = Task::load(plan, wish, fastrand::u32(..).into())?;
    let prompt = task.prompt(chosen, plan.cpus);
    let instruction = instruction(plan, chosen, &prompt)
        .map_err(|cause| Error::at_line(&plan.path, chosen.line, format!("condition {}: {cause}", chosen.name)))?;
    let mut folder = TaskFolder::new(if wish.name.is_empty() { out.into() } else { out.join(&wish.name) })?;
    for (name, bytes) in task.cases.iter().flat_map(|case| case.files()) {
        for side in ["environment/input", "tests/input"] {
            folder.add(Path::new(side).join(name), bytes.clone(), false);
        }
    }
    let (kind, seconds, cpus) = (wish.spec.kind(), chosen.time.as_secs_f64(), plan.cpus as i64);
    let (name, kind_name) = (task_name(kind, &wish.name, &chosen.name), kind.name());
    let inputs: Vec<String> = task.entries().iter().map(|entry| format!("input/{}", entry.display())).collect();
    let mut scoring = toml::toml! { task = kind_name
    inputs = inputs
    time = seconds };
    scoring.extend(wish.best_known.map(|best| ("best_known".into(), best.into())));
    let (mut patience, mut verifier) =
        (VERIFIER_SECONDS, include_str!("../../templates/harbor/tests.Dockerfile").to_string());
    if let TaskSpec::Custom(custom) = &wish.spec {
        scoring.insert("custom".into(), add_scorer(plan, &wish.spec, custom, &mut folder)?.into());
        patience += custom.timeout.as_secs_f64() * task.cases.len() as f64;
        verifier += include_str!("../../templates/harbor/scorer.Dockerfile");
    }
    let has_network = match &plan.agents[..] {
        [] => plan.network.unwrap_or(!plan.sandbox),
        agents => agents.iter().any(|agent| plan.has_network(agent)),
    };
    // This is for the agent's phase alone, since Harbor installs an agent over the network.
    let network_mode = if has_network { "public" } else { "no-network" };
    let mut environment = toml::toml! { cpus = cpus };
    let (quota, usual) = (plan.quota, Quota::DEFAULT);
    // Our defaults are more than some providers have, so only what the plan sets is asked of them.
    for (key, bytes, usual) in [("memory_mb", quota.memory, usual.memory), ("storage_mb", quota.disk, usual.disk)] {
        if bytes != usual {
            environment.insert(key.into(), (bytes.div_ceil(1 << 20) as i64).into());
        }
    }
    let mut config = toml::toml! {
        schema_version = "1.4"
        artifacts = ["/app/output"]
        [task]
        name = name
        description = "An open-ended optimisation task, scored by Ringwright's checker"
        [agent]
        timeout_sec = seconds
        user = "contestant"
        network_mode = network_mode
        [verifier]
        timeout_sec = patience
        environment_mode = "separate"
    };
    config.insert("environment".into(), environment.into());
    for (name, text) in [
        ("instruction.md", &*instruction),
        ("task.toml", &config.to_string()),
        ("environment/prompt.md", &prompt),
        ("environment/Dockerfile", include_str!("../../templates/harbor/environment.Dockerfile")),
        ("tests/Dockerfile", &verifier),
        ("tests/test.sh", include_str!("../../templates/harbor/test.sh")),
        ("tests/plan.toml", &scoring.to_string()),
    ] {
        folder.add(name, text.into(), name.ends_with(".sh"));
    }
    Ok(folder)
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

/// Adds the files that the scorer's command names, and those listed, and returns the table that runs it there.
fn add_scorer(plan: &Plan, spec: &TaskSpec, custom: &Custom, folder: &mut TaskFolder) -> Result<Table, Error> {
    let mut copy = |path: &Path| -> Result<String, Error> {
        let is_below = path.components().all(|part| matches!(part, Component::Normal(_) | Component::CurDir));
        let own = if is_below { path } else { Path::new(path.file_name().unwrap_or_default()) };
        let (from, name) = (plan.folder.join(path), Path::new("scorer").join(own).components().collect::<PathBuf>());
        for (inner, bytes) in read_tree(&from)? {
            let runs = from.with_file_name(&inner).metadata().is_ok_and(|found| is_executable(&found));
            let below = inner.iter().skip(1).collect::<PathBuf>();
            folder.add(Path::new("tests").join(&name).join(below).components().collect::<PathBuf>(), bytes, runs);
        }
        Ok(format!("./{}", name.display()))
    };
    // An empty folder does not travel.
    let files =
        custom.files.iter().filter(|path| read_tree(&plan.folder.join(path)).map_or(true, |tree| !tree.is_empty()));
    let files = files.map(|path| copy(path)).collect::<Result<Vec<String>, Error>>()?;
    let word = |word: &String| if is_scorers_own(word, &plan.folder) { copy(word.as_ref()) } else { Ok(word.clone()) };
    let scorer = custom.scorer.iter().map(word).collect::<Result<Vec<String>, Error>>()?;
    folder.add("tests/statement.md", custom.statement.clone().into(), false);
    let ((better, total), timeout) = (spec.scoring_words(), custom.timeout.as_secs_f64());
    Ok(toml::toml! {
        statement = "statement.md"
        scorer = scorer
        files = files
        better = better
        total = total
        timeout = timeout
    })
}
