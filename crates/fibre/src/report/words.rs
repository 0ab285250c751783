//! How the pages name a problem's sites and lengths.

use crate::comparison::label;
use crate::problem::{Problem, Site};

pub(super) fn site_label(problem: &Problem, names: &[String], site: Site) -> String {
    label(&problem.id(site), names.get(site.index()).map_or("", String::as_str))
}

/// The unit of a problem's lengths. Only a map's is known.
pub(super) fn length_unit(problem: &Problem) -> &'static str {
    if problem.map().is_some() && !problem.is_graph() { "m" } else { "" }
}
