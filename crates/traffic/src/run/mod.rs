//! The anytime run: valid traffic at once, then worse and worse until the budget ends.

mod gate;
mod incumbent;
mod options;
mod scenarios;
mod scheduler;
mod series;
mod store;
mod upgrades;
mod variants;
mod witness;

use std::sync::Arc;
use std::sync::atomic::Ordering;
use std::time::Duration;

use super::model::{Problem, Watch};
use super::outcome::{Measurement, Outcome, SweepPoint};
use super::overflow;
use super::replay::replay_until;
use crate::anytime::Budget;
use crate::error::Error;
pub use gate::gate;
use incumbent::Incumbent;
pub use options::{Event, Options, Progress};
use store::Store;
pub use variants::Variant;
use variants::{Other, merge};
use witness::Witness;

/// The time kept back for the last saves: a fixed part, and so much for each link.
const RESERVE: Duration = Duration::from_millis(8);
const RESERVE_PER_LINK: Duration = Duration::from_micros(200);
/// More for each link and POP split, to replay the result on fresh splits.
const RESERVE_PER_SPLIT_LINK: Duration = Duration::from_micros(60);
const MAX_RESERVE: Duration = Duration::from_secs(2);
/// With a sweep or variants, this share of the time is kept back to replay their traffic on each other.
const EXCHANGE_SHARE: f64 = 0.12;
/// After the budget's end or a stop, the replay on fresh splits is given up once it has taken this long.
const LAST_REPLAY: Duration = Duration::from_millis(300);

/// Finds the traffic with the largest gap. With a result file, every improvement is replayed and then saved
/// atomically, and a true result that is already there is continued from.
///
/// # Errors
/// If the limits allow no traffic, the run could not search, a sweep or a variant does not suit the heuristic, a user's program fails, or a file
/// cannot be written.
pub fn attack(problem: &Problem, options: &Options, mut on_event: impl FnMut(Event)) -> Result<Outcome, Error> {
    let mut problem = problem.clone();
    problem.watch = Arc::new(Watch { budget: Some(options.budget.clone()), ..Watch::default() });
    let result = run(&problem, options, &mut on_event);
    let Some(fault) = problem.watch.fault.get() else { return result };
    let saved = options.out.as_deref().map(|out| store::save_fault(&problem, fault, out, &mut on_event)).transpose()?;
    Err(Error::Heuristic { name: fault.name.clone(), cause: fault.cause.clone(), saved: saved.unwrap_or_default() })
}

fn run(problem: &Problem, options: &Options, on_event: &mut dyn FnMut(Event)) -> Result<Outcome, Error> {
    if problem.is_challenge() && problem.has_rival() {
        return Err(Error::Usage("a challenge instance is played against optimal routing".into()));
    }
    let others = variants::others(problem, &options.sweep, &options.variants)?;
    let upgrade_count = upgrades::count(problem, options)?;
    let mut store = options.out.as_deref().map(|path| Store::new(problem, path)).transpose()?;
    let stored = store.as_mut().map(Store::load).transpose()?.flatten();
    let is_proof_due = store.as_ref().is_some_and(Store::has_unchecked_bound);
    let mut earlier: Vec<Other> =
        store.iter().flat_map(Store::points).filter_map(|at| Other::of(problem, at)).collect();
    let own = Other::new(problem.clone(), None, &options.sweep);
    earlier.retain(|old| others.iter().chain([&own]).all(|other| !other.is_same(old)));

    let budget = options.budget.less(reserve(problem, &options.budget, others.len() + earlier.len()));
    // The ranking of the upgrades has a share too.
    let upgrade_shares = upgrade_count + upgrade_count.min(1);
    let shares = 1 + others.len() + upgrade_shares;
    let mut incumbent = Incumbent::new(problem, options, store.as_mut(), on_event);
    incumbent.prove |= is_proof_due;
    incumbent.resume(stored);
    let series = series::measure(problem, &budget.part(0, shares), &mut incumbent)?;
    let bound = scenarios::attack(&mut incumbent, &series, None, &budget.part(0, shares))?;
    if shares > 1 {
        incumbent.save(bound)?;
    }
    let mut witnesses = Vec::from_iter(incumbent.best.as_ref().map(|best| Witness::of(problem, best)));
    let mut points = Vec::new();
    for (index, other) in (1..).zip(&others) {
        let mut own = Incumbent::new(&other.problem, options, None, incumbent.on_event);
        let start = witnesses.first().map(|first| (&first.demands, first.threshold));
        let bound = scenarios::attack(&mut own, &series, start, &budget.part(index, shares))?;
        witnesses.extend(own.best.as_ref().map(|best| Witness::of(&other.problem, best)));
        points.push(other.point(&own.finish(bound)));
    }
    let mut upgrades = Vec::new();
    if upgrade_count > 0 {
        let share = |index: usize| budget.part(shares - upgrade_shares + index, shares);
        upgrades = upgrades::attack(&mut incumbent, &series, upgrade_count, share)?;
    }
    points.extend(exchange(&mut incumbent, witnesses, earlier.iter().chain(&others)));
    let by_failure = upgrades::by_failure(&incumbent.cases);
    let mut outcome = Outcome { by_failure, upgrades, ..incumbent.finish(bound) };
    ensure_searched(problem, options, &outcome)?;
    if !options.sweep.is_empty() {
        points.push(own.point(&outcome));
    }
    let (varied, swept): (Vec<_>, Vec<_>) = points.into_iter().partition(|point| point.variant.is_some());
    merge(&mut outcome.variants, varied);
    merge(&mut outcome.sweep, swept);
    add_findings(problem, &mut outcome, series, &options.budget);
    match store {
        Some(store) => store.finish(outcome, on_event),
        None => Ok(outcome),
    }
}

/// The time to keep back for what follows the searches, with so many points besides the problem's own.
fn reserve(problem: &Problem, budget: &Budget, points: usize) -> Duration {
    let left = budget.time_left().unwrap_or_default();
    let splits = if problem.is_challenge() { 0 } else { problem.splits() as u32 };
    let saves = RESERVE + (RESERVE_PER_LINK + RESERVE_PER_SPLIT_LINK * splits) * problem.topology.links.len() as u32;
    let saves = saves.min(MAX_RESERVE).min(left / 4);
    saves + left.mul_f64(EXCHANGE_SHARE).min(saves * (points * (points + 1)) as u32)
}

/// Replays each point's traffic at every other, so that the points differ by their heuristics and not by the luck of
/// their searches. The first witness is the incumbent's.
fn exchange<'o>(
    incumbent: &mut Incumbent<'_, '_>,
    mut witnesses: Vec<Witness>,
    others: impl Iterator<Item = &'o Other> + Clone,
) -> Vec<SweepPoint> {
    let (problem, budget, last) = (incumbent.problem, &incumbent.options.budget, Budget::time(LAST_REPLAY));
    let is_late = || budget.is_over() && last.is_over();
    for witness in witnesses.iter().skip(1).take_while(|_| !is_late()) {
        incumbent.take(witness.on(problem, &is_late).map(Arc::new));
    }
    witnesses.splice(..1, incumbent.best.as_ref().map(|best| Witness::of(problem, best)));
    let mut points = Vec::new();
    for witness in &witnesses {
        for other in others.clone().take_while(|_| !is_late()) {
            points.extend(witness.on(&other.problem, &is_late).map(|found| other.point_of(found.replay.gap, None)));
        }
    }
    points
}

/// No gap from no search would pass for a clean bill of health.
fn ensure_searched(problem: &Problem, options: &Options, outcome: &Outcome) -> Result<(), Error> {
    let (gap, no_gap) = (outcome.replay.gap, if problem.counts_flow() { 0.0 } else { 1.0 });
    let is_reached = options.target.is_some_and(|target| gap + problem.tolerance() >= target);
    let watch = &problem.watch;
    let cause = if gap > no_gap + problem.tolerance() || is_reached {
        return Ok(());
    } else if !problem.series.is_empty()
        && !problem
            .series
            .iter()
            .flat_map(|matrix| &matrix.demands)
            .any(|(&pair, &size)| size > 0.0 && problem.has(pair))
    {
        "the measured traffic has no demand between nodes that have a path"
    } else if watch.has_refused.load(Ordering::Relaxed) && !watch.has_routed.load(Ordering::Relaxed) {
        "the heuristic allowed none of the traffic that was tried"
    } else if !outcome.proven && !outcome.history.has_tried {
        "the run ended before any traffic was tried; allow more time"
    } else {
        return Ok(());
    };
    Err(Error::Usage(format!("nothing is known about the gap, since {cause}")))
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
    outcome.worst_load = series::worst_load(problem, outcome, &is_late);
}
