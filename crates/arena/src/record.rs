//! A run folder: `study.json`, and `trials/ID/trial.json` for each trial that has ended. A suite has one
//! for each task, under `tasks/`.

use std::collections::BTreeMap;
use std::fmt;
use std::path::{Path, PathBuf};

use serde::de::DeserializeOwned;
use serde::{Deserialize, Serialize};
use sha2::{Digest, Sha256};

use super::task_kind::TaskKind;
use crate::anytime::save_atomically;
use crate::error::Error;
use crate::table::{parse_json, read_text};

pub(super) const STUDY_FILE: &str = "study.json";
pub(super) const TRIAL_FILE: &str = "trial.json";
pub(super) const TRANSCRIPT_FILE: &str = "transcript.txt";
pub(super) const TASKS_FOLDER: &str = "tasks";
/// Version 2 only adds fields, but a reader of version 1 would score its trials from the wrong files.
const VERSION: u32 = 2;
const MAX_BYTES: u64 = 256 << 20;

#[derive(Clone, Debug, Serialize, Deserialize)]
pub(super) struct StudyRecord {
    /// The stem of the plan's file.
    #[serde(default)]
    pub name: Option<String>,
    pub task: TaskKind,
    /// The task's name in a suite.
    #[serde(default)]
    pub task_name: String,
    /// The time for one run, if the answers are programs. The entries and the inputs are then the hidden ones.
    #[serde(default)]
    pub program_seconds: Option<f64>,
    /// A digest of a custom task's statement.
    #[serde(default)]
    pub statement: Option<String>,
    /// Only a custom task needs this.
    #[serde(default)]
    pub lower_is_better: Option<bool>,
    /// Each instance's file or folder under `input/`, in order. Release 1 does not list them.
    #[serde(default)]
    pub entries: Vec<PathBuf>,
    /// A digest of the instances. Scores on different ones cannot be compared.
    pub inputs: String,
    /// Text, since JSON readers lose the digits of a large number.
    pub instance_seed: String,
    pub best_known: Option<f64>,
    pub bound: Option<f64>,
    pub reference: Option<String>,
    pub agents: Vec<String>,
    pub conditions: Vec<String>,
    pub trials: usize,
}

/// Why an answer has no score.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub(super) struct Failure {
    pub kind: String,
    pub message: String,
}

impl Failure {
    /// The one kind that is not the contestant's doing.
    pub const CHECKER_FAULT: &str = "checker-fault";
    pub const NO_PROGRAM: &str = "no-program";

    pub fn new(kind: &str, message: impl ToString) -> Failure {
        Failure { kind: kind.into(), message: message.to_string().chars().take(500).collect() }
    }
}

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub(super) struct InstanceRecord {
    pub name: String,
    /// That of the final file.
    pub score: Option<f64>,
    pub failure: Option<Failure>,
    /// The score of a better valid file that was there earlier.
    pub overwritten: Option<f64>,
    /// Of the final file's text.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub digest: Option<String>,
    /// In version 1, the seconds after the deadline at which that file last changed, if it did.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub late: Option<f64>,
    /// Whether the contestant wrote another answer after the deadline, which does not count.
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    pub has_late_answer: bool,
    /// Whether a crash or a limit decided, so that no file is judged.
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    pub is_forfeit: bool,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub run: Option<ProgramRun>,
    /// Whether a report has proven that no answer is better.
    #[serde(skip)]
    pub is_optimal: bool,
}

/// The run of a program on one hidden input.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub(super) struct ProgramRun {
    pub seconds: f64,
    pub peaks: Peaks,
}

/// The most that was seen in use at one time.
#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize)]
pub(super) struct Peaks {
    pub memory_bytes: u64,
    pub disk_bytes: u64,
    /// Threads count too.
    pub processes: u64,
}

impl Peaks {
    pub fn max(self, other: Peaks) -> Peaks {
        Peaks {
            memory_bytes: self.memory_bytes.max(other.memory_bytes),
            disk_bytes: self.disk_bytes.max(other.disk_bytes),
            processes: self.processes.max(other.processes),
        }
    }
}

/// A required programming language, and the sources that a trial left.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub(super) struct LanguageCheck {
    pub required: String,
    pub source_bytes: BTreeMap<String, u64>,
    /// None if the required language is not one that is known.
    pub is_breach: Option<bool>,
}

/// What a report found when it scored a trial's saved answers again.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(super) struct SecondLook {
    /// The record had another score.
    pub differs: bool,
    /// An answer changed after the trial had ended.
    pub has_changed: bool,
}

/// What an agent reports of its own consumption.
#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize)]
pub(super) struct Usage {
    /// Cached tokens included.
    pub input_tokens: Option<u64>,
    pub output_tokens: Option<u64>,
    pub cost_usd: Option<f64>,
}

/// One trial. Sources other than run folders fill in what they know.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub(super) struct TrialRecord {
    #[serde(flatten)]
    pub id: TrialId,
    /// None if the trial is invalid or has a fault.
    pub score: Option<f64>,
    /// What went wrong in the harness or the service. Such a trial says nothing about the contestant.
    pub fault: Option<String>,
    pub instances: Vec<InstanceRecord>,
    /// Seconds, with the score of the best valid files seen by then.
    pub progress: Vec<(f64, f64)>,
    pub time_limit: Option<f64>,
    pub wall_seconds: Option<f64>,
    pub cpu_seconds: Option<f64>,
    /// The cores that it was held to, and whether another trial had them too.
    pub cpus: Vec<usize>,
    pub shared_cpus: bool,
    pub timed_out: bool,
    pub exit_code: Option<i32>,
    /// How often the contestant was started.
    pub rounds: usize,
    pub usage: Usage,
    pub started: Option<String>,
    /// In version 1, a digest of the agent's and the condition's settings.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub setup: Option<Box<str>>,
    /// A digest of the contestant's command and files, the condition and the limits.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub fingerprint: Option<Box<str>>,
    /// A digest of the custom scorer that gave the score.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub scorer: Option<Box<str>>,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub peaks: Option<Box<Peaks>>,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub language: Option<Box<LanguageCheck>>,
    /// Where a report found it.
    #[serde(skip)]
    pub transcript: Option<Box<Path>>,
    #[serde(skip)]
    pub second_look: Option<SecondLook>,
    /// Whether it ran in the sandbox, if that is known.
    #[serde(default)]
    pub confined: Option<bool>,
    /// Whether some rounds gave no account of their usage, so that `usage` is too low.
    #[serde(default)]
    pub usage_is_partial: bool,
    /// What a report found when it looked at the trial again.
    #[serde(skip_deserializing, skip_serializing_if = "Vec::is_empty")]
    pub remarks: Vec<String>,
    /// Separate runs may each have a trial 1. They count from 1, and only trials of one batch are paired.
    #[serde(skip)]
    pub batch: u32,
}

impl InstanceRecord {
    pub fn forfeit(name: &str, failure: Failure) -> InstanceRecord {
        InstanceRecord { name: name.into(), failure: Some(failure), is_forfeit: true, ..InstanceRecord::default() }
    }

    /// What went wrong in the checker, if that is why there is no score.
    pub fn checker_fault(&self) -> Option<&str> {
        self.failure.as_ref().filter(|failure| failure.kind == Failure::CHECKER_FAULT).map(|failure| &*failure.message)
    }
}

/// What sources must agree on, for the scores of a task to compare.
#[derive(Clone, PartialEq, Eq, Hash)]
pub(super) struct Mark {
    pub task: String,
    pub what: &'static str,
    pub value: String,
}

impl Mark {
    pub const BETTER: &str = "better scores";
    pub const INPUTS: &str = "inputs";
    pub const INSTANCES: &str = "instances";

    pub fn new(task: &str, what: &'static str, value: impl Into<String>) -> Mark {
        Mark { task: task.into(), what, value: value.into() }
    }

    pub fn direction(task: &str, is_lower_better: bool) -> Mark {
        Mark::new(task, Mark::BETTER, if is_lower_better { "lower" } else { "higher" })
    }
}

impl TrialRecord {
    /// Whether it was judged by a program that it had to hand in.
    pub fn is_of_program(&self) -> bool {
        let lacks_program = |failure: &Failure| failure.kind == Failure::NO_PROGRAM;
        self.instances.iter().any(|own| own.run.is_some() || own.failure.as_ref().is_some_and(lacks_program))
    }
}

impl StudyRecord {
    pub fn is_lower_better(&self) -> bool {
        self.lower_is_better.unwrap_or(self.task != TaskKind::Traffic)
    }
}

#[derive(Serialize)]
struct Versioned<'a, T> {
    version: u32,
    #[serde(flatten)]
    content: &'a T,
}

pub(super) fn save(path: &Path, content: &impl Serialize) -> Result<(), Error> {
    save_atomically(path, format!("{}\n", serde_json::json!(Versioned { version: VERSION, content })))
}

pub(super) fn load<T: DeserializeOwned>(path: &Path) -> Result<T, Error> {
    #[derive(Deserialize)]
    struct Head {
        version: u32,
    }
    let text = read_text(&path.into(), MAX_BYTES)?;
    match parse_json::<Head>(path, &text)?.version {
        1..=VERSION => parse_json(path, &text),
        version => Err(Error::in_file(path, format!("this file has version {version}; upgrade Ringwright to read it"))),
    }
}

/// The folders in a folder, in order, but for those that were moved aside.
pub(super) fn folders_in(folder: &Path) -> Vec<PathBuf> {
    let entries = folder.read_dir().into_iter().flatten().flatten().map(|entry| entry.path());
    let is_current = |path: &PathBuf| path.extension().is_none_or(|extension| extension != "old") && path.is_dir();
    let mut folders: Vec<PathBuf> = entries.filter(is_current).collect();
    folders.sort();
    folders
}

/// The run folder of each task, if this is a suite's.
pub(super) fn suite_in(folder: &Path) -> Vec<PathBuf> {
    folders_in(&folder.join(TASKS_FOLDER)).into_iter().filter(|task| task.join(STUDY_FILE).exists()).collect()
}

/// The trials that have ended in a run folder.
pub(super) fn trials_in(folder: &Path) -> Result<Vec<TrialRecord>, Error> {
    let records = folders_in(&folder.join("trials")).into_iter().map(|trial| trial.join(TRIAL_FILE));
    records.filter(|path| path.exists()).map(|path| load(&path)).collect()
}

/// Names a trial.
#[derive(Clone, Debug, Default, PartialEq, Eq, Hash, Serialize, Deserialize)]
#[non_exhaustive]
pub struct TrialId {
    /// The task's name; empty if it has none, as in a plan of one task.
    #[serde(default, skip_serializing_if = "String::is_empty")]
    pub task: String,
    /// The contestant.
    pub agent: String,
    /// The condition.
    pub condition: String,
    /// Counts from 1 within the task, agent and condition.
    pub trial: u64,
}

impl fmt::Display for TrialId {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        if !self.task.is_empty() {
            write!(f, "{}: ", self.task)?;
        }
        write!(f, "{} / {} / {}", self.agent, self.condition, self.trial)
    }
}

impl TrialId {
    /// `study` is the run folder of its task.
    pub(super) fn folder(&self, study: &Path) -> PathBuf {
        study.join("trials").join(format!("{}.{}.{}", slug(&self.agent), slug(&self.condition), self.trial))
    }
}

/// A name as a part of a file name. One that has to change gets a digest, so that two names never meet.
pub(super) fn slug(name: &str) -> String {
    let is_plain = |letter: char| letter.is_ascii_lowercase() || letter.is_ascii_digit() || letter == '-';
    let plain: String =
        name.to_lowercase().chars().take(40).map(|letter| if is_plain(letter) { letter } else { '-' }).collect();
    if plain == name { plain } else { format!("{plain}_{}", &digest([name])[..6]) }
}

pub(crate) fn digest(parts: impl IntoIterator<Item = impl AsRef<[u8]>>) -> String {
    let hash = parts.into_iter().fold(Sha256::new(), |hash, part| hash.chain_update(part).chain_update([0]));
    hash.finalize()[..12].iter().map(|byte| format!("{byte:02x}")).collect()
}
