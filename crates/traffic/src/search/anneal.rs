//! Annealing on an evaluator.

use super::evaluator::Evaluator;
use crate::anytime::{Interrupted, Rng};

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
pub(crate) struct Schedule {
    pub steps: u64,
    /// The first temperature, as a share of the mean link capacity.
    pub heat: f64,
    /// Best-of's gap is flat wherever the better part does not change, so the walk also gets this share of the credit
    /// for harming the other part.
    pub blend: f64,
}

struct Walk<'b, 'p> {
    evaluator: &'b mut Evaluator<'p>,
    rng: &'b mut Rng,
    /// The members whose first path takes each link of the evaluator.
    by_link: Vec<Vec<usize>>,
    /// The demands to restore if the present move is refused.
    undo: Vec<(usize, f64)>,
}

/// Leaves the evaluator at the best traffic that it met, less every demand that does not matter, and returns its gap.
pub(crate) fn anneal(
    evaluator: &mut Evaluator<'_>,
    schedule: Schedule,
    rng: &mut Rng,
    interrupted: Interrupted<'_>,
) -> f64 {
    let mut by_link = vec![Vec::new(); evaluator.inside.len()];
    for (index, member) in evaluator.members.iter().enumerate() {
        member.path.iter().filter(|&&link| evaluator.inside[link]).for_each(|&link| by_link[link].push(index));
    }
    let noise = evaluator.problem.tolerance() / 10.0;
    let mut temperature = schedule.heat * evaluator.problem.scale;
    let cooling = COOLING.powf(1.0 / schedule.steps as f64);
    let (mut best_gap, mut best) = (evaluator.gap(), evaluator.amounts.clone());
    let mut score =
        best_gap + evaluator.heuristic().map_or(0.0, |carried| schedule.blend * (carried.most - carried.least));
    let mut walk = Walk { evaluator, rng, by_link, undo: Vec::new() };
    for step in 0..if best.is_empty() { 0 } else { schedule.steps } {
        if step % CLOCK_INTERVAL == 0 && interrupted() {
            break;
        }
        temperature *= cooling;
        let needed = score + temperature * walk.rng.unit().ln();
        if let Some(carried) = walk.try_move().then(|| walk.evaluator.heuristic()).flatten() {
            let blended = carried.most - schedule.blend * (carried.most - carried.least);
            let optimal = walk.evaluator.optimal.value((needed + blended).min(best_gap + noise + carried.most));
            if optimal >= best_gap + noise + carried.most {
                best_gap = optimal - carried.most;
                best.clone_from(&walk.evaluator.amounts);
            }
            if optimal >= needed + blended {
                score = optimal - blended;
                walk.undo.clear();
            }
        }
        while let Some((member, amount)) = walk.undo.pop() {
            walk.evaluator.set(member, amount);
        }
    }
    evaluator.load(&best);
    for (member, &amount) in best.iter().enumerate().take_while(|_| !interrupted()) {
        if amount > 0.0 && evaluator.members[member].least() == 0.0 {
            evaluator.set(member, 0.0);
            if evaluator.gap() < best_gap - noise / 100.0 {
                evaluator.set(member, amount);
            }
        }
    }
    best_gap
}

impl Walk<'_, '_> {
    /// Changes one or two demands, and says whether the traffic is then new and allowed.
    fn try_move(&mut self) -> bool {
        let kind = self.rng.unit();
        let anyone = self.rng.below(self.evaluator.members.len());
        if kind < SINGLES {
            self.change(anyone);
        } else {
            let active = self.active();
            let other = if self.rng.chance(RIVAL_SHARE) { self.neighbour(active) } else { anyone };
            if kind < SINGLES + SWAPS {
                let amounts = [self.evaluator.amounts[other], self.evaluator.amounts[active]];
                self.assign(active, self.evaluator.members[active].nearest_choice(amounts[0]));
                self.assign(other, self.evaluator.members[other].nearest_choice(amounts[1]));
            } else {
                self.change(active);
                self.change(other);
            }
        }
        while self.evaluator.room < 0 {
            let member = self.active();
            if self.evaluator.members[member].least() > 0.0 {
                return false;
            }
            self.assign(member, 0.0);
        }
        self.undo.iter().any(|&(member, amount)| self.evaluator.amounts[member] != amount)
    }

    /// A member with a demand, if there is one.
    fn active(&mut self) -> usize {
        let amounts = &self.evaluator.amounts;
        let mut tries = (0..4 * amounts.len()).map(|_| self.rng.below(amounts.len()));
        tries
            .find(|&member| amounts[member] > 0.0)
            .or_else(|| amounts.iter().position(|&amount| amount > 0.0))
            .unwrap_or(0)
    }

    /// A member that competes with this one for a link.
    fn neighbour(&mut self, member: usize) -> usize {
        let rivals = &self.by_link[self.rng.pick(&self.evaluator.members[member].path)];
        if rivals.is_empty() { self.rng.below(self.evaluator.members.len()) } else { self.rng.pick(rivals) }
    }

    fn change(&mut self, member: usize) {
        let choices = &self.evaluator.members[member].choices;
        let choice = choices[self.rng.below(choices.len() - 1)];
        self.assign(member, if choice == self.evaluator.amounts[member] { choices[choices.len() - 1] } else { choice });
    }

    /// A pinned demand that would overflow a link is cut to fit, or on a challenge left as it is.
    fn assign(&mut self, member: usize, mut amount: f64) {
        let problem = self.evaluator.problem;
        if self.evaluator.pinned_part(member, amount) > 0.0 {
            let fits = self.evaluator.pinnable(member);
            if amount > fits + problem.scale * 1e-12 {
                if problem.is_challenge() || fits < self.evaluator.members[member].least().max(problem.scale * 1e-4) {
                    return;
                }
                amount = fits;
            }
        }
        self.undo.push((member, self.evaluator.amounts[member]));
        self.evaluator.set(member, amount);
    }
}
