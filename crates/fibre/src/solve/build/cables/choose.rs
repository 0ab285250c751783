//! Which towers a recreate serves, where some may be left out.

use super::editor::{Editor, FREE};
use super::insert::Policy;
use super::shed::{merit, savings};
use crate::anytime::Rng;
use crate::problem::Site;

/// The shares of recreates that put back every tower that they took out, that put back none, and that serve all that is
/// near. The rest weigh each tower by itself.
const KEEPING: f64 = 0.5;
const DROPPING: f64 = 0.1;
const GROWING: f64 = 0.2;
/// The ranges of how many times its value a tower may cost: as a rule, and when growing. The first tower of a group
/// pays the way for all.
const USUAL_APPETITE: [f64; 2] = [0.7, 3.0];
const GREAT_APPETITE: [f64; 2] = [2.0, 60.0];
/// The most towers that a move gives up to get back within the budget, and how much each may seem better at random.
const MOST_TRIMMED: usize = 10;
const TRIM_NOISE: f64 = 0.5;

pub(super) struct Appetite {
    /// Whether the towers that were served are put back at any price.
    pub keeps: bool,
    /// The mills that a place may cost for a mill of value.
    rate: f64,
}

impl Appetite {
    pub const ALL: Appetite = Appetite { keeps: true, rate: 0.0 };

    /// `rate` is the mills of cost that a mill of value is worth.
    pub fn draw(rate: f64, rng: &mut Rng) -> Appetite {
        let (kind, share) = (rng.unit(), rng.unit());
        let within = |[least, most]: [f64; 2]| rate * least * (most / least).powf(share);
        match kind {
            _ if kind < DROPPING => Appetite { keeps: false, rate: 0.0 },
            _ if kind < DROPPING + GROWING => Appetite { keeps: true, rate: within(GREAT_APPETITE) },
            _ => Appetite { keeps: kind > 1.0 - KEEPING, rate: within(USUAL_APPETITE) },
        }
    }

    pub fn is_none(&self) -> bool {
        self.rate == 0.0
    }
}

impl Editor {
    /// Serves an optional tower if some place is worth it.
    pub(super) fn offer(&mut self, tower: Site, appetite: &Appetite, policy: &Policy) {
        let terminal = self.model.terminal(tower);
        let ceiling =
            appetite.rate * terminal.value.unwrap_or(0) as f64 - (terminal.equipment + terminal.drop_cost) as f64;
        if ceiling >= 0.0 && self.owners[tower.index()] == FREE && !self.laid_loops.is_empty() {
            self.insert(tower, &Policy { insists: false, compares: false, ceiling, ..*policy });
        }
    }

    /// Gives up a few towers, while the loops are over the budget.
    pub(super) fn trim(&mut self, rng: &mut Rng) {
        for _ in 0..MOST_TRIMMED {
            let over @ 1.. = self.totals().over(self.occupancy.allowance) else { return };
            let (mut best, mut scanned) = (None::<(f64, usize, Site)>, 0);
            for (number, laid_loop) in self.laid_loops.iter().enumerate() {
                for (tower, saving, value) in savings(&self.occupancy, laid_loop) {
                    let merit = merit(saving, value, over) * (1.0 + TRIM_NOISE * rng.unit() * rng.unit());
                    if best.is_none_or(|best| merit > best.0) {
                        best = Some((merit, number, tower));
                    }
                    scanned += 8;
                }
            }
            self.occupancy.work += scanned;
            let Some((_, number, tower)) = best else { return };
            self.edit(number, |laid_loop| laid_loop.remove(tower, &mut Vec::new()));
        }
    }
}
