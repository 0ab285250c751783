//! The anytime run: a valid design at once, then better ones until the budget ends.

mod best_bound;
mod comparison;
mod content;
mod event;
mod handover;
mod incumbent;
mod judged;
mod outcome;
mod outputs;
mod revising;
mod routed;
mod save;
mod scheduler;
mod search;
mod store;
mod sweep;
mod warm_start;

use serde::Serialize;

use crate::anytime::Budget;
use crate::error::Error;
use crate::instance::Instance;
use crate::problem::Cost;
use crate::scenario::KEYS;
use crate::setting::Setting;
pub use event::{Event, Progress};
pub use outcome::Outcome;
pub(crate) use outputs::{CERTIFICATE, RECORD, SCENARIO, design_endings};
use scheduler::Aim;
pub use sweep::SweepPoint;
use sweep::search_keeping_sweep;
use warm_start::{Starts, read_starts};

/// The keys that are of a whole run, and so must be the same for all its instances.
const SHARED_KEYS: [&str; 5] = ["time", "iterations", "threads", "target", "gap"];

/// What [`design`] has found. It serialises as the command's JSON.
#[derive(Clone, Debug, Serialize)]
#[non_exhaustive]
pub struct Run {
    /// The cost of all the designs. None if one is only the nearest, or a sweep found none for the instance's own limit.
    pub total: Option<Cost>,
    /// One for each instance, unless a sweep found no design for its own limit.
    #[serde(rename = "instances")]
    pub outcomes: Vec<Outcome>,
    /// Each limit of a sweep and the instance's own, the tightest first.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub sweep: Vec<SweepPoint>,
}

/// Finds a cheap design for each instance, as its [`Scenario`](crate::Scenario) says. They share the budget by need,
/// and the run ends early once every design is proven optimal or within the scenario's `gap`.
///
/// With a folder `out`, every improvement is checked and then saved atomically, and a valid design that is already there
/// stays until it is beaten. If no design is found within the outage limit, the nearest is saved, and has
/// [violations](Outcome::violations). The other limits of a `sweep` write to folders named `max-outage-N` in it.
///
/// # Errors
/// [`Error::NoDesign`] if an instance's limits admit none; otherwise if a start fits no instance, two instances would
/// write the same file, or a file cannot be written.
pub fn design(instances: &[Instance], budget: &Budget, mut on_event: impl FnMut(Event)) -> Result<Run, Error> {
    design_all(instances, budget, &mut on_event)
}

/// Like [`design`], but spends most of the budget on a lower bound, and does no sweep. The outcome always has a
/// certificate, which is saved as `NAME.certificate.json` unless a better one is there.
///
/// # Errors
/// As for [`design`].
pub fn prove(instance: &Instance, budget: &Budget, mut on_event: impl FnMut(Event)) -> Result<Outcome, Error> {
    let (instances, starts) = prepare(std::slice::from_ref(instance), budget, &mut on_event)?;
    Ok(search_keeping_sweep(&instances, starts, budget, Aim::Proof, &mut on_event)?.remove(0))
}

fn design_all(instances: &[Instance], budget: &Budget, on_event: &mut dyn FnMut(Event)) -> Result<Run, Error> {
    let (instances, starts) = prepare(instances, budget, on_event)?;
    let aim = if instances[0].scenario().gap.is_some() { Aim::Gap } else { Aim::Design };
    if instances.iter().all(|instance| instance.scenario().sweep.is_empty()) {
        let outcomes = search_keeping_sweep(&instances, starts, budget, aim, on_event)?;
        return Ok(Run {
            total: outcomes.iter().map(|outcome| outcome.violations.is_empty().then_some(outcome.cost)).sum(),
            outcomes,
            sweep: Vec::new(),
        });
    }
    match &instances[..] {
        [instance] => {
            let sweep = sweep::sweep(instance, &starts[0], budget, aim, on_event)?;
            let own = sweep
                .iter()
                .find(|point| point.limit.towers() == instance.outage_limit())
                .and_then(|point| point.outcome.clone().ok());
            Ok(Run { total: own.as_ref().map(|outcome| outcome.cost), outcomes: own.into_iter().collect(), sweep })
        }
        _ => Err(Error::Usage(format!("{} takes one input; run it once for each", Setting::Key("sweep")))),
    }
}

/// The instances with the budget and the starts that they are in fact run with.
fn prepare(
    instances: &[Instance],
    budget: &Budget,
    on_event: &mut dyn FnMut(Event),
) -> Result<(Vec<Instance>, Vec<Starts>), Error> {
    let first = instances.first().ok_or_else(|| Error::Usage("there is no instance to design".into()))?;
    for key in KEYS.iter().filter(|key| SHARED_KEYS.contains(&key.name)) {
        if let Some(other) = instances.iter().find(|other| !(key.is_same)(first.scenario(), other.scenario())) {
            let (one, other, setting) = (&first.name, &other.name, Setting::Key(key.name));
            return Err(Error::Usage(format!(
                "{one} and {other} share one run, but differ in {setting}; give one for both"
            )));
        }
    }
    let starts = read_starts(instances)?;
    let mut prepared: Vec<Instance> = instances.iter().map(|instance| instance.clone().spending(budget)).collect();
    for (instance, starts) in prepared.iter_mut().zip(&starts) {
        instance.scenario.start.clone_from(&starts.sources);
        revising::keep_copy(instance)?;
        for warning in &starts.warnings {
            instance.warnings.push(warning.clone());
            on_event(Event::Warning(warning.clone()));
        }
    }
    Ok((prepared, starts))
}
