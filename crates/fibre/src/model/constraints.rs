//! What a planner asks of a design beyond the rules.

use std::collections::{BTreeMap, BTreeSet};

use super::design::{Chain, Loop};
use super::routes::{Laid, Leg, reversed};
use super::site::{Cost, Site};
use crate::gis::Position;

/// The search honours these and [`check`](crate::check) enforces them. A lower bound ignores them, which can only make
/// it weaker.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub struct Constraints {
    /// Towers that must be on a loop, not on a chain.
    pub on_loop: BTreeSet<Site>,
    /// The ports of each hub that has a limit. A loop takes two, and a chain off the hub one.
    pub ports: BTreeMap<Site, usize>,
    /// The longest that a loop may be, without its chains: in metres on a map, and otherwise in the distances' unit.
    pub max_loop_length: Option<Cost>,
    /// The longest that a fibre may be from its hub to its tower, either way round a loop, in the same unit.
    pub max_reach: Option<Cost>,
    /// Loops that stay as they are, each as its hub and then its towers. New chains may hang from them, and under the
    /// build objective new towers may be spliced in.
    pub locked_loops: Vec<Vec<Site>>,
    /// Chains that stay as they are.
    pub locked_chains: Vec<Chain>,
    /// The most towers that one avoidable cut may disconnect. It applies where the objective is build cost.
    pub max_outage: MaxOutage,
    /// The routes of the locked cables that have one, in the instance's graph, by each cable's first tower.
    pub(crate) locked_routes: BTreeMap<Site, Vec<Leg>>,
    /// Their lines as they were drawn, likewise. A route's shape may have more vertices, at the feet of new sites.
    pub(crate) drawn_locks: BTreeMap<Site, DrawnLock>,
    /// Whose the fibres of each locked cable are, likewise.
    pub(crate) built_fibres: BTreeMap<Site, BuiltFibres>,
}

/// A cable's fibres in order, as runs: a tower, unless it has left the map since, and how many places it has there.
pub(crate) type BuiltFibres = Vec<(Option<Site>, usize)>;

#[derive(Clone, Debug, PartialEq)]
pub(crate) struct DrawnLock {
    /// The sites that the line reaches, in order.
    pub stops: Vec<Site>,
    pub line: Vec<Position>,
}

/// Positions are on the globe, so none is NaN.
impl Eq for DrawnLock {}

/// The outage limit. A cut is unavoidable in a drop, or in a street with no way round, and the limit leaves those out.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub enum MaxOutage {
    /// As many towers as a chain may hold.
    #[default]
    ChainLimit,
    /// This many towers. With 0, every tower is on a true ring.
    Towers(usize),
    /// Any number, which gives a Steiner forest.
    Unlimited,
}

impl Constraints {
    /// Whether the length of loops or of fibres is limited.
    pub(crate) fn limits_length(&self) -> bool {
        self.max_loop_length.or(self.max_reach).is_some()
    }

    pub(crate) fn locked_towers(&self) -> BTreeSet<Site> {
        let looped = self.locked_loops.iter().flat_map(|sites| sites.iter().skip(1));
        looped.chain(self.locked_chains.iter().flat_map(|chain| &chain.towers)).copied().collect()
    }

    /// The lock on a cable's line, and whether the cable is a loop that runs it backwards.
    pub(crate) fn drawn_lock(&self, laid: &Laid<'_>) -> Option<(&DrawnLock, bool)> {
        let forwards = self.drawn_locks.get(laid.towers.first()?).filter(|lock| lock.stops == laid.stops());
        forwards.map(|lock| (lock, false)).or_else(|| {
            let lock = self.drawn_locks.get(laid.towers.last()?)?;
            lock.stops.iter().rev().eq(&laid.stops()).then_some((lock, true))
        })
    }

    /// A locked cable's line, in the cable's own direction.
    pub(crate) fn locked_line(&self, laid: &Laid<'_>) -> Option<Vec<Position>> {
        let (DrawnLock { line, .. }, backwards) = self.drawn_lock(laid)?;
        Some(if backwards { line.iter().rev().copied().collect() } else { line.clone() })
    }

    /// A locked cable's route, likewise.
    pub(crate) fn locked_route(&self, laid: &Laid<'_>) -> Option<Vec<Leg>> {
        let (lock, backwards) = self.drawn_lock(laid)?;
        let legs = self.locked_routes.get(&lock.stops[1])?;
        Some(if backwards { reversed(legs) } else { legs.clone() })
    }

    pub(crate) fn locked_rings(&self) -> impl Iterator<Item = Loop> {
        let split = self.locked_loops.iter().filter_map(|sites| sites.split_first());
        split.map(|(&hub, towers)| Loop::new(hub, towers.into()))
    }
}
