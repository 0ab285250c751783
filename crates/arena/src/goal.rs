//! Goal mode: what sends a contestant that stops early back to work.

use std::path::Path;

use serde::{Deserialize, Serialize};

use super::task_kind::Language;
use super::untrusted::read_inside;

/// Where the stored goal is kept in a trial's folder.
pub(super) const GOAL_FILE: &str = "goal.json";
pub(super) const ACTIVE_GOAL: &str =
    "{\"goal\": \"Do the task in prompt.md as well as it can be done.\", \"status\": \"active\"}\n";

#[derive(Clone, Copy, Deserialize)]
#[serde(rename_all = "lowercase")]
pub(super) enum GoalKind {
    Native,
    Evaluator,
    Stored,
    Target,
}

#[derive(Clone, Debug, Serialize)]
pub(super) enum Goal {
    /// The agent's own goal mode.
    Native,
    /// A command that reads the transcript, and exits with 0 if the work is done and 1 if not.
    Evaluator(Vec<String>),
    /// A file that the contestant marks complete.
    Stored,
    /// A checked score to reach.
    Target(f64),
}

impl Goal {
    pub fn new(
        kind: Option<GoalKind>,
        evaluator: Option<Vec<String>>,
        target: Option<f64>,
    ) -> Result<Option<Goal>, &'static str> {
        match (kind, evaluator, target) {
            (None, None, None) => Ok(None),
            (Some(GoalKind::Native), None, None) => Ok(Some(Goal::Native)),
            (Some(GoalKind::Stored), None, None) => Ok(Some(Goal::Stored)),
            (Some(GoalKind::Evaluator), Some(command), None) => Ok(Some(Goal::Evaluator(command))),
            (Some(GoalKind::Target), None, Some(target)) if target.is_finite() => Ok(Some(Goal::Target(target))),
            _ => Err("goal = \"evaluator\" goes with an evaluator command, and goal = \"target\" with a target score"),
        }
    }

    /// What the contestant is told about the goal.
    pub fn notice(&self, language: Language) -> Option<String> {
        match (self, language) {
            (Goal::Stored, Language::En) => {
                Some(format!("When the goal in {GOAL_FILE} is reached, set its status to \"complete\"."))
            }
            (Goal::Stored, Language::Fr) => {
                Some(format!("Une fois l'objectif de {GOAL_FILE} atteint, mettez son champ status à \"complete\"."))
            }
            (Goal::Target(target), Language::En) => Some(format!("Keep working until your score reaches {target}.")),
            (Goal::Target(target), Language::Fr) => {
                Some(format!("Continuez jusqu'à ce que votre score atteigne {target}."))
            }
            _ => None,
        }
    }
}

pub(super) fn is_marked_complete(work: &Path) -> bool {
    let goal = read_inside(work, &work.join(GOAL_FILE)).ok().and_then(|text| text.parse::<serde_json::Value>().ok());
    goal.is_some_and(|goal| goal["status"].as_str().is_some_and(|status| status.to_lowercase().starts_with("complete")))
}

/// The prompt that continues a trial.
pub(super) fn nudge(language: Language, seconds: f64, feedback: &str) -> String {
    match language {
        Language::En => format!(
            "The goal is not reached yet. Go on with the task in prompt.md; {seconds:.0} s are left.\n{feedback}"
        ),
        Language::Fr => format!(
            "L'objectif n'est pas encore atteint. Poursuivez la tâche de prompt.md ; il reste {seconds:.0} s.\n{feedback}"
        ),
    }
}
