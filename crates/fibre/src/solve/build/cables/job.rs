//! The work on one district: its loops are annealed as they are, or after some have been laid afresh.

use std::sync::Arc;

use super::anneal::Annealer;
use super::editor::{FREE, MAX_LOOPS};
use super::laid_loop::LaidLoop;
use super::lay::{Purpose, lay};
use super::layout::Layout;
use super::plan::Plan;
use crate::anytime::{Attempt, Interrupted, Rng};
use crate::problem::Site;
use crate::solve::build::network::NONE;

/// The work for each tower in the first annealing of fresh loops. Each next one has twice as much.
const FIRST_DEPTH: u64 = 200;
/// Fresh loops are given up once they are behind the old ones by this multiple of what the last annealing gained.
const HOPE: f64 = 1.5;

pub(crate) struct Job {
    pub(super) layout: Layout,
    pub(super) slots: Vec<usize>,
    /// Those of the slots whose loops are laid afresh. Their towers are then the focus.
    pub(super) relaid: Vec<usize>,
    pub(super) focus: Vec<Site>,
    pub(super) work: u64,
    pub(super) heat: f64,
    pub(super) rerouting: f64,
    pub(super) rate: f64,
    pub(super) rng: Rng,
}

pub(crate) struct Done {
    pub(super) slots: Vec<usize>,
    pub(super) change: Option<Change>,
}

/// The loops that were in a job's slots, those to replace them, and the job's whole layout with that done.
pub(super) struct Change {
    pub old: Vec<Arc<LaidLoop>>,
    pub new: Vec<Arc<LaidLoop>>,
    pub whole: Layout,
}

impl Job {
    /// The result, and the work that it took in moves. It `mends` by stopping as soon as no limit is broken.
    pub fn run(mut self, mends: bool, interrupted: Interrupted<'_>) -> (Done, u64) {
        let (attempt, before) = (Attempt::start(), self.layout.totals());
        let (slots, old) = (self.slots.clone(), self.laid_loops());
        let (name, work) = if self.relaid.is_empty() {
            ("layout job: district", self.anneal(self.work, mends, interrupted))
        } else {
            ("layout job: laid afresh", self.relay(interrupted))
        };
        let (after, occupancy) = (self.layout.totals(), &self.layout.occupancy);
        let is_better = occupancy.is_better(&after, &before) && (after.excess == 0 || before.excess > 0);
        attempt.end(name, || if is_better { before.net_above(&after, &occupancy.model, self.rate) } else { 0.0 });
        let change = is_better.then(|| Change { old, new: self.laid_loops(), whole: self.layout });
        (Done { slots, change }, work)
    }

    fn laid_loops(&self) -> Vec<Arc<LaidLoop>> {
        self.slots.iter().filter_map(|&slot| self.layout.slots[slot].clone()).collect()
    }

    /// Leaves the best loops that it met in the slots, and returns the work.
    fn anneal(&mut self, work: u64, mends: bool, interrupted: Interrupted<'_>) -> u64 {
        let mut editor = self.layout.editor();
        for tower in self.focus.iter().filter(|tower| self.layout.homes[tower.index()] == NONE) {
            editor.owners[tower.index()] = FREE;
        }
        for laid_loop in self.laid_loops() {
            editor.take(LaidLoop::clone(&laid_loop));
        }
        let mut annealer = Annealer {
            editor: &mut editor,
            focus: &self.focus,
            rerouting: self.rerouting,
            rate: self.rate,
            rng: &mut self.rng,
        };
        let (laid_loops, totals) = annealer.anneal(work, self.heat, mends, interrupted);
        if totals != self.layout.totals() {
            let new = laid_loops.into_iter().filter(|laid_loop| !laid_loop.is_empty()).map(Arc::new).collect();
            self.slots = self.layout.swap(&self.slots, new).1;
            debug_assert_eq!(self.layout.totals(), totals, "booking by differences must agree with booking afresh");
        }
        editor.work()
    }

    /// Lays loops afresh in the present trench, and anneals them for as long as they may overtake the old ones. This
    /// changes how many loops there are and of what sizes, which moving a few towers at a time seldom does.
    fn relay(&mut self, interrupted: Interrupted<'_>) -> u64 {
        let (before, model, mut base) =
            (self.layout.totals(), self.layout.occupancy.model.clone(), self.layout.clone());
        base.swap(&self.relaid, Vec::new());
        let plan = Plan { base, towers: self.focus.clone(), sketch: model.sketch.clone() };
        let (fresh, mut spent) = lay(&plan, &self.layout.is_dug(), Purpose::District, &mut self.rng, interrupted);
        let Some(fresh) = fresh.filter(Layout::is_valid) else { return spent };
        let mut slots: Vec<usize> = self.focus.iter().map(|tower| fresh.homes[tower.index()] as usize).collect();
        slots.extend(self.slots.iter().filter(|slot| !self.relaid.contains(slot)));
        slots.sort_unstable();
        slots.dedup();
        if slots.len() > MAX_LOOPS {
            return spent;
        }
        (self.layout, self.slots) = (fresh, slots);
        let mut work = (FIRST_DEPTH * self.focus.len() as u64).min(self.work);
        loop {
            let last = self.layout.totals();
            spent += self.anneal(work, false, interrupted);
            let now = self.layout.totals();
            let (behind, gain) = (now.above(&before, &model), last.above(&now, &model));
            if behind <= 0.0 || behind > HOPE * gain || spent > self.work || interrupted() {
                return spent;
            }
            work *= 2;
        }
    }
}
