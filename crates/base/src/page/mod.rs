//! What the HTML pages share: the frame and style (in `templates/`), figures, tables, charts, maps and numbers.

mod chart;
mod figure;
mod frame;
mod number;
mod projection;
mod script;
mod sheet;
mod strips;

pub use chart::{Axis, Chart, Series, Shape};
pub use figure::{Figure, figures};
pub use frame::{Frame, MAP_SCRIPT, MAP_STYLE, viewer};
pub use number::{amount, brief, grouped, measured, plural};
pub use projection::Projection;
pub use script::{Lines, script_json};
pub use sheet::{Row, Sheet};
pub use strips::{Strip, Strips};

/// The colours of a chart's main series and of the one beside it.
pub const ACCENT: &str = "var(--accent)";
pub const CONTRAST: &str = "var(--contrast)";

/// The colour of item `index`. Hues step by the golden angle, so any number of items stay apart from their neighbours.
pub fn colour(index: usize) -> String {
    let hue = (212.0 + 137.508 * index as f64) % 360.0;
    format!("hsl({hue:.0} 68% {}%)", [42, 36, 48][index % 3])
}
