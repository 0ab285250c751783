//! The design that a decomposition holds. Changing a few loops costs no more than those loops are long.

use std::sync::Arc;

use indexmap::IndexSet;
use rustc_hash::{FxBuildHasher, FxHashMap};

use crate::anytime::Rng;
use crate::problem::{Cost, Loop, Problem, Site};

const NO_KEY: usize = usize::MAX;

/// A loop that jobs can share, with what is needed of it between jobs.
pub(super) struct ServedLoop {
    pub ring: Loop,
    pub served: Vec<Site>,
}

impl ServedLoop {
    pub fn all(loops: Vec<Loop>) -> Vec<Arc<ServedLoop>> {
        loops.into_iter().map(|ring| Arc::new(ServedLoop { served: ring.served().collect(), ring })).collect()
    }
}

/// Cheaper loops for the towers of some others.
pub(super) struct Replacement {
    pub keys: Vec<usize>,
    pub loops: Vec<Arc<ServedLoop>>,
    pub saving: Cost,
}

pub(super) struct LoopTable {
    /// Each under a key that is never used again, so that a job can tell whether its loops are still there.
    pub loops: FxHashMap<usize, Arc<ServedLoop>>,
    next_key: usize,
    /// By site, the key of its loop.
    owners: Vec<usize>,
    /// By hub, the keys of its loops with towers.
    siblings: FxHashMap<Site, IndexSet<usize, FxBuildHasher>>,
    pub cost: Cost,
}

impl LoopTable {
    pub fn new(problem: &Problem, loops: Vec<Loop>) -> LoopTable {
        let (cost, owners) = (loops.iter().map(|ring| ring.cost(problem)).sum(), vec![NO_KEY; problem.site_count()]);
        let mut loop_table =
            LoopTable { loops: FxHashMap::default(), next_key: 0, owners, siblings: FxHashMap::default(), cost };
        ServedLoop::all(loops).into_iter().for_each(|laid| loop_table.insert(laid));
        loop_table
    }

    /// Takes the loops of another loop table under new keys.
    pub fn replace_all(&mut self, other: LoopTable) {
        (self.loops, self.siblings, self.cost) = (FxHashMap::default(), FxHashMap::default(), other.cost);
        other.loops.into_values().for_each(|laid| self.insert(laid));
    }

    fn insert(&mut self, laid: Arc<ServedLoop>) {
        laid.served.iter().for_each(|tower| self.owners[tower.index()] = self.next_key);
        if !laid.ring.towers.is_empty() {
            self.siblings.entry(laid.ring.hub).or_default().insert(self.next_key);
        }
        self.loops.insert(self.next_key, laid);
        self.next_key += 1;
    }

    /// The key of the loop that serves a site, unless that is a hub.
    pub fn owner(&self, site: Site) -> Option<usize> {
        Some(self.owners[site.index()]).filter(|&key| key != NO_KEY)
    }

    /// The keys of the loops that serve some sites, each once.
    pub fn owners(&self, sites: impl Iterator<Item = Site>) -> Vec<usize> {
        let mut keys: Vec<usize> = sites.filter_map(|site| self.owner(site)).collect();
        keys.sort_unstable();
        keys.dedup();
        keys
    }

    pub fn shared(&self, keys: &[usize]) -> Vec<Arc<ServedLoop>> {
        keys.iter().map(|key| self.loops[key].clone()).collect()
    }

    /// One of a hub's loops, at random.
    pub fn loop_of(&self, hub: Site, rng: &mut Rng) -> Option<usize> {
        self.siblings.get(&hub).and_then(|keys| keys.get_index(rng.below(keys.len())).copied())
    }

    /// How many loops a hub may have in the place of those under `keys`.
    pub fn spare(&self, problem: &Problem, hub: Site, keys: &[usize]) -> usize {
        let own = self.siblings.get(&hub);
        let others = own.map_or(0, |own| own.len() - keys.iter().filter(|&key| own.contains(key)).count());
        problem.loop_limit(hub).saturating_sub(others)
    }

    /// Makes a replacement, unless another job has changed its loops or taken their hub's last ports. Says which.
    pub fn replace(&mut self, problem: &Problem, Replacement { keys, loops, saving }: Replacement) -> bool {
        let mut counts = FxHashMap::<Site, usize>::default();
        loops
            .iter()
            .for_each(|laid| *counts.entry(laid.ring.hub).or_default() += usize::from(!laid.ring.towers.is_empty()));
        let fits = keys.iter().all(|key| self.loops.contains_key(key))
            && counts.iter().all(|(&hub, &count)| count <= self.spare(problem, hub, &keys));
        if fits {
            for (key, laid) in keys.iter().filter_map(|key| self.loops.remove_entry(key)) {
                self.siblings.entry(laid.ring.hub).or_default().swap_remove(&key);
            }
            loops.into_iter().for_each(|laid| self.insert(laid));
            self.cost -= saving;
        }
        fits
    }
}
