//! Routes each loop so that it passes through no duct twice, wherever the streets allow.
//!
//! Legs negotiate for ducts, after PathFinder (McMurchie and Ebeling, 1995): a duct that the loop already uses is dear,
//! and dearer each round in which it stays shared, until one of the legs gives way.

use rustc_hash::FxHashMap;

use crate::anytime::Interrupted;
use crate::check::{loop_reaches, uses};
use crate::problem::{Cost, Design, Leg, Problem, measure};
use crate::streets::{Exit, Graph, Weight};

const ROUNDS: usize = 10;
/// The toll on a duct that the loop uses already, in the first round, as a multiple of its cost and in metres of
/// street. It doubles each round.
const TOLL_FACTOR: f64 = 2.0;
const TOLL_METRES: f64 = 20.0;
/// The share of each round's toll that stays on a shared duct, so that two legs cannot block each other for good.
const LINGERING: f64 = 0.1;

/// A design on its cheapest routes, with its loops routed apart. Locked lines stay, and so does a loop whose fibres would
/// become too long.
pub(crate) fn route_apart(problem: &Problem, cheapest: &Design, interrupted: Interrupted<'_>) -> Design {
    let (mut apart, Some(graph)) = (cheapest.clone(), problem.graph()) else { return cheapest.clone() };
    let free = cheapest.cables().filter(|cable| cable.chain.is_none() && !problem.locks.has_line_of(cable));
    let (indices, mut loops): (Vec<usize>, Vec<Vec<Leg>>) = free.map(|cable| (cable.ring, cable.legs.into())).unzip();
    negotiate(graph, &mut loops, problem.constraints.max_loop_length, interrupted);
    for (index, legs) in indices.into_iter().zip(loops) {
        let ring = &mut apart.loops[index];
        let direct = std::mem::replace(&mut ring.legs, legs);
        if let Some(limit) = problem.constraints.max_reach
            && loop_reaches(problem, ring, &graph.all).iter().any(|reach| reach.longest() > limit as f64)
        {
            ring.legs = direct;
        }
    }
    apart
}

fn negotiate(ducts: &Graph, loops: &mut [Vec<Leg>], longest: Option<Cost>, interrupted: Interrupted<'_>) {
    // There is no way round a bridge, and a toll on one would only send the search through all the other streets.
    let is_bridge = ducts.unavoidable();
    let [cost, metres] = measure(&ducts.all, 0..ducts.all.len() as u32);
    let shared = |legs: &[Leg]| -> FxHashMap<u32, Vec<usize>> {
        uses(legs).into_iter().filter(|(duct, legs)| legs.len() > 1 && !is_bridge[*duct as usize]).collect()
    };
    // Metres times the towers that a cut there disconnects, and then the cost.
    let badness = |legs: &[Leg]| {
        let risk = |(duct, legs): (u32, Vec<usize>)| {
            (ducts.all[duct as usize].weight.metres() + 1.0) * (legs[legs.len() - 1] - legs[0]) as f64
        };
        let [cost, metres] = measure(&ducts.all, legs.iter().flat_map(|leg| leg.ducts.iter().copied()));
        let is_too_long = longest.is_some_and(|longest| metres > longest as f64);
        (is_too_long, shared(legs).into_iter().map(risk).sum::<f64>() as u64, cost as u64)
    };
    let mut trials: Vec<_> = loops.iter().map(|best| (best.clone(), FxHashMap::<u32, f64>::default())).collect();
    // Every loop gets its first rounds before any gets its last, in case the time runs out.
    for round in 0..ROUNDS {
        let toll = |duct: u32| {
            (TOLL_FACTOR * ducts.all[duct as usize].weight.exact_cost() + TOLL_METRES * cost / metres.max(1.0))
                * 2f64.powi(round as i32)
        };
        for (best, (legs, lingering)) in loops.iter_mut().zip(&mut trials) {
            let mut taken: FxHashMap<u32, usize> =
                uses(legs).into_iter().map(|(duct, legs)| (duct, legs.len())).collect();
            for leg in legs.iter_mut() {
                if leg.ducts.iter().any(|duct| taken[duct] > 1 && !is_bridge[*duct as usize]) && !interrupted() {
                    for &duct in &leg.ducts {
                        *taken.entry(duct).or_default() -= 1;
                    }
                    let weigh = |exit: &Exit| {
                        let others = taken
                            .get(&exit.duct)
                            .filter(|_| !is_bridge[exit.duct as usize])
                            .map_or(0.0, |&count| count as f64 * toll(exit.duct));
                        exit.weight.plus(Weight::toll(others + lingering.get(&exit.duct).unwrap_or(&0.0)))
                    };
                    leg.ducts = ducts.route(leg.from.0, leg.to.0, weigh);
                    leg.ducts.iter().for_each(|&duct| *taken.entry(duct).or_default() += 1);
                }
            }
            shared(legs).into_keys().for_each(|duct| *lingering.entry(duct).or_default() += LINGERING * toll(duct));
            let ((is_too_long, risk, cost), (_, old_risk, old_cost)) = (badness(legs), badness(best));
            if !is_too_long && (risk, cost) < (old_risk, old_cost) {
                best.clone_from(legs);
            }
        }
    }
}
