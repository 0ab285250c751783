//! How to make a report.

use std::path::PathBuf;

use crate::table::Encoding;

/// How to make a [`report`](super::report). What is not set comes from the plan of a run folder, if there is one.
#[derive(Clone, Debug, Default)]
#[non_exhaustive]
pub struct ReportOptions {
    /// The condition that the others are paired with; by default, the first.
    pub baseline: Option<String>,
    /// The agent whose best on each instance is the mark to match.
    pub reference: Option<String>,
    /// For tables, which do not say. By default, lower is better.
    pub higher_is_better: bool,
    /// By default, the best score among the trials.
    pub best_known: Option<f64>,
    /// A score that cannot be beaten.
    pub bound: Option<f64>,
    /// The encoding of tables that have no byte-order mark; UTF-8 by default.
    pub encoding: Option<Encoding>,
    /// Which of the rewards of a Harbor task that is not ours is the score; by default `reward`, or the only one.
    pub reward: Option<String>,
    /// The plan of a custom task, whose scorer then scores the saved answers again.
    pub plan: Option<PathBuf>,
    /// Takes the scores of run folders as they are recorded, without scoring the saved answers again.
    pub trust_records: bool,
}
