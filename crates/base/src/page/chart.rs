//! Charts of steps, lines and dots, as inline SVG.

use std::fmt::Write;

use askama::Template;

use super::number::shortened;

/// The plot's edges, in per cent.
const LEFT: f64 = 0.0;
const RIGHT: f64 = 100.0;
const TOP: f64 = 0.0;
const BOTTOM: f64 = 100.0;
/// More labels than this would run into each other on a phone.
const MAX_TIME_TICKS: usize = 6;

#[derive(Clone, Copy, PartialEq)]
pub enum Shape {
    /// Values that hold until they change, and then to the end of the axis.
    Steps,
    /// Dots joined by a line.
    Line,
    Dots,
}

pub struct Series {
    /// Series without a name stay out of the key.
    name: String,
    colour: String,
    shape: Shape,
    /// `(x, y)` in order of x.
    points: Vec<(f64, f64)>,
}

impl Series {
    pub fn new(name: &str, colour: &str, shape: Shape, points: Vec<(f64, f64)>) -> Series {
        Series { name: name.into(), colour: colour.into(), shape, points }
    }
}

pub struct Axis {
    title: String,
    ends: (f64, f64),
    logarithmic: bool,
    pub(super) ticks: Vec<(f64, String)>,
}

impl Axis {
    /// From round number to round number, so that it covers `low` to `high`.
    pub fn linear(title: &str, low: f64, high: f64) -> Axis {
        let step = round_step(if high > low { (high - low) / 4.0 } else { (high.abs() / 100.0).max(1.0) });
        let first = (low / step - 0.05).floor().max(if low >= 0.0 { 0.0 } else { f64::MIN });
        let last = (high / step).floor().max(first) + 1.0;
        let ticks = (0..=(last - first).min(20.0) as usize).map(|tick| (first + tick as f64) * step);
        let ticks = ticks.map(|value| (value, shortened(value, step))).collect();
        Axis { title: title.into(), ends: (first * step, last * step), logarithmic: false, ticks }
    }

    /// The moments of a run. The axis is logarithmic, because an anytime search makes most of its progress early.
    pub fn time(in_iterations: bool, end: f64, series: &[Series]) -> Axis {
        let moments = series.iter().flat_map(|series| &series.points).map(|&(x, _)| x);
        let end = moments.clone().fold(end.max(if in_iterations { 10.0 } else { 1e-3 }), f64::max);
        let start = moments.filter(|&x| x > 0.0).fold(end / 10.0, f64::min);
        let round = |factors: &[f64]| -> Vec<f64> {
            let decades = (start.log10().floor() as i32..=end.log10().floor() as i32).map(|power| 10f64.powi(power));
            let values = decades.flat_map(|decade| factors.iter().map(move |factor| factor * decade));
            values.filter(|value| (start..=end).contains(value)).collect()
        };
        let choices = [&[1.0, 2.0, 5.0][..], &[1.0, 3.0]].map(round);
        let values = choices.into_iter().find(|values| values.len() <= MAX_TIME_TICKS).unwrap_or_else(|| round(&[1.0]));
        let thinned = values.iter().step_by(values.len().div_ceil(MAX_TIME_TICKS).max(1));
        let ticks = thinned.map(|&value| (value, shortened(value, value))).collect();
        let title = format!("{}, on a logarithmic scale", if in_iterations { "iterations" } else { "seconds" });
        Axis { title, ends: (start, end), logarithmic: true, ticks }
    }

    /// Categories, at 0, 1, 2 and so on.
    pub fn named(title: &str, names: impl IntoIterator<Item = String>) -> Axis {
        let ticks: Vec<_> = (0..).map(f64::from).zip(names).collect();
        Axis { title: title.into(), ends: (-0.5, ticks.len().max(1) as f64 - 0.5), logarithmic: false, ticks }
    }

    /// Where a value falls between two coordinates. One beyond the axis lies just outside the plot.
    pub(super) fn place(&self, value: f64, from: f64, to: f64) -> f64 {
        let (start, end) = self.ends;
        let share = match self.logarithmic {
            true => (value.max(start) / start).ln() / (end / start).ln(),
            false => (value - start) / (end - start),
        };
        ((from + (to - from) * share.clamp(-0.05, 1.05)) * 100.0).round() / 100.0
    }
}

struct Trace {
    name: String,
    colour: String,
    line: String,
    dots: Vec<(f64, f64)>,
}

#[derive(Template)]
#[template(path = "chart.html")]
pub struct Chart {
    x_title: String,
    y_title: String,
    traces: Vec<Trace>,
    x_ticks: Vec<(f64, String)>,
    y_ticks: Vec<(f64, String)>,
}

impl Chart {
    /// The width of the longest label beside the plot.
    fn tick_letters(&self) -> usize {
        self.y_ticks.iter().map(|(_, label)| label.chars().count()).max().unwrap_or(0)
    }

    /// Its lines as a file of their own. Their colours must not be the page's variables.
    pub fn svg(&self, title: &str, caption: &str) -> String {
        #[derive(Template)]
        #[template(path = "chart.svg")]
        struct File<'a> {
            chart: &'a Chart,
            key: Vec<&'a Trace>,
            title: &'a str,
            caption: &'a str,
        }
        File { chart: self, key: self.traces.iter().filter(|trace| !trace.name.is_empty()).collect(), title, caption }
            .to_string()
    }

    pub fn new(x: &Axis, y: &Axis, series: &[Series]) -> Chart {
        let (across, down) = (|value| x.place(value, LEFT, RIGHT), |value| y.place(value, BOTTOM, TOP));
        let trace = |series: &Series| {
            let places: Vec<_> = series.points.iter().map(|&(x, y)| (across(x), down(y))).collect();
            let mut line = String::new();
            for (x, y) in places.iter().filter(|_| series.shape != Shape::Dots) {
                let _ = match series.shape {
                    _ if line.is_empty() => write!(line, "M{x} {y}"),
                    Shape::Steps => write!(line, "H{x}V{y}"),
                    _ => write!(line, "L{x} {y}"),
                };
            }
            let (line, dots) =
                if series.shape == Shape::Steps { (format!("{line}H{RIGHT}"), Vec::new()) } else { (line, places) };
            Trace { name: series.name.clone(), colour: series.colour.clone(), line, dots }
        };
        Chart {
            x_title: x.title.clone(),
            y_title: y.title.clone(),
            traces: series
                .iter()
                .filter(|series| !series.points.is_empty() || series.shape == Shape::Dots)
                .map(trace)
                .collect(),
            x_ticks: x.ticks.iter().map(|(value, label)| (across(*value), label.clone())).collect(),
            y_ticks: y.ticks.iter().map(|(value, label)| (down(*value), label.clone())).collect(),
        }
    }
}

/// The least of 1, 2 and 5 times a power of ten that is at least `rough`.
fn round_step(rough: f64) -> f64 {
    let decade = 10f64.powf(rough.log10().floor());
    [1.0, 2.0, 5.0].into_iter().map(|factor| factor * decade).find(|&step| step >= rough).unwrap_or(10.0 * decade)
}
