//! Runs a plan's trials into a folder, in a seeded order, skipping those that are finished.

use std::collections::HashMap;
use std::fs::{self, File};
use std::path::{Path, PathBuf};

use serde::Serialize;

use super::agent::Agent;
use super::credentials::Credentials;
use super::fingerprint::{self, Fingerprints};
use super::plan::{Condition, Plan};
use super::process::Cores;
use super::record::{self, STUDY_FILE, StudyRecord, TASKS_FOLDER, TRIAL_FILE, TrialId, TrialRecord, digest};
use super::sandbox;
use super::task_kind::TaskSpec;
use super::task_plan::TaskPlan;
use super::tasks::Task;
use super::trial::Trial;
use crate::anytime::{FolderLock, Rng, Stop, move_aside, resolved};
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

/// The trials in their order. Each round has every task, agent and condition once, shuffled, so that drift in a service or
/// a machine falls on all alike.
pub fn schedule(plan: &Plan) -> Vec<TrialId> {
    let mut rng = Rng::new(plan.seed);
    let round = |trial: u64| {
        let mut ids = Vec::new();
        for task in &plan.tasks {
            for agent in &plan.agents {
                for condition in &plan.conditions {
                    let [task, agent, condition] = [&task.name, &agent.name, &condition.name].map(String::clone);
                    ids.push(TrialId { task, agent, condition, trial });
                }
            }
        }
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
    if plan.tasks.iter().any(|task| task.program.is_some()) {
        let refusal = |cause| Error::in_file(&plan.path, format!("programs run confined, but {cause}"));
        sandbox::ensure_available().map_err(refusal)?;
    } else if plan.sandbox {
        let way_out = "Only sandbox = false in the plan runs contestants without it, and with all your rights";
        let refusal = |cause| Error::in_file(&plan.path, format!("trials run confined, but {cause}. {way_out}"));
        sandbox::ensure_available().map_err(refusal)?;
    }
    let mut ids: Vec<(usize, TrialId)> = (1..).zip(schedule(plan)).collect();
    if let Some(place) = options.only {
        let count = ids.len();
        ids.retain(|id| id.0 == place);
        if ids.is_empty() {
            return Err(Error::Usage(format!("there is no trial {place}; they are numbered 1 to {count}")));
        }
    }
    let is_suite = !plan.tasks[0].name.is_empty();
    if is_suite && options.out.join(STUDY_FILE).exists() || !is_suite && !record::suite_in(&options.out).is_empty() {
        return Err(elsewhere(&options.out, "another study"));
    }
    // All inputs are checked before any folder is made.
    let seed = options.instance_seed.unwrap_or_else(|| fastrand::u32(..).into());
    let due = plan.tasks.iter().filter(|task| options.only.is_none() || task.name == ids[0].1.task);
    let mut studies = due.map(|task| Study::load(plan, task, &options.out, seed)).collect::<Result<Vec<_>, _>>()?;
    let mut fingerprints = Fingerprints::default();
    for study in &mut studies {
        study.open(&mut fingerprints)?;
    }
    let concealed: Vec<PathBuf> = [&*options.out].into_iter().chain(plan.hidden()).map(resolved).collect();
    let mut summary = RunSummary { instance_seed: studies[0].seed, ..RunSummary::default() };
    for (place, id) in ids {
        let study = studies.iter().find(|study| study.wish.name == id.task).expect("the schedule is the plan's");
        let folder = id.folder(&study.folder);
        let lock_path = folder.with_added_extension("lock");
        let lock =
            File::options().create(true).append(true).open(&lock_path).map_err(Error::io("write", &lock_path))?;
        if matches!(lock.try_lock(), Err(fs::TryLockError::WouldBlock)) || finished(&folder)?.is_some() {
            summary.skipped += 1;
            continue;
        }
        let attempt = || study.attempt(&id, &mut fingerprints, &concealed, &options.stop);
        let record = (!options.stop.is_requested()).then(attempt).transpose()?;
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

fn elsewhere(folder: &Path, what: &str) -> Error {
    Error::Usage(format!("{} holds {what}; choose another {}", folder.display(), Setting::Out))
}

/// One task of a plan, and its run folder.
struct Study<'p> {
    plan: &'p Plan,
    wish: &'p TaskPlan,
    folder: PathBuf,
    task: Task,
    seed: u64,
    /// Each agent's under each condition, when the folder was opened.
    fingerprints: HashMap<(&'p str, &'p str), String>,
}

fn stored(folder: &Path) -> Result<Option<StudyRecord>, Error> {
    let path = folder.join(STUDY_FILE);
    path.exists().then(|| record::load(&path)).transpose()
}

fn seed_of(study: Option<&StudyRecord>) -> Option<u64> {
    study?.instance_seed.parse().ok()
}

impl<'p> Study<'p> {
    fn load(plan: &'p Plan, wish: &'p TaskPlan, out: &Path, seed: u64) -> Result<Study<'p>, Error> {
        let folder = if wish.name.is_empty() { out.into() } else { out.join(TASKS_FOLDER).join(&wish.name) };
        let seed = seed_of(stored(&folder)?.as_ref()).unwrap_or(seed);
        Ok(Study { plan, wish, folder, task: Task::load(plan, wish, seed)?, seed, fingerprints: HashMap::new() })
    }

    /// Makes sure that the folder is new or holds this study.
    fn open(&mut self, fingerprints: &mut Fingerprints) -> Result<(), Error> {
        let (plan, wish, path) = (self.plan, self.wish, self.folder.join(STUDY_FILE));
        let _lock = FolderLock::around(&path)?;
        let before = stored(&self.folder)?;
        // Another process may have made the folder meanwhile.
        if let Some(theirs) = seed_of(before.as_ref()).filter(|&theirs| theirs != self.seed) {
            (self.seed, self.task) = (theirs, Task::load(plan, wish, theirs)?);
        }
        let study = StudyRecord {
            name: plan.path.file_stem().map(|stem| stem.to_string_lossy().into()),
            task: wish.spec.kind(),
            task_name: wish.name.clone(),
            program_seconds: self.task.program.map(|program| program.time.as_secs_f64()),
            statement: if let TaskSpec::Custom(custom) = &wish.spec { Some(digest([&custom.statement])) } else { None },
            lower_is_better: Some(wish.spec.lower_is_better()),
            entries: self.task.entries(),
            inputs: self.task.digest(),
            instance_seed: self.seed.to_string(),
            best_known: wish.best_known,
            bound: wish.bound,
            reference: plan.reference.clone(),
            agents: plan.agents.iter().map(|agent| agent.name.clone()).collect(),
            conditions: plan.conditions.iter().map(|condition| condition.name.clone()).collect(),
            trials: plan.trials,
        };
        for agent in &plan.agents {
            for condition in &plan.conditions {
                let fingerprint = fingerprints.of_cell(plan, &self.task, agent, condition)?;
                self.fingerprints.insert((&agent.name, &condition.name), fingerprint);
            }
        }
        match before {
            Some(before) => self.ensure_same(&before, &study)?,
            None => self.task.store(&self.folder)?,
        }
        record::save(&path, &study)?;
        let trials = self.folder.join("trials");
        fs::create_dir_all(&trials).map_err(Error::io("create the folder", &trials))
    }

    /// Fails unless the finished trials compare with those to come.
    fn ensure_same(&self, before: &StudyRecord, now: &StudyRecord) -> Result<(), Error> {
        if before.inputs != now.inputs {
            return Err(elsewhere(&self.folder, "a study on other inputs"));
        }
        let mut trials = record::trials_in(&self.folder)?;
        trials.retain(|trial| trial.fault.is_none());
        for TrialRecord { id, fingerprint, setup, .. } in &trials {
            let Some((agent, condition)) = self.cell(id) else { continue };
            let fits = match (fingerprint, setup) {
                (Some(fingerprint), _) => **fingerprint == self.fingerprints[&(&*agent.name, &*condition.name)],
                (None, Some(setup)) => fingerprint::fits_version_1(setup, self.plan, &self.task, agent, condition),
                (None, None) => false,
            };
            if !fits {
                let what = "with another command, prompt or limit, or before a file of the contestant changed";
                return Err(elsewhere(&self.folder, &format!("the trial {id} {what}")));
            }
        }
        let has_other_statement = before.statement.is_some() && before.statement != now.statement;
        let scoring = |study: &StudyRecord| (study.task, study.program_seconds, study.is_lower_better());
        if !trials.is_empty() && (scoring(before) != scoring(now) || has_other_statement) {
            return Err(elsewhere(&self.folder, "a study of another task"));
        }
        // The inputs are the same, but a program's lie elsewhere.
        if before.program_seconds.is_some() == now.program_seconds.is_some() {
            Ok(())
        } else {
            self.task.store(&self.folder)
        }
    }

    fn cell(&self, id: &TrialId) -> Option<(&'p Agent, &'p Condition)> {
        let agent = self.plan.agents.iter().find(|agent| agent.name == id.agent);
        agent.zip(self.plan.conditions.iter().find(|condition| condition.name == id.condition))
    }

    fn attempt(
        &self,
        id: &TrialId,
        fingerprints: &mut Fingerprints,
        concealed: &[PathBuf],
        stop: &Stop,
    ) -> Result<TrialRecord, Error> {
        let (plan, task, folder) = (self.plan, &self.task, id.folder(&self.folder));
        let (agent, condition) = self.cell(id).expect("the schedule is the plan's");
        let fingerprint = fingerprints.of_cell(plan, task, agent, condition)?;
        if fingerprint != self.fingerprints[&(&*agent.name, &*condition.name)] {
            let cause = format!("agent {}: one of its files has changed during the study; restore it", agent.name);
            return Err(Error::at_line(&plan.path, agent.line, cause));
        }
        // What an interrupted or faulty attempt left is kept, out of the way. A kill may have left it unmasked.
        if folder.exists() {
            let credentials = Credentials::new(plan, agent).map_err(Error::io("copy the credentials for", &folder))?;
            credentials.secrets.mask_folder(&folder);
            move_aside(&[(&folder, String::new())], &mut drop)?;
        }
        let made = fs::create_dir(&folder).and_then(|()| folder.canonicalize());
        let folder = &made.map_err(Error::io("create the folder", &folder))?;
        let mut record =
            TrialRecord { id: id.clone(), fingerprint: Some(fingerprint.into()), ..TrialRecord::default() };
        let seed = plan.seed.wrapping_add(id.trial);
        Trial { plan, task, agent, condition, seed, folder, concealed, stop }.run(&mut record)?;
        record.scorer = fingerprint::of_scorer(&task.spec, &plan.folder)?.map(Into::into);
        Ok(record)
    }
}
