//! Streets as segments between shared vertices.

use indexmap::IndexMap;
use rustc_hash::{FxBuildHasher, FxHashSet};

use super::layer::Street;
use crate::gis::Position;

/// Vertices are one if they agree to this many parts of a degree, about a centimetre.
const VERTEX_GRID: f64 = 1e7;

/// Which entry of the price book prices a trench.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub(crate) enum Class {
    Rule(u16),
    #[default]
    Default,
    /// One of the planner's own ducts, with the rule that prices it. Without one it is free.
    Existing(Option<u16>),
    Drop,
}

/// What a metre of a street costs.
#[derive(Clone, Copy, Default, PartialEq)]
pub(crate) struct Rate {
    /// Of cable, where that is the objective.
    pub cost: f64,
    /// Of trench, and where the price book says so.
    pub trench: f64,
    pub class: Class,
    /// Whether a duct is there already, so that nothing is dug.
    pub is_built: bool,
}

impl Rate {
    /// Two lines along one segment are one trench, at the lower cost.
    pub fn lower_to(&mut self, other: Rate) {
        let cheaper = if (other.trench, other.cost) < (self.trench, self.cost) { other } else { *self };
        *self = Rate { is_built: self.is_built || other.is_built, ..cheaper };
    }
}

#[derive(Clone, Copy)]
pub(crate) struct Segment {
    pub ends: [u32; 2],
    pub rate: Rate,
    /// None for a link between loose ends, and an existing duct that has a way of its own. For a drop, any barrier
    /// that it crosses.
    pub street: Option<Street>,
}

pub(crate) struct Streets {
    pub vertices: Vec<Position>,
    pub segments: Vec<Segment>,
    /// The vertices at which the lines were drawn to start and end.
    pub line_ends: Vec<u32>,
    /// Under the build objective, the segments that may not be dug.
    pub forbidden: Option<Box<Streets>>,
}

/// A line that is cut at 180 degrees goes on from the same vertex.
pub(crate) fn grid_point(position: Position) -> [i32; 2] {
    position.map(|degrees| (if degrees == -180.0 { 180.0 } else { degrees } * VERTEX_GRID).round() as i32)
}

/// Joins lines where they share a vertex.
#[derive(Default)]
pub(crate) struct Joiner {
    /// By place and layer.
    vertices: IndexMap<([i32; 2], i8), Position, FxBuildHasher>,
    segments: IndexMap<[u32; 2], Segment, FxBuildHasher>,
    line_ends: Vec<u32>,
    /// The places at which any line ends.
    junctions: FxHashSet<[i32; 2]>,
}

impl Joiner {
    /// For lines with these ends. Anywhere else, a bridge or tunnel only passes a line with which it shares a vertex.
    pub fn with_junctions(ends: impl Iterator<Item = Position>) -> Joiner {
        Joiner { junctions: ends.map(grid_point).collect(), ..Joiner::default() }
    }

    /// Where two lines share a segment, it is the first one's street. `layer` is 0 but for a bridge or a tunnel.
    pub fn add(&mut self, line: &[Position], rate: Rate, street: Option<Street>, layer: i8) {
        let mut last = None;
        for &position in line {
            let place = grid_point(position);
            let entry =
                self.vertices.entry((place, if layer == 0 || self.junctions.contains(&place) { 0 } else { layer }));
            let vertex = entry.index() as u32;
            entry.or_insert(position);
            match last.replace(vertex) {
                None => self.line_ends.push(vertex),
                Some(last) if last == vertex => {}
                Some(last) => {
                    let ends = [last.min(vertex), last.max(vertex)];
                    self.segments.entry(ends).or_insert(Segment { ends, rate, street }).rate.lower_to(rate);
                }
            }
        }
        self.line_ends.extend(last);
    }

    pub fn finish(self) -> Streets {
        let segments = self.segments.into_values().collect();
        Streets {
            vertices: self.vertices.into_values().collect(),
            segments,
            line_ends: self.line_ends,
            forbidden: None,
        }
    }
}
