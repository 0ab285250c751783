//! What a reviewer asks and a revision charges, on the edges of a network.

use std::sync::Arc;

use rustc_hash::FxHashMap;

use super::groups::Lists;
use super::network::NONE;
use crate::problem::{Lineage, Mills, Pin, Problem, Site};

pub(crate) struct Wishes {
    pub pins: FxHashMap<Site, Vec<Pin>>,
    /// Per tower, those that its loop may not serve too.
    pub rivals: FxHashMap<Site, Vec<Site>>,
    /// The edges that must be dug, ascending.
    pub digs: Vec<u32>,
    pub lineage: Arc<Lineage>,
    /// Per edge, the numbers of the revised design's loops that lay in it.
    lines: Lists,
    pub per_move: Mills,
    per_metre: f64,
    per_dug_metre: f64,
}

impl Wishes {
    /// None where there is neither. `edge_of` gives each duct's edge among so many, or `NONE`.
    pub fn new(problem: &Problem, edge_of: &[u32], edges: usize) -> Option<Wishes> {
        let (review, revision) = (&problem.review, problem.revision.as_deref());
        if review.is_empty() && revision.is_none() {
            return None;
        }
        let (mut pins, mut rivals) = (FxHashMap::<_, Vec<_>>::default(), FxHashMap::<_, Vec<_>>::default());
        for pin in &review.pins {
            pins.entry(pin.tower).or_default().push(pin.clone());
        }
        for &[a, b] in &review.apart {
            rivals.entry(a).or_default().push(b);
            rivals.entry(b).or_default().push(a);
        }
        let mut digs: Vec<u32> =
            review.digs.iter().flat_map(|dig| &dig.1).map(|&duct| edge_of[duct as usize]).collect();
        digs.retain(|&edge| edge != NONE);
        digs.sort_unstable();
        digs.dedup();
        let mut lain = vec![Vec::new(); edges];
        for (&number, ducts) in revision.into_iter().flat_map(|revision| &revision.ducts) {
            for &duct in ducts {
                if let Some(loops) =
                    lain.get_mut(edge_of[duct as usize] as usize).filter(|loops| loops.last() != Some(&number))
                {
                    loops.push(number);
                }
            }
        }
        let mut lines = Lists::default();
        for loops in lain {
            lines.push(loops);
        }
        let (per_move, per_metre, per_dug_metre) =
            revision.map_or((0, 0.0, 0.0), |own| (own.per_move, own.per_metre, own.per_dug_metre));
        Some(Wishes { pins, rivals, digs, lineage: problem.lineage.clone(), lines, per_move, per_metre, per_dug_metre })
    }

    /// The charge for a metre of an edge, to a cable of the loop that continues the one of this number.
    #[inline]
    pub fn charge(&self, number: Option<u32>, edge: usize) -> f64 {
        if number.is_some_and(|number| self.lines.of(edge).contains(&number)) { 0.0 } else { self.per_metre }
    }

    /// The charge for digging an edge of so many metres.
    #[inline]
    pub fn dig_charge(&self, edge: usize, metres: f64) -> Mills {
        if self.lines.of(edge).is_empty() { (self.per_dug_metre * metres) as Mills } else { 0 }
    }

    pub fn binds(&self, tower: Site) -> bool {
        self.pins.contains_key(&tower) || self.rivals.contains_key(&tower)
    }

    /// Whether a loop that serves these towers may serve this one.
    pub fn allows<I: Iterator<Item = Site>>(&self, tower: Site, towers: impl Fn() -> I) -> bool {
        self.pins.get(&tower).is_none_or(|pins| pins.iter().all(|pin| pin.is_met_by(&self.lineage, towers())))
            && self.rivals.get(&tower).is_none_or(|rivals| !towers().any(|other| rivals.contains(&other)))
    }
}
