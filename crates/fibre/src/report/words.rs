//! How the pages name sites and amounts.

use crate::page::{grouped, plural};
use crate::problem::{Problem, Site};

/// `Vaduz (hub-1)`, or the id alone.
pub(super) fn label(id: &str, name: &str) -> String {
    if name.is_empty() { id.into() } else { format!("{name} ({id})") }
}

pub(super) fn site_label(problem: &Problem, names: &[String], site: Site) -> String {
    label(&problem.id(site), names.get(site.index()).map_or("", String::as_str))
}

/// The unit of a problem's lengths. Only a map's is known.
pub(super) fn length_unit(problem: &Problem) -> &'static str {
    if problem.map().is_some() && !problem.is_graph() { "m" } else { "" }
}

/// A heading such as `Cost, EUR`.
pub(super) fn with_unit(heading: &str, unit: &str) -> String {
    if unit.is_empty() { heading.into() } else { format!("{heading}, {unit}") }
}

/// `1 loop`, or `1,200 loops`.
pub(super) fn counted(count: usize, noun: &str) -> String {
    format!("{} {noun}{}", grouped(count as i64), plural(count))
}
