//! Fibre instances: from files, from arrays, and under another scenario.

use std::path::PathBuf;
use std::sync::Arc;

use pyo3::prelude::*;
use pyo3::pybacked::PyBackedBytes;
use pyo3::types::PyDict;
use ringwright::Error;
use ringwright::fibre::{self, MatrixBuilder, Metric, Positions, Scenario, Site, SiteKind, front_end};

use crate::arguments::{Arguments, Input, Value, items, word};
use crate::errors::{raised, usage, with_arguments};
use crate::job::{Job, Outbox};
use crate::keys::Keys;

#[derive(Clone)]
#[pyclass(frozen, from_py_object, module = "ringwright._native")]
pub struct Instance(pub Arc<fibre::Instance>);

/// Passes on the warnings that are not `known`.
fn announced(instance: fibre::Instance, known: &[String], outbox: &Outbox) -> Instance {
    for warning in instance.warnings().iter().filter(|warning| !known.contains(warning)) {
        outbox.warn(warning);
    }
    Instance(instance.into())
}

/// Without `sites`, the example.
#[pyfunction]
pub fn read(sites: Option<Input>, arguments: Bound<'_, PyDict>, searches: bool) -> PyResult<Job> {
    let keys = Keys::new(&arguments, searches)?;
    Job::spawn(move |outbox| {
        let mut scenario = Scenario::default();
        match sites {
            Some(Input(file)) if Scenario::is_file(&file) => scenario = Scenario::read(file)?,
            Some(Input(sites)) => scenario.sites = Some(sites),
            None => scenario.example = true,
        }
        keys.lay_over(&mut scenario);
        Ok(announced(fibre::Instance::read(&scenario)?, &[], outbox))
    })
}

#[pyfunction]
pub fn generate(out: PathBuf, arguments: Bound<'_, PyDict>) -> PyResult<Job> {
    let mut given = Arguments::new(arguments);
    let (towers, hubs, seed) =
        (given.count("towers")?.unwrap_or(0), given.count("hubs")?, given.count("seed")?.unwrap_or(0));
    let streets = given.path("streets")?;
    Job::spawn(move |outbox| {
        for moved in front_end::write_city(towers, hubs, seed as u64, &out, streets.as_deref())? {
            outbox.warn(moved);
        }
        Ok(out)
    })
}

/// What a matrix and points have in common.
struct Sites {
    kinds: Vec<SiteKind>,
    demands: Option<Vec<u32>>,
}

impl Sites {
    fn new(count: usize, arguments: Bound<'_, PyDict>) -> PyResult<Sites> {
        let mut given = Arguments::new(arguments);
        let expected = format!("a list of site numbers below {count}");
        let hubs = given.take("hubs", &expected, |value| {
            // As text, a mask of True and False is not taken for the sites 1 and 0.
            let hubs = items(value)?.iter().map(|hub| Ok(word(hub)?.parse()?)).collect::<PyResult<Vec<usize>>>()?;
            Ok(Some(hubs).filter(|hubs| !hubs.is_empty() && hubs.iter().all(|&hub| hub < count)))
        })?;
        let mut kinds = vec![SiteKind::Tower; count];
        for hub in hubs.ok_or_else(|| usage(given.py(), format!("`hubs` must be given, as {expected}")))? {
            kinds[hub] = SiteKind::Hub;
        }
        let demands = given.take("demands", &format!("{count} whole numbers from 0 up"), |value| {
            let whole = |demand: f64| Some(demand as u32).filter(|&whole| f64::from(whole) == demand);
            let demands =
                items(value)?.iter().map(|item| item.extract().map(whole)).collect::<PyResult<Option<Vec<_>>>>()?;
            Ok(demands.filter(|demands| demands.len() == count))
        })?;
        Ok(Sites { kinds, demands })
    }

    fn finish(
        self,
        keys: Keys,
        build: impl FnOnce(Vec<SiteKind>) -> Result<fibre::Instance, Error> + Send + 'static,
    ) -> PyResult<Job> {
        Job::spawn(move |outbox| {
            let mut instance = build(self.kinds)?;
            if let Some(demands) = self.demands {
                instance = instance.with_demands(demands)?;
            }
            Ok(announced(instance.with(|scenario| keys.lay_over(scenario))?, &[], outbox))
        })
    }
}

/// Each of the `rows` holds the bytes of its 64-bit floats. `sites` has the hubs and the demands.
#[pyfunction]
pub fn from_matrix(
    rows: &Value<'_>,
    count: usize,
    points: Option<Vec<[f64; 2]>>,
    sites: Bound<'_, PyDict>,
    arguments: Bound<'_, PyDict>,
    searches: bool,
) -> PyResult<Job> {
    let (sites, keys, mut scenario) =
        (Sites::new(count, sites)?, Keys::new(&arguments, searches)?, Scenario::default());
    keys.lay_over(&mut scenario);
    let fault = |error| raised(rows.py(), &error);
    let mut matrix = MatrixBuilder::new(sites.kinds.clone(), scenario.scale.unwrap_or(1.0)).map_err(fault)?;
    for row in rows.try_iter()? {
        let row: PyBackedBytes = row?.extract()?;
        matrix.add_row(row.as_chunks().0.iter().copied().map(f64::from_ne_bytes)).map_err(fault)?;
    }
    sites.finish(keys, |_| matrix.build("matrix", points.map_or(Positions::Unknown, Positions::Plane)))
}

#[pyfunction]
pub fn from_points(points: Vec<[f64; 2]>, sites: Bound<'_, PyDict>, arguments: Bound<'_, PyDict>) -> PyResult<Job> {
    let (sites, keys, mut scenario) =
        (Sites::new(points.len(), sites)?, Keys::new(&arguments, false)?, Scenario::default());
    keys.lay_over(&mut scenario);
    sites.finish(keys, move |kinds| {
        fibre::Instance::from_points("points", kinds, points, Metric::Euclidean, scenario.scale.unwrap_or(1.0))
    })
}

#[pymethods]
impl Instance {
    #[getter]
    fn name(&self) -> &str {
        &self.0.name
    }

    #[getter]
    fn site_count(&self) -> usize {
        self.0.site_count()
    }

    #[getter]
    fn scale(&self) -> f64 {
        self.0.scale()
    }

    fn warnings(&self) -> Vec<String> {
        self.0.warnings().iter().map(with_arguments).collect()
    }

    fn ids(&self) -> Option<Vec<String>> {
        self.0.has_ids().then(|| self.0.sites().map(|site| self.0.id(site)).collect())
    }

    fn hubs(&self) -> Vec<usize> {
        self.0.hubs().map(Site::index).collect()
    }

    fn positions(&self) -> Option<Vec<[f64; 2]>> {
        match self.0.positions() {
            Positions::Plane(points) | Positions::Globe(points) => Some(points),
            _ => None,
        }
    }

    fn replace(&self, arguments: Bound<'_, PyDict>, searches: bool) -> PyResult<Job> {
        let (instance, keys) = (self.0.clone(), Keys::new(&arguments, searches)?);
        Job::spawn(move |outbox| {
            Ok(announced(instance.with(|scenario| keys.lay_over(scenario))?, instance.warnings(), outbox))
        })
    }
}
