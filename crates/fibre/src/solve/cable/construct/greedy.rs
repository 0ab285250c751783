//! Cheapest insertion of the towers that a design lacks.

use crate::anytime::Rng;
use crate::error::Error;
use crate::problem::{Cost, Problem, Site};
use crate::solve::cable::local::{every_place, likely_place};
use crate::solve::cable::state::{LinkedDesign, Node, Piece, Role};

/// The surcharge on chains, in units of the problem's scale. Higher lays more loop, which is easier to undo than to add.
const CHAIN_TOLL: f64 = 1.4;

/// Inserts every absent tower, in random order, and returns those for which there is no place. Without a planner's
/// constraints there are none, if the problem admits a design.
pub(crate) fn complete(network: &mut LinkedDesign, rng: &mut Rng) -> Vec<Node> {
    let mut absent: Vec<Node> =
        (0..network.subproblem.towers as Node).filter(|&tower| network.at(tower).role == Role::Absent).collect();
    rng.shuffle(&mut absent);
    // Those with the least choice go first: the towers that need a loop, and of those the large before the small.
    let need = |tower: Node| network.at(tower).stays_on_loop.then(|| network.subproblem.demand(tower).checked_ilog2());
    absent.sort_by_key(|&tower| std::cmp::Reverse(need(tower)));
    // A tower that is too far for any loop can hang from one once there is one.
    for _ in 0..2 {
        absent.retain(|&tower| !insert(network, tower, usize::MAX));
    }
    absent
}

/// Puts a tower in the cheapest place that keeps to the limits, trying at most `tries`, and commits that.
pub(super) fn insert(network: &mut LinkedDesign, tower: Node, tries: usize) -> bool {
    let toll = (CHAIN_TOLL * network.subproblem.scale) as Cost;
    let settles = |network: &mut LinkedDesign, place| {
        network.splice(Piece::single(tower), place);
        let fits = network.changed_loops_fit();
        if fits {
            network.commit()
        } else {
            network.roll_back()
        };
        fits
    };
    likely_place(network, tower, toll).is_some_and(|place| settles(network, place))
        || every_place(network, tower, toll).take(tries).any(|place| settles(network, place))
}

pub(crate) fn unplaced(problem: &Problem, towers: Vec<Site>) -> Error {
    problem.none_found(format!(
        "no way was found to join {} within the limits on ports, loops, loop length and reach; allow more time, or loosen one of them",
        problem.list(towers)
    ))
}
