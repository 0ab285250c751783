//! Trench and cuts from drawn lines alone, without the streets.

use std::collections::BTreeSet;

use indexmap::IndexSet;
use rstar::RTree;
use rstar::primitives::GeomWithData;
use rustc_hash::{FxBuildHasher, FxHashMap};

use super::figures::Figures;
use crate::check::{between, hundredths, losses, nearest_on};
use crate::gis::{Point, Position, in_space, metres};
use crate::problem::{Chain, Design, Leg, Listed, Loop, Site};

/// Metres within which two vertices are one, and a vertex is on a segment. It forgives a change of coordinate system.
const TOUCHING: f64 = 0.02;

/// A site of a design that stands alone, without its problem.
#[derive(Clone, Debug)]
pub(crate) struct SavedSite {
    pub id: String,
    /// Empty if it has none besides its id.
    pub name: String,
    pub is_hub: bool,
    pub position: Position,
}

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
    fn new<'a>(cables: impl Iterator<Item = &'a Listed>) -> Pieces {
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
        let lines: Vec<Vec<usize>> =
            cables.map(|cable| cable.line.iter().flatten().map(&mut number).collect()).collect();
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

    /// A cable's walk, parted wherever it reaches its next tower. Each piece stands for a duct.
    fn legs(&self, cable: &Listed, walk: &[(usize, usize)], point_of: &[Option<usize>]) -> Vec<Leg> {
        let (sites, towers) = (&cable.sites, &cable.sites[1..]);
        let last = cable.last().unwrap_or(sites[0]);
        let ends = sites.iter().zip(towers.iter().chain([&last]));
        let mut legs: Vec<Leg> = ends.map(|(&from, &to)| Leg { from, to, ducts: Vec::new() }).collect();
        let pass = |passed: usize, point| {
            passed + towers[passed..].iter().take_while(|tower| point_of[tower.index()] == point).count()
        };
        let mut passed = pass(0, point_of[sites[0].index()]);
        for &(piece, point) in walk {
            legs[passed].ducts.push(piece as u32);
            passed = pass(passed, Some(point));
        }
        legs
    }

    /// The cables on their pieces. A chain whose anchor is no loop's tower hangs from a bare loop.
    fn design(&self, cables: &[Listed], point_of: &[Option<usize>]) -> Design {
        let (mut loops, mut loop_of) = (Vec::new(), FxHashMap::<Site, usize>::default());
        let routed = || cables.iter().zip(&self.walks);
        for (cable, walk) in routed().filter(|(cable, _)| cable.is_loop) {
            loop_of.extend(cable.sites[1..].iter().map(|&tower| (tower, loops.len())));
            loops.push(Loop {
                legs: self.legs(cable, walk, point_of),
                ..Loop::new(cable.sites[0], cable.sites[1..].into())
            });
        }
        for (cable, walk) in routed().filter(|(cable, _)| !cable.is_loop) {
            let anchor = cable.sites[0];
            let index = *loop_of.entry(anchor).or_insert(loops.len());
            if index == loops.len() {
                loops.push(Loop::new(anchor, Vec::new()));
            }
            loops[index].chains.push(Chain {
                anchor,
                towers: cable.sites[1..].into(),
                legs: self.legs(cable, walk, point_of),
            });
        }
        Design::new(loops)
    }

    fn metres(&self, piece: usize) -> f64 {
        metres(self.points[self.ends[piece][0]], self.points[self.ends[piece][1]])
    }
}

pub(super) fn shared_trench(a: &[Listed], b: &[Listed]) -> f64 {
    let pieces = Pieces::new(a.iter().chain(b));
    let mut used = vec![[false; 2]; pieces.ends.len()];
    for (cable, walk) in pieces.walks.iter().enumerate() {
        walk.iter().for_each(|&(piece, _)| used[piece][usize::from(cable >= a.len())] = true);
    }
    hundredths((0..used.len()).filter(|&piece| used[piece] == [true; 2]).map(|piece| pieces.metres(piece)).sum())
}

/// All the figures but the cost and the avoidable cuts, which need the prices and the streets.
pub(super) fn survey(sites: &[SavedSite], cables: &[Listed]) -> Figures {
    let pieces = Pieces::new(cables.iter());
    let point_of: Vec<Option<usize>> =
        sites.iter().map(|site| Pieces::at(&pieces.tree, in_space(site.position))).collect();
    let lost = losses(&pieces.design(cables, &point_of), pieces.ends.len(), |site| sites[site.index()].is_hub);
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
        towers: cables.iter().flat_map(|cable| &cable.sites[1..]).filter(|&&site| !sites[site.index()].is_hub).count(),
        loops,
        chains: cables.len() - loops,
        ..Figures::default()
    }
}
