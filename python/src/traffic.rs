//! `attack` and `replay`, and what becomes of their traffic.

use std::path::PathBuf;
use std::sync::Arc;

use pyo3::prelude::*;
use pyo3::types::PyDict;
use ringwright::traffic::{self, BuiltIn, Event, Objective, Options, Outcome, Pair, Problem, Replay, Settings};
use ringwright::{Error, Source};
use serde_json::{Value, json};

use crate::arguments::{Arguments, Input};
use crate::effort::Effort;
use crate::errors::with_arguments;
use crate::job::{Job, Outbox};

const HEURISTICS: [(&str, BuiltIn); 4] =
    [("pinning", BuiltIn::Pinning), ("pop", BuiltIn::Pop), ("best-of", BuiltIn::BestOf), ("ecmp", BuiltIn::Ecmp)];
const OBJECTIVES: [(&str, Objective); 3] =
    [("flow", Objective::Flow), ("utilisation", Objective::Utilisation), ("utilization", Objective::Utilisation)];

/// Lays the arguments over `base`.
fn settings(given: &mut Arguments<'_>, base: &Settings) -> PyResult<Settings> {
    let mut settings = base.clone();
    settings.splits_file = given.source("splits_file")?;
    let implied = (settings.splits_file.is_some() && base.heuristic == BuiltIn::Pinning).then_some(BuiltIn::Pop);
    settings.heuristic = given.choice("heuristic", &HEURISTICS)?.or(implied).unwrap_or(base.heuristic);
    settings.against = given.choice("against", &HEURISTICS)?.or(base.against);
    settings.objective = given.choice("objective", &OBJECTIVES)?.or(base.objective);
    settings.threshold = given.parsed("threshold")?.unwrap_or(base.threshold);
    let paths = given.count("paths")?;
    (settings.paths, settings.any_path) = (paths.unwrap_or(base.paths), base.any_path && paths.is_none());
    settings.paths_file = given.source("paths_file")?;
    settings.capacity = given.amount("capacity")?.or(base.capacity);
    settings.directed = given.flag("directed")?.or(base.directed);
    settings.encoding = given.parsed("encoding")?.or(base.encoding);
    settings.pin_hops = given.count("pin_hops")?.or(base.pin_hops);
    settings.groups = given.count("groups")?.unwrap_or(base.groups);
    settings.splits = given.count("splits")?.unwrap_or(base.splits);
    settings.split_seed = given.count("split_seed")?.map_or(base.split_seed, |seed| seed as u64);
    settings.failures = given.count("failures")?.unwrap_or(base.failures);
    settings.keep_paths = given.flag("keep_paths")?.unwrap_or(base.keep_paths);
    settings.max_demand = given.parsed("max_demand")?.or(base.max_demand);
    settings.max_nonzero = given.count("max_nonzero")?.or(base.max_nonzero);
    settings.near_hops = given.count("near_hops")?.or(base.near_hops);
    settings.measured = given.sources("measured")?;
    // A result can be replayed without the measured traffic that it was near.
    settings.within = given.share("within")?.or(base.within.filter(|_| !settings.measured.is_empty()));
    Ok(settings)
}

/// The names of the heuristic and of a second one, where they are Python functions.
type Functions = [Option<String>; 2];

/// With those functions. Each job needs its own line to them.
fn against(mut problem: Problem, [heuristic, rival]: &Functions, outbox: &Outbox) -> Result<Problem, Error> {
    let line = |place: usize| {
        let outbox = outbox.clone();
        move |network: &Arc<str>, demands: String| outbox.ask(place, network, demands)
    };
    if let Some(name) = heuristic {
        problem = problem.with_responder(name, line(0))?;
    }
    if let Some(name) = rival {
        problem = problem.against_responder(name, line(1))?;
    }
    Ok(problem)
}

fn read(path: &Source, settings: &Settings, base: &Settings, outbox: &Outbox) -> Result<Problem, Error> {
    let problem = traffic::read_problem(path, settings)?;
    problem.warnings().iter().for_each(|warning| outbox.warn(warning));
    if problem.is_challenge() && settings != base {
        outbox.warn("a challenge instance fixes its own paths, heuristic and limits, so those arguments are ignored");
    }
    if problem.skipped_pairs() > 0 {
        outbox.warn(format!("{} pairs have no path and are skipped", problem.skipped_pairs()));
    }
    Ok(problem)
}

fn report(outbox: &Outbox, event: Event) {
    match event {
        Event::MovedAside(moved) => outbox.warn(moved),
        Event::Warning(warning) => outbox.warn(warning),
        Event::Progress(now) => {
            outbox.progress(&json!({ "gap": now.gap, "upper_bound": now.upper_bound, "done": now.done }));
        }
        _ => {}
    }
}

fn figures(replay: &Replay) -> Value {
    json!({
        "gap": replay.gap,
        "optimal_flow": replay.optimal_flow,
        "heuristic_flow": replay.heuristic_flow,
        "optimal_utilisation": replay.optimal_utilisation,
        "heuristic_utilisation": replay.heuristic_utilisation,
    })
}

#[derive(Clone)]
#[pyclass(frozen, module = "ringwright._native")]
pub struct Attacked {
    problem: Problem,
    functions: Functions,
    outcome: Arc<Outcome>,
}

#[pyfunction]
pub fn attack(path: Input, functions: Functions, effort: &Effort, arguments: Bound<'_, PyDict>) -> PyResult<Job> {
    let (mut given, base) = (Arguments::new(arguments), Settings::default());
    let (settings, mut options) = (settings(&mut given, &base)?, Options::new(effort.budget.clone()));
    (options.seed, options.threads) = (effort.seed, effort.threads);
    options.out = given.path("out")?;
    options.upgrades = given.count("upgrades")?.unwrap_or(0);
    options.upgrade_factor = given.amount("upgrade_factor")?.unwrap_or(options.upgrade_factor);
    options.prove = given.flag("prove")?.unwrap_or(false);
    options.target = given.amount("target")?;
    options.sweep = given.all_parsed("sweep")?;
    options.variants = given.all_parsed("vary")?;
    given.finish()?;
    Job::until(options.budget.stop(), move |outbox| {
        let problem = against(read(&path.0, &settings, &base, outbox)?, &functions, outbox)?;
        let outcome = traffic::attack(&problem, &options, |event| report(outbox, event))?;
        Ok(Attacked { problem, functions, outcome: outcome.into() })
    })
}

#[derive(Clone)]
#[pyclass(frozen, from_py_object, module = "ringwright._native")]
pub struct ResultFile(Arc<traffic::ResultFile>);

#[pyfunction]
pub fn read_result(path: Input) -> PyResult<Job> {
    Job::spawn(move |_| Ok(ResultFile(traffic::ResultFile::read(path.0)?.into())))
}

#[derive(FromPyObject)]
pub enum Traffic {
    Claimed(ResultFile),
    /// Each demand with the ids of its ends.
    Plain(Vec<(String, String, f64)>),
}

#[pyfunction]
pub fn replay(path: Input, functions: Functions, traffic: Traffic, arguments: Bound<'_, PyDict>) -> PyResult<Job> {
    let base = if let Traffic::Claimed(result) = &traffic { result.0.settings().cloned() } else { None };
    let (base, mut given) = (base.unwrap_or_default(), Arguments::new(arguments));
    let settings = settings(&mut given, &base)?;
    let asks_for_shortest_paths = given.count("paths")?.is_some() && settings.paths_file.is_none();
    given.finish()?;
    Job::spawn(move |outbox| {
        let problem = against(read(&path.0, &settings, &base, outbox)?, &functions, outbox)?;
        let replay = match traffic {
            Traffic::Claimed(ResultFile(mut result)) => {
                if asks_for_shortest_paths {
                    Arc::make_mut(&mut result).insist_on_shortest_paths();
                }
                result.replay(&problem)?
            }
            Traffic::Plain(demands) => {
                let unknown =
                    |id: &str| Error::Usage(format!("the traffic names '{id}', which is no node of the network"));
                let node = |id: String| problem.topology().node(&id).ok_or_else(|| unknown(&id));
                let demand =
                    |(source, target, amount)| Ok((Pair { source: node(source)?, target: node(target)? }, amount));
                traffic::replay(&problem, &demands.into_iter().map(demand).collect::<Result<_, Error>>()?)?
            }
        };
        let mut verdict = figures(&replay);
        // A wrong claim still has a replayed gap to show, but traffic that breaks a rule has none.
        if !replay.is_valid() && replay.optimal_flow == 0.0 {
            verdict.as_object_mut().into_iter().flatten().for_each(|(_, figure)| *figure = Value::Null);
        }
        verdict["valid"] = replay.is_valid().into();
        verdict["violations"] = replay.violations.iter().map(with_arguments).collect();
        verdict["unchecked"] = replay.unchecked.iter().map(with_arguments).collect();
        Ok(verdict.to_string())
    })
}

#[pymethods]
impl Attacked {
    /// As JSON, with nodes by their ids as text.
    fn summary(&self) -> String {
        let (outcome, topology) = (&self.outcome, self.problem.topology());
        let ends = |pair: &Pair| [topology.id(pair.source), topology.id(pair.target)];
        let mut summary = figures(&outcome.replay);
        summary["upper_bound"] = json!(outcome.upper_bound);
        summary["proven"] = json!(outcome.proven);
        summary["demands"] = outcome.demands.iter().map(|(pair, amount)| json!([ends(pair), amount])).collect();
        summary["failed_links"] = outcome.replay.failed_links.iter().map(|pair| json!(ends(pair))).collect();
        summary["by_failure"] = outcome.by_failure.iter().map(|own| json!([ends(&own.link), own.gap])).collect();
        summary["upgrades"] = outcome.upgrades.iter().map(|own| json!([ends(&own.link), own.gap])).collect();
        summary.to_string()
    }

    /// Each link's ends and their positions, its capacity, and its loads under both routings, as JSON.
    fn links(&self) -> String {
        let (replay, topology) = (&self.outcome.replay, self.problem.topology());
        let optimal = self.outcome.optimal_loads(&self.problem);
        let links = topology.links().iter().enumerate().map(|(index, link)| {
            json!({
                "source": topology.id(link.source),
                "target": topology.id(link.target),
                "line": topology.position(link.source).zip(topology.position(link.target)),
                "capacity": link.capacity,
                "optimal_load": optimal.get(index),
                "heuristic_load": replay.heuristic_loads.get(index),
            })
        });
        links.collect::<Value>().to_string()
    }

    fn text(&self) -> PyResult<Job> {
        let Attacked { problem, outcome, .. } = self.clone();
        Job::spawn(move |_| Ok(outcome.to_json(&problem)))
    }

    fn page(&self) -> PyResult<Job> {
        let Attacked { problem, outcome, .. } = self.clone();
        Job::spawn(move |_| Ok(outcome.page(&problem)))
    }

    fn save(&self, path: PathBuf) -> PyResult<Job> {
        let Attacked { problem, functions, outcome } = self.clone();
        Job::spawn(move |outbox| {
            // A result that is there already is replayed before it is believed.
            let problem = against(problem, &functions, outbox)?;
            let saved = outcome.save(&problem, &path, |event| report(outbox, event))?;
            if saved.replay.gap > outcome.replay.gap {
                outbox.warn(format!(
                    "{} holds worse traffic, of gap {}, which stays",
                    path.display(),
                    saved.replay.gap
                ));
            }
            Ok(saved.result_path.into_iter().chain(saved.page_path).collect::<Vec<_>>())
        })
    }
}
