//! Gathers trials from run folders, Harbor job folders and tables, each trial once.

use std::collections::{BTreeMap, HashSet};
use std::path::{Path, PathBuf};

use rustc_hash::FxHashMap;

use super::options::ReportOptions;
use super::rescore::{Rescored, remark_on_twins, rescore, task_of};
use super::score_table;
use crate::error::Error;
use crate::harbor;
use crate::plan::Plan;
use crate::record::{self, STUDY_FILE, StudyRecord, TRIAL_FILE, TrialId, TrialRecord};
use crate::setting::Setting;
use crate::table::{Decoding, Table, with_undecoded};

const MAX_TABLE_BYTES: u64 = 256 << 20;

#[derive(Default)]
pub(super) struct Gathered {
    pub trials: Vec<TrialRecord>,
    pub studies: Vec<StudyRecord>,
    /// What the sources say of their inputs and scores, on which they all agree.
    pub marks: BTreeMap<String, String>,
    pub rescored: Rescored,
    pub warnings: Vec<String>,
}

pub(super) fn gather(sources: &[PathBuf], options: &ReportOptions) -> Result<Gathered, Error> {
    let (mut all, mut seen) = (Gathered::default(), HashSet::new());
    let plan = options.plan.as_deref().map(Plan::read).transpose()?;
    // A folder knows more of a trial than a table does, so of a trial that is in both, the folder's is kept.
    let (folders, tables): (Vec<&PathBuf>, Vec<&PathBuf>) = sources.iter().partition(|source| source.is_dir());
    for source in folders.into_iter().chain(tables) {
        if !seen.insert(source.canonicalize().map_err(Error::io("read", source))?) {
            all.warnings.push(format!("{} is given twice, and counts once", source.display()));
            continue;
        }
        let before = all.trials.len();
        let marks = if source.join(STUDY_FILE).exists() {
            all.read_run(source, options, plan.as_ref())?
        } else if source.is_dir() {
            let job = Some(harbor::read_job(source, options.reward.as_deref())?).filter(|job| !job.trials.is_empty());
            let job = job.ok_or_else(|| {
                Error::in_file(source, "this is neither a run folder nor a Harbor job with finished trials")
            })?;
            all.trials.extend(job.trials);
            job.marks
        } else {
            let file = source.into();
            let table = Table::read(
                &file,
                4,
                MAX_TABLE_BYTES,
                Decoding(options.encoding, Setting::Encoding),
                &mut all.warnings,
            )?;
            score_table::read(source, table, &mut all.trials).map_err(|error| with_undecoded(error, &all.warnings))?
        };
        marks.into_iter().try_for_each(|mark| all.agree(mark)).map_err(|cause| Error::in_file(source, cause))?;
        all.drop_repeats(source, before);
    }
    // A fault that another machine made good is history.
    let mut faults: HashSet<TrialId> =
        all.trials.iter().filter(|trial| trial.fault.is_some()).map(|trial| trial.id.clone()).collect();
    for trial in all.trials.iter().filter(|trial| trial.fault.is_none()) {
        faults.remove(&trial.id);
    }
    all.trials.retain(|trial| trial.fault.is_none() || faults.remove(&trial.id));
    let twins = remark_on_twins(&mut all.trials);
    let late = all.trials.iter().filter(|trial| trial.instances.iter().any(|instance| instance.late.is_some())).count();
    for (count, what) in [
        (
            all.rescored.differing,
            "a record that differs from the score of the saved answers, which counts in its place",
        ),
        (all.rescored.changed, "an answer that changed after the trial had ended"),
        (late, "an answer that changed after the deadline, within the grace"),
        (twins, "an answer that is identical to another contestant's"),
    ] {
        if count > 0 {
            all.warnings.push(format!("{count} of the trials {} {what}", if count == 1 { "has" } else { "have" }));
        }
    }
    Ok(all)
}

impl Gathered {
    pub fn is_lower_better(&self) -> Option<bool> {
        self.marks.get("better scores").map(|better| better == "lower")
    }

    fn agree(&mut self, (what, value): (String, String)) -> Result<(), String> {
        match self.marks.entry(what.clone()).or_insert_with(|| value.clone()) {
            known if *known == value => Ok(()),
            _ if what == "better scores" => {
                Err("these trials and earlier ones disagree on whether lower scores are better".into())
            }
            known => Err(format!(
                "these trials are on other inputs than earlier ones, so their scores do not compare ({what}: {value} against {known})"
            )),
        }
    }

    fn read_run(
        &mut self,
        folder: &Path,
        options: &ReportOptions,
        plan: Option<&Plan>,
    ) -> Result<Vec<(String, String)>, Error> {
        let study: StudyRecord = record::load(&folder.join(STUDY_FILE))?;
        let entries = folder.join("trials").read_dir().into_iter().flatten().flatten().map(|entry| entry.path());
        let current =
            entries.filter(|path| path.extension().is_none_or(|extension| extension != "old" && extension != "lock"));
        let before = self.trials.len();
        for path in current.map(|path| path.join(TRIAL_FILE)).filter(|path| path.exists()) {
            self.trials.push(record::load(&path)?);
        }
        let trials = &mut self.trials[before..];
        trials.sort_unstable_by(|a, b| {
            (a.id.trial, &a.id.agent, &a.id.condition).cmp(&(b.id.trial, &b.id.agent, &b.id.condition))
        });
        if !options.trust_records && !trials.is_empty() {
            match task_of(folder, &study, trials, plan) {
                Ok(task) => trials.iter_mut().for_each(|trial| rescore(&task, folder, trial, &mut self.rescored)),
                Err(cause) => {
                    self.warnings.push(format!("the answers in {} were not scored again: {cause}", folder.display()))
                }
            }
        }
        // Release 1 had no sandbox.
        for trial in trials.iter_mut() {
            trial.confined.get_or_insert(false);
        }
        let mut names: Vec<&str> =
            trials.iter().take(1).flat_map(|trial| &trial.instances).map(|instance| &*instance.name).collect();
        names.sort_unstable();
        let mut marks = vec![
            ("inputs".into(), study.inputs.chars().take(harbor::DIGEST_DIGITS).collect()),
            ("better scores".into(), if study.is_lower_better() { "lower" } else { "higher" }.into()),
        ];
        if !names.is_empty() {
            marks.push(("instances".into(), names.join(", ")));
        }
        self.studies.push(study);
        Ok(marks)
    }

    /// Of the trials from `start` on, drops those that an earlier source has, and gives the rest their batches.
    ///
    /// A trial is known again by its start. Where that is not given, equal scores may be chance, so trials count as
    /// repeats only if every such trial with a known name has its score too.
    fn drop_repeats(&mut self, source: &Path, start: usize) {
        let (earlier, fresh) = self.trials.split_at_mut(start);
        let mut by_id = FxHashMap::<&TrialId, Vec<&TrialRecord>>::default();
        earlier.iter().for_each(|trial| by_id.entry(&trial.id).or_default().push(trial));
        let namesakes =
            |trial: &TrialRecord| by_id.get(&trial.id).into_iter().flatten().filter(|other| other.fault.is_none());
        let is_dated = |trial: &TrialRecord, other: &TrialRecord| trial.started.is_some() && other.started.is_some();
        let are_undated_repeats = fresh.iter().filter(|trial| trial.fault.is_none()).all(|trial| {
            let mut undated = namesakes(trial).filter(|other| !is_dated(trial, other)).peekable();
            undated.peek().is_none() || undated.any(|other| other.score == trial.score)
        });
        let is_repeat = |trial: &TrialRecord| {
            namesakes(trial).any(|other| match is_dated(trial, other) {
                true => trial.started == other.started && trial.score == other.score,
                false => are_undated_repeats && trial.fault.is_none() && trial.score == other.score,
            })
        };
        // No batch is 0, so that marks a repeat.
        for trial in &mut *fresh {
            let last = namesakes(trial).map(|other| other.batch).max().unwrap_or(0);
            trial.batch = if is_repeat(trial) { 0 } else { last.saturating_add(trial.batch.max(1)) };
        }
        let repeats = fresh.iter().filter(|trial| trial.batch == 0).count();
        if repeats > 0 {
            self.warnings.push(format!(
                "{}: {repeats} of its trials are in another source too, and count once",
                source.display()
            ));
            self.trials.retain(|trial| trial.batch > 0);
        }
    }
}
