//! The page's charts.

use crate::model::Problem;
use crate::outcome::{History, Outcome, SweepPoint};
use crate::page::{ACCENT, Axis, CONTRAST, Chart, Series, Shape, colour};

/// A series with more matrices than this is numbered, and a long one is thinned to its peaks.
const MAX_NAMED: usize = 6;
const MAX_DOTS: usize = 400;

pub(super) fn progress(history: &History, outcome: &Outcome) -> Chart {
    let series = [
        Series::new("worst gap found", ACCENT, Shape::Steps, history.gaps.clone()),
        Series::new("upper bound", CONTRAST, Shape::Steps, history.bounds.clone()),
    ];
    let highest = history.bounds.first().map_or(outcome.replay.gap, |first| first.1);
    Chart::new(&Axis::time(history.in_iterations, history.end, &series), &Axis::linear("gap", 0.0, highest), &series)
}

/// A line over the thresholds for each variant; without a sweep, a dot for each.
pub(super) fn sweep(problem: &Problem, outcome: &Outcome) -> Chart {
    let all = || outcome.sweep.iter().chain(&outcome.variants);
    let highest = all()
        .map(|point| point.upper_bound.filter(|_| point.variant.is_none()).unwrap_or(point.gap))
        .fold(outcome.replay.gap, f64::max);
    let gap_axis = Axis::linear("worst gap found", 0.0, highest);
    if outcome.sweep.is_empty() {
        let names = ["as given".into()]
            .into_iter()
            .chain(all().filter_map(|point| Some(point.variant.as_ref()?.replace('=', " = "))));
        let dots = (0..).map(f64::from).zip([outcome.replay.gap].into_iter().chain(all().map(|point| point.gap)));
        return Chart::new(
            &Axis::named("heuristic", names),
            &gap_axis,
            &[Series::new("", ACCENT, Shape::Dots, dots.collect())],
        );
    }
    // A sweep that was continued may have points of both kinds, and then follows most of them.
    let in_percent = 2 * all().filter(|point| point.percent.is_some()).count() > all().count();
    let factor = all()
        .find_map(|point| Some(point.percent? / point.threshold).filter(|factor| in_percent && factor.is_finite()));
    let across = |point: &SweepPoint| point.threshold * factor.unwrap_or(1.0);
    let lines = [&outcome.sweep[..]].into_iter().chain(outcome.variants.chunk_by(|a, b| a.variant == b.variant));
    let line = |(index, points): (usize, &[SweepPoint])| {
        let name = points[0].variant.as_deref().unwrap_or("as given");
        let (shape, points) = match points[0].uses_threshold(problem) {
            true => (Shape::Line, points.iter().map(|point| (across(point), point.gap)).collect()),
            false => (Shape::Steps, vec![(0.0, points[0].gap)]),
        };
        Series::new(name, &colour(index), shape, points)
    };
    let mut series: Vec<Series> = lines.enumerate().map(line).collect();
    let bounds = outcome.sweep.iter().filter_map(|point| Some((across(point), point.upper_bound?))).collect();
    series.push(Series::new("upper bound, as given", "var(--soft)", Shape::Line, bounds));
    let title = if factor.is_some() { "threshold, in % of the mean link capacity" } else { "threshold" };
    Chart::new(&Axis::linear(title, 0.0, all().map(across).fold(0.0, f64::max)), &gap_axis, &series)
}

pub(super) fn series(outcome: &Outcome) -> Chart {
    let (count, is_named) = (outcome.series.len(), outcome.series.len() <= MAX_NAMED);
    let numbered = (usize::from(!is_named)..).zip(&outcome.series);
    let gaps: Vec<(f64, f64)> = numbered.filter_map(|(number, matrix)| Some((number as f64, matrix.gap?))).collect();
    let peaks = gaps
        .chunks(count.div_ceil(MAX_DOTS))
        .filter_map(|some| some.iter().copied().max_by(|a, b| a.1.total_cmp(&b.1)));
    let across = match is_named {
        true => Axis::named("matrix", outcome.series.iter().map(|matrix| matrix.name.clone())),
        false => Axis::linear("matrix, in the order of the input", 0.0, count as f64),
    };
    let series = [
        Series::new("as measured", ACCENT, Shape::Dots, peaks.collect()),
        Series::new(
            "worst near any",
            CONTRAST,
            Shape::Steps,
            vec![(if is_named { -0.5 } else { 0.0 }, outcome.replay.gap)],
        ),
    ];
    Chart::new(
        &across,
        &Axis::linear("gap", 0.0, gaps.iter().fold(outcome.replay.gap, |most, gap| most.max(gap.1))),
        &series,
    )
}
