//! Proposes which candidate hubs to open. An estimate as the crow flies only decides what is tried first.

use std::collections::BTreeSet;

use crate::anytime::Rng;
use crate::problem::{MILLS, Map, Problem, Site};

pub(super) type Hubs = BTreeSet<Site>;

/// The most towers that an estimate looks at.
const SAMPLE: usize = 300;
/// A proposal is the most promising of so many that have not been tried, and so many of them are no neighbours of the best.
const DRAWS: usize = 24;
const FAR: f64 = 0.25;
/// The share of a trunk that needs a trench of its own.
const OWN_TRENCH: f64 = 0.2;

pub(super) struct HubProposer<'p> {
    problem: &'p Problem,
    /// The candidates that locked or frozen cables use, and the others.
    held: Hubs,
    free: Vec<Site>,
    most: usize,
    sample: Vec<Site>,
    tried: BTreeSet<Hubs>,
}

impl<'p> HubProposer<'p> {
    pub fn new(problem: &'p Problem) -> HubProposer<'p> {
        let (candidates, towers) = (&problem.choices.candidates, problem.towers().count());
        let cables = problem.locks.cables().chain(problem.review.frozen.cables());
        let held: Hubs = cables.flat_map(|cable| cable.stops()).filter(|site| candidates.contains_key(site)).collect();
        HubProposer {
            problem,
            free: candidates.keys().copied().filter(|hub| !held.contains(hub)).collect(),
            most: problem.choices.max_new_hubs.unwrap_or(usize::MAX).min(candidates.len()),
            sample: problem.towers().step_by(towers.div_ceil(SAMPLE).max(1)).collect(),
            tried: BTreeSet::new(),
            held,
        }
    }

    fn with_existing<'h>(&'h self, hubs: &'h Hubs) -> impl Iterator<Item = Site> + 'h {
        self.problem.hubs().filter(|hub| hubs.contains(hub) || !self.problem.choices.candidates.contains_key(hub))
    }

    /// Whether a design could open just these.
    pub fn allows(&self, hubs: &Hubs) -> bool {
        hubs.len() <= self.most
            && hubs.is_superset(&self.held)
            && self.with_existing(hubs).any(|hub| !self.problem.needs_trunk(hub))
    }

    /// In money: their prices, their trunks, and the fibres from the towers to their nearest hubs.
    fn estimate(&self, map: &Map, hubs: &Hubs) -> f64 {
        let (problem, all) = (self.problem, self.with_existing(hubs).collect::<Vec<_>>());
        let prices = problem.prices().expect("the objective is build cost");
        let cable =
            |load: usize| prices.cable_for(load).or(prices.cables.last().copied()).map_or(0.0, |size| size.price);
        let nearest = |site: Site, is_fed: bool| {
            all.iter()
                .filter(|&&hub| !is_fed || !problem.needs_trunk(hub))
                .map(|&hub| map.apart(site, hub))
                .fold(f64::INFINITY, f64::min)
        };
        let per_tower =
            (2.0 * cable(problem.rules.max_loop) + OWN_TRENCH * prices.default) / problem.rules.max_loop.max(1) as f64;
        let mean =
            self.sample.iter().map(|&tower| nearest(tower, false)).sum::<f64>() / self.sample.len().max(1) as f64;
        let opening = |hub: &Site| {
            problem.choices.candidates[hub].price as f64 / MILLS
                + 2.0 * nearest(*hub, true) * (cable(0) + OWN_TRENCH * prices.default)
        };
        per_tower * mean * (problem.site_count() - all.len()) as f64 + hubs.iter().map(opening).sum::<f64>()
    }

    fn most_promising(&self, sets: impl Iterator<Item = Hubs>) -> Option<Hubs> {
        let map = self.problem.map()?;
        let open = sets.filter(|hubs| self.allows(hubs) && !self.tried.contains(hubs));
        open.map(|hubs| (self.estimate(map, &hubs), hubs)).min_by(|a, b| a.0.total_cmp(&b.0)).map(|(_, hubs)| hubs)
    }

    /// Adds one hub at a time while that promises a gain.
    pub fn first(&self) -> Option<Hubs> {
        let mut hubs = self.held.clone();
        loop {
            let more = self.free.iter().map(|&hub| hubs.iter().copied().chain([hub]).collect());
            match self.most_promising([hubs.clone()].into_iter().chain(more))? {
                best if best == hubs => return Some(hubs),
                best => hubs = best,
            }
        }
    }

    pub fn note_tried(&mut self, hubs: &Hubs) {
        self.tried.insert(hubs.clone());
    }

    /// Some that have not been tried: mostly `best` with one hub more, fewer or exchanged.
    pub fn next(&self, best: &Hubs, rng: &mut Rng) -> Option<Hubs> {
        let draw = |_| {
            let is_far = rng.chance(FAR);
            let mut hubs = if is_far { self.held.clone() } else { best.clone() };
            let own: Vec<Site> = hubs.difference(&self.held).copied().collect();
            if !own.is_empty() && (hubs.len() >= self.most || rng.chance(0.6)) {
                hubs.remove(&rng.pick(&own));
            }
            let added =
                if is_far { rng.below(self.most.min(best.len() + 2) + 1) } else { usize::from(rng.chance(0.8)) };
            hubs.extend((0..added).map(|_| rng.pick(&self.free)));
            hubs
        };
        self.most_promising((0..if self.free.is_empty() { 0 } else { DRAWS }).map(draw))
    }
}
