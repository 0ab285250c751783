//! A routing heuristic that is a program of the user's, and speaks JSON lines.

mod protocol;

use std::sync::{Arc, Mutex, MutexGuard, PoisonError};

use ringwright_base::program::{CHANGED_ANSWER, NoAnswer, Program, Speaker};
use rustc_hash::FxHashMap;

use super::model::{Custom, Demands, Paths, Problem, Routing, Topology};
use crate::anytime::mix;
use crate::error::Error;
use crate::setting::Setting;

/// The first line lists every pair with its paths, which must be worked out before the first call.
const MAX_PAIRS: usize = 100_000;
/// How many answers are remembered, to see whether they change.
const MAX_REMEMBERED: usize = 100_000;

impl Problem {
    /// The same network and traffic limits, against a program. Every answer is checked, and a fault ends an attack with
    /// [`Error::Heuristic`].
    ///
    /// # Errors
    /// If the program cannot be started, or the network has too many pairs to list.
    pub fn with_program(self, program: Program) -> Result<Problem, Error> {
        self.ensure_listable()?;
        Ok(self.with_custom(Running::new(Speaker::start(program)?)))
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
        Ok(self.with_custom(Running::new(Speaker::responder(name, respond))))
    }

    /// The same problem, with the gap measured against a program in place of optimal routing.
    ///
    /// # Errors
    /// As for [`Problem::with_program`].
    pub fn against_program(self, program: Program) -> Result<Problem, Error> {
        self.ensure_listable()?;
        Ok(self.against_custom(Running::new(Speaker::start(program)?)))
    }

    /// The same for a program that is reached as in [`Problem::with_responder`].
    ///
    /// # Errors
    /// If the network has too many pairs to list.
    pub fn against_responder(
        self,
        name: impl Into<String>,
        respond: impl Fn(&Arc<str>, String) -> Option<String> + Send + Sync + 'static,
    ) -> Result<Problem, Error> {
        self.ensure_listable()?;
        Ok(self.against_custom(Running::new(Speaker::responder(name, respond))))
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

struct Running {
    speaker: Speaker,
    shared: Mutex<Shared>,
}

#[derive(Default)]
struct Shared {
    /// The network that the answers are about, with the line that describes it.
    network: Option<(Arc<Topology>, Arc<Paths>, Arc<str>)>,
    /// A checksum of each answer, by a hash of its question.
    answers: FxHashMap<u64, Option<f64>>,
}

impl Shared {
    fn is_about(&self, problem: &Problem) -> bool {
        self.network.as_ref().is_some_and(|(topology, paths, _)| {
            Arc::ptr_eq(topology, &problem.topology) && Arc::ptr_eq(paths, &problem.routes)
        })
    }

    /// The protocol's first line. Answers that were about another network are forgotten.
    fn network(&mut self, problem: &Problem, is_over: &dyn Fn() -> bool) -> Result<Arc<str>, NoAnswer> {
        if !self.is_about(problem) {
            let line = protocol::network(problem, is_over).ok_or(NoAnswer::Interrupted)?;
            self.network = Some((problem.topology.clone(), problem.routes.clone(), line.into()));
            self.answers.clear();
        }
        Ok(self.network.as_ref().map(|(.., line)| line.clone()).unwrap_or_default())
    }
}

impl Running {
    fn new(speaker: Speaker) -> Running {
        Running { speaker, shared: Mutex::default() }
    }

    fn lock(&self) -> MutexGuard<'_, Shared> {
        self.shared.lock().unwrap_or_else(PoisonError::into_inner)
    }
}

impl Custom for Running {
    fn name(&self) -> &str {
        self.speaker.name()
    }

    fn route(&self, problem: &Problem, demands: &Demands) -> Result<Option<Routing>, NoAnswer> {
        let is_over = || problem.watch.budget.as_ref().is_some_and(|budget| budget.is_over());
        let has_failed = || problem.watch.fault.get().is_some();
        let network = self.lock().network(problem, &is_over)?;
        let line = self.speaker.ask(&network, protocol::question(problem, demands), &is_over, &has_failed)?;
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
        if shared.answers.len() == MAX_REMEMBERED {
            shared.answers.clear();
        }
        let before = *shared.answers.entry(key).or_insert(now);
        if before.zip(now).map_or(before == now, |(before, now)| (before - now).abs() <= problem.flow_tolerance()) {
            return Ok(routing);
        }
        Err(NoAnswer::Fault(CHANGED_ANSWER.into()))
    }

    fn question(&self, problem: &Problem, demands: &Demands) -> Option<String> {
        Some(protocol::network(problem, &|| false)? + &protocol::question(problem, demands))
    }

    fn is_program(&self) -> bool {
        true
    }

    fn program(&self) -> Option<&Program> {
        self.speaker.program()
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
