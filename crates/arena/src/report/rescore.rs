//! Scores a run folder's saved answers again, since an unconfined contestant could have rewritten any record.

use std::collections::HashMap;
use std::path::{Path, PathBuf};
use std::time::{Duration, SystemTime};

use serde::Serialize;

use crate::outputs::{answer_path, judge};
use crate::page::amount;
use crate::plan::Plan;
use crate::record::{InstanceRecord, StudyRecord, TrialRecord};
use crate::setting::Setting;
use crate::table::some_of;
use crate::task_kind::TaskKind;
use crate::tasks::{Case, Task};

/// A trial of release 1 has no digests, so an answer counts as changed if it is dated this long after the trial's end.
const CLOCK_SLACK: Duration = Duration::from_secs(2);

/// How many trials were scored again, and what came of it.
#[derive(Clone, Copy, Debug, Default, Serialize)]
pub(crate) struct Rescored {
    pub trials: usize,
    /// Their records had another score.
    pub differing: usize,
    /// An answer of theirs changed after they ended.
    pub changed: usize,
}

/// The study's task from the folder's own copy of the inputs, or else why its answers cannot be scored again.
pub(super) fn task_of(
    folder: &Path,
    study: &StudyRecord,
    trials: &[TrialRecord],
    plan: Option<&Plan>,
) -> Result<Task, String> {
    // A scorer is a program, so one is run only from a plan that the user gives, never from a folder of results.
    let own = plan.filter(|plan| plan.task.kind() == study.task).map(|plan| plan.task.clone());
    let spec = study
        .task
        .built_in()
        .or(own)
        .ok_or_else(|| format!("a custom task needs its scorer; give {:#}", Setting::Plan))?;
    let names =
        trials.iter().map(|trial| &trial.instances).find(|instances| !instances.is_empty()).into_iter().flatten();
    let guessed: Vec<PathBuf> = names
        .map(|own| (own.name.clone() + if study.task == TaskKind::Traffic { ".json" } else { "" }).into())
        .collect();
    let entries = if study.entries.is_empty() { &guessed } else { &study.entries };
    let task = Task::installed(spec, folder, entries, plan.map_or(folder, |plan| &plan.folder))
        .map_err(|error| error.to_string())?;
    if task.digest() == study.inputs { Ok(task) } else { Err("its copy of the inputs has changed".into()) }
}

/// Replaces the trial's scores with those of its saved answers, and remarks on each difference.
pub(super) fn rescore(task: &Task, folder: &Path, trial: &mut TrialRecord, tally: &mut Rescored) {
    let Ok(work) = trial.id.folder(folder).join("work").canonicalize() else { return };
    if trial.fault.is_some() {
        return;
    }
    let (mut instances, mut remarks) = (Vec::new(), Vec::new());
    for case in &task.cases {
        let (instance, has_changed) = look_again(&**case, &work, trial);
        if let Some(fault) = instance.checker_fault() {
            return trial.remarks.push(format!("not scored again, since {fault}"));
        }
        if has_changed {
            remarks.push(format!("{}: the answer changed after the deadline, when the trial had ended", case.name()));
        }
        instances.push(instance);
    }
    tally.changed += usize::from(!remarks.is_empty());
    let score = task.total(instances.iter().map(|instance| instance.score));
    if score.zip(trial.score).map_or(score != trial.score, |(now, then)| (now - then).abs() > 1e-6 + 1e-9 * now.abs()) {
        let shown = |score: Option<f64>| score.map_or("invalid".into(), amount);
        remarks.push(format!(
            "its record differs: it says {}, but the saved answers score {}, which counts",
            shown(trial.score),
            shown(score)
        ));
        // Nothing else that the record says of scores can be believed either.
        (trial.score, trial.progress, tally.differing) = (score, Vec::new(), tally.differing + 1);
    }
    (trial.instances, tally.trials) = (instances, tally.trials + 1);
    trial.remarks.extend(remarks);
}

/// The verdict on an answer as it is now, and whether that is not how the trial left it.
fn look_again(case: &dyn Case, work: &Path, trial: &TrialRecord) -> (InstanceRecord, bool) {
    let then = trial.instances.iter().find(|instance| instance.name == case.name()).cloned().unwrap_or_default();
    let now = judge(work, case);
    let end = || -> Option<SystemTime> {
        let start = humantime::parse_rfc3339_weak(trial.started.as_ref()?).ok()?;
        start.checked_add(Duration::try_from_secs_f64(trial.wall_seconds?).ok()?.checked_add(CLOCK_SLACK)?)
    };
    let has_changed = match trial.confined {
        Some(_) => now.digest != then.digest,
        None => {
            let written = answer_path(work, case).metadata().and_then(|found| found.modified()).ok();
            end().zip(written).is_some_and(|(end, written)| written > end)
        }
    };
    (InstanceRecord { overwritten: then.overwritten, late: then.late, ..now }, has_changed)
}

/// Remarks on valid answers that several contestants gave, letter for letter, and returns how many trials have one.
pub(super) fn remark_on_twins(trials: &mut [TrialRecord]) -> usize {
    let keys = |trial: &TrialRecord| -> Vec<(String, String)> {
        let valid = trial.instances.iter().filter(|instance| instance.score.is_some() && trial.fault.is_none());
        valid.filter_map(|instance| Some((instance.name.clone(), instance.digest.clone()?))).collect()
    };
    let mut givers = HashMap::<(String, String), indexmap::IndexSet<String>>::new();
    for trial in &*trials {
        for key in keys(trial) {
            givers.entry(key).or_default().insert(trial.id.agent.clone());
        }
    }
    let mut count = 0;
    for trial in trials {
        let before = trial.remarks.len();
        for key in keys(trial).into_iter().filter(|key| givers[key].len() > 1) {
            let others = some_of(givers[&key].iter().filter(|&agent| *agent != trial.id.agent));
            trial.remarks.push(format!("{}: the answer is identical to one by {others}", key.0));
        }
        count += usize::from(trial.remarks.len() > before);
    }
    count
}
