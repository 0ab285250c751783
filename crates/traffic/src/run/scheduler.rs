//! Shares the threads between the search and the prover.

use super::options::Options;
use crate::anytime::{Interrupted, Work};
use crate::bound::{self, Prover};
use crate::model::Problem;
use crate::outcome::History;
use crate::replay::Found;
use crate::search::{self, Search};

/// The prover prunes by the best gap, so the search runs alone for this many iterations first.
const HEAD_START: u64 = 60_000;
/// After that, the search gets one iteration for this many of the prover's, which are far quicker.
const PROVER_SHARE: u64 = 100;
/// The opening may construct so many demands for each second of the budget, within these limits. More would take too
/// long to replay and to write, and too much memory.
const DEMANDS_PER_SECOND: f64 = 15_000.0;
const OPENING_DEMANDS: (usize, usize) = (2_000, 120_000);

pub(crate) struct Scheduler<'p> {
    problem: &'p Problem,
    pub search: Search<'p>,
    prover: Option<Prover<'p>>,
    is_refuted: bool,
    target: Option<f64>,
    searched: u64,
    proved: u64,
    pub history: History,
}

/// A job, or its result, for one side.
pub(crate) enum Side<S, P> {
    Search(S),
    Prover(P),
}

impl<'p> Scheduler<'p> {
    pub fn new(problem: &'p Problem, start: Found, options: &Options, prove: bool, seed: u64) -> Scheduler<'p> {
        let seconds = options.budget.time_left().map(|left| left.as_secs_f64());
        let size = seconds.map_or(options.budget.iteration_limit().unwrap_or(0) as usize / 10, |left| {
            (left * DEMANDS_PER_SECOND) as usize
        });
        Scheduler {
            problem,
            search: Search::new(problem, start, seed, size.clamp(OPENING_DEMANDS.0, OPENING_DEMANDS.1)),
            prover: (prove && !problem.has_rival() || problem.is_linear()).then(|| Prover::new(problem)),
            is_refuted: false,
            target: options.target,
            searched: 0,
            proved: 0,
            history: History::default(),
        }
    }

    /// Whether replayed traffic beats the prover's bound by more than rounding, which is a fault in the prover.
    pub fn is_bound_refuted(&self) -> bool {
        self.is_refuted
    }

    /// Takes in any traffic from elsewhere, and drops the prover if the best traffic refutes it.
    pub fn offer(&mut self, found: Option<Found>) {
        found.into_iter().for_each(|found| self.search.offer(found));
        let least = self.search.best.replay.gap - self.problem.tolerance();
        if self.prover.take_if(|prover| prover.bound().is_some_and(|bound| bound < least)).is_some() {
            self.is_refuted = true;
            self.history.bounds.clear();
        }
    }

    /// Within the tolerance, the bound and the gap are the same number.
    pub fn bound(&self) -> Option<f64> {
        self.prover.as_ref()?.bound().map(|bound| bound.max(self.search.best.replay.gap))
    }
}

impl<'p> Work for Scheduler<'p> {
    type Job = Side<search::Job<'p>, bound::Job<'p>>;
    type Done = Side<search::Done<'p>, bound::Done<'p>>;

    const SPEED: f64 = 1e5;

    fn next(&mut self, left: u64) -> Option<Self::Job> {
        let gap = self.search.best.replay.gap;
        let enough = self.target.into_iter().chain(self.bound()).any(|enough| gap + self.problem.tolerance() >= enough);
        let has_pairs = self.problem.is_sampled() || !self.problem.candidates().is_empty();
        if enough || self.problem.watch.fault.get().is_some() {
            return None;
        }
        let is_due =
            self.proved == 0 || self.problem.ecmp.is_some() || self.searched >= HEAD_START + self.proved / PROVER_SHARE;
        let proof = self.prover.as_mut().filter(|_| is_due).and_then(|prover| prover.next(gap));
        self.proved += u64::from(proof.is_some());
        proof.map(Side::Prover).or_else(|| has_pairs.then(|| Side::Search(self.search.next(left))))
    }

    fn run(job: Self::Job, interrupted: Interrupted<'_>) -> (Self::Done, u64) {
        match job {
            Side::Search(job) => {
                let (done, iterations) = job.run(interrupted);
                (Side::Search(done), iterations)
            }
            Side::Prover(job) => {
                let (done, iterations) = job.run(interrupted);
                (Side::Prover(done), iterations)
            }
        }
    }

    fn absorb(&mut self, done: Self::Done, iterations: u64, moment: f64) {
        match done {
            Side::Search(done) => {
                self.searched += iterations;
                self.search.absorb(done, iterations);
                self.offer(None);
            }
            Side::Prover(done) => {
                self.proved += iterations;
                let found = self.prover.as_mut().and_then(|prover| prover.absorb(done));
                self.offer(found);
            }
        }
        let (gap, bound) = (Some(self.search.best.replay.gap), self.bound());
        for (points, value) in [(&mut self.history.gaps, gap), (&mut self.history.bounds, bound)] {
            points.extend(
                value.filter(|&value| points.last().is_none_or(|last| last.1 != value)).map(|value| (moment, value)),
            );
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::anytime::Budget;
    use crate::{Settings, example, search::first_traffic};

    #[test]
    fn a_bound_below_a_replayed_gap_is_dropped() {
        let problem = Problem::new(example(), &Settings::default()).unwrap();
        let options = Options::new(Budget::iterations(1));
        let mut scheduler = Scheduler::new(&problem, first_traffic(&problem).unwrap(), &options, true, 0);
        scheduler.absorb(Side::Prover(bound::Done::Direct(Some(7.0))), 1, 0.0);
        let mut found = first_traffic(&problem).unwrap();
        found.replay.gap = 7.0 + problem.tolerance() / 2.0;
        scheduler.offer(Some(found.clone()));
        assert_eq!((scheduler.bound(), scheduler.is_bound_refuted()), (Some(found.replay.gap), false));
        found.replay.gap = 8.0;
        scheduler.offer(Some(found));
        assert_eq!((scheduler.bound(), scheduler.is_bound_refuted()), (None, true));
    }
}
