//! `design`, `prove` and `check`, and what becomes of a design.

use std::path::PathBuf;
use std::sync::Arc;

use pyo3::prelude::*;
use pyo3::types::PyDict;
use ringwright::fibre::{self, Certificate, Event, Options, Outcome};
use serde_json::json;

use crate::arguments::Arguments;
use crate::effort::Effort;
use crate::errors::with_arguments;
use crate::instance::Instance;
use crate::job::{Job, Outbox};

/// An outcome, with its instance.
#[derive(Clone)]
#[pyclass(frozen, module = "ringwright._native")]
pub struct Designed(Arc<fibre::Instance>, Arc<Outcome>);

fn report(outbox: &Outbox, event: Event) {
    match event {
        Event::MovedAside(moved) => outbox.warn(moved),
        Event::Progress(now) => {
            outbox.progress(&json!({ "cost": now.cost, "lower_bound": now.lower_bound, "done": now.done }));
        }
        _ => {}
    }
}

#[pyfunction]
pub fn design(instance: &Instance, effort: &Effort, prove: bool, arguments: Bound<'_, PyDict>) -> PyResult<Job> {
    let (mut given, instance) = (Arguments::new(arguments), instance.0.clone());
    let mut options = Options::new(effort.budget.clone());
    (options.seed, options.threads) = (effort.seed, effort.threads);
    options.out = given.path("out")?;
    options.target = given.amount("target")?.map(|cost| cost as fibre::Cost);
    options.gap = given.share("gap")?;
    options.diverse = given.flag("diverse")?.unwrap_or(false);
    let starts = given.paths("start")?;
    Job::until(options.budget.stop(), move |outbox| {
        let (instances, on_event) = (std::slice::from_ref(&*instance), |event| report(outbox, event));
        options.routed_starts = fibre::read_routed_starts(instances, &starts)?;
        let outcome = match prove {
            true => fibre::prove(&instance, &options, on_event)?,
            false => fibre::design(instances, &options, on_event)?.remove(0),
        };
        Ok(Designed(instance, outcome.into()))
    })
}

#[pyfunction]
pub fn check(instance: &Instance, design: PathBuf, certificate: Option<PathBuf>) -> PyResult<Job> {
    let instance = instance.0.clone();
    Job::spawn(move |outbox| {
        let verdict = fibre::check_file(&instance, &design)?;
        let otherwise = fibre::made_otherwise(&instance, &design);
        let otherwise = otherwise.map(|difference| format!("the design was made with {difference}"));
        otherwise.iter().chain(&verdict.warnings).for_each(|warning| outbox.warn(warning));
        let certificate = certificate.map(Certificate::read).transpose()?;
        let proven = certificate.map(|read| fibre::check_certificate(&instance, &read?)).transpose();
        let is_covered = |design| fibre::bound_covers(&instance, design, verdict.routes.as_ref());
        let bound = proven.as_ref().ok().copied().flatten().filter(|_| verdict.design.as_ref().is_none_or(is_covered));
        let both = verdict.cost.filter(|_| verdict.is_valid()).zip(bound);
        let verdict = json!({
            "valid": verdict.is_valid(),
            "cost": verdict.cost,
            "violations": verdict.violations.iter().map(with_arguments).collect::<Vec<_>>(),
            "quantities": verdict.quantities(&instance),
            "lower_bound": bound,
            "gap": both.map(|(cost, bound)| fibre::gap(cost, bound)),
            "optimal": both.is_some_and(|(cost, bound)| bound >= cost),
            "certificate_refusal": proven.err().map(with_arguments),
        });
        Ok(verdict.to_string())
    })
}

#[pymethods]
impl Designed {
    /// As JSON, with sites by their numbers.
    fn summary(&self) -> String {
        let Designed(instance, outcome) = self;
        let loops = outcome.design.loops.iter().map(|ring| {
            let chains: Vec<_> = ring.chains.iter().map(|chain| (chain.anchor, &chain.towers)).collect();
            (ring.hub, &ring.towers, chains)
        });
        let is_covered = fibre::bound_covers(instance, &outcome.design, outcome.routes.as_ref());
        let bound = outcome.lower_bound.filter(|_| is_covered);
        let summary = json!({
            "cost": outcome.cost,
            "lower_bound": bound,
            "gap": bound.map(|bound| fibre::gap(outcome.cost, bound)),
            "optimal": outcome.optimal,
            "quantities": outcome.quantities,
            "loops": loops.collect::<Vec<_>>(),
        });
        summary.to_string()
    }

    fn endings(&self) -> Vec<&'static str> {
        self.1.endings(&self.0)
    }

    fn file(&self, ending: String) -> PyResult<Job> {
        let Designed(instance, outcome) = self.clone();
        Job::spawn(move |_| outcome.file(&instance, &ending))
    }

    fn save_file(&self, path: PathBuf) -> PyResult<Job> {
        let Designed(instance, outcome) = self.clone();
        Job::spawn(move |outbox| {
            outcome.save_file(&instance, &path)?.into_iter().for_each(|moved| outbox.warn(moved));
            Ok(vec![path])
        })
    }

    fn save(&self, folder: PathBuf) -> PyResult<Job> {
        let Designed(instance, outcome) = self.clone();
        Job::spawn(move |outbox| {
            let saved = outcome.save(&instance, &folder, |event| report(outbox, event))?;
            if saved.cost < outcome.cost {
                outbox.warn(format!("{} holds a better design, of cost {}, which stays", folder.display(), saved.cost));
            }
            let paths =
                [saved.design_path, saved.page_path, saved.certificate_path, saved.solution_path.and_then(Result::ok)];
            Ok(paths.into_iter().flatten().chain(saved.routed_paths).collect::<Vec<_>>())
        })
    }
}
