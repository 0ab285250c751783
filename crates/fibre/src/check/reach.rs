//! The limit on reach, and the optical loss of each tower's fibres.

use serde::Serialize;

use super::bill::hundredths;
use super::violation::{Violation, ViolationKind};
use crate::problem::{Cost, Design, Leg, Loop, Problem, Reach};
use crate::streets::Duct;

/// How many towers that are too far are named, farthest first.
const NAMED_TOWERS: usize = 20;

/// The longest fibre of a design, and the worst loss.
#[derive(Clone, Debug, PartialEq, Serialize)]
#[non_exhaustive]
pub struct Optical {
    /// From a hub to a tower, the longer way round its loop, with slack.
    pub longest_reach_metres: f64,
    /// The id of that tower.
    pub farthest_tower: Option<String>,
    /// In dB, in either direction.
    pub worst_loss_db: f64,
    /// The price book's, if it has one.
    pub loss_budget_db: Option<f64>,
    /// How many towers lose more than that in at least one direction.
    pub towers_over_budget: usize,
}

impl Optical {
    pub(crate) fn new(problem: &Problem, reaches: &[Reach]) -> Optical {
        let optics = problem.optics();
        let losses = || reaches.iter().map(|reach| optics.losses(reach).into_iter().fold(0.0, f64::max));
        let farthest = reaches.iter().max_by(|a, b| a.longest().total_cmp(&b.longest()));
        Optical {
            longest_reach_metres: hundredths(farthest.map_or(0.0, Reach::longest)),
            farthest_tower: farthest.map(|reach| problem.id(reach.tower)),
            worst_loss_db: losses().fold(0.0, f64::max),
            loss_budget_db: optics.budget,
            towers_over_budget: losses().filter(|&loss| optics.budget.is_some_and(|budget| loss > budget)).count(),
        }
    }
}

/// The fibres of one loop's towers along their routes, with slack.
fn loop_reaches(problem: &Problem, ring: &Loop, ducts: &[Duct]) -> Vec<Reach> {
    let slack = problem.prices().map_or(0.0, |prices| prices.equipment.slack);
    let metres = |leg: &Leg| slack + leg.ducts.iter().map(|&duct| ducts[duct as usize].metres).sum::<f64>();
    let mut reaches = ring.reaches(|chain, leg, _| {
        chain.map_or(&ring.legs, |chain| &ring.chains[chain].legs).get(leg).map_or(0.0, metres)
    });
    reaches.retain(|reach| !problem.is_hub(reach.tower));
    reaches
}

/// Every tower's, loop by loop.
pub(crate) fn reaches(problem: &Problem, design: &Design) -> Vec<Reach> {
    design.loops.iter().flat_map(|ring| loop_reaches(problem, ring, design.ducts())).collect()
}

/// The towers that are beyond the limit on reach or over the loss budget, among those that `reaches` gives. What is built
/// has the optics that it needs.
pub(crate) fn judge_reach(problem: &Problem, reaches: impl FnOnce() -> Vec<Reach>) -> Vec<Violation> {
    let (limit, optics) = (problem.constraints.max_reach, problem.optics());
    if limit.is_none() && optics.budget.is_none() {
        return Vec::new();
    }
    let mut towers = reaches();
    towers.retain(|reach| !problem.is_hub(reach.tower));
    towers.sort_by(|a, b| b.longest().total_cmp(&a.longest()));
    let violation = |reach: &Reach| {
        let way = if reach.metres[0] == reach.metres[1] { "" } else { " the long way round" };
        let (metres, loss) = (reach.longest(), optics.losses(reach).into_iter().fold(0.0, f64::max));
        let (kind, fault) = match limit.filter(|&limit| metres.round() as Cost > limit) {
            Some(limit) => (ViolationKind::Reach, format!("; the limit on reach is {limit}")),
            None => {
                let budget =
                    optics.budget.filter(|&budget| loss > budget && !problem.locks.towers().contains(&reach.tower))?;
                (ViolationKind::LossBudget, format!(", and loses {loss} dB; the price book's budget is {budget}"))
            }
        };
        Some(Violation::new(
            kind,
            format!("tower {} is {metres:.0} m of fibre from its hub{way}{fault}", problem.id(reach.tower)),
        ))
    };
    towers.iter().filter_map(violation).take(NAMED_TOWERS).collect()
}
