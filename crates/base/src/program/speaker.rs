//! Asks a program from several threads, and tells a hang from the end of the run.

use std::sync::{Arc, Mutex, MutexGuard, PoisonError};
use std::time::{Duration, Instant};

use super::command::Program;
use super::process::Process;
use crate::anytime::Interrupted;
use crate::error::Error;
use crate::setting::Setting;

/// How often a call that is waiting looks at the clock.
const POLL: Duration = Duration::from_millis(20);
/// A call still gets this long after the run's end.
const GRACE: Duration = Duration::from_millis(400);
/// A call that is given up then counts as a hang if it took this many times as long as any before.
const SUSPICIOUS: u32 = 4;

/// The fault of a program whose answers cannot be replayed.
pub const CHANGED_ANSWER: &str = "changed its answer between two calls with the same input; it must be \
    deterministic, so seed any random choice anew for each call, and keep no state";

/// Why there is no answer.
pub enum NoAnswer {
    /// The run ended first.
    Interrupted,
    /// What the program did, as the rest of a sentence about it.
    Fault(String),
}

type Respond = dyn Fn(&Arc<str>, String) -> Option<String> + Send + Sync;

enum Voice {
    Program(Program),
    Responder(Box<Respond>),
}

/// A program's processes, or a function that speaks as a program does.
pub struct Speaker {
    name: String,
    voice: Voice,
    processes: Mutex<Processes>,
}

#[derive(Default)]
struct Processes {
    /// One that has been told nothing yet.
    fresh: Option<Process>,
    /// Each with the opening that it was sent.
    idle: Vec<(Arc<str>, Process)>,
    slowest: Duration,
}

impl Speaker {
    /// Starts the first process, so that a mistyped command fails at once.
    pub fn start(program: Program) -> Result<Speaker, Error> {
        let fresh = Some(Process::start(&program.command, program.folder.as_deref()).map_err(Error::Usage)?);
        let processes = Mutex::new(Processes { fresh, ..Processes::default() });
        Ok(Speaker { name: program.name(), voice: Voice::Program(program), processes })
    }

    /// `respond` gets the opening and a question. It may return none once it has requested a stop.
    pub fn responder(
        name: impl Into<String>,
        respond: impl Fn(&Arc<str>, String) -> Option<String> + Send + Sync + 'static,
    ) -> Speaker {
        Speaker { name: name.into(), voice: Voice::Responder(Box::new(respond)), processes: Mutex::default() }
    }

    pub fn name(&self) -> &str {
        &self.name
    }

    pub fn program(&self) -> Option<&Program> {
        match &self.voice {
            Voice::Program(program) => Some(program),
            Voice::Responder(_) => None,
        }
    }

    fn lock(&self) -> MutexGuard<'_, Processes> {
        self.processes.lock().unwrap_or_else(PoisonError::into_inner)
    }

    /// The line that answers `question`. A process is sent `opening` first, and those that had another are ended.
    /// The call is given up soon after the run `is_over`, and at once if it `has_failed` elsewhere.
    pub fn ask(
        &self,
        opening: &Arc<str>,
        mut question: String,
        is_over: Interrupted<'_>,
        has_failed: Interrupted<'_>,
    ) -> Result<String, NoAnswer> {
        let program = match &self.voice {
            Voice::Program(program) => program,
            Voice::Responder(respond) => return respond(opening, question).ok_or(NoAnswer::Interrupted),
        };
        let mut processes = self.lock();
        processes.idle.retain(|(sent, _)| Arc::ptr_eq(sent, opening));
        let process = processes.idle.pop().map(|(_, process)| Ok(process)).unwrap_or_else(|| {
            question.insert_str(0, opening);
            processes.fresh.take().map_or_else(|| Process::start(&program.command, program.folder.as_deref()), Ok)
        });
        drop(processes);
        let mut process = process.map_err(|cause| NoAnswer::Fault(format!("could not be started again: {cause}")))?;
        process.tell(question);
        let (asked, mut ended) = (Instant::now(), None);
        loop {
            if let Some(line) = process.answer(POLL).map_err(NoAnswer::Fault)? {
                let mut processes = self.lock();
                processes.slowest = processes.slowest.max(asked.elapsed());
                processes.idle.push((opening.clone(), process));
                return Ok(line);
            }
            let is_late = is_over() && ended.get_or_insert_with(Instant::now).elapsed() > GRACE;
            if has_failed() || is_late && asked.elapsed() < SUSPICIOUS * self.lock().slowest {
                return Err(NoAnswer::Interrupted);
            } else if is_late || asked.elapsed() > program.timeout {
                return Err(NoAnswer::Fault(hang(asked.elapsed(), is_late)));
            }
        }
    }
}

fn hang(waited: Duration, is_late: bool) -> String {
    let cure = if is_late { "give the run more time".into() } else { format!("raise {}", Setting::ProgramTimeout) };
    format!(
        "hangs: it gave no answer in {:.1} s. It must flush its output after each line; if it is only slow, {cure}",
        waited.as_secs_f64()
    )
}
