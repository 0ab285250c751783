//! What a run needs of a search.

use std::sync::{Arc, Mutex, MutexGuard, PoisonError};

use crate::anytime::Interrupted;
use crate::problem::{Cost, Design, Score};

/// A search always has a valid design. It improves that by short jobs, of which several may run at once.
pub(crate) trait Search: Send {
    type Job: Send;
    type Done: Send;

    /// With the value that it leaves out, unless there is a budget.
    fn cost(&self) -> Cost;

    fn score(&self) -> Score {
        (0, self.cost())
    }

    /// Gives the best design later on, so that no thread waits while a large one is copied.
    fn snapshot(&self) -> Snapshot;

    /// Whether anything is free to change. If not, no job is asked for.
    fn has_choices(&self) -> bool;

    /// Takes in a valid design from elsewhere.
    fn adopt(&mut self, design: &Design);

    /// The next job, given about how many moves are left.
    fn next(&mut self, left: u64) -> Self::Job;

    /// Does a job, and says how many moves it took.
    fn run(job: Self::Job, interrupted: Interrupted<'_>) -> (Self::Done, u64);

    fn absorb(&mut self, done: Self::Done, moves: u64);
}

pub(crate) type Snapshot = Box<dyn FnOnce() -> Design>;

/// A job of any search. It gives the way to hand its result back, and the moves that it took.
pub(crate) type Job<'p> = Box<dyn FnOnce(Interrupted<'_>) -> (Absorb<'p>, u64) + Send + 'p>;
pub(crate) type Absorb<'p> = Box<dyn FnOnce() + Send + 'p>;

/// Any search, without the types of its jobs.
pub(crate) struct Running<'p>(Arc<dyn AnySearch<'p> + 'p>);

trait AnySearch<'p>: Send + Sync {
    fn cost(&self) -> Cost;
    fn score(&self) -> Score;
    fn snapshot(&self) -> Snapshot;
    fn has_choices(&self) -> bool;
    fn adopt(&self, design: &Design);
    fn next(self: Arc<Self>, left: u64) -> Job<'p>;
}

/// Whoever hands out jobs and takes them back holds a lock of their own, so nobody waits for this one.
fn lock<S>(search: &Mutex<S>) -> MutexGuard<'_, S> {
    search.lock().unwrap_or_else(PoisonError::into_inner)
}

impl<'p, S: Search + 'p> AnySearch<'p> for Mutex<S> {
    fn cost(&self) -> Cost {
        lock(self).cost()
    }

    fn score(&self) -> Score {
        lock(self).score()
    }

    fn snapshot(&self) -> Snapshot {
        lock(self).snapshot()
    }

    fn has_choices(&self) -> bool {
        lock(self).has_choices()
    }

    fn adopt(&self, design: &Design) {
        lock(self).adopt(design);
    }

    fn next(self: Arc<Self>, left: u64) -> Job<'p> {
        let job = lock(&self).next(left);
        Box::new(move |interrupted| {
            let (done, moves) = S::run(job, interrupted);
            (Box::new(move || lock(&self).absorb(done, moves)), moves)
        })
    }
}

impl<'p> Running<'p> {
    pub fn new(search: impl Search + 'p) -> Running<'p> {
        Running(Arc::new(Mutex::new(search)))
    }

    pub fn cost(&self) -> Cost {
        self.0.cost()
    }

    pub fn score(&self) -> Score {
        self.0.score()
    }

    pub fn snapshot(&self) -> Snapshot {
        self.0.snapshot()
    }

    pub fn design(&self) -> Design {
        self.snapshot()()
    }

    pub fn has_choices(&self) -> bool {
        self.0.has_choices()
    }

    pub fn adopt(&mut self, design: &Design) {
        self.0.adopt(design);
    }

    pub fn next(&mut self, left: u64) -> Job<'p> {
        self.0.clone().next(left)
    }
}
