//! The geometry of lines that were drawn or edited elsewhere.

use crate::gis::{Point, Position, in_space, metres, on_globe};

/// Metres by which a line may miss a site or a street. More forgives coarser coordinates, and confuses nearer streets.
pub(crate) const TOLERANCE: f64 = 0.15;

/// How far along a segment its nearest point to `point` is, from 0 to 1, and the metres to there.
pub(crate) fn nearest_on(a: Point, b: Point, point: Point) -> (f64, f64) {
    let dot = |u: Point, v: Point| (0..3).map(|axis| (u[axis] - a[axis]) * (v[axis] - a[axis])).sum::<f64>();
    let share = if a == b { 0.0 } else { (dot(point, b) / dot(b, b)).clamp(0.0, 1.0) };
    // A long segment's chord runs under the ground.
    let (near, norm) = (between(a, b, share), |point: Point| point.iter().map(|axis| axis * axis).sum::<f64>().sqrt());
    let lift = norm(point) / norm(near);
    (share, metres(near.map(|axis| axis * lift), point))
}

pub(crate) fn between(a: Point, b: Point, share: f64) -> Point {
    std::array::from_fn(|axis| a[axis] + share * (b[axis] - a[axis]))
}

/// Whether two lines take the same way, in either direction, whatever vertices they have along straight stretches.
pub(crate) fn is_same_line(one: &[Position], other: &[Position]) -> bool {
    let points = |line: &[Position]| line.iter().copied().map(in_space).collect::<Vec<_>>();
    let (one, mut other) = (points(one), points(other));
    let follows = |mut one: &[Point], mut other: &[Point]| {
        let Some(mut here) = one.first().copied() else { return false };
        while let (Some(&a), Some(&b)) = (one.first(), other.first()) {
            let is_first = metres(here, a) <= metres(here, b);
            let (nearer, farther) = if is_first { (a, b) } else { (b, a) };
            if nearest_on(here, farther, nearer).1 > 2.0 * TOLERANCE {
                return false;
            }
            (here, one, other) = (nearer, &one[usize::from(is_first)..], &other[usize::from(!is_first)..]);
        }
        one.iter().chain(other).all(|&point| metres(here, point) <= 2.0 * TOLERANCE)
    };
    follows(&one, &other) || {
        other.reverse();
        follows(&one, &other)
    }
}

/// Cuts a line into one part for each leg, as it reaches its stops in order; or gives the stop that it misses.
pub(crate) fn cut_at_stops(line: &[Position], stops: &[Position]) -> Result<Vec<Vec<Position>>, usize> {
    let points: Vec<Point> = line.iter().copied().map(in_space).collect();
    let is_at = |point: Option<&Point>, stop: usize| {
        point.is_some_and(|&point| metres(point, in_space(stops[stop])) <= TOLERANCE)
    };
    let last = stops.len() - 1;
    if !is_at(points.first(), 0) {
        return Err(0);
    }
    let (mut parts, mut next, mut here) = (Vec::new(), 1, line[0]);
    for (stop, &position) in stops.iter().enumerate().take(last).skip(1) {
        let (site, mut part, mut point) = (in_space(position), vec![here], in_space(here));
        loop {
            let apart = metres(point, site);
            // A site may be nearer to its street than the tolerance, and the line is then followed right up to it.
            if apart <= TOLERANCE && points.get(next).is_none_or(|&onward| metres(onward, site) >= apart) {
                break;
            }
            let &onward = points.get(next).ok_or(stop)?;
            let (share, aside) = nearest_on(point, onward, site);
            if aside <= TOLERANCE && apart.min(metres(onward, site)) > TOLERANCE {
                here = on_globe(between(point, onward, share));
                part.push(here);
                break;
            }
            (here, point, next) = (line[next], onward, next + 1);
            part.push(here);
        }
        parts.push(part);
    }
    parts.push([&[here], &line[next..]].concat());
    if is_at(points.last(), last) { Ok(parts) } else { Err(last) }
}
