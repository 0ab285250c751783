//! Finds sets of towers that the loops through them cannot hold.

use std::collections::BTreeMap;

use super::point::{Point, TOLERANCE};
use super::program::Limits;
use super::relaxation::Relaxation;
use crate::anytime::{Interrupted, Rng};
use crate::certificate::Row;
use crate::lp::Lp;
use crate::problem::{Problem, Site};

/// A set grows to at most this many full loops, unless at least this share of the towers is on loops. Then load is what
/// decides the cost, and large sets matter most.
const LOOPS_PER_LOAD_CUT: usize = 4;
const NEARLY_ALL: f64 = 0.9;
/// In that case sets grow from this many seeds, and this many of the LP's own are reshaped. More find more, and take longer.
const FAR_SEEDS: usize = 20;
const RESHAPED: usize = 40;
/// Passes over the towers to improve one set.
const PASSES: usize = 3;

/// A set of towers, with what it takes to tell how far it breaks its row.
#[derive(Clone)]
struct Cluster<'c> {
    problem: &'c Problem,
    limits: &'c Limits,
    on_loop: &'c [f64],
    neighbours: &'c [Vec<(Site, f64)>],
    inside: Vec<bool>,
    /// Per tower, the arcs between it and the set, either way.
    pull: Vec<f64>,
    load: usize,
    entering: f64,
    /// The members that fit on a chain, by their demand: one of them, and how much is off loops in all.
    chained: BTreeMap<usize, (Site, f64)>,
}

impl Cluster<'_> {
    fn added_entries(&self, tower: Site) -> f64 {
        self.on_loop[tower.index()] - self.pull[tower.index()]
    }

    /// Adds a tower, or removes it.
    fn toggle(&mut self, tower: Site) {
        self.inside[tower.index()] ^= true;
        let (joins, demand) = (self.inside[tower.index()], self.problem.demand(tower));
        let sign = if joins { 1.0 } else { -1.0 };
        self.load = if joins { self.load + demand } else { self.load - demand };
        self.entering += sign * self.added_entries(tower);
        self.neighbours[tower.index()].iter().for_each(|&(other, amount)| self.pull[other.index()] += sign * amount);
        if demand.max(1) <= self.problem.rules.max_chain {
            self.chained.entry(demand).or_insert((tower, 0.0)).1 += sign * (1.0 - self.on_loop[tower.index()]);
        }
    }

    /// The larger shortfall of its two rows.
    fn shortfall(&self) -> f64 {
        self.shortfall_of(true).max(self.shortfall_of(false))
    }

    fn shortfall_of(&self, rounded: bool) -> f64 {
        if self.load == 0 {
            return f64::NEG_INFINITY;
        }
        let (per_entry, need) = self.limits.load_terms(self.load, rounded);
        let relief = |&(tower, off): &(Site, f64)| off * self.limits.relief(self.problem, tower, per_entry);
        let (entry, relief) = (per_entry as f64, self.chained.values().map(relief).sum::<f64>());
        // Shortfalls are compared between the scale of an entry and that of a tower that can leave.
        let per_tower = if self.chained.is_empty() { entry } else { self.limits.mean_demand.min(entry) };
        (need as f64 - relief - entry * self.entering) / (entry * per_tower).sqrt()
    }

    /// Grows from `seed` up to a load, along the heaviest arcs and with a `bonus` for each place. Returns the order, and
    /// the sizes at which the shortfall was greatest: one for each doubling of the loops needed.
    fn grow(mut self, seed: Site, most_load: usize, bonus: f64) -> (Vec<Site>, Vec<(f64, usize)>) {
        let (mut order, mut border, mut worst) = (Vec::new(), vec![seed], BTreeMap::new());
        while self.load < most_load && !border.is_empty() {
            let price = |tower: Site| self.added_entries(tower) - bonus * self.problem.demand(tower) as f64;
            let cheapest = border.iter().map(|&tower| price(tower)).zip(0..).min_by(|a, b| a.0.total_cmp(&b.0));
            let tower = border.swap_remove(cheapest.map_or(0, |(_, index)| index));
            for &(other, _) in &self.neighbours[tower.index()] {
                let is_new = self.pull[other.index()] == 0.0 && !self.inside[other.index()];
                if is_new {
                    border.push(other);
                }
            }
            self.toggle(tower);
            order.push(tower);
            if self.load > self.limits.max_loop {
                let best = worst.entry((self.load / self.limits.max_loop).ilog2()).or_insert((f64::NEG_INFINITY, 0));
                *best =
                    std::cmp::max_by(*best, (self.shortfall(), order.len()), |a: &(f64, usize), b| a.0.total_cmp(&b.0));
            }
        }
        (order, worst.into_values().collect())
    }

    /// The cut of a set, after adding and removing single towers for up to so many passes while that breaks it further.
    fn cut(mut self, set: &[Site], passes: usize) -> ((Vec<Site>, bool), f64) {
        set.iter().for_each(|&tower| self.toggle(tower));
        let mut shortfall = self.shortfall();
        for _ in 0..passes {
            let before = shortfall;
            for tower in self.problem.towers() {
                if self.inside[tower.index()] || self.pull[tower.index()] > TOLERANCE {
                    self.toggle(tower);
                    match self.shortfall() {
                        more if more > shortfall + TOLERANCE => shortfall = more,
                        _ => self.toggle(tower),
                    }
                }
            }
            if shortfall == before {
                break;
            }
        }
        let set = self.problem.towers().filter(|tower| self.inside[tower.index()]).collect();
        ((set, self.shortfall_of(true) >= self.shortfall_of(false)), shortfall)
    }
}

/// Sets with more load on loops than the loops that enter can hold: the rounded capacity cuts of Laporte and Nobert
/// (1983). They grow from single towers, and are reshaped from those that the LP has, much as by Lysgaard, Letchford and
/// Eglese (2004).
pub(crate) fn load_cuts(
    relaxation: &Relaxation<'_, impl Lp>,
    point: &Point,
    interrupted: Interrupted<'_>,
) -> Vec<(f64, Row)> {
    let (problem, limits, sites) = (relaxation.problem, &relaxation.limits, relaxation.problem.site_count());
    if !limits.binds {
        return Vec::new();
    }
    let mut links: BTreeMap<(Site, Site), f64> = BTreeMap::new();
    for &(from, to, amount) in point.arcs.iter().filter(|arc| !problem.is_hub(arc.0) && !problem.is_hub(arc.1)) {
        [(from, to), (to, from)].into_iter().for_each(|ends| *links.entry(ends).or_default() += amount);
    }
    let mut neighbours = vec![Vec::new(); sites];
    links.into_iter().for_each(|((tower, other), amount)| neighbours[tower.index()].push((other, amount)));
    let (on_loop, neighbours, inside, pull) = (&point.on_loop, &neighbours, vec![false; sites], vec![0.0; sites]);
    let empty = Cluster {
        problem,
        limits,
        on_loop,
        neighbours,
        inside,
        pull,
        load: 0,
        entering: 0.0,
        chained: BTreeMap::new(),
    };

    let is_routing = on_loop.iter().sum::<f64>() >= NEARLY_ALL * limits.towers as f64;
    let (far_seeds, reshaped, passes) = if is_routing { (FAR_SEEDS, RESHAPED, PASSES) } else { (0, 0, 0) };
    let (mut rng, mut cuts, mut in_a_cut) = (Rng::new(point.arcs.len() as u64), BTreeMap::new(), vec![false; sites]);
    let mut seeds: Vec<Site> = problem.towers().filter(|tower| on_loop[tower.index()] > 0.5).collect();
    rng.shuffle(&mut seeds);
    for (rank, seed) in seeds.into_iter().enumerate().take_while(|_| !interrupted()) {
        let (most_load, bonus) = match rank < far_seeds {
            true => (usize::MAX, rng.unit() / limits.max_loop as f64),
            false if in_a_cut[seed.index()] => continue,
            false => (LOOPS_PER_LOAD_CUT * limits.max_loop, 0.0),
        };
        let (order, sizes) = empty.clone().grow(seed, most_load, bonus);
        let is_promising = |&(shortfall, _): &(f64, usize)| shortfall > TOLERANCE || rank < far_seeds;
        for (rung, (_, size)) in sizes.into_iter().filter(is_promising).enumerate() {
            cuts.extend([empty.clone().cut(&order[..size], passes)]);
            order[..size].iter().filter(|_| rung == 0).for_each(|tower| in_a_cut[tower.index()] = true);
        }
    }
    let mut held = Vec::from_iter(relaxation.constraints.iter().filter(|held| matches!(*held.row, Row::Load { .. })));
    rng.shuffle(&mut held);
    cuts.extend(held.iter().take(reshaped).map(|held| empty.clone().cut(&held.set, passes)));
    cuts.into_iter().map(|((set, rounded), shortfall)| (shortfall, Row::Load { set, rounded })).collect()
}
