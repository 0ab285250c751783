//! Flags that several commands share.

use std::num::NonZeroUsize;
use std::time::Duration;

use crate::{Budget, Stop};

/// The heading of the flags that most runs need. `--help` lists those without one first.
pub const FIRST_RUN: Option<&str> = None;
/// Longer than any loop of any instance.
const MAX_METRES: f64 = 1e15;
pub const DEFAULT_TIME: Duration = Duration::from_secs(10);
/// Far more than any machine has cores; a mistyped count should not exhaust the system's threads.
pub const MAX_THREADS: u64 = 1024;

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
        let budget =
            self.iterations.map_or_else(|| Budget::time(self.time.unwrap_or(DEFAULT_TIME)), Budget::iterations);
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

/// A percentage, as a share from 0 to 1. A bare number is refused, since 0.5 could be a half or half a percent.
pub fn parse_share(text: &str) -> Result<f64, String> {
    let number = text.trim().strip_suffix('%').or((text.parse() == Ok(0.0)).then_some(text));
    let percent = number.and_then(|number| number.trim().replace(',', ".").parse::<f64>().ok());
    let share = percent.filter(|percent| (0.0..=100.0).contains(percent)).map(|percent| percent / 100.0);
    share.ok_or_else(|| "write a percentage from 0% to 100%, with its sign, such as 1% or 0.5%".into())
}

pub fn parse_metres(text: &str) -> Result<f64, String> {
    let text = text.trim().to_lowercase();
    let (number, unit) = text.strip_suffix("km").map_or((text.trim_end_matches('m'), 1.0), |number| (number, 1000.0));
    let metres = number.trim().parse::<f64>().ok().filter(|number| number.is_finite() && *number >= 0.0);
    match metres.ok_or("write a length such as 8000, 8000m or 7.5km")? * unit {
        metres if metres > MAX_METRES => Err(format!("that is above the limit of {MAX_METRES:e} m; write less")),
        metres => Ok(metres),
    }
}
