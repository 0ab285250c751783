//! What the arena needs to know about a problem.

mod build;
mod case;
mod custom;
mod fibre;
mod scripted;
mod traffic;
mod tree;

use std::path::{Path, PathBuf};

use super::agent::fill;
use super::plan::{Condition, Plan};
use super::record::digest;
use super::task_kind::{Language, TaskSpec};
use super::task_plan::{Inputs, ProgramLimits, TaskPlan};
use crate::anytime::content_of;
use crate::error::Error;
use crate::page::amount;
use crate::setting::Setting;
pub(crate) use case::Case;
pub(crate) use scripted::PROGRAM_VARIABLE;
pub use scripted::play;
pub(crate) use tree::{Files, read_tree, write_files};

const MAX_GENERATED: usize = 1000;
/// Added to the seed of hidden instances, so that the same seed does not give the examples again.
const HIDDEN_SEEDS: u64 = 1 << 40;

type Cases = Vec<Box<dyn Case>>;

pub(crate) struct Task {
    pub spec: TaskSpec,
    /// What is scored.
    pub cases: Cases,
    /// If the answer is a program, the cases are hidden, and a trial gets the examples.
    pub program: Option<ProgramLimits>,
    examples: Cases,
}

fn read(spec: &TaskSpec, path: &Path, plan_folder: &Path) -> Result<Box<dyn Case>, Error> {
    match spec {
        TaskSpec::Fibre => fibre::read(path),
        TaskSpec::Build(build) => build::read(path, build, plan_folder),
        TaskSpec::Traffic => traffic::read(path),
        TaskSpec::Custom(custom) => custom::read(path, custom, plan_folder),
    }
}

/// Generated instances are named after `stem`. `seed` serves where the plan gives them none, and `offset` is added.
fn load(plan: &Plan, spec: &TaskSpec, inputs: &Inputs, stem: &str, seed: u64, offset: u64) -> Result<Cases, Error> {
    let mut cases = Cases::new();
    let mut add = |line: usize, case: Result<Box<dyn Case>, Error>| {
        let case = case.map_err(|error| Error::at_line(&plan.path, line, error.to_string()))?;
        if cases.iter().any(|other| other.name().eq_ignore_ascii_case(case.name())) {
            return Err(Error::at_line(&plan.path, line, format!("two inputs are named {}; rename one", case.name())));
        }
        cases.push(case);
        Ok(())
    };
    for (path, line) in &inputs.paths {
        add(*line, read(spec, path, &plan.folder))?;
    }
    if let Some((wish, line)) = &inputs.generate {
        let count = wish.count.unwrap_or(1);
        if !(1..=MAX_GENERATED).contains(&count) {
            return Err(Error::at_line(&plan.path, *line, format!("count must be from 1 to {MAX_GENERATED}")));
        }
        for number in 1..=count {
            let (name, seed) =
                (format!("{stem}-{number}"), wish.seed.unwrap_or(seed).wrapping_add(offset + number as u64 - 1));
            let case = match spec {
                TaskSpec::Fibre => fibre::generate(name, wish, seed),
                TaskSpec::Build(build) => build::generate(&name, wish, build, &plan.folder, seed),
                TaskSpec::Traffic => traffic::generate(name, wish, &plan.folder, seed),
                TaskSpec::Custom(_) => Err(Error::Usage("a custom task has no generator; list its inputs".into())),
            };
            add(*line, case)?;
        }
    }
    Ok(cases)
}

fn files_of(cases: &Cases) -> impl Iterator<Item = &(PathBuf, Vec<u8>)> {
    cases.iter().flat_map(|case| case.files())
}

fn digest_of(cases: &Cases) -> String {
    digest(files_of(cases).flat_map(|(name, bytes)| [name.as_os_str().as_encoded_bytes(), bytes]))
}

/// Where a run folder has the inputs that are scored.
pub(crate) fn scored_inputs(is_program: bool) -> &'static str {
    if is_program { "hidden" } else { "input" }
}

impl Task {
    /// `instance_seed` serves where the plan generates instances without a seed of its own.
    pub fn load(plan: &Plan, wish: &TaskPlan, instance_seed: u64) -> Result<Task, Error> {
        let spec = wish.spec.clone();
        let shown = load(plan, &spec, &wish.inputs, "generated", instance_seed, 0)?;
        Ok(match &wish.program {
            Some((hidden, limits)) => {
                let cases = load(plan, &spec, hidden, "hidden", instance_seed, HIDDEN_SEEDS)?;
                Task { spec, cases, program: Some(*limits), examples: shown }
            }
            None => Task { spec, cases: shown, program: None, examples: Cases::new() },
        })
    }

    /// The task that judges answers to the [entries](Task::entries) in `folder`.
    pub fn stored(spec: TaskSpec, folder: &Path, entries: &[PathBuf], plan_folder: &Path) -> Result<Task, Error> {
        let case = |entry: &PathBuf| match spec {
            TaskSpec::Traffic => traffic::read_installed(&folder.join(entry)),
            _ => read(&spec, &folder.join(entry), plan_folder),
        };
        let cases = entries.iter().map(case).collect::<Result<_, _>>()?;
        Ok(Task { spec, cases, program: None, examples: Cases::new() })
    }

    /// The file or folder of each instance that is scored.
    pub fn entries(&self) -> Vec<PathBuf> {
        self.cases.iter().map(|case| case.entry()).collect()
    }

    /// Scores on instances with another digest cannot be compared.
    pub fn digest(&self) -> String {
        digest_of(&self.cases)
    }

    pub fn examples_digest(&self) -> String {
        digest_of(&self.examples)
    }

    /// What a trial gets.
    fn shown(&self) -> &Cases {
        if self.program.is_some() { &self.examples } else { &self.cases }
    }

    /// Writes what a trial gets into `work/input`.
    pub fn install(&self, work: &Path) -> Result<(), Error> {
        let input = work.join("input");
        std::fs::create_dir_all(&input).map_err(Error::io("create the folder", &input))?;
        self.shown().iter().try_for_each(|case| write_files(&input, case.files()))
    }

    /// Writes all instances into a run folder, unless that would replace another file.
    pub fn store(&self, folder: &Path) -> Result<(), Error> {
        let parts =
            [(folder.join("input"), &self.examples), (folder.join(scored_inputs(self.program.is_some())), &self.cases)];
        let mut missing = Vec::new();
        for (part, cases) in &parts {
            for file @ (name, bytes) in files_of(cases) {
                match content_of(&part.join(name))? {
                    None if !part.join(name).is_symlink() => missing.push((part, file)),
                    Some(content) if content == *bytes => {}
                    _ => {
                        let path = part.join(name);
                        let cause =
                            format!("the study would replace {}; choose another {}", path.display(), Setting::Out);
                        return Err(Error::Usage(cause));
                    }
                }
            }
        }
        missing.into_iter().try_for_each(|(part, file)| write_files(part, std::slice::from_ref(file)))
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
        let mut names: Vec<String> = self.shown().iter().map(|case| format!("`{}`", case.name())).collect();
        let statement = match (&self.spec, language) {
            (TaskSpec::Fibre, Language::En) => include_str!("../../templates/statements/fibre.en.md").into(),
            (TaskSpec::Fibre, Language::Fr) => include_str!("../../templates/statements/fibre.fr.md").into(),
            (TaskSpec::Build(_), _) => include_str!("../../templates/statements/build.en.md").into(),
            (TaskSpec::Traffic, _) => include_str!("../../templates/statements/traffic.en.md").into(),
            (TaskSpec::Custom(custom), _) => {
                names = self.shown().iter().map(|case| format!("`{}`", case.entry().display())).collect();
                format!("{}\n\n{}", custom.statement.trim(), include_str!("../../templates/statements/custom.en.md"))
            }
        };
        if names.is_empty() {
            names.push(if language == Language::Fr { "cachées" } else { "hidden" }.into());
        }
        let (names, time, cpus) =
            (names.join(", "), humantime::format_duration(condition.time).to_string(), cpus.to_string());
        let (better, total) = self.spec.scoring_words();
        let statement = fill(
            &statement,
            &[("names", &names), ("time", &time), ("cpus", &cpus), ("total", total), ("better", better)],
        );
        let program = self.program.map(|ProgramLimits { time, quota }| {
            let text = match language {
                Language::En => include_str!("../../templates/statements/program.en.md"),
                Language::Fr => include_str!("../../templates/statements/program.fr.md"),
            };
            let [memory, disk] = [quota.memory, quota.disk].map(|bytes| amount(bytes as f64 / 1e6).replace(',', ""));
            let (time, processes) = (humantime::format_duration(time).to_string(), quota.processes.to_string());
            fill(
                text,
                &[("time", &time), ("cpus", &cpus), ("memory", &memory), ("disk", &disk), ("processes", &processes)],
            )
        });
        let required = condition.language.as_ref().map(|name| match language {
            Language::En => format!("Write your solver in {name}."),
            Language::Fr => format!("Écrivez votre programme en {name}."),
        });
        let goal = condition.goal.as_ref().and_then(|goal| goal.notice(language));
        let parts = [Some(statement), program, required, goal, Some(condition.prompt.clone())].into_iter().flatten();
        parts.map(|part| part.trim().to_string()).filter(|part| !part.is_empty()).collect::<Vec<_>>().join("\n\n")
            + "\n"
    }
}
