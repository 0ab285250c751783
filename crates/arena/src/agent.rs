//! Contestants: their commands, and the presets that ship.

use std::collections::BTreeMap;
use std::ffi::OsString;
use std::ops::Range;
use std::path::{Path, PathBuf};

use serde::{Deserialize, Serialize};
use toml::Spanned;

use crate::error::Error;

const PRESETS: &str = include_str!("presets.toml");
/// Stands for this program, as the first word of a command.
pub(super) const OURSELVES: &str = "{ringwright}";

/// What the last words of a preset's failing agent hold when the service behind it is at fault, in lower case.
const SERVICE_FAULTS: [&str; 27] = [
    "rate limit",
    "rate_limit",
    "too many requests",
    "usage limit",
    "quota",
    "overloaded",
    "service unavailable",
    "api error",
    "api key",
    "api_key",
    "not logged in",
    "unauthorized",
    "stream disconnected",
    "connection error",
    "credit balance",
    "billing",
    "hit your",
    "limit reached",
    "token revoked",
    "token has expired",
    "/login",
    "authentication",
    "auth method",
    "cannot be used with root",
    "resource_exhausted",
    "internal server error",
    "bad gateway",
];

/// An agent as a plan or a preset writes it.
#[derive(Default, Deserialize)]
#[serde(deny_unknown_fields)]
pub(super) struct AgentEntry {
    preset: Option<String>,
    command: Option<Spanned<Vec<String>>>,
    resume: Option<Vec<String>>,
    #[serde(default)]
    arguments: Vec<String>,
    stdin: Option<bool>,
    #[serde(default)]
    env: BTreeMap<String, String>,
    goal_prompt: Option<String>,
    #[serde(default)]
    self_approving: bool,
    service_faults: Option<Vec<String>>,
    arguments_before: Option<String>,
    #[serde(default)]
    visible: Vec<PathBuf>,
    #[serde(default)]
    credentials: Vec<PathBuf>,
    #[serde(default)]
    pass_env: Vec<String>,
    sign_in: Option<PathBuf>,
    #[serde(default)]
    keys: Vec<String>,
    network: Option<bool>,
}

#[derive(Clone, Debug, Serialize)]
pub(super) struct Agent {
    pub name: String,
    pub command: Vec<String>,
    /// Continues the work in the same folder.
    #[serde(skip)]
    pub resume: Vec<String>,
    /// The same with the arguments last, as stored runs have it in their digest.
    #[serde(rename = "resume")]
    pub recorded_resume: Vec<String>,
    /// Whether the prompt is also its standard input.
    pub stdin: bool,
    /// May hold keys, which are no part of a trial's record.
    #[serde(skip)]
    pub env: BTreeMap<String, String>,
    /// Goes before the prompt to switch on the agent's own goal mode.
    pub goal_prompt: Option<String>,
    pub self_approving: bool,
    /// Empty unless it has a service.
    #[serde(skip)]
    pub service_faults: Vec<String>,
    /// In a confined trial: what it may read, the files copied into its home, and the variables that it inherits.
    #[serde(skip)]
    pub visible: Vec<PathBuf>,
    #[serde(skip)]
    pub credentials: Vec<PathBuf>,
    #[serde(skip)]
    pub pass_env: Vec<String>,
    /// A credential that the agent renews, and the variables that make it needless.
    #[serde(skip)]
    pub sign_in: Option<PathBuf>,
    #[serde(skip)]
    pub keys: Vec<String>,
    /// What its own entry says of the network, and whether its preset needs one.
    #[serde(skip)]
    pub network: Option<bool>,
    #[serde(skip)]
    pub needs_network: bool,
    #[serde(skip)]
    pub line: usize,
}

impl AgentEntry {
    pub fn command_span(&self) -> Option<Range<usize>> {
        self.command.as_ref().map(Spanned::span)
    }
}

impl Agent {
    /// Lays an entry over its preset.
    pub fn new(name: &str, entry: AgentEntry, line: usize) -> Result<Agent, String> {
        let mut presets: BTreeMap<String, AgentEntry> = toml::from_str(PRESETS).expect("the presets are valid");
        let known = presets.keys().cloned().collect::<Vec<_>>().join(", ");
        let preset = match &entry.preset {
            Some(preset) => {
                presets.remove(preset).ok_or(format!("there is no preset {preset}; choose from {known}"))?
            }
            None => AgentEntry::default(),
        };
        let command = entry.command.or(preset.command).map(Spanned::into_inner).unwrap_or_default();
        let resume = entry.resume.or(preset.resume).unwrap_or_else(|| command.clone());
        if command.is_empty() || resume.is_empty() {
            return Err(format!("give it a command, as in [\"./solve.sh\"], or a preset: {known}"));
        }
        // A preset needs the network only to reach its service.
        let has_service = preset.network == Some(true);
        let usual = || SERVICE_FAULTS.iter().filter(|_| has_service).map(|&phrase| phrase.into()).collect();
        let faults: Vec<String> = entry.service_faults.unwrap_or_else(usual);
        let before = entry.arguments_before.or(preset.arguments_before);
        let place = resume.iter().position(|word| Some(word) == before.as_ref()).unwrap_or(resume.len());
        Ok(Agent {
            name: name.into(),
            command: [command, entry.arguments.clone()].concat(),
            resume: [&resume[..place], &entry.arguments, &resume[place..]].concat(),
            recorded_resume: [resume, entry.arguments].concat(),
            stdin: entry.stdin.or(preset.stdin).unwrap_or(false),
            env: preset.env.into_iter().chain(entry.env).collect(),
            visible: entry.visible,
            credentials: [preset.credentials, entry.credentials].concat(),
            pass_env: [preset.pass_env, entry.pass_env].concat(),
            goal_prompt: entry.goal_prompt.or(preset.goal_prompt),
            self_approving: entry.self_approving || preset.self_approving,
            service_faults: faults.iter().map(|phrase| phrase.to_lowercase()).collect(),
            sign_in: entry.sign_in.or(preset.sign_in),
            keys: [preset.keys, entry.keys].concat(),
            network: entry.network,
            needs_network: has_service,
            line,
        })
    }
}

/// The file that starts this program, for which `{ringwright}` stands in a plan. A launcher whose process is an
/// interpreter names itself in the variable `RINGWRIGHT_LAUNCHER`.
///
/// # Errors
/// If the system does not tell.
pub fn this_program() -> Result<PathBuf, Error> {
    let found = std::env::var_os("RINGWRIGHT_LAUNCHER").map_or_else(std::env::current_exe, |path| Ok(path.into()));
    found.map_err(|error| Error::Usage(format!("cannot find this program's own file: {error}")))
}

/// Makes a command fit to run in another folder: the program is found, and so is each argument that names a file
/// beside the plan, such as the script in `["python3", "solve.py"]`.
pub(super) fn resolve_command(command: &[String], folder: &Path) -> Result<Vec<OsString>, String> {
    let (program, arguments) = command.split_first().ok_or("the command is empty")?;
    let found = if program == OURSELVES {
        this_program().ok()
    } else {
        which::which_in(program, std::env::var_os("PATH"), folder).ok()
    };
    let found = found.ok_or_else(|| match folder.join(program).is_file() {
        true if program.contains('/') => format!("the program {program} is not executable; run chmod +x on it"),
        true => format!("the program {program} is not on the PATH; write ./{program} for the one beside the plan"),
        false => format!("the program {program} was not found; install it, or give its path from the plan's folder"),
    })?;
    let beside = |argument: &String| {
        let is_the_trials = ["input", "output", "prompt.md", "goal.json"]
            .iter()
            .any(|own| Path::new(argument.trim_start_matches("./")).starts_with(own));
        let is_file = !is_the_trials && argument.contains(['.', '/']) && folder.join(argument).is_file();
        if is_file { folder.join(argument).into() } else { argument.into() }
    };
    Ok([found.into()].into_iter().chain(arguments.iter().map(beside)).collect())
}

/// Fills in `{name}` placeholders. Text that is filled in is never looked at again, so a prompt may hold anything.
pub(super) fn fill(word: &str, values: &[(&str, &str)]) -> String {
    let mut parts = word.split('{');
    let mut filled = parts.next().unwrap_or_default().to_string();
    for part in parts {
        let known =
            part.split_once('}').and_then(|(name, rest)| Some((values.iter().find(|value| value.0 == name)?.1, rest)));
        filled.extend(known.map_or(["{", part], Into::into));
    }
    filled
}
