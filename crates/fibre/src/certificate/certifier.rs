//! The checker as a run uses it: again and again on a growing proof, and against the clock.

use std::collections::HashMap;
use std::hash::{BuildHasher, RandomState};

use super::dual_bound::case_bound;
use super::format::{Case, Certificate, Refusal};
use super::subject::survey;
use super::trench::{Reduction, proven_bound};
use super::verify::{check_subject, tree_bound};
use crate::anytime::Interrupted;
use crate::problem::{Cost, Problem};

pub(crate) struct Certifier<'i> {
    problem: &'i Problem,
    /// The fingerprint and the bound without evidence, which take a pass over every distance.
    survey: Option<(String, Cost)>,
    /// For build cost. It takes a dig in every duct.
    reduction: Option<Reduction<'i>>,
    /// The bound of each case of the last certificate, by a keyed hash of its rows and multipliers.
    known: HashMap<u64, Cost>,
    hasher: RandomState,
}

impl<'i> Certifier<'i> {
    pub fn new(problem: &'i Problem) -> Certifier<'i> {
        Certifier { problem, survey: None, reduction: None, known: HashMap::new(), hasher: RandomState::new() }
    }

    /// Completes a certificate with its subject and the bound that it proves. Once `interrupted`, the cases that are
    /// not yet worked out count for nothing. Also returns how many were worked out.
    pub fn certify(&mut self, certificate: &mut Certificate, interrupted: Interrupted<'_>) -> Result<usize, Refusal> {
        let problem = self.problem;
        if let Some((prices, evidence)) = problem.prices().zip(certificate.trench.as_ref()) {
            check_subject(problem, certificate)?;
            let reduction = self.reduction.get_or_insert_with(|| Reduction::new(problem, prices));
            certificate.lower_bound = proven_bound(reduction, evidence).map_err(Refusal)?;
            return Ok(1);
        }
        let (rows, tree) =
            certificate.rows.as_ref().zip(certificate.tree.as_ref()).ok_or_else(Refusal::without_evidence)?;
        let (fingerprint, floor) = self.survey.get_or_insert_with(|| survey(problem));
        let digests: Vec<u64> = rows.iter().map(|row| self.hasher.hash_one(row)).collect();
        let (earlier, mut worked_out) = (std::mem::take(&mut self.known), 0);
        let bound_of = |case: &Case| {
            let terms: Vec<_> = case.multipliers.iter().map(|&(row, multiplier)| (digests[row], multiplier)).collect();
            let key = self.hasher.hash_one(terms);
            let anew = || case_bound(problem, rows, case, interrupted).inspect(|_| worked_out += 1);
            earlier.get(&key).copied().or_else(anew).inspect(|&bound| _ = self.known.insert(key, bound))
        };
        certificate.lower_bound = tree_bound(problem, rows, tree, *floor, bound_of).map_err(Refusal)?;
        certificate.fingerprint.clone_from(fingerprint);
        Ok(worked_out)
    }
}
