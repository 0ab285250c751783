//! Whom a design serves and from which hubs, and how it ranks by that.

use std::collections::BTreeSet;

use super::choices::Score;
use super::definition::Problem;
use super::design::{Design, Loop};
use super::listing::Listed;
use super::prices::{Mills, to_cost};
use super::site::{Cost, Site};

impl Problem {
    /// What serving a tower is worth, if it may be left out.
    #[inline]
    pub(crate) fn value(&self, site: Site) -> Option<Mills> {
        self.choices.values.get(site.index()).copied().flatten()
    }

    /// A planner who asks that a tower be on a loop, or have two entries, means it to be served.
    pub(crate) fn require_protected_towers(&mut self) {
        let is_protected = |site: Site| {
            self.constraints.on_loop.contains(&site)
                || self.map().is_some_and(|map| map.two_entries.binary_search(&site.index()).is_ok())
        };
        let is_optional = |site: Site| !is_protected(site) || self.choices.unreachable.contains(&site);
        if self.has_optional_sites() {
            self.choices.values = self.sites().map(|site| self.value(site).filter(|_| is_optional(site))).collect();
        }
    }

    /// Whether some towers may be left out.
    pub fn has_optional_sites(&self) -> bool {
        !self.choices.values.is_empty()
    }

    /// Whether some hubs are only candidates.
    pub fn has_candidate_hubs(&self) -> bool {
        !self.choices.candidates.is_empty()
    }

    /// The most that the build may cost, if that is limited.
    pub fn budget(&self) -> Option<Cost> {
        self.choices.budget
    }

    /// Whether a design chooses its towers or its hubs.
    pub(crate) fn chooses(&self) -> bool {
        self.has_optional_sites() || self.has_candidate_hubs()
    }

    /// The towers that every design serves.
    pub(crate) fn required_towers(&self) -> impl Iterator<Item = Site> {
        self.towers().filter(|&tower| self.value(tower).is_none())
    }

    pub(crate) fn needs_trunk(&self, hub: Site) -> bool {
        self.choices.candidates.get(&hub).is_some_and(|candidate| candidate.needs_trunk)
    }

    /// Whether a listed cable has the sites of a trunk, for a hub that needs one or has had it built.
    pub(crate) fn is_trunk(&self, cable: &Listed) -> bool {
        let [first, stop] = cable.sites[..] else { return false };
        let is_new = self.needs_trunk(stop) || (self.is_hub(stop) && self.locks.towers().contains(&stop));
        let has_ends = [first, cable.end_hub.unwrap_or(first)].iter().all(|&end| self.is_hub(end) && end != stop);
        cable.is_loop && self.is_build_cost() && is_new && has_ends
    }

    pub(crate) fn open_hubs(&self) -> impl Iterator<Item = Site> {
        self.hubs().filter(|hub| !self.choices.closed.contains(hub))
    }

    /// The open hubs that work without a trunk of ours.
    pub(crate) fn fed_hubs(&self) -> impl Iterator<Item = Site> {
        self.open_hubs().filter(|&hub| !self.needs_trunk(hub))
    }

    /// The same problem with every other candidate closed.
    pub(crate) fn opening(&self, hubs: &BTreeSet<Site>) -> Problem {
        let mut problem = self.clone();
        problem.choices.closed = self.choices.candidates.keys().copied().filter(|hub| !hubs.contains(hub)).collect();
        problem
    }

    pub(crate) fn score(&self, design: &Design, cost: Cost) -> Score {
        let charges = self.revision.as_ref().map_or(0, |revision| to_cost(revision.charges(&self.lineage, design)));
        (self.budget().map_or(0, |_| design.value_lost(self)), design.total(self, cost) + charges)
    }
}

impl Loop {
    /// Whether it is the trunk of a new hub: a loop on which that hub is the only stop.
    pub fn is_trunk(&self, problem: &Problem) -> bool {
        problem.is_build_cost() && matches!(self.towers[..], [stop] if problem.is_hub(stop))
    }
}

impl Design {
    /// The towers that have no cable, in input order.
    pub fn unserved(&self, problem: &Problem) -> Vec<Site> {
        let mut is_served = vec![false; problem.site_count()];
        for site in self.loops.iter().flat_map(Loop::served) {
            is_served[site.index()] = true;
        }
        problem.towers().filter(|tower| !is_served[tower.index()]).collect()
    }

    pub(crate) fn value_lost(&self, problem: &Problem) -> Mills {
        if !problem.has_optional_sites() {
            return 0;
        }
        self.unserved(problem).into_iter().filter_map(|tower| problem.value(tower)).sum()
    }

    /// What is made least: its `cost` and, unless there is a budget, the value that it leaves out.
    pub(crate) fn total(&self, problem: &Problem, cost: Cost) -> Cost {
        cost + if problem.budget().is_none() { to_cost(self.value_lost(problem)) } else { 0 }
    }

    /// The candidate hubs that have a cable.
    pub fn hubs_opened(&self, problem: &Problem) -> BTreeSet<Site> {
        let stops = self.cables().flat_map(|cable| cable.sites().chain(cable.last));
        stops.filter(|site| problem.choices.candidates.contains_key(site)).collect()
    }

    /// Whether no loop passes a second hub, as the 2018 rules allow. Lower bounds cover only such designs.
    pub(crate) fn has_one_hub_loops(&self, problem: &Problem) -> bool {
        let loops = self.loops.iter().filter(|ring| !ring.is_trunk(problem));
        loops.flat_map(|ring| &ring.towers).all(|&site| !problem.is_hub(site))
    }
}
