//! One slice of the anneal: so many moves on one district, at one temperature. Routes may be overloaded meanwhile, at a
//! penalty that adapts as in HGS (Vidal, 2022), but for each route apart.

use super::cvrp::{MAX_FINE, Route};
use super::linked::{LinkedRoutes, PARTS};
use super::sisr::Sisr;
use super::swap_star::swap_star;
use super::two_opt_star::TwoOptStar;
use crate::anytime::{Attempt, Interrupted, Rng};

/// Moves between two looks at the clock and two steps of the penalty. Each batch works on so many neighbouring
/// customers, which keeps its distances in the cache.
const BATCH: u64 = 128;
const WINDOW: usize = 64;
/// The swaps and the exchanges of ends that are tried with each ruin. Most are refused at a glance.
const SWAPS: usize = 2;
const EXCHANGES: usize = 3;
/// The penalty is steered so that about this share of routes is overloaded, by steps of this factor.
const OVERLOADED: f64 = 0.008;
const STEERING: f64 = 0.1;
/// A slice that ends overloaded goes on at those routes with a penalty that grows by this factor, for so many batches.
const TIGHTENING: f64 = 1.2;
const MENDING_BATCHES: u64 = 100;

pub(crate) struct Slice {
    pub moves: u64,
    pub temperature: f64,
    /// Per route, of a unit of overload. They are steered as the slice goes.
    pub penalties: Vec<f64>,
    pub least_penalty: f64,
}

/// Returns routes within the capacity, unless the overload could not be mended; and the moves that it made.
pub(crate) fn anneal(
    linked: &mut LinkedRoutes<'_>,
    slice: &mut Slice,
    rng: &mut Rng,
    interrupted: Interrupted<'_>,
) -> (Option<Vec<Route>>, u64) {
    let (customers, mut moves, mut centres, mut routes) =
        (linked.district.sites() - 1, Default::default(), Vec::new(), Vec::new());
    let most = MAX_FINE as f64 / linked.district.capacity.max(1) as f64;
    let set = |linked: &mut LinkedRoutes<'_>, route: u16, penalty: f64| {
        linked.set_penalty(route, (penalty.min(most) * PARTS as f64).ceil() as i64)
    };
    slice.penalties.resize(usize::from(linked.routes), slice.penalties.iter().copied().fold(0.0, f64::max));
    (1..).zip(&slice.penalties).for_each(|(route, &penalty)| set(linked, route, penalty));
    let mut spent = 0;
    while spent < slice.moves && !interrupted() {
        let start = rng.below(customers);
        centres.clear();
        centres.extend((start..customers).chain(0..start).take(WINDOW).map(|index| index as u16 + 1));
        routes.clear();
        routes.extend(centres.iter().map(|&centre| linked.at(centre).route));
        routes.sort_unstable();
        routes.dedup();
        for &route in &routes {
            let penalty = &mut slice.penalties[usize::from(route) - 1];
            let step = if linked.load_of(route).excess > 0 { STEERING } else { -STEERING * OVERLOADED };
            *penalty = (*penalty * (1.0 + step)).max(slice.least_penalty).min(most);
            set(linked, route, *penalty);
        }
        batch(linked, &mut moves, &centres, slice.temperature, rng);
        spent += BATCH;
    }
    for _ in 0..MENDING_BATCHES {
        centres.clear();
        for route in 1..=linked.routes {
            if linked.load_of(route).excess > 0 {
                centres.extend(linked.onward(linked.marker(route)));
                set(linked, route, linked.load_of(route).penalty as f64 / PARTS as f64 * TIGHTENING);
            }
        }
        if centres.is_empty() {
            return (Some(linked.routes()), spent);
        }
        batch(linked, &mut moves, &centres, slice.temperature, rng);
        spent += BATCH;
    }
    (None, spent)
}

#[multiversion::multiversion(targets("x86_64+avx2+bmi1+bmi2+fma"))]
fn batch(
    linked: &mut LinkedRoutes<'_>,
    moves: &mut (Sisr, TwoOptStar),
    centres: &[u16],
    temperature: f64,
    rng: &mut Rng,
) {
    for _ in 0..BATCH {
        let slack = -(temperature * PARTS as f64 * f64::from((rng.unit() as f32).ln())) as i64;
        let (attempt, before) = (Attempt::start(), linked.cost());
        let is_accepted = moves.0.ruin_and_recreate(linked, rng.pick(centres), before + slack, rng);
        linked.settle(is_accepted);
        attempt.end("routing: ruin and recreate", || (before - linked.cost()) as f64);
        for _ in 0..SWAPS {
            let (attempt, before) = (Attempt::start(), linked.cost());
            let is_accepted = swap_star(linked, rng.pick(centres), before + slack, rng);
            linked.settle(is_accepted);
            attempt.end("routing: SWAP*", || (before - linked.cost()) as f64);
        }
        for _ in 0..EXCHANGES {
            let (attempt, before) = (Attempt::start(), linked.cost());
            if moves.1.exchange_ends(linked, rng.pick(centres), before + slack, rng) {
                linked.commit();
            }
            attempt.end("routing: 2-opt*", || (before - linked.cost()) as f64);
        }
    }
}
