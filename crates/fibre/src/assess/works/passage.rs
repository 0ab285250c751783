//! A cable's way through its ducts, and which of those are still to be dug.

use crate::check::{built_part, same_drops};
use crate::gis::{Position, in_space, metres, on_globe};
use crate::problem::{Design, Leg, Prices, Problem};
use crate::streets::{Class, Duct, Street};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum TrenchStatus {
    New,
    /// A duct is there already.
    Existing,
    /// Dug in an earlier phase.
    Built,
}

impl TrenchStatus {
    pub fn word(self) -> &'static str {
        match self {
            TrenchStatus::New => "new",
            TrenchStatus::Existing => "existing",
            TrenchStatus::Built => "built",
        }
    }
}

/// For each duct of the design's graph.
pub(crate) fn trench_statuses(problem: &Problem, prices: &Prices, design: &Design) -> Vec<TrenchStatus> {
    let (ducts, same) = (design.ducts(), same_drops(design.ducts()));
    let mut is_built = vec![false; ducts.len()];
    for duct in built_part(problem, design).cables().flat_map(|cable| cable.ducts()) {
        is_built[same[duct as usize] as usize] = true;
    }
    let status = |(duct, &first): (&Duct, &u32)| {
        if prices.is_existing(duct.class) {
            TrenchStatus::Existing
        } else if is_built[first as usize] {
            TrenchStatus::Built
        } else {
            TrenchStatus::New
        }
    };
    ducts.iter().zip(&same).map(status).collect()
}

/// One duct, in the direction that a cable takes it.
#[derive(Clone, Copy)]
pub(super) struct Passage<'a> {
    pub number: u32,
    pub duct: &'a Duct,
    is_forwards: bool,
}

/// One straight piece of a [`Passage`].
#[derive(Clone, Copy)]
pub(super) struct Step {
    pub ends: [Position; 2],
    /// None in a drop, a link between loose ends, and a duct that has a way of its own.
    pub street: Option<Street>,
}

pub(super) fn passages<'a>(ducts: &'a [Duct], leg: &'a Leg) -> impl Iterator<Item = Passage<'a>> {
    let mut node = leg.from.0;
    leg.ducts.iter().map(move |&number| {
        let duct = &ducts[number as usize];
        let is_forwards = duct.ends[0] == node;
        node = duct.ends[usize::from(is_forwards)];
        Passage { number, duct, is_forwards }
    })
}

impl<'a> Passage<'a> {
    pub fn first_node(self) -> u32 {
        self.duct.ends[usize::from(!self.is_forwards)]
    }

    /// Those that have a length.
    pub fn steps(self) -> impl DoubleEndedIterator<Item = Step> + use<'a> {
        let Duct { shape, streets, class, .. } = self.duct;
        let count = shape.len().saturating_sub(1);
        let steps = (0..count).map(move |rank| {
            let side = if self.is_forwards { rank } else { count - 1 - rank };
            let ends = if self.is_forwards { [shape[side], shape[side + 1]] } else { [shape[side + 1], shape[side]] };
            Step { ends, street: streets.get(side).copied().flatten().filter(|_| *class != Class::Drop) }
        });
        steps.filter(|step| step.ends[0] != step.ends[1])
    }
}

impl Step {
    pub fn metres(self) -> f64 {
        metres(in_space(self.ends[0]), in_space(self.ends[1]))
    }

    pub fn at_share(self, share: f64) -> Position {
        let [from, to] = self.ends.map(in_space);
        on_globe(std::array::from_fn(|axis| from[axis] + share * (to[axis] - from[axis])))
    }
}
