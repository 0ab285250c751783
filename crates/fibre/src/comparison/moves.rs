//! The towers that two designs serve differently.

use std::cmp::Reverse;
use std::collections::BTreeMap;
use std::fmt;

use indexmap::IndexMap;
use rustc_hash::{FxHashMap, FxHashSet};
use serde::Serialize;

use super::saved::SavedDesign;
use crate::problem::Site;

/// How a tower is served.
#[derive(Clone, Debug, PartialEq, Eq, Serialize)]
#[non_exhaustive]
pub struct Service {
    /// The id of its hub. None if its chain hangs from a site that no loop passes.
    pub hub: Option<String>,
    /// Its loop, from 1 in the order of that design's loops. A chain off a hub has none.
    #[serde(rename = "loop")]
    pub ring: Option<usize>,
    /// On a chain: the id of the site that it hangs from.
    pub anchor: Option<String>,
}

impl fmt::Display for Service {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let chain = self.anchor.as_ref().map(|anchor| format!("a chain off {anchor}"));
        let ring = self.ring.zip(self.hub.as_ref()).map(|(ring, hub)| format!("loop {ring} of {hub}"));
        f.write_str(&chain.into_iter().chain(ring).collect::<Vec<_>>().join(" on "))
    }
}

/// The greatest thing that has changed for a tower.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize)]
#[serde(rename_all = "lowercase")]
#[non_exhaustive]
pub enum Change {
    /// It has another hub.
    Hub,
    /// It has another loop of the same hub.
    Loop,
    /// It hangs from another site of the same loop, or has gone between the loop and a chain.
    Anchor,
}

/// A tower that is served differently.
#[derive(Clone, Debug, PartialEq, Eq, Serialize)]
#[non_exhaustive]
pub struct Move {
    /// Its id.
    pub tower: String,
    /// What has changed.
    pub change: Change,
    /// In the first design.
    pub from: Service,
    /// In the second.
    pub to: Service,
}

fn services(design: &SavedDesign) -> IndexMap<&str, Service> {
    let id = |site: Site| design.sites[site.index()].id.clone();
    let mut all: Vec<Option<Service>> = vec![None; design.sites.len()];
    for (ring, cable) in (1..).zip(design.cables.iter().filter(|cable| cable.is_loop)) {
        let hub = cable.sites.iter().copied().find(|&site| design.sites[site.index()].is_hub).map(id);
        for &tower in cable.sites.iter().filter(|&&site| !design.sites[site.index()].is_hub) {
            all[tower.index()] = Some(Service { hub: hub.clone(), ring: Some(ring), anchor: None });
        }
    }
    for cable in design.cables.iter().filter(|cable| !cable.is_loop) {
        let anchor = cable.sites[0];
        let off_hub =
            || Service { hub: design.sites[anchor.index()].is_hub.then(|| id(anchor)), ring: None, anchor: None };
        let service = Service { anchor: Some(id(anchor)), ..all[anchor.index()].clone().unwrap_or_else(off_hub) };
        cable.sites[1..].iter().for_each(|&tower| all[tower.index()] = Some(service.clone()));
    }
    design.sites.iter().zip(all).filter_map(|(site, service)| Some((&*site.id, service?))).collect()
}

/// The towers that have moved, greatest change first; those that are added; and those that are removed.
pub(super) fn between(a: &SavedDesign, b: &SavedDesign) -> (Vec<Move>, Vec<String>, Vec<String>) {
    let (old, new) = (services(a), services(b));
    let in_both = || old.iter().filter_map(|(&tower, from)| Some((tower, from, new.get(tower)?)));
    let mut common = BTreeMap::<(usize, usize), usize>::new();
    let rings = in_both().filter(|(_, from, to)| from.hub == to.hub).filter_map(|(_, from, to)| from.ring.zip(to.ring));
    rings.for_each(|pair| *common.entry(pair).or_default() += 1);
    // Loops pair off, those with the most towers in common first.
    let mut pairs: Vec<_> = common.into_iter().collect();
    pairs.sort_by_key(|&(_, towers)| Reverse(towers));
    let (mut successor, mut taken) = (FxHashMap::default(), FxHashSet::default());
    for ((from, to), _) in pairs {
        if !successor.contains_key(&from) && taken.insert(to) {
            successor.insert(from, to);
        }
    }
    let moved = |(tower, from, to): (&str, &Service, &Service)| {
        let is_same_loop = from.ring.map(|ring| successor.get(&ring).copied()) == to.ring.map(Some);
        let changes = [
            (from.hub != to.hub, Change::Hub),
            (!is_same_loop, Change::Loop),
            (from.anchor != to.anchor, Change::Anchor),
        ];
        let (_, change) = changes.into_iter().find(|change| change.0)?;
        Some(Move { tower: tower.into(), change, from: from.clone(), to: to.clone() })
    };
    let mut moves: Vec<Move> = in_both().filter_map(moved).collect();
    moves.sort_by_key(|moved| moved.change);
    let only = |these: &IndexMap<&str, Service>, those: &IndexMap<&str, Service>| {
        these.keys().filter(|&tower| !those.contains_key(tower)).map(|&tower| tower.into()).collect()
    };
    (moves, only(&new, &old), only(&old, &new))
}
