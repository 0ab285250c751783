//! Loops too large for a district, abridged to the towers round its centre.

use rustc_hash::FxHashSet;

use crate::problem::{Loop, Problem, Site};
use crate::solve::cable::excerpt::{Stretch, Stretches};

/// A loop with more towers than this has its runs outside a window contracted. Shorter ones cost little, and stay whole
/// so that their runs can be turned round.
pub(super) const LONG_LOOP: usize = 100;

#[derive(Default)]
pub(super) struct Window {
    /// With each stretch as its last tower, and without most of the chains that stay.
    pub loops: Vec<Loop>,
    pub stretches: Stretches,
    /// The first tower of each chain that is still listed, but must stay.
    pub pinned: FxHashSet<Site>,
}

impl Window {
    /// Adds a loop, of which the towers `inside` may move. A locked loop keeps all its own towers.
    pub fn add(&mut self, problem: &Problem, ring: &Loop, inside: &FxHashSet<Site>, is_locked: bool) {
        let (mut chains, outside): (Vec<_>, Vec<_>) =
            ring.chains.iter().partition(|chain| chain.towers.iter().any(|tower| inside.contains(tower)));
        let anchors: FxHashSet<Site> = chains.iter().map(|chain| chain.anchor).collect();
        let is_whole = is_locked || ring.towers.len() <= LONG_LOOP;
        let is_kept = |tower: &Site| is_whole || inside.contains(tower) || anchors.contains(tower);
        let constraints = &problem.constraints;
        let (mut towers, mut rest) = (Vec::new(), &ring.towers[..]);
        while !rest.is_empty() {
            let run;
            (run, rest) = rest.split_at(rest.iter().position(is_kept).unwrap_or(rest.len()).max(1));
            towers.extend(run.last());
            if let [first, .., last] = *run {
                let lengths = run.windows(2).map(|arc| problem.length(arc[0], arc[1]));
                let length = if constraints.limits_length() { lengths.sum() } else { 0 };
                self.stretches.insert(last, Stretch { first, load: problem.load(run), length });
            }
        }
        // One chain is enough to keep its anchor on a loop, but any may be the one that reaches farthest.
        let mut unpinned: FxHashSet<Site> = towers.iter().copied().collect();
        for chain in outside {
            if constraints.max_reach.map_or(unpinned.contains(&chain.anchor), |_| towers.contains(&chain.anchor)) {
                unpinned.remove(&chain.anchor);
                self.pinned.insert(chain.towers[0]);
                chains.push(chain);
            }
        }
        self.loops.push(Loop::with_chains(ring.hub, towers, chains.into_iter().cloned().collect()));
    }

    /// The loops with both ends of each stretch, which is all that a patch needs of it.
    pub fn with_both_ends(&self, loops: &[Loop]) -> Vec<Loop> {
        let ends = |last: &Site| self.stretches.get(last).map(|stretch| stretch.first).into_iter().chain([*last]);
        loops.iter().map(|ring| Loop { towers: ring.towers.iter().flat_map(ends).collect(), ..ring.clone() }).collect()
    }
}
