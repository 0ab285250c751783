//! The cables that a search must leave alone, and the problem that is left round them.

use rustc_hash::{FxHashMap, FxHashSet};

use super::subproblem::{Root, Terms};
use crate::problem::{Chain, Cost, Design, Loop, Problem, Site};

#[derive(Clone, Default)]
pub(crate) struct Fixed {
    /// Loops without their chains. New chains may hang from them.
    pub rings: Vec<Loop>,
    pub chains: Vec<Chain>,
}

impl Fixed {
    pub fn locks(problem: &Problem) -> Fixed {
        Fixed { rings: problem.locks.loops().collect(), chains: problem.locks.chains().collect() }
    }

    /// Every cable of a design.
    pub fn of(design: &Design) -> Fixed {
        Fixed {
            rings: design.loops.iter().map(Loop::without_chains).collect(),
            chains: design.loops.iter().flat_map(|ring| ring.chains.clone()).collect(),
        }
    }

    pub fn towers(&self) -> FxHashSet<Site> {
        let chained = self.chains.iter().flat_map(|chain| &chain.towers);
        self.rings.iter().flat_map(|ring| &ring.towers).chain(chained).copied().collect()
    }

    /// The terms for serving `towers` from `hubs`, each with its spare loops, and from `anchors` on fixed loops.
    pub fn terms(&self, problem: &Problem, towers: Vec<Site>, hubs: &[(Site, usize)], anchors: &[Site]) -> Terms {
        // A chain would take a port too, and the search counts only loops.
        let takes_chains = |hub| problem.rules.hubs_anchor() && !problem.constraints.ports.contains_key(&hub);
        let hubs = hubs.iter().map(|&(site, loops)| Root { site, loops, anchors: takes_chains(site) });
        let carrying: FxHashSet<Site> = self.chains.iter().map(|chain| chain.anchor).collect();
        let stays = |tower: &Site| carrying.contains(tower) || !problem.may_be_chained(*tower);
        Terms {
            max_reach: problem.constraints.max_reach,
            fixed_reach: problem.constraints.max_reach.map_or(Vec::new(), |_| self.reach(problem, &towers, anchors)),
            on_loop: towers.iter().copied().filter(stays).collect(),
            demands: towers.iter().map(|&tower| problem.demand(tower)).collect(),
            towers,
            roots: hubs.chain(anchors.iter().map(|&site| Root { site, loops: 0, anchors: true })).collect(),
            max_loop: problem.rules.max_loop,
            max_chain: problem.rules.max_chain,
            max_length: problem.constraints.max_loop_length,
        }
    }

    /// The longest fibre to each of `anchors`, and beyond each of `towers` that has fixed chains.
    fn reach(&self, problem: &Problem, towers: &[Site], anchors: &[Site]) -> Vec<(Site, Cost)> {
        let (towers, anchors): (FxHashSet<&Site>, FxHashSet<&Site>) =
            (towers.iter().collect(), anchors.iter().collect());
        let rings = self.rings.iter().filter(|ring| ring.towers.iter().any(|tower| anchors.contains(tower)));
        let before = rings.flat_map(|ring| ring.reaches(|_, _, (from, to)| problem.length(from, to) as f64));
        let mut all: Vec<_> = before
            .filter(|reach| anchors.contains(&reach.tower))
            .map(|reach| (reach.tower, reach.longest() as Cost))
            .collect();
        let carried = self.chains.iter().filter(|chain| towers.contains(&chain.anchor));
        all.extend(carried.map(|chain| (chain.anchor, chain.arcs().map(|(from, to)| problem.length(from, to)).sum())));
        // The last of a site's entries counts.
        all.sort_unstable();
        all
    }

    /// What is free in these loops, as a solution has it: each chain off a hub or a fixed loop is a bare loop of its
    /// own. A loop through several hubs keeps only its first.
    pub fn free_part(&self, problem: &Problem, loops: &[Loop]) -> Vec<Loop> {
        let (held, mut free) = (self.towers(), Vec::new());
        for mut ring in loops.iter().cloned() {
            ring.towers.retain(|&site| !problem.is_hub(site) && !held.contains(&site));
            ring.chains.retain(|chain| !held.contains(&chain.towers[0]));
            let loose =
                ring.chains.extract_if(.., |chain| problem.is_hub(chain.anchor) || held.contains(&chain.anchor));
            free.extend(loose.map(|chain| Loop::with_chains(chain.anchor, Vec::new(), vec![chain])));
            if !ring.towers.is_empty() {
                free.push(ring);
            }
        }
        free
    }

    /// The fixed cables and a solution together, with each chain on the loop of its anchor. A hub's chains join one of its
    /// loops, or share one bare loop.
    pub fn assemble(&self, free: impl IntoIterator<Item = Loop>) -> Vec<Loop> {
        let (bare, mut loops): (Vec<Loop>, Vec<Loop>) =
            free.into_iter().chain(self.rings.iter().cloned()).partition(|ring| ring.towers.is_empty());
        loops.sort_by_key(|ring| (ring.hub, ring.towers[0]));
        let mut loose = bare.into_iter().flat_map(|ring| ring.chains).chain(self.chains.iter().cloned()).peekable();
        let mut loop_of = FxHashMap::default();
        for (index, ring) in loops.iter().enumerate().filter(|_| loose.peek().is_some()) {
            loop_of.extend(ring.towers.iter().chain([&ring.hub]).map(|&site| (site, index)));
        }
        for chain in loose {
            let index = *loop_of.entry(chain.anchor).or_insert_with(|| {
                loops.push(Loop::new(chain.anchor, Vec::new()));
                loops.len() - 1
            });
            loops[index].chains.push(chain);
        }
        loops
    }
}

/// The search counts only loops against a hub's ports, so it cannot hold such a design.
pub(crate) fn has_chain_on_a_port(problem: &Problem, design: &Design) -> bool {
    let is_locked = |chain: &Chain| problem.locks.towers().contains(&chain.towers[0]);
    let takes_a_port = |chain: &Chain| problem.constraints.ports.contains_key(&chain.anchor) && !is_locked(chain);
    design.loops.iter().flat_map(|ring| &ring.chains).any(takes_a_port)
}
