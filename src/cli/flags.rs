//! Flags that several commands share.

use std::num::NonZeroUsize;
use std::time::Duration;

use ringwright_base::anytime::MAX_THREADS;

pub use crate::fibre::front_end::parse_share;
use crate::{Budget, Stop};

/// The heading of the flags that most runs need. `--help` lists those without one first.
pub const FIRST_RUN: Option<&str> = None;

#[derive(clap::Args)]
#[command(next_help_heading = "Search")]
pub struct EffortFlags {
    /// Wall time for the whole command: 2.5, 500ms, 30s, 5m or 1h [default: 10s]
    #[arg(long, value_name = "T", value_parser = Budget::parse_time, allow_hyphen_values = true, help_heading = FIRST_RUN)]
    time: Option<Duration>,
    /// A fixed amount of work in place of --time; the same seed and threads then give the same bytes
    #[arg(long, value_name = "N", conflicts_with = "time")]
    iterations: Option<u64>,
    /// How many threads to use [default: the cores that the process may use]
    #[arg(long, value_name = "N", value_parser = clap::value_parser!(u64).range(1..=MAX_THREADS))]
    threads: Option<u64>,
    /// The seed of all random choices
    #[arg(long, value_name = "N", default_value_t = 0)]
    pub seed: u64,
}

impl EffortFlags {
    /// Starts the clock, and lets Ctrl-C and SIGTERM end the budget.
    pub fn start(&self) -> Budget {
        let budget = self.iterations.map(Budget::iterations).or(self.time.map(Budget::time)).unwrap_or_default();
        stop_on_signals(budget.stop());
        budget
    }

    pub fn threads(&self) -> Option<NonZeroUsize> {
        self.threads.and_then(|threads| NonZeroUsize::new(threads as usize))
    }
}

/// Lets Ctrl-C and SIGTERM throw the switch.
pub fn stop_on_signals(stop: Stop) {
    if let Err(error) = ctrlc::set_handler(move || stop.request()) {
        super::output::remark(&format!("warning: Ctrl-C will end the run without a summary: {error}"));
    }
}
