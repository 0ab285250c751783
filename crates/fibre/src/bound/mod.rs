//! Lower bounds: on build cost in `trench/`, and on cable in the other files. `docs/bounds.md` has the formulations.
//!
//! Nothing here is trusted: a bound counts once the checker in `certificate/` has derived it again, so a fault or an LP
//! failure can only weaken it.

mod branching;
mod chains;
mod column;
mod column_index;
mod cuts;
mod first_order_node;
mod half_cut;
mod hub_load_cuts;
mod load_cuts;
mod min_cut;
mod mod_two;
mod node;
mod point;
mod pricing;
mod program;
mod relaxation;
mod root;
mod round;
mod simplex_node;
mod square;
mod tree;
mod trench;
mod zero_half;

use super::certificate::Certificate;
use crate::anytime::Interrupted;
use crate::problem::{Cost, Design, Problem};

/// The proof for one problem, by its objective.
pub(crate) enum Prover<'i> {
    Cable(tree::Prover<'i>),
    Build(trench::Prover<'i>),
}

/// One round of a proof.
pub(crate) enum Job<'i> {
    Cable(Box<tree::Job<'i>>),
    Build(trench::Job<'i>),
}

pub(crate) enum Finding<'i> {
    Cable(Box<tree::Finding<'i>>),
    Build(trench::Finding<'i>),
}

/// The proof as it stands, cheap to take while the threads wait. The default suits either objective.
#[derive(Default)]
pub(crate) struct Proof {
    /// What the checker should confirm.
    pub bound: Cost,
    cable: tree::TreeProof,
    build: trench::TrenchProof,
}

impl<'i> Job<'i> {
    /// The result, and the work that it took in moves of the local search.
    pub fn run(self, interrupted: Interrupted<'_>) -> (Finding<'i>, u64) {
        match self {
            Job::Cable(job) => {
                let (finding, work) = job.run(interrupted);
                (Finding::Cable(finding.into()), work)
            }
            Job::Build(job) => {
                let (finding, work) = job.run(interrupted);
                (Finding::Build(finding), work)
            }
        }
    }
}

impl<'i> Prover<'i> {
    /// Whether there is a method for a problem of this size.
    pub fn can_handle(problem: &Problem) -> bool {
        problem.is_build_cost() || tree::Prover::can_handle(problem)
    }

    pub fn new(problem: &'i Problem) -> Prover<'i> {
        match problem.prices() {
            None => Prover::Cable(tree::Prover::new(problem)),
            Some(prices) => Prover::Build(trench::Prover::new(problem, prices)),
        }
    }

    /// The bound that the checker should confirm.
    pub fn bound(&self) -> Cost {
        match self {
            Prover::Cable(prover) => prover.bound(),
            Prover::Build(prover) => prover.bound(),
        }
    }

    /// How many sets of multipliers the checker will have to work through.
    pub fn proofs(&self) -> usize {
        match self {
            Prover::Cable(prover) => prover.proofs(),
            Prover::Build(prover) => prover.proof().proofs(),
        }
    }

    /// Whether the next round is so quick that any run can afford it.
    pub fn is_quick(&self) -> bool {
        matches!(self, Prover::Build(prover) if prover.is_quick())
    }

    /// A round that could raise a bound below `ceiling`, if one is free. `design` starts the first LP for cable.
    pub fn next(&mut self, ceiling: Cost, design: impl FnOnce() -> Design) -> Option<Job<'i>> {
        match self {
            Prover::Cable(prover) => prover.next(ceiling, design).map(|job| Job::Cable(job.into())),
            Prover::Build(prover) => prover.next(ceiling).map(Job::Build),
        }
    }

    /// Takes in a round, and returns the valid design that it found, if any.
    pub fn absorb(&mut self, finding: Finding<'i>) -> Option<Design> {
        match (self, finding) {
            (Prover::Cable(prover), Finding::Cable(finding)) => return prover.absorb(*finding),
            (Prover::Build(prover), Finding::Build(finding)) => prover.absorb(finding),
            _ => unreachable!("a finding returns to the prover that gave its job"),
        }
        None
    }

    pub fn proof(&self) -> Proof {
        let blank = Proof { bound: self.bound(), ..Proof::default() };
        match self {
            Prover::Cable(prover) => Proof { cable: prover.proof(), ..blank },
            Prover::Build(prover) => Proof { build: prover.proof(), ..blank },
        }
    }
}

impl Proof {
    pub fn proofs(&self) -> usize {
        self.cable.proofs() + self.build.proofs()
    }

    pub fn certificate(&self, problem: &Problem) -> Certificate {
        match problem.prices() {
            None => self.cable.certificate(problem),
            Some(prices) => Certificate::of_build_cost(problem, prices, self.build.evidence()),
        }
    }
}
