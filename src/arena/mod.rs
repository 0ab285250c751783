//! The arena: runs contestants on either problem under equal conditions, and compares them with honest statistics.
//!
//! ```no_run
//! use ringwright::arena::{self, Plan, ReportOptions, RunOptions};
//!
//! let plan = Plan::read("plan.toml".as_ref())?;
//! arena::run(&plan, &RunOptions::new("study"), |_event| {})?;
//! println!("{}", arena::report(&["study".into()], &ReportOptions::default())?);
//! # Ok::<(), ringwright::Error>(())
//! ```

mod agent;
mod goal;
mod harbor;
mod outputs;
mod plan;
#[cfg_attr(not(target_os = "linux"), path = "process_elsewhere.rs")]
mod process;
mod record;
mod report;
mod scripted;
mod study;
mod tasks;
mod transcript;
mod trial;

pub use harbor::{export, score};
pub use plan::Plan;
pub use report::{Cell, Comparison, Report, ReportOptions, report};
pub use scripted::play;
pub use study::{Event, RunOptions, RunSummary, TrialId, run, schedule};
