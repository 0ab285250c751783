//! Fibre design as a task: contest folders under the strict rules.

use std::path::{Path, PathBuf};
use std::time::Duration;

use super::case::Case;
use crate::anytime::Budget;
use crate::error::Error;
use crate::fibre::{self, Instance, Scenario};
use crate::record::Failure;
use crate::source::Source;
use crate::task_kind::Generation;

const DEFAULT_TOWERS: usize = 200;
/// A report tries for so long to prove the optimum of a city of up to so many sites. More makes it slow.
const PROOF_TIME: Duration = Duration::from_secs(2);
const MAX_PROVEN_SITES: usize = 100;

struct City {
    instance: Instance,
    files: Vec<(PathBuf, Vec<u8>)>,
}

/// Every city reaches the contestants in the one form that the statement describes, however it was saved.
fn city(instance: Instance) -> Result<Box<dyn Case>, Error> {
    let files = fibre::front_end::contest_files(&instance)?
        .map(|(name, text)| (Path::new(&instance.name).join(name), text.into_bytes()));
    Ok(Box::new(City { files: files.into(), instance }))
}

pub(crate) fn read(path: &Path) -> Result<Box<dyn Case>, Error> {
    if path.is_file() {
        return Err(Error::in_file(
            path,
            "the fibre task takes contest folders, which hold nodes.csv and distances.csv",
        ));
    }
    city(Instance::read(&Scenario::new(path))?)
}

/// The towers and the hubs to generate.
pub(super) fn size_of(wish: &Generation) -> Result<(usize, usize), Error> {
    if wish.topology.is_some() {
        return Err(Error::Usage("a topology is for the traffic task".into()));
    }
    let towers = wish.towers.unwrap_or(DEFAULT_TOWERS);
    Ok((towers, wish.hubs.unwrap_or(fibre::front_end::usual_hubs(towers))))
}

pub(crate) fn generate(name: String, wish: &Generation, seed: u64) -> Result<Box<dyn Case>, Error> {
    let (towers, hubs) = size_of(wish)?;
    city(fibre::generate(towers, hubs, seed)?.with(|scenario| scenario.name = Some(name))?)
}

impl Case for City {
    fn name(&self) -> &str {
        &self.instance.name
    }

    fn files(&self) -> &[(PathBuf, Vec<u8>)] {
        &self.files
    }

    fn answer_file(&self) -> String {
        format!("{}.txt", self.name())
    }

    fn judge(&self, answer: &str) -> Result<f64, Failure> {
        score_of(&self.instance, &self.answer_file(), answer)
    }

    fn optimum(&self) -> Option<f64> {
        let instance = Some(&self.instance).filter(|instance| instance.site_count() <= MAX_PROVEN_SITES)?;
        let outcome = fibre::prove(instance, &Budget::time(PROOF_TIME), |_| {}).ok()?;
        outcome.assessment.optimal.then_some(outcome.cost as f64)
    }
}

pub(super) fn score_of(instance: &Instance, file_name: &str, answer: &str) -> Result<f64, Failure> {
    let verdict = match fibre::check(instance, Source::bytes(file_name, answer)) {
        Ok(verdict) => verdict,
        Err(Error::Input { cause, .. }) => return Err(Failure::new("malformed", cause)),
        Err(error) => return Err(Failure::new(Failure::CHECKER_FAULT, error)),
    };
    match verdict.violations.first() {
        Some(violation) => Err(Failure::new(serde_json::json!(violation.kind).as_str().unwrap_or_default(), violation)),
        None => Ok(verdict.assessment.cost.unwrap_or_default() as f64),
    }
}
