//! What a trial gets of the user's: variables, and a home with copies of credentials.

use std::ffi::OsString;
use std::io::{self, Write};
use std::path::{Path, PathBuf};
use std::sync::{Arc, Mutex, PoisonError};
use std::{env, fs};

use serde_json::Value;
use tempfile::{NamedTempFile, TempDir};

use super::agent::Agent;
use super::plan::Plan;
use super::secrets::{Secrets, is_secret_name};
use super::untrusted::read_inside;
use crate::anytime::{FolderLock, move_aside, resolved};

/// The variables that every trial inherits, and those that it inherits with the network.
const PLAIN_VARIABLES: [&str; 4] = ["PATH", "LANG", "LC_ALL", "TZ"];
const NETWORK_VARIABLES: [&str; 6] = ["HTTP_PROXY", "HTTPS_PROXY", "NO_PROXY", "http_proxy", "https_proxy", "no_proxy"];
/// A larger file holds data, and no key.
const MAX_CREDENTIAL_BYTES: usize = 1 << 16;

pub(super) struct Credentials {
    /// The trial's whole environment, but for what changes with each round.
    pub variables: Vec<(String, OsString)>,
    pub secrets: Arc<Secrets>,
    /// A confined trial's home, where an agent keeps the session that it resumes. It holds credentials, so it stays out
    /// of the run folder and ends with the trial.
    pub home: Option<TempDir>,
    files: Mutex<Vec<Credential>>,
}

struct Credential {
    original: PathBuf,
    /// What the trial reads and renews. Unconfined, that is the original.
    copy: PathBuf,
    is_sign_in: bool,
    /// The copy's text when it was last read or handed on.
    text: String,
    /// What this trial last wrote to the original.
    handed_on: Option<String>,
}

fn inherited<'n>(names: impl IntoIterator<Item = &'n str>) -> Vec<(String, OsString)> {
    names.into_iter().filter_map(|name| Some((name.into(), env::var_os(name)?))).collect()
}

pub(super) fn plain_variables() -> Vec<(String, OsString)> {
    inherited(PLAIN_VARIABLES)
}

impl Credentials {
    pub fn new(plan: &Plan, agent: &Agent) -> io::Result<Credentials> {
        let (secrets, mut variables) = (Secrets::default(), plain_variables());
        if !plan.sandbox {
            variables.extend(inherited(["HOME"]));
        }
        for (name, value) in inherited(NETWORK_VARIABLES).into_iter().filter(|_| plan.has_network(agent)) {
            secrets.add_address(&value.to_string_lossy());
            variables.push((name, value));
        }
        for (name, value) in inherited(agent.pass_env.iter().chain(&agent.keys).map(String::as_str)) {
            // A list of folders is no secret, and masking it would break the scripts that name them.
            if is_secret_name(&name) || !env::split_paths(&value).all(|path| path.is_absolute() && path.exists()) {
                secrets.add_variable(&name, &value.to_string_lossy());
            }
            variables.push((name, value));
        }
        for (name, value) in &agent.env {
            if is_secret_name(name) || agent.keys.contains(name) {
                secrets.add_variable(name, value);
            }
            variables.push((name.clone(), value.into()));
        }
        let has_key = variables.iter().any(|(name, value)| agent.keys.contains(name) && !value.is_empty());
        let home = plan.sandbox.then(tempfile::tempdir).transpose()?;
        let mut files = Vec::new();
        let sign_in = agent.sign_in.iter().filter(|path| !agent.credentials.contains(path));
        for path in agent.credentials.iter().chain(sign_in) {
            let original = resolved(&plan.locate(path));
            let is_withheld = home.is_some() && has_key && !agent.credentials.contains(path);
            if is_withheld || !original.is_file() {
                continue;
            }
            let mut copy = original.clone();
            if let Some(home) = &home {
                let name = Path::new(path.file_name().unwrap_or_default());
                let below = path.strip_prefix("~").ok().filter(|below| below.iter().all(|part| part != ".."));
                copy = resolved(home.path()).join(below.unwrap_or(name));
                fs::create_dir_all(copy.parent().unwrap_or(home.path()))?;
                fs::copy(&original, &copy)?;
            }
            let text = read(&copy).unwrap_or_default();
            secrets.add_file(&text);
            let is_sign_in = agent.sign_in.as_ref() == Some(path);
            files.push(Credential { original, copy, is_sign_in, text, handed_on: None });
        }
        Ok(Credentials { variables, secrets: secrets.into(), home, files: files.into() })
    }

    /// Learns the tokens that the agent has renewed, and hands a renewed sign-in back to the user, since its old refresh
    /// token no longer works.
    pub fn follow_renewals(&self) -> Result<(), String> {
        for file in self.files.lock().unwrap_or_else(PoisonError::into_inner).iter_mut() {
            let Some(text) = read(&file.copy).filter(|text| *text != file.text) else { continue };
            self.secrets.add_file(&text);
            if file.is_sign_in && file.copy != file.original && is_renewal(&file.text, &text) {
                file.hand_on(&text).map_err(|error| {
                    format!("harness: cannot save the renewed sign-in as {}: {error}", file.original.display())
                })?;
                file.text = text;
            }
        }
        Ok(())
    }

    /// Leaves the home in place, so that a sign-in which could not be saved is not lost.
    pub fn keep_home(&mut self) -> Option<PathBuf> {
        self.home.take().map(TempDir::keep)
    }
}

/// `path` was canonical, so a link that has taken its place is not followed.
fn read(path: &Path) -> Option<String> {
    read_inside(path, path).ok().filter(|text| text.len() <= MAX_CREDENTIAL_BYTES)
}

/// A file that is half written, emptied or signed out is none.
fn is_renewal(old: &str, new: &str) -> bool {
    match (old.parse::<Value>(), new.parse::<Value>()) {
        (Ok(Value::Object(old)), Ok(Value::Object(new))) => {
            old.iter().all(|(key, value)| value.is_null() || new.get(key).is_some_and(|value| !value.is_null()))
        }
        (Ok(old), Ok(new)) => std::mem::discriminant(&old) == std::mem::discriminant(&new),
        _ => false,
    }
}

impl Credential {
    /// The new text is a contestant's, so whatever else the user has there stays beside it.
    fn hand_on(&mut self, text: &str) -> io::Result<()> {
        let _lock = FolderLock::around(&self.original).map_err(io::Error::other)?;
        // Only its owner can read a temporary file.
        let mut renewed = NamedTempFile::new_in(self.original.parent().unwrap_or(&self.original))?;
        renewed.write_all(text.as_bytes())?;
        renewed.as_file().sync_all()?;
        if self.handed_on.is_none() || read(&self.original) != self.handed_on {
            move_aside(&[(&self.original, String::new())], &mut drop).map_err(io::Error::other)?;
        }
        renewed.persist(&self.original)?;
        self.handed_on = Some(text.into());
        Ok(())
    }
}
