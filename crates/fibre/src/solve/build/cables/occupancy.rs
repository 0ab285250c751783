//! What the booked loops cost, and how far they break the limits. Each can be booked and unbooked alone.

use std::sync::Arc;

use super::laid_loop::{LaidCable, LaidLoop, Pinch, Stop, Summary, Trunk, Which};
use super::losses::Losses;
use super::totals::{MISSING, Totals};
use crate::problem::{Mills, Site};
use crate::solve::build::model::BuildModel;
use crate::solve::build::network::edge_of;
use crate::solve::build::trench::label;
use crate::solve::build::wishes::Wishes;

/// In units of excess: a loop too many or an edge not dug, a tower on the wrong loop, and so many metres of a loop too long.
const SURPLUS: i64 = 1000;
const MISPLACED: i64 = 100;
const METRES_PER_UNIT: f64 = 10.0;
/// An average tower's demand over a limit is so many units. Fewer let the mending wander more freely among packings.
const OVERLOAD: f64 = 8.0;

#[derive(Clone, Copy)]
pub(crate) struct Use {
    pub passes: u32,

    /// The bits of the rings that pass.
    pub rings: u32,
    pub metres: f32,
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
    pub losses: Losses,
    /// Under a budget, the most that the totals may cost.
    pub allowance: Option<Mills>,
    /// How many towers that must be served are not.
    pub missing: i64,
    /// Where towers may be left out: per site, how many that share its drop are served.
    at_drop: Vec<u32>,
    /// Without the outages and the missing towers.
    totals: Totals,
    /// Per hub of the network, how many more entries it may have.
    entries: Vec<i32>,
    /// How many arcs have been booked.
    pub work: u64,
    /// Per hub.
    loads: Vec<Load>,
    /// Per tower of the ring that was booked last: the towers served before it, and with it and its chains.
    spans: Vec<[u32; 2]>,
    /// Per tower of the ring that was replaced last, its cover there.
    covers: Vec<u64>,
}

fn excess(metres: f64, limit: f64) -> i64 {
    if metres > limit { 1 + ((metres - limit) / METRES_PER_UNIT) as i64 } else { 0 }
}

impl Occupancy {
    pub fn new(model: Arc<BuildModel>) -> Occupancy {
        let missing = model.required_among(model.towers.iter().copied()) as i64;
        let digs = model.wishes.as_ref().map_or(0, |wishes| wishes.digs.len());
        Occupancy {
            allowance: None,
            missing,
            at_drop: vec![0; if model.has_optional { model.terminals.len() } else { 0 }],
            uses: model
                .network
                .edges
                .iter()
                .map(|edge| Use { passes: 0, rings: 0, metres: edge.metres as f32 })
                .collect(),
            losses: Losses::new(model.clone()),
            entries: model.network.entries.iter().map(|&room| room.into()).collect(),
            totals: Totals {
                excess: SURPLUS * digs as i64,
                lost: model.terminals.iter().filter_map(|terminal| terminal.value).sum(),
                ..Totals::default()
            },
            work: 0,
            loads: vec![
                Load::default();
                model.terminals.iter().rposition(|terminal| terminal.is_hub).map_or(0, |last| last + 1)
            ],
            covers: vec![0; model.terminals.len()],
            spans: vec![[0; 2]; model.terminals.len()],
            model,
        }
    }

    #[inline]
    pub fn totals(&self) -> Totals {
        let excess = self.totals.excess + self.losses.excess + MISSING * self.missing;
        Totals { excess, outages: self.losses.excess, ..self.totals }
    }

    pub fn is_better(&self, one: &Totals, other: &Totals) -> bool {
        one.beats(other, &self.model, self.allowance)
    }

    /// Adds or takes away one cable's pass along an edge.
    #[inline(always)]
    pub fn pass(&mut self, edge: usize, sign: i32) {
        let passes = &mut self.uses[edge].passes;
        *passes = passes.wrapping_add_signed(sign);
        if *passes == u32::from(sign > 0) {
            if let Some(wishes) = &self.model.wishes {
                self.totals.excess -=
                    SURPLUS * i64::from(sign) * i64::from(wishes.digs.binary_search(&(edge as u32)).is_ok());
                self.totals.charges += i64::from(sign) * wishes.dig_charge(edge, self.model.network.edges[edge].metres);
            }
            let edge = &self.model.network.edges[edge];
            self.totals.trench += i64::from(sign) * edge.cost;
            if let Some(room) = edge.hub().map(|hub| &mut self.entries[hub]) {
                self.totals.excess += SURPLUS * i64::from((*room).min(0) - (*room - sign).min(0));
                *room -= sign;
            }
        }
    }

    /// Whether a hub of the network may have another entry.
    #[inline]
    pub fn has_entry(&self, hub: usize) -> bool {
        self.entries[hub] > 0
    }

    /// Whether a hub can take so many more cables, of one more loop or of none.
    pub fn has_ports(&self, hub: Site, ports: u32, for_loop: bool) -> bool {
        let (terminal, load) = (self.model.terminal(hub), self.loads[hub.index()]);
        load.ports + ports <= terminal.ports && (!for_loop || load.loops < terminal.max_loops)
    }

    /// Whether a hub can start another loop, or else another chain.
    pub fn has_port(&self, hub: Site, for_loop: bool) -> bool {
        self.has_ports(hub, 1 + u32::from(for_loop && !self.model.may_end_elsewhere), for_loop)
    }

    /// How many more loops all hubs can take.
    pub fn spare_loops(&self) -> usize {
        let hubs = self.model.hubs.iter().map(|&hub| (self.model.terminal(hub), self.loads[hub.index()]));
        let ends = hubs.map(|(terminal, load)| {
            let ports = terminal.ports.saturating_sub(load.ports) as usize;
            let ports = if self.model.may_end_elsewhere { ports } else { ports / 2 * 2 };
            ports.min(2 * terminal.max_loops.saturating_sub(load.loops) as usize)
        });
        ends.sum::<usize>() / 2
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

    /// Walks a cable, unless that has been done.
    fn summary<'c>(&mut self, cable: &'c LaidCable, is_ring: bool) -> &'c Summary {
        cable.summary.0.get_or_init(|| {
            let (model, mut pinched, mut metres) = (&*self.model, Vec::new(), 0.0);
            if is_ring {
                self.losses.begin_walk();
                self.work += (model.booking_work * cable.arcs.len() / 2) as u64;
            }
            for leg in 0..cable.stops.len() + usize::from(is_ring && !cable.stops.is_empty()) {
                let arcs = &cable.arcs[cable.leg(leg)];
                metres += cable.drops(model, leg)
                    + arcs.iter().map(|&arc| f64::from(self.uses[edge_of(arc)].metres)).sum::<f64>();
                for end in cable.ends(leg).into_iter().filter(|_| is_ring) {
                    // A tower in the hub's own building is lost with it, and passes no entry.
                    let is_indoors = arcs.is_empty() && model.terminal(end).is_hub;
                    let groups =
                        if is_indoors { model.groups_of_hub(end) } else { model.risks.at_drop.of(end.index()) };
                    self.losses.walk(groups, leg as u32, &mut pinched);
                }
                for &arc in arcs.iter().filter(|_| is_ring) {
                    self.losses.walk(model.risks.groups.at.of(edge_of(arc)), leg as u32, &mut pinched);
                }
            }
            let pinches: Vec<Pinch> = pinched.into_iter().map(|group| self.losses.pinch(group)).collect();
            let mut covers = vec![0; if is_ring { cable.stops.len() + 1 } else { 0 }];
            for pinch in &pinches {
                for leg in pinch.legs {
                    covers[leg as usize] ^= label(pinch.group);
                }
            }
            for stop in 1..covers.len() {
                covers[stop] ^= covers[stop - 1];
            }
            let is_short_cut = |place: &usize| {
                model.is_indoors(model.network.head(cable.arcs[*place - 1]))
                    && cable.stops.iter().all(|stop| stop.at != *place)
            };
            Summary {
                metres: cable.line.as_ref().map_or(metres, |line| line.metres.iter().sum()),
                short_cuts: if cable.keeps_route {
                    0
                } else {
                    (1..cable.arcs.len()).filter(is_short_cut).count() as i64
                },
                pinches,
                covers,
            }
        })
    }

    /// Moves a ring with this `bit` from some arcs to others.
    fn shift_ring(&mut self, old: &[u32], new: &[u32], bit: u32) {
        let start = old.iter().zip(new).take_while(|(a, b)| a == b).count();
        let end = old[start..].iter().rev().zip(new[start..].iter().rev()).take_while(|(a, b)| a == b).count();
        let (left, taken, mut is_shared) = (&old[start..old.len() - end], &new[start..new.len() - end], false);
        for edge in left.iter().map(|&arc| edge_of(arc)) {
            self.pass(edge, -1);
            self.uses[edge].rings &= !bit;
            is_shared |= self.uses[edge].passes > 0;
        }
        for &arc in taken {
            self.pass(edge_of(arc), 1);
        }
        // The ring may pass an edge that it has left elsewhere too.
        for &arc in if is_shared { new } else { taken } {
            self.uses[edge_of(arc)].rings |= bit;
        }
        self.work += (left.len() + taken.len() + new.len() / 8) as u64;
    }

    /// Books a loop with `sign` 1, and unbooks it with -1. Its ring marks its edges with `bit`.
    pub fn book(&mut self, laid_loop: &LaidLoop, sign: i32, bit: u32) -> Size {
        let arcs = &laid_loop.ring.arcs[..];
        if sign > 0 {
            self.shift_ring(&[], arcs, bit)
        } else {
            self.shift_ring(arcs, &[], bit)
        }
        self.account(laid_loop, sign, |_| false)
    }

    /// Books one loop in the place of another, in about the time that their difference takes.
    pub fn rebook(&mut self, old: &LaidLoop, new: &LaidLoop, bit: u32) -> Size {
        // A chain's losses stay as they are unless other groups lose its anchor.
        let mut disturbed = Vec::new();
        if !Arc::ptr_eq(&old.ring, &new.ring) {
            self.shift_ring(&old.ring.arcs, &new.ring.arcs, bit);
            let [then, now] = [old, new].map(|own| own.ring.towers().zip(&self.summary(&own.ring, true).covers));
            for (tower, &cover) in then {
                self.covers[tower.index()] = cover;
            }
            disturbed
                .extend(now.filter(|&(tower, &cover)| self.covers[tower.index()] != cover).map(|(tower, _)| tower));
        }
        let stays_in = |other: &LaidLoop, rank: usize, chain: &Arc<LaidCable>| {
            // Chains keep their order, so one that stays is near its old place.
            let near = other.chains.iter().skip(rank).take(1).chain(other.chains.iter().take(rank).rev());
            near.chain(other.chains.iter().skip(rank + 1)).any(|own| Arc::ptr_eq(own, chain))
                && !disturbed.contains(&chain.from)
        };
        self.account(old, -1, |rank| stays_in(new, rank, &old.chains[rank]));
        self.account(new, 1, |rank| stays_in(old, rank, &new.chains[rank]))
    }

    /// Counts the towers of a loop in its order, each followed by those of its chains. Returns how many its ring serves.
    fn line_up(&mut self, LaidLoop { ring, chains, .. }: &LaidLoop) -> u32 {
        // A loop of no towers has chains off its hub, or stands in for the loop that a locked chain's anchor will be on.
        let off_ring =
            || chains.iter().map(|chain| chain.from).filter(|_| ring.stops.is_empty()).chain([ring.from, ring.to]);
        for site in ring.towers().chain(off_ring()) {
            self.spans[site.index()] = [0, 1];
        }
        for chain in chains {
            self.spans[chain.from.index()][1] += chain.stops.len() as u32;
        }
        let (before, order, mut served) = (&mut self.losses.before, &mut self.losses.order, 0);
        before.clear();
        before.push(0);
        for tower in ring.towers() {
            let span = &mut self.spans[tower.index()];
            *span = [served, served + span[1]];
            served = span[1];
            before.push(served);
        }
        // No dig in the ring loses a chain that does not hang from it.
        for anchor in off_ring() {
            self.spans[anchor.index()] = [0, u32::MAX];
        }
        if self.model.risks.has_excuses() {
            order.clear();
            for (tower, span) in ring.towers().zip(before.windows(2)) {
                order.resize(span[1] as usize, tower);
            }
            for chain in chains {
                let [start, end] = self.spans[chain.from.index()];
                if end == u32::MAX {
                    order.extend(chain.towers());
                    continue;
                }
                // The places that are still free hold the anchor.
                let free = order[start as usize + 1..end as usize].iter_mut().filter(|place| **place == chain.from);
                for (place, tower) in free.zip(chain.towers()) {
                    *place = tower;
                }
            }
        }
        served
    }

    /// Books all of a loop but the passes of its ring, and the chains of the ranks that `stay`.
    fn account(&mut self, laid_loop: &LaidLoop, sign: i32, stays: impl Fn(usize) -> bool) -> Size {
        let (ring, model) = (&*laid_loop.ring, self.model.clone());
        let (summary, served) = (self.summary(ring, true), self.line_up(laid_loop));
        self.losses.pass_ring(&summary.pinches, sign);
        self.work += (summary.pinches.len() / 2 + served as usize + laid_loop.chains.len() + 8) as u64;
        // Digs count towers, but cables are sized by demand. Without demands no move passes a limit on load.
        let load = ring.load(&self.model);
        let (served, overload) =
            if self.model.has_demands { self.weigh(laid_loop, load) } else { (served as usize, 0) };
        self.pay(ring, true, served, sign);
        let (metres, mut longest_chain) = (summary.metres, 0.0);
        for (rank, chain) in laid_loop.chains.iter().enumerate() {
            let metres = self.summary(chain, false).metres + model.slack * chain.stops.len() as f64;
            longest_chain = metres.max(longest_chain);
            if !stays(rank) {
                self.book_chain(&model, chain, sign);
            }
        }
        let longest = metres + longest_chain + model.slack * (ring.stops.len() + 1) as f64;
        let may_be_far = longest > model.reach.min(model.budget[1]);
        let too_long = self.length_excess(metres) + if may_be_far { self.reach_excess(laid_loop) } else { 0 };
        self.totals.excess += i64::from(sign) * (too_long + overload);
        if ring.is_locked {
            self.totals.cut_ins += i64::from(sign) * ring.stops.iter().filter(|stop| !stop.is_built).count() as i64;
        }
        self.load_hubs(laid_loop, sign);
        if let Some(wishes) = &model.wishes {
            self.totals.excess += i64::from(sign) * MISPLACED * laid_loop.misplaced(wishes).count() as i64;
            self.totals.charges += i64::from(sign) * self.charges(laid_loop, wishes);
        }
        let is_overfull = self.model.has_demands && (overload > 0 || served > self.model.tariff.capacity());
        Size { load, served, metres, is_too_long: too_long > 0, is_overfull }
    }

    /// For the towers that it has from other loops, and the metres on which its own did not lie.
    fn charges(&self, laid_loop: &LaidLoop, wishes: &Wishes) -> Mills {
        let has_moved = |&tower: &Site| wishes.lineage.home_of(tower).is_some_and(|was| Some(was) != laid_loop.heir_to);
        let edges = laid_loop.cables().flat_map(|(_, cable)| &cable.arcs).map(|&arc| edge_of(arc));
        let anew: f64 =
            edges.map(|edge| wishes.charge(laid_loop.heir_to, edge) * f64::from(self.uses[edge].metres)).sum();
        wishes.per_move * laid_loop.towers().filter(has_moved).count() as Mills + anew as Mills
    }

    /// Books a trunk with `sign` 1, and unbooks it with -1.
    pub fn book_trunk(&mut self, Trunk { cable, shared }: &Trunk, sign: i32) {
        let (model, hub) = (self.model.clone(), cable.stops[0].site);
        for &arc in &cable.arcs {
            self.pass(edge_of(arc), sign);
        }
        let bought = cable.leg_metres(&model, 0) + cable.leg_metres(&model, 1) + 2.0 * model.slack;
        self.totals.cable += i64::from(sign) * (bought * model.price(0)).round() as Mills;
        // A dig that breaks both sides loses all that the hub serves, which is taken to be more than the limit.
        let towers = sign * (model.limit.unwrap_or(0) as i32 + 1);
        for &group in shared {
            match model.risks.is_beyond_help(model.risks.groups.beyond[group as usize], hub) {
                true => self.losses.waive(group, -towers),
                false => self.losses.reserve(group, towers),
            }
        }
        self.load_hub(hub, 1, 2, sign);
        self.load_hub(cable.from, 1, 1, sign);
        self.load_hub(cable.to, i32::from(cable.to != cable.from), 1, sign);
    }

    /// Notes that a cable's towers are served, or with `sign` -1 that they are not.
    fn serve(&mut self, cable: &LaidCable, sign: i64) {
        if !self.model.has_optional {
            self.missing -= sign * cable.stops.len() as i64;
            return;
        }
        for terminal in cable.towers().map(|tower| self.model.terminal(tower)) {
            let sharing = &mut self.at_drop[terminal.twin.index()];
            *sharing = sharing.wrapping_add_signed(sign as i32);
            let drop = if *sharing == u32::from(sign > 0) { terminal.drop_cost } else { 0 };
            self.totals.sites += sign * (terminal.equipment + drop);
            match terminal.value {
                Some(value) => self.totals.lost -= sign * value,
                None => self.missing -= sign,
            }
        }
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
        // What is built has the optics that it needs.
        let limit = |stop: &Stop, on_chain: usize| {
            if model.terminal(stop.site).is_built { model.reach } else { model.reach.min(model.budget[on_chain]) }
        };
        let on_ring = ring.stops.iter().enumerate().map(|(rank, stop)| excess(longest(rank), limit(stop, 0)));
        let on_chains =
            laid_loop.chains.iter().filter_map(|chain| Some(excess(to_end(chain), limit(chain.stops.last()?, 1))));
        on_ring.chain(on_chains).sum()
    }

    fn book_chain(&mut self, model: &BuildModel, chain: &LaidCable, sign: i32) {
        let span = self.spans[chain.from.index()];
        self.losses.begin_chain();
        if model.terminal(chain.from).is_hub {
            self.losses.pass_chain(model.groups_of_hub(chain.from), span, chain.towers_from(0), sign);
        }
        for (leg, stop) in chain.stops.iter().enumerate() {
            for edge in chain.arcs[chain.leg(leg)].iter().map(|&arc| edge_of(arc)) {
                self.pass(edge, sign);
                self.losses.pass_chain(model.risks.groups.at.of(edge), span, chain.towers_from(leg), sign);
            }
            self.losses.pass_chain(model.risks.at_drop.of(stop.site.index()), span, chain.towers_from(leg), sign);
        }
        self.work += (model.booking_work * chain.arcs.len() + chain.stops.len() + 4) as u64;
        self.pay(chain, false, chain.load(model), sign);
    }

    /// Pays for a cable that serves so much demand.
    fn pay(&mut self, cable: &LaidCable, is_ring: bool, served: usize, sign: i32) {
        if cable.stops.is_empty() {
            return;
        }
        let &Summary { metres, short_cuts, .. } = self.summary(cable, is_ring);
        let (model, sign) = (&*self.model, i64::from(sign));
        let bought = metres + model.slack * (cable.stops.len() + usize::from(is_ring)) as f64;
        self.totals.cable += sign * (bought * model.price(served)).round() as Mills;
        self.totals.decimetres += sign * (metres * 10.0) as i64;
        let oversize = served.checked_sub(model.tariff.capacity()).map_or(0, |over| model.towers_in(over));
        self.totals.excess += sign * SURPLUS * (short_cuts + oversize as i64);
        self.serve(cable, sign);
    }

    fn load_hubs(&mut self, LaidLoop { ring, chains, .. }: &LaidLoop, sign: i32) {
        let (loops, is_open) = (i32::from(!ring.stops.is_empty()), ring.to != ring.from);
        let off_hub = chains.iter().filter(|chain| chain.from == ring.from).count() as i32;
        self.load_hub(ring.from, loops, if is_open { loops } else { 2 * loops } + off_hub, sign);
        if is_open {
            self.load_hub(ring.to, loops, loops, sign);
        }
    }

    fn load_hub(&mut self, hub: Site, loops: i32, ports: i32, sign: i32) {
        let (terminal, before) = (self.model.terminal(hub), self.loads[hub.index()]);
        let after = Load {
            loops: before.loops.wrapping_add_signed(sign * loops),
            ports: before.ports.wrapping_add_signed(sign * ports),
        };
        let surplus = |load: Load| {
            i64::from(load.loops.saturating_sub(terminal.max_loops) + load.ports.saturating_sub(terminal.ports))
        };
        self.totals.excess += SURPLUS * (surplus(after) - surplus(before));

        self.totals.cable += self.model.port * i64::from(sign * ports);
        self.loads[hub.index()] = after;
    }

    /// The span of a site on the ring that was booked last.
    pub fn span(&self, site: Site) -> [u32; 2] {
        self.spans[site.index()]
    }

    /// The cables and places at which a loop loses towers to a group that is over the limit.
    pub fn overloads(&self, laid_loop: &LaidLoop) -> Vec<(Which, usize)> {
        let (risks, mut found, mut passes) = (&self.model.risks, Vec::new(), Vec::new());
        for (which, cable) in laid_loop.cables().filter(|(_, cable)| self.losses.excess > 0 && !cable.arcs.is_empty()) {
            passes.clear();
            for leg in 0..=cable.stops.len() {
                let arcs = cable.leg(leg);
                let in_streets = arcs.clone().map(|place| (risks.groups.at.of(edge_of(cable.arcs[place])), place));
                let drops = cable
                    .ends(leg)
                    .map(|site| risks.at_drop.of(site.index()))
                    .into_iter()
                    .zip([arcs.start, arcs.end.saturating_sub(1)]);
                for (groups, place) in in_streets.chain(drops.filter(|_| which.is_none() || leg < cable.stops.len())) {
                    let over = groups.iter().filter(|&&group| self.losses.is_over(group));
                    passes.extend(over.map(|&group| (group, leg, place.min(cable.arcs.len() - 1))));
                }
            }
            passes.sort_unstable();
            // One leg of a ring loses nobody.
            let losing =
                passes.chunk_by(|a, b| a.0 == b.0).filter(|own| which.is_some() || own[0].1 < own[own.len() - 1].1);
            found.extend(losing.flatten().map(|pass| (which, pass.2)));
        }
        found.sort_unstable();
        found.dedup();
        found
    }

    /// Begins a set of marks with the groups of some arcs.
    pub fn mark(&mut self, arcs: &[u32]) {
        self.losses.begin_chain();
        for &arc in arcs {
            self.losses.mark(self.model.risks.groups.at.of(edge_of(arc)));
        }
    }
}
