//! Limits that clash, where that needs no search to see.

use std::collections::BTreeSet;

use super::judge::locks_alone;
use super::routes::locked_lines_clash;
use crate::error::Error;
use crate::page::plural;
use crate::problem::{Constraints, Cost, Problem, Rules, Site};
use crate::setting::Setting;

impl Problem {
    /// Confirms that the limits leave room for every tower. A run does this before it starts.
    ///
    /// # Errors
    /// [`Error::NoDesign`], with the limit that is too tight.
    pub fn ensure_feasible(&self) -> Result<(), Error> {
        let Rules { max_loop, max_chain, loops_per_hub, .. } = self.rules;
        let (towers, hubs) = (self.required_towers().count(), self.hubs().count());
        let loop_places = loops_per_hub.unwrap_or(usize::MAX).saturating_mul(hubs).saturating_mul(max_loop);
        let reason = if towers == 0 {
            return self.ensure_constraints_can_hold();
        } else if loops_per_hub == Some(0) {
            format!("no hub may have a loop; raise {}", Setting::LoopsPerHub)
        } else if max_loop == 0 && !(self.rules.hubs_anchor() && max_chain > 0) {
            format!("a loop may hold no tower, so nothing can be joined; raise {}", Setting::MaxLoop)
        } else if max_chain == 0 && loop_places < towers && !self.has_demands() {
            format!(
                "without chains the loops hold at most {loop_places} of the {towers} towers; raise {}, {} or {}",
                Setting::MaxLoop,
                Setting::LoopsPerHub,
                Setting::MaxChain
            )
        } else {
            return self.ensure_constraints_can_hold();
        };
        Err(self.no_design(reason))
    }

    /// A hub's share of the most loops that there can be. An odd port may be one end of a loop.
    pub(super) fn most_loops(&self, hub: Site) -> usize {
        let has_odd_port =
            self.may_end_elsewhere() && self.constraints.ports.get(&hub).is_some_and(|ports| ports % 2 == 1);
        let is_shared = has_odd_port && self.hubs().nth(1).is_some();
        self.loop_limit(hub).saturating_add(is_shared.into())
    }

    /// The towers that take no place, by which a cable may have more arcs than its limit allows for.
    fn towers_without_demand(&self) -> usize {
        self.towers().filter(|&tower| self.demand(tower) == 0).count()
    }

    /// On a map without costs per metre, no fibre is shorter than the way to the nearest hub.
    fn ensure_within_reach(&self) -> Result<(), Error> {
        let Some((limit, map)) =
            self.constraints.max_reach.zip(self.map().filter(|map| !map.has_cost_rules() && !self.is_graph()))
        else {
            return Ok(());
        };
        // Each arc may be rounded down.
        let places = self.rules.max_loop.saturating_add(self.rules.max_chain).min(1000);
        let rounding = (places + self.towers_without_demand()) as Cost / 2;
        let locked = self.locks.towers();
        let is_far =
            |tower: &Site| self.length(map.nearest_hub(*tower), *tower) > limit + rounding && !locked.contains(tower);
        let far = self.list(self.required_towers().filter(is_far));
        if far.is_empty() {
            return Ok(());
        }
        Err(self.too_far(format!("no hub is within {limit} m of {far}; raise {}, or add a hub", Setting::MaxReach)))
    }

    /// Under the build objective, a drop that is drawn to another street may be a shorter way than any that we know.
    fn too_far(&self, reason: String) -> Error {
        if self.is_build_cost() {
            self.none_found(format!("with each drop to its nearest street, {reason}"))
        } else {
            self.no_design(reason)
        }
    }

    fn ensure_constraints_can_hold(&self) -> Result<(), Error> {
        let Constraints { on_loop, max_loop_length, .. } = &self.constraints;
        let is_misshapen = |sites: &&Vec<Site>| (0..).zip(*sites).any(|(stop, &site)| self.is_hub(site) != (stop == 0));
        if let Some(sites) = self
            .locks
            .cables()
            .filter(|lock| lock.is_loop && !self.is_trunk(lock))
            .map(|lock| &lock.sites)
            .find(is_misshapen)
        {
            return Err(
                self.no_design(format!("the locked loop {} is not one hub and then towers", self.list(sites.clone())))
            );
        }
        if let Some(violation) = locks_alone(self).map(|fault| fault.to_string()).or_else(|| locked_lines_clash(self)) {
            return Err(self.no_design(format!("the locked cables break a rule: {violation}")));
        }
        let anchors = self.locks.anchors();
        let mut looped: BTreeSet<Site> = on_loop
            .iter()
            .copied()
            .chain(anchors)
            .filter(|&site| !self.is_hub(site) && self.value(site).is_none())
            .collect();
        if self.has_demands() {
            looped.extend(self.required_towers().filter(|&tower| !self.may_be_chained(tower)));
            self.ensure_demands_fit(&looped)?;
        }
        let open_hubs: Vec<Site> = self.hubs().filter(|&hub| self.most_loops(hub) > 0).collect();
        let places = open_hubs
            .iter()
            .map(|&hub| self.most_loops(hub).saturating_mul(self.rules.max_loop))
            .fold(0, usize::saturating_add);
        let needed = match self.rules.max_chain {
            0 => self.required_towers().count(),
            _ => looped.len().max(usize::from(self.required_towers().next().is_some() && !self.rules.hubs_anchor())),
        };
        if places < needed && !self.has_demands() {
            return Err(self.no_design(format!(
                "the loops of {} hold at most {places} tower{}, but {needed} must be on one; give them more ports or loops",
                self.list(self.hubs()),
                plural(places)
            )));
        }
        self.ensure_within_reach()?;
        let Some(longest) = *max_loop_length else { return Ok(()) };
        // Only on a map is the direct way sure to be the shortest, but for the rounding of each arc to a metre.
        let rounding = (self.rules.max_loop.min(1000) + self.towers_without_demand()) as Cost;
        let is_too_far = |tower: &Site| open_hubs.iter().all(|&hub| 2 * self.length(hub, *tower) > longest + rounding);
        let is_metric = self.map().is_some_and(|map| !map.has_cost_rules());
        let far: Vec<Site> = looped.into_iter().filter(|tower| is_metric && is_too_far(tower)).collect();
        if far.is_empty() {
            return Ok(());
        }
        Err(self.too_far(format!(
            "no loop of at most {longest} m reaches {}; raise {}",
            self.list(far),
            Setting::MaxLoopLength
        )))
    }
}
