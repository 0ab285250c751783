//! What a set of trials shows.

use serde::Serialize;

use super::cell::Cell;
use super::comparison::Comparison;
use super::digits::Digits;
use super::ranking::{Place, fewest_to_be_sure};
use super::rescore::Rescored;
use super::sources::Marks;
use super::statistics::SIGNIFICANCE;
use super::suite::TaskScores;
use super::yardsticks::Yardsticks;
use crate::page::amount;
use crate::record::{Mark, TrialRecord};
use crate::source::Source;

/// The headline names so many of those that are level.
const MAX_NAMED: usize = 5;

/// What a set of trials shows. It displays as text, and serialises as the JSON of `ringwright bench report`.
#[derive(Clone, Debug, Serialize)]
#[non_exhaustive]
pub struct Report {
    /// The cells that have trials, the best first.
    pub ranking: Vec<Place>,
    /// Whether all trials were confined or none; absent if only some were, or the sources do not say.
    pub confined: Option<bool>,
    pub(super) rescored: Rescored,
    #[serde(flatten)]
    pub(super) yardsticks: Yardsticks,
    pub(super) reference: Option<String>,
    /// Each agent under each condition.
    pub cells: Vec<Cell>,
    /// Each task, if there are several.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub tasks: Vec<TaskScores>,
    /// For each agent, each condition against the baseline.
    pub pairs: Vec<Comparison>,
    /// The same over all agents, if there are several.
    pub pooled_pairs: Vec<Comparison>,
    /// Under each condition, agent against agent: the 12 best all against all, and the others against the best.
    pub between_agents: Vec<Comparison>,
    /// What is doubtful in the sources.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub warnings: Vec<String>,
    /// In the order of their cells.
    pub(super) trials: Vec<TrialRecord>,
    #[serde(skip)]
    pub(super) about: About,
    #[serde(skip)]
    pub(super) sources: Vec<Source>,
}

/// What a reader needs to know which study this is.
#[derive(Clone, Debug, Default)]
pub(super) struct About {
    pub name: String,
    pub task: Option<&'static str>,
    pub marks: Marks,
    pub digits: Digits,
    /// Whether a suite's scores were taken as they are.
    pub are_rewards: bool,
    /// The time for one run, if the answers are programs.
    pub program_seconds: Option<f64>,
    /// Whether some agents were compared only with the best.
    pub has_many_agents: bool,
}

impl Report {
    pub(super) fn direction(&self) -> &'static str {
        if self.yardsticks.lower_is_better { "lower is better" } else { "higher is better" }
    }

    /// A cell's trials.
    pub(super) fn trials_of(&self, cell: &Cell) -> &[TrialRecord] {
        &self.trials[cell.span.clone()]
    }

    /// A cell by what sets it apart from the others.
    pub(super) fn name_of(&self, Cell { agent, condition, .. }: &Cell) -> String {
        let ends = [&self.cells[0], &self.cells[self.cells.len() - 1]];
        match (
            ends[0].agent == ends[1].agent,
            self.pairs.is_empty() && self.cells.iter().take(100).all(|cell| cell.condition == *condition),
        ) {
            (_, true) => agent.clone(),
            (true, false) => condition.clone(),
            (false, false) => format!("{agent} / {condition}"),
        }
    }

    /// How many trials in each cell, or tasks, a sure lead would take, if there are fewer.
    pub(super) fn too_few(&self) -> Option<usize> {
        let is_suite = !self.tasks.is_empty();
        let size = |cell: &Cell| if is_suite { cell.task_scores.len() } else { cell.trials };
        let needed = fewest_to_be_sure(self.ranking.len(), is_suite);
        (self.ranking.len() > 1 && self.cells.iter().all(|cell| size(cell) < needed)).then_some(needed)
    }

    /// Who leads and how sure that is, and if the study is unfinished.
    pub(super) fn verdict(&self) -> String {
        let missing: usize = self.cells.iter().map(|cell| cell.missing).sum();
        if missing == 0 {
            return self.leader();
        }
        let (ran, planned) = (self.trials.len(), self.trials.len() + missing);
        format!("Only {} of {} trials have run. {}", amount(ran as f64), amount(planned as f64), self.leader())
    }

    fn leader(&self) -> String {
        let level = self.ranking.iter().take_while(|place| place.place == 1).count();
        let name = |place: &Place| self.name_of(&self.cells[place.cell]);
        match &self.ranking[..] {
            [] if self.cells.iter().any(|cell| cell.trials > 0) => {
                "No task has a trial of every contestant yet.".into()
            }
            [] => "No trial counts yet.".into(),
            _ if self.cells.iter().all(|cell| cell.invalid == cell.trials) => {
                "Every trial is invalid, so nobody leads.".into()
            }
            [only] => format!("There is only {}, so nothing to compare.", name(only)),
            _ if level > MAX_NAMED => format!("{level} contestants are level at the top."),
            all if level > 1 => {
                let others: Vec<String> = all[..level - 1].iter().map(name).collect();
                format!("{} and {} are level at the top.", others.join(", "), name(&all[level - 1]))
            }
            [first, ..] if first.surely_ahead_from == Some(2) => {
                format!("{} is first, and surely ahead of all the others.", name(first))
            }
            [first, second, ..] if first.p_value < Some(SIGNIFICANCE) => {
                format!("{} is first, and surely ahead of {}.", name(first), name(second))
            }
            [first, second, ..] => {
                format!("{} is first, but these trials cannot tell it from {} for sure.", name(first), name(second))
            }
        }
    }

    /// The task, the dates, and how far the scores can be trusted, in a sentence each.
    pub(super) fn circumstances(&self) -> Vec<String> {
        let About { task, marks, program_seconds, .. } = &self.about;
        let on = marks
            .get(self.trials.first().map_or("", |trial| &trial.id.task), Mark::INSTANCES)
            .map(|names| format!(" on {}", names.chars().take(200).collect::<String>()))
            .unwrap_or_default();
        let mut sentences = vec![format!(
            "{}{on}; {}.",
            task.map_or("Scores".into(), |task| format!("The task is {task}")),
            self.direction()
        )];
        if !self.tasks.is_empty() {
            let scores = if self.about.are_rewards { "rewards" } else { "normalised scores" };
            sentences[0] = format!(
                "The means are of {scores} over {} tasks; higher is better.",
                self.tasks.iter().filter(|task| task.counts).count()
            );
        } else if let Some(seconds) = program_seconds {
            sentences.push(format!("Those inputs were hidden, and each program had {seconds} s on each, confined."));
        }
        if let Some(needed) = self.too_few() {
            let unit = if self.tasks.is_empty() { "trials in each cell" } else { "tasks" };
            sentences.push(format!("No lead can be sure with fewer than {needed} {unit}."));
        }
        let days = || self.trials.iter().filter_map(|trial| trial.started.as_deref()?.get(..10));
        sentences.extend(days().min().zip(days().max()).map(|(first, last)| match first == last {
            true => format!("The trials ran on {first}."),
            false => format!("The trials ran from {first} to {last}."),
        }));
        let count = |confined: Option<bool>| self.trials.iter().filter(|trial| trial.confined == confined).count();
        let of_all = |count: usize| format!("{} of {}", amount(count as f64), amount(self.trials.len() as f64));
        sentences.push(match self.confined {
            Some(true) => "All trials were confined.".into(),
            Some(false) => "The trials were not confined, so a contestant could reach the others' files.".into(),
            None if count(None) == self.trials.len() => {
                "The sources do not say whether the trials were confined.".into()
            }
            None => format!("{} trials are known to have been confined.", of_all(count(Some(true)))),
        });
        sentences.push(match self.rescored {
            Rescored { trials: 0, .. } => "The scores are as recorded.".into(),
            Rescored { trials, differing, .. } => {
                format!("{} trials were scored again from their answers, and {differing} differed.", of_all(trials))
            }
        });
        sentences
    }
}
