//! `attack_space`, `attack_packing` and `attack_scheduling`.

use pyo3::prelude::*;
use pyo3::types::PyDict;
use ringwright::attack::{
    self, Event, Options, Order, Packing, Problem, Scheduler, Scheduling, Side, SpaceFile, Speaker,
};
use ringwright::{Error, Source};
use serde_json::json;

use crate::arguments::Arguments;
use crate::effort::Effort;
use crate::errors::usage;
use crate::job::{Job, Outbox};

const ORDERS: [(&str, Order); 4] =
    [("sum", Order::Sum), ("product", Order::Product), ("ratio", Order::Ratio), ("given", Order::Given)];
const SCHEDULERS: [(&str, Scheduler); 3] =
    [("pifo", Scheduler::Pifo), ("sp-pifo", Scheduler::SpPifo), ("aifo", Scheduler::Aifo)];

enum Kind {
    Space(Source),
    Packing(Packing),
    Scheduling(Scheduling),
}

fn kind(name: &str, given: &mut Arguments<'_>) -> PyResult<Kind> {
    let py = given.py();
    let missing = |key: &str| usage(py, format!("`{key}` is needed"));
    let mut count = |key: &'static str| given.count(key)?.ok_or_else(|| missing(key));
    Ok(match name {
        "packing" => {
            let mut packing = Packing::new(count("dimensions")?, count("bins")?, count("balls")?);
            packing.order = given.choice("order", &ORDERS)?.unwrap_or(packing.order);
            packing.step = given.amount("step")?.unwrap_or(packing.step);
            Kind::Packing(packing)
        }
        "scheduling" => {
            let mut scheduling = Scheduling::new(count("packets")?, count("max_rank")?, count("queues")?);
            scheduling.heuristic = given.choice("heuristic", &SCHEDULERS)?.unwrap_or(scheduling.heuristic);
            scheduling.against = given.choice("against", &SCHEDULERS)?.unwrap_or(scheduling.against);
            (scheduling.buffer, scheduling.window) = (given.count("buffer")?, given.count("window")?);
            scheduling.burst = given.amount("burst")?.unwrap_or(scheduling.burst);
            Kind::Scheduling(scheduling)
        }
        _ => Kind::Space(given.source("space")?.ok_or_else(|| missing("space"))?),
    })
}

fn speaker(functions: &[Option<String>; 2], place: usize, outbox: &Outbox) -> Option<Speaker> {
    let (name, outbox) = (functions[place].as_ref()?, outbox.clone());
    Some(Speaker::responder(name, move |opening, question| outbox.ask(place, opening, question)))
}

/// `functions` names the heuristic and the reference, where they are Python's. The product is the result as JSON, and
/// its page.
#[pyfunction]
pub fn attack_problem(
    name: &str,
    functions: [Option<String>; 2],
    effort: &Effort,
    arguments: Bound<'_, PyDict>,
) -> PyResult<Job> {
    let (mut given, mut options) = (Arguments::new(arguments), Options::new(effort.budget.clone()));
    let kind = kind(name, &mut given)?;
    (options.seed, options.threads) = (effort.seed, effort.threads);
    (options.out, options.target) = (given.path("out")?, given.amount("target")?);
    given.finish()?;
    Job::until(options.budget.stop(), move |outbox| {
        let [heuristic, reference] = [0, 1].map(|place| speaker(&functions, place, outbox));
        let problem: Box<dyn Problem> = match kind {
            Kind::Packing(packing) => Box::new(packing.problem(heuristic)?),
            Kind::Scheduling(scheduling) => Box::new(scheduling.problem(heuristic)?),
            Kind::Space(source) => {
                options.inputs.push(source.clone());
                let sides = [heuristic, reference].map(|speaker| speaker.map(Side::speaking));
                Box::new(SpaceFile::read(source)?.problem(sides, None)?)
            }
        };
        let outcome = attack::attack(&*problem, &options, |event| match event {
            Event::MovedAside(moved) => outbox.warn(moved),
            Event::Progress { gap, done } => outbox.progress(&json!({ "gap": gap, "upper_bound": null, "done": done })),
            _ => {}
        })?;
        Ok::<_, Error>((outcome.to_json(&*problem).to_string(), outcome.page(&*problem)))
    })
}
