//! The towers that a design leaves out, and the use that it makes of each hub.

use std::collections::BTreeMap;

use super::assessed::AssessedDesign;
use crate::problem::{Mills, Site};

pub(crate) struct HubUse {
    pub site: Site,
    /// That of a candidate.
    pub price: Option<Mills>,
    pub is_opened: bool,
    /// By its place among the design's loops.
    pub trunk: Option<usize>,
    /// The loops that start or end here, and their towers. Trunks do not count.
    pub loops: usize,
    pub towers: usize,
}

impl HubUse {
    pub fn status(&self) -> &'static str {
        match self.price {
            None => "existing",
            Some(_) if self.is_opened => "opened",
            Some(_) => "not opened",
        }
    }
}

impl AssessedDesign<'_> {
    /// In input order.
    pub fn hub_uses(&self) -> Vec<HubUse> {
        let (problem, opened) = (self.problem, self.design.hubs_opened(self.problem));
        let idle = |site: Site| {
            let price = problem.choices.candidates.get(&site).map(|candidate| candidate.price);
            (site, HubUse { site, price, is_opened: opened.contains(&site), trunk: None, loops: 0, towers: 0 })
        };
        let mut hubs: BTreeMap<Site, HubUse> = problem.hubs().map(idle).collect();
        for (place, ring) in self.design.loops.iter().enumerate() {
            if ring.is_trunk(problem) {
                hubs.entry(ring.towers[0]).and_modify(|hub| hub.trunk = Some(place));
                continue;
            }
            for hub in [ring.hub].into_iter().chain(ring.end_hub) {
                hubs.entry(hub).and_modify(|hub| {
                    hub.loops += 1;
                    hub.towers += ring.served().filter(|&site| !problem.is_hub(site)).count();
                });
            }
        }
        hubs.into_values().collect()
    }

    /// The most valuable first.
    pub fn unserved_by_value(&self) -> Vec<Site> {
        let mut towers = self.design.unserved(self.problem);
        towers.sort_by_key(|&tower| std::cmp::Reverse(self.problem.value(tower)));
        towers
    }

    pub fn why_unserved(&self, tower: Site) -> &'static str {
        if self.problem.choices.unreachable.contains(&tower) {
            "no street reaches it"
        } else if self.problem.budget().is_some() {
            "not chosen within the budget"
        } else {
            "not chosen at its value"
        }
    }
}
