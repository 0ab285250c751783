//! A report as one page: the ranking, the plots and the tables.

use std::path::Path;

use askama::Template;

use super::cell::Cell;
use super::findings::Report;
use super::plots::Plot;
use super::sheet::Sheet;
use super::transcripts::{Transcripts, transcripts};
use crate::page::{Figure, Frame, amount};

/// With more links than this, the transcripts are folded.
const MAX_OPEN_LINKS: usize = 100;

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
    transcripts: Vec<Transcripts>,
    has_many_links: bool,
}

/// `folder` is where it will lie.
pub(super) fn page(report: &Report, plots: &[Plot], sheets: &[Sheet], folder: &Path) -> String {
    let total = |count: fn(&Cell) -> usize| amount(report.cells.iter().map(count).sum::<usize>() as f64);
    let (is_suite, transcripts) = (!report.tasks.is_empty(), transcripts(report, folder));
    let best: Vec<f64> = report.cells.iter().filter_map(|cell| if is_suite { cell.mean } else { cell.best }).collect();
    let figures = [
        (
            if is_suite { "Best mean" } else { "Best score" },
            report.yardsticks.best_of(&best).map_or("none".into(), |best| report.about.digits.show(best)),
        ),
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
        has_many_links: transcripts.iter().map(|cell| cell.links.len()).sum::<usize>() > MAX_OPEN_LINKS,
        transcripts,
    };
    let styles = &[include_str!("../../templates/report.css")];
    Frame { title: page.name, has_dark_theme: true, styles, body: &page }.to_string()
}
