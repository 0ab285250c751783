//! Routes the trunk of a new hub: two ways to hubs that work already, which no one dig breaks both of.

use std::sync::Arc;

use rustc_hash::{FxHashMap, FxHashSet};

use super::laid_loop::{LaidCable, Trunk};
use super::layout::Layout;
use super::occupancy::Occupancy;
use crate::problem::Site;
use crate::solve::build::model::BuildModel;
use crate::solve::build::network::edge_of;
use crate::solve::build::paths::Paths;

/// How often a side is routed anew at most, and at least. The first way may block the second, or miss a shared trench.
const MOST_TURNS: usize = 16;
const LEAST_TURNS: usize = 4;
/// An edge at which the sides have clashed stays dearer by the price of so many metres of trench, and more each time.
const CLASH_METRES: f64 = 50.0;

/// The arcs from the new hub, and the hub at their end.
type Side = (Vec<u32>, Site);

/// The groups of some arcs, but for the loss of the new hub itself.
fn groups(model: &BuildModel, hub: Site, arcs: &[u32]) -> FxHashSet<u32> {
    let all = arcs.iter().flat_map(|&arc| model.risks.groups.at.of(edge_of(arc)));
    all.copied().filter(|group| !model.groups_of_hub(hub).contains(group)).collect()
}

impl Trunk {
    pub fn new(model: &BuildModel, cable: LaidCable) -> Trunk {
        let [one, other] = [0, 1].map(|leg| groups(model, cable.stops[0].site, &cable.arcs[cable.leg(leg)]));
        Trunk { shared: one.intersection(&other).copied().collect(), cable }
    }

    fn of(model: &BuildModel, hub: Site, (there, from): &Side, (back, to): &Side) -> Trunk {
        let mut cable = LaidCable { to: *to, ..LaidCable::new(*from) };
        cable.add(0, 0, hub, &there.iter().rev().map(|arc| arc ^ 1).collect::<Vec<_>>(), false);
        cable.arcs.extend(back);
        Trunk::new(model, cable)
    }
}

struct Router<'a> {
    occupancy: &'a mut Occupancy,
    hub: Site,
    /// Per edge, or empty: whether other cables are likely to dig it.
    is_planned: &'a [bool],
    clashes: FxHashMap<usize, f64>,
    paths: Paths,
}

impl Router<'_> {
    fn is_avoidable(&self, group: u32) -> bool {
        let risks = &self.occupancy.model.risks;
        !risks.is_beyond_help(risks.groups.beyond[group as usize], self.hub)
    }

    /// The cheapest side, given the other.
    fn side(&mut self, other: Option<&Side>) -> Option<Side> {
        let (model, taken) = (self.occupancy.model.clone(), other.map_or(&[][..], |other| &other.0));
        let mut risky = groups(&model, self.hub, taken);
        risky.retain(|&group| self.is_avoidable(group));
        for &arc in taken {
            self.occupancy.pass(edge_of(arc), 1);
        }
        let (occupancy, paths, mut found) = (&*self.occupancy, &mut self.paths, None);
        let suits = |end: &Site| {
            let is_same = other.is_some_and(|other| other.1 == *end);
            let is_allowed = other.is_none() || is_same || model.may_end_elsewhere;
            is_allowed && !model.new_hubs.contains(end) && occupancy.has_ports(*end, 1 + u32::from(is_same), true)
        };
        paths.start([model.terminal(self.hub).foot]);
        while let Some((node, cost)) = paths.settle() {
            if let Some(end) = model.hubs_at(node).find(suits) {
                let back: Vec<u32> = paths.way_back(&model.network, node).collect();
                found = Some((back.iter().rev().map(|arc| arc ^ 1).collect(), end));
                break;
            }
            for exit in model.onward(paths, node) {
                let (edge, own) = (exit.edge(), &model.network.edges[exit.edge()]);
                let is_dug = occupancy.uses[edge].passes > 0;
                if is_dug || own.hub().is_none_or(|hub| occupancy.has_entry(hub)) {
                    let dig = if is_dug || self.is_planned.get(edge) == Some(&true) { 0.0 } else { own.cost as f64 };
                    let is_risky = model.risks.groups.at.of(edge).iter().any(|group| risky.contains(group));
                    let toll = self.clashes.get(&edge).unwrap_or(&0.0) + if is_risky { model.penalty } else { 0.0 };
                    paths.offer(exit.to, cost + dig + (model.price(0) + model.tie) * own.metres + toll, exit.arc);
                }
            }
        }
        for &arc in taken {
            self.occupancy.pass(edge_of(arc), -1);
        }
        found
    }

    fn route(&mut self) -> Option<Trunk> {
        let (model, mut side, mut best) = (self.occupancy.model.clone(), self.side(None)?, None::<(usize, Trunk)>);
        for turn in 0..MOST_TURNS {
            let Some(other) = self.side(Some(&side)) else { break };
            let trunk = Trunk::of(&model, self.hub, &side, &other);
            let clashes: Vec<u32> = trunk.shared.iter().copied().filter(|&group| self.is_avoidable(group)).collect();
            for &edge in
                clashes.iter().flat_map(|&group| model.risks.groups.edges.of(group as usize)).collect::<FxHashSet<_>>()
            {
                *self.clashes.entry(edge as usize).or_default() += CLASH_METRES * model.dig_price * (1 << turn) as f64;
            }
            // Each turn is as cheap as the one before, but for the clashes.
            if best.as_ref().is_none_or(|best| clashes.len() <= best.0) {
                best = Some((clashes.len(), trunk));
            }
            if clashes.is_empty() && turn + 1 >= LEAST_TURNS {
                break;
            }
            side = other;
        }
        best.map(|(_, trunk)| trunk)
    }
}

impl Layout {
    /// Gives each new hub a trunk, or a cheaper one. Says whether each has one. `is_planned` may be empty.
    pub fn route_trunks(&mut self, is_planned: &[bool]) -> bool {
        let model = self.occupancy.model.clone();
        for &hub in &model.new_hubs {
            let (all, before) = (self.trunks.clone(), self.totals());
            let (own, mut others): (Vec<_>, Vec<_>) =
                all.iter().cloned().partition(|trunk| trunk.cable.stops[0].site == hub);
            if own.iter().any(|trunk| trunk.cable.keeps_route) {
                continue;
            }
            self.set_trunks(others.clone());
            let (clashes, paths) = (FxHashMap::default(), Paths::new(&model.network));
            let found = Router { occupancy: &mut self.occupancy, hub, is_planned, clashes, paths }.route();
            let is_found = found.is_some();
            others.extend(found.map(Arc::new));
            self.set_trunks(others);
            if own.is_empty() && !is_found {
                return false;
            }
            let is_gain = is_found && self.occupancy.is_better(&self.totals(), &before);
            if !own.is_empty() && !is_gain {
                self.set_trunks(all);
            }
        }
        true
    }
}
