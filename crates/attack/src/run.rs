//! The anytime run: a judged input at once, then worse and worse, and at last the smallest that is as bad.

use std::num::NonZeroUsize;
use std::path::PathBuf;
use std::time::Duration;

use ringwright_base::gate::{Case, Replayed};
use ringwright_base::program::CHANGED_ANSWER;
use ringwright_base::result_files::save_fault;

use crate::anneal::{Scored, Search};
use crate::anytime::{Budget, MovedAside, Workers};
use crate::error::Error;
use crate::outcome::{Outcome, case, read_case};
use crate::problem::{Failure, Problem};
use crate::shrink::shrink;
use crate::source::Source;
use crate::space::Input;
use crate::store::Store;

/// The share of the time that is kept for shrinking, with quick scores and with slow ones.
const SHRINKING_SHARE: [f64; 2] = [0.03, 0.12];
/// After the budget's end or a stop, shrinking is given up once it has taken this long.
const LAST_SHRINKING: Duration = Duration::from_millis(300);

/// How to run [`attack`].
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Options {
    /// What the run may spend. An iteration is one trial change of the input.
    pub budget: Budget,
    /// The result file; its page goes beside it. Without one, nothing is written.
    pub out: Option<PathBuf>,
    /// Files that must not be written over.
    pub inputs: Vec<Source>,
    /// Stop once the gap is at least this.
    pub target: Option<f64>,
    /// The seed of all random choices.
    pub seed: u64,
    /// How many threads search; by default, as many as the process has cores.
    pub threads: Option<NonZeroUsize>,
}

impl Options {
    /// Options that search for the whole budget and write nothing.
    pub fn new(budget: Budget) -> Options {
        Options { budget, out: None, inputs: Vec::new(), target: None, seed: 0, threads: None }
    }
}

/// News from a run.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub enum Event {
    /// A file was in the way of a result.
    MovedAside(MovedAside),
    /// Sent about twenty times a second.
    Progress {
        /// The largest judged gap.
        gap: f64,
        /// The share of the budget that is spent, from 0 to 1.
        done: f64,
    },
}

struct Run<'a> {
    problem: &'a dyn Problem,
    options: &'a Options,
    store: Option<Store<'a>>,
    best: Option<Outcome>,
    on_event: &'a mut dyn FnMut(Event),
}

/// Finds the input with the largest gap, and shrinks it. With a result file, every improvement is judged and then saved
/// atomically, and a true result that is already there is continued from.
///
/// # Errors
/// If no input is allowed or none was tried, a user's program fails, or a file cannot be written.
pub fn attack(problem: &dyn Problem, options: &Options, mut on_event: impl FnMut(Event)) -> Result<Outcome, Error> {
    let (budget, is_over) = (&options.budget, || options.budget.is_over());
    let store = options.out.as_deref().map(|path| Store::new(problem, path, &options.inputs)).transpose()?;
    let stored = store.as_ref().map(|store| store.read(&is_over)).transpose()?.flatten().and_then(Result::ok);
    let start = stored.as_ref().map(|stored| Scored { input: stored.input.clone(), score: stored.score });
    let mut run = Run { problem, options, store, best: stored, on_event: &mut on_event };
    let enough = options.target.into_iter().chain(problem.upper_bound()).fold(f64::INFINITY, f64::min);
    let reserve = budget.time_left().unwrap_or_default().mul_f64(SHRINKING_SHARE[usize::from(problem.is_slow())]);
    let workers =
        Workers::new(Search::new(problem, start, enough, options.seed), budget.less(reserve), options.threads);
    workers.run(|| {
        let found = workers.with(|search| search.best.clone());
        if let Some(found) = found.filter(|found| run.best.as_ref().is_none_or(|best| found.score.gap > best.score.gap))
        {
            run.keep(&found)?;
        }
        if let Some(best) = &run.best {
            (run.on_event)(Event::Progress { gap: best.score.gap, done: workers.done() });
        }
        Ok(())
    })?;
    let (best, fault, tried) = workers.with(|search| (search.best.take(), search.fault.take(), search.tried));
    if let Some((input, failure)) = fault {
        return Err(run.fail(&input, failure));
    }
    let no_search = || {
        Error::Usage(
            "nothing is known about the gap, since the run found no allowed input to try; allow more time, or loosen \
             the limits"
                .into(),
        )
    };
    let mut best =
        best.filter(|best| tried > 0 || best.score.gap > 0.0 || best.score.gap >= enough).ok_or_else(no_search)?;
    let last = Budget::time(LAST_SHRINKING);
    shrink(problem, &mut best, &|| is_over() && last.is_over())
        .map_err(|(input, failure)| run.fail(&input, failure))?;
    run.keep(&best)?;
    run.best.ok_or_else(no_search)
}

impl Run<'_> {
    /// Has an input judged, and saves it.
    fn keep(&mut self, found: &Scored) -> Result<(), Error> {
        let (problem, is_over) = (self.problem, || self.options.budget.is_over());
        let outcome = match Outcome::judge(problem, found.input.clone(), &is_over) {
            Ok(Ok(outcome)) if (outcome.score.gap - found.score.gap).abs() <= found.score.tolerance() => outcome,
            Err(Failure::Interrupted) => return Ok(()),
            Err(failure) => return Err(self.fail(&found.input, failure)),
            Ok(judged) if problem.is_slow() => {
                let is_reference = judged.is_ok_and(|outcome| outcome.score.heuristic == found.score.heuristic);
                let name = problem.sides()[usize::from(is_reference)].clone();
                let failure = Failure::Fault {
                    name,
                    cause: CHANGED_ANSWER.into(),
                    line: format!("{}\n", problem.question(&found.input)),
                };
                return Err(self.fail(&found.input, failure));
            }
            Ok(judged) => {
                let (searched, judged) = (found.score.gap, judged.map(|outcome| outcome.score.gap));
                return Err(Error::Internal(format!(
                    "the search scored a gap of {searched}, and the judge {judged:?}"
                )));
            }
        };
        self.best = Some(match &mut self.store {
            Some(store) => store.offer(outcome, &is_over, &mut |moved| (self.on_event)(Event::MovedAside(moved)))?,
            None => outcome,
        });
        Ok(())
    }

    /// Saves the input on which a side failed.
    fn fail(&mut self, input: &Input, failure: Failure) -> Error {
        let Failure::Fault { name, mut cause, line } = failure else {
            return Error::Internal("an interruption was taken for a fault".into());
        };
        let Some(out) = &self.options.out else {
            cause += &format!("\n  the input: {}", line.trim());
            return Error::Heuristic { name, cause, saved: Vec::new() };
        };
        let texts = [format!("{}\n", case(self.problem, input)), line];
        match save_fault(out, &self.options.inputs, "the input", texts, |moved| {
            (self.on_event)(Event::MovedAside(moved))
        }) {
            Ok(saved) => Error::Heuristic { name, cause, saved },
            Err(error) => error,
        }
    }
}

/// Judges the input of each result in `cases`, which are files and folders, whatever the result claims. A case passes if
/// its gap is at most `max_gap`, or without one at most the gap that it was saved with.
///
/// # Errors
/// If a folder has no case, or a file is no result for this problem.
pub fn gate(problem: &dyn Problem, cases: &[PathBuf], max_gap: Option<f64>) -> Result<Vec<Case>, Error> {
    ringwright_base::gate::gate(cases, max_gap, |path| {
        let (input, saved_gap) = read_case(problem, &path.into())?;
        let score = match Outcome::judge(problem, input, &|| false) {
            Ok(judged) => judged.map(|outcome| outcome.score),
            Err(Failure::Fault { name, cause, .. }) => Err(format!("{name} {cause}")),
            Err(Failure::Interrupted) => Err("it was interrupted".into()),
        };
        let tolerance = score.as_ref().map_or(0.0, |score| score.tolerance());
        Ok(Replayed { saved_gap, gap: score.map(|score| score.gap), tolerance })
    })
}
