//! An ejection chain (Glover, 1996) among the chains: a tower takes another's feeder, and that one looks for the next.

use std::hint::select_unpredictable;

use crate::anytime::Rng;
use crate::problem::Cost;
use crate::solve::cable::state::{LinkedDesign, NONE, Node, Piece, Place, Role};

/// The most towers that get a new feeder. Later steps seldom find one.
const MAX_EJECTIONS: usize = 4;
/// How many of its nearest feeders each tries. More finds more, more slowly.
const FEEDERS: usize = 6;
/// The noise in the choice of whom to eject, in units of the problem's scale. More tries a wider range.
const EJECTION_NOISE: f64 = 0.5;

/// Tries a new feeder for `centre`, and says whether the cost ends within `ceiling`.
#[inline(always)]
pub(crate) fn rehang(network: &mut LinkedDesign, centre: Node, ceiling: Cost, rng: &mut Rng) -> bool {
    let subproblem = network.subproblem;
    if network.at(centre).role != Role::OnChain {
        return false;
    }
    let (vacated, noise) = (network.at(centre).prev, (EJECTION_NOISE * subproblem.scale) as Cost);
    let (mut tower, mut budget) = (centre, ceiling - network.penalised_cost());
    let mut moves = [(NONE, NONE); MAX_EJECTIONS];
    for step in 0..MAX_EJECTIONS {
        let own = network.at(tower);
        budget += Cost::from(own.length_in);
        let (mut free, mut taken, mut bytes) = (Cost::MAX, Cost::MAX, rng.word());
        for &(feeder, length) in &subproblem.near[usize::from(tower)].inbound[..FEEDERS] {
            let (links, length) = (network.at(feeder), Cost::from(length));
            let is_allowed = (feeder != own.prev) & (links.group != own.group) & (length <= budget);
            let is_free = (links.role != Role::OnChain) | (links.next == subproblem.end()) | (feeder == vacated);
            let key = length - Cost::from(links.length_out) + (((bytes & 255) as Cost * noise) >> 8);
            bytes >>= 8;
            free = free.min(select_unpredictable(is_allowed & is_free, length << 16 | Cost::from(feeder), Cost::MAX));
            taken = taken.min(select_unpredictable(is_allowed & !is_free, key << 16 | Cost::from(feeder), Cost::MAX));
        }
        if free != Cost::MAX {
            moves[step] = (tower, free as Node);
            return apply(network, &moves[..=step]) && network.penalised_cost() <= ceiling;
        } else if taken == Cost::MAX {
            break;
        }
        let feeder = taken as Node;
        moves[step] = (tower, feeder);
        (budget, tower) = (budget - subproblem.distance(feeder, tower), network.at(feeder).next);
    }
    false
}

/// Moves each tower, with the rest of its chain, to its new feeder. Fails if they clash or a chain is full.
#[inline(always)]
fn apply(network: &mut LinkedDesign, moves: &[(Node, Node)]) -> bool {
    let mut tails = [(Piece::single(NONE), 0); MAX_EJECTIONS];
    for (&(tower, _), tail) in moves.iter().zip(&mut tails) {
        if network.at(tower).role == Role::Absent {
            return false;
        }
        let piece = network.tail(tower);
        *tail = (piece, network.cut(piece));
    }
    for (&(_, feeder), &(tail, load)) in moves.iter().zip(&tails).rev() {
        let links = network.at(feeder);
        match links.role {
            Role::OnLoop | Role::AnchorOnly => network.splice(tail, Place::Hanging(feeder)),
            Role::OnChain if network.at(links.group).room >= load => network.splice(tail, Place::After(feeder)),
            _ => return false,
        }
    }
    true
}
