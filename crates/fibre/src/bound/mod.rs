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
use super::model::{Cost, Design, Instance};
use crate::anytime::Interrupted;

/// The proof for one instance, by its objective.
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
pub(crate) struct Draft {
    /// What the checker should confirm.
    pub bound: Cost,
    cable: tree::Draft,
    build: trench::Draft,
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
    /// Whether there is a method for an instance of this size.
    pub fn can_handle(instance: &Instance) -> bool {
        instance.prices().is_some() || tree::Prover::can_handle(instance)
    }

    pub fn new(instance: &'i Instance) -> Prover<'i> {
        match instance.prices() {
            None => Prover::Cable(tree::Prover::new(instance)),
            Some(prices) => Prover::Build(trench::Prover::new(instance, prices)),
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
            Prover::Build(prover) => prover.draft().proofs(),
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

    pub fn draft(&self) -> Draft {
        let blank = Draft { bound: self.bound(), ..Draft::default() };
        match self {
            Prover::Cable(prover) => Draft { cable: prover.draft(), ..blank },
            Prover::Build(prover) => Draft { build: prover.draft(), ..blank },
        }
    }
}

impl Draft {
    pub fn proofs(&self) -> usize {
        self.cable.proofs() + self.build.proofs()
    }

    pub fn certificate(&self, instance: &Instance) -> Certificate {
        match instance.prices() {
            None => self.cable.certificate(instance),
            Some(prices) => Certificate::of_build_cost(instance, prices, self.build.evidence()),
        }
    }
}
