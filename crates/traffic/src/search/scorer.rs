//! The exact gap of traffic that changes a few demands at a time, for any heuristic, rival and objective.

use super::black_box::ITERATIONS_PER_CALL;
use super::evaluator::Evaluator;
use super::state::put;
use crate::anytime::Interrupted;
use crate::model::{Demands, Problem, Routing};
use crate::replay::{Replay, fullest_under_heuristic, heuristic_side, with_reference};

/// With more pairs than this, the evaluator's dense tableau is slower than the general solver.
const MAX_DENSE_PAIRS: usize = 400;
/// An LP of the general solver takes about as long as this many steps on a challenge, for each link.
const ITERATIONS_PER_LINK: u64 = 2;

pub(super) struct Scorer<'p> {
    problem: &'p Problem,
    /// By position in the problem's candidates.
    pub amounts: Vec<f64>,
    pub demands: Demands,
    /// For flow on a small network: the heuristic's evaluator, and then any rival's.
    evaluators: Vec<Evaluator<'p>>,
    /// Of the last traffic that scored enough: the links' prices under optimal routing, and the heuristic's routing.
    prices: Vec<f64>,
    routing: Routing,
    fullest: usize,
    pub cost: u64,
}

impl<'p> Scorer<'p> {
    pub fn new(problem: &'p Problem, rival: Option<&'p Problem>) -> Scorer<'p> {
        let count = problem.candidates().len();
        let is_dense = problem.counts_flow() && count <= MAX_DENSE_PAIRS;
        let sides = [problem].into_iter().chain(rival).filter(|_| is_dense);
        Scorer {
            problem,
            amounts: vec![0.0; count],
            demands: Demands::new(),
            evaluators: sides.map(Evaluator::whole).collect::<Option<_>>().unwrap_or_default(),
            prices: vec![0.0; problem.topology.links.len()],
            routing: Routing::default(),
            fullest: 0,
            cost: 0,
        }
    }

    /// The largest demand that is scored exactly, and worth trying.
    pub fn most(&self, member: usize) -> f64 {
        let built_for = self.evaluators.iter().map(|evaluator| evaluator.members[member].most()).reduce(f64::min);
        let (least, most) = self.problem.range(self.problem.candidates()[member]);
        built_for.unwrap_or(if most.is_finite() { most } else { least.max(2.0 * self.problem.scale) })
    }

    pub fn set(&mut self, member: usize, amount: f64) {
        self.amounts[member] = amount;
        put(&mut self.demands, self.problem.candidates()[member], amount);
        self.evaluators.iter_mut().for_each(|evaluator| evaluator.set(member, amount));
    }

    /// The gap, if the traffic can be routed and the gap is at least `needed`.
    pub fn gap(&mut self, needed: f64, interrupted: Interrupted<'_>) -> Option<f64> {
        if self.evaluators.is_empty() { self.by_replay(needed, interrupted) } else { self.by_evaluators(needed) }
    }

    fn by_evaluators(&mut self, needed: f64) -> Option<f64> {
        let (carried, routing) = self.carried(0)?;
        let reference = match self.evaluators.len() {
            1 => self.evaluators[0].optimal.value(needed + carried),
            _ => self.carried(1)?.0,
        };
        if reference - carried < needed {
            return None;
        } else if let Some(routing) = routing {
            let simplex = &self.evaluators[0].optimal.simplex;
            self.prices.iter_mut().enumerate().for_each(|(link, price)| *price = simplex.price(link));
            self.routing = routing;
        }
        Some(reference - carried)
    }

    /// What one side carries, with its routing if it is the user's.
    fn carried(&mut self, side: usize) -> Option<(f64, Option<Routing>)> {
        let evaluator = &mut self.evaluators[side];
        if evaluator.problem.custom.is_some() {
            self.cost += ITERATIONS_PER_CALL;
            return evaluator.ask().map(|routing| (routing.total(), Some(routing)));
        }
        self.cost += 2 + evaluator.pop.len() as u64 / 4;
        let fits = evaluator.spare.iter().all(|&spare| spare >= -self.problem.overflow_tolerance() / 2.0);
        Some((fits.then(|| evaluator.heuristic())??.most, None))
    }

    fn by_replay(&mut self, needed: f64, interrupted: Interrupted<'_>) -> Option<f64> {
        let (problem, one_lp) = (self.problem, ITERATIONS_PER_LINK * self.prices.len() as u64);
        let lps = u64::from(problem.uses_pinning()) + (problem.splits() * problem.settings.groups) as u64;
        self.cost += ITERATIONS_PER_CALL + lps * one_lp;
        let replay = heuristic_side(problem, &self.demands, interrupted).filter(Replay::is_valid)?;
        if replay.heuristic_utilisation.is_some_and(|own| own < needed * self.least_utilisation()) {
            return None;
        }
        self.cost += one_lp;
        let replay = with_reference(problem, &self.demands, replay, interrupted)?;
        if !replay.is_valid() || replay.gap < needed {
            return None;
        }
        self.fullest = fullest_under_heuristic(problem, &replay.heuristic_loads).0;
        self.routing = replay.heuristic;
        if !replay.prices.optimal.is_empty() {
            self.prices = replay.prices.optimal;
        }
        Some(replay.gap)
    }

    fn cheapest(&self, paths: &[Vec<usize>]) -> f64 {
        paths.iter().map(|path| path.iter().map(|&link| self.prices[link]).sum()).fold(f64::INFINITY, f64::min)
    }

    /// By LP duality any prices bound the optimum, so the last ones rule out most traffic without a new solve.
    fn least_utilisation(&self) -> f64 {
        let links = self.problem.topology.links.iter().zip(&self.prices);
        let worth: f64 = links.map(|(link, price)| link.capacity * price).sum();
        let paid = self.demands.iter().map(|(&pair, demand)| demand * self.cheapest(self.problem.paths(pair)));
        if worth > 0.0 && !self.problem.allows_any_path() { paid.sum::<f64>() / worth * (1.0 - 1e-9) } else { 0.0 }
    }

    /// For each member, a guess at how the gap changes with its demand; or nothing if no routing is known.
    pub fn slopes(&self) -> Option<Vec<f64>> {
        let (problem, links) = (self.problem, &self.problem.topology.links);
        self.routing.flows.keys().next()?;
        let on_paths =
            |pair| problem.paths(pair).iter().zip(self.routing.flows.get(&pair).map_or(&[][..], Vec::as_slice));
        let members = problem.candidates().iter().zip(&self.amounts);
        let loads = self.routing.loads(problem);
        if !problem.counts_flow() {
            let paid: f64 =
                self.demands.iter().map(|(&pair, amount)| amount * self.cheapest(problem.paths(pair))).sum();
            let slope = |(&pair, &amount): (_, &f64)| {
                let sent: f64 = on_paths(pair).filter(|(path, _)| path.contains(&self.fullest)).map(|on| on.1).sum();
                let share = if amount > 0.0 { sent / amount } else { 0.0 };
                share / loads[self.fullest] - self.cheapest(problem.paths(pair)) / paid.max(1e-300)
            };
            return Some(members.map(slope).collect());
        }
        // A unit of a full link is worth to the heuristic what the flows on it earn for each link that they take.
        let mut worth = vec![0.0; links.len()];
        for &pair in self.routing.flows.keys() {
            for (path, flow) in on_paths(pair) {
                for &link in path.iter().filter(|&&link| loads[link] > 0.999 * links[link].capacity) {
                    worth[link] += flow / path.len() as f64 / links[link].capacity;
                }
            }
        }
        let slope = |(&pair, &amount): (_, &f64)| {
            let is_served = self.routing.carried(pair) >= 0.999 * amount;
            let last = on_paths(pair).rfind(|(_, flow)| **flow > 0.0).map_or(&problem.paths(pair)[0], |on| on.0);
            let displaced: f64 = last.iter().map(|&link| worth[link]).sum();
            (1.0 - self.cheapest(problem.paths(pair))).max(0.0) - if is_served { 1.0 - displaced } else { 0.0 }
        };
        Some(members.map(slope).collect())
    }
}
