//! The anytime run: valid traffic at once, then worse and worse until the budget ends.

mod incumbent;
mod options;
mod scenarios;
mod scheduler;
mod series;
mod store;
mod variants;

use std::sync::Arc;
use std::time::Duration;

use super::model::{Problem, Watch};
use super::outcome::{Measurement, Outcome};
use super::overflow;
use super::replay::replay_until;
use crate::anytime::Budget;
use crate::error::Error;
use incumbent::Incumbent;
pub use options::{Event, Options, Progress};
use store::Store;
pub use variants::Variant;
use variants::{Other, merge};

/// The time kept back for the last saves: a fixed part, and so much for each link.
const RESERVE: Duration = Duration::from_millis(8);
const RESERVE_PER_LINK: Duration = Duration::from_micros(200);
/// More for each link and POP split, to replay the result on fresh splits.
const RESERVE_PER_SPLIT_LINK: Duration = Duration::from_micros(60);
const MAX_RESERVE: Duration = Duration::from_secs(2);
/// After the budget's end or a stop, the replay on fresh splits is given up once it has taken this long.
const LAST_REPLAY: Duration = Duration::from_millis(300);

/// Finds the traffic with the largest gap. With a result file, every improvement is replayed and then saved
/// atomically, and a true result that is already there is continued from.
///
/// # Errors
/// If the limits allow no traffic, a sweep or a variant does not suit the heuristic, a user's program fails, or a file
/// cannot be written.
pub fn attack(problem: &Problem, options: &Options, mut on_event: impl FnMut(Event)) -> Result<Outcome, Error> {
    let mut problem = problem.clone();
    problem.watch = Arc::new(Watch { budget: Some(options.budget.clone()), ..Watch::default() });
    let result = run(&problem, options, &mut on_event);
    let Some(fault) = problem.watch.fault.get() else { return result };
    let saved = options.out.as_deref().map(|out| store::save_fault(&problem, fault, out, &mut on_event)).transpose()?;
    Err(Error::Heuristic { name: problem.describe(), cause: fault.cause.clone(), saved: saved.unwrap_or_default() })
}

fn run(problem: &Problem, options: &Options, on_event: &mut dyn FnMut(Event)) -> Result<Outcome, Error> {
    let others = variants::others(problem, &options.sweep, &options.variants)?;
    let mut store = options.out.as_deref().map(|path| Store::new(problem, path)).transpose()?;
    let splits = if problem.is_challenge() { 0 } else { problem.splits() as u32 };
    let reserve = RESERVE + (RESERVE_PER_LINK + RESERVE_PER_SPLIT_LINK * splits) * problem.topology.links.len() as u32;
    let budget = options.budget.less(reserve.min(MAX_RESERVE).min(options.budget.time_left().unwrap_or_default() / 4));
    let share = |index: usize| budget.part(index, others.len() + 1);

    let stored = store.as_mut().map(Store::load).transpose()?.flatten();
    let is_proof_due = store.as_ref().is_some_and(Store::has_unchecked_bound);
    let mut incumbent = Incumbent::new(problem, options, store.as_mut(), on_event);
    incumbent.prove |= is_proof_due;
    incumbent.resume(stored);
    let series = series::measure(problem, &share(0), &mut incumbent)?;
    let bound = scenarios::attack(&mut incumbent, &series, None, &share(0))?;
    if !others.is_empty() {
        incumbent.save(bound)?;
    }
    let mut outcome = incumbent.finish(bound);
    let (mut points, start) = (Vec::new(), Some((&outcome.demands, problem.threshold())));
    for (index, other) in (1..).zip(&others) {
        let mut incumbent = Incumbent::new(&other.problem, options, None, on_event);
        let bound = scenarios::attack(&mut incumbent, &series, start, &share(index))?;
        points.push(other.point(&incumbent.finish(bound)));
    }
    if !options.sweep.is_empty() {
        points.push(Other::new(problem.clone(), None, &options.sweep).point(&outcome));
    }
    let (varied, swept): (Vec<_>, Vec<_>) = points.into_iter().partition(|point| point.variant.is_some());
    merge(&mut outcome.variants, varied);
    merge(&mut outcome.sweep, swept);
    add_findings(problem, &mut outcome, series, &options.budget);
    if outcome.demands.is_empty() && !outcome.proven && !outcome.history.has_tried {
        on_event(Event::Warning(
            "the run ended before any traffic was tried, so this gap says nothing; allow more time".into(),
        ));
    }
    match store {
        Some(store) => store.finish(outcome, on_event),
        None => Ok(outcome),
    }
}

fn add_findings(problem: &Problem, outcome: &mut Outcome, series: Vec<Measurement>, budget: &Budget) {
    let (scenario, last) = (outcome.replay.scenario_of(problem), Budget::time(LAST_REPLAY));
    let is_late = || budget.is_over() && last.is_over();
    let fresh = scenario.with_fresh_splits().and_then(|fresh| replay_until(&fresh, &outcome.demands, &is_late));
    outcome.fresh_splits_gap = fresh.map(|replay| replay.gap);
    let near_others = (0..series.len()).take_while(|_| !is_late()).map(|matrix| problem.scenario(&[], matrix));
    let overflows = [overflow::smallest(scenario)].into_iter().chain(near_others.map(|near| overflow::smallest(&near)));
    outcome.overflow = overflows.flatten().reduce(|best, other| if other.size() < best.size() { other } else { best });
    outcome.series = series;
}
