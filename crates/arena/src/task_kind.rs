//! The kinds of task, and what a plan says about each.

use std::path::PathBuf;
use std::time::Duration;

use serde::{Deserialize, Serialize};

#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub(crate) enum TaskKind {
    Fibre,
    Build,
    Traffic,
    Custom,
}

/// A kind of task, with the plan's table for it.
#[derive(Clone, Debug)]
pub(crate) enum TaskSpec {
    Fibre,
    Build(Build),
    Traffic,
    Custom(Custom),
}

#[derive(Clone, Debug, Default, Deserialize)]
#[serde(deny_unknown_fields)]
pub(crate) struct Build {
    pub streets: Option<PathBuf>,
    pub prices: Option<PathBuf>,
    pub max_outage: Option<Outage>,
}

#[derive(Clone, Copy, Debug, Deserialize)]
#[serde(untagged, expecting = "a number of towers, or \"none\"")]
pub(crate) enum Outage {
    Towers(usize),
    Word(NoLimit),
}

#[derive(Clone, Copy, Debug, Deserialize)]
#[serde(rename_all = "lowercase")]
pub(crate) enum NoLimit {
    None,
}

#[derive(Clone, Debug)]
pub(crate) struct Custom {
    /// The text, not its file.
    pub statement: String,
    pub scorer: Vec<String>,
    /// Further files that the scorer needs, which an export takes along.
    pub files: Vec<PathBuf>,
    pub timeout: Duration,
    pub better: Better,
    pub total: Total,
}

#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub(crate) enum Better {
    Lower,
    Higher,
}

/// How the instances' scores make a trial's.
#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub(crate) enum Total {
    #[default]
    Sum,
    Mean,
}

/// The language of the statement.
#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub(crate) enum Language {
    #[default]
    #[serde(alias = "english")]
    En,
    #[serde(alias = "french")]
    Fr,
}

/// Instances that a plan asks to have generated.
#[derive(Clone, Debug, Deserialize)]
#[serde(deny_unknown_fields)]
pub(crate) struct Generation {
    pub count: Option<usize>,
    /// Without one, each study draws its own.
    pub seed: Option<u64>,
    pub towers: Option<usize>,
    pub hubs: Option<usize>,
    pub topology: Option<PathBuf>,
}

impl TaskKind {
    pub fn name(self) -> &'static str {
        match self {
            TaskKind::Fibre => "fibre",
            TaskKind::Build => "build",
            TaskKind::Traffic => "traffic",
            TaskKind::Custom => "custom",
        }
    }

    /// A built-in task, as it is once its inputs are installed.
    pub fn built_in(self) -> Option<TaskSpec> {
        match self {
            TaskKind::Fibre => Some(TaskSpec::Fibre),
            TaskKind::Build => Some(TaskSpec::Build(Build::default())),
            TaskKind::Traffic => Some(TaskSpec::Traffic),
            TaskKind::Custom => None,
        }
    }
}

impl TaskSpec {
    pub fn kind(&self) -> TaskKind {
        match self {
            TaskSpec::Fibre => TaskKind::Fibre,
            TaskSpec::Build(_) => TaskKind::Build,
            TaskSpec::Traffic => TaskKind::Traffic,
            TaskSpec::Custom(_) => TaskKind::Custom,
        }
    }

    pub fn lower_is_better(&self) -> bool {
        !matches!(self, TaskSpec::Traffic | TaskSpec::Custom(Custom { better: Better::Higher, .. }))
    }

    /// Which scores are better and how they make a total, as a plan spells them.
    pub fn scoring_words(&self) -> (&'static str, &'static str) {
        (if self.lower_is_better() { "lower" } else { "higher" }, if self.is_mean() { "mean" } else { "sum" })
    }

    pub fn is_mean(&self) -> bool {
        matches!(self, TaskSpec::Traffic | TaskSpec::Custom(Custom { total: Total::Mean, .. }))
    }
}
