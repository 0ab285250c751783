//! The price of protection: one instance, designed for several outage limits.

use serde::{Serialize, Serializer};

use super::event::{Event, Progress};
use super::outcome::Outcome;
use super::scheduler::Aim;
use super::search::search;
use super::store::Store;
use super::warm_start::Starts;
use crate::anytime::{Budget, sha256};
use crate::error::Error;
use crate::export::{SITE_ORDER, saved_file};
use crate::formats::judge_design;
use crate::instance::Instance;
use crate::problem::MaxOutage;
use crate::provenance::provenance;
use crate::report::{Sweep, SweepRow};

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

    fn row(&self) -> SweepRow {
        let found = self.outcome.as_ref().map(|outcome| (outcome.cost, self.worst_dig().unwrap_or_default()));
        SweepRow { limit: self.limit.towers(), found: found.map_err(Clone::clone) }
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
    let own = own_limit(instance);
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
        points.push(point(limit, found.map(|mut found| found.remove(0)))?);
    }
    if points.iter().any(|point| point.limit == own && point.outcome.is_ok()) {
        let rows = points.iter().map(SweepPoint::row).collect();
        show(instance, &Sweep { subject: subject(instance), rows }, on_event)?;
    }
    Ok(points)
}

fn own_limit(instance: &Instance) -> MaxOutage {
    instance.outage_limit().map_or(MaxOutage::Unlimited, MaxOutage::Towers)
}

fn point(limit: MaxOutage, found: Result<Outcome, Error>) -> Result<SweepPoint, Error> {
    let outcome = match found.and_then(|found| found.ensure_valid().map(|()| found)) {
        Err(Error::NoDesign { reason, .. }) => Err(reason),
        result => Ok(result?),
    };
    Ok(SweepPoint { limit, outcome })
}

/// What the designs of one sweep have in common.
fn subject(instance: &Instance) -> String {
    let mut made_with = provenance(instance);
    made_with.settings.remove("max_outage");
    made_with.inputs.remove(SITE_ORDER);
    sha256([serde_json::json!(made_with).to_string()])
}

fn show(instance: &Instance, sweep: &Sweep, on_event: &mut dyn FnMut(Event)) -> Result<(), Error> {
    let Some(out) = &instance.scenario().out else { return Ok(()) };
    Store::new(instance, out, true)?
        .amend_page(|page| sweep.added_to(page, instance), &mut |moved| on_event(Event::MovedAside(moved)))
}

/// The sweep on the page that is in the output folder, if it is of this instance.
fn earlier_sweep(instance: &Instance) -> Option<Sweep> {
    let page = std::fs::read_to_string(saved_file(instance.scenario().out.as_ref()?, &instance.name, "html")?).ok()?;
    Sweep::on_page(&page).filter(|sweep| sweep.subject == subject(instance))
}

/// A [`search`] that leaves an earlier sweep on the page, with its own result as the row for its limit.
pub(super) fn search_keeping_sweep(
    instances: &[Instance],
    starts: Vec<Starts>,
    budget: &Budget,
    aim: Aim,
    on_event: &mut dyn FnMut(Event),
) -> Result<Vec<Outcome>, Error> {
    // The first improvement clears the old page away.
    let sweeps: Vec<Option<Sweep>> = instances.iter().map(earlier_sweep).collect();
    let outcomes = search(instances, starts, budget, aim, on_event)?;
    for ((instance, outcome), sweep) in instances.iter().zip(&outcomes).zip(sweeps) {
        let Some(mut sweep) = sweep else { continue };
        let own = point(own_limit(instance), Ok(outcome.clone()))?.row();
        sweep.rows.retain(|row| row.limit != own.limit);
        sweep.rows.push(own);
        sweep.rows.sort_by_key(SweepRow::limit);
        show(instance, &sweep, on_event)?;
    }
    Ok(outcomes)
}
