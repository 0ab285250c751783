//! The rules on what a design chooses: its budget, its new hubs and their trunks.

use std::collections::BTreeSet;

use super::violation::{Violation, ViolationKind};
use crate::problem::{Cost, Design, Problem, Site};

pub(super) fn judge_choices(problem: &Problem, design: &Design, cost: Cost) -> Vec<Violation> {
    let (opened, mut found) = (design.hubs_opened(problem), Vec::new());
    let mut report = |kind, message| found.push(Violation::new(kind, message));
    if let Some(budget) = problem.budget().filter(|&budget| cost > budget) {
        report(ViolationKind::OverBudget, format!("the build costs {cost}; the budget is {budget}"));
    }
    if let Some(limit) = problem.choices.max_new_hubs.filter(|&limit| opened.len() > limit) {
        let hubs = problem.list(opened.iter().copied());
        report(
            ViolationKind::TooManyHubs,
            format!("it opens {} of the candidate hubs ({hubs}); the limit is {limit}", opened.len()),
        );
    }
    let trunks = design.loops.iter().filter(|ring| ring.is_trunk(problem));
    let fed = trunks.filter(|trunk| !problem.needs_trunk(trunk.hub) && !problem.needs_trunk(trunk.last_hub()));
    let fed: BTreeSet<Site> = fed.map(|trunk| trunk.towers[0]).collect();
    for &hub in opened.iter().filter(|&&hub| problem.needs_trunk(hub) && !fed.contains(&hub)) {
        let fix = "that is a loop between hubs that need none, on which it is the only stop";
        report(ViolationKind::NoTrunk, format!("the new hub {} has no trunk; {fix}", problem.id(hub)));
    }
    found
}
