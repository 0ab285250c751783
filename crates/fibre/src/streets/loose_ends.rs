//! Line ends that nearly meet another line: found, and joined if the planner says so.

use rstar::primitives::GeomWithData;
use rstar::{AABB, RTree, RTreeObject};
use rustc_hash::FxHashSet;

use super::mesh::{Mesh, NearestPoint, SAME_POINT};
use crate::gis::{Point, Position, metres};

/// A dead end this many metres from another line is reported. More would report real dead ends beside a pavement.
const NEAR_MISS: f64 = 1.0;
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
    pub(super) fn join_loose_ends(&mut self, snap: Option<f64>) -> Vec<NearMiss> {
        let radius = snap.unwrap_or(0.0).max(NEAR_MISS);
        // Where several lines end, only a line right underneath counts: a bridge often starts beside the road below.
        let reach = |mesh: &Mesh, end: u32| if mesh.touching[end as usize].len() == 1 { radius } else { ON_LINE };
        let (ends, segments) = self.suspects(radius, |end| reach(self, end));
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
            let nearest = self.near(point).take(TRIED).take_while(|spot| spot.gap <= reach).find(is_apart);
            let Some(spot) = nearest else { continue };
            if snap.is_some_and(|snap| spot.gap <= snap.max(ON_LINE)) {
                let vertex = self.cut(spot.segment, spot.point);
                if metres(point, self.point(vertex)) < SAME_POINT {
                    self.touching[end as usize].clone().into_iter().for_each(|own| self.move_end(own, end, vertex));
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

    /// The ends that have a segment of another vertex within their reach, and those segments. Indexing the ends is far
    /// quicker than indexing every segment.
    fn suspects(&self, radius: f64, reach: impl Fn(u32) -> f64) -> (Vec<u32>, Vec<usize>) {
        let mut ends = self.streets.line_ends.clone();
        ends.sort_unstable();
        ends.dedup();
        let index: RTree<GeomWithData<Point, u32>> =
            RTree::bulk_load(ends.into_iter().map(|end| GeomWithData::new(self.point(end), end)).collect());
        let (mut ends, mut segments) = (Vec::new(), Vec::new());
        for segment in 0..self.streets.segments.len() {
            let (arc, own, known) = (self.arc(segment), self.ends(segment), ends.len());
            let bounds = arc.envelope();
            let bounds =
                AABB::from_corners(bounds.lower().map(|low| low - radius), bounds.upper().map(|high| high + radius));
            let others = index.locate_in_envelope(bounds).filter(|end| !own.contains(&end.data));
            ends.extend(
                others
                    .filter(|end| metres(arc.nearest(*end.geom()), *end.geom()) <= reach(end.data))
                    .map(|end| end.data),
            );
            if ends.len() > known {
                segments.push(segment);
            }
        }
        ends.sort_unstable();
        ends.dedup();
        (ends, segments)
    }
}
