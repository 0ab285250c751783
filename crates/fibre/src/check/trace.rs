//! Follows a drawn line along the ducts of the street graph.
//!
//! Our own lines repeat the ducts' vertices, and are read off at once. Any other is walked one segment at a time, along
//! the ducts that stay within the tolerance of it.

use std::cell::OnceCell;

use rstar::RTree;
use rstar::primitives::{GeomWithData, Line};
use rustc_hash::FxHashSet;

use super::drawn::{TOLERANCE, between, cut_at_stops, nearest_on};
use crate::gis::{Point, Position, in_space, is_on_globe, metres, on_globe};
use crate::problem::{Leg, Site};
use crate::streets::{Duct, Exit, Graph};

/// Degrees within which a vertex is our own, after its way through text.
const SAME_DEGREES: f64 = 1e-11;
/// Metres within which the index is searched. It holds chords, and one of 10 km runs 2 m under the ground.
const SEARCH_RADIUS: f64 = 5.0;

/// A point of a duct.
#[derive(Clone, Copy)]
pub(crate) struct DuctPoint {
    pub duct: u32,
    /// Counts the vertices of its shape: 1.5 is halfway from the second to the third.
    pub at: f64,
}

#[derive(Clone, Copy)]
pub(crate) enum Place {
    On(DuctPoint),
    Off(Position),
}

#[derive(Clone, Copy)]
pub(crate) enum Piece {
    Along {
        duct: u32,
        from: f64,
        to: f64,
    },
    /// Straight, and in no duct of the graph.
    Across(Place, Place),
}

pub(crate) enum Traced {
    Ducts(Vec<Leg>),
    /// For each leg, its sites and its way.
    Pieces(Vec<(Site, Site, Vec<Piece>)>),
}

pub(crate) fn last_vertex(duct: &Duct) -> f64 {
    (duct.shape.len() - 1) as f64
}

pub(crate) fn position_at(duct: &Duct, at: f64) -> Position {
    if at.fract() == 0.0 { duct.shape[at as usize] } else { on_globe(point_at(duct, at)) }
}

pub(crate) fn point_at(duct: &Duct, at: f64) -> Point {
    between(in_space(duct.shape[at as usize]), in_space(duct.shape[at.ceil() as usize]), at.fract())
}

pub(crate) struct Tracer<'g> {
    graph: &'g Graph,
    /// Each street segment, by the point at which it starts.
    index: OnceCell<RTree<GeomWithData<Line<Point>, DuctPoint>>>,
}

impl<'g> Tracer<'g> {
    pub fn new(graph: &'g Graph) -> Tracer<'g> {
        Tracer { graph, index: OnceCell::new() }
    }

    fn duct(&self, duct: u32) -> &'g Duct {
        &self.graph.all[duct as usize]
    }

    /// The way of a line through its stops, or the stop that it misses. A line that was drawn backwards is turned.
    pub fn follow(&self, stops: &[Site], line: &mut [Position]) -> Result<Traced, Site> {
        for _ in 0..2 {
            if let Some(legs) = self.read_off(stops, line) {
                return Ok(Traced::Ducts(legs));
            }
            line.reverse();
        }
        let parts = parts(stops, line, |site| self.duct(site.0).shape[0])?;
        let leg = |(ends, part): (&[Site], _)| (ends[0], ends[1], self.walk_leg([ends[0].0, ends[1].0], part));
        Ok(Traced::Pieces(stops.windows(2).zip(parts).map(leg).collect()))
    }

    /// The legs of a line that repeats the ducts' own vertices.
    pub fn read_off(&self, stops: &[Site], line: &[Position]) -> Option<Vec<Leg>> {
        let is_same = |a: &Position, b: &Position| (0..2).all(|axis| (a[axis] - b[axis]).abs() <= SAME_DEGREES);
        // The vertex at which a duct ends, if the line takes it from this node and vertex.
        let take = |number: u32, node: u32, mut vertex: usize| {
            let Duct { ends, shape, .. } = self.duct(number);
            for rank in 0..shape.len() {
                let own = &shape[if ends[0] == node { rank } else { shape.len() - 1 - rank }];
                if !is_same(own, line.get(vertex)?) {
                    vertex += 1;
                    line.get(vertex).filter(|drawn| rank > 0 && is_same(own, drawn))?;
                }
            }
            Some((number, ends[0] ^ ends[1] ^ node, vertex))
        };
        let (mut legs, mut vertex, sites) = (Vec::new(), 0, self.graph.sites);
        // Sites in one position are linked to the first of them, which has the entries of a hub.
        let links = |site: u32| self.graph.exits(site).iter().filter(move |exit| (exit.to as usize) < sites);
        let has_entries = |site: u32| self.graph.exits(site).len() > 1 + links(site).count();
        for ends in stops.windows(2) {
            let (from, to, mut ducts) = (ends[0], ends[1], Vec::new());
            let link = |site: Site| links(site.0).find(|exit| self.duct(exit.duct).ends[0] == site.0);
            let first_of = |site: Site| link(site).map_or(site.0, |exit| exit.to);
            // The last leg must take whatever is left of the line.
            let is_direct = first_of(from) == first_of(to)
                && (legs.len() + 2 < stops.len()
                    || line.get(vertex..)?.iter().all(|rest| is_same(rest, &line[vertex])));

            let [start, end] = [from, to].map(|site| link(site).filter(|_| is_direct || has_entries(first_of(site))));
            ducts.extend(start.map(|exit| exit.duct));
            let (mut node, goal) = (start.map_or(from.0, |exit| exit.to), end.map_or(to.0, |exit| exit.to));
            let mut must_leave = !is_direct;
            while std::mem::take(&mut must_leave) || node != goal {
                let is_open = |exit: &&Exit| exit.to as usize >= sites || has_entries(exit.to);
                let exits =
                    self.graph.exits(node).iter().filter(|exit| (node as usize) >= sites || exit.to as usize >= sites);
                let arrival =
                    exits.clone().filter(|exit| exit.to == goal).find_map(|exit| take(exit.duct, node, vertex));
                let mut onward = exits.filter(is_open).filter_map(|exit| take(exit.duct, node, vertex));
                // Only the drop of a site that stands on its street has no length.
                let step = arrival
                    .or_else(|| onward.clone().find(|step| step.2 > vertex))
                    .or_else(|| onward.find(|step| step.0 == node))?;
                (node, vertex) = (step.1, step.2);
                ducts.push(step.0);
            }
            ducts.extend(end.map(|exit| exit.duct));
            legs.push(Leg { from, to, ducts });
        }
        line[vertex..].iter().all(|rest| is_same(rest, &line[vertex])).then_some(legs)
    }

    /// A point within the tolerance of a vertex is that vertex, so that rounding splits no duct.
    fn snapped(&self, spot: DuctPoint) -> DuctPoint {
        let (duct, at) = (self.duct(spot.duct), spot.at.round());
        if metres(point_at(duct, at), point_at(duct, spot.at)) <= TOLERANCE { DuctPoint { at, ..spot } } else { spot }
    }

    /// The streets under a point, nearest first.
    fn under(&self, point: Point) -> Vec<DuctPoint> {
        let index = self.index.get_or_init(|| {
            let segments = (self.graph.sites as u32..self.graph.open_ducts() as u32)
                .filter(|&duct| !self.graph.is_choice(duct as usize))
                .flat_map(|duct| {
                    self.duct(duct).shape.windows(2).zip(0..).map(move |(ends, at)| {
                        GeomWithData::new(
                            Line::new(in_space(ends[0]), in_space(ends[1])),
                            DuctPoint { duct, at: f64::from(at) },
                        )
                    })
                });
            RTree::bulk_load(segments.collect())
        });
        let near = index.locate_within_distance(point, SEARCH_RADIUS * SEARCH_RADIUS).filter_map(|segment| {
            let (share, apart) = nearest_on(segment.geom().from, segment.geom().to, point);
            (apart <= TOLERANCE)
                .then(|| (apart, self.snapped(DuctPoint { at: segment.data.at + share, ..segment.data })))
        });
        let mut near: Vec<(f64, DuctPoint)> = near.collect();
        near.sort_by(|a, b| a.0.total_cmp(&b.0));
        near.into_iter().map(|near| near.1).collect()
    }

    /// The moves from a point to each vertex next to it, in streets and in the `drops`.
    fn moves(&self, DuctPoint { duct, at }: DuctPoint, drops: [u32; 2]) -> Vec<(DuctPoint, f64)> {
        let own = self.duct(duct);
        if at > 0.0 && at < last_vertex(own) {
            return vec![(DuctPoint { duct, at }, at.ceil() - 1.0), (DuctPoint { duct, at }, at.floor() + 1.0)];
        }
        let (node, mut moves) = (own.ends[usize::from(at > 0.0)], Vec::new());
        for duct in self.graph.exits(node).iter().map(|exit| exit.duct) {
            let is_ours = drops.iter().any(|site| self.duct(duct).ends.contains(site));
            if (duct as usize >= self.graph.sites && !self.graph.is_choice(duct as usize)) || is_ours {
                let (ends, last) = (self.duct(duct).ends, last_vertex(self.duct(duct)));
                if ends[0] == node {
                    moves.push((DuctPoint { duct, at: 0.0 }, 1.0));
                }
                if ends[1] == node {
                    moves.push((DuctPoint { duct, at: last }, last - 1.0));
                }
            }
        }
        moves
    }

    /// The ducts under one drawn segment, and where they end: nearest to its end, or for the `last` at the leg's site.
    fn walk(
        &self,
        start: DuctPoint,
        [a, b]: [Point; 2],
        sites: [u32; 2],
        last: bool,
    ) -> Option<(Vec<Piece>, DuctPoint)> {
        let is_goal = |spot: DuctPoint| {
            let duct = self.duct(spot.duct);
            [0.0, last_vertex(duct)].into_iter().zip(duct.ends).any(|end| end == (spot.at, sites[1]))
        };
        if last && is_goal(start) && metres(a, b) <= 2.0 * TOLERANCE {
            return Some((Vec::new(), start));
        }
        let mut moves: Vec<(DuctPoint, f64, Option<usize>)> =
            self.moves(start, sites).into_iter().map(|(from, to)| (from, to, None)).collect();
        let (mut seen, mut best, mut next) = (FxHashSet::default(), None::<(f64, usize, DuctPoint)>, 0);
        while let Some(&(from, to, _)) = moves.get(next) {
            let (duct, onward) = (self.duct(from.duct), DuctPoint { at: to, ..from });
            let (share, apart) = nearest_on(point_at(duct, from.at), point_at(duct, to), b);
            let end =
                if last { onward } else { self.snapped(DuctPoint { at: from.at + share * (to - from.at), ..from }) };
            let is_end =
                if last { is_goal(end) } else { duct.ends[0] as usize >= self.graph.sites || end.at.fract() == 0.0 };
            if is_end && apart <= TOLERANCE && best.is_none_or(|best| apart < best.0) {
                best = Some((apart, next, end));
            }
            if nearest_on(a, b, point_at(duct, to)).1 <= TOLERANCE && seen.insert((from.duct, to as usize)) {
                moves.extend(self.moves(onward, sites).into_iter().map(|(from, to)| (from, to, Some(next))));
            }
            next += 1;
        }
        let (_, found, end) = best?;
        let back = std::iter::successors(Some(found), |&index| moves[index].2).map(|index| {
            let (from, to, _) = moves[index];
            Piece::Along { duct: from.duct, from: from.at, to: if index == found { end.at } else { to } }
        });
        Some((back.collect::<Vec<_>>().into_iter().rev().collect(), end))
    }

    fn walk_leg(&self, sites: [u32; 2], mut part: Vec<Position>) -> Vec<Piece> {
        // Vertices that were added along a drop, at either end.
        for _ in 0..2 {
            let is_added = |&rank: &usize| {
                let [site, vertex, onward] = [0, rank, rank + 1].map(|rank| in_space(part[rank]));
                nearest_on(site, onward, vertex).1 <= TOLERANCE && self.under(vertex).is_empty()
            };
            let added = (1..part.len().saturating_sub(1)).take_while(is_added).count();
            part.drain(1..=added);
            part.reverse();
        }
        part.extend(part.first().copied().filter(|_| part.len() == 1));
        let at_site = |site: u32| Place::On(DuctPoint { duct: site, at: 0.0 });
        let (mut pieces, mut here) = (Vec::new(), at_site(sites[0]));
        for (rank, ends) in part.windows(2).enumerate() {
            let (segment, last) = ([ends[0], ends[1]].map(in_space), rank + 2 == part.len());
            let walk = |start| self.walk(start, segment, sites, last);
            let onward = if let Place::On(spot) = here { walk(spot) } else { None };
            // A line may also turn into a street that touches its own without a shared vertex.
            let turned = || {
                self.under(segment[0]).into_iter().find_map(|spot| {
                    let (way, end) = walk(spot)?;
                    Some(([vec![Piece::Across(here, Place::On(spot))], way].concat(), end))
                })
            };
            let (way, end) = onward.or_else(turned).map(|(way, end)| (way, Place::On(end))).unwrap_or_else(|| {
                let landings = self.under(segment[1]);
                if !last {
                    let end = landings.first().map_or(Place::Off(ends[1]), |&spot| Place::On(spot));
                    return (vec![Piece::Across(here, end)], end);
                }
                // The site may stand on another street than that of its own drop.
                let end = at_site(sites[1]);
                let beside = if let Place::On(spot) = here { self.walk(spot, segment, sites, false) } else { None };
                let (way, foot) = beside.map_or((Vec::new(), here), |(way, foot)| (way, Place::On(foot)));
                ([way, vec![Piece::Across(foot, end)]].concat(), end)
            });
            way.into_iter().for_each(|piece| extend(&mut pieces, piece));
            here = end;
        }
        pieces
    }
}

/// A piece that goes straight on joins the last, so that only turns split a duct.
fn extend(pieces: &mut Vec<Piece>, piece: Piece) {
    match (pieces.last_mut(), piece) {
        (_, Piece::Along { from, to, .. }) if from == to => {}
        (Some(Piece::Along { duct: same, from: start, to: end }), Piece::Along { duct, from, to })
            if *same == duct && *end == from && (*start < *end) == (from < to) =>
        {
            *end = to
        }
        _ => pieces.push(piece),
    }
}

/// A line's part for each leg, or the stop that it misses. A line that was drawn backwards is turned.
pub(crate) fn parts(
    stops: &[Site],
    line: &mut [Position],
    position: impl Fn(Site) -> Position,
) -> Result<Vec<Vec<Position>>, Site> {
    if !line.iter().copied().all(is_on_globe) {
        return Err(stops[0]);
    }
    let positions: Vec<Position> = stops.iter().copied().map(position).collect();
    cut_at_stops(line, &positions).or_else(|missed| {
        line.reverse();
        cut_at_stops(line, &positions).map_err(|backwards| stops[missed.max(backwards)])
    })
}
