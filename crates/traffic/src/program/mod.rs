//! A routing heuristic that is a program of the user's, and speaks JSON lines.

mod process;
mod protocol;

use std::sync::{Arc, Mutex, MutexGuard, PoisonError};
use std::time::{Duration, Instant};

use rustc_hash::FxHashMap;

use super::model::{Custom, Demands, NoAnswer, Paths, Problem, Routing};
use crate::anytime::mix;
use crate::error::Error;
use crate::setting::Setting;
use process::Process;

/// The first line lists every pair with its paths, which must be worked out before the first call.
const MAX_PAIRS: usize = 100_000;
/// How often a call that is waiting looks at the clock.
const POLL: Duration = Duration::from_millis(20);
/// A call still gets this long after the run's end.
const GRACE: Duration = Duration::from_millis(400);
/// A call that is given up then counts as a hang if it took this many times as long as any before.
const SUSPICIOUS: u32 = 4;
/// How many answers are remembered, to see whether they change.
const MAX_REMEMBERED: usize = 100_000;

/// A routing program. It is started without a shell, once for each thread that needs it, and again for each set of
/// failed links. Its standard error is ours. See `docs/heuristics.md` for the protocol.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Program {
    /// The program and its arguments.
    pub command: Vec<String>,
    /// How long it may take over one answer; 10 seconds by default.
    pub timeout: Duration,
}

impl Program {
    /// A program with its arguments.
    pub fn new(command: impl IntoIterator<Item: Into<String>>) -> Program {
        Program { command: command.into_iter().map(Into::into).collect(), timeout: Duration::from_secs(10) }
    }
}

impl Problem {
    /// The same network and traffic limits, against a program. Every answer is checked, and a fault ends an attack with
    /// [`Error::Heuristic`].
    ///
    /// # Errors
    /// If the program cannot be started, or the network has too many pairs to list.
    pub fn with_program(self, program: Program) -> Result<Problem, Error> {
        self.ensure_listable()?;
        let fresh = Some(Process::start(&program.command).map_err(Error::Usage)?);
        let (name, shared) = (program.command.join(" "), Mutex::new(Shared { fresh, ..Shared::default() }));
        Ok(self.with_custom(Running { name, speaker: Speaker::Program(program), shared }))
    }

    /// [`Problem::with_program`] for a program that is reached in some other way, such as a function in another
    /// language. `respond` gets the protocol's first line and a line of demands, and returns the line that answers
    /// them. It may return none once it has requested a stop.
    ///
    /// # Errors
    /// If the network has too many pairs to list.
    pub fn with_responder(
        self,
        name: impl Into<String>,
        respond: impl Fn(&Arc<str>, String) -> Option<String> + Send + Sync + 'static,
    ) -> Result<Problem, Error> {
        self.ensure_listable()?;
        let speaker = Speaker::Responder(Box::new(respond));
        Ok(self.with_custom(Running { name: name.into(), speaker, shared: Mutex::default() }))
    }

    fn ensure_listable(&self) -> Result<(), Error> {
        if self.pair_count() <= MAX_PAIRS {
            return Ok(());
        }
        Err(Error::Usage(format!(
            "a program is sent every pair, and {} pairs are more than the limit of {MAX_PAIRS}; list those that \
             matter in {:#}",
            self.pair_count(),
            Setting::PathsFile
        )))
    }
}

type Respond = dyn Fn(&Arc<str>, String) -> Option<String> + Send + Sync;

enum Speaker {
    Program(Program),
    Responder(Box<Respond>),
}

struct Running {
    name: String,
    speaker: Speaker,
    shared: Mutex<Shared>,
}

#[derive(Default)]
struct Shared {
    /// A process that has been told nothing yet.
    fresh: Option<Process>,
    /// The paths that the rest is about, with the line that describes them.
    network: Option<(Arc<Paths>, Arc<str>)>,
    idle: Vec<Process>,
    /// A checksum of each answer, by a hash of its question.
    answers: FxHashMap<u64, Option<f64>>,
    slowest: Duration,
}

impl Shared {
    fn is_about(&self, problem: &Problem) -> bool {
        self.network.as_ref().is_some_and(|(paths, _)| Arc::ptr_eq(paths, &problem.routes))
    }

    /// The protocol's first line. Processes and answers that were about another network are forgotten.
    fn network(&mut self, problem: &Problem) -> Result<Arc<str>, NoAnswer> {
        if !self.is_about(problem) {
            let is_over = || problem.watch.budget.as_ref().is_some_and(|budget| budget.is_over());
            let line = protocol::network(problem, &is_over).ok_or(NoAnswer::Interrupted)?;
            self.network = Some((problem.routes.clone(), line.into()));
            self.idle.clear();
            self.answers.clear();
        }
        Ok(self.network.as_ref().map(|(_, line)| line.clone()).unwrap_or_default())
    }
}

impl Running {
    fn lock(&self) -> MutexGuard<'_, Shared> {
        self.shared.lock().unwrap_or_else(PoisonError::into_inner)
    }

    /// The answer, and the process that gave it.
    fn ask(&self, problem: &Problem, mut question: String) -> Result<(String, Option<Process>), NoAnswer> {
        let mut shared = self.lock();
        let network = shared.network(problem)?;
        let program = match &self.speaker {
            Speaker::Program(program) => program,
            Speaker::Responder(respond) => {
                drop(shared);
                return respond(&network, question).map(|line| (line, None)).ok_or(NoAnswer::Interrupted);
            }
        };
        let process = shared.idle.pop().map(Ok).unwrap_or_else(|| {
            question.insert_str(0, &network);
            shared.fresh.take().map_or_else(|| Process::start(&program.command), Ok)
        });
        drop(shared);
        let mut process = process.map_err(|cause| NoAnswer::Fault(format!("could not be started again: {cause}")))?;
        process.tell(question);
        Ok((self.wait(&mut process, program.timeout, problem)?, Some(process)))
    }

    fn wait(&self, process: &mut Process, timeout: Duration, problem: &Problem) -> Result<String, NoAnswer> {
        let (asked, mut ended) = (Instant::now(), None);
        loop {
            if let Some(line) = process.answer(POLL).map_err(NoAnswer::Fault)? {
                let mut shared = self.lock();
                shared.slowest = shared.slowest.max(asked.elapsed());
                return Ok(line);
            }
            let is_over = problem.watch.budget.as_ref().is_some_and(|budget| budget.is_over());
            let is_late = is_over && ended.get_or_insert_with(Instant::now).elapsed() > GRACE;
            if problem.watch.fault.get().is_some() || is_late && asked.elapsed() < SUSPICIOUS * self.lock().slowest {
                return Err(NoAnswer::Interrupted);
            } else if is_late || asked.elapsed() > timeout {
                let cure = if is_late {
                    "give the run more time".into()
                } else {
                    format!("raise {}", Setting::ProgramTimeout)
                };
                return Err(NoAnswer::Fault(format!(
                    "hangs: it gave no answer in {:.1} s. It must flush its output after each line; if it is only slow, {cure}",
                    asked.elapsed().as_secs_f64()
                )));
            }
        }
    }
}

impl Custom for Running {
    fn name(&self) -> &str {
        &self.name
    }

    fn route(&self, problem: &Problem, demands: &Demands) -> Result<Option<Routing>, NoAnswer> {
        let (line, process) = self.ask(problem, protocol::question(problem, demands))?;
        let routing = protocol::answer(problem, &line).map_err(NoAnswer::Fault)?;
        let key = demands.iter().fold(0, |hash, (pair, demand)| {
            [pair.source as u64, pair.target as u64, demand.to_bits()]
                .into_iter()
                .fold(hash, |hash, word| mix(hash ^ word))
        });
        let (now, mut shared) = (routing.as_ref().map(checksum), self.lock());
        if !shared.is_about(problem) {
            return Ok(routing);
        }
        shared.idle.extend(process);
        if shared.answers.len() == MAX_REMEMBERED {
            shared.answers.clear();
        }
        let before = *shared.answers.entry(key).or_insert(now);
        if before.zip(now).map_or(before == now, |(before, now)| (before - now).abs() <= problem.flow_tolerance()) {
            return Ok(routing);
        }
        Err(NoAnswer::Fault(
            "changed its answer between two calls with the same traffic; it must be deterministic, so seed any random \
             choice anew for each call, and keep no state"
                .into(),
        ))
    }

    fn question(&self, problem: &Problem, demands: &Demands) -> Option<String> {
        Some(protocol::network(problem, &|| false)? + &protocol::question(problem, demands))
    }

    fn is_program(&self) -> bool {
        true
    }
}

/// The flows, each with an arbitrary weight of its own. Unlike a hash, this moves little with rounding.
fn checksum(routing: &Routing) -> f64 {
    let mut sum = 0.0;
    for (pair, flows) in &routing.flows {
        for (path, flow) in flows.iter().enumerate() {
            sum += flow * mix((pair.source << 40 | pair.target << 20 | path) as u64) as f64 / u64::MAX as f64;
        }
    }
    sum
}
