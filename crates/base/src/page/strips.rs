//! Rows of dots on one axis, each under its own label, so that any number of rows needs no colours.

use askama::Template;

use super::chart::Axis;

/// One row. In [`Strips`], its values are in per cent of the width.
pub struct Strip {
    pub label: String,
    pub dots: Vec<f64>,
    /// A summary, such as the median, and a range round it.
    pub mark: Option<f64>,
    pub interval: Option<[f64; 2]>,
}

#[derive(Template)]
#[template(path = "strips.html")]
pub struct Strips {
    title: String,
    rows: Vec<Strip>,
    ticks: Vec<(f64, String)>,
    rule: Option<f64>,
}

impl Strips {
    /// `rule` is a value to draw through all rows. Gives nothing if there are no dots.
    pub fn new(title: &str, mut rows: Vec<Strip>, rule: Option<f64>) -> Option<Strips> {
        rows.iter().find(|row| !row.dots.is_empty())?;
        let values = rows.iter().flat_map(|row| row.dots.iter().chain(row.interval.iter().flatten())).chain(&rule);
        let (low, high) = values.fold((f64::MAX, f64::MIN), |(low, high), &value| (low.min(value), high.max(value)));
        let axis = Axis::linear(title, low, high);
        let across = |value: f64| axis.place(value, 0.0, 100.0);
        for row in &mut rows {
            row.dots
                .iter_mut()
                .chain(&mut row.mark)
                .chain(row.interval.iter_mut().flatten())
                .for_each(|value| *value = across(*value));
        }
        let ticks = axis.ticks.iter().map(|(value, label)| (across(*value), label.clone())).collect();
        Some(Strips { title: title.into(), rows, ticks, rule: rule.map(across) })
    }

    /// The same as a file of its own.
    pub fn svg(&self, title: &str, caption: &str) -> String {
        #[derive(Template)]
        #[template(path = "strips.svg")]
        struct File<'a> {
            strips: &'a Strips,
            title: &'a str,
            caption: &'a str,
        }
        File { strips: self, title, caption }.to_string()
    }
}
