//! Fibre instances: from files, from arrays, and under other rules.

use std::collections::BTreeMap;
use std::path::PathBuf;
use std::sync::Arc;

use pyo3::prelude::*;
use pyo3::pybacked::PyBackedBytes;
use pyo3::types::PyDict;
use ringwright::fibre::{
    self, MapOptions, MatrixBuilder, MaxOutage, Metric, Positions, Prices, RuleSet, Site, SiteKind,
};
use ringwright::{Error, Setting};

use crate::arguments::{Arguments, Value, items, word};
use crate::errors::{raised, usage, with_arguments};
use crate::job::{Job, Outbox};

#[derive(Clone)]
#[pyclass(frozen, module = "ringwright._native")]
pub struct Instance(pub Arc<fibre::Instance>);

/// Rules and constraints to lay over an instance's own.
struct Overrides {
    name: Option<String>,
    set: Option<RuleSet>,
    max_loop: Option<usize>,
    max_chain: Option<usize>,
    loops_per_hub: Option<usize>,
    max_outage: Option<MaxOutage>,
    on_loop: Vec<String>,
    ports: BTreeMap<Option<String>, usize>,
    max_loop_length: Option<f64>,
    max_reach: Option<f64>,
    lock: Option<PathBuf>,
    lock_all: bool,
}

fn max_outage(value: &Value<'_>) -> PyResult<Option<MaxOutage>> {
    Ok(match word(value)?.to_lowercase().as_str() {
        "none" | "inf" => Some(MaxOutage::Unlimited),
        towers => towers.parse().ok().map(MaxOutage::Towers),
    })
}

fn ports(value: &Value<'_>) -> PyResult<Option<BTreeMap<Option<String>, usize>>> {
    let Ok(by_hub) = value.cast::<PyDict>() else { return Ok(Some([(None, value.extract()?)].into())) };
    by_hub.copy()?.iter().map(|(hub, ports)| Ok(Some((Some(word(&hub)?), ports.extract()?)))).collect()
}

impl Overrides {
    fn take(given: &mut Arguments<'_>) -> PyResult<Overrides> {
        let overrides = Overrides {
            name: given.word("name")?,
            set: given.choice("rules", &[("strict", RuleSet::Strict), ("2018", RuleSet::Contest2018)])?,
            max_loop: given.count("max_loop")?,
            max_chain: given.count("max_chain")?,
            loops_per_hub: given.count("loops_per_hub")?,
            max_outage: given.take("max_outage", "a number of towers, or 'none'", max_outage)?,
            on_loop: given.words("on_loop")?,
            ports: given.take("ports", "a whole number, or a dict of them by hub", ports)?.unwrap_or_default(),
            max_loop_length: given.amount("max_loop_length")?,
            max_reach: given.amount("max_reach")?,
            lock: given.path("lock")?,
            lock_all: given.flag("lock_all")?.unwrap_or(false),
        };
        if overrides.lock_all && overrides.lock.is_none() {
            return Err(usage(given.py(), "`lock_all` needs a design in `lock`".into()));
        }
        Ok(overrides)
    }

    /// Also passes on the instance's warnings, but for the `known` first ones.
    fn lay_over(self, mut instance: fibre::Instance, known: usize, outbox: &Outbox) -> Result<Instance, Error> {
        if self.max_outage.is_some() && instance.prices().is_none() {
            let (limit, streets, prices) = (Setting::MaxOutage, Setting::Streets, Setting::Prices);
            let fix = format!("give it, or {prices}, when the sites are read with {streets}");
            return Err(Error::Usage(format!("{limit} is for build cost, which {} lacks; {fix}", instance.name)));
        }
        instance.name = self.name.unwrap_or(instance.name);
        let rules = &mut instance.rules;
        rules.set = self.set.unwrap_or(rules.set);
        rules.max_loop = self.max_loop.unwrap_or(rules.max_loop);
        rules.max_chain = self.max_chain.unwrap_or(rules.max_chain);
        rules.loops_per_hub = self.loops_per_hub.or(rules.loops_per_hub);
        self.on_loop.iter().try_for_each(|id| instance.require_on_loop(id))?;
        self.ports.iter().try_for_each(|(hub, &ports)| instance.limit_ports(hub.as_deref(), ports))?;
        let [length, reach] = [self.max_loop_length, self.max_reach].map(|limit| Some(instance.scaled(limit?)));
        let constraints = &mut instance.constraints;
        constraints.max_outage = self.max_outage.unwrap_or(constraints.max_outage);
        constraints.max_loop_length = length.or(constraints.max_loop_length);
        constraints.max_reach = reach.or(constraints.max_reach);
        let lock = if self.lock_all { fibre::lock_all } else { fibre::lock };
        self.lock.iter().try_for_each(|design| lock(&mut instance, design))?;
        instance.warnings[known..].iter().for_each(|warning| outbox.warn(warning));
        Ok(Instance(instance.into()))
    }
}

fn map_options(given: &mut Arguments<'_>) -> PyResult<MapOptions> {
    let mut options = MapOptions::default();
    options.streets = given.path("streets")?;
    options.ducts = given.path("ducts")?;
    options.avoid = given.path("avoid")?;
    options.snap = given.amount("snap")?;
    options.costs = given.all_parsed("costs")?;
    options.cost_column = given.word("cost_column")?;
    options.max_join = given.amount("max_join")?.unwrap_or(options.max_join);
    options.crs = given.parsed("crs")?;
    options.hubs = given.words("hubs")?;
    options.hub_types = given.words("hub_types")?;
    options.hub_file = given.path("hub_file")?;
    options.id_column = given.word("id_column")?;
    options.type_column = given.word("type_column")?;
    options.lon_column = given.word("lon_column")?;
    options.lat_column = given.word("lat_column")?;
    options.demand_column = given.word("demand_column")?;
    options.two_entries = given.words("two_entries")?;
    options.skip_unplaced = given.flag("skip_unplaced")?.unwrap_or(false);
    options.encoding = given.parsed("encoding")?;
    options.sites_layer = given.word("sites_layer")?;
    options.hub_layer = given.word("hub_layer")?;
    options.streets_layer = given.word("streets_layer")?;
    options.ducts_layer = given.word("ducts_layer")?;
    options.avoid_layer = given.word("avoid_layer")?;
    options.scale = given.amount("scale")?;
    Ok(options)
}

#[pyfunction]
pub fn read(path: PathBuf, arguments: Bound<'_, PyDict>) -> PyResult<Job> {
    let mut given = Arguments::new(arguments);
    let (mut options, prices, overrides) =
        (map_options(&mut given)?, given.path("prices")?, Overrides::take(&mut given)?);
    given.finish("")?;
    Job::spawn(move |outbox| {
        options.prices =
            prices.map(Prices::read).transpose()?.or_else(|| overrides.max_outage.map(|_| Prices::example()));
        overrides.lay_over(fibre::read_instance_with(path, &options)?, 0, outbox)
    })
}

#[pyfunction]
pub fn example() -> Instance {
    Instance(fibre::example().into())
}

/// What a matrix and points have in common.
struct Sites {
    kinds: Vec<SiteKind>,
    demands: Option<Vec<u32>>,
    scale: f64,
    overrides: Overrides,
}

impl Sites {
    fn take(count: usize, arguments: Bound<'_, PyDict>) -> PyResult<Sites> {
        let mut given = Arguments::new(arguments);
        let expected = format!("a list of site numbers below {count}");
        let hubs = given.take("hubs", &expected, |value| {
            // As text, a mask of True and False is not taken for the sites 1 and 0.
            let hubs = items(value)?.iter().map(|hub| Ok(word(hub)?.parse()?)).collect::<PyResult<Vec<usize>>>()?;
            Ok(Some(hubs).filter(|hubs| !hubs.is_empty() && hubs.iter().all(|&hub| hub < count)))
        })?;
        let mut kinds = vec![SiteKind::Tower; count];
        let hubs = hubs.ok_or_else(|| usage(given.py(), format!("`hubs` must be given, as {expected}")))?;
        hubs.into_iter().for_each(|hub| kinds[hub] = SiteKind::Hub);
        let demands = given.take("demands", &format!("{count} whole numbers from 0 up"), |value| {
            let whole = |demand: f64| Some(demand as u32).filter(|&whole| f64::from(whole) == demand);
            let demands =
                items(value)?.iter().map(|item| item.extract().map(whole)).collect::<PyResult<Option<Vec<_>>>>()?;
            Ok(demands.filter(|demands| demands.len() == count))
        })?;
        let (scale, overrides) = (given.amount("scale")?.unwrap_or(1.0), Overrides::take(&mut given)?);
        given.finish("; that is only for files and map layers")?;
        Ok(Sites { kinds, demands, scale, overrides })
    }

    fn finish(
        self,
        build: impl FnOnce(Vec<SiteKind>) -> Result<fibre::Instance, Error> + Send + 'static,
    ) -> PyResult<Job> {
        Job::spawn(move |outbox| {
            let mut instance = build(self.kinds)?;
            self.demands.into_iter().try_for_each(|demands| instance.set_demands(demands))?;
            self.overrides.lay_over(instance, 0, outbox)
        })
    }
}

/// Each of the `rows` holds the bytes of its 64-bit floats.
#[pyfunction]
pub fn from_matrix(
    rows: &Value<'_>,
    count: usize,
    points: Option<Vec<[f64; 2]>>,
    arguments: Bound<'_, PyDict>,
) -> PyResult<Job> {
    let (sites, fault) = (Sites::take(count, arguments)?, |error| raised(rows.py(), &error));
    let mut matrix = MatrixBuilder::new(sites.kinds.clone(), sites.scale).map_err(fault)?;
    for row in rows.try_iter()? {
        let row: PyBackedBytes = row?.extract()?;
        matrix.add_row(row.as_chunks().0.iter().copied().map(f64::from_ne_bytes)).map_err(fault)?;
    }
    sites.finish(|_| matrix.build("matrix", points.map_or(Positions::Unknown, Positions::Plane)))
}

#[pyfunction]
pub fn from_points(points: Vec<[f64; 2]>, arguments: Bound<'_, PyDict>) -> PyResult<Job> {
    let sites = Sites::take(points.len(), arguments)?;
    let scale = sites.scale;
    sites.finish(move |kinds| fibre::Instance::from_scaled_points("points", kinds, points, Metric::Euclidean, scale))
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
        self.0.warnings.iter().map(with_arguments).collect()
    }

    fn ids(&self) -> Option<Vec<String>> {
        self.0.has_ids().then(|| self.0.sites().map(|site| self.0.id(site)).collect())
    }

    fn hubs(&self) -> Vec<usize> {
        self.0.hubs().map(Site::index).collect()
    }

    fn positions(&self) -> Option<Vec<[f64; 2]>> {
        match self.0.positions() {
            Positions::Plane(points) | Positions::Globe(points) => Some(points.clone()),
            _ => None,
        }
    }

    fn replace(&self, arguments: Bound<'_, PyDict>) -> PyResult<Job> {
        let mut given = Arguments::new(arguments);
        let (instance, overrides) = (self.0.clone(), Overrides::take(&mut given)?);
        given.finish("; an Instance takes only rules and constraints once it has been read")?;
        Job::spawn(move |outbox| overrides.lay_over(fibre::Instance::clone(&instance), instance.warnings.len(), outbox))
    }
}
