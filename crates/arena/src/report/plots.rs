//! A report's plots: every trial as a dot, the paired differences, and the scores over time.

use indexmap::IndexMap;

use super::cell::Cell;
use super::comparison::Comparison;
use super::findings::Report;
use crate::page::{Axis, Chart, Series, Shape, Strip, Strips, amount};

/// More rows, dots in a row, or lines than these cannot be told apart.
const MAX_STRIPS: usize = 100;
const MAX_DOTS: usize = 300;
const MAX_LINES_OF_AN_AGENT: usize = 8;
pub(super) const MAX_CHARTED_CONDITIONS: usize = 24;
/// A plot with more rows is folded on the page, and so are the charts of further conditions.
const MAX_OPEN_STRIPS: usize = 24;
const MAX_OPEN_CHARTS: usize = 2;
/// Okabe and Ito's colours, which readers with any common colour blindness tell apart. A chart shows so many agents.
const COLOURS: [&str; 6] = ["#0072b2", "#d55e00", "#009e73", "#cc79a7", "#e69f00", "#56b4e9"];

pub(super) struct Plot {
    /// The stem of its file.
    pub name: String,
    pub title: String,
    pub caption: String,
    pub is_folded: bool,
    drawing: Drawing,
}

enum Drawing {
    Strips(Strips),
    Chart(Chart),
}

impl Plot {
    pub fn html(&self) -> String {
        match &self.drawing {
            Drawing::Strips(strips) => strips.to_string(),
            Drawing::Chart(chart) => chart.to_string(),
        }
    }

    pub fn svg(&self) -> String {
        let svg = match &self.drawing {
            Drawing::Strips(strips) => strips.svg(&self.title, &self.caption),
            Drawing::Chart(chart) => chart.svg(&self.title, &self.caption),
        };
        // XML has no way to write most control characters.
        svg.replace(|letter: char| letter.is_control() && letter != '\n', " ")
    }
}

pub(super) fn plots(report: &Report) -> Vec<Plot> {
    if !report.tasks.is_empty() {
        return [tasks(report), differences(report)].into_iter().flatten().collect();
    }
    let mut by_condition = IndexMap::<&str, Vec<&Cell>>::new();
    for cell in report.cells.iter() {
        by_condition.entry(&cell.condition).or_default();
    }
    report.ranking.iter().for_each(|place| by_condition[&*place.condition].push(&report.cells[place.cell]));
    let over_time = (1..)
        .zip(by_condition.iter().take(MAX_CHARTED_CONDITIONS))
        .filter_map(|(number, (name, cells))| progress(report, number, name, cells));
    [trials(report), differences(report)].into_iter().flatten().chain(over_time).collect()
}

/// At most [`MAX_DOTS`] of the values, evenly by rank.
fn thinned(mut values: Vec<f64>) -> Vec<f64> {
    values.sort_by(f64::total_cmp);
    let count = values.len().min(MAX_DOTS);
    (0..count).map(|dot| values[dot * (values.len() - 1) / (count - 1).max(1)]).collect()
}

fn limits(count: usize, is_thinned: bool) -> String {
    let rows = (count > MAX_STRIPS).then(|| format!(" The first {MAX_STRIPS} of {} rows.", amount(count as f64)));
    rows.unwrap_or_default() + if is_thinned { " Long rows show evenly spaced trials." } else { "" }
}

fn tasks(report: &Report) -> Option<Plot> {
    let cells = report.ranking.iter().take(MAX_STRIPS).map(|place| &report.cells[place.cell]);
    let strip = |cell: &Cell| Strip {
        label: report.name_of(cell),
        dots: thinned(cell.task_scores.clone()),
        mark: cell.mean,
        interval: cell.interval,
    };
    let caption = "A dot is a task, the bar is the mean, and the band its 95% interval.".to_string();
    Some(Plot {
        name: "trials".into(),
        title: "Every task".into(),
        caption: caption + &limits(report.ranking.len(), report.tasks.len() > MAX_DOTS),
        is_folded: report.ranking.len() > MAX_OPEN_STRIPS,
        drawing: Drawing::Strips(Strips::new("normalised score (higher is better)", cells.map(strip).collect(), None)?),
    })
}

fn trials(report: &Report) -> Option<Plot> {
    let cells = || report.ranking.iter().take(MAX_STRIPS).map(|place| &report.cells[place.cell]);
    let strip = |cell: &Cell| Strip {
        label: report.name_of(cell)
            + &if cell.invalid > 0 { format!(" ({} of {} invalid)", cell.invalid, cell.trials) } else { String::new() },
        dots: thinned(report.trials_of(cell).iter().filter_map(|trial| trial.score).collect()),
        mark: cell.median,
        interval: None,
    };
    let bound = report.yardsticks.bound;
    let caption = format!(
        "A dot is a valid trial, and the bar is the median.{}",
        if bound.is_some() { " The dashed line is the bound." } else { "" }
    );
    Some(Plot {
        name: "trials".into(),
        title: "Every trial".into(),
        is_folded: report.ranking.len() > MAX_OPEN_STRIPS,
        caption: caption + &limits(report.ranking.len(), cells().any(|cell| cell.trials > MAX_DOTS)),
        drawing: Drawing::Strips(Strips::new(
            &format!("score ({})", report.direction()),
            cells().map(strip).collect(),
            bound,
        )?),
    })
}

fn differences(report: &Report) -> Option<Plot> {
    let all = || report.pooled_pairs.iter().chain(&report.pairs);
    let strip = |pair: &Comparison| Strip {
        label: format!(
            "{}: {} less {}",
            if pair.agent.is_empty() { "all agents" } else { &pair.agent },
            pair.condition,
            pair.baseline
        ),
        dots: thinned(pair.deltas.clone()),
        mark: pair.mean_delta,
        interval: pair.interval,
    };
    let dot = if report.tasks.is_empty() { "a pair of valid trials" } else { "a task" };
    let caption = format!("A dot is {dot}, the bar is the mean, and the band its 95% interval.");
    Some(Plot {
        name: "differences".into(),
        title: "Paired differences".into(),
        is_folded: all().count() > MAX_OPEN_STRIPS,
        caption: caption + &limits(all().count(), all().any(|pair| pair.deltas.len() > MAX_DOTS)),
        drawing: Drawing::Strips(Strips::new(
            &format!("change in score ({})", report.direction()),
            all().take(MAX_STRIPS).map(strip).collect(),
            Some(0.0),
        )?),
    })
}

/// `cells` are the condition's, the best first.
fn progress(report: &Report, number: usize, condition: &str, cells: &[&Cell]) -> Option<Plot> {
    let lines =
        |cell: &Cell| report.trials_of(cell).iter().filter(|trial| trial.fault.is_none() && !trial.progress.is_empty());
    let cells: Vec<&Cell> = cells.iter().copied().filter(|cell| lines(cell).next().is_some()).collect();
    let shown = || cells.iter().take(COLOURS.len()).flat_map(|cell| lines(cell).take(MAX_LINES_OF_AN_AGENT));
    let marks =
        [("bound", "#17212f", report.yardsticks.bound), ("best known", "#8894a6", report.yardsticks.best_known)];
    let scores =
        shown().flat_map(|trial| &trial.progress).map(|point| point.1).chain(marks.iter().filter_map(|mark| mark.2));
    let (low, high) = scores.fold((f64::MAX, f64::MIN), |(low, high), score| (low.min(score), high.max(score)));
    // An agent keeps its colour from chart to chart, unless there are too many.
    let agents: indexmap::IndexSet<&str> = report.cells.iter().map(|cell| &*cell.agent).collect();
    let mut series = Vec::new();
    for (place, cell) in cells.iter().take(COLOURS.len()).enumerate() {
        let colour =
            COLOURS[agents.get_index_of(&*cell.agent).filter(|_| agents.len() <= COLOURS.len()).unwrap_or(place)];
        for (index, trial) in lines(cell).take(MAX_LINES_OF_AN_AGENT).enumerate() {
            series.push(Series::new(
                if index == 0 { &cell.agent } else { "" },
                colour,
                Shape::Steps,
                trial.progress.clone(),
            ));
        }
    }
    series.first()?;
    let across = Axis::time(false, shown().filter_map(|trial| trial.time_limit).fold(0.0, f64::max), &series);
    series.splice(
        ..0,
        marks
            .iter()
            .filter_map(|&(name, colour, score)| Some(Series::new(name, colour, Shape::Steps, vec![(0.0, score?)]))),
    );
    let is_cut = shown().count() < cells.iter().map(|cell| lines(cell).count()).sum();
    let cut = format!(
        " At most the {} best agents are shown, with their first {MAX_LINES_OF_AN_AGENT} trials.",
        COLOURS.len()
    );
    Some(Plot {
        name: format!("progress-{number}"),
        title: format!("Best score over time: {condition}"),
        is_folded: number > MAX_OPEN_CHARTS,
        caption: format!("A line is a trial.{}", if is_cut { &cut } else { "" }),
        drawing: Drawing::Chart(Chart::new(
            &across,
            &Axis::linear(&format!("score ({})", report.direction()), low, high),
            &series,
        )),
    })
}
