//! The LP's solution, summed up in the ways that cuts and splits ask about.

use std::collections::BTreeMap;
use std::sync::Arc;

use super::column::Column;
use super::relaxation::Relaxation;
use crate::certificate::Count;
use crate::lp::Lp;
use crate::problem::{Chain, Design, Loop, Site};

/// Amounts this close are the same; the LP's own tolerance is a little finer.
pub(crate) const TOLERANCE: f64 = 1e-6;

/// An arc and how much of it is taken.
pub(crate) type Share = (Site, Site, f64);

pub(crate) struct Point {
    /// Per site, how much of it is on loops.
    pub on_loop: Vec<f64>,
    /// The loop arcs of all hubs together, and of each.
    pub arcs: Vec<Share>,
    pub arcs_by_hub: BTreeMap<Site, Vec<Share>>,
    /// Per tower, how much of it hangs from each anchor.
    pub hanging: Vec<Vec<Share>>,
    pub counts: BTreeMap<Count, f64>,
    pub chains: Vec<(Arc<Chain>, f64)>,
}

impl Point {
    /// Amounts below `noise` count as none.
    pub fn of(relaxation: &Relaxation<'_, impl Lp>, noise: f64) -> Point {
        let amounts = relaxation.columns.iter().zip(relaxation.lp.values());
        Point::new(relaxation.problem.site_count(), amounts.filter(|&(_, &amount)| amount > noise))
    }

    pub fn new<'c>(sites: usize, amounts: impl Iterator<Item = (&'c Column, &'c f64)>) -> Point {
        let mut point = Point {
            on_loop: vec![0.0; sites],
            arcs: Default::default(),
            arcs_by_hub: Default::default(),
            hanging: vec![Vec::new(); sites],
            counts: Default::default(),
            chains: Default::default(),
        };
        for (column, &amount) in amounts {
            let mut count = |count: Count| *point.counts.entry(count).or_default() += amount;
            match *column {
                Column::OnLoop(tower) => {
                    count(Count::OnLoop(tower));
                    point.on_loop[tower.index()] = amount;
                }
                Column::Arc { hub, from, to, .. } => {
                    count(Count::LoopArc(from, to));
                    count(if to == hub { Count::Loops(hub) } else { Count::OnLoopOf(to, hub) });
                    point.arcs_by_hub.entry(hub).or_default().push((from, to, amount));
                }
                Column::Chain(ref chain) => {
                    chain.arcs().for_each(|(from, to)| count(Count::ChainArc(from, to)));
                    chain
                        .towers
                        .iter()
                        .for_each(|&tower| point.hanging[tower.index()].push((chain.anchor, tower, amount)));
                    point.chains.push((chain.clone(), amount));
                }
                Column::Artificial(_) => {}
            }
        }
        let loop_arc = |(count, &amount): (&Count, &f64)| {
            if let Count::LoopArc(from, to) = *count { Some((from, to, amount)) } else { None }
        };
        point.arcs = point.counts.iter().filter_map(loop_arc).collect();
        point
    }

    /// The counts that are further than `margin` from a whole number.
    pub fn fractions(&self, margin: f64) -> impl Iterator<Item = (Count, f64)> {
        self.counts
            .iter()
            .map(|(&count, &amount)| (count, amount))
            .filter(move |(_, amount)| (amount - amount.round()).abs() > margin)
    }

    /// The parts that are more than half taken, as a design, which need not be valid.
    pub fn rounded(&self, hubs: impl Iterator<Item = Site>) -> Design {
        let taken = || self.arcs.iter().filter(|arc| arc.2 > 0.5);
        let next: BTreeMap<Site, Site> = taken().map(|&(from, to, _)| (from, to)).collect();
        let chains = || self.chains.iter().filter(|(_, amount)| *amount > 0.5).map(|(chain, _)| &**chain);
        let mut loops = Vec::new();
        for hub in hubs {
            let walk =
                |first: Site| std::iter::successors(Some(first), |tower| next.get(tower).copied()).take(next.len());
            let mut rings: Vec<Vec<Site>> = taken()
                .filter(|arc| arc.0 == hub)
                .map(|arc| walk(arc.1).take_while(|&site| site != hub).collect())
                .collect();
            if rings.is_empty() && chains().any(|chain| chain.anchor == hub) {
                rings.push(Vec::new());
            }
            for (index, towers) in rings.into_iter().enumerate() {
                let hangs_here = |chain: &&Chain| towers.contains(&chain.anchor) || (index == 0 && chain.anchor == hub);
                loops.push(Loop::with_chains(hub, towers.clone(), chains().filter(hangs_here).cloned().collect()));
            }
        }
        Design::new(loops)
    }
}
