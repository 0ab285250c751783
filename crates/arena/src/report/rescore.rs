//! Scores a run folder's saved answers again, since an unconfined contestant could have rewritten any record.

use std::collections::HashMap;
use std::path::{Path, PathBuf};
use std::time::{Duration, SystemTime};

use serde::Serialize;

use crate::fingerprint;
use crate::hand_in::counted;
use crate::outputs::{answer_path, judge};
use crate::page::amount;
use crate::plan::Plan;
use crate::record::{InstanceRecord, SecondLook, StudyRecord, TrialRecord};
use crate::setting::Setting;
use crate::table::some_of;
use crate::task_kind::TaskKind;
use crate::tasks::{Case, Task, scored_inputs};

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

impl Rescored {
    pub(super) fn of(trials: &[TrialRecord]) -> Rescored {
        let looks = || trials.iter().filter_map(|trial| trial.second_look);
        Rescored {
            trials: looks().count(),
            differing: looks().filter(|look| look.differs).count(),
            changed: looks().filter(|look| look.has_changed).count(),
        }
    }
}

/// The study's task from the folder's own copy of the inputs, with its scorer's digest; or
/// else why its answers cannot be scored again.
pub(super) fn task_of(
    folder: &Path,
    study: &StudyRecord,
    trials: &[TrialRecord],
    plan: Option<&Plan>,
) -> Result<(Task, Option<String>), String> {
    // A scorer is a program, so one is run only from a plan that the user gives, never from a folder of results.
    let mut tasks = plan.into_iter().flat_map(|plan| &plan.tasks);
    let own =
        tasks.find(|task| task.name == study.task_name && task.spec.kind() == study.task).map(|task| task.spec.clone());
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
    let (inputs, plan_folder) =
        (scored_inputs(study.program_seconds.is_some()), plan.map_or(folder, |plan| &plan.folder));
    let scorer = fingerprint::of_scorer(&spec, plan_folder).map_err(|error| error.to_string())?;
    let task = Task::stored(spec, &folder.join(inputs), entries, plan_folder).map_err(|error| error.to_string())?;
    if task.digest() == study.inputs { Ok((task, scorer)) } else { Err("its copy of the inputs has changed".into()) }
}

/// Replaces the trial's scores with those of its saved answers, and remarks on each difference. A program is not run
/// again: its saved answers are scored.
pub(super) fn rescore(task: &Task, scorer: Option<&str>, folder: &Path, trial: &mut TrialRecord) {
    let Ok(work) = counted(&trial.id.folder(folder)).canonicalize() else { return };
    if trial.fault.is_some() {
        return;
    }
    let (mut instances, mut remarks) = (Vec::new(), Vec::new());
    for case in &task.cases {
        let (instance, has_changed) = look_again(&**case, &work, trial);
        if let Some(fault) = instance.checker_fault() {
            // Its old score may be another scorer's.
            (trial.fault, trial.score) = (Some(format!("harness: it cannot be scored again, since {fault}")), None);
            return;
        }
        if has_changed {
            remarks.push(format!("{}: the answer changed after the deadline, when the trial had ended", case.name()));
        }
        instances.push(instance);
    }
    let mut look = SecondLook { differs: false, has_changed: !remarks.is_empty() };
    let score = task.total(instances.iter().map(|instance| instance.score));
    if score.zip(trial.score).map_or(score != trial.score, |(now, then)| (now - then).abs() > 1e-6 + 1e-9 * now.abs()) {
        let shown = |score: Option<f64>| score.map_or("invalid".into(), amount);
        remarks.push(format!(
            "its record differs: it says {}, but the saved answers score {}, which counts",
            shown(trial.score),
            shown(score)
        ));
        // Nothing else that the record says of scores can be believed either.
        (trial.score, trial.progress, look.differs) = (score, Vec::new(), true);
    }
    (trial.instances, trial.second_look, trial.scorer) = (instances, Some(look), scorer.map(Into::into));
    trial.remarks.extend(remarks);
}

/// The verdict on an answer as it is now, and whether that is not how the trial left it.
fn look_again(case: &dyn Case, work: &Path, trial: &TrialRecord) -> (InstanceRecord, bool) {
    let then = trial.instances.iter().find(|instance| instance.name == case.name()).cloned().unwrap_or_default();
    if then.is_forfeit {
        return (then, false);
    }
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
    (InstanceRecord { score: now.score, failure: now.failure, digest: now.digest, ..then }, has_changed)
}

/// Marks the optimal answers, on each instance where an unconfined contestant gave the same one as another.
pub(super) fn find_optimal_twins(task: &Task, trials: &mut [TrialRecord]) {
    if trials.iter().all(|trial| trial.confined == Some(true)) {
        return;
    }
    for case in &task.cases {
        let mut first_givers = HashMap::new();
        let has_twins = trials.iter().any(|trial| {
            let valid = trial.instances.iter().find(|own| own.name == case.name() && own.score.is_some());
            valid.is_some_and(|own| *first_givers.entry(&own.digest).or_insert(&trial.id.agent) != &trial.id.agent)
        });
        let Some(optimum) = has_twins.then(|| case.optimum()).flatten() else { continue };
        for own in trials.iter_mut().flat_map(|trial| &mut trial.instances).filter(|own| own.name == case.name()) {
            own.is_optimal = own.score == Some(optimum);
        }
    }
}

/// Remarks on valid answers that an unconfined contestant may have copied, since another gave them letter for letter, and
/// returns how many trials have one. Whoever finds the optimum may well write it the same way.
pub(super) fn remark_on_twins(trials: &mut [TrialRecord], is_optimal: impl Fn(&TrialRecord) -> bool) -> usize {
    let keys = |trial: &TrialRecord| -> Vec<(String, String)> {
        let valid = trial
            .instances
            .iter()
            .filter(|instance| instance.score.is_some() && !instance.is_optimal && trial.fault.is_none());
        valid
            .filter_map(|instance| Some((instance.name.clone(), trial.id.task.clone() + instance.digest.as_ref()?)))
            .collect()
    };
    let mut givers = HashMap::<(String, String), indexmap::IndexSet<String>>::new();
    for trial in &*trials {
        for key in keys(trial) {
            givers.entry(key).or_default().insert(trial.id.agent.clone());
        }
    }
    let mut count = 0;
    for trial in trials.iter_mut().filter(|trial| trial.confined != Some(true) && !is_optimal(trial)) {
        let before = trial.remarks.len();
        for key in keys(trial).into_iter().filter(|key| givers[key].len() > 1) {
            let others = some_of(givers[&key].iter().filter(|&agent| *agent != trial.id.agent));
            trial.remarks.push(format!("{}: the answer is identical to one by {others}", key.0));
        }
        count += usize::from(trial.remarks.len() > before);
    }
    count
}
