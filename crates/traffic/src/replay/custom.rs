//! Asks a user's heuristic, which is not trusted.

use std::sync::atomic::Ordering;

use ringwright_base::program::NoAnswer;

use super::rules::misfits;
use crate::model::{Demands, Fault, Problem, Routing};

/// A feasible routing, or else why this traffic has none; nothing if the run ended first. A program's fault is also left
/// on the problem's watch, which ends a run.
pub(crate) fn ask(problem: &Problem, demands: &Demands) -> Option<Result<Routing, Vec<String>>> {
    let custom = problem.custom.as_ref()?;
    let (cause, violations) = match custom.route(problem, demands) {
        Ok(Some(routing)) => {
            problem.watch.has_routed.fetch_or(!demands.is_empty(), Ordering::Relaxed);
            let violations = misfits(problem, demands, &routing, "the heuristic");
            let Some(first) = violations.first() else { return Some(Ok(routing)) };
            (format!("gave an infeasible routing: {first}"), violations)
        }
        Ok(None) => {
            problem.watch.has_refused.store(true, Ordering::Relaxed);
            return Some(Err(vec![format!("{} does not allow this traffic", custom.name())]));
        }
        Err(NoAnswer::Interrupted) => return None,
        Err(NoAnswer::Fault(cause)) => (cause.clone(), vec![format!("{} {cause}", custom.name())]),
    };
    if let Some(question) = custom.question(problem, demands) {
        let (name, failed) = (custom.name().into(), problem.topology.failed.clone());
        let _ = problem.watch.fault.set(Fault { name, cause, demands: demands.clone(), failed, question });
    }
    Some(Err(violations))
}
