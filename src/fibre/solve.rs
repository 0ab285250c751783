//! The anytime run: a valid design at once, then better ones until the budget ends.

use std::num::NonZeroUsize;
use std::path::PathBuf;
use std::time::Duration;

use super::portfolio::{Entry, Portfolio};
use super::report::History;
use super::search::Search;
use super::store::{MovedAside, Store, confirm};
use super::{Cost, Design, Instance, check};
use crate::anytime::Crew;
use crate::{Budget, Error};

/// The time kept back for the last saves: so much per instance, and so much per site.
const RESERVE_PER_INSTANCE: Duration = Duration::from_millis(6);
const RESERVE_PER_SITE: Duration = Duration::from_micros(12);

/// How to run [`design`].
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Options {
    /// What all the instances together may spend. An iteration is one move of the local search.
    pub budget: Budget,
    /// Designs to continue from and recombine. Each goes to the instances for which it is valid.
    pub starts: Vec<Design>,
    /// The folder for `NAME.txt` and `NAME.html`. Without one, nothing is written.
    pub out: Option<PathBuf>,
    /// Stop once the total cost is at most this.
    pub target: Option<Cost>,
    /// The seed of all random choices.
    pub seed: u64,
    /// How many threads search; by default, as many as the process has cores.
    pub threads: Option<NonZeroUsize>,
}

impl Options {
    /// Options that search for the whole budget and write nothing.
    pub fn new(budget: Budget) -> Options {
        Options { budget, starts: Vec::new(), out: None, target: None, seed: 0, threads: None }
    }
}

/// News from a run.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub enum Event {
    /// A file was in the way of a design.
    MovedAside(MovedAside),
    /// Sent about twenty times a second.
    Progress(Progress),
}

/// Where a run stands.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Progress {
    /// The total cost of the best designs.
    pub cost: Cost,
    /// The share of the budget that is spent, from 0 to 1.
    pub done: f64,
}

/// The result for one instance.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Outcome {
    /// The instance's name.
    pub name: String,
    /// The design's cost.
    pub cost: Cost,
    /// The best design: this run's, or a better one that was in the output folder.
    pub design: Design,
    /// Where the design is saved.
    pub design_path: Option<PathBuf>,
    /// Where its page is saved.
    pub page_path: Option<PathBuf>,
}

/// The best checked design of one instance, and its files.
struct Keeper<'i> {
    instance: &'i Instance,
    store: Option<Store<'i>>,
    best: Option<Design>,
    cost: Cost,
}

impl Keeper<'_> {
    fn offer(&mut self, design: Design, on_event: &mut dyn FnMut(Event)) -> Result<(), Error> {
        if design.cost(self.instance) < self.cost {
            let best = match &self.store {
                Some(store) => store.offer(design, &mut |moved| on_event(Event::MovedAside(moved)))?,
                None => confirm(self.instance, &design).map(|_| design)?,
            };
            (self.cost, self.best) = (best.cost(self.instance), Some(best));
        }
        Ok(())
    }

    fn finish(self, mut history: History) -> Result<Outcome, Error> {
        let design = self.best.expect("a first design was offered");
        if let Some(store) = &self.store {
            // A design that was there before the run has been the best throughout.
            if history.costs.last().is_some_and(|&(_, found)| found > self.cost) {
                history.costs = vec![(0.0, self.cost)];
            }
            store.save_page(&design, &history)?;
        }
        let (design_path, page_path) = self.store.map(|store| (store.design_path, store.page_path)).unzip();
        Ok(Outcome { name: self.instance.name.clone(), cost: self.cost, design, design_path, page_path })
    }
}

/// Finds a short design for each instance. With an output folder, every improvement is checked and then saved
/// atomically, and a valid design that is already there stays until it is beaten.
///
/// # Errors
/// [`Error::NoDesign`] if an instance's limits admit none; otherwise if a start fits no instance, two instances would
/// write the same file, or a file cannot be written.
pub fn design(
    instances: &[Instance],
    options: &Options,
    mut on_event: impl FnMut(Event),
) -> Result<Vec<Outcome>, Error> {
    let mut keepers = keepers(instances, options)?;
    let in_iterations = options.budget.iteration_limit().is_some();
    let mut entries = Vec::new();
    for (keeper, starts) in keepers.iter_mut().zip(starts_by_instance(instances, &options.starts)?) {
        let mut search = Search::new(keeper.instance, options.seed);
        starts.iter().for_each(|start| search.adopt(start));
        // A start is offered as it is, since the search cannot hold a loop through several hubs.
        let first = starts.into_iter().chain([search.design()]).min_by_key(|design| design.cost(keeper.instance));
        first.into_iter().try_for_each(|design| keeper.offer(design, &mut on_event))?;
        let mut entry = Entry::new(
            keeper.instance,
            search,
            if in_iterations { 0.0 } else { options.budget.elapsed().as_secs_f64() },
        );
        entry.stored = keeper.cost;
        entries.push(entry);
    }
    let reserve =
        instances.iter().map(|instance| RESERVE_PER_INSTANCE + RESERVE_PER_SITE * instance.site_count() as u32);
    let crew =
        Crew::new(Portfolio { entries, target: options.target }, options.budget.less(reserve.sum()), options.threads);
    crew.run(|| {
        for (index, keeper) in keepers.iter_mut().enumerate() {
            let better = crew.with(|all| {
                Some(&all.entries[index].search).filter(|search| search.cost() < keeper.cost).map(Search::design)
            });
            better.into_iter().try_for_each(|design| keeper.offer(design, &mut on_event))?;
        }
        on_event(Event::Progress(Progress { cost: keepers.iter().map(|keeper| keeper.cost).sum(), done: crew.done() }));
        Ok(())
    })?;
    let end = crew.moment();
    let entries = crew.with(|all| std::mem::take(&mut all.entries));
    keepers
        .into_iter()
        .zip(entries)
        .map(|(keeper, entry)| keeper.finish(History { in_iterations, end, ..entry.history }))
        .collect()
}

/// Finds every reason not to start before anything is written.
fn keepers<'i>(instances: &'i [Instance], options: &Options) -> Result<Vec<Keeper<'i>>, Error> {
    let mut names = std::collections::HashSet::new();
    let keeper = |instance: &'i Instance| {
        instance.ensure_feasible()?;
        // Some file systems ignore letter case.
        if options.out.is_some() && !names.insert(instance.name.to_lowercase()) {
            return Err(Error::Usage(format!(
                "two inputs are named {}, so their designs would share a file; rename one",
                instance.name
            )));
        }
        let store = options.out.as_deref().map(|folder| Store::new(instance, folder)).transpose()?;
        Ok(Keeper { instance, store, best: None, cost: Cost::MAX })
    };
    instances.iter().map(keeper).collect()
}

fn starts_by_instance(instances: &[Instance], starts: &[Design]) -> Result<Vec<Vec<Design>>, Error> {
    let mut sorted = vec![Vec::new(); instances.len()];
    for (number, start) in (1..).zip(starts) {
        let fits: Vec<Option<Design>> =
            instances.iter().map(|instance| check(instance, &start.to_string()).design).collect();
        if fits.iter().all(Option::is_none) {
            return Err(Error::Usage(format!("start number {number} is a valid design for none of the instances")));
        }
        sorted.iter_mut().zip(fits).for_each(|(starts, fit)| starts.extend(fit));
    }
    Ok(sorted)
}
