//! What a set of trials shows.

use serde::Serialize;

use super::cell::Cell;
use super::comparison::Comparison;
use super::ranking::Place;
use super::rescore::Rescored;
use super::statistics::SIGNIFICANCE;
use super::yardsticks::Yardsticks;
use crate::page::amount;
use crate::record::TrialRecord;
use crate::source::Source;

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
    pub instances: Option<String>,
    /// The start of the inputs' digest.
    pub inputs: Option<String>,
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

    /// Who leads, and how sure that is.
    pub(super) fn verdict(&self) -> String {
        let name = |place: &Place| self.name_of(&self.cells[place.cell]);
        match &self.ranking[..] {
            [] => "No trial counts yet.".into(),
            [only] => format!("There is only {}, so nothing to compare.", name(only)),
            [first, second, ..] if first.place == second.place => {
                format!("{} and {} are level at the top.", name(first), name(second))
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
        let About { task, instances, .. } = &self.about;
        let on = instances
            .as_ref()
            .map(|names| format!(" on {}", names.chars().take(200).collect::<String>()))
            .unwrap_or_default();
        let mut sentences = vec![format!(
            "{}{on}; {}.",
            task.map_or("Scores".into(), |task| format!("The task is {task}")),
            self.direction()
        )];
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
