//! The local core: simulated annealing over ruin-and-recreate moves.

use super::network::{Network, loops_of};
use super::problem::{Node, Solution};
use super::recreate::recreate;
use super::ruin::{Rubble, ruin};
use crate::anytime::Dice;
use crate::fibre::Cost;

/// Moves between two looks at the clock and two steps of the temperature.
const BATCH: u64 = 128;

/// A batch works on this many neighbouring centres. Fewer stay in cache better, but cool the network unevenly.
const WINDOW: usize = 32;

/// How long to anneal, and between which temperatures, in units of the problem's scale.
#[derive(Clone, Copy)]
pub(super) struct Cooling {
    pub moves: u64,
    pub hot: f64,
    pub cold: f64,
}

/// Anneals `network` and returns the best solution seen. Ruins are centred on `centres`.
#[multiversion::multiversion(targets("x86_64+avx2+bmi1+bmi2+fma"))]
pub(super) fn anneal(
    network: &mut Network<'_>,
    centres: &[Node],
    cooling: Cooling,
    dice: &mut Dice,
    interrupted: &dyn Fn() -> bool,
) -> Solution {
    let mut rubble = Rubble::default();
    let (mut best_cost, mut best_links) = (network.cost, Vec::new());
    let batches = cooling.moves.div_ceil(BATCH);
    let cooling_rate = (cooling.cold / cooling.hot).powf(1.0 / batches as f64);
    let mut temperature = cooling.hot * network.problem.scale;
    // The best state is copied only when the search is about to leave it for a worse one.
    let mut at_best = true;
    for _ in 0..batches {
        if interrupted() {
            break;
        }
        let window = WINDOW.min(centres.len());
        let start = dice.below(centres.len());
        for _ in 0..BATCH {
            let before = network.cost;
            let ceiling = before - (temperature * f64::from((dice.unit() as f32).ln())) as Cost;
            let centre = start + dice.below(window);
            let centre = centres[if centre < centres.len() { centre } else { centre - centres.len() }];
            ruin(network, centre, dice, &mut rubble);
            if !(recreate(network, &mut rubble, ceiling, dice) && network.changed_loops_fit()) {
                network.roll_back();
                continue;
            }
            if at_best && network.cost > before {
                network.remember(&mut best_links);
            }
            network.commit();
            at_best = network.cost <= best_cost;
            best_cost = best_cost.min(network.cost);
        }
        temperature *= cooling_rate;
    }
    if at_best {
        network.solution()
    } else {
        Solution { loops: loops_of(network.problem, &best_links), cost: best_cost }
    }
}
