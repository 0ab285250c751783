//! Keyword arguments as Rust values. Every refusal names the argument.

use std::fmt::Display;
use std::path::PathBuf;
use std::str::FromStr;

use pyo3::exceptions::PyTypeError;
use pyo3::prelude::*;
use pyo3::types::{PyDict, PyString};
use ringwright::Source;
use ringwright::fibre::front_end::parse_share;

use crate::errors::usage;

/// So much of a refused value is quoted.
const QUOTED_CHARACTERS: usize = 60;

pub type Value<'py> = Bound<'py, PyAny>;

/// An argument that is `None` counts as not given.
pub struct Arguments<'py> {
    given: Bound<'py, PyDict>,
    known: Vec<&'static str>,
}

/// Bytes that stand for a file of this name.
#[pyclass(frozen, module = "ringwright._native")]
pub struct Data(Source);

#[pymethods]
impl Data {
    #[new]
    fn new(file_name: &str, bytes: &[u8]) -> Data {
        Data(Source::bytes(file_name, bytes))
    }
}

/// A path, or [`Data`].
pub fn source(value: &Value<'_>) -> PyResult<Source> {
    match value.cast::<Data>() {
        Ok(data) => Ok(data.get().0.clone()),
        Err(_) => value.extract::<PathBuf>().map(Source::from),
    }
}

#[derive(FromPyObject)]
pub struct Input(#[pyo3(from_py_with = source)] pub Source);

/// The start of a refused value.
pub fn quoted(value: &Value<'_>) -> PyResult<String> {
    Ok(value.repr()?.to_string_lossy().chars().take(QUOTED_CHARACTERS).collect())
}

/// A percentage, or a share below 1. A bare 1 could be one percent or a hundred.
pub fn share(text: &str) -> Option<f64> {
    parse_share(text).ok().or_else(|| text.parse().ok().filter(|share| (0.0..1.0).contains(share)))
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
        let message = format!("`{name}` must be {expected}, not {}", quoted(&value)?);
        Err(if is_wrong_type { PyTypeError::new_err(message) } else { usage(self.py(), message) })
    }

    pub fn count(&mut self, name: &'static str) -> PyResult<Option<usize>> {
        self.take(name, "a whole number from 0 up", |value| value.extract().map(Some))
    }

    pub fn amount(&mut self, name: &'static str) -> PyResult<Option<f64>> {
        let is_amount = |number: &f64| (0.0..f64::INFINITY).contains(number);
        self.take(name, "a finite number from 0 up", |value| Ok(Some(value.extract()?).filter(is_amount)))
    }

    pub fn share(&mut self, name: &'static str) -> PyResult<Option<f64>> {
        self.take(name, "a share below 1 such as 0.01, or a percentage such as '1%'", |value| Ok(share(&word(value)?)))
    }

    pub fn flag(&mut self, name: &'static str) -> PyResult<Option<bool>> {
        self.take(name, "True or False", |value| value.extract().map(Some))
    }

    pub fn path(&mut self, name: &'static str) -> PyResult<Option<PathBuf>> {
        self.take(name, "a path", |value| value.extract().map(Some))
    }

    pub fn source(&mut self, name: &'static str) -> PyResult<Option<Source>> {
        self.take(name, "a path", |value| source(value).map(Some))
    }

    pub fn sources(&mut self, name: &'static str) -> PyResult<Vec<Source>> {
        self.list(name, "a path or a list of them", source)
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

    /// Refuses any argument that was not taken.
    pub fn finish(self) -> PyResult<()> {
        for (name, value) in self.given.iter() {
            let name: String = name.extract()?;
            if !self.known.contains(&&*name) && !value.is_none() {
                let difflib = self.py().import("difflib")?;
                let near: Vec<String> =
                    difflib.call_method1("get_close_matches", (&name, &self.known, 1, 0.75))?.extract()?;
                let hint = near.first().map_or(String::new(), |near| format!("; did you mean '{near}'?"));
                return Err(PyTypeError::new_err(format!("unexpected keyword argument '{name}'{hint}")));
            }
        }
        Ok(())
    }
}
