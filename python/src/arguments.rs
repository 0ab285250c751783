//! Keyword arguments as Rust values. Every refusal names the argument.

use std::fmt::Display;
use std::path::PathBuf;
use std::str::FromStr;

use pyo3::exceptions::PyTypeError;
use pyo3::prelude::*;
use pyo3::types::{PyDict, PyString};

use crate::errors::usage;

/// So much of a refused value is quoted.
const QUOTED_CHARACTERS: usize = 60;

pub type Value<'py> = Bound<'py, PyAny>;

/// An argument that is `None` counts as not given.
pub struct Arguments<'py> {
    given: Bound<'py, PyDict>,
    known: Vec<&'static str>,
}

/// Text, or a number as text. Ids may be either.
pub fn word(value: &Value<'_>) -> PyResult<String> {
    if !value.is_instance_of::<PyString>() {
        value.extract::<f64>()?;
    }
    value.str()?.extract()
}

/// The items of a collection, or else the value alone.
pub fn items<'py>(value: &Value<'py>) -> PyResult<Vec<Value<'py>>> {
    match value.try_iter() {
        Ok(items) if !value.is_instance_of::<PyString>() => items.collect(),
        _ => Ok(vec![value.clone()]),
    }
}

impl<'py> Arguments<'py> {
    pub fn new(given: Bound<'py, PyDict>) -> Arguments<'py> {
        Arguments { given, known: Vec::new() }
    }

    pub fn py(&self) -> Python<'py> {
        self.given.py()
    }

    /// `read` fails for a value of the wrong type, and gives nothing for a wrong value.
    pub fn take<T>(
        &mut self,
        name: &'static str,
        expected: &str,
        read: impl FnOnce(&Value<'py>) -> PyResult<Option<T>>,
    ) -> PyResult<Option<T>> {
        self.known.push(name);
        let Some(value) = self.given.get_item(name)?.filter(|value| !value.is_none()) else { return Ok(None) };
        let is_wrong_type = match read(&value) {
            Ok(Some(read)) => return Ok(Some(read)),
            Err(error) if !error.is_instance_of::<pyo3::exceptions::PyException>(self.py()) => return Err(error),
            failed => failed.is_err_and(|error| error.is_instance_of::<PyTypeError>(self.py())),
        };
        let quoted: String = value.repr()?.to_string_lossy().chars().take(QUOTED_CHARACTERS).collect();
        let message = format!("`{name}` must be {expected}, not {quoted}");
        Err(if is_wrong_type { PyTypeError::new_err(message) } else { usage(self.py(), message) })
    }

    pub fn count(&mut self, name: &'static str) -> PyResult<Option<usize>> {
        self.take(name, "a whole number from 0 up", |value| value.extract().map(Some))
    }

    pub fn amount(&mut self, name: &'static str) -> PyResult<Option<f64>> {
        let is_amount = |number: &f64| (0.0..f64::INFINITY).contains(number);
        self.take(name, "a finite number from 0 up", |value| Ok(Some(value.extract()?).filter(is_amount)))
    }

    /// A bare 1 is refused, since it could be one percent or a hundred.
    pub fn share(&mut self, name: &'static str) -> PyResult<Option<f64>> {
        self.take(name, "a share below 1 such as 0.01, or a percentage such as '1%'", |value| {
            let text = word(value)?;
            Ok(match text.trim().strip_suffix('%') {
                Some(percent) => percent
                    .trim()
                    .parse()
                    .ok()
                    .filter(|share| (0.0..=100.0).contains(share))
                    .map(|all: f64| all / 100.0),
                None => text.parse().ok().filter(|share| (0.0..1.0).contains(share)),
            })
        })
    }

    pub fn flag(&mut self, name: &'static str) -> PyResult<Option<bool>> {
        self.take(name, "True or False", |value| value.extract().map(Some))
    }

    pub fn path(&mut self, name: &'static str) -> PyResult<Option<PathBuf>> {
        self.take(name, "a path", |value| value.extract().map(Some))
    }

    pub fn paths(&mut self, name: &'static str) -> PyResult<Vec<PathBuf>> {
        self.list(name, "a path or a list of them", |item| item.extract())
    }

    pub fn word(&mut self, name: &'static str) -> PyResult<Option<String>> {
        self.take(name, "text or a number", |value| word(value).map(Some))
    }

    pub fn words(&mut self, name: &'static str) -> PyResult<Vec<String>> {
        self.list(name, "a list of text or numbers", word)
    }

    fn list<T>(
        &mut self,
        name: &'static str,
        expected: &str,
        read: fn(&Value<'py>) -> PyResult<T>,
    ) -> PyResult<Vec<T>> {
        let all = |value: &Value<'py>| items(value)?.iter().map(read).collect::<PyResult<_>>().map(Some);
        Ok(self.take(name, expected, all)?.unwrap_or_default())
    }

    /// A value that the library reads from text, and advises on.
    pub fn parsed<T: FromStr<Err: Display>>(&mut self, name: &'static str) -> PyResult<Option<T>> {
        self.word(name)?.map(|text| self.parse(name, &text)).transpose()
    }

    pub fn all_parsed<T: FromStr<Err: Display>>(&mut self, name: &'static str) -> PyResult<Vec<T>> {
        self.words(name)?.iter().map(|text| self.parse(name, text)).collect()
    }

    fn parse<T: FromStr<Err: Display>>(&self, name: &str, text: &str) -> PyResult<T> {
        text.parse().map_err(|advice| usage(self.py(), format!("`{name}` cannot be '{text}': {advice}")))
    }

    pub fn choice<T: Copy>(&mut self, name: &'static str, choices: &[(&str, T)]) -> PyResult<Option<T>> {
        let names: Vec<String> = choices.iter().map(|(name, _)| format!("'{name}'")).collect();
        self.take(name, &format!("one of {}", names.join(", ")), |value| {
            let given = word(value)?.to_lowercase().replace('_', "-");
            Ok(choices.iter().find(|(name, _)| *name == given).map(|&(_, choice)| choice))
        })
    }

    /// Refuses any argument that was not taken, with a `hint` if none that was has a like name.
    pub fn finish(self, hint: &str) -> PyResult<()> {
        for (name, value) in self.given.iter() {
            let name: String = name.extract()?;
            if !self.known.contains(&&*name) && !value.is_none() {
                let difflib = self.py().import("difflib")?;
                let near: Vec<String> =
                    difflib.call_method1("get_close_matches", (&name, &self.known, 1, 0.75))?.extract()?;
                let hint = near.first().map_or(hint.into(), |near| format!("; did you mean '{near}'?"));
                return Err(PyTypeError::new_err(format!("unexpected keyword argument '{name}'{hint}")));
            }
        }
        Ok(())
    }
}
