//! What goes round every page, and the parts of a page with a map.

use std::fmt::Display;

use askama::Template;

/// The style and the script of a map that pans and zooms.
pub const MAP_STYLE: &str = include_str!("../../templates/map.css");
pub const MAP_SCRIPT: &str =
    concat!(include_str!("../../templates/map.js"), include_str!("../../templates/painter.js"));

/// A whole page.
#[derive(Template)]
#[template(path = "frame.html")]
pub struct Frame<'a> {
    pub title: &'a str,
    pub has_dark_theme: bool,
    pub styles: &'a [&'a str],
    /// HTML.
    pub body: &'a dyn Display,
}

/// The place of a map, with its buttons and any credit.
pub fn viewer(is_openstreetmap: bool) -> impl Display {
    #[derive(Template)]
    #[template(path = "viewer.html")]
    struct Viewer {
        is_openstreetmap: bool,
    }
    Viewer { is_openstreetmap }
}
