//! Plans: tasks times agents times conditions times trials. Every mistake is found, with its line, before any trial starts.

use std::ops::Range;
use std::path::{Path, PathBuf};
use std::time::Duration;

use indexmap::IndexMap;
use serde::{Deserialize, Serialize};
use toml::Spanned;

use super::agent::{Agent, AgentEntry, resolve_command};
use super::goal::{Goal, GoalKind};
use super::limits::{Quota, parse_size};
use super::record::slug;
use super::task_kind::{Better, Build, Custom, Generation, Language, TaskKind, TaskSpec, Total};
use super::task_plan::{Inputs, ProgramLimits, TaskPlan};
use crate::anytime::{Budget, is_within};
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
    task: Option<Spanned<TaskKind>>,
    #[serde(default)]
    tasks: IndexMap<String, Spanned<TaskEntry>>,
    program: Option<Spanned<ProgramEntry>>,
    custom: Option<Spanned<CustomEntry>>,
    build: Option<Spanned<Build>>,
    memory: Option<Spanned<Size>>,
    disk: Option<Spanned<Size>>,
    processes: Option<Spanned<usize>>,
    sandbox: Option<bool>,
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

/// The keys that a suite has for each task, and any other plan at its top.
#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct TaskEntry {
    task: Option<Spanned<TaskKind>>,
    custom: Option<Spanned<CustomEntry>>,
    build: Option<Spanned<Build>>,
    #[serde(default)]
    inputs: Vec<Spanned<PathBuf>>,
    generate: Option<Spanned<Generation>>,
    program: Option<Spanned<ProgramEntry>>,
    best_known: Option<f64>,
    bound: Option<f64>,
}

impl TaskEntry {
    fn is_empty(&self) -> bool {
        let has_table =
            self.custom.is_some() || self.build.is_some() || self.generate.is_some() || self.program.is_some();
        !has_table && self.task.is_none() && self.inputs.is_empty() && self.best_known.or(self.bound).is_none()
    }
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct ProgramEntry {
    #[serde(default)]
    hidden: Vec<Spanned<PathBuf>>,
    generate: Option<Spanned<Generation>>,
    time: Spanned<Time>,
    memory: Option<Spanned<Size>>,
    disk: Option<Spanned<Size>>,
    processes: Option<Spanned<usize>>,
}

/// Any value is read, so that a bare number gets the same advice as a wrong unit.
type Size = toml::Value;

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
    files: Vec<Spanned<PathBuf>>,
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
    pub(super) tasks: Vec<TaskPlan>,
    pub(super) sandbox: bool,
    /// None leaves it to each agent.
    pub(super) network: Option<bool>,
    pub(super) quota: Quota,
    /// What every confined trial may read besides its own.
    pub(super) visible: Vec<PathBuf>,
    pub(super) grace: Duration,
    pub(super) trials: usize,
    pub(super) cpus: usize,
    pub(super) seed: u64,
    pub(super) reference: Option<String>,
    pub(super) agents: Vec<Agent>,
    pub(super) conditions: Vec<Condition>,
}

/// A plan's text, which turns the spans of its entries into lines.
struct Source<'s> {
    path: &'s Path,
    text: &'s str,
    folder: &'s Path,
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

    fn custom(&self, entry: CustomEntry) -> Result<Custom, Error> {
        let CustomEntry { statement, scorer, better, total, timeout, files } = entry;
        let timeout = timeout.map_or(Ok(DEFAULT_SCORER_TIMEOUT), |time| self.duration(&time, MIN_TIME))?;
        let statement = read_text(&self.folder.join(statement.get_ref()).into(), MAX_BYTES)
            .map_err(|error| self.fault(statement.span(), error.to_string()))?;
        if let Some(file) = files.iter().find(|file| !self.folder.join(file.get_ref()).exists()) {
            return Err(self.fault(file.span(), format!("{} does not exist", file.get_ref().display())));
        }
        let files = files.into_iter().map(Spanned::into_inner).collect();
        Ok(Custom { statement, scorer, files, timeout, better, total })
    }

    /// What is not given is as in `usual`.
    fn quota(
        &self,
        [memory, disk]: [Option<Spanned<Size>>; 2],
        processes: Option<Spanned<usize>>,
        usual: Quota,
    ) -> Result<Quota, Error> {
        let bytes = |size: Spanned<Size>| {
            let cause = "a size is at least 100KB and has a unit, such as \"500MB\" or \"2GiB\"";
            size.get_ref().as_str().and_then(parse_size).ok_or_else(|| self.fault(size.span(), cause))
        };
        Ok(Quota {
            memory: memory.map_or(Ok(usual.memory), bytes)?,
            disk: disk.map_or(Ok(usual.disk), bytes)?,
            processes: match processes {
                Some(count) => self.count(Some(&count), "processes")? as u64,
                None => usual.processes,
            },
        })
    }

    fn inputs(&self, paths: &[Spanned<PathBuf>], generate: Option<Spanned<Generation>>) -> Inputs {
        Inputs {
            paths: paths.iter().map(|path| (self.folder.join(path.get_ref()), self.line(path.span()))).collect(),
            generate: generate.map(|wish| (wish.get_ref().clone(), self.line(wish.span()))),
        }
    }

    fn program(
        &self,
        entry: Spanned<ProgramEntry>,
        shown: &Inputs,
        quota: Quota,
    ) -> Result<(Inputs, ProgramLimits), Error> {
        let (span, entry) = (entry.span(), entry.into_inner());
        let hidden = self.inputs(&entry.hidden, entry.generate);
        if hidden.is_empty() {
            return Err(
                self.fault(span, "a program needs inputs to be judged on; list hidden, or add [program.generate]")
            );
        }
        let is_shown = |path: &Path| shown.paths.iter().any(|(own, _)| is_within(path, own) || is_within(own, path));
        if let Some((path, line)) = hidden.paths.iter().find(|(path, _)| is_shown(path)) {
            let cause = format!("{} is hidden, but every trial gets it among its inputs", path.display());
            return Err(Error::at_line(self.path, *line, cause));
        }
        let quota = self.quota([entry.memory, entry.disk], entry.processes, quota)?;
        Ok((hidden, ProgramLimits { time: self.duration(&entry.time, MIN_TIME)?, quota }))
    }

    fn task(&self, name: String, entry: Spanned<TaskEntry>, quota: Quota) -> Result<TaskPlan, Error> {
        let (span, entry) = (entry.span(), entry.into_inner());
        let cause = "there is no task; add task = \"fibre\", \"build\", \"traffic\" or \"custom\"";
        let kind = entry.task.ok_or_else(|| self.fault(span.clone(), cause))?;
        let inputs = self.inputs(&entry.inputs, entry.generate);
        if inputs.is_empty() && entry.program.is_none() {
            return Err(self.fault(span, "there is nothing to solve; list inputs, or add a [generate] table"));
        }
        let spec = match (*kind.get_ref(), entry.custom, entry.build) {
            (TaskKind::Custom, Some(custom), None) => Some(TaskSpec::Custom(self.custom(custom.into_inner())?)),
            (TaskKind::Build, None, Some(build)) => Some(TaskSpec::Build(build.into_inner())),
            (kind, None, None) => kind.built_in(),
            _ => None,
        };
        let cause = "task = \"custom\" goes with a table [custom] of statement, scorer and better; and [build] only with task = \"build\"";
        let spec = spec.ok_or_else(|| self.fault(kind.span(), cause))?;
        let program = entry.program.map(|program| self.program(program, &inputs, quota)).transpose()?;
        Ok(TaskPlan { name, spec, inputs, program, best_known: entry.best_known, bound: entry.bound })
    }

    /// The tasks of a suite, or else the one at the `top` of the plan.
    fn tasks(
        &self,
        top: TaskEntry,
        suite: IndexMap<String, Spanned<TaskEntry>>,
        quota: Quota,
    ) -> Result<Vec<TaskPlan>, Error> {
        if suite.is_empty() {
            return Ok(vec![self.task(String::new(), Spanned::new(0..0, top), quota)?]);
        }
        let task = |(name, entry): (String, Spanned<TaskEntry>)| {
            if !top.is_empty() {
                Err(self.fault(entry.span(), "in a suite, all that describes a task goes under its [tasks.NAME]"))
            } else if name.is_empty() || slug(&name) != name {
                Err(self.fault(entry.span(), "a task's name has up to 40 small letters, digits and dashes"))
            } else {
                self.task(name, entry, quota)
            }
        };
        suite.into_iter().map(task).collect()
    }
}

impl Plan {
    /// Reads a plan. Whether its programs and inputs are there is checked when they are needed, before any trial.
    ///
    /// # Errors
    /// If the file is unusable, with the line at fault.
    pub fn read(path: &Path) -> Result<Plan, Error> {
        let text = read_text(&path.into(), MAX_BYTES)?;
        let folder =
            std::path::absolute(path).map_err(Error::io("read", path))?.parent().map(PathBuf::from).unwrap_or_default();
        let source = Source { path, text: &text, folder: &folder };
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
        let quota = source.quota([file.memory, file.disk], file.processes, Quota::DEFAULT)?;
        let File { task, custom, build, inputs, generate, program, best_known, bound, .. } = file;
        let top = TaskEntry { task, custom, build, inputs, generate, program, best_known, bound };
        let tasks = source.tasks(top, file.tasks, quota)?;
        let trials = source.count(file.trials.as_ref(), "trials")?;
        if trials.saturating_mul(tasks.len() * agents.len()).saturating_mul(conditions.len()) > MAX_TRIALS {
            return Err(Error::in_file(path, format!("the study has more trials than the limit of {MAX_TRIALS}")));
        }
        let targeted = conditions.iter().find(|condition| matches!(condition.goal, Some(Goal::Target(_))));
        if let Some(condition) = targeted.filter(|_| tasks.len() > 1 || tasks[0].program.is_some()) {
            let cause = "a target is a score on one task whose inputs the trial has; choose another goal";
            return Err(Error::at_line(path, condition.line, format!("condition {}: {cause}", condition.name)));
        }
        let sandbox = file.sandbox.unwrap_or(true);
        let offline =
            file.network.as_ref().filter(|network| !network.get_ref()).map(|network| source.line(network.span()));
        let offline = offline.or(agents.iter().find(|agent| agent.network == Some(false)).map(|agent| agent.line));
        if let Some(line) = offline.filter(|_| !sandbox) {
            let cause = "only a confined trial can be kept off the network; remove sandbox = false";
            return Err(Error::at_line(path, line, cause));
        }
        Ok(Plan {
            path: path.into(),
            folder: folder.clone(),
            tasks,
            sandbox,
            network: file.network.map(Spanned::into_inner),
            quota,
            visible: file.visible,
            grace: file.grace.map_or(Ok(DEFAULT_GRACE), |grace| source.duration(&grace, Duration::ZERO))?,
            trials,
            cpus: source.count(file.cpus.as_ref(), "cpus")?,
            seed: file.seed,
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

    /// The plan with only one task of its suite.
    ///
    /// # Errors
    /// If it has no such task.
    pub fn for_task(mut self, name: &str) -> Result<Plan, Error> {
        self.tasks.retain(|task| task.name == name);
        if self.tasks.is_empty() {
            Err(Error::in_file(&self.path, format!("there is no task {name}")))
        } else {
            Ok(self)
        }
    }

    /// The agent's word comes first, then the plan's, then its preset's.
    pub(super) fn has_network(&self, agent: &Agent) -> bool {
        !self.sandbox || agent.network.or(self.network).unwrap_or(agent.needs_network)
    }

    pub(super) fn visible_to<'a>(&'a self, agent: &'a Agent) -> impl Iterator<Item = PathBuf> {
        self.visible.iter().chain(&agent.visible).map(|path| self.locate(path))
    }

    /// The hidden inputs of all tasks.
    pub(super) fn hidden(&self) -> impl Iterator<Item = &Path> {
        self.tasks.iter().flat_map(|task| &task.program).flat_map(|(hidden, _)| &hidden.paths).map(|(path, _)| &**path)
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
                    "it approves its own actions; remove sandbox = false, or pass {} to run it with your rights",
                    Setting::AllowSelfApproving
                )));
            }
            if let Some(path) = self.visible_to(agent).find(|path| !path.exists()) {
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
