//! One task of a plan: its kind, its inputs, and whether the answer is a program.

use std::path::PathBuf;
use std::time::Duration;

use serde::Serialize;

use super::limits::Quota;
use super::task_kind::{Generation, TaskSpec};

#[derive(Clone, Debug)]
pub(crate) struct TaskPlan {
    /// Empty unless the plan is a suite.
    pub name: String,
    pub spec: TaskSpec,
    /// What a trial gets.
    pub inputs: Inputs,
    /// If the answer is a program: the hidden inputs, and the limits of a run on one.
    pub program: Option<(Inputs, ProgramLimits)>,
    pub best_known: Option<f64>,
    pub bound: Option<f64>,
}

/// Each with its line in the plan.
#[derive(Clone, Debug)]
pub(crate) struct Inputs {
    pub paths: Vec<(PathBuf, usize)>,
    pub generate: Option<(Generation, usize)>,
}

impl Inputs {
    pub fn is_empty(&self) -> bool {
        self.paths.is_empty() && self.generate.is_none()
    }
}

#[derive(Clone, Copy, Debug, Serialize)]
pub(crate) struct ProgramLimits {
    pub time: Duration,
    pub quota: Quota,
}
