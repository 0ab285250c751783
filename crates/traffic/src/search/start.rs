//! Traffic to start from.

use super::routable::normalised;
use super::state::{allowed, fit_pinned, put};
use crate::anytime::Interrupted;
use crate::error::Error;
use crate::model::{Demands, Problem};
use crate::replay::{Found, replay_until};

/// Traffic that breaks no rule: none at all, or else the nearest to the measured matrix that can be found.
pub(crate) fn first_traffic(problem: &Problem) -> Result<Found, Error> {
    let measured = problem.measured.as_deref().cloned().unwrap_or_default();
    let mut fault = String::new();
    for wish in [1.0, 0.0, f64::MAX] {
        let mut demands = Demands::new();
        for (&pair, &amount) in &measured {
            put(&mut demands, pair, allowed(problem, pair, amount * wish));
        }
        let replay = replay_until(problem, &demands, &|| false).ok_or_else(|| match problem.asks_user() {
            true => Error::Usage("the time ran out before the heuristic's first answer; allow more".into()),
            false => Error::Internal("the LP solver failed on a replay".into()),
        })?;
        match replay.violations.first() {
            Some(violation) if problem.watch.fault.get().is_some() => return Err(Error::Usage(violation.clone())),
            Some(violation) => fault.clone_from(violation),
            None => return Ok(Found { demands, replay }),
        }
    }
    Err(Error::Usage(format!("no traffic within the limits is allowed to start from: {fault}")))
}

/// Traffic from a like problem, as near as this one's limits allow. What sat at the threshold `then` moves to this one.
pub(crate) fn adapted(problem: &Problem, from: &Demands, then: f64, interrupted: Interrupted<'_>) -> Option<Found> {
    let mut demands = Demands::new();
    let measured = problem.measured.iter().flat_map(|measured| measured.iter());
    for (&pair, &demand) in measured.chain(from).filter(|&(&pair, _)| problem.has(pair)) {
        let wish =
            if demand <= then && then != problem.threshold() { demand * problem.threshold() / then } else { demand };
        put(&mut demands, pair, if problem.is_challenge() { demand } else { allowed(problem, pair, wish) });
    }
    if problem.counts_flow() {
        fit_pinned(problem, &mut demands);
    } else {
        demands = normalised(problem, demands, |_, demand| demand, interrupted)?;
    }
    Found::judge(problem, demands, interrupted)
}
