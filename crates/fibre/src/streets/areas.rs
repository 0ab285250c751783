//! Areas that may not be dug in. Their edges are straight in longitude and latitude, as RFC 7946 has it.

use rstar::primitives::{GeomWithData, Line, Rectangle};
use rstar::{AABB, RTree};

use super::segments::{Segment, Streets};
use crate::gis::{Position, in_space, metres};

/// A point this many degrees from an edge, about 5 cm, is outside. So a street that bounds an area stays usable.
const ON_EDGE: f64 = 5e-7;
/// A piece of street shorter than this many metres is not kept at the edge of an area.
const SLIVER: f64 = 0.3;
/// A drop may have this many metres in an area or past a barrier, whose edges are not known better.
pub(super) const GRAZE: f64 = 0.1;

/// The edges of one polygon, those of its holes among them.
struct Outline(RTree<Line<Position>>);

impl Outline {
    fn contains(&self, point @ [x, y]: Position) -> bool {
        let crosses = |edge: &&Line<Position>| {
            let (a, b) = (edge.from, edge.to);
            (a[1] > y) != (b[1] > y) && a[0] + (y - a[1]) / (b[1] - a[1]) * (b[0] - a[0]) > x
        };
        let eastwards = self.0.locate_in_envelope_intersecting(AABB::from_corners(point, [720.0, y]));
        eastwards.filter(crosses).count() % 2 == 1
            && self.0.locate_within_distance(point, ON_EDGE * ON_EDGE).next().is_none()
    }

    /// The stretches of a segment that are inside, as shares of it.
    fn inside(&self, a: Position, b: Position) -> impl Iterator<Item = [f64; 2]> {
        let near = self.0.locate_in_envelope_intersecting(AABB::from_corners(a, b));
        let mut marks: Vec<f64> = near.filter_map(|edge| crossing(a, b, edge)).chain([0.0, 1.0]).collect();
        marks.sort_by(f64::total_cmp);
        let stretches = (1..marks.len()).map(move |rank| [marks[rank - 1], marks[rank]]);
        stretches.filter(move |&[from, to]| self.contains(at_share(a, b, (from + to) / 2.0)))
    }
}

/// The share of the way from `a` to `b` at which it crosses an edge.
pub(super) fn crossing(a: Position, b: Position, edge: &Line<Position>) -> Option<f64> {
    let cross = |u: Position, v: Position| u[0] * v[1] - u[1] * v[0];
    let way = |from: Position, to: Position| [to[0] - from[0], to[1] - from[1]];
    let (own, other, apart) = (way(a, b), way(edge.from, edge.to), way(a, edge.from));
    let (share, on_edge) = (cross(apart, other) / cross(own, other), cross(apart, own) / cross(own, other));
    // A crossing that is found twice does no harm, and a missed corner would.
    (share > 0.0 && share < 1.0 && (-1e-6..=1.0 + 1e-6).contains(&on_edge)).then_some(share)
}

fn at_share(a: Position, b: Position, share: f64) -> Position {
    [0, 1].map(|axis| a[axis] + share * (b[axis] - a[axis]))
}

/// A segment across 180 degrees gets longitudes beyond that.
pub(super) fn unwrapped(ends: [Position; 2]) -> [Position; 2] {
    let wraps = (ends[0][0] - ends[1][0]).abs() > 180.0;
    ends.map(|[lon, lat]| [if wraps && lon < 0.0 { lon + 360.0 } else { lon }, lat])
}

/// The union of some polygons.
pub(crate) struct Areas {
    outlines: Vec<Outline>,
    bounds: RTree<GeomWithData<Rectangle<Position>, usize>>,
}

impl Areas {
    /// Each polygon is its rings, which need not be closed.
    pub fn new(polygons: Vec<Vec<Vec<Position>>>) -> Areas {
        let (mut outlines, mut bounds) = (Vec::new(), Vec::new());
        for rings in polygons {
            let edges = rings.iter().flat_map(|ring| ring.iter().zip(ring.iter().cycle().skip(1)));
            // An edge from -180 to 180 is that of a mask over the whole world.
            let wraps = edges.clone().any(|(a, b)| (a[0] - b[0]).abs() > 180.0 && (a[0] - b[0]).abs() < 360.0);
            let east = |&[lon, lat]: &Position| [if wraps && lon < 0.0 { lon + 360.0 } else { lon }, lat];
            let edges = edges.filter(|(a, b)| a != b).map(|(a, b)| Line::new(east(a), east(b)));
            let edges = RTree::bulk_load(edges.collect());
            if edges.size() > 0 {
                bounds.push(GeomWithData::new(Rectangle::from_aabb(edges.root().envelope()), outlines.len()));
                outlines.push(Outline(edges));
            }
        }
        Areas { outlines, bounds: RTree::bulk_load(bounds) }
    }

    pub fn edges(&self) -> impl Iterator<Item = [Position; 2]> {
        self.outlines.iter().flat_map(|outline| &outline.0).map(|edge| [edge.from, edge.to])
    }

    /// The stretches of a segment that are in some area, as shares of it: in order, and apart.
    fn inside(&self, ends: [Position; 2]) -> Vec<[f64; 2]> {
        let mut stretches = Vec::new();
        for turn in [-360.0, 0.0, 360.0] {
            let [a, b] = unwrapped(ends).map(|[lon, lat]| [lon + turn, lat]);
            for near in self.bounds.locate_in_envelope_intersecting(AABB::from_corners(a, b)) {
                stretches.extend(self.outlines[near.data].inside(a, b));
            }
        }
        stretches.sort_by(|a, b| a[0].total_cmp(&b[0]));
        stretches.dedup_by(|next, kept| {
            let overlaps = next[0] <= kept[1] + 1e-9;
            kept[1] = if overlaps { kept[1].max(next[1]) } else { kept[1] };
            overlaps
        });
        stretches
    }

    pub fn contains(&self, position: Position) -> bool {
        !self.inside([position; 2]).is_empty()
    }

    pub fn metres_inside(&self, ends: [Position; 2]) -> f64 {
        self.inside(ends).iter().map(|[from, to]| to - from).sum::<f64>() * metres(in_space(ends[0]), in_space(ends[1]))
    }

    /// Ends every street at the edge of the areas. Existing ducts pass through.
    pub(super) fn cut(&self, streets: &mut Streets) {
        for segment @ Segment { ends, rate, .. } in std::mem::take(&mut streets.segments) {
            let positions = ends.map(|end| streets.vertices[end as usize]);
            let inside = if rate.is_built { Vec::new() } else { self.inside(positions) };
            if inside.is_empty() {
                streets.segments.push(segment);
                continue;
            }
            let ([a, b], length) = (unwrapped(positions), metres(in_space(positions[0]), in_space(positions[1])));
            let marks = [&[0.0], inside.as_flattened(), &[1.0]].concat();
            for outside in marks.chunks(2).filter(|outside| (outside[1] - outside[0]) * length >= SLIVER) {
                let ends = [0, 1].map(|side| {
                    if outside[side] == side as f64 {
                        return ends[side];
                    }
                    let [lon, lat] = at_share(a, b, outside[side]);
                    let position = [if lon > 180.0 { lon - 360.0 } else { lon }, lat];
                    streets.vertices.push(position.map(|degrees| (degrees * 1e9).round() / 1e9));
                    streets.vertices.len() as u32 - 1
                });
                streets.segments.push(Segment { ends, ..segment });
            }
        }
    }
}
