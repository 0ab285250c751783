//! Annealing on a board.

use super::board::Board;
use crate::anytime::{Dice, Interrupted};

/// The shares of moves that change one demand and that swap two. The rest change two.
const SINGLES: f64 = 0.3;
const SWAPS: f64 = 0.5;
/// How often the second pair of a move shares a link with the first.
const RIVAL_SHARE: f64 = 0.7;
/// The last temperature of a walk, as a share of the first.
const COOLING: f64 = 0.2;
/// Steps between two looks at the clock.
const CLOCK_INTERVAL: u64 = 16;

/// How to walk.
#[derive(Clone, Copy)]
pub(super) struct Gait {
    pub steps: u64,
    /// The first temperature, as a share of the mean link capacity.
    pub heat: f64,
    /// Best-of's gap is flat wherever the better part does not change, so the walk also gets this share of the credit
    /// for harming the other part.
    pub blend: f64,
}

struct Walk<'b, 'p> {
    board: &'b mut Board<'p>,
    dice: &'b mut Dice,
    /// The members whose first path takes each link of the board.
    by_link: Vec<Vec<usize>>,
    /// The demands to restore if the present move is refused.
    undo: Vec<(usize, f64)>,
}

/// Leaves the board at the best traffic that it met, less every demand that does not matter, and returns its gap.
pub(super) fn wander(board: &mut Board<'_>, gait: Gait, dice: &mut Dice, interrupted: Interrupted<'_>) -> f64 {
    let mut by_link = vec![Vec::new(); board.inside.len()];
    for (index, member) in board.members.iter().enumerate() {
        member.path.iter().filter(|&&link| board.inside[link]).for_each(|&link| by_link[link].push(index));
    }
    let noise = board.problem.tolerance() / 10.0;
    let mut temperature = gait.heat * board.problem.scale;
    let cooling = COOLING.powf(1.0 / gait.steps as f64);
    let (mut best_gap, mut best) = (board.gap(), board.amounts.clone());
    let mut score = best_gap + board.heuristic().map_or(0.0, |carried| gait.blend * (carried.most - carried.least));
    let mut walk = Walk { board, dice, by_link, undo: Vec::new() };
    for step in 0..if best.is_empty() { 0 } else { gait.steps } {
        if step % CLOCK_INTERVAL == 0 && interrupted() {
            break;
        }
        temperature *= cooling;
        let needed = score + temperature * walk.dice.unit().ln();
        if let Some(carried) = walk.try_move().then(|| walk.board.heuristic()).flatten() {
            let blended = carried.most - gait.blend * (carried.most - carried.least);
            let optimal = walk.board.optimal.value((needed + blended).min(best_gap + noise + carried.most));
            if optimal >= best_gap + noise + carried.most {
                best_gap = optimal - carried.most;
                best.clone_from(&walk.board.amounts);
            }
            if optimal >= needed + blended {
                score = optimal - blended;
                walk.undo.clear();
            }
        }
        while let Some((member, amount)) = walk.undo.pop() {
            walk.board.set(member, amount);
        }
    }
    board.load(&best);
    for (member, &amount) in best.iter().enumerate().take_while(|_| !interrupted()) {
        if amount > 0.0 && board.members[member].choices[0] == 0.0 {
            board.set(member, 0.0);
            if board.gap() < best_gap - noise / 100.0 {
                board.set(member, amount);
            }
        }
    }
    best_gap
}

impl Walk<'_, '_> {
    /// Changes one or two demands, and says whether the traffic is then new and allowed.
    fn try_move(&mut self) -> bool {
        let kind = self.dice.unit();
        let anyone = self.dice.below(self.board.members.len());
        if kind < SINGLES {
            self.change(anyone);
        } else {
            let active = self.active();
            let other = if self.dice.chance(RIVAL_SHARE) { self.neighbour(active) } else { anyone };
            if kind < SINGLES + SWAPS {
                let amounts = [self.board.amounts[other], self.board.amounts[active]];
                self.assign(active, self.nearest_choice(active, amounts[0]));
                self.assign(other, self.nearest_choice(other, amounts[1]));
            } else {
                self.change(active);
                self.change(other);
            }
        }
        while self.board.room < 0 {
            let member = self.active();
            if self.board.members[member].choices[0] > 0.0 {
                return false;
            }
            self.assign(member, 0.0);
        }
        self.undo.iter().any(|&(member, amount)| self.board.amounts[member] != amount)
    }

    /// A member with a demand, if there is one.
    fn active(&mut self) -> usize {
        let amounts = &self.board.amounts;
        let mut tries = (0..4 * amounts.len()).map(|_| self.dice.below(amounts.len()));
        tries
            .find(|&member| amounts[member] > 0.0)
            .or_else(|| amounts.iter().position(|&amount| amount > 0.0))
            .unwrap_or(0)
    }

    /// A member that competes with this one for a link.
    fn neighbour(&mut self, member: usize) -> usize {
        let rivals = &self.by_link[self.dice.pick(&self.board.members[member].path)];
        if rivals.is_empty() { self.dice.below(self.board.members.len()) } else { self.dice.pick(rivals) }
    }

    fn nearest_choice(&self, member: usize, wish: f64) -> f64 {
        let choices = self.board.members[member].choices.iter().copied();
        choices.min_by(|a, b| (a - wish).abs().total_cmp(&(b - wish).abs())).unwrap_or(0.0)
    }

    fn change(&mut self, member: usize) {
        let choices = &self.board.members[member].choices;
        let choice = choices[self.dice.below(choices.len() - 1)];
        self.assign(member, if choice == self.board.amounts[member] { choices[choices.len() - 1] } else { choice });
    }

    /// A pinned demand that would overflow a link is cut to fit, or on a challenge left as it is.
    fn assign(&mut self, member: usize, mut amount: f64) {
        let problem = self.board.problem;
        if self.board.pinned_part(member, amount) > 0.0 {
            let fits = self.board.pinnable(member);
            if amount > fits + problem.scale * 1e-12 {
                if problem.is_challenge() || fits < self.board.members[member].choices[0].max(problem.scale * 1e-4) {
                    return;
                }
                amount = fits;
            }
        }
        self.undo.push((member, self.board.amounts[member]));
        self.board.set(member, amount);
    }
}
