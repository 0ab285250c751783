//! Where the two sides of a loop run close together in different ducts, as in a road and its pavement.

use std::collections::BTreeMap;

use rstar::primitives::{GeomWithData, Line};
use rstar::{AABB, Envelope, RTree, RTreeObject};
use rustc_hash::FxHashMap;

use crate::check::{Cut, between, nearest_on};
use crate::gis::{Point, in_space, metres};
use crate::problem::Leg;
use crate::streets::Duct;

/// One digger may break two ducts that are within so many metres.
pub(crate) const CLOSE: f64 = 10.0;
/// Sides that the loop's own trench joins within so many metres are only meeting at a junction. Less reports more forks.
const APPROACH: f64 = 50.0;
/// Metres between the points that are tested. Fewer measure more finely, and take longer.
const STEP: f64 = 4.0;

/// The duct of a segment, and its metres before that.
#[derive(Clone, Copy)]
struct Side {
    duct: u32,
    before: f64,
}

type Piece = (Line<Point>, Side);

/// A duct that is dug in a street: its segments, and the others of its kind that may come close to it.
#[derive(Default)]
pub(crate) struct Neighbourhood {
    pieces: Vec<Piece>,
    near: Vec<u32>,
}

fn around(line: &Line<Point>) -> AABB<Point> {
    let bounds = line.envelope();
    AABB::from_corners(bounds.lower().map(|axis| axis - CLOSE), bounds.upper().map(|axis| axis + CLOSE))
}

/// One index serves all loops, since many of them share each duct.
pub(crate) fn neighbours<'a>(ducts: &[Duct], cuts: impl Iterator<Item = &'a Cut>) -> FxHashMap<u32, Neighbourhood> {
    let mut all = FxHashMap::<u32, Neighbourhood>::default();
    for duct in cuts.filter(|cut| !cut.is_drop).map(|cut| cut.duct) {
        let (points, mut before): (Vec<Point>, f64) =
            (ducts[duct as usize].shape.iter().copied().map(in_space).collect(), 0.0);
        for pair in points.windows(2) {
            all.entry(duct).or_default().pieces.push((Line::new(pair[0], pair[1]), Side { duct, before }));
            before += metres(pair[0], pair[1]);
        }
    }
    let pieces = all.values().flat_map(|own| &own.pieces);
    let index = RTree::bulk_load(pieces.map(|&(line, side)| GeomWithData::new(line, side.duct)).collect());
    for own in all.values_mut() {
        let near = own.pieces.iter().flat_map(|(line, _)| index.locate_in_envelope_intersecting(around(line)));
        own.near = near.map(|other| other.data).collect();
        own.near.sort_unstable();
        own.near.dedup();
    }
    all
}

/// For each pair of legs that run close together: for how many metres, and where that starts.
pub(crate) fn close_sides(
    ducts: &[Duct],
    neighbours: &FxHashMap<u32, Neighbourhood>,
    legs: &[Leg],
) -> BTreeMap<(usize, usize), (f64, Point)> {
    // A duct that holds both sides is a single cut already, and has no leg here.
    let (mut leg_of, mut touching) = (FxHashMap::<u32, Option<usize>>::default(), Vec::new());
    for (leg, duct) in legs.iter().enumerate().flat_map(|(leg, own)| own.ducts.iter().map(move |&duct| (leg, duct))) {
        leg_of.entry(duct).and_modify(|known| *known = None).or_insert(Some(leg));
        touching.extend(ducts[duct as usize].ends.map(|end| (end, duct)));
    }
    touching.sort_unstable();
    let to_ends = |side: Side, along: f64| {
        let duct = &ducts[side.duct as usize];
        [(duct.ends[0], side.before + along), (duct.ends[1], duct.metres - side.before - along)]
    };
    let are_joined = |from: [(u32, f64); 2], to: [(u32, f64); 2]| {
        let (mut open, mut known) = (from.to_vec(), FxHashMap::<u32, f64>::default());
        while let Some((node, far)) = open.pop() {
            if to.iter().any(|&(end, rest)| end == node && far + rest <= APPROACH) {
                return true;
            }
            if far < known.get(&node).copied().unwrap_or(APPROACH) {
                known.insert(node, far);
                let own =
                    touching[touching.partition_point(|end| end.0 < node)..].iter().take_while(|end| end.0 == node);
                let onward = own.map(|&(_, duct)| &ducts[duct as usize]);
                open.extend(onward.map(|duct| (duct.ends[0] ^ duct.ends[1] ^ node, far + duct.metres)));
            }
        }
        false
    };
    let (mut found, leg_of) = (BTreeMap::new(), |duct: &u32| leg_of.get(duct).copied().flatten());
    for (leg, own) in legs.iter().flat_map(|leg| &leg.ducts).filter_map(|duct| leg_of(duct).zip(neighbours.get(duct))) {
        let later: Vec<(usize, &u32)> =
            own.near.iter().filter_map(|duct| Some((leg_of(duct).filter(|&other| other > leg)?, duct))).collect();
        for &(line @ Line { from, to }, side) in own.pieces.iter().filter(|_| !later.is_empty()) {
            let pieces =
                later.iter().flat_map(|&(leg, duct)| neighbours[duct].pieces.iter().map(move |piece| (leg, piece)));
            let (bounds, length) = (around(&line), metres(from, to));
            let near: Vec<(usize, &Piece)> =
                pieces.filter(|(_, piece)| bounds.intersects(&piece.0.envelope())).collect();
            let steps = if near.is_empty() { 0.0 } else { (length / STEP).ceil() };
            for share in (0..steps as usize).map(|step| (step as f64 + 0.5) / steps) {
                let point = between(from, to, share);
                let close = near.iter().filter(|&&(_, &(Line { from, to }, other))| {
                    let (along, apart) = nearest_on(from, to, point);
                    apart <= CLOSE
                        && !are_joined(to_ends(side, share * length), to_ends(other, along * metres(from, to)))
                });
                if let Some(other) = close.map(|&(leg, _)| leg).max() {
                    found.entry((leg, other)).or_insert((0.0, point)).0 += length / steps;
                }
            }
        }
    }
    found
}
