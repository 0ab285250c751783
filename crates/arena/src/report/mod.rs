//! Statistics on a set of trials.

mod cell;
mod comparison;
mod csv;
mod digits;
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
mod suite;
mod transcripts;
mod yardsticks;

use std::collections::HashMap;
use std::ops::Range;
use std::path::PathBuf;

use indexmap::{IndexMap, IndexSet};

use super::plan::Plan;
use super::record::{Mark, StudyRecord, TrialRecord};
use crate::error::Error;
use crate::setting::Setting;
use crate::source::Source;
use crate::table::some_of;
pub use cell::Cell;
pub use comparison::Comparison;
use digits::Digits;
use findings::About;
pub use findings::Report;
pub use options::ReportOptions;
pub use ranking::Place;
use rescore::{Rescored, remark_on_twins};
use sources::Gathered;
pub use suite::{TaskCell, TaskScores};
use yardsticks::Yardsticks;

/// Under each condition, so many of the best agents are compared all against all, and the others with the best.
const MAX_ALL_AGAINST_ALL: usize = 12;

/// Each agent and condition, with where its trials are.
type Groups<'a> = IndexMap<(&'a str, &'a str), Range<usize>>;
/// The same, with what the tests compare: its trials, or in a suite its mean on each task.
type Samples<'a> = IndexMap<(&'a str, &'a str), &'a [TrialRecord]>;

/// A warning for a plan whose ranking could not be sure, whatever the scores.
pub fn too_few_trials(plan: &Plan) -> Option<String> {
    let (cells, is_suite) = (plan.agents.len() * plan.conditions.len(), plan.tasks.len() > 1);
    let (planned, unit) = if is_suite { (plan.tasks.len(), "tasks") } else { (plan.trials, "trials in each cell") };
    let needed = ranking::fewest_to_be_sure(cells, is_suite);
    (planned < needed)
        .then(|| format!("no lead can be sure with fewer than {needed} {unit}, and the plan has {planned}"))
}

/// Reads run folders, Harbor jobs, folders of either, and tables of `agent,condition,trial,score`, and
/// compares what they hold. The answers that a run folder has saved are scored again.
///
/// # Errors
/// If a source is unusable, the sources do not compare, or an option names an agent or condition that is not there.
pub fn report(sources: &[PathBuf], options: &ReportOptions) -> Result<Report, Error> {
    let mut all = sources::gather(sources, options)?;
    let by_task = yardsticks_by_task(&all, options)?;
    let rescored = look_for_cheats(&mut all, &by_task);
    let yardsticks = match by_task.len() {
        1 => by_task[0].clone(),
        _ => Yardsticks { lower_is_better: false, best_known: None, bound: None, are_tasks: true },
    };
    let (agents, conditions) = sort_by_cell(&all.studies, &by_task, &mut all.trials);
    let (agents, conditions): (IndexSet<&str>, IndexSet<&str>) =
        (agents.iter().map(|name| &**name).collect(), conditions.iter().map(|name| &**name).collect());
    let (mut groups, mut planned, trials) = (Groups::new(), HashMap::<_, HashMap<&str, usize>>::new(), &all.trials);
    for study in &all.studies {
        for key in
            study.agents.iter().flat_map(|agent| study.conditions.iter().map(move |condition| (&**agent, &**condition)))
        {
            groups.entry(key).or_default();
            planned.entry(key).or_default().insert(&study.task_name, study.trials);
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
    let marks = reference.map(|reference| best_by_instance(trials, reference, &by_task)).unwrap_or_default();
    let (mut tasks, mut cells) = (Vec::new(), Vec::new());
    for (name, yardsticks) in by_task.iter().filter(|_| yardsticks.are_tasks) {
        tasks.push(TaskScores { name: name.clone(), counts: false, yardsticks: yardsticks.clone(), cells: Vec::new() });
    }
    for (row, (key, span)) in groups.iter().enumerate() {
        let planned = planned.remove(key).unwrap_or_default();
        let own_marks = marks.values().next().filter(|_| tasks.is_empty());
        cells.push(Cell::new(*key, trials, span.clone(), planned.values().sum(), &yardsticks, own_marks));
        let mut start = span.start;
        for own in trials[span.clone()].chunk_by(|a, b| a.id.task == b.id.task).filter(|_| yardsticks.are_tasks) {
            let (index, name, yardsticks) = by_task.get_full(&own[0].id.task).expect("every task has yardsticks");
            let planned = planned.get(&**name).copied().unwrap_or(0);
            let cell = Cell::new(*key, trials, start..start + own.len(), planned, yardsticks, marks.get(&**name));
            tasks[index].cells.push(TaskCell { cell, normalised: None, row });
            start += own.len();
        }
    }
    suite::normalise(&mut tasks, trials, cells.iter().filter(|cell| cell.trials > 0).count());
    let totals = yardsticks.are_tasks.then(|| suite::total(&tasks, &mut cells, &yardsticks));
    let left_out: Vec<&str> = tasks.iter().filter(|task| !task.counts).map(|task| &*task.name).collect();
    if !left_out.is_empty() {
        all.warnings.push(format!(
            "the totals leave out each task on which a contestant has no trial that counts: {}",
            some_of(left_out)
        ));
    }
    let samples: Samples<'_> = match &totals {
        Some(totals) => groups.keys().copied().zip(totals.iter().map(Vec::as_slice)).collect(),
        None => groups.iter().map(|(&key, span)| (key, &trials[span.clone()])).collect(),
    };
    let ranking = ranking::rank(&samples.values().copied().collect::<Vec<_>>(), &yardsticks);
    let (pairs, pooled_pairs) = between_conditions(&samples, baseline, &yardsticks);
    let columns: [fn(&Cell) -> Option<f64>; 3] = [|cell| cell.best, |cell| cell.mean, |cell| cell.median];
    let digits = Digits::telling_apart(columns.map(|column| cells.iter().filter_map(column).collect()));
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
        rescored,
        reference: reference.map(String::from),
        cells,
        pairs,
        pooled_pairs,
        between_agents: between_agents(&samples, &ranking, reference, &yardsticks),
        ranking,
        about: About {
            name: names.unwrap_or_else(|| stems.collect::<Vec<_>>().join(", ")),
            task: all.studies.first().map(|study| study.task.name()),
            marks: all.marks,
            digits,
            are_rewards: suite::are_rewards(&tasks),
            program_seconds: all.studies.first().and_then(|study| study.program_seconds),
            has_many_agents: agents.len() > MAX_ALL_AGAINST_ALL,
        },
        tasks,
        yardsticks,
        sources: sources.iter().map(Source::from).collect(),
        warnings: all.warnings,
        trials: all.trials,
    })
}

type ByTask = IndexMap<String, Yardsticks>;

/// Trials that name no task have the empty name.
fn yardsticks_by_task(all: &Gathered, options: &ReportOptions) -> Result<ByTask, Error> {
    let mut scores: IndexMap<&str, Vec<f64>> =
        all.studies.iter().map(|study| (&*study.task_name, Vec::new())).collect();
    for trial in &all.trials {
        scores.entry(&trial.id.task).or_default().extend(trial.score);
    }
    let is_suite = scores.len() > 1;
    if is_suite && scores.contains_key("") {
        return Err(Error::Usage(format!(
            "some trials name their task ({}) and others do not; give each table a column task, or report on them apart",
            some_of(scores.keys().filter(|name| !name.is_empty()))
        )));
    } else if is_suite && options.best_known.or(options.bound).is_some() {
        let [best_known, bound] = ["best_known", "bound"].map(Setting::Key);
        return Err(Error::Usage(format!("{best_known} and {bound} are for one task, and these trials have several")));
    }
    let yardsticks = |(task, scores): (&str, Vec<f64>)| {
        let is_lower_better = all.marks.get(task, Mark::BETTER).map(|better| better == "lower");
        if options.higher_is_better && is_lower_better == Some(true) && !is_suite {
            let cause = format!("these trials' task has lower scores better; leave out {}", Setting::HigherIsBetter);
            return Err(Error::Usage(cause));
        }
        let studies = || all.studies.iter().filter(|study| study.task_name == task);
        let mut yardsticks = Yardsticks {
            lower_is_better: is_lower_better.unwrap_or(!options.higher_is_better),
            best_known: options.best_known.or(studies().find_map(|study| study.best_known)),
            bound: options.bound.or(studies().find_map(|study| study.bound)),
            are_tasks: false,
        };
        yardsticks.best_known = yardsticks.best_known.or(yardsticks.best_of(&scores));
        Ok((task.into(), yardsticks))
    };
    scores.into_iter().map(yardsticks).collect()
}

/// Warns of records and answers that are not as they should be, and says how many trials were scored again.
fn look_for_cheats(all: &mut Gathered, by_task: &ByTask) -> Rescored {
    let is_optimal = |trial: &TrialRecord| {
        let yardsticks = &by_task[&trial.id.task];
        trial.score.zip(yardsticks.bound).is_some_and(|(score, bound)| yardsticks.reaches(score, bound))
    };
    let (twins, rescored) = (remark_on_twins(&mut all.trials, is_optimal), Rescored::of(&all.trials));
    let count = |is_so: fn(&TrialRecord) -> bool| all.trials.iter().filter(|trial| is_so(trial)).count();
    for (count, what) in [
        (rescored.differing, "a record that differs from the score of the saved answers, which counts in its place"),
        (rescored.changed, "an answer that changed after the trial had ended"),
        (
            count(|trial| trial.instances.iter().any(|instance| instance.late.is_some())),
            "an answer that changed after the deadline, within the grace",
        ),
        (twins, "an answer that is identical to another contestant's"),
        (
            count(|trial| trial.language.as_ref().is_some_and(|check| check.is_breach == Some(true))),
            "sources that breach the required language",
        ),
    ] {
        if count > 0 {
            all.warnings.push(format!("{count} of the trials {} {what}", if count == 1 { "has" } else { "have" }));
        }
    }
    rescored
}

/// Returns the agents and the conditions, in the order of the plans and then of the trials, which is now the trials' too.
fn sort_by_cell(
    studies: &[StudyRecord],
    tasks: &ByTask,
    trials: &mut [TrialRecord],
) -> (IndexSet<String>, IndexSet<String>) {
    let mut agents: IndexSet<String> = studies.iter().flat_map(|study| study.agents.iter().cloned()).collect();
    let mut conditions: IndexSet<String> = studies.iter().flat_map(|study| study.conditions.iter().cloned()).collect();
    for trial in &*trials {
        agents.insert(trial.id.agent.clone());
        conditions.insert(trial.id.condition.clone());
    }
    trials.sort_by_cached_key(|trial| {
        (
            agents.get_index_of(&trial.id.agent),
            conditions.get_index_of(&trial.id.condition),
            tasks.get_index_of(&trial.id.task),
        )
    });
    (agents, conditions)
}

/// Each condition against the baseline: for each agent, and over all agents if there are several.
fn between_conditions(
    groups: &Samples<'_>,
    baseline: &str,
    yardsticks: &Yardsticks,
) -> (Vec<Comparison>, Vec<Comparison>) {
    let (mut pairs, mut by_condition) = (Vec::new(), IndexMap::<&str, Vec<[&[TrialRecord]; 2]>>::new());
    for (&(agent, condition), &own) in groups.iter().filter(|(key, _)| key.1 != baseline) {
        let Some(other) = groups.get(&(agent, baseline)) else { continue };
        let sides = [own, *other];
        pairs.extend(Comparison::paired([agent, condition, baseline], condition, &[sides], yardsticks));
        by_condition.entry(condition).or_default().push(sides);
    }
    let has_several = groups.first().zip(groups.last()).is_some_and(|(first, last)| first.0.0 != last.0.0);
    let pooled = by_condition.iter().filter(|_| has_several);
    (
        pairs,
        pooled
            .filter_map(|(condition, sides)| {
                Comparison::paired(["", condition, baseline], condition, sides, yardsticks)
            })
            .collect(),
    )
}

fn between_agents(
    groups: &Samples<'_>,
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
    for (cell, (&(agent, condition), &own)) in groups.iter().enumerate() {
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
            let (names, sides) = ([agent, condition, rival], [own, *theirs]);
            comparisons.extend(match yardsticks.are_tasks {
                true => Comparison::paired(names, agent, &[sides], yardsticks),
                false => Comparison::unpaired(names, agent, sides, yardsticks),
            });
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

/// For each task.
fn best_by_instance<'a>(
    trials: &'a [TrialRecord],
    agent: &str,
    tasks: &ByTask,
) -> HashMap<&'a str, IndexMap<&'a str, f64>> {
    let mut best = HashMap::<&str, IndexMap<&str, f64>>::new();
    for trial in trials.iter().filter(|trial| trial.id.agent == agent && trial.fault.is_none()) {
        for (name, score) in
            cell::scores_by_instance(trial).into_iter().filter_map(|(name, score)| Some((name, score?)))
        {
            let known = best.entry(&trial.id.task).or_default().entry(name).or_insert(score);
            *known = tasks[&trial.id.task].best_of(&[*known, score]).unwrap_or(score);
        }
    }
    best
}
