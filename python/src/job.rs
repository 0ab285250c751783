//! A library call on a thread of its own. That thread never touches the interpreter: Python's thread waits for its news
//! without the GIL, so signals, callbacks and a heuristic all run where the caller is.

use std::panic::{AssertUnwindSafe, catch_unwind};
use std::sync::mpsc::{self, Receiver, RecvTimeoutError, Sender};
use std::sync::{Arc, Mutex, OnceLock, PoisonError};
use std::time::Duration;

use pyo3::prelude::*;
use ringwright::{Error, Stop};
use serde_json::Value;

use crate::errors::{raised, with_arguments};

/// As much as a program's main thread has, on which the command makes the same calls.
const STACK_BYTES: usize = 8 << 20;
/// How often a thread that waits for Python's answer looks whether it should stop.
const POLL: Duration = Duration::from_millis(20);

/// What a job has made, on its way to becoming a Python object.
type Product = Box<dyn Fn(Python<'_>) -> PyResult<Py<PyAny>> + Send + Sync>;

#[derive(IntoPyObject)]
enum News {
    /// "progress" with JSON, or "warning" with its text.
    Report(&'static str, String),
    Question(Question),
}

/// A job's line to Python.
#[derive(Clone)]
pub struct Outbox {
    /// Nothing is sent for the job's end, only to wake the reader.
    news: Sender<Option<News>>,
    stop: Stop,
}

impl Outbox {
    pub fn progress(&self, progress: &Value) {
        _ = self.news.send(Some(News::Report("progress", progress.to_string())));
    }

    pub fn warn(&self, warning: impl ToString) {
        _ = self.news.send(Some(News::Report("warning", with_arguments(warning))));
    }

    /// What the Python heuristic answers, unless the job is stopped first.
    pub fn ask(&self, side: usize, network: &Arc<str>, line: String) -> Option<String> {
        let (reply, replies) = mpsc::channel();
        self.news.send(Some(News::Question(Question { network: network.clone(), side, line, reply }))).ok()?;
        while !self.stop.is_requested() {
            match replies.recv_timeout(POLL) {
                Ok(answer) => return Some(answer),
                Err(RecvTimeoutError::Timeout) => {}
                Err(RecvTimeoutError::Disconnected) => self.stop.request(),
            }
        }
        None
    }
}

/// An input for one of the user's functions: the heuristic is side 0, and the other side 1.
#[pyclass(frozen, module = "ringwright._native")]
pub struct Question {
    network: Arc<str>,
    #[pyo3(get)]
    side: usize,
    #[pyo3(get)]
    line: String,
    reply: Sender<String>,
}

#[pymethods]
impl Question {
    #[getter]
    fn network(&self) -> &str {
        &self.network
    }

    /// The network's line can be long, and seldom changes.
    fn has_network_of(&self, other: &Question) -> bool {
        Arc::ptr_eq(&self.network, &other.network)
    }

    fn answer(&self, line: String) {
        _ = self.reply.send(line);
    }
}

#[pyclass(frozen, module = "ringwright._native")]
pub struct Job {
    news: Mutex<Receiver<Option<News>>>,
    stop: Stop,
    end: Arc<OnceLock<Result<Product, Error>>>,
}

impl Job {
    /// For work that has no budget to end early.
    pub fn spawn<T>(work: impl FnOnce(&Outbox) -> Result<T, Error> + Send + 'static) -> PyResult<Job>
    where
        T: for<'py> IntoPyObject<'py> + Clone + Send + Sync + 'static,
    {
        Job::until(Stop::default(), work)
    }

    pub fn until<T>(stop: Stop, work: impl FnOnce(&Outbox) -> Result<T, Error> + Send + 'static) -> PyResult<Job>
    where
        T: for<'py> IntoPyObject<'py> + Clone + Send + Sync + 'static,
    {
        use pyo3::IntoPyObjectExt;
        let ((sender, receiver), end) = (mpsc::channel(), Arc::<OnceLock<_>>::default());
        let job = Job { news: receiver.into(), stop: stop.clone(), end: end.clone() };
        let outbox = Outbox { news: sender, stop };
        std::thread::Builder::new().stack_size(STACK_BYTES).spawn(move || {
            let made = catch_unwind(AssertUnwindSafe(|| work(&outbox))).unwrap_or_else(|panic| {
                let text = panic.downcast_ref::<String>().map(String::as_str).or(panic.downcast_ref::<&str>().copied());
                Err(Error::Internal(text.unwrap_or("a panic").into()))
            });
            _ = end.set(made.map(|made| Box::new(move |py: Python<'_>| made.clone().into_py_any(py)) as Product));
            _ = outbox.news.send(None);
        })?;
        Ok(job)
    }
}

#[pymethods]
impl Job {
    /// All that has come, after waiting so long for the first.
    fn news(&self, py: Python<'_>, seconds: f64) -> Vec<News> {
        py.detach(|| {
            let news = self.news.lock().unwrap_or_else(PoisonError::into_inner);
            let first = news.recv_timeout(Duration::try_from_secs_f64(seconds).unwrap_or_default()).ok();
            first.into_iter().chain(news.try_iter()).flatten().collect()
        })
    }

    fn stop(&self) {
        self.stop.request();
    }

    fn has_ended(&self) -> bool {
        self.end.get().is_some()
    }

    /// Raises the job's error, if it had one. `None` until it has ended.
    fn product(&self, py: Python<'_>) -> PyResult<Option<Py<PyAny>>> {
        self.end.get().map(|end| end.as_ref().map_err(|error| raised(py, error)).and_then(|made| made(py))).transpose()
    }
}

impl Drop for Job {
    fn drop(&mut self) {
        self.stop();
    }
}
