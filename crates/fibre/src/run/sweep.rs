//! The price of protection: one instance, designed for several outage limits.

use super::options::{Event, Options, Progress, Start};
use super::outcome::Outcome;
use super::store::Store;
use crate::error::Error;
use crate::model::{Instance, MaxOutage};
use crate::report::{SweepRow, with_sweep};
use crate::setting::Setting;

/// What a [`sweep`](super::sweep) found for one outage limit.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct SweepPoint {
    /// The most towers that one avoidable cut may disconnect, if there is a limit.
    pub limit: Option<usize>,
    /// The best design, or why there is none.
    pub outcome: Result<Outcome, String>,
}

impl SweepPoint {
    /// The most towers that one avoidable cut does disconnect, if there is a design.
    pub fn worst_avoidable_cut(&self) -> Option<usize> {
        Some(self.outcome.as_ref().ok()?.quantities.as_ref()?.protection.as_ref()?.worst_avoidable_cut)
    }

    /// The limit as a number, or `none`.
    pub fn limit_name(&self) -> String {
        name(self.limit)
    }
}

fn name(limit: Option<usize>) -> String {
    limit.map_or("none".into(), |towers| towers.to_string())
}

/// Runs `design` for each limit.
pub(super) fn each_limit(
    instance: &Instance,
    limits: &[Option<usize>],
    options: &Options,
    on_event: &mut dyn FnMut(Event),
    design: impl Fn(&Instance, &Options, &mut dyn FnMut(Event)) -> Result<Outcome, Error>,
) -> Result<Vec<SweepPoint>, Error> {
    if instance.prices().is_none() {
        let (prices, streets) = (Setting::Prices, Setting::Streets);
        return Err(Error::Usage(format!("a sweep compares build costs; add {streets:#} and {prices:#}")));
    }
    let own = instance.outage_limit();
    let mut limits: Vec<Option<usize>> = limits.iter().copied().chain([own]).collect();
    limits.sort_by_key(|limit| (limit.is_none(), *limit));
    limits.dedup();
    let (mut points, mut limited) = (Vec::<SweepPoint>::new(), instance.clone());
    for (index, &limit) in limits.iter().enumerate() {
        if limit != own && options.budget.stop().is_requested() {
            continue;
        }
        limited.constraints.max_outage = limit.map_or(MaxOutage::Unlimited, MaxOutage::Towers);
        let budget = options.budget.part(index, limits.len());
        // The starts and the target are for the instance's own limit.
        let mut share = match limit == own {
            true => Options { budget, ..options.clone() },
            false => Options {
                out: options.out.as_ref().map(|out| out.join(format!("max-outage-{}", name(limit)))),
                gap: options.gap,
                diverse: options.diverse,
                seed: options.seed,
                threads: options.threads,
                ..Options::new(budget)
            },
        };
        if let Some(tighter) = points.iter().rev().find_map(|point| point.outcome.as_ref().ok()) {
            share.routed_starts.push(Start::new(tighter.design.clone(), tighter.routes.clone()));
        }
        let mut relay = |event| match event {
            Event::Progress(progress) => {
                let done = (index as f64 + progress.done) / limits.len() as f64;
                on_event(Event::Progress(Progress { done, ..progress }));
            }
            other => on_event(other),
        };
        let outcome = match design(&limited, &share, &mut relay) {
            Err(Error::NoDesign { reason, .. }) => Err(reason),
            result => Ok(result?),
        };
        points.push(SweepPoint { limit, outcome });
    }
    if let Some(out) = &options.out
        && points.iter().any(|point| point.limit == own && point.outcome.is_ok())
    {
        let row = |point: &SweepPoint| SweepRow {
            limit: point.limit_name(),
            is_own: point.limit == own,
            found: point.outcome.as_ref().ok().map(|outcome| outcome.cost).zip(point.worst_avoidable_cut()),
        };
        let rows: Vec<SweepRow> = points.iter().map(row).collect();
        Store::new(instance, out, options.diverse)?
            .amend_page(|page| with_sweep(page, instance, &rows), &mut |moved| on_event(Event::MovedAside(moved)))?;
    }
    Ok(points)
}
