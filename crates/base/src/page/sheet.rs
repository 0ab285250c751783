//! Tables whose text wraps while their figures stay in view, on a phone and on paper too.

use askama::Template;

/// On a phone, a table with more columns than this shows each row as a block of labelled cells.
const NARROW_COLUMNS: usize = 4;

#[derive(Default)]
pub struct Row {
    pub cells: Vec<String>,
    /// Makes the first cell a button, and gives the row the attribute `data-KIND="NUMBER"` for the page's script.
    pub link: Option<(&'static str, usize)>,
    /// A colour to show before the first cell.
    pub swatch: Option<String>,
}

impl Row {
    pub fn new(cells: impl IntoIterator<Item = String>) -> Row {
        Row { cells: cells.into_iter().collect(), ..Row::default() }
    }

    pub fn linked(self, kind: &'static str, number: usize) -> Row {
        Row { link: Some((kind, number)), ..self }
    }
}

#[derive(Template)]
#[template(path = "sheet.html")]
pub struct Sheet {
    headings: Vec<String>,
    /// So many of the first columns hold text, and the rest figures.
    text_columns: usize,
    rows: Vec<Row>,
    totals: Vec<Vec<String>>,
}

impl Sheet {
    pub fn new(text: &[&str], figures: &[&str], rows: impl IntoIterator<Item = Row>) -> Sheet {
        Sheet {
            headings: text.iter().chain(figures).map(|&heading| heading.into()).collect(),
            text_columns: text.len(),
            rows: rows.into_iter().collect(),
            totals: Vec::new(),
        }
    }

    pub fn with_total(mut self, cells: impl IntoIterator<Item = String>) -> Sheet {
        self.totals.push(cells.into_iter().collect());
        self
    }

    pub fn is_empty(&self) -> bool {
        self.rows.is_empty()
    }

    fn is_wide(&self) -> bool {
        self.headings.len() > NARROW_COLUMNS
    }
}
