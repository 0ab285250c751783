//! The page that explains a result: its causes, the loads under both routings, and the demands that matter.

mod charts;
mod map;
mod tables;

use askama::Template;

use super::causes::explain;
use super::model::Problem;
use super::outcome::Outcome;
use crate::page::{Chart, Figure, Frame, MAP_STYLE, brief, script_json};
use tables::Part;

#[derive(Template)]
#[template(path = "traffic.html")]
struct Page<'a> {
    name: &'a str,
    heuristic: String,
    /// What the gap is, in one sentence.
    meaning: String,
    /// The failures, the matrix, and whatever else the figures depend on.
    remarks: Vec<String>,
    figures: Vec<Figure>,
    map_titles: [String; 2],
    has_failures: bool,
    counts_flow: bool,
    is_openstreetmap: bool,
    overflow: Option<(String, Part)>,
    causes: Part,
    losses: Part,
    demands: Part,
    series: Option<(Chart, Part)>,
    sweep: Option<(Chart, Part)>,
    by_failure: Part,
    upgrades: Part,
    progress: Chart,
    data: String,
}

impl Outcome {
    /// The HTML page that explains this outcome of `problem`.
    pub fn page(&self, problem: &Problem) -> String {
        page(problem, self)
    }
}

fn page(problem: &Problem, outcome: &Outcome) -> String {
    let (replay, explanation) = (&outcome.replay, explain(problem, &outcome.demands, &outcome.replay));
    let has_sweep = !outcome.sweep.is_empty() || !outcome.variants.is_empty();
    let reference = problem.describe_reference();
    let page = Page {
        name: problem.topology.name(),
        heuristic: problem.describe(),
        meaning: match problem.counts_flow() {
            true => {
                format!(
                    "The gap is the flow that {reference} carries of this traffic, less the flow that the heuristic carries."
                )
            }
            false => {
                format!(
                    "The gap is how many times fuller the fullest link is under the heuristic than under {reference}."
                )
            }
        },
        remarks: remarks(problem, outcome),
        figures: figures(problem, outcome),
        map_titles: map_titles(problem, outcome),
        has_failures: !replay.failed_links.is_empty(),
        counts_flow: problem.counts_flow(),
        is_openstreetmap: false,
        overflow: outcome
            .overflow
            .as_ref()
            .map(|overflow| (overflow.describe(problem), tables::overflow(problem, overflow))),
        causes: tables::causes(problem, &explanation),
        losses: tables::losses(problem, outcome, &explanation),
        demands: tables::demands(replay.scenario_of(problem), outcome),
        series: (!outcome.series.is_empty()).then(|| (charts::series(outcome), tables::series(outcome))),
        sweep: has_sweep.then(|| (charts::sweep(problem, outcome), tables::sweep(problem, outcome))),
        by_failure: tables::by_failure(problem, outcome),
        upgrades: tables::upgrades(problem, outcome),
        progress: charts::progress(&outcome.history, outcome),
        data: script_json(&map::data(problem, outcome, &explanation)),
    };
    let styles = &[MAP_STYLE, include_str!("../../templates/traffic.css")];
    Frame { title: page.name, has_dark_theme: true, styles, body: &page }.to_string()
}

fn remarks(problem: &Problem, outcome: &Outcome) -> Vec<String> {
    let (topology, replay, mut remarks) = (problem.topology(), &outcome.replay, Vec::new());
    let failed = replay.failed_links.iter().map(|&link| topology.two_way_name(link));
    if !replay.failed_links.is_empty() {
        let paths = if problem.keeps_paths() { "The old paths that survive stay" } else { "Paths are found again" };
        remarks.push(format!("Failed: {}. {paths}.", failed.collect::<Vec<_>>().join(", ")));
    } else if problem.settings.failures > 0 {
        remarks.push("No failure that was tried makes the gap larger.".into());
    }
    remarks.extend(outcome.near.as_ref().zip(problem.settings.within).map(|(name, within)| {
        format!("Each demand is within {}% of the measured matrix {name}.", brief(100.0 * within))
    }));
    if problem.uses_pinning() && problem.splits() > 0 {
        remarks.push(format!(
            "{} is the better of the two on this traffic, and only its routing is shown.",
            winner(problem, outcome)
        ));
    }
    remarks
}

fn winner(problem: &Problem, outcome: &Outcome) -> &'static str {
    match (outcome.replay.is_pinning, problem.splits(), &problem.ecmp) {
        (true, ..) => "Pinning",
        (_, 1.., _) => "POP",
        (.., Some(_)) => "ECMP",
        _ => "The heuristic",
    }
}

fn map_titles(problem: &Problem, outcome: &Outcome) -> [String; 2] {
    let replay = &outcome.replay;
    let title = |who: &str, flow: f64, utilisation: Option<f64>| match utilisation {
        Some(utilisation) => format!("{who} fills a link to {}%", brief(100.0 * utilisation)),
        None => format!("{who} carries {}", brief(flow)),
    };
    [
        title(
            if problem.has_rival() { "The second heuristic" } else { "Optimal routing" },
            replay.optimal_flow,
            replay.optimal_utilisation,
        ),
        title(winner(problem, outcome), replay.heuristic_flow, replay.heuristic_utilisation),
    ]
}

fn figures(problem: &Problem, outcome: &Outcome) -> Vec<Figure> {
    let (gap, times) = (outcome.replay.gap, if problem.counts_flow() { "" } else { "×" });
    let mut figures = vec![Figure::new("Gap", brief(gap) + times, "")];
    if problem.counts_flow() {
        figures.push(Figure::new(
            "Of all capacity",
            format!("{:.2}%", 100.0 * gap / problem.topology.total_capacity().max(1e-300)),
            "",
        ));
        let dropped = (outcome.offered() - outcome.replay.heuristic_flow).max(0.0);
        figures.push(Figure::new(
            "Offered",
            brief(outcome.offered()),
            format!("the heuristic drops {}", brief(dropped)),
        ));
    }
    figures.extend(outcome.worst_load.as_ref().map(|worst| {
        Figure::new("Worst load", format!("{:.1}%", 100.0 * worst.utilisation), format!("near {}", worst.near))
    }));
    figures.extend(outcome.upper_bound.map(|bound| match (outcome.proven, &problem.ecmp) {
        (true, Some(_)) => Figure::new("Upper bound", "proven", "exact, by one LP for each link"),
        (true, None) => Figure::new("Upper bound", "proven", "no traffic is worse"),
        (false, _) => Figure::new("Upper bound", brief(bound) + times, "no traffic is worse than this"),
    }));
    figures.extend(
        outcome
            .fresh_splits_gap
            .map(|gap| Figure::new("On fresh splits", brief(gap) + times, "with other random groups")),
    );
    figures.push(Figure::new("Demands", brief(outcome.demands.len() as f64), ""));
    figures
}
