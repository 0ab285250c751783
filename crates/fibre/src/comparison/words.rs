//! How sites and amounts are named, in a comparison and on the pages.

use crate::page::{grouped, plural};

/// How many items a sentence names before it counts the rest.
const NAMED: usize = 3;

/// `Vaduz (hub-1)`, or the id alone.
pub(crate) fn label(id: &str, name: &str) -> String {
    if name.is_empty() { id.into() } else { format!("{name} ({id})") }
}

/// A heading such as `Cost, EUR`.
pub(crate) fn with_unit(heading: &str, unit: &str) -> String {
    if unit.is_empty() { heading.into() } else { format!("{heading}, {unit}") }
}

/// `1 loop`, or `1,200 loops`.
pub(crate) fn counted(count: usize, noun: &str) -> String {
    format!("{} {noun}{}", grouped(count as i64), plural(count))
}

/// `A, B and C`.
pub(super) fn joined(items: &[String]) -> String {
    match items {
        [first @ .., last] if !first.is_empty() => format!("{} and {last}", first.join(", ")),
        _ => items.concat(),
    }
}

/// `A, B and C`, or `A, B and 7 others`.
pub(super) fn a_few(items: impl ExactSizeIterator<Item = String>) -> String {
    let count = items.len();
    if count <= NAMED {
        return joined(&items.collect::<Vec<_>>());
    }
    let mut named: Vec<String> = items.take(NAMED - 1).collect();
    named.push(counted(count - named.len(), "other"));
    joined(&named)
}

/// `1,200 m`, or `0.4 m`.
pub(super) fn length(metres: f64) -> String {
    if metres < 0.95 { format!("{metres:.1} m") } else { format!("{} m", grouped(metres.round() as i64)) }
}

/// `+1,200`, `-3` or `0`.
pub(crate) fn signed(change: f64) -> String {
    format!("{}{}", if change.round() > 0.0 { "+" } else { "" }, grouped(change.round() as i64))
}
