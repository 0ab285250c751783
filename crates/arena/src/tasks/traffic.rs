//! Adversarial traffic as a task: challenge instances.

use std::path::{Path, PathBuf};

use super::case::Case;
use crate::error::Error;
use crate::record::Failure;
use crate::source::Source;
use crate::task_kind::Generation;
use crate::traffic::{self, Problem, Recipe, ResultFile, Settings};

struct Challenge {
    name: String,
    problem: Problem,
    files: [(PathBuf, Vec<u8>); 1],
}

fn challenge(name: String, problem: Problem) -> Result<Box<dyn Case>, Error> {
    let files = [(format!("{name}.json").into(), traffic::challenge_text(&problem)?.into_bytes())];
    Ok(Box::new(Challenge { name, problem, files }))
}

pub(crate) fn read(path: &Path) -> Result<Box<dyn Case>, Error> {
    let problem = traffic::read_problem(path, &Settings::default())?;
    if !problem.is_challenge() {
        return Err(Error::in_file(
            path,
            "this is a topology; make an instance of it with `ringwright traffic generate`",
        ));
    }
    challenge(problem.topology().name().into(), problem)
}

/// The copy in a run folder, under the name and with the text that the contestants got.
pub(crate) fn read_installed(path: &Path) -> Result<Box<dyn Case>, Error> {
    let name = path.file_stem().unwrap_or_default().to_string_lossy().into();
    let files = [(path.file_name().unwrap_or_default().into(), std::fs::read(path).map_err(Error::io("read", path))?)];
    Ok(Box::new(Challenge { name, problem: traffic::read_problem(path, &Settings::default())?, files }))
}

pub(crate) fn generate(name: String, wish: &Generation, folder: &Path, seed: u64) -> Result<Box<dyn Case>, Error> {
    if wish.towers.or(wish.hubs).is_some() {
        return Err(Error::Usage("towers and hubs are for the fibre task".into()));
    }
    let mut settings = Settings::default();
    settings.capacity = Some(1.0);
    let base = match &wish.topology {
        Some(path) => traffic::read_problem(folder.join(path), &settings)?,
        None => Problem::new(traffic::example(), &settings)?,
    };
    let mut recipe = Recipe::default();
    recipe.seed = seed;
    challenge(name, traffic::generate(&base, &recipe)?)
}

impl Case for Challenge {
    fn name(&self) -> &str {
        &self.name
    }

    fn files(&self) -> &[(PathBuf, Vec<u8>)] {
        &self.files
    }

    fn answer_file(&self) -> String {
        format!("{}.json", self.name)
    }

    fn judge(&self, answer: &str) -> Result<f64, Failure> {
        let result = ResultFile::read(Source::bytes(self.answer_file(), answer))
            .map_err(|error| Failure::new("malformed", error))?;
        // The task asks for the demands and their gap, so other claims do not count against an answer.
        match result.replayed_gap(&self.problem).map_err(|error| Failure::new(Failure::CHECKER_FAULT, error))? {
            Ok(gap) => Ok(gap),
            Err(violation) if result.claimed_gap().is_none() => Err(Failure::new("malformed", violation)),
            Err(violation) if violation.starts_with("the claimed gap") => Err(Failure::new("wrong-claim", violation)),
            Err(violation) => Err(Failure::new("rule-broken", violation)),
        }
    }
}
