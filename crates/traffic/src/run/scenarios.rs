//! The adversary's other choices: which links fail, and which measured matrix the traffic is near.
//!
//! Each choice is a scenario with paths of its own, so they are searched one after another, by successive halving
//! (Jamieson and Talwalkar, 2016): all get a short search, and each round gives the better half twice as long. Every
//! search starts from the worst traffic so far, since most of it suits the other scenarios too.

use std::collections::BTreeSet;

use super::incumbent::Incumbent;
use super::witness::Witness;
use crate::anytime::{Budget, Rng};
use crate::error::Error;
use crate::model::{Demands, Pair, Problem};
use crate::outcome::Measurement;
use crate::replay::Found;
use crate::search::{adapted, first_traffic};

/// The shortest search that tells scenarios apart takes about so many seconds for each link.
const SECONDS_PER_LINK: f64 = 2e-4;
/// A program has to start anew for each, and is slower to ask.
const PROGRAM_SLOWNESS: f64 = 4.0;
/// The first round gets about this share of the budget.
const FIRST_ROUND: f64 = 0.3;
const ITERATIONS_PER_SECOND: f64 = 1e5;
/// So many scenarios are tried however short the budget, and at most so many in one round.
const LEAST_TRIED: usize = 4;
const MAX_TRIED: usize = 100_000;
/// A new scenario is a change to one of so many best.
const PARENTS: usize = 3;
/// How often that change is another matrix, and how often each further failure is undone. More strays farther.
const OTHER_MATRIX: f64 = 0.3;
const UNDOING: f64 = 0.25;
/// The first round ends early once so many changes in a row give no new scenario.
const MAX_DRAWS: usize = 1000;

#[derive(Clone, PartialEq, Eq, PartialOrd, Ord)]
struct Scenario {
    failed: Vec<Pair>,
    matrix: usize,
}

struct Entry {
    scenario: Scenario,
    gap: f64,
    demands: Demands,
    bound: Option<f64>,
}

/// Searches until the budget ends, and returns the bound over all scenarios if each has one. `hint` is traffic from a
/// like problem, with that problem's threshold.
pub(super) fn attack(
    incumbent: &mut Incumbent<'_, '_>,
    series: &[Measurement],
    hint: Option<(&Demands, f64)>,
    budget: &Budget,
) -> Result<Option<f64>, Error> {
    let problem = incumbent.problem;
    if problem.has_one_scenario() {
        let hinted = hint.and_then(|(demands, then)| adapted(problem, demands, then, &|| budget.is_over()));
        let start = best_of(problem, first_traffic(problem)?, [hinted, incumbent.best.as_deref().cloned()]);
        return Ok(incumbent.search(problem, start, budget.clone())?.1);
    }
    let mut plan = Plan::new(problem, series, budget, incumbent.options.seed);
    let rounds = plan.tried.ilog2().max(1) as usize + usize::from(!plan.is_exhaustive);
    let (mut entries, mut refusal) = (Vec::<Entry>::new(), None);
    let mut round = budget.part(0, rounds);
    let mut visited = 0;
    while visited < plan.tried
        && !incumbent.is_done(budget)
        && let Some(scenario) = plan.next(&entries)
    {
        let slice = match visited {
            // ECMP's search ends by itself, with a proof.
            _ if problem.is_linear() && problem.settings.max_nonzero.is_none() => budget.clone(),
            // The intact network, from whose traffic the rest start, has a round of its own.
            0 if !plan.is_exhaustive => round.clone(),
            _ => round.part(visited, plan.tried),
        };
        let mut entry = Entry { scenario, gap: f64::NEG_INFINITY, demands: Demands::new(), bound: None };
        match visit(incumbent, &mut entry, hint.filter(|_| visited == 0), slice)? {
            // Until some matrix is within the limits, there is nothing to change, and no try is used up.
            Some(error) if entries.is_empty() && !plan.is_exhaustive && plan.seen.len() < plan.matrices.len() => {
                refusal = refusal.or(Some(error));
                continue;
            }
            Some(error) => refusal = refusal.or(Some(error)),
            None => entries.insert(entries.partition_point(|other| other.gap >= entry.gap), entry),
        }
        if visited == 0 && !plan.is_exhaustive {
            round = budget.part(1, rounds);
        }
        visited += 1;
    }
    if let Some(error) = refusal.filter(|_| incumbent.best.is_none()) {
        return Err(error);
    }
    let mut kept = entries.len();
    for number in 1 + usize::from(!plan.is_exhaustive)..rounds {
        let round = budget.part(number, rounds);
        kept = kept.div_ceil(2);
        entries.sort_by(|a, b| b.gap.total_cmp(&a.gap));
        let enough = incumbent.gap() + problem.tolerance();
        let open: Vec<_> =
            entries.iter_mut().filter(|entry| entry.bound.is_none_or(|bound| bound > enough)).take(kept).collect();
        let count = open.len();
        for (index, entry) in open.into_iter().enumerate() {
            if !incumbent.is_done(budget) {
                visit(incumbent, entry, None, round.part(index, count))?;
            }
        }
    }
    let bounds = entries.iter().map(|entry| entry.bound).collect::<Option<Vec<f64>>>();
    let bounds = bounds.filter(|_| plan.is_exhaustive && entries.len() == plan.tried);
    entries.sort_by(|a, b| b.gap.total_cmp(&a.gap));
    for Entry { scenario: Scenario { failed, matrix }, gap, demands, .. } in entries {
        if gap.is_finite() {
            incumbent.cases.push(Witness { failed, matrix, demands, gap, threshold: problem.threshold() });
        }
    }
    Ok(bounds.and_then(|bounds| bounds.into_iter().reduce(f64::max)))
}

fn best_of(problem: &Problem, first: Found, others: impl IntoIterator<Item = Option<Found>>) -> Found {
    others.into_iter().flatten().fold(first, |best, other| if other.beats(&best, problem) { other } else { best })
}

/// Searches a scenario, unless its limits allow no traffic to start from, which is then returned.
fn visit(
    incumbent: &mut Incumbent<'_, '_>,
    entry: &mut Entry,
    hint: Option<(&Demands, f64)>,
    budget: Budget,
) -> Result<Option<Error>, Error> {
    let problem = incumbent.problem.scenario(&entry.scenario.failed, entry.scenario.matrix);
    let first = match first_traffic(&problem) {
        Err(error @ Error::Usage(_)) => return Ok(Some(error)),
        // A user's heuristic is not waited for once the run is over.
        Err(_) if problem.asks_user() && incumbent.is_done(&incumbent.options.budget) && incumbent.best.is_some() => {
            return Ok(None);
        }
        first => first?,
    };
    let known = [Some(&entry.demands), incumbent.best.as_ref().map(|best| &best.demands)];
    let known =
        known.into_iter().flatten().filter(|demands| !demands.is_empty()).map(|demands| (demands, problem.threshold()));
    let is_over = || incumbent.options.budget.is_over();
    let start =
        best_of(&problem, first, known.chain(hint).map(|(demands, then)| adapted(&problem, demands, then, &is_over)));
    let (best, bound) = incumbent.search(&problem, start, budget)?;
    (entry.gap, entry.demands) = (best.replay.gap, best.demands.clone());
    entry.bound = entry.bound.into_iter().chain(bound).reduce(f64::min);
    Ok(None)
}

/// The scenarios of the first round: all of them, or as many as the budget allows, each near the best so far.
struct Plan {
    links: Vec<Pair>,
    failures: usize,
    /// The matrices, those with the largest gap as measured first.
    matrices: Vec<usize>,
    tried: usize,
    is_exhaustive: bool,
    /// The positions in `links` of the last exhaustive scenario's failures.
    combination: Vec<usize>,
    seen: BTreeSet<Scenario>,
    rng: Rng,
}

impl Plan {
    fn new(problem: &Problem, series: &[Measurement], budget: &Budget, seed: u64) -> Plan {
        let links = problem.topology.two_way_links();
        let failures = problem.settings.failures.min(links.len());
        let mut matrices: Vec<usize> = (0..series.len().max(1)).collect();
        let rank = |at: usize| (series[at].gap.unwrap_or(0.0), series[at].traffic);
        matrices.sort_by(|&a, &b| rank(b).0.total_cmp(&rank(a).0).then(rank(b).1.total_cmp(&rank(a).1)));
        let choose =
            |count: usize| (0..count).map(|at| (links.len() - at) as f64 / (at + 1) as f64).product::<f64>().round();
        let all = matrices.len() as f64 * (0..=failures).map(choose).sum::<f64>();
        let iterations = budget.iteration_limit().map(|limit| limit as f64 / ITERATIONS_PER_SECOND);
        let seconds = iterations.unwrap_or(budget.time_left().unwrap_or_default().as_secs_f64());
        let slowness =
            if problem.custom.as_ref().is_some_and(|custom| custom.is_program()) { PROGRAM_SLOWNESS } else { 1.0 };
        let affordable = FIRST_ROUND * seconds / (slowness * SECONDS_PER_LINK * problem.topology.links.len() as f64);
        let affordable =
            if problem.is_linear() { MAX_TRIED } else { (affordable as usize).clamp(LEAST_TRIED, MAX_TRIED) };
        // A search that sees every scenario briefly does better than one that sees half of them twice as long.
        let is_exhaustive = all <= (2 * affordable).min(MAX_TRIED) as f64;
        let tried = if is_exhaustive { all as usize } else { affordable };
        Plan {
            links,
            failures,
            matrices,
            tried,
            is_exhaustive,
            combination: Vec::new(),
            seen: BTreeSet::new(),
            rng: Rng::new(seed),
        }
    }

    /// `entries` are in order of gap, the largest first.
    fn next(&mut self, entries: &[Entry]) -> Option<Scenario> {
        let count = self.seen.len();
        let scenario = if self.failures == 0 && count == self.matrices.len() {
            return None;
        } else if self.is_exhaustive || self.failures == 0 || entries.is_empty() && count < self.matrices.len() {
            if count > 0 && count.is_multiple_of(self.matrices.len()) {
                self.advance();
            }
            let failed = self.combination.iter().map(|&at| self.links[at]).collect();
            Scenario { failed, matrix: self.matrices[count % self.matrices.len()] }
        } else {
            (0..MAX_DRAWS)
                .find_map(|_| Some(self.neighbour(entries)).filter(|scenario| !self.seen.contains(scenario)))?
        };
        self.seen.insert(scenario.clone());
        Some(scenario)
    }

    /// The next combination of this size, or else the first of the next size.
    fn advance(&mut self) {
        let size = self.combination.len();
        match (0..size).rfind(|&place| self.combination[place] + size - place < self.links.len()) {
            Some(place) => {
                let first = self.combination[place] + 1;
                (place..size).for_each(|later| self.combination[later] = first + later - place);
            }
            None => self.combination = (0..=size).collect(),
        }
    }

    fn neighbour(&mut self, entries: &[Entry]) -> Scenario {
        let rng = &mut self.rng;
        let parent = entries.get(rng.below(PARENTS.min(entries.len())));
        let mut scenario = parent.map_or(Scenario { failed: Vec::new(), matrix: 0 }, |parent| parent.scenario.clone());
        if self.matrices.len() > 1 && rng.chance(OTHER_MATRIX) {
            scenario.matrix = self.matrices[(rng.unit().powi(3) * (self.matrices.len() - 1) as f64).round() as usize];
            return scenario;
        }
        while !scenario.failed.is_empty() && (scenario.failed.len() == self.failures || rng.chance(UNDOING)) {
            scenario.failed.remove(rng.below(scenario.failed.len()));
        }
        scenario.failed.push(rng.pick(&self.links));
        scenario.failed.sort_unstable();
        scenario.failed.dedup();
        scenario
    }
}
