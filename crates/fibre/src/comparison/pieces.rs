//! Drawn lines, cut into the pieces of trench that they share.

use std::cell::OnceCell;

use indexmap::IndexSet;
use rstar::RTree;
use rstar::primitives::{GeomWithData, Line};
use rustc_hash::{FxBuildHasher, FxHashMap};

use crate::check::{between, nearest_on};
use crate::gis::{Point, Position, in_space, metres};

/// Metres within which two vertices are one, and a vertex is on a segment. It forgives a change of coordinate system.
const TOUCHING: f64 = 0.02;
/// Metres within which one line runs along another. It forgives streets that were exported again with six decimals.
const ALONGSIDE: f64 = 0.15;
/// Where along a piece that is tested. Other trench may well cross it at both ends and in the middle.
const TESTED_SHARES: [f64; 4] = [0.3, 0.7, 0.0, 1.0];

/// The lines as walks over shared pieces of trench. A segment is split wherever another line has a vertex on it.
pub(super) struct Pieces {
    pub points: Vec<Point>,
    tree: RTree<GeomWithData<Point, usize>>,
    /// The two points of each piece, the lower first.
    pub ends: IndexSet<[usize; 2], FxBuildHasher>,
    /// For each line: each piece in turn, with the point that it leads to.
    pub walks: Vec<Vec<(usize, usize)>>,
    segments: OnceCell<RTree<GeomWithData<Line<Point>, usize>>>,
}

impl Pieces {
    pub fn new<'a>(lines: impl Iterator<Item = &'a [Position]>) -> Pieces {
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
        let lines: Vec<Vec<usize>> = lines.map(|line| line.iter().map(&mut number).collect()).collect();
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
        Pieces { points, tree, ends, walks, segments: OnceCell::new() }
    }

    fn at(tree: &RTree<GeomWithData<Point, usize>>, point: Point) -> Option<usize> {
        tree.locate_within_distance(point, TOUCHING * TOUCHING).map(|near| near.data).min()
    }

    /// The point at a position, if a line has one there.
    pub fn point_at(&self, position: Position) -> Option<usize> {
        Pieces::at(&self.tree, in_space(position))
    }

    pub fn metres(&self, piece: usize) -> f64 {
        metres(self.points[self.ends[piece][0]], self.points[self.ends[piece][1]])
    }

    /// The pieces of one line, in its order.
    pub fn of_line(&self, line: usize) -> impl Iterator<Item = usize> {
        self.walks[line].iter().map(|&(piece, _)| piece)
    }

    /// Whether a piece is in a trench, or runs along it centimetres away.
    pub fn lies_in(&self, piece: usize, trench_has: impl Fn(usize) -> bool) -> bool {
        if trench_has(piece) {
            return true;
        }
        let segments = self.segments.get_or_init(|| {
            let segment = |(piece, &[a, b]): (usize, &[usize; 2])| {
                GeomWithData::new(Line::new(self.points[a], self.points[b]), piece)
            };
            RTree::bulk_load(self.ends.iter().enumerate().map(segment).collect())
        });
        let [a, b] = self.ends[piece].map(|end| self.points[end]);
        TESTED_SHARES.into_iter().all(|share| {
            segments
                .locate_within_distance(between(a, b, share), ALONGSIDE * ALONGSIDE)
                .any(|near| trench_has(near.data))
        })
    }
}
