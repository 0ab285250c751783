//! The page that overlays two designs.

use askama::Template;
use indexmap::IndexMap;
use rustc_hash::FxHashSet;
use serde::Serialize;

use super::backdrop::{Backdrop, Grid};
use super::words::{counted, label, with_unit};
use crate::comparison::{Change, Comparison, Figures, SavedDesign, SavedSite};
use crate::gis::Position;
use crate::page::{Figure, Frame, Lines, MAP_STYLE, Row, Sheet, grouped, measured, script_json};

/// How many of the towers that changed the table lists. The map and the search box have them all.
const LISTED_TOWERS: usize = 200;

#[derive(Template)]
#[template(path = "comparison.html")]
struct Page<'a> {
    comparison: &'a Comparison,
    figures: Vec<Figure>,
    is_openstreetmap: bool,
    sides: Sheet,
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
}

#[derive(Serialize)]
struct Changed {
    site: usize,
    kind: &'static str,
    what: &'static str,
    /// How each design serves it, if it is in both.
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
    let changes = changes(comparison, |id| sites.get_index_of(id).unwrap_or_default());
    let row = |changed: &Changed| {
        let SavedSite { id, name, .. } = sites[changed.site];
        let cells = [label(id, name), changed.what.into()].into_iter().chain(changed.services.clone());
        Row::new(cells).linked("site", changed.site)
    };
    let overlay = Overlay {
        backdrop: Backdrop::new(&grid, ids, names, hubs, [].into_iter()),
        trenches: trenches.each_ref().map(|runs| grid.lines(runs.iter().copied())),
        changes: &changes,
    };
    let page = Page {
        comparison,
        figures: figures(comparison),
        is_openstreetmap: designs.iter().any(|design| design.is_openstreetmap),
        sides: sides(comparison),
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
    for line in design.cables.iter().flat_map(|cable| &cable.line) {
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
    let only = |id: &String, kind, what| Changed { site: site(id), kind, what, services: Default::default() };
    let added = comparison.added.iter().map(|id| only(id, "added", "Only in B"));
    let removed = comparison.removed.iter().map(|id| only(id, "removed", "Only in A"));
    let moved = comparison.moved.iter().map(|moved| Changed {
        site: site(&moved.tower),
        kind: "moved",
        what: match moved.change {
            Change::Hub => "Another hub",
            Change::Loop => "Another loop",
            Change::Anchor => "Another anchor",
        },
        services: [&moved.from, &moved.to].map(ToString::to_string),
    });
    added.chain(removed).chain(moved).collect()
}

fn signed(change: f64, unit: &str) -> String {
    format!("{}{}", if change.round() > 0.0 { "+" } else { "" }, measured(change, unit))
}

/// The change between two figures as the page rounds them, so that its columns add up.
fn change(comparison: &Comparison, figure: impl Fn(&Figures) -> Option<f64>) -> Option<f64> {
    Some(figure(&comparison.b.figures)?.round() - figure(&comparison.a.figures)?.round())
}

fn figures(comparison: &Comparison) -> Vec<Figure> {
    let Comparison { a, difference, moved, added, removed, .. } = comparison;
    let cost = difference.cost.and(change(comparison, |figures| figures.cost)).zip(a.figures.cost);
    let cost = cost.map(|(change, old)| {
        let share = if old > 0.0 { format!("{:+.1}%", 100.0 * change / old) } else { String::new() };
        (signed(change, a.figures.currency.as_deref().unwrap_or("m")), share)
    });
    let (cost, share) = cost.unwrap_or(("not known".into(), String::new()));
    let trench = change(comparison, |figures| Some(figures.trench_metres)).unwrap_or_default();
    let others = format!("{} added, {} removed", grouped(added.len() as i64), grouped(removed.len() as i64));
    vec![
        Figure::new("Cost of B against A", cost, share),
        Figure::new(
            "Trench",
            signed(trench, "m"),
            format!("{} is in both", measured(comparison.shared_trench_metres, "m")),
        ),
        Figure::new("Served differently", counted(moved.len(), "tower"), others),
    ]
}

fn sides(comparison: &Comparison) -> Sheet {
    let both = [&comparison.a.figures, &comparison.b.figures];
    let row = |label: &str, figure: fn(&Figures) -> Option<f64>| {
        let cells = both.map(|figures| figure(figures).map_or("–".into(), |figure| measured(figure, "")));
        let change = change(comparison, figure).map_or("–".into(), |change| signed(change, ""));
        Row::new([label.into()].into_iter().chain(cells).chain([change]))
    };
    let mut cost = row(&with_unit("Cost", both[0].unit()), |figures| figures.cost);
    if both[0].unit() != both[1].unit() {
        cost.cells[0] = format!("Cost, {} and {}", both[0].unit(), both[1].unit());
        cost.cells[3] = "–".into();
    }
    let mut rows = vec![
        cost,
        row("Trench, m", |figures| Some(figures.trench_metres)),
        row("Cable, m", |figures| Some(figures.cable_metres)),
        row("Worst dig, towers", |figures| figures.worst_dig.map(|towers| towers as f64)),
        row("Worst loss of a hub", |figures| figures.worst_hub_loss.map(|towers| towers as f64)),
        row("Worst cut, towers", |figures| Some(figures.worst_cut as f64)),
        row("Towers", |figures| Some(figures.towers as f64)),
    ];
    if both.iter().any(|figures| figures.demand.is_some()) {
        rows.push(row("Demand", |figures| Some(figures.demand.unwrap_or(figures.towers) as f64)));
    }
    rows.push(row("Loops", |figures| Some(figures.loops as f64)));
    rows.push(row("Chains", |figures| Some(figures.chains as f64)));
    Sheet::new(&["Figure"], &["A", "B", "Change"], rows)
}
