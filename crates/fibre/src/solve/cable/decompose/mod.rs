//! Decomposition of a large problem, after POPMUSIC (Taillard and Voss, 2002): one design, and where to improve it next.
//!
//! Every thread waits while a job is handed out or taken in, so that only samples the design and swaps pointers.

mod crossover;
mod improve;
mod job;
mod loop_table;
mod patch;
#[cfg(test)]
mod tests;
mod window;

use std::sync::Arc;

use rustc_hash::{FxHashMap, FxHashSet};

use super::space::Space;
use super::state::{Fixed, has_chain_on_a_port};
use crate::anytime::{Interrupted, Rng};
use crate::problem::{Cost, Design, Loop, Problem, Site};
use crate::solve::district::least_worked;
use crate::solve::search::{Search, Snapshot};
use job::{Focus, Task};
pub(crate) use job::{Improved, Job};
use loop_table::LoopTable;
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
    loop_table: LoopTable,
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
            loop_table: LoopTable::new(&space, loops),
            visits: vec![0; space.site_count()],
            space: Arc::new(space),
            busy: FxHashSet::default(),
            patches: Vec::new(),
            merge_at: Some(0),
            spent: 0,
            rng,
        }
    }

    /// Whether every part of a valid design is one that the search could have made.
    pub fn can_hold(problem: &Problem, design: &Design) -> bool {
        design.has_one_hub_loops(problem) && design.loops.iter().all(|ring| keeps_limits(problem, ring))
    }

    /// The loop of `centre`, and then loops with a long border with those chosen, until they serve enough towers.
    fn neighbouring_loops(&mut self, centre: Site, towers: usize) -> Vec<usize> {
        let (loop_table, rng) = (&self.loop_table, &mut self.rng);
        let (mut keys, mut borders, mut served, mut looped) = (Vec::new(), FxHashMap::<usize, usize>::default(), 0, 0);
        let mut next = loop_table.owner(centre);
        while let Some(key) = next {
            keys.push(key);
            let laid = &loop_table.loops[&key];
            (looped, served) = (looped + laid.ring.towers.len(), served + laid.served.len());
            for _ in 0..PROBES.min(4 * laid.served.len()) {
                let mut site = rng.pick(&laid.served);
                let mut walk = (0..4).map(|_| {
                    site = self.space.neighbour(site, rng);
                    loop_table.owner(site)
                });
                if let Some(other) = walk.find_map(|other| other.filter(|&other| other != key)) {
                    *borders.entry(other).or_default() += laid.served.len().max(PROBES / 4);
                }
            }
            // Loops of one hub can trade towers wherever they pass each other, also without a border.
            if let Some(sibling) = loop_table.loop_of(laid.ring.hub, rng).filter(|_| rng.chance(SIBLING)) {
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
        let mut keys = self.loop_table.owners(walks);
        // A long loop's chance to close lies with the others of its hub, wherever they are.
        let hub = self.loop_table.loops[&keys[0]].ring.hub;
        keys.extend(self.loop_table.loop_of(hub, &mut self.rng).filter(|key| !keys.contains(key)));
        keys
    }

    fn district(&mut self, left: u64) -> (Vec<usize>, Task) {
        let is_long = |key: &usize, loop_table: &LoopTable| loop_table.loops[key].ring.towers.len() > LONG_LOOP;
        let is_busy = |key: usize| self.busy.contains(&key) && !is_long(&key, &self.loop_table);
        let wear = |tower: Site| (self.loop_table.owner(tower).is_some_and(is_busy), self.visits[tower.index()]);
        let centre = least_worked::<CANDIDATES, _, _>(|| self.rng.pick(&self.free), wear);
        let towers = (DISTRICT_TOWERS * (0.5 + self.rng.unit())) as usize;
        let keys = if self.loop_table.owner(centre).is_some_and(|key| is_long(&key, &self.loop_table)) {
            self.passing_loops(centre, towers)
        } else {
            self.neighbouring_loops(centre, towers)
        };
        let loops = self.loop_table.shared(&keys);
        let room = if keys.iter().any(|key| is_long(key, &self.loop_table)) { towers } else { MAX_TOWERS };
        let window = (loops.iter().map(|laid| laid.served.len()).sum::<usize>() > room).then_some(room);
        let mut hubs = vec![self.space.nearest_hub(centre)];
        for laid in &loops {
            let sample = laid.served.iter().step_by(1 + laid.served.len() / 8);
            hubs.extend(sample.map(|&tower| self.space.nearest_hub(tower)).chain([laid.ring.hub]));
        }
        hubs.sort_unstable();
        hubs.dedup();
        // Depth grows with the work done, so that a run that is stopped early has covered the whole problem.
        let per_tower = |moves: u64| moves as f64 / self.free.len() as f64;
        let whole = per_tower(self.spent.saturating_add(left));
        let depth = (FIRST_DEPTH + DEEPENING * per_tower(self.spent)).min(whole / PASSES).max(2.0);
        let district = Focus {
            locked: self.locked.clone(),
            centre,
            window,
            hubs: hubs.into_iter().map(|hub| (hub, self.loop_table.spare(&self.space, hub, &keys))).collect(),
            depth: depth.min(MAX_DEPTH),
            heat: HEAT * (1.0 - COOLING * per_tower(self.spent) / whole.max(1e-9)) * (0.6 + 0.8 * self.rng.unit()),
            rng: self.rng.fork(),
        };
        (keys, Task::Solve(district))
    }
}

impl<'i> Search for Decomposition<'i> {
    type Job = Job<'i>;
    type Done = Improved;

    fn cost(&self) -> Cost {
        self.loop_table.cost
    }

    fn snapshot(&self) -> Snapshot {
        let loops: Vec<_> = self.loop_table.loops.values().cloned().collect();
        Box::new(move || Design::new(Fixed::default().assemble(loops.iter().map(|laid| laid.ring.clone()))))
    }

    fn has_choices(&self) -> bool {
        !self.free.is_empty()
    }

    fn adopt(&mut self, design: &Design) {
        let space = &*self.space;
        if has_chain_on_a_port(space, design) {
            return;
        }
        if Decomposition::can_hold(space, design) {
            self.loop_table.replace_all(crossover::cross(space, self.snapshot()().loops, design.loops.clone()));
        } else if design.has_one_hub_loops(space) && design.cost(space) < self.cost() {
            // Some of its loops are short enough only off their cheapest routes. Their districts stay as they are.
            self.loop_table.replace_all(LoopTable::new(space, design.loops.clone()));
        }
    }

    fn next(&mut self, left: u64) -> Job<'i> {
        let (keys, task) = if !self.patches.is_empty() && self.merge_at.take_if(|at| *at <= self.spent).is_some() {
            let patches = std::mem::take(&mut self.patches);
            (self.loop_table.owners(patches.iter().flat_map(Patch::sites)), Task::Merge(patches))
        } else {
            self.district(left)
        };
        self.busy.extend(&keys);
        Job { space: self.space.clone(), loops: self.loop_table.shared(&keys), keys, task }
    }

    fn run(job: Job<'i>, interrupted: Interrupted<'_>) -> (Improved, u64) {
        job.run(interrupted)
    }

    fn absorb(&mut self, Improved { keys, replacement, patch, worked, is_merge }: Improved, moves: u64) {
        self.spent += moves;
        for key in keys.iter() {
            self.busy.remove(key);
        }
        worked.iter().for_each(|tower| self.visits[tower.index()] += 1);
        if is_merge {
            // Clashes make a merge slow, so a pause that grew with them would only bring more.
            self.merge_at = Some(self.spent + (MERGE_PAUSE * moves).min(self.free.len() as u64));
        }
        if !replacement.is_some_and(|replacement| self.loop_table.replace(&self.space, replacement)) {
            self.patches.extend(patch);
        }
    }
}
