//! Improves a layout one district at a time: the loops round one tower, which one job has to itself.

use std::sync::Arc;

use super::editor::MAX_LOOPS;
use super::job::{Change, Done, Job};
use super::laid_loop::LaidLoop;
use super::layout::Layout;
use crate::anytime::Rng;
use crate::problem::{Mills, Site};
use crate::solve::build::network::NONE;
use crate::solve::build::paths::Paths;
use crate::solve::district::least_worked;

/// The fewest and the most towers in focus, and the most loops. The editor keeps room for new ones.
const SMALLEST: f64 = 40.0;
const LARGEST: f64 = 250.0;
const LOOPS: usize = MAX_LOOPS / 2;
/// The work for each tower in focus: at first, more for each time that it has been in focus, and at most.
const FIRST_DEPTH: f64 = 100.0;
const DEEPENING: f64 = 60.0;
const MAX_DEPTH: f64 = 4000.0;
/// The range of first temperatures, as shares of the cable's cost for each tower, with this share of the trench's.
const COLDEST: f64 = 0.02;
const HOTTEST: f64 = 1.2;
const TRENCH_SHARE: f64 = 0.05;
/// The same where towers may be left out, since the trench then changes with them.
const OPTIONAL_TRENCH_SHARE: f64 = 0.25;
/// Under a budget, the range of what more value is worth, in multiples of what the value so far has cost.
const RATES: [f64; 2] = [0.8, 4.0];
/// The range of the share of moves that only reroute. A first visit takes the top: a fresh layout's long ways gain most.
const REROUTING: [f64; 2] = [0.2, 0.4];
/// A district centres on one of this many random towers: the least worked for what its cable costs.
const CANDIDATES: usize = 24;
/// A tower's chain and drop are taken to cost this share of the mean tower's cable. More spreads the work more evenly.
const BESIDE_RING: f64 = 0.15;
/// From this depth on, annealing alone finds little, and this share of districts is first laid afresh.
const RELAYING_DEPTH: f64 = 400.0;
const RELAYING: f64 = 0.6;
/// The range of the towers that are laid afresh, and the most work for each, in multiples of the depth.
const RELAID: [f64; 2] = [50.0, 150.0];
const RELAID_DEPTH: f64 = 3.0;

/// The part of a layout that may change.
#[derive(Clone)]
pub(crate) struct Scope {
    /// Every district lies round one of these towers.
    pub centres: Vec<Site>,
    /// Per site, whether its loop must stay as it is. It may be empty.
    pub is_held: Vec<bool>,
}

pub(crate) struct Districts {
    pub layout: Layout,
    pub scope: Option<Scope>,
    /// Per site, how often it has been in focus.
    visits: Vec<u32>,
    /// The loops that jobs have, by slot.
    busy: Vec<usize>,
    paths: Paths,
    rng: Rng,
}

impl Districts {
    pub fn new(layout: Layout, rng: Rng) -> Districts {
        let model = &layout.occupancy.model;
        Districts {
            visits: vec![0; model.terminals.len()],
            busy: Vec::new(),
            paths: Paths::new(&model.network),
            scope: None,
            layout,
            rng,
        }
    }

    /// The towers near which limits are broken: those without a cable, or else those of the cables at fault.
    pub fn troubled(&self) -> Vec<Site> {
        let (mut found, mut occupancy) = (self.layout.missing(&self.layout.chosen()), self.layout.occupancy.clone());
        for laid_loop in self.layout.laid_loops() {
            for (which, place) in self.layout.occupancy.overloads(laid_loop) {
                let cable = laid_loop.cable(which);
                found.push(cable.stops[cable.leg_of(place).min(cable.stops.len() - 1)].site);
            }
            found.extend(occupancy.model.wishes.iter().flat_map(|wishes| laid_loop.misplaced(wishes)));
            let size = occupancy.rebook(laid_loop, laid_loop, 0);
            found.extend(laid_loop.towers().filter(|_| size.is_too_long || size.is_overfull));
        }
        found.sort_unstable();
        found.dedup();
        found
    }

    /// The next job, of at most about so much work. There must be a tower.
    pub fn next(&mut self, left: u64) -> Job {
        let troubled = if self.layout.is_valid() { Vec::new() } else { self.troubled() };
        let Districts { layout, scope, visits, busy, paths, rng } = self;
        let (model, homes) = (&layout.occupancy.model, &layout.homes);
        let pool =
            if troubled.is_empty() { scope.as_ref().map_or(&model.towers, |scope| &scope.centres) } else { &troubled };
        let is_held = |site: Site| scope.as_ref().is_some_and(|scope| scope.is_held.get(site.index()) == Some(&true));
        let is_busy = |site: Site| busy.contains(&(homes[site.index()] as usize));
        let worked = |site: Site| (f64::from(visits[site.index()]) + 0.5) / dearness(layout, site);
        let centre =
            least_worked::<CANDIDATES, _, _>(|| rng.pick(pool), |site| (is_busy(site), worked(site).to_bits()));
        // Where every loop is taken, jobs race, and the best one wins.
        let races = is_busy(centre);
        let size = (SMALLEST * (LARGEST / SMALLEST).powf(rng.unit())) as usize;
        let (mut slots, mut focus, mut met) = (Vec::new(), Vec::new(), 0);
        let has_pins = model.wishes.as_ref().is_some_and(|wishes| wishes.pins.contains_key(&centre));
        let mut meet = |tower: Site| {
            let (slot, is_free) = (homes[tower.index()] as usize, homes[tower.index()] == NONE);
            if !is_free
                && !is_held(tower)
                && !slots.contains(&slot)
                && slots.len() < LOOPS
                && (races || !is_busy(tower))
            {
                slots.push(slot);
            }
            let is_open = || {
                troubled.binary_search(&tower).is_ok()
                    || (model.is_optional(tower) && !is_held(tower) && model.towers.binary_search(&tower).is_ok())
            };
            if (is_free && is_open() || slots.contains(&slot))
                && focus.len() < size
                && !(has_pins && focus.contains(&tower))
            {
                focus.push(tower);
            }
            met += usize::from(!is_free);
            met < 2 * size && (focus.len() < size || slots.len() < 3)
        };
        meet(centre);
        // The loop that a tower is put on may be far away.
        for pin in model.wishes.iter().filter_map(|wishes| wishes.pins.get(&centre)).flatten() {
            meet(rng.pick(&pin.fellows));
        }
        paths.start([model.terminal(centre).foot]);
        while let Some((node, metres)) = paths.settle() {
            if !model
                .sites_at(node)
                .iter()
                .filter(|&&site| site != centre && !model.terminal(site).is_hub)
                .all(|&tower| meet(tower))
            {
                break;
            }
            paths.relax(&model.network, node, metres, |edge| model.network.edges[edge].metres);
        }
        if focus.is_empty() {
            focus.push(centre);
        }
        let mut depth = (FIRST_DEPTH + DEEPENING * f64::from(visits[centre.index()])).min(MAX_DEPTH);

        // Laying knows nothing of wishes and values, and is only after cheaper cable.
        let is_plain = scope.is_none() && troubled.is_empty() && !model.has_optional && model.wishes.is_none();
        let mut relaid = Vec::new();
        if is_plain && model.price(usize::MAX) > 0.0 && depth >= RELAYING_DEPTH && rng.chance(RELAYING) {
            relaid = first_loose(layout, &slots, (RELAID[0] * (RELAID[1] / RELAID[0]).powf(rng.unit())) as usize);
        }
        if relaid.is_empty() {
            focus.iter().for_each(|tower| visits[tower.index()] += 1);
        } else {
            focus = relaid.iter().flat_map(|&slot| &layout.slots[slot]).flat_map(|own| own.towers()).collect();
            depth *= RELAID_DEPTH;
        }
        busy.extend(&slots);
        let totals = layout.totals();
        let (mut share, mut served, mut rate) = (TRENCH_SHARE, model.towers.len(), 1.0);
        if model.has_optional {
            (share, served) =
                (OPTIONAL_TRENCH_SHARE, layout.laid_loops().flat_map(|laid_loop| laid_loop.towers()).count());
        }
        if let Some(allowance) = layout.occupancy.allowance {
            let values = || model.towers.iter().filter_map(|&tower| model.terminal(tower).value);
            let mean = values().sum::<Mills>() as f64 / values().count().max(1) as f64;
            rate = allowance.max(1) as f64 / (mean * (served + 1) as f64).max(1.0)
                * RATES[0]
                * (RATES[1] / RATES[0]).powf(rng.unit());
        }
        let scale =
            (dearness(layout, centre) * totals.cable as f64 + share * totals.trench as f64) / served.max(1) as f64;
        Job {
            layout: layout.clone(),
            work: ((depth * focus.len() as f64) as u64).min(left).max(1),
            heat: scale * COLDEST * (HOTTEST / COLDEST).powf(rng.unit()),
            rerouting: REROUTING[0]
                + (REROUTING[1] - REROUTING[0]) * if visits[centre.index()] > 1 { rng.unit() } else { 1.0 },
            rng: rng.fork(),
            rate,
            slots,
            relaid,
            focus,
        }
    }

    /// Other jobs may have changed the layout meanwhile, so the change is judged again on the whole.
    pub fn absorb(&mut self, Done { slots, change }: Done) {
        for slot in &slots {
            self.busy.iter().position(|busy| busy == slot).map(|place| self.busy.swap_remove(place));
        }
        let Some(Change { old, new, whole }) = change else { return };
        let layout = &mut self.layout;
        let is_there = |(&slot, old): (&usize, &Arc<LaidLoop>)| {
            layout.slots.get(slot).and_then(Option::as_ref).is_some_and(|own| Arc::ptr_eq(own, old))
        };
        let is_free = |tower: Site| {
            layout.homes[tower.index()] == NONE || slots.contains(&(layout.homes[tower.index()] as usize))
        };
        if slots.iter().zip(&old).all(is_there) && new.iter().flat_map(|laid_loop| laid_loop.towers()).all(is_free) {
            let before = layout.totals();
            let (old, added) = layout.swap(&slots, new);
            let after = layout.totals();
            if layout.occupancy.is_better(&before, &after) || (before.excess == 0 && after.excess > 0) {
                layout.swap(&added, old);
            }
        }
        if whole.beats(layout) {
            *layout = whole;
        }
    }
}

/// What the cable of a tower costs, as a multiple of the mean. Far loops have the most to gain.
fn dearness(layout: &Layout, tower: Site) -> f64 {
    let model = &layout.occupancy.model;
    let Some(Some(own)) = layout.slots.get(layout.homes[tower.index()] as usize) else { return 1.0 };
    let load = own.cables().map(|(_, cable)| cable.load(model)).sum();
    let ring = own.ring.summary.0.get().map_or(0.0, |summary| summary.metres) * model.price(load);
    let mean = layout.totals().cable as f64 / model.towers.len() as f64;
    // One mill more makes all alike where cable is free.
    (ring / own.towers().count() as f64 + BESIDE_RING * mean + 1.0) / (mean + 1.0)
}

/// The first of some slots, until they hold so many towers or one has something locked or built.
fn first_loose(layout: &Layout, slots: &[usize], towers: usize) -> Vec<usize> {
    let (mut found, mut held) = (Vec::new(), 0);
    for &slot in slots {
        let Some(laid_loop) = &layout.slots[slot] else { continue };
        let is_fixed =
            laid_loop.cables().any(|(_, cable)| cable.is_locked || cable.stops.iter().any(|stop| stop.is_built));
        if is_fixed || held >= towers {
            break;
        }
        found.push(slot);
        held += laid_loop.towers().count();
    }
    found
}
