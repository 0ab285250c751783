//! The tables of what is to be dug and jointed, and of the towers that are down the longest.

use rustc_hash::FxHashMap;

use super::words::site_label;
use crate::assess::AssessedDesign;
use crate::assess::works::{Crossing, DrumJoint, TrenchStatus, crossings, drum_joints, street_totals, stretches};
use crate::comparison::{counted, with_unit};
use crate::gis::Position;
use crate::page::{Row, Sheet, amount, grouped, measured};
use crate::problem::{Mills, Prices, Site, to_cost};

/// How many rows each table lists. More makes the page long on paper, and the workbook has them all.
pub(super) const LISTED: usize = 100;
const LISTED_TOWERS: usize = 10;

/// A card of the page.
pub(super) struct Section {
    pub id: &'static str,
    pub title: &'static str,
    pub sheet: Sheet,
    pub note: String,
}

#[derive(Default)]
pub(super) struct Works {
    pub sections: Vec<Section>,
    /// For each row of the streets: its ducts, by their index among the design's cuts.
    pub streets: Vec<Vec<usize>>,
    /// Each with its title and a sentence.
    pub crossings: Vec<(Position, [String; 2])>,
    pub joints: Vec<(Position, [String; 2])>,
}

pub(super) fn unlisted(count: usize) -> String {
    if count > LISTED {
        format!("These are the first {LISTED} of {}. The workbook has them all.", grouped(count as i64))
    } else {
        String::new()
    }
}

impl Works {
    /// Nothing, unless the objective is the build cost on a map.
    pub fn new(assessed: &AssessedDesign<'_>, names: &[String]) -> Works {
        let mut works = Works::default();
        let Some(prices) = assessed.problem.prices().filter(|_| !assessed.problem.is_graph()) else { return works };
        works.add_downtime(assessed, names);
        if assessed.problem.has_streets() {
            works.add_streets(assessed, prices);
        }
        works.add_crossings(&crossings(assessed, prices));
        works.add_joints(assessed, &drum_joints(assessed, prices));
        works.sections.retain(|section| !section.sheet.is_empty());
        works
    }

    fn add_downtime(&mut self, assessed: &AssessedDesign<'_>, names: &[String]) {
        let Some(rates) = &assessed.quantities.downtime else { return };
        let minutes = |tower: &Site| assessed.downtime[tower.index()];
        let mut towers: Vec<Site> = assessed.problem.towers().filter(|tower| minutes(tower) > 0.0).collect();
        towers.sort_by(|a, b| minutes(b).total_cmp(&minutes(a)));
        let row = |tower: &Site| {
            Row::new([site_label(assessed.problem, names, *tower), format!("{:.1}", minutes(tower))])
                .linked("site", tower.index())
        };
        self.sections.push(Section {
            id: "downtime",
            title: "The towers that are down the longest",
            sheet: Sheet::new(&["Tower"], &["Minutes a year"], towers.iter().take(LISTED_TOWERS).map(row)),
            note: format!(
                "At {} digs a kilometre each year, and {} h to mend one.{}",
                amount(rates.digs_per_km_year),
                amount(rates.hours_to_mend),
                if rates.is_example { " Those rates are only examples." } else { "" }
            ),
        });
    }

    fn add_streets(&mut self, assessed: &AssessedDesign<'_>, prices: &Prices) {
        let totals = street_totals(&stretches(assessed, prices));
        let (listed, others) = totals.split_at(totals.len().min(LISTED));
        let mut lines: Vec<(String, [f64; 3], Mills)> = Vec::new();
        for (place, total) in totals.iter().enumerate() {
            if place <= LISTED {
                let name = if place < LISTED {
                    total.street.clone()
                } else {
                    format!("and {}", counted(others.len(), "other"))
                };
                lines.push((name, [0.0; 3], 0));
            }
            let (_, metres, cost) = &mut lines[place.min(LISTED)];
            for (sum, own) in metres.iter_mut().zip([total.new_metres, total.existing_metres, total.built_metres]) {
                *sum += own;
            }
            *cost += total.cost;
        }
        let shown: Vec<usize> =
            (0..3).filter(|&status| status == 0 || lines.iter().any(|line| line.1[status] > 0.0)).collect();
        // The running totals are rounded, so that each column adds up to the bill's figure.
        let (mut rows, mut metres_so_far, mut cost_so_far) = (Vec::new(), [0.0_f64; 3], 0);
        for (place, (name, metres, cost)) in lines.into_iter().enumerate() {
            let mut cells = vec![name];
            for &status in &shown {
                let before = metres_so_far[status].round();
                metres_so_far[status] += metres[status];
                cells.push(measured(metres_so_far[status].round() - before, ""));
            }
            cells.push(grouped(to_cost(cost_so_far + cost) - to_cost(cost_so_far)));
            cost_so_far += cost;
            rows.push(if place < LISTED { Row::new(cells).linked("street", place) } else { Row::new(cells) });
        }
        let cost = with_unit("Cost", &prices.currency);
        let headings = shown.iter().map(|&status| ["New, m", "Existing duct, m", "Built before, m"][status]);
        let sums = shown.iter().map(|&status| measured(metres_so_far[status], ""));
        let sheet = Sheet::new(&["Street"], &headings.chain([&*cost]).collect::<Vec<_>>(), rows)
            .with_total(["All".into()].into_iter().chain(sums).chain([grouped(to_cost(cost_so_far))]));
        self.sections.push(Section { id: "streets", title: "Trench by street", sheet, note: unlisted(totals.len()) });

        let row_of: FxHashMap<&str, usize> = listed.iter().map(|total| &*total.street).zip(0..).collect();
        self.streets = vec![Vec::new(); listed.len()];
        for (index, cut) in assessed.cuts.iter().enumerate() {
            let mut streets = assessed.ducts()[cut.duct as usize].streets.clone();
            streets.dedup();
            let mut labels: Vec<String> =
                streets.into_iter().map(|street| assessed.map.streets.label(street)).collect();
            if cut.is_drop {
                labels = vec!["(drops)".into()];
            }
            for &row in labels.iter().filter_map(|label| row_of.get(&**label)) {
                if self.streets[row].last() != Some(&index) {
                    self.streets[row].push(index);
                }
            }
        }
    }

    fn add_crossings(&mut self, crossings: &[Crossing]) {
        let mut rows = Vec::new();
        for (place, crossing) in crossings.iter().enumerate() {
            let Crossing { kind, name, street, how, .. } = crossing;
            let title = format!("{}. {}{}{name}", place + 1, kind.word(), if name.is_empty() { "" } else { ", " });
            let status = match crossing.status {
                TrenchStatus::New => "",
                TrenchStatus::Existing => ", in an existing duct",
                TrenchStatus::Built => ", built before",
            };
            let way = format!("{street}, {how}{status}");
            let cables = counted(crossing.cables.len(), "cable");
            self.crossings
                .push((crossing.position, [format!("Crossing {title}"), format!("{way}. It takes {cables}.")]));
            if place < LISTED {
                // One line has no width.
                let metres = if crossing.metres < 0.5 { String::new() } else { measured(crossing.metres, "") };
                rows.push(Row::new([title, way, metres]).linked("crossing", place));
            }
        }
        let sheet = Sheet::new(&["Crossing", "Trench"], &["Length, m"], rows);
        self.sections.push(Section { id: "crossings", title: "Crossings", sheet, note: unlisted(crossings.len()) });
    }

    fn add_joints(&mut self, assessed: &AssessedDesign<'_>, joints: &[DrumJoint]) {
        let (cables, mut rows): (Vec<_>, _) = (assessed.cables().collect(), Vec::new());
        for (index, joint) in joints.iter().enumerate() {
            let cable = &cables[joint.cable];
            let [ring, chain] = assessed.names.numbers(cable.ring, cable.chain);
            let chain = if chain > 0 { format!("chain {chain} of ") } else { String::new() };
            let kind = if assessed.design.loops[cable.ring].is_trunk(assessed.problem) { "trunk" } else { "loop" };
            let title = format!("Joint {} of {chain}{kind} {ring}", joint.number);
            let (along, splices) = (measured(joint.metres, "m"), counted(joint.splices, "splice"));
            let sentence = format!("{}, after {along} of cable. It takes {splices}.", joint.place);
            if index < LISTED {
                let cells =
                    [title.clone(), joint.place.clone(), measured(joint.metres, ""), grouped(joint.splices as i64)];
                rows.push(Row::new(cells).linked("joint", index));
            }
            self.joints.push((joint.position, [title, sentence]));
        }
        let sheet = Sheet::new(&["Joint", "Place"], &["Along its cable, m", "Splices"], rows);
        self.sections.push(Section {
            id: "joints",
            title: "Joints between drums",
            sheet,
            note: unlisted(joints.len()),
        });
    }
}
