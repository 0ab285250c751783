//! Improves a large network one neighbourhood at a time.

use std::collections::BTreeSet;

use super::anneal::{Schedule, anneal};
use super::black_box::{self, ITERATIONS_PER_CALL};
use super::evaluator::Evaluator;
use super::state::State;
use crate::anytime::{Interrupted, Rng};
use crate::model::{Pair, Problem};

/// A district has from this many links to twice as many, and at most so many pairs. Pivots slow with the square.
const LEAST_LINKS: f64 = 20.0;
const MAX_MEMBERS: usize = 120;
/// Longer and hotter walks find more in a district, and leave time for fewer districts.
const STEPS_PER_MEMBER: u64 = 20;
const MAX_HEAT: f64 = 0.04;
/// See [`Schedule::blend`]. More crosses plateaus, and strays further from the true gap.
const MAX_BLEND: f64 = 0.3;
/// Pivoting over this many tableau entries takes about as long as a step on a challenge.
const WORK_PER_ITERATION: u64 = 20_000;

/// Anneals the demands in a random district, and returns the cost in iterations.
pub(crate) fn improve(problem: &Problem, state: &mut State, rng: &mut Rng, interrupted: Interrupted<'_>) -> u64 {
    let links = &problem.topology.links;
    let size = (LEAST_LINKS * (1.0 + rng.unit())) as usize;
    let (mut within, mut inside, mut nodes) = (vec![false; problem.topology.node_count()], Vec::new(), Vec::new());
    for node in problem.topology.nodes_around(links[rng.below(links.len())].source) {
        within[node] = true;
        nodes.push(node);
        inside = links.iter().map(|link| within[link.source] && within[link.target]).collect();
        if inside.iter().filter(|&&inside| inside).count() >= size {
            break;
        }
    }
    let pairs = members(problem, state, &nodes, &inside, rng);
    let Some(mut evaluator) = Evaluator::new(problem, state, &pairs, inside) else { return 1 };
    if problem.custom.is_some() {
        let (_, calls) = black_box::walk(&mut evaluator, f64::INFINITY, rng, interrupted);
        evaluator.commit(state);
        return calls * ITERATIONS_PER_CALL;
    }
    let schedule = Schedule {
        steps: STEPS_PER_MEMBER * pairs.len() as u64,
        heat: MAX_HEAT * rng.unit().powi(2),
        blend: MAX_BLEND * rng.unit(),
    };
    anneal(&mut evaluator, schedule, rng, interrupted);
    let cost = 1 + schedule.steps + evaluator.work() / WORK_PER_ITERATION;
    evaluator.commit(state);
    cost
}

/// The pairs whose demands may change: those present, new ones between the district's nodes, and for pinning long
/// ones that pass through.
fn members(problem: &Problem, state: &State, nodes: &[usize], inside: &[bool], rng: &mut Rng) -> Vec<Pair> {
    let is_free = |pair: Pair| {
        let mut flows =
            state.optimal.flows.get(&pair).into_iter().flat_map(|flows| flows.iter().zip(problem.paths(pair)));
        flows.all(|(&flow, path)| flow == 0.0 || path.iter().all(|&link| inside[link])) && problem.range(pair).1 > 0.0
    };
    let touches = |pair: Pair| problem.routes.any_on_first(pair, |link| inside[link]);
    let mut present: Vec<Pair> = state.demands.keys().copied().filter(|&pair| touches(pair) && is_free(pair)).collect();
    rng.shuffle(&mut present);
    let mut members: BTreeSet<Pair> = present.into_iter().take(MAX_MEMBERS * 2 / 3).collect();
    // Under a limit on their number, a new demand can only take the place of one that may lie anywhere.
    if problem.settings.max_nonzero.is_some() {
        let anywhere: Vec<Pair> = state.demands.keys().copied().filter(|&pair| is_free(pair)).collect();
        members.extend((0..anywhere.len().min(MAX_MEMBERS / 8)).map(|_| rng.pick(&anywhere)));
    }
    if problem.uses_pinning() || problem.custom.is_some() || problem.is_challenge() {
        let drawn = (0..20 * MAX_MEMBERS).map(|_| rng.pick(problem.candidates()));
        members.extend(drawn.filter(|&pair| touches(pair) && is_free(pair)).take(MAX_MEMBERS / 4));
    }
    let local = nodes.iter().flat_map(|&source| nodes.iter().map(move |&target| Pair { source, target }));
    let local = local.filter(|&pair| problem.has(pair) && !members.contains(&pair) && is_free(pair));
    // Near pairs fill links with the most flow, so they come first.
    let mut local: Vec<(usize, Pair)> = local.map(|pair| (problem.hops(pair) * 8 + rng.below(16), pair)).collect();
    local.sort_unstable();
    let room = MAX_MEMBERS.saturating_sub(members.len());
    members.extend(local.into_iter().take(room).map(|(_, pair)| pair));
    members.into_iter().collect()
}
