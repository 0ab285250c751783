//! A run folder: `study.json`, and `trials/ID/trial.json` for each trial that has ended.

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
const VERSION: u32 = 1;
const MAX_BYTES: u64 = 256 << 20;

#[derive(Clone, Debug, Serialize, Deserialize)]
pub(super) struct StudyRecord {
    /// The stem of the plan's file.
    #[serde(default)]
    pub name: Option<String>,
    pub task: TaskKind,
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
    /// The seconds after the deadline at which that file last changed, if it did.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub late: Option<f64>,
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
    /// A digest of the agent's and the condition's settings.
    pub setup: String,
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
    /// What went wrong in the checker, if that is why there is no score.
    pub fn checker_fault(&self) -> Option<&str> {
        self.failure.as_ref().filter(|failure| failure.kind == Failure::CHECKER_FAULT).map(|failure| &*failure.message)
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
        VERSION => parse_json(path, &text),
        version => Err(Error::in_file(path, format!("this file has version {version}; upgrade Ringwright to read it"))),
    }
}

/// Names a trial.
#[derive(Clone, Debug, Default, PartialEq, Eq, Hash, Serialize, Deserialize)]
#[non_exhaustive]
pub struct TrialId {
    /// The contestant.
    pub agent: String,
    /// The condition.
    pub condition: String,
    /// Counts from 1 within the agent and condition.
    pub trial: u64,
}

impl fmt::Display for TrialId {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{} / {} / {}", self.agent, self.condition, self.trial)
    }
}

impl TrialId {
    pub(super) fn folder(&self, out: &Path) -> PathBuf {
        out.join("trials").join(format!("{}.{}.{}", slug(&self.agent), slug(&self.condition), self.trial))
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
