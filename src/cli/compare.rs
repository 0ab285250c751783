//! `ringwright compare`

use std::path::PathBuf;

use crate::Error;
use crate::fibre::{self, Change, Comparison, Figures, SavedDesign};
use serde_json::json;

use super::output::warn_of_move;
use super::report::Report;

/// How many towers of each list the text names. The JSON has them all.
const NAMED_TOWERS: usize = 10;

/// Set two designs of one map side by side: cost, trench, cable, cuts and the towers that moved
#[derive(clap::Args)]
#[command(after_help = "Example:\n  ringwright compare phase-1 phase-2/town.gpkg")]
pub struct Args {
    /// The first design: NAME.geojson, NAME.gpkg or their folder
    a: PathBuf,
    /// The second
    b: PathBuf,
    /// Where the page that overlays both goes: a file that ends in .html, or a folder for comparison.html
    #[arg(long, value_name = "PATH", default_value = "ringwright-out")]
    out: PathBuf,
}

pub fn run(args: &Args) -> Result<Report, Error> {
    let comparison = fibre::compare(SavedDesign::read(&args.a)?, SavedDesign::read(&args.b)?);
    let page = comparison.save_page(&args.out, warn_of_move)?;
    let mut lines = vec![format!("A: {}", comparison.a.name), format!("B: {}", comparison.b.name)];
    lines.extend(table(&comparison));
    lines.push(format!("{:.0} m of trench is in both", comparison.shared_trench_metres));
    lines.extend(towers(&comparison));
    lines.extend(comparison.notes.iter().map(|note| format!("note: {note}")));
    lines.push(format!("page: {}", page.display()));
    let mut json = json!(comparison);
    json["page"] = json!(page.to_string_lossy());
    let text = lines.iter().map(|line| line.replace(char::is_control, " ") + "\n").collect();
    Ok(Report { text, json, passed: true })
}

fn table(Comparison { a, b, difference, .. }: &Comparison) -> Vec<String> {
    let layout = |label: &str, [a, b, change]: [&str; 3]| format!("{label:<24} {a:>13} {b:>13} {change:>13}");
    let row = |label: &str, figure: fn(&Figures) -> Option<f64>, is_comparable: bool| {
        let [a, b] = [a, b].map(|design| figure(&design.figures).map(f64::round));
        let change = a.zip(b).filter(|_| is_comparable).map_or("-".into(), |(a, b)| format!("{:+}", b - a));
        let [a, b] = [a, b].map(|figure| figure.map_or("-".into(), |figure| figure.to_string()));
        layout(label, [&a, &b, &change])
    };
    let unit = difference.cost.map_or(String::new(), |_| format!(", {}", a.figures.unit()));
    let mut lines = vec![
        layout("", ["A", "B", "change"]),
        row(&format!("cost{unit}"), |figures| figures.cost, difference.cost.is_some()),
        row("trench, m", |figures| Some(figures.trench_metres), true),
        row("cable, m", |figures| Some(figures.cable_metres), true),
        row("worst dig, towers", |figures| figures.worst_dig.map(|towers| towers as f64), true),
        row("worst loss of a hub", |figures| figures.worst_hub_loss.map(|towers| towers as f64), true),
        row("worst cut, towers", |figures| Some(figures.worst_cut as f64), true),
        row("towers", |figures| Some(figures.towers as f64), true),
    ];
    if a.figures.demand.or(b.figures.demand).is_some() {
        lines.push(row("demand", |figures| Some(figures.demand.unwrap_or(figures.towers) as f64), true));
    }
    lines.push(row("loops", |figures| Some(figures.loops as f64), true));
    lines.push(row("chains", |figures| Some(figures.chains as f64), true));
    lines
}

fn towers(Comparison { moved, added, removed, .. }: &Comparison) -> Vec<String> {
    let count = |change| moved.iter().filter(|moved| moved.change == change).count();
    let [hub, ring, anchor] = [Change::Hub, Change::Loop, Change::Anchor].map(count);
    let mut lines = vec![format!("towers moved: {} ({hub} to another hub, {ring} loop, {anchor} anchor)", moved.len())];
    let more = |all: usize| (all > NAMED_TOWERS).then(|| format!("and {} more", all - NAMED_TOWERS));
    let word = |change| match change {
        Change::Hub => "hub",
        Change::Loop => "loop",
        _ => "anchor",
    };
    let named = moved
        .iter()
        .take(NAMED_TOWERS)
        .map(|one| format!("{} has another {}: {} in A, and {} in B", one.tower, word(one.change), one.from, one.to));
    lines.extend(named.chain(more(moved.len())).map(|line| format!("  {line}")));
    for (label, ids) in [("added", added), ("removed", removed)].into_iter().filter(|list| !list.1.is_empty()) {
        let named: Vec<String> = ids.iter().take(NAMED_TOWERS).cloned().chain(more(ids.len())).collect();
        lines.push(format!("towers {label}: {} ({})", ids.len(), named.join(", ")));
    }
    lines
}
