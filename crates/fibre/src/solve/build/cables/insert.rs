//! Places one tower where it adds least: on a ring, in a chain, on a new chain, or on a new loop.
//!
//! One search from the tower finds the cables nearby. Each place gets an estimate that is seldom too high, and the
//! best places are then tried in the occupancy, until none can beat the best that was tried.

use std::sync::Arc;

use super::editor::{Editor, FREE, Way, Weighting};
use super::laid_loop::{LaidCable, LaidLoop, Which};
use super::reroute::Section;
use super::totals::Totals;
use crate::problem::Site;
use crate::solve::build::network::{NONE, edge_of};

/// How many places are tried at most. More finds room in tight spots, and slows every failure.
const TRIES: usize = 6;
/// The search goes on until it has met so many towers, unless that takes so many times its reach.
const TOWERS_MET: usize = 2;
const STRETCH: u64 = 6;
/// A ring that cannot return by the way it came looks for another way this many arcs along.
const DETOUR_ARCS: usize = 60;
/// It gives up after so many nodes, and so many times the insertion's reach. Most searches that go further fail.
const DETOUR_PATIENCE: u64 = 130;
const DETOUR_REACH: u64 = 8;

/// What an insertion may do, and what it prefers.
#[derive(Clone, Copy)]
pub(crate) struct Policy {
    pub weighting: Weighting,
    /// How many nodes the search settles beyond the nearest cable.
    pub reach: u64,
    /// Whether to take a place that breaks a limit, or a new loop, rather than none.
    pub insists: bool,
    /// Whether to try a new loop even where a place keeps to the limits.
    pub compares: bool,
    /// Whether to look for a way past the tower even where there is room for a spur.
    pub straightens: bool,
    /// A ring with this much load charges a share of its cost for more, to keep room for anchors.
    pub free_load: usize,
    pub stop_share: f64,
    /// If not 0, the ring is priced as if it served this much already.
    pub planned: usize,
    /// The most that a place may cost, unless it insists.
    pub ceiling: f64,
    /// The most that the cable of a new loop may cost.
    pub opening_ceiling: f64,
}

#[derive(Clone, Copy)]
enum Place {
    /// A spur from a leg; or, beyond the last stop of a chain, one more leg.
    Spur {
        which: Which,
        leg: usize,
        at: usize,
    },
    /// A spur of the ring, of which the way out (0) or back (1) is then rerouted.
    Detour {
        leg: usize,
        at: usize,
        side: usize,
    },
    Chain {
        anchor: Site,
    },
}

struct Candidate {
    estimate: f64,
    /// What the policy adds to the true cost.
    bias: f64,
    number: usize,
    place: Place,
    node: u32,
}

/// A loop with the tower in it, and what that adds.
struct Tried {
    cost: f64,
    excess: i64,
    number: usize,
    laid_loop: LaidLoop,
}

impl Editor {
    /// Says whether the tower has been placed.
    pub fn insert(&mut self, tower: Site, policy: &Policy) -> bool {
        let before = self.totals();
        let mut best = self.try_places(tower, policy, false);
        let is_flawed = |best: &Option<Tried>| best.as_ref().is_none_or(|best| best.excess > 0);
        if self.owners[tower.index()] == FREE && policy.insists && (policy.compares || is_flawed(&best)) {
            let mut keep = |other: Option<Tried>| {
                best = best.take().into_iter().chain(other).min_by(|a, b| a.cost.total_cmp(&b.cost));
            };
            keep(self.try_places(tower, &Policy { reach: STRETCH * policy.reach, ..*policy }, true));
            let model = &self.model;
            let kinds = [(true, model.may_loop(tower)), (false, model.rules.hubs_anchor() && model.may_chain(tower))];
            let one_way = model.price(model.demand(tower)) * model.beelines.to_hub(model.terminal(tower).foot);
            let is_affordable = |as_loop: bool| one_way * if as_loop { 2.0 } else { 1.0 } <= policy.opening_ceiling;
            for (as_loop, _) in kinds.into_iter().filter(|&(as_loop, may)| may && is_affordable(as_loop)) {
                let is_due = self.owners[tower.index()] == FREE && (!as_loop || self.occupancy.spare_loops() > 0);
                if let Some(number) = is_due.then(|| self.open(tower, as_loop, &policy.weighting)).flatten() {
                    let (cost, excess) = self.change(&before, tower);
                    keep(Some(Tried { cost, excess, number, laid_loop: self.laid_loops[number].clone() }));
                    self.set(number, LaidLoop::bare(self.laid_loops[number].ring.from));
                }
            }
        }
        if let Some(Tried { number, laid_loop, .. }) =
            best.filter(|best| self.owners[tower.index()] == FREE && (policy.insists || best.excess <= 0))
        {
            self.set(number, laid_loop);
        }
        self.owners[tower.index()] != FREE
    }

    /// How many towers that must be served come with this one, itself included.
    pub fn party(&self, tower: Site) -> usize {
        usize::from(!self.model.is_optional(tower))
            + self.locked_chains.get(&tower).map_or(0, |chains| chains.iter().map(|chain| chain.stops.len()).sum())
    }

    /// Their demand.
    fn party_demand(&self, tower: Site) -> usize {
        let chains = self.locked_chains.get(&tower).into_iter().flatten();
        self.model.demand(tower) + chains.map(|chain| chain.load(&self.model)).sum::<usize>()
    }

    /// What placing a tower has added, in all and to the excess.
    pub fn change(&self, before: &Totals, tower: Site) -> (f64, i64) {
        let before = before.with_placed(self.party(tower));
        (self.since(&before), self.totals().excess - before.excess)
    }

    /// Places the tower if one place is plainly best. Otherwise returns the best that it tried.
    fn try_places(&mut self, tower: Site, policy: &Policy, keeps_room: bool) -> Option<Tried> {
        let (rings, met) = self.explore(tower, policy, keeps_room);
        let mut candidates = self.candidates(tower, policy, rings, &met);
        candidates.sort_by(|a, b| a.estimate.total_cmp(&b.estimate));
        candidates.truncate(TRIES);
        // A detour's search overwrites the ways.
        let ways: Vec<Vec<u32>> =
            candidates.iter().map(|own| self.paths.way_back(&self.model.network, own.node).collect()).collect();
        let (before, mut best) = (self.totals(), None::<Tried>);
        for (rank, (candidate, way)) in candidates.iter().zip(&ways).enumerate() {
            let ceiling = best
                .as_ref()
                .map_or(if policy.insists { f64::MAX } else { self.model.penalty.min(policy.ceiling) }, |best| {
                    best.cost
                });
            if candidate.estimate >= ceiling {
                break;
            }
            let (number, old) = (candidate.number, self.laid_loops[candidate.number].clone());
            self.apply(tower, candidate, way, policy);
            let (change, excess) = self.change(&before, tower);
            let cost = change + candidate.bias;
            if cost < ceiling {
                if excess <= 0
                    && !policy.compares
                    && candidates.get(rank + 1).is_none_or(|next| cost <= next.estimate * 1.001)
                {
                    return None;
                }
                best = Some(Tried { cost, excess, number, laid_loop: self.laid_loops[number].clone() });
            }
            self.set(number, old);
        }
        best
    }

    fn apply(&mut self, tower: Site, &Candidate { number, place, .. }: &Candidate, way: &[u32], policy: &Policy) {
        let mut laid_loop = self.laid_loops[number].clone();
        match place {
            Place::Spur { which: Some(chain), leg, at } => {
                let chain = laid_loop.cable_mut(Some(chain));
                chain.add(leg, at, tower, way, leg < chain.stops.len());
            }
            Place::Spur { leg, at, .. } | Place::Detour { leg, at, .. } => {
                laid_loop.cable_mut(None).add(leg, at, tower, way, true);
                self.hang_locked_chains(&mut laid_loop, tower);
            }
            Place::Chain { anchor } => {
                let mut chain = LaidCable::new(anchor);
                chain.add(0, 0, tower, way, false);
                laid_loop.chains.push(Arc::new(chain));
            }
        }
        self.set(number, laid_loop);
        if let Place::Detour { leg, at, side } = place {
            let span = way.len() + DETOUR_ARCS;
            let section = Section::round(&self.laid_loops[number], None, leg + side, at + way.len(), [span; 2]);
            let patience = DETOUR_PATIENCE + DETOUR_REACH * policy.reach;
            self.reroute(number, section, &Weighting { patience, ..policy.weighting });
        }
    }

    /// Searches round a tower. Returns the bits of the rings that it touched, and the editor's towers that it met.
    fn explore(&mut self, tower: Site, policy: &Policy, keeps_room: bool) -> (u32, Vec<Site>) {
        let allowed = self.allowed(tower);
        let Editor { model, occupancy, paths, ways, owners, laid_loops, sizes, .. } = self;
        let (network, weighting, demand) = (&*model.network, &policy.weighting, model.demand(tower));
        let price = 2.0 * (model.price(demand) + model.tie);
        // With no loop to spare, an overfull ring shows the way to a packing better than a tower that is left out.
        let overfills = keeps_room && model.has_demands && model.may_loop(tower) && occupancy.spare_loops() == 0;
        let has_room = |&number: &usize| {
            laid_loops[number].ring.line.is_none()
                && (overfills || (sizes[number].load + demand).max(1) <= model.rules.max_loop)
        };
        let open = (0..laid_loops.len()).filter(has_room).fold(0, |bits, number| bits | 1 << number) & allowed;
        let (mut rings, mut met, mut settled, mut enough) = (0, Vec::<Site>::new(), 0, u64::MAX);
        paths.start([model.terminal(tower).foot]);
        while let Some((node, cost)) = paths.settle().filter(|&(_, cost)| policy.insists || cost <= policy.ceiling) {
            let arrival = paths.arrival(node);
            ways[node as usize] = if arrival == NONE {
                Way::default()
            } else {
                let (way, own) = (ways[network.tail(arrival) as usize], &occupancy.uses[edge_of(arrival)]);
                let dig = if own.passes == 0 { network.edges[edge_of(arrival)].cost as f64 } else { 0.0 };
                Way {
                    dig: way.dig + dig,
                    metres: way.metres + own.metres,
                    tight: way.tight + u32::from(occupancy.losses.is_tight(edge_of(arrival), tower)),
                }
            };
            met.extend(
                model
                    .sites_at(node)
                    .iter()
                    .filter(|site| owners[site.index()] < FREE && allowed >> owners[site.index()] & 1 == 1),
            );
            for exit in model.onward(paths, node) {
                let own = &occupancy.uses[exit.edge()];
                rings |= own.rings;
                if let Some(weight) = weighting.weight(occupancy, exit.edge(), price) {
                    let toll = if keeps_room && occupancy.losses.is_tight(exit.edge(), tower) {
                        weighting.penalty
                    } else {
                        0.0
                    };
                    paths.offer(exit.to, cost + weight + toll, exit.arc);
                }
            }
            settled += 1;
            if rings & open != 0 || !met.is_empty() {
                enough = enough.min(settled + settled / 2 + policy.reach);
            }
            let is_done = settled >= enough && (met.len() >= TOWERS_MET || settled >= enough + STRETCH * policy.reach);
            if is_done || settled >= weighting.patience {
                break;
            }
        }
        // A ring of no length has no edge to touch.
        (met.iter().fold(rings, |rings, site| rings | 1 << owners[site.index()]) & open, met)
    }

    fn candidates(&mut self, tower: Site, policy: &Policy, rings: u32, met: &[Site]) -> Vec<Candidate> {
        let (mut found, scanned) = self.ring_candidates(tower, policy, rings);
        if self.model.may_chain(tower) {
            self.add_chain_candidates(tower, policy, met, &mut found);
        }
        self.occupancy.work += (scanned + 30 * met.len() + 200) as u64;
        found
    }

    /// What the ring cable for so much more demand adds, how much of that to overlook, and its price per metre.
    fn growth(&self, number: usize, demand: usize, policy: &Policy) -> Option<(f64, f64, f64)> {
        let (model, size, legs) = (&*self.model, self.sizes[number], self.laid_loops[number].ring.stops.len() + 1);
        let served = if legs == 1 { 0 } else { size.served + demand };
        let step = (model.price(served) - model.price(size.served)) * (size.metres + model.slack * legs as f64);
        let overlooked = if policy.planned > 0 { step } else { 0.0 };
        (served <= model.tariff.capacity()).then_some((step - overlooked, -overlooked, model.price(served) + model.tie))
    }

    /// The settled node of a leg that is cheapest to reach, and its place.
    fn nearest(&self, cable: &LaidCable, leg: usize) -> Option<(u32, usize)> {
        let is_open = |node: u32| !self.model.is_indoors(node) || self.paths.arrival(node) == NONE;
        let reached = cable.places(&self.model, leg).filter(|&(node, _)| self.paths.is_settled(node) && is_open(node));
        reached.min_by(|a, b| self.paths.cost(a.0).total_cmp(&self.paths.cost(b.0)))
    }

    /// The best places on the `rings`, and how many arcs it scanned for them.
    fn ring_candidates(&self, tower: Site, policy: &Policy, rings: u32) -> (Vec<Candidate>, usize) {
        let (model, party, mut found) = (&*self.model, self.party_demand(tower), Vec::new());
        let (terminal, rules, demand) = (model.terminal(tower), model.rules, model.demand(tower));
        let way = |node: u32| self.ways[node as usize];
        let mut scanned = 0;
        for number in (0..self.laid_loops.len()).filter(|number| rings >> number & 1 == 1) {
            let (ring, size) = (&*self.laid_loops[number].ring, self.sizes[number]);
            let Some((step, bias, price)) = self.growth(number, party, policy).filter(|_| !ring.stops.is_empty())
            else {
                continue;
            };
            let planned = model.price(policy.planned.max(size.served)) + model.tie;
            let share = if size.load + demand > policy.free_load { policy.stop_share } else { 0.0 };
            let charge = share * demand as f64 * planned * size.metres / rules.max_loop as f64;
            let excess = |load| if model.has_demands { self.occupancy.load_excess(load, rules.max_loop) } else { 0 };
            let fuller = model.penalty * (excess(size.load + demand) - excess(size.load)) as f64;
            let cut_in = if ring.is_locked { model.cut_in } else { 0.0 };
            let (start, bias) = (found.len(), bias + charge);
            scanned += ring.arcs.len();
            for (leg, (node, at)) in (0..=ring.stops.len()).filter_map(|leg| Some((leg, self.nearest(ring, leg)?))) {
                let (way, place) = (way(node), Place::Spur { which: None, leg, at });
                let has_twin = ring.ends(leg).into_iter().any(|end| model.are_twins([end, tower]));
                let metres = 2.0 * (f64::from(way.metres) + if has_twin { 0.0 } else { terminal.lead });
                let longer =
                    self.occupancy.length_excess(size.metres + metres) - self.occupancy.length_excess(size.metres);
                let plain = way.dig + price * (metres + model.slack) + step + charge + cut_in + fuller;
                let estimate = plain + model.penalty * (f64::from(way.tight) + longer as f64);
                found.push((Candidate { estimate, bias, number, place, node }, plain));
            }
            // Legs farther along the ring only repeat its way.
            found[start..].sort_by(|a, b| a.1.total_cmp(&b.1));
            found.truncate(start + TRIES / 2);
            for rank in start..found.len().min(start + 2) {
                let (Candidate { place: Place::Spur { leg, at, .. }, node, estimate, .. }, plain) = found[rank] else {
                    continue;
                };
                if (estimate > plain || policy.straightens) && way(node).metres > 0.0 && !ring.keeps_route {
                    let estimate = plain - if policy.straightens { price * f64::from(way(node).metres) } else { 0.0 };
                    let detour =
                        |side| Candidate { estimate, bias, number, place: Place::Detour { leg, at, side }, node };
                    found.extend([0, 1].map(|side| (detour(side), plain)));
                }
            }
        }
        (found.into_iter().map(|(candidate, _)| candidate).collect(), scanned)
    }

    /// Adds the places on new chains off the towers `met`, and in their own chains.
    fn add_chain_candidates(&self, tower: Site, policy: &Policy, met: &[Site], found: &mut Vec<Candidate>) {
        let (model, party, mut seen) = (&*self.model, self.party_demand(tower), Vec::new());
        let (terminal, rules, demand) = (model.terminal(tower), model.rules, model.demand(tower));
        for &other in met {
            let number = usize::from(self.owners[other.index()]);
            let laid_loop = &self.laid_loops[number];
            let (Some((which, _)), Some((step, bias, _))) = (laid_loop.find(other), self.growth(number, party, policy))
            else {
                continue;
            };
            let mut offer = |place, node: u32, load, times: f64, leads: f64| {
                let (way, price) = (self.ways[node as usize], model.price(load) + model.tie);
                let cable = price * (times * f64::from(way.metres) + leads + model.slack);
                let estimate = way.dig + cable + step + model.penalty * f64::from(way.tight);
                found.push(Candidate { estimate, bias, number, place, node });
            };
            let chain = laid_loop.cable(which);
            let (towers, last) = (chain.stops.len(), model.terminal(chain.ends(chain.stops.len())[0]));
            let load = || chain.load(model) + demand;
            if which.is_none() {
                offer(
                    Place::Chain { anchor: other },
                    model.terminal(other).foot,
                    demand,
                    1.0,
                    terminal.lead + model.terminal(other).lead,
                );
            } else if !chain.is_locked && load() <= rules.max_chain && !seen.contains(&(number, which)) {
                seen.push((number, which));
                if self.paths.is_settled(last.foot) {
                    let place = Place::Spur { which, leg: towers, at: chain.arcs.len() };
                    offer(place, last.foot, load(), 1.0, terminal.lead + last.lead);
                }
                let each = (0..towers).filter_map(|leg| Some((leg, self.nearest(chain, leg)?)));
                if let Some((leg, (node, at))) =
                    each.min_by(|a, b| self.paths.cost(a.1.0).total_cmp(&self.paths.cost(b.1.0)))
                {
                    offer(Place::Spur { which, leg, at }, node, load(), 2.0, 2.0 * terminal.lead);
                }
            }
        }
    }
}
