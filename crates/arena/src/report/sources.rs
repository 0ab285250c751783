//! Gathers trials from run folders, Harbor job folders and tables, each trial once.

use std::collections::{BTreeSet, HashMap, HashSet};
use std::path::{Path, PathBuf};

use rustc_hash::FxHashMap;

use super::options::ReportOptions;
use super::rescore::{find_optimal_twins, rescore, task_of};
use super::score_table;
use crate::error::Error;
use crate::harbor;
use crate::plan::Plan;
use crate::record::{self, Mark, STUDY_FILE, StudyRecord, TRANSCRIPT_FILE, TrialId, TrialRecord};
use crate::setting::Setting;
use crate::table::{Decoding, Table, some_of};

const MAX_TABLE_BYTES: u64 = 256 << 20;

#[derive(Default)]
pub(super) struct Gathered {
    pub trials: Vec<TrialRecord>,
    pub studies: Vec<StudyRecord>,
    pub marks: Marks,
    pub warnings: Vec<String>,
}

/// What the sources say of each task's inputs and scores, on which they all agree.
#[derive(Clone, Debug, Default)]
pub(super) struct Marks(HashMap<String, HashMap<&'static str, String>>);

impl Marks {
    pub fn get(&self, task: &str, what: &str) -> Option<&str> {
        self.0.get(task)?.get(what).map(String::as_str)
    }

    fn agree(&mut self, source: &Path, marks: impl IntoIterator<Item = Mark>) -> Result<(), Error> {
        for Mark { task, what, value } in marks {
            let of = if task.is_empty() { String::new() } else { format!(" of the task {task}") };
            let cause = match self.0.entry(task).or_default().entry(what).or_insert_with(|| value.clone()) {
                known if *known == value => continue,
                _ if what == Mark::BETTER => {
                    format!("these trials and earlier ones disagree on whether lower scores{of} are better")
                }
                known => format!(
                    "these trials are on other inputs or another task than earlier ones, so their scores do not compare ({what}{of}: {value} against {known})"
                ),
            };
            return Err(Error::in_file(source, cause));
        }
        Ok(())
    }
}

/// The run folders and Harbor jobs that a folder is, or holds.
fn runs_and_jobs(folder: &Path) -> Result<Vec<PathBuf>, Error> {
    let own = |folder: &Path| match record::suite_in(folder) {
        _ if folder.join(STUDY_FILE).exists() => vec![folder.into()],
        suite if suite.is_empty() && harbor::is_job(folder) => vec![folder.into()],
        suite => suite,
    };
    let mut found = own(folder);
    if found.is_empty() {
        found = record::folders_in(folder).iter().flat_map(|inner| own(inner)).collect();
    }
    if found.is_empty() {
        return Err(Error::in_file(
            folder,
            "this is neither a run folder nor a Harbor job with finished trials, and holds none",
        ));
    }
    Ok(found)
}

/// Two versions of an agent are two contestants.
fn name_versions(jobs: &mut [(&PathBuf, harbor::Job)]) {
    let mut versions = HashMap::<String, BTreeSet<String>>::new();
    for (trial, version) in jobs.iter().flat_map(|(_, job)| job.trials.iter().zip(&job.versions)) {
        // A trial that failed before its agent was installed has no version.
        if trial.fault.is_none() {
            versions.entry(trial.id.agent.clone()).or_default().insert(version.clone());
        }
    }
    for (trial, version) in jobs.iter_mut().flat_map(|(_, job)| job.trials.iter_mut().zip(&job.versions)) {
        if versions.get(&trial.id.agent).is_some_and(|all| all.len() > 1) {
            trial.id.agent = format!("{} {version}", trial.id.agent).trim().into();
        }
    }
}

pub(super) fn gather(sources: &[PathBuf], options: &ReportOptions) -> Result<Gathered, Error> {
    let (mut all, mut seen) = (Gathered::default(), HashSet::new());
    let plan = options.plan.as_deref().map(Plan::read).transpose()?;
    let mut found = Vec::new();
    for source in sources {
        for source in if source.is_dir() { runs_and_jobs(source)? } else { vec![source.clone()] } {
            if seen.insert(source.canonicalize().map_err(Error::io("read", &source))?) {
                found.push(source);
            } else {
                all.warnings.push(format!("{} is given twice, and counts once", source.display()));
            }
        }
    }
    // A folder knows more of a trial than a table does, so of a trial that is in both, the folder's is kept.
    let (folders, tables): (Vec<&PathBuf>, Vec<&PathBuf>) = found.iter().partition(|source| source.is_dir());
    let (runs, jobs): (Vec<&PathBuf>, Vec<&PathBuf>) =
        folders.iter().partition(|folder| folder.join(STUDY_FILE).exists());
    for source in runs {
        let before = all.trials.len();
        all.read_run(source, options, plan.as_ref())?;
        all.drop_repeats(source, before)?;
    }
    let jobs = jobs.into_iter().map(|source| Ok((source, harbor::read_job(source, options.reward.as_deref())?)));
    let mut jobs = jobs.collect::<Result<Vec<_>, Error>>()?;
    name_versions(&mut jobs);
    for (source, job) in jobs {
        let before = all.trials.len();
        all.marks.agree(source, job.marks)?;
        all.trials.extend(job.trials);
        all.drop_repeats(source, before)?;
    }
    for source in tables {
        let (before, file, decoding) = (all.trials.len(), source.into(), Decoding(options.encoding, Setting::Encoding));
        let table = Table::read(&file, 4, MAX_TABLE_BYTES, decoding)?;
        let marks = score_table::read(source, table, &mut all.trials)?;
        all.marks.agree(source, marks)?;
        all.drop_repeats(source, before)?;
    }
    // A fault that another machine made good is history.
    let mut faults: HashSet<TrialId> =
        all.trials.iter().filter(|trial| trial.fault.is_some()).map(|trial| trial.id.clone()).collect();
    for trial in all.trials.iter().filter(|trial| trial.fault.is_none()) {
        faults.remove(&trial.id);
    }
    all.trials.retain(|trial| trial.fault.is_none() || faults.remove(&trial.id));
    all.ensure_alike()?;
    Ok(all)
}

/// Whether a digest is another than the first that was seen.
fn is_other<'t>(first: &mut Option<&'t str>, digest: &'t Option<Box<str>>) -> bool {
    digest.as_deref().is_some_and(|digest| *first.get_or_insert(digest) != digest)
}

impl Gathered {
    /// Fails if two scorers would share a ranking, or two versions of a contestant a cell.
    fn ensure_alike(&mut self) -> Result<(), Error> {
        let (mut scorers, mut cells) = (FxHashMap::default(), FxHashMap::<_, [Option<&str>; 2]>::default());
        for trial in self.trials.iter().filter(|trial| trial.fault.is_none()) {
            let TrialId { task, agent, condition, .. } = &trial.id;
            if is_other(scorers.entry(task).or_default(), &trial.scorer) {
                return Err(Error::Usage(format!(
                    "the trial {} had another scorer than earlier ones; have run folders scored by one with {:#}",
                    trial.id,
                    Setting::Plan
                )));
            }
            let [setup, fingerprint] = cells.entry((task, agent, condition)).or_default();
            if is_other(setup, &trial.setup) || is_other(fingerprint, &trial.fingerprint) {
                return Err(Error::Usage(format!(
                    "the trial {} had another command, file, prompt or limit than earlier ones of its cell; report on them apart",
                    trial.id
                )));
            }
        }
        let mixed = cells.iter().filter(|(_, [setup, fingerprint])| setup.is_some() && fingerprint.is_some());
        let mixed: BTreeSet<&String> = mixed.map(|((_, agent, _), _)| *agent).collect();
        if !mixed.is_empty() {
            self.warnings.push(format!(
                "some trials of {} are from an earlier release, which had other limits and kept no digest of their files",
                some_of(mixed)
            ));
        }
        Ok(())
    }

    fn read_run(&mut self, folder: &Path, options: &ReportOptions, plan: Option<&Plan>) -> Result<(), Error> {
        let study: StudyRecord = record::load(&folder.join(STUDY_FILE))?;
        let before = self.trials.len();
        self.trials.extend(record::trials_in(folder)?);
        let trials = &mut self.trials[before..];
        trials.sort_unstable_by(|a, b| {
            (a.id.trial, &a.id.agent, &a.id.condition).cmp(&(b.id.trial, &b.id.agent, &b.id.condition))
        });
        if !options.trust_records && !trials.is_empty() {
            match task_of(folder, &study, trials, plan) {
                Ok((task, scorer)) => {
                    for trial in trials.iter_mut() {
                        rescore(&task, scorer.as_deref(), folder, trial);
                    }
                    find_optimal_twins(&task, trials);
                }
                Err(cause) => {
                    self.warnings.push(format!("the answers in {} were not scored again: {cause}", folder.display()))
                }
            }
        }
        for trial in trials.iter_mut() {
            trial.transcript =
                Some(trial.id.folder(folder).join(TRANSCRIPT_FILE)).filter(|path| path.is_file()).map(Into::into);
            // Release 1 had no sandbox.
            trial.confined.get_or_insert(false);
        }
        let mut names: Vec<&str> = trials
            .iter()
            .filter(|trial| trial.fault.is_none())
            .take(1)
            .flat_map(|trial| &trial.instances)
            .map(|instance| &*instance.name)
            .collect();
        names.sort_unstable();
        let task = &study.task_name;
        let answers = study.program_seconds.map_or("files".into(), |seconds| format!("programs of {seconds} s"));
        let mut marks = vec![
            Mark::new(task, Mark::INPUTS, study.inputs.chars().take(harbor::DIGEST_DIGITS).collect::<String>()),
            Mark::direction(task, study.is_lower_better()),
            Mark::new(task, "kind", study.task.name()),
            Mark::new(task, "answers", answers),
        ];
        marks.extend(study.statement.as_ref().map(|digest| Mark::new(task, "statement", digest)));
        if !names.is_empty() {
            marks.push(Mark::new(task, Mark::INSTANCES, names.join(", ")));
        }
        self.studies.push(study);
        self.marks.agree(folder, marks)
    }

    /// Of the trials from `start` on, drops those that an earlier source has, and gives the rest their batches.
    ///
    /// A trial is known again by its start. Where that is not given, equal scores may be chance, so trials count as
    /// repeats only if most such trials with a known name have its score too. A repeat with another score is refused.
    fn drop_repeats(&mut self, source: &Path, start: usize) -> Result<(), Error> {
        let (earlier, fresh) = self.trials.split_at_mut(start);
        let mut by_id = FxHashMap::<&TrialId, Vec<&TrialRecord>>::default();
        earlier.iter().for_each(|trial| by_id.entry(&trial.id).or_default().push(trial));
        let namesakes =
            |trial: &TrialRecord| by_id.get(&trial.id).into_iter().flatten().filter(|other| other.fault.is_none());
        let is_dated = |trial: &TrialRecord, other: &TrialRecord| trial.started.is_some() && other.started.is_some();
        let (mut shared, mut agreeing) = (0, 0);
        for trial in fresh.iter().filter(|trial| trial.fault.is_none()) {
            let undated = || namesakes(trial).filter(|other| !is_dated(trial, other));
            shared += usize::from(undated().next().is_some());
            agreeing += usize::from(undated().any(|other| other.score == trial.score));
        }
        let is_same = |trial: &TrialRecord, other: &TrialRecord| match is_dated(trial, other) {
            true => trial.started == other.started,
            false => 2 * agreeing > shared,
        };
        for trial in &mut *fresh {
            let same: Vec<_> =
                namesakes(trial).filter(|other| trial.fault.is_none() && is_same(trial, other)).collect();
            if !same.is_empty() && same.iter().all(|other| other.score != trial.score) {
                let [ours, theirs] =
                    [trial.score, same[0].score].map(|score| score.map_or("none".into(), |score| score.to_string()));
                let cause = format!(
                    "the trial {} has the score {ours} here and {theirs} in another source; leave one out, or number separate trials apart",
                    trial.id
                );
                return Err(Error::in_file(source, cause));
            }
            // No batch is 0, so that marks a repeat.
            let last = namesakes(trial).map(|other| other.batch).max().unwrap_or(0);
            trial.batch = if same.is_empty() { last.saturating_add(trial.batch.max(1)) } else { 0 };
        }
        let repeats = fresh.iter().filter(|trial| trial.batch == 0).count();
        if repeats > 0 {
            self.warnings.push(format!(
                "{}: {repeats} of its trials are in another source too, and count once",
                source.display()
            ));
            self.trials.retain(|trial| trial.batch > 0);
        }
        Ok(())
    }
}
