//! Finds where a route passes from one side of a main road, a railway or water to the other.

use std::f64::consts::TAU;

use rstar::primitives::{GeomWithData, Line};
use rstar::{AABB, RTree};

use super::passage::Step;
use crate::gis::Position;
use crate::streets::{Landmark, StreetTable};

const METRES_PER_DEGREE: f64 = 111_195.08;
/// Lines meet if they come within this many metres. Streets are joined and drawn to about a decimetre.
const TOUCH: f64 = 0.15;
/// A line that leaves a place within this many radians of the route runs along it, and is on neither side.
const ALONG: f64 = 0.03;

/// Metres east and north of a place.
type Offset = [f64; 2];

fn offset(origin: Position, to: Position) -> Offset {
    let east = (to[0] - origin[0] + 180.0).rem_euclid(360.0) - 180.0;
    [east * origin[1].to_radians().cos(), to[1] - origin[1]].map(|degrees| degrees * METRES_PER_DEGREE)
}

fn cross(a: Offset, b: Offset) -> f64 {
    a[0] * b[1] - a[1] * b[0]
}

fn length(way: Offset) -> f64 {
    way[0].hypot(way[1])
}

/// Whether the side between two offsets passes their origin.
fn touches([from, to]: [Offset; 2]) -> bool {
    let way = [to[0] - from[0], to[1] - from[1]];
    let share = (-(from[0] * way[0] + from[1] * way[1]) / length(way).powi(2)).clamp(0.0, 1.0);
    length([from[0] + share * way[0], from[1] + share * way[1]]) <= TOUCH
}

/// The sides of all landmarks.
pub(super) struct Lines<'a>(RTree<GeomWithData<Line<Position>, &'a Landmark>>);

impl<'a> Lines<'a> {
    pub fn new(table: &'a StreetTable) -> Lines<'a> {
        let mut sides = Vec::new();
        for landmark in &table.landmarks {
            for ends in landmark.line.windows(2).filter(|ends| ends[0] != ends[1]) {
                // A side across 180 degrees goes on beyond that.
                let lon = ends[1][0] + 360.0 * ((ends[0][0] - ends[1][0]) / 360.0).round();
                sides.push(GeomWithData::new(Line::new(ends[0], [lon, ends[1][1]]), landmark));
            }
        }
        Lines(RTree::bulk_load(sides))
    }

    /// The sides that may touch the straight way from `origin` to `reach`, by their offsets from there.
    fn near(&self, origin: Position, reach: Offset) -> impl Iterator<Item = ([Offset; 2], &'a Landmark)> {
        let degree = [METRES_PER_DEGREE * origin[1].to_radians().cos(), METRES_PER_DEGREE];
        let low = [0, 1].map(|axis| origin[axis] + (reach[axis].min(0.0) - TOUCH) / degree[axis]);
        let high = [0, 1].map(|axis| origin[axis] + (reach[axis].max(0.0) + TOUCH) / degree[axis]);
        let boxes =
            [-360.0, 0.0, 360.0].map(|turn| AABB::from_corners([low[0] + turn, low[1]], [high[0] + turn, high[1]]));
        let sides = boxes.into_iter().flat_map(|area| self.0.locate_in_envelope_intersecting(area));
        sides.map(move |side| ([side.geom().from, side.geom().to].map(|end| offset(origin, end)), side.data))
    }

    /// The shares of a step at which a landmark meets it, ascending, and without its ends.
    pub fn meetings(&self, step: Step) -> Vec<f64> {
        let way = offset(step.ends[0], step.ends[1]);
        let (mut shares, margin) = (Vec::new(), TOUCH / length(way));
        for ([from, to], _) in self.near(step.ends[0], way) {
            let side = [to[0] - from[0], to[1] - from[1]];
            let (share, on_side) = (cross(from, side) / cross(way, side), cross(from, way) / cross(way, side));
            if share > margin && share < 1.0 - margin && (on_side - 0.5).abs() <= 0.5 + TOUCH / length(side) {
                shares.push(share);
            }
        }
        shares.sort_by(f64::total_cmp);
        shares.dedup_by(|share, before| *share - *before < margin);
        shares
    }

    /// What a route from `before` to `after` crosses at `place`: one landmark of each kind that leaves there on both its
    /// sides. So it is no crossing to join a road, follow it or leave it, and a line may be drawn in any pieces.
    pub fn crossed(&self, before: Position, place: Position, after: Position) -> Vec<&'a Landmark> {
        let bearing = |to: Offset| to[1].atan2(to[0]);
        let back = bearing(offset(place, before));
        let turn = |to: Offset| (bearing(to) - back).rem_euclid(TAU);
        let onward = turn(offset(place, after));
        let (mut right, mut left) = (Vec::new(), Vec::new());
        for (ends, landmark) in self.near(place, [0.0; 2]).filter(|(ends, _)| touches(*ends)) {
            for angle in ends.into_iter().filter(|&end| length(end) > TOUCH).map(turn) {
                if angle > ALONG && angle < onward - ALONG {
                    right.push(landmark);
                } else if angle > onward + ALONG && angle < TAU - ALONG {
                    left.push(landmark);
                }
            }
        }
        right.retain(|one| left.iter().any(|other| other.kind == one.kind));
        right.sort_by_key(|landmark| (landmark.kind, landmark.street));
        right.dedup_by_key(|landmark| landmark.kind);
        right
    }
}
