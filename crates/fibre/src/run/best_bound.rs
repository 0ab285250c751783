//! The best checked certificate of one problem. A bound is reported only once it has passed through here.

use std::cell::OnceCell;
use std::time::{Duration, Instant};

use super::store::Store;
use crate::anytime::{Budget, MovedAside};
use crate::bound::Proof;
use crate::certificate::{Certificate, Certifier, value_budget};
use crate::error::Error;
use crate::problem::{Cost, Problem};

/// A check is followed by a pause this many times as long, and at least this share of the run so far.
const PAUSE_PER_CHECK: u32 = 10;
const PAUSE_SHARE: f64 = 0.1;
/// The last check is given this many times its expected length, and a pause for the prover to notice.
const LAST_CHECK_MARGIN: f64 = 1.5;
const NOTICE: Duration = Duration::from_millis(150);
/// Once the time is up or a stop is requested, checking goes on for this long. Longer keeps more of the proof.
const GRACE: Duration = Duration::from_millis(400);

pub(super) struct BestBound<'i> {
    problem: &'i Problem,
    certifier: Certifier<'i>,
    pub best: Option<Certificate>,
    pub is_saved: bool,
    /// What the prover expected of the last proof.
    expected: Option<Cost>,
    next_check: Duration,
    /// What working out one case last took, and writing out the evidence, and saving it.
    time_per_case: Duration,
    writing_out: Duration,
    saving: Duration,
    /// How many cases the prover had at the last check.
    seen: usize,
    /// When the budget was first seen to be over.
    ended: OnceCell<Instant>,
}

impl<'i> BestBound<'i> {
    pub fn new(problem: &'i Problem) -> BestBound<'i> {
        BestBound {
            problem,
            certifier: Certifier::new(problem),
            best: None,
            is_saved: false,
            expected: None,
            next_check: Duration::ZERO,
            time_per_case: Duration::ZERO,
            writing_out: Duration::ZERO,
            saving: Duration::ZERO,
            seen: 0,
            ended: OnceCell::new(),
        }
    }

    pub fn bound(&self) -> Option<Cost> {
        self.best.as_ref().map(|certificate| certificate.lower_bound)
    }

    /// The same, unless it is on the value left out, and so cannot be set beside a cost.
    pub fn on_cost(&self) -> Option<Cost> {
        self.bound().filter(|_| value_budget(self.problem).is_none())
    }

    /// Whether a proof that should prove `expected` would be news.
    pub fn wants(&self, expected: Cost) -> bool {
        Some(expected) > self.expected.max(self.bound())
    }

    pub fn is_rested(&self, budget: &Budget) -> bool {
        budget.elapsed() >= self.next_check
    }

    /// Whether the time that is left is needed to check and save a proof of this many cases. The checker remembers
    /// those that it has seen, but each new one may have replaced one of them.
    pub fn needs_the_rest(&self, budget: &Budget, cases: usize) -> bool {
        let unseen = (2 * cases.saturating_sub(self.seen) + 1).min(cases) + 1;
        let needed = (self.writing_out + self.saving + self.time_per_case * unseen as u32).mul_f64(LAST_CHECK_MARGIN);
        budget.time_left().is_some_and(|left| left < needed + NOTICE.min(budget.elapsed() / 10))
    }

    /// Checks a proof, and keeps it unless it proves less. After the budget's end, only as far as the grace allows.
    pub fn examine(&mut self, proof: &Proof, budget: &Budget) -> Result<(), Error> {
        let (started, ended, handling) = (Instant::now(), &self.ended, self.writing_out + self.saving);
        let is_late = || budget.is_over() && ended.get_or_init(Instant::now).elapsed() + handling > GRACE;
        if self.best.is_some() && is_late() {
            return Ok(());
        }
        let mut certificate = proof.certificate(self.problem);
        let written_out = started.elapsed();
        let worked_out = (self.certifier.certify(&mut certificate, &is_late))
            .map_err(|refusal| Error::Internal(format!("{}: {refusal}", self.problem.name)))?;
        if Some(certificate.lower_bound) >= self.bound() {
            (self.best, self.is_saved) = (Some(certificate), false);
        }
        self.expected = Some(proof.bound);
        self.time_per_case =
            (started.elapsed() - written_out).checked_div(worked_out as u32).unwrap_or(self.time_per_case);
        (self.writing_out, self.seen) = (written_out, proof.proofs());
        self.next_check = budget.elapsed()
            + (PAUSE_PER_CHECK * (started.elapsed() + self.saving)).max(budget.elapsed().mul_f64(PAUSE_SHARE));
        Ok(())
    }

    /// Saves the best certificate, or takes up a better one that is there.
    pub fn save(&mut self, store: &Store<'_>, on_moved: &mut dyn FnMut(MovedAside)) -> Result<(), Error> {
        if let Some(certificate) = self.best.take_if(|_| !self.is_saved) {
            let started = Instant::now();
            (self.best, self.is_saved) = (Some(store.offer_certificate(certificate, on_moved)?), true);
            self.saving = started.elapsed();
        }
        Ok(())
    }
}
