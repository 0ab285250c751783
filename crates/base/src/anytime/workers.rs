//! Runs a search on several threads, as a stream of short jobs.

use std::num::NonZeroUsize;
use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::{Mutex, MutexGuard, PoisonError, mpsc};
use std::thread;
use std::time::{Duration, Instant};

use super::budget::Budget;
use crate::error::Error;

/// How often results are saved and progress is reported. More often loses less to a kill, and writes more.
const WATCH_INTERVAL: Duration = Duration::from_millis(50);
/// The assumed speed counts as this many seconds of measurement, which steadies the first estimates.
const PRIOR_SECONDS: f64 = 0.01;

/// Far more than any machine has cores; a mistyped count should not exhaust the system's threads.
pub const MAX_THREADS: u64 = 1024;

/// As many as are asked for, or else as many as the process has cores.
pub fn thread_count(threads: Option<NonZeroUsize>) -> NonZeroUsize {
    threads.or_else(|| thread::available_parallelism().ok()).unwrap_or(NonZeroUsize::MIN)
}

/// Says whether a job should return now, with whatever it has.
pub type Interrupted<'a> = &'a dyn Fn() -> bool;

/// A search that hands out jobs and learns from their results. Its effort is counted in iterations of its choosing.
pub trait Work: Send {
    type Job: Send;
    type Done: Send;

    /// A first guess at one thread's iterations per second.
    const SPEED: f64;

    /// The next job, given about how many iterations are left; or none, to end the run.
    fn next(&mut self, left: u64) -> Option<Self::Job>;

    /// Does a job, and says how many iterations it took.
    fn run(job: Self::Job, interrupted: Interrupted<'_>) -> (Self::Done, u64);

    /// Takes in a result at a moment: the seconds so far, or under a budget of iterations the iterations.
    fn absorb(&mut self, done: Self::Done, iterations: u64, moment: f64);
}

/// A search with its threads and its budget.
pub struct Workers<W> {
    budget: Budget,
    threads: usize,
    state: Mutex<State<W>>,
    ended: AtomicBool,
}

struct State<W> {
    work: W,
    spent: u64,
    /// The threads' time in finished jobs.
    busy: Duration,
}

/// Ends the run when dropped, so that one thread's end or panic is every thread's.
struct EndOnDrop<'a>(&'a AtomicBool);

impl Drop for EndOnDrop<'_> {
    fn drop(&mut self) {
        self.0.store(true, Ordering::Relaxed);
    }
}

impl<W: Work> Workers<W> {
    pub fn new(work: W, budget: Budget, threads: Option<NonZeroUsize>) -> Workers<W> {
        let threads = thread_count(threads).get();
        let state = Mutex::new(State { work, spent: 0, busy: Duration::ZERO });
        Workers { budget, threads, state, ended: AtomicBool::new(false) }
    }

    pub fn budget(&self) -> &Budget {
        &self.budget
    }

    fn lock(&self) -> MutexGuard<'_, State<W>> {
        // A panic is raised again when its thread is joined.
        self.state.lock().unwrap_or_else(PoisonError::into_inner)
    }

    /// Looks at the search between jobs. Every thread may be waiting meanwhile, so `look` should be quick.
    pub fn with<T>(&self, look: impl FnOnce(&mut W) -> T) -> T {
        look(&mut self.lock().work)
    }

    /// The present moment, as [`Work::absorb`] counts it.
    pub fn moment(&self) -> f64 {
        if self.budget.iteration_limit().is_some() {
            self.lock().spent as f64
        } else {
            self.budget.elapsed().as_secs_f64()
        }
    }

    /// The share of the budget that is spent.
    pub fn done(&self) -> f64 {
        let whole = match self.budget.iteration_limit() {
            Some(limit) => limit as f64,
            None => self.moment() + self.budget.time_left().unwrap_or_default().as_secs_f64(),
        };
        (self.moment() / whole).min(1.0)
    }

    /// Works until the budget or the search ends. `watch` runs on this thread: first, often in between, and last.
    pub fn run(&self, mut watch: impl FnMut() -> Result<(), Error>) -> Result<(), Error> {
        let (working, all_ended) = mpsc::channel::<()>();
        thread::scope(|scope| {
            let _end = EndOnDrop(&self.ended);
            let limit = self.budget.iteration_limit();
            for working in vec![working; if limit.is_some() { 1 } else { self.threads }] {
                scope.spawn(move || {
                    let _held = (working, EndOnDrop(&self.ended));
                    match limit {
                        Some(limit) => self.work_in_rounds(limit),
                        None => self.work_freely(),
                    }
                });
            }
            watch()?;
            while all_ended.recv_timeout(WATCH_INTERVAL) == Err(mpsc::RecvTimeoutError::Timeout) {
                watch()?;
            }
            watch()
        })
    }

    fn interrupted(&self) -> bool {
        self.ended.load(Ordering::Relaxed) || self.budget.is_over()
    }

    /// Against the clock, no thread ever waits for another's job.
    fn work_freely(&self) {
        let mut state = self.lock();
        while !self.interrupted() {
            let speed = (state.spent as f64 + W::SPEED * PRIOR_SECONDS) / (state.busy.as_secs_f64() + PRIOR_SECONDS);
            let left = self.budget.time_left().unwrap_or_default().as_secs_f64() * self.threads as f64 * speed;
            let Some(job) = state.work.next(left as u64) else { return };
            drop(state);
            let started = Instant::now();
            let (done, iterations) = W::run(job, &|| self.interrupted());
            state = self.lock();
            state.spent += iterations;
            state.busy += started.elapsed();
            state.work.absorb(done, iterations, self.budget.elapsed().as_secs_f64());
        }
    }

    /// For a repeatable run, each round's results are taken in the order in which its jobs were given.
    fn work_in_rounds(&self, limit: u64) {
        while !self.interrupted() {
            let mut state = self.lock();
            let left = limit.saturating_sub(state.spent);
            let jobs: Vec<W::Job> =
                (0..self.threads).map_while(|_| state.work.next(left).filter(|_| left > 0)).collect();
            drop(state);
            if jobs.is_empty() {
                return;
            }
            let results: Vec<_> = thread::scope(|scope| {
                let running: Vec<_> =
                    jobs.into_iter().map(|job| scope.spawn(|| W::run(job, &|| self.interrupted()))).collect();
                running
                    .into_iter()
                    .map(|job| job.join().unwrap_or_else(|panic| std::panic::resume_unwind(panic)))
                    .collect()
            });
            let state = &mut *self.lock();
            for (done, iterations) in results {
                state.spent += iterations.max(1);
                state.work.absorb(done, iterations, state.spent as f64);
            }
        }
    }
}
