//! How `attack` and `replay` put a gap into words.

use crate::traffic::{BuiltIn, Outcome, Problem, Replay};

use crate::cli::output::counted;

/// So many causes and measured matrices are listed; the page and the result have the rest.
const MAX_CAUSES: usize = 3;
const MAX_MATRICES: usize = 12;

/// The gap, the failures and what both routings achieve. `heuristic` names one that the problem does not know.
pub fn summary(problem: &Problem, heuristic: Option<&str>, replay: &Replay) -> String {
    let topology = problem.topology();
    let (size, routings) = match replay.optimal_utilisation.zip(replay.heuristic_utilisation) {
        Some((optimal, heuristic)) => (
            "times the optimal utilisation".into(),
            format!(
                "the fullest link is at {}% under optimal routing, and {}% under the heuristic",
                rounded(100.0 * optimal),
                rounded(100.0 * heuristic)
            ),
        ),
        None => (
            format!("{:.2}% of all capacity", 100.0 * replay.gap / topology.total_capacity().max(f64::MIN_POSITIVE)),
            format!(
                "optimal routing carries {}, the heuristic {}",
                rounded(replay.optimal_flow),
                rounded(replay.heuristic_flow)
            ),
        ),
    };
    let heuristic = heuristic.map_or_else(|| problem.describe(), String::from);
    let mut text =
        format!("{}: gap {} ({size}) against {heuristic}\n  {routings}\n", topology.name(), rounded(replay.gap));
    for link in &replay.failed_links {
        text +=
            &format!("  the link between {} and {} has failed\n", topology.id(link.source), topology.id(link.target));
    }
    if replay.failed_links.is_empty() && problem.settings().failures > 0 {
        text += "  no link has failed\n";
    }
    text
}

/// All that an attack found besides the gap.
pub fn findings(problem: &Problem, outcome: &Outcome) -> String {
    let mut lines = vec![match outcome.demands.len() {
        1 => "1 demand matters".into(),
        count => format!("{count} demands matter"),
    }];
    if outcome.proven {
        let how =
            if problem.settings().heuristic == BuiltIn::Ecmp { ", and exact by one LP for each link" } else { "" };
        lines.push(format!(
            "proven{how}: no allowed traffic has a gap more than {:e} larger",
            rounded(problem.tolerance())
        ));
    } else if let Some(bound) = outcome.upper_bound {
        lines.push(format!("upper bound {}", rounded(bound)));
    }
    lines.extend(outcome.fresh_splits_gap.map(|gap| format!("on fresh splits the gap is {}", rounded(gap))));
    let causes = outcome.causes(problem);
    lines.extend(causes.iter().take(MAX_CAUSES).map(|cause| format!("cause: {}", cause.sentence)));
    if causes.len() > MAX_CAUSES {
        lines.push(format!("and {}", counted(causes.len() - MAX_CAUSES, "more cause")));
    }
    lines.extend(
        outcome
            .overflow
            .as_ref()
            .map(|overflow| format!("overflow, which the gap leaves out: {}", overflow.describe(problem))),
    );
    let mut series: Vec<_> = outcome.series.iter().collect();
    if series.len() > MAX_MATRICES {
        series.sort_by(|a, b| b.gap.unwrap_or(0.0).total_cmp(&a.gap.unwrap_or(0.0)));
        lines.push(format!("{} matrices were measured, and these have the largest gaps", series.len()));
    }
    for matrix in series.into_iter().take(MAX_MATRICES) {
        let verdict = matrix.gap.map(|gap| format!("gap {}", rounded(gap))).or(matrix.note.clone());
        lines.push(format!("as measured, {}: {}", matrix.name, verdict.unwrap_or_default()));
    }
    lines.extend(
        outcome
            .near
            .as_ref()
            .filter(|_| outcome.series.len() > 1)
            .map(|name| format!("the worst traffic is near {name}")),
    );
    for point in outcome.sweep.iter().chain(&outcome.variants) {
        let variant = point.variant.as_ref().map(|variant| format!("{variant}, ")).unwrap_or_default();
        let percent = point.percent.map(|percent| format!(" ({}%)", rounded(percent))).unwrap_or_default();
        lines.push(format!("{variant}threshold {}{percent}: gap {}", rounded(point.threshold), rounded(point.gap)));
    }
    lines.iter().map(|line| format!("  {line}\n")).collect()
}

/// To seven significant digits; the JSON has the rest.
pub fn rounded(amount: f64) -> f64 {
    format!("{amount:.6e}").parse().unwrap_or(amount)
}
