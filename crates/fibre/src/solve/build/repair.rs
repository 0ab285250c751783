//! A first valid layout, where limits on ports, length or loops keep the first one laid from being that.

use super::cables::{Districts, Layout, Plan, Purpose, lay};
use super::trench::TrenchSearch;
use crate::anytime::{Budget, Interrupted, Rng};

/// A valid layout is looked for with this much work even past the budget: so much, and so much for each tower.
const LEAST_WORK: u64 = 300_000;
const WORK_PER_TOWER: u64 = 300;
/// Mending ends after so many jobs in a row that gained nothing.
const STALE_JOBS: usize = 8;

pub(crate) struct Repair<'a> {
    pub budget: &'a Budget,
    pub is_late: Interrupted<'a>,
    pub rng: &'a mut Rng,
    pub spent: u64,
    /// Whether there is a valid layout already, so that mending is not worth the whole budget.
    pub has_fallback: bool,
}

impl Repair<'_> {
    fn is_over(&self, layout: &Layout) -> bool {
        // A layout that is only over the outage limit will be saved, and needs time to be made cheaper.
        let parts = if layout.totals().other_excess() == 0 { 2 } else { 1 };
        let is_spent = self.budget.time_limit().is_some_and(|limit| self.budget.elapsed() >= limit / parts)
            || self.budget.iteration_limit().is_some_and(|limit| self.spent >= limit / u64::from(parts));
        let least = LEAST_WORK + WORK_PER_TOWER * layout.occupancy.model.towers.len() as u64;
        self.budget.stop().is_requested()
            || (self.is_late)()
            || if self.has_fallback {
                self.spent > least || (is_spent && self.spent > 0)
            } else {
                is_spent && self.spent > least
            }
    }

    /// Works on what is at fault until nothing is, or it gains no more.
    pub fn mend(&mut self, layout: Layout) -> Layout {
        let mut districts = Districts::new(layout, self.rng.fork());
        self.mend_in(&mut districts);
        districts.layout
    }

    pub fn mend_in(&mut self, districts: &mut Districts) {
        let mut stale = 0;
        let has_towers = !districts.layout.occupancy.model.towers.is_empty();
        while has_towers && !districts.layout.is_valid() && stale < STALE_JOBS && !self.is_over(&districts.layout) {
            let excess = districts.layout.totals().excess;
            let (done, work) = districts.next(u64::MAX).run(true, self.is_late);
            districts.absorb(done);
            stale = if districts.layout.totals().excess < excess { 0 } else { stale + 1 };
            self.spent += work;
        }
    }

    /// Mends a layout, and then new ones in an ever better trench. Returns the first that is valid, or else the nearest.
    pub fn insist(&mut self, first: Layout, plan: &Plan, trench: &mut TrenchSearch) -> Layout {
        let mut best = self.mend(first);
        while !best.is_valid() && !self.is_over(&best) && trench.has_choices() {
            let (done, work) = trench.next(LEAST_WORK).run(&|| self.budget.is_over());
            trench.absorb(done, work);
            let (next, laying) = lay(plan, &trench.trench.is_dug, Purpose::Validity, self.rng, self.is_late);
            self.spent += work + laying;

            best = next.map(|next| self.mend(next)).filter(|next| next.beats(&best)).unwrap_or(best);
            // Each attempt also gives the nearest miss another chance.
            best = self.mend(best);
        }
        best
    }
}
