//! A reviewer's words, applied to a design with routes.

use std::collections::BTreeSet;

use rustc_hash::FxHashMap;

use super::drawn::is_same_line;
use super::routes::middle;
use super::violation::{Violation, ViolationKind, place};
use crate::problem::{Design, Problem, Site, cable_name, shape_of};
use crate::streets::Graph;
use crate::table::quoted;

/// The towers that each loop serves. A chain off a hub hangs from no loop, and stands alone.
fn groups(problem: &Problem, design: &Design) -> Vec<Vec<Site>> {
    let own = design.cables().filter(|cable| cable.chain.is_none() || problem.is_hub(cable.first));
    own.map(|cable| cable.served(problem, design).copied().collect()).collect()
}

/// A duct of the problem's graph as the design's has it: split wherever a drawn line turns or leaves.
fn parts_of(own: &Graph, taken: &Graph, duct: u32) -> Vec<u32> {
    let onward = |&part: &u32| {
        let node = Some(taken.all[part as usize].ends[1]).filter(|&node| node as usize >= own.node_count())?;
        taken.exits(node).iter().map(|exit| exit.duct).find(|&next| next != part)
    };
    std::iter::successors(Some(duct), onward).collect()
}

pub(super) fn judge_review(problem: &Problem, design: &Design) -> Vec<Violation> {
    let (review, mut found) = (&problem.review, Vec::new());
    let Some((own, taken)) = problem.graph().zip(design.graph.as_ref()).filter(|_| !review.is_empty()) else {
        return found;
    };
    let mut report = |kind, message| found.push(Violation::new(kind, message));
    let groups = groups(problem, design);
    let homes: FxHashMap<Site, usize> =
        groups.iter().enumerate().flat_map(|(home, towers)| towers.iter().map(move |&tower| (tower, home))).collect();
    for pin in &review.pins {
        if homes.get(&pin.tower).is_none_or(|&home| !pin.is_met_by(&problem.lineage, groups[home].iter().copied())) {
            report(
                ViolationKind::WrongLoop,
                format!("tower {} was put on {}, which does not serve it", problem.id(pin.tower), pin.target),
            );
        }
    }
    for [a, b] in review.apart.iter().filter(|[a, b]| homes.contains_key(a) && homes.get(a) == homes.get(b)) {
        report(
            ViolationKind::NotApart,
            format!("towers {} and {} must be apart, but one loop serves both", problem.id(*a), problem.id(*b)),
        );
    }
    let mut kept = BTreeSet::<Site>::new();
    for cable in design.cables() {
        if review.frozen.line(&cable).is_some_and(|line| is_same_line(&line, &shape_of(&taken.all, cable.legs))) {
            kept.extend(cable.towers);
        }
    }
    for cable in review.frozen.cables().filter(|cable| !kept.contains(&cable.sites[1])) {
        let (name, sites) = (cable_name(cable.name.unwrap_or_default()), problem.list(cable.sites.clone()));
        report(ViolationKind::FrozenChanged, format!("the frozen cable {name} ({sites}) is changed or missing"));
    }
    let used: BTreeSet<u32> =
        design.cables().filter(|_| !review.digs.is_empty()).flat_map(|cable| cable.ducts()).collect();
    for (word, ducts) in &review.digs {
        if let Some(idle) = ducts.iter().flat_map(|&duct| parts_of(own, taken, duct)).find(|duct| !used.contains(duct))
        {
            let place = place(middle(&taken.all[idle as usize]));
            report(ViolationKind::NotDug, format!("{} must be dug, but has no cable at {place}", quoted(word)));
        }
    }
    found
}
