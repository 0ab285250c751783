//! Distances that follow from coordinates, and so need no matrix.

use std::sync::OnceLock;

use super::kd_tree;
use super::metric::{Metric, degrees};
use super::site::{MAX_DISTANCE, MAX_SITES, Positions, Site};

/// The most sites that a problem with coordinates and a [`Metric`] may have.
pub(crate) const MAX_PLANE_SITES: usize = 1_000_000;

/// Points and a metric. Its distances are symmetric, and keep the triangle inequality but for rounding.
#[derive(Clone, Debug)]
pub(crate) struct Plane {
    points: Vec<[f64; 2]>,
    pub metric: Metric,
    /// Multiplies each distance before it is rounded.
    pub scale: f64,
    closest: OnceLock<Vec<Vec<u32>>>,
}

impl Plane {
    pub fn new(points: Vec<[f64; 2]>, metric: Metric, scale: f64) -> Plane {
        Plane { points, metric, scale, closest: OnceLock::new() }
    }

    /// The coordinates as given, per site.
    pub fn points(&self) -> &[[f64; 2]] {
        &self.points
    }

    /// 0 from a site to itself.
    #[inline]
    pub fn distance(&self, a: u32, b: u32) -> u32 {
        let (from, to) = (self.points[a as usize], self.points[b as usize]);
        match self.metric {
            // By far the commonest, so it is spared the two dispatches.
            Metric::Euclidean => Metric::Euclidean.whole(self.scale * Metric::Euclidean.exact(from, to)),
            _ if a == b => 0,
            metric => metric.whole(self.scale * metric.exact(from, to)),
        }
    }

    /// For each site the `count` nearest others, or all if there are fewer, nearest first.
    pub fn nearest(&self, count: usize) -> Vec<Vec<u32>> {
        kd_tree::nearest(self.points.iter().map(|&point| self.metric.in_space(point)), self.metric.norm(), count)
    }

    /// The nearest other site, if there is one.
    pub fn closest(&self, site: Site) -> Option<Site> {
        self.closest.get_or_init(|| self.nearest(1))[site.index()].first().copied().map(Site)
    }

    /// No two sites are further apart, before scaling and rounding. On the globe it is half the equator.
    pub fn extent(&self) -> f64 {
        let corner = |pick: fn(f64, f64) -> f64| {
            self.points.iter().copied().reduce(|a, b| [pick(a[0], b[0]), pick(a[1], b[1])]).unwrap_or_default()
        };
        match self.metric {
            Metric::Geographical => self.metric.exact([0.0, 0.0], [0.0, 180.0]),
            metric => metric.exact(corner(f64::min), corner(f64::max)),
        }
    }

    /// Whether every distance is within [`MAX_DISTANCE`]. Past [`MAX_SITES`], so must be the diagonal of their box.
    pub fn is_within_limit(&self) -> bool {
        let sites = self.points.len() as u32;
        let all_pairs = || (0..sites).all(|a| (0..a).all(|b| self.distance(a, b) <= MAX_DISTANCE));
        self.metric.whole(self.scale * self.extent()) <= MAX_DISTANCE || (self.points.len() <= MAX_SITES && all_pairs())
    }

    pub(super) fn matrix(&self) -> Vec<u32> {
        let sites = self.points.len() as u32;
        let mut matrix = Vec::with_capacity(self.points.len().pow(2));
        (0..sites).for_each(|a| matrix.extend((0..sites).map(|b| self.distance(a, b))));
        matrix
    }

    pub(super) fn positions(&self) -> Positions {
        match self.metric {
            Metric::Geographical => {
                Positions::Globe(self.points.iter().map(|&[lat, lon]| [degrees(lon), degrees(lat)]).collect())
            }
            _ => Positions::Plane(self.points.clone()),
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_nearest_sites_are_those_that_a_full_scan_finds() {
        use Metric::*;
        let mut rng = fastrand::Rng::with_seed(1);
        for metric in [Euclidean, EuclideanUp, EuclideanDown, Manhattan, Maximum, PseudoEuclidean, Geographical] {
            // A coarse grid puts many sites in one place, and the range spans the poles and the date line.
            for (sites, steps) in [(1, 9), (5, 9), (150, 3), (150, 10_000)] {
                let mut angle = |most: f64| most * (2.0 * f64::from(rng.u32(0..=steps)) / f64::from(steps) - 1.0);
                let plane = Plane::new((0..sites).map(|_| [angle(90.0), angle(180.0)]).collect(), metric, 10.0);
                for (a, near) in (0..).zip(plane.nearest(12)) {
                    let mut all: Vec<u32> = (0..sites).filter(|&b| b != a).map(|b| plane.distance(a, b)).collect();
                    all.sort_unstable();
                    all.truncate(12);
                    assert_eq!(near.iter().map(|&b| plane.distance(a, b)).collect::<Vec<_>>(), all, "{metric:?}");
                    assert!((0..near.len()).all(|rank| near[rank] != a && !near[..rank].contains(&near[rank])));
                }
            }
        }
    }
}
