//! Where each site is drawn on the page's map.

use std::fmt::Write;

use super::{Instance, Positions, Site};

/// The longer side of the map, and the margin round it, in the units of its view box.
const SIDE: f64 = 1000.0;
const MARGIN: f64 = 45.0;

pub(super) struct Layout {
    points: Vec<[f64; 2]>,
    size: [f64; 2],
}

impl Layout {
    pub fn of(instance: &Instance) -> Layout {
        // A page's y axis points down.
        let points: Vec<[f64; 2]> = match instance.positions() {
            Positions::Plane(points) => points.iter().map(|&[x, y]| [x, -y]).collect(),
            Positions::Globe(points) => {
                let latitude = points.iter().map(|point| point[1]).sum::<f64>() / points.len() as f64;
                points.iter().map(|&[lon, lat]| [lon * latitude.to_radians().cos(), -lat]).collect()
            }
            Positions::Unknown => estimate(instance),
        };
        let extreme = |pick: fn(f64, f64) -> f64| {
            [0, 1].map(|axis| points.iter().map(|point| point[axis]).fold(points[0][axis], pick))
        };
        let (low, high) = (extreme(f64::min), extreme(f64::max));
        let extent = (high[0] - low[0]).max(high[1] - low[1]).max(1e-12);
        let fit = |point: [f64; 2]| [0, 1].map(|axis| (point[axis] - low[axis]) / extent * SIDE);
        Layout { size: fit(high), points: points.iter().copied().map(fit).collect() }
    }

    pub fn view_box(&self) -> String {
        format!("-{MARGIN} -{MARGIN} {:.0} {:.0}", self.size[0] + 2.0 * MARGIN, self.size[1] + 2.0 * MARGIN)
    }

    /// An SVG path of no length, whose line cap draws a dot that keeps its size when the map is zoomed.
    pub fn dot(&self, site: Site) -> String {
        let [x, y] = self.points[site.index()];
        format!("M{x:.2} {y:.2}h.001")
    }

    /// An SVG path along consecutive arcs.
    pub fn line(&self, arcs: impl Iterator<Item = (Site, Site)>) -> String {
        let mut path = String::new();
        for (from, to) in arcs {
            if path.is_empty() {
                path = self.dot(from);
            }
            let [x, y] = self.points[to.index()];
            let _ = write!(path, "L{x:.2} {y:.2}");
        }
        path
    }
}

/// Positions from distances alone, by FastMap (Faloutsos and Lin, 1995): each axis runs between two far-apart sites.
fn estimate(instance: &Instance) -> Vec<[f64; 2]> {
    let mut points = vec![[0.0f64; 2]; instance.site_count()];
    for axis in 0..2 {
        let unexplained = |a: Site, b: Site| {
            let length = instance.distance(a, b).min(instance.distance(b, a)) as f64;
            (length.powi(2) - (points[a.index()][0] - points[b.index()][0]).powi(2)).max(0.0)
        };
        let farthest = |from| {
            instance.sites().max_by(|&a, &b| unexplained(from, a).total_cmp(&unexplained(from, b))).unwrap_or(from)
        };
        let start = farthest(Site(0));
        let end = farthest(start);
        let span = unexplained(start, end).max(1.0);
        let along: Vec<f64> = instance
            .sites()
            .map(|site| (unexplained(start, site) - unexplained(end, site)) / (2.0 * span.sqrt()))
            .collect();
        points.iter_mut().zip(along).for_each(|(point, along)| point[axis] = along);
    }
    points
}
