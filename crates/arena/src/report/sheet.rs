//! A table for people: in the terminal, on the page and as Markdown.

use std::fmt;

use crate::page;

pub(super) struct Sheet {
    /// The stem of its file.
    pub name: &'static str,
    pub title: String,
    /// What a newcomer needs to read it.
    pub caption: String,
    headings: Vec<String>,
    /// So many of the first columns hold text, and the rest figures.
    text_columns: usize,
    /// Each row's cells, and a sentence to go with them.
    rows: Vec<(Vec<String>, String)>,
}

/// A name must not steer the terminal, nor end a row.
pub(super) fn plain(text: &str) -> String {
    text.replace(char::is_control, " ")
}

fn escaped(text: &str) -> String {
    plain(text)
        .chars()
        .flat_map(|letter| ["\\`*_[]<>|#&~$!".contains(letter).then_some('\\'), Some(letter)])
        .flatten()
        .collect()
}

impl Sheet {
    /// Beyond so many rows, the rest is only counted.
    const MAX_ROWS: usize = 500;
    /// With more rows than this, it is folded on the page.
    const MAX_OPEN_ROWS: usize = 15;

    /// Columns that are empty throughout are left out.
    pub fn new(
        name: &'static str,
        title: &str,
        text: &[&str],
        figures: &[&str],
        rows: impl IntoIterator<Item = (Vec<String>, String)>,
    ) -> Sheet {
        let mut all = rows.into_iter();
        let (rows, left_out): (Vec<_>, _) = (all.by_ref().take(Sheet::MAX_ROWS).collect(), all.count());
        let headings = [text, figures].concat();
        let used: Vec<usize> =
            (0..headings.len()).filter(|&column| rows.iter().any(|row| !row.0[column].is_empty())).collect();
        Sheet {
            name,
            title: title.into(),
            caption: match left_out {
                0 => String::new(),
                1 => "1 more row is only in the JSON and the CSV files.".into(),
                _ => format!("{} more rows are only in the JSON and the CSV files.", page::amount(left_out as f64)),
            },
            headings: used.iter().map(|&column| headings[column].into()).collect(),
            text_columns: used.iter().filter(|&&column| column < text.len()).count(),
            rows: rows
                .into_iter()
                .map(|(cells, note)| (used.iter().map(|&column| cells[column].clone()).collect(), note))
                .collect(),
        }
    }

    pub fn explained(self, caption: &str) -> Sheet {
        Sheet { caption: format!("{caption} {}", self.caption).trim().into(), ..self }
    }

    /// The ranking is what a reader comes for, however long.
    pub fn is_long(&self) -> bool {
        self.rows.len() > Sheet::MAX_OPEN_ROWS && self.name != "ranking"
    }

    /// Whether it has any figure or sentence.
    pub fn says_something(&self) -> bool {
        self.headings.len() > self.text_columns || self.has_notes()
    }

    fn has_notes(&self) -> bool {
        self.rows.iter().any(|row| !row.1.is_empty())
    }

    /// The sentences come between the names and the figures.
    fn with_notes(&self) -> (Vec<&str>, Vec<Vec<String>>) {
        let (mut headings, has_notes) =
            (self.headings.iter().map(String::as_str).collect::<Vec<_>>(), self.has_notes());
        headings.splice(self.text_columns..self.text_columns, has_notes.then_some("Finding"));
        let row = |(cells, note): &(Vec<String>, String)| {
            let mut cells = cells.clone();
            cells.splice(self.text_columns..self.text_columns, has_notes.then(|| note.clone()));
            cells
        };
        (headings, self.rows.iter().map(row).collect())
    }

    pub fn html(&self) -> page::Sheet {
        let (headings, rows) = self.with_notes();
        let (text, figures) = headings.split_at(self.text_columns + usize::from(self.has_notes()));
        page::Sheet::new(text, figures, rows.into_iter().map(page::Row::new))
    }

    pub fn markdown(&self) -> String {
        let ((headings, rows), text_columns) = (self.with_notes(), self.text_columns + usize::from(self.has_notes()));
        let line = |cells: Vec<String>| format!("| {} |\n", cells.join(" | "));
        let rule = (0..headings.len()).map(|column| if column < text_columns { ":--" } else { "--:" }.into()).collect();
        let head = line(headings.iter().map(|heading| escaped(heading)).collect()) + &line(rule);
        let body: String = rows.iter().map(|cells| line(cells.iter().map(|cell| escaped(cell)).collect())).collect();
        format!("**{}**\n\n{head}{body}\n{}", escaped(&self.title), escaped(&self.caption)).trim_end().to_string()
            + "\n"
    }
}

impl fmt::Display for Sheet {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let width = |column: usize| {
            self.rows
                .iter()
                .map(|row| row.0[column].chars().count().min(60))
                .fold(self.headings[column].len(), usize::max)
        };
        let widths: Vec<usize> = (0..self.headings.len()).map(width).collect();
        writeln!(f, "{}", plain(&self.title))?;
        let head = (self.headings.clone(), String::new());
        for (cells, note) in [&head].into_iter().chain(&self.rows) {
            let line: String =
                cells.iter().zip(&widths).map(|(cell, &width)| format!("  {:<width$}", plain(cell))).collect();
            writeln!(f, "{}", line.trim_end())?;
            if !note.is_empty() {
                writeln!(f, "      {}", plain(note))?;
            }
        }
        if !self.caption.is_empty() {
            writeln!(f, "  {}", plain(&self.caption))?;
        }
        writeln!(f)
    }
}
