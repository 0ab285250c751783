//! The page that overlays two designs.

use askama::Template;
use indexmap::IndexMap;
use rustc_hash::FxHashSet;
use serde::Serialize;

use super::backdrop::{Backdrop, Grid};
use crate::comparison::{Comparison, Figures, Group, SavedCable, SavedDesign, SavedSite, counted, signed, with_unit};
use crate::gis::Position;
use crate::page::{Figure, Frame, Lines, MAP_STYLE, Row, Sheet, grouped, measured, script_json};

/// How many of the towers that changed the table lists. The map and the search box have them all.
const LISTED_TOWERS: usize = 200;
/// How many changes of each subject are listed. The JSON has them all.
const LISTED_CHANGES: usize = 100;

#[derive(Template)]
#[template(path = "comparison.html")]
struct Page<'a> {
    comparison: &'a Comparison,
    figures: Vec<Figure>,
    is_openstreetmap: bool,
    sides: Sheet,
    groups: Vec<Sheet>,
    total: String,
    towers: Sheet,
    unlisted: usize,
    data: String,
}

/// What `comparison.js` draws.
#[derive(Serialize)]
struct Overlay<'a> {
    backdrop: Backdrop,
    trenches: [Lines; 2],
    changes: &'a [Changed],
    /// For each row of the changes.
    alterations: Vec<Lit>,
}

/// What a change concerns on the map.
#[derive(Serialize)]
struct Lit {
    sites: Vec<usize>,
    lines: Lines,
}

#[derive(Serialize)]
struct Changed {
    site: usize,
    kind: &'static str,
    what: String,
    /// How each design serves it.
    services: [String; 2],
}

pub(crate) fn comparison_page(comparison: &Comparison) -> String {
    let designs = [&comparison.a, &comparison.b];
    // A site that has been moved on the ground is shown where the second design has it.
    let sites: IndexMap<&str, &SavedSite> =
        designs.iter().flat_map(|design| &design.sites).map(|site| (&*site.id, site)).collect();
    let trenches = designs.map(trench);
    let positions = sites.values().map(|site| &site.position).chain(trenches.iter().flatten().copied().flatten());
    let grid = Grid::globe(&positions.copied().collect::<Vec<_>>());
    let hubs = (0..sites.len()).filter(|&site| sites[site].is_hub).collect();
    let (ids, names) = sites.values().map(|site| (site.id.clone(), site.name.clone())).unzip();
    let site = |id: &str| sites.get_index_of(id).unwrap_or_default();
    let changes = changes(comparison, site);
    let row = |changed: &Changed| {
        let cells = [sites[changed.site].label(), changed.what.clone()].into_iter().chain(changed.services.clone());
        Row::new(cells).linked("site", changed.site)
    };
    let (mut groups, mut alterations) = (Vec::new(), Vec::new());
    for Group { heading, cost, listed, others } in comparison.groups(LISTED_CHANGES) {
        let mut rows = Vec::new();
        for (alteration, cost) in listed {
            let row = Row::new([alteration.what.clone(), cost]);
            if alteration.sites.is_empty() && alteration.lines.is_empty() {
                rows.push(row);
            } else {
                rows.push(row.linked("change", alterations.len()));
                let lines = grid.lines(alteration.lines.iter().map(Vec::as_slice));
                alterations.push(Lit { sites: alteration.sites.iter().map(|id| site(id)).collect(), lines });
            }
        }
        rows.extend(others.map(Row::new));
        groups.push(if cost.is_empty() {
            rows.iter_mut().for_each(|row| row.cells.truncate(1));
            Sheet::new(&[heading], &[], rows)
        } else {
            let has_several = rows.len() > 1;
            let sheet = Sheet::new(
                &[heading],
                &[&with_unit("Cost", comparison.a.figures.currency.as_deref().unwrap_or(""))],
                rows,
            );
            if has_several { sheet.with_total(["Together".into(), cost]) } else { sheet }
        });
    }
    let overlay = Overlay {
        backdrop: Backdrop::new(&grid, ids, names, hubs, [].into_iter()),
        trenches: trenches.each_ref().map(|runs| grid.lines(runs.iter().copied())),
        changes: &changes,
        alterations,
    };
    let page = Page {
        comparison,
        figures: figures(comparison),
        is_openstreetmap: designs.iter().any(|design| design.is_openstreetmap),
        sides: Sheet::new(&["Figure"], &["A", "B", "Change"], comparison.figure_rows().into_iter().map(Row::new)),
        groups,
        total: comparison.cost_of(&comparison.changes),
        towers: Sheet::new(&["Tower", "Change", "In A", "In B"], &[], changes.iter().take(LISTED_TOWERS).map(row)),
        unlisted: changes.len().saturating_sub(LISTED_TOWERS),
        data: script_json(&overlay),
    };
    let styles =
        &[MAP_STYLE, include_str!("../../templates/network.css"), include_str!("../../templates/comparison.css")];
    Frame { title: "Comparison", has_dark_theme: true, styles, body: &page }.to_string()
}

/// The runs of a design's lines, with each segment once however many cables take it.
fn trench(design: &SavedDesign) -> Vec<&[Position]> {
    let (mut known, mut runs) = (FxHashSet::default(), Vec::new());
    for line in design.cables.iter().map(SavedCable::line) {
        let mut start = 0;
        for end in 1..=line.len() {
            let ends = line.get(end).map(|&next| [line[end - 1], next].map(|end| end.map(f64::to_bits)));
            if !ends.is_some_and(|[a, b]| known.insert([a.min(b), a.max(b)])) {
                if end - start > 1 {
                    runs.push(&line[start..end]);
                }
                start = end;
            }
        }
    }
    runs
}

fn changes(comparison: &Comparison, site: impl Fn(&str) -> usize) -> Vec<Changed> {
    let mut changes = Vec::new();
    let [in_a, in_b] = &comparison.services;
    for (id, service) in comparison.added.iter().zip(in_b) {
        let services = ["not served".into(), service.to_string()];
        changes.push(Changed { site: site(id), kind: "added", what: "Only B serves it".into(), services });
    }
    for (id, service) in comparison.removed.iter().zip(in_a) {
        let services = [service.to_string(), "not served".into()];
        changes.push(Changed { site: site(id), kind: "removed", what: "Only A serves it".into(), services });
    }
    for moved in &comparison.moved {
        let services = [&moved.from, &moved.to].map(ToString::to_string);
        changes.push(Changed { site: site(&moved.tower), kind: "moved", what: moved.what.clone(), services });
    }
    changes
}

/// The change between two figures as the page rounds them, so that its columns add up.
fn change(comparison: &Comparison, figure: impl Fn(&Figures) -> Option<f64>) -> Option<f64> {
    Some(figure(&comparison.b.figures)?.round() - figure(&comparison.a.figures)?.round())
}

fn figures(comparison: &Comparison) -> Vec<Figure> {
    let Comparison { a, b, difference, moved, added, removed, .. } = comparison;
    let cost = difference.cost.and(change(comparison, |figures| figures.cost)).zip(a.figures.cost);
    let cost = cost.map(|(change, old)| {
        let share = if old > 0.0 { format!("{:+.1}%", 100.0 * change / old) } else { String::new() };
        let caution = if a.figures.example_prices || b.figures.example_prices { ", at example prices" } else { "" };
        let money = format!("{}\u{a0}{}", signed(change), a.figures.currency.as_deref().unwrap_or("m"));
        (money.trim_end().to_string(), share + caution)
    });
    let (cost, share) = cost.unwrap_or(("not known".into(), String::new()));
    let trench = change(comparison, |figures| Some(figures.trench_metres)).unwrap_or_default();
    let others = format!("{} added, {} removed", grouped(added.len() as i64), grouped(removed.len() as i64));
    vec![
        Figure::new("Cost of B against A", cost, share),
        Figure::new(
            "Trench",
            format!("{}\u{a0}m", signed(trench)),
            format!("{} is in both", measured(comparison.shared_trench_metres, "m")),
        ),
        Figure::new("Served differently", counted(moved.len(), "tower"), others),
    ]
}
