//! What each kind of move earns for its time, for those who tune a search. It is off unless `--count-moves` is given.

use std::collections::BTreeMap;
use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::{Mutex, PoisonError};
use std::time::{Duration, Instant};

static IS_ON: AtomicBool = AtomicBool::new(false);
static COUNTS: Mutex<BTreeMap<&str, Count>> = Mutex::new(BTreeMap::new());

#[derive(Default)]
struct Count {
    tries: u64,
    successes: u64,
    gain: f64,
    time: Duration,
}

/// One try of a move.
#[must_use]
pub struct Attempt(Option<Instant>);

impl Attempt {
    #[inline(always)]
    pub fn start() -> Attempt {
        Attempt(IS_ON.load(Ordering::Relaxed).then(Instant::now))
    }

    /// It is a success if the `gain` is positive. That is worked out only while moves are counted.
    #[inline(always)]
    pub fn end(self, name: &'static str, gain: impl FnOnce() -> f64) {
        if let Some(started) = self.0 {
            record(name, started.elapsed(), gain());
        }
    }
}

#[cold]
fn record(name: &'static str, time: Duration, gain: f64) {
    let mut counts = COUNTS.lock().unwrap_or_else(PoisonError::into_inner);
    let count = counts.entry(name).or_default();
    count.tries += 1;
    count.time += time;
    if gain > 0.0 {
        count.successes += 1;
        count.gain += gain;
    }
}

/// Counts the moves of all searches in this process from now on.
pub fn count_moves() {
    IS_ON.store(true, Ordering::Relaxed);
}

/// A Markdown table. Gains are in each search's own unit, and a job's time includes that of its moves.
pub fn counted_moves() -> String {
    let mut table = "| Move | Tries | Successes | Seconds | Gain for each second |\n|---|---|---|---|---|".to_string();
    for (name, Count { tries, successes, gain, time }) in COUNTS.lock().unwrap_or_else(PoisonError::into_inner).iter() {
        let seconds = time.as_secs_f64();
        table += &format!("\n| {name} | {tries} | {successes} | {seconds:.3} | {:.3e} |", gain / seconds);
    }
    table
}
