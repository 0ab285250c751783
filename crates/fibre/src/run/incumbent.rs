//! Takes one instance's results from the running search, past the checkers and into their files.

use std::time::{Duration, Instant};

use super::best_bound::BestBound;
use super::event::Event;
use super::judged::Judged;
use super::outcome::{Outcome, omission};
use super::outputs::{CERTIFICATE, SCENARIO, make_all};
use super::routed::Routed;
use super::scheduler::{Aim, Entry, Scheduler};
use super::store::{Files, Store, Stored};
use crate::anytime::{Budget, Provenance, Workers};
use crate::bound::{Proof, Prover};
use crate::certificate::Certificate;
use crate::error::Error;
use crate::instance::Instance;
use crate::problem::{Cost, Design, Score};
use crate::report::History;

/// A save is followed by a pause this many times as long. Shorter loses less to a kill, and slows a large search more.
const PAUSE_PER_SAVE: u32 = 15;
const MAX_PAUSE: Duration = Duration::from_secs(30);

pub(super) struct Incumbent<'i> {
    pub instance: &'i Instance,
    pub cost: Cost,
    pub best_bound: BestBound<'i>,
    aim: Aim,
    store: Option<Store<'i>>,
    /// The best design: in the store or, without one, only here.
    stored: Option<Stored>,
    unsaved: Option<Judged>,
    /// What an earlier run proved. A run that seeks a proof meets it when it saves its own.
    earlier: Option<Certificate>,
    /// The score of the last design from the search, and its total by the judge. Rounding can part the two.
    taken: Score,
    taken_as_judged: Cost,
    next_save: Instant,
}

impl<'i> Incumbent<'i> {
    pub fn new(instance: &'i Instance, store: Option<Store<'i>>, aim: Aim) -> Incumbent<'i> {
        Incumbent {
            instance,
            cost: Cost::MAX,
            best_bound: BestBound::new(instance),
            aim,
            store,
            stored: None,
            unsaved: None,
            earlier: None,
            taken: (Cost::MAX, Cost::MAX),
            taken_as_judged: Cost::MAX,
            next_save: Instant::now(),
        }
    }

    /// Keeps the design of an earlier run until it is beaten.
    pub fn recover(&mut self, on_event: &mut dyn FnMut(Event)) -> Result<(), Error> {
        let Some(store) = &self.store else { return Ok(()) };
        self.stored = store.recover(&mut |moved| on_event(Event::MovedAside(moved)))?;
        if self.aim == Aim::Design {
            self.earlier = store.earlier_certificate()?;
        }
        self.cost = self.best().map_or(Cost::MAX, |best| best.total);
        Ok(())
    }

    /// A valid design that an earlier run has left, if there is one. Nothing is written.
    pub fn in_folder(&self) -> Option<Design> {
        self.store.as_ref()?.present().map(|judged| judged.design)
    }

    pub fn best(&self) -> Option<&Judged> {
        self.stored.as_ref().map(|stored| &stored.judged).or(self.unsaved.as_ref())
    }

    pub fn keep(&mut self, judged: Judged, on_event: &mut dyn FnMut(Event)) -> Result<(), Error> {
        if self.best().is_none_or(|best| judged.beats(best)) {
            let on_moved = &mut |moved| on_event(Event::MovedAside(moved));
            match &self.store {
                Some(store) => self.stored = Some(store.offer(judged, self.stored.as_ref(), on_moved)?),
                None => self.unsaved = Some(judged),
            }
            self.cost = self.best().map_or(Cost::MAX, |best| best.total);
        }
        Ok(())
    }

    /// Takes what is new in entry `index`. A design or a bound waits for its turn, unless it is the `last`.
    pub fn collect(
        &mut self,
        workers: &Workers<Scheduler<'i>>,
        index: usize,
        last: bool,
        on_event: &mut dyn FnMut(Event),
    ) -> Result<(), Error> {
        let started = Instant::now();
        let (design, proof) = workers.with(|all| {
            let entry = &mut all.entries[index];
            // What has been checked so far depends on the clock, so it must not steer a repeatable run.
            if workers.budget().iteration_limit().is_none() {
                entry.certified = self.best_bound.bound().unwrap_or(0);
            }
            let is_due = last || started >= self.next_save;
            // A search on the shortest routes overstates the cost of loops that fit on the cheapest, and a revision's
            // may overstate its charges.
            let is_exact = !self.instance.has_shorter_ways() && self.instance.revision.is_none();
            let to_beat = self
                .best()
                .filter(|best| is_exact && best.violations.is_empty())
                .map_or(self.taken, |best| best.score.min(self.taken));
            let design = (is_due && entry.search.score() < to_beat).then(|| {
                self.taken = entry.search.score();
                entry.search.snapshot()
            });
            (design, self.proof(entry, workers.budget(), last, entry.is_open(all.gap)))
        });
        if let Some(snapshot) = design {
            let judged = Judged::new(self.instance, snapshot())?;
            self.taken_as_judged = judged.total;
            self.keep(judged, on_event)?;
            self.next_save = started + (PAUSE_PER_SAVE * started.elapsed()).min(MAX_PAUSE);
        }
        if let Some(proof) = proof {
            self.best_bound.examine(&proof, workers.budget())?;
        }
        // Someone who asked only for a design gets a certificate only if it settles the matter.
        let is_wanted = self.aim != Aim::Design || self.best_bound.on_cost() >= Some(self.cost);
        if is_wanted { self.save_bound(on_event) } else { Ok(()) }
    }

    pub fn save_bound(&mut self, on_event: &mut dyn FnMut(Event)) -> Result<(), Error> {
        let Some(store) = &self.store else { return Ok(()) };
        self.best_bound.save(store, &mut |moved| on_event(Event::MovedAside(moved)))
    }

    fn proof(&self, entry: &Entry<'_>, budget: &Budget, last: bool, is_open: bool) -> Option<Proof> {
        let (expected, cases) = entry.prover.as_ref().map_or((0, 0), |prover| (prover.bound(), prover.proofs()));
        if self.best_bound.needs_the_rest(budget, cases) {
            entry.retirement.request();
        }
        let is_time = last || !is_open || entry.retirement.is_requested() || self.best_bound.is_rested(budget);
        let is_worthwhile = self.aim != Aim::Design || expected > 0 || entry.cost() == 0;
        // A repeatable run ends with its last proof, even if an earlier one proved as much.
        let is_news = self.best_bound.wants(expected) || (last && budget.iteration_limit().is_some());
        (is_time && is_worthwhile && is_news).then(|| entry.prover.as_ref().map_or_else(Proof::default, Prover::proof))
    }

    pub fn finish(mut self, mut history: History, on_event: &mut dyn FnMut(Event)) -> Result<Outcome, Error> {
        if let Some(earlier) = self.earlier.take_if(|earlier| Some(earlier.lower_bound) >= self.best_bound.bound()) {
            history.bounds.clear();
            (self.best_bound.best, self.best_bound.is_saved) = (Some(earlier), true);
        }
        let (instance, lower_bound) = (self.instance, self.best_bound.bound());
        history.bounds.retain(|&(_, bound)| Some(bound) <= lower_bound);
        if let Some(bound) =
            self.best_bound.on_cost().filter(|&bound| history.bounds.last().is_none_or(|last| last.1 < bound))
        {
            history.bounds.push((history.bounds.last().map_or(0.0, |_| history.end), bound));
        }
        let history_of = |best: &Judged| match history.costs.last() {
            // What was there before the run has been the best throughout.
            Some(&(_, found)) if found.min(self.taken_as_judged) > best.total => {
                History { costs: vec![(0.0, best.total)], ..history.clone() }
            }
            _ => history.clone(),
        };
        let no_provenance = Provenance::default();
        let store = self.store.as_ref();
        let draw = |best: &Judged| -> Result<(Files, Outcome), Error> {
            let routed = Routed::new(instance, best);
            let made_with = store.map_or(&no_provenance, |store| &store.provenance);
            let content = routed.content(instance, made_with).of_run(lower_bound, history_of(best));
            let made = make_all(store.map_or(&[], |store| &store.outputs), &content)?;
            let (mut files, mut omissions) = (Vec::new(), Vec::new());
            if let Some(store) = store {
                for (output, made) in store.outputs.iter().zip(&made) {
                    match made {
                        Ok(_) => files.push((output.key, store.path(output.ending))),
                        // The contest's format is a by-product there, which nobody misses.
                        Err(_) if instance.is_build_cost() && output.ending == "txt" => {}
                        Err(what) => omissions.push(omission(instance, output.ending, what)),
                    }
                }
                if self.best_bound.is_saved {
                    files.push(("certificate", store.path(CERTIFICATE)));
                }
                files.push(("scenario", store.path(SCENARIO)));
            }
            let (assessment, history) = content.into_findings();
            let outcome = Outcome {
                instance: instance.clone(),
                design: routed.design,
                cost: best.cost,
                violations: best.violations.clone(),
                assessment,
                too_large_to_prove: !instance.is_build_cost() && !Prover::can_handle(instance),
                certificate: None,
                files,
                omissions,
                history,
            };
            Ok((made, outcome))
        };
        let outcome = match store.zip(self.stored) {
            Some((store, known)) => store.finish(known, draw, &mut |moved| on_event(Event::MovedAside(moved)))?,
            None => draw(&self.unsaved.expect("a first design was offered"))?.1,
        };
        Ok(Outcome { certificate: self.best_bound.best, ..outcome })
    }
}
