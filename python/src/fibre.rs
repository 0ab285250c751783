//! `design`, `prove`, `check` and `compare`, and what becomes of a design.

use std::path::PathBuf;
use std::sync::Arc;
use std::time::Duration;

use pyo3::prelude::*;
use pyo3::types::PyDict;
use ringwright::fibre::{self, Certificate, Event, Outcome, SavedDesign, Scenario, Verdict};
use ringwright::{Error, Source};
use serde_json::json;

use crate::arguments::{Input, Value};
use crate::errors::with_arguments;
use crate::instance::Instance;
use crate::job::{Job, Outbox};
use crate::keys::Keys;

#[derive(Clone)]
#[pyclass(frozen, module = "ringwright._native")]
pub struct Designed(Arc<Outcome>);

/// A sweep's row as JSON, with its design.
type Swept = (String, Option<Designed>);

fn report(outbox: &Outbox, event: Event) {
    match event {
        Event::MovedAside(moved) => outbox.warn(moved),
        Event::Warning(warning) => outbox.warn(warning),
        Event::Progress(now) => {
            outbox.progress(&json!({ "cost": now.cost, "lower_bound": now.lower_bound, "done": now.done }));
        }
        _ => {}
    }
}

/// Reading the instances has taken `seconds`, which count, as they do for the command.
#[pyfunction]
pub fn design(instances: Vec<Instance>, seconds: f64, prove: bool) -> PyResult<Job> {
    let instances: Vec<fibre::Instance> = instances.iter().map(|instance| (*instance.0).clone()).collect();
    let scenario = instances.first().map(|first| first.scenario().clone()).unwrap_or_default();
    let budget = scenario.budget().after(Duration::try_from_secs_f64(seconds).unwrap_or_default());
    Job::until(budget.stop(), move |outbox| {
        let (on_event, designed) = (|event| report(outbox, event), |outcome: Outcome| Designed(outcome.into()));
        if let ([instance], true) = (&instances[..], prove) {
            return Ok((vec![designed(fibre::prove(instance, &budget, on_event)?)], Vec::new()));
        }
        let run = fibre::design(&instances, &budget, on_event)?;
        let mut sweep = Vec::<Swept>::new();
        for point in run.sweep {
            let mut row = json!(point);
            row["no_design"] = json!(point.outcome.as_ref().err().map(with_arguments));
            match point.outcome {
                Err(reason) if point.limit.towers() == instances[0].outage_limit() => {
                    return Err(Error::NoDesign { name: instances[0].name.clone(), reason, is_proven: false });
                }
                outcome => sweep.push((row.to_string(), outcome.ok().map(designed))),
            }
        }
        Ok((run.outcomes.into_iter().map(designed).collect(), sweep))
    })
}

/// As JSON, after passing on all but the `known` first warnings.
fn judged(
    verdict: Verdict,
    instance: &fibre::Instance,
    certificate: Option<&Source>,
    known: usize,
    outbox: &Outbox,
) -> Result<serde_json::Value, Error> {
    let verdict = match certificate {
        Some(file) => verdict.with_certificate(instance, Certificate::read(file)?),
        None => verdict,
    };
    for warning in &verdict.warnings[known..] {
        outbox.warn(warning);
    }
    let mut json = json!(verdict);
    json["name"] = json!(instance.name);
    json["violations"] = verdict.violations.iter().map(with_arguments).collect();
    json["certificate_refusal"] = json!(verdict.certificate_refusal.map(with_arguments));
    Ok(json)
}

#[pyfunction]
pub fn check(instance: &Instance, design: Input, certificate: Option<Input>) -> PyResult<Job> {
    let (instance, certificate) = (instance.0.clone(), certificate.map(|input| input.0));
    Job::spawn(move |outbox| {
        let verdict = fibre::check(&instance, design.0)?;
        Ok(vec![judged(verdict, &instance, certificate.as_ref(), instance.warnings().len(), outbox)?.to_string()])
    })
}

/// By the settings that each design was made with, unless `sites` is a scenario file.
#[pyfunction]
pub fn check_saved(
    sites: Option<Input>,
    saved: Input,
    certificate: Option<Input>,
    arguments: Bound<'_, PyDict>,
) -> PyResult<Job> {
    let (keys, certificate) = (Keys::new(&arguments, false)?, certificate.map(|input| input.0));
    let mut sites = sites.map(|input| input.0);
    Job::spawn(move |outbox| {
        let scenario = sites.take_if(|file| Scenario::is_file(file)).map(Scenario::read).transpose()?;
        let overrides = |scenario: &mut Scenario| {
            if let Some(sites) = &sites {
                scenario.set_input(sites.clone());
            }
            keys.lay_over(scenario);
            Ok(())
        };
        let mut all = Vec::new();
        for checked in fibre::check_saved(&saved.0, scenario.as_ref(), &overrides)? {
            all.push(judged(checked.verdict, &checked.instance, certificate.as_ref(), 0, outbox)?.to_string());
        }
        Ok(all)
    })
}

#[derive(Clone)]
#[pyclass(frozen, module = "ringwright._native")]
pub struct Compared(Arc<fibre::Comparison>);

#[pyfunction]
pub fn compare(a: &Value<'_>, b: &Value<'_>) -> PyResult<Job> {
    type Side = Box<dyn FnOnce() -> Result<SavedDesign, Error> + Send>;
    let side = |value: &Value<'_>| -> PyResult<Side> {
        if let Ok(designed) = value.cast::<Designed>() {
            let outcome = designed.get().0.clone();
            return Ok(Box::new(move || outcome.to_compare()));
        }
        let Input(source) = value.extract()?;
        Ok(Box::new(|| SavedDesign::read(source)))
    };
    let (a, b) = (side(a)?, side(b)?);
    Job::spawn(move |_| Ok(Compared(fibre::compare(a()?, b()?).into())))
}

#[pymethods]
impl Compared {
    /// As JSON.
    fn summary(&self) -> String {
        json!(*self.0).to_string()
    }

    fn text(&self) -> String {
        self.0.to_string()
    }

    fn page(&self) -> String {
        self.0.page()
    }

    fn save(&self, path: PathBuf) -> PyResult<Job> {
        let comparison = self.0.clone();
        Job::spawn(move |outbox| comparison.save_page(&path, |moved| outbox.warn(moved)))
    }
}

#[pymethods]
impl Designed {
    #[getter]
    fn instance(&self) -> Instance {
        Instance(self.0.instance.clone().into())
    }

    /// As JSON, with sites by their numbers.
    fn summary(&self) -> String {
        let loops = self.0.design.loops.iter().zip(self.0.loop_names()).map(|(ring, name)| {
            let chains: Vec<_> = ring.chains.iter().map(|chain| (chain.anchor, &chain.towers)).collect();
            json!([ring.hub, ring.towers, chains, ring.end_hub, name])
        });
        let mut summary = json!(self.0.assessment);
        summary["loops"] = loops.collect();
        for (place, phase) in self.0.assessment.rollout.iter().flatten().enumerate() {
            summary["rollout"][place]["towers"] = json!(phase.towers);
        }
        summary["fault"] = json!(self.0.ensure_valid().err().map(with_arguments));
        summary.to_string()
    }

    fn endings(&self) -> Vec<&'static str> {
        self.0.endings()
    }

    fn file(&self, ending: String) -> PyResult<Job> {
        let outcome = self.0.clone();
        Job::spawn(move |_| outcome.file(&ending))
    }

    fn save_file(&self, path: PathBuf) -> PyResult<Job> {
        let outcome = self.0.clone();
        Job::spawn(move |outbox| {
            for moved in outcome.save_file(&path)? {
                outbox.warn(moved);
            }
            Ok(vec![path])
        })
    }

    fn save(&self, folder: PathBuf) -> PyResult<Job> {
        let outcome = self.0.clone();
        Job::spawn(move |outbox| {
            let saved = outcome.save(&folder, |event| report(outbox, event))?;
            if saved.cost < outcome.cost {
                outbox.warn(format!("{} holds a better design, of cost {}, which stays", folder.display(), saved.cost));
            }
            Ok(saved.files.into_iter().map(|(_, path)| path).collect::<Vec<_>>())
        })
    }
}
