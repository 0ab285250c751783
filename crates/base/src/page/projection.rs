//! Places points on a map.

/// The longer side of the map, in its own units.
const SIDE: f64 = 1000.0;
/// Estimated positions are refined for about this many looks at a pair of points.
const REFINING_EFFORT: usize = 1_000_000;
const MAX_REFINING_ROUNDS: usize = 100;

pub struct Projection {
    points: Vec<[f64; 2]>,
    origin: [f64; 2],
    /// Map units for each unit of x and y. A page's y axis points down.
    scale: [f64; 2],
    size: [f64; 2],
    /// Whether the map lies across 180 degrees, so that western longitudes continue the eastern ones.
    wraps: bool,
}

impl Projection {
    pub fn plane(points: &[[f64; 2]]) -> Projection {
        Projection::fit(points, 1.0)
    }

    /// Longitudes and latitudes.
    pub fn globe(points: &[[f64; 2]]) -> Projection {
        let latitude = points.iter().map(|point| point[1]).sum::<f64>() / points.len().max(1) as f64;
        let wrapped: Vec<[f64; 2]> = points.iter().map(|&[lon, lat]| [lon.rem_euclid(360.0), lat]).collect();
        let width = |points: &[[f64; 2]]| {
            let longitudes = || points.iter().map(|point| point[0]);
            longitudes().fold(f64::MIN, f64::max) - longitudes().fold(f64::MAX, f64::min)
        };
        let wraps = width(points) > 180.0 && width(&wrapped) < 180.0;
        Projection { wraps, ..Projection::fit(if wraps { &wrapped } else { points }, latitude.to_radians().cos()) }
    }

    fn fit(points: &[[f64; 2]], narrowing: f64) -> Projection {
        let extreme = |pick: fn(f64, f64) -> f64| {
            [0, 1].map(|axis| points.iter().map(|point| point[axis]).reduce(pick).unwrap_or(0.0))
        };
        let (low, high) = (extreme(f64::min), extreme(f64::max));
        let extent = [(high[0] - low[0]) * narrowing, high[1] - low[1]];
        let unit = SIDE / extent[0].max(extent[1]).max(1e-12);
        let size = extent.map(|length| length * unit);
        Projection {
            points: points.into(),
            origin: [low[0], high[1]],
            scale: [unit * narrowing, -unit],
            size,
            wraps: false,
        }
    }

    /// Positions from distances alone. FastMap (Faloutsos and Lin, 1995) lays each axis between two far-apart points,
    /// and stress majorisation (Gansner, Koren and North, 2004) then parts the points that it put together.
    pub fn estimate(count: usize, distance: impl Fn(usize, usize) -> f64) -> Projection {
        let mut points = vec![[0.0f64; 2]; count];
        for axis in 0..2 {
            let unexplained =
                |a: usize, b: usize| (distance(a, b).powi(2) - (points[a][0] - points[b][0]).powi(2)).max(0.0);
            let farthest = |from| {
                (0..count).max_by(|&a, &b| unexplained(from, a).total_cmp(&unexplained(from, b))).unwrap_or(from)
            };
            let (start, end) = (farthest(0), farthest(farthest(0)));
            let along =
                |at| (unexplained(start, at) - unexplained(end, at)) / (2.0 * unexplained(start, end).max(1.0).sqrt());
            let along: Vec<f64> = (0..count).map(along).collect();
            // The small offset gives points that coincide a direction in which to part.
            (0..count).for_each(|at| points[at][axis] = along[at] + 1e-3 * ((at * (axis + 1)) as f64).sin());
        }
        for at in (0..(REFINING_EFFORT / (count * count).max(1)).min(MAX_REFINING_ROUNDS)).flat_map(|_| 0..count) {
            let (mut sum, mut weights) = ([0.0; 2], 0.0);
            for (other, wanted) in (0..count).map(|other| (other, distance(at, other))) {
                if other != at && wanted > 0.0 {
                    let away = [0, 1].map(|axis| points[at][axis] - points[other][axis]);
                    let (stretch, weight) =
                        (wanted / (away[0].powi(2) + away[1].powi(2)).sqrt().max(1e-9), wanted.powi(-2));
                    (0..2).for_each(|axis| sum[axis] += weight * (points[other][axis] + stretch * away[axis]));
                    weights += weight;
                }
            }
            if weights > 0.0 {
                points[at] = sum.map(|sum| sum / weights);
            }
        }
        Projection::plane(&points)
    }

    /// Where any position falls on the map.
    pub fn project(&self, position: [f64; 2]) -> [f64; 2] {
        let position = if self.wraps { [position[0].rem_euclid(360.0), position[1]] } else { position };
        [0, 1].map(|axis| (position[axis] - self.origin[axis]) * self.scale[axis] + 0.0)
    }

    /// Whether a position is in the view, or in what a wide window shows beside it.
    pub fn is_near(&self, position: [f64; 2]) -> bool {
        (0..2).all(|axis| (self.project(position)[axis] - self.size[axis] / 2.0).abs() < SIDE)
    }

    /// Where one of the points falls on the map.
    pub fn place(&self, point: usize) -> [f64; 2] {
        self.project(self.points[point])
    }

    /// The width and the height that the points take up.
    pub fn size(&self) -> [f64; 2] {
        self.size
    }

    /// How much of the y axis, which on a globe is latitude, one unit of the map covers.
    pub fn unit(&self) -> f64 {
        -1.0 / self.scale[1]
    }
}
