//! The figures at the head of a page.

use std::fmt::Display;

use askama::Template;

pub struct Figure {
    pub label: &'static str,
    pub value: String,
    /// What a newcomer needs to read the value. It may be empty.
    pub note: String,
}

impl Figure {
    pub fn new(label: &'static str, value: impl Into<String>, note: impl Into<String>) -> Figure {
        Figure { label, value: value.into(), note: note.into() }
    }
}

impl From<(&'static str, String)> for Figure {
    fn from((label, value): (&'static str, String)) -> Figure {
        Figure::new(label, value, "")
    }
}

/// A row of figures, as HTML.
pub fn figures(figures: &[Figure]) -> impl Display {
    #[derive(Template)]
    #[template(path = "figures.html")]
    struct Figures<'a> {
        figures: &'a [Figure],
    }
    Figures { figures }
}
