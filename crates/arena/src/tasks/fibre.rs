//! Fibre design as a task: contest folders under the strict rules.

use std::path::{Path, PathBuf};

use super::case::Case;
use crate::error::Error;
use crate::fibre::{self, Instance, Verdict};
use crate::record::Failure;
use crate::task_kind::Generation;

const DEFAULT_TOWERS: usize = 200;

struct City {
    instance: Instance,
    files: Vec<(PathBuf, Vec<u8>)>,
}

/// Every city reaches the contestants in the one form that the statement describes, however it was saved.
fn city(instance: Instance) -> Result<Box<dyn Case>, Error> {
    let files =
        fibre::contest_files(&instance)?.map(|(name, text)| (Path::new(&instance.name).join(name), text.into_bytes()));
    Ok(Box::new(City { files: files.into(), instance }))
}

pub(crate) fn read(path: &Path) -> Result<Box<dyn Case>, Error> {
    if path.is_file() {
        return Err(Error::in_file(
            path,
            "the fibre task takes contest folders, which hold nodes.csv and distances.csv",
        ));
    }
    city(fibre::read_instance(path)?)
}

/// The towers and the hubs to generate.
pub(super) fn size_of(wish: &Generation) -> Result<(usize, usize), Error> {
    if wish.topology.is_some() {
        return Err(Error::Usage("a topology is for the traffic task".into()));
    }
    let towers = wish.towers.unwrap_or(DEFAULT_TOWERS);
    Ok((towers, wish.hubs.unwrap_or(towers.div_ceil(50).max(1))))
}

pub(crate) fn generate(name: String, wish: &Generation, seed: u64) -> Result<Box<dyn Case>, Error> {
    let (towers, hubs) = size_of(wish)?;
    let mut instance = fibre::generate(towers, hubs, seed)?;
    instance.name = name;
    city(instance)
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
        score_of(&fibre::check(&self.instance, answer))
    }
}

pub(super) fn score_of(verdict: &Verdict) -> Result<f64, Failure> {
    match verdict.violations.first() {
        Some(violation) => Err(Failure::new(serde_json::json!(violation.kind).as_str().unwrap_or_default(), violation)),
        None => Ok(verdict.cost.unwrap_or_default() as f64),
    }
}
