//! What each tower of an order adds to the bill. The design is taken apart from its last tower to its first, and each
//! is charged what goes with it. Cables keep their final sizes, so that no charge is negative.

use std::collections::BTreeMap;

use crate::check::{CableCost, same_drops, take_out_stop};
use crate::problem::{Cable, Design, Mills, Prices, Problem, Site, to_mills};

/// Steps count from 0.
pub(super) struct Spending {
    /// By step. They add up to the build cost.
    pub added: Vec<Mills>,
    /// The step at which each site gets its first cable.
    pub site_steps: Vec<Option<u32>>,
    pub duct_steps: Vec<Option<u32>>,
}

/// What is left of a cable.
struct Remnant {
    /// The ducts of each leg, by the place of the stop that it leads to.
    legs: BTreeMap<usize, Vec<u32>>,
    towers: usize,
    is_loop: bool,
    /// Those that it needs; a trunk does not need its own.
    hubs: Vec<Site>,
    per_metre: f64,
    cable: Mills,
    ports: Mills,
}

struct Dismantling<'a> {
    problem: &'a Problem,
    prices: &'a Prices,
    design: &'a Design,
    same: Vec<u32>,
    /// How often cables pass each duct, and how many need each hub.
    passes: Vec<u32>,
    hub_users: BTreeMap<Site, usize>,
    remnants: Vec<Remnant>,
    /// Each hub with a trunk of its own, and that cable.
    trunks: Vec<(Site, usize)>,
    step: usize,
    spending: Spending,
}

impl Dismantling<'_> {
    fn charge(&mut self, money: Mills) {
        self.spending.added[self.step] += money;
    }

    /// Returns their metres.
    fn leave(&mut self, ducts: &[u32]) -> f64 {
        let all = self.design.ducts();
        for &duct in ducts {
            let duct = self.same[duct as usize] as usize;
            self.passes[duct] -= 1;
            if self.passes[duct] == 0 {
                self.spending.duct_steps[duct] = Some(self.step as u32);
                self.charge(self.prices.trench_cost(&all[duct]));
            }
        }
        ducts.iter().map(|&duct| all[duct as usize].metres).sum()
    }

    fn close(&mut self, hub: Site) {
        if self.spending.site_steps[hub.index()].is_some() {
            return;
        }
        self.spending.site_steps[hub.index()] = Some(self.step as u32);
        self.charge(self.problem.choices.candidates.get(&hub).map_or(0, |candidate| candidate.price));
        for (_, trunk) in self.trunks.clone().into_iter().filter(|&(own, _)| own == hub) {
            self.remove_cable(trunk);
        }
    }

    fn close_if_idle(&mut self, hub: Site) {
        if self.hub_users[&hub] == 0 && !self.problem.locks.towers().contains(&hub) {
            self.close(hub);
        }
    }

    fn remove_cable(&mut self, cable: usize) {
        for ducts in std::mem::take(&mut self.remnants[cable].legs).into_values() {
            self.leave(&ducts);
        }
        self.charge(self.remnants[cable].cable + self.remnants[cable].ports);
        for hub in std::mem::take(&mut self.remnants[cable].hubs) {
            self.hub_users.entry(hub).and_modify(|users| *users -= 1);
            self.close_if_idle(hub);
        }
    }

    /// On a chain it must be the last.
    fn remove_tower(&mut self, tower: Site, cable: usize, place: usize) {
        self.spending.site_steps[tower.index()] = Some(self.step as u32);
        self.charge(to_mills(self.prices.at_tower(self.problem.demand(tower))));
        let remnant = &mut self.remnants[cable];
        remnant.towers -= 1;
        if remnant.towers == 0 {
            return self.remove_cable(cable);
        }
        let mut freed = remnant.legs.remove(&place).unwrap_or_default();
        if let Some((_, onward)) = remnant.legs.range_mut(place..).next().filter(|_| remnant.is_loop) {
            let spur = take_out_stop(&mut freed, onward);
            *onward = std::mem::replace(&mut freed, spur.repeat(2));
        }
        let metres = self.leave(&freed) + self.prices.equipment.slack;
        let remnant = &mut self.remnants[cable];
        let saved = ((metres * remnant.per_metre) as Mills).min(remnant.cable);
        remnant.cable -= saved;
        self.charge(saved);
    }
}

fn remnant(problem: &Problem, prices: &Prices, design: &Design, cable: &Cable<'_>) -> Remnant {
    let cost = CableCost::new(problem, prices, design, cable);
    let is_needed = |site: &Site| problem.is_hub(*site) && cable.towers != [*site];
    Remnant {
        legs: cable.legs.iter().map(|leg| leg.ducts.clone()).enumerate().collect(),
        towers: cost.towers,
        is_loop: cable.chain.is_none(),
        hubs: cable.stops().into_iter().filter(is_needed).collect(),
        per_metre: cost.cable as f64 / cost.metres.max(f64::MIN_POSITIVE),
        cable: cost.cable,
        ports: to_mills(prices.equipment.port) * cost.ports as Mills,
    }
}

/// The order has every tower that is served, and at least one. Each chain's come outwards, after its anchor.
pub(super) fn spending(problem: &Problem, prices: &Prices, design: &Design, order: &[Site]) -> Spending {
    let (ducts, sites) = (design.ducts().len(), problem.site_count());
    let mut state = Dismantling {
        problem,
        prices,
        design,
        same: same_drops(design.ducts()),
        passes: vec![0; ducts],
        hub_users: BTreeMap::new(),
        remnants: Vec::new(),
        trunks: Vec::new(),
        step: order.len() - 1,
        spending: Spending {
            added: vec![0; order.len()],
            site_steps: vec![None; sites],
            duct_steps: vec![None; ducts],
        },
    };
    let mut places = vec![(0, 0); sites];
    for (number, cable) in design.cables().enumerate() {
        let remnant = remnant(problem, prices, design, &cable);
        for duct in cable.ducts() {
            state.passes[state.same[duct as usize] as usize] += 1;
        }
        for (place, tower) in cable.towers.iter().enumerate() {
            places[tower.index()] = (number, place);
        }
        for &hub in &remnant.hubs {
            *state.hub_users.entry(hub).or_default() += 1;
        }
        if remnant.towers == 0 {
            state.trunks.push((cable.towers[0], number));
            state.hub_users.entry(cable.towers[0]).or_default();
        }
        state.remnants.push(remnant);
    }
    // A trunk that feeds no loop comes last, unless it is built.
    let fed: Vec<Site> = state.trunks.iter().map(|&(hub, _)| hub).collect();
    for &hub in &fed {
        state.close_if_idle(hub);
    }
    for (step, &tower) in order.iter().enumerate().rev() {
        state.step = step;
        state.remove_tower(tower, places[tower.index()].0, places[tower.index()].1);
    }
    for hub in state.hub_users.keys().copied().collect::<Vec<_>>() {
        state.close(hub);
    }
    let duct_steps = state.same.iter().map(|&same| state.spending.duct_steps[same as usize]).collect();
    Spending { duct_steps, ..state.spending }
}
