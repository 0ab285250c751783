//! One job on a large map: a few neighbouring loops get a matrix of their own, and are solved again.

use rustc_hash::FxHashSet;

use super::frame::Frame;
use super::mend::Mender;
use super::problem::{Problem, Terms};
use crate::anytime::{Dice, Interrupted};
use crate::fibre::{Cost, Instance, Loop, Site};

/// The most towers of fixed loops that a patch offers as new anchors.
const ANCHORS: usize = 200;
/// Chains that would take a patch beyond this many towers stay where they are, the farthest first.
const MAX_TOWERS: usize = 1200;
/// A loop with more towers than this stays as it is, since its matrix alone would be too slow.
const MAX_RING: usize = 3_000;
/// Filling a matrix takes about one move for this many entries.
const ENTRIES_PER_MOVE: u64 = 80;

pub(super) struct Job<'i> {
    pub instance: &'i Instance,
    /// The first tower of each locked loop and chain.
    pub locked: std::sync::Arc<FxHashSet<Site>>,
    pub centre: Site,
    /// The loops, and the keys under which the sprawl has them.
    pub loops: Vec<Loop>,
    pub keys: Vec<usize>,
    /// With the loops that each may have within the patch.
    pub hubs: Vec<(Site, usize)>,
    /// Moves for each tower, and the temperature to start from.
    pub depth: f64,
    pub heat: f64,
    pub dice: Dice,
}

pub(super) struct Mended {
    pub keys: Vec<usize>,
    /// Cheaper loops for the same towers, if there are any.
    pub loops: Option<Vec<Loop>>,
    pub worked: Vec<Site>,
}

/// A problem on a map without a matrix. Distances may be overstated, except between near sites, from hubs and along
/// the `known` loops.
pub(super) fn local_problem(instance: &Instance, terms: Terms, known: &[Loop], dice: &mut Dice) -> Problem {
    let sites: Vec<Site> = terms.towers.iter().copied().chain(terms.roots.iter().map(|root| root.site)).collect();
    let map = instance.map.as_deref().expect("only maps lack a matrix");
    let table = map.table(&sites, known.iter().flat_map(Loop::all_arcs), dice);
    Problem::build(terms, |from, to| table.cost(from, to), |from, to| table.length(from, to))
}

impl Job<'_> {
    /// What stays as it is.
    fn frame(&self) -> Frame {
        let map = self.instance.map.as_deref().expect("a sprawl is a map");
        let is_locked = |towers: &[Site]| towers.first().is_some_and(|first| self.locked.contains(first));
        let (fixed, free): (Vec<&Loop>, Vec<&Loop>) =
            self.loops.iter().partition(|ring| is_locked(&ring.towers) || ring.towers.len() > MAX_RING);
        let mut chains: Vec<_> = self.loops.iter().flat_map(|ring| &ring.chains).collect();
        chains.sort_by_cached_key(|chain| map.apart(self.centre, chain.towers[0]) as u64);
        let ring_towers: usize = free.iter().map(|ring| ring.towers.len()).sum();
        let mut room = MAX_TOWERS.saturating_sub(ring_towers).max(MAX_TOWERS / 4);
        chains.retain(|chain| {
            let stays = is_locked(&chain.towers) || room == 0;
            room = room.saturating_sub(if stays { 0 } else { chain.towers.len() });
            stays
        });
        Frame {
            rings: fixed.into_iter().map(|ring| Loop { chains: Vec::new(), ..ring.clone() }).collect(),
            chains: chains.into_iter().cloned().collect(),
        }
    }

    pub fn run(mut self, interrupted: Interrupted<'_>) -> (Mended, u64) {
        let (instance, frame) = (self.instance, self.frame());
        let free = frame.free_part(instance, &self.loops);
        let worked: Vec<Site> = free.iter().flat_map(Loop::served).collect();
        if worked.is_empty() {
            return (Mended { keys: self.keys, loops: None, worked }, 1);
        }
        let map = instance.map.as_deref().expect("a sprawl is a map");
        let mut anchors = map.closest(self.centre, frame.rings.iter().flat_map(|ring| ring.towers.clone()), ANCHORS);
        anchors.extend(free.iter().map(|ring| ring.hub).filter(|&site| !instance.is_hub(site)));
        anchors.sort_unstable();
        anchors.dedup();
        for (hub, loops) in &mut self.hubs {
            *loops = loops.saturating_sub(frame.rings.iter().filter(|ring| ring.hub == *hub).count());
        }
        let problem =
            local_problem(instance, frame.terms(instance, worked.clone(), &self.hubs, &anchors), &free, &mut self.dice);
        let start = problem.solution(free.iter().map(|ring| problem.inward(ring)).collect());
        let before = start.cost;
        let mut mender = Mender {
            dice: self.dice,
            depth: self.depth,
            heat: self.heat,
            moves: (worked.len() as u64).pow(2) / ENTRIES_PER_MOVE,
            interrupted,
        };
        let (problem, best) = mender.mend(problem, start);
        let loops = (best.cost < before).then(|| frame.assemble(best.loops.iter().map(|ring| problem.outward(ring))));
        // The patch's lengths were estimates.
        let longest = instance.constraints.max_loop_length.unwrap_or(Cost::MAX);
        let is_true_gain = |loops: &Vec<Loop>| {
            let cost = |loops: &[Loop]| loops.iter().map(|ring| ring.cost(instance)).sum::<Cost>();
            cost(loops) < cost(&self.loops) && loops.iter().all(|ring| ring.length(instance) <= longest)
        };
        (Mended { loops: loops.filter(is_true_gain), keys: self.keys, worked }, mender.moves)
    }
}
