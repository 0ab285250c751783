//! What the HTML pages share: the frame and style (in `templates/`), figures, tables, charts, maps and numbers.

mod chart;
mod figure;
mod layout;
mod number;
mod script;
mod sheet;
#[cfg(feature = "arena")]
mod strips;

pub(crate) use chart::{Axis, Chart, Series, Shape};
pub(crate) use figure::Figure;
pub(crate) use layout::Layout;
pub(crate) use number::{amount, brief, grouped, measured, plural};
pub(crate) use script::{Lines, script_json};
pub(crate) use sheet::{Row, Sheet};
#[cfg(feature = "arena")]
pub(crate) use strips::{Strip, Strips};

/// The colours of a chart's main series and of the one beside it.
pub(crate) const ACCENT: &str = "var(--accent)";
pub(crate) const CONTRAST: &str = "var(--contrast)";

/// The colour of item `index`. Hues step by the golden angle, so any number of items stay apart from their neighbours.
pub(crate) fn colour(index: usize) -> String {
    let hue = (212.0 + 137.508 * index as f64) % 360.0;
    format!("hsl({hue:.0} 68% {}%)", [42, 36, 48][index % 3])
}
