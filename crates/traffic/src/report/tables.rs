//! The page's tables, each with its most telling rows first.

use askama::Template;

use crate::causes::Explanation;
use crate::model::{Pair, Problem};
use crate::outcome::{Outcome, SweepPoint};
use crate::overflow::Overflow;
use crate::page::{Row, Sheet, brief};

/// The result file has the rest.
const MAX_ROWS: usize = 200;
pub(super) const MAX_CAUSES: usize = 50;

/// A table, with a count of the rows that it leaves out.
#[derive(Template)]
#[template(path = "part.html")]
pub(super) struct Part {
    sheet: Sheet,
    left_out: Option<String>,
}

impl Part {
    fn new(text: &[&str], figures: &[&str], most: usize, rows: impl ExactSizeIterator<Item = Row>) -> Part {
        let left_out = (rows.len() > most).then(|| brief((rows.len() - most) as f64));
        Part { sheet: Sheet::new(text, figures, rows.take(most)), left_out }
    }

    pub fn is_empty(&self) -> bool {
        self.sheet.is_empty()
    }
}

fn loss_heading(problem: &Problem) -> &'static str {
    if problem.counts_flow() { "Flow lost" } else { "Excess load" }
}

pub(super) fn causes(problem: &Problem, explanation: &Explanation) -> Part {
    let rows = explanation.causes.iter().enumerate().map(|(number, cause)| {
        Row::new([cause.sentence.clone(), brief(cause.pairs.len() as f64), brief(cause.lost)]).linked("cause", number)
    });
    Part::new(&["Cause"], &["Demands", loss_heading(problem)], MAX_CAUSES, rows)
}

pub(super) fn losses(problem: &Problem, outcome: &Outcome, explanation: &Explanation) -> Part {
    let (replay, links, lost) = (&outcome.replay, &problem.topology.links, &explanation.lost);
    let (scenario, mut pinned) = (replay.scenario_of(problem), vec![0.0; links.len()]);
    for (&pair, &demand) in
        outcome.demands.iter().filter(|&(&pair, &demand)| replay.is_pinning && scenario.pins(pair, demand))
    {
        scenario.routes.along_first(pair, |link| pinned[link] += demand);
    }
    let mut losing: Vec<usize> = (0..lost.len()).filter(|&link| lost[link] > 0.0).collect();
    losing.sort_by(|&a, &b| lost[b].total_cmp(&lost[a]));
    let row = |link: usize| {
        let figures = [lost[link], links[link].capacity, explanation.optimal_loads[link], replay.heuristic_loads[link]];
        let figures = figures.into_iter().chain(replay.is_pinning.then_some(pinned[link])).map(brief);
        Row::new([problem.topology.link_ends_name(link)].into_iter().chain(figures)).linked("link", link)
    };
    let reference = if problem.has_rival() { "Second's load" } else { "Optimal load" };
    let headings = [loss_heading(problem), "Capacity", reference, "Heuristic load", "Pinned"];
    Part::new(&["Link"], &headings[..4 + usize::from(replay.is_pinning)], MAX_ROWS, losing.into_iter().map(row))
}

pub(super) fn demands(problem: &Problem, outcome: &Outcome) -> Part {
    let replay = &outcome.replay;
    let is_pinned = |pair: Pair, demand: f64| replay.is_pinning && problem.pins(pair, demand);
    // A pinned demand tells by the capacity that it takes, and any other by the flow that it loses.
    let weight = |pair: Pair, demand: f64| match is_pinned(pair, demand) || !problem.counts_flow() {
        true => demand * problem.paths(pair)[0].len() as f64,
        false => replay.optimal.carried(pair) - replay.heuristic.carried(pair),
    };
    let mut demands: Vec<_> =
        outcome.demands.iter().map(|(&pair, &demand)| (weight(pair, demand), pair, demand)).collect();
    demands.sort_by(|a, b| b.0.total_cmp(&a.0));
    let reference = if problem.has_rival() { "Second carries" } else { "Optimal carries" };
    let headings = &["Hops", "Demand", reference, "Heuristic carries"][..if problem.counts_flow() { 4 } else { 2 }];
    let row = |(_, pair, demand): (f64, Pair, f64)| {
        let name = problem.topology.ends_name(pair) + if is_pinned(pair, demand) { ", pinned" } else { "" };
        let figures = [problem.hops(pair) as f64, demand, replay.optimal.carried(pair), replay.heuristic.carried(pair)];
        Row::new([name].into_iter().chain(figures.into_iter().take(headings.len()).map(brief)))
    };
    Part::new(&["Pair"], headings, MAX_ROWS, demands.into_iter().map(row))
}

pub(super) fn overflow(problem: &Problem, overflow: &Overflow) -> Part {
    let rows =
        overflow.demands.iter().map(|(&pair, &demand)| Row::new([problem.topology.ends_name(pair), brief(demand)]));
    Part::new(&["Pair"], &["Demand"], MAX_ROWS, rows)
}

pub(super) fn series(outcome: &Outcome) -> Part {
    let mut series: Vec<_> = outcome.series.iter().collect();
    series.sort_by(|a, b| b.gap.unwrap_or(0.0).total_cmp(&a.gap.unwrap_or(0.0)));
    let has_loads = series.iter().any(|matrix| matrix.utilisation.is_some());
    let rows = series.into_iter().map(|matrix| {
        let name = matrix.note.as_ref().map_or(matrix.name.clone(), |note| format!("{}: {note}", matrix.name));
        let load =
            has_loads.then(|| matrix.utilisation.map(|load| format!("{:.1}%", 100.0 * load)).unwrap_or_default());
        Row::new([name, brief(matrix.traffic), matrix.gap.map(brief).unwrap_or_default()].into_iter().chain(load))
    });
    Part::new(&["Matrix"], &["Traffic", "Gap", "Fullest link"][..2 + usize::from(has_loads)], MAX_ROWS, rows)
}

pub(super) fn sweep(problem: &Problem, outcome: &Outcome) -> Part {
    let points: Vec<&SweepPoint> = outcome.sweep.iter().chain(&outcome.variants).collect();
    let own = outcome.sweep.is_empty().then(|| Row::new(["as given".into(), String::new(), brief(outcome.replay.gap)]));
    let row = |point: &SweepPoint| {
        let threshold = point.percent.map_or_else(|| brief(point.threshold), |percent| format!("{}%", brief(percent)));
        let threshold =
            if outcome.sweep.is_empty() || !point.uses_threshold(problem) { String::new() } else { threshold };
        Row::new([point.variant.clone().unwrap_or_else(|| "as given".into()), threshold, brief(point.gap)])
    };
    let rows: Vec<Row> = own.into_iter().chain(points.into_iter().map(row)).collect();
    Part::new(
        &["Heuristic"],
        &[if outcome.sweep.is_empty() { "" } else { "Threshold" }, "Gap"],
        MAX_ROWS,
        rows.into_iter(),
    )
}

/// A row that shows its two-way link on the maps.
fn link_row(problem: &Problem, ends: Pair, figures: impl IntoIterator<Item = String>) -> Row {
    let topology = problem.topology();
    let link = topology.link_between(ends.source, ends.target).or(topology.link_between(ends.target, ends.source));
    Row::new([topology.two_way_name(ends)].into_iter().chain(figures)).linked("link", link.unwrap_or_default())
}

pub(super) fn by_failure(problem: &Problem, outcome: &Outcome) -> Part {
    let rows = outcome.by_failure.iter().map(|failure| link_row(problem, failure.link, [brief(failure.gap)]));
    Part::new(&["Failed link"], &["Gap"], MAX_ROWS, rows)
}

pub(super) fn upgrades(problem: &Problem, outcome: &Outcome) -> Part {
    let rows = outcome.upgrades.iter().map(|upgrade| {
        let figures = [brief(upgrade.factor) + "×", brief(upgrade.gap), brief(upgrade.gap - outcome.replay.gap)];
        link_row(problem, upgrade.link, figures)
    });
    Part::new(&["Link"], &["Capacity", "Gap", "Change"], MAX_ROWS, rows)
}
