//! TSPLIB's ways to measure between two points (Reinelt, TSPLIB 95, section 2).

use super::kd_tree::Norm;

/// How the whole distance between two points follows from their coordinates.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Metric {
    /// The straight line, to the nearest whole number: TSPLIB's `EUC_2D`.
    Euclidean,
    /// The straight line, rounded up: `CEIL_2D`.
    EuclideanUp,
    /// The straight line, rounded down: `FLOOR_2D`.
    EuclideanDown,
    /// The sum of the two differences: `MAN_2D`.
    Manhattan,
    /// The larger of the two differences: `MAX_2D`.
    Maximum,
    /// The straight line over the root of 10, rounded up: `ATT`.
    PseudoEuclidean,
    /// Kilometres on the globe between `[latitude, longitude]` points, each angle as `DDD.MM`: `GEO`.
    Geographical,
}

impl Metric {
    /// The values of `EDGE_WEIGHT_TYPE`.
    pub(crate) const NAMES: [(&'static str, Metric); 8] = [
        ("EUC_2D", Metric::Euclidean),
        ("EXACT_2D", Metric::Euclidean),
        ("CEIL_2D", Metric::EuclideanUp),
        ("FLOOR_2D", Metric::EuclideanDown),
        ("MAN_2D", Metric::Manhattan),
        ("MAX_2D", Metric::Maximum),
        ("ATT", Metric::PseudoEuclidean),
        ("GEO", Metric::Geographical),
    ];

    /// The distance before rounding.
    #[inline]
    pub(crate) fn exact(self, a: [f64; 2], b: [f64; 2]) -> f64 {
        let (x, y) = (a[0] - b[0], a[1] - b[1]);
        match self {
            Metric::Euclidean | Metric::EuclideanUp | Metric::EuclideanDown => (x * x + y * y).sqrt(),
            Metric::Manhattan => x.abs() + y.abs(),
            Metric::Maximum => x.abs().max(y.abs()),
            Metric::PseudoEuclidean => ((x * x + y * y) / 10.0).sqrt(),
            Metric::Geographical => kilometres(a, b),
        }
    }

    /// Rounds by casts, since `round` and `ceil` are calls on the baseline x86-64.
    #[inline]
    pub(crate) fn whole(self, exact: f64) -> u32 {
        match self {
            Metric::Euclidean | Metric::Manhattan | Metric::Maximum => (exact + 0.5) as u32,
            Metric::EuclideanDown => exact as u32,
            Metric::EuclideanUp | Metric::PseudoEuclidean => {
                (exact as u32).saturating_add(u32::from(f64::from(exact as u32) < exact))
            }
            Metric::Geographical => (exact + 1.0) as u32,
        }
    }

    /// With [`Metric::in_space`], orders pairs of points as their distances do.
    pub(super) fn norm(self) -> Norm {
        match self {
            Metric::Manhattan => Norm::Sum,
            Metric::Maximum => Norm::Largest,
            _ => Norm::Squares,
        }
    }

    pub(super) fn in_space(self, point: [f64; 2]) -> [f64; 3] {
        if self != Metric::Geographical {
            return [point[0], point[1], 0.0];
        }
        let [lat, lon] = point.map(radians);
        [lat.cos() * lon.cos(), lat.cos() * lon.sin(), lat.sin()]
    }
}

/// Decimal degrees from TSPLIB's `DDD.MM`.
pub(super) fn degrees(degrees_and_minutes: f64) -> f64 {
    degrees_and_minutes.trunc() + 5.0 * degrees_and_minutes.fract() / 3.0
}

fn radians(degrees_and_minutes: f64) -> f64 {
    #[expect(clippy::approx_constant, reason = "published optima depend on TSPLIB's short value")]
    const PI: f64 = 3.141592;
    PI * degrees(degrees_and_minutes) / 180.0
}

#[inline(never)]
fn kilometres(a: [f64; 2], b: [f64; 2]) -> f64 {
    const EARTH_RADIUS: f64 = 6378.388;
    let [[lat_a, lon_a], [lat_b, lon_b]] = [a, b].map(|point| point.map(radians));
    let across = (lon_a - lon_b).cos();
    let cosine = 0.5 * ((1.0 + across) * (lat_a - lat_b).cos() - (1.0 - across) * (lat_a + lat_b).cos());
    EARTH_RADIUS * cosine.clamp(-1.0, 1.0).acos()
}
