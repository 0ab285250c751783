//! Runs a plan's trials into a folder, in a seeded order, skipping those that are finished.

use std::fs::{self, File};
use std::path::{Path, PathBuf};

use serde::Serialize;

use super::agent::Agent;
use super::plan::{Condition, Plan};
use super::process::Cores;
use super::record::{self, STUDY_FILE, StudyRecord, TRIAL_FILE, TrialId, TrialRecord, digest};
use super::sandbox;
use super::task_kind::TaskSpec;
use super::tasks::Task;
use super::trial::Trial;
use crate::anytime::{FolderLock, Rng, Stop, move_aside};
use crate::error::Error;
use crate::setting::Setting;

/// How to [`run`] a plan.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct RunOptions {
    /// The run folder. Trials that are finished there are not repeated.
    pub out: PathBuf,
    /// Run only the trial at this place in the [`schedule`], counting from 1.
    pub only: Option<usize>,
    /// Lets agents that approve their own actions run unconfined, with all the rights of the user.
    pub allow_self_approving: bool,
    /// The seed of generated instances, where neither the plan nor the run folder has one. By default it is random.
    pub instance_seed: Option<u64>,
    /// Ends the study. The trial that it interrupts is run again next time.
    pub stop: Stop,
}

impl RunOptions {
    /// Options that run every trial.
    pub fn new(out: impl Into<PathBuf>) -> RunOptions {
        RunOptions {
            out: out.into(),
            only: None,
            allow_self_approving: false,
            instance_seed: None,
            stop: Stop::default(),
        }
    }
}

/// News from a study.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub enum Event {
    /// A trial has ended.
    #[non_exhaustive]
    Ended {
        /// Which one.
        id: TrialId,
        /// Its place in the schedule, from 1.
        place: usize,
        /// Its score, if it is valid.
        score: Option<f64>,
        /// What went wrong in the harness or the service, if anything.
        fault: Option<String>,
    },
}

/// What a call of [`run`] did.
#[derive(Clone, Debug, Default, Serialize)]
#[non_exhaustive]
pub struct RunSummary {
    /// Trials that it ran to their end.
    pub ran: usize,
    /// Trials that were finished already, or that another process is running.
    pub skipped: usize,
    /// Trials with a fault of the harness or the service, which the next run repeats.
    pub faults: usize,
    /// Trials that a stop left undone.
    pub left: usize,
    /// The seed of generated instances.
    pub instance_seed: u64,
}

/// The trials in their order. Each round has every agent and condition once, shuffled, so that drift in a service or
/// a machine falls on all alike.
pub fn schedule(plan: &Plan) -> Vec<TrialId> {
    let mut rng = Rng::new(plan.seed);
    let round = |trial: u64| {
        let cells =
            plan.agents.iter().flat_map(|agent| plan.conditions.iter().map(move |condition| (agent, condition)));
        let mut ids: Vec<_> = cells
            .map(|(agent, condition)| TrialId { agent: agent.name.clone(), condition: condition.name.clone(), trial })
            .collect();
        rng.shuffle(&mut ids);
        ids
    };
    (1..=plan.trials as u64).flat_map(round).collect()
}

/// Runs the trials that are not yet finished in the run folder. This makes the calling process the parent of any
/// orphaned descendant, and a trial takes any new child outside the caller's process group for its own.
///
/// # Errors
/// Before any trial, if a program or an input is missing or the folder holds another study; later, if the folder
/// cannot be written.
pub fn run(plan: &Plan, options: &RunOptions, mut on_event: impl FnMut(Event)) -> Result<RunSummary, Error> {
    plan.ensure_runnable(options.allow_self_approving)?;
    Cores::claim(plan.cpus).map_err(|cause| Error::in_file(&plan.path, cause))?;
    if plan.sandbox {
        sandbox::ensure_available(plan)
            .map_err(|cause| Error::in_file(&plan.path, format!("sandbox = true, but {cause}")))?;
    }
    let mut ids: Vec<(usize, TrialId)> = (1..).zip(schedule(plan)).collect();
    if let Some(place) = options.only {
        let count = ids.len();
        ids.retain(|id| id.0 == place);
        if ids.is_empty() {
            return Err(Error::Usage(format!("there is no trial {place}; they are numbered 1 to {count}")));
        }
    }
    let (task, instance_seed) = open(plan, options, &ids)?;
    let mut summary = RunSummary { instance_seed, ..RunSummary::default() };
    for (place, id) in ids {
        let folder = id.folder(&options.out);
        let lock_path = folder.with_added_extension("lock");
        let lock = File::create(&lock_path).map_err(Error::io("write", &lock_path))?;
        if matches!(lock.try_lock(), Err(fs::TryLockError::WouldBlock)) || finished(&folder)?.is_some() {
            summary.skipped += 1;
            continue;
        }
        let record =
            if options.stop.is_requested() { None } else { Some(attempt(plan, &task, &id, &folder, &options.stop)?) };
        let Some(record) = record.filter(|_| !options.stop.is_requested()) else {
            summary.left += 1;
            continue;
        };
        record::save(&folder.join(TRIAL_FILE), &record)?;
        *if record.fault.is_some() { &mut summary.faults } else { &mut summary.ran } += 1;
        on_event(Event::Ended { id, place, score: record.score, fault: record.fault });
    }
    Ok(summary)
}

/// The record of a trial that counts.
fn finished(folder: &Path) -> Result<Option<TrialRecord>, Error> {
    let path = folder.join(TRIAL_FILE);
    Ok(path.exists().then(|| record::load::<TrialRecord>(&path)).transpose()?.filter(|record| record.fault.is_none()))
}

/// Loads the task, and makes sure that the folder is new or holds this study.
fn open(plan: &Plan, options: &RunOptions, ids: &[(usize, TrialId)]) -> Result<(Task, u64), Error> {
    let path = options.out.join(STUDY_FILE);
    let stored = || path.exists().then(|| record::load::<StudyRecord>(&path)).transpose();
    let seed_of = |study: Option<StudyRecord>| study.and_then(|study| study.instance_seed.parse().ok());
    // The inputs are checked before the folder is made, and again only if another process made it meanwhile.
    let mut seed = seed_of(stored()?).or(options.instance_seed).unwrap_or_else(|| fastrand::u32(..).into());
    let mut task = Task::load(plan, seed)?;
    let _lock = FolderLock::around(&path)?;
    if let Some(theirs) = seed_of(stored()?).filter(|&theirs| theirs != seed) {
        (seed, task) = (theirs, Task::load(plan, theirs)?);
    }
    let inputs = task.digest();
    let elsewhere =
        |what: String| Error::Usage(format!("{} holds {what}; choose another {}", options.out.display(), Setting::Out));
    match stored()? {
        Some(study) if study.inputs != inputs => return Err(elsewhere("a study on other inputs".into())),
        Some(_) => {}
        None => task.install(&options.out)?,
    }
    for (_, id) in ids {
        if finished(&id.folder(&options.out))?.is_some_and(|record| record.setup != setup(plan, id)) {
            return Err(elsewhere(format!("the trial {id} with another command, prompt or limit")));
        }
    }
    let study = StudyRecord {
        name: plan.path.file_stem().map(|stem| stem.to_string_lossy().into()),
        task: plan.task.kind(),
        lower_is_better: Some(plan.task.lower_is_better()),
        entries: task.entries(),
        inputs,
        instance_seed: seed.to_string(),
        best_known: plan.best_known,
        bound: plan.bound,
        reference: plan.reference.clone(),
        agents: plan.agents.iter().map(|agent| agent.name.clone()).collect(),
        conditions: plan.conditions.iter().map(|condition| condition.name.clone()).collect(),
        trials: plan.trials,
    };
    record::save(&path, &study)?;
    let trials = options.out.join("trials");
    fs::create_dir_all(&trials).map_err(Error::io("create the folder", &trials))?;
    Ok((task, seed))
}

fn parts<'p>(plan: &'p Plan, id: &TrialId) -> (&'p Agent, &'p Condition) {
    let agent = plan.agents.iter().find(|agent| agent.name == id.agent);
    agent
        .zip(plan.conditions.iter().find(|condition| condition.name == id.condition))
        .expect("the schedule is the plan's")
}

/// Stored runs resume only while this stays the same, so a new setting must leave it unchanged at its default.
fn setup(plan: &Plan, id: &TrialId) -> String {
    let walls = plan.sandbox.then(|| format!("confined, network {}", plan.network));
    let statement = if let TaskSpec::Custom(custom) = &plan.task {
        Some(serde_json::json!([custom.statement, custom.better, custom.total]).to_string())
    } else {
        None
    };
    digest([serde_json::json!([parts(plan, id), plan.cpus]).to_string()].into_iter().chain(walls).chain(statement))
}

fn attempt(plan: &Plan, task: &Task, id: &TrialId, folder: &Path, stop: &Stop) -> Result<TrialRecord, Error> {
    // What an interrupted or faulty attempt left is kept, out of the way.
    if folder.exists() {
        move_aside(&[(folder, String::new())], &mut drop)?;
    }
    let folder =
        fs::create_dir(folder).and_then(|()| folder.canonicalize()).map_err(Error::io("create the folder", folder))?;
    let (agent, condition) = parts(plan, id);
    let mut record = TrialRecord { id: id.clone(), setup: setup(plan, id), ..TrialRecord::default() };
    Trial { plan, task, agent, condition, seed: plan.seed.wrapping_add(id.trial), folder: &folder, stop }
        .run(&mut record)?;
    Ok(record)
}
