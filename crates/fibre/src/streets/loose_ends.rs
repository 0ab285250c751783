//! Line ends that nearly meet another line: joined, or else found.

use rustc_hash::FxHashSet;

use super::mesh::{Arc, Mesh, NearestPoint, SAME_POINT};
use super::obstacles::Obstacles;
use crate::gis::{Position, metres, on_globe};

/// A dead end this many metres from another line is meant to meet it. More would join real dead ends to a pavement.
pub(crate) const NEAR_MISS: f64 = 1.0;
/// An end that was drawn on a line misses it by at most this many metres, through rounding.
const ON_LINE: f64 = 0.05;
/// The most metres over which ends may be joined. A wider gap is a missing street.
pub(crate) const MAX_SNAP: f64 = 100.0;
/// An end is joined already if a way to the other line is at most this many metres longer than three times the gap.
const SHORT_WAY: f64 = 50.0;
/// How many of the segments nearest to an end are tried, which bounds the work in a tangle.
const TRIED: usize = 256;

pub(crate) struct NearMiss {
    pub position: Position,
    pub gap: f64,
}

impl Mesh {
    /// Joins the ends that are within `snap` metres of a line, and returns the near misses that remain.
    pub(super) fn join_loose_ends(&mut self, snap: Option<f64>, obstacles: &Obstacles) -> Vec<NearMiss> {
        let radius = snap.unwrap_or(0.0).max(NEAR_MISS);
        // Where several lines end, only a line right underneath counts: a bridge often starts beside the road below.
        let reach = |mesh: &Mesh, end: u32| if mesh.touching[end as usize].len() == 1 { radius } else { ON_LINE };
        let mut ends = self.streets.line_ends.clone();
        ends.sort_unstable();
        ends.dedup();
        let is_near = |end: u32, arc: &Arc| metres(arc.nearest(self.point(end)), self.point(end)) <= reach(self, end);
        let (ends, segments) = self.suspects(ends, radius, is_near);
        self.index(segments);
        let (mut misses, mut reported) = (Vec::new(), FxHashSet::default());
        for end in ends {
            let (point, reach) = (self.point(end), reach(self, end));
            let Some(&segment) = self.touching[end as usize].first() else { continue };
            let here = NearestPoint { segment, point, gap: 0.0 };
            let around = self.surroundings(here, SHORT_WAY + 3.0 * reach);
            let is_apart = |spot: &NearestPoint| {
                self.way(here, &around, *spot).is_none_or(|way| way.0 > SHORT_WAY + 3.0 * spot.gap)
            };
            let near = self.near(point).take(TRIED).take_while(|spot| spot.gap <= reach);
            let nearest = near
                .filter_map(|spot| self.joint(end, spot, obstacles))
                .filter(|spot| spot.gap <= reach)
                .find(is_apart);
            let Some(spot) = nearest else { continue };
            if snap.is_some_and(|snap| spot.gap <= snap.max(ON_LINE)) {
                let vertex = self.cut(spot.segment, spot.point);
                if metres(point, self.point(vertex)) < SAME_POINT {
                    self.merge(end, vertex);
                } else {
                    self.link([end, vertex], self.streets.segments[segment].rate);
                }
                continue;
            }
            // Two ends that face each other are one place.
            let faces = |other: &u32| reported.contains(other) && metres(self.point(*other), point) <= 2.0 * NEAR_MISS;
            if spot.gap <= NEAR_MISS && !self.ends(spot.segment).iter().any(faces) {
                reported.insert(end);
                misses.push(NearMiss { position: self.streets.vertices[end as usize], gap: spot.gap });
            }
        }
        misses
    }

    /// Where an end may join the segment of a spot. Between levels, and on a bridge or in a tunnel, only dead ends meet.
    fn joint(&self, end: u32, spot: NearestPoint, obstacles: &Obstacles) -> Option<NearestPoint> {
        let (level, point) = (obstacles.level_in(self, spot.segment), self.point(end));
        let is_level = self.touching[end as usize].iter().any(|&own| obstacles.level_in(self, own) == level);
        let joint = if is_level && !level.is_enclosed {
            spot
        } else {
            let dead_ends =
                self.ends(spot.segment).into_iter().filter(|&other| self.touching[other as usize].len() == 1);
            let at =
                |other: u32| NearestPoint { point: self.point(other), gap: metres(point, self.point(other)), ..spot };
            dead_ends.map(at).min_by(|a, b| a.gap.total_cmp(&b.gap))?
        };
        obstacles.crossings([point, joint.point].map(on_globe)).next().is_none().then_some(joint)
    }
}
