//! Several instances that share one budget.

use super::report::History;
use super::search::{Job, Offspring, Search};
use super::{Cost, Instance};
use crate::anytime::{Interrupted, Work};

/// An instance's share of the budget is its count of towers to this power: small ones settle far sooner.
const NEED_EXPONENT: f64 = 1.5;

/// The work on one instance.
pub(super) struct Entry {
    pub search: Search,
    pub history: History,
    /// The cost of the design in the output folder, which an earlier run may have left.
    pub stored: Cost,
    need: f64,
    spent: u64,
}

impl Entry {
    pub fn new(instance: &Instance, search: Search, moment: f64) -> Entry {
        let history = History { costs: vec![(moment, search.cost())], ..History::default() };
        let need = (instance.towers().count() as f64).powf(NEED_EXPONENT);
        Entry { search, history, stored: Cost::MAX, need, spent: 0 }
    }

    pub fn cost(&self) -> Cost {
        self.search.cost().min(self.stored)
    }

    /// Whether a better design may exist.
    fn is_open(&self) -> bool {
        self.cost() > 0
    }
}

pub(super) struct Portfolio {
    pub entries: Vec<Entry>,
    pub target: Option<Cost>,
}

impl Portfolio {
    pub fn cost(&self) -> Cost {
        self.entries.iter().map(Entry::cost).sum()
    }
}

impl Work for Portfolio {
    type Job = (usize, Job);
    type Done = (usize, Offspring);
    const SPEED: f64 = 700_000.0;

    fn next(&mut self, left: u64) -> Option<Self::Job> {
        if self.target.is_some_and(|target| self.cost() <= target) {
            return None;
        }
        let open = || self.entries.iter().enumerate().filter(|(_, entry)| entry.is_open());
        let served = |entry: &Entry| (entry.spent + 1) as f64 / entry.need;
        let (index, neediest) = open().min_by(|(_, a), (_, b)| served(a).total_cmp(&served(b)))?;
        let share = neediest.need / open().map(|(_, entry)| entry.need).sum::<f64>();
        Some((index, self.entries[index].search.next((left as f64 * share) as u64)))
    }

    fn run((index, job): Self::Job, interrupted: Interrupted<'_>) -> (Self::Done, u64) {
        let (offspring, moves) = job.run(interrupted);
        ((index, offspring), moves)
    }

    fn absorb(&mut self, (index, offspring): Self::Done, moves: u64, moment: f64) {
        let entry = &mut self.entries[index];
        let before = entry.search.cost();
        entry.spent += moves;
        entry.search.absorb(offspring, moves);
        if entry.search.cost() < before {
            entry.history.costs.push((moment, entry.search.cost()));
        }
    }
}
