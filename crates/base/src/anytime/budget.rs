//! When a job must end.

use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};
use std::time::{Duration, Instant};

const DEFAULT_TIME: Duration = Duration::from_secs(10);

/// A switch that ends a job early, from any thread. The job still saves and returns its best answer.
#[derive(Clone, Debug, Default)]
pub struct Stop(Arc<AtomicBool>);

impl Stop {
    /// Asks every job that holds a clone of this switch to end.
    pub fn request(&self) {
        self.0.store(true, Ordering::Relaxed);
    }

    /// Whether [`Stop::request`] was called.
    pub fn is_requested(&self) -> bool {
        self.0.load(Ordering::Relaxed)
    }
}

/// How much a job may spend: wall time from the moment the budget is made, or a count of iterations.
#[derive(Clone, Debug)]
pub struct Budget {
    started: Instant,
    time: Option<Duration>,
    iterations: Option<u64>,
    stop: Stop,
    /// Nobody asked for this time, so it must not cost them their first answer.
    is_default: bool,
}

impl Default for Budget {
    /// Ten seconds from now, or until there is a first answer if that takes longer.
    fn default() -> Budget {
        Budget { is_default: true, ..Budget::time(DEFAULT_TIME) }
    }
}

impl Budget {
    /// Wall time, counted from now.
    pub fn time(time: Duration) -> Budget {
        Budget { started: Instant::now(), time: Some(time), iterations: None, stop: Stop::default(), is_default: false }
    }

    /// A fixed amount of work, which makes a job repeatable by its seed.
    pub fn iterations(iterations: u64) -> Budget {
        Budget { time: None, iterations: Some(iterations), ..Budget::time(Duration::ZERO) }
    }

    /// Reads a time as flags and plans write it: `2.5`, `500ms`, `30s`, `5m` or `1h`.
    ///
    /// # Errors
    /// With advice, if the text is no such time.
    pub fn parse_time(text: &str) -> Result<Duration, String> {
        let time = match text.parse::<f64>() {
            Ok(seconds) => Duration::try_from_secs_f64(seconds).ok(),
            // In capitals, "M" would be months.
            Err(_) => humantime::parse_duration(&text.to_lowercase()).ok(),
        };
        time.ok_or_else(|| "write a time such as 2.5, 500ms, 30s, 5m or 1h".into())
    }

    /// The switch that ends this budget early.
    pub fn stop(&self) -> Stop {
        self.stop.clone()
    }

    /// The time since the budget was made.
    pub fn elapsed(&self) -> Duration {
        self.started.elapsed()
    }

    /// The whole time, if the budget is one of time.
    pub fn time_limit(&self) -> Option<Duration> {
        self.time
    }

    /// The time that remains, if the budget is one of time.
    pub fn time_left(&self) -> Option<Duration> {
        self.time.map(|time| time.saturating_sub(self.elapsed()))
    }

    /// The number of iterations, if the budget is one of iterations.
    pub fn iteration_limit(&self) -> Option<u64> {
        self.iterations
    }

    /// Whether the time is up or a stop was requested.
    #[doc(hidden)]
    pub fn is_over(&self) -> bool {
        self.stop.is_requested() || self.time_left().is_some_and(|left| left.is_zero())
    }

    /// Whether even the work on a first answer is to end.
    #[doc(hidden)]
    pub fn is_over_for_first_answer(&self) -> bool {
        if self.is_default { self.stop.is_requested() } else { self.is_over() }
    }

    /// The budget of job `index`, from 0, out of `count` that run one after another with equal shares. Time that
    /// earlier jobs left over is shared too.
    #[doc(hidden)]
    pub fn part(&self, index: usize, count: usize) -> Budget {
        let time = self.time_left().map(|left| self.elapsed() + left / (count - index) as u32);
        Budget { time, iterations: self.iterations.map(|all| all / count as u64), ..self.clone() }
    }

    /// The same budget, of which this much time is already `spent`.
    #[doc(hidden)]
    pub fn after(&self, spent: Duration) -> Budget {
        Budget { started: self.started.checked_sub(spent).unwrap_or(self.started), ..self.clone() }
    }

    /// The same budget, ending earlier by `reserve` so that results can be written in time.
    #[doc(hidden)]
    pub fn less(&self, reserve: Duration) -> Budget {
        Budget { time: self.time.map(|time| time.saturating_sub(reserve)), ..self.clone() }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_the_default_time_waits_for_a_first_answer() {
        let spent = |budget: Budget| budget.less(DEFAULT_TIME);
        assert!(spent(Budget::time(DEFAULT_TIME)).is_over_for_first_answer());
        let default = spent(Budget::default());
        assert!(default.is_over() && !default.is_over_for_first_answer());
        default.stop().request();
        assert!(default.is_over_for_first_answer());
    }

    #[test]
    fn times_are_read_with_or_without_a_unit() {
        for (text, millis) in [("2.5", 2500), ("500ms", 500), ("1.5s", 1500), ("5M", 300_000), ("1h", 3_600_000)] {
            assert_eq!(Budget::parse_time(text), Ok(Duration::from_millis(millis)), "{text}");
        }
        for text in ["-1", "nan", "inf", "soon", ""] {
            assert!(Budget::parse_time(text).is_err(), "{text}");
        }
    }
}
