//! Decomposition of a large instance, after POPMUSIC (Taillard and Voss, 2002): one design, and where to improve it next.
//!
//! Every thread waits while a job is handed out or taken in, so that only samples the design and swaps pointers.

mod crossover;
mod improve;
mod job;
mod layout;
mod patch;
#[cfg(test)]
mod tests;
mod window;

use std::sync::Arc;

use rustc_hash::{FxHashMap, FxHashSet};

use super::space::Space;
use super::state::Fixed;
use crate::anytime::Rng;
use crate::model::{Cost, Design, Instance, Loop, Site};
use job::{District, Task};
pub(crate) use job::{Improved, Job};
use layout::Layout;
use patch::{Patch, keeps_limits};
use window::LONG_LOOP;

/// A district centres on the least worked of this many random towers.
const CANDIDATES: usize = 12;
/// A loop's border is estimated from this many random neighbours of its towers. More finds shorter borders.
const PROBES: usize = 64;
/// A district's usual number of towers, and its fewest loops. Larger sees farther, and fills a larger matrix.
const DISTRICT_TOWERS: f64 = 400.0;
const MIN_LOOPS: usize = 3;
/// Of loops that serve more towers than this, only so many round the centre may move.
const MAX_TOWERS: usize = 1200;
/// The chance that a loop brings in another of its hub. More sorts out long feeders, and leaves fewer borders in a district.
const SIBLING: f64 = 0.4;
/// The moves for each tower of a district: at first, more for each that it has had, and at most.
const FIRST_DEPTH: f64 = 20.0;
const DEEPENING: f64 = 0.5;
const MAX_DEPTH: f64 = 1500.0;
/// Every tower should get this many turns. More lets changes travel farther, and makes each turn shallower.
const PASSES: f64 = 20.0;
/// The temperature that districts start from, and the share of it that is lost over the run. Hotter forgets more.
const HEAT: f64 = 1.7;
const COOLING: f64 = 0.7;
/// Patches wait for this many times the work of the last merge, but at most a move for each tower. Longer wastes less,
/// and lets more of them clash.
const MERGE_PAUSE: u64 = 10;

pub(crate) struct Decomposition<'i> {
    space: Arc<Space<'i>>,
    locked: Arc<FxHashSet<Site>>,
    free: Vec<Site>,
    layout: Layout,
    /// By site, how often it was worked on.
    visits: Vec<u32>,
    /// The keys of the loops that jobs are working on.
    busy: FxHashSet<usize>,
    patches: Vec<Patch>,
    /// When the patches are next merged, unless a merge is under way.
    merge_at: Option<u64>,
    spent: u64,
    rng: Rng,
}

impl<'i> Decomposition<'i> {
    /// Goes on from the loops of a valid design.
    pub fn new(space: Space<'i>, locks: &Fixed, loops: Vec<Loop>, rng: Rng) -> Decomposition<'i> {
        let held = locks.towers();
        let firsts = locks.rings.iter().map(|ring| &ring.towers).chain(locks.chains.iter().map(|chain| &chain.towers));
        space.survey();
        Decomposition {
            locked: Arc::new(firsts.filter_map(|towers| towers.first().copied()).collect()),
            free: space.towers().filter(|tower| !held.contains(tower)).collect(),
            layout: Layout::new(&space, loops),
            visits: vec![0; space.site_count()],
            space: Arc::new(space),
            busy: FxHashSet::default(),
            patches: Vec::new(),
            merge_at: Some(0),
            spent: 0,
            rng,
        }
    }

    pub fn has_choices(&self) -> bool {
        !self.free.is_empty()
    }

    pub fn cost(&self) -> Cost {
        self.layout.cost
    }

    /// Gives the present design later on, and copies nothing until then.
    pub fn snapshot(&self) -> impl FnOnce() -> Design + use<> {
        let loops: Vec<_> = self.layout.loops.values().cloned().collect();
        move || Design { loops: Fixed::default().assemble(loops.iter().map(|laid| laid.ring.clone())) }
    }

    /// Takes from a valid design whatever is better in it.
    pub fn adopt(&mut self, design: &Design) {
        let space = &*self.space;
        if Decomposition::can_hold(space, design) {
            self.layout.replace_all(crossover::cross(space, self.snapshot()().loops, design.loops.clone()));
        } else if design.has_one_hub_loops(space) && design.cost(space) < self.cost() {
            // Some of its loops are short enough only off their cheapest routes. Their districts stay as they are.
            self.layout.replace_all(Layout::new(space, design.loops.clone()));
        }
    }

    /// Whether every part of a valid design is one that the search could have made.
    pub fn can_hold(instance: &Instance, design: &Design) -> bool {
        design.has_one_hub_loops(instance) && design.loops.iter().all(|ring| keeps_limits(instance, ring))
    }

    /// The loop of `centre`, and then loops with a long border with those chosen, until they serve enough towers.
    fn neighbouring_loops(&mut self, centre: Site, towers: usize) -> Vec<usize> {
        let (layout, rng) = (&self.layout, &mut self.rng);
        let (mut keys, mut borders, mut served, mut looped) = (Vec::new(), FxHashMap::<usize, usize>::default(), 0, 0);
        let mut next = layout.owner(centre);
        while let Some(key) = next {
            keys.push(key);
            let laid = &layout.loops[&key];
            (looped, served) = (looped + laid.ring.towers.len(), served + laid.served.len());
            for _ in 0..PROBES.min(4 * laid.served.len()) {
                let mut site = rng.pick(&laid.served);
                let mut walk = (0..4).map(|_| {
                    site = self.space.neighbour(site, rng);
                    layout.owner(site)
                });
                if let Some(other) = walk.find_map(|other| other.filter(|&other| other != key)) {
                    *borders.entry(other).or_default() += laid.served.len().max(PROBES / 4);
                }
            }
            // Loops of one hub can trade towers wherever they pass each other, also without a border.
            if let Some(sibling) = layout.loop_of(laid.ring.hub, rng).filter(|_| rng.chance(SIBLING)) {
                *borders.entry(sibling).or_default() += served * PROBES / 8;
            }
            let is_wanted = served < towers || keys.len() < MIN_LOOPS && looped < towers;
            let open = borders.iter().filter(|(key, _)| is_wanted && !keys.contains(key) && !self.busy.contains(key));
            next = open.max_by_key(|&(_, &border)| border * (1 + rng.below(64))).map(|(&key, _)| key);
        }
        keys
    }

    /// The loops that pass near `centre`, as random walks from it meet them.
    fn passing_loops(&mut self, centre: Site, towers: usize) -> Vec<usize> {
        let mut site = centre;
        let walks = (0..towers).map(|step| {
            site = if step % (towers / 4) == 0 { centre } else { self.space.neighbour(site, &mut self.rng) };
            site
        });
        let mut keys = self.layout.owners(walks);
        // A long loop's chance to close lies with the others of its hub, wherever they are.
        let hub = self.layout.loops[&keys[0]].ring.hub;
        keys.extend(self.layout.loop_of(hub, &mut self.rng).filter(|key| !keys.contains(key)));
        keys
    }

    pub fn next(&mut self, left: u64) -> Job<'i> {
        let (keys, task) = if !self.patches.is_empty() && self.merge_at.take_if(|at| *at <= self.spent).is_some() {
            let patches = std::mem::take(&mut self.patches);
            (self.layout.owners(patches.iter().flat_map(Patch::sites)), Task::Merge(patches))
        } else {
            self.district(left)
        };
        self.busy.extend(&keys);
        Job { space: self.space.clone(), loops: self.layout.shared(&keys), keys, task }
    }

    fn district(&mut self, left: u64) -> (Vec<usize>, Task) {
        let candidates: Vec<Site> = (0..CANDIDATES).map(|_| self.rng.pick(&self.free)).collect();
        let is_long = |key: &usize, layout: &Layout| layout.loops[key].ring.towers.len() > LONG_LOOP;
        let is_busy = |key: usize| self.busy.contains(&key) && !is_long(&key, &self.layout);
        let wear = |tower: &Site| (self.layout.owner(*tower).is_some_and(is_busy), self.visits[tower.index()]);
        let centre = candidates.into_iter().min_by_key(wear).expect("there are candidates");
        let towers = (DISTRICT_TOWERS * (0.5 + self.rng.unit())) as usize;
        let keys = if self.layout.owner(centre).is_some_and(|key| is_long(&key, &self.layout)) {
            self.passing_loops(centre, towers)
        } else {
            self.neighbouring_loops(centre, towers)
        };
        let loops = self.layout.shared(&keys);
        let room = if keys.iter().any(|key| is_long(key, &self.layout)) { towers } else { MAX_TOWERS };
        let window = (loops.iter().map(|laid| laid.served.len()).sum::<usize>() > room).then_some(room);
        let mut hubs = vec![self.space.nearest_hub(centre)];
        for laid in &loops {
            let sample = laid.served.iter().step_by(1 + laid.served.len() / 8);
            hubs.extend(sample.map(|&tower| self.space.nearest_hub(tower)).chain([laid.ring.hub]));
        }
        hubs.sort_unstable();
        hubs.dedup();
        // Depth grows with the work done, so that a run that is stopped early has covered the whole instance.
        let per_tower = |moves: u64| moves as f64 / self.free.len() as f64;
        let whole = per_tower(self.spent.saturating_add(left));
        let depth = (FIRST_DEPTH + DEEPENING * per_tower(self.spent)).min(whole / PASSES).max(2.0);
        let district = District {
            locked: self.locked.clone(),
            centre,
            window,
            hubs: hubs.into_iter().map(|hub| (hub, self.layout.spare(&self.space, hub, &keys))).collect(),
            depth: depth.min(MAX_DEPTH),
            heat: HEAT * (1.0 - COOLING * per_tower(self.spent) / whole.max(1e-9)) * (0.6 + 0.8 * self.rng.unit()),
            rng: self.rng.fork(),
        };
        (keys, Task::Solve(district))
    }

    pub fn absorb(&mut self, Improved { keys, replacement, patch, worked, is_merge }: Improved, moves: u64) {
        self.spent += moves;
        keys.iter().for_each(|key| _ = self.busy.remove(key));
        worked.iter().for_each(|tower| self.visits[tower.index()] += 1);
        if is_merge {
            // Clashes make a merge slow, so a pause that grew with them would only bring more.
            self.merge_at = Some(self.spent + (MERGE_PAUSE * moves).min(self.free.len() as u64));
        }
        if !replacement.is_some_and(|replacement| self.layout.replace(&self.space, replacement)) {
            self.patches.extend(patch);
        }
    }
}
