//! A change to a design as the arcs that go and come. Unlike whole loops, it can still be made after other changes.

use std::sync::Arc;

use rustc_hash::{FxHashMap, FxHashSet};

use super::loop_table::{Replacement, ServedLoop};
use crate::problem::{Chain, Cost, Loop, Problem, Site};
use crate::solve::cable::state::Fixed;

const NO_SITE: Site = Site(u32::MAX);

/// An arc of a loop, in whichever direction, or of a chain.
#[derive(Clone, Copy)]
pub(super) struct Edge {
    pub from: Site,
    pub to: Site,
    pub is_on_loop: bool,
}

impl Edge {
    fn key(&self) -> (Site, Site, bool) {
        if self.is_on_loop && self.to < self.from {
            (self.to, self.from, true)
        } else {
            (self.from, self.to, self.is_on_loop)
        }
    }

    fn all(ring: &Loop) -> impl Iterator<Item = Edge> {
        let edge = |is_on_loop| move |(from, to)| Edge { from, to, is_on_loop };
        ring.arcs().map(edge(true)).chain(ring.chains.iter().flat_map(Chain::arcs).map(edge(false)))
    }
}

#[derive(Default)]
pub(super) struct Patch {
    pub gone: Vec<Edge>,
    pub come: Vec<Edge>,
}

impl Patch {
    pub fn between(old: &[Loop], new: &[Loop]) -> Patch {
        // A loop of one tower has the same edge twice.
        let beyond = |own: &[Loop], other: &[Loop]| {
            let mut counts = FxHashMap::<_, i32>::default();
            other.iter().flat_map(Edge::all).for_each(|edge| *counts.entry(edge.key()).or_default() += 1);
            let is_unmatched =
                |edge: &Edge| counts.get_mut(&edge.key()).is_none_or(|count| std::mem::replace(count, *count - 1) <= 0);
            own.iter().flat_map(Edge::all).filter(is_unmatched).collect()
        };
        Patch { gone: beyond(old, new), come: beyond(new, old) }
    }

    pub fn sites(&self) -> impl Iterator<Item = Site> {
        self.gone.iter().chain(&self.come).flat_map(|edge| [edge.from, edge.to])
    }

    /// What it saves, unless it turns runs round whose two directions differ.
    pub fn saving(&self, problem: &Problem) -> Cost {
        let cost = |edges: &[Edge]| edges.iter().map(|edge| problem.distance(edge.from, edge.to)).sum::<Cost>();
        cost(&self.gone) - cost(&self.come)
    }
}

/// Makes as many of the patches to some loops as leave them valid and cheaper. Also says how many towers it traced.
pub(super) fn apply(
    problem: &Problem,
    keys: Vec<usize>,
    old: &[Arc<ServedLoop>],
    patches: &[Patch],
) -> (Option<Replacement>, usize) {
    let before: Cost = old.iter().map(|laid| laid.ring.cost(problem)).sum();
    let (mut best, mut cost, mut traced) = (None::<Vec<Loop>>, before, 0);
    // Most patches hold, so they are tried together, and halved only if that fails.
    let mut groups = vec![patches];
    while let Some(group) = groups.pop() {
        let mut wiring = match &best {
            Some(loops) => Wiring::of(problem, loops.iter()),
            None => Wiring::of(problem, old.iter().map(|laid| &laid.ring)),
        };
        traced += wiring.towers.len();
        let loops = group.iter().try_for_each(|patch| wiring.change(patch)).and_then(|()| wiring.loops());
        let priced = loops.map(|loops| (loops.iter().map(|ring| ring.cost(problem)).sum::<Cost>(), loops));
        match priced.filter(|(new, loops)| *new < cost && loops.iter().all(|ring| keeps_limits(problem, ring))) {
            Some((new, loops)) => (cost, best) = (new, Some(loops)),
            None if group.len() > 1 => groups.extend(group.chunks(group.len().div_ceil(2)).rev()),
            None => {}
        }
    }
    (best.map(|loops| Replacement { keys, loops: ServedLoop::all(loops), saving: before - cost }), traced)
}

/// Whether a loop and its chains keep to the limits on load, length and reach.
pub(super) fn keeps_limits(problem: &Problem, ring: &Loop) -> bool {
    let reaches = || ring.reaches(|_, _, (from, to)| problem.length(from, to) as f64);
    problem.load(&ring.towers) <= problem.rules.max_loop
        && ring.chains.iter().all(|chain| problem.load(&chain.towers) <= problem.rules.max_chain)
        && problem.constraints.max_loop_length.is_none_or(|limit| ring.length(problem) <= limit)
        && problem
            .constraints
            .max_reach
            .is_none_or(|limit| reaches().iter().all(|reach| reach.longest() as Cost <= limit))
}

/// Some loops as each tower's links, which need not make loops while patches are applied.
struct Wiring<'i> {
    problem: &'i Problem,
    towers: Vec<Site>,
    /// Per tower: the sites before and after it on its loop, and the site that feeds it on a chain.
    links: FxHashMap<Site, [Site; 3]>,
}

impl<'i> Wiring<'i> {
    fn of<'l>(problem: &'i Problem, loops: impl Iterator<Item = &'l Loop> + Clone) -> Wiring<'i> {
        let towers: Vec<Site> = loops.clone().flat_map(Loop::served).collect();
        let links = towers.iter().map(|&tower| (tower, [NO_SITE; 3])).collect();
        let mut wiring = Wiring { problem, towers, links };
        for edge in loops.flat_map(Edge::all) {
            wiring.set(edge, true);
        }
        wiring
    }

    /// Lays or lifts an edge. Fails if a tower has no place for it, or does not have it.
    fn set(&mut self, edge: Edge, is_laid: bool) -> Option<()> {
        let ends = [(edge.to, edge.from), (edge.from, edge.to)];
        for &(site, other) in &ends[..1 + usize::from(edge.is_on_loop)] {
            if !self.problem.is_hub(site) {
                let slots = if !edge.is_on_loop {
                    [2, 2]
                } else if site == edge.to {
                    [0, 1]
                } else {
                    [1, 0]
                };
                let (links, (old, new)) =
                    (self.links.get_mut(&site)?, if is_laid { (NO_SITE, other) } else { (other, NO_SITE) });
                links[slots.into_iter().find(|&slot| links[slot] == old)?] = new;
            }
        }
        Some(())
    }

    fn change(&mut self, patch: &Patch) -> Option<()> {
        patch.gone.iter().try_for_each(|&edge| self.set(edge, false))?;
        patch.come.iter().try_for_each(|&edge| self.set(edge, true))
    }

    /// The loops, if the links put every tower on one loop or chain.
    fn loops(&self) -> Option<Vec<Loop>> {
        let is_hub = |site: Site| site != NO_SITE && self.problem.is_hub(site);
        let (mut fixed, mut ends, mut followers) = (Fixed::default(), FxHashSet::default(), FxHashMap::default());
        let mut backwards = Vec::new();
        for &tower in &self.towers {
            match self.links[&tower] {
                [NO_SITE, NO_SITE, NO_SITE] => return None,
                [NO_SITE, NO_SITE, anchor] if is_hub(anchor) || self.links.get(&anchor)?[2] == NO_SITE => {
                    fixed.chains.push(Chain::new(anchor, vec![tower]))
                }
                [NO_SITE, NO_SITE, feeder] => _ = followers.insert(feeder, tower),
                [hub, _, NO_SITE] if is_hub(hub) && !ends.contains(&tower) => {
                    fixed.rings.push(self.trace(hub, tower, &mut ends)?)
                }
                [_, hub, NO_SITE] => backwards.extend(is_hub(hub).then_some((hub, tower))),
                _ => return None,
            }
        }
        // These come last so that a loop that has not changed keeps its direction, which a lock may demand.
        for (hub, tower) in backwards {
            if !ends.contains(&tower) {
                fixed.rings.push(self.trace(hub, tower, &mut ends)?);
            }
        }
        for chain in &mut fixed.chains {
            chain.towers.extend(std::iter::successors(followers.get(&chain.towers[0]), |tower| followers.get(tower)));
        }
        let loops = fixed.assemble([]);
        (loops.iter().flat_map(Loop::served).count() == self.towers.len()).then_some(loops)
    }

    /// The loop that leaves `hub` for `first`, if it returns there. Its last tower joins the `ends`.
    fn trace(&self, hub: Site, first: Site, ends: &mut FxHashSet<Site>) -> Option<Loop> {
        let (mut towers, mut before, mut site) = (Vec::new(), hub, first);
        while let Some(&[a, b, _]) = self.links.get(&site) {
            towers.push(site);
            (before, site) = (site, if a == before { b } else { a });
        }
        ends.insert(before);
        (site == hub).then(|| Loop::new(hub, towers))
    }
}
