//! Annealing against a heuristic that can only be asked, and whose answers are dear.
//!
//! Each step draws several moves and asks about one. Their optimal flows come from the evaluator, which is far quicker
//! than a call, and the heuristic's are guessed from the flows that it last returned: a link that it fills with short
//! flows is worth much to it, and one that it fills with long flows little.

use super::evaluator::{Evaluator, Member};
use super::opening::{Recipe, construct};
use crate::anytime::{Interrupted, Rng};
use crate::model::{Problem, Routing};

/// A call takes about as long as this many steps on a challenge.
pub(crate) const ITERATIONS_PER_CALL: u64 = 30;
/// The calls of one walk. Longer walks cross wider valleys, and leave time for fewer starts.
const CALLS: u64 = 300;
/// The most moves that are drawn for one call. More trusts the guess more.
const MAX_DRAWS: usize = 30;
/// The hottest walk, as a share of the mean link capacity.
const MAX_HEAT: f64 = 0.35;
/// A fresh start is the best of so many constructions.
const PROBES: u64 = 4;
/// How often a demand that ousts others is joined by one that fits in the room they leave, and among how many it is sought.
const SUCCESSOR_SHARE: f64 = 0.7;
const SUCCESSOR_CANDIDATES: usize = 200;
/// How many members are drawn to find a rival, and a like demand. More fail less often, and take longer.
const RIVAL_DRAWS: usize = 30;
const LIKE_DRAWS: usize = 8;
/// The share by which an amount moves to change only its place in an order.
const NUDGE: f64 = 4e-6;

/// New amounts for some members.
type Move = Vec<(usize, f64)>;

/// A cheap model of the heuristic, from the last accepted answer.
struct Surrogate {
    total: f64,
    /// By member.
    carried: Vec<f64>,
    /// By link: the flow that the heuristic would lose with a unit of it, and would gain with one more.
    worth: Vec<f64>,
    wanted: Vec<f64>,
    /// The members that have a demand.
    active: Vec<usize>,
}

impl Surrogate {
    fn new(evaluator: &Evaluator<'_>, routing: &Routing) -> Surrogate {
        let (problem, links) = (evaluator.problem, &evaluator.problem.topology.links);
        let (mut worth, mut wanted) = (vec![0.0; links.len()], vec![0.0f64; links.len()]);
        for (&pair, flows) in &routing.flows {
            for (path, flow) in problem.paths(pair).iter().zip(flows).filter(|&(_, &flow)| flow > 0.0) {
                path.iter().for_each(|&link| worth[link] += flow / path.len() as f64 / links[link].capacity);
            }
        }
        let carried: Vec<f64> = evaluator.members.iter().map(|member| routing.carried(member.pair)).collect();
        let active: Vec<usize> = (0..carried.len()).filter(|&member| evaluator.amounts[member] > 0.0).collect();
        for &member in active.iter().filter(|&&member| carried[member] < evaluator.amounts[member] * 0.999) {
            let path = &evaluator.members[member].path;
            path.iter().for_each(|&link| wanted[link] = wanted[link].max(1.0 / path.len() as f64));
        }
        Surrogate { total: routing.total(), carried, worth, wanted, active }
    }

    /// The heuristic's flow after a move, if it serves a raised demand first.
    fn guess(&self, evaluator: &Evaluator<'_>, changes: &Move) -> f64 {
        let (links, mut total) = (&evaluator.problem.topology.links, self.total);
        let mut freed: Vec<(usize, f64)> = Vec::new();
        for &(member, amount) in changes.iter().filter(|&&(member, amount)| amount < self.carried[member]) {
            let (less, path) = (self.carried[member] - amount, &evaluator.members[member].path);
            total += less * (path.iter().map(|&link| self.wanted[link]).sum::<f64>() - 1.0);
            freed.extend(path.iter().map(|&link| (link, less)));
        }
        for &(member, amount) in changes.iter().filter(|&&(member, amount)| amount > evaluator.amounts[member]) {
            let path = &evaluator.members[member].path;
            let more = path.iter().map(|&link| links[link].capacity).fold(amount, f64::min) - self.carried[member];
            let price = |&link: &usize| {
                if freed.iter().any(|free| free.0 == link) { self.wanted[link] } else { self.worth[link] }
            };
            total += more.max(0.0) * (1.0 - path.iter().map(price).sum::<f64>());
        }
        total
    }
}

/// Loads the best of a few constructions, and returns the calls that it took.
pub(crate) fn start(evaluator: &mut Evaluator<'_>, rng: &mut Rng, interrupted: Interrupted<'_>) -> u64 {
    let problem = evaluator.problem;
    let mut best = (f64::NEG_INFINITY, Vec::new());
    for _ in 0..PROBES {
        let amounts: Vec<f64> = if problem.is_challenge() || problem.measured.is_some() {
            let mut room = problem.max_nonzero();
            let drawn = evaluator.members.iter().map(|member| {
                let amount = if room > 0 && rng.chance(0.5) { rng.pick(&member.choices) } else { member.least() };
                room = room.saturating_sub(usize::from(amount > 0.0));
                amount
            });
            drawn.collect()
        } else {
            evaluator.amounts_in(&construct(problem, probe(problem, usize::MAX, rng), rng, interrupted).0)
        };
        evaluator.load(&amounts);
        let gap = evaluator.ask_gap().map_or(f64::MIN, |(gap, _)| gap);
        if gap > best.0 {
            best = (gap, amounts);
        }
    }
    evaluator.load(&best.1);
    PROBES
}

/// A construction for a heuristic that may favour large demands, or small ones below a threshold that is not known.
pub(crate) fn probe(problem: &Problem, size: usize, rng: &mut Rng) -> Recipe {
    let long = match rng.below(3) {
        0 => f64::INFINITY,
        1 => problem.threshold(),
        _ => problem.scale * 0.01f64.powf(rng.unit()),
    };
    Recipe { size, filling: rng.pick(&[1.0, 1.0 - NUDGE]), long: long.min(problem.max_demand()) }
}

/// Leaves the evaluator at the best traffic that it met, and returns its gap and the calls made. Traffic that beats
/// `record` is cleared of the demands that do not matter.
pub(crate) fn walk(
    evaluator: &mut Evaluator<'_>,
    record: f64,
    rng: &mut Rng,
    interrupted: Interrupted<'_>,
) -> (f64, u64) {
    let problem = evaluator.problem;
    let Some((mut gap, routing)) = evaluator.ask_gap().filter(|_| !evaluator.members.is_empty()) else {
        return (f64::NEG_INFINITY, 1);
    };
    let mut surrogate = Surrogate::new(evaluator, &routing);
    let (mut best, mut calls, noise) = ((gap, evaluator.amounts.clone()), 1, problem.tolerance() / 10.0);
    let (heat, draws) = (MAX_HEAT * problem.scale * rng.unit().powi(2), 1 + rng.below(MAX_DRAWS));
    for step in (0..CALLS).take_while(|_| !interrupted()) {
        let needed = gap - noise + heat * (1.0 - step as f64 / CALLS as f64) * rng.unit().ln();
        let mut chosen: Option<(f64, Move)> = None;
        for _ in 0..1 + rng.below(draws) {
            let changes = draw(evaluator, &surrogate, rng);
            let guess = surrogate.guess(evaluator, &changes);
            let undo = apply(evaluator, &changes);
            // The heuristic carries no less than nothing, and a move must beat the best one so far.
            let enough = chosen.as_ref().map_or(needed, |chosen| needed.max(chosen.0 + guess));
            if evaluator.room >= 0 && !undo.is_empty() && evaluator.optimal.value(enough) > enough {
                chosen = Some((evaluator.optimal.value(enough) - guess, changes));
            }
            apply(evaluator, &undo);
        }
        let Some((_, changes)) = chosen else { continue };
        let undo = apply(evaluator, &changes);
        calls += 1;
        match evaluator.ask_gap().filter(|answer| answer.0 >= needed) {
            Some((new_gap, routing)) => (gap, surrogate) = (new_gap, Surrogate::new(evaluator, &routing)),
            None => drop(apply(evaluator, &undo)),
        }
        // Ties move on, so that the next walk starts elsewhere on the plateau.
        if gap >= best.0 - noise / 100.0 {
            best = (gap.max(best.0), evaluator.amounts.clone());
        }
    }
    evaluator.load(&best.1);
    calls += close_ranks(evaluator, &mut best.0);
    if best.0 > record + problem.tolerance() {
        calls += thin(evaluator, best.0 - noise / 100.0, interrupted);
    }
    (best.0, calls)
}

/// A heuristic that sorts its demands minds only their order, and a walk leaves them further apart than that needs. This
/// draws those near the largest up to it, in the same order, where that widens the gap. Returns the calls made.
fn close_ranks(evaluator: &mut Evaluator<'_>, gap: &mut f64) -> u64 {
    if evaluator.problem.is_challenge() {
        return 0;
    }
    let (top, mut calls) = (evaluator.amounts.iter().copied().fold(0.0, f64::max), 0);
    for reach in [0.5, 0.02] {
        let mut near: Vec<f64> = evaluator.amounts.iter().copied().filter(|&own| own > top * (1.0 - reach)).collect();
        near.sort_by(|a, b| b.total_cmp(a));
        near.dedup();
        let raised = |(index, (member, amount)): (usize, (&Member, &f64))| {
            let wish = top * (1.0 - near.iter().position(|other| other == amount)? as f64 * NUDGE / 10.0);
            Some((index, member.allowed(evaluator.problem, wish)))
        };
        let changes = evaluator.members.iter().zip(&evaluator.amounts).enumerate().filter_map(raised).collect();
        let undo = apply(evaluator, &changes);
        calls += u64::from(!undo.is_empty());
        match (!undo.is_empty()).then(|| evaluator.ask_gap()).flatten() {
            Some((wider, _)) if wider > *gap => *gap = wider,
            _ => drop(apply(evaluator, &undo)),
        }
    }
    calls
}

/// Drops each demand without which the gap is still `enough`, and returns the calls made.
fn thin(evaluator: &mut Evaluator<'_>, enough: f64, interrupted: Interrupted<'_>) -> u64 {
    let Some(mut routing) = evaluator.ask() else { return 1 };
    let mut calls = 1;
    for member in (0..evaluator.members.len()).take_while(|_| !interrupted()) {
        let amount = evaluator.amounts[member];
        if amount == 0.0 || evaluator.members[member].least() > 0.0 {
            continue;
        }
        evaluator.set(member, 0.0);
        // A heuristic seldom loses more with a demand than it carried of it, so most demands need no call.
        let optimal = evaluator.optimal.value(f64::NEG_INFINITY);
        let is_worth_asking = optimal - routing.total() + routing.carried(evaluator.members[member].pair) >= enough;
        calls += u64::from(is_worth_asking);
        match is_worth_asking.then(|| evaluator.ask()).flatten().filter(|answer| optimal - answer.total() >= enough) {
            Some(answer) => routing = answer,
            None => evaluator.set(member, amount),
        }
    }
    calls
}

/// Returns the move that undoes it, which is empty if nothing changed.
fn apply(evaluator: &mut Evaluator<'_>, changes: &Move) -> Move {
    let mut undo = Move::new();
    for &(member, amount) in changes {
        if evaluator.amounts[member] != amount {
            undo.push((member, evaluator.amounts[member]));
            evaluator.set(member, amount);
        }
    }
    undo.reverse();
    undo
}

fn draw(evaluator: &Evaluator<'_>, surrogate: &Surrogate, rng: &mut Rng) -> Move {
    let (members, amounts) = (&evaluator.members, &evaluator.amounts);
    let anyone = rng.below(members.len());
    let active = if surrogate.active.is_empty() { anyone } else { rng.pick(&surrogate.active) };
    let mut changes = match rng.below(20) {
        0..6 => vec![(anyone, amount_for(evaluator, surrogate, anyone, rng))],
        6..8 => vec![(active, amount_for(evaluator, surrogate, active, rng))],
        8..10 => vec![(active, 0.0)],
        // One takes the place of a rival.
        10..15 => {
            let rival = (0..RIVAL_DRAWS)
                .map(|_| rng.below(members.len()))
                .find(|&other| other != active && members[other].meets(&members[active]));
            vec![(active, 0.0), (rival.unwrap_or(anyone), amounts[active])]
        }
        15..19 => oust(evaluator, surrogate, anyone, rng),
        // Demands of one kind move together, by a step of any size, which finds a threshold or changes an order.
        _ => {
            let factor = (1.0 + NUDGE.powf(rng.unit())).powi(rng.pick(&[1, -1]));
            let by_amount = rng.chance(0.5);
            let is_alike = |&&other: &&usize| {
                members[other].is_long() == members[active].is_long()
                    && (!by_amount || amounts[other] == amounts[active])
            };
            surrogate.active.iter().filter(is_alike).map(|&other| (other, amounts[other] * factor)).collect()
        }
    };
    if evaluator.room <= 0
        && changes.iter().all(|change| change.1 > 0.0)
        && changes.iter().any(|change| amounts[change.0] == 0.0)
    {
        changes.insert(0, (active, 0.0));
    }
    for (member, amount) in &mut changes {
        let member = &members[*member];
        *amount = match evaluator.problem.is_challenge() {
            true => member.nearest_choice(*amount),
            false => member.allowed(evaluator.problem, *amount),
        };
    }
    changes
}

/// A member takes the place of all the long demands that it meets, and often another fills the room that they leave.
fn oust(evaluator: &Evaluator<'_>, surrogate: &Surrogate, member: usize, rng: &mut Rng) -> Move {
    let (members, amounts) = (&evaluator.members, &evaluator.amounts);
    let long = surrogate.active.iter().copied().filter(|&other| members[other].is_long());
    let (rivals, staying): (Vec<usize>, Vec<usize>) =
        long.partition(|&other| other != member && members[other].meets(&members[member]));
    let mut changes: Move = rivals.iter().map(|&other| (other, 0.0)).collect();
    changes.push((member, amount_for(evaluator, surrogate, member, rng)));
    if !rivals.is_empty() && rng.chance(SUCCESSOR_SHARE) {
        let is_free =
            |successor: usize| !staying.iter().chain([&member]).any(|&other| members[other].meets(&members[successor]));
        let start = rng.below(members.len());
        let mut others = (start..members.len()).chain(0..start).take(SUCCESSOR_CANDIDATES);
        let successor =
            others.find(|&successor| members[successor].is_long() && amounts[successor] == 0.0 && is_free(successor));
        changes.extend(successor.map(|successor| (successor, amounts[rivals[0]])));
    }
    changes
}

/// Mostly an amount that serves a like demand already, since what matters to a heuristic is not known.
fn amount_for(evaluator: &Evaluator<'_>, surrogate: &Surrogate, member: usize, rng: &mut Rng) -> f64 {
    let own = &evaluator.members[member];
    let mut drawn = (0..LIKE_DRAWS.min(surrogate.active.len())).map(|_| rng.pick(&surrogate.active));
    let like = drawn.find(|&other| evaluator.members[other].is_long() == own.is_long());
    match (like, rng.below(10)) {
        (Some(like), 0..4) => evaluator.amounts[like],
        (Some(like), 4..6) => evaluator.amounts[like] * (1.0 + rng.pick(&[NUDGE, -NUDGE])),
        (_, 9) => own.most() * 0.01f64.powf(rng.unit()),
        _ => rng.pick(&own.choices),
    }
}
