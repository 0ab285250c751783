//! Streets as segments between shared vertices.

use indexmap::IndexMap;
use rustc_hash::FxBuildHasher;

use crate::gis::{Position, REPROJECT, is_on_globe};

pub(crate) const MAX_SEGMENTS: usize = 100_000_000;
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
}

pub(crate) struct Streets {
    pub vertices: Vec<Position>,
    pub segments: Vec<Segment>,
    /// The vertices at which the lines were drawn to start and end.
    pub line_ends: Vec<u32>,
    /// Under the build objective, the segments that may not be dug.
    pub forbidden: Option<Box<Streets>>,
}

/// Joins lines where they share a vertex.
#[derive(Default)]
pub(crate) struct Joiner {
    vertices: IndexMap<[i32; 2], Position, FxBuildHasher>,
    rates: IndexMap<[u32; 2], Rate, FxBuildHasher>,
    line_ends: Vec<u32>,
}

impl Joiner {
    pub fn add(&mut self, line: impl IntoIterator<Item = Position>, rate: Rate) -> Result<(), String> {
        let mut last = None;
        for position in line {
            if !is_on_globe(position) {
                return Err(format!("the coordinates are {}, {}: {REPROJECT}", position[0], position[1]));
            }
            // A line that is cut at 180 degrees goes on from the same vertex.
            let key = position.map(|degrees| if degrees == -180.0 { 180.0 } else { degrees });
            let entry = self.vertices.entry(key.map(|degrees| (degrees * VERTEX_GRID).round() as i32));
            let vertex = entry.index() as u32;
            entry.or_insert(position);
            self.line_ends.extend(last.is_none().then_some(vertex));
            if let Some(last) = last.replace(vertex).filter(|&last| last != vertex) {
                self.rates.entry([last.min(vertex), last.max(vertex)]).or_insert(rate).lower_to(rate);
            }
        }
        self.line_ends.extend(last);
        if self.rates.len() > MAX_SEGMENTS {
            return Err(format!("there are more segments than the limit of {MAX_SEGMENTS}"));
        }
        Ok(())
    }

    pub fn finish(self) -> Streets {
        let segments = self.rates.into_iter().map(|(ends, rate)| Segment { ends, rate }).collect();
        Streets {
            vertices: self.vertices.into_values().collect(),
            segments,
            line_ends: self.line_ends,
            forbidden: None,
        }
    }
}
