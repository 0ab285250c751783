//! The page of an audit.

use askama::Template;
use serde::Serialize;

use super::audited::Audit;
use super::findings::{Findings, Fix, SiteStatus, UnjoinedLine};
use super::layers::Kind;
use super::losses::TowerRanges;
use crate::comparison::{counted, label};
use crate::gis::Position;
use crate::page::{Figure, Frame, Lines, MAP_STYLE, Row, Sheet, amount, grouped, measured, script_json};
use crate::report::{Backdrop, Grid};

/// How many digs, hubs and towers the tables list. The map, the search box and the layers have more.
const LISTED: usize = 10;
/// How many of the sites and lines that are no part of the network they list.
const LISTED_STRAYS: usize = 200;

#[derive(Template)]
#[template(path = "audit.html")]
struct Page<'a> {
    findings: &'a Findings,
    figures: Vec<Figure>,
    is_openstreetmap: bool,
    has_streets: bool,
    digs: Sheet,
    hubs: Sheet,
    towers: Sheet,
    fixes: Sheet,
    strays: Sheet,
    unlisted_strays: usize,
    data: String,
}

/// What `audit.js` draws.
#[derive(Serialize)]
struct Drawing<'a> {
    backdrop: Backdrop,
    /// The existing ducts, each with its worst and its median loss, and those among them of two kinds.
    ducts: Lines,
    duct_losses: &'a [[u32; 2]],
    drops: Vec<usize>,
    unjoined: Vec<usize>,
    /// Ranges of towers count in this list.
    towers: Vec<u32>,
    digs: Vec<Dig>,
    dig_places: Lines,
    hubs: Vec<(u32, Vec<[usize; 2]>)>,
    /// Per site: its minutes a year, and those with the fixes.
    minutes: Vec<[Option<f64>; 2]>,
    unreached: Vec<(usize, &'a str)>,
    /// The ends of the lines that lead to no hub, and then the open ends, each with its name and its fault.
    loose_places: Lines,
    loose: Vec<[String; 2]>,
    fix_lines: Lines,
    fixes: Vec<[String; 2]>,
}

#[derive(Serialize)]
struct Dig {
    towers: Vec<[usize; 2]>,
    ducts: Vec<usize>,
    place: String,
}

fn pairs(ranges: &TowerRanges) -> Vec<[usize; 2]> {
    ranges.iter().map(|range| [range.start, range.end]).collect()
}

fn place([lon, lat]: Position) -> String {
    format!("{lon:.6}, {lat:.6}")
}

fn minutes(minutes: f64) -> String {
    let hundredths = (minutes * 100.0).round() as i64;
    format!("{}.{:02}", grouped(hundredths / 100), hundredths % 100)
}

fn line_name(line: &UnjoinedLine) -> String {
    label(&format!("feature {}", line.feature), line.name.as_deref().unwrap_or_default())
}

fn line_fault(line: &UnjoinedLine) -> String {
    match line.gap_metres {
        Some(gap) => format!("leads to no hub, and ends {} m from a line that does", amount(gap)),
        None => "leads to no hub".into(),
    }
}

fn figures(findings: &Findings) -> Vec<Figure> {
    let Findings { towers, towers_served, downtime, .. } = findings;
    let mut served = measured(findings.route_metres, "m") + " of route";
    if towers_served < towers {
        served = format!("{} with no way to a hub", grouped((towers - towers_served) as i64));
    }
    let hub = findings.worst_hub.as_ref().map(|hub| format!("if {hub} fails"));
    vec![
        Figure::new("Worst dig", counted(findings.worst_dig, "tower"), "lost at one stroke"),
        Figure::new("Worst loss of a hub", counted(findings.worst_hub_loss, "tower"), hub.unwrap_or_default()),
        Figure::new(
            "Mean downtime",
            format!("{} min a year", minutes(downtime.mean_minutes)),
            format!(
                "{} at the worst{}",
                minutes(downtime.worst_minutes),
                if downtime.is_example { ", by example rates" } else { "" }
            ),
        ),
        Figure::new(
            "Towers served",
            format!("{} of {}", grouped(*towers_served as i64), grouped(*towers as i64)),
            served,
        ),
    ]
}

fn fixes_sheet(findings: &Findings) -> Sheet {
    let row = |fix: &Fix| {
        let cells = [
            format!("Fix {}", fix.rank),
            measured(fix.metres, ""),
            measured(fix.cost, ""),
            minutes(fix.minutes_saved),
            grouped(fix.towers_helped as i64),
            grouped(fix.worst_dig as i64),
            grouped(fix.worst_hub_loss as i64),
        ];
        Row::new(cells).linked("fix", fix.rank - 1)
    };
    let sum = |figure: fn(&Fix) -> f64| findings.fixes.iter().map(figure).sum::<f64>();
    let total = [
        "All".into(),
        measured(sum(|fix| fix.metres.round()), ""),
        measured(sum(|fix| fix.cost.round()), ""),
        minutes(sum(|fix| fix.minutes_saved)),
    ];
    let cost = if findings.currency.is_empty() { "Cost".into() } else { format!("Cost, {}", findings.currency) };
    let headings = ["Length, m", &cost, "Minutes saved", "Towers helped", "Worst dig after", "Worst hub after"];
    Sheet::new(&["Stretch"], &headings, findings.fixes.iter().map(row))
        .with_total(total.into_iter().chain(vec![String::new(); 3]))
}

impl Audit {
    /// The page, as one HTML file.
    pub fn page(&self) -> String {
        let (findings, names) = (&self.findings, self.sites.names());
        let name = |site: usize| label(&self.sites.ids[site], names.get(site).map_or("", String::as_str));
        let digs = findings.digs.iter().take(LISTED).enumerate().map(|(number, dig)| {
            let length = if dig.metres < 1.0 { "under 1".into() } else { measured(dig.metres, "") };
            let cells = [format!("Dig {}", number + 1), grouped(dig.towers_cut as i64), length];
            Row::new(cells).linked("dig", number)
        });
        let hubs = self.hubs.iter().zip(&findings.hub_losses).take(LISTED).map(|((hub, _), loss)| {
            Row::new([name(hub.index()), grouped(loss.towers_cut as i64)]).linked("site", hub.index())
        });
        let mut served: Vec<(usize, f64)> =
            findings.sites.iter().enumerate().filter_map(|(site, own)| Some((site, own.downtime_minutes?))).collect();
        served.sort_by(|a, b| b.1.total_cmp(&a.1));
        let towers = served.iter().take(LISTED).map(|&(site, down)| {
            let own = &findings.sites[site];
            let cells = [name(site), measured(own.exposed_metres.unwrap_or_default(), ""), minutes(down)];
            Row::new(cells.into_iter().chain(own.downtime_minutes_fixed.map(minutes))).linked("site", site)
        });
        let tower_headings = ["Metres at risk", "Minutes a year", "With the fixes"];

        let drawing = self.drawing(names.clone());
        let mut strays = Vec::new();
        for &(site, fault) in drawing.unreached.iter().take(LISTED_STRAYS) {
            let fault = match findings.sites[site].status {
                SiteStatus::NoLine => {
                    format!("the nearest line is {} away", measured(findings.sites[site].gap_metres, "m"))
                }
                _ => fault.into(),
            };
            strays.push(Row::new([name(site), fault, place(self.sites.positions[site])]).linked("site", site));
        }
        for (number, (words, position)) in drawing.loose.iter().zip(self.loose_places()).take(LISTED_STRAYS).enumerate()
        {
            strays.push(Row::new(words.iter().cloned().chain([place(position)])).linked("loose", number));
        }
        let page = Page {
            findings,
            figures: figures(findings),
            is_openstreetmap: self.is_openstreetmap,
            has_streets: self.has_streets,
            digs: Sheet::new(&["Place"], &["Towers lost", "Length, m"], digs),
            hubs: Sheet::new(&["Hub"], &["Towers lost"], hubs),
            towers: Sheet::new(&["Tower"], &tower_headings[..if findings.fixes.is_empty() { 2 } else { 3 }], towers),
            fixes: fixes_sheet(findings),
            unlisted_strays: drawing.unreached.len() + drawing.loose.len() - strays.len(),
            strays: Sheet::new(&["Site or line", "Fault", "Longitude, latitude"], &[], strays),
            data: script_json(&drawing),
        };
        let styles =
            &[MAP_STYLE, include_str!("../../templates/network.css"), include_str!("../../templates/audit.css")];
        Frame { title: &format!("Audit of {}", findings.name), has_dark_theme: true, styles, body: &page }.to_string()
    }

    fn loose_places(&self) -> impl Iterator<Item = Position> {
        self.findings.unjoined_lines.iter().map(|line| line.position).chain(self.findings.open_ends.iter().copied())
    }

    fn drawing(&self, names: Vec<String>) -> Drawing<'_> {
        let (findings, graph) = (&self.findings, &self.network.graph);
        let shapes = || self.existing().map(|(duct, _)| &graph.all[duct].shape[..]);
        let fix_lines = || findings.fixes.iter().map(|fix| &fix.line[..]);
        let positions = self.sites.positions.iter().chain(shapes().chain(fix_lines()).flatten());
        let grid = Grid::globe(&positions.copied().collect::<Vec<_>>());
        let points =
            |positions: Vec<Position>| Lines::new(positions.into_iter().map(|position| [grid.project(position)]));
        let of_kind =
            |wanted| self.existing().filter(|(_, kind)| *kind == wanted).map(|(duct, _)| duct - graph.sites).collect();
        let streets = graph.all[self.network.existing..].iter().map(|duct| &duct.shape[..]);
        let hubs = self.hubs.iter().map(|(hub, _)| hub.index()).collect();
        let digs = self.places.iter().zip(&findings.digs).map(|(own, dig)| Dig {
            towers: pairs(&own.towers),
            ducts: own.ducts.iter().filter_map(|&duct| (duct as usize).checked_sub(graph.sites)).collect(),
            place: format!("Along {}, as at {}.", measured(dig.metres, "m"), place(dig.position)),
        });
        let statuses = findings.sites.iter().map(|site| site.status).enumerate();
        let unreached = statuses.filter(|(_, status)| matches!(status, SiteStatus::NoLine | SiteStatus::NoWayToHub));
        let unjoined = findings.unjoined_lines.iter().map(|line| [line_name(line), line_fault(line)]);
        let open = (1..=findings.open_ends.len())
            .map(|number| [format!("Open end {number}"), "a line ends at no site and no other line".into()]);
        let fix = |fix: &Fix| {
            let (length, cost) = (measured(fix.metres, "m"), measured(fix.cost, &findings.currency));
            let (saved, helped) = (minutes(fix.minutes_saved), counted(fix.towers_helped, "tower"));
            let worst = counted(fix.worst_dig, "tower");
            [
                format!("{length} of new trench, for {cost}."),
                format!("It saves {saved} minutes a year among {helped}. The worst dig then loses {worst}."),
            ]
        };
        Drawing {
            backdrop: Backdrop::new(&grid, self.sites.ids.iter().cloned().collect(), names, hubs, streets),
            ducts: grid.lines(shapes()),
            duct_losses: &self.duct_losses[graph.sites..],
            drops: of_kind(Kind::AssumedDrop),
            unjoined: of_kind(Kind::Unjoined),
            towers: self.towers.iter().map(|tower| tower.0).collect(),
            digs: digs.collect(),
            dig_places: points(findings.digs.iter().map(|dig| dig.position).collect()),
            hubs: self.hubs.iter().map(|(hub, towers)| (hub.0, pairs(towers))).collect(),
            minutes: findings.sites.iter().map(|site| [site.downtime_minutes, site.downtime_minutes_fixed]).collect(),
            unreached: unreached.map(|(site, status)| (site, status.words())).collect(),
            loose_places: points(self.loose_places().collect()),
            loose: unjoined.chain(open).collect(),
            fix_lines: grid.lines(fix_lines()),
            fixes: findings.fixes.iter().map(fix).collect(),
        }
    }
}
