//! One trial: a fresh folder, the contestant's rounds of work, and the verdict on what it leaves.

use std::ffi::OsString;
use std::fs::{self, File};
use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};
use std::sync::mpsc::{self, RecvTimeoutError};
use std::time::{Duration, Instant, SystemTime};
use std::{io, thread};

use super::agent::{Agent, fill, resolve_command};
use super::goal::{self, Goal};
use super::limits::{Ended, Limits};
use super::outputs::{Sampler, judge};
use super::plan::{Condition, Plan};
use super::process::{Cores, supervise};
use super::record::{InstanceRecord, TrialRecord};
use super::sandbox::Sandbox;
use super::tasks::Task;
use super::transcript::Transcript;
use crate::anytime::Stop;
use crate::error::Error;

/// Outputs are sampled at this share of the time so far, within these limits. Finer costs the harness more CPU.
const SAMPLING_SHARE: f64 = 0.02;
const SAMPLING_INTERVALS: (Duration, Duration) = (Duration::from_millis(20), Duration::from_secs(2));
/// Rounds of goal mode start at least this far apart, so that a contestant that fails at once does not spin.
const LEAST_ROUND: Duration = Duration::from_millis(100);
/// `EX_TEMPFAIL` of sysexits.h, by which any contestant can say that its service failed.
const SERVICE_FAULT_EXIT: i32 = 75;

pub(super) struct Trial<'a> {
    pub plan: &'a Plan,
    pub task: &'a Task,
    pub agent: &'a Agent,
    pub condition: &'a Condition,
    /// The same for every agent and condition in one round of trials.
    pub seed: u64,
    /// Canonical and empty. It gets `work/` and `transcript.txt`.
    pub folder: &'a Path,
    pub stop: &'a Stop,
}

impl Trial<'_> {
    fn work(&self) -> PathBuf {
        self.folder.join("work")
    }

    fn transcript_path(&self) -> PathBuf {
        self.folder.join("transcript.txt")
    }

    /// Fills in what happened.
    pub fn run(&self, record: &mut TrialRecord) -> Result<(), Error> {
        let (work, prompt) = (self.work(), self.task.prompt(self.condition, self.plan.cpus));
        self.task.install(&work)?;
        let prepare = || {
            fs::create_dir(work.join("output"))?;
            fs::write(work.join("prompt.md"), &prompt)?;
            if matches!(self.condition.goal, Some(Goal::Stored)) {
                fs::write(work.join(goal::GOAL_FILE), goal::ACTIVE_GOAL)?;
            }
            File::create(self.transcript_path())
        };
        let mut transcript = Transcript::new(prepare().map_err(Error::io("write in", self.folder))?);
        let cores = Cores::claim(self.plan.cpus).map_err(Error::Usage)?;
        let sandbox = self.plan.sandbox.then(|| Sandbox::new(self.plan, self.agent)).transpose();
        let sandbox = sandbox.map_err(Error::io("make a home for the trial in", self.folder))?;
        let date = SystemTime::now();
        (record.started, record.confined) =
            (Some(humantime::format_rfc3339_millis(date).to_string()), Some(self.plan.sandbox));
        let (started, mut sampler) = (Instant::now(), Sampler::new(self.task, &work));
        let limits = Limits {
            deadline: started + self.condition.time,
            grace: self.plan.grace,
            is_confined: self.plan.sandbox,
            stop: self.stop,
        };
        let (playing, ended) = mpsc::channel::<()>();
        let (fault, seconds) = thread::scope(|scope| {
            let sampler = &mut sampler;
            scope.spawn(move || {
                let interval =
                    || started.elapsed().mul_f64(SAMPLING_SHARE).clamp(SAMPLING_INTERVALS.0, SAMPLING_INTERVALS.1);
                while ended.recv_timeout(interval()) == Err(RecvTimeoutError::Timeout) {
                    sampler.sample(started.elapsed().as_secs_f64());
                }
            });
            let _playing = playing;
            let fault = self.play(prompt, sandbox.as_ref(), &cores, &limits, &mut transcript, record).err();
            (fault, started.elapsed().as_secs_f64())
        });
        record.instances = sampler.finish(seconds, Some(date + self.condition.time));
        (record.usage, record.usage_is_partial) = transcript.usage();
        let checker =
            record.instances.iter().find_map(InstanceRecord::checker_fault).map(|fault| format!("harness: {fault}"));
        record.fault = fault
            .or(checker)
            .or(transcript.failure.map(|error| format!("harness: cannot keep the transcript: {error}")));
        record.score =
            self.task.total(record.instances.iter().map(|instance| instance.score)).filter(|_| record.fault.is_none());
        record.progress = sampler.progress;
        (record.time_limit, record.wall_seconds) = (Some(self.condition.time.as_secs_f64()), Some(seconds));
        (record.cpus, record.shared_cpus) = (cores.numbers, cores.are_shared);
        Ok(())
    }

    /// Starts the contestant, and again for as long as the goal asks. Fails with what was not its fault.
    fn play(
        &self,
        prompt: String,
        sandbox: Option<&Sandbox<'_>>,
        cores: &Cores,
        limits: &Limits<'_>,
        transcript: &mut Transcript,
        record: &mut TrialRecord,
    ) -> Result<(), String> {
        let seconds_left = || limits.deadline.saturating_duration_since(Instant::now()).as_secs_f64();
        let mut prompt = match (&self.condition.goal, &self.agent.goal_prompt) {
            (Some(Goal::Native), Some(switch)) => {
                self.fill(switch, &prompt, &self.work().join("prompt.md"), seconds_left())
            }
            _ => prompt,
        };
        loop {
            let round = Instant::now();
            let words = if record.rounds == 0 { &self.agent.command } else { &self.agent.resume };
            record.rounds += 1;
            transcript.write(
                format!("[round {}; the prompt follows]\n{prompt}\n[the contestant's output follows]\n", record.rounds)
                    .as_bytes(),
            );
            let command = self.command(words, &prompt, sandbox, seconds_left(), record.rounds)?;
            let ended = capture(command, cores, limits, transcript)
                .map_err(|error| format!("harness: cannot run {}: {error}", words[0]))?;
            (record.exit_code, record.timed_out) = (ended.exit_code, ended.was_stopped);
            *record.cpu_seconds.get_or_insert(0.0) += ended.cpu_seconds;
            if ended.was_stopped {
                return Ok(());
            }
            let last_words = String::from_utf8_lossy(&transcript.tail).to_lowercase();
            if sandbox.is_some() && ended.exit_code == Some(1) && last_words.starts_with("bwrap: ") {
                return Err(format!("harness: {}; list what the agent needs under visible", last_words.trim()));
            }
            let sign = self
                .agent
                .service_faults
                .iter()
                .find(|&phrase| ended.exit_code != Some(0) && last_words.contains(phrase));
            match (sign, ended.exit_code) {
                (Some(sign), _) => return Err(format!("service: {sign}")),
                (None, Some(SERVICE_FAULT_EXIT)) => return Err(format!("service: exit status {SERVICE_FAULT_EXIT}")),
                _ => {}
            }
            let Some(feedback) = self.reason_to_go_on(cores, limits)? else { return Ok(()) };
            thread::sleep(LEAST_ROUND.saturating_sub(round.elapsed()).min(Duration::from_secs_f64(seconds_left())));
            if seconds_left() == 0.0 || self.stop.is_requested() {
                record.timed_out = true;
                return Ok(());
            }
            prompt = goal::nudge(self.condition.statement, seconds_left(), &feedback);
        }
    }

    /// Fills in the placeholders of a command's word or a goal prompt.
    fn fill(&self, text: &str, prompt: &str, prompt_file: &Path, seconds: f64) -> String {
        let values = [
            ("prompt", prompt),
            ("prompt_file", &prompt_file.to_string_lossy()),
            ("seconds", &format!("{seconds:.3}")),
            ("seed", &self.seed.to_string()),
            ("plan_folder", &self.plan.folder.to_string_lossy()),
        ];
        fill(text, &values)
    }

    fn command(
        &self,
        words: &[String],
        prompt: &str,
        sandbox: Option<&Sandbox<'_>>,
        seconds: f64,
        round: usize,
    ) -> Result<Command, String> {
        let prompt_file = self.folder.join("last-prompt.md");
        let harness = |error: io::Error| format!("harness: cannot pass the prompt: {error}");
        fs::write(&prompt_file, prompt).map_err(harness)?;
        let mut words = resolve_command(words, &self.plan.folder).map_err(|cause| format!("harness: {cause}"))?;
        for word in &mut words[1..] {
            *word = word
                .to_str()
                .map_or(word.clone(), |word| OsString::from(self.fill(word, prompt, &prompt_file, seconds)));
        }
        let mut command = match sandbox {
            Some(sandbox) => sandbox.command(&words, &self.work()).map_err(|cause| format!("harness: {cause}"))?,
            None => Command::new(words.remove(0)),
        };
        command.args(words.iter().filter(|_| sandbox.is_none()));
        command.current_dir(self.work()).env("PWD", self.work()).envs(&self.agent.env);
        command
            .env("RINGWRIGHT_SECONDS", format!("{seconds:.3}"))
            .env("RINGWRIGHT_SEED", self.seed.to_string())
            .env("RINGWRIGHT_ROUND", round.to_string());
        command.stdin(if self.agent.stdin { File::open(&prompt_file).map_err(harness)?.into() } else { Stdio::null() });
        Ok(command)
    }

    /// What to tell a contestant that has stopped short of the goal.
    fn reason_to_go_on(&self, cores: &Cores, limits: &Limits<'_>) -> Result<Option<String>, String> {
        Ok(match &self.condition.goal {
            None | Some(Goal::Native) => None,
            Some(Goal::Stored) => (!goal::is_marked_complete(&self.work())).then(String::new),
            Some(Goal::Target(target)) => {
                match self.task.total(self.task.cases.iter().map(|case| judge(&self.work(), &**case).score)) {
                    Some(score) => {
                        (!self.task.reaches(score, *target)).then(|| format!("Score: {score}. Target: {target}."))
                    }
                    None => Some(format!("Score: invalid. Target: {target}.")),
                }
            }
            Some(Goal::Evaluator(words)) => {
                self.evaluate(words, cores, limits).map_err(|cause| format!("harness: the evaluator {cause}"))?
            }
        })
    }

    /// The evaluator runs in an empty folder, with the transcript as its input, on the trial's clock.
    fn evaluate(&self, words: &[String], cores: &Cores, limits: &Limits<'_>) -> Result<Option<String>, String> {
        let words = resolve_command(words, &self.plan.folder)?;
        let run = || -> io::Result<_> {
            let empty = tempfile::tempdir()?;
            let mut command = Command::new(&words[0]);
            command.args(&words[1..]).current_dir(&empty).stdin(File::open(self.transcript_path())?);
            let mut verdict =
                Transcript::new(File::options().create(true).append(true).open(self.folder.join("evaluator.txt"))?);
            Ok((capture(command, cores, &Limits { is_confined: false, ..*limits }, &mut verdict)?, verdict.tail))
        };
        match run().map_err(|error| format!("cannot run: {error}"))? {
            (Ended { was_stopped: true, .. } | Ended { exit_code: Some(0), .. }, _) => Ok(None),
            (Ended { exit_code: Some(1), .. }, said) => Ok(Some(String::from_utf8_lossy(&said).replace('\0', ""))),
            (Ended { exit_code, .. }, _) => {
                Err(format!("ended with {}", exit_code.map_or("a signal".into(), |code| format!("status {code}"))))
            }
        }
    }
}

/// Runs a command with both its outputs going to the transcript.
fn capture(mut command: Command, cores: &Cores, limits: &Limits<'_>, transcript: &mut Transcript) -> io::Result<Ended> {
    let (reader, writer) = io::pipe()?;
    command.stdout(writer.try_clone()?).stderr(writer);
    thread::scope(|scope| {
        scope.spawn(|| transcript.record(reader));
        supervise(command, cores, limits)
    })
}
