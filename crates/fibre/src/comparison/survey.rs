//! Trench and cuts from drawn lines alone, without the streets.

use std::collections::BTreeSet;

use indexmap::IndexSet;
use rstar::RTree;
use rstar::primitives::GeomWithData;
use rustc_hash::{FxBuildHasher, FxHashMap};

use super::cable::{SavedCable, SavedSite};
use super::figures::Figures;
use crate::check::{between, hundredths, nearest_on};
use crate::gis::{Point, Position, in_space, metres};

/// Metres within which two vertices are one, and a vertex is on a segment. It forgives a change of coordinate system.
const TOUCHING: f64 = 0.02;

/// The lines as walks over shared pieces of trench. A segment is split wherever another line has a vertex on it.
struct Pieces {
    points: Vec<Point>,
    tree: RTree<GeomWithData<Point, usize>>,
    /// The two points of each piece, the lower first.
    ends: IndexSet<[usize; 2], FxBuildHasher>,
    /// For each line: each piece in turn, with the point that it leads to.
    walks: Vec<Vec<(usize, usize)>>,
}

impl Pieces {
    fn new<'a>(cables: impl Iterator<Item = &'a SavedCable>) -> Pieces {
        let (mut points, mut tree, mut known) = (Vec::new(), RTree::new(), FxHashMap::default());
        let mut number = |position: &Position| {
            *known.entry(position.map(f64::to_bits)).or_insert_with(|| {
                let point = in_space(*position);
                Pieces::at(&tree, point).unwrap_or_else(|| {
                    tree.insert(GeomWithData::new(point, points.len()));
                    points.push(point);
                    points.len() - 1
                })
            })
        };
        let lines: Vec<Vec<usize>> = cables.map(|cable| cable.line.iter().map(&mut number).collect()).collect();
        let (mut ends, mut split) = (IndexSet::default(), FxHashMap::<[usize; 2], Vec<(usize, usize)>>::default());
        let mut steps = |[from, to]: [usize; 2]| {
            let (a, b) = (points[from], points[to]);
            let near = tree.locate_within_distance(between(a, b, 0.5), (metres(a, b) / 2.0).powi(2));
            let near = near.filter(|near| near.data != from && near.data != to);
            let on = near.map(|near| (nearest_on(a, b, *near.geom()), near.data)).filter(|on| on.0.1 <= TOUCHING);
            let mut inner: Vec<(f64, usize)> = on.map(|((share, _), point)| (share, point)).collect();
            inner.sort_by(|a, b| a.0.total_cmp(&b.0));
            let stops: Vec<usize> = [from].into_iter().chain(inner.iter().map(|on| on.1)).chain([to]).collect();
            let piece = |pair: &[usize]| (ends.insert_full([pair[0].min(pair[1]), pair[0].max(pair[1])]).0, pair[1]);
            stops.windows(2).map(piece).collect()
        };
        let walk = |line: &Vec<usize>| {
            let mut walk = Vec::new();
            for pair in line.windows(2).filter(|pair| pair[0] != pair[1]) {
                walk.extend_from_slice(split.entry([pair[0], pair[1]]).or_insert_with_key(|&pair| steps(pair)));
            }
            walk
        };
        let walks = lines.iter().map(walk).collect();
        Pieces { points, tree, ends, walks }
    }

    fn at(tree: &RTree<GeomWithData<Point, usize>>, point: Point) -> Option<usize> {
        tree.locate_within_distance(point, TOUCHING * TOUCHING).map(|near| near.data).min()
    }

    fn metres(&self, piece: usize) -> f64 {
        metres(self.points[self.ends[piece][0]], self.points[self.ends[piece][1]])
    }
}

pub(super) fn shared_trench(a: &[SavedCable], b: &[SavedCable]) -> f64 {
    let pieces = Pieces::new(a.iter().chain(b));
    let mut used = vec![[false; 2]; pieces.ends.len()];
    for (cable, walk) in pieces.walks.iter().enumerate() {
        walk.iter().for_each(|&(piece, _)| used[piece][usize::from(cable >= a.len())] = true);
    }
    hundredths((0..used.len()).filter(|&piece| used[piece] == [true; 2]).map(|piece| pieces.metres(piece)).sum())
}

/// All the figures but the cost and the avoidable cuts, which need the prices and the streets.
pub(super) fn survey(sites: &[SavedSite], cables: &[SavedCable]) -> Figures {
    let pieces = Pieces::new(cables.iter());
    let point_of: Vec<Option<usize>> =
        sites.iter().map(|site| Pieces::at(&pieces.tree, in_space(site.position))).collect();
    // For each cable and piece: how many towers come before its first break there, and before its last.
    let breaks = |cable: usize| {
        let (towers, mut breaks) = (&cables[cable].sites[1..], FxHashMap::<usize, [usize; 2]>::default());
        let pass = |passed: usize, point| {
            passed + towers[passed..].iter().take_while(|&&tower| point_of[tower] == point).count()
        };
        let mut passed = pass(0, point_of[cables[cable].sites[0]]);
        for &(piece, point) in &pieces.walks[cable] {
            breaks.entry(piece).or_insert([passed; 2])[1] = passed;
            passed = pass(passed, Some(point));
        }
        breaks
    };
    let mut chains_at = vec![Vec::new(); sites.len()];
    (0..cables.len()).filter(|&at| !cables[at].is_loop).for_each(|at| chains_at[cables[at].sites[0]].push(at));
    let mut lost = vec![0; pieces.ends.len()];
    let add_chain = |lost: &mut [usize], chain: usize, is_dark: &dyn Fn(usize) -> bool| {
        for (piece, [first, _]) in breaks(chain).into_iter().filter(|&(piece, _)| !is_dark(piece)) {
            lost[piece] += cables[chain].sites.len() - 1 - first;
        }
    };
    for (number, ring) in cables.iter().enumerate().filter(|(_, cable)| cable.is_loop) {
        let (own, mut before) = (breaks(number), vec![0]);
        for (stop, &site) in ring.sites[1..].iter().enumerate() {
            let chains = std::mem::take(&mut chains_at[site]);
            let hanging: usize = chains.iter().map(|&chain| cables[chain].sites.len() - 1).sum();
            before.push(before[stop] + hanging + usize::from(!sites[site].is_hub));
            let is_dark = |piece| own.get(&piece).is_some_and(|&[first, last]| (first..last).contains(&stop));
            chains.into_iter().for_each(|chain| add_chain(&mut lost, chain, &is_dark));
        }
        own.into_iter().for_each(|(piece, [first, last])| lost[piece] += before[last] - before[first]);
    }
    chains_at.into_iter().flatten().for_each(|chain| add_chain(&mut lost, chain, &|_| false));

    // A drop is the only piece at its site, and leads to no other site.
    let (mut degree, at_sites) = (vec![0; pieces.points.len()], BTreeSet::from_iter(point_of.iter().flatten()));
    pieces.ends.iter().flatten().for_each(|&point| degree[point] += 1);
    let is_drop = |[a, b]: [usize; 2]| {
        [(a, b), (b, a)]
            .iter()
            .any(|(end, other)| degree[*end] == 1 && at_sites.contains(end) && !at_sites.contains(other))
    };
    let lengths: Vec<f64> = (0..lost.len()).map(|piece| pieces.metres(piece)).collect();
    let loops = cables.iter().filter(|cable| cable.is_loop).count();
    Figures {
        trench_metres: hundredths(lengths.iter().sum()),
        cable_metres: hundredths(pieces.walks.iter().flatten().map(|&(piece, _)| lengths[piece]).sum()),
        worst_cut: lost.iter().zip(&pieces.ends).filter(|cut| !is_drop(*cut.1)).map(|cut| *cut.0).max().unwrap_or(0),
        towers: cables.iter().flat_map(|cable| &cable.sites[1..]).filter(|&&site| !sites[site].is_hub).count(),
        loops,
        chains: cables.len() - loops,
        ..Figures::default()
    }
}
