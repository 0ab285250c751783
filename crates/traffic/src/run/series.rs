//! The gap on each measured matrix, as it was measured.

use std::sync::Arc;

use super::incumbent::Incumbent;
use super::options::Event;
use crate::anytime::Budget;
use crate::error::Error;
use crate::model::{Problem, Settings};
use crate::outcome::Measurement;
use crate::replay::{Found, replay_until, tidy};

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
        let mut measurement = Measurement { name: matrix.name.clone(), gap: None, traffic, note: None };
        let near = (!incumbent.is_done(&half)).then(|| unlimited.scenario(&[], index));
        let demands = near.as_ref().and_then(|near| near.measured.as_deref().cloned());
        match near
            .zip(demands)
            .and_then(|(near, demands)| Some((replay_until(&near, &demands, &|| half.is_over())?, demands)))
        {
            Some((replay, demands)) if replay.is_valid() => {
                measurement.gap = Some(replay.gap);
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
