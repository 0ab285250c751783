//! The first half of a move: cut a few runs of towers out of one neighbourhood.
//!
//! This follows string removal (Christiaens and Vanden Berghe, 2020), but a run may stay in one piece and may keep
//! its chains. Putting pieces back then also moves segments, swaps tails, re-anchors chains, turns a chain into part
//! of a loop and moves a loop to another hub.

use crate::anytime::Rng;
use crate::solve::cable::state::{LinkedDesign, NONE, Node, Piece, Role};

/// How many runs one ruin cuts. More reaches farther in one move, but each move is slower and fails more often.
const MIN_RUNS: usize = 2;
const MAX_RUNS: usize = 6;
/// The longest ordinary run, with the same trade.
const SHORT_RUN: usize = 6;
/// The longest run, and the share of ruins that cut such runs. They change a loop's outline, but seldom succeed.
const LONG_RUN: usize = 30;
const LONG_RUINS: f64 = 0.12;
/// The chance that an arc of a long run breaks. Unbroken runs are quick to place, and keep what is good in them.
const LONG_SHATTER: f64 = 0.03;
/// The share of short ruins that break every arc. The others break half, and so move short segments whole.
const FULL_SHATTER: f64 = 0.9;
/// How easily a chain breaks, relative to the run that it hung from.
const CHAIN_SHATTER: f64 = 0.64;
/// The chance that an anchor keeps its chains. That is quicker, but ties the anchor to loops.
const KEEP_CHAINS: f64 = 0.83;
/// The chance to pass over a loop or chain that was cut already, which spreads a ruin over several.
const SPREAD: f64 = 0.47;
/// The share of runs that end at the tower near the centre, which is what exchanging tails needs.
const ONE_SIDED: f64 = 0.95;

/// What a ruin leaves to be put back.
#[derive(Default)]
pub(crate) struct Removed {
    pub pieces: Vec<Piece>,
    /// Where runs of loops were cut out. These arcs are long, so neighbour lists may miss them.
    pub gaps: Vec<Node>,
}

#[inline(always)]
pub(crate) fn ruin(network: &mut LinkedDesign, centre: Node, rng: &mut Rng, removed: &mut Removed) {
    removed.pieces.clear();
    removed.gaps.clear();
    let subproblem = network.subproblem;
    let runs = MIN_RUNS + rng.below(MAX_RUNS - MIN_RUNS + 1);
    let long = rng.chance(LONG_RUINS);
    let longest = if long { subproblem.loop_towers.min(LONG_RUN) } else { SHORT_RUN };
    let shatter = if long {
        LONG_SHATTER
    } else if rng.chance(FULL_SHATTER) {
        1.0
    } else {
        0.5
    };
    let keep_chains = if long { 1.0 } else { KEEP_CHAINS };
    let mut ruined = [NONE; MAX_RUNS];
    let mut done = 0;
    for &tower in &subproblem.near[usize::from(centre)].around {
        let links = network.at(tower);
        if links.role == Role::Absent || (ruined.contains(&links.group) && rng.chance(SPREAD)) {
            continue;
        }
        ruined[done] = links.group;
        let on_loop = links.role == Role::OnLoop;
        let run = run_through(network, tower, 1 + rng.below(longest), rng);
        if on_loop {
            removed.gaps.push(network.at(run.first).prev);
        }
        network.cut(run);
        if on_loop && subproblem.max_chain > 0 {
            drop_chains(network, run, keep_chains, shatter * CHAIN_SHATTER, rng, removed);
        }
        crumble(network, run, shatter, rng, removed);
        done += 1;
        if done == runs {
            break;
        }
    }
}

/// Breaks what a ruin has left into single towers without chains.
pub(crate) fn shatter(network: &mut LinkedDesign, rng: &mut Rng, removed: &mut Removed) {
    for piece in std::mem::take(&mut removed.pieces) {
        drop_chains(network, piece, 0.0, 1.0, rng, removed);
        crumble(network, piece, 1.0, rng, removed);
    }
}

/// A run of up to `towers` towers that holds `tower`.
#[inline(always)]
fn run_through(network: &LinkedDesign, tower: Node, towers: usize, rng: &mut Rng) -> Piece {
    let mut run = Piece::single(tower);
    let behind = if rng.chance(ONE_SIDED) { rng.below(2) * (towers - 1) } else { rng.below(towers) };
    for _ in 0..behind {
        let links = network.at(run.first);
        if links.group == run.first || !network.is_tower(links.prev) {
            break;
        }
        (run.first, run.towers) = (links.prev, run.towers + 1);
    }
    for _ in behind + 1..towers {
        let next = network.at(run.last).next;
        if !network.is_tower(next) {
            break;
        }
        (run.last, run.towers) = (next, run.towers + 1);
    }
    run
}

/// Cuts the chains off the anchors of a run, sparing each anchor with probability `keep`.
#[inline(always)]
fn drop_chains(network: &mut LinkedDesign, run: Piece, keep: f64, shatter: f64, rng: &mut Rng, removed: &mut Removed) {
    let mut anchor = run.first;
    for _ in 0..run.towers {
        if network.at(anchor).first_chain != NONE && !rng.chance(keep) {
            while let head = network.at(anchor).first_chain
                && head != NONE
            {
                let chain = network.tail(head);
                network.cut(chain);
                crumble(network, chain, shatter, rng, removed);
            }
        }
        anchor = network.at(anchor).next;
    }
}

/// Breaks each arc of a run with probability `shatter`.
#[inline(always)]
fn crumble(network: &mut LinkedDesign, mut run: Piece, shatter: f64, rng: &mut Rng, removed: &mut Removed) {
    let (mut node, mut towers) = (run.first, 1);
    while node != run.last {
        if rng.chance(shatter) {
            let (piece, rest) = network.split(run, node, towers);
            removed.pieces.push(piece);
            (run, towers) = (rest, 0);
        }
        (node, towers) = (network.at(node).next, towers + 1);
    }
    removed.pieces.push(run);
}
