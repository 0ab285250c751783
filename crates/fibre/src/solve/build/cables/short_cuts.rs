//! Digs the short cuts that pay in cable, before any loop is laid.
//!
//! The search for a trench cannot see cable, so it may send a whole town's loops to the next hub to save one entry at
//! its own. No single loop could pay for that entry, and once they are laid their towers tie them to the long way. So
//! the shortest loops through a sample of the towers stand for all the cable.

use super::editor::Weighting;
use super::laid_loop::{LaidCable, LaidLoop};
use super::laying::Laying;
use super::occupancy::Occupancy;
use super::plan::Plan;
use super::reroute::{Section, patience};
use crate::anytime::Rng;
use crate::problem::Site;
use crate::solve::build::network::edge_of;
use crate::solve::build::paths::Paths;
use crate::solve::build::trench::{NO_LIMIT, Trench, mend};

/// The size of the sample, and how many of its loops judge one short cut. More finds smaller gains, and takes longer.
const SAMPLES: usize = 200;
const JUDGES: usize = 10;
/// One short cut makes others pay, so the sample is gone through this often.
const SWEEPS: usize = 2;
/// The share of the sample's saving that real loops make. More digs more that is then hardly used.
const REALISED: f64 = 0.4;
/// Each layout draws that share within this factor, so that layouts differ.
const SPREAD: f64 = 1.3;
/// A short cut is sought for this many times the cable at its start, since it draws more. Its judges decide.
const PROPOSING: f64 = 1.5;
/// Along a side, a short cut is sought from each place where the cable has grown by this factor.
const GROWING: f64 = 2.0;
/// It is sought only if it could save the price of so many metres of trench, and only so often from one edge.
const LEAST_SAVING: f64 = 60.0;
const TRIES: u8 = 3;
/// A sample stands for large loops, so its sides pay this many times an edge's length to share it.
const APART: f64 = 300.0;

struct Sample {
    tower: Site,
    ring: LaidCable,
    /// The price of its share of all cable, for a metre.
    price: f64,
    /// How many short cuts had been dug when its ring was found.
    age: usize,
}

struct ShortCuts<'a> {
    laying: &'a mut Laying,
    /// What the cables take that stay.
    held: &'a Occupancy,
    samples: Vec<Sample>,
    /// Per edge, the price of all cable in it, for a metre.
    flows: Vec<f64>,
    tries: Vec<u8>,
    dug: usize,
    has_filled: bool,
    /// The tree of ways from before the short cut that is on trial.
    spare_tree: Paths,
}

/// The `towers` are in random order.
pub(super) fn dig_short_cuts(laying: &mut Laying, plan: &Plan, towers: &[Site], rng: &mut Rng) {
    let model = laying.model.clone();
    let (stride, edges) = (towers.len().div_ceil(SAMPLES).max(1), model.network.edges.len());
    let per_hub = (towers.len() as f64 * model.mean_demand) as usize / model.hubs.len().max(1);
    let usual_load = per_hub.min(model.rules.max_loop.saturating_mul(2)).max(1);
    let rate =
        REALISED * SPREAD.powf(2.0 * rng.unit() - 1.0) * stride as f64 * model.price(usual_load) / usual_load as f64;
    if rate == 0.0 {
        return;
    }
    let sample = |&tower: &Site| Sample {
        tower,
        ring: LaidCable::new(tower),
        price: rate * model.demand(tower) as f64,
        age: usize::MAX,
    };
    // A side may not share a dig with the other, though with one tower it could.
    laying.editor.history = vec![model.penalty as f32; edges];
    let mut short_cuts = ShortCuts {
        laying,
        held: &plan.base.occupancy,
        has_filled: false,
        samples: towers.iter().step_by(stride).map(sample).collect(),
        flows: vec![0.0; edges],
        tries: vec![0; edges],
        dug: 0,
        spare_tree: Paths::new(&model.network),
    };
    for _ in 0..SWEEPS {
        short_cuts.sweep();
    }
    short_cuts.laying.tree.work += short_cuts.spare_tree.work;
    if short_cuts.has_filled {
        // Other towers may have relied on an entry that has gone.
        let occupancy = &mut laying.editor.occupancy;
        let mut trench = Trench::new(plan.sketch.clone(), (0..edges).filter(|&edge| occupancy.uses[edge].passes > 0));
        mend(&mut trench, model.limit.map_or(NO_LIMIT, |limit| limit as u64));
        for edge in (0..edges).filter(|&edge| plan.base.occupancy.uses[edge].passes == 0) {
            if trench.is_dug[edge] != (occupancy.uses[edge].passes > 0) {
                occupancy.pass(edge, if trench.is_dug[edge] { 1 } else { -1 });
            }
        }
        laying.grow_tree();
    }
    laying.editor.history.clear();
    laying.editor.release();
}

impl ShortCuts<'_> {
    fn sweep(&mut self) {
        self.tries.fill(0);
        (0..self.samples.len()).for_each(|sample| self.refresh(sample));
        for sample in 0..self.samples.len() {
            for leg in [0, 1] {
                self.refresh(sample);
                let ring = self.samples[sample].ring.clone();
                for place in self.starts(&ring, leg).into_iter().rev() {
                    let (edge, entry) = (edge_of(ring.arcs[place]), self.spare_entry(&ring, leg));
                    self.tries[edge] += 1;
                    let mut pays = |filled: Option<usize>| {
                        let way = self.new_edges(&ring, leg, place, filled);
                        !way.is_empty() && self.digs(&way, filled, edge)
                    };
                    if pays(None) || (entry.is_some() && pays(entry)) {
                        break;
                    }
                }
            }
        }
    }

    /// Gives a sample its shortest ring in the trench as it now is.
    fn refresh(&mut self, sample: usize) {
        let sample = &mut self.samples[sample];
        if std::mem::replace(&mut sample.age, self.dug) == self.dug {
            return;
        }
        let Some(ring) = self.laying.ring_to(sample.tower, APART) else { return };
        for (ring, sign) in [(&sample.ring, -1.0), (&ring, 1.0)] {
            for &arc in &ring.arcs {
                self.flows[edge_of(arc)] += sign * sample.price;
            }
        }
        sample.ring = ring;
    }

    /// The places on one side from which a short cut might pay, from the tower towards the hub.
    fn starts(&self, ring: &LaidCable, leg: usize) -> Vec<usize> {
        if ring.stops.is_empty() {
            return Vec::new();
        }
        let (model, spur) = (&self.laying.model, ring.spur(0));
        let mut places: Vec<usize> = ring.leg(leg).collect();
        if leg == 0 {
            places.reverse();
        }
        let (mut starts, mut level, mut left) = (Vec::new(), 0.0, ring.leg_metres(model, leg));
        for (rank, place) in places.into_iter().enumerate() {
            let number = edge_of(ring.arcs[place]);
            let edge = &model.network.edges[number];
            if rank >= spur && self.flows[number] > GROWING * level {
                level = self.flows[number];
                let most = level * (left - model.beelines.to_hub(edge.ends[0]));
                if self.tries[number] < TRIES && most > LEAST_SAVING * model.dig_price {
                    starts.push(place);
                }
            }
            left -= edge.metres;
        }
        starts
    }

    /// If the other side's hub may have no more entries, one of them that this ring does not take.
    fn spare_entry(&self, ring: &LaidCable, leg: usize) -> Option<usize> {
        let (model, occupancy) = (&self.laying.model, &self.laying.editor.occupancy);
        let hub = if leg == 0 { ring.to } else { ring.from };
        model.network.exits(model.terminal(hub).foot).iter().map(|exit| exit.edge()).find(|&edge| {
            model.network.edges[edge].hub().is_some_and(|hub| !occupancy.has_entry(hub))
                && (occupancy.uses[edge].passes, self.held.uses[edge].passes) == (1, 0)
                && ring.arcs.iter().all(|&arc| edge_of(arc) != edge)
        })
    }

    /// Digs a way and fills in an entry, or with `sign` -1 undoes that.
    fn change(&mut self, way: &[usize], filled: Option<usize>, sign: i32) {
        let occupancy = &mut self.laying.editor.occupancy;
        way.iter().for_each(|&edge| occupancy.pass(edge, sign));
        if let Some(entry) = filled {
            occupancy.pass(entry, -sign);
        }
    }

    /// What would be dug for the best way from a place to a hub, if all the cable there took it.
    fn new_edges(&mut self, ring: &LaidCable, leg: usize, place: usize, filled: Option<usize>) -> Vec<usize> {
        let Some(number) = self.laying.editor.vacancy(ring.from) else { return Vec::new() };
        self.change(&[], filled, 1);
        let (editor, edge) = (&mut self.laying.editor, edge_of(ring.arcs[place]));
        editor.set(number, LaidLoop::of(ring.clone()));
        let (before, arcs) = (editor.totals(), if leg == 0 { 0..place + 1 } else { place..ring.arcs.len() });
        let weighting = Weighting {
            pull: PROPOSING * self.flows[edge],
            patience: patience(arcs.len()),
            ..Weighting::exact(&editor.model)
        };
        editor.reroute(number, Section { which: None, leg, arcs }, &weighting);
        let keeps_limits = editor.totals().other_excess() <= before.other_excess();
        let mut edges: Vec<usize> = editor.laid_loops[number].ring.arcs.iter().map(|&arc| edge_of(arc)).collect();
        editor.set(number, LaidLoop::bare(ring.from));
        edges.retain(|&edge| keeps_limits && editor.occupancy.uses[edge].passes == 0);
        self.change(&[], filled, -1);
        edges
    }

    /// Digs a way if the samples that pass an edge save more than it costs, and says whether it did.
    fn digs(&mut self, way: &[usize], filled: Option<usize>, edge: usize) -> bool {
        let passes = |sample: &Sample| sample.ring.arcs.iter().any(|&arc| edge_of(arc) == edge);
        let mut judges: Vec<usize> = (0..self.samples.len()).filter(|&own| passes(&self.samples[own])).collect();
        let weight = (judges.len() as f64 / JUDGES as f64).max(1.0);
        judges.truncate(JUDGES);
        judges.iter().for_each(|&judge| self.refresh(judge));

        let before = self.laying.editor.totals().trench;
        self.change(way, filled, 1);
        let laying = &mut *self.laying;
        std::mem::swap(&mut laying.tree, &mut self.spare_tree);
        laying.grow_tree();
        let model = laying.model.clone();
        let metres = |ring: &LaidCable| ring.leg_metres(&model, 0) + ring.leg_metres(&model, 1);
        let mut saving = 0.0;
        for Sample { tower, ring, price, .. } in judges.iter().map(|&judge| &self.samples[judge]) {
            saving += laying.ring_to(*tower, APART).map_or(0.0, |new| price * (metres(ring) - metres(&new)));
        }
        let pays = weight * saving > (laying.editor.totals().trench - before).max(0) as f64;
        if pays {
            self.dug += 1;
            self.has_filled |= filled.is_some();
        } else {
            std::mem::swap(&mut laying.tree, &mut self.spare_tree);
            self.change(way, filled, -1);
        }
        pays
    }
}
