//! Bounds on build cost: a dual ascent at any size, and then cutting planes where the network is small enough.

mod ascent;
mod border;
mod cutting;
mod layers;
mod rates;
mod separation;
#[cfg(test)]
mod tests;

use std::sync::Arc;

use crate::anytime::Interrupted;
use crate::certificate::{Evidence, Network, Rates, Reduction, bound_from, value_budget};
use crate::problem::{Cost, Mills, Prices, Problem, to_cost};
use ascent::{Spare, ascend};
use cutting::{Cutting, can_start};
use rates::{ValueRate, fibre_rate};

/// The cutting ends after this many rounds that do not raise the bound by a whole unit.
const PATIENCE: usize = 100;
/// The cutting starts from an ascent that holds this share of each arc back. That proves less, but finds more of the large
/// sets that need a ring. More gives it more rows to drop.
const HELD: f64 = 0.12;
/// Steps through the network that take as long as one move of the local search.
const STEPS_PER_MOVE: usize = 200;
/// Reducing the network takes about so many steps for each duct.
const STEPS_PER_DUCT: usize = 100;

pub(crate) struct Prover<'i> {
    /// None while it runs, and when the proof has ended.
    job: Option<Job<'i>>,
    problem: &'i Problem,
    bound: Cost,
    best: TrenchProof,
}

pub(crate) enum Job<'i> {
    Ascend(&'i Problem, &'i Prices),
    Tune(Box<Tuning<'i>>),
    SetUp(Ascended),
    /// With the best bound after each round so far.
    Cut(Box<Cutting>, Rates, Vec<Mills>),
}

/// Under a budget, ascents at one rate for value after another.
pub(crate) struct Tuning<'i> {
    reduction: Reduction<'i>,
    search: ValueRate,
    best: Ascended,
}

pub(crate) struct Ascended {
    network: Arc<Network>,
    mills: Mills,
    evidence: Arc<Evidence>,
}

impl Ascended {
    /// With the steps that it took.
    fn new(reduction: &Reduction<'_>, rates: Rates, interrupted: Interrupted<'_>) -> (Ascended, usize) {
        let network = Arc::new(reduction.network(rates).expect("the rate for fibres is chosen to fit"));
        let ascent = ascend(&network, Spare::of(&network), interrupted);
        let groups = usize::from(network.limit.is_some());
        let evidence = Arc::new(Evidence { rates, ladders: ascent.ladders, groups, ..Evidence::default() });
        let ducts = reduction.problem.graph().map_or(0, |graph| graph.all.len());
        let mills = network.fixed.saturating_add(ascent.mills).clamp(0, Mills::MAX / 2);
        (Ascended { network, mills, evidence }, ascent.steps + STEPS_PER_DUCT * ducts)
    }

    fn proof(&self) -> Option<(Mills, Arc<Evidence>)> {
        Some((self.mills, self.evidence.clone()))
    }

    fn into_cutting<'i>(self) -> Option<Job<'i>> {
        can_start(&self.network, &self.evidence.ladders).then_some(Job::SetUp(self))
    }
}

pub(crate) struct Finding<'i> {
    proof: Option<(Mills, Arc<Evidence>)>,
    next: Option<Job<'i>>,
}

#[derive(Clone, Default)]
pub(crate) struct TrenchProof(Option<Arc<Evidence>>);

impl<'i> Job<'i> {
    pub fn run(self, interrupted: Interrupted<'_>) -> (Finding<'i>, u64) {
        let (proof, next, steps) = match self {
            Job::Ascend(problem, prices) => {
                let search = value_budget(problem).map(|budget| ValueRate::new(problem, budget));
                let rates =
                    Rates { fibre: fibre_rate(problem, prices), value: search.as_ref().map_or(0, ValueRate::rate) };
                let reduction = Reduction::new(problem, prices);
                let (best, steps) = Ascended::new(&reduction, rates, interrupted);
                let proof = best.proof();
                let next = match search {
                    Some(mut search) => {
                        search.record(best.mills);
                        Some(Job::Tune(Box::new(Tuning { reduction, search, best })))
                    }
                    None => best.into_cutting(),
                };
                (proof, next, steps)
            }
            Job::Tune(mut tuning) => {
                let rates = Rates { value: tuning.search.rate(), ..tuning.best.evidence.rates };
                let (tried, steps) = Ascended::new(&tuning.reduction, rates, interrupted);
                let proof = tried.proof();
                if tuning.search.record(tried.mills) {
                    tuning.best = tried;
                }
                (
                    proof,
                    if tuning.search.is_found() { tuning.best.into_cutting() } else { Some(Job::Tune(tuning)) },
                    steps,
                )
            }
            Job::SetUp(Ascended { network, evidence, .. }) => {
                let held =
                    network.limit.map(|_| ascend(&network, Spare { held: HELD, ..Spare::of(&network) }, interrupted));
                let fitting = held.as_ref().map(|held| &held.ladders).filter(|ladders| can_start(&network, ladders));
                let mut cutting = Box::new(Cutting::new(network, fitting.unwrap_or(&evidence.ladders), interrupted));
                let steps = std::mem::take(&mut cutting.steps) + held.map_or(0, |held| held.steps);
                (None, Some(Job::Cut(cutting, evidence.rates, Vec::new())), steps)
            }
            Job::Cut(mut cutting, rates, mut history) => {
                let proof = cutting
                    .round(interrupted)
                    .map(|(mills, evidence)| (mills, Arc::new(Evidence { rates, ..evidence })));
                let steps = std::mem::take(&mut cutting.steps);
                let best = proof.iter().map(|proof| proof.0).chain(history.last().copied()).max().unwrap_or(0);
                let before = |rounds: usize| history.len().checked_sub(rounds).map(|round| history[round]);

                let goes_on = proof.is_some() && before(PATIENCE).is_none_or(|old| to_cost(old) < to_cost(best));
                history.push(best);
                (proof, goes_on.then_some(Job::Cut(cutting, rates, history)), steps)
            }
        };
        (Finding { proof, next }, (steps / STEPS_PER_MOVE) as u64 + 1)
    }
}

impl<'i> Prover<'i> {
    pub fn new(problem: &'i Problem, prices: &'i Prices) -> Prover<'i> {
        Prover { job: Some(Job::Ascend(problem, prices)), problem, bound: 0, best: TrenchProof::default() }
    }

    pub fn bound(&self) -> Cost {
        self.bound
    }

    pub fn is_quick(&self) -> bool {
        matches!(self.job, Some(Job::Ascend(..)))
    }

    pub fn next(&mut self, ceiling: Cost) -> Option<Job<'i>> {
        if self.bound() < ceiling { self.job.take() } else { None }
    }

    pub fn absorb(&mut self, Finding { proof, next }: Finding<'i>) {
        self.job = next;
        let Some((mills, evidence)) = proof else { return };
        let bound = bound_from(self.problem, evidence.rates, mills);
        if bound > self.bound {
            (self.bound, self.best) = (bound, TrenchProof(Some(evidence)));
        }
    }

    pub fn proof(&self) -> TrenchProof {
        self.best.clone()
    }
}

impl TrenchProof {
    pub fn proofs(&self) -> usize {
        self.0.iter().count()
    }

    pub fn evidence(&self) -> Evidence {
        self.0.as_deref().cloned().unwrap_or_default()
    }
}
