//! The price of protection, as a section of the page: cost against the worst dig.

use askama::Template;
use serde::{Deserialize, Serialize};

use crate::comparison::with_unit;
use crate::page::{ACCENT, Axis, CONTRAST, Chart, Row, Series, Shape, Sheet, grouped, script_json};
use crate::problem::{Cost, MaxOutage, Problem};
use crate::setting::Setting;

/// What comes before a page's own record of its sweep, in `sweep.html`.
const RECORD: &str = r#"<script type="application/json" id="swept">"#;

/// A page holds its sweep as data too, so that a later run can draw it again.
#[derive(Serialize, Deserialize)]
pub(crate) struct Sweep {
    /// A digest of all that its designs were made with, apart from the limit.
    pub subject: String,
    /// The tightest first.
    pub rows: Vec<SweepRow>,
}

#[derive(Serialize, Deserialize)]
pub(crate) struct SweepRow {
    pub limit: Option<usize>,
    /// The cost and the worst dig, or why there is no design.
    pub found: Result<(Cost, usize), String>,
}

impl SweepRow {
    pub fn limit(&self) -> MaxOutage {
        self.limit.map_or(MaxOutage::Unlimited, MaxOutage::Towers)
    }
}

#[derive(Template)]
#[template(path = "sweep.html")]
struct Section {
    chart: Chart,
    sheet: Sheet,
    reasons: Vec<String>,
    record: String,
}

impl Sweep {
    pub fn on_page(page: &str) -> Option<Sweep> {
        let (record, _) = page.split_once(RECORD)?.1.split_once("</script>")?;
        serde_json::from_str(record).ok()
    }

    /// A design's page, with the section below its map.
    pub fn added_to(&self, page: &str, problem: &Problem) -> String {
        if page.contains(RECORD) {
            return page.into();
        }
        page.replacen("</main>", &format!("</main>\n{}", section(self, problem)), 1)
    }
}

fn section(sweep: &Sweep, problem: &Problem) -> Section {
    let (rows, is_own) = (&sweep.rows, |row: &SweepRow| row.limit == problem.outage_limit());
    let found = || rows.iter().filter_map(|row| row.found.as_ref().ok().copied());
    let (cheapest, dearest) = (found().min().unwrap_or_default().0, found().max().unwrap_or_default().0);
    // Cuts run from none to thousands of towers, so each that occurs gets an equal share of the axis.
    let mut cuts: Vec<usize> = found().map(|(_, cut)| cut).collect();
    cuts.sort_unstable();
    cuts.dedup();
    let point = |(cost, cut): (Cost, usize)| (cuts.partition_point(|&less| less < cut) as f64, cost as f64);
    let mut all: Vec<(f64, f64)> = found().map(point).collect();
    all.sort_by(|a, b| a.0.total_cmp(&b.0));
    let own = rows.iter().filter(|row| is_own(row)).filter_map(|row| row.found.clone().ok()).map(point).collect();
    let series =
        [Series::new("each limit", ACCENT, Shape::Line, all), Series::new("this design", CONTRAST, Shape::Dots, own)];
    let across = Axis::named("worst dig, towers", cuts.iter().map(|&cut| grouped(cut as i64)));
    let cells = |row: &SweepRow| {
        let limit = format!("{}{}", row.limit(), if is_own(row) { " (this design)" } else { "" });
        let Ok((cost, cut)) = row.found else { return [limit, String::new(), "no design".into(), String::new()] };
        let extra = 100.0 * (cost as f64 - cheapest as f64) / cheapest.max(1) as f64;
        [limit, grouped(cut as i64), grouped(cost), format!("+{extra:.1}%")]
    };
    let cost = with_unit("Build cost", problem.prices().map_or("", |prices| &prices.currency));
    let headings = ["Worst dig, towers", &cost, "Over the cheapest"];
    let reason = |row: &SweepRow| {
        let reason = Setting::reword(row.found.as_ref().err()?, |key, _| key.into());
        Some(format!("No design for the limit {}: {reason}.", row.limit()))
    };
    Section {
        chart: Chart::new(&across, &Axis::linear(&cost, cheapest as f64, dearest as f64), &series),
        sheet: Sheet::new(&["Outage limit"], &headings, rows.iter().map(cells).map(Row::new)),
        reasons: rows.iter().filter_map(reason).collect(),
        record: script_json(sweep),
    }
}
