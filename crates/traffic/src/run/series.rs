//! The gap on each measured matrix, as it was measured.

use std::sync::Arc;

use super::incumbent::Incumbent;
use super::options::Event;
use crate::anytime::{Budget, Interrupted};
use crate::error::Error;
use crate::model::{Problem, Settings};
use crate::outcome::{Measurement, Outcome, WorstLoad};
use crate::replay::{Found, heuristic_side, replay_until, tidy};

/// Takes at most half of the time. Each matrix that keeps the limits is traffic to beat, too.
pub(super) fn measure(
    problem: &Problem,
    budget: &Budget,
    incumbent: &mut Incumbent<'_, '_>,
) -> Result<Vec<Measurement>, Error> {
    let (half, mut series, mut skipped) = (budget.part(0, 2), Vec::new(), 0);
    let mut unlimited = problem.clone();
    unlimited.settings = Settings { max_demand: None, max_nonzero: None, near_hops: None, ..problem.settings.clone() };
    for (index, matrix) in problem.series.iter().enumerate() {
        let traffic = tidy(matrix.demands.values().fold(0.0, |sum, demand| sum + demand));
        let mut measurement =
            Measurement { name: matrix.name.clone(), gap: None, traffic, utilisation: None, note: None };
        let near = (!incumbent.is_done(&half)).then(|| unlimited.scenario(&[], index));
        let demands = near.as_ref().and_then(|near| near.measured.as_deref().cloned());
        match near
            .zip(demands)
            .and_then(|(near, demands)| Some((replay_until(&near, &demands, &|| half.is_over())?, demands)))
        {
            Some((replay, demands)) if replay.is_valid() => {
                (measurement.gap, measurement.utilisation) = (Some(replay.gap), replay.heuristic_utilisation);
                if unlimited.settings == problem.settings && problem.series.len() > 1 && !problem.is_scenario {
                    let is_first = incumbent.best.is_none();
                    incumbent.take(Some(Arc::new(Found { demands, replay })));
                    if is_first {
                        incumbent.save(None)?;
                    }
                }
            }
            Some((replay, _)) => measurement.note = replay.violations.into_iter().next(),
            None => (measurement.note, skipped) = (Some("the run ended before it was replayed".into()), skipped + 1),
        }
        series.push(measurement);
    }
    if skipped > 0 && half.is_over() {
        (incumbent.on_event)(Event::Warning(format!(
            "{skipped} of {} measured matrices were not replayed; allow more time",
            series.len()
        )));
    }
    Ok(series)
}

/// The highest of the worst traffic's own load, and the busiest matrix's with every demand at its most, without and with
/// the same failures.
pub(super) fn worst_load(problem: &Problem, outcome: &Outcome, interrupted: Interrupted<'_>) -> Option<WorstLoad> {
    let mut worst = WorstLoad { near: outcome.near.clone()?, utilisation: outcome.replay.heuristic_utilisation? };
    let loads = outcome.series.iter().enumerate().filter_map(|(index, matrix)| Some((index, matrix.utilisation?)));
    let (busiest, as_measured) = loads.max_by(|a, b| a.1.total_cmp(&b.1))?;
    let at_most = [&[][..], &outcome.replay.failed_links].map(|failed| {
        let near = problem.scenario(failed, busiest);
        let demands = near.candidates().iter().map(|&pair| (pair, near.range(pair).1)).collect();
        heuristic_side(&near, &demands, interrupted)?.heuristic_utilisation
    });
    let utilisation = at_most.into_iter().flatten().fold(as_measured, f64::max);
    if utilisation > worst.utilisation {
        worst = WorstLoad { near: outcome.series[busiest].name.clone(), utilisation: tidy(utilisation) };
    }
    Some(worst)
}
