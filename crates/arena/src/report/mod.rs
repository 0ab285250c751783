//! Statistics on a set of trials.

mod cell;
mod comparison;
mod csv;
mod files;
mod findings;
mod options;
mod page;
mod plots;
mod ranking;
mod rescore;
mod score_table;
mod sheet;
mod sheets;
mod sources;
mod statistics;
mod yardsticks;

use std::collections::HashMap;
use std::ops::Range;
use std::path::PathBuf;

use indexmap::{IndexMap, IndexSet};

use super::record::{StudyRecord, TrialRecord};
use crate::error::Error;
use crate::setting::Setting;
use crate::source::Source;
pub use cell::Cell;
pub use comparison::Comparison;
use findings::About;
pub use findings::Report;
pub use options::ReportOptions;
pub use ranking::Place;
use yardsticks::Yardsticks;

/// Under each condition, so many of the best agents are compared all against all, and the others with the best.
const MAX_ALL_AGAINST_ALL: usize = 12;

/// Each agent and condition, with where its trials are.
type Groups<'a> = IndexMap<(&'a str, &'a str), Range<usize>>;

/// Reads run folders, Harbor job folders and tables of `agent,condition,trial,score`, and compares what they hold. The
/// answers that a run folder has saved are scored again.
///
/// # Errors
/// If a source is unusable, the sources do not compare, or an option names an agent or condition that is not there.
pub fn report(sources: &[PathBuf], options: &ReportOptions) -> Result<Report, Error> {
    let mut all = sources::gather(sources, options)?;
    if options.higher_is_better && all.is_lower_better() == Some(true) {
        return Err(Error::Usage(format!(
            "these trials' task has lower scores better; leave out {}",
            Setting::HigherIsBetter
        )));
    }
    let mut yardsticks = Yardsticks {
        lower_is_better: all.is_lower_better().unwrap_or(!options.higher_is_better),
        best_known: options.best_known.or(all.studies.iter().find_map(|study| study.best_known)),
        bound: options.bound.or(all.studies.iter().find_map(|study| study.bound)),
    };
    let best = yardsticks.best_of(&all.trials.iter().filter_map(|trial| trial.score).collect::<Vec<f64>>());
    yardsticks.best_known = yardsticks.best_known.or(best);
    let (agents, conditions) = sort_by_cell(&all.studies, &mut all.trials);
    let (agents, conditions): (IndexSet<&str>, IndexSet<&str>) =
        (agents.iter().map(|name| &**name).collect(), conditions.iter().map(|name| &**name).collect());
    let (mut groups, mut planned, trials) = (Groups::new(), HashMap::new(), &all.trials);
    for study in &all.studies {
        for key in
            study.agents.iter().flat_map(|agent| study.conditions.iter().map(move |condition| (&**agent, &**condition)))
        {
            groups.entry(key).or_default();
            planned.insert(key, study.trials);
        }
    }
    let mut start = 0;
    for own in trials.chunk_by(|a, b| (&a.id.agent, &a.id.condition) == (&b.id.agent, &b.id.condition)) {
        groups.insert((&own[0].id.agent, &own[0].id.condition), start..start + own.len());
        start += own.len();
    }
    groups.sort_by_cached_key(|key, _| (agents.get_index_of(key.0), conditions.get_index_of(key.1)));
    let baseline = known("condition", options.baseline.as_deref(), &conditions)?
        .or(conditions.first().copied())
        .unwrap_or_default();
    let reference = options.reference.as_deref().or(all.studies.iter().find_map(|study| study.reference.as_deref()));
    let reference = known("agent", reference, &agents)?;
    let marks =
        reference.map(|reference| best_by_instance(trials, reference, &yardsticks)).filter(|marks| !marks.is_empty());
    let cell = |(key, span): (&(&str, &str), &Range<usize>)| {
        Cell::new(*key, trials, span.clone(), planned.get(key).copied().unwrap_or(0), &yardsticks, marks.as_ref())
    };
    let ranking = ranking::rank(&groups.values().map(|span| &trials[span.clone()]).collect::<Vec<_>>(), &yardsticks);
    let (pairs, pooled_pairs) = between_conditions(trials, &groups, baseline, &yardsticks);
    let names = all.studies.iter().find_map(|study| study.name.clone());
    let stems = sources
        .iter()
        .take(3)
        .filter_map(|source| Some(std::path::absolute(source).ok()?.file_stem()?.to_string_lossy().into_owned()));
    Ok(Report {
        confined: trials
            .first()
            .and_then(|first| first.confined)
            .filter(|&first| trials.iter().all(|trial| trial.confined == Some(first))),
        rescored: all.rescored,
        reference: reference.map(String::from),
        cells: groups.iter().map(cell).collect(),
        pairs,
        pooled_pairs,
        between_agents: between_agents(trials, &groups, &ranking, reference, &yardsticks),
        ranking,
        about: About {
            name: names.unwrap_or_else(|| stems.collect::<Vec<_>>().join(", ")),
            task: all.studies.first().map(|study| study.task.name()),
            instances: all.marks.remove("instances"),
            inputs: all.marks.remove("inputs"),
            has_many_agents: agents.len() > MAX_ALL_AGAINST_ALL,
        },
        yardsticks,
        sources: sources.iter().map(Source::from).collect(),
        warnings: all.warnings,
        trials: all.trials,
    })
}

/// Returns the agents and the conditions, in the order of the plans and then of the trials, which is now the trials' too.
fn sort_by_cell(studies: &[StudyRecord], trials: &mut [TrialRecord]) -> (IndexSet<String>, IndexSet<String>) {
    let mut agents: IndexSet<String> = studies.iter().flat_map(|study| study.agents.iter().cloned()).collect();
    let mut conditions: IndexSet<String> = studies.iter().flat_map(|study| study.conditions.iter().cloned()).collect();
    for trial in &*trials {
        agents.insert(trial.id.agent.clone());
        conditions.insert(trial.id.condition.clone());
    }
    trials.sort_by_cached_key(|trial| {
        (agents.get_index_of(&trial.id.agent), conditions.get_index_of(&trial.id.condition))
    });
    (agents, conditions)
}

/// Each condition against the baseline: for each agent, and over all agents if there are several.
fn between_conditions(
    trials: &[TrialRecord],
    groups: &Groups<'_>,
    baseline: &str,
    yardsticks: &Yardsticks,
) -> (Vec<Comparison>, Vec<Comparison>) {
    let (mut pairs, mut by_condition) = (Vec::new(), IndexMap::<&str, Vec<[&[TrialRecord]; 2]>>::new());
    for (&(agent, condition), span) in groups.iter().filter(|(key, _)| key.1 != baseline) {
        let Some(other) = groups.get(&(agent, baseline)) else { continue };
        let sides = [span, other].map(|span| &trials[span.clone()]);
        pairs.extend(Comparison::paired([agent, condition, baseline], &[sides], yardsticks));
        by_condition.entry(condition).or_default().push(sides);
    }
    let has_several = groups.first().zip(groups.last()).is_some_and(|(first, last)| first.0.0 != last.0.0);
    let pooled = by_condition.iter().filter(|_| has_several);
    (
        pairs,
        pooled
            .filter_map(|(condition, sides)| Comparison::paired(["", condition, baseline], sides, yardsticks))
            .collect(),
    )
}

fn between_agents(
    trials: &[TrialRecord],
    groups: &Groups<'_>,
    ranking: &[Place],
    reference: Option<&str>,
    yardsticks: &Yardsticks,
) -> Vec<Comparison> {
    let mut leaders = HashMap::<&str, Vec<usize>>::new();
    for place in ranking {
        let own = leaders.entry(&place.condition).or_default();
        if own.len() < MAX_ALL_AGAINST_ALL {
            own.push(place.cell);
        }
    }
    let mut comparisons = Vec::new();
    for (cell, (&(agent, condition), span)) in groups.iter().enumerate() {
        let Some(leaders) = leaders.get(condition) else { continue };
        let mut rivals: Vec<usize> = match leaders.contains(&cell) {
            true => leaders.iter().copied().filter(|&leader| leader < cell).collect(),
            false => vec![leaders[0]],
        };
        let reference = reference.and_then(|reference| groups.get_index_of(&(reference, condition)));
        let is_leading = |cell: &usize| leaders.contains(cell);
        rivals.extend(
            reference.filter(|own| *own != cell && !(is_leading(own) && is_leading(&cell)) && cell != leaders[0]),
        );
        rivals.sort_unstable();
        rivals.dedup();
        for ((rival, _), theirs) in rivals.into_iter().filter_map(|rival| groups.get_index(rival)) {
            comparisons.extend(Comparison::unpaired(
                [agent, condition, rival],
                &trials[span.clone()],
                &trials[theirs.clone()],
                yardsticks,
            ));
        }
    }
    comparisons
}

fn known<'a>(what: &str, name: Option<&str>, names: &IndexSet<&'a str>) -> Result<Option<&'a str>, Error> {
    let unknown = |name| {
        Error::Usage(format!(
            "there is no {what} {name}; choose from {}",
            names.iter().take(20).copied().collect::<Vec<_>>().join(", ")
        ))
    };
    name.map(|name| names.get(name).copied().ok_or_else(|| unknown(name))).transpose()
}

fn best_by_instance<'a>(trials: &'a [TrialRecord], agent: &str, yardsticks: &Yardsticks) -> IndexMap<&'a str, f64> {
    let mut best = IndexMap::new();
    for trial in trials.iter().filter(|trial| trial.id.agent == agent && trial.fault.is_none()) {
        for (name, score) in
            cell::scores_by_instance(trial).into_iter().filter_map(|(name, score)| Some((name, score?)))
        {
            let known = best.entry(name).or_insert(score);
            *known = yardsticks.best_of(&[*known, score]).unwrap_or(score);
        }
    }
    best
}
