//! New routes for cables, at what they add to the cost and to the cuts, given all other cables.

use std::ops::Range;
use std::sync::Arc;

use super::editor::{Editor, Weighting};
use super::laid_loop::{LaidCable, LaidLoop, Which};
use crate::problem::Site;

/// A search for a better way than one of so many arcs gives up after so many nodes, and more for each arc.
const PATIENCE: u64 = 300;
const PATIENCE_PER_ARC: u64 = 60;
/// A ring's second side may need a far longer way than its first. Where it has none, the search would cross the whole map.
const PARTING_PATIENCE: u64 = 10_000;

/// With the most noise, a hub may seem this many times as far. More tries farther hubs, and searches longer for them.
const HUB_LUCK: f64 = 30.0;

pub(crate) fn patience(arcs: usize) -> u64 {
    PATIENCE + PATIENCE_PER_ARC * arcs as u64
}

/// A part of one leg.
#[derive(Clone)]
pub(crate) struct Section {
    pub which: Which,
    pub leg: usize,
    pub arcs: Range<usize>,
}

impl Section {
    /// Up to so many arcs before a place in a leg, and so many after it.
    pub fn round(laid_loop: &LaidLoop, which: Which, leg: usize, place: usize, [before, after]: [usize; 2]) -> Section {
        let whole = laid_loop.cable(which).leg(leg);
        let arcs = place.saturating_sub(before).max(whole.start)..place.saturating_add(after).min(whole.end);
        Section { which, leg, arcs }
    }

    pub fn whole(laid_loop: &LaidLoop, which: Which, leg: usize) -> Section {
        Section { which, leg, arcs: laid_loop.cable(which).leg(leg) }
    }
}

impl Editor {
    /// Gives a section its cheapest route. It keeps the one it has if none is found, and says which it did.
    pub fn reroute(&mut self, number: usize, Section { which, leg, arcs }: Section, weighting: &Weighting) -> bool {
        let before = self.laid_loops[number].clone();
        if before.cable(which).keeps_route {
            return false;
        }
        let [from, to] = before.cable(which).nodes(&self.model, leg, &arcs);
        self.edit(number, |laid_loop| laid_loop.cable_mut(which).replace(leg, arcs.clone(), &[]));
        let cable = self.laid_loops[number].cable(which);
        let served = if which.is_none() { self.sizes[number].served } else { cable.load(&self.model) };
        let price = self.model.price(served) + self.model.tie;
        let passed = if leg == 0 { 0 } else { self.occupancy.span(cable.stops[leg - 1].site)[1] };
        let anchor = self.occupancy.span(cable.from);
        self.occupancy.mark(if which.is_some() { &cable.arcs[..arcs.start] } else { &[] });
        let (model, occupancy, history, paths) = (&*self.model, &self.occupancy, &self.history, &mut self.paths);
        let (network, losses) = (&*model.network, &occupancy.losses);
        let toll = |edge: usize| {
            let groups = model.risks.groups.at.of(edge);
            let (over, loses) = match which {
                None => losses.toll_for_ring(groups, passed),
                Some(_) => losses.toll_for_chain(groups, anchor, cable.towers_from(leg)),
            };
            let anew = model
                .wishes
                .as_ref()
                .map_or(0.0, |wishes| wishes.charge(before.heir_to, edge) * network.edges[edge].metres);
            anew + weighting.penalty * f64::from(over)
                + history.get(edge).filter(|_| loses).map_or(0.0, |&past| past.into())
        };
        let may_move = weighting.moves_ends
            && which.is_none()
            && !cable.is_locked
            && self.laid_loops[number].chains.iter().all(|chain| chain.from != cable.from);
        let moves_start = may_move && leg == 0 && arcs.start == 0;
        let moves_end = may_move && leg == cable.stops.len() && arcs.start == cable.arcs.len();
        let [own, other] = if moves_end { [cable.to, cable.from] } else { [cable.from, cable.to] };
        // It starts from a tower if it can: one that is hemmed in is found to be so far sooner from its own side.
        let whole = before.cable(which).leg(leg);
        let is_forwards = moves_end || (leg > 0 && arcs.start == whole.start && arcs.end < whole.end);
        let [start, goal] = if is_forwards { [from, to] } else { [to, from] };
        let is_goal = |node: u32| match moves_start || moves_end {
            // The ring still holds its ports, and counts as a loop of both its hubs.
            true => model
                .hubs_at(node)
                .find(|&hub| occupancy.has_ports(hub, u32::from(hub != own), hub != own && hub != other)),
            false => (node == goal).then_some(own),
        };
        paths.start([start]);
        let (end, least_price) = (paths.work + weighting.patience, price + weighting.pull);
        let rest = |node: u32| {
            least_price
                * if moves_start || moves_end {
                    model.beelines.to_hub(node)
                } else {
                    model.beelines.between(node, goal)
                }
        };
        while let Some((node, cost)) = paths.settle().filter(|_| paths.work < end) {
            if let Some(hub) = is_goal(node) {
                let mut way: Vec<u32> = paths.way_back(network, node).collect();
                if is_forwards {
                    way = way.iter().rev().map(|arc| arc ^ 1).collect();
                }
                if hub == own && way[..] == before.cable(which).arcs[arcs.clone()] {
                    // The cable as it was has been walked already.
                    self.set(number, before);
                    return true;
                }
                self.edit(number, |laid_loop| {
                    let cable = laid_loop.cable_mut(which);
                    cable.replace(leg, arcs.start..arcs.start, &way);
                    *if moves_end { &mut cable.to } else { &mut cable.from } = hub;
                });
                return true;
            }
            let spent = cost - rest(node);
            for exit in model.onward(paths, node) {
                if !paths.is_settled(exit.to)
                    && let Some(weight) = weighting.weight(occupancy, exit.edge(), price)
                {
                    paths.offer(exit.to, cost.max(spent + weight + toll(exit.edge()) + rest(exit.to)), exit.arc);
                }
            }
        }
        self.set(number, before);
        false
    }

    /// Serves a tower by a loop of its own from the cheapest hub that has ports: a loop, or else a chain off the hub.
    pub fn open(&mut self, tower: Site, as_loop: bool, weighting: &Weighting) -> Option<usize> {
        let model = self.model.clone();
        let price = model.price(model.demand(tower)) + model.tie;
        self.paths.start([model.terminal(tower).foot]);
        let keeps_room = !as_loop || (weighting.keeps_room && model.limit != Some(0));
        let mut best = None::<(f64, Site)>;
        while let Some((node, cost)) = self.paths.settle().filter(|&(_, cost)| best.is_none_or(|best| cost < best.0)) {
            for hub in model.hubs_at(node).filter(|&hub| Some(hub) != weighting.banned_hub) {
                // A farther hub may suit the loop's other side, or the towers to come.
                let total = (cost + model.dig_price) * HUB_LUCK.powf(weighting.noise_on(hub.0));
                if self.occupancy.has_port(hub, as_loop) && best.is_none_or(|best| total < best.0) {
                    best = Some((total, hub));
                }
            }
            for exit in model.onward(&self.paths, node) {
                let is_tight = keeps_room && self.occupancy.losses.is_tight(exit.edge(), tower);
                if let Some(weight) = weighting.weight(&self.occupancy, exit.edge(), price) {
                    self.paths.offer(exit.to, cost + weight + if is_tight { weighting.penalty } else { 0.0 }, exit.arc);
                }
            }
        }
        let hub = best?.1;
        let way: Vec<u32> = self.paths.way_back(&model.network, model.terminal(hub).foot).collect();
        let (number, mut cable, mut laid_loop) = (self.vacancy(hub)?, LaidCable::new(hub), LaidLoop::bare(hub));
        cable.add(0, 0, tower, &way, as_loop);
        if as_loop {
            laid_loop.ring = Arc::new(cable);
            self.hang_locked_chains(&mut laid_loop, tower);
        } else {
            laid_loop.chains.push(Arc::new(cable));
        }
        self.set(number, laid_loop);
        if as_loop {
            self.part_sides(number, weighting);
        }
        Some(number)
    }

    /// Reroutes the two sides of a ring with one stop while they overload a group, or share a hub's last port.
    pub fn part_sides(&mut self, number: usize, weighting: &Weighting) {
        // The first way may block the second, so it gets another turn.
        for leg in [1, 0] {
            if !self.overloads(number).is_empty()
                || !self.occupancy.has_ports(self.laid_loops[number].ring.to, 0, false)
            {
                let section = Section::whole(&self.laid_loops[number], None, leg);
                let patience = weighting.patience.min(PARTING_PATIENCE + patience(section.arcs.len()));
                self.reroute(number, section, &Weighting { patience, ..*weighting });
            }
        }
    }

    pub fn hang_locked_chains(&self, laid_loop: &mut LaidLoop, anchor: Site) {
        laid_loop.chains.extend(self.locked_chains.get(&anchor).into_iter().flatten().cloned());
    }
}
