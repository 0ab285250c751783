//! The page that shows a result: its figures, and its input as the problem lays it out.

use askama::Template;
use ringwright_base::page::{Figure, Frame, Row, Sheet, amount};

use crate::outcome::Outcome;
use crate::problem::{Problem, Table};

/// The result file has the rest.
const MAX_ROWS: usize = 500;

#[derive(Template)]
#[template(path = "attack.html")]
struct Page<'a> {
    name: &'a str,
    sides: [String; 2],
    settings: Vec<String>,
    figures: Vec<Figure>,
    /// Each with its title, and how many rows it leaves out.
    tables: Vec<(String, Sheet, usize)>,
}

impl Outcome {
    /// The HTML page that shows this outcome of `problem`.
    pub fn page(&self, problem: &dyn Problem) -> String {
        let mut figures = vec![
            Figure::new("Gap", amount(self.score.gap), ""),
            Figure::new("Heuristic", amount(self.score.heuristic), problem.measure()),
            Figure::new("Reference", amount(self.score.reference), problem.measure()),
        ];
        figures.extend(self.upper_bound.map(|bound| match self.proven {
            true => Figure::new("Upper bound", "proven", "no input is worse"),
            false => Figure::new("Upper bound", amount(bound), "no input is worse than this"),
        }));
        let mut settings = Vec::new();
        for (key, value) in problem.settings() {
            if !value.is_null() && !["heuristic", "reference"].contains(&key.as_str()) {
                settings.push(format!(
                    "{} {}",
                    key.replace('_', " "),
                    value.as_str().map_or(value.to_string(), Into::into)
                ));
            }
        }
        let tables = if self.details.tables.is_empty() { self.lists(problem) } else { self.details.tables.clone() };
        let sheet = |Table { title, columns, rows }| {
            let columns: Vec<&str> = columns.iter().map(String::as_str).collect();
            let left_out = rows.len().saturating_sub(MAX_ROWS);
            (title, Sheet::new(&columns, &[], rows.into_iter().take(MAX_ROWS).map(Row::new)), left_out)
        };
        let tables = tables.into_iter().map(sheet).collect();
        let page = Page { name: problem.name(), sides: problem.sides(), settings, figures, tables };
        Frame { title: page.name, has_dark_theme: true, styles: &[], body: &page }.to_string()
    }

    fn lists(&self, problem: &dyn Problem) -> Vec<Table> {
        let mut tables = Vec::new();
        for (list, values) in problem.space().lists().iter().zip(&self.input.0) {
            let names = list.fields.iter().map(|field| if field.name.is_empty() { "Value" } else { &field.name });
            let row = |(number, item): (usize, &[f64])| {
                [number.to_string()].into_iter().chain(item.iter().map(f64::to_string)).collect()
            };
            tables.push(Table {
                title: list.name.clone(),
                columns: ["Item"].into_iter().chain(names).map(String::from).collect(),
                rows: (1..).zip(values.chunks(list.fields.len())).map(row).collect(),
            });
        }
        tables
    }
}
