//! The search for the worst traffic, as a stream of jobs.
//!
//! A challenge that fits on one evaluator gets iterated local search from an elite pool. Anything else alternates two
//! kinds of step from the best traffic so far, in proportion to what each has lately gained: a response to the
//! heuristic's link prices over the whole network, and annealing in a few districts. A large network first gets
//! constructed traffic of growing size. A user's heuristic has no prices and gets a walk of its own in place of annealing,
//! and utilisation has a search of its own. Near measured traffic and against a rival, chains of annealing over all
//! demands take most of the work.

mod anneal;
mod black_box;
mod chain;
mod district;
mod dual_simplex;
mod evaluator;
mod flow_lp;
mod iterated;
mod opening;
mod packing;
mod response;
mod routable;
mod scorer;
mod start;
mod state;
#[cfg(test)]
mod tests;
mod utilisation;

use std::sync::{Arc, OnceLock};
use std::time::Duration;

use super::model::{Demands, Pair, Problem};
use super::replay::Found;
use crate::anytime::{Attempt, Budget, Interrupted, Rng};
use chain::Chain;
pub(crate) use dual_simplex::add;
pub(crate) use evaluator::Evaluator;
use iterated::{Pool, Scored};
use opening::Recipe;
pub(crate) use packing::{Item, pack};
pub(crate) use routable::{Wanted, most_routable, normalised};
pub(crate) use start::{adapted, first_traffic};
use state::{State, fit_pinned, put};

/// A job anneals one district for this many links before it pays for a replay.
const LINKS_PER_DISTRICT: usize = 100;

/// A network with this many links gets an opening, whose first stage has so many demands, and each other so many times
/// those of the one before.
const OPENING_LINKS: usize = 200;
const FIRST_STAGE: usize = 300;
const STAGE_GROWTH: usize = 4;
/// A user's heuristic on a large network gets so many constructions first.
const PROBES: usize = 12;
/// How often a walk against a user's heuristic goes on from the best traffic, which may have come from elsewhere.
const FROM_BEST: f64 = 0.2;

/// A challenge, or a user's heuristic, with more pairs than this is searched district by district.
const MAX_POOLED_PAIRS: usize = 150;
/// The least share of the work that each kind of step gets, however little it gains.
const LEAST_SHARE: f64 = 0.1;
/// A step's record fades by this factor with each new one.
const FADING: f64 = 0.8;

/// How long a chain's replay may go on after its job is interrupted.
const LAST_REPLAY: Duration = Duration::from_millis(50);

#[derive(Clone, Copy, PartialEq)]
enum Step {
    Response,
    Districts,
}

/// What a kind of step has lately gained and cost, and its cost in all.
#[derive(Clone, Copy, Default)]
struct Record {
    gain: f64,
    cost: f64,
    total_cost: f64,
}

pub(crate) struct Search<'p> {
    problem: &'p Problem,
    pub best: Arc<Found>,
    /// Whether any job has found traffic or run to its end.
    pub has_tried: bool,
    rng: Rng,
    /// Present if the problem is searched as a whole.
    pool: Option<Pool>,
    /// Whole evaluators between jobs, with their bases and memories.
    idle: Vec<Evaluator<'p>>,
    near: Arc<OnceLock<Vec<Pair>>>,
    /// Gains that one thread made while another replaced the best traffic, to be tried on top of that.
    stranded: Vec<(Pair, f64)>,
    records: [Record; 2],
    responses: usize,
    /// How many jobs have been given out.
    serial: usize,
    /// The sizes of the opening's stages that are still to come, the next one last.
    stages: Vec<usize>,
    /// The stages share a seed, so that each finds the paths of the one before worked out.
    seed: u64,
    /// The chains between jobs, and the iterations that went on them and on all jobs.
    chains: Vec<Chain>,
    chained: u64,
    spent: u64,
}

enum Task<'p> {
    Explore(Box<Evaluator<'p>>, Option<Vec<f64>>),
    Respond { near: Arc<OnceLock<Vec<Pair>>>, serial: usize },
    Districts { stranded: Vec<(Pair, f64)> },
    Construct(Recipe),
    Utilisation { serial: usize },
    Chain { chain: Chain, share_left: f64 },
}

pub(crate) struct Job<'p> {
    problem: &'p Problem,
    base: Arc<Found>,
    rng: Rng,
    task: Task<'p>,
}

pub(crate) struct Done<'p> {
    base: Arc<Found>,
    found: Option<Found>,
    step: Option<Step>,
    explored: Option<(Box<Evaluator<'p>>, Scored)>,
    /// Whether larger stages of the opening would give nothing more.
    ends_opening: bool,
    chain: Option<Chain>,
    is_complete: bool,
}

impl<'p> Search<'p> {
    /// The opening constructs at most `max_demands`.
    pub fn new(problem: &'p Problem, start: Found, seed: u64, max_demands: usize) -> Search<'p> {
        let is_pooled = problem.counts_flow() && (problem.is_challenge() || problem.custom.is_some());
        let fits = is_pooled && problem.candidates().len() <= MAX_POOLED_PAIRS;
        let is_free = problem.counts_flow() && !problem.is_challenge() && problem.measured.is_none();
        let stages = match &problem.custom {
            Some(_) if is_free && !fits => vec![max_demands.min(FIRST_STAGE * STAGE_GROWTH.pow(2)); PROBES],
            None if is_free && problem.topology.links.len() >= OPENING_LINKS => {
                let smaller = |&size: &usize| (size > FIRST_STAGE).then_some(size / STAGE_GROWTH);
                std::iter::successors(Some(max_demands), smaller).collect()
            }
            _ => Vec::new(),
        };
        let idle: Vec<Evaluator<'p>> = fits.then(|| Evaluator::whole(problem)).flatten().into_iter().collect();
        Search {
            problem,
            best: Arc::new(start),
            has_tried: false,
            rng: Rng::new(seed),
            pool: (!idle.is_empty()).then(Pool::default),
            idle,
            near: Arc::default(),
            stranded: Vec::new(),
            records: Default::default(),
            responses: 0,
            serial: 0,
            stages,
            seed,
            chains: Vec::new(),
            chained: 0,
            spent: 0,
        }
    }

    /// About `left` iterations remain.
    pub fn next(&mut self, left: u64) -> Job<'p> {
        let (problem, base) = (self.problem, self.best.clone());
        if chain::share(problem) * (self.spent + 1) as f64 > self.chained as f64 && self.stages.is_empty() {
            let (chain, share_left) =
                (self.chains.pop().unwrap_or_default(), left as f64 / (left + self.spent + 1) as f64);
            return Job { problem, base, rng: self.rng.fork(), task: Task::Chain { chain, share_left } };
        }
        self.serial += 1;
        if !problem.counts_flow() {
            return Job { problem, base, rng: self.rng.fork(), task: Task::Utilisation { serial: self.serial - 1 } };
        } else if let Some(size) = self.stages.pop() {
            let long = if problem.uses_pinning() { problem.threshold() } else { 0.0 };
            let (recipe, rng) = match problem.custom {
                Some(_) => (black_box::probe(problem, size, &mut self.rng), self.rng.fork()),
                None => (Recipe { size, filling: 1.0, long }, Rng::new(self.seed)),
            };
            return Job { problem, base, rng, task: Task::Construct(recipe) };
        }
        let evaluator = self
            .pool
            .as_ref()
            .and_then(|pool| Some((pool, self.idle.pop().or_else(|| Evaluator::whole(self.problem))?)));
        let task = match evaluator {
            Some((_, evaluator))
                if problem.custom.is_some() && !base.demands.is_empty() && self.rng.chance(FROM_BEST) =>
            {
                let amounts = evaluator.amounts_in(&base.demands);
                Task::Explore(Box::new(evaluator), Some(amounts))
            }
            Some((pool, evaluator)) => Task::Explore(Box::new(evaluator), pool.parent(&mut self.rng)),
            None if self.next_step() == Step::Response => {
                self.responses += 1;
                Task::Respond { near: self.near.clone(), serial: self.responses }
            }
            None => Task::Districts { stranded: std::mem::take(&mut self.stranded) },
        };
        Job { problem, base, rng: self.rng.fork(), task }
    }

    fn next_step(&self) -> Step {
        if self.problem.is_challenge() || self.problem.custom.is_some() {
            return Step::Districts;
        }
        let [response, districts] = self.records;
        let all = response.total_cost + districts.total_cost;
        if self.responses < 2 || response.total_cost < LEAST_SHARE * all {
            Step::Response
        } else if districts.total_cost <= LEAST_SHARE * all {
            Step::Districts
        } else {
            // Where neither gains, they share the work evenly.
            let merit = |record: Record| (record.gain + self.problem.tolerance()) / record.cost.max(1.0);
            let idle = response.gain + districts.gain < self.problem.tolerance();
            let respond =
                if idle { response.total_cost < districts.total_cost } else { merit(response) > merit(districts) };
            if respond { Step::Response } else { Step::Districts }
        }
    }

    /// Takes traffic from elsewhere, if it is better.
    pub fn offer(&mut self, found: Found) {
        if found.beats(&self.best, self.problem) {
            self.best = Arc::new(found);
        }
    }

    pub fn absorb(&mut self, done: Done<'p>, cost: u64) {
        self.has_tried |= done.found.is_some() || done.is_complete;
        self.spent += cost;
        if let Some(chain) = done.chain {
            self.has_tried |= chain.has_stepped;
            self.chained += cost;
            self.chains.push(chain);
        }
        if let (Some(pool), Some((evaluator, scored))) = (&mut self.pool, done.explored) {
            pool.offer(scored, self.problem.tolerance());
            self.idle.push(*evaluator);
        }
        if done.ends_opening {
            self.stages.clear();
        }
        let gain = done.found.as_ref().map_or(0.0, |found| (found.replay.gap - done.base.replay.gap).max(0.0));
        if let Some(step) = done.step {
            let record = &mut self.records[step as usize];
            (record.gain, record.cost) = (FADING * record.gain + gain, FADING * record.cost + cost as f64);
            record.total_cost += cost as f64;
        }
        let Some(found) = done.found else { return };
        if done.step == Some(Step::Districts) && gain > 0.0 && !Arc::ptr_eq(&done.base, &self.best) {
            let loser = if found.beats(&self.best, self.problem) { &*self.best } else { &found };
            self.stranded = changes(&done.base.demands, &loser.demands);
        }
        self.offer(found);
    }
}

fn changes(from: &Demands, to: &Demands) -> Vec<(Pair, f64)> {
    let dropped = from.keys().filter(|pair| !to.contains_key(pair)).map(|&pair| (pair, 0.0));
    dropped
        .chain(to.iter().filter(|&(pair, demand)| from.get(pair) != Some(demand)).map(|(&pair, &d)| (pair, d)))
        .collect()
}

impl Task<'_> {
    fn name(&self) -> &'static str {
        match self {
            Task::Construct(_) => "traffic job: construct",
            Task::Chain { .. } => "traffic job: chain",
            Task::Utilisation { .. } => "traffic job: utilisation",
            Task::Explore(..) => "traffic job: explore",
            Task::Respond { .. } => "traffic job: respond",
            Task::Districts { .. } => "traffic job: districts",
        }
    }
}

impl<'p> Job<'p> {
    pub fn run(self, interrupted: Interrupted<'_>) -> (Done<'p>, u64) {
        let Job { problem, base, mut rng, task } = self;
        let judge =
            |demands: Demands| (demands != base.demands).then(|| Found::judge(problem, demands, interrupted)).flatten();
        let links = problem.topology.links.len();
        let (mut ends_opening, mut continued) = (false, None);
        let (attempt, name) = (Attempt::start(), task.name());
        let (found, step, explored, cost) = match task {
            Task::Construct(recipe) => {
                let (demands, is_complete) = opening::construct(problem, recipe, &mut rng, interrupted);
                ends_opening = is_complete && problem.custom.is_none();
                let cost = demands.len() as u64;
                (judge(demands), None, None, cost)
            }
            Task::Chain { mut chain, share_left } => {
                let (better, cost) = chain.advance(problem, &base, share_left, &mut rng, interrupted);
                continued = Some(chain);
                // The last job holds the coolest traffic, so its end must not cost the replay.
                let last = Budget::time(LAST_REPLAY);
                let found =
                    better.and_then(|demands| Found::judge(problem, demands, &|| interrupted() && last.is_over()));
                (found, None, None, cost)
            }
            Task::Utilisation { serial } => {
                let (found, cost) = utilisation::improve(problem, &base, serial, &mut rng, interrupted);
                (found, None, None, cost)
            }
            Task::Explore(mut evaluator, parent) => {
                let (scored, steps) = iterated::explore(&mut evaluator, parent, base.replay.gap, &mut rng, interrupted);
                let (demands, lead) = (evaluator.demands(), scored.0 - base.replay.gap);
                let is_leaner = lead > -problem.tolerance() && demands.len() < base.demands.len();
                let found = (lead > problem.tolerance() / 2.0 || is_leaner).then(|| judge(demands)).flatten();
                (found, None, Some((evaluator, scored)), steps)
            }
            Task::Respond { near, serial } => {
                let near = near.get_or_init(|| response::near_pairs(problem, interrupted));
                let (found, rounds) = response::climb(problem, &base, near, serial, &mut rng, interrupted);
                (found, Some(Step::Response), None, rounds * (500 + 2 * links * links) as u64)
            }
            Task::Districts { stranded } => {
                let mut merged = base.demands.clone();
                stranded.into_iter().for_each(|(pair, demand)| put(&mut merged, pair, demand));
                fit_pinned(problem, &mut merged);
                let merged = judge(merged).filter(|merged| merged.beats(&base, problem));
                let mut state = State::of(merged.as_ref().unwrap_or(&base));
                let count = 1 + links / LINKS_PER_DISTRICT;
                let steps = (0..count)
                    .take_while(|_| !interrupted())
                    .map(|_| district::improve(problem, &mut state, &mut rng, interrupted))
                    .sum();
                fit_pinned(problem, &mut state.demands);
                (judge(state.demands).or(merged), Some(Step::Districts), None, steps)
            }
        };
        attempt.end(name, || found.as_ref().map_or(0.0, |found| found.replay.gap - base.replay.gap));
        (Done { base, found, step, explored, ends_opening, chain: continued, is_complete: !interrupted() }, cost.max(1))
    }
}
