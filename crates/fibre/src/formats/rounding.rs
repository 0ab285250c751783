//! What rounding to whole numbers does to the short distances, of which designs consist, and the scale that cures it.

use crate::error::Error;
use crate::problem::{MAX_DISTANCE, Metric, Plane};
use crate::scenario::Scenario;
use crate::setting::Setting;

/// A warning is due from this share on. Less would warn of most published files with decimal coordinates.
const NOTICEABLE: f64 = 0.01;
/// A suggested scale makes the short distances about this long at least. More leaves less room for the long ones.
const AMPLE: f64 = 1000.0;
/// So many of each site's nearest others stand for the arcs of a design.
const NEIGHBOURS: usize = 2;
/// Whole coordinates that lie this far apart on average are a benchmark's, whose rounding is part of the problem.
const BENCHMARK_SPACING: f64 = 5.0;

/// What multiplies the distances of a file.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum Scaling {
    Given(f64),
    /// What their decimals need, unless the file says.
    Needed,
    /// Nothing, unless the file says, as in release 2.
    Unscaled,
}

impl Scaling {
    pub fn of(scenario: &Scenario) -> Scaling {
        let unset = if scenario.is_of_release_2() { Scaling::Unscaled } else { Scaling::Needed };
        scenario.scale.map_or(unset, Scaling::Given)
    }

    pub fn given(self) -> Option<f64> {
        if let Scaling::Given(scale) = self { Some(scale) } else { None }
    }
}

pub(super) struct Rounding {
    /// Of the short distances' sum.
    share: f64,
    better_scale: Option<f64>,
}

impl Rounding {
    /// From some short distances, scaled, before and after rounding; and the longest as given.
    pub fn of(short: impl Iterator<Item = (f64, u32)>, scale: f64, longest: f64) -> Rounding {
        let (mut count, mut sum, mut error) = (0.0, 0.0, 0.0);
        for (exact, whole) in short.filter(|&(exact, _)| exact > 0.0) {
            (count, sum, error) = (count + 1.0, sum + exact, error + (exact - f64::from(whole)).abs());
        }
        if sum == 0.0 {
            return Rounding { share: 0.0, better_scale: None };
        }
        let wanted = power_of_ten((AMPLE * scale * count / sum).log10().ceil().max(scale.log10().floor() + 1.0));
        let better_scale = Some(wanted.min(largest_scale(longest))).filter(|&better| better > scale);
        Rounding { share: error / sum, better_scale }
    }

    pub fn is_noticeable(&self) -> bool {
        self.share >= NOTICEABLE
    }

    pub fn warning(&self) -> String {
        let change = match self.share * 100.0 {
            percent if percent < 0.1 => "less than 0.1%".into(),
            percent => format!("{percent:.1}%"),
        };
        let cure = self.better_scale.map(|scale| format!("; set {} to {scale} to keep more digits", Setting::Scale));
        format!(
            "distances are rounded to whole numbers, which changes the short ones by {change}{}",
            cure.unwrap_or_default()
        )
    }
}

pub(super) fn ensure_scale(scale: f64) -> Result<(), Error> {
    if scale.is_finite() && scale > 0.0 {
        return Ok(());
    }
    Err(Error::Usage(format!("{} must be a number above 0, such as 1000", Setting::Scale)))
}

fn power_of_ten(exponent: f64) -> f64 {
    // Unlike `powf`, this gives 0.001 as it is written.
    if exponent < 0.0 { 1.0 / power_of_ten(-exponent) } else { 10_f64.powi(exponent as i32) }
}

/// The largest power of ten that keeps a distance within the limit.
pub(super) fn largest_scale(longest: f64) -> f64 {
    power_of_ten((f64::from(MAX_DISTANCE - 1) / longest).log10().floor())
}

/// For distances that are meant to be exact: the usual 1,000, or the power of ten that small or vast coordinates need.
pub(super) fn exact_scale(extent: f64) -> f64 {
    /// The sites span at least this much once scaled.
    const SPAN: f64 = 1e5;
    let needed = power_of_ten((SPAN / extent).log10().ceil());
    if needed.is_finite() { needed.max(1000.0).min(largest_scale(extent)) } else { 1000.0 }
}

/// Whether rounding could change the best design. For whole coordinates and on the globe, it is part of the problem.
pub(super) fn needs_scale(plane: &Plane) -> bool {
    plane.metric != Metric::Geographical
        && plane.points().as_flattened().iter().any(|x| x.fract() != 0.0)
        && plane_warning(plane).is_some()
}

pub(super) fn plane_warning(plane: &Plane) -> Option<String> {
    let (points, extent) = (plane.points(), plane.extent());
    let is_whole = plane.metric != Metric::Geographical && points.as_flattened().iter().all(|x| x.fract() == 0.0);
    if is_whole && plane.scale >= 1.0 && extent >= BENCHMARK_SPACING * (points.len() as f64).sqrt() {
        return None;
    }
    let arcs = (0..).zip(plane.nearest(NEIGHBOURS)).flat_map(|(a, near)| near.into_iter().map(move |b| (a, b)));
    let exact = |a: u32, b: u32| plane.scale * plane.metric.exact(points[a as usize], points[b as usize]);
    let rounding = Rounding::of(arcs.map(|(a, b)| (exact(a, b), plane.distance(a, b))), plane.scale, extent);
    rounding.is_noticeable().then(|| rounding.warning())
}
