//! The cables of an earlier design that must stay.

use std::collections::{BTreeMap, BTreeSet};
use std::sync::Arc;

use super::cable::{Cable, Leg, reversed};
use super::design::{Chain, Loop};
use super::listing::{FibreRuns, Listed};
use super::site::Site;
use crate::gis::Position;

/// New chains may hang from a locked loop, and under the build objective new towers may be spliced into it.
#[derive(Clone, Default)]
pub(crate) struct Locks(Arc<Held>);

#[derive(Default)]
struct Held {
    /// The loops and then the chains, each with a tower at least. A line is kept only if it reaches its sites, and on
    /// streets it then has legs in the problem's graph.
    cables: Vec<Listed>,
    by_first_tower: BTreeMap<Site, usize>,
    towers: BTreeSet<Site>,
}

impl Locks {
    pub fn new(mut cables: Vec<Listed>) -> Locks {
        cables.sort_by_key(|cable| !cable.is_loop);
        for (number, cable) in (1..).zip(&mut cables) {
            cable.number = number;
        }
        let by_first_tower = cables.iter().map(|cable| cable.sites[1]).zip(0..).collect();
        let towers = cables.iter().flat_map(|cable| &cable.sites[1..]).copied().collect();
        Locks(Arc::new(Held { cables, by_first_tower, towers }))
    }

    pub fn is_empty(&self) -> bool {
        self.0.cables.is_empty()
    }

    pub fn cables(&self) -> impl Iterator<Item = &Listed> {
        self.0.cables.iter()
    }

    pub fn towers(&self) -> &BTreeSet<Site> {
        &self.0.towers
    }

    /// These and some others, which share no tower with them.
    pub fn and(&self, others: &Locks) -> Locks {
        if others.is_empty() {
            self.clone()
        } else {
            Locks::new(self.cables().chain(others.cables()).cloned().collect())
        }
    }

    /// The locked loops, without chains or routes.
    pub fn loops(&self) -> impl Iterator<Item = Loop> {
        let ring = |lock: &Listed| Loop { end_hub: lock.end_hub, ..Loop::new(lock.sites[0], lock.sites[1..].into()) };
        self.cables().filter(|lock| lock.is_loop).map(ring)
    }

    /// The locked chains, without routes.
    pub fn chains(&self) -> impl Iterator<Item = Chain> {
        self.cables().filter(|lock| !lock.is_loop).map(|lock| Chain::new(lock.sites[0], lock.sites[1..].into()))
    }

    /// The sites that locked chains hang from.
    pub fn anchors(&self) -> impl Iterator<Item = Site> {
        self.cables().filter(|lock| !lock.is_loop).map(|lock| lock.sites[0])
    }

    pub fn has_lines(&self) -> bool {
        self.cables().any(|lock| lock.line.is_some())
    }

    pub fn starting_with(&self, tower: Site) -> Option<&Listed> {
        self.0.by_first_tower.get(&tower).map(|&index| &self.0.cables[index])
    }

    /// The lock on a cable's line, and whether the cable is a loop that runs it backwards.
    fn drawn(&self, cable: &Cable<'_>) -> Option<(&Listed, bool)> {
        let drawn = |tower: &Site| self.starting_with(*tower).filter(|lock| lock.line.is_some());
        if let Some(lock) = drawn(cable.towers.first()?).filter(|lock| lock.stops() == cable.stops()) {
            return Some((lock, false));
        }
        let lock = drawn(cable.towers.last()?)?;
        lock.stops().iter().rev().eq(&cable.stops()).then_some((lock, true))
    }

    pub fn has_line_of(&self, cable: &Cable<'_>) -> bool {
        self.drawn(cable).is_some()
    }

    /// A locked cable's line as it was drawn, in the cable's own direction. Its route may have more vertices, at the
    /// feet of new sites.
    pub fn line(&self, cable: &Cable<'_>) -> Option<Vec<Position>> {
        let (lock, is_backwards) = self.drawn(cable)?;
        let mut line = lock.line.clone()?;
        if is_backwards {
            line.reverse();
        }
        Some(line)
    }

    /// A locked cable's route, likewise.
    pub fn route(&self, cable: &Cable<'_>) -> Option<Vec<Leg>> {
        let (lock, is_backwards) = self.drawn(cable).filter(|(lock, _)| !lock.legs.is_empty())?;
        Some(if is_backwards { reversed(&lock.legs) } else { lock.legs.clone() })
    }

    /// Whose the fibres were when a cable was built, if its design says so.
    pub fn fibres(&self, cable: &Cable<'_>) -> Option<&FibreRuns> {
        cable.towers.iter().find_map(|&tower| self.starting_with(tower)?.fibres.as_ref())
    }

    /// The demand that each locked tower was built for, where its design says what that was.
    pub fn built_demands(&self) -> BTreeMap<Site, usize> {
        let mut demands = BTreeMap::new();
        for runs in self.cables().filter_map(|lock| lock.fibres.as_ref()) {
            // A chained tower is listed by its chain and by that one's loop, so cables are not added together.
            let mut in_cable = BTreeMap::<Site, usize>::new();
            for &(tower, places) in runs {
                if let Some(tower) = tower.filter(|tower| self.towers().contains(tower)) {
                    *in_cable.entry(tower).or_default() += places;
                }
            }
            demands.extend(in_cable);
        }
        demands
    }
}
