//! The geometry of digs, in closed form: ducts as straight chords in space, and the part of one that lies near another.

use rstar::primitives::{GeomWithData, Line};

use super::drawn::between;
use crate::gis::{Point, in_space, metres};
use crate::streets::{Graph, dot, minus};

/// A longer segment is cut up, so that no chord runs more than a millimetre under the ground.
const LONGEST_CHORD: f64 = 100.0;

/// A straight part of a duct.
#[derive(Clone, Copy)]
pub(crate) struct Chord {
    pub duct: u32,
    pub ends: [Point; 2],
    /// Where its ends lie, counted in the vertices of the duct's shape.
    vertices: [f64; 2],
}

/// Shares of a chord, from its first end.
pub(crate) type Span = [f64; 2];

impl Chord {
    pub fn metres(&self) -> f64 {
        metres(self.ends[0], self.ends[1])
    }

    pub fn at(&self, share: f64) -> Point {
        between(self.ends[0], self.ends[1], share)
    }

    pub fn vertex(&self, share: f64) -> f64 {
        self.vertices[0] + share * (self.vertices[1] - self.vertices[0])
    }

    pub fn part(&self, span: Span) -> Chord {
        Chord {
            duct: self.duct,
            ends: span.map(|share| self.at(share)),
            vertices: span.map(|share| self.vertex(share)),
        }
    }

    pub fn indexed(self) -> GeomWithData<Line<Point>, Chord> {
        GeomWithData::new(Line::new(self.ends[0], self.ends[1]), self)
    }
}

pub(crate) fn chords(graph: &Graph, ducts: impl Iterator<Item = usize>) -> impl Iterator<Item = Chord> {
    ducts.flat_map(move |duct| {
        graph.all[duct].shape.windows(2).zip(0..).flat_map(move |(ends, vertex): (_, u32)| {
            let vertices = [f64::from(vertex), f64::from(vertex + 1)];
            let whole = Chord { duct: duct as u32, ends: [in_space(ends[0]), in_space(ends[1])], vertices };
            let count = (whole.metres() / LONGEST_CHORD) as u32 + 1;
            let share = move |rank: u32| f64::from(rank) / f64::from(count);
            (0..count).map(move |rank| if count == 1 { whole } else { whole.part([share(rank), share(rank + 1)]) })
        })
    })
}

/// The `t` from 0 to 1 for which `offset + t * step` is no longer than `radius`.
fn no_longer(offset: Point, step: Point, radius: f64) -> Option<Span> {
    let (a, b, c) = (dot(step, step), dot(offset, step), dot(offset, offset) - radius * radius);
    if a < 1e-12 {
        return (c <= 0.0).then_some([0.0, 1.0]);
    }
    let root = Some(b * b - a * c).filter(|&square| square >= 0.0)?.sqrt();
    clipped([(-b - root) / a, (-b + root) / a], [0.0, 1.0])
}

fn clipped(span: Span, to: Span) -> Option<Span> {
    Some([span[0].max(to[0]), span[1].min(to[1])]).filter(|[from, to]| from <= to)
}

pub(super) fn within_ball([from, to]: [Point; 2], centre: Point, radius: f64) -> Option<Span> {
    no_longer(minus(from, centre), minus(to, from), radius)
}

/// The part of `chord` within `radius` of `other`. That region is a cylinder with two round caps, and is convex.
pub(super) fn within(chord: [Point; 2], other: [Point; 2], radius: f64) -> Option<Span> {
    let (axis, offset, step) = (minus(other[1], other[0]), minus(chord[0], other[0]), minus(chord[1], chord[0]));
    let square = dot(axis, axis);
    let cylinder = (square > 1e-12).then(|| {
        let (start, pace) = (dot(offset, axis) / square, dot(step, axis) / square);
        let across = |vector: Point, along: f64| minus(vector, axis.map(|part| part * along));
        let beside = no_longer(across(offset, start), across(step, pace), radius)?;
        if pace.abs() < 1e-12 {
            return (0.0..=1.0).contains(&start).then_some(beside);
        }
        let (first, second) = (-start / pace, (1.0 - start) / pace);
        clipped(beside, [first.min(second), first.max(second)])
    });
    let parts = [cylinder.flatten(), within_ball(chord, other[0], radius), within_ball(chord, other[1], radius)];
    parts.into_iter().flatten().reduce(|a, b| [a[0].min(b[0]), a[1].max(b[1])])
}

/// The stretches between the ends of some spans, each with the items whose spans cover it, ascending and distinct.
pub(crate) fn sweep(spans: &[(u32, Span)], whole: Span, mut visit: impl FnMut(Span, &[u32])) {
    let inner = spans.iter().flat_map(|(_, span)| *span).filter(|&share| share > whole[0] && share < whole[1]);
    let mut marks: Vec<f64> = inner.chain(whole).collect();
    marks.sort_by(f64::total_cmp);
    marks.dedup();
    let mut items = Vec::new();
    for stretch in marks.windows(2) {
        let middle = stretch[0].midpoint(stretch[1]);
        items.clear();
        items.extend(spans.iter().filter(|(_, [from, to])| (*from..=*to).contains(&middle)).map(|(item, _)| *item));
        items.sort_unstable();
        items.dedup();
        visit([stretch[0], stretch[1]], &items);
    }
}
