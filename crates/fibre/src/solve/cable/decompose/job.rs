//! One job on a large problem: a few neighbouring loops get a matrix of their own, and are solved again.

use std::sync::Arc;

use rustc_hash::FxHashSet;

use super::improve::Improver;
use super::loop_table::{Replacement, ServedLoop};
use super::patch::{Patch, apply};
use super::window::Window;
use crate::anytime::{Interrupted, Rng};
use crate::problem::{Cost, Loop, Site};
use crate::solve::cable::excerpt::Excerpt;
use crate::solve::cable::space::Space;
use crate::solve::cable::state::Fixed;

/// The most towers of fixed loops that a district offers as new anchors.
const ANCHORS: usize = 200;
/// One move takes about as long as filling so many entries of a matrix, as passing over so many towers outside a
/// window, and as tracing so many for a patch.
const ENTRIES_PER_MOVE: u64 = 100;
const PASSED_PER_MOVE: usize = 100;
const TRACED_PER_MOVE: usize = 10;

pub(crate) struct Job<'i> {
    pub(super) space: Arc<Space<'i>>,
    /// The loops, and the keys under which the loop table has them.
    pub(super) loops: Vec<Arc<ServedLoop>>,
    pub(super) keys: Vec<usize>,
    pub(super) task: Task,
}

pub(super) enum Task {
    Solve(Focus),
    /// Makes the changes that other jobs found, but could not hand in as whole loops.
    Merge(Vec<Patch>),
}

pub(super) struct Focus {
    /// The first tower of each locked loop and chain.
    pub locked: Arc<FxHashSet<Site>>,
    pub centre: Site,
    /// How many towers round the centre may move, unless all may.
    pub window: Option<usize>,
    /// With the loops that each may have within the district.
    pub hubs: Vec<(Site, usize)>,
    /// Moves for each tower, and the temperature to start from.
    pub depth: f64,
    pub heat: f64,
    pub rng: Rng,
}

#[derive(Default)]
pub(crate) struct Improved {
    pub(super) keys: Vec<usize>,
    pub(super) replacement: Option<Replacement>,
    /// The same change, for when there is no replacement or it comes too late.
    pub(super) patch: Option<Patch>,
    pub(super) worked: Vec<Site>,
    pub(super) is_merge: bool,
}

impl Job<'_> {
    pub fn run(self, interrupted: Interrupted<'_>) -> (Improved, u64) {
        let Job { space, loops, keys, task } = self;
        match task {
            Task::Solve(district) => district.solve(&space, keys, &loops, interrupted),
            Task::Merge(patches) => {
                let (replacement, traced) = apply(&space, keys.clone(), &loops, &patches);
                (
                    Improved { keys, replacement, is_merge: true, ..Improved::default() },
                    1 + (traced / TRACED_PER_MOVE) as u64,
                )
            }
        }
    }
}

impl Focus {
    fn is_locked(&self, towers: &[Site]) -> bool {
        towers.first().is_some_and(|first| self.locked.contains(first))
    }

    fn open(&self, space: &Space, loops: &[Arc<ServedLoop>]) -> Window {
        let mut window = Window::default();
        if let Some(towers) = self.window {
            let served = loops.iter().flat_map(|laid| &laid.served).copied();
            let inside = space.closest(self.centre, served, towers).into_iter().collect();
            loops.iter().for_each(|laid| window.add(space, &laid.ring, &inside, self.is_locked(&laid.ring.towers)));
        } else {
            window.loops.extend(loops.iter().map(|laid| laid.ring.clone()));
        }
        window
    }

    /// What stays as it is.
    fn fixed(&self, window: &Window) -> Fixed {
        let rings = window.loops.iter().filter(|ring| self.is_locked(&ring.towers));
        let chains = window.loops.iter().flat_map(|ring| &ring.chains);
        let chains = chains.filter(|chain| self.is_locked(&chain.towers) || window.pinned.contains(&chain.towers[0]));
        Fixed { rings: rings.map(Loop::without_chains).collect(), chains: chains.cloned().collect() }
    }

    fn solve(
        mut self,
        space: &Space,
        keys: Vec<usize>,
        loops: &[Arc<ServedLoop>],
        interrupted: Interrupted<'_>,
    ) -> (Improved, u64) {
        let window = self.open(space, loops);
        let fixed = self.fixed(&window);
        let free = fixed.free_part(space, &window.loops);
        let worked: Vec<Site> = free.iter().flat_map(Loop::served).collect();
        let passed = 1 + (loops.iter().map(|laid| laid.served.len()).sum::<usize>() / PASSED_PER_MOVE) as u64;
        if worked.is_empty() {
            return (Improved { keys, ..Improved::default() }, passed);
        }
        let mut anchors =
            space.closest(self.centre, fixed.rings.iter().flat_map(|ring| &ring.towers).copied(), ANCHORS);
        anchors.extend(free.iter().map(|ring| ring.hub).filter(|&site| !space.is_hub(site)));
        anchors.sort_unstable();
        anchors.dedup();
        for (hub, loops) in &mut self.hubs {
            *loops = loops.saturating_sub(fixed.rings.iter().filter(|ring| ring.hub == *hub).count());
        }
        let terms = fixed.terms(space, worked.clone(), &self.hubs, &anchors);
        let (excerpt, subproblem) = Excerpt::cut(space, terms, &window.stretches);
        let start = excerpt.inward(&subproblem, &free);
        let (before, moves) = (start.cost, passed + (worked.len() as u64).pow(2) / ENTRIES_PER_MOVE);
        let mut improver = Improver { rng: self.rng, depth: self.depth, heat: self.heat, moves, interrupted };
        let (subproblem, best) = improver.improve(subproblem, start);
        let saving: Cost = before - best.cost;
        let mut improved = Improved { keys: keys.clone(), worked, ..Improved::default() };
        if saving > 0 && subproblem.admits(&best) {
            let new = fixed.assemble(excerpt.outward(&subproblem, &best));
            improved.patch = Some(Patch::between(&window.with_both_ends(&window.loops), &window.with_both_ends(&new)));
            improved.replacement =
                self.window.is_none().then(|| Replacement { keys, loops: ServedLoop::all(new), saving });
        }
        (improved, improver.moves)
    }
}
