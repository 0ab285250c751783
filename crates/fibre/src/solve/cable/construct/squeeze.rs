//! A first solution under limits so tight that greedy insertion leaves towers out.
//!
//! Those towers displace others until none is left. Each is weighted by how long it has waited, so that the hard ones
//! win their places, as in the fleet minimisation of Christiaens and Vanden Berghe (2020).

use std::cmp::Reverse;

use super::greedy::{complete, insert};
use crate::anytime::{Interrupted, Rng};
use crate::problem::{Cost, Site};
use crate::solve::cable::local::{Removed, recreate, ruin, shatter};
use crate::solve::cable::state::{LinkedDesign, Node, Solution, Subproblem};

/// The moves that [`first_solution`] spends. More delays the other ways of getting one.
const PATIENCE: u64 = 20_000;
/// The moves for each subset of the towers after which a tiny problem is taken to have no solution.
const MOVES_PER_SUBSET: u64 = 200;
/// The moves that shorten the loops between two displacements. More suits limits on length, and fewer those on load.
const TIDYING: u64 = 10;
/// A displacement takes about one move for so many towers, and some more.
const TOWERS_PER_MOVE: u64 = 4;
const DISPLACING: u64 = 10;
/// The temperature, in units of the problem's scale. Hotter wanders farther, and leaves loops longer.
const SQUEEZE_HEAT: f64 = 0.5;
/// How many places a tower tries. More finds room in farther loops, more slowly.
const TRIES: usize = 30;
/// The share of displacements that also ruin a place anywhere, to pass room between loops that are far apart.
const FAR_RUINS: f64 = 0.5;
/// The share that put the largest towers back first. That packs better, and varies less.
const LARGEST_FIRST: f64 = 0.5;
/// The first start's moves for each tower. Each later one gets half as much again, as no ruin undoes some beginnings.
const FIRST_TRY: u64 = 1000;

/// A first solution, after a short search; or the fewest towers that were left without a place, in the outer numbering.
pub(crate) fn first_solution(subproblem: &Subproblem, rng: &mut Rng) -> Result<Solution, Vec<Site>> {
    squeeze(subproblem, PATIENCE, rng, &|| false)
}

/// [`first_solution`], searching for at most `moves`.
pub(crate) fn squeeze(
    subproblem: &Subproblem,
    moves: u64,
    rng: &mut Rng,
    interrupted: Interrupted<'_>,
) -> Result<Solution, Vec<Site>> {
    let towers = subproblem.towers as u64;
    let round = TIDYING + DISPLACING + towers / TOWERS_PER_MOVE;
    let (mut attempt, mut length, mut age) = (Attempt::new(subproblem, rng), FIRST_TRY * towers, 0);
    let mut fewest = attempt.absent.clone();
    for _ in 0..moves.min(MOVES_PER_SUBSET << towers.min(48)) / round {
        if fewest.is_empty() || interrupted() {
            break;
        } else if age > length {
            (attempt, length, age) = (Attempt::new(subproblem, rng), length + length / 2, 0);
        } else {
            attempt.tidy(rng);
            attempt.displace(rng);
            age += round;
        }
        if attempt.absent.len() < fewest.len() {
            fewest.clone_from(&attempt.absent);
        }
    }
    if fewest.is_empty() {
        return Ok(attempt.network.solution());
    }
    Err(fewest.into_iter().map(|tower| subproblem.outer[usize::from(tower)]).collect())
}

struct Attempt<'p> {
    /// Always within the limits.
    network: LinkedDesign<'p>,
    absent: Vec<Node>,
    /// Per tower, one more than the rounds that it has been absent.
    waits: Vec<u64>,
    removed: Removed,
}

impl<'p> Attempt<'p> {
    fn new(subproblem: &'p Subproblem, rng: &mut Rng) -> Attempt<'p> {
        let mut network = LinkedDesign::empty(subproblem);
        let absent = complete(&mut network, rng);
        Attempt { network, absent, waits: vec![1; subproblem.towers], removed: Removed::default() }
    }

    fn ceiling(&self, rng: &mut Rng) -> Cost {
        self.network.cost + (SQUEEZE_HEAT * self.network.subproblem.scale * rng.exponential()) as Cost
    }

    /// Anneals the towers that have a place, since shorter loops have room for more.
    fn tidy(&mut self, rng: &mut Rng) {
        for _ in 0..TIDYING {
            let (ceiling, network) = (self.ceiling(rng), &mut self.network);
            ruin(network, rng.below(network.subproblem.towers) as Node, rng, &mut self.removed);
            if recreate(network, &mut self.removed, ceiling, rng) && network.changed_loops_fit() {
                network.commit();
            } else {
                network.roll_back();
            }
        }
    }

    /// Clears some towers away for an absent one, and keeps the result if those left out have waited less.
    fn displace(&mut self, rng: &mut Rng) {
        let (subproblem, mut trial) = (self.network.subproblem, self.network.clone());
        self.absent.iter().for_each(|&tower| self.waits[usize::from(tower)] += 1);
        let chosen = rng.pick(&self.absent);
        let anywhere = rng.chance(FAR_RUINS).then(|| rng.below(subproblem.towers) as Node);
        let mut waiting = Vec::new();
        for centre in [chosen].into_iter().chain(anywhere) {
            ruin(&mut trial, centre, rng, &mut self.removed);
            shatter(&mut trial, rng, &mut self.removed);
            waiting.extend(self.removed.pieces.iter().map(|piece| piece.first));
        }
        // Without the triangle inequality, a loop can grow by losing a tower.
        if !trial.changed_loops_fit() {
            return;
        }
        trial.commit();
        rng.shuffle(&mut waiting);
        // A tower that only fits on a chain needs the others back first.
        waiting.insert(if rng.chance(0.5) { 0 } else { rng.below(waiting.len() + 1) }, chosen);
        if rng.chance(LARGEST_FIRST) {
            waiting.sort_by_key(|&tower| {
                Reverse((subproblem.stays_on_loop[usize::from(tower)], subproblem.demand(tower)))
            });
        }
        let weight = |tower: Node| self.waits[usize::from(tower)];
        let mut lost = 0;
        waiting.retain(|&tower| {
            let is_left = lost > weight(chosen) || !insert(&mut trial, tower, TRIES);
            lost += if is_left { weight(tower) } else { 0 };
            is_left
        });
        if lost < weight(chosen) || (lost == weight(chosen) && trial.cost <= self.ceiling(rng)) {
            self.network = trial;
            self.absent.retain(|&tower| tower != chosen);
            self.absent.extend(waiting);
        }
    }
}
