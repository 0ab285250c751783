//! The rows of a comparison, which the terminal and the page both show, and its plain text.

use std::fmt;

use super::alteration::Alteration;
use super::side_by_side::Comparison;
use super::words::{counted, length, signed, with_unit};
use crate::page::grouped;

/// How many changes of each subject the text lists. The JSON has them all.
const LISTED_IN_TEXT: usize = 8;

/// The changes of one subject.
pub(crate) struct Group<'c> {
    pub heading: &'static str,
    pub cost: String,
    /// The largest, each with its cost.
    pub listed: Vec<(&'c Alteration, String)>,
    /// A line for all the others, and their cost.
    pub others: Option<[String; 2]>,
}

impl Comparison {
    /// Each figure's name, its value in both designs, and the change between those as they are rounded.
    pub(crate) fn figure_rows(&self) -> Vec<[String; 4]> {
        let both = [&self.a.figures, &self.b.figures];
        let mut rows = Vec::new();
        let mut add = |name: &str, values: [Option<f64>; 2], is_one_unit: bool| {
            let values = values.map(|value| value.map(f64::round));
            let change = values[0].zip(values[1]).filter(|_| is_one_unit).map(|(a, b)| signed(b - a));
            let [a, b] = values.map(|value| value.map(|value| grouped(value as i64)));
            if a.is_some() || b.is_some() {
                rows.push([Some(name.into()), a, b, change].map(|cell| cell.unwrap_or("-".into())));
            }
        };
        let count = |count: usize| count as f64;
        // Least cable may be all that the cost is.
        if !both.iter().all(|figures| figures.currency.is_none() && figures.cost == Some(figures.cable_metres)) {
            let mut units: Vec<&str> = both.iter().filter(|own| own.cost.is_some()).map(|own| own.unit()).collect();
            units.dedup();
            add(&with_unit("Cost", &units.join(" and ")), both.map(|figures| figures.cost), units.len() == 1);
        }
        if self.difference.cost.is_some() && both[0].currency.is_some() {
            for (part, name) in ["of which trench", "of which cable", "of which equipment"].into_iter().enumerate() {
                let costs = [&self.a, &self.b].map(|design| Some(design.costs()?[part]));
                if costs != [Some(0.0); 2] {
                    add(name, costs, true);
                }
            }
            if both.iter().any(|figures| figures.grand_total.is_some()) {
                add("Grand total", both.map(|figures| figures.grand_total.or(figures.cost)), true);
            }
        }
        add("Trench, m", both.map(|figures| Some(figures.trench_metres)), true);
        add("Cable, m", both.map(|figures| Some(figures.cable_metres)), true);
        add("Worst dig, towers", both.map(|figures| figures.worst_dig.map(count)), true);
        add("Worst loss of a hub", both.map(|figures| figures.worst_hub_loss.map(count)), true);
        // Beside the worst dig, this milder figure would only reassure.
        if self.difference.worst_dig.is_none() {
            add("Worst cut, drops apart", both.map(|figures| Some(count(figures.worst_cut))), true);
        }
        add("Towers", both.map(|figures| Some(count(figures.towers))), true);
        if both.iter().any(|figures| figures.demand.is_some()) {
            add("Demand", both.map(|figures| Some(count(figures.demand.unwrap_or(figures.towers)))), true);
        }
        add("Loops", both.map(|figures| Some(count(figures.loops))), true);
        add("Chains", both.map(|figures| Some(count(figures.chains))), true);
        rows
    }

    /// The changes by subject, with at most so many lines for each.
    pub(crate) fn groups(&self, lines: usize) -> Vec<Group<'_>> {
        let mut groups = Vec::new();
        for changes in self.changes.chunk_by(|one, other| one.kind == other.kind) {
            let (listed, others) = changes.split_at(if changes.len() > lines { lines - 1 } else { changes.len() });
            groups.push(Group {
                heading: changes[0].kind.heading(),
                cost: self.cost_of(changes),
                listed: listed.iter().map(|one| (one, self.cost_of(std::slice::from_ref(one)))).collect(),
                others: (!others.is_empty())
                    .then(|| [format!("and {}", counted(others.len(), "other")), self.cost_of(others)]),
            });
        }
        groups
    }

    /// Empty if none of them has a cost.
    pub(crate) fn cost_of(&self, changes: &[Alteration]) -> String {
        match changes.iter().filter_map(|change| change.cost).reduce(|sum, cost| sum + cost) {
            None => String::new(),
            Some(cost) if self.a.figures.currency.is_some() || cost.abs() < 0.005 => signed(cost),
            Some(cost) => format!("{cost:+.2}"),
        }
    }
}

/// What the command prints.
impl fmt::Display for Comparison {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let mut lines = vec![format!("A: {}", self.a.name), format!("B: {}", self.b.name)];
        for [name, a, b, change] in [["", "A", "B", "change"].map(String::from)].into_iter().chain(self.figure_rows()) {
            let name = match name.split_at(usize::from(!name.is_empty())) {
                ("o", _) => format!("  {name}"),
                (first, rest) => first.to_lowercase() + rest,
            };
            lines.push(format!("{name:<24} {a:>13} {b:>13} {change:>13}"));
        }
        lines.push(format!("{} of trench is in both", length(self.shared_trench_metres)));
        let row = |cost: &str, what: &str| format!("{cost:>12}  {what}");
        for group in self.groups(LISTED_IN_TEXT) {
            let cost = if group.cost.is_empty() { String::new() } else { format!(": {}", group.cost) };
            lines.push(format!("{}{cost}", group.heading.to_lowercase()));
            lines.extend(group.listed.iter().map(|(change, cost)| row(cost, &change.what)));
            lines.extend(group.others.iter().map(|[what, cost]| row(cost, what)));
        }
        if self.changes.is_empty() {
            lines.push("nothing changed".into());
        } else if self.changes.iter().any(|change| change.cost.is_some()) {
            lines.push(format!("all changes: {} {}", self.cost_of(&self.changes), self.a.figures.unit()));
        }
        lines.extend(self.notes.iter().map(|note| format!("note: {note}")));
        lines.iter().try_for_each(|line| writeln!(f, "{}", line.replace(char::is_control, " ")))
    }
}
