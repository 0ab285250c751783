//! Plans: agents times conditions times trials. Every mistake is found, with its line, before any trial starts.

use std::ops::Range;
use std::path::{Path, PathBuf};
use std::time::Duration;

use indexmap::IndexMap;
use serde::{Deserialize, Serialize};
use toml::Spanned;

use super::agent::{Agent, AgentEntry, resolve_command};
use super::goal::{Goal, GoalKind};
use super::task_kind::{Better, Build, Custom, Generation, Language, TaskKind, TaskSpec, Total};
use crate::anytime::Budget;
use crate::error::Error;
use crate::setting::Setting;
use crate::table::read_text;

const MAX_BYTES: u64 = 1 << 20;
pub(super) const MAX_TRIALS: usize = 1_000_000;
const MIN_TIME: Duration = Duration::from_nanos(1);
const MAX_TIME: Duration = Duration::from_secs(30 * 24 * 3600);
const DEFAULT_GRACE: Duration = Duration::from_secs(2);
const DEFAULT_SCORER_TIMEOUT: Duration = Duration::from_secs(30);

/// A time as a plan writes it: seconds, or text such as `"30m"`.
#[derive(Deserialize)]
#[serde(untagged, expecting = "a time, such as 90 or \"30m\"")]
enum Time {
    Seconds(f64),
    Text(String),
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct File {
    version: Option<Spanned<u32>>,
    task: Spanned<TaskKind>,
    custom: Option<Spanned<CustomEntry>>,
    build: Option<Spanned<Build>>,
    #[serde(default)]
    sandbox: bool,
    network: Option<Spanned<bool>>,
    #[serde(default)]
    visible: Vec<PathBuf>,
    #[serde(default)]
    inputs: Vec<Spanned<PathBuf>>,
    generate: Option<Spanned<Generation>>,
    time: Spanned<Time>,
    grace: Option<Spanned<Time>>,
    trials: Option<Spanned<usize>>,
    cpus: Option<Spanned<usize>>,
    #[serde(default)]
    seed: u64,
    best_known: Option<f64>,
    bound: Option<f64>,
    reference: Option<Spanned<String>>,
    #[serde(default)]
    agents: IndexMap<String, Spanned<AgentEntry>>,
    #[serde(default)]
    conditions: IndexMap<String, Spanned<ConditionEntry>>,
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct CustomEntry {
    statement: Spanned<PathBuf>,
    scorer: Vec<String>,
    better: Better,
    #[serde(default)]
    total: Total,
    timeout: Option<Spanned<Time>>,
    #[serde(default)]
    files: Vec<PathBuf>,
}

#[derive(Default, Deserialize)]
#[serde(deny_unknown_fields)]
struct ConditionEntry {
    #[serde(default)]
    prompt: String,
    time: Option<Spanned<Time>>,
    language: Option<String>,
    #[serde(default)]
    statement: Language,
    goal: Option<GoalKind>,
    evaluator: Option<Vec<String>>,
    target: Option<f64>,
}

#[derive(Clone, Debug, Serialize)]
pub(super) struct Condition {
    pub name: String,
    /// Follows the task's statement.
    pub prompt: String,
    pub time: Duration,
    /// The programming language that the contestant is told to use.
    pub language: Option<String>,
    pub statement: Language,
    pub goal: Option<Goal>,
    #[serde(skip)]
    pub line: usize,
}

/// A study, as read from a TOML file.
#[derive(Clone, Debug)]
pub struct Plan {
    pub(super) path: PathBuf,
    /// What the plan's paths are relative to. It is absolute, since trials run elsewhere.
    pub(super) folder: PathBuf,
    pub(super) task: TaskSpec,
    pub(super) sandbox: bool,
    pub(super) network: bool,
    /// What every confined trial may read besides its own.
    pub(super) visible: Vec<PathBuf>,
    /// Each with its line.
    pub(super) inputs: Vec<(PathBuf, usize)>,
    pub(super) generate: Option<(Generation, usize)>,
    pub(super) grace: Duration,
    pub(super) trials: usize,
    pub(super) cpus: usize,
    pub(super) seed: u64,
    pub(super) best_known: Option<f64>,
    pub(super) bound: Option<f64>,
    pub(super) reference: Option<String>,
    pub(super) agents: Vec<Agent>,
    pub(super) conditions: Vec<Condition>,
}

/// A plan's text, which turns the spans of its entries into lines.
struct Source<'s> {
    path: &'s Path,
    text: &'s str,
}

impl Source<'_> {
    fn line(&self, span: Range<usize>) -> usize {
        1 + self.text.bytes().take(span.start).filter(|&byte| byte == b'\n').count()
    }

    fn fault(&self, span: Range<usize>, cause: impl Into<String>) -> Error {
        Error::at_line(self.path, self.line(span), cause.into())
    }

    fn duration(&self, time: &Spanned<Time>, least: Duration) -> Result<Duration, Error> {
        let text = match time.get_ref() {
            Time::Seconds(seconds) => &seconds.to_string(),
            Time::Text(text) => text,
        };
        let read = Budget::parse_time(text).map_err(|cause| self.fault(time.span(), cause))?;
        if !(least..=MAX_TIME).contains(&read) {
            return Err(self.fault(time.span(), "the time must be above 0 and at most 30 days"));
        }
        Ok(read)
    }

    fn count(&self, count: Option<&Spanned<usize>>, name: &str) -> Result<usize, Error> {
        match count {
            Some(count) if !(1..=MAX_TRIALS).contains(count.get_ref()) => {
                Err(self.fault(count.span(), format!("{name} must be from 1 to {MAX_TRIALS}")))
            }
            _ => Ok(count.map_or(1, |count| *count.get_ref())),
        }
    }

    /// `time` is the plan's, for a condition without its own.
    fn condition(&self, name: String, entry: Spanned<ConditionEntry>, time: Duration) -> Result<Condition, Error> {
        let (span, entry) = (entry.span(), entry.into_inner());
        let goal = Goal::new(entry.goal, entry.evaluator, entry.target);
        Ok(Condition {
            goal: goal.map_err(|cause| self.fault(span.clone(), format!("condition {name}: {cause}")))?,
            time: entry.time.map_or(Ok(time), |time| self.duration(&time, MIN_TIME))?,
            name,
            prompt: entry.prompt,
            language: entry.language,
            statement: entry.statement,
            line: self.line(span),
        })
    }

    fn agent(&self, name: &str, entry: Spanned<AgentEntry>) -> Result<Agent, Error> {
        let span = entry.get_ref().command_span().unwrap_or(entry.span());
        Agent::new(name, entry.into_inner(), self.line(span.clone()))
            .map_err(|cause| self.fault(span, format!("agent {name}: {cause}")))
    }

    fn custom(&self, entry: CustomEntry, folder: &Path) -> Result<Custom, Error> {
        let CustomEntry { statement, scorer, better, total, timeout, files } = entry;
        let timeout = timeout.map_or(Ok(DEFAULT_SCORER_TIMEOUT), |time| self.duration(&time, MIN_TIME))?;
        let statement = read_text(&folder.join(statement.get_ref()).into(), MAX_BYTES)
            .map_err(|error| self.fault(statement.span(), error.to_string()))?;
        Ok(Custom { statement, scorer, files, timeout, better, total })
    }
}

impl Plan {
    /// Reads a plan. Whether its programs and inputs are there is checked when they are needed, before any trial.
    ///
    /// # Errors
    /// If the file is unusable, with the line at fault.
    pub fn read(path: &Path) -> Result<Plan, Error> {
        let source = Source { path, text: &read_text(&path.into(), MAX_BYTES)? };
        let mut file: File =
            toml::from_str(source.text).map_err(|error| source.fault(error.span().unwrap_or(0..0), error.message()))?;
        if let Some(version) = file.version.filter(|version| *version.get_ref() != 1) {
            return Err(source.fault(version.span(), "this release reads plans of version 1"));
        }
        let time = source.duration(&file.time, MIN_TIME)?;
        if file.conditions.is_empty() {
            file.conditions.insert("base".into(), Spanned::new(0..0, ConditionEntry::default()));
        }
        let conditions = file.conditions.into_iter().map(|(name, entry)| source.condition(name, entry, time));
        let conditions = conditions.collect::<Result<Vec<_>, _>>()?;
        let agents = file.agents.into_iter().map(|(name, entry)| source.agent(&name, entry));
        let agents = agents.collect::<Result<Vec<_>, _>>()?;
        if let Some(name) =
            file.reference.as_ref().filter(|name| agents.iter().all(|agent| agent.name != *name.get_ref()))
        {
            return Err(source.fault(name.span(), format!("the reference {} is not one of the agents", name.get_ref())));
        }
        if file.inputs.is_empty() && file.generate.is_none() {
            return Err(Error::at_line(path, 1, "there is nothing to solve; list inputs, or add a [generate] table"));
        }
        let trials = source.count(file.trials.as_ref(), "trials")?;
        if trials.saturating_mul(agents.len() * conditions.len()) > MAX_TRIALS {
            return Err(Error::in_file(path, format!("the study has more trials than the limit of {MAX_TRIALS}")));
        }
        let folder =
            std::path::absolute(path).map_err(Error::io("read", path))?.parent().map(PathBuf::from).unwrap_or_default();
        let task = match (*file.task.get_ref(), file.custom, file.build) {
            (TaskKind::Custom, Some(custom), None) => {
                Some(TaskSpec::Custom(source.custom(custom.into_inner(), &folder)?))
            }
            (TaskKind::Build, None, Some(build)) => Some(TaskSpec::Build(build.into_inner())),
            (kind, None, None) => kind.built_in(),
            _ => None,
        };
        let cause = "task = \"custom\" goes with a table [custom] of statement, scorer and better; and [build] only with task = \"build\"";
        let task = task.ok_or_else(|| source.fault(file.task.span(), cause))?;
        if let Some(network) = file.network.as_ref().filter(|network| !network.get_ref() && !file.sandbox) {
            let cause = "only a confined trial can be kept off the network; add sandbox = true";
            return Err(source.fault(network.span(), cause));
        }
        Ok(Plan {
            path: path.into(),
            task,
            sandbox: file.sandbox,
            network: file.network.is_none_or(Spanned::into_inner),
            visible: file.visible,
            inputs: file.inputs.iter().map(|input| (folder.join(input.get_ref()), source.line(input.span()))).collect(),
            generate: file.generate.map(|generate| (generate.get_ref().clone(), source.line(generate.span()))),
            folder,
            grace: file.grace.map_or(Ok(DEFAULT_GRACE), |grace| source.duration(&grace, Duration::ZERO))?,
            trials,
            cpus: source.count(file.cpus.as_ref(), "cpus")?,
            seed: file.seed,
            best_known: file.best_known,
            bound: file.bound,
            reference: file.reference.map(Spanned::into_inner),
            agents,
            conditions,
        })
    }

    /// The plan with only one of its agents.
    ///
    /// # Errors
    /// If it has no such agent.
    pub fn for_agent(mut self, name: &str) -> Result<Plan, Error> {
        self.agents.retain(|agent| agent.name == name);
        self.reference.take_if(|reference| reference != name);
        if self.agents.is_empty() {
            Err(Error::in_file(&self.path, format!("there is no agent {name}")))
        } else {
            Ok(self)
        }
    }

    /// A path as a plan writes it: from the home folder if it starts with `~`, or else from the plan's.
    pub(super) fn locate(&self, path: &Path) -> PathBuf {
        match path.strip_prefix("~").ok().zip(std::env::home_dir()) {
            Some((rest, home)) => home.join(rest),
            None => self.folder.join(path),
        }
    }

    /// Fails unless every trial can start on this machine.
    pub(super) fn ensure_runnable(&self, allow_self_approving: bool) -> Result<(), Error> {
        if self.agents.is_empty() {
            return Err(Error::at_line(&self.path, 1, "there are no contestants; add a table such as [agents.mine]"));
        }
        for agent in &self.agents {
            let fault =
                |cause: String| Error::at_line(&self.path, agent.line, format!("agent {}: {cause}", agent.name));
            if agent.self_approving && !allow_self_approving && !self.sandbox {
                return Err(fault(format!(
                    "it approves its own actions; confine it with sandbox = true, or pass {} to run it with your rights",
                    Setting::AllowSelfApproving
                )));
            }
            if let Some(path) = self.visible.iter().chain(&agent.visible).find(|path| !self.locate(path).exists()) {
                return Err(fault(format!("the visible path {} does not exist", path.display())));
            }
            [&agent.command, &agent.resume]
                .into_iter()
                .try_for_each(|command| resolve_command(command, &self.folder).map(drop))
                .map_err(fault)?;
            if let Some(condition) = self
                .conditions
                .iter()
                .find(|condition| matches!(condition.goal, Some(Goal::Native)) && agent.goal_prompt.is_none())
            {
                return Err(fault(format!(
                    "it has no goal mode of its own for the condition {}; give it a goal_prompt, or choose another goal",
                    condition.name
                )));
            }
        }
        for condition in &self.conditions {
            if let Some(Goal::Evaluator(command)) = &condition.goal {
                let fault = |cause| Error::at_line(&self.path, condition.line, format!("the evaluator: {cause}"));
                resolve_command(command, &self.folder).map_err(fault)?;
            }
        }
        Ok(())
    }
}
