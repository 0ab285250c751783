//! The tables of the towers that are left out and of the candidate hubs.

use super::words::site_label;
use super::works::{LISTED, Section, unlisted};
use crate::assess::{AssessedDesign, HubUse};
use crate::comparison::with_unit;
use crate::page::{Row, Sheet, amount, grouped};
use crate::problem::{MILLS, Problem, Site, to_cost};

/// Empty for a tower that must be served.
pub(super) fn value_text(problem: &Problem, tower: Site) -> String {
    problem.value(tower).map(|value| amount(value as f64 / MILLS)).unwrap_or_default()
}

fn unserved(assessed: &AssessedDesign<'_>, names: &[String]) -> Section {
    let (problem, towers) = (assessed.problem, assessed.unserved_by_value());
    let row = |&tower: &Site| {
        Row::new([site_label(problem, names, tower), assessed.why_unserved(tower).into(), value_text(problem, tower)])
            .linked("site", tower.index())
    };
    let lost = amount(assessed.design.value_lost(problem) as f64 / MILLS);
    let sheet = Sheet::new(&["Tower", "Why"], &["Value"], towers.iter().take(LISTED).map(row));
    let sheet = sheet.with_total(["All".into(), String::new(), lost]);
    Section { id: "unserved", title: "Unserved towers", sheet, note: unlisted(towers.len()) }
}

fn candidates(assessed: &AssessedDesign<'_>, names: &[String], currency: &str) -> Section {
    let mut hubs = assessed.hub_uses();
    hubs.retain(|hub| hub.price.is_some());
    hubs.sort_by_key(|hub| !hub.is_opened);
    let row = |hub: &HubUse| {
        let trunk = hub.trunk.map(|ring| format!(", with trunk {}", assessed.names.of_loop(ring)));
        let cells = [
            site_label(assessed.problem, names, hub.site),
            format!("{}{}", hub.status(), trunk.unwrap_or_default()),
            grouped(hub.towers as i64),
            grouped(to_cost(hub.price.unwrap_or(0))),
        ];
        Row::new(cells).linked("site", hub.site.index())
    };
    let price = with_unit("Price", currency);
    let sheet = Sheet::new(&["Hub", "Status"], &["Towers", &price], hubs.iter().take(LISTED).map(row));
    Section { id: "candidates", title: "Candidate hubs", sheet, note: unlisted(hubs.len()) }
}

/// Those that have rows.
pub(super) fn sections(assessed: &AssessedDesign<'_>, names: &[String]) -> Vec<Section> {
    let Some(prices) = assessed.problem.prices() else { return Vec::new() };
    let sections = [candidates(assessed, names, &prices.currency), unserved(assessed, names)];
    sections.into_iter().filter(|section| !section.sheet.is_empty()).collect()
}
