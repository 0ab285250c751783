//! Bounds on build cost: a dual ascent at any size, and then cutting planes where the network is small enough.

mod ascent;
mod border;
mod cutting;
mod layers;
mod separation;
#[cfg(test)]
mod tests;

use std::sync::Arc;

use crate::anytime::Interrupted;
use crate::certificate::{Evidence, Network, network_of};
use crate::problem::{Cost, Mills, Prices, Problem, to_cost};
use cutting::{Cutting, can_start};

/// The cutting ends after this many rounds that do not raise the bound by a whole unit.
const PATIENCE: usize = 100;
/// Steps through the network that take as long as one move of the local search.
const STEPS_PER_MOVE: usize = 200;

pub(crate) struct Prover<'i> {
    /// None while it runs, and when the proof has ended.
    job: Option<Job<'i>>,
    mills: Mills,
    best: TrenchProof,
}

pub(crate) enum Job<'i> {
    Ascend(&'i Problem, &'i Prices),
    SetUp(Arc<Network>, Arc<Evidence>),
    /// With the best bound after each round so far.
    Cut(Box<Cutting>, Vec<Mills>),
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
                let network = Arc::new(network_of(problem, prices));
                let ascent = ascent::ascend(&network, interrupted);
                let evidence = Arc::new(Evidence { ladders: ascent.ladders, ..Evidence::default() });
                let proof = (network.fixed.saturating_add(ascent.mills), evidence.clone());
                let can_cut = can_start(&network, &evidence.ladders);
                (Some(proof), can_cut.then_some(Job::SetUp(network, evidence)), ascent.steps)
            }
            Job::SetUp(network, evidence) => {
                let mut cutting = Box::new(Cutting::new(network, &evidence.ladders, interrupted));
                let steps = std::mem::take(&mut cutting.steps);
                (None, Some(Job::Cut(cutting, Vec::new())), steps)
            }
            Job::Cut(mut cutting, mut history) => {
                let proof = cutting.round(interrupted).map(|(mills, evidence)| (mills, Arc::new(evidence)));
                let steps = std::mem::take(&mut cutting.steps);
                let best = proof.iter().map(|proof| proof.0).chain(history.last().copied()).max().unwrap_or(0);
                let before = |rounds: usize| history.len().checked_sub(rounds).map(|round| history[round]);

                let goes_on = proof.is_some() && before(PATIENCE).is_none_or(|old| to_cost(old) < to_cost(best));
                history.push(best);
                (proof, goes_on.then_some(Job::Cut(cutting, history)), steps)
            }
        };
        (Finding { proof, next }, (steps / STEPS_PER_MOVE) as u64 + 1)
    }
}

impl<'i> Prover<'i> {
    pub fn new(problem: &'i Problem, prices: &'i Prices) -> Prover<'i> {
        Prover { job: Some(Job::Ascend(problem, prices)), mills: 0, best: TrenchProof::default() }
    }

    pub fn bound(&self) -> Cost {
        to_cost(self.mills)
    }

    pub fn is_quick(&self) -> bool {
        matches!(self.job, Some(Job::Ascend(..)))
    }

    pub fn next(&mut self, ceiling: Cost) -> Option<Job<'i>> {
        if self.bound() < ceiling { self.job.take() } else { None }
    }

    pub fn absorb(&mut self, Finding { proof, next }: Finding<'i>) {
        self.job = next;
        if let Some((mills, evidence)) = proof.filter(|&(mills, _)| mills > self.mills) {
            (self.mills, self.best) = (mills, TrenchProof(Some(evidence)));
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
