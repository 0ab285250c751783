//! Inserts the towers that a network lacks.

use super::network::{Network, Piece, Role};
use super::problem::{Node, Problem, Solution};
use super::recreate::{every_place, likely_place};
use crate::anytime::Dice;
use crate::fibre::Site;

/// Under tight constraints, a first solution is tried for about this many insertions, in ever new orders.
const PATIENCE: usize = 50_000;
const MAX_ATTEMPTS: usize = 500;

/// Inserts every absent tower, in random order, and returns those for which there is no place. Without a planner's
/// constraints there are none, if the problem admits a design.
pub(super) fn complete(network: &mut Network, dice: &mut Dice) -> Vec<Node> {
    let mut absent: Vec<Node> =
        (0..network.problem.towers as Node).filter(|&tower| network.at(tower).role == Role::Absent).collect();
    dice.shuffle(&mut absent);
    absent.sort_by_key(|&tower| !network.at(tower).stays_on_loop);
    // A tower that is too far for any loop can hang from one once there is one.
    for _ in 0..2 {
        absent.retain(|&tower| !insert(network, tower));
    }
    absent
}

fn insert(network: &mut Network, tower: Node) -> bool {
    let settles = |network: &mut Network, place| {
        network.splice(Piece::single(tower), place);
        let fits = network.changed_loops_fit();
        if fits {
            network.commit()
        } else {
            network.roll_back()
        };
        fits
    };
    likely_place(network, tower).is_some_and(|place| settles(network, place))
        || every_place(network, tower).into_iter().any(|place| settles(network, place))
}

/// A first solution, by greedy insertion; or the fewest towers that were left without a place, in the outer numbering.
pub(super) fn first_solution(problem: &Problem, dice: &mut Dice) -> Result<Solution, Vec<Site>> {
    let mut fewest: Option<Vec<Node>> = None;
    for _ in 0..(PATIENCE / problem.towers.max(1)).clamp(2, MAX_ATTEMPTS) {
        let mut network = Network::empty(problem);
        let stranded = complete(&mut network, dice);
        if stranded.is_empty() {
            return Ok(network.solution());
        }
        fewest = fewest.into_iter().chain([stranded]).min_by_key(Vec::len);
    }
    Err(fewest.into_iter().flatten().map(|tower| problem.outer[usize::from(tower)]).collect())
}
