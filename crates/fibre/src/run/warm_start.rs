//! Earlier designs to continue from.

use std::path::{Path, PathBuf};

use super::judged::Judged;
use super::options::{Options, Start};
use crate::build::{check_design, check_routes};
use crate::check::Verdict;
use crate::error::Error;
use crate::formats::check_file;
use crate::model::{Design, Instance};
use crate::search;
use crate::setting::Setting;

/// Reads designs to start from. Each must be valid for one of the instances, but on a map it may miss towers, which
/// are then added. A folder stands for the designs in it that are named after the instances.
///
/// # Errors
/// If a file cannot be read, or [`Error::InvalidStart`] if it fits no instance.
pub fn read_starts(instances: &[Instance], paths: &[PathBuf]) -> Result<Vec<Design>, Error> {
    Ok(read_routed_starts(instances, paths)?.into_iter().map(|start| start.design).collect())
}

/// [`read_starts`] for [`Options::routed_starts`]. Under the build objective each design comes with its routes, and the
/// towers that it misses and its cuts over the outage limit are left for the search to mend.
///
/// # Errors
/// As for [`read_starts`].
pub fn read_routed_starts(instances: &[Instance], paths: &[PathBuf]) -> Result<Vec<Start>, Error> {
    let mut designs = Vec::new();
    for path in paths {
        if !path.is_dir() {
            designs.push(read_start(instances, path)?);
            continue;
        }
        let file = |instance: &Instance| {
            let endings = instance.map.iter().map(|_| "geojson").chain(["txt", "sol", "tour"]);
            endings.map(|ending| path.join(format!("{}.{ending}", instance.name))).find(|file| file.exists())
        };
        let files: Vec<PathBuf> = instances.iter().filter_map(file).collect();
        if files.is_empty() {
            return Err(Error::in_file(
                path,
                "this folder holds no NAME.txt, NAME.sol or NAME.tour for any input; name the design's file",
            ));
        }
        for file in files {
            designs.push(read_start(instances, &file)?);
        }
    }
    Ok(designs)
}

fn read_start(instances: &[Instance], path: &Path) -> Result<Start, Error> {
    let mut nearest_miss = (usize::MAX, String::from("there is no input"));
    let mut extendable = None;
    for instance in instances {
        let verdict = check_file(instance, path)?;
        if let Some(start) = usable(instance, &verdict) {
            return Ok(start);
        }
        let partial = verdict.partial().cloned().filter(|partial| instance.map.is_some() && !partial.loops.is_empty());
        extendable = extendable.or(partial.map(|partial| (instance, partial)));
        let fix = if verdict.fails_only_strict {
            &format!("it is valid with {} 2018", Setting::RuleSet)
        } else {
            "`ringwright check` lists every fault"
        };
        let reason = format!("it is no valid design for {} ({}); {fix}", instance.name, verdict.violations[0]);
        nearest_miss = nearest_miss.min((verdict.violations.len(), reason));
    }
    match extendable {
        Some((instance, partial)) => instance
            .ensure_feasible()
            .and_then(|()| search::extend(instance, &partial))
            .map(|design| Start::new(design, None)),
        None => Err(Error::InvalidStart { path: path.into(), reason: nearest_miss.1 }),
    }
}

fn usable(instance: &Instance, verdict: &Verdict) -> Option<Start> {
    let is_priced = instance.prices().is_some();
    let partial = || verdict.mendable(instance).filter(|partial| is_priced && !partial.loops.is_empty());
    Some(Start::new(verdict.design.as_ref().or_else(partial)?.clone(), verdict.routes.clone().filter(|_| is_priced)))
}

/// The starts of one instance.
#[derive(Clone, Default)]
pub(crate) struct Starts {
    /// Under the build objective each has routes, and may miss towers.
    pub all: Vec<Start>,
    /// The first of the cheapest that are valid.
    pub best: Option<Judged>,
}

pub(crate) fn starts_by_instance(instances: &[Instance], options: &Options) -> Result<Vec<Starts>, Error> {
    let mut sorted = vec![Starts::default(); instances.len()];
    let plain = options.starts.iter().map(|design| (design, None));
    let routed = options.routed_starts.iter().map(|start| (&start.design, start.routes.as_ref()));
    for (number, (design, routes)) in (1..).zip(plain.chain(routed)) {
        let mut fits = false;
        for (instance, starts) in instances.iter().zip(&mut sorted) {
            let verdict = match routes.filter(|_| instance.prices().is_some()) {
                Some(routes) => check_routes(instance, design, routes),
                None => check_design(instance, design),
            };
            let Some(start) = usable(instance, &verdict) else { continue };
            starts.all.push(start);
            starts.best =
                starts.best.take().into_iter().chain(Judged::of(verdict).ok()).min_by_key(|judged| judged.cost);
            fits = true;
        }
        if !fits {
            return Err(Error::Usage(format!("start number {number} is a valid design for none of the instances")));
        }
    }
    Ok(sorted)
}
