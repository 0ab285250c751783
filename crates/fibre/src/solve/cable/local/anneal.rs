//! The local core: simulated annealing (Kirkpatrick, Gelatt and Vecchi, 1983) over three kinds of move.
//!
//! Full loops would block most moves, so a loop may hold too much for a while, at a price that adapts (Vidal and others,
//! 2012). Only states within the limits count as results.

use super::detour::detour;
use super::recreate::recreate;
use super::rehang::rehang;
use super::ruin::{Removed, ruin};
use crate::anytime::{Attempt, Interrupted, Rng};
use crate::problem::Cost;
use crate::solve::cable::state::{LinkedDesign, Links, Node, Penalty, Solution, loops_of};

/// The work between two steps of the temperature. Work is counted in moves, each worth about one ruin and recreate.
const BATCH: u64 = 32;
/// Batches between two looks at the clock.
const CLOCK_BATCHES: u64 = 4;
/// What a batch consists of, where there are chains. Ruins reach farthest, and the others are far quicker.
const RUINS: usize = 12;
const DETOURS: usize = 52;
const REHANGS: usize = 48;
/// The last temperature, in units of the problem's scale. Colder polishes more and explores less.
const COLD: f64 = 0.025;
/// The price of one tower too many, at first and at least, in units of the problem's scale. Lower frees more moves, and
/// leaves more to repair.
const FIRST_PRICE: f64 = 0.4;
const LEAST_PRICE: f64 = 0.25;
/// The price rises while the excess is above this share of the load, which falls to nothing by `SETTLED` of the anneal.
const EXCESS: f64 = 0.01;
const SETTLED: f64 = 0.9;
/// How quickly the price follows. Quicker keeps closer to the limits, and unsettles the search.
const ADAPTATION: f64 = 0.5;
/// An excess that is left at the end gets so many batches more, each at this many times the price before.
const REPAIRS: usize = 60;
const REPAIR_RISE: f64 = 1.15;

/// How long to anneal, and from which temperature, in units of the problem's scale.
#[derive(Clone, Copy)]
pub(crate) struct Cooling {
    pub moves: u64,
    pub hot: f64,
}

#[derive(Clone, Copy)]
enum Move {
    Ruin,
    Detour,
    Rehang,
}

const NAMES: [&str; 3] = ["cable: ruin and recreate", "cable: detour", "cable: rehang"];

struct Annealer<'a, 'p> {
    network: &'a mut LinkedDesign<'p>,
    rng: &'a mut Rng,
    removed: Removed,
    /// Each kind of move, how many a batch has, and how far it has come through the centres.
    sweeps: [(Move, usize, usize); 3],
    best_cost: Cost,
    /// The best state is copied only when the search is about to leave it.
    at_best: bool,
    best_links: Vec<Links>,
}

/// [`anneal`], with moves centred anywhere.
pub(crate) fn anneal_all(
    mut network: LinkedDesign<'_>,
    cooling: Cooling,
    rng: &mut Rng,
    interrupted: Interrupted<'_>,
) -> Solution {
    let everywhere: Vec<Node> = (0..network.subproblem.towers as Node).collect();
    anneal(&mut network, &everywhere, cooling, rng, interrupted)
}

/// Anneals `network`, which must keep to the limits, and returns the best solution seen. Moves go through `centres` in
/// order, which keeps their part of the matrix in cache.
pub(crate) fn anneal(
    network: &mut LinkedDesign<'_>,
    centres: &[Node],
    cooling: Cooling,
    rng: &mut Rng,
    interrupted: Interrupted<'_>,
) -> Solution {
    let best = cool(network, centres, cooling, true, rng, interrupted);
    if network.excess == 0 {
        return best;
    }
    // Where demands fit in only a few ways, there may be no way back from an excess.
    cool(&mut LinkedDesign::of(network.subproblem, &best.loops), centres, cooling, false, rng, interrupted)
}

fn cool(
    network: &mut LinkedDesign<'_>,
    centres: &[Node],
    cooling: Cooling,
    allows_excess: bool,
    rng: &mut Rng,
    interrupted: Interrupted<'_>,
) -> Solution {
    let subproblem = network.subproblem;
    let counts = if subproblem.max_chain > 0 { [RUINS, DETOURS, REHANGS] } else { [BATCH as usize, 0, 0] };
    let sweeps =
        [Move::Ruin, Move::Detour, Move::Rehang].map(|kind| (kind, counts[kind as usize], rng.below(centres.len())));
    let (best_cost, removed) = (network.cost, Removed::default());
    let mut annealer = Annealer { network, rng, removed, sweeps, best_cost, at_best: true, best_links: Vec::new() };
    let batches = cooling.moves.div_ceil(BATCH);
    let cooling_rate = (COLD / cooling.hot).powf(1.0 / batches as f64);
    let price_step = 1.0 + ADAPTATION / (batches as f64).sqrt();
    let first_allowance = EXCESS * subproblem.mean_demand * centres.len() as f64;
    let (mut temperature, mut price) = (cooling.hot * subproblem.scale, FIRST_PRICE);
    for number in (0..batches).take_while(|number| number % CLOCK_BATCHES != 0 || !interrupted()) {
        let allowance = first_allowance * (1.0 - number as f64 / batches as f64 / SETTLED).max(0.0);
        let is_over = annealer.network.excess as f64 > allowance;
        price = if is_over { price * price_step } else { (price / price_step).max(LEAST_PRICE) };
        let penalty = if allows_excess { Penalty::new(subproblem, price) } else { Penalty::FORBIDDEN };
        batch(&mut annealer, centres, temperature, penalty);
        temperature *= cooling_rate;
    }
    for _ in 0..REPAIRS {
        let network = &*annealer.network;
        if network.excess == 0 {
            break;
        }
        let is_overloaded = |&tower: &Node| network.at(network.at(tower).group).room < 0;
        let mut centres: Vec<Node> = (0..subproblem.towers as Node).filter(is_overloaded).collect();
        annealer.rng.shuffle(&mut centres);
        price *= REPAIR_RISE;
        batch(&mut annealer, &centres, temperature, Penalty::new(subproblem, price));
    }
    let links = if annealer.at_best { annealer.network.links() } else { &annealer.best_links };
    Solution { loops: loops_of(subproblem, links), cost: annealer.best_cost }
}

#[multiversion::multiversion(targets("x86_64+avx2+bmi1+bmi2+fma"))]
fn batch(annealer: &mut Annealer<'_, '_>, centres: &[Node], temperature: f64, penalty: Penalty) {
    let Annealer { network, rng, removed, sweeps, best_cost, at_best, best_links } = annealer;
    let (network, rng) = (&mut **network, &mut **rng);
    network.penalty = penalty;
    for (kind, count, place) in sweeps {
        for _ in 0..*count {
            *place = if *place + 1 < centres.len() { *place + 1 } else { 0 };
            let (centre, before) = (centres[*place], network.cost);
            let (attempt, penalised) = (Attempt::start(), network.penalised_cost());
            let ceiling = penalised + (temperature * rng.exponential()) as Cost;
            let is_made = match kind {
                Move::Ruin => {
                    ruin(network, centre, rng, removed);
                    recreate(network, removed, ceiling, rng)
                }
                Move::Detour => detour(network, centre, ceiling, rng, removed),
                Move::Rehang => rehang(network, centre, ceiling, rng),
            };
            let is_kept = is_made && network.changed_loops_fit();
            let gain = || if is_kept { (penalised - network.penalised_cost()) as f64 } else { 0.0 };
            attempt.end(NAMES[*kind as usize], gain);
            if !is_kept {
                network.roll_back();
                continue;
            }
            if *at_best && (network.cost > before || network.excess > 0) {
                network.remember(best_links);
            }
            network.commit();
            *at_best = network.cost <= *best_cost && network.excess == 0;
            if *at_best {
                *best_cost = network.cost;
            }
        }
    }
}
