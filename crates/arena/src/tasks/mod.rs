//! What the arena needs to know about a problem.

mod build;
mod case;
mod custom;
mod fibre;
mod scripted;
mod traffic;

use std::path::{Path, PathBuf};

use super::agent::fill;
use super::plan::{Condition, Plan};
use super::record::digest;
use super::task_kind::{Language, TaskSpec};
use crate::error::Error;
pub(crate) use case::Case;
pub use scripted::play;

const MAX_GENERATED: usize = 1000;

pub(crate) struct Task {
    pub spec: TaskSpec,
    pub cases: Vec<Box<dyn Case>>,
}

fn read(spec: &TaskSpec, path: &Path, plan_folder: &Path) -> Result<Box<dyn Case>, Error> {
    match spec {
        TaskSpec::Fibre => fibre::read(path),
        TaskSpec::Build(build) => build::read(path, build, plan_folder),
        TaskSpec::Traffic => traffic::read(path),
        TaskSpec::Custom(custom) => custom::read(path, custom, plan_folder),
    }
}

impl Task {
    /// `instance_seed` serves where the plan generates instances without a seed of its own.
    pub fn load(plan: &Plan, instance_seed: u64) -> Result<Task, Error> {
        let mut cases: Vec<Box<dyn Case>> = Vec::new();
        let mut add = |line: usize, case: Result<Box<dyn Case>, Error>| {
            let case = case.map_err(|error| Error::at_line(&plan.path, line, error.to_string()))?;
            if cases.iter().any(|other| other.name().eq_ignore_ascii_case(case.name())) {
                return Err(Error::at_line(
                    &plan.path,
                    line,
                    format!("two inputs are named {}; rename one", case.name()),
                ));
            }
            cases.push(case);
            Ok(())
        };
        for (path, line) in &plan.inputs {
            add(*line, read(&plan.task, path, &plan.folder))?;
        }
        if let Some((wish, line)) = &plan.generate {
            let count = wish.count.unwrap_or(1);
            if !(1..=MAX_GENERATED).contains(&count) {
                return Err(Error::at_line(&plan.path, *line, format!("count must be from 1 to {MAX_GENERATED}")));
            }
            for number in 1..=count {
                let (name, seed) =
                    (format!("generated-{number}"), wish.seed.unwrap_or(instance_seed).wrapping_add(number as u64 - 1));
                let case = match &plan.task {
                    TaskSpec::Fibre => fibre::generate(name, wish, seed),
                    TaskSpec::Build(build) => build::generate(&name, wish, build, &plan.folder, seed),
                    TaskSpec::Traffic => traffic::generate(name, wish, &plan.folder, seed),
                    TaskSpec::Custom(_) => Err(Error::Usage("a custom task has no generator; list its inputs".into())),
                };
                add(*line, case)?;
            }
        }
        Ok(Task { spec: plan.task.clone(), cases })
    }

    /// The task whose inputs were installed in `folder`, given its [entries](Task::entries).
    pub fn installed(spec: TaskSpec, folder: &Path, entries: &[PathBuf], plan_folder: &Path) -> Result<Task, Error> {
        let cases = entries.iter().map(|entry| read(&spec, &folder.join("input").join(entry), plan_folder));
        Ok(Task { cases: cases.collect::<Result<_, _>>()?, spec })
    }

    /// Each instance's file or folder under `input/`.
    pub fn entries(&self) -> Vec<PathBuf> {
        let entry = |case: &dyn Case| {
            case.files().first().and_then(|(path, _)| path.iter().next()).map_or(case.name().into(), PathBuf::from)
        };
        self.cases.iter().map(|case| entry(&**case)).collect()
    }

    /// Scores on instances with another digest cannot be compared.
    pub fn digest(&self) -> String {
        let files = self.cases.iter().flat_map(|case| case.files());
        digest(files.flat_map(|(name, bytes)| [name.as_os_str().as_encoded_bytes(), bytes]))
    }

    /// Writes the instances into `folder/input`.
    pub fn install(&self, folder: &Path) -> Result<(), Error> {
        self.cases.iter().try_for_each(|case| case::write_files(&folder.join("input"), case.files()))
    }

    /// A trial's score, if every instance has a score.
    pub fn total(&self, scores: impl IntoIterator<Item = Option<f64>>) -> Option<f64> {
        let sum = scores.into_iter().sum::<Option<f64>>()?;
        Some(if self.spec.is_mean() { sum / self.cases.len() as f64 } else { sum })
    }

    /// Whether `score` is at least as good as `other`.
    pub fn reaches(&self, score: f64, other: f64) -> bool {
        if self.spec.lower_is_better() { score <= other } else { score >= other }
    }

    /// What a contestant is told under a condition.
    pub fn prompt(&self, condition: &Condition, cpus: usize) -> String {
        let language = if matches!(self.spec, TaskSpec::Fibre) { condition.statement } else { Language::En };
        let mut names: Vec<String> = self.cases.iter().map(|case| format!("`{}`", case.name())).collect();
        let statement = match (&self.spec, language) {
            (TaskSpec::Fibre, Language::En) => include_str!("../../templates/statements/fibre.en.md").into(),
            (TaskSpec::Fibre, Language::Fr) => include_str!("../../templates/statements/fibre.fr.md").into(),
            (TaskSpec::Build(_), _) => include_str!("../../templates/statements/build.en.md").into(),
            (TaskSpec::Traffic, _) => include_str!("../../templates/statements/traffic.en.md").into(),
            (TaskSpec::Custom(custom), _) => {
                names = self.entries().iter().map(|entry| format!("`{}`", entry.display())).collect();
                format!("{}\n\n{}", custom.statement.trim(), include_str!("../../templates/statements/custom.en.md"))
            }
        };
        let (names, time, cpus) =
            (names.join(", "), humantime::format_duration(condition.time).to_string(), cpus.to_string());
        let (better, total) = self.spec.scoring_words();
        let statement = fill(
            &statement,
            &[("names", &names), ("time", &time), ("cpus", &cpus), ("total", total), ("better", better)],
        );
        let required = condition.language.as_ref().map(|name| match language {
            Language::En => format!("Write your solver in {name}."),
            Language::Fr => format!("Écrivez votre programme en {name}."),
        });
        let goal = condition.goal.as_ref().and_then(|goal| goal.notice(language));
        let parts = [Some(statement), required, goal, Some(condition.prompt.clone())].into_iter().flatten();
        parts.map(|part| part.trim().to_string()).filter(|part| !part.is_empty()).collect::<Vec<_>>().join("\n\n")
            + "\n"
    }
}
