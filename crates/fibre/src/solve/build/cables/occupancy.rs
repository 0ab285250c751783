//! What the booked loops cost, and how near each edge is to the outage limit.
//!
//! Loops serve different towers, so their losses at a cut add up, and each can be booked and unbooked alone.

use std::sync::Arc;

use super::laid_loop::{LaidCable, LaidLoop};
use crate::problem::{Mills, Site};
use crate::solve::build::model::BuildModel;
use crate::solve::build::network::edge_of;

/// In units of excess: a tower without a cable, a loop too many, and so many metres of a loop too long.
const MISSING: i64 = 10_000;
const SURPLUS: i64 = 1000;
const METRES_PER_UNIT: f64 = 10.0;
/// An average tower's demand over a limit is so many units. Fewer let the mending wander more freely among packings.
const OVERLOAD: f64 = 8.0;
/// The room of an edge that the limit does not apply to.
const AMPLE: i32 = i32::MAX / 2;

#[derive(Clone, Copy, Default, PartialEq, Debug)]
pub(crate) struct Totals {
    pub trench: Mills,
    /// With ports.
    pub cable: Mills,
    pub hub_drops: Mills,
    pub decimetres: i64,
    /// How many towers are spliced into built loops.
    pub cut_ins: i64,
    /// How far limits are broken. A design is valid if this is 0.
    pub excess: i64,
}

impl Totals {
    /// All that the search can change.
    pub fn cost(&self) -> Mills {
        self.trench + self.cable + self.hub_drops
    }

    /// The cable's share of that.
    pub fn cable_share(&self) -> f64 {
        self.cable as f64 / self.cost().max(1) as f64
    }

    /// As if so many more towers were placed at no cost.
    pub fn with_placed(&self, towers: usize) -> Totals {
        Totals { excess: self.excess - MISSING * towers as i64, ..*self }
    }

    /// How much worse this is than `other`.
    pub fn above(&self, other: &Totals, model: &BuildModel) -> f64 {
        (self.cost() - other.cost()) as f64
            + model.tie * (self.decimetres - other.decimetres) as f64 / 10.0
            + model.cut_in * (self.cut_ins - other.cut_ins) as f64
            + model.penalty * (self.excess - other.excess) as f64
    }
}

#[derive(Clone, Copy)]
pub(crate) struct Use {
    pub passes: u32,
    /// How many more towers a cut here may lose.
    pub room: i32,
    /// The bits of the rings that pass.
    pub rings: u32,
    pub metres: f32,
    /// Of the ring that was booked last, if it passes: the towers that it serves before its first pass, and its last.
    ring_stamp: u32,
    first: u32,
    last: u32,
    chain_stamp: u32,
}

#[derive(Clone, Copy, Default)]
struct Load {
    loops: u32,
    ports: u32,
}

/// What booking has learnt of a loop.
#[derive(Clone, Copy, Default)]
pub(crate) struct Size {
    /// The demand of the ring's own towers, and with that of their chains.
    pub load: usize,
    pub served: usize,
    /// Of the ring, with its drops.
    pub metres: f64,
    /// Whether the ring or a fibre is over its limit.
    pub is_too_long: bool,
    /// Whether a cable has more demand than its limit or any size allows.
    pub is_overfull: bool,
}

#[derive(Clone)]
pub(crate) struct Occupancy {
    pub model: Arc<BuildModel>,
    pub uses: Vec<Use>,
    pub totals: Totals,
    /// How many arcs have been booked.
    pub work: u64,
    /// Per hub.
    loads: Vec<Load>,
    /// Per tower of the ring that was booked last: the towers served before it, and with it and its chains.
    spans: Vec<[u32; 2]>,
    stamp: u32,
    ring_stamp: u32,
}

fn excess(metres: f64, limit: f64) -> i64 {
    if metres > limit { 1 + ((metres - limit) / METRES_PER_UNIT) as i64 } else { 0 }
}

impl Occupancy {
    pub fn new(model: Arc<BuildModel>) -> Occupancy {
        let limit = model.limit.map_or(AMPLE, |limit| limit.min(AMPLE as usize) as i32);
        let uses = model.network.edges.iter().map(|edge| Use {
            passes: 0,
            room: if edge.is_avoidable { limit } else { AMPLE },
            rings: 0,
            metres: edge.metres as f32,
            ring_stamp: 0,
            first: 0,
            last: 0,
            chain_stamp: 0,
        });
        let mut uses: Vec<Use> = uses.collect();
        model.entries.iter().for_each(|&entry| uses[entry as usize].room = 0);
        Occupancy {
            uses,
            totals: Totals { excess: MISSING * model.towers.len() as i64, ..Totals::default() },
            work: 0,
            loads: vec![
                Load::default();
                model.terminals.iter().rposition(|terminal| terminal.is_hub).map_or(0, |last| last + 1)
            ],
            spans: vec![[0; 2]; model.terminals.len()],
            stamp: 0,
            ring_stamp: 0,
            model,
        }
    }

    /// Adds or takes away one cable's pass along an edge.
    #[inline(always)]
    pub fn pass(&mut self, edge: usize, sign: i32) {
        let passes = &mut self.uses[edge].passes;
        *passes = passes.wrapping_add_signed(sign);
        if *passes == u32::from(sign > 0) {
            self.totals.trench += i64::from(sign) * self.model.network.edges[edge].cost;
        }
    }

    /// Adds to the towers that a cut in an edge loses.
    #[inline(always)]
    pub fn lose(&mut self, edge: usize, towers: i32) {
        let room = &mut self.uses[edge].room;
        self.totals.excess += i64::from((*room).min(0) - (*room - towers).min(0));
        *room -= towers;
    }

    /// Whether a hub can take another loop, or else another chain.
    pub fn has_port(&self, hub: Site, for_loop: bool) -> bool {
        let (terminal, load) = (self.model.terminal(hub), self.loads[hub.index()]);
        load.ports + 1 + u32::from(for_loop) <= terminal.ports && (!for_loop || load.loops < terminal.max_loops)
    }

    /// What a hub's drop would add for one more cable.
    pub fn hub_cost(&self, hub: Site) -> Mills {
        if self.loads[hub.index()].ports == 0 { self.model.terminal(hub).drop } else { 0 }
    }

    /// How many more loops all hubs can take.
    pub fn spare_loops(&self) -> usize {
        let hubs = self.model.terminals.iter().zip(&self.loads).filter(|(terminal, _)| terminal.is_hub);
        hubs.map(|(terminal, load)| {
            terminal.max_loops.saturating_sub(load.loops).min(terminal.ports.saturating_sub(load.ports) / 2)
        })
        .map(|spare| spare as usize)
        .sum()
    }

    pub fn length_excess(&self, metres: f64) -> i64 {
        excess(metres, self.model.longest)
    }

    /// For a cable that has towers. A limit of 0 admits not even one without demand.
    pub fn load_excess(&self, load: usize, limit: usize) -> i64 {
        (OVERLOAD * load.max(1).saturating_sub(limit) as f64 / self.model.mean_demand).ceil() as i64
    }

    /// The demand that a ring with this load serves, and how far it and its chains are over their limits.
    fn weigh(&self, laid_loop: &LaidLoop, load: usize) -> (usize, i64) {
        let (ring, rules) = (&laid_loop.ring, self.model.rules);
        let (mut served, mut excess) = (load, 0);
        for chain in &laid_loop.chains {
            let load = chain.load(&self.model);
            served += if chain.from == ring.from { 0 } else { load };
            excess += self.load_excess(load, rules.max_chain);
        }
        if ring.stops.is_empty() { (0, excess) } else { (served, excess + self.load_excess(load, rules.max_loop)) }
    }

    /// Books a loop with `sign` 1, and unbooks it with -1. Its ring marks its edges with `bit`.
    pub fn book(&mut self, laid_loop: &LaidLoop, sign: i32, bit: u32) -> Size {
        let ring = &*laid_loop.ring;
        if self.stamp > u32::MAX / 2 {
            self.uses.iter_mut().for_each(|own| (own.ring_stamp, own.chain_stamp) = (0, 0));
            self.stamp = 0;
        }
        self.stamp += 1;
        self.ring_stamp = self.stamp;
        ring.towers().chain([ring.from]).for_each(|site| self.spans[site.index()] = [0, 1]);
        laid_loop.chains.iter().for_each(|chain| self.spans[chain.from.index()][1] += chain.stops.len() as u32);
        let (mut served, mut metres) = (0, 0.0);
        for leg in 0..=ring.stops.len() {
            for edge in ring.arcs[ring.leg(leg)].iter().map(|&arc| edge_of(arc)) {
                self.pass(edge, sign);
                let own = &mut self.uses[edge];
                metres += f64::from(own.metres);
                let last = std::mem::replace(&mut own.last, served);
                if own.ring_stamp == self.ring_stamp {
                    self.lose(edge, sign * (served - last) as i32);
                } else {
                    (own.ring_stamp, own.first) = (self.ring_stamp, served);
                    own.rings = if sign > 0 { own.rings | bit } else { own.rings & !bit };
                }
            }
            if let Some(stop) = ring.stops.get(leg) {
                let span = &mut self.spans[stop.site.index()];
                *span = [served, served + span[1]];
                served = span[1];
            }
        }
        // Cuts count towers, but cables are sized by demand. Without demands no move passes a limit on load.
        let load = ring.load(&self.model);
        let (served, overload) =
            if self.model.has_demands { self.weigh(laid_loop, load) } else { (served as usize, 0) };
        let metres = self.pay(ring, true, served, metres, sign);
        let too_long =
            self.length_excess(metres) + if self.model.reach.is_finite() { self.reach_excess(laid_loop) } else { 0 };
        self.totals.excess += i64::from(sign) * (too_long + overload);
        if ring.is_locked {
            self.totals.cut_ins += i64::from(sign) * ring.stops.iter().filter(|stop| !stop.is_built).count() as i64;
        }
        laid_loop.chains.iter().for_each(|chain| self.book_chain(chain, sign));
        self.load_hub(laid_loop, sign);
        let is_overfull = self.model.has_demands && (overload > 0 || served > self.model.tariff.capacity());
        Size { load, served, metres, is_too_long: too_long > 0, is_overfull }
    }

    /// How far the fibres of the ring's towers, and those to the ends of its chains, are over the limit.
    fn reach_excess(&mut self, laid_loop: &LaidLoop) -> i64 {
        let (model, ring) = (&*self.model, &*laid_loop.ring);
        let fibre = |cable: &LaidCable, leg| cable.leg_metres(model, leg) + model.slack;
        let legs = (0..=ring.stops.len()).filter(|_| !ring.stops.is_empty());
        let mut along: Vec<f64> = legs.map(|leg| fibre(ring, leg)).collect();
        (1..along.len()).for_each(|leg| along[leg] += along[leg - 1]);
        let longest = |stop: usize| along[stop].max(along[ring.stops.len()] - along[stop]);
        let to_end = |chain: &LaidCable| {
            let anchor = ring.towers().position(|tower| tower == chain.from);
            anchor.map_or(0.0, longest) + (0..chain.stops.len()).map(|leg| fibre(chain, leg)).sum::<f64>()
        };
        self.work += ring.arcs.len() as u64;
        let all = (0..ring.stops.len()).map(longest).chain(laid_loop.chains.iter().map(|chain| to_end(chain)));
        all.map(|metres| excess(metres, model.reach)).sum()
    }

    fn book_chain(&mut self, chain: &LaidCable, sign: i32) {
        self.stamp += 1;
        let (span, mut metres) = (self.spans[chain.from.index()], 0.0);
        for leg in 0..chain.stops.len() {
            for edge in chain.arcs[chain.leg(leg)].iter().map(|&arc| edge_of(arc)) {
                self.pass(edge, sign);
                let own = &mut self.uses[edge];
                metres += f64::from(own.metres);
                if std::mem::replace(&mut own.chain_stamp, self.stamp) != self.stamp && !self.cuts_off(edge, span) {
                    self.lose(edge, sign * (chain.stops.len() - leg) as i32);
                }
            }
        }
        self.pay(chain, false, chain.load(&self.model), metres, sign);
    }

    /// Pays for a cable with so many metres in streets, and returns its metres with drops.
    fn pay(&mut self, cable: &LaidCable, is_ring: bool, served: usize, in_streets: f64, sign: i32) -> f64 {
        let (model, sign, towers) = (&*self.model, i64::from(sign), cable.stops.len());
        let Some(last) = cable.stops.last() else { return 0.0 };
        let lead = |site| model.terminal(site).lead;
        let ends = if is_ring { 2.0 * lead(cable.from) } else { lead(cable.from) - lead(last.site) };
        let drawn = || in_streets + ends + 2.0 * cable.towers().map(lead).sum::<f64>();
        let metres = cable.line.as_ref().map_or_else(drawn, |line| line.metres.iter().sum());
        let bought = metres + model.slack * (towers + usize::from(is_ring)) as f64;
        self.totals.cable += sign * (bought * model.price(served)).round() as Mills;
        self.totals.decimetres += sign * (metres * 10.0) as i64;
        let oversize = model.towers_in(served.saturating_sub(model.tariff.capacity())) as i64;
        self.totals.excess += sign * (SURPLUS * oversize - MISSING * towers as i64);
        self.work += (cable.arcs.len() + towers + 4) as u64;
        metres
    }

    fn load_hub(&mut self, laid_loop: &LaidLoop, sign: i32) {
        let (hub, loops) = (laid_loop.ring.from, i32::from(!laid_loop.ring.stops.is_empty()));
        let ports = 2 * loops + laid_loop.chains.iter().filter(|chain| chain.from == hub).count() as i32;
        let (terminal, before) = (self.model.terminal(hub), self.loads[hub.index()]);
        let after = Load {
            loops: before.loops.wrapping_add_signed(sign * loops),
            ports: before.ports.wrapping_add_signed(sign * ports),
        };
        let surplus = |load: Load| {
            i64::from(load.loops.saturating_sub(terminal.max_loops) + load.ports.saturating_sub(terminal.ports))
        };
        self.totals.excess += SURPLUS * (surplus(after) - surplus(before));
        self.totals.hub_drops += terminal.drop * (i64::from(after.ports > 0) - i64::from(before.ports > 0));
        self.totals.cable += self.model.port * i64::from(sign * ports);
        self.loads[hub.index()] = after;
    }

    /// The span of a site on the ring that was booked last.
    pub fn span(&self, site: Site) -> [u32; 2] {
        self.spans[site.index()]
    }

    /// Whether a cut in an edge loses the tower with this span, on the ring that was booked last.
    #[inline(always)]
    pub fn cuts_off(&self, edge: usize, [before, after]: [u32; 2]) -> bool {
        let own = &self.uses[edge];
        own.ring_stamp == self.ring_stamp && own.first <= before && after <= own.last
    }

    /// How many more towers a cut in an edge would lose, if that ring also passed it after serving so many.
    #[inline(always)]
    pub fn added_by_ring(&self, edge: usize, served: u32) -> u32 {
        let own = &self.uses[edge];
        if own.ring_stamp == self.ring_stamp {
            own.first.saturating_sub(served) + served.saturating_sub(own.last)
        } else {
            0
        }
    }

    /// Marks the edges that a chain has taken already, for [`Occupancy::is_marked`].
    pub fn mark(&mut self, arcs: &[u32]) {
        self.stamp += 1;
        arcs.iter().for_each(|&arc| self.uses[edge_of(arc)].chain_stamp = self.stamp);
    }

    #[inline(always)]
    pub fn is_marked(&self, edge: usize) -> bool {
        self.uses[edge].chain_stamp == self.stamp
    }
}
