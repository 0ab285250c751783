//! One search of some instances, from their first designs to their last saves.

use std::collections::HashSet;
use std::time::Duration;

use super::event::{Event, Progress};
use super::incumbent::Incumbent;
use super::judged::Judged;
use super::outcome::Outcome;
use super::revising::news;
use super::scheduler::{Aim, Entry, Scheduler};
use super::store::Store;
use super::warm_start::Starts;
use crate::anytime::{Budget, Workers};
use crate::error::Error;
use crate::instance::Instance;
use crate::report::History;
use crate::solve;

/// The time kept back for the last saves: so much per instance, and so much per site.
const RESERVE_PER_INSTANCE: Duration = Duration::from_millis(6);
const RESERVE_PER_SITE: Duration = Duration::from_micros(12);
/// A map's files also take so much per site; and along streets, more per site and so much per duct.
const MAP_FILES_PER_SITE: Duration = Duration::from_micros(5);
const ROUTING_PER_SITE: Duration = Duration::from_micros(28);
const DRAWING_PER_DUCT: Duration = Duration::from_micros(2);
/// With prices, the workbook, the splice schedule, the KML and the OFDS take so much per site.
const PACK_PER_SITE: Duration = Duration::from_micros(95);
/// Judging and listing the digs takes so much per duct.
const DIGS_PER_DUCT: Duration = Duration::from_micros(15);

pub(super) fn search(
    instances: &[Instance],
    starts: Vec<Starts>,
    budget: &Budget,
    aim: Aim,
    on_event: &mut dyn FnMut(Event),
) -> Result<Vec<Outcome>, Error> {
    let mut incumbents = incumbents(instances, aim)?;
    let in_iterations = budget.iteration_limit().is_some();
    let (mut entries, mut unsaved) = (Vec::new(), Vec::new());
    for (index, (incumbent, starts)) in incumbents.iter_mut().zip(starts).enumerate() {
        let instance = incumbent.instance;
        let seed = instance.scenario().seed.unwrap_or(0);
        let search = match instance.revision {
            Some(_) => solve::revise(instance, seed, news(instance), budget)?,
            None => solve::start(instance, seed, &starts.all, || incumbent.in_folder(), budget)?,
        };
        // A start is offered as it is, since the search cannot hold a loop through several hubs.
        let own = Judged::new(instance, search.design());
        let first = match starts.best {
            Some(start) if !own.as_ref().is_ok_and(|own| own.beats(&start)) => start,
            _ => own?,
        };
        incumbent.recover(on_event)?;
        // A matrix's save mostly waits for the disk, so the search need not wait for it. A map's would have to share a core.
        if instance.map().is_some() {
            incumbent.keep(first, on_event)?;
        } else {
            incumbent.cost = incumbent.cost.min(first.total);
            unsaved.push((index, first));
        }
        let moment = if in_iterations { 0.0 } else { budget.elapsed().as_secs_f64() };
        let mut entry = Entry::new(instance, search, aim, moment);
        entry.stored = incumbent.cost;
        entries.push(entry);
    }
    let before_saving = budget.less(instances.iter().map(reserve).sum());
    let shared = instances[0].scenario();
    let scheduler = Scheduler { entries, target: shared.target, gap: shared.gap.unwrap_or(0.0) };
    let workers = Workers::new(scheduler, before_saving, shared.threads);
    let mut collect = |last| {
        for (index, first) in unsaved.drain(..) {
            incumbents[index].keep(first, on_event)?;
        }
        for (index, incumbent) in incumbents.iter_mut().enumerate() {
            incumbent.collect(&workers, index, last, on_event)?;
        }
        let cost = incumbents.iter().map(|incumbent| incumbent.cost).sum();
        let lower_bound = incumbents.iter().map(|incumbent| incumbent.best_bound.on_cost()).sum();
        on_event(Event::Progress(Progress { cost, lower_bound, done: workers.done() }));
        Ok(())
    };
    workers.run(|| collect(false))?;
    collect(true)?;
    let end = workers.moment();
    // The searches and provers go first, since the files need as much memory again.
    let histories: Vec<History> = workers.with(|all| all.entries.drain(..).map(|entry| entry.history).collect());
    incumbents
        .into_iter()
        .zip(histories)
        .map(|(incumbent, history)| incumbent.finish(History { in_iterations, end, ..history }, on_event))
        .collect()
}

/// The time that the last saves take.
fn reserve(instance: &Instance) -> Duration {
    let sites = instance.site_count() as u32;
    let routing = instance.map().map(|map| {
        let ducts = map.street_shapes().count() as u32;
        (MAP_FILES_PER_SITE + ROUTING_PER_SITE * ducts.min(1)) * sites + DRAWING_PER_DUCT * ducts
    });
    let on_streets = instance.graph().filter(|_| instance.is_build_cost() && !instance.is_graph());
    let pack =
        on_streets.map_or(Duration::ZERO, |graph| PACK_PER_SITE * sites + DIGS_PER_DUCT * graph.all.len() as u32);
    RESERVE_PER_INSTANCE + RESERVE_PER_SITE * sites + routing.unwrap_or_default() + pack
}

/// Finds every reason not to start before anything is written.
fn incumbents(instances: &[Instance], aim: Aim) -> Result<Vec<Incumbent<'_>>, Error> {
    let (mut taken, mut incumbents) = (HashSet::new(), Vec::new());
    for instance in instances {
        let (name, scenario) = (&instance.name, instance.scenario());
        instance.ensure_feasible()?;
        let mut store = None;
        if let Some(folder) = &scenario.out {
            // Some file systems ignore letter case.
            if !taken.insert((crate::anytime::resolved(folder), name.to_lowercase())) {
                return Err(Error::Usage(format!(
                    "two inputs are named {name}, so their designs would share a file; rename one"
                )));
            }
            store = Some(Store::new(instance, folder, instances.len() == 1)?);
        }
        incumbents.push(Incumbent::new(instance, store, aim));
    }
    Ok(incumbents)
}
