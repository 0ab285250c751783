//! Chooses anchors anew while the chains stay whole, by the interchange of facility location (Whitaker, 1983).
//!
//! Where loops are few, one anchor carries many chains. Moving it pays only if they all move with it, and so is beyond
//! a ruin of a few runs. Distances must be the same both ways.

use super::anneal::{Cooling, anneal_all};
use crate::anytime::{Interrupted, Rng};
use crate::problem::{Chain, Cost, Loop, Site};
use crate::solve::cable::state::{LinkedDesign, Solution, Subproblem};

/// Later passes over the towers find almost nothing.
const PASSES: usize = 3;
/// Hotter reorders loops more boldly, and succeeds less often.
const REROUTING_HEAT: f64 = 0.5;
/// One move of the annealing takes as long as looking up this many distances.
const LOOKUPS_PER_MOVE: usize = 600;
const NO_ANCHOR: Cost = 1 << 36;

/// A chain that hangs from whichever anchor is nearest to either of its ends.
struct Strand {
    towers: Vec<Site>,
    anchor: Site,
    /// The distances to the nearest anchor and to the next.
    nearest: Cost,
    fallback: Cost,
}

/// A tower joins a loop.
struct Promotion {
    change: Cost,
    /// The loop's index; one past the last for a new loop at `hub`.
    ring: usize,
    hub: Site,
    /// The tower that makes room for it.
    demoted: Option<Site>,
}

pub(crate) struct Skeleton<'p> {
    subproblem: &'p Subproblem,
    /// Without their chains.
    rings: Vec<Loop>,
    strands: Vec<Strand>,
    /// Per tower on a loop: the distance to the nearest other anchor.
    rehanging: Vec<Cost>,
}

impl<'p> Skeleton<'p> {
    pub fn of(subproblem: &'p Subproblem, solution: &Solution) -> Skeleton<'p> {
        let mut rings = solution.loops.clone();
        let chains = rings.iter_mut().flat_map(|ring| std::mem::take(&mut ring.chains));
        let strands = chains.map(|chain| Strand::new(chain.towers)).collect();
        rings.retain(|ring| !ring.towers.is_empty());
        let mut skeleton = Skeleton { subproblem, rings, strands, rehanging: vec![0; subproblem.towers] };
        skeleton.hang();
        skeleton
    }

    /// Turns a random loop into chains, unless it must stay one. Annealing alone seldom closes a loop.
    pub fn dissolve(&mut self, rng: &mut Rng) {
        let ring = rng.below(self.rings.len());
        if self.rings.len() > 1
            && !self.rings[ring].towers.iter().any(|tower| self.subproblem.stays_on_loop[tower.index()])
        {
            let towers = self.rings.swap_remove(ring).towers;
            let mut load = 0;
            let runs = towers.chunk_by(|&last, &next| {
                load += self.subproblem.load(&[last]);
                let fits = load + self.subproblem.load(&[next]) <= self.subproblem.max_chain;
                load = if fits { load } else { 0 };
                fits
            });
            self.strands.extend(runs.map(|run| Strand::new(run.into())));
            self.hang();
        }
    }

    /// Anneals the loops alone, through the same anchors, and returns the moves taken. Anchors are too far apart to be
    /// each other's neighbours in the whole problem.
    pub fn reroute(&mut self, depth: f64, rng: &mut Rng, interrupted: Interrupted<'_>) -> u64 {
        let subproblem = self.subproblem;
        let hubs = subproblem.hubs().zip(subproblem.loop_limits.iter().copied()).filter(|&(_, limit)| limit > 0);
        let anchors: Vec<Site> = self.rings.iter().flat_map(|ring| ring.towers.clone()).collect();
        let moves = (depth * anchors.len() as f64) as u64;
        if moves > 0 {
            let mut bare = subproblem.district(anchors, &hubs.collect::<Vec<_>>());
            bare.max_chain = 0;
            let start = bare.solution(self.rings.iter().map(|ring| bare.inward(ring)).collect());
            let routed = anneal_all(
                LinkedDesign::of(&bare, &start.loops),
                Cooling { moves, hot: REROUTING_HEAT },
                rng,
                interrupted,
            );
            self.rings = routed.loops.iter().map(|ring| bare.outward(ring)).collect();
        }
        moves
    }

    /// Gives every strand its nearest anchor.
    fn hang(&mut self) {
        let subproblem = self.subproblem;
        let roots = subproblem.hubs().filter(|&root| subproblem.anchors(root)).map(|root| Site(root.into()));
        let anchors: Vec<Site> = self.rings.iter().flat_map(|ring| &ring.towers).copied().chain(roots).collect();
        for strand in &mut self.strands {
            (strand.nearest, strand.fallback) = (NO_ANCHOR, NO_ANCHOR);
            for &anchor in &anchors {
                let length = strand.reach(subproblem, anchor);
                strand.fallback = strand.fallback.min(length.max(strand.nearest));
                if length < strand.nearest {
                    (strand.nearest, strand.anchor) = (length, anchor);
                }
            }
        }
        for &tower in self.rings.iter().flat_map(|ring| &ring.towers) {
            let others = anchors.iter().filter(|&&anchor| anchor != tower);
            self.rehanging[tower.index()] =
                others.map(|&anchor| subproblem.between(tower, anchor)).fold(NO_ANCHOR, Cost::min);
        }
    }

    /// Makes every promotion that saves cable, and says about how many moves' time that took.
    pub fn improve(&mut self) -> u64 {
        let (mut losses, mut work) = (vec![0; self.subproblem.sites()], 0);
        for _ in 0..PASSES {
            let (mut index, mut is_settled) = (0, true);
            while index < self.strands.len() {
                let places = 0..self.strands[index].towers.len();
                work += places.len() * (2 * self.strands.len() + 3 * self.rings.len() * self.subproblem.loop_towers);
                let best = places.filter_map(|place| Some((place, self.best_promotion(index, place, &mut losses)?)));
                if let Some((place, promotion)) = best.min_by_key(|(_, promotion)| promotion.change) {
                    self.promote(index, place, &promotion);
                    is_settled = false;
                }
                index += 1;
            }
            if is_settled {
                break;
            }
        }
        (work / LOOKUPS_PER_MOVE) as u64
    }

    /// `losses` is scratch: per anchor, what its strands would pay more without it.
    fn best_promotion(&self, own: usize, place: usize, losses: &mut [Cost]) -> Option<Promotion> {
        let (subproblem, tower) = (self.subproblem, self.strands[own].towers[place]);
        self.rings.iter().flat_map(|ring| &ring.towers).for_each(|anchor| losses[anchor.index()] = 0);
        let (demand, mut gain) = (subproblem.load(&[tower]), 0);
        for (index, strand) in self.strands.iter().enumerate() {
            let length = if index == own { 0 } else { strand.reach(subproblem, tower) };
            gain += (strand.nearest - length).max(0);
            losses[strand.anchor.index()] += length.clamp(strand.nearest, strand.fallback) - strand.nearest;
        }
        let mut best: Option<Promotion> = None;
        let mut offer = |price: Cost, ring, hub, demoted| {
            if price - gain < best.as_ref().map_or(0, |best| best.change) {
                best = Some(Promotion { change: price - gain, ring, hub, demoted });
            }
        };
        for (index, ring) in self.rings.iter().enumerate() {
            let (gap, inserting) = cheapest_gap(subproblem, ring, tower);
            let excess = subproblem.load(&ring.towers) + demand - subproblem.max_loop;
            if excess <= 0 {
                offer(inserting, index, ring.hub, None);
            }
            let makes_room = |old: Site| !subproblem.stays_on_loop[old.index()] && subproblem.load(&[old]) >= excess;
            for (stop, &old) in ring.towers.iter().enumerate().filter(|&(_, &old)| makes_room(old)) {
                let (before, after) = (
                    stop.checked_sub(1).map_or(ring.hub, |stop| ring.towers[stop]),
                    *ring.towers.get(stop + 1).unwrap_or(&ring.hub),
                );
                let in_its_place = detour(subproblem, before, tower, after);
                let inserting = if gap == stop || gap == stop + 1 { in_its_place } else { in_its_place.min(inserting) };
                let rehanging = self.rehanging[old.index()].min(subproblem.between(tower, old)) + losses[old.index()];
                offer(inserting - detour(subproblem, before, old, after) + rehanging, index, ring.hub, Some(old));
            }
        }
        let hub = Site(subproblem.near[tower.index()].hubs[0].into());
        if demand <= subproblem.max_loop
            && self.rings.iter().filter(|ring| ring.hub == hub).count()
                < subproblem.loop_limits[hub.index() - subproblem.towers]
        {
            offer(2 * subproblem.between(tower, hub), self.rings.len(), hub, None);
        }
        best
    }

    fn promote(&mut self, strand: usize, place: usize, &Promotion { ring, hub, demoted, .. }: &Promotion) {
        let towers = self.strands.swap_remove(strand).towers;
        let rest = [&towers[..place], &towers[place + 1..], demoted.as_slice()];
        self.strands.extend(rest.into_iter().filter(|run| !run.is_empty()).map(|run| Strand::new(run.into())));
        if ring == self.rings.len() {
            self.rings.push(Loop::new(hub, Vec::new()));
        }
        let ring = &mut self.rings[ring];
        ring.towers.retain(|&tower| Some(tower) != demoted);
        ring.towers.insert(cheapest_gap(self.subproblem, ring, towers[place]).0, towers[place]);
        self.hang();
    }

    /// None if a loop has grown too long, or a strand has no anchor.
    pub fn solution(mut self) -> Option<Solution> {
        let subproblem = self.subproblem;
        for Strand { mut towers, anchor, nearest, .. } in self.strands {
            if nearest == NO_ANCHOR {
                return None;
            } else if subproblem.between(anchor, towers[0]) > nearest {
                towers.reverse();
            }
            match self.rings.iter_mut().find(|ring| ring.towers.contains(&anchor)) {
                Some(ring) => ring.chains.push(Chain::new(anchor, towers)),
                None => self.rings.push(Loop::with_chains(anchor, Vec::new(), vec![Chain::new(anchor, towers)])),
            }
        }
        Some(subproblem.solution(self.rings)).filter(|solution| subproblem.admits(solution))
    }
}

impl Strand {
    fn new(towers: Vec<Site>) -> Strand {
        Strand { anchor: towers[0], towers, nearest: NO_ANCHOR, fallback: NO_ANCHOR }
    }

    fn reach(&self, subproblem: &Subproblem, from: Site) -> Cost {
        subproblem.between(from, self.towers[0]).min(subproblem.between(from, self.towers[self.towers.len() - 1]))
    }
}

fn detour(subproblem: &Subproblem, before: Site, tower: Site, after: Site) -> Cost {
    subproblem.between(tower, before) + subproblem.between(tower, after) - subproblem.between(before, after)
}

/// Where in a loop a tower costs least, and what.
fn cheapest_gap(subproblem: &Subproblem, ring: &Loop, tower: Site) -> (usize, Cost) {
    let detours = ring.arcs().map(|(before, after)| detour(subproblem, before, tower, after));
    detours.enumerate().min_by_key(|&(_, price)| price).unwrap_or((0, 2 * subproblem.between(tower, ring.hub)))
}
