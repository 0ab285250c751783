//! How `attack` and `replay` put a gap into words.

use crate::traffic::{BuiltIn, Outcome, Problem, Replay};

use crate::cli::gaps::rounded;
use crate::cli::output::counted;

/// So many causes, failures and measured matrices are listed; the page and the result have the rest.
const MAX_CAUSES: usize = 3;
const MAX_MATRICES: usize = 12;

/// The gap, the failures and what both routings achieve. `recorded` names the heuristic and the second one, where the
/// problem does not know them.
pub fn summary(problem: &Problem, [heuristic, rival]: [Option<&str>; 2], replay: &Replay) -> String {
    let topology = problem.topology();
    let reference = rival.map_or_else(|| problem.describe_reference(), String::from);
    let has_rival = rival.is_some() || problem.has_rival();
    let (size, routings) = match replay.optimal_utilisation.zip(replay.heuristic_utilisation) {
        Some((optimal, heuristic)) => (
            if has_rival { "times the other's utilisation" } else { "times the optimal utilisation" }.into(),
            format!(
                "the fullest link is at {}% under {reference}, and {}% under the heuristic",
                rounded(100.0 * optimal),
                rounded(100.0 * heuristic)
            ),
        ),
        None => (
            format!("{:.2}% of all capacity", 100.0 * replay.gap / topology.total_capacity().max(f64::MIN_POSITIVE)),
            format!(
                "{reference} carries {}, the heuristic {}",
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
    if outcome.replay.heuristic_utilisation.is_none() {
        let dropped = (outcome.offered() - outcome.replay.heuristic_flow).max(0.0);
        lines.push(format!("{} is offered, and the heuristic drops {}", rounded(outcome.offered()), rounded(dropped)));
    }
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
    if let Some(worst) = outcome.worst_load.as_ref().filter(|_| outcome.series.len() > 1) {
        lines.push(format!("the worst load found is {}%, near {}", rounded(100.0 * worst.utilisation), worst.near));
    }
    let name = |link| problem.topology().two_way_name(link);
    for failure in outcome.by_failure.iter().take(MAX_CAUSES) {
        lines.push(format!("with {} down: gap {}", name(failure.link), rounded(failure.gap)));
    }
    for upgrade in &outcome.upgrades {
        let (link, factor, gap) = (name(upgrade.link), upgrade.factor, rounded(upgrade.gap));
        lines.push(format!(
            "with {link} {factor} times as large: gap {gap}{}",
            if upgrade.proven { ", proven" } else { "" }
        ));
    }
    for point in outcome.sweep.iter().chain(&outcome.variants) {
        if let Some(variant) = point.variant.as_ref().filter(|_| !point.uses_threshold(problem)) {
            lines.push(format!("{variant}: gap {}", rounded(point.gap)));
            continue;
        }
        let variant = point.variant.as_ref().map(|variant| format!("{variant}, ")).unwrap_or_default();
        let percent = point.percent.map(|percent| format!(" ({}%)", rounded(percent))).unwrap_or_default();
        lines.push(format!("{variant}threshold {}{percent}: gap {}", rounded(point.threshold), rounded(point.gap)));
    }
    lines.iter().map(|line| format!("  {line}\n")).collect()
}
