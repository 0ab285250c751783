//! How a user's program is started, and what results call it.

use std::path::{Path, PathBuf};
use std::str::FromStr;
use std::time::Duration;

use crate::anytime::sha256;

/// A program that speaks JSON lines. It is started without a shell, once for each thread that needs it. Its standard
/// error is ours.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Program {
    /// The program and its arguments.
    pub command: Vec<String>,
    /// How long it may take over one answer; 10 seconds by default.
    pub timeout: Duration,
    /// Where it runs; by default, where we do.
    pub folder: Option<PathBuf>,
}

impl Program {
    /// A program with its arguments.
    pub fn new(command: impl IntoIterator<Item: Into<String>>) -> Program {
        let command = command.into_iter().map(Into::into).collect();
        Program { command, timeout: Duration::from_secs(10), folder: None }
    }

    /// The name of the program's file, and of a script that follows it. Other arguments may be secret, and results
    /// get passed round.
    pub fn name(&self) -> String {
        let is_script = |word: &&String| self.folder.clone().unwrap_or_default().join(word).is_file();
        let words = self.command.first().into_iter().chain(self.command.get(1).filter(is_script));
        let names: Vec<_> =
            words.map(|word| Path::new(word).file_name().unwrap_or_default().to_string_lossy()).collect();
        names.join(" ")
    }

    /// Tells commands of one name apart.
    pub fn digest(&self) -> String {
        sha256(self.command.iter().flat_map(|word| [word.as_str(), "\0"]))[..12].into()
    }
}

/// Splits the words as a shell would.
impl FromStr for Program {
    type Err = String;

    fn from_str(text: &str) -> Result<Program, String> {
        let words = shlex::split(text).filter(|words| !words.is_empty());
        words.map(Program::new).ok_or_else(|| "write a program and its arguments, with every quote closed".into())
    }
}
