//! The anytime run: a valid design at once, then better ones until the budget ends.

mod best_bound;
mod comparison;
mod incumbent;
mod judged;
mod options;
mod outcome;
mod provenance;
mod save;
mod scheduler;
mod searcher;
mod store;
mod sweep;
mod views;
mod warm_start;

use std::time::Duration;

use super::model::Instance;
use super::report::History;
use crate::anytime::Workers;
use crate::error::Error;
use crate::setting::Setting;
use incumbent::Incumbent;
use judged::Judged;
pub use options::{Event, Options, Progress, Start};
pub use outcome::Outcome;
pub use provenance::made_otherwise;
use scheduler::{Aim, Entry, Scheduler};
use searcher::Searcher;
use store::Store;
pub use sweep::SweepPoint;
use views::Apart;
use warm_start::starts_by_instance;
pub use warm_start::{read_routed_starts, read_starts};

/// The time kept back for the last saves: so much per instance, and so much per site.
const RESERVE_PER_INSTANCE: Duration = Duration::from_millis(6);
const RESERVE_PER_SITE: Duration = Duration::from_micros(12);
/// A map's files also take so much per site; and along streets, more per site and so much per duct.
const MAP_FILES_PER_SITE: Duration = Duration::from_micros(5);
const ROUTING_PER_SITE: Duration = Duration::from_micros(28);
const DRAWING_PER_DUCT: Duration = Duration::from_micros(2);
/// With prices, the workbook, the splice schedule, the KML and the OFDS take so much per site.
const PACK_PER_SITE: Duration = Duration::from_micros(95);
/// The share of the time that is kept back for routing loops apart.
const DIVERSE_SHARE: f64 = 0.2;

/// Finds a short design for each instance. With an output folder, every improvement is checked and then saved
/// atomically, and a valid design that is already there stays until it is beaten. The run ends early once every design
/// is proven optimal, or within [`Options::gap`].
///
/// # Errors
/// [`Error::NoDesign`] if an instance's limits admit none; otherwise if a start fits no instance, two instances would
/// write the same file, or a file cannot be written.
pub fn design(
    instances: &[Instance],
    options: &Options,
    mut on_event: impl FnMut(Event),
) -> Result<Vec<Outcome>, Error> {
    run(instances, options, if options.gap.is_some() { Aim::Gap } else { Aim::Design }, &mut on_event)
}

/// Like [`design`], but spends most of the budget on a lower bound. The outcome always has a certificate, which is
/// saved as `NAME.certificate.json` unless a better one is there.
///
/// # Errors
/// As for [`design`].
pub fn prove(instance: &Instance, options: &Options, mut on_event: impl FnMut(Event)) -> Result<Outcome, Error> {
    Ok(run(std::slice::from_ref(instance), options, Aim::Proof, &mut on_event)?.remove(0))
}

/// The price of protection: [`design`] for each outage limit and for the instance's own, the tightest first. They share
/// the budget, and each starts from the design before it, so that cost never rises with the limit.
///
/// The instance's own limit takes the starts and the target, and writes as usual; its page plots them all. The others
/// write to folders named `max-outage-N` beside its files, and are left out once a stop is requested.
///
/// # Errors
/// If the objective is not build cost, and as for [`design`], except that a limit with no design is no error.
pub fn sweep(
    instance: &Instance,
    limits: &[Option<usize>],
    options: &Options,
    mut on_event: impl FnMut(Event),
) -> Result<Vec<SweepPoint>, Error> {
    sweep::each_limit(instance, limits, options, &mut on_event, |instance, options, on_event| {
        Ok(design(std::slice::from_ref(instance), options, on_event)?.remove(0))
    })
}

fn run(
    instances: &[Instance],
    options: &Options,
    aim: Aim,
    on_event: &mut dyn FnMut(Event),
) -> Result<Vec<Outcome>, Error> {
    let mut incumbents = incumbents(instances, options, aim)?;
    let in_iterations = options.budget.iteration_limit().is_some();
    let mut entries = Vec::new();
    for (incumbent, starts) in incumbents.iter_mut().zip(starts_by_instance(instances, options)?) {
        let search = Searcher::new(incumbent.instance, &starts.all, || incumbent.in_folder(), options)?;
        let (design, routes) = search.design();
        // A start is offered as it is, since the search cannot hold a loop through several hubs.
        let own = Judged::new(incumbent.instance, design, routes);
        let first = match starts.best {
            Some(start) if !own.as_ref().is_ok_and(|own| own.cost < start.cost) => start,
            _ => own?,
        };
        incumbent.recover(on_event)?;
        incumbent.keep(first, on_event)?;
        let mut entry = Entry::new(
            incumbent.instance,
            search,
            aim,
            if in_iterations { 0.0 } else { options.budget.elapsed().as_secs_f64() },
        );
        entry.stored = incumbent.cost;
        entries.push(entry);
    }
    let before_saving = options.budget.less(instances.iter().map(reserve).sum());
    let is_diverse = options.diverse && instances.iter().any(|instance| instance.prices().is_none());
    let for_routing = before_saving.time_left().filter(|_| is_diverse).unwrap_or_default().mul_f64(DIVERSE_SHARE);
    let scheduler = Scheduler { entries, target: options.target, gap: options.gap.unwrap_or(0.0) };
    let workers = Workers::new(scheduler, before_saving.less(for_routing), options.threads);
    let mut collect = |last| {
        (0..)
            .zip(&mut incumbents)
            .try_for_each(|(index, incumbent)| incumbent.collect(&workers, index, last, on_event))?;
        let cost = incumbents.iter().map(|incumbent| incumbent.cost).sum();
        let lower_bound = incumbents.iter().map(|incumbent| incumbent.best_bound.bound()).sum();
        on_event(Event::Progress(Progress { cost, lower_bound, done: workers.done() }));
        Ok(())
    };
    workers.run(|| collect(false))?;
    collect(true)?;
    let end = workers.moment();
    let entries = workers.with(|all| std::mem::take(&mut all.entries));
    let is_late = || before_saving.is_over();
    let apart = if options.diverse { Apart::Until(&is_late) } else { Apart::No };
    incumbents
        .into_iter()
        .zip(entries)
        .map(|(incumbent, entry)| incumbent.finish(History { in_iterations, end, ..entry.history }, apart, on_event))
        .collect()
}

/// The time that the last saves take.
fn reserve(instance: &Instance) -> Duration {
    let sites = instance.site_count() as u32;
    let routing = instance.map.as_ref().map(|map| {
        let ducts = map.street_shapes().count() as u32;
        (MAP_FILES_PER_SITE + ROUTING_PER_SITE * ducts.min(1)) * sites + DRAWING_PER_DUCT * ducts
    });
    let pack = PACK_PER_SITE * if instance.prices().is_some() && !instance.is_graph() { sites } else { 0 };
    RESERVE_PER_INSTANCE + RESERVE_PER_SITE * sites + routing.unwrap_or_default() + pack
}

/// Finds every reason not to start before anything is written.
fn incumbents<'i>(instances: &'i [Instance], options: &Options, aim: Aim) -> Result<Vec<Incumbent<'i>>, Error> {
    let mut names = std::collections::HashSet::new();
    let incumbent = |instance: &'i Instance| {
        if options.diverse && instance.map.as_ref().is_none_or(|map| map.street_shapes().next().is_none()) {
            return Err(Error::Usage(format!(
                "{} routes along streets, and {} has none; add {:#}",
                Setting::Diverse,
                instance.name,
                Setting::Streets
            )));
        }
        instance.ensure_feasible()?;
        // Some file systems ignore letter case.
        if options.out.is_some() && !names.insert(instance.name.to_lowercase()) {
            return Err(Error::Usage(format!(
                "two inputs are named {}, so their designs would share a file; rename one",
                instance.name
            )));
        }
        let store = options.out.as_deref().map(|folder| Store::new(instance, folder, options.diverse)).transpose()?;
        Ok(Incumbent::new(instance, store, aim))
    };
    instances.iter().map(incumbent).collect()
}
