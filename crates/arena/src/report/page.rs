//! A report as one page: the ranking, the plots and the tables.

use askama::Template;

use super::cell::Cell;
use super::findings::Report;
use super::plots::Plot;
use super::sheet::Sheet;
use crate::page::{Figure, Frame, amount};

#[derive(Template)]
#[template(path = "report.html")]
struct Page<'a> {
    name: &'a str,
    verdict: String,
    circumstances: String,
    warnings: &'a [String],
    figures: Vec<Figure>,
    plots: &'a [Plot],
    /// The first is the ranking, if there is one.
    ranking: &'a [Sheet],
    sheets: &'a [Sheet],
}

pub(super) fn page(report: &Report, plots: &[Plot], sheets: &[Sheet]) -> String {
    let total = |count: fn(&Cell) -> usize| amount(report.cells.iter().map(count).sum::<usize>() as f64);
    let best: Vec<f64> = report.cells.iter().filter_map(|cell| cell.best).collect();
    let figures = [
        ("Best score", report.yardsticks.best_of(&best).map_or("none".into(), amount)),
        ("Trials", total(|cell| cell.trials)),
        ("Invalid", total(|cell| cell.invalid)),
        ("Faults", total(|cell| cell.faults)),
    ];
    let (ranking, sheets) = sheets.split_at(usize::from(!report.ranking.is_empty()));
    let page = Page {
        name: &report.about.name,
        verdict: report.verdict(),
        circumstances: report.circumstances().join(" "),
        warnings: &report.warnings,
        figures: figures.map(Figure::from).into(),
        plots,
        ranking,
        sheets,
    };
    let styles = &[include_str!("../../templates/report.css")];
    Frame { title: page.name, has_dark_theme: false, styles, body: &page }.to_string()
}
