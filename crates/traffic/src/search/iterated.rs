//! Iterated local search (Lourenço, Martin and Stützle, 2003) on a whole evaluator, from a shared pool of good traffic.

use super::anneal::{Schedule, anneal};
use super::black_box::{self, ITERATIONS_PER_CALL};
use super::evaluator::Evaluator;
use crate::anytime::{Interrupted, Rng};

/// The share of walks that start from a link cut, not from the pool.
const FRESH_SHARE: f64 = 0.6;
/// Many short, cool walks find narrow optima sooner than a few long ones.
const STEPS_PER_MEMBER: u64 = 3;
const HEAT: f64 = 0.012;
/// The share of walks that first allow more demands than the limit. Where every demand of the optimum is needed for any
/// gap at all, its supersets are far easier to meet than it is.
const RELAXED_SHARE: f64 = 0.85;
/// See [`Schedule::blend`]. More crosses plateaus, and strays further from the true gap.
const MAX_BLEND: f64 = 0.25;
/// How many distinct matrices are kept. More keeps the search broad, and gives each fewer turns.
const POOL_SIZE: usize = 24;
/// Until it has this many, every walk starts afresh. More varies the first parents, and delays going on from them.
const LEAST_POOL: usize = 4;

/// Demands by member, with their gap.
pub(crate) type Scored = (f64, Vec<f64>);

#[derive(Default)]
pub(crate) struct Pool(Vec<Scored>);

impl Pool {
    /// A matrix to go on from, or none for a fresh start.
    pub fn parent(&self, rng: &mut Rng) -> Option<Vec<f64>> {
        let fresh = self.0.len() < LEAST_POOL || rng.chance(FRESH_SHARE);
        (!fresh).then(|| self.0[rng.below(self.0.len()).min(rng.below(self.0.len()))].1.clone())
    }

    /// Matrices with one gap are mostly the same but for demands that hardly matter, so the newest stands for all.
    pub fn offer(&mut self, scored: Scored, tolerance: f64) {
        self.0.retain(|(gap, _)| (gap - scored.0).abs() > tolerance);
        self.0.insert(self.0.partition_point(|(gap, _)| *gap > scored.0), scored);
        self.0.truncate(POOL_SIZE);
    }
}

/// One walk, which knows the best gap so far. Returns its result and its number of steps.
pub(crate) fn explore(
    evaluator: &mut Evaluator<'_>,
    parent: Option<Vec<f64>>,
    record: f64,
    rng: &mut Rng,
    interrupted: Interrupted<'_>,
) -> (Scored, u64) {
    let (is_custom, mut probes) = (evaluator.problem.custom.is_some(), 0);
    let is_relaxed =
        !is_custom && evaluator.problem.max_nonzero() < evaluator.members.len() && rng.chance(RELAXED_SHARE);
    let extra = if is_relaxed { 1 + rng.below(1 + evaluator.problem.max_nonzero() * 3 / 2) as isize } else { 0 };
    evaluator.room += extra;
    match parent {
        Some(amounts) => evaluator.load(&amounts),
        None if is_custom => probes = black_box::start(evaluator, rng, interrupted),
        None => start_from_cut(evaluator, rng),
    }
    if is_custom {
        let (gap, calls) = black_box::walk(evaluator, record, rng, interrupted);
        return ((gap, evaluator.amounts.clone()), (probes + calls) * ITERATIONS_PER_CALL);
    }
    let schedule = Schedule {
        steps: STEPS_PER_MEMBER * evaluator.members.len() as u64,
        heat: HEAT * (0.5 + rng.unit()),
        blend: MAX_BLEND * rng.unit(),
    };
    let (mut gap, mut steps) = (anneal(evaluator, schedule, rng, interrupted), schedule.steps);
    evaluator.room -= extra;
    if evaluator.room < 0 {
        while evaluator.room < 0 {
            drop_weakest(evaluator, interrupted);
        }
        (gap, steps) = (anneal(evaluator, schedule, rng, interrupted), 2 * steps);
    }
    ((gap, evaluator.amounts.clone()), steps)
}

/// Drops the demand without which the gap is largest, or when time is up any one.
fn drop_weakest(evaluator: &mut Evaluator<'_>, interrupted: Interrupted<'_>) {
    let (mut weakest, is_late) = ((f64::NEG_INFINITY, 0), interrupted());
    for member in 0..evaluator.members.len() {
        let amount = evaluator.amounts[member];
        if amount > 0.0 {
            evaluator.set(member, 0.0);
            let gap = if is_late { 0.0 } else { evaluator.gap() };
            if gap >= weakest.0 {
                weakest = (gap, member);
            }
            evaluator.set(member, amount);
        }
    }
    evaluator.set(weakest.1, 0.0);
}

/// Pinning loses most where large demands have no way round the links that small ones take. So this fills a cut of
/// the network with large demands, and adds the small ones whose first paths meet theirs most.
fn start_from_cut(evaluator: &mut Evaluator<'_>, rng: &mut Rng) {
    evaluator.load(&vec![0.0; evaluator.members.len()]);
    let topology = evaluator.problem.topology();
    let around = topology.nodes_around(rng.below(topology.node_count()));
    let (side, outwards) = (&around[..1 + rng.below(around.len() * 2 / 3)], rng.chance(0.5));
    let mut order: Vec<usize> = (0..evaluator.members.len()).collect();
    rng.shuffle(&mut order);
    let (crossing, mut others): (Vec<usize>, Vec<usize>) = order.into_iter().partition(|&member| {
        let pair = evaluator.members[member].pair;
        side.contains(&pair.source) == outwards && side.contains(&pair.target) != outwards
    });
    let mut taken = vec![0; topology.links.len()];
    for member in crossing.into_iter().take(evaluator.room as usize * 2 / 3) {
        let largest = evaluator.members[member].most();
        if evaluator.pinned_part(member, largest) == 0.0 {
            evaluator.set(member, largest);
            evaluator.members[member].path.iter().for_each(|&link| taken[link] += 1);
        }
    }
    others.sort_by_key(|&member| -evaluator.members[member].path.iter().map(|&link| taken[link]).sum::<i32>());
    for member in others.into_iter().take(evaluator.room as usize) {
        let small = evaluator.members[member]
            .choices
            .iter()
            .map(|&choice| evaluator.pinned_part(member, choice))
            .fold(0.0, f64::max);
        if small <= evaluator.pinnable(member) {
            evaluator.set(member, small);
        }
    }
}
