//! The arena: runs contestants on any optimisation problem under equal conditions, and compares them with honest statistics.

#![warn(missing_docs)]

mod agent;
mod credentials;
mod fingerprint;
mod goal;
mod hand_in;
mod harbor;
mod language;
mod limits;
mod outputs;
mod plan;
#[cfg_attr(not(target_os = "linux"), path = "process_elsewhere.rs")]
mod process;
mod program;
mod record;
mod report;
mod sandbox;
mod secrets;
mod study;
mod task_kind;
mod task_plan;
mod tasks;
mod transcript;
mod trial;
mod untrusted;

use ringwright_base::{anytime, error, page, setting, source, table};
use ringwright_fibre as fibre;
use ringwright_traffic as traffic;

pub use agent::this_program;
pub use harbor::{export, score};
pub use plan::Plan;
pub use record::TrialId;
pub use report::{Cell, Comparison, Place, Report, ReportOptions, TaskCell, TaskScores, report, too_few_trials};
pub use study::{Event, RunOptions, RunSummary, run, schedule};
pub use tasks::play;
