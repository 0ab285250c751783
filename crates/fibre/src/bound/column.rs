//! The linear program's columns.

use std::collections::BTreeMap;
use std::sync::Arc;

use crate::certificate::Row;
use crate::problem::{Chain, Design, Problem, Site};

/// A part of a design, of which the program takes some amount.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub(crate) enum Column {
    OnLoop(Site),
    /// An arc of one of the hub's loops, with the most load that it can carry or the least. Mixtures carry the rest.
    Arc {
        hub: Site,
        from: Site,
        to: Site,
        is_full: bool,
    },
    Chain(Arc<Chain>),
    /// Meets one row at a prohibitive price, so that the program always has a solution and duals to price with.
    Artificial(Arc<Row>),
}

impl Column {
    /// An arc with either load. One that returns to the hub has only the least.
    pub fn arc(hub: Site, from: Site, to: Site) -> impl Iterator<Item = Column> {
        (0..=u8::from(to != hub)).map(move |full| Column::Arc { hub, from, to, is_full: full == 1 })
    }

    pub fn of_design(design: &Design) -> impl Iterator<Item = Column> {
        design.loops.iter().flat_map(|ring| {
            let arcs = ring.arcs().flat_map(|(from, to)| Column::arc(ring.hub, from, to));
            arcs.chain(ring.chains.iter().map(|chain| Column::Chain(chain.clone().into())))
        })
    }

    pub fn cost(&self, problem: &Problem, artificial_price: f64) -> f64 {
        match self {
            Column::OnLoop(_) => 0.0,
            Column::Arc { from, to, .. } => problem.distance(*from, *to) as f64,
            Column::Chain(chain) => chain.arcs().map(|(from, to)| problem.distance(from, to) as f64).sum(),
            Column::Artificial(_) => artificial_price,
        }
    }
}

/// Sets of columns that most rows treat alike: the same arc for several hubs, and all the arcs of one hub.
pub(crate) fn bundles(columns: &[Column]) -> Vec<Vec<u32>> {
    let mut bundles: BTreeMap<(Site, Site), Vec<u32>> = BTreeMap::new();
    for (index, column) in (0..).zip(columns) {
        if let Column::Arc { hub, from, to, .. } = *column {
            [(from, to), (hub, hub)].into_iter().for_each(|key| bundles.entry(key).or_default().push(index));
        }
    }
    bundles.into_values().filter(|bundle| bundle.len() > 1).collect()
}
