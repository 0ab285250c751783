//! Any problem as a task: the user's inputs, judged by the user's scorer.

use std::ffi::OsString;
use std::fs::{self, File};
use std::io::{self, Read};
use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};
use std::sync::{Mutex, PoisonError};
use std::time::Duration;

use super::case::Case;
use super::tree::{Files, read_tree, write_files};
use crate::agent::resolve_command;
use crate::error::Error;
use crate::process::run_aside;
use crate::record::{Failure, digest};
use crate::table::quoted;
use crate::task_kind::Custom;

const MAX_SAID_BYTES: u64 = 1 << 20;
/// Python, Java and Node end an uncaught error with status 1 too, and with a line that starts so.
const CRASH_SIGNS: [&str; 5] =
    ["Traceback (most recent call last)", "SyntaxError:", "IndentationError:", "Exception in thread", "Node.js v"];

struct Input {
    name: String,
    /// Its file or folder under `input/`.
    entry: PathBuf,
    files: Files,
    scorer: Vec<OsString>,
    timeout: Duration,
    /// The last answer's digest and verdict, so that a slow scorer does not judge the final file twice.
    last: Mutex<Option<(String, Result<f64, Failure>)>>,
}

pub(super) fn read(path: &Path, custom: &Custom, folder: &Path) -> Result<Box<dyn Case>, Error> {
    let entry =
        PathBuf::from(path.file_name().ok_or_else(|| Error::in_file(path, "an input needs a name of its own"))?);
    let name =
        if path.is_dir() { entry.as_os_str() } else { entry.file_stem().unwrap_or_default() }.to_string_lossy().into();
    let files = read_tree(path)?;
    let scorer =
        resolve_command(&custom.scorer, folder).map_err(|cause| Error::Usage(format!("the scorer: {cause}")))?;
    Ok(Box::new(Input { name, entry, files, scorer, timeout: custom.timeout, last: Mutex::default() }))
}

impl Input {
    /// The scorer works on copies in a folder of its own, which no contestant has seen.
    fn score(&self, answer: &str) -> io::Result<Result<f64, Failure>> {
        let scratch = tempfile::tempdir()?;
        let [input, output, said, complained] =
            ["input", "output", "stdout", "stderr"].map(|name| scratch.path().join(name));
        write_files(&input, &self.files).map_err(io::Error::other)?;
        fs::create_dir(&output)?;
        fs::write(output.join(self.answer_file()), answer)?;
        let mut command = Command::new(&self.scorer[0]);
        command
            .args(&self.scorer[1..])
            .arg(input.join(&self.entry))
            .arg(output.join(self.answer_file()))
            .current_dir(&scratch);
        command.stdin(Stdio::null()).stdout(File::create(&said)?).stderr(File::create(&complained)?);
        let status = run_aside(command, self.timeout)?;
        let text = |path: &Path| -> io::Result<String> {
            let mut bytes = Vec::new();
            File::open(path)?.take(MAX_SAID_BYTES).read_to_end(&mut bytes)?;
            Ok(String::from_utf8_lossy(&bytes).trim().into())
        };
        let (said, complained) = (text(&said)?, text(&complained)?);
        let last_line = |text: &str| text.lines().next_back().unwrap_or_default().trim().to_string();
        let has_crashed = complained.lines().any(|line| CRASH_SIGNS.iter().any(|sign| line.starts_with(sign)));
        let fault = |cause: String| Failure::new(Failure::CHECKER_FAULT, format!("the scorer {cause}"));
        Ok(match status {
            None => Err(fault(format!("gave no score in {}", humantime::format_duration(self.timeout)))),
            Some(status) if status.success() => {
                let score = last_line(&said).parse().ok().filter(|score: &f64| score.is_finite());
                score.ok_or_else(|| fault(format!("printed {}, which is no number", quoted(&last_line(&said)))))
            }
            Some(status) if status.code() == Some(1) && !has_crashed => {
                Err(Failure::new("rejected", format!("{said} {complained}").trim()))
            }
            Some(status) => Err(fault(format!("crashed ({status}): {}", last_line(&complained)))),
        })
    }
}

impl Case for Input {
    fn name(&self) -> &str {
        &self.name
    }

    fn files(&self) -> &[(PathBuf, Vec<u8>)] {
        &self.files
    }

    fn answer_file(&self) -> String {
        format!("{}.txt", self.name)
    }

    fn judge(&self, answer: &str) -> Result<f64, Failure> {
        let (mut last, key) = (self.last.lock().unwrap_or_else(PoisonError::into_inner), digest([answer]));
        last.take_if(|last| last.0 != key);
        let failed = |error| Err(Failure::new(Failure::CHECKER_FAULT, format!("the scorer could not be run: {error}")));
        last.get_or_insert_with(|| (key, self.score(answer).unwrap_or_else(failed))).1.clone()
    }
}
