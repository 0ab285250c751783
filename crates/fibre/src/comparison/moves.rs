//! The towers that two designs serve differently.

use std::fmt;

use indexmap::IndexMap;
use serde::Serialize;

use super::alteration::{Alteration, Subject};
use super::pairing::{A, B, Pairing, Side};
use super::words::joined;
use crate::problem::Site;

/// How a tower is served.
#[derive(Clone, Debug, PartialEq, Eq, Serialize)]
#[non_exhaustive]
pub struct Service {
    /// The id of its hub. None if its chain hangs from a site that no loop passes.
    pub hub: Option<String>,
    /// The id of the hub at which its loop ends, if that is another.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub end_hub: Option<String>,
    /// The number of its loop in that design. A chain off a hub has none.
    #[serde(rename = "loop")]
    pub ring: Option<usize>,
    /// On a chain: the id of the site that it hangs from.
    pub anchor: Option<String>,
}

impl Service {
    pub(super) fn of(side: &Side<'_>, tower: Site) -> Option<Service> {
        let cable = side.cable_of(tower)?;
        let (listed, ring) = (side.listed(cable), side.rings[cable]);
        let feeders = if let Some(ring) = ring { &side.listed(ring).sites[..] } else { &listed.sites[..1] };
        Some(Service {
            hub: feeders.iter().map(|&site| side.site(site)).find(|site| site.is_hub).map(|hub| hub.id.clone()),
            end_hub: ring.and_then(|ring| side.listed(ring).end_hub).map(|hub| side.site(hub).id.clone()),
            ring: ring.map(|ring| side.numbers[ring]),
            anchor: (!listed.is_loop).then(|| side.site(listed.sites[0]).id.clone()),
        })
    }
}

impl fmt::Display for Service {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let chain = self.anchor.as_ref().map(|anchor| format!("a chain off {anchor}"));
        let ring = self.ring.zip(self.hub.as_ref()).map(|(ring, hub)| match &self.end_hub {
            Some(end_hub) => format!("loop {ring} from {hub} to {end_hub}"),
            None => format!("loop {ring} of {hub}"),
        });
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
    /// The same as a sentence, without its full stop.
    pub what: String,
    /// In the first design.
    pub from: Service,
    /// In the second.
    pub to: Service,
}

fn left(pairing: &Pairing<'_>, towers: &[Site], [from, to]: [usize; 2]) -> String {
    format!("{} left {} for {}", pairing.sides[A].in_words(towers), pairing.name(A, from), pairing.name(B, to))
}

fn move_of(pairing: &Pairing<'_>, tower: Site, same: Site) -> Option<Move> {
    let [old, new] = &pairing.sides;
    let (from, to) = (Service::of(old, tower)?, Service::of(new, same)?);
    let (was, is) = (old.cable_of(tower)?, new.cable_of(same)?);
    let is_same_loop = old.rings[was].map(|ring| old.partners[ring]) == new.rings[is].map(Some);
    let change = if old.hubs(was) != new.hubs(is) {
        Change::Hub
    } else if !is_same_loop {
        Change::Loop
    } else if from.anchor != to.anchor {
        Change::Anchor
    } else {
        return None;
    };
    let label = old.site(tower).label();
    let what = match (old.rings[was], new.rings[is]) {
        _ if old.partners[was] != Some(is) => left(pairing, &[tower], [was, is]),
        _ if from.anchor != to.anchor => {
            format!("{label} hangs from {}, not from {}", new.ends_in_words(is), old.ends_in_words(was))
        }
        (Some(before), Some(after)) if !is_same_loop => {
            format!("{label} went with its chain from {} to {}", pairing.name(A, before), pairing.name(B, after))
        }
        _ => {
            let [before, after] = [old.hubs(was), new.hubs(is)]
                .map(|hubs| joined(&hubs.into_iter().map(String::from).collect::<Vec<_>>()));
            format!("{label} is fed from {after}, not from {before}")
        }
    };
    Some(Move { tower: old.site(tower).id.clone(), change, what, from, to })
}

/// The greatest change first.
pub(super) fn moves(pairing: &Pairing<'_>) -> Vec<Move> {
    let mut moves: Vec<Move> =
        pairing.towers_in_both().filter_map(|(tower, same)| move_of(pairing, tower, same)).collect();
    moves.sort_by_key(|moved| moved.change);
    moves
}

/// One line for the towers that left one cable for one other. What that costs is in the lines of those cables.
pub(super) fn alterations(pairing: &Pairing<'_>) -> Vec<Alteration> {
    let [old, new] = &pairing.sides;
    let mut groups = IndexMap::<[usize; 2], Vec<Site>>::new();
    for (tower, same) in pairing.towers_in_both() {
        if let (Some(was), Some(is)) = (old.cable_of(tower), new.cable_of(same))
            && old.partners[was] != Some(is)
        {
            groups.entry([was, is]).or_default().push(tower);
        }
    }
    groups.sort_by(|_, one, _, other| other.len().cmp(&one.len()));
    let alteration = |(cables, towers): ([usize; 2], Vec<Site>)| Alteration {
        sites: old.ids(&towers),
        ..Alteration::new(Subject::Move, left(pairing, &towers, cables))
    };
    groups.into_iter().map(alteration).collect()
}
