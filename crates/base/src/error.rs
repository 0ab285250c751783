//! The one error type of the library.

use std::io;
use std::path::{Path, PathBuf};

use crate::setting::Setting;

/// Why a job could not be done. A design that breaks the rules is no error: it gets a verdict.
#[derive(Debug, thiserror::Error)]
#[non_exhaustive]
pub enum Error {
    /// A file's content is unusable.
    #[error("{}{}: {cause}", path.display(), line.map(|line| format!(", line {line}")).unwrap_or_default())]
    Input {
        /// The file at fault.
        path: PathBuf,
        /// The line at fault, from 1, if there is one.
        line: Option<usize>,
        /// What is wrong, and how to fix it.
        cause: String,
    },
    /// A file could not be read or written.
    #[error("cannot {action} {}: {source}", path.display())]
    Io {
        /// What was tried, as a verb.
        action: &'static str,
        /// The file or folder.
        path: PathBuf,
        /// What the system said.
        source: io::Error,
    },
    /// The arguments make no sense.
    #[error("{0}")]
    Usage(String),
    /// The limits admit no design, or none was found.
    #[error("{}: {reason}", if *is_proven { format!("{name} has no valid design") } else { format!("no design was found for {name}") })]
    NoDesign {
        /// The instance's name.
        name: String,
        /// Which limit is too tight.
        reason: String,
        /// Whether it is certain that there is none.
        is_proven: bool,
    },
    /// A design to start from is valid for none of the instances.
    #[error("cannot start from {}: {reason}", path.display())]
    InvalidStart {
        /// The design's file.
        path: PathBuf,
        /// The first rule that it breaks.
        reason: String,
    },
    /// The user's routing program crashed, hung, or gave an answer that cannot be true.
    #[error("{name} {cause}{}", saved.iter().map(|(what, path)| format!("\n  {what}: {}", path.display())).collect::<String>())]
    Heuristic {
        /// The program.
        name: String,
        /// What it did.
        cause: String,
        /// The files that hold the traffic at fault, each with what it is.
        saved: Vec<(&'static str, PathBuf)>,
    },
    /// An independent checker refused one of our own results, which was therefore not saved.
    #[error("internal fault, please report it: {0}")]
    Internal(String),
}

impl Error {
    /// The keys of the settings that could cure it, such as `max_outage`.
    pub fn settings(&self) -> Vec<String> {
        Setting::named_in(&self.to_string())
    }

    /// Lays a fault in data at the door of the file that it came from.
    #[doc(hidden)]
    pub fn from_file(path: &Path) -> impl Fn(Error) -> Error {
        move |error| match error {
            Error::Usage(cause) => Error::in_file(path, cause),
            other => other,
        }
    }

    #[doc(hidden)]
    pub fn in_file(path: &Path, cause: impl Into<String>) -> Error {
        Error::Input { path: path.into(), line: None, cause: cause.into() }
    }

    #[doc(hidden)]
    pub fn at_line(path: &Path, line: usize, cause: impl Into<String>) -> Error {
        Error::Input { path: path.into(), line: Some(line), cause: cause.into() }
    }

    #[doc(hidden)]
    pub fn io(action: &'static str, path: &Path) -> impl FnOnce(io::Error) -> Error {
        move |source| Error::Io { action, path: path.into(), source }
    }
}
