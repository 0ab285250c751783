//! The library's errors and messages in Python's terms.

use pyo3::prelude::*;
use ringwright::{Error, Mention, Setting};

/// A setting's argument has the name of its field in the library, but for a few.
fn argument(setting: Setting) -> &'static str {
    match setting {
        Setting::RuleSet => "rules",
        Setting::Directed => "directed=True",
        Setting::Undirected => "directed=False",
        Setting::LockAll => "lock_all=True",
        Setting::SkipUnplaced => "skip_unplaced=True",
        Setting::Prove => "prove=True",
        Setting::Program => "heuristic",
        other => other.name().rsplit("::").next().unwrap_or_default(),
    }
}

/// A message of the library, with each setting as its keyword argument.
pub fn with_arguments(message: impl ToString) -> String {
    Setting::reword(&message.to_string(), |setting, mention| match (argument(setting), mention) {
        (name, Mention::Wanted) if !name.contains('=') => format!("`{name}=...`"),
        (name, _) => format!("`{name}`"),
    })
}

/// The exception of `ringwright._errors` that stands for an error.
pub fn raised(py: Python<'_>, error: &Error) -> PyErr {
    let exception = || {
        let new = |class: &str| py.import("ringwright._errors")?.getattr(class)?.call1((with_arguments(error),));
        let exception = match error {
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
