//! A trial's verdict as the numbers of a Harbor reward.

use std::io;
use std::path::Path;

use serde_json::{Value, json};

use crate::anytime::{Stop, resolved};
use crate::error::Error;
use crate::fingerprint;
use crate::hand_in::{HANDED_IN, RUNS, hand_in};
use crate::outputs::judge;
use crate::plan::Plan;
use crate::process::Cores;
use crate::program::Program;
use crate::record::InstanceRecord;
use crate::sandbox::{self, Sandbox};
use crate::setting::Setting;
use crate::task_kind::TaskSpec;
use crate::task_plan::ProgramLimits;
use crate::tasks::Task;

/// An instance's score, and whether it is valid, are under these and its name.
pub(super) const SCORE_KEY: &str = "score:";
pub(super) const VALID_KEY: &str = "valid:";
/// So many hexadecimal digits of the inputs' digest fit in a JSON number.
pub(crate) const DIGEST_DIGITS: usize = 12;
/// Twice the inverse hyperbolic sine of any finite number is less than this.
const SQUASH: f64 = 1500.0;

/// Scores the answers in `folder/output`, as the numbers of a Harbor reward, with the reason for each that is invalid.
/// A program there is run on the hidden inputs, confined.
///
/// `reward` is higher for better work and lowest for invalid work. For a cost it is the plan's `best_known`, or else a
/// million, divided by the cost, and 0 if invalid. For traffic it is the mean gap, and -1 if invalid. A custom score may
/// have any sign, so it is squeezed between 0 and 1, and is 0 if invalid.
///
/// # Errors
/// If the plan has several tasks, an input is unusable, the instances are generated without a seed, the folder does not exist, or the scorer fails.
pub fn score(plan: &Plan, folder: &Path) -> Result<(Value, Vec<String>), Error> {
    let [wish] = &plan.tasks[..] else {
        return Err(Error::in_file(
            &plan.path,
            format!("it has several tasks; choose one with {:#}", Setting::Key("task")),
        ));
    };
    let scored = wish.program.as_ref().map_or(&wish.inputs, |(hidden, _)| hidden);
    if let Some((_, line)) = scored.generate.as_ref().filter(|(wish, _)| wish.seed.is_none()) {
        return Err(Error::at_line(
            &plan.path,
            *line,
            "without a seed these instances cannot be made again for scoring",
        ));
    }
    let (task, work) = (Task::load(plan, wish, 0)?, folder.canonicalize().map_err(Error::io("read", folder))?);
    let instances = match task.program {
        Some(limits) => run_program(plan, &task, limits, &work).map_err(Error::io("run the program in", folder))?,
        None => task.cases.iter().map(|case| judge(&work, &**case)).collect(),
    };
    if let Some(fault) = instances.iter().find_map(InstanceRecord::checker_fault) {
        return Err(Error::in_file(&plan.path, fault));
    }
    let (total, is_lower_better) =
        (task.total(instances.iter().map(|instance| instance.score)), wish.spec.lower_is_better());
    let reward = match wish.spec {
        TaskSpec::Fibre | TaskSpec::Build(_) => {
            total.map_or(0.0, |cost| wish.best_known.unwrap_or(1e6) / cost.max(1.0))
        }
        TaskSpec::Traffic => total.unwrap_or(-1.0),
        TaskSpec::Custom(_) => {
            total.map_or(0.0, |score| 0.5 + if is_lower_better { -score } else { score }.asinh() / SQUASH)
        }
    };
    // Rewards are numbers only.
    let mut numbers = json!({
        "reward": reward,
        "valid": u8::from(total.is_some()),
        "lower_is_better": u8::from(is_lower_better),
        "score": total.unwrap_or(-1.0),
        "inputs": as_number(&task.digest()),
    });
    if let Some(scorer) = fingerprint::of_scorer(&wish.spec, &plan.folder)? {
        numbers["scorer"] = json!(as_number(&scorer));
    }
    for instance in &instances {
        numbers[format!("{SCORE_KEY}{}", instance.name)] = json!(instance.score.unwrap_or(-1.0));
        numbers[format!("{VALID_KEY}{}", instance.name)] = json!(u8::from(instance.score.is_some()));
    }
    let reason = |instance: &InstanceRecord| {
        instance.failure.as_ref().map(|failure| format!("{}: {}: {}", instance.name, failure.kind, failure.message))
    };
    Ok((numbers, instances.iter().filter_map(reason).collect()))
}

fn as_number(digest: &str) -> u64 {
    u64::from_str_radix(&digest[..DIGEST_DIGITS], 16).unwrap_or_default()
}

fn run_program(plan: &Plan, task: &Task, limits: ProgramLimits, work: &Path) -> io::Result<Vec<InstanceRecord>> {
    sandbox::ensure_available().map_err(io::Error::other)?;
    let scratch = tempfile::tempdir()?;
    let root = scratch.path().canonicalize()?;
    hand_in(task, work, &root.join(HANDED_IN), plan.quota.disk)?;
    let concealed: Vec<_> = plan.hidden().map(resolved).collect();
    let visible = plan.visible.iter().map(|path| plan.locate(path));
    let sandbox = Sandbox::new(&[], visible, &concealed, false).map_err(io::Error::other)?;
    let (files, cores) = (&root.join(HANDED_IN).join("output"), &Cores::claim(plan.cpus).map_err(io::Error::other)?);
    let (seed, stop) = (plan.seed.wrapping_add(1), &Stop::default());
    Program { files, work, limits, sandbox, cores, seed, stop }.judge(task, &root.join(RUNS))
}
