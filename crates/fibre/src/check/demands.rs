//! Demands that no design can hold, where that needs no search to see.

use std::collections::BTreeSet;

use crate::error::Error;
use crate::page::plural;
use crate::problem::{Problem, Site};
use crate::setting::Setting;

impl Problem {
    /// `looped` has the towers that cannot be on a chain. Whether those fit into so many loops is bin packing, so some
    /// problems without a design pass.
    pub(super) fn ensure_demands_fit(&self, looped: &BTreeSet<Site>) -> Result<(), Error> {
        if self.required_towers().next().is_none() {
            return Ok(());
        }
        let reason = self.too_large_for_loops(looped).or_else(|| self.too_few_loops(looped));
        reason.or_else(|| self.too_large_for_cables()).map_or(Ok(()), |reason| Err(self.no_design(reason)))
    }

    fn fits_on_loop(&self, tower: Site) -> bool {
        self.demand(tower).max(1) <= self.rules.max_loop
    }

    /// The start of a message on some towers' demands, unless there are no such towers.
    fn demands_of(&self, towers: impl Iterator<Item = Site>) -> Option<String> {
        let towers: Vec<Site> = towers.collect();
        let most = towers.iter().map(|&tower| self.demand(tower)).max()?;
        Some(match towers[..] {
            [tower] => format!("tower {} has a demand of {most}", self.id(tower)),
            _ => format!("towers {} have demands of up to {most}", self.list(towers)),
        })
    }

    fn too_large_for_loops(&self, looped: &BTreeSet<Site>) -> Option<String> {
        let (limit, setting) = (self.rules.max_loop, Setting::MaxLoop);
        if let Some(demands) = self.demands_of(looped.iter().copied().filter(|&tower| !self.fits_on_loop(tower))) {
            return Some(format!("{demands}, but a loop holds at most {limit}; raise {setting}"));
        }
        let has_anchor = self.rules.hubs_anchor() || self.towers().any(|tower| self.fits_on_loop(tower));
        (!has_anchor).then(|| format!("every tower's demand is above the {limit} that a loop holds; raise {setting}"))
    }

    fn too_few_loops(&self, looped: &BTreeSet<Site>) -> Option<String> {
        let loops = self.hubs().map(|hub| self.most_loops(hub)).fold(0, usize::saturating_add);
        let (limit, load) = (self.rules.max_loop, self.load(looped));
        let large = looped.iter().filter(|&&tower| self.demand(tower) > limit / 2).count();
        let lack = if loops == 0 && !(looped.is_empty() && self.rules.hubs_anchor()) {
            "have no ports for a loop".to_string()
        } else if loops.saturating_mul(limit) < load {
            format!("hold a demand of at most {} on their loops, but {load} must be on one", loops * limit)
        } else if loops < large {
            format!("may have {loops} loop{}, but {large} towers each need more than half of one", plural(loops))
        } else {
            return None;
        };
        Some(format!(
            "the hubs ({}) {lack}; give them more ports, or raise {} or {}",
            self.list(self.hubs()),
            Setting::LoopsPerHub,
            Setting::MaxLoop
        ))
    }

    fn too_large_for_cables(&self) -> Option<String> {
        let prices = self.prices()?;
        let demands =
            self.demands_of(self.required_towers().filter(|&tower| prices.cable_for(self.demand(tower)).is_none()))?;
        Some(format!(
            "{demands}, at {} fibres each{}, but the largest cable has {}; add a larger one to the price book",
            prices.fibres_per_tower,
            if prices.spare_percent > 0 { format!(" and {}% spare", prices.spare_percent) } else { String::new() },
            prices.cables.last()?.fibres
        ))
    }
}
