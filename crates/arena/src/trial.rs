//! One trial: a fresh folder, the contestant's rounds of work, and the verdict on what it leaves.

use std::ffi::OsString;
use std::fs::{self, File};
use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};
use std::sync::OnceLock;
use std::sync::mpsc::{self, RecvTimeoutError};
use std::time::{Duration, Instant, SystemTime};
use std::{io, thread};

use super::agent::{Agent, fill, resolve_command};
use super::credentials::Credentials;
use super::goal::{self, Goal};
use super::hand_in::{HANDED_IN, RUNS, counted, hand_in};
use super::language;
use super::limits::{Ended, Limits, Quota};
use super::outputs::{Sampler, differs, judge};
use super::plan::{Condition, Plan};
use super::process::{Cores, disk};
use super::program::Program;
use super::record::{InstanceRecord, TRANSCRIPT_FILE, TrialRecord};
use super::sandbox::{self, Mount, Sandbox};
use super::tasks::{PROGRAM_VARIABLE, Task};
use super::transcript::Transcript;
use crate::anytime::Stop;
use crate::error::Error;

/// Outputs are sampled at this share of the time so far, within these limits. Finer costs the harness more CPU.
const SAMPLING_SHARE: f64 = 0.02;
const SAMPLING_INTERVALS: (Duration, Duration) = (Duration::from_millis(20), Duration::from_secs(2));
/// Rounds of goal mode start at least this far apart, so that a contestant that fails at once does not spin.
const LEAST_ROUND: Duration = Duration::from_millis(100);
/// `EX_TEMPFAIL` of sysexits.h, by which a contestant that has a service can say that it failed.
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
    /// The run folder and the hidden inputs, canonical.
    pub concealed: &'a [PathBuf],
    pub stop: &'a Stop,
}

impl Trial<'_> {
    fn work(&self) -> PathBuf {
        self.folder.join("work")
    }

    fn transcript_path(&self) -> PathBuf {
        self.folder.join(TRANSCRIPT_FILE)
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
        let transcript = prepare().map_err(Error::io("write in", self.folder))?;
        let cores = Cores::claim(self.plan.cpus).map_err(Error::Usage)?;
        let mut credentials =
            Credentials::new(self.plan, self.agent).map_err(Error::io("copy the credentials for", self.folder))?;
        let mut transcript = Transcript::new(transcript, credentials.secrets.clone());
        let folders: Vec<&Path> =
            [&*work].into_iter().chain(credentials.home.as_ref().map(|home| home.path())).collect();
        let handed_in = OnceLock::new();
        let take_answers = || {
            handed_in.get_or_init(|| hand_in(self.task, &work, &self.folder.join(HANDED_IN), self.plan.quota.disk));
        };
        record.started = Some(humantime::format_rfc3339_millis(SystemTime::now()).to_string());
        record.confined = Some(self.plan.sandbox);
        let (given_bytes, started) = (disk(&folders, &[]), Instant::now());
        let limits = Limits {
            deadline: started + self.condition.time,
            grace: self.plan.grace,
            is_confined: self.plan.sandbox,
            stop: self.stop,
            quota: self.plan.quota,
            folders: &folders,
            given_bytes,
            at_deadline: &take_answers,
        };
        let mut sampler = Sampler::new(self.task, &work);
        let (played, seconds) = thread::scope(|scope| {
            let ((_playing, ended), sampler, credentials) = (mpsc::channel::<()>(), &mut sampler, &credentials);
            scope.spawn(move || {
                let interval =
                    || started.elapsed().mul_f64(SAMPLING_SHARE).clamp(SAMPLING_INTERVALS.0, SAMPLING_INTERVALS.1);
                while ended.recv_timeout(interval()) == Err(RecvTimeoutError::Timeout) {
                    // At once, in case the harness is killed. A failure is met again at the end.
                    _ = credentials.follow_renewals();
                    if self.task.program.is_none() {
                        sampler.sample(started.elapsed().as_secs_f64(), limits.deadline);
                    }
                }
            });
            (self.play(prompt, credentials, &cores, &limits, &mut transcript, record), started.elapsed().as_secs_f64())
        });
        let breach = record.peaks.as_ref().and_then(|peaks| self.plan.quota.breach(peaks));
        if self.task.program.is_some() && breach.is_none() {
            take_answers();
        }
        let renewed = credentials.follow_renewals().map_err(|fault| match credentials.keep_home() {
            Some(home) => format!("{fault}; it is kept in {}", home.display()),
            None => fault,
        });
        // The answers are masked before they are judged, so that a report finds the same ones.
        credentials.secrets.mask_folder(self.folder);
        let judged = match breach {
            Some(breach) => {
                Ok(self.task.cases.iter().map(|case| InstanceRecord::forfeit(case.name(), breach.clone())).collect())
            }
            None if played.is_err() && self.task.program.is_some() => Ok(Vec::new()),
            None => handed_in.into_inner().unwrap_or(Ok(())).and_then(|()| self.judge(&cores)),
        };
        let judged = judged.map(|instances| record.instances = instances);
        sampler.finish(seconds.min(self.condition.time.as_secs_f64()), &mut record.instances);
        (record.usage, record.usage_is_partial) = transcript.usage();
        let faults = [
            judged.err().map(|error| format!("cannot judge what was handed in: {error}")),
            record.instances.iter().find_map(InstanceRecord::checker_fault).map(String::from),
            transcript.failure.map(|error| format!("cannot keep the transcript: {error}")),
        ];
        let own_fault = faults.into_iter().flatten().next().map(|fault| format!("harness: {fault}"));
        record.fault = renewed.and(played).err().or(own_fault);
        record.score =
            self.task.total(record.instances.iter().map(|instance| instance.score)).filter(|_| record.fault.is_none());
        record.language = self.condition.language.as_ref().map(|required| language::check(required, &work).into());
        // A program is judged once, so its trial has no scores over time.
        if self.task.program.is_none() {
            record.progress = sampler.progress;
        }
        (record.time_limit, record.wall_seconds) = (Some(self.condition.time.as_secs_f64()), Some(seconds));
        (record.cpus, record.shared_cpus) = (cores.numbers, cores.are_shared);
        Ok(())
    }

    /// The verdicts on the answers as they were at the deadline, or on the runs of the program.
    fn judge(&self, cores: &Cores) -> io::Result<Vec<InstanceRecord>> {
        let work = self.work();
        if let Some(limits) = self.task.program {
            let words = resolve_command(&self.agent.command, &self.plan.folder).map_err(io::Error::other)?;
            let sandbox = Sandbox::new(&words, self.plan.visible_to(self.agent), self.concealed, false);
            let files = &self.folder.join(HANDED_IN).join("output");
            let (sandbox, seed, stop) = (sandbox.map_err(io::Error::other)?, self.seed, self.stop);
            let program = Program { files, work: &work, limits, sandbox, cores, seed, stop };
            return program.judge(self.task, &self.folder.join(RUNS));
        }
        let (counted, mut records) = (counted(self.folder), Vec::new());
        for case in &self.task.cases {
            let record = judge(&counted, &**case);
            let has_late_answer = counted != work && differs(&work, &**case, &record);
            records.push(InstanceRecord { has_late_answer, ..record });
        }
        Ok(records)
    }

    /// Starts the contestant, and again for as long as the goal asks. Fails with what was not its fault.
    fn play(
        &self,
        prompt: String,
        credentials: &Credentials,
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
            let mut run = || {
                let temporary = tempfile::tempdir()?;
                let command =
                    self.command(words, &prompt, credentials, temporary.path(), seconds_left(), record.rounds)?;
                let folders = &[limits.folders, &[temporary.path()]].concat();
                transcript.capture(command, cores, &Limits { folders, ..*limits })
            };
            let ended = run().map_err(|error| format!("harness: cannot run {}: {error}", words[0]))?;
            (record.exit_code, record.timed_out) = (ended.exit_code, ended.was_stopped);
            *record.cpu_seconds.get_or_insert(0.0) += ended.cpu_seconds;
            let peaks = record.peaks.get_or_insert_default();
            **peaks = peaks.max(ended.peaks);
            if ended.was_stopped || limits.quota.breach(peaks).is_some() {
                return Ok(());
            }
            if ended.exit_code != Some(0) {
                self.ensure_its_own_failure(&ended, &String::from_utf8_lossy(&transcript.tail))?;
            }
            let Some(feedback) = self.reason_to_go_on(credentials, cores, limits)? else { return Ok(()) };
            thread::sleep(LEAST_ROUND.saturating_sub(round.elapsed()).min(Duration::from_secs_f64(seconds_left())));
            if seconds_left() == 0.0 || self.stop.is_requested() {
                record.timed_out = true;
                return Ok(());
            }
            prompt = goal::nudge(self.condition.statement, seconds_left(), &feedback);
        }
    }

    /// Fails if the sandbox or the agent's service made it fail.
    fn ensure_its_own_failure(&self, ended: &Ended, last_words: &str) -> Result<(), String> {
        if self.plan.sandbox {
            sandbox::ensure_not_at_fault(last_words).map_err(|cause| format!("harness: {cause}"))?;
        }
        let (signs, last_words) = (&self.agent.service_faults, last_words.to_lowercase());
        match signs.iter().find(|&sign| last_words.contains(sign)) {
            Some(sign) => Err(format!("service: {sign}")),
            None if !signs.is_empty() && ended.exit_code == Some(SERVICE_FAULT_EXIT) => {
                Err(format!("service: exit status {SERVICE_FAULT_EXIT}"))
            }
            None => Ok(()),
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
        credentials: &Credentials,
        temporary: &Path,
        seconds: f64,
        round: usize,
    ) -> io::Result<Command> {
        let (work, prompt_file) = (self.work(), self.folder.join("last-prompt.md"));
        fs::write(&prompt_file, prompt)?;
        let names_prompt = words.iter().any(|word| word.contains("{prompt_file}"));
        let mut words = resolve_command(words, &self.plan.folder).map_err(io::Error::other)?;
        for word in &mut words[1..] {
            *word = word
                .to_str()
                .map_or(word.clone(), |word| OsString::from(self.fill(word, prompt, &prompt_file, seconds)));
        }
        let mut command = match &credentials.home {
            Some(home) => {
                let (visible, has_network) = (self.plan.visible_to(self.agent), self.plan.has_network(self.agent));
                let sandbox = Sandbox::new(&words, visible, self.concealed, has_network).map_err(io::Error::other)?;
                let mut mounts =
                    vec![Mount::Writable(&work, &work), Mount::Writable(home.path(), sandbox::HOME.as_ref())];
                if names_prompt {
                    mounts.push(Mount::ReadOnly(&prompt_file, &prompt_file));
                }
                let mut command = sandbox.command(&words, &mounts, temporary, self.plan.quota);
                command.env_clear().env("HOME", sandbox::HOME);
                command
            }
            None => {
                let mut command = Command::new(&words[0]);
                command.args(&words[1..]).current_dir(&work).env_clear().env("TMPDIR", temporary);
                command
            }
        };
        command.env("PWD", &work).envs(credentials.variables.iter().map(|(name, value)| (name, value)));
        if let Some(program) = self.task.program {
            command.env(PROGRAM_VARIABLE, format!("{:.3}", program.time.as_secs_f64()));
        }
        command
            .env("RINGWRIGHT_SECONDS", format!("{seconds:.3}"))
            .env("RINGWRIGHT_SEED", self.seed.to_string())
            .env("RINGWRIGHT_ROUND", round.to_string());
        command.stdin(if self.agent.stdin { File::open(&prompt_file)?.into() } else { Stdio::null() });
        Ok(command)
    }

    /// What to tell a contestant that has stopped short of the goal.
    fn reason_to_go_on(
        &self,
        credentials: &Credentials,
        cores: &Cores,
        limits: &Limits<'_>,
    ) -> Result<Option<String>, String> {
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
            Some(Goal::Evaluator(words)) => self
                .evaluate(words, credentials, cores, limits)
                .map_err(|cause| format!("harness: the evaluator {cause}"))?,
        })
    }

    /// The evaluator runs in an empty folder, with the transcript as its input, on the trial's clock.
    fn evaluate(
        &self,
        words: &[String],
        credentials: &Credentials,
        cores: &Cores,
        limits: &Limits<'_>,
    ) -> Result<Option<String>, String> {
        let words = resolve_command(words, &self.plan.folder)?;
        let run = || -> io::Result<_> {
            let empty = tempfile::tempdir()?;
            let mut command = Command::new(&words[0]);
            command.args(&words[1..]).current_dir(&empty).stdin(File::open(self.transcript_path())?);
            let file = File::options().create(true).append(true).open(self.folder.join("evaluator.txt"))?;
            let mut verdict = Transcript::new(file, credentials.secrets.clone());
            // It is the user's own program, so the contestant's quota is not for it.
            let quota = Quota { memory: u64::MAX, disk: u64::MAX, processes: u64::MAX };
            let limits = Limits { is_confined: false, quota, folders: &[], ..*limits };
            Ok((verdict.capture(command, cores, &limits)?, verdict.tail))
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
