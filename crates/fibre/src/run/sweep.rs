//! The price of protection: one instance, designed for several outage limits.

use serde::{Serialize, Serializer};

use super::event::{Event, Progress};
use super::outcome::Outcome;
use super::scheduler::Aim;
use super::search::search;
use super::store::Store;
use super::warm_start::Starts;
use crate::anytime::Budget;
use crate::error::Error;
use crate::formats::judge_design;
use crate::instance::Instance;
use crate::problem::MaxOutage;
use crate::report::{SweepRow, with_sweep};

/// What a sweep found for one outage limit. It serialises as a row of the command's JSON.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct SweepPoint {
    /// The most towers that one dig may disconnect.
    pub limit: MaxOutage,
    /// The best design, or why there is none.
    pub outcome: Result<Outcome, String>,
}

impl SweepPoint {
    /// The most towers that any dig disconnects, if there is a design.
    pub fn worst_dig(&self) -> Option<usize> {
        Some(self.outcome.as_ref().ok()?.assessment.quantities.as_ref()?.protection.as_ref()?.worst_dig)
    }

    /// The same among the digs that the limit applies to.
    pub fn worst_avoidable_cut(&self) -> Option<usize> {
        Some(self.outcome.as_ref().ok()?.assessment.quantities.as_ref()?.protection.as_ref()?.worst_avoidable_cut)
    }
}

impl Serialize for SweepPoint {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        let outcome = self.outcome.as_ref().ok();
        let row = serde_json::json!({
            "max_outage": self.limit.towers(),
            "cost": outcome.map(|outcome| outcome.cost),
            "worst_dig": self.worst_dig(),
            "worst_avoidable_cut": self.worst_avoidable_cut(),
            "page": outcome.and_then(|outcome| outcome.path("page")).map(|path| path.to_string_lossy()),
            "no_design": self.outcome.as_ref().err(),
        });
        row.serialize(serializer)
    }
}

/// The instance under a limit other than its own. The starts and the target are not for that.
fn under(instance: &Instance, limit: MaxOutage, budget: &Budget) -> Instance {
    let mut other = instance.with_outage_limit(limit).spending(budget);
    let scenario = &mut other.scenario;
    scenario.out = scenario.out.as_ref().map(|out| out.join(format!("max-outage-{limit}")).into());
    scenario.target = None;
    scenario.copy_inputs = false;
    scenario.start.clear();
    scenario.sweep.clear();
    other
}

/// The tightest limit comes first, and each starts from the design before it, so that cost never rises with the limit.
pub(super) fn sweep(
    instance: &Instance,
    starts: &Starts,
    budget: &Budget,
    aim: Aim,
    on_event: &mut dyn FnMut(Event),
) -> Result<Vec<SweepPoint>, Error> {
    let own = instance.outage_limit().map_or(MaxOutage::Unlimited, MaxOutage::Towers);
    let limits: std::collections::BTreeSet<MaxOutage> =
        instance.scenario().sweep.iter().copied().chain([own]).collect();
    let mut points: Vec<SweepPoint> = Vec::new();
    for (index, &limit) in limits.iter().enumerate() {
        if limit != own && budget.stop().is_requested() {
            continue;
        }
        let share = budget.part(index, limits.len());
        let (limited, mut starts) = if limit == own {
            (instance.clone(), starts.clone())
        } else {
            (under(instance, limit, &share), Starts::default())
        };
        if let Some(tighter) = points.iter().rev().find_map(|point| point.outcome.as_ref().ok()) {
            starts.add(&limited, &judge_design(&limited, &tighter.design));
        }
        let mut relay = |event| match event {
            Event::Progress(progress) => {
                let done = (index as f64 + progress.done) / limits.len() as f64;
                on_event(Event::Progress(Progress { done, ..progress }));
            }
            other => on_event(other),
        };
        let found = search(&[limited], vec![starts], &share, aim, &mut relay);
        let outcome = match found.and_then(|found| found[0].ensure_valid().map(|()| found)) {
            Err(Error::NoDesign { reason, .. }) => Err(reason),
            result => Ok(result?.remove(0)),
        };
        points.push(SweepPoint { limit, outcome });
    }
    let has_design = points.iter().any(|point| point.limit == own && point.outcome.is_ok());
    if let Some(out) = instance.scenario().out.as_ref().filter(|_| has_design) {
        let row = |point: &SweepPoint| SweepRow {
            limit: point.limit.to_string(),
            is_own: point.limit == own,
            found: point.outcome.as_ref().ok().map(|outcome| outcome.cost).zip(point.worst_dig()),
        };
        let rows: Vec<SweepRow> = points.iter().map(row).collect();
        Store::new(instance, out, true)?
            .amend_page(|page| with_sweep(page, instance, &rows), &mut |moved| on_event(Event::MovedAside(moved)))?;
    }
    Ok(points)
}
