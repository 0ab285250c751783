//! Checks all that a result file says besides its gap, or names what cannot be checked.

use serde_json::Value;

use super::content::{Content, Entry};
use crate::error::Error;
use crate::model::{Pair, Problem, Routing};
use crate::outcome::Outcome;
use crate::overflow;
use crate::replay::{Found, Replay, fullest, misfits, replay};
use crate::setting::Setting;

/// These describe the file, and claim nothing about the traffic.
const LABELS: [&str; 10] =
    ["format", "version", "name", "heuristic", "command_digest", "against", "problem", "seal", "cause", "tolerance"];
/// These have one true value. The others depend on how ties are broken, or on a search.
const FIGURES: [&str; 10] = [
    "offered",
    "objective",
    "optimal_flow",
    "heuristic_flow",
    "pinning_flow",
    "pop_flow",
    "optimal_utilisation",
    "heuristic_utilisation",
    "total_capacity",
    "fresh_splits_gap",
];

/// `problem` is the user's, and `judged` the same as the file completes it. The traffic must be valid.
pub(super) fn check(content: &Content, problem: &Problem, judged: &Problem, found: Found) -> Result<Replay, Error> {
    let mut outcome = Outcome::new(judged, &found, None);
    let (scenario, is_claimed) =
        (found.replay.scenario_of(judged), |key: &str| content.rest.get(key).is_some_and(says_something));
    if let Some(fresh) = scenario.with_fresh_splits().filter(|_| is_claimed("fresh_splits_gap")) {
        outcome.fresh_splits_gap = Some(replay(&fresh, &found.demands)?.gap);
    }
    outcome.overflow = is_claimed("overflow").then(|| overflow::smallest(scenario)).flatten();
    let mut truth = serde_json::json!(outcome.document(judged));
    truth["total_capacity"] = problem.topology.total_capacity().into();
    let (mut violations, mut unchecked) = (Vec::new(), Vec::new());
    for (key, claim) in
        content.rest.iter().filter(|(key, claim)| says_something(claim) && !LABELS.contains(&key.as_str()))
    {
        let tolerance = if key.ends_with("utilisation") || key.ends_with("gap") {
            judged.tolerance()
        } else {
            judged.flow_tolerance()
        };
        match (key.as_str(), &truth[key]) {
            ("upper_bound", _) if claim.as_f64().is_none_or(|bound| bound < found.replay.gap - judged.tolerance()) => {
                violations
                    .push(format!("the claimed upper_bound is {claim}, but the replayed gap is {}", found.replay.gap));
            }
            ("proven", _)
                if content.rest.get("upper_bound").and_then(Value::as_f64)
                    > Some(found.replay.gap + judged.tolerance()) =>
            {
                violations.push("the gap is claimed to be proven, but the upper_bound does not meet it".into());
            }
            ("upper_bound" | "proven", _) => {
                unchecked.push(format!(
                    "{key}: a bound leaves no certificate; an attack with {} proves it anew",
                    Setting::Prove
                ));
            }
            (_, truth) if agree(claim, truth, tolerance) => {}
            (_, truth) if FIGURES.contains(&key.as_str()) && !truth.is_null() => {
                violations.push(format!("the claimed {key} is {claim}, but the replayed one is {truth}"));
            }
            ("sweep" | "variants" | "series" | "near" | "worst_load" | "by_failure" | "upgrades", _) => {
                unchecked.push(format!("{key}: it is about traffic that the file does not hold"))
            }
            (_, Value::Null) => unchecked.push(format!("{key}: the replay has no such figure")),
            _ => unchecked.push(format!("{key}: it is not what the replay gives, which may break ties in another way")),
        }
    }
    let listed = judged.allows_any_path().then(|| content.on_listed_paths(scenario));
    let scenario = listed.as_ref().unwrap_or(scenario);
    for entry in &content.demands {
        violations.extend(entry_fault(entry, scenario));
    }
    check_routings(content, scenario, &found, &mut violations, &mut unchecked);
    let mut verdict = found.replay;
    verdict.violations.extend(violations);
    verdict.unchecked.extend(unchecked);
    Ok(verdict)
}

fn says_something(claim: &Value) -> bool {
    !(claim.is_null() || *claim == false || claim.as_array().is_some_and(Vec::is_empty))
}

fn agree(claim: &Value, truth: &Value, tolerance: f64) -> bool {
    match (claim, truth) {
        (Value::Number(a), Value::Number(b)) => {
            a.as_f64().zip(b.as_f64()).is_some_and(|(a, b)| (a - b).abs() <= tolerance)
        }
        (Value::Array(a), Value::Array(b)) => {
            a.len() == b.len() && a.iter().zip(b).all(|(a, b)| agree(a, b, tolerance))
        }
        (Value::Object(a), Value::Object(b)) => {
            a.iter().all(|(key, a)| b.get(key).is_some_and(|b| agree(a, b, tolerance)))
        }
        _ => claim == truth,
    }
}

fn entry_fault(entry: &Entry, problem: &Problem) -> Option<String> {
    let pair = entry.pair(problem).ok()?;
    let groups: Vec<usize> = (0..problem.splits()).map(|split| problem.group(pair, split)).collect();
    // A challenge may have parallel links, so paths are compared by their nodes.
    let nodes = |paths: &[Vec<usize>]| -> Vec<Vec<usize>> {
        paths.iter().map(|path| path.iter().map(|&link| problem.topology.links[link].target).collect()).collect()
    };
    let fault = match entry.listed(problem) {
        Err(fault) => return Some(fault),
        Ok(Some(listed)) if nodes(&listed) != nodes(problem.paths(pair)) => {
            "the listed paths are not the problem's".into()
        }
        _ if entry.pinned.is_some_and(|pinned| pinned != problem.pins(pair, entry.demand)) => {
            "\"pinned\" is wrong".into()
        }
        _ if entry.groups.as_ref().is_some_and(|listed| *listed != groups) => {
            format!("its groups are {groups:?}, not those listed")
        }
        _ => return None,
    };
    Some(format!("pair {}: {fault}", problem.pair_name(pair)))
}

/// Each routing must be feasible, and as good as the replay's.
fn check_routings(
    content: &Content,
    problem: &Problem,
    found: &Found,
    violations: &mut Vec<String>,
    unchecked: &mut Vec<String>,
) {
    let Found { demands, replay } = found;
    let optimal = content.routing(problem, |entry| &entry.optimal_flows);
    let heuristic = content.routing(problem, |entry| &entry.heuristic_flows);
    for (who, listed, own) in [
        ("optimal_flows", optimal.as_ref(), &replay.optimal),
        ("heuristic_flows", heuristic.as_ref(), &replay.heuristic),
    ] {
        let Some(listed) = listed else { continue };
        let faults = misfits(problem, demands, listed, who);
        let value = |routing: &Routing, problem: &Problem| {
            if problem.counts_flow() { routing.total() } else { fullest(problem, &routing.loads(problem)).1 }
        };
        let (claimed, replayed) = (value(listed, problem), value(own, replay.scenario_of(problem)));
        if faults.is_empty() && (claimed - replayed).abs() > problem.tolerance() {
            // The mean of POP's routings has no one utilisation.
            let list = if problem.counts_flow() || problem.splits() < 2 || who == "optimal_flows" {
                &mut *violations
            } else {
                &mut *unchecked
            };
            list.push(format!("{who}: they come to {claimed}, but the replay to {replayed}"));
        }
        violations.extend(faults);
    }
    let is_off_its_path = |&(&pair, &demand): &(&Pair, &f64)| {
        let first = heuristic
            .as_ref()
            .map(|routing| routing.flows.get(&pair).and_then(|flows| flows.first()).copied().unwrap_or(0.0));
        replay.is_pinning
            && problem.pins(pair, demand)
            && first.is_some_and(|first| first < demand - problem.flow_tolerance())
    };
    let astray = demands.iter().filter(is_off_its_path);
    violations.extend(astray.map(|(&pair, _)| {
        format!("heuristic_flows: the pinned pair {} is not whole on its first path", problem.pair_name(pair))
    }));
}
