//! Keyword arguments as a scenario's keys, by rule: none is listed here.

use std::time::Duration;

use pyo3::exceptions::PyTypeError;
use pyo3::prelude::*;
use pyo3::types::{PyBool, PyDict, PyList, PyString, PyTuple};
use ringwright::fibre::Scenario;
use ringwright::fibre::front_end::{Given, KEYS, Key, Shape, Stage};

use crate::arguments::{Value, items, quoted, share, source, word};
use crate::errors::usage;

/// Values that their keys have accepted.
#[derive(Clone)]
pub struct Keys(Vec<(&'static Key<Scenario>, Given)>);

fn single(key: &Key<Scenario>, value: &Value<'_>) -> PyResult<Given> {
    Ok(if key.is_source {
        Given::Source(source(value)?)
    } else if key.shape == Shape::Switch || value.is_instance_of::<PyBool>() {
        Given::Switch(value.extract()?)
    } else if key.has_parts() && (value.is_instance_of::<PyTuple>() || value.is_instance_of::<PyList>()) {
        Given::List(items(value)?.iter().map(|part| single(key, part)).collect::<PyResult<_>>()?)
    } else if let Ok(time) = value.extract::<Duration>() {
        Given::Text(format!("{}s", time.as_secs_f64()))
    } else if let (Some(share), "PERCENT") = (share(&word(value)?), key.value_name) {
        Given::Text(format!("{}%", share * 100.0))
    } else {
        Given::Text(word(value)?)
    })
}

fn given(key: &Key<Scenario>, value: &Value<'_>) -> PyResult<Given> {
    let is_preset = key.preset.is_some() && (value.is_instance_of::<PyBool>() || value.is_instance_of::<PyString>());
    if key.shape != Shape::Several || is_preset {
        return single(key, value);
    }
    let Ok(pairs) = value.cast::<PyDict>() else {
        return items(value)?.iter().map(|item| single(key, item)).collect::<PyResult<_>>().map(Given::List);
    };
    let pairs =
        pairs.copy()?.iter().map(|(name, value)| Ok(Given::Text(format!("{}={}", word(&name)?, word(&value)?))));
    pairs.collect::<PyResult<_>>().map(Given::List)
}

impl Keys {
    /// An argument that is `None` counts as not given. Those of the search are refused unless it `searches`.
    pub fn new(arguments: &Bound<'_, PyDict>, searches: bool) -> PyResult<Keys> {
        let (py, mut trial) = (arguments.py(), Scenario::default());
        let mut keys: Vec<(&Key<Scenario>, Given)> = Vec::new();
        for (name, value) in arguments.copy()?.iter().filter(|(_, value)| !value.is_none()) {
            let name: String = name.extract()?;
            let unexpected = |nearest: Option<&str>| {
                let hint = nearest.map(|nearest| format!("; did you mean '{}'?", argument(nearest)));
                PyTypeError::new_err(format!("unexpected keyword argument '{name}'{}", hint.unwrap_or_default()))
            };
            let key = Scenario::key(&name).map_err(unexpected)?;
            if !is_argument(key) || (key.stage == Stage::Search && !searches) {
                return Err(unexpected(None));
            }
            let given = match given(key, &value) {
                Err(error) if error.is_instance_of::<pyo3::exceptions::PyException>(py) => {
                    return Err(PyTypeError::new_err(format!(
                        "`{name}` cannot be {}, which has the wrong type",
                        quoted(&value)?
                    )));
                }
                given => given?,
            };
            if let Err(fix) = trial.set(key, given.clone()) {
                return Err(usage(py, format!("`{name}` cannot be {}: {fix}", quoted(&value)?)));
            }
            let rival =
                Scenario::alternative_to(key).filter(|other| keys.iter().any(|(set, _)| set.name == other.name));
            if let Some(other) = rival {
                return Err(usage(py, format!("give `{}` or `{name}`, not both", other.name)));
            }
            keys.push((key, given));
        }
        Ok(Keys(keys))
    }

    pub fn lay_over(&self, scenario: &mut Scenario) {
        scenario.set_all(&self.0).expect("they have been accepted");
    }
}

/// The input is no keyword argument.
fn is_argument(key: &Key<Scenario>) -> bool {
    !["sites", "example"].contains(&key.name)
}

/// How Python spells a key.
pub fn argument(key: &str) -> &str {
    ringwright::fibre::front_end::PLURALS
        .iter()
        .find(|(_, singular)| *singular == key)
        .map_or(key, |(plural, _)| plural)
}

/// Every keyword argument of a scenario.
#[pyfunction]
pub fn argument_names() -> Vec<&'static str> {
    KEYS.iter().filter(|key| is_argument(key)).map(|key| argument(key.name)).collect()
}
