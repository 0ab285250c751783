//! Digests of what makes a contestant and a scorer what they are, so that two versions never share a cell.

use std::collections::HashMap;
use std::ffi::OsString;
use std::fs;
use std::path::{Path, PathBuf};
use std::time::SystemTime;

use serde_json::json;

use super::agent::{Agent, OURSELVES, fill, resolve_command};
use super::plan::{Condition, Plan};
use super::process::last_change;
use super::record::digest;
use super::secrets::is_secret_name;
use super::task_kind::{Custom, TaskSpec};
use super::tasks::{Task, read_tree};
use crate::error::Error;

/// The system's interpreters differ from machine to machine, and are no part of a contestant.
const SYSTEM_PROGRAMS: [&str; 2] = ["/usr/bin", "/bin"];
/// So many hexadecimal digits fit in a Harbor reward.
const SCORER_DIGITS: usize = 12;
/// Codex's preset has had this since version 2 of the run folder.
const CODEX_NETWORK: &str = "--config=sandbox_workspace_write.network_access=true";

/// The digests of files, each with the date of its last change, since an agent's program is slow to read for each trial.
#[derive(Default)]
pub(super) struct Fingerprints(HashMap<PathBuf, (Option<SystemTime>, String)>);

/// The files that a command names.
fn files_of(command: &[String], folder: &Path) -> Vec<PathBuf> {
    let words = resolve_command(command, folder).unwrap_or_default().into_iter();
    let filled = |word: OsString| match word.to_str() {
        Some(text) => fill(text, &[("plan_folder", &folder.to_string_lossy())]).into(),
        None => PathBuf::from(word),
    };
    let is_own = |path: &PathBuf| {
        path.is_absolute() && path.is_file() && !SYSTEM_PROGRAMS.iter().any(|system| path.starts_with(system))
    };
    let is_ours = command.first().is_some_and(|program| program == OURSELVES);
    words.skip(usize::from(is_ours)).map(filled).filter(is_own).collect()
}

impl Fingerprints {
    fn of_file(&mut self, path: PathBuf) -> Result<String, Error> {
        let date = last_change(&path);
        if let Some((_, known)) = self.0.get(&path).filter(|known| known.0 == date) {
            return Ok(known.clone());
        }
        let found = digest([fs::read(&path).map_err(Error::io("read", &path))?]);
        self.0.insert(path, (date, found.clone()));
        Ok(found)
    }

    /// All that a trial of this cell runs and is held to.
    pub fn of_cell(&mut self, plan: &Plan, task: &Task, agent: &Agent, condition: &Condition) -> Result<String, Error> {
        let mut files = [files_of(&agent.command, &plan.folder), files_of(&agent.resume, &plan.folder)].concat();
        files.extend(plan.visible_to(agent).filter(|path| path.is_file()));
        let contents = files.into_iter().map(|path| self.of_file(path)).collect::<Result<Vec<_>, _>>()?;
        // A new key does not make a new contestant.
        let is_setting = |name: &String| !is_secret_name(name) && !agent.keys.contains(name);
        let env: Vec<_> = agent.env.iter().filter(|(name, _)| is_setting(name)).collect();
        let version = (agent.command[0] == OURSELVES).then_some(env!("CARGO_PKG_VERSION"));
        let walls = json!([plan.sandbox, plan.has_network(agent), plan.cpus, plan.quota]);
        let task = json!([statement(&task.spec), task.program, task.examples_digest()]);
        Ok(digest([json!([agent, condition, contents, env, version, walls, task]).to_string()]))
    }
}

fn statement(task: &TaskSpec) -> Option<String> {
    let TaskSpec::Custom(custom) = task else { return None };
    Some(json!([custom.statement, custom.better, custom.total]).to_string())
}

/// A custom task's scorer: its command, the files that this names, and those that the plan lists for it. A file counts
/// by its content alone, so that an export has the same digest.
pub(super) fn of_scorer(task: &TaskSpec, folder: &Path) -> Result<Option<String>, Error> {
    let TaskSpec::Custom(Custom { scorer, files, better, total, .. }) = task else { return Ok(None) };
    let words: Vec<&String> = scorer.iter().filter(|word| !is_scorers_own(word, folder)).collect();
    let mut parts = vec![json!([words, better, total]).to_string()];
    let named = scorer.iter().filter(|word| is_scorers_own(word, folder)).map(Path::new);
    for path in named.chain(files.iter().map(PathBuf::as_path)) {
        let tree = read_tree(&folder.join(path))?;
        let sources = tree.iter().filter(|(name, _)| !name.iter().any(|part| part == "__pycache__"));
        parts.extend(sources.map(|(_, bytes)| digest([bytes])));
    }
    Ok(Some(digest(parts)[..SCORER_DIGITS].into()))
}

/// Whether a word of a scorer's command is a file of its own, and not a program of the system's.
pub(super) fn is_scorers_own(word: &str, folder: &Path) -> bool {
    let is_systems = word.starts_with("/bin/") || word.starts_with("/usr/") && word.contains("bin/");
    word.contains(['.', '/']) && folder.join(word).is_file() && !is_systems
}

/// Whether a trial in a run folder of version 1 had this cell's command, prompt and time. Its confinement followed
/// other defaults, so any will do.
pub(super) fn fits_version_1(setup: &str, plan: &Plan, task: &Task, agent: &Agent, condition: &Condition) -> bool {
    let mut agent = agent.clone();
    agent.command.retain(|word| word != CODEX_NETWORK);
    agent.recorded_resume.retain(|word| word != CODEX_NETWORK);
    let cell = json!([(agent, condition), plan.cpus]).to_string();
    [None, Some("confined, network true"), Some("confined, network false")]
        .into_iter()
        .any(|walls| digest([Some(&*cell), walls, statement(&task.spec).as_deref()].into_iter().flatten()) == setup)
}
