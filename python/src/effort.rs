//! What an attack may spend.

use std::num::NonZeroUsize;
use std::time::Duration;

use pyo3::prelude::*;
use pyo3::types::PyDict;
use ringwright::Budget;

use crate::arguments::{Arguments, word};
use crate::errors::usage;
use ringwright::cli::MAX_THREADS;

/// Making one starts the clock, so that reading the input counts, as it does for the command.
#[pyclass(frozen, module = "ringwright._native")]
pub struct Effort {
    pub budget: Budget,
    pub seed: u64,
    pub threads: Option<NonZeroUsize>,
}

#[pymethods]
impl Effort {
    #[new]
    fn new(arguments: Bound<'_, PyDict>) -> PyResult<Effort> {
        let mut given = Arguments::new(arguments);
        let time = given.take("time", "seconds from 0 up, a timedelta, or text such as '500ms' or '5m'", |value| {
            value.extract::<Duration>().map(Some).or_else(|_| Ok(Budget::parse_time(&word(value)?).ok()))
        })?;
        let budget = match (time, given.count("iterations")?) {
            (Some(_), Some(_)) => return Err(usage(given.py(), "give `time` or `iterations`, not both".into())),
            (_, Some(iterations)) => Budget::iterations(iterations as u64),
            (time, None) => time.map(Budget::time).unwrap_or_default(),
        };
        let threads = given.take("threads", &format!("a whole number from 1 to {MAX_THREADS}"), |value| {
            Ok(NonZeroUsize::new(value.extract()?).filter(|threads| threads.get() as u64 <= MAX_THREADS))
        })?;
        let seed = given.take("seed", "a whole number from 0 to 2**64 - 1", |value| value.extract().map(Some))?;
        Ok(Effort { budget, seed: seed.unwrap_or(0), threads })
    }
}
