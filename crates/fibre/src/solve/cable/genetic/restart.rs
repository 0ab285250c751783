//! One population, from its founding to its convergence, sized to its share of the budget.

use std::sync::Arc;

use super::population::{Member, Population};
use crate::solve::cable::state::Subproblem;

/// The first restart's moves per tower. Shorter gives a good design sooner, and wastes less when a longer one follows.
const FIRST_LENGTH: u64 = 2000;
/// Each later restart is this many times all before it, and takes the rest if that is under this many times itself.
const GROWTH: u64 = 3;
/// The moves per tower for which the [`Shape`]s below were tuned.
const TUNED_LENGTH: f64 = 1500.0;
/// With chains, many quick founders do best, since partition crossover repairs their details.
const WITH_CHAINS: Shape = Shape { members: 12.0, founder_depth: 17.0, child_depth: 15.0 };
/// Without chains, full loops make crossing hard, and a few slowly cooled founders do best.
const WITHOUT_CHAINS: Shape = Shape { members: 3.0, founder_depth: 360.0, child_depth: 35.0 };
/// How the population and the anneals grow with the restart's length; the rest buys more generations.
const MEMBERS_EXPONENT: f64 = 0.38;
const DEPTH_EXPONENT: f64 = 0.3;
/// Beyond this, comparing members costs more than their variety is worth.
const MAX_MEMBERS: f64 = 300.0;
/// The most of a restart that founding may take, so that a short one still has time to cross.
const MAX_FOUNDING: f64 = 0.75;
/// How far apart members are kept at first, as a share of the founders' spread. More explores, less converges.
const RADIUS: f64 = 0.35;

/// A population's size, and the moves per tower of its anneals.
#[derive(Clone, Copy, Default)]
pub(crate) struct Shape {
    pub members: f64,
    pub founder_depth: f64,
    pub child_depth: f64,
}

#[derive(Default)]
pub(crate) struct Restart {
    pub number: usize,
    pub population: Population,
    pub shape: Shape,
    pub founders_left: usize,
    pub met_champions: bool,
    /// Its share of the moves, and how much of that is over. The last restart has whatever is left.
    pub length: u64,
    pub progress: f64,
    is_last: bool,
    /// The moves spent before it.
    start: u64,
    /// How far apart its founders were.
    spread: f64,
}

impl Restart {
    /// The restart after this one, when `spent` moves are spent and `left` are left.
    pub fn successor(&self, subproblem: &Subproblem, spent: u64, left: u64) -> Restart {
        let wanted = (FIRST_LENGTH * subproblem.towers as u64).max(GROWTH * spent);
        let is_last = left / GROWTH < wanted;
        let length = if is_last { left } else { wanted };
        let per_tower = length as f64 / subproblem.towers as f64;
        let tuned = if subproblem.max_chain > 0 { WITH_CHAINS } else { WITHOUT_CHAINS };
        let members =
            (tuned.members * (per_tower / TUNED_LENGTH).powf(MEMBERS_EXPONENT)).clamp(2.0, MAX_MEMBERS).round();
        let deeper = (per_tower / TUNED_LENGTH).powf(DEPTH_EXPONENT);
        let founder_depth = (tuned.founder_depth * deeper).min(MAX_FOUNDING * per_tower / members);
        let shape = Shape { members, founder_depth, child_depth: (tuned.child_depth * deeper).max(1.0) };
        Restart {
            number: self.number + 1,
            shape,
            founders_left: members as usize,
            start: spent,
            length,
            is_last,
            ..Restart::default()
        }
    }

    /// Brings the progress up to date, and says whether the restart goes on.
    pub fn advance(&mut self, spent: u64, left: u64) -> bool {
        let used = spent - self.start;
        if self.is_last {
            self.length = used.saturating_add(left).saturating_add(1);
        }
        self.progress = used as f64 / self.length as f64;
        used < self.length
    }

    pub fn admit(&mut self, member: Arc<Member>) {
        let (capacity, radius) = (self.shape.members as usize, self.spread * RADIUS * (1.0 - self.progress));
        self.population.admit(member, capacity, radius as u16);
        if self.spread == 0.0 && self.population.size() == capacity {
            self.spread = self.population.spread();
        }
    }
}
