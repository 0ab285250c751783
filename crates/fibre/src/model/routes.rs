//! The route of every cable, as the ducts that it takes.

use std::sync::Arc;

use super::design::Design;
use super::site::Site;
use crate::gis::Position;
use crate::streets::{Duct, Graph};

/// One arc of a design, and the ducts that it takes in order, its drops included.
#[derive(Clone, Debug, PartialEq, Eq)]
pub(crate) struct Leg {
    pub from: Site,
    pub to: Site,
    pub ducts: Vec<u32>,
}

/// The legs of one loop, and of each of its chains.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub(crate) struct Routed {
    pub ring: Vec<Leg>,
    pub chains: Vec<Vec<Leg>>,
}

/// Where the cables of a [`Design`] lie.
#[derive(Clone)]
pub struct Routes {
    /// The instance's own graph, unless lines that were drawn elsewhere needed its ducts split.
    pub(crate) graph: Arc<Graph>,
    /// In the order of the design's loops.
    pub(crate) loops: Vec<Routed>,
}

impl std::fmt::Debug for Routes {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        write!(f, "the routes of {} loops", self.loops.len())
    }
}

impl PartialEq for Routes {
    fn eq(&self, other: &Routes) -> bool {
        Arc::ptr_eq(&self.graph, &other.graph) && self.loops == other.loops
    }
}

impl Eq for Routes {}

/// The cost and the metres of some ducts, to the hundredth.
pub(crate) fn measure(all: &[Duct], ducts: impl Iterator<Item = u32>) -> [f64; 2] {
    let weights = ducts.map(|duct| all[duct as usize].measured());
    let sums = weights.fold([0.0; 2], |sums, weight| [sums[0] + weight[0], sums[1] + weight[1]]);
    sums.map(|sum| (sum * 100.0).round() / 100.0)
}

impl Routes {
    /// The line of a loop, or of one of its chains, as `[longitude, latitude]`. Both count from 0, as in the design.
    pub fn line(&self, ring: usize, chain: Option<usize>) -> Option<Vec<[f64; 2]>> {
        let routed = self.loops.get(ring)?;
        Some(shape_of(&self.graph.all, chain.map_or(Some(&routed.ring), |chain| routed.chains.get(chain))?))
    }

    pub(crate) fn metres(&self, legs: &[Leg]) -> f64 {
        legs.iter().flat_map(|leg| &leg.ducts).map(|&duct| self.graph.all[duct as usize].metres).sum()
    }
}

impl Routed {
    /// The legs of the loop, or of one of its chains.
    pub fn legs_mut(&mut self, chain: Option<usize>) -> &mut Vec<Leg> {
        match chain {
            Some(chain) => &mut self.chains[chain],
            None => &mut self.ring,
        }
    }
}

/// One loop or chain of a design, with its legs.
pub(crate) struct Laid<'a> {
    /// Which of the design's loops, and which of its chains.
    pub ring: usize,
    pub chain: Option<usize>,
    /// The hub or the anchor.
    pub first: Site,
    /// Never empty.
    pub towers: &'a [Site],
    pub legs: &'a [Leg],
}

impl<'a> Laid<'a> {
    /// Each loop and then its chains. Loops beyond those that are routed have no legs.
    pub fn all(design: &'a Design, loops: &'a [Routed]) -> impl Iterator<Item = Laid<'a>> {
        let cables = design.loops.iter().enumerate().flat_map(move |(ring, own)| {
            let routed = loops.get(ring);
            let chains = own.chains.iter().enumerate().map(move |(rank, chain)| Laid {
                ring,
                chain: Some(rank),
                first: chain.anchor,
                towers: &chain.towers,
                legs: routed.map_or(&[], |routed| &routed.chains[rank]),
            });
            let legs = routed.map_or(&[][..], |routed| &routed.ring);
            [Laid { ring, chain: None, first: own.hub, towers: &own.towers, legs }].into_iter().chain(chains)
        });
        cables.filter(|laid| !laid.towers.is_empty())
    }

    pub fn sites(&self) -> impl Iterator<Item = Site> + use<'a> {
        [self.first].into_iter().chain(self.towers.iter().copied())
    }

    /// Its sites, and for a loop the hub again.
    pub fn stops(&self) -> Vec<Site> {
        self.sites().chain(self.chain.is_none().then_some(self.first)).collect()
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
    shape.extend(shape.first().copied().filter(|_| shape.len() == 1));
    shape
}
