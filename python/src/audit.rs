//! `audit`, and what becomes of one.

use std::path::PathBuf;
use std::sync::Arc;

use pyo3::exceptions::PyTypeError;
use pyo3::prelude::*;
use pyo3::types::PyDict;
use ringwright::fibre::front_end::is_for_audit;
use ringwright::fibre::{self, AuditOptions, Scenario};
use serde_json::json;

use crate::arguments::{Arguments, Input};
use crate::errors::with_arguments;
use crate::job::Job;
use crate::keys::Keys;

#[derive(Clone)]
#[pyclass(frozen, module = "ringwright._native")]
pub struct Audited(Arc<fibre::Audit>);

/// `own` has the audit's own options, and `arguments` the scenario's.
#[pyfunction]
pub fn audit(sites: Input, cables: Input, own: Bound<'_, PyDict>, arguments: Bound<'_, PyDict>) -> PyResult<Job> {
    for name in arguments.keys() {
        let name: String = name.extract()?;
        if Scenario::key(&name).is_ok_and(|key| !is_for_audit(key)) {
            return Err(PyTypeError::new_err(format!("unexpected keyword argument '{name}'")));
        }
    }
    let (keys, mut own, mut options) =
        (Keys::new(&arguments, false)?, Arguments::new(own), AuditOptions::new(cables.0));
    (options.cables_layer, options.fixes) = (own.word("cables_layer")?, own.count("fixes")?);
    Job::spawn(move |outbox| {
        let mut scenario = if Scenario::is_file(&sites.0) { Scenario::read(sites.0)? } else { Scenario::new(sites.0) };
        keys.lay_over(&mut scenario);
        let audit = fibre::audit(&scenario, &options)?;
        for warning in &audit.findings.warnings {
            outbox.warn(warning);
        }
        Ok(Audited(audit.into()))
    })
}

#[pymethods]
impl Audited {
    /// As JSON.
    fn summary(&self) -> String {
        let mut summary = json!(self.0.findings);
        summary["warnings"] = self.0.findings.warnings.iter().map(with_arguments).collect();
        summary.to_string()
    }

    fn page(&self) -> String {
        self.0.page()
    }

    fn geojson(&self) -> String {
        self.0.geojson()
    }

    fn save(&self, folder: PathBuf) -> PyResult<Job> {
        let audit = self.0.clone();
        Job::spawn(move |outbox| audit.save(&folder, |moved| outbox.warn(moved)))
    }
}
