//! A chart of values that hold until they change, such as the best cost so far.

use std::fmt::Write;

use askama::Template;

use super::grouped;

/// The plot area inside the chart's 560 by 250 view box.
const LEFT: f64 = 74.0;
const RIGHT: f64 = 544.0;
const TOP: f64 = 26.0;
const BOTTOM: f64 = 206.0;

pub(crate) struct Series<'a> {
    pub name: &'a str,
    pub colour: &'a str,
    /// `(x, y)` in order of x.
    pub points: Vec<(f64, f64)>,
}

struct Trace {
    name: String,
    colour: String,
    path: String,
}

/// The x axis is logarithmic, because an anytime search makes most of its progress in its first moments.
#[derive(Template)]
#[template(path = "chart.html")]
pub(crate) struct StepChart {
    x_title: String,
    traces: Vec<Trace>,
    x_ticks: Vec<(f64, String)>,
    y_ticks: Vec<(f64, String)>,
}

impl StepChart {
    /// Draws each series on to `x_end`. Values outside `y_range` run off the plot.
    pub fn new(x_title: &str, x_end: f64, y_range: (f64, f64), series: &[Series<'_>]) -> StepChart {
        let xs = series.iter().flat_map(|series| &series.points).map(|&(x, _)| x);
        let x_end = xs.clone().fold(x_end.max(1e-3), f64::max);
        let x_start = xs.filter(|&x| x > 0.0).fold(x_end / 10.0, f64::min);
        let across = |x: f64| LEFT + (RIGHT - LEFT) * (x.max(x_start) / x_start).ln() / (x_end / x_start).ln();
        let step = round_step((y_range.1 - y_range.0) / 4.0);
        let (lowest, highest) = ((y_range.0 / step - 0.05).floor().max(0.0), (y_range.1 / step).floor() + 1.0);
        let down = |y: f64| BOTTOM - (BOTTOM - TOP) * (y / step - lowest) / (highest - lowest);
        let trace = |series: &Series<'_>| {
            let mut path = String::new();
            for &(x, y) in &series.points {
                let (x, y) = (across(x), down(y).clamp(TOP - 9.0, BOTTOM + 9.0));
                let _ = if path.is_empty() { write!(path, "M{x:.1} {y:.1}") } else { write!(path, "H{x:.1}V{y:.1}") };
            }
            Trace { name: series.name.into(), colour: series.colour.into(), path: format!("{path}H{RIGHT}") }
        };
        let decades = x_start.log10().ceil() as i32..=x_end.log10().floor() as i32;
        let decade_label = |power: i32| {
            if power < 0 {
                format!("{:.*}", -power as usize, 10f64.powi(power))
            } else {
                grouped(10i64.pow(power as u32))
            }
        };
        StepChart {
            x_title: x_title.into(),
            traces: series.iter().filter(|series| !series.points.is_empty()).map(trace).collect(),
            x_ticks: decades.map(|power| (across(10f64.powi(power)).round(), decade_label(power))).collect(),
            y_ticks: (lowest as i64..=highest as i64)
                .map(|tick| tick as f64 * step)
                .map(|y| (down(y).round(), grouped(y as i64)))
                .collect(),
        }
    }
}

/// The least of 1, 2, 5, 10, 20, 50 and so on that is at least `rough`.
fn round_step(rough: f64) -> f64 {
    let decade = 10f64.powf(rough.max(1.0).log10().floor());
    [1.0, 2.0, 5.0].into_iter().map(|factor| factor * decade).find(|&step| step >= rough).unwrap_or(10.0 * decade)
}
