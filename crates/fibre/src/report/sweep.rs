//! The price of protection, as a section of the page: cost against the worst dig.

use askama::Template;

use super::words::with_unit;
use crate::page::{ACCENT, Axis, CONTRAST, Chart, Row, Series, Shape, Sheet, grouped};
use crate::problem::{Cost, Problem};

pub(crate) struct SweepRow {
    pub limit: String,
    /// Whether the page shows this limit's design.
    pub is_own: bool,
    /// The cost and the worst dig, if there is a design.
    pub found: Option<(Cost, usize)>,
}

#[derive(Template)]
#[template(path = "sweep.html")]
struct Section {
    chart: Chart,
    sheet: Sheet,
}

/// A design's page, with the section below its map.
pub(crate) fn with_sweep(page: &str, problem: &Problem, rows: &[SweepRow]) -> String {
    let found = || rows.iter().filter_map(|row| row.found);
    let (cheapest, dearest) = (found().min().unwrap_or_default().0, found().max().unwrap_or_default().0);
    // Cuts run from none to thousands of towers, so each that occurs gets an equal share of the axis.
    let mut cuts: Vec<usize> = found().map(|(_, cut)| cut).collect();
    cuts.sort_unstable();
    cuts.dedup();
    let point = |(cost, cut): (Cost, usize)| (cuts.partition_point(|&less| less < cut) as f64, cost as f64);
    let mut all: Vec<(f64, f64)> = found().map(point).collect();
    all.sort_by(|a, b| a.0.total_cmp(&b.0));
    let own = rows.iter().filter(|row| row.is_own).filter_map(|row| row.found).map(point).collect();
    let series =
        [Series::new("each limit", ACCENT, Shape::Line, all), Series::new("this design", CONTRAST, Shape::Dots, own)];
    let across = Axis::named("worst dig, towers", cuts.iter().map(|&cut| grouped(cut as i64)));
    let cells = |row: &SweepRow| {
        let limit = format!("{}{}", row.limit, if row.is_own { " (this design)" } else { "" });
        let Some((cost, cut)) = row.found else { return [limit, String::new(), "no design".into(), String::new()] };
        let extra = 100.0 * (cost - cheapest) as f64 / cheapest.max(1) as f64;
        [limit, grouped(cut as i64), grouped(cost), format!("+{extra:.1}%")]
    };
    let cost = with_unit("Build cost", problem.prices().map_or("", |prices| &prices.currency));
    let headings = ["Worst dig, towers", &cost, "Over the cheapest"];
    let section = Section {
        chart: Chart::new(&across, &Axis::linear(&cost, cheapest as f64, dearest as f64), &series),
        sheet: Sheet::new(&["Outage limit"], &headings, rows.iter().map(cells).map(Row::new)),
    };
    page.replacen("</main>", &format!("</main>\n{section}"), 1)
}
