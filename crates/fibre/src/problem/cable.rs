//! One cable of a design, and its route.

use super::site::Site;
use crate::gis::Position;
use crate::streets::Duct;

/// One arc of a design, and the ducts that it takes in order, its drops included.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub(crate) struct Leg {
    pub from: Site,
    pub to: Site,
    pub ducts: Vec<u32>,
}

/// The cost and the metres of some ducts, to the hundredth.
pub(crate) fn measure(all: &[Duct], ducts: impl Iterator<Item = u32>) -> [f64; 2] {
    let weights = ducts.map(|duct| all[duct as usize].measured());
    let sums = weights.fold([0.0; 2], |sums, weight| [sums[0] + weight[0], sums[1] + weight[1]]);
    sums.map(|sum| (sum * 100.0).round() / 100.0)
}

pub(crate) fn metres_of(all: &[Duct], legs: &[Leg]) -> f64 {
    legs.iter().flat_map(|leg| &leg.ducts).map(|&duct| all[duct as usize].metres).sum()
}

/// One loop or chain of a design. It has no legs if that has no routes.
pub(crate) struct Cable<'a> {
    /// Which of the design's loops, and which of its chains.
    pub ring: usize,
    pub chain: Option<usize>,
    /// The hub or the anchor.
    pub first: Site,
    /// The hub at which a loop ends.
    pub last: Option<Site>,
    /// Never empty.
    pub towers: &'a [Site],
    pub legs: &'a [Leg],
}

impl<'a> Cable<'a> {
    pub fn sites(&self) -> impl Iterator<Item = Site> + use<'a> {
        [self.first].into_iter().chain(self.towers.iter().copied())
    }

    /// Its sites, and for a loop its last hub.
    pub fn stops(&self) -> Vec<Site> {
        self.sites().chain(self.last).collect()
    }

    pub fn arcs(&self) -> impl Iterator<Item = (Site, Site)> + use<'a> {
        self.sites().zip(self.towers.iter().copied().chain(self.last))
    }

    pub fn ducts(&self) -> impl Iterator<Item = u32> + use<'a> {
        self.legs.iter().flat_map(|leg| leg.ducts.iter().copied())
    }
}

/// The same way, from the other end.
pub(crate) fn reversed(legs: &[Leg]) -> Vec<Leg> {
    let back = |leg: &Leg| Leg { from: leg.to, to: leg.from, ducts: leg.ducts.iter().rev().copied().collect() };
    legs.iter().rev().map(back).collect()
}

pub(crate) fn shape_of(all: &[Duct], legs: &[Leg]) -> Vec<Position> {
    let mut shape = Vec::new();
    for leg in legs {
        let mut node = leg.from.0;
        for Duct { ends, shape: own, .. } in leg.ducts.iter().map(|&duct| &all[duct as usize]) {
            if ends[0] == node {
                shape.extend(own)
            } else {
                shape.extend(own.iter().rev())
            };
            node ^= ends[0] ^ ends[1];
        }
    }
    shape.dedup();
    // A line needs two positions, even between sites in one place.
    if let [only] = shape[..] {
        shape.push(only);
    }
    shape
}
