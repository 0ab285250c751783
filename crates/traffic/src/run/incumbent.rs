//! The worst traffic so far over all scenarios, and the search of one scenario.

use std::sync::Arc;

use super::options::{Event, Options, Progress};
use super::scheduler::Scheduler;
use super::store::Store;
use super::witness::Witness;
use crate::anytime::{Budget, Workers};
use crate::error::Error;
use crate::model::Problem;
use crate::outcome::{History, Outcome};
use crate::replay::Found;

pub(super) struct Incumbent<'a, 'p> {
    pub problem: &'p Problem,
    pub options: &'a Options,
    pub prove: bool,
    /// Nothing until the first valid traffic.
    pub best: Option<Arc<Found>>,
    is_saved: bool,
    store: Option<&'a mut Store<'p>>,
    pub on_event: &'a mut dyn FnMut(Event),
    history: History,
    searches: u64,
    /// The worst traffic of each scenario that was searched, the largest gap first, if there are several.
    pub cases: Vec<Witness>,
}

impl<'a, 'p> Incumbent<'a, 'p> {
    pub fn new(
        problem: &'p Problem,
        options: &'a Options,
        store: Option<&'a mut Store<'p>>,
        on_event: &'a mut dyn FnMut(Event),
    ) -> Incumbent<'a, 'p> {
        let history = History { in_iterations: options.budget.iteration_limit().is_some(), ..History::default() };
        Incumbent {
            problem,
            options,
            prove: options.prove,
            best: None,
            is_saved: false,
            store,
            on_event,
            history,
            searches: 0,
            cases: Vec::new(),
        }
    }

    pub fn gap(&self) -> f64 {
        self.best.as_ref().map_or(f64::NEG_INFINITY, |best| best.replay.gap)
    }

    /// Whether there is no reason to start another search.
    pub fn is_done(&self, budget: &Budget) -> bool {
        let is_reached = self.options.target.is_some_and(|target| self.gap() + self.problem.tolerance() >= target);
        self.problem.watch.fault.get().is_some() || self.best.is_some() && (budget.is_over() || is_reached)
    }

    pub fn take(&mut self, found: Option<Arc<Found>>) {
        if let Some(found) = found.filter(|found| self.best.as_ref().is_none_or(|best| found.beats(best, self.problem)))
        {
            (self.best, self.is_saved) = (Some(found), false);
        }
    }

    /// Takes the traffic that is in the result file already.
    pub fn resume(&mut self, stored: Option<Found>) {
        (self.is_saved, self.best) = (stored.is_some(), stored.map(Arc::new));
    }

    /// Saves the best traffic, or takes up better traffic that another run has saved.
    pub fn save(&mut self, bound: Option<f64>) -> Result<(), Error> {
        if let (Some(store), Some(best), false) = (&mut self.store, &self.best, self.is_saved) {
            let better = store.offer(Outcome::new(self.problem, best, bound), self.on_event)?;
            self.take(better.map(Arc::new));
        }
        self.is_saved = true;
        Ok(())
    }

    /// Searches one scenario from `start`, and returns its worst traffic and its bound.
    pub fn search(
        &mut self,
        scenario: &Problem,
        start: Found,
        budget: Budget,
    ) -> Result<(Arc<Found>, Option<f64>), Error> {
        // A scenario's bound and best traffic are the problem's only if there is no other.
        let is_only = std::ptr::eq(scenario, self.problem);
        // A few iterations, shared among many scenarios, leave none for each.
        let is_starved = budget.iteration_limit() == Some(0) && self.options.budget.iteration_limit() > Some(0);
        let budget = if is_starved && self.searches == 0 { self.options.budget.clone() } else { budget };
        let seed = self.options.seed.wrapping_add(self.searches << 32);
        let workers =
            Workers::new(Scheduler::new(scenario, start, self.options, self.prove, seed), budget, self.options.threads);
        let standing = || workers.with(|scheduler| (scheduler.search.best.clone(), scheduler.bound()));
        let mut is_first = self.searches == 0;
        self.searches += 1;
        workers.run(|| {
            let (best, bound) = standing();
            let bound = bound.filter(|_| is_only);
            self.take(Some(best));
            // A large result takes long to write, and the last save is near.
            if std::mem::take(&mut is_first) || !workers.budget().is_over() {
                self.save(bound)?;
            }
            let rival = self.best.as_ref().filter(|best| is_only && best.replay.gap > standing().0.replay.gap);
            workers.with(|scheduler| scheduler.offer(rival.map(|best| Found::clone(best))));
            let done = self.done(workers.moment());
            let gap = self.gap();
            (self.on_event)(Event::Progress(Progress { gap, upper_bound: bound, done }));
            Ok(())
        })?;
        if workers.with(|scheduler| scheduler.is_bound_refuted()) {
            let warning =
                "internal fault, please report it: replayed traffic beats the upper bound, so the bound is dropped";
            (self.on_event)(Event::Warning(warning.into()));
        }
        let own = workers.with(|scheduler| std::mem::take(&mut scheduler.history));
        let start = if self.history.in_iterations { self.history.end } else { 0.0 };
        let record = self.history.gaps.last().map_or(f64::NEG_INFINITY, |last| last.1);
        self.history
            .gaps
            .extend(own.gaps.iter().filter(|point| point.1 > record).map(|&(moment, gap)| (start + moment, gap)));
        self.history.bounds = if is_only { own.bounds } else { Vec::new() };
        self.history.has_tried |= workers.with(|scheduler| scheduler.search.has_tried);
        self.history.end = start + workers.moment();
        self.note_gap();
        Ok(standing())
    }

    /// The best traffic may have come from a replay between searches, which no search has on record.
    fn note_gap(&mut self) {
        if self.history.gaps.last().is_none_or(|last| last.1 < self.gap()) {
            self.history.gaps.push((self.history.end, self.gap()));
        }
    }

    /// The share of the whole budget that is spent, at a moment of the present search.
    fn done(&self, moment: f64) -> f64 {
        let budget = &self.options.budget;
        let share = match budget.iteration_limit() {
            Some(limit) => (self.history.end + moment) / limit as f64,
            None => moment / (moment + budget.time_left().unwrap_or_default().as_secs_f64()),
        };
        share.min(1.0)
    }

    /// There must have been a search.
    pub fn finish(mut self, bound: Option<f64>) -> Outcome {
        self.note_gap();
        let best = self.best.expect("a search leaves valid traffic");
        Outcome { history: self.history, ..Outcome::new(self.problem, &best, bound) }
    }
}
