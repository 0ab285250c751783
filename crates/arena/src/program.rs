//! Runs a contestant's program on the hidden inputs, confined, one at a time and with nothing kept between runs.

use std::ffi::OsString;
use std::fs::{self, File};
use std::io;
use std::path::Path;
use std::sync::Arc;
use std::time::{Duration, Instant};

use super::credentials::plain_variables;
use super::hand_in::copy_answer;
use super::limits::Limits;
use super::outputs::{answer_path, judge};
use super::process::{Cores, disk, is_executable};
use super::record::{Failure, InstanceRecord, ProgramRun};
use super::sandbox::{self, Mount, Sandbox};
use super::task_plan::ProgramLimits;
use super::tasks::{Case, Task, write_files};
use super::transcript::Transcript;
use crate::anytime::Stop;

/// What a contestant hands in, under `output/`.
const PROGRAM_FILE: &str = "solve";
/// The sandbox starts on the program's clock, and gets this long for it.
const START_ALLOWANCE: Duration = Duration::from_millis(15);
/// So much is kept of what a run prints.
const MAX_LOG_BYTES: u64 = 1 << 20;

pub(super) struct Program<'a> {
    /// The folder that was handed in as `output/`.
    pub files: &'a Path,
    /// Where the trial had its folder, so that paths which it built into the program still hold.
    pub work: &'a Path,
    pub limits: ProgramLimits,
    pub sandbox: Sandbox,
    pub cores: &'a Cores,
    pub seed: u64,
    pub stop: &'a Stop,
}

impl Program<'_> {
    /// Judges each run. `runs` is canonical, and gets the answers in `output/` and what each run printed.
    pub fn judge(&self, task: &Task, runs: &Path) -> io::Result<Vec<InstanceRecord>> {
        fs::create_dir_all(runs.join("output"))?;
        let (solve, mut records) = (self.files.join(PROGRAM_FILE), Vec::new());
        for case in task.cases.iter().take_while(|_| !self.stop.is_requested()) {
            records.push(match solve.symlink_metadata() {
                Ok(found) if found.is_symlink() || found.is_file() && is_executable(&found) => {
                    self.run(&**case, runs)?
                }
                found => {
                    let cause = if found.is_ok() { "is no executable file" } else { "is missing" };
                    let failure = Failure::new(Failure::NO_PROGRAM, format!("output/{PROGRAM_FILE} {cause}"));
                    InstanceRecord::forfeit(case.name(), failure)
                }
            });
        }
        Ok(records)
    }

    fn run(&self, case: &dyn Case, runs: &Path) -> io::Result<InstanceRecord> {
        let scratch = tempfile::tempdir()?;
        let root = scratch.path().canonicalize()?;
        let (work, temporary) = (root.join("work"), root.join("tmp"));
        write_files(&work.join("input"), case.files()).map_err(io::Error::other)?;
        fs::create_dir_all(work.join("answer"))?;
        fs::create_dir(&temporary)?;
        let (output, answer) = (self.work.join("output"), Path::new("answer").join(case.answer_file()));
        let words: [OsString; 3] =
            [output.join(PROGRAM_FILE), self.work.join("input").join(case.entry()), self.work.join(&answer)]
                .map(Into::into);
        let mounts = [Mount::Writable(&work, self.work), Mount::ReadOnly(self.files, &output)];
        let mut command = self.sandbox.command(&words, &mounts, &temporary, self.limits.quota);
        command.env_clear().envs(plain_variables()).env("HOME", "/tmp").env("PWD", self.work);
        command.env("RINGWRIGHT_SECONDS", format!("{:.3}", self.limits.time.as_secs_f64()));
        command.env("RINGWRIGHT_SEED", self.seed.to_string()).stdin(std::process::Stdio::null());
        let log = File::create(runs.join(format!("{}.log", case.name())))?;
        let mut log = Transcript::new(log, Arc::default()).limited_to(MAX_LOG_BYTES);
        let (given_bytes, started) = (disk(&[&root], &[]), Instant::now());
        let limits = Limits {
            deadline: started + self.limits.time + START_ALLOWANCE,
            grace: Duration::ZERO,
            is_confined: true,
            stop: self.stop,
            quota: self.limits.quota,
            folders: &[&root],
            given_bytes,
            at_deadline: &|| {},
        };
        let ended = log.capture(command, self.cores, &limits)?;
        let run = ProgramRun { seconds: started.elapsed().as_secs_f64(), peaks: ended.peaks };
        let last_words = String::from_utf8_lossy(&log.tail);
        sandbox::ensure_not_at_fault(&last_words).map_err(io::Error::other)?;
        let failure = match (self.limits.quota.breach(&ended.peaks), ended.exit_code) {
            (Some(breach), _) => Some(breach),
            _ if ended.was_stopped => {
                let time = humantime::format_duration(self.limits.time);
                Some(Failure::new("overrun", format!("the program ran for more than {time}")))
            }
            (None, Some(0)) => None,
            (None, code) => {
                let how = code.map_or("a signal".into(), |code| format!("status {code}"));
                let said = last_words.lines().next_back().map(|line| format!(": {line}")).unwrap_or_default();
                Some(Failure::new("crash", format!("the program ended with {how}{said}")))
            }
        };
        let record = match failure {
            Some(failure) => InstanceRecord::forfeit(case.name(), failure),
            None => {
                copy_answer(&work, &work.join(answer), &answer_path(runs, case))?;
                judge(runs, case)
            }
        };
        Ok(InstanceRecord { run: Some(run), ..record })
    }
}
