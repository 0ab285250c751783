//! Lays existing ducts over streets that were drawn without regard to them.
//!
//! Where a duct runs along a street, the street becomes the duct, so that the two are never taken for separate ways.
//! Which street that is comes from map matching (Newson and Krumm, 2009). Each duct is matched to the ducts before it too.

use std::collections::BTreeMap;

use rustc_hash::FxHashMap;

use super::mesh::{Mesh, NearestPoint, between};
use super::obstacles::Obstacles;
use super::segments::{Rate, Streets};
use crate::gis::{Point, metres};

/// A duct within this many metres of a line is joined to it. A duct under the pavement is that far from the centre line.
const DUCT_TOLERANCE: f64 = 10.0;
/// Metres between the samples of a duct. Fewer follow corners better, and take longer.
const STEP: f64 = 5.0;
/// How many of the segments near a sample it may be matched to.
const CANDIDATES: usize = 6;
/// What it counts, in metres, to change to a line that no short way leads to. Less hops between a road and its pavement.
const HOP: f64 = 100.0;
/// A duct crosses a line, and does not follow it, if it advances along it by less than this share: the cosine of 30°.
const CROSSING: f64 = 0.866;
/// A duct's dead end is kept if it is this many metres from the line that the duct has become.
const SHORTEST_SPUR: f64 = 1.0;

struct Sample {
    point: Point,
    is_vertex: bool,
    /// The lines that it may lie on; once it is matched, only the one that it does.
    spots: Vec<NearestPoint>,
}

/// Part of a segment, between two of its points.
type Part = (usize, [Point; 2]);

/// The vertices of each run of duct from one junction or change of price to the next.
fn runs(ducts: &Mesh) -> Vec<(Vec<u32>, Rate)> {
    let segments = &ducts.streets.segments;
    let onward = |vertex: u32, segment: usize| match ducts.touching[vertex as usize][..] {
        [a, b] if segments[a].rate == segments[b].rate => Some(a ^ b ^ segment),
        _ => None,
    };
    let (mut runs, mut is_taken) = (Vec::new(), vec![false; segments.len()]);
    for first in 0..segments.len() {
        if std::mem::replace(&mut is_taken[first], true) {
            continue;
        }
        let mut run = Vec::new();
        for mut vertex in segments[first].ends {
            run.reverse();
            run.push(vertex);
            let mut segment = first;
            while let Some(next) = onward(vertex, segment).filter(|&next| !std::mem::replace(&mut is_taken[next], true))
            {
                (vertex, segment) = (vertex ^ segments[next].ends[0] ^ segments[next].ends[1], next);
                run.push(vertex);
            }
        }
        runs.push((run, segments[first].rate));
    }
    runs
}

impl Mesh {
    pub(super) fn lay_existing(&mut self, ducts: Streets, obstacles: &Obstacles) {
        self.index(0..self.streets.segments.len());
        let ducts = Mesh::new(ducts);
        // Where each junction of the ducts has come to lie.
        let (mut placed, mut dead_ends) = (FxHashMap::<u32, u32>::default(), Vec::new());
        for (run, rate) in runs(&ducts) {
            let mut samples =
                self.sample(&run.iter().map(|&vertex| ducts.point(vertex)).collect::<Vec<_>>(), obstacles);
            let (ends, last) = ([run[0], run[run.len() - 1]], samples.len() - 1);
            let fixed = ends.map(|end| placed.get(&end).and_then(|&vertex| self.spot_at(vertex)));
            for (rank, spot) in [0, last].into_iter().zip(fixed) {
                spot.into_iter().for_each(|spot| samples[rank].spots = vec![spot]);
            }
            samples.chunk_by_mut(both_near).for_each(|stretch| self.choose(stretch));
            self.keep_to_portals(&mut samples, fixed.map(|spot| spot.is_some()), obstacles);
            let samples = without_crossings(samples, fixed.map(|spot| spot.is_some()));
            for (end, vertex) in ends.into_iter().zip(self.lay(&samples, rate, ends[0] == ends[1])) {
                placed.insert(end, vertex);
                if ducts.touching[end as usize].len() == 1 {
                    dead_ends.push((ducts.point(end), rate));
                }
            }
        }
        // A lead-in that is shorter than the tolerance is still there to be used.
        for (point, rate) in dead_ends {
            let is_open = |spot: &NearestPoint| !obstacles.level_in(self, spot.segment).is_enclosed;
            let nearest = self.near(point).next().filter(is_open).filter(|spot| spot.gap >= SHORTEST_SPUR);
            if let Some(spot) =
                nearest.filter(|spot| self.streets.segments[spot.segment].rate.is_built || self.is_built_at(*spot))
            {
                let ends = [self.cut(spot.segment, spot.point), self.add_vertex(point)];
                self.link(ends, rate);
            }
        }
    }

    /// A duct is on a bridge or in a tunnel only if it gets there along the street. Otherwise it lies below or above.
    fn keep_to_portals(&self, samples: &mut [Sample], fixed: [bool; 2], obstacles: &Obstacles) {
        let is_enclosed = |sample: &Sample| {
            sample.spots.first().is_some_and(|spot| obstacles.level_in(self, spot.segment).is_enclosed)
        };
        let (mut first, count) = (0, samples.len());
        while first < count {
            let end = first + samples[first..].iter().take_while(|sample| is_enclosed(sample)).count();
            let leads_on = |rank: usize| {
                rank == 0 || rank == count || self.parts_between(&samples[rank - 1], &samples[rank]).is_some()
            };
            if first < end && !(leads_on(first) && leads_on(end)) {
                let loose = first.max(usize::from(fixed[0]))..end.min(count - usize::from(fixed[1]));
                loose.for_each(|rank| samples[rank].spots.clear());
            }
            first = end + 1;
        }
    }

    /// Whether an existing duct ends at a spot.
    fn is_built_at(&self, spot: NearestPoint) -> bool {
        let ends =
            self.ends(spot.segment).into_iter().filter(|&end| metres(self.point(end), spot.point) < SHORTEST_SPUR);
        ends.flat_map(|end| &self.touching[end as usize]).any(|&segment| self.streets.segments[segment].rate.is_built)
    }

    fn spot_at(&self, vertex: u32) -> Option<NearestPoint> {
        Some(NearestPoint { segment: *self.touching[vertex as usize].first()?, point: self.point(vertex), gap: 0.0 })
    }

    /// Every vertex, and points between them: close together near other lines, and far apart in open country.
    fn sample(&self, line: &[Point], obstacles: &Obstacles) -> Vec<Sample> {
        let mut samples = Vec::new();
        let mut take = |point: Point, is_vertex: bool, ends: &[Point]| {
            let passes = |spot: &NearestPoint| {
                obstacles.level_in(self, spot.segment).is_enclosed
                    && self.arc(spot.segment).alignment([ends[0], ends[1]]) < CROSSING
            };
            let mut near = self.near(point).take(CANDIDATES).peekable();
            let clearance = near.peek().map_or(f64::INFINITY, |spot| spot.gap - DUCT_TOLERANCE);
            samples.push(Sample {
                point,
                is_vertex,
                spots: near.take_while(|spot| spot.gap <= DUCT_TOLERANCE).filter(|spot| !passes(spot)).collect(),
            });
            clearance.max(STEP)
        };
        for ends in line.windows(2) {
            let (length, mut done) = (metres(ends[0], ends[1]), take(ends[0], true, ends));
            while done < length - STEP / 5.0 {
                done += take(between(ends[0], ends[1], done / length), false, ends);
            }
        }
        take(line[line.len() - 1], true, &line[line.len() - 2..]);
        samples
    }

    /// The longest way along the streets that can stand for the duct between two samples.
    fn longest_way(from: &Sample, to: &Sample) -> f64 {
        metres(from.point, to.point) + 3.0 * DUCT_TOLERANCE
    }

    /// Leaves each sample the spot that keeps nearest to the duct, with ways as long as the duct is (Viterbi).
    fn choose(&self, stretch: &mut [Sample]) {
        let mut costs: Vec<f64> = stretch[0].spots.iter().map(|spot| spot.gap).collect();
        let mut sources: Vec<Vec<usize>> = Vec::new();
        for pair in stretch.windows(2) {
            let (apart, limit) = (metres(pair[0].point, pair[1].point), Mesh::longest_way(&pair[0], &pair[1]));
            let mut best = vec![(f64::INFINITY, 0); pair[1].spots.len()];
            for (source, &from) in pair[0].spots.iter().enumerate() {
                let around = self.surroundings(from, limit);
                for (best, &to) in best.iter_mut().zip(&pair[1].spots) {
                    let way = self.way(from, &around, to).filter(|way| way.0 <= limit);
                    let cost = costs[source] + to.gap + way.map_or(HOP, |way| (way.0 - apart).abs());
                    *best = if cost < best.0 { (cost, source) } else { *best };
                }
            }
            costs = best.iter().map(|best| best.0).collect();
            sources.push(best.iter().map(|best| best.1).collect());
        }
        let Some(mut chosen) = (0..costs.len()).min_by(|&a, &b| costs[a].total_cmp(&costs[b])) else { return };
        for sample in stretch.iter_mut().rev() {
            sample.spots = vec![sample.spots[chosen]];
            chosen = sources.pop().map_or(0, |sources| sources[chosen]);
        }
    }

    /// The parts of streets between two matched samples, if a short way joins them.
    fn parts_between(&self, first: &Sample, second: &Sample) -> Option<Vec<Part>> {
        let (&from, &to, limit) = (first.spots.first()?, second.spots.first()?, Mesh::longest_way(first, second));
        let around = self.surroundings(from, limit);
        let Some(mut vertex) = self.way(from, &around, to).filter(|way| way.0 <= limit)?.1 else {
            return Some(vec![(from.segment, [from.point, to.point])]);
        };
        let mut parts = vec![(to.segment, [self.point(vertex), to.point])];
        while let Some(segment) = around[&vertex].1 {
            parts.push((segment, self.arc(segment).ends));
            vertex ^= self.ends(segment)[0] ^ self.ends(segment)[1];
        }
        parts.push((from.segment, [from.point, self.point(vertex)]));
        Some(parts)
    }

    /// Makes the streets that a run follows ducts, adds the rest of it, and returns the vertices at its ends.
    fn lay(&mut self, samples: &[Sample], rate: Rate, is_ring: bool) -> [u32; 2] {
        let ways: Vec<_> = samples.windows(2).map(|pair| self.parts_between(&pair[0], &pair[1])).collect();
        let (last, is_near) = (samples.len() - 1, |rank: usize| !samples[rank].spots.is_empty());
        // Those that a new segment starts or ends at.
        let is_needed = |rank: usize| {
            rank == 0
                || rank == last
                || match is_near(rank) {
                    true => ways[rank - 1].is_none() || ways[rank].is_none(),
                    false => samples[rank].is_vertex || is_near(rank - 1) || is_near(rank + 1),
                }
        };
        let needed: Vec<usize> = (0..=last).filter(|&rank| is_needed(rank)).collect();
        let mut changes = BTreeMap::<usize, Change>::new();
        for &(segment, ends) in ways.iter().flatten().flatten() {
            changes.entry(segment).or_default().parts.push(ends);
        }
        let mut vertices = vec![0; samples.len()];
        for &rank in &needed {
            match samples[rank].spots.first() {
                Some(spot) => changes.entry(spot.segment).or_default().cuts.push((spot.point, Some(rank))),
                None if rank == last && rank > 0 && is_ring && !is_near(0) => vertices[rank] = vertices[0],
                None => vertices[rank] = self.add_vertex(samples[rank].point),
            }
        }
        changes.into_iter().for_each(|(segment, change)| self.change(segment, change, rate, &mut vertices));
        for pair in needed.windows(2).filter(|pair| ways[pair[0]].is_none()) {
            self.link([vertices[pair[0]], vertices[pair[1]]], rate);
        }
        [vertices[0], vertices[last]]
    }

    fn change(&mut self, segment: usize, Change { mut parts, mut cuts }: Change, rate: Rate, vertices: &mut [u32]) {
        let start = self.arc(segment).ends[0];
        let along = |point: Point| metres(start, point);
        parts.iter_mut().for_each(|ends| ends.sort_by(|a, b| along(*a).total_cmp(&along(*b))));
        parts.sort_by(|a, b| along(a[0]).total_cmp(&along(b[0])));
        parts.dedup_by(|next, kept| {
            let overlaps = along(next[0]) <= along(kept[1]) + 1e-3;
            kept[1] = if overlaps && along(next[1]) > along(kept[1]) { next[1] } else { kept[1] };
            overlaps
        });
        parts.retain(|ends| along(ends[1]) - along(ends[0]) > 1e-3);
        cuts.extend(parts.iter().flatten().map(|&point| (point, None)));
        // From the far end, so that each cut is still in the part that keeps the segment's number.
        cuts.sort_by(|a, b| along(b.0).total_cmp(&along(a.0)));
        let first_new = self.streets.segments.len();
        for (point, rank) in cuts {
            let vertex = self.cut(segment, point);
            rank.into_iter().for_each(|rank| vertices[rank] = vertex);
        }
        for piece in [segment].into_iter().chain(first_new..self.streets.segments.len()) {
            let middle = self.arc(piece).ends.map(along).iter().sum::<f64>() / 2.0;
            let part = parts.get(parts.partition_point(|ends| along(ends[1]) < middle));
            if part.is_some_and(|ends| along(ends[0]) <= middle) {
                // Where the prices tie, the bill should still name the duct.
                let street = std::mem::replace(&mut self.streets.segments[piece].rate, rate);
                self.streets.segments[piece].rate.lower_to(street);
            }
        }
    }
}

/// What one run does to one segment.
#[derive(Default)]
struct Change {
    /// Those that become duct.
    parts: Vec<[Point; 2]>,
    /// Where a vertex is needed, and for which sample.
    cuts: Vec<(Point, Option<usize>)>,
}

fn both_near(a: &Sample, b: &Sample) -> bool {
    !a.spots.is_empty() && !b.spots.is_empty()
}

/// Where a duct only crosses or meets a line, keeps the one sample at which they join. The `fixed` ends stay.
fn without_crossings(mut samples: Vec<Sample>, fixed: [bool; 2]) -> Vec<Sample> {
    let (mut is_kept, count) = (Vec::new(), samples.len());
    for stretch in samples.chunk_by(both_near) {
        let is_steep = |pair: &[Sample]| {
            metres(pair[0].spots[0].point, pair[1].spots[0].point) < CROSSING * metres(pair[0].point, pair[1].point)
        };
        let (first, last) = (is_kept.len(), stretch.len() - 1);
        let joint = (last > 0 && stretch.len() < count && stretch.windows(2).all(is_steep)).then(|| match fixed {
            [true, _] if first == 0 => Some(0),
            [_, true] if first + stretch.len() == count => Some(last),
            _ => (0..=last).min_by(|&a, &b| stretch[a].spots[0].gap.total_cmp(&stretch[b].spots[0].gap)),
        });
        is_kept.extend((0..=last).map(|rank| joint.flatten().is_none_or(|joint| joint == rank)));
    }
    let mut is_kept = is_kept.into_iter();
    samples.retain(|_| is_kept.next() == Some(true));
    samples
}
