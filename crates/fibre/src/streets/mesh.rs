//! Streets while they are being joined up: segments that can be searched, split and added to.

use std::cmp::Reverse;
use std::collections::BinaryHeap;

use indexmap::IndexMap;
use rstar::primitives::GeomWithData;
use rstar::{AABB, PointDistance, RTree, RTreeObject};
use rustc_hash::{FxBuildHasher, FxHashMap};

use super::segments::{Rate, Segment, Streets};
use crate::gis::{Point, in_space, metres, on_globe};

/// Points this many metres apart are one. `check` could not tell a shorter segment from none.
pub(crate) const SAME_POINT: f64 = 0.3;

pub(crate) fn dot(a: Point, b: Point) -> f64 {
    a[0] * b[0] + a[1] * b[1] + a[2] * b[2]
}

pub(crate) fn minus(a: Point, b: Point) -> Point {
    std::array::from_fn(|axis| a[axis] - b[axis])
}

/// The point of the ground above `point`, which is as far from the centre as `like`.
fn lifted(point: Point, like: Point) -> Point {
    let lift = (dot(like, like) / dot(point, point).max(1e-9)).sqrt();
    point.map(|axis| axis * lift)
}

/// A point of the great circle from `a` to `b`.
pub(super) fn between(a: Point, b: Point, share: f64) -> Point {
    lifted(std::array::from_fn(|axis| a[axis] + share * (b[axis] - a[axis])), a)
}

/// A segment as an arc of a great circle.
#[derive(PartialEq)]
pub(crate) struct Arc {
    pub segment: usize,
    pub ends: [Point; 2],
}

impl Arc {
    /// The cosine of its angle with the way between two points, in whichever direction.
    pub fn alignment(&self, [a, b]: [Point; 2]) -> f64 {
        let (own, other) = (minus(self.ends[1], self.ends[0]), minus(b, a));
        dot(own, other).abs() / (dot(own, own) * dot(other, other)).sqrt()
    }

    pub fn nearest(&self, point: Point) -> Point {
        let ([a, b], chord) = (self.ends, minus(self.ends[1], self.ends[0]));
        let normal: Point = std::array::from_fn(|axis| {
            let (next, last) = ((axis + 1) % 3, (axis + 2) % 3);
            a[next] * chord[last] - a[last] * chord[next]
        });
        let aside = dot(minus(point, a), normal) / dot(normal, normal);
        let foot = lifted(minus(point, normal.map(|axis| axis * aside)), a);
        let end = if metres(point, a) <= metres(point, b) { a } else { b };
        let is_within = (0.0..=dot(chord, chord)).contains(&dot(minus(foot, a), chord));
        if is_within && metres(point, foot) < metres(point, end) && dot(foot, between(a, b, 0.5)) > 0.0 {
            foot
        } else {
            end
        }
    }
}

impl RTreeObject for Arc {
    type Envelope = AABB<Point>;

    /// The chord's, widened by how far the arc rises above it.
    fn envelope(&self) -> AABB<Point> {
        let [a, b] = self.ends;
        let middle: Point = std::array::from_fn(|axis| (a[axis] + b[axis]) / 2.0);
        let rise = dot(a, a).sqrt() - dot(middle, middle).sqrt() + 1e-3;
        let corner = |pick: fn(f64, f64) -> f64, by: f64| std::array::from_fn(|axis| pick(a[axis], b[axis]) + by);
        AABB::from_corners(corner(f64::min, -rise), corner(f64::max, rise))
    }
}

impl PointDistance for Arc {
    fn distance_2(&self, point: &Point) -> f64 {
        let gap = minus(self.nearest(*point), *point);
        dot(gap, gap).max(self.envelope().distance_2(point))
    }
}

/// The point of a segment that is nearest to another, which is `gap` metres away.
#[derive(Clone, Copy)]
pub(crate) struct NearestPoint {
    pub segment: usize,
    pub point: Point,
    pub gap: f64,
}

/// The vertices near a source, each with its metres and the segment by which it was reached.
pub(super) type Surroundings = FxHashMap<u32, (f64, Option<usize>)>;

pub(crate) struct Mesh {
    pub streets: Streets,
    pub points: Vec<Point>,
    /// Per vertex, its segments.
    pub touching: Vec<Vec<usize>>,
    index: RTree<Arc>,
    has_changed: bool,
}

impl Mesh {
    /// No segment is found by [`Mesh::near`] until it is [indexed](Mesh::index) or changed.
    pub fn new(streets: Streets) -> Mesh {
        let mut touching = vec![Vec::new(); streets.vertices.len()];
        for (index, segment) in streets.segments.iter().enumerate() {
            segment.ends.iter().for_each(|&end| touching[end as usize].push(index));
        }
        let points = streets.vertices.iter().copied().map(in_space).collect();
        Mesh { streets, points, touching, index: RTree::new(), has_changed: false }
    }

    pub fn index(&mut self, segments: impl IntoIterator<Item = usize>) {
        self.index = RTree::bulk_load(segments.into_iter().map(|segment| self.arc(segment)).collect());
    }

    pub fn ends(&self, segment: usize) -> [u32; 2] {
        self.streets.segments[segment].ends
    }

    pub fn point(&self, vertex: u32) -> Point {
        self.points[vertex as usize]
    }

    pub fn arc(&self, segment: usize) -> Arc {
        Arc { segment, ends: self.ends(segment).map(|end| self.point(end)) }
    }

    /// Nearest first.
    pub fn near(&self, point: Point) -> impl Iterator<Item = NearestPoint> {
        self.index.nearest_neighbor_iter(point).map(move |arc| {
            let nearest = arc.nearest(point);
            NearestPoint { segment: arc.segment, point: nearest, gap: metres(point, nearest) }
        })
    }

    /// Those of some vertices that pass a `test` with a segment that is within `radius` metres and not their own; and
    /// those segments. Indexing the vertices is far quicker than indexing every segment.
    pub fn suspects(
        &self,
        vertices: Vec<u32>,
        radius: f64,
        test: impl Fn(u32, &Arc) -> bool,
    ) -> (Vec<u32>, Vec<usize>) {
        let index: RTree<GeomWithData<Point, u32>> = RTree::bulk_load(
            vertices.into_iter().map(|vertex| GeomWithData::new(self.point(vertex), vertex)).collect(),
        );
        let (mut vertices, mut segments) = (Vec::new(), Vec::new());
        for segment in 0..self.streets.segments.len() {
            let (arc, own, known) = (self.arc(segment), self.ends(segment), vertices.len());
            let bounds = arc.envelope();
            let bounds =
                AABB::from_corners(bounds.lower().map(|low| low - radius), bounds.upper().map(|high| high + radius));
            let others = index.locate_in_envelope(bounds).map(|vertex| vertex.data);
            vertices.extend(others.filter(|vertex| !own.contains(vertex) && test(*vertex, &arc)));
            if vertices.len() > known {
                segments.push(segment);
            }
        }
        vertices.sort_unstable();
        vertices.dedup();
        (vertices, segments)
    }

    /// What lies within `limit` metres of a spot, along the segments.
    pub fn surroundings(&self, from: NearestPoint, limit: f64) -> Surroundings {
        // Lengths are not negative, so their bits order as they do.
        let start = |end: u32| Reverse((metres(from.point, self.point(end)).to_bits(), end, None));
        let (mut queue, mut found) = (BinaryHeap::from(self.ends(from.segment).map(start)), Surroundings::default());
        while let Some(Reverse((bits, vertex, by))) = queue.pop().filter(|next| f64::from_bits(next.0.0) <= limit) {
            if let std::collections::hash_map::Entry::Vacant(entry) = found.entry(vertex) {
                let length = entry.insert((f64::from_bits(bits), by)).0;
                for &segment in &self.touching[vertex as usize] {
                    let other = self.ends(segment)[0] ^ self.ends(segment)[1] ^ vertex;
                    let length = length + metres(self.point(vertex), self.point(other));
                    queue.push(Reverse((length.to_bits(), other, Some(segment))));
                }
            }
        }
        found
    }

    /// The metres of the shortest way between two spots, and the vertex by which it enters the second's segment.
    pub fn way(&self, from: NearestPoint, around: &Surroundings, to: NearestPoint) -> Option<(f64, Option<u32>)> {
        if from.segment == to.segment {
            return Some((metres(from.point, to.point), None));
        }
        let by = |end: u32| Some((around.get(&end)?.0 + metres(self.point(end), to.point), Some(end)));
        self.ends(to.segment).into_iter().filter_map(by).min_by(|a, b| a.0.total_cmp(&b.0))
    }

    pub fn add_vertex(&mut self, point: Point) -> u32 {
        self.streets.vertices.push(on_globe(point));
        self.points.push(point);
        self.touching.push(Vec::new());
        self.points.len() as u32 - 1
    }

    /// Adds a segment that is in no street.
    pub fn link(&mut self, ends: [u32; 2], rate: Rate) {
        self.add(Segment { ends, rate, street: None });
    }

    fn add(&mut self, new: Segment) {
        let ends = new.ends;
        if ends[0] != ends[1] {
            let segment = self.streets.segments.len();
            self.streets.segments.push(new);
            ends.iter().for_each(|&end| self.touching[end as usize].push(segment));
            self.index.insert(self.arc(segment));
            self.has_changed = true;
        }
    }

    /// Makes a segment end at `to` in place of `from`.
    pub fn move_end(&mut self, segment: usize, from: u32, to: u32) {
        self.index.remove(&self.arc(segment));
        self.streets.segments[segment].ends = self.ends(segment).map(|end| if end == from { to } else { end });
        self.touching[from as usize].retain(|&other| other != segment);
        self.touching[to as usize].push(segment);
        self.index.insert(self.arc(segment));
        self.has_changed = true;
    }

    /// The vertex at a point of a segment. If that splits it, its number stays with the part at its first end.
    pub fn cut(&mut self, segment: usize, point: Point) -> u32 {
        let ends = self.ends(segment);
        let gap = |end| metres(self.point(end), point);
        let nearer = ends[usize::from(gap(ends[1]) < gap(ends[0]))];
        if gap(nearer) < SAME_POINT {
            return nearer;
        }
        let vertex = self.add_vertex(point);
        self.split(segment, vertex);
        vertex
    }

    /// Leads a segment through a vertex.
    pub fn split(&mut self, segment: usize, vertex: u32) {
        let whole @ Segment { ends, .. } = self.streets.segments[segment];
        self.move_end(segment, ends[1], vertex);
        self.add(Segment { ends: [vertex, ends[1]], ..whole });
    }

    /// Makes all that ends at one vertex end at another.
    pub fn merge(&mut self, from: u32, to: u32) {
        for segment in self.touching[from as usize].clone() {
            self.move_end(segment, from, to);
        }
    }

    /// Two segments that have come to join the same vertices are one trench.
    pub fn finish(mut self) -> Streets {
        if self.has_changed {
            let mut distinct = IndexMap::<[u32; 2], Segment, FxBuildHasher>::default();
            for segment @ Segment { ends: [a, b], rate, .. } in self.streets.segments {
                if a != b {
                    distinct.entry([a.min(b), a.max(b)]).or_insert(segment).rate.lower_to(rate);
                }
            }
            self.streets.segments = distinct.into_values().collect();
        }
        self.streets
    }
}
