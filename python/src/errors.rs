//! The library's errors and messages in Python's terms.

use pyo3::prelude::*;
use ringwright::{Error, Setting};

use crate::keys::argument;

/// Settings that a message asks to be switched on or off.
const SPELT_OTHERWISE: [(&str, &str); 6] = [
    ("directed", "directed=True"),
    ("undirected", "directed=False"),
    ("lock_all", "lock_all=True"),
    ("skip_unplaced", "skip_unplaced=True"),
    ("copy_inputs", "copy_inputs=True"),
    ("prove", "prove=True"),
];

/// A message of the library, with each setting as its keyword argument.
pub fn with_arguments(message: impl ToString) -> String {
    Setting::reword(&message.to_string(), |key, is_wanted| {
        let name = if key == Setting::Program.key() { "heuristic" } else { argument(key) };
        match SPELT_OTHERWISE.iter().find(|(own, _)| *own == key) {
            Some((_, spelt)) => format!("`{spelt}`"),
            None if is_wanted => format!("`{name}=...`"),
            None => format!("`{name}`"),
        }
    })
}

/// The exception of `ringwright._errors` that stands for an error.
pub fn raised(py: Python<'_>, error: &Error) -> PyErr {
    let exception = || {
        let new = |class: &str| py.import("ringwright._errors")?.getattr(class)?.call1((with_arguments(error),));
        let exception = match error {
            // What was never a file has neither path nor lines.
            Error::Input { path, cause, .. } if path.to_string_lossy().starts_with('`') => py
                .import("ringwright._errors")?
                .getattr("InputError")?
                .call1((with_arguments(format!("{}: {cause}", path.display())),))?,
            Error::Input { path, line, .. } => {
                let exception = new("InputError")?;
                exception.setattr("path", path)?;
                exception.setattr("line", line)?;
                exception
            }
            Error::Io { path, source, .. } => {
                let is_missing = source.kind() == std::io::ErrorKind::NotFound;
                let exception = new(if is_missing { "MissingFileError" } else { "FileError" })?;
                exception.setattr("path", path)?;
                exception.setattr("errno", source.raw_os_error())?;
                exception
            }
            Error::NoDesign { is_proven, .. } => {
                let exception = new("NoDesignError")?;
                exception.setattr("is_proven", is_proven)?;
                exception
            }
            Error::Usage(_) => new("UsageError")?,
            Error::InvalidStart { .. } => new("InvalidStartError")?,
            Error::Heuristic { .. } => new("HeuristicError")?,
            _ => new("InternalError")?,
        };
        Ok(PyErr::from_value(exception))
    };
    exception().unwrap_or_else(|fault| fault)
}

pub fn usage(py: Python<'_>, message: String) -> PyErr {
    raised(py, &Error::Usage(message))
}
